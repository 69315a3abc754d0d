//! The needs that a chart's own containers show.

use std::collections::BTreeMap;

use permatrix_cond::{Cond, Configuration};
use permatrix_rbac::Permission;
use permatrix_rbac::needs::{LEASES, OLD_LOCKS, Place, Request};

use crate::check::context::needs::{Evidence, EvidentNeed};
use crate::check::context::{Context, chart_folder};
use crate::check::finding::Severity;
use crate::check::suspect::{Suspect, title};
use crate::permissions::holders::{Held, union};
use crate::rule_text::{in_words, replacement};

pub(super) fn unmet<'a>(context: &'a Context<'a>) -> Vec<Suspect<'a>> {
    let mut suspects = Vec::new();
    for needs in context.needs().all.chunk_by(|one, other| one.workload == other.workload) {
        let index = needs[0].workload;
        let judge = Judge {
            context,
            held: context.holders.held(&context.holders.workloads()[index]),
            in_charge: in_charge(context, index),
        };
        // A script that asks the same on many lines, or of many objects, has one finding.
        let mut gaps = indexmap::IndexMap::<_, (Vec<&EvidentNeed>, Vec<Permission>)>::new();
        for need in needs {
            for (gap, requests) in judge.gaps(need) {
                let lacking = Vec::from_iter(requests.iter().map(|it| it.permission()));
                let unnamed = Vec::from_iter(
                    lacking.iter().map(|it| Permission { resource_name: None, ..it.clone() }),
                );
                let (needs, all) = gaps.entry((in_words(&unnamed), gap)).or_default();
                needs.push(need);
                all.extend(lacking);
            }
        }
        let mut first_lines = BTreeMap::new();
        for ((cause, (severity, place, when)), (needs, lacking)) in gaps {
            let site = *first_lines.entry(cause.clone()).or_insert(needs[0].site);
            let message = message(context, needs[0], in_words(&lacking), place);
            let account = context.model.objects.workloads[index].service_account.site;
            let others = needs.iter().map(|it| (it.site, "needs it too"));
            suspects.push(Suspect {
                fix: Some("Add this rule to a role that is bound to the account there, under the same values.".into()),
                diff: Some(replacement(&[], &lacking)),
                related: others.chain([(account, "the account")]).collect(),
                ..Suspect::new(severity, when, site, message).because(cause)
            });
        }
    }
    suspects
}

fn message<'a>(
    context: &'a Context<'a>,
    need: &'a EvidentNeed,
    what: String,
    place: Place,
) -> impl Fn(&Configuration) -> String + 'a {
    let place = match place {
        Place::Own => " in its namespace".into(),
        Place::Namespace(namespace) => format!(" in namespace {namespace}"),
        Place::Cluster => " cluster-wide".into(),
        Place::Unknown => String::new(),
    };
    let purpose = match need.evidence {
        Evidence::Kubectl { subcommand, .. } => format!("kubectl {subcommand}"),
        Evidence::Election { .. } | Evidence::LockNamespace => "its leader election".into(),
    };
    let workload = &context.model.objects.workloads[need.workload].meta;
    move |at| format!("{} lacks {what}{place}, which {purpose} needs", title(workload, at))
}

