//! The requests that Helm 3 and Helm 4 make for a release's objects.
//!
//! A plain `create` has no name, and Helm 4 waits by listing and watching a whole resource, so no names can limit those.

use permatrix_cond::Cond;
use permatrix_objects::{Meta, Name};
use permatrix_template::Lookup;

use super::need::{Needs, Reach, Reason};
use crate::hooks::{Phase, has_logs_shown, is_in_crds, is_kept};

const PODS: (&str, &str) = ("", "pods");

/// What `--wait` has to list besides the workload itself. Helm 4 also tries a Deployment's pods, and does without.
fn owned(resource: (&str, &str)) -> &'static [(&'static str, &'static str)] {
    match resource {
        ("apps", "deployments") => &[("apps", "replicasets")],
        ("apps", "statefulsets" | "replicasets") | ("", "replicationcontrollers") => &[PODS],
        _ => &[],
    }
}

/// Where Helm creates the object: not where only `helm test` would, unless that is asked for.
pub(super) fn is_installed(object: &Meta, with_tests: bool) -> Cond {
    let phases = Phase::ALL.into_iter().filter(|it| with_tests || *it != Phase::Test);
    (object.when - object.hook) | Cond::any(phases.map(|it| it.of(object)))
}

impl Needs<'_> {
    pub fn add_revisions(&mut self) {
        let reach = Reach {
            resource: ("", "secrets"),
            namespace: Some(self.release_namespace.into()),
            name: None,
        };
        self.allow(
            &["get", "list", "create", "update", "delete"],
            &reach,
            (Reason::Revisions, None),
            Cond::TRUE,
        );
    }

    pub fn add_objects(&mut self, with_tests: bool) {
        for object in &self.inventory.all {
            let installed = is_installed(object, with_tests);
            if installed != object.when {
                self.remarks
                    .insert("The hooks of `helm test` are left out; --tests adds them.".into());
            }
            for version in
                object.api_version.words.iter().filter(|it| it.when.intersects(installed))
            {
                let (kind, when) = (&object.kind.text, installed & version.when);
                // What users pass in whole is an open input.
                if version.is_undecided()
                    || [kind, &version.text].iter().any(|it| self.steadiness.is_made_up(it, when))
                {
                    continue;
                }
                let resource = self.resource(&version.text, kind);
                let places = if resource.namespaced {
                    self.namespaces(object)
                } else {
                    vec![(Cond::TRUE, None)]
                };
                for (there, namespace) in places {
                    self.add_object(
                        object,
                        (&resource.group, &resource.plural),
                        namespace,
                        when & there,
                    );
                }
            }
        }
    }

    fn add_object(
        &mut self,
        object: &Meta,
        resource: (&str, &str),
        namespace: Option<Name>,
        when: Cond,
    ) {
        let site = Some(object.site);
        let is_definition = is_in_crds(object, self.sources);
        let own = if is_definition { Reason::Definitions } else { Reason::Objects };
        let all = |resource| Reach { resource, namespace: namespace.clone(), name: None };
        let lasting = when - object.hook;
        // Helm deletes no CustomResourceDefinition that is a hook.
        let kept_hook = Cond::from(&*object.kind.text == "CustomResourceDefinition");
        let parts = [
            (own, lasting, is_kept(object) | is_definition.into()),
            (Reason::Hooks, when & object.hook, kept_hook),
        ];
        for (reason, when, kept) in parts {
            self.allow(&["list", "watch", "create"], &all(resource), (reason, site), when);
            for (named, name) in self.names(&object.name, when) {
                let reach = Reach { name, ..all(resource) };
                self.allow(&["get", "patch"], &reach, (reason, site), named);
                self.allow(&["delete"], &reach, (reason, site), named - kept);
            }
        }
        for &owned in owned(resource) {
            self.allow(&["list"], &all(owned), (Reason::Wait, site), lasting);
        }
        if matches!(&*object.kind.text, "Job" | "Pod") {
            let shown = when & object.hook & has_logs_shown(object);
            self.allow(&["list"], &all(PODS), (Reason::HookLogs, site), shown);
            self.allow(&["get"], &all(("", "pods/log")), (Reason::HookLogs, site), shown);
        }
    }

    pub fn add_lookups(&mut self, lookups: &[Lookup]) {
        for &Lookup { when, site, ref query, origin } in lookups {
            let Some([version, kind, namespace, name]) =
                query.as_ref().map(|it| it.each_ref().map(|it| it.text()))
            else {
                let file = &self.sources.get(site.file).path;
                self.remarks.insert(format!(
                    "What {file}:{} looks up could not be worked out, and is not covered.",
                    site.line
                ));
                continue;
            };
            if kind.is_empty() || self.steadiness.is_made_up(&kind, when) {
                continue;
            }
            let resource = self.resource(&version, &kind);
            let is_placed = resource.namespaced && !namespace.is_empty();
            let is_steady =
                !self.steadiness.varies(origin) && !self.steadiness.is_made_up(&name, when);
            let reach = Reach {
                resource: (&resource.group, &resource.plural),
                namespace: is_placed.then(|| self.namespace(&namespace, when, false)).flatten(),
                name: (is_steady && !name.is_empty()).then(|| (*name).into()),
            };
            self.allow(
                &[if name.is_empty() { "list" } else { "get" }],
                &reach,
                (Reason::Lookup, Some(site)),
                when,
            );
        }
    }
}
