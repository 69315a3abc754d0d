//! From suspects to findings: the search for a witness.

use std::cell::{Cell, OnceCell};
use std::collections::BTreeMap;

use permatrix_cond::{Cond, Configuration};
use permatrix_explore::{
    Attempt, Axis, Choice, Input, Result, SearchLimits, SearchOutcome, ValuesPath, WitnessSearch,
};
use permatrix_value::FileId;

use super::context::Context;
use super::contrived::Contrivances;
use super::finding::{Excerpt, Finding, Severity, UncheckedLine};
use super::novelty;
use super::replay::Replayer;
use super::rules::Rule;
use super::suspect::Suspect;
use crate::habits;

/// The most obstacles that are stepped around, and the most replays, for one finding.
const LIMITS: SearchLimits = SearchLimits { attempts: 200, replays: 4 };

pub(super) struct Confirmer<'a> {
    context: &'a Context<'a>,
    /// Where each of the model's failures surely happens.
    failures: Vec<Cond>,
    renders: OnceCell<Cond>,
    replayer: Replayer<'a>,
    contrivances: Contrivances<'a>,
}

enum Confirmation<T> {
    Shown(T),
    /// It only holds where the chart does not render, or under values that nobody would pass.
    Moot,
    GaveUp,
}

/// A witness for the suspects of one severity in a group.
struct Proof<'s, 'a> {
    peers: Vec<&'s Suspect<'a>>,
    severity: Severity,
    when: Cond,
    /// The part of `when` that counts.
    shown: Cond,
    at: Configuration,
}

type BearsOut<'t> = &'t dyn Fn(&Suspect, &Configuration) -> bool;
/// Gives the configurations to rule out, if this one is among them.
type Veto<'t> = &'t dyn Fn(&Suspect, &Configuration) -> Option<Cond>;