/// Where the chart is in charge of a workload's permissions. Where it loses its usual bindings, other rules speak.
fn in_charge(context: &Context, workload: usize) -> Cond {
    let (known, foreign) = context.holders.bindings_of(&context.holders.workloads()[workload]);
    let Some(account) = context.links().workloads.iter().find(|it| it.index == workload) else {
        return Cond::FALSE;
    };
    // An account that the user brings has permissions of its own, whatever the chart adds.
    let own_account = if account.created.is_false() { Cond::TRUE } else { account.created };
    if !known.is_false() {
        let was_bound = context.space.simplest(account.created).is_none_or(|it| known.holds(&it));
        let unbound = (account.created - context.declined(known)) & (!was_bound).into();
        return ((known & own_account) | unbound) - foreign;
    }
    // If a chart has bindings and prints none, the values that were passed have turned them off.
    let sources = &context.model.sources;
    let folder = |site| chart_folder(&sources.get(context.model.outermost(site).file).path);
    let own = folder(account.owner.site);
    let has_bindings = sources.iter().any(|it| {
        chart_folder(&it.path) == own
            && it.path.contains("templates/")
            && it.text.text().contains("RoleBinding")
    });
    let beside = context.model.objects.bindings.iter().filter(|it| folder(it.meta.site) == own);
    let prints_bindings = Cond::any(beside.map(|it| it.meta.when)) | (!has_bindings).into();
    ((account.created | (account.when - account.named)) & prints_bindings) - foreign
}

struct Judge<'a> {
    context: &'a Context<'a>,
    held: Vec<Held<'a>>,
    in_charge: Cond,
}

impl Judge<'_> {
    fn allowed(&self, request: &Request) -> Cond {
        let allowing = self
            .held
            .iter()
            .filter(|it| request.may_be_allowed_by(it.permission, it.identity.namespace.as_ref()));
        self.context.as_shipped(union(allowing.map(Held::when)))
    }

    /// The requests that are refused together.
    fn gaps<'n>(
        &self,
        need: &'n EvidentNeed,
    ) -> BTreeMap<(Severity, Place, Cond), Vec<&'n Request>> {
        let mut gaps = BTreeMap::<_, Vec<_>>::new();
        for request in &need.requests {
            let allowed = self.allowed(request);
            let refused = (need.when & self.in_charge) - allowed;
            if refused.is_false() {
                continue;
            }
            let refused = self.context.as_shipped(refused - self.context.declined(allowed));
            let (grave, mild) = self.graded(need, request, allowed, refused);
            let is_certain = matches!(need.evidence, Evidence::Kubectl { is_direct: true, .. });
            let severity = if is_certain { Severity::Error } else { Severity::Warning };
            for (severity, when) in [(severity, grave), (Severity::Note, mild)] {
                if !when.is_false() {
                    gaps.entry((severity, request.place.clone(), when)).or_default().push(request);
                }
            }
        }
        gaps
    }

    /// Where a refusal stops the program, and where it may have another way.
    fn graded(
        &self,
        need: &EvidentNeed,
        request: &Request,
        allowed: Cond,
        refused: Cond,
    ) -> (Cond, Cond) {
        let anywhere = || self.allowed(&Request { place: Place::Unknown, ..request.clone() });
        let mut has_a_way = request
            .instead
            .map_or(Cond::FALSE, |verb| self.allowed(&Request { verb, ..request.clone() }));
        match need.evidence {
            Evidence::Kubectl { .. } => has_a_way |= allowed.exists(&need.steering),
            Evidence::LockNamespace => return ((refused & anywhere()) - has_a_way, Cond::FALSE),
            Evidence::Election { names_its_lock } => {
                // If the lock is elsewhere from the start, the program has a namespace of its own for it.
                let usual =
                    self.context.space.simplest(need.when & self.in_charge).unwrap_or_default();
                if request.place == Place::Own && (refused & anywhere()).holds(&usual) {
                    has_a_way |= anywhere();
                }
                if !names_its_lock && self.may_update(LEASES, request).is_false() {
                    has_a_way |= Cond::any(OLD_LOCKS.map(|lock| self.may_update(lock, request)));
                }
            }
        }
        (refused - has_a_way, refused & has_a_way)
    }

    fn may_update(&self, (group, resource): (&str, &str), like: &Request) -> Cond {
        let (group, resource, which) =
            (group.into(), resource.into(), permatrix_rbac::needs::Which::Unknown);
        self.allowed(&Request {
            group,
            resource,
            which,
            verb: "update",
            place: Place::Unknown,
            ..like.clone()
        })
    }
}
