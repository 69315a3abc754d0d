//! What one release adds to a cluster, under the names that people know.

use crate::pods::{PodSummary, passed_fields};
use permatrix_explore::MADE_UP;
use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use permatrix_cond::Cond;
use permatrix_explore::{
    ConditionScope, Conditional, Location, Renderer, Rendition, Result, Space, Witness,
};
use permatrix_objects::{Field, Name};
use permatrix_rbac::paths::{BoundRole, Cluster, Pod};
use permatrix_rbac::{Grants, Objects, PERMISSIONS, Permission, Subject, Way, resolve};

use crate::permissions::{PermissionModel, UsualNames, explained};
use crate::pods::{Workload, WorkloadName, replayed_workloads};

#[derive(Default)]
pub(crate) struct Part {
    pub cluster: Cluster,
    /// The lines of each permission.
    pub rules: Vec<BTreeSet<Location>>,
    /// For each pod, the lines of its account, and those of each breach.
    pub pod_lines: Vec<(BTreeSet<Location>, Vec<BTreeSet<Location>>)>,
    /// As in a [`ConditionScope`], if the part is for all values.
    pub failing: Option<[Cond; 2]>,
}

impl Conditional for Part {
    fn each_condition(&mut self, visit: &mut dyn FnMut(&mut Cond)) {
        let Cluster { permissions, roles, cluster_roles, pods, .. } = &mut self.cluster;
        cluster_roles.iter_mut().for_each(|it| visit(&mut it.2));
        permissions
            .iter_mut()
            .map(|it| &mut it.1)
            .chain(roles.iter_mut().map(|it| &mut it.when))
            .for_each(&mut *visit);
        for pod in pods {
            let accounts = pod.accounts.iter_mut().map(|it| &mut it.1);
            [&mut pod.runs, &mut pod.has_token]
                .into_iter()
                .chain(accounts)
                .chain(pod.breaches.iter_mut().map(|it| &mut it.2))
                .for_each(&mut *visit);
        }
        self.failing.iter_mut().flatten().for_each(visit);
    }
}

impl Part {
    /// For all values. `whole` is the scope of the permissions and the pods.
    pub fn new(
        space: &Space,
        model: &PermissionModel,
        pods: Option<&PodSummary>,
        whole: &ConditionScope,
    ) -> Part {
        let names = UsualNames::without_collisions(space, model, &model.facts_scope());
        let mut part = Part { failing: Some([whole.fails, whole.hopeless]), ..Part::default() };
        let simplest = RefCell::new(BTreeMap::new());
        let usual_word = |field: &Field, way: &Way| {
            let known = &mut simplest.borrow_mut();
            field
                .at(known
                    .entry(way.when)
                    .or_insert_with(|| space.simplest(way.when).unwrap_or_default()))
                .next()
                .cloned()
        };
        for (held, grant) in names.permissions.iter().filter(|it| it.0.serves_a_step()) {
            let held = explained(&space.labels(grant.when), held);
            part.grant(held, grant.when, grant.ways.iter().map(|way| model.locate(way.site)));
        }
        part.note_roles(
            &model.objects,
            names.permissions.iter().map(|(held, it)| (held, &it.ways[..])),
            usual_word,
        );
        // Each account under its usual name, with each name that its bindings can give it.
        let mut aliases = BTreeSet::<(Subject, &Subject)>::new();
        for (held, grant) in model.facts.permissions.iter().filter(|it| it.0.serves_a_step()) {
            aliases.extend(
                grant.ways.iter().map(|way| (names.usual(held, way).subject, &held.subject)),
            );
        }
        let bound = BTreeSet::from_iter(aliases.iter().map(|it| &it.0));
        for (name, workload) in pods.iter().flat_map(|it| &it.workloads) {
            let simplest = space.simplest(workload.runs.when - whole.fails).unwrap_or_default();
            let usual = workload
                .accounts
                .iter()
                .find(|it| it.1.when.possibly().holds(&simplest))
                .or(workload.accounts.first_key_value());
            let Some((usual, _)) = usual else { continue };
            let mut accounts = BTreeMap::from([(usual.clone(), Cond::FALSE)]);
            for (account, grounds) in &workload.accounts {
                let is_another = account != usual
                    && (bound.contains(account) || crate::pods::is_built_in(account));
                let follows = || {
                    !bound.contains(usual)
                        || account.to_string().contains(MADE_UP)
                        || aliases.contains(&(usual.clone(), account))
                };
                if is_another || account == usual || follows() {
                    *accounts
                        .entry(if is_another { account } else { usual }.clone())
                        .or_insert(Cond::FALSE) |= grounds.when;
                }
            }
            part.run(name, workload, accounts);
        }
        let passed = pods.map(|it| passed_fields(space, &it.open_inputs)).unwrap_or_default();
        for (.., when) in part.cluster.pods.iter_mut().flat_map(|it| &mut it.breaches) {
            *when = when.at_baseline(&passed);
        }
        part
    }

