//! Folds permissions that differ only in what things are called.
//!
//! The alternatives of one name in the manifests are one thing under several names. Each is replaced by the
//! usual one, and the conditions of what then coincides are joined. So a value that only renames drops out
//! of every condition, a value that also gates keeps just that part, and nothing granted is left out.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use permatrix_cond::{Cond, Configuration, Dimension};
use permatrix_explore::{Axis, ConditionScope, Input, Space};
use permatrix_objects::{Name, Word};
use permatrix_rbac::{Grant, Permission, Way};
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::json;

use super::collisions::{Collisions, blanked_part};
use super::question::PermissionModel;

/// A model's permissions as people should see them.
pub struct UsualNames {
    /// Under their usual names. Each condition says where the permission is granted under any name.
    pub permissions: BTreeMap<Permission, Grant>,
    /// Where the chart renders: what to assume when wording these conditions.
    pub care: Cond,
    /// The dimensions that change a name. Some may decide what is granted as well.
    pub dimensions: BTreeSet<Dimension>,
    usual: FxHashMap<(NamePlace, Name), Name>,
    /// What [`UsualNames::without_collisions`] left out: each permission, and the values that bring it about.
    collided: BTreeMap<Permission, BTreeSet<Dimension>>,
}

/// Where a name is written, by the indices of the object and of its subject or rule.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum NamePlace {
    SubjectName(usize, usize),
    SubjectNamespace(usize, usize),
    BindingNamespace(usize),
    RoleName(usize),
    RoleNamespace(usize),
    Resource(usize, usize),
    ResourceName(usize, usize),
}

/// The subjects that become another of the chart's accounts, each with the value whose blanking does it.
type Merged = FxHashMap<(NamePlace, Name), Dimension>;

/// One alternative of a name, with the simplest configuration that has it.
struct Spelling<'a> {
    place: NamePlace,
    word: &'a Word,
    changes: usize,
    provenance: Provenance,
    /// That configuration without its made-up values.
    plain: Configuration,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Provenance {
    Chart,
    /// The chart's own words, put together otherwise because a name is blanked or changed.
    Renamed,
    Placeholder,
    /// A list of namespaces that holds just the release's: a special case of the placeholder.
    Coincidence,
}

impl UsualNames {
    pub fn new(space: &Space, model: &PermissionModel, scope: &ConditionScope) -> UsualNames {
        UsualNames::folded(space, model, scope, None)
    }

    /// Without what an account only gains because values give two roles, or two accounts, one name.
    /// [`UsualNames::colliding_values`] tells whether there is any such gain.
    pub fn without_collisions(
        space: &Space,
        model: &PermissionModel,
        scope: &ConditionScope,
    ) -> UsualNames {
        UsualNames::folded(space, model, scope, Some(&Collisions::new(space, model)))
    }

    /// The values, as users write them, whose collisions grant a wanted permission that is left out.
    pub fn colliding_values(
        &self,
        space: &Space,
        is_wanted: &dyn Fn(&Permission) -> bool,
    ) -> Vec<String> {
        let wanted = self.collided.iter().filter(|(held, _)| is_wanted(held));
        names_of(space, wanted.flat_map(|(_, dimensions)| dimensions))
    }

    fn folded(
        space: &Space,
        model: &PermissionModel,
        scope: &ConditionScope,
        collisions: Option<&Collisions>,
    ) -> UsualNames {
        let (permissions, dimensions, usual, collided) = Default::default();
        let mut usual_names =
            UsualNames { permissions, care: !scope.hopeless, dimensions, usual, collided };
        let merged = usual_names.fold_names(space, model, collisions);
        usual_names.dimensions.retain(|dimension| space.axis(*dimension).is_some());

        let mut ways = FxHashMap::<Permission, Vec<Way>>::default();
        for (permission, grant) in &model.facts.permissions {
            for way in &grant.ways {
                ways.entry(usual_names.usual(permission, way)).or_default().push(*way);
            }
        }
        if let Some(collisions) = collisions {
            usual_names.drop_collisions(&mut ways, collisions);
            usual_names.note_merged_accounts(model, &merged);
        }
        let mut unions = FxHashMap::<Vec<Cond>, Option<Cond>>::default();
        for (permission, ways) in ways.into_iter().collect::<BTreeMap<_, _>>() {
            let conds = ways.iter().map(|way| way.when).collect();
            let when = *unions.entry(conds).or_insert_with_key(|conds| {
                let when = Cond::any(conds.iter().copied());
                (!space.is_never(when, usual_names.care)).then_some(when)
            });
            usual_names.permissions.extend(when.map(|when| (permission, Grant { when, ways })));
        }
        usual_names
    }

