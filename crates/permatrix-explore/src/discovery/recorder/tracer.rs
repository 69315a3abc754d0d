//! Tells the interpreter the origins of the values that it makes.

use permatrix_template::{ItemTest, PathStep, Tracer};
use permatrix_value::{Origin, Str, Value};

use super::UsageRecorder;
use crate::discovery::knowledge::Knowledge;
use crate::discovery::origins;
use crate::discovery::origins::{Derivation, Meaning, Origins, TracedOperand, keeps_parts};
use crate::expression::{Expression, ITEM, KEY, SOME_ITEM, Scene};

impl Origins {
    fn part(&mut self, whole: Origin, step: PathStep<'_>, part: &Value) -> Origin {
        let (own, whole) = (part.origin, self.plain(whole));
        if whole == origins::API_VERSIONS {
            return self.obscured(whole);
        }
        if self.derivation(whole).is_none() {
            return match step {
                _ if own.is_some() => own,
                PathStep::Key(key) if self.repeats(whole, key) && self.varies(whole) => {
                    self.obscured(whole)
                }
                _ => self.step(whole, step),
            };
        }
        let from = self.described(whole);
        let resolved = self.resolved(whole);
        let is_computed = self.is_computed(whole);
        let inherited =
            if from.is_cut { from.inputs.clone() } else { self.steps(&from.inputs, step) };
        if is_computed || from.is_loose && !own.is_some() && part.is_nil() {
            let result =
                Derivation { inputs: inherited, is_filled: false, size: from.size + 1, ..from };
            let is_call = matches!(self.described(resolved).meaning, Meaning::Call(..));
            return self.intern(match step {
                PathStep::Key(key) if is_call && is_computed => {
                    let key = TracedOperand::Literal(key.text().into());
                    let meaning =
                        Meaning::Call("index", [TracedOperand::Traced(resolved), key].into());
                    Derivation { meaning, ..result }
                }
                PathStep::Item
                    if matches!(
                        self.described(resolved).meaning,
                        Meaning::Call("splitList", _)
                    ) =>
                {
                    Derivation { is_loose: false, ..result }.meaning_only(Meaning::Piece(resolved))
                }
                _ => result.meaning_only(Meaning::Opaque),
            });
        }
        match (step, &inherited[..]) {
            (PathStep::Item, _) => own,
            _ if from.is_cut => own,
            (_, [only]) if *only == own || !own.is_some() && part.is_nil() => *only,
            // A merged map's entry could come from any of the maps, also one that lacks it now.
            _ => self.with_rivals(own, &inherited),
        }
    }

    /// Whether the parts of a collection are made by a call, rather than handed on from inputs.
    fn is_computed(&mut self, whole: Origin) -> bool {
        let resolved = self.resolved(whole);
        match self.described(resolved).meaning {
            Meaning::Call("pick" | "omit", args) => args
                .iter()
                .skip(1)
                .any(|it| matches!(it, TracedOperand::Traced(key) if self.varies(*key))),
            Meaning::Call(function, _) => !keeps_parts(function),
            meaning => meaning == Meaning::Opaque,
        }
    }

    fn with_rivals(&mut self, own: Origin, rivals: &[Origin]) -> Origin {
        let mut result = self.described(own);
        if matches!(result.meaning, Meaning::Call(..)) {
            result.meaning = Meaning::Same(self.resolved(own));
        }
        result.inputs.extend_from_slice(rivals);
        result.rivals.extend_from_slice(rivals);
        self.intern(result)
    }

    fn key(&mut self, whole: Origin, entry: Origin) -> Origin {
        let entry = self.resolved(entry);
        match self.key_of_item(entry) {
            Some(key) => key,
            None if self.described(whole).is_loose => self.obscured(whole),
            None => Origin::NONE,
        }
    }
}

fn expression(test: &ItemTest) -> Expression {
    match test {
        ItemTest::Item => Expression::value([ITEM].into_iter().collect()),
        ItemTest::Key => Expression::value([KEY].into_iter().collect()),
        ItemTest::Text(text) => Expression::literal(text.text()),
        ItemTest::Bool(truth) => Expression::literal(*truth),
        ItemTest::Call(name, args) => Expression::Call(name, args.iter().map(expression).collect()),
    }
}

impl Tracer for UsageRecorder {
    fn part(&self, whole: Origin, step: PathStep<'_>, part: &Value) -> Origin {
        let Knowledge { origins, words, .. } = &mut *self.knowledge.borrow_mut();
        let step = match step {
            // A made-up key stands for any, so no test can be named after it.
            PathStep::Key(key)
                if origins.derivation(whole).is_some()
                    && words.appear_in(&key.text())
                    && origins.is_computed(whole) =>
            {
                PathStep::Item
            }
            _ => step,
        };
        let origin = origins.part(whole, step, part);
        origins.note_read(origin);
        origin
    }

