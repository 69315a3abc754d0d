//! Access that is gained or lost without any permission showing it.

use std::collections::BTreeMap;

use permatrix_cond::Cond;
use permatrix_explore::OpenInput;
use permatrix_rbac::{Role, Unseen, UnseenRules, label_risks};
use permatrix_value::Site;

use super::{example, text_at};
use crate::diff::pair::{NEW, OLD, Pair};
use crate::diff::{Direction, Note, Renamed, Topic};
use crate::habits::aggregation_target;

struct Finder<'a> {
    pair: &'a Pair<'a>,
    renamed: &'a [Renamed],
    direction: Direction,
    /// The side that has the access, and the one that lacks it.
    has: usize,
    lacks: usize,
}

pub(super) fn find(pair: &Pair<'_>, renamed: &[Renamed], direction: Direction) -> Vec<Note> {
    let (has, lacks) = direction.sides();
    let finder = Finder { pair, renamed, direction, has, lacks };
    let open_inputs = if pair.is_drift { Vec::new() } else { finder.open_inputs() };
    [finder.aggregation(), finder.outside_roles(), open_inputs].concat()
}

impl Finder<'_> {
    fn word<'w>(&self, gained: &'w str, lost: &'w str) -> &'w str {
        if self.direction == Direction::Gained { gained } else { lost }
    }

    fn note(&self, topic: Topic, message: String, site: Site, witness: Vec<String>) -> Note {
        let note = Note::new(topic, message, Some(self.pair.models[self.has].locate(site)));
        Note { direction: Some(self.direction), in_old: self.has == OLD, witness, ..note }
    }

    /// A label hands a role's rules to whoever has a role from outside the chart, such as `view`.
    fn aggregation(&self) -> Vec<Note> {
        let [own, others] =
            [self.has, self.lacks].map(|side| &self.pair.models[side].objects.roles);
        let labelled = |role: &Role, key: &str| {
            let labels = role.policy.labels.iter().filter(|label| &*label.key.text == key);
            Cond::any(labels.map(|label| label.value.has("true")))
        };
        let is_selected = |key: &str| {
            let selectors = own.iter().flat_map(|role| &role.policy.selectors);
            selectors.flat_map(|it| &it.requirements).any(|test| &*test.key.text == key)
        };
        let mut notes = Vec::new();
        for role in own {
            for key in role.policy.labels.iter().map(|label| &label.key) {
                let Some(target) = aggregation_target(&key.text) else { continue };
                if is_selected(&key.text) && label_risks(&key.text, "true").next().is_none() {
                    continue;
                }
                let namesakes = || {
                    let roles = others.iter().filter(|other| other.meta.is_cluster_scoped());
                    roles.map(|other| (other, other.meta.name.equals(&role.meta.name)))
                };
                let kept = namesakes().map(|(other, same)| same & labelled(other, &key.text));
                let mut when = labelled(role, &key.text) - Cond::any(kept);
                if self.has == OLD {
                    // The permissions of a role that is gone are reported themselves.
                    when &= Cond::any(namesakes().map(|(_, same)| same));
                }
                let Some((at, witness)) = example(self.pair, when) else { continue };
                let message = format!(
                    "ClusterRole {} is {} aggregated into {target}: whoever has that role {} its rules.",
                    text_at(&role.meta.name, &at),
                    self.word("now", "no longer"),
                    self.word("gains", "loses"),
                );
                notes.push(self.note(Topic::Aggregated, message, key.site, witness));
            }
        }
        notes
    }

    fn outside_roles(&self) -> Vec<Note> {
        let [own, others] = [self.has, self.lacks].map(|side| {
            self.pair.models[side].facts.outside_roles().map(|(_, held)| held).collect::<Vec<_>>()
        });
        let role_of = |held: &Unseen| {
            let mut roles = self.pair.models[self.has].facts.outside_roles();
            roles
                .find(|(_, other)| other.rules == held.rules)
                .map(|(role, _)| role.to_string())
                .unwrap_or_default()
        };
        let changed = self.changed_holders(&own, &others, |one, other| one.rules == other.rules);
        let notes = changed.into_iter().map(|(held, holder, witness)| {
            let message = format!(
                "{holder} is {} bound to {}, whose rules are not in the chart.",
                self.word("now", "no longer"),
                role_of(held),
            );
            self.note(Topic::OutsideRole, message, held.site, witness)
        });
        notes.collect()
    }

    fn open_inputs(&self) -> Vec<Note> {
        let pair = self.pair;
        let inputs =
            |side: usize| pair.models[side].open_inputs.iter().filter(|it| pair.occurs(it.when));
        let mut notes = Vec::new();
        for input in inputs(self.has) {
            let mut note = |change: &str, site, witness| {
                let message = format!("The open input {} {change}.", input.path);
                notes.push(self.note(Topic::OpenInput, message, site, witness));
            };
            let Some(other) = inputs(self.lacks).find(|other| other.path == input.path) else {
                let change = self.word(
                    "is new: it grants whatever users put in it",
                    "is gone: what users put in it is no longer granted",
                );
                note(change, input.site, Vec::new());
                continue;
            };
            if pair.occurs(input.when - other.when) {
                let [old, new] = if self.has == NEW { [other, input] } else { [input, other] };
                let change = format!(
                    "applies under {} values. Before: {}. Now: {}",
                    self.word("more", "fewer"),
                    pair.words(old.when),
                    pair.words(new.when)
                );
                note(&change, input.site, Vec::new());
            }
            let shared: Vec<Unseen> = self
                .holders(self.has, input)
                .map(|held| Unseen { when: held.when & other.when, ..held.clone() })
                .collect();
            let (own, others) =
                (Vec::from_iter(&shared), Vec::from_iter(self.holders(self.lacks, other)));
            for (held, holder, witness) in self.changed_holders(&own, &others, |_, _| true) {
                let change = format!("{} grants to {holder}", self.word("now also", "no longer"));
                note(&change, held.site, witness);
            }
        }
        notes
    }

    /// Who gets the rules that pass through an open input.
    fn holders<'h>(
        &'h self,
        side: usize,
        input: &'h OpenInput,
    ) -> impl Iterator<Item = &'h Unseen> {
        let unseen = self.pair.models[side].facts.unseen.iter();
        unseen.filter(|held| matches!(held.rules, UnseenRules::Passed(origin) if input.passed.contains(&origin)))
    }

    /// For each entry of a binding that hands out what the other side does not: the simplest case, its
    /// holder in words, and its witness.
    fn changed_holders<'u>(
        &self,
        own: &[&'u Unseen],
        others: &[&Unseen],
        has_same_rules: impl Fn(&Unseen, &Unseen) -> bool,
    ) -> Vec<(&'u Unseen, String, Vec<String>)> {
        let mut entries = BTreeMap::<_, Vec<(&Unseen, Cond)>>::new();
        for &held in own {
            let covering = others.iter().filter(|other| {
                other.subject == held.subject
                    && (other.namespace.is_none() || other.namespace == held.namespace)
                    && has_same_rules(held, other)
            });
            let when = held.when - Cond::any(covering.map(|other| other.when));
            entries.entry((held.site, held.entry)).or_default().push((held, when));
        }
        let is_renamed = |(held, _): &(&Unseen, Cond)| {
            let moved = self.renamed.iter().map(|it| [&it.from, &it.to]);
            moved.filter(|names| *names[self.has] == held.subject).any(|names| {
                others.iter().any(|it| it.subject == *names[self.lacks] && has_same_rules(held, it))
            })
        };
        let changed = entries.into_values().filter(|cases| !cases.iter().any(is_renamed));
        let examples = changed.filter_map(|cases| {
            let (at, witness) = example(self.pair, Cond::any(cases.iter().map(|it| it.1)))?;
            let (held, _) = cases.into_iter().find(|(_, when)| when.holds(&at))?;
            let place = held.namespace.as_ref().map(|name| format!("in namespace {name}"));
            let holder =
                format!("{} ({})", held.subject, place.as_deref().unwrap_or("cluster-wide"));
            Some((held, holder, witness))
        });
        examples.collect()
    }
}