    fn drop_collisions(
        &mut self,
        ways: &mut FxHashMap<Permission, Vec<Way>>,
        collisions: &Collisions,
    ) {
        let rule = |way: &Way| (way.role.map(|role| role.index), way.rule);
        let straight = ways.values().flatten().filter(|way| !collisions.is_crossed(way));
        let shown: FxHashSet<_> = straight.map(rule).collect();
        let mut names = FxHashMap::<Cond, Vec<Dimension>>::default();
        let mut unbound = FxHashMap::<(Cond, Cond), Cond>::default();
        for (permission, ways) in ways {
            // A rule that nothing else shows must not vanish.
            let is_dropped =
                |way: &mut Way| collisions.is_crossed(way) && shown.contains(&rule(way));
            for way in ways.extract_if(.., is_dropped) {
                let colliding = way.role.map_or(Cond::FALSE, |it| collisions.of_role(it.index));
                let names = names.entry(colliding).or_insert_with(|| {
                    // What renames all objects alike is not the cause.
                    let cheapest = colliding.cheapest(|_, _| 1).unwrap_or_default();
                    collisions.names_in(colliding).filter(|it| cheapest.contains_key(it)).collect()
                });
                self.collided.entry(permission.clone()).or_default().extend(&*names);
            }
            // A role does not count as bound for having the name of one that is.
            for way in ways.iter_mut().filter(|way| way.binding.is_none()) {
                let colliding = way.role.map_or(Cond::FALSE, |it| collisions.of_role(it.index));
                if !colliding.is_false() {
                    let widened = || way.when | (collisions.at_usual_names(way.when) & colliding);
                    way.when = *unbound.entry((way.when, colliding)).or_insert_with(widened);
                }
            }
        }
    }

    fn note_merged_accounts(&mut self, model: &PermissionModel, merged: &Merged) {
        for (permission, grant) in model.facts.permissions.iter().filter(|_| !merged.is_empty()) {
            for (binding, entry) in grant.ways.iter().filter_map(|it| it.binding.zip(it.subject)) {
                let place = NamePlace::SubjectName(binding.index, entry.index);
                if let Some(blanked) = merged.get(&(place, permission.subject.name.clone())) {
                    self.collided.entry(permission.clone()).or_default().insert(*blanked);
                }
            }
        }
    }

    /// What one of the model's permissions is called in [`UsualNames::permissions`].
    pub fn usual(&self, permission: &Permission, way: &Way) -> Permission {
        let mut usual = permission.clone();
        let rename = |place: NamePlace, name: Option<&mut Name>| {
            if let Some(name) = name
                && let Some(other) = self.usual.get(&(place, name.clone()))
            {
                *name = other.clone();
            }
        };
        let subject = &mut usual.subject;
        if let (Some(binding), Some(entry)) = (way.binding, way.subject) {
            rename(NamePlace::SubjectName(binding.index, entry.index), Some(&mut subject.name));
            rename(
                NamePlace::SubjectNamespace(binding.index, entry.index),
                subject.namespace.as_mut(),
            );
            rename(NamePlace::BindingNamespace(binding.index), usual.namespace.as_mut());
        } else if let Some(role) = way.role {
            rename(NamePlace::RoleName(role.index), Some(&mut subject.name));
            rename(NamePlace::RoleNamespace(role.index), subject.namespace.as_mut());
            rename(NamePlace::RoleNamespace(role.index), usual.namespace.as_mut());
        }
        if let Some(role) = way.role {
            rename(NamePlace::Resource(role.index, way.rule), usual.resource.as_mut());
            rename(NamePlace::ResourceName(role.index, way.rule), usual.resource_name.as_mut());
        }
        usual
    }

