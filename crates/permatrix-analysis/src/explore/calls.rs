//! The origin of a function's result. A function that is not named here gives an expression.

use permatrix_template::{Step, is_chance};
use permatrix_value::{Body, Data, Helm, Origin, Value};
use serde_json::Value as Json;

use super::derivation::{Derivation, Meaning, Operand};
use super::origins::{self, Origins};

/// Beyond these sizes an expression would not be read, and the result is opaque.
const MAX_CALLS: usize = 24;
const MAX_LITERAL_BYTES: usize = 256;
const MAX_LITERAL_PARTS: usize = 64;
/// The most parts of one argument that are searched for inputs. A larger one is taken to hold some.
const MAX_SEARCHED: usize = 20_000;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Family {
    /// It asks for a type.
    Kind,
    /// It keeps or drops the items of its first argument, each by its own value.
    Filter,
    /// It hands on all items of its collections.
    Gather,
    /// It keeps some entries, by their keys.
    Subset,
    /// It looks at positions, not at the items.
    Position,
    /// It changes how a text is written, and leaves a filled one filled.
    Spelling,
    /// Its result is never empty.
    Filling,
    Other,
}

fn family(function: &str) -> Family {
    let name = function.strip_prefix("must").unwrap_or(function).to_ascii_lowercase();
    match &*name {
        "kindis" | "kindof" | "typeis" | "typeislike" | "typeof" => Family::Kind,
        "without" | "compact" => Family::Filter,
        "concat" | "append" | "push" | "prepend" | "reverse" | "uniq" | "sortalpha" | "keys"
        | "values" => Family::Gather,
        "pick" | "omit" => Family::Subset,
        "len" | "first" | "last" | "rest" | "initial" | "slice" | "chunk" | "index" | "haskey" => {
            Family::Position
        }
        "tostring" | "printed" | "print" | "printf" | "quote" | "squote" | "lower" | "upper"
        | "title" | "trim" | "trimall" | "trimprefix" | "trimsuffix" | "trunc" | "replace"
        | "b64enc" | "regexreplaceall" | "kebabcase" => Family::Spelling,
        "splitlist" | "split" | "toyaml" | "tojson" | "toprettyjson" | "torawjson" | "nindent"
        | "sha1sum" | "sha256sum" | "base" | "dir" | "clean" => Family::Filling,
        _ => Family::Other,
    }
}

/// Whether the parts of the result know their own origins.
pub(super) fn keeps_parts(function: &str) -> bool {
    matches!(family(function), Family::Filter | Family::Gather | Family::Subset)
}

pub(super) fn gives_text(function: &str) -> bool {
    family(function) == Family::Spelling || function.contains("oYaml") || function.ends_with("dent")
}

/// Whether the result is empty just where the collections, or their items' tests, make it so.
pub(super) fn is_empty_with_inputs(function: &str) -> bool {
    matches!(family(function), Family::Filter | Family::Gather)
}

/// Which of its entries are left depends on keys that no test of an item asks about.
fn is_subset(derivation: &Derivation) -> bool {
    matches!(derivation.meaning, Meaning::Call(function, _) if family(function) == Family::Subset)
}

fn is_collection(value: &Value) -> bool {
    matches!(value.data, Data::List(_) | Data::Map(_))
}

/// An argument: where it came from, and its expression if it has one.
struct Argument {
    derivation: Derivation,
    operand: Option<Operand>,
}

