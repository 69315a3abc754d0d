//! YAML and JSON. Helpers return data as text, so parsing a serialised value gives that value back,
//! with its conditions and origins.

use std::cell::OnceCell;
use std::rc::Rc;

use permatrix_cond::within_budget;
use permatrix_functions::{Env, Function, display};
use permatrix_value::{
    Body, Cond, Data, Deferred, Lazy, List, Map, Origin, Piece, Site, Text, Undecided, Value,
};
use rustc_hash::FxHashSet;

use crate::guarded::{ArgumentDepth, Call, VariantLimit, combinations, private_copy, undecided};
use crate::machine::limits::deep_size;
use crate::machine::{Machine, RunResult};
use crate::probe::{InputUse, TypeHint};

/// The most diagram nodes spent on parsing one guarded text.
const READING_WORK: usize = 2_000_000;
const TOO_MANY_VARIANTS: &str = "the YAML given to fromYaml has too many variants";

/// The text of a list or a map, written only if it is read as text.
#[derive(Debug)]
struct Serialized {
    function: &'static Function,
    env: Env,
    value: Value,
    context: Cond,
    text: OnceCell<Result<Value, Undecided>>,
}

impl Serialized {
    fn is_yaml(&self) -> bool {
        self.function.name.contains("Yaml")
    }

    fn write(&self) -> Result<Value, Undecided> {
        let is_plain = ArgumentDepth::Deep.is_plain(&self.value);
        if self.is_yaml() && !is_plain {
            let pretty = self.function.name.ends_with("Pretty");
            return permatrix_yaml::to_yaml_guarded(&self.value, self.context, pretty)
                .map(Value::from);
        }
        let cases = combinations(
            std::slice::from_ref(&self.value),
            ArgumentDepth::Deep,
            self.context,
            VariantLimit::EAGER,
        );
        match cases {
            Ok(cases) => {
                let text = |(when, args): (Cond, Vec<Value>)| {
                    Some((when, (self.function.call)(&self.env, &args).ok()?))
                };
                Ok(Value::choice(cases.into_iter().filter_map(text)))
            }
            Err(why) if self.function.name.contains("Pretty") => Err(why),
            Err(_) => {
                let mut pieces = Vec::new();
                self.write_json(&self.value, Cond::TRUE, &mut pieces)?;
                Ok(Text::from(pieces).into())
            }
        }
    }

    /// Compact JSON in which each entry and item costs its own pieces.
    fn write_json(
        &self,
        value: &Value,
        when: Cond,
        pieces: &mut Vec<Piece>,
    ) -> Result<(), Undecided> {
        let push = |pieces: &mut Vec<Piece>, when, body| {
            pieces.push(Piece { when, site: Site::default(), origin: Origin::NONE, body });
        };
        let mark = |pieces: &mut Vec<Piece>, when, text: &str| {
            push(pieces, when, Body::Printed(text.into()))
        };
        for (also, case) in
            value.alternatives(self.context & when).filter(|(_, case)| !case.is_missing())
        {
            let when = when & also;
            let (brackets, parts): (_, Vec<(Option<Value>, Value)>) = match &case.data {
                Data::List(list) if !ArgumentDepth::Deep.is_plain(case) => {
                    (["[", "]"], list.items().iter().map(|item| (None, item.clone())).collect())
                }
                Data::Map(map) if !ArgumentDepth::Deep.is_plain(case) => (
                    ["{", "}"],
                    map.to_vec()
                        .into_iter()
                        .map(|(key, entry)| (Some(key.into()), entry))
                        .collect(),
                ),
                _ => {
                    for (variant, args) in combinations(
                        std::slice::from_ref(case),
                        ArgumentDepth::Deep,
                        self.context,
                        VariantLimit::FORCED,
                    )? {
                        let text = (self.function.call)(&self.env, &args)
                            .map_err(|error| Undecided::new(error.to_string()))?;
                        push(pieces, when & variant, Body::Printed(display(&text)));
                    }
                    continue;
                }
            };
            mark(pieces, when, brackets[0]);
            let mut earlier = Cond::FALSE;
            for (key, part) in parts {
                let present = part.presence();
                mark(pieces, when & present & earlier, ",");
                if let Some(key) = key {
                    self.write_json(&key, when & present, pieces)?;
                    mark(pieces, when & present, ":");
                }
                self.write_json(&part, when, pieces)?;
                earlier |= present;
            }
            mark(pieces, when, brackets[1]);
        }
        Ok(())
    }
}

impl Deferred for Serialized {
    fn force(&self) -> Result<Value, Undecided> {
        self.text.get_or_init(|| self.write()).clone()
    }

    fn serialized(&self) -> Option<&Value> {
        Some(&self.value)
    }

    fn is_one_line(&self) -> bool {
        !self.is_yaml() && !self.function.name.contains("Pretty")
    }

    fn is_never_blank(&self) -> bool {
        true
    }
}

/// YAML with too many variants to parse. Charts often parse text only to write it out again, tidied.
#[derive(Debug)]
struct Unparsed(Text);

