//! The origin of a function's result. A function that is not named here gives an expression.

use permatrix_template::{PathStep, is_unrepeatable};
use permatrix_value::{Helm, ListKind, Origin, Value};

use super::Origins;
use super::arguments::{Argument, MAX_CALLS, has_word, is_collection, literal};
use super::derivation::{Derivation, Meaning, TracedOperand};
use super::families::{FunctionFamily, family, gives_any_type, gives_text, keeps_parts};
use crate::discovery::origins;

/// Which of its entries are left depends on keys that no test of an item asks about.
fn is_subset(derivation: &Derivation) -> bool {
    matches!(derivation.meaning, Meaning::Call(function, _) if family(function) == FunctionFamily::Subset)
}

/// Whether it compares with a list of strings or numbers. Go tells that from a list of anything, which is
/// all that a literal can be.
fn compares_typed(function: &str, args: &[Value]) -> bool {
    let compared = match function {
        "deepEqual" => args.get(..),
        "has" | "mustHas" => args.get(..1),
        "without" | "mustWithout" => args.get(1..),
        _ => None,
    };
    let is_typed = |arg: &Value| arg.as_list().is_some_and(|list| list.kind() != ListKind::Any);
    compared.unwrap_or_default().iter().any(is_typed)
}

impl Origins {
    pub fn derive(&mut self, function: &'static str, args: &[Value]) -> Origin {
        if is_unrepeatable(function) {
            return origins::CHANCE;
        }
        let family = family(function);
        let is_about_type = family == FunctionFamily::Kind
            || function == "printf" && args[0].as_str().is_some_and(|format| *format == "%T");
        if is_about_type && args.last().is_some_and(|tested| self.has_fixed_type(tested.origin)) {
            return Origin::NONE;
        }
        if let Some(known) = self.of_fixed_collections(function, family, args) {
            return known;
        }
        if let Some(known) = self.of_membership(function, args) {
            return known;
        }
        if matches!(function, "toString" | "printed" | "trim" | "lower")
            && let piece @ Derivation { meaning: Meaning::Piece(_), .. } =
                self.described(args[0].origin)
        {
            return self.intern(piece);
        }
        if matches!(function, "toString" | "printed")
            && args[0].as_str().is_some()
            && self.is_text(args[0].origin)
        {
            return self.plain(args[0].origin);
        }
        let arguments: Vec<Argument> = args.iter().map(|arg| self.argument(arg)).collect();
        let mut result = Derivation::default();
        arguments.iter().for_each(|it| result.absorb(&it.derivation));
        result.is_thinned = arguments.iter().any(|it| it.derivation.is_thinned);
        let collections = || arguments.iter().zip(args).filter(|(_, arg)| is_collection(arg));
        match function {
            // Neither a type's name nor a length is a value that the input could have.
            _ if is_about_type || function == "len" => result.inputs.clear(),
            _ if keeps_parts(function) => {
                result.inputs =
                    collections().flat_map(|it| it.0.derivation.inputs.clone()).collect();
            }
            "first" | "last" | "mustFirst" | "mustLast" | "index"
                if args[0].as_list().is_some() && !arguments[0].derivation.is_cut =>
            {
                result.inputs = self.steps(&result.inputs, PathStep::Item);
            }
            _ => {}
        }
        let has_computed_keys = family == FunctionFamily::Subset
            && arguments[1..].iter().any(|it| it.derivation.varies);
        result.is_loose = match keeps_parts(function) {
            true => {
                collections().any(|it| {
                    it.0.derivation.is_loose
                        || family == FunctionFamily::Gather && is_subset(&it.0.derivation)
                }) || has_computed_keys
            }
            false => true,
        };
        result.is_cut = collections().all(|it| it.0.derivation.is_cut);
        result.is_filled = match family {
            FunctionFamily::Spelling => is_spelt_filled(function, &arguments, args),
            FunctionFamily::Gather => {
                function.ends_with("pend")
                    || function == "push"
                    || collections().any(|it| it.0.derivation.is_filled)
            }
            _ => family == FunctionFamily::Filling,
        };
        result.size = 1 + arguments.iter().map(|it| it.derivation.size).sum::<usize>();
        let is_vague = |it: &Argument| it.derivation.meaning == Meaning::Opaque;
        let is_gathered = keeps_parts(function) && family != FunctionFamily::Subset
            || family == FunctionFamily::Spelling
                && !arguments.iter().any(is_vague)
                && (result.is_filled || !may_cut_all(function, args));
        let is_known = matches!(function, "required" | "boolean" | "printed")
            || permatrix_functions::lookup(function, Helm::V4).is_some();
        let is_of_items = result.inputs.iter().any(|input| self.holder(*input) != *input);
        let operands = arguments.into_iter().zip(args).map(|(it, arg)| {
            let is_whole = matches!(it.derivation.meaning, Meaning::Same(_));
            let is_named = self.is_release_tested
                || !is_of_items
                    && (matches!(function, "index" | "get" | "hasKey")
                        || is_whole && matches!(function, "eq" | "ne"));
            // Otherwise, beside a value, the release is the one that the report is about.
            let is_given = result.varies && !it.derivation.varies && !is_named;
            if is_given && it.derivation.reads_release { literal(arg) } else { it.operand }
        });
        let operands = operands.collect::<Option<_>>();
        let is_named = is_known
            && !compares_typed(function, args)
            && result.size <= MAX_CALLS
            && (result.varies || !result.copies_release);
        let result = match operands.filter(|_| is_named) {
            Some(operands) if result.is_dependent() => {
                Derivation { meaning: Meaning::Call(function, operands), ..result }
            }
            _ if is_gathered || family == FunctionFamily::Subset && !has_computed_keys => {
                result.is_loose &= family != FunctionFamily::Spelling;
                result.is_thinned |= family == FunctionFamily::Subset;
                result.meaning_only(Meaning::Gathered)
            }
            _ => result.meaning_only(Meaning::Opaque),
        };
        self.intern(result)
    }

