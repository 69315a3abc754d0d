//! From roles and bindings to permissions, for all configurations at once.

mod expand;
mod grants;
mod roles;
mod selection;

use std::cell::OnceCell;
use std::collections::BTreeMap;

use permatrix_cond::Cond;
use permatrix_objects::{Name, UndecidedPart};
use permatrix_value::Site;
use rustc_hash::FxHashMap;

use crate::model::{Binding, BoundSubject};
use crate::permission::{Permission, Subject};
use crate::read::Objects;
use expand::Action;
use roles::{DefinitionId, Roles, SlotId};

pub(crate) use expand::actions;
pub use grants::{Grant, Grants, Link, OutsideRole, Unseen, UnseenRules, Way};

/// The most ways to a permission that are followed, over all permissions.
pub const MAX_WAYS: usize = 500_000;

/// The roles whose rules someone holds, each with the built-in role that they come through.
/// However many names a role can have, it is here once, and so its rules are multiplied out once.
type HeldRoles = BTreeMap<(DefinitionId, Option<&'static str>), Cond>;

/// Who holds some roles, where, and why.
struct Grantee {
    when: Cond,
    subject: Subject,
    namespace: Option<Name>,
    /// Stands in for the line of a built-in rule.
    site: Site,
    binding: Option<Link>,
    bound_subject: Option<Link>,
}

struct Resolver<'a> {
    objects: &'a Objects,
    roles: &'a Roles<'a>,
    /// Where each slot is bound, or aggregated by a role of the chart.
    used: Vec<Cond>,
    names_match: OnceCell<Cond>,
    actions: FxHashMap<(DefinitionId, usize), Vec<Action>>,
    ways: FxHashMap<Permission, Vec<Way>>,
    ways_left: usize,
    unseen: Vec<Unseen>,
    /// The first rule that did not fit, and where any did not.
    overflow: Option<(Site, Cond)>,
}

/// The permissions that the objects grant, and under which conditions.
pub fn resolve(objects: &Objects) -> Grants {
    let roles = Roles::new(objects);
    let mut resolver = Resolver::new(objects, &roles);
    let bindings = objects.bindings.iter().enumerate();
    let resolved = bindings.map(|(index, binding)| resolver.bind(index, binding)).collect();
    let unbound = resolver.hold_unbound();

    let mut undecided = objects.fields.undecided.clone();
    if roles
        .slots
        .iter()
        .flat_map(|slot| slot.parts.values())
        .any(|when| !when.unknowns().is_empty())
    {
        undecided.extend_from_slice(&objects.fields.undecided_labels);
    }
    undecided.extend(resolver.overflow.map(|(site, when)| {
        UndecidedPart::new(
            when,
            site,
            &format!("the rules multiply out to more than {MAX_WAYS} permissions"),
        )
    }));

    Grants {
        permissions: resolver.ways.into_iter().map(|(key, ways)| (key, Grant::new(ways))).collect(),
        unbound,
        resolved,
        malformed: objects.fields.malformed.clone(),
        undecided,
        pass_throughs: objects.fields.pass_throughs.clone(),
        unseen: resolver.unseen,
    }
}

impl<'a> Resolver<'a> {
    fn new(objects: &'a Objects, roles: &'a Roles<'a>) -> Self {
        let mut used = vec![Cond::FALSE; roles.slots.len()];
        for whole in roles.slots.iter().filter(|slot| slot.builtin.is_none()) {
            for (&part, &when) in &whole.parts {
                used[part] |= when;
            }
        }
        let (names_match, actions, ways, unseen, overflow) = Default::default();
        let ways_left = MAX_WAYS;
        Resolver { objects, roles, used, names_match, actions, ways, ways_left, unseen, overflow }
    }