impl Deferred for Unparsed {
    fn force(&self) -> Result<Value, Undecided> {
        Err(Undecided::new(TOO_MANY_VARIANTS))
    }

    fn unparsed(&self) -> Option<&Text> {
        Some(&self.0)
    }
}

pub(crate) fn write(machine: &mut Machine<'_>, call: &Call<'_>) -> RunResult<Value> {
    if machine.probe.is_none() {
        return machine.call_on_variants(call);
    }
    if let Data::Lazy(lazy) = &call.args[0].data
        && let Some(text) = lazy.unparsed().filter(|_| call.function.name.contains("Yaml"))
    {
        return Ok(text.clone().into());
    }
    for (_, case) in call.args[0].alternatives(machine.context) {
        machine.notice(machine.whole_origin(case), || InputUse::Like(TypeHint::Serialized));
    }
    machine.check_size(&call.args[0])?;
    let snapshot = private_copy(&call.args[0], machine.context);
    machine.spend(0, deep_size(&snapshot))?;
    if let Some(keys) =
        machine.include_policy.as_ref().map(|it| it.switch_keys).filter(|it| !it.is_empty())
    {
        notice_switches(machine, &snapshot, keys);
    }
    machine.each(&snapshot, &mut |machine, value| {
        if !matches!(value.data, Data::List(_) | Data::Map(_)) {
            return machine.call_on_variants(&Call {
                reach: ArgumentDepth::Top,
                ..call.with(std::slice::from_ref(value))
            });
        }
        let (function, env, context) = (call.function, machine.env, machine.context);
        let serialized =
            Serialized { function, env, value: value.clone(), context, text: OnceCell::new() };
        let is_input = machine.whole_origin(value).is_some();
        let origin = is_input.then(|| machine.derive(function.name, std::slice::from_ref(value)));
        Ok(Value::from(Rc::new(serialized) as Lazy).with_origin(origin.unwrap_or_default()))
    })
}

/// The text of a map does not tell from which input each entry came.
fn notice_switches(machine: &mut Machine<'_>, value: &Value, keys: &[&str]) {
    for (_, case) in value.alternatives(machine.context) {
        case.as_list()
            .into_iter()
            .flat_map(List::to_vec)
            .for_each(|item| notice_switches(machine, &item, keys));
        for (key, entry) in case.as_map().into_iter().flat_map(Map::to_vec) {
            if !keys.iter().any(|it| key == **it) {
                notice_switches(machine, &entry, keys);
                continue;
            }
            for (_, switch) in
                entry.alternatives(machine.context).filter(|it| it.1.as_map().is_none())
            {
                machine.notice(switch.origin, || InputUse::Equals(true.into()));
                machine.notice(switch.origin, || InputUse::Truth);
            }
        }
    }
}

/// What a value is after being written and read again. `None` if it holds more than plain data.
fn round_trip(value: &Value) -> Option<Value> {
    let copy = match &value.data {
        Data::Int(number) | Data::Int64(number) => (*number as f64).into(),
        Data::List(list) if list.is_nil() => Value::NIL,
        Data::List(list) => list.items().iter().map(round_trip).collect::<Option<List>>()?.into(),
        Data::Map(map) if map.is_nil() => Value::NIL,
        Data::Map(map) => {
            let entries = map.entries();
            let copy: Map = entries
                .iter()
                .map(|(key, entry)| Some((key.clone(), round_trip(entry)?)))
                .collect::<Option<_>>()?;
            copy.set_origin(map.origin());
            copy.into()
        }
        Data::Choice(choice) => {
            let cases =
                choice.alternatives().iter().map(|(when, case)| Some((*when, round_trip(case)?)));
            return cases.collect::<Option<Vec<_>>>().map(Value::choice);
        }
        Data::Record(_) | Data::Bytes(_) => return None,
        _ => value.clone(),
    };
    Some(copy.with_origin(value.origin))
}

/// The values of a text that is, in each configuration, one serialised value between line breaks.
fn serialized_values(text: &Text, context: Cond, reads_yaml: bool) -> Option<Vec<(Cond, Value)>> {
    let (mut values, mut covered) = (Vec::new(), Cond::FALSE);
    // The spaces since the last line break, which must match the serialised value's own indentation.
    let mut margin = Some(0);
    for piece in text.pieces().iter().filter(|piece| piece.when.intersects(context)) {
        match &piece.body {
            Body::Lazy { text, indent } => {
                let readable = text.is_one_line() || reads_yaml && margin == Some(*indent);
                let value = text
                    .serialized()
                    .filter(|_| readable && !(piece.when & context).intersects(covered))?;
                values.push((piece.when, round_trip(value)?));
                covered |= piece.when;
            }
            Body::Source(blank) | Body::Printed(blank)
                if blank.iter().all(|byte| b" \n".contains(byte)) =>
            {
                let spaces = blank.iter().rev().take_while(|&&byte| byte == b' ').count();
                let next = if spaces < blank.len() {
                    Some(spaces)
                } else {
                    margin.map(|margin| margin + spaces)
                };
                margin = next.filter(|_| next == margin || context.implies(piece.when));
            }
            _ => return None,
        }
    }
    (!values.is_empty()).then(|| values.into_iter().chain([(!covered, Value::MISSING)]).collect())
}