    /// Whether it is a string under all values.
    fn is_text(&self, origin: Origin) -> bool {
        origins::is_release(origin)
            || matches!(self.described(origin).meaning, Meaning::Call(name, _) if gives_text(name))
    }

    /// Only what comes straight from an input can have another type under other values.
    pub fn has_fixed_type(&mut self, origin: Origin) -> bool {
        let origin = self.resolved(origin);
        match self.derivation(origin) {
            None => !self.is_free(origin) || !origins::is_value(origin),
            Some(Derivation { meaning: Meaning::Call(name, _), .. }) => !gives_any_type(name),
            Some(Derivation { meaning: Meaning::Constant, rivals, .. }) => rivals.is_empty(),
            Some(other) => other.meaning != Meaning::Opaque && !other.is_untyped,
        }
    }

    /// Rearranging the chart's own collections gives one of its own, whatever the items are.
    fn of_fixed_collections(
        &mut self,
        name: &str,
        family: FunctionFamily,
        args: &[Value],
    ) -> Option<Origin> {
        let looked_at = match family {
            FunctionFamily::Filter => args.get(..1)?,
            FunctionFamily::Gather if name.ends_with("ppend") || name.ends_with("epend") => {
                args.get(..1)?
            }
            FunctionFamily::Gather if name.ends_with("niq") || name == "sortAlpha" => return None,
            FunctionFamily::Gather | FunctionFamily::Subset | FunctionFamily::Position => args,
            _ => return None,
        };
        let mut result = Derivation::default();
        for arg in looked_at {
            let origin = self.whole(arg);
            result.absorb(&self.described(origin));
        }
        let is_fixed = !result.is_dependent()
            && args.first().is_some_and(is_collection)
            && looked_at.iter().all(Value::is_plain);
        is_fixed.then(|| match family {
            FunctionFamily::Position => Origin::NONE,
            _ => self.intern(result),
        })
    }

    /// A collection with known parts is asked about a literal: that is a question to its inputs.
    fn of_membership(&mut self, function: &str, args: &[Value]) -> Option<Origin> {
        let (sought, whole) = match (function, args) {
            ("has", [item, list]) => (item, self.whole(list)),
            ("hasKey" | "index", [map, key]) if map.as_map().is_some() => (key, self.whole(map)),
            _ => return None,
        };
        let (sought_from, mut result) = (self.argument(sought).derivation, self.described(whole));
        let is_itemised = whole == origins::API_VERSIONS || self.has_own_items(whole);
        let is_input = self.derivation(whole).is_none();
        let is_fixed = !sought_from.varies && (function == "has" || !sought_from.reads_release);
        match (function, literal(sought).filter(|_| is_fixed)?) {
            ("has", TracedOperand::Literal(item)) if is_itemised => {
                Some(self.intern(result.meaning_only(Meaning::HasItem(item))))
            }
            ("index", _) if is_input => Some(self.step(whole, PathStep::Key(sought.as_str()?))),
            ("hasKey", TracedOperand::Literal(key)) if is_input => {
                let operands = [TracedOperand::Traced(whole), TracedOperand::Literal(key)];
                Some(self.intern(Derivation {
                    meaning: Meaning::Call("hasKey", operands.into()),
                    ..result
                }))
            }
            ("hasKey", _) if !result.is_loose => {
                result.rivals = self.steps(&result.inputs, PathStep::Key(sought.as_str()?));
                Some(self.intern(Derivation { rivals: result.rivals, ..Derivation::default() }))
            }
            _ => None,
        }
    }
}

/// Trimming and cutting are taken to leave something of a word that the chart itself supplies.
fn is_spelt_filled(function: &str, arguments: &[Argument], args: &[Value]) -> bool {
    let is_filled = |(it, arg): (&Argument, &Value)| {
        it.derivation.is_filled
            || !it.derivation.varies && arg.as_str().is_some_and(|it| has_word(it))
    };
    let mut all = arguments.iter().zip(args);
    match function {
        "printf" => {
            let format = args[0].as_str().map(|it| it.text().into_owned()).unwrap_or_default();
            let mut texts =
                format.split('%').enumerate().map(|(at, it)| it.get(at.min(1)..).unwrap_or(""));
            texts.any(|it| has_word(it.as_bytes())) || all.skip(1).any(is_filled)
        }
        "print" => all.any(is_filled),
        "trimAll" | "trimPrefix" | "trimSuffix" | "replace"
            if may_cut_all(function, args) && args[0].as_str().is_some_and(|it| has_word(it)) =>
        {
            false
        }
        "regexReplaceAll" | "mustRegexReplaceAll" => all.nth(1).is_some_and(is_filled),
        _ => all.next_back().is_some_and(is_filled) && all.all(|(it, _)| !it.derivation.varies),
    }
}

/// Whether it can leave nothing of a filled text. No name is a lone dash.
fn may_cut_all(function: &str, args: &[Value]) -> bool {
    let is =
        |at: usize, text: &str| args.get(at).and_then(Value::as_str).is_some_and(|it| *it == text);
    match function {
        "trimSuffix" => !is(0, "-"),
        "replace" => is(1, "") || args[1].origin.is_some(),
        "trunc" => args[0].origin.is_some() || !args[0].is_truthy(),
        _ => {
            matches!(function, "trimAll" | "trimPrefix" | "regexReplaceAll" | "mustRegexReplaceAll")
        }
    }
}