    /// Grants what a binding does. Gives the condition under which its role exists.
    fn bind(&mut self, index: usize, binding: &Binding) -> Cond {
        let subjects: Vec<_> = binding.subjects.iter().map(identities).collect();
        let mut resolved = Vec::new();
        for (scoped, namespace) in roles::scopes(&binding.meta) {
            let mut held = HeldRoles::new();
            let referred = self.referred(binding, scoped, &namespace);
            let outside =
                outside_roles(binding, scoped - Cond::any(referred.iter().map(|it| it.0)));
            for (when, slot) in referred {
                self.used[slot] |= when;
                self.collect(slot, when, &mut held);
                resolved.push(when);
            }
            for (position, identities) in subjects.iter().enumerate() {
                for (when, subject) in identities {
                    let site = binding.subjects[position].site;
                    let holder = Grantee {
                        when: *when,
                        subject: subject.clone(),
                        namespace: namespace.clone(),
                        site: binding.role_name.site,
                        binding: Some(Link { index, site: binding.meta.site }),
                        bound_subject: Some(Link { index: position, site }),
                    };
                    self.grant(&holder, &held);
                    for (when, role) in &outside {
                        self.note_unseen(&holder, *when, holder.site, role.clone());
                    }
                }
            }
        }
        Cond::any(resolved)
    }

    /// The roles that a binding in `namespace` refers to.
    fn referred(
        &self,
        binding: &Binding,
        context: Cond,
        namespace: &Option<Name>,
    ) -> Vec<(Cond, SlotId)> {
        let reason = "an undecided name may be that of this role";
        let maybe = || *self.names_match.get_or_init(|| Cond::unknown(reason));
        let mut found = Vec::new();
        for (kind, namespace) in [("Role", namespace), ("ClusterRole", &None)] {
            let of_kind = context & binding.role_kind.has(kind);
            for name in binding.role_name.words.iter().filter(|_| !of_kind.is_false()) {
                let key = Subject::new(kind, namespace.as_deref(), &name.text);
                for (exists, slot) in self.roles.named(&key, maybe) {
                    found.push((of_kind & name.when & name.doubt & exists, slot));
                }
            }
        }
        found.retain(|(when, _)| !when.is_false());
        found
    }

    /// Lets each role that nothing uses hold its own rules. Gives that condition for each role.
    fn hold_unbound(&mut self) -> Vec<Cond> {
        let mut unbound = vec![Cond::FALSE; self.objects.roles.len()];
        for (id, slot) in self.roles.slots.iter().enumerate() {
            let when = slot.when - self.used[id];
            if slot.builtin.is_some() || when.is_false() {
                continue;
            }
            for &(named, definition) in &slot.definitions {
                unbound[definition] |= named & when;
            }
            let mut held = HeldRoles::new();
            self.collect(id, when, &mut held);
            let holder = Grantee {
                when,
                subject: slot.key.clone(),
                namespace: slot.key.namespace.clone(),
                site: self.objects.roles[slot.definitions[0].1].meta.site,
                binding: None,
                bound_subject: None,
            };
            self.grant(&holder, &held);
        }
        unbound
    }

    /// Adds the roles whose own rules make up those of `start`.
    fn collect(&self, start: SlotId, context: Cond, held: &mut HeldRoles) {
        let entrance = self.roles.slots[start].builtin;
        for (slot, reached) in self.roles.reachable(start, context) {
            for &(named, id) in &self.roles.slots[slot].definitions {
                let definition = &self.roles.definitions[id];
                let through = entrance.or(definition.builtin).map(|role| role.name);
                let own_rules = (reached & named) - self.roles.overwritten(slot, definition);
                *held.entry((id, through)).or_insert(Cond::FALSE) |= own_rules;
            }
        }
    }

    fn grant(&mut self, holder: &Grantee, held: &HeldRoles) {
        for (&(definition, through), &when) in held {
            let through = through.map(Name::from);
            let context = holder.when & when;
            let role = self.objects.roles.get(definition);
            for &(passed, origin, site) in role.iter().flat_map(|role| &role.pass_throughs) {
                self.note_unseen(holder, context & passed, site, UnseenRules::Passed(origin));
            }
            for (index, rule) in self.roles.definitions[definition].policy.rules.iter().enumerate()
            {
                if context.intersects(rule.when) {
                    self.grant_rule(holder, context, (definition, index), &through);
                }
            }
        }
    }