/// What each input printed into a text.
struct PrintedWords<'t>(FxHashSet<(Origin, &'t [u8])>);

impl<'t> PrintedWords<'t> {
    fn of(text: &'t Text) -> PrintedWords<'t> {
        let traced = text.pieces().iter().filter(|piece| piece.origin.is_some());
        let words = traced.filter_map(|piece| {
            Some((piece.origin, piece.literal()?.split(|byte| b"\n\"'".contains(byte))))
        });
        let words = words.flat_map(|(origin, words)| {
            words.map(move |word| {
                let value = word.rsplit(|byte| *byte == b' ').next().unwrap_or_default();
                [(origin, word), (origin, value)]
            })
        });
        PrintedWords(words.flatten().collect())
    }
}

impl Machine<'_> {
    /// A parsed scalar is the input that was printed only if nothing else was printed with it.
    fn retraced(&self, value: Value, printed: &PrintedWords<'_>) -> Value {
        value.map_alternatives(|case| match &case.data {
            Data::List(list) => {
                list.replace(
                    list.to_vec().into_iter().map(|it| self.retraced(it, printed)).collect(),
                );
                None
            }
            Data::Map(map) => {
                map.to_vec()
                    .into_iter()
                    .for_each(|(key, it)| map.insert(key, self.retraced(it, printed)));
                None
            }
            Data::Str(text)
                if case.origin.is_some() && !printed.0.contains(&(case.origin, text)) =>
            {
                Some(case.clone().with_origin(case.origin.mixed()))
            }
            _ => None,
        })
    }
}

fn is_word(value: &Value) -> bool {
    value.as_str().is_some() || matches!(&value.data, Data::Lazy(lazy) if lazy.is_hash())
}

pub(crate) fn read(machine: &mut Machine<'_>, call: &Call<'_>) -> RunResult<Value> {
    let (name, source, context) = (call.function.name, &call.args[0], machine.context);
    if machine.probe.is_none() {
        return machine.call_on_variants(call);
    }
    let are_all = |is_input: bool| {
        let fits = |case: &Value| {
            case.as_str().is_some_and(|it| it.is_empty() || case.origin.is_some() == is_input)
        };
        source.alternatives(context).all(|(_, case)| fits(case))
    };
    if are_all(true) || are_all(false) {
        machine.notice_all(source, &InputUse::Parsed);
        return machine.call_on_variants(call);
    }
    let reads_yaml = name.starts_with("fromYaml");
    let text = Text::from(machine.pieces(source)?);
    let cases = serialized_values(&text, context, reads_yaml);
    let serialized = cases.is_some() && !name.starts_with("must");
    let cases = match cases {
        Some(cases) => cases,
        None if reads_yaml && (!source.is_plain() || source.origin.is_some()) => {
            machine.notice_all(source, &InputUse::Parsed);
            let budget = if machine.is_watched() { READING_WORK } else { READING_WORK / 20 };
            // What is forced stays forced, so that must not happen under the budget.
            let text = text.forced(context).map_or(text, Text::from);
            match within_budget(budget, || permatrix_yaml::read(&text, context)) {
                Some((node, invalid)) => {
                    let parsed = machine.retraced(node.to_value(), &PrintedWords::of(&text));
                    vec![(!invalid, parsed), (invalid, "[".into())]
                }
                None if !machine.is_watched()
                    && machine.probe.is_some_and(|it| it.reads_unwatched_files()) =>
                {
                    return Ok(Value::from(Rc::new(Unparsed(text)) as Lazy));
                }
                None => return Ok(undecided(Undecided::new(TOO_MANY_VARIANTS))),
            }
        }
        None => {
            machine.notice_all(source, &InputUse::Parsed);
            vec![(Cond::TRUE, Value::MISSING)]
        }
    };
    let cases = Value::choice(cases);
    // An input of another kind would be read back as an error message.
    if serialized {
        machine.decide_kind(&cases, if name.ends_with("Array") { "slice" } else { "map" });
        machine.decide_kind(&cases, "invalid");
    }
    let parsed = machine.each(&cases, &mut |machine, value| match &value.data {
        Data::Map(_) if !name.ends_with("Array") => Ok(value.clone()),
        Data::List(_) if name.ends_with("Array") || name.starts_with("must") => Ok(value.clone()),
        Data::Lazy(_) => Ok(value.clone()),
        // For anything else, the function's own answer is needed: an empty result or an error.
        Data::Nil => machine.call_on_variants(&call.with(&["null".into()])),
        Data::Missing => machine.call_on_variants(call),
        _ if source.alternatives(context).all(|(_, it)| is_word(it)) => {
            machine.call_on_variants(call)
        }
        _ => machine.call_on_variants(&call.with(&["[".into()])),
    })?;
    Ok(private_copy(&parsed, context))
}
