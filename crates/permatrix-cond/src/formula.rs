//! Conditions in the form in which people read them.

/// Atoms joined by "and" and "or". An empty `All` is true, and an empty `Any` is false.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Formula<T> {
    Atom(T),
    All(Vec<Formula<T>>),
    Any(Vec<Formula<T>>),
}

impl<T> Formula<T> {
    pub fn all(parts: impl IntoIterator<Item = Formula<T>>) -> Formula<T> {
        Formula::join(true, parts)
    }

    pub fn any(parts: impl IntoIterator<Item = Formula<T>>) -> Formula<T> {
        Formula::join(false, parts)
    }

    /// [`Formula::all`] or [`Formula::any`], without needless nesting.
    pub fn join(is_all: bool, parts: impl IntoIterator<Item = Formula<T>>) -> Formula<T> {
        let mut flat = Vec::new();
        for part in parts {
            match (part, is_all) {
                (Formula::All(inner), true) | (Formula::Any(inner), false) => flat.extend(inner),
                (part, _) => flat.push(part),
            }
        }
        match (flat.len(), is_all) {
            (1, _) => flat.remove(0),
            (_, true) => Formula::All(flat),
            (_, false) => Formula::Any(flat),
        }
    }

    /// The opposite formula, given the opposite of an atom.
    pub fn negated(self, negate: &impl Fn(T) -> T) -> Formula<T> {
        let each = |parts: Vec<Self>| parts.into_iter().map(|part| part.negated(negate)).collect();
        match self {
            Formula::Atom(atom) => Formula::Atom(negate(atom)),
            Formula::All(parts) => Formula::Any(each(parts)),
            Formula::Any(parts) => Formula::All(each(parts)),
        }
    }

    pub fn atoms(&self) -> Vec<&T> {
        match self {
            Formula::Atom(atom) => vec![atom],
            Formula::All(parts) | Formula::Any(parts) => {
                parts.iter().flat_map(Formula::atoms).collect()
            }
        }
    }
}