    fn note_unseen(&mut self, holder: &Grantee, when: Cond, site: Site, rules: UnseenRules) {
        let when = when & holder.when;
        if let Some(entry) = holder.bound_subject.filter(|_| !when.is_false()) {
            let (subject, namespace) = (holder.subject.clone(), holder.namespace.clone());
            self.unseen.push(Unseen { when, site, rules, subject, namespace, entry: entry.site });
        }
    }

    fn grant_rule(
        &mut self,
        holder: &Grantee,
        context: Cond,
        (definition, index): (DefinitionId, usize),
        builtin_role: &Option<Name>,
    ) {
        let rule = &self.roles.definitions[definition].policy.rules[index];
        let role = self.objects.roles.get(definition);
        let role = role.map(|role| Link { index: definition, site: role.meta.site });
        let place = |site: Site| if role.is_some() { site } else { holder.site };
        if expand::size(rule) > self.ways_left {
            self.overflow.get_or_insert((place(rule.site), Cond::FALSE)).1 |= context & rule.when;
            return;
        }
        let actions = self.actions.entry((definition, index));
        // Neighbours mostly share their condition, and then the product is taken once.
        let mut last = (Cond::TRUE, context);
        for action in actions.or_insert_with(|| expand::actions(rule)).iter() {
            if action.when != last.0 {
                last = (action.when, context & action.when);
            }
            let (when, target) = (last.1, &action.target);
            if when.is_false() || target.url.is_some() && holder.namespace.is_some() {
                continue;
            }
            let permission = Permission {
                subject: holder.subject.clone(),
                namespace: holder.namespace.clone(),
                api_group: target.api_group.clone(),
                resource: target.resource.clone(),
                resource_name: target.resource_name.clone(),
                non_resource_url: target.url.clone(),
                verb: action.verb.clone(),
                builtin_role: builtin_role.clone(),
            };
            self.ways_left = self.ways_left.saturating_sub(1);
            self.ways.entry(permission).or_insert_with(|| Vec::with_capacity(1)).push(Way {
                when,
                site: place(rule.site),
                resource_site: place(target.site),
                verb_site: place(action.verb_site),
                role,
                rule: index,
                binding: holder.binding,
                subject: holder.bound_subject,
            });
        }
    }
}

/// The roles that a binding names where it finds none.
fn outside_roles(binding: &Binding, unresolved: Cond) -> Vec<(Cond, UnseenRules)> {
    let mut found = Vec::new();
    for kind in binding.role_kind.words.iter().filter(|_| !unresolved.is_false()) {
        let names = binding.role_name.words.iter();
        for name in names.filter(|name| !name.is_undecided() && !name.text.is_empty()) {
            let role = UnseenRules::Outside(OutsideRole {
                kind: kind.text.clone(),
                name: name.text.clone(),
            });
            found.push((unresolved & kind.when & name.when, role));
        }
    }
    found.retain(|(when, _)| !when.is_false());
    found
}

/// Whom an entry of `subjects` can stand for.
fn identities(subject: &BoundSubject) -> Vec<(Cond, Subject)> {
    let mut found = Vec::new();
    for kind in &subject.kind.words {
        let mut namespaces = vec![(Cond::TRUE, None)];
        if &*kind.text == "ServiceAccount" {
            let words = subject.namespace.words.iter();
            namespaces = words.map(|word| (word.when & word.doubt, Some(&word.text))).collect();
        }
        for name in subject.name.words.iter().filter(|name| !name.text.is_empty()) {
            let named = kind.when & kind.doubt & name.when & name.doubt;
            found.extend(namespaces.iter().map(|&(placed, namespace)| {
                let (kind, name) = (kind.text.clone(), name.text.clone());
                (named & placed, Subject { kind, namespace: namespace.cloned(), name })
            }));
        }
    }
    found.retain(|(when, _)| !when.is_false());
    found
}
