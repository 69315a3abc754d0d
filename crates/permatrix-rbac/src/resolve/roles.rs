//! Roles by name, and which of them take their rules from which.

use std::collections::BTreeMap;

use permatrix_cond::Cond;
use permatrix_objects::{Meta, Name, UNDECIDED};
use rustc_hash::FxHashMap;

use crate::builtin::BuiltinRole;
use crate::model::Policy;
use crate::permission::Subject;
use crate::read::Objects;

/// An index into [`Roles::definitions`]. The chart's roles come first, in their own order.
pub(super) type DefinitionId = usize;
/// An index into [`Roles::slots`].
pub(super) type SlotId = usize;

pub(super) struct Definition<'a> {
    pub policy: &'a Policy,
    pub builtin: Option<&'static BuiltinRole>,
    /// The names that it can have.
    slots: Vec<(Cond, SlotId)>,
}

/// A name that a binding can refer to. Roles that share a name pool their rules.
pub(super) struct Slot {
    pub key: Subject,
    pub when: Cond,
    pub builtin: Option<&'static BuiltinRole>,
    pub definitions: Vec<(Cond, DefinitionId)>,
    /// The roles that it aggregates directly.
    pub parts: BTreeMap<SlotId, Cond>,
}

#[derive(Default)]
pub(super) struct Roles<'a> {
    pub definitions: Vec<Definition<'a>>,
    pub slots: Vec<Slot>,
    by_key: FxHashMap<Subject, Vec<SlotId>>,
    with_undecided_key: Vec<SlotId>,
}

/// The namespaces that an object can be in. `None` is the cluster.
pub(super) fn scopes(meta: &Meta) -> Vec<(Cond, Option<Name>)> {
    if meta.is_cluster_scoped() {
        return vec![(meta.when, None)];
    }
    let namespaces = meta.namespace.words.iter();
    namespaces.map(|word| (word.when & word.doubt, Some(word.text.clone()))).collect()
}

fn is_undecided(key: &Subject) -> bool {
    [Some(&key.kind), key.namespace.as_ref(), Some(&key.name)]
        .into_iter()
        .any(|part| part.is_some_and(|part| &**part == UNDECIDED))
}

fn may_be_same(left: &Subject, right: &Subject) -> bool {
    let may_equal = |left: &str, right: &str| left == right || [left, right].contains(&UNDECIDED);
    may_equal(&left.kind, &right.kind)
        && may_equal(&left.name, &right.name)
        && match (&left.namespace, &right.namespace) {
            (Some(left), Some(right)) => may_equal(left, right),
            (left, right) => left == right,
        }
}

