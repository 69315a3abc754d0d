//! Adds the tables of constraints to the generated types. `data/README.md` describes their form.

use super::conditional::Conditional;
use super::constraint::Constraint;
use super::model::{Leaf, Model, TypeId};

/// Gives the lines that make no sense.
pub fn apply(model: &mut Model, tables: &[&'static str]) -> Vec<&'static str> {
    let (mut heading, mut rows) = ("", Vec::new());
    for line in tables.iter().flat_map(|table| table.lines()) {
        match line.strip_prefix('[') {
            Some(names) => heading = names.trim_end_matches(']'),
            None if line.is_empty() || line.starts_with('#') => {}
            None => rows.extend(heading.split(' ').map(|name| (name, line))),
        }
    }
    // A rule for `a.b` goes to a copy of the type of `a`, and overrides that type's own rules.
    rows.sort_by_cached_key(|(_, line)| line.split(' ').next().is_some_and(|it| it.contains('.')));
    let generated = model.types.len();
    let roots: Vec<TypeId> =
        model.resources.values().flatten().map(|resource| resource.of).collect();
    for root in roots {
        constrain(model, root, "status", "unchecked", generated);
    }
    rows.retain(|(name, line)| {
        let Some(&id) = model.ids.get(name) else { return true };
        let copies = (generated..model.types.len()).filter(|copy| model.types[*copy].name == *name);
        let copies: Vec<TypeId> = copies.collect();
        copies.into_iter().chain([id]).any(|id| add(model, id, line, generated).is_none())
    });
    rows.into_iter().map(|(_, line)| line).collect()
}

fn add(model: &mut Model, id: TypeId, line: &'static str, generated: usize) -> Option<()> {
    let (first, rest) = line.split_once(' ')?;
    if let Some(conditional) = Conditional::parse(first, rest) {
        let are_fields = match &conditional {
            Conditional::Count { fields, .. } => fields.iter().all(|it| has_path(model, id, it)),
            Conditional::If { tests, field, .. } => tests
                .iter()
                .map(|test| test.field)
                .chain([*field])
                .all(|it| has_path(model, id, it)),
            Conditional::Code(_) => true,
        };
        return are_fields.then(|| model.types[id].conditionals.push(conditional));
    }
    first.split(',').try_for_each(|path| constrain(model, id, path, rest, generated))
}

fn has_path(model: &Model, id: TypeId, path: &str) -> bool {
    let (first, rest) = path.split_once('.').unwrap_or((path, ""));
    match model.types[id].field(first.as_bytes()).map(|field| field.shape.leaf) {
        Some(Leaf::Struct(inner)) if !rest.is_empty() => has_path(model, inner, rest),
        leaf => leaf.is_some() && rest.is_empty(),
    }
}

fn constrain(
    model: &mut Model,
    id: TypeId,
    path: &str,
    words: &'static str,
    generated: usize,
) -> Option<()> {
    let (first, rest) = path.split_once('.').unwrap_or((path, ""));
    let index = model.types[id].fields.iter().position(|field| field.name == first)?;
    if rest.is_empty() {
        let owner = &mut model.types[id];
        let constraint =
            owner.fields[index].constraint.get_or_insert_with(|| Box::new(*Constraint::NONE));
        constraint.extend(words)?;
        owner.required.retain(|other| *other != index);
        owner.required.extend(constraint.is_required.then_some(index));
        return Some(());
    }
    let Leaf::Struct(mut inner) = model.types[id].fields[index].shape.leaf else { return None };
    // A copy comes after its owner, so an earlier type is shared with others.
    if inner < generated.max(id) {
        model.types.push(model.types[inner].clone());
        inner = model.types.len() - 1;
        model.types[id].fields[index].shape.leaf = Leaf::Struct(inner);
    }
    constrain(model, inner, rest, words, generated)
}
