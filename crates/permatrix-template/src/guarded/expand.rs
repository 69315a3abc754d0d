//! Enumerates the plain values that a guarded one can be.

use permatrix_value::{
    Cond, Data, List, MAX_DEPTH, MAX_ITEMS, MAX_STRING, Map, MapKind, Piece, Undecided, Value,
};

/// How far a function looks into an argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ArgumentDepth {
    /// It only stores it.
    Nothing,
    /// At the value, but not at its items or entries.
    Top,
    /// Also at which items or entries exist.
    Members,
    Deep,
    /// [`ArgumentDepth::Top`] for the first argument, and nothing for the others.
    First,
    /// [`ArgumentDepth::Deep`] for the keys among alternating keys and values.
    Keys,
}

impl ArgumentDepth {
    pub fn of_argument(self, index: usize) -> ArgumentDepth {
        match self {
            ArgumentDepth::First if index == 0 => ArgumentDepth::Top,
            ArgumentDepth::Keys if index.is_multiple_of(2) => ArgumentDepth::Deep,
            ArgumentDepth::First | ArgumentDepth::Keys => ArgumentDepth::Nothing,
            _ => self,
        }
    }

    pub fn is_plain(self, value: &Value) -> bool {
        let part_is_plain = |part: &Value| match self {
            ArgumentDepth::Deep => self.is_plain(part),
            _ => part.presence().is_true(),
        };
        match (&value.data, self) {
            (_, ArgumentDepth::Nothing) => true,
            (Data::List(list), ArgumentDepth::Members | ArgumentDepth::Deep) => {
                list.items().iter().all(part_is_plain)
            }
            (Data::Map(map), ArgumentDepth::Members | ArgumentDepth::Deep) => {
                map.entries().values().all(part_is_plain)
            }
            _ => value.is_plain(),
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct VariantLimit {
    pub variants: usize,
    /// Whether postponed calls are run.
    forces_postponed: bool,
}

impl VariantLimit {
    /// For a result that nobody may need.
    pub const EAGER: VariantLimit = VariantLimit { variants: 32, forces_postponed: false };
    /// For one in a watched file, whose variants keep their origins only if they are worked out at once.
    pub const WATCHED: VariantLimit = VariantLimit { variants: 128, forces_postponed: false };
    /// For one that is needed.
    pub const FORCED: VariantLimit = VariantLimit { variants: 1024, forces_postponed: true };

    /// For one that is needed, but by no answer.
    pub const FORCED_UNWATCHED: VariantLimit =
        VariantLimit { variants: 128, forces_postponed: true };

    fn exceeded(self) -> Undecided {
        Undecided::new(format!("a value has more than {} variants", self.variants))
    }
}

/// The size of a value, and whether anything in it varies.
pub(crate) struct ValueSize {
    pub nodes: usize,
    bytes: usize,
    pub plain: bool,
}

impl ValueSize {
    pub fn of(value: &Value) -> Result<ValueSize, String> {
        let mut size = ValueSize { nodes: 0, bytes: 0, plain: true };
        size.visit(value, 0).map(|()| size)
    }

    fn visit(&mut self, value: &Value, depth: usize) -> Result<(), String> {
        self.nodes += 1;
        self.plain &= value.is_plain();
        if depth > MAX_DEPTH {
            return Err(format!(
                "a value contains itself, or passes the limit of {MAX_DEPTH} nested levels"
            ));
        }
        if self.nodes > MAX_ITEMS {
            return Err(format!("a value passes the limit of {MAX_ITEMS} items"));
        }
        self.bytes += value.as_str().map_or(0, |text| text.len());
        if self.bytes > MAX_STRING {
            return Err(format!("a value passes the limit of {} MiB", MAX_STRING >> 20));
        }
        match &value.data {
            Data::List(list) => {
                list.items().iter().try_for_each(|item| self.visit(item, depth + 1))
            }
            Data::Map(map) if map.kind() != MapKind::Files => {
                map.entries().values().try_for_each(|entry| self.visit(entry, depth + 1))
            }
            Data::Choice(choice) => {
                choice.alternatives().iter().try_for_each(|(_, case)| self.visit(case, depth))
            }
            _ => Ok(()),
        }
    }
}

type Variants<T> = Result<Vec<(Cond, T)>, Undecided>;

/// Each possible combination of the arguments, made as plain as `reach` asks.
pub(crate) fn combinations(
    args: &[Value],
    reach: ArgumentDepth,
    context: Cond,
    budget: VariantLimit,
) -> Variants<Vec<Value>> {
    product(args, context, budget, |index, arg| {
        expand(arg, reach.of_argument(index), context, budget)
    })
}

fn product(
    parts: &[Value],
    context: Cond,
    budget: VariantLimit,
    cases_of: impl Fn(usize, &Value) -> Variants<Value>,
) -> Variants<Vec<Value>> {
    let mut partial = vec![(Cond::TRUE, Vec::with_capacity(parts.len()))];
    for (index, part) in parts.iter().enumerate() {
        let cases = cases_of(index, part)?;
        if let [(_, only)] = &cases[..] {
            partial.iter_mut().for_each(|(_, chosen)| chosen.push(only.clone()));
            continue;
        }
        let mut longer = Vec::new();
        for (so_far, chosen) in &partial {
            for (when, case) in
                cases.iter().filter(|(when, _)| (*so_far & *when).intersects(context))
            {
                longer.push((*so_far & *when, chosen.iter().chain([case]).cloned().collect()));
            }
            if longer.len() > budget.variants {
                return Err(budget.exceeded());
            }
        }
        partial = longer;
    }
    Ok(partial)
}

fn expand(
    value: &Value,
    reach: ArgumentDepth,
    context: Cond,
    budget: VariantLimit,
) -> Variants<Value> {
    if reach.is_plain(value) {
        return Ok(vec![(Cond::TRUE, value.clone())]);
    }
    let parts = |parts: &[Value]| {
        product(parts, context, budget, |_, part| match reach {
            ArgumentDepth::Deep => expand(part, reach, context, budget),
            _ => {
                let present = part.presence();
                let cases = [(present, part.within(present)), (!present, Value::MISSING)];
                Ok(cases.into_iter().filter(|(when, _)| when.intersects(context)).collect())
            }
        })
    };
    let cases: Vec<(Cond, Value)> = match &value.data {
        Data::Choice(_) => {
            let mut cases = Vec::new();
            for (outer, case) in value.alternatives(context) {
                let inner = expand(case, reach, context & outer, budget)?;
                cases.extend(inner.into_iter().map(|(when, plain)| (outer & when, plain)));
            }
            return if cases.len() > budget.variants { Err(budget.exceeded()) } else { Ok(cases) };
        }
        Data::Lazy(lazy) if budget.forces_postponed || lazy.serialized().is_some() => {
            expand(&lazy.force()?, reach, context, budget)?
        }
        Data::Text(text) if budget.forces_postponed || text.pieces().iter().all(is_cheap) => text
            .variants(context, budget.variants)?
            .into_iter()
            .map(|(when, bytes)| (when, bytes.into()))
            .collect(),
        Data::List(list) => {
            let present =
                |items: Vec<Value>| items.into_iter().filter(|item| !item.is_missing()).collect();
            parts(&list.items())?
                .into_iter()
                .map(|(when, items)| (when, List::new(list.kind(), present(items)).into()))
                .collect()
        }
        Data::Map(map) => {
            let (keys, entries): (Vec<_>, Vec<_>) = map.to_vec().into_iter().unzip();
            let rebuild = |entries: Vec<Value>| {
                let present =
                    keys.iter().cloned().zip(entries).filter(|(_, entry)| !entry.is_missing());
                Map::new(map.kind(), present.collect()).into()
            };
            parts(&entries)?.into_iter().map(|(when, entries)| (when, rebuild(entries))).collect()
        }
        _ => return Err(budget.exceeded()),
    };
    Ok(cases
        .into_iter()
        .map(|(when, case)| (when, Value { origin: case.origin.or(value.origin), ..case }))
        .collect())
}

fn is_cheap(piece: &Piece) -> bool {
    match &piece.body {
        permatrix_value::Body::Lazy { text, .. } => text.serialized().is_some(),
        _ => true,
    }
}