impl<'a> Roles<'a> {
    pub fn new(objects: &'a Objects) -> Roles<'a> {
        let mut roles = Roles::default();
        for role in &objects.roles {
            let mut keys = Vec::new();
            for (scoped, namespace) in scopes(&role.meta) {
                keys.extend(role.meta.name.words.iter().map(|name| {
                    let (kind, namespace) = (role.meta.kind.text.clone(), namespace.clone());
                    let key = Subject { kind, namespace, name: name.text.clone() };
                    (scoped & name.when & name.doubt, key)
                }));
            }
            roles.define(&role.policy, None, keys);
        }
        roles.add_builtins(objects);
        roles.aggregate();
        roles
    }

    /// The roles that a `roleRef` names, or may name where either side is undecided.
    pub fn named(&self, key: &Subject, mut maybe: impl FnMut() -> Cond) -> Vec<(Cond, SlotId)> {
        let (sure, unsure) = match is_undecided(key) {
            true => (None, (0..self.slots.len()).collect()),
            false => (self.by_key.get(key), self.with_undecided_key.clone()),
        };
        let unsure = unsure.into_iter().filter(|&slot| {
            // Guessing at all of Kubernetes' roles would bury the report; cluster-admin covers them.
            let slot = &self.slots[slot];
            may_be_same(key, &slot.key)
                && slot.builtin.is_none_or(|role| role.name == "cluster-admin")
        });
        let sure = sure.into_iter().flatten().map(|&slot| (self.slots[slot].when, slot));
        sure.chain(unsure.map(|slot| (self.slots[slot].when & maybe(), slot))).collect()
    }

    /// Where aggregation replaces the rules that a role is written with. If the controller finds no
    /// rules to put there, it leaves them.
    pub fn overwritten(&self, slot: SlotId, role: &Definition) -> Cond {
        let Policy { aggregates, rules, .. } = role.policy;
        if aggregates.is_false() || rules.is_empty() || role.builtin.is_some() {
            return *aggregates;
        }
        let parts = self.reachable(slot, *aggregates).into_iter().filter(|(part, _)| *part != slot);
        Cond::any(parts.flat_map(|(part, reached)| {
            self.slots[part].definitions.iter().map(move |&(named, id)| {
                let rules = self.definitions[id].policy.rules.iter();
                reached & named & Cond::any(rules.map(|rule| rule.when))
            })
        }))
    }

    /// The role itself and all that it aggregates, directly or not, within `context`.
    pub fn reachable(&self, start: SlotId, context: Cond) -> BTreeMap<SlotId, Cond> {
        let mut reached = BTreeMap::from([(start, context)]);
        let mut pending = vec![start];
        while let Some(slot) = pending.pop() {
            let here = reached[&slot];
            for (&part, &when) in &self.slots[slot].parts {
                let before = reached.get(&part).copied().unwrap_or(Cond::FALSE);
                let after = before | (here & when);
                if after != before {
                    reached.insert(part, after);
                    pending.push(part);
                }
            }
        }
        reached
    }

    fn define(
        &mut self,
        policy: &'a Policy,
        builtin: Option<&'static BuiltinRole>,
        keys: Vec<(Cond, Subject)>,
    ) {
        let mut slots = Vec::new();
        for (when, key) in keys.into_iter().filter(|(when, _)| !when.is_false()) {
            let id = self.slot(key, builtin);
            self.slots[id].when |= when;
            self.slots[id].definitions.push((when, self.definitions.len()));
            slots.push((when, id));
        }
        self.definitions.push(Definition { policy, builtin, slots });
    }

    fn slot(&mut self, key: Subject, builtin: Option<&'static BuiltinRole>) -> SlotId {
        let namesakes = match is_undecided(&key) {
            true => &mut self.with_undecided_key,
            false => self.by_key.entry(key.clone()).or_default(),
        };
        if let (Some(&shared), None, false) = (namesakes.first(), builtin, is_undecided(&key)) {
            return shared;
        }
        namesakes.push(self.slots.len());
        let (definitions, parts) = Default::default();
        self.slots.push(Slot { key, when: Cond::FALSE, builtin, definitions, parts });
        self.slots.len() - 1
    }

    /// Adds those that can matter, wherever the chart has no role of the same name.
    fn add_builtins(&mut self, objects: &Objects) {
        let names = objects.bindings.iter().flat_map(|binding| &binding.role_name.words);
        let is_named = |role: &BuiltinRole| {
            names.clone().any(|name| &*name.text == role.name || name.is_undecided())
        };
        let (named, others): (Vec<_>, Vec<_>) =
            BuiltinRole::all().iter().partition(|role| is_named(role));
        let charts = objects.roles.iter().map(|role| &role.policy);
        let mut policies = charts.chain(named.iter().map(|role| role.policy()));
        let any_selects = policies.any(|policy| !policy.selectors.is_empty());
        for role in named.into_iter().chain(others.into_iter().filter(|_| any_selects)) {
            let key = role.key();
            let replaced = self.by_key.get(&key).map_or(Cond::FALSE, |ids| self.slots[ids[0]].when);
            self.define(role.policy(), Some(role), vec![(!replaced, key)]);
        }
    }

    fn aggregate(&mut self) {
        for whole in self.definitions.iter().filter(|role| !role.policy.selectors.is_empty()) {
            for part in &self.definitions {
                let selected = whole.policy.selects(part.policy);
                if selected.is_false() {
                    continue;
                }
                for &(whole_named, from) in &whole.slots {
                    for &(part_named, to) in &part.slots {
                        let when = selected & whole_named & part_named;
                        if from != to && self.slots[to].key.namespace.is_none() && !when.is_false()
                        {
                            *self.slots[from].parts.entry(to).or_insert(Cond::FALSE) |= when;
                        }
                    }
                }
            }
        }
    }
}