    /// For one configuration.
    pub fn rendered(renderer: &Renderer<'_>, witness: &Witness) -> Result<Part> {
        let Rendition::<Objects> { objects, .. } = renderer.replay(witness, PERMISSIONS)?;
        let (Grants { permissions, .. }, mut part) = (resolve(&objects), Part::default());
        let first_word = |field: &Field, _: &Way| field.words.first().map(|word| word.text.clone());
        part.note_roles(
            &objects,
            permissions.iter().map(|(held, it)| (held, &it.ways[..])),
            first_word,
        );
        permissions
            .into_keys()
            .filter(Permission::serves_a_step)
            .for_each(|held| part.grant(held, Cond::TRUE, []));
        for (name, workload) in &replayed_workloads(renderer, witness)? {
            part.run(
                name,
                workload,
                workload.accounts.keys().map(|it| (it.clone(), Cond::TRUE)).collect(),
            );
        }
        Ok(part)
    }

    fn grant(&mut self, held: Permission, when: Cond, rules: impl IntoIterator<Item = Location>) {
        self.cluster.permissions.push((held, when));
        self.rules.push(rules.into_iter().collect());
    }

    fn note_roles<'p>(
        &mut self,
        objects: &Objects,
        permissions: impl Iterator<Item = (&'p Permission, &'p [Way])> + Clone,
        word: impl Fn(&Field, &Way) -> Option<Name>,
    ) {
        let mut contents = BTreeMap::<_, BTreeSet<Cond>>::new();
        for (held, ways) in permissions.clone() {
            let action = Permission { namespace: None, ..held.without_subject() };
            let roles = ways
                .iter()
                .filter_map(|way| Some((way, &objects.roles.get(way.role?.index)?.meta)));
            for (way, role) in roles.filter(|it| it.1.is_cluster_scoped()) {
                contents
                    .entry((word(&role.name, way).unwrap_or_default(), action.clone()))
                    .or_default()
                    .insert(way.when);
            }
        }
        let useful = contents.into_iter().filter(|it| it.0.1.serves_a_step());
        self.cluster
            .cluster_roles
            .extend(useful.map(|((name, action), conds)| (name, action, Cond::any(conds))));
        // Only whoever may escalate gains anything from the roles that it is bound to.
        let escalating = permissions
            .clone()
            .filter(|it| matches!(&*it.0.verb, "escalate" | "*"))
            .map(|it| &it.0.subject);
        let (escalating, mut bound) =
            (BTreeSet::from_iter(escalating), BTreeMap::<_, (&Way, BTreeSet<Cond>)>::new());
        for (held, ways) in permissions.filter(|it| escalating.contains(&it.0.subject)) {
            for (way, binding) in ways.iter().filter_map(|way| Some((way, way.binding?.index))) {
                bound
                    .entry((&held.subject, &held.namespace, binding))
                    .or_insert((way, BTreeSet::new()))
                    .1
                    .insert(way.when);
            }
        }
        for ((subject, namespace, binding), (way, conds)) in bound {
            let binding = &objects.bindings[binding];
            self.cluster.roles.push(BoundRole {
                subject: subject.clone(),
                namespace: namespace.clone(),
                is_cluster_role: word(&binding.role_kind, way).as_deref() == Some("ClusterRole"),
                name: word(&binding.role_name, way).unwrap_or_default(),
                when: Cond::any(conds),
            });
        }
    }

    fn run(&mut self, name: &WorkloadName, workload: &Workload, accounts: BTreeMap<Subject, Cond>) {
        let breaches = workload
            .breaches
            .iter()
            .flat_map(|(control, all)| all.iter().map(move |(detail, it)| (*control, detail, it)));
        let breaches = breaches.filter(|it| {
            permatrix_rbac::paths::ESCAPES.iter().any(|escape| escape.control == it.0.id)
        });
        let (breaches, lines) = breaches
            .map(|(control, detail, it)| ((control, detail.clone(), it.when), it.sources.clone()))
            .unzip();
        self.pod_lines.push((workload.runs.sources.clone(), lines));
        self.cluster.pods.push(Pod {
            kind: name.kind.clone(),
            namespace: name.namespace.as_str().into(),
            name: name.name.as_str().into(),
            runs: workload.runs.when,
            accounts: accounts.into_iter().collect(),
            has_token: workload.token.when,
            breaches,
        });
    }
}

/// The parts as one cluster of Kubernetes 1 of this minor version.
pub(crate) fn joined<'p>(parts: impl IntoIterator<Item = &'p Part>, minor: u32) -> Cluster {
    let mut all = Cluster { minor, ..Cluster::default() };
    for Part { cluster, .. } in parts {
        all.permissions.extend_from_slice(&cluster.permissions);
        all.roles.extend_from_slice(&cluster.roles);
        all.cluster_roles.extend_from_slice(&cluster.cluster_roles);
        all.pods.extend_from_slice(&cluster.pods);
    }
    all
}
