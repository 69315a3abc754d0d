//! Decides how a new test is accounted for, and tells its inputs what their choices must show.

use permatrix_template::PathStep;
use permatrix_value::Origin;
use serde_json::Value as Json;

use super::ledger::Judgement;
use super::observations::Observation;
use super::{Knowledge, MAX_OBSERVATIONS};
use crate::classes::{Classes, Predicate, Purpose};
use crate::discovery::origins;
use crate::discovery::origins::{Meaning, is_empty_with_inputs};
use crate::expression::{Expression, Variable};
use crate::samples;

const NO_EXPRESSION: &str = "this test is of a computed value that no condition can name";
const SPANS_ITEMS: &str =
    "this test of an item also reads another value, or an item within the item";
const TOO_MANY_TESTS: &str = "the value is tested in too many ways to follow this one too";

impl Knowledge {
    pub(crate) fn judge(&mut self, test: Origin) -> Judgement {
        let outer = self.origins.described(test);
        for &rival in &outer.rivals {
            self.ask(rival, |input| input);
            self.ask(rival, |input| input.as_path().map_or(input.clone(), Expression::has_key));
        }
        let resolved = self.origins.resolved(test);
        let own = self.origins.described(resolved);
        match &own.meaning {
            _ if own.is_filled || !own.is_dependent() => Judgement::Partitioned,
            Meaning::HasItem(item) => self.ask_items(&own.inputs, item),
            Meaning::Piece(pieces) => self.ask_pieces(*pieces),
            Meaning::Gathered if !own.is_loose && !own.is_thinned => self.ask_emptiness(resolved),
            Meaning::Call(function, _)
                if is_empty_with_inputs(function) && !own.is_loose && !own.is_thinned =>
            {
                self.ask_emptiness(resolved)
            }
            _ => match self.origins.expression(resolved) {
                Some((expression, collection)) => self.account(expression, collection),
                None if matches!(own.meaning, Meaning::Same(_) | Meaning::Call(..)) => {
                    Judgement::Unknown(SPANS_ITEMS)
                }
                None => Judgement::Unknown(NO_EXPRESSION),
            },
        }
    }

    /// Accounts for a test of one input.
    fn ask(&mut self, input: Origin, test: impl FnOnce(Expression) -> Expression) -> Judgement {
        match self.origins.expression(input) {
            _ if input == origins::UPGRADE => {
                self.learn(input, &Observation::Truth);
                Judgement::Partitioned
            }
            Some((expression, collection)) => self.account(test(expression), collection),
            None => Judgement::Unknown(SPANS_ITEMS),
        }
    }

    /// Makes each input behind a value be empty as well as filled.
    pub fn ask_emptiness(&mut self, origin: Origin) -> Judgement {
        let inputs = self.origins.inputs(origin);
        together(inputs.into_iter().map(|input| self.ask(input, |it| it)).collect())
    }

    /// Makes a text have empty pieces, filled ones, and both.
    fn ask_pieces(&mut self, pieces: Origin) -> Judgement {
        let Some((pieces, None)) = self.origins.expression(pieces) else {
            return Judgement::Unknown(NO_EXPRESSION);
        };
        let [(Variable::Value(_), input)] = self.inputs_of(&pieces, None)[..] else {
            return Judgement::Unknown(NO_EXPRESSION);
        };
        let tests = [
            Expression::call("compact", [pieces.clone()]),
            Expression::call("has", [Expression::literal(""), pieces]),
        ];
        together(tests.map(|test| self.partition(input, test, Judgement::Partitioned)).into())
    }

    fn ask_items(&mut self, lists: &[Origin], item: &Json) -> Judgement {
        let ask = |&list: &Origin| match list {
            _ if self.observations(list).0.len() >= MAX_OBSERVATIONS => {
                Judgement::Unknown(TOO_MANY_TESTS)
            }
            origins::API_VERSIONS => Judgement::Partitioned,
            _ => {
                let any = self.origins.step(list, PathStep::Item);
                self.ask(any, |it| Expression::call("eq", [it, Expression::Literal(item.clone())]))
            }
        };
        together(lists.iter().map(ask).collect())
    }

    /// With a `collection`, the expression is about one of its items.
    pub fn account(&mut self, test: Expression, collection: Option<Origin>) -> Judgement {
        let (test, agrees) = test.normalized();
        let inputs = self.inputs_of(&test, collection);
        let is_elementary = test.is_elementary();
        let [(variable, input)] = &inputs[..] else {
            return match collection {
                _ if inputs.is_empty() => Judgement::Partitioned,
                Some(_) => Judgement::Unknown(SPANS_ITEMS),
                None => self.name(test, agrees, &inputs),
            };
        };
        let is_elementary = is_elementary && !self.compares_otherwise(*input, &test);
        // Inverting a comparison with text is reliable, so it needs no proof that both sides exist.
        let is_trusted = is_elementary
            && match &test {
                Expression::Call("eq", args) => {
                    args.iter().any(|it| it.as_literal().is_some_and(|it| !it.is_number()))
                        && args.iter().all(Expression::has_plain_frame)
                        && test.compared().is_none_or(|it| it.as_path().is_some())
                }
                Expression::Call(..) => test.as_presence().is_some(),
                _ => true,
            };
        let is_of_value = matches!(variable, Variable::Value(_));
        let goes_both_ways = is_trusted && is_of_value || self.goes_both_ways(variable, &test);
        match (collection, variable) {
            (Some(_), _) if !goes_both_ways => Judgement::Unknown(NO_EXPRESSION),
            (Some(_), _) => self.partition(*input, test, Judgement::ByItems(vec![*input])),
            (_, Variable::ApiVersions) => Judgement::Partitioned,
            // No release can have this name, and no cluster this version.
            _ if !is_of_value
                && !goes_both_ways
                && is_elementary
                && test.compared().is_none_or(|it| matches!(it, Expression::Read(_))) =>
            {
                Judgement::Partitioned
            }
            _ if goes_both_ways && (is_elementary || *variable == Variable::KubeVersion) => {
                self.partition(*input, test, Judgement::Partitioned)
            }
            _ => {
                self.add_predicate(*input, test.clone(), Purpose::Named);
                self.name(test, agrees, &inputs)
            }
        }
    }

