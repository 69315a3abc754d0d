//! The controls that a user means by one word.

use permatrix_rbac::did_you_mean;
use permatrix_rbac::pods::{CONTROLS, Control, Level};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Privilege {
    Control(&'static Control),
    /// Whatever breaks this level.
    Beyond(Level),
}

impl Privilege {
    /// A control's ID, the id of its risk, `baseline` or `restricted`.
    pub fn parse(typed: &str) -> Result<Privilege, String> {
        let level =
            [Level::Baseline, Level::Restricted].into_iter().find(|it| it.to_string() == typed);
        let known = level.map(Privilege::Beyond).or(Control::named(typed).map(Privilege::Control));
        known.ok_or_else(|| {
            let ids =
                Vec::from_iter(CONTROLS.iter().map(|it| it.id).chain(["baseline", "restricted"]));
            match did_you_mean(typed, ids.iter().copied()) {
                Some(meant) => format!("no control is called {typed:?}; did you mean {meant}?"),
                None => format!("no control is called {typed:?}; there are {}", ids.join(", ")),
            }
        })
    }

    pub fn includes(self, control: &Control) -> bool {
        match self {
            Privilege::Control(own) => own == control,
            Privilege::Beyond(level) => control.level <= level,
        }
    }
}

/// A control's title, as it follows the name of a workload.
pub fn deed(control: &Control) -> String {
    let mut letters = control.title.chars();
    letters.next().into_iter().flat_map(char::to_lowercase).chain(letters).collect()
}