    /// The dimensions that give a name of the user's choosing, and do nothing else.
    pub fn free_names(
        &self,
        space: &Space,
        model: &PermissionModel,
        scope: &ConditionScope,
    ) -> Vec<Dimension> {
        let conds = self.permissions.values().map(|grant| grant.when);
        let conds =
            conds.chain(model.open_inputs.iter().map(|input| input.when)).chain([scope.fails]);
        let deciding: BTreeSet<Dimension> =
            conds.collect::<BTreeSet<_>>().into_iter().flat_map(Cond::dimensions).collect();
        let is_free = |dimension: &Dimension| {
            let others = space.axis(*dimension).map_or(&[][..], |axis| &axis.choices[1..]);
            others.iter().all(|it| {
                it.is_placeholder && it.value.is_string()
                    || it.is_contrived
                    || it.is_example
                    || it.value == ""
                    || it.value.is_null()
            })
        };
        let renaming = self.dimensions.iter().copied();
        let mut free: Vec<Dimension> =
            renaming.filter(|it| !deciding.contains(it)).filter(is_free).collect();
        // While an input still varies, its named test is the only way to word what its examples do.
        let is_varied =
            |at, axis: &Axis| !free.contains(&at) && axis.choices.iter().any(|it| it.is_example);
        let tests: Vec<Dimension> =
            space.tests_apart_from(is_varied).filter(|it| !deciding.contains(it)).collect();
        free.extend(tests);
        free
    }

    /// The renaming values as users write them, sorted.
    pub fn values(&self, space: &Space) -> Vec<String> {
        names_of(space, &self.dimensions)
    }

    fn fold_names(
        &mut self,
        space: &Space,
        model: &PermissionModel,
        collisions: Option<&Collisions>,
    ) -> Merged {
        let (mut accounts, mut others) = (Vec::new(), Vec::new());
        // A loop over namespaces makes one binding for each list that it can be given.
        let mut namespaces = FxHashMap::<_, Vec<Spelling<'_>>>::default();
        for (index, binding) in model.objects.bindings.iter().enumerate() {
            let own =
                spellings(space, NamePlace::BindingNamespace(index), &binding.meta.namespace.words);
            namespaces
                .entry((binding.meta.site.file, binding.meta.site.line))
                .or_default()
                .extend(own);
            for (entry, subject) in binding.subjects.iter().enumerate() {
                accounts.push(spellings(
                    space,
                    NamePlace::SubjectName(index, entry),
                    &subject.name.words,
                ));
                let place = NamePlace::SubjectNamespace(index, entry);
                others.push(spellings(space, place, &subject.namespace.words));
            }
        }
        for (index, role) in model.objects.roles.iter().enumerate() {
            others.push(spellings(space, NamePlace::RoleName(index), &role.meta.name.words));
            others.push(spellings(
                space,
                NamePlace::RoleNamespace(index),
                &role.meta.namespace.words,
            ));
            for (at, rule) in role.policy.rules.iter().enumerate() {
                // Proxies that authorise requests put an object's name where the subresource goes.
                let words = rule.resources.words.iter().filter(|word| word.text.contains('/'));
                others.push(spellings(space, NamePlace::Resource(index, at), words));
                others.push(spellings(
                    space,
                    NamePlace::ResourceName(index, at),
                    &rule.resource_names.words,
                ));
            }
        }
        // A binding may choose between two accounts that both have bindings of their own.
        let usual: FxHashSet<Name> =
            accounts.iter().filter_map(|names| Some(names.first()?.word.text.clone())).collect();
        let mut merged = Merged::default();
        for names in &accounts {
            let is_another = |name: &Spelling<'_>| usual.contains(&name.word.text);
            let merging = |name: &Spelling<'_>| {
                let own = names.first().filter(|_| collisions.is_some() && is_another(name))?;
                blanked_part(space, (name.word.when, &name.word.text), &own.word.text)
            };
            self.fold(names, |name| is_another(name) && merging(name).is_none());
            let key = |name: &Spelling<'_>| (name.place, name.word.text.clone());
            merged.extend(names.iter().filter_map(|name| Some((key(name), merging(name)?))));
        }
        for mut names in others.into_iter().chain(namespaces.into_values()) {
            for name in &mut names {
                if collisions.is_some_and(|it| name.is_renamed(space, it)) {
                    name.provenance = Provenance::Renamed;
                }
            }
            names.sort_by_key(|name| (name.provenance, name.changes));
            // A namespace or an object that the chart itself names is no detail.
            self.fold(&names, |name| name.provenance == Provenance::Chart);
        }
        merged
    }

    /// Replaces each name by an earlier one that is never there at the same time, if there is one.
    fn fold(&mut self, names: &[Spelling<'_>], stays: impl Fn(&Spelling<'_>) -> bool) {
        let mut kept: Vec<(&Word, Cond)> = Vec::new();
        for name in names {
            let word = name.word;
            let likeness = |usual: &Word| {
                let ends = usual.text.bytes().rev().zip(word.text.bytes().rev());
                let alike = ends.take_while(|(one, other)| one == other).count();
                (usual.when.holds(&name.plain), alike, Reverse(usual.text.len()))
            };
            let replaced =
                |(_, taken): &&mut (&Word, Cond)| !stays(name) && !taken.intersects(word.when);
            match kept.iter_mut().filter(replaced).min_by_key(|it| Reverse(likeness(it.0))) {
                Some((usual, under_any_name)) => {
                    *under_any_name |= word.when;
                    self.usual.insert((name.place, word.text.clone()), usual.text.clone());
                }
                None => kept.push((word, word.when)),
            }
        }
        for (usual, under_any_name) in kept.into_iter().filter(|(usual, all)| usual.when != *all) {
            self.dimensions.extend(&usual.when.dimensions() - &under_any_name.dimensions());
        }
    }
}

