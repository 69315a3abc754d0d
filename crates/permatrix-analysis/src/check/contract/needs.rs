//! Roles that were written for the program, such as kubebuilder's `config/rbac/role.yaml`.

use std::path::Path;

use permatrix_chart::{LoadOptions, Source};
use permatrix_cond::Configuration;
use permatrix_explore::{Error, Location, Result, read_manifests};
use permatrix_objects::{Collection, Malformation, ReadOptions, Word};
use permatrix_rbac::{Objects, PERMISSIONS, PERMISSIONS_AND_WORKLOADS, resolve};
use permatrix_value::Site;

use super::audience::{Audience, OWN_NAMESPACE, is_optional, name};
use super::entry::{Clause, ClauseScope, actions};
use super::kustomization::NeedsKustomization;
use super::principal_names::Who;

/// Faults that play no part: what a role is called, and what kustomize fills in.
const HARMLESS: [Malformation; 2] = [Malformation::MissingName, Malformation::MissingNamespace];

/// All that a program needs.
#[derive(Clone, Debug, Default)]
pub struct Needs {
    pub(super) roles: Vec<NeededRole>,
    /// Sentences on what was left out.
    pub(super) notes: Vec<String>,
}

#[derive(Clone, Debug)]
pub(super) struct NeededRole {
    /// One for each rule.
    pub clauses: Vec<Clause>,
    /// It serves a feature that a chart may turn off.
    pub is_optional: bool,
}

impl Needs {
    pub(super) fn clauses(&self) -> impl Iterator<Item = &Clause> + Clone {
        self.roles.iter().flat_map(|role| &role.clauses)
    }

    /// Adds the program's Roles and ClusterRoles from a file or a folder. Without `workload`, each role is about
    /// the account whose permissions are most like it.
    pub fn read(&mut self, path: &Path, workload: Option<&str>) -> Result<()> {
        let Source::Manifests(files) = Source::load(path, &LoadOptions::default())? else {
            return Err(Error::file(
                path.display(),
                "is a chart; expected Role or ClusterRole manifests",
            ));
        };
        let locate =
            |site: Site| Location { file: files[site.file.0 as usize].0.clone(), line: site.line };
        let documents = read_manifests(&files, &PERMISSIONS)?.0;
        let mut objects = Objects::new(ReadOptions::new(PERMISSIONS_AND_WORKLOADS, OWN_NAMESPACE));
        objects.add_parsed(&documents);
        let subjects = objects.bindings.iter_mut().flat_map(|binding| &mut binding.subjects);
        for subject in subjects.filter(|subject| subject.namespace.words.is_empty()) {
            let when = subject.kind.has("ServiceAccount");
            subject.namespace.words.push(Word::new(when, OWN_NAMESPACE, subject.site));
        }
        let grants = resolve(&objects);
        if let Some(fault) = grants.malformed.iter().find(|it| !HARMLESS.contains(&it.kind)) {
            return Err(Error::at(locate(fault.site), &fault.message));
        }
        if documents.iter().all(|document| document.is_null()) {
            return Err(Error::file(path.display(), "is empty, so it states no needs"));
        } else if objects.roles.is_empty() {
            return Err(Error::file(path.display(), "has no Role or ClusterRole"));
        }
        let kustomization = NeedsKustomization::find(&files, &documents);
        let is_disused = |file: &str| kustomization.as_ref().is_some_and(|it| it.leaves_out(file));
        let disused = files.iter().map(|(file, _)| is_disused(file)).collect();
        let audience = Audience::new(disused, &objects, &grants);
        let own = audience.own_roles();
        if own.iter().all(|index| objects.roles[*index].policy.rules.is_empty()) {
            return Err(Error::file(
                path.display(),
                "has no rule for the program, so it states no needs",
            ));
        }
        let mut others = Vec::new();
        for (index, role) in objects.roles.iter().enumerate() {
            if !own.contains(&index) {
                others.push(name(role));
                continue;
            }
            let bindings = audience.bindings_of(index);
            let is_wide = role.meta.is_cluster_scoped()
                && (bindings.is_empty() || bindings.iter().any(|it| it.meta.is_cluster_scoped()));
            let mut clauses = Vec::new();
            for rule in &role.policy.rules {
                let (location, written) = (locate(rule.site), rule.at(&Configuration::new()));
                clauses.push(Clause {
                    privilege: None,
                    actions: actions(&written.unwrap_or_default())
                        .map_err(|cause| Error::at(location.clone(), cause))?,
                    location,
                    who: workload.map_or(Who::Anyone, |name| Who::Workload(name.to_owned())),
                    scope: if is_wide { ClauseScope::Cluster } else { ClauseScope::Anywhere },
                    when: None,
                    reason: None,
                    unknown: Vec::new(),
                });
            }
            self.roles.push(NeededRole { clauses, is_optional: is_optional(role) });
        }
        if kustomization.is_some_and(|it| it.may_add_rules()) {
            self.notes.push(format!(
                "The kustomization of {} has patches or objects from elsewhere, which were not read; pass the output of `kustomize build` to include them.",
                path.display()
            ));
        }
        if !others.is_empty() {
            let (path, others) = (path.display(), others.join(", "));
            self.notes.push(format!(
                "These roles of {path} are not given to the program, and state no needs: {others}."
            ));
        }
        Ok(())
    }
}