impl<'a> Confirmer<'a> {
    pub fn new(
        context: &'a Context<'a>,
        signs: &'static [&'static str],
        varied: Vec<&'a ValuesPath>,
    ) -> Confirmer<'a> {
        let failures = context.model.failures.iter().map(|failure| failure.when.surely()).collect();
        let replayer = Replayer::new(context, signs);
        let contrivances = Contrivances::new(context, varied);
        Confirmer { context, failures, renders: OnceCell::new(), replayer, contrivances }
    }

    /// The findings, and the suspects that could be neither shown nor ruled out.
    pub fn confirm(
        &self,
        suspects: &[(Rule, Vec<Suspect>)],
    ) -> Result<(Vec<Finding>, Vec<UncheckedLine>)> {
        let groups = suspects.iter().flat_map(|(rule, all)| groups(all).map(|it| (*rule, it)));
        // The first witness is nearly always borne out, so all of those can be rendered at once.
        let first: Vec<_> =
            groups.map(|(rule, group)| (rule, self.prove(&group, &|_, _| true), group)).collect();
        let witnesses = first.iter().filter_map(|(_, search, _)| match search {
            Confirmation::Shown(proof) => Some(&proof.at),
            _ => None,
        });
        self.replayer.expecting(witnesses, || {
            let (mut findings, mut doubts) = (Vec::new(), Vec::new());
            let bears_out = |suspect: &Suspect, at: &_| self.replayer.bears_out(suspect, at);
            for (rule, search, group) in &first {
                let is_refuted = matches!(search, Confirmation::Shown(Proof { peers, at, .. })
                    if !bears_out(holding(peers, at)[0], at));
                match is_refuted.then(|| self.prove(group, &bears_out)).as_ref().unwrap_or(search) {
                    Confirmation::Shown(proof) => findings.push(self.describe(*rule, proof)),
                    Confirmation::Moot => {}
                    Confirmation::GaveUp => doubts.push(UncheckedLine {
                        location: self.context.model.locate(group[0].site),
                        reason: format!(
                            "{} is suspected here, but no values were found that show it",
                            rule.id
                        ),
                    }),
                }
            }
            (findings, doubts)
        })
    }

    fn prove<'s, 'b>(
        &self,
        group: &[&'s Suspect<'b>],
        bears_out: BearsOut,
    ) -> Confirmation<Proof<'s, 'b>> {
        let mut gave_up = false;
        for severity in [Severity::Error, Severity::Warning, Severity::Note] {
            let peers: Vec<&Suspect> =
                group.iter().copied().filter(|suspect| suspect.severity == severity).collect();
            let when = Cond::any(peers.iter().map(|suspect| suspect.when));
            // A danger counts if it may be there, a fault only if it must be.
            let shown = if group[0].risk.is_some() { when.possibly() } else { when.surely() };
            let is_error = severity == Severity::Error;
            let met_contrivance = Cell::new(false);
            let contrived = |suspect: &Suspect, at: &Configuration| {
                let found = self.contrivances.find(suspect.when, at)?;
                met_contrivance.set(true);
                Some(found.when)
            };
            let nothing: Veto = &|_, _| None;
            let attempts = match is_error {
                true if group[0].breaks_contract => {
                    let likely = self.context.space.without(shown, blanks_a_name);
                    vec![(likely, severity, nothing), (shown - likely, Severity::Warning, nothing)]
                }
                true => {
                    vec![(shown, severity, &contrived as Veto), (shown, Severity::Warning, nothing)]
                }
                false => vec![(shown, severity, nothing)],
            };
            for (open, severity, veto) in attempts {
                match self.search(&peers, open, veto, bears_out) {
                    Confirmation::Shown(at) => {
                        return Confirmation::Shown(Proof { peers, severity, when, shown, at });
                    }
                    Confirmation::GaveUp => gave_up = true,
                    Confirmation::Moot => gave_up |= when.outgrown().is_some(),
                }
                // Without a veto the second search would only repeat the first.
                if !met_contrivance.get() && !group[0].breaks_contract {
                    break;
                }
            }
        }
        if gave_up { Confirmation::GaveUp } else { Confirmation::Moot }
    }

    fn search(
        &self,
        peers: &[&Suspect],
        wanted: Cond,
        veto: Veto,
        bears_out: BearsOut,
    ) -> Confirmation<Configuration> {
        let space = self.context.space;
        let outcome = WitnessSearch::new(space, LIMITS).find(wanted, |at| {
            // None may hold, if their union outgrew its diagram.
            let Some(&suspect) = holding(peers, at).first() else { return Attempt::Refuted };
            match self.obstacle(suspect, at).or_else(|| veto(suspect, at)) {
                Some(obstacle) => Attempt::Obstacle(obstacle),
                None if bears_out(suspect, at) => Attempt::Shown(()),
                None => Attempt::Refuted,
            }
        });
        // A danger that only a named test leads to is not ruled out for want of a witness.
        let is_danger = peers.iter().any(|it| it.risk.is_some() || it.breaks_contract);
        let may_hold =
            |left: Cond| is_danger && !left.is_false() && !space.is_never(left, self.renders());
        match outcome {
            SearchOutcome::Found(at, ()) => Confirmation::Shown(at),
            SearchOutcome::Exhausted(left) if !may_hold(left) => Confirmation::Moot,
            SearchOutcome::Exhausted(_) | SearchOutcome::GaveUp => Confirmation::GaveUp,
        }
    }

    /// Configurations, this one among them, that are no use as a witness.
    fn obstacle(&self, suspect: &Suspect, at: &Configuration) -> Option<Cond> {
        let far_fetched = at.iter().filter(|(dimension, choice)| {
            let axis = self.context.space.axis(**dimension);
            suspect.risk.is_none()
                && !suspect.breaks_contract
                && axis.is_some_and(|axis| {
                    let choice = &axis.choices[**choice];
                    is_far_fetched(suspect, axis, choice) || (suspect.shuns)(choice)
                })
        });
        let mut choices = far_fetched.map(|(dimension, choice)| dimension.is(*choice));
        let earlier = &self.failures[..suspect.failure.unwrap_or(self.failures.len())];
        choices.next().or_else(|| earlier.iter().copied().find(|fails| fails.holds(at)))
    }

    fn describe(&self, rule: Rule, proof: &Proof) -> Finding {
        let &Proof { ref peers, severity, when, shown, ref at } = proof;
        let context = self.context;
        let holding = holding(peers, at);
        let first = holding[0];
        let anchor = context.place(first.site, "");
        let fingerprint = novelty::fingerprint(rule.id, &anchor, &first.cause);
        let (place, mut related) = match self.culprit(first, at) {
            Some((culprit, label)) if culprit.location != anchor.location => {
                (culprit, vec![Excerpt { label, is_anchor: true, ..anchor }])
            }
            _ => (anchor, Vec::new()),
        };
        let caller = (context.model.outermost(first.site), "included from here");
        for &(site, label) in holding.iter().flat_map(|suspect| &suspect.related).chain([&caller]) {
            let other = context.place(site, label);
            if !related.iter().chain([&place]).any(|known| known.location == other.location) {
                related.push(other);
            }
        }
        let mut message = (first.message)(at);
        if severity < first.severity && !first.breaks_contract {
            let contrivance = self.contrivances.find(first.when, at);
            message.extend(contrivance.map(|it| format!("; this takes {}", it.what)));
        }
        let (mut when_text, mut witness) =
            (self.wording(first, shown, at), context.space.witness(at));
        if let Some(respelling) = &first.respelling {
            when_text = format!("{when_text}; {}", respelling.proviso);
            witness = respelling.applied_to(witness);
        }
        Finding {
            rule: rule.id,
            severity,
            message,
            when_text,
            by_default: at.is_empty(),
            witness: witness.args(),
            exact: when == shown,
            fix: first.fix.clone().unwrap_or_else(|| rule.fix.to_owned()),
            diff: first.diff.clone(),
            risk: first.risk,
            fingerprint,
            ignored_because: None,
            release: None,
            place,
            related,
        }
    }

    /// The line to change, and what the suspect's own line is called beside it.
    fn culprit(&self, suspect: &Suspect, at: &Configuration) -> Option<(Excerpt, &'static str)> {
        let own = suspect.culprit.as_ref().and_then(|it| Some(((it.find)(at)?, it.label)));
        own.or_else(|| {
            Some((self.context.place(self.replayer.culprit(suspect, at)?, ""), "noticed here"))
        })
    }

    fn renders(&self) -> Cond {
        *self.renders.get_or_init(|| !self.context.model.facts_scope().hopeless)
    }

    /// The condition, on the assumption that the chart renders and the values are sensible.
    fn wording(&self, suspect: &Suspect, when: Cond, at: &Configuration) -> String {
        let space = self.context.space;
        let mut care = match suspect.failure {
            Some(_) => Cond::TRUE,
            None => self.renders(),
        };
        if suspect.risk.is_none() {
            care -= self.context.space.choosing(when, |axis, it| is_far_fetched(suspect, axis, it));
        }
        let phrase = space.phrase(when, care);
        match space.witness(at).lookups.is_empty() {
            true => phrase.to_string(),
            false => format!("{phrase}; no flag can make lookup find its object"),
        }
    }
}