    /// The variables of a test that are free to vary.
    pub(crate) fn inputs_of(
        &mut self,
        test: &Expression,
        collection: Option<Origin>,
    ) -> Vec<(Variable, Origin)> {
        let mut inputs = Vec::new();
        for variable in test.variables() {
            let input = self.origins.of_variable(&variable, collection);
            let is_made_up = matches!(&variable, Variable::Value(path) if self.words.appear_in(&path.to_string()));
            inputs
                .extend((self.origins.is_free(input) && !is_made_up).then_some((variable, input)));
        }
        inputs
    }

    fn compares_otherwise(&self, input: Origin, test: &Expression) -> bool {
        let Some(own) = test.compared() else { return false };
        let known = self
            .ledger
            .predicates
            .get(&input)
            .into_iter()
            .flatten()
            .filter(|it| it.purpose == Purpose::Partition);
        known.filter_map(|it| it.expression.compared()).next().is_some_and(|other| other != own)
    }

    fn goes_both_ways(&self, input: &Variable, test: &Expression) -> bool {
        let predicates = [Predicate { expression: test.clone(), purpose: Purpose::Partition }];
        let classes = Classes { input, predicates: &predicates, settings: &self.settings };
        let mut unseen = vec![true, false];
        let samples = samples::for_tests(input, [test], "my-word", &self.settings);
        samples.iter().any(|sample| {
            let outcome = classes.outcomes(Some(sample)).0[0];
            unseen.retain(|it| Some(*it) != outcome);
            unseen.is_empty()
        })
    }

    fn partition(&mut self, input: Origin, test: Expression, judgement: Judgement) -> Judgement {
        let known = self.ledger.predicates.get(&input);
        let is_new = known.is_none_or(|known| {
            !known.contains(&Predicate { expression: test.clone(), purpose: Purpose::Partition })
        });
        if is_new && (self.is_closed || known.is_some_and(|known| known.len() >= MAX_OBSERVATIONS))
        {
            return Judgement::Unknown(TOO_MANY_TESTS);
        }
        if let Some((_, Json::String(literal))) = test.as_equality() {
            if self.words.appear_in(literal) {
                return judgement;
            }
            // Such a choice stands for "the same as the release", whatever that is.
            if ![&self.settings.release, &self.settings.namespace].contains(&literal) {
                self.ledger.knows_more |= self.origins.note_literal(input, literal);
            }
        }
        self.add_predicate(input, test, Purpose::Partition);
        judgement
    }

    pub(crate) fn add_predicate(
        &mut self,
        input: Origin,
        expression: Expression,
        purpose: Purpose,
    ) {
        if self.is_closed {
            return;
        }
        let is_new = self
            .ledger
            .predicates
            .entry(input)
            .or_default()
            .insert(Predicate { expression, purpose });
        self.count += usize::from(is_new);
        self.learn(input, &Observation::Decided);
        if is_new && origins::is_release(input) && purpose != Purpose::Call {
            self.ledger.knows_more |= !std::mem::replace(&mut self.origins.is_release_tested, true);
            self.ledger.has_open_tests |= self.ledger.knows_more;
        }
    }

    fn name(&mut self, test: Expression, agrees: bool, inputs: &[(Variable, Origin)]) -> Judgement {
        if self.is_closed && !self.ledger.named.contains_key(&test) {
            return Judgement::Unknown(TOO_MANY_TESTS);
        }
        let inputs: Vec<Origin> = inputs.iter().map(|(_, input)| *input).collect();
        inputs.iter().for_each(|input| _ = self.learn(*input, &Observation::Decided));
        let (number, known) = self.ledger.named.insert_full(test, inputs);
        self.count += usize::from(known.is_none());
        Judgement::Named(number, agrees)
    }
}

fn together(judgements: Vec<Judgement>) -> Judgement {
    let mut parts = Vec::new();
    for judgement in judgements {
        match judgement {
            Judgement::Unknown(_) => return judgement,
            Judgement::ByItems(more) => parts.extend(more),
            Judgement::Partitioned | Judgement::Named(..) => {}
        }
    }
    if parts.is_empty() { Judgement::Partitioned } else { Judgement::ByItems(parts) }
}
