//! Who holds a chart's permissions, followed through every name that the values can give them.

use std::collections::BTreeSet;

use permatrix_cond::{Cond, Configuration};
use permatrix_explore::Space;
use permatrix_objects::{Field, Name};
use permatrix_rbac::{Binding, BoundSubject, Grant, Permission, Subject, Workload};
use permatrix_value::Site;
use rustc_hash::FxHashMap;

use super::question::PermissionModel;

const SERVICE_ACCOUNT: &str = "ServiceAccount";

/// A workload, or one subject of a binding.
pub(crate) struct Holder {
    /// The kind and name of the workload, if it is one.
    pub workload: Option<(Name, Name)>,
    /// Who it is with the fewest changes to the values.
    pub usual: Subject,
    /// The workload's or the binding's first line.
    pub site: Site,
    pub when: Cond,
    /// Who it is, and where.
    pub identities: Vec<(Cond, Subject)>,
}

/// A permission as one holder has it.
pub(crate) struct Held<'w> {
    pub permission: &'w Permission,
    pub grant: &'w Grant,
    pub identity: &'w Subject,
    /// Where the holder is `identity`.
    pub as_identity: Cond,
}

pub(crate) struct Holders<'w> {
    /// The workloads in their order, then the subjects of each binding.
    pub all: Vec<Holder>,
    model: &'w PermissionModel,
    by_subject: FxHashMap<&'w Subject, Vec<(&'w Permission, &'w Grant)>>,
    /// The index in `all` of each binding's first subject.
    first_subjects: Vec<usize>,
}

/// Many permissions share few conditions.
pub(crate) fn union(conds: impl IntoIterator<Item = Cond>) -> Cond {
    Cond::any(conds.into_iter().collect::<BTreeSet<Cond>>())
}

/// The accounts that a workload's pods run as, and where.
pub(crate) fn accounts(workload: &Workload) -> Vec<(Cond, Subject)> {
    let Workload { meta, service_account, .. } = workload;
    let unnamed = (meta.when - service_account.present(), "default");
    let names = service_account.words.iter().map(|word| (word.when, &*word.text));
    in_namespaces(names.chain([unnamed]), &meta.namespace)
}

fn in_namespaces<'a>(
    names: impl Iterator<Item = (Cond, &'a str)>,
    namespaces: &Field,
) -> Vec<(Cond, Subject)> {
    let mut accounts = Vec::new();
    for (named, name) in names {
        for namespace in &namespaces.words {
            let account = || Subject::new(SERVICE_ACCOUNT, Some(&namespace.text), name);
            let when = named & namespace.when;
            accounts.extend((!when.is_false()).then(|| (when, account())));
        }
    }
    accounts
}

fn identities(subject: &BoundSubject) -> Vec<(Cond, Subject)> {
    let mut identities = Vec::new();
    for kind in &subject.kind.words {
        let names = subject.name.words.iter().map(|name| (name.when & kind.when, &*name.text));
        match &*kind.text {
            SERVICE_ACCOUNT => identities.extend(in_namespaces(names, &subject.namespace)),
            kind => identities.extend(names.map(|(at, name)| (at, Subject::new(kind, None, name)))),
        }
    }
    identities
}

impl Holder {
    fn new(site: Site, identities: Vec<(Cond, Subject)>, simplest: &Configuration) -> Holder {
        let usual = identities.iter().find(|(when, _)| when.possibly().holds(simplest));
        let usual = usual.or(identities.first()).map(|(_, subject)| subject.clone());
        Holder {
            workload: None,
            usual: usual.unwrap_or_else(|| Subject::new(SERVICE_ACCOUNT, None, "")),
            site,
            when: union(identities.iter().map(|(when, _)| *when)),
            identities,
        }
    }

    fn of_workload(space: &Space, workload: &Workload) -> Holder {
        let meta = &workload.meta;
        let simplest = space.simplest(meta.when).unwrap_or_default();
        let name = meta.name.words.iter().find(|name| name.when.possibly().holds(&simplest));
        let name = name.map(|name| name.text.clone()).unwrap_or_default();
        let holder = Holder::new(meta.site, accounts(workload), &simplest);
        Holder { workload: Some((meta.kind.text.clone(), name)), ..holder }
    }

    fn of_subject(space: &Space, binding: &Binding, subject: &BoundSubject) -> Holder {
        let simplest = space.simplest(subject.when).unwrap_or_default();
        Holder::new(binding.meta.site, identities(subject), &simplest)
    }

    /// `Deployment app`, or else the subject.
    pub fn label(&self) -> String {
        match &self.workload {
            Some((kind, name)) => format!("{kind} {name}"),
            None => format!("{} {}", self.usual.kind, self.usual.name),
        }
    }
}

impl Held<'_> {
    pub fn when(&self) -> Cond {
        self.as_identity & self.grant.when
    }
}

impl<'w> Holders<'w> {
    pub fn new(space: &Space, model: &'w PermissionModel) -> Holders<'w> {
        let workloads = model.objects.workloads.iter();
        let mut all: Vec<Holder> = workloads.map(|one| Holder::of_workload(space, one)).collect();
        let mut first_subjects = Vec::new();
        for binding in &model.objects.bindings {
            first_subjects.push(all.len());
            all.extend(binding.subjects.iter().map(|one| Holder::of_subject(space, binding, one)));
        }
        let mut by_subject = FxHashMap::<_, Vec<_>>::default();
        for (permission, grant) in &model.facts.permissions {
            by_subject.entry(&permission.subject).or_default().push((permission, grant));
        }
        Holders { all, model, by_subject, first_subjects }
    }

    pub fn workloads(&self) -> &[Holder] {
        &self.all[..self.model.objects.workloads.len()]
    }

    pub fn bound(&self, binding: usize, subject: usize) -> &Holder {
        &self.all[self.first_subjects[binding] + subject]
    }

    /// All that the holder may do, also as a member of a group.
    pub fn held<'a>(&'a self, holder: &'a Holder) -> Vec<Held<'a>> {
        let mut held = Vec::new();
        for (as_identity, identity) in &holder.identities {
            for alias in identity.aliases() {
                let granted = self.by_subject.get(&alias).into_iter().flatten();
                let granted = granted.filter(|(_, grant)| grant.when.intersects(*as_identity));
                held.extend(granted.map(|&(permission, grant)| Held {
                    permission,
                    grant,
                    identity,
                    as_identity: *as_identity,
                }));
            }
        }
        held
    }

    /// Where a binding gives the holder a role that is known, and where one that is not.
    pub fn bindings_of(&self, holder: &Holder) -> (Cond, Cond) {
        let (mut known, mut foreign) = (Vec::new(), Vec::new());
        for (index, binding) in self.model.objects.bindings.iter().enumerate() {
            let bound =
                (0..binding.subjects.len()).flat_map(|at| &self.bound(index, at).identities);
            let named = union(bound.flat_map(|(bound_when, bound)| {
                let same = holder.identities.iter().filter(move |(_, own)| own == bound);
                same.map(|(when, _)| *when & *bound_when)
            }));
            known.push(named & self.model.facts.resolved[index]);
            foreign.push(named - self.model.facts.resolved[index]);
        }
        (union(known), union(foreign))
    }

    /// Where the holder exists and the chart gives it any permission by name.
    pub fn holds_any(&self, holder: &Holder) -> Cond {
        union(holder.identities.iter().map(|(when, identity)| {
            let granted = self.by_subject.get(identity).into_iter().flatten();
            *when & union(granted.map(|(_, grant)| grant.when))
        }))
    }
}
