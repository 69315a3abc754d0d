//! The origins of values that are no inputs themselves.

use permatrix_value::{Origin, Value};
use smallvec::smallvec;

use super::derivation::{Derivation, InputOrigins, Meaning};
use super::{OriginEntry, Origins, UPGRADE, is_release, is_value};

/// A value that is made from more inputs is opaque.
const MAX_JOINED: usize = 256;

impl Origins {
    pub fn derivation(&self, origin: Origin) -> Option<&Derivation> {
        self.entry(origin).derivation.as_deref()
    }

    pub fn inputs(&self, origin: Origin) -> InputOrigins {
        match self.derivation(origin) {
            Some(derivation) => derivation.inputs.clone(),
            None if origin.is_some() && !is_release(origin.unmixed()) => {
                smallvec![origin.unmixed()]
            }
            None => InputOrigins::new(),
        }
    }

    /// What is known of any origin, an input's too.
    pub fn described(&self, origin: Origin) -> Derivation {
        let own = origin.unmixed();
        let derivation = match self.derivation(own) {
            Some(derivation) => derivation.clone(),
            None if !own.is_some() => return Derivation::default(),
            // It has two values only, and both are choices.
            None if own == UPGRADE => Derivation {
                inputs: smallvec![own],
                rivals: smallvec![own],
                ..Derivation::default()
            },
            None => Derivation {
                meaning: Meaning::Same(own),
                inputs: self.inputs(own),
                varies: self.entry(own).varies,
                reads_release: is_release(own) && self.is_free(own),
                is_filled: !is_value(own),
                ..Derivation::default()
            },
        };
        if own == origin { derivation } else { derivation.gathered() }
    }

    pub fn intern(&mut self, mut derivation: Derivation) -> Origin {
        for inputs in [&mut derivation.inputs, &mut derivation.rivals] {
            inputs.sort();
            inputs.dedup();
        }
        if derivation.inputs.len() > MAX_JOINED {
            derivation.inputs.truncate(MAX_JOINED);
            derivation = derivation.meaning_only(Meaning::Opaque);
        }
        if !derivation.is_dependent() {
            let Derivation { inputs, rivals, copies_release, .. } = derivation;
            if inputs.is_empty() && rivals.is_empty() && !copies_release {
                return Origin::NONE;
            }
            derivation = Derivation { inputs, rivals, copies_release, ..Derivation::default() };
        }
        self.derived.get(&derivation).copied().unwrap_or_else(|| {
            let origin = self.add(OriginEntry {
                derivation: Some(derivation.clone().into()),
                ..OriginEntry::default()
            });
            self.derived.insert(derivation, origin);
            origin
        })
    }

    /// The origin without the mark of [`Origin::mixed`], which becomes a derivation.
    pub fn plain(&mut self, origin: Origin) -> Origin {
        if origin == origin.unmixed() { origin } else { self.intern(self.described(origin)) }
    }

    /// The input or the call that the origin stands for, or else itself.
    pub fn resolved(&mut self, origin: Origin) -> Origin {
        let origin = self.plain(origin);
        match self.derivation(origin) {
            Some(Derivation { meaning: Meaning::Same(own), .. }) => *own,
            _ => origin,
        }
    }

    /// The origin of a value, with that of the maps which were merged into it.
    pub fn whole(&mut self, value: &Value) -> Origin {
        match value.as_map().map(|map| map.origin()).filter(|it| it.is_some()) {
            // A map that a call picked out is not the input that it happens to be in this run.
            Some(own)
                if self.derivation(own).is_none()
                    && matches!(
                        self.described(value.origin).meaning,
                        Meaning::Call(..) | Meaning::Opaque
                    ) =>
            {
                self.plain(value.origin)
            }
            Some(merged) if merged != value.origin => self.either(value.origin, merged),
            _ => self.plain(value.origin),
        }
    }

    pub fn obscured(&mut self, origin: Origin) -> Origin {
        let known = Derivation { varies: true, is_filled: false, ..self.described(origin) };
        self.intern(known.meaning_only(Meaning::Opaque))
    }

    pub fn either(&mut self, first: Origin, second: Origin) -> Origin {
        if let Some(&known) = self.pairs.get(&(first, second)) {
            return known;
        }
        let (mut both, other) =
            (self.described(first).gathered(), self.described(second).gathered());
        both.absorb(&other);
        both.is_loose |= other.is_loose;
        both.is_thinned |= other.is_thinned;
        both.is_cut &= other.is_cut;
        both.is_filled &= other.is_filled;
        let joined = self.intern(both.meaning_only(Meaning::Gathered));
        self.pairs.insert((first, second), joined);
        joined
    }

    /// Whether each item of the collection is a member of an input, or the chart's own.
    pub fn has_own_items(&self, origin: Origin) -> bool {
        let own = self.described(origin);
        !own.is_loose && own.inputs.iter().all(|it| is_value(*it) && self.entry(*it).items == 0)
    }

    pub fn is_opaque_mixture(&self, origin: Origin) -> bool {
        self.derivation(origin)
            .is_some_and(|it| it.meaning == Meaning::Opaque && it.inputs.len() > 1)
    }
}
