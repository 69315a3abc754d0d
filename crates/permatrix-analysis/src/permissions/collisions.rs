//! Values that give two of a chart's roles, or two of its accounts, one name.
//!
//! A binding then reaches a role that it was not written for, and every account can gain the rules of
//! every other. That is one fault of the chart, so reports for people leave out its many effects.

use std::collections::{BTreeMap, BTreeSet};

use permatrix_cond::{Cond, Dimension};
use permatrix_explore::{Input, Space};
use permatrix_objects::{Field, Meta, Name};
use permatrix_rbac::{Binding, Way};

use super::question::PermissionModel;

/// Beyond this many pairs of roles that can share a name, the rest are reported as they are.
const MAX_PAIRS: usize = 2_000;

pub(crate) struct Collisions {
    /// The text values that go into the name of a role.
    naming: BTreeSet<Dimension>,
    /// For a role: where a naming value gives another role its name.
    of_role: BTreeMap<usize, Cond>,
    /// A binding and a role that it reaches only because its own role has that name too.
    crossed: BTreeSet<(usize, usize)>,
}

impl Collisions {
    pub fn new(space: &Space, model: &PermissionModel) -> Collisions {
        let objects = &model.objects;
        let roles: Vec<&Meta> = objects.roles.iter().map(|role| &role.meta).collect();
        let naming = roles.iter().flat_map(|it| naming(space, it));
        let (of_role, crossed) = Default::default();
        let mut collisions = Collisions { naming: naming.collect(), of_role, crossed };
        let mut own_bindings = BTreeMap::<usize, Vec<(usize, &Binding)>>::new();
        for ((own_index, own), (index, other)) in namesakes(&roles) {
            let when = same_object(own, other);
            if when.is_false() || !collisions.at_usual_names(when).is_false() {
                continue;
            }
            *collisions.of_role.entry(index).or_insert(Cond::FALSE) |= when;
            let is_meant = |binding: &Binding, role: &Meta| {
                !collisions.at_usual_names(refers(binding, role)).is_false()
            };
            let bindings = own_bindings.entry(own_index).or_insert_with(|| {
                objects.bindings.iter().enumerate().filter(|it| is_meant(it.1, own)).collect()
            });
            let crossing = bindings.iter().filter(|(_, binding)| {
                !is_meant(binding, other) && (refers(binding, other) & own.when).implies(when)
            });
            let crossing: Vec<_> = crossing.map(|(binding, _)| (*binding, index)).collect();
            collisions.crossed.extend(crossing);
        }
        collisions
    }

    /// What is left of a condition while no naming value is changed.
    pub fn at_usual_names(&self, cond: Cond) -> Cond {
        match &Vec::from_iter(self.names_in(cond))[..] {
            [] => cond,
            names => cond.at_baseline(names),
        }
    }

    pub fn names_in(&self, cond: Cond) -> impl Iterator<Item = Dimension> {
        cond.dimensions().into_iter().filter(|it| self.naming.contains(it))
    }

    /// Whether only a collision leads from this way's binding to its role.
    pub fn is_crossed(&self, way: &Way) -> bool {
        let link = way.binding.zip(way.role);
        link.is_some_and(|(binding, role)| self.crossed.contains(&(binding.index, role.index)))
    }

    /// Where the role has another's name.
    pub fn of_role(&self, role: usize) -> Cond {
        self.of_role.get(&role).copied().unwrap_or(Cond::FALSE)
    }

    /// Where any binding reaches a role that it was not written for.
    pub fn crossing(&self) -> Cond {
        let roles: BTreeSet<usize> = self.crossed.iter().map(|(_, role)| *role).collect();
        Cond::any(roles.into_iter().map(|role| self.of_role(role))).surely()
    }
}

/// The value, if a name is the usual one less the part that this value gives it by default.
pub(crate) fn blanked_part(
    space: &Space,
    (when, name): (Cond, &str),
    usual: &str,
) -> Option<Dimension> {
    let is_it = |&(dimension, choice): &(Dimension, usize)| {
        let axis = space.axis(dimension).filter(|axis| axis.is_odd(choice));
        let default = axis.and_then(|axis| axis.choices.first()?.value.as_str());
        default.is_some_and(|part| usual.contains(part) && !name.contains(part))
            && when.at_baseline(&[dimension]).is_false()
    };
    space.simplest(when)?.into_iter().find(is_it).map(|(dimension, _)| dimension)
}

/// The text values that change an object's name, and not whether it exists.
fn naming(space: &Space, meta: &Meta) -> Vec<Dimension> {
    let is_text = |dimension: &Dimension| {
        space.axis(*dimension).is_some_and(|axis| {
            let mut values = axis.choices.iter().map(|choice| &choice.value);
            matches!(axis.input, Input::Value(_) | Input::ReleaseName)
                && values.all(|value| !value.is_boolean())
                && axis.choices.iter().any(|choice| choice.value.is_string())
        })
    };
    let spelling = meta.name.words.iter().flat_map(|word| word.when.dimensions());
    (&spelling.collect::<BTreeSet<_>>() - &meta.when.dimensions())
        .into_iter()
        .filter(is_text)
        .collect()
}

type Indexed<'a> = (usize, &'a Meta);

/// The pairs of roles with a spelling in common, in both orders.
fn namesakes<'a>(roles: &[&'a Meta]) -> Vec<(Indexed<'a>, Indexed<'a>)> {
    let mut by_name = BTreeMap::<(&Name, &Name), Vec<Indexed<'a>>>::new();
    for (index, &role) in roles.iter().enumerate() {
        for word in role.name.words.iter().filter(|word| !word.is_undecided()) {
            by_name.entry((&role.kind.text, &word.text)).or_default().push((index, role));
        }
    }
    let mut pairs = BTreeMap::new();
    for alike in by_name.values() {
        let all = alike.iter().flat_map(|one| alike.iter().map(move |other| (*one, *other)));
        let distinct = all.filter(|(one, other)| one.0 != other.0);
        let room = MAX_PAIRS.saturating_sub(pairs.len());
        pairs.extend(distinct.take(room).map(|pair| ((pair.0.0, pair.1.0), pair)));
    }
    pairs.into_values().collect()
}

fn same_object(one: &Meta, other: &Meta) -> Cond {
    in_namespace_of(one, &other.namespace, one.name.equals(&other.name))
}

fn refers(binding: &Binding, role: &Meta) -> Cond {
    let named = binding.role_name.equals(&role.name) & binding.role_kind.has(&role.kind.text);
    in_namespace_of(role, &binding.meta.namespace, named)
}

fn in_namespace_of(role: &Meta, namespace: &Field, named: Cond) -> Cond {
    match named.is_false() || role.is_cluster_scoped() {
        true => named,
        false => named & role.namespace.equals(namespace),
    }
}