impl Origins {
    pub fn derive(&mut self, function: &'static str, args: &[Value]) -> Origin {
        if is_chance(function) {
            return origins::CHANCE;
        }
        let family = family(function);
        let is_about_type = family == Family::Kind
            || function == "printf" && args[0].as_str().is_some_and(|format| *format == "%T");
        if is_about_type && args.last().is_some_and(|tested| self.has_fixed_type(tested)) {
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
                result.inputs = self.steps(&result.inputs, Step::Item);
            }
            _ => {}
        }
        result.is_loose = match keeps_parts(function) {
            true => {
                collections().any(|it| {
                    it.0.derivation.is_loose
                        || family == Family::Gather && is_subset(&it.0.derivation)
                }) || family == Family::Subset
                    && arguments[1..].iter().any(|it| it.derivation.varies)
            }
            false => true,
        };
        result.is_cut = collections().all(|it| it.0.derivation.is_cut);
        result.is_filled = match family {
            Family::Spelling => is_spelt_filled(function, &arguments, args),
            Family::Gather => {
                function.ends_with("pend")
                    || function == "push"
                    || collections().any(|it| it.0.derivation.is_filled)
            }
            _ => family == Family::Filling,
        };
        result.size = 1 + arguments.iter().map(|it| it.derivation.size).sum::<usize>();
        let is_vague = |it: &Argument| it.derivation.meaning == Meaning::Opaque;
        let is_gathered = keeps_parts(function) && family != Family::Subset
            || family == Family::Spelling && !arguments.iter().any(is_vague);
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
        let is_named =
            is_known && result.size <= MAX_CALLS && (result.varies || !result.copies_release);
        let result = match operands.filter(|_| is_named) {
            Some(operands) if result.is_dependent() => {
                Derivation { meaning: Meaning::Call(function, operands), ..result }
            }
            _ if is_gathered || family == Family::Subset => {
                result.is_loose &= family != Family::Spelling;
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
    fn has_fixed_type(&mut self, value: &Value) -> bool {
        let origin = self.resolved(value.origin);
        match self.derivation(origin) {
            None => !self.is_free(origin) || !origins::is_value(origin),
            Some(Derivation { meaning: Meaning::Call(name, _), .. }) => {
                !["index", "get", "first", "last", "mustFirst", "mustLast", "mustFromJson"]
                    .contains(name)
            }
            Some(Derivation { meaning: Meaning::Constant, rivals, .. }) => rivals.is_empty(),
            Some(other) => other.meaning != Meaning::Opaque,
        }
    }

    /// Rearranging the chart's own collections gives one of its own, whatever the items are.
    fn of_fixed_collections(
        &mut self,
        name: &str,
        family: Family,
        args: &[Value],
    ) -> Option<Origin> {
        let looked_at = match family {
            Family::Filter => args.get(..1)?,
            Family::Gather if name.ends_with("ppend") || name.ends_with("epend") => {
                args.get(..1)?
            }
            Family::Gather if name.ends_with("niq") || name == "sortAlpha" => return None,
            Family::Gather | Family::Subset | Family::Position => args,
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
            Family::Position => Origin::NONE,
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
            ("has", Operand::Literal(item)) if is_itemised => {
                Some(self.intern(result.meaning_only(Meaning::HasItem(item))))
            }
            ("index", _) if is_input => Some(self.step(whole, Step::Key(sought.as_str()?))),
            ("hasKey", Operand::Literal(key)) if is_input => {
                let operands = [Operand::Traced(whole), Operand::Literal(key)];
                Some(self.intern(Derivation {
                    meaning: Meaning::Call("hasKey", operands.into()),
                    ..result
                }))
            }
            ("hasKey", _) if !result.is_loose => {
                result.rivals = self.steps(&result.inputs, Step::Key(sought.as_str()?));
                Some(self.intern(Derivation { rivals: result.rivals, ..Derivation::default() }))
            }
            _ => None,
        }
    }

    fn argument(&mut self, value: &Value) -> Argument {
        let whole = self.whole(value);
        let (mut derivation, origin) = (self.described(whole), self.resolved(whole));
        if self.is_known_literal(origin, value) {
            derivation.varies = false;
        }
        let operand = match (&value.data, &derivation.meaning) {
            (Data::Text(_) | Data::Choice(_), _) => None,
            _ if !derivation.is_dependent() => None,
            // Users' own values beneath it keep the input from being varied as a whole.
            (_, Meaning::Same(_)) if !self.is_free(origin) && origins::is_value(origin) => None,
            (_, Meaning::Same(_) | Meaning::Call(..)) => Some(Operand::Traced(origin)),
            _ => return Argument { derivation, operand: None },
        };
        if operand.is_some() {
            return Argument { derivation, operand };
        }
        if value.is_plain() && !is_collection(value) {
            derivation.meaning = Meaning::Constant;
            return Argument { derivation, operand: literal(value) };
        }
        let mut inside = Derivation::default();
        self.search(value, &mut inside, &mut { MAX_SEARCHED });
        let items = value.as_list().filter(|list| inside.varies && list.len() <= MAX_CALLS);
        if let Some(items) =
            items.filter(|list| list.items().iter().all(|it| it.is_plain() && !is_collection(it)))
        {
            let origin = self.derive("list", &items.to_vec());
            let derivation = Derivation { is_loose: false, ..self.described(origin) };
            let is_call = matches!(derivation.meaning, Meaning::Call(..));
            return Argument { derivation, operand: is_call.then_some(Operand::Traced(origin)) };
        }
        if !value.is_plain() {
            derivation.absorb(&inside);
            derivation.is_filled = self.is_surely_filled(value);
        }
        derivation.varies |= inside.varies;
        derivation.meaning = if inside.is_loose { Meaning::Opaque } else { Meaning::Gathered };
        let operand = (!derivation.varies).then(|| literal(value)).flatten();
        Argument { derivation, operand }
    }

    /// Adds the origins within a value. `is_loose` is set if one of them is opaque.
    fn search(&mut self, value: &Value, found: &mut Derivation, budget: &mut usize) {
        let Some(left) = budget.checked_sub(1) else { return found.varies = true };
        *budget = left;
        let whole = self.whole(value);
        if self.add_found(whole, found) && is_collection(value) {
            return;
        }
        // A value may contain itself, so the depth counts against the budget many times over.
        let mut inner = |this: &mut Origins, part: &Value| {
            let toll = if is_collection(part) { (*budget).min(MAX_SEARCHED / 100) } else { 0 };
            *budget -= toll;
            this.search(part, found, budget);
            *budget += if *budget > 0 { toll } else { 0 };
        };
        match &value.data {
            Data::List(list) => list.items().iter().for_each(|item| inner(self, item)),
            Data::Map(map) => map.entries().values().for_each(|entry| inner(self, entry)),
            Data::Choice(choice) => choice.alternatives().iter().for_each(|it| inner(self, &it.1)),
            Data::Lazy(lazy) => lazy.serialized().into_iter().for_each(|it| inner(self, it)),
            Data::Text(text) => {
                for piece in text.pieces() {
                    match &piece.body {
                        Body::Lazy { text, .. } if !piece.origin.is_some() => {
                            inner(self, &text.clone().into());
                        }
                        _ if piece.origin.is_some() => {
                            inner(self, &Value::NIL.with_origin(piece.origin));
                        }
                        _ => {}
                    }
                }
            }
            _ => {}
        }
    }

    /// Returns whether the origin varies.
    fn add_found(&mut self, origin: Origin, found: &mut Derivation) -> bool {
        if !origin.is_some() {
            return false;
        }
        let own = self.described(origin);
        found.absorb(&own);
        found.is_loose |= own.meaning == Meaning::Opaque;
        own.varies
    }

    fn is_surely_filled(&mut self, value: &Value) -> bool {
        value.alternatives(permatrix_cond::Cond::TRUE).all(|(_, case)| {
            let derivation = self.described(case.origin);
            derivation.is_filled
                || !derivation.varies && case.as_str().is_some_and(|it| has_word(it))
        })
    }
}

fn has_word(text: &[u8]) -> bool {
    text.iter().any(u8::is_ascii_alphanumeric)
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
        "regexReplaceAll" | "mustRegexReplaceAll" => all.nth(1).is_some_and(is_filled),
        _ => all.next_back().is_some_and(is_filled),
    }
}

/// The value as a literal of an expression, if it is plain and small.
fn literal(value: &Value) -> Option<Operand> {
    fn written(value: &Value, parts: &mut usize) -> Option<Json> {
        *parts = parts.checked_sub(1)?;
        match &value.data {
            Data::Float(number) => serde_json::Number::from_f64(*number).map(Json::Number),
            Data::Str(text) if text.len() > MAX_LITERAL_BYTES => None,
            Data::List(list) => list.items().iter().map(|item| written(item, parts)).collect(),
            Data::Map(map) => {
                let entries = map.entries();
                entries
                    .iter()
                    .map(|(key, it)| Some((key.to_string(), written(it, parts)?)))
                    .collect()
            }
            Data::Record(_) | Data::Bytes(_) => None,
            _ => value.is_plain().then(|| value.to_json()),
        }
    }
    written(value, &mut { MAX_LITERAL_PARTS }).map(Operand::Literal)
}