    fn key(&self, whole: Origin, entry: Origin) -> Origin {
        self.origins().key(whole, entry)
    }

    fn derive(&self, function: &'static str, args: &[Value]) -> Origin {
        self.origins().derive(function, args)
    }

    fn some_item(&self, collection: &Value, test: &ItemTest) -> Option<(Origin, bool)> {
        let Knowledge { origins, settings, .. } = &mut *self.knowledge.borrow_mut();
        let whole = origins.whole(collection);
        let whole = origins.resolved(whole);
        let from = origins.described(whole);
        let is_named = matches!(from.meaning, Meaning::Call(..))
            && matches!(origins.expression(whole), Some((_, None)));
        if !(is_named && from.varies && origins.is_computed(whole) && collection.is_plain()) {
            return None;
        }
        let test = expression(test).usual_item_test();
        let scene = Scene { values: &serde_json::Value::Null, settings };
        let passes = test.passes_for_some(&collection.to_json(), scene) == Some(true);
        let operands = [TracedOperand::Traced(whole), TracedOperand::OfItems(test)];
        let meaning = Meaning::Call(SOME_ITEM, operands.into());
        Some((origins.intern(Derivation { meaning, is_filled: false, ..from }), passes))
    }

    fn whole(&self, value: &Value) -> Origin {
        self.origins().whole(value)
    }

    fn either(&self, first: Origin, second: Origin) -> Origin {
        self.origins().either(first, second)
    }

    fn merged(&self, under: Origin, over: Origin) -> Origin {
        let origins = &mut self.origins();
        if origins.alias(under, over) { under } else { origins.either(under, over) }
    }

    fn in_place_of(&self, own: Origin, input: Origin) -> Origin {
        let origins = &mut self.origins();
        let (mut result, replaced) = (origins.described(own), origins.described(input));
        if matches!(result.meaning, Meaning::Call(..)) {
            result.meaning = Meaning::Same(origins.resolved(own));
        }
        result.inputs.extend(replaced.inputs);
        origins.intern(result)
    }

    fn obscured(&self, origin: Origin) -> Origin {
        self.origins().obscured(origin)
    }

    fn accumulated(&self, origin: Origin) -> Origin {
        let origins = &mut self.origins();
        let is_untyped = !origins.has_fixed_type(origin);
        let own = Derivation { varies: true, is_untyped, ..origins.described(origin) };
        origins.intern(own.gathered())
    }

    fn thinned(&self, origin: Origin) -> Origin {
        let origins = &mut self.origins();
        let own = Derivation { is_thinned: true, is_filled: false, ..origins.described(origin) };
        origins.intern(own.gathered())
    }

    fn is_input(&self, origin: Origin) -> bool {
        let origins = &mut self.origins();
        let own = origins.resolved(origin);
        origins.derivation(own).is_none()
    }

    fn is_of_items(&self, origin: Origin) -> bool {
        let origins = self.origins();
        origins.inputs(origin).iter().any(|input| origins.holder(*input) != *input)
    }

    fn is_literal(&self, value: &Value) -> bool {
        let origins = &mut self.origins();
        let input = origins.resolved(value.origin);
        origins.is_known_literal(input, value)
    }

    fn is_key(&self, origin: Origin) -> bool {
        self.origins().is_key(origin)
    }

    fn hides(&self, whole: Origin, key: &Str, entry: Origin) -> bool {
        let origins = &mut self.origins();
        if origins.derivation(whole).is_none() {
            return false;
        }
        let (inputs, own) = (origins.inputs(whole), origins.resolved(entry));
        !origins.steps(&inputs, PathStep::Key(key)).contains(&own)
    }

    fn share_inputs(&self, one: Origin, other: Origin) -> bool {
        let origins = self.origins();
        let others = origins.inputs(other);
        origins.inputs(one).iter().any(|it| others.contains(it))
    }

    fn has_inputs(&self, origin: Origin) -> bool {
        !self.origins().inputs(origin).is_empty()
    }

    fn varies(&self, origin: Origin) -> bool {
        self.origins().varies(origin)
    }

    fn is_dependent(&self, origin: Origin) -> bool {
        self.origins().described(origin).is_dependent()
    }

    fn has_own_items(&self, origin: Origin) -> bool {
        self.origins().has_own_items(origin)
    }

    fn gathers(&self, collection: Origin, part: Origin) -> bool {
        let origins = self.origins();
        let all = origins.inputs(collection);
        all.len() > 1 && origins.inputs(part).iter().all(|it| all.contains(it))
    }

    fn narrow_names(&self, name: Origin, names: &mut Vec<Str>) -> bool {
        let knowledge = &mut *self.knowledge.borrow_mut();
        names.retain(|name| !knowledge.words.appear_in(&name.text()));
        let Some((expression, _)) = knowledge.origins.expression(name) else { return false };
        names.retain(|name| expression.may_spell(&name.text()));
        expression.is_respelling()
    }
}
