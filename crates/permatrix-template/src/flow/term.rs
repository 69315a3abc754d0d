//! What a template computes, as an expression over the chart's values.

use permatrix_value::Str;
use rustc_hash::FxHashMap;

use super::constant::Constant;
use super::paths::PathId;

/// Equal terms have equal ids.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TermId(u32);

/// Each part is there only where the test before it passes.
pub type Parts = Box<[(TermId, TermId)]>;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Term {
    Unknown,
    Constant(Constant),
    Input(PathId),
    /// A field of the root object other than `Values`, such as `Release.Name`.
    BuiltIn(Box<[Str]>),
    /// Whether the cluster has this API.
    Serves(TermId),
    /// Whether the value is there, even if it is empty.
    IsSet(PathId),
    Call(&'static str, Box<[TermId]>),
    /// The second where the first passes, and otherwise the third.
    Either(TermId, TermId, TermId),
    Not(TermId),
    Both(TermId, TermId),
    /// The output of an `include`.
    Text(Parts),
    List(Parts),
    /// A map that a template made, and may still change.
    Dict(usize),
}

pub struct Terms {
    all: Vec<Term>,
    ids: FxHashMap<Term, TermId>,
    /// About how much memory they take, in units of 32 bytes.
    pub(super) size: usize,
}

impl TermId {
    pub const UNKNOWN: TermId = TermId(0);
    pub const TRUE: TermId = TermId(1);
    pub const FALSE: TermId = TermId(2);
    pub const NIL: TermId = TermId(3);
}

impl Default for Terms {
    fn default() -> Terms {
        let mut terms = Terms { all: Vec::new(), ids: FxHashMap::default(), size: 0 };
        terms.add(Term::Unknown);
        for constant in [Constant::Bool(true), Constant::Bool(false), Constant::Nil] {
            terms.add(Term::Constant(constant));
        }
        terms
    }
}

impl std::ops::Index<TermId> for Terms {
    type Output = Term;

    fn index(&self, id: TermId) -> &Term {
        &self.all[id.0 as usize]
    }
}

impl Terms {
    pub(super) fn add(&mut self, term: Term) -> TermId {
        *self.ids.entry(term).or_insert_with_key(|term| {
            self.size += 4 + if let Term::List(parts) | Term::Text(parts) = term {
                parts.len() / 2
            } else {
                0
            };
            self.all.push(term.clone());
            TermId(self.all.len() as u32 - 1)
        })
    }

    pub fn iter(&self) -> impl Iterator<Item = &Term> {
        self.all.iter()
    }

    pub(super) fn text(&mut self, text: Str) -> TermId {
        self.add(Term::Constant(Constant::Text(text)))
    }

    pub fn as_text(&self, id: TermId) -> Option<&Str> {
        if let Term::Constant(Constant::Text(text)) = &self[id] { Some(text) } else { None }
    }

    fn known_truth(&self, id: TermId) -> Option<bool> {
        if let Term::Constant(it) = &self[id] { Some(it.to_value().is_truthy()) } else { None }
    }

    pub(super) fn not(&mut self, test: TermId) -> TermId {
        match self.known_truth(test) {
            Some(truth) => self.add(Term::Constant(Constant::Bool(!truth))),
            None => self.add(Term::Not(test)),
        }
    }

    pub(super) fn both(&mut self, one: TermId, other: TermId) -> TermId {
        match (self.known_truth(one), self.known_truth(other)) {
            (Some(false), _) | (_, Some(false)) => TermId::FALSE,
            (Some(true), Some(true)) => TermId::TRUE,
            (Some(true), None) => other,
            (None, Some(true)) => one,
            (None, None) => self.add(Term::Both(one, other)),
        }
    }

    pub(super) fn either(&mut self, test: TermId, then: TermId, otherwise: TermId) -> TermId {
        // A list that grows under a test stays one list, or each `append` would double the cases.
        if let (Term::List(long), Term::List(short)) = (&self[then], &self[otherwise])
            && long.starts_with(short)
        {
            let (mut items, kept) = (long.clone(), short.len());
            items[kept..].iter_mut().for_each(|it| it.0 = self.both(test, it.0));
            return self.add(Term::List(items));
        }
        match self.known_truth(test) {
            Some(false) => otherwise,
            None if then != otherwise => self.add(Term::Either(test, then, otherwise)),
            _ => then,
        }
    }

    /// One of the two, and it is not known which.
    pub(super) fn any_of(&mut self, one: TermId, other: TermId) -> TermId {
        self.either(TermId::UNKNOWN, one, other)
    }
}