impl Spelling<'_> {
    /// Whether it is one of the chart's own objects, under what a value that names roles makes of it.
    fn is_renamed(&self, space: &Space, collisions: &Collisions) -> bool {
        // A mode may name a role, and also choose quite another object for a rule.
        let is_no_mode = |(dimension, choice): (&Dimension, &usize)| {
            space.axis(*dimension).is_some_and(|axis| {
                axis.is_odd(*choice) || axis.choices.get(*choice).is_some_and(|it| it.is_fragment)
            })
        };
        let may_be = match self.place {
            NamePlace::RoleName(_) => true,
            NamePlace::Resource(..) | NamePlace::ResourceName(..) => {
                self.plain.iter().any(is_no_mode)
            }
            _ => false,
        };
        may_be
            && self.provenance == Provenance::Chart
            && collisions.at_usual_names(self.word.when).is_false()
    }
}

fn names_of<'a>(space: &Space, dimensions: impl IntoIterator<Item = &'a Dimension>) -> Vec<String> {
    let distinct: BTreeSet<&Dimension> = dimensions.into_iter().collect();
    let axes = distinct.into_iter().filter_map(|dimension| space.axis(*dimension));
    let names = axes.map(|axis| axis.path().map_or(axis.name(), ToString::to_string));
    names.collect::<BTreeSet<_>>().into_iter().collect()
}

/// The simplest first.
fn spellings<'a>(
    space: &Space,
    place: NamePlace,
    words: impl IntoIterator<Item = &'a Word>,
) -> Vec<Spelling<'a>> {
    let spelling = |word: &'a Word| {
        let mut plain = space.simplest(word.when).unwrap_or_default();
        let changes = plain.len();
        let is_listed = |(dimension, choice): (&Dimension, &usize)| {
            let axis = space.axis(*dimension);
            axis.is_some_and(|axis| match &axis.input {
                Input::Member(_, item) => {
                    *item == *word.text && *item == space.settings().namespace
                }
                _ => axis.choices[*choice].value == json!([&*word.text]),
            }) && word.when.implies(dimension.is(*choice))
        };
        plain.retain(|dimension, choice| !is_made_up(space, *dimension, *choice));
        let is_scope =
            matches!(place, NamePlace::BindingNamespace(_) | NamePlace::RoleNamespace(_));
        let provenance = if is_scope && plain.iter().any(is_listed) {
            Provenance::Coincidence
        } else if plain.len() < changes {
            Provenance::Placeholder
        } else {
            Provenance::Chart
        };
        Spelling { place, word, changes, provenance, plain }
    };
    let words = words.into_iter().filter(|word| !word.is_undecided() && !word.text.is_empty());
    let mut spellings: Vec<_> = words.map(spelling).collect();
    spellings.sort_by_key(|name| (name.provenance, name.changes));
    spellings
}

fn is_made_up(space: &Space, dimension: Dimension, choice: usize) -> bool {
    space
        .axis(dimension)
        .is_some_and(|axis| axis.choices[choice].is_placeholder || axis.choices[choice].is_example)
}