/// The suspects that share a line and a cause.
fn groups<'s, 'a>(suspects: &'s [Suspect<'a>]) -> impl Iterator<Item = Vec<&'s Suspect<'a>>> {
    let mut groups = BTreeMap::<(FileId, u32, &str), Vec<&Suspect>>::new();
    for suspect in suspects.iter().filter(|suspect| !suspect.when.is_false()) {
        let key = (suspect.site.file, suspect.site.line, suspect.cause.as_str());
        groups.entry(key).or_default().push(suspect);
    }
    groups.into_values()
}

/// The suspects that hold in a configuration.
fn holding<'s, 'a>(peers: &[&'s Suspect<'a>], at: &Configuration) -> Vec<&'s Suspect<'a>> {
    let holds = |suspect: &&Suspect| suspect.when.possibly().holds(at);
    peers.iter().copied().filter(holds).collect()
}

/// Whether a fault that needs this choice says little about the chart: it deletes or blanks a
/// default, guesses at the YAML in a text, or rests on what `lookup` finds.
fn is_far_fetched(suspect: &Suspect, axis: &Axis, choice: &Choice) -> bool {
    if suspect.allows_blanks && choice.value == "" {
        return false;
    }
    let has_blank = choice.value.as_array().is_some_and(|items| items.contains(&"".into()));
    let adds_blank = matches!(&axis.input, Input::Member(_, item) if item == "");
    matches!(axis.input, Input::Lookup(_))
        || choice.is_contrived
        || choice.is_made_up_yaml()
        || choice.value.is_null()
        || choice.value == ""
        || has_blank
        || adds_blank
}

/// Blanking a name can merge two accounts, which then break any contract that tells them apart.
fn blanks_a_name(axis: &Axis, choice: &Choice) -> bool {
    choice.value == "" && habits::is_own_name(axis)
}
