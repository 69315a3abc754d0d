//! The versions of Helm that permatrix follows.

/// Whose behaviour to follow where Helm 3.19 and 4.2 differ.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Helm {
    V3,
    #[default]
    V4,
}
