//! What Kubernetes asks of whoever writes a role or a binding: to hold what it grants, or `escalate` and `bind`.

use permatrix_cond::Cond;
use permatrix_objects::{Meta, Name};
use permatrix_rbac::{
    Binding, BuiltinRole, Coverage, MAX_WAYS, Permission, RBAC_GROUP, Role, RoleRule, Subject,
};
use permatrix_value::Site;

use super::need::{Needs, Reach, Reason};
use super::requests::is_installed;
use crate::hooks::{Phase, is_there_at_install, is_there_for};

fn resource_of(kind: &str) -> (&'static str, &'static str) {
    (RBAC_GROUP, if kind == "Role" { "roles" } else { "clusterroles" })
}

impl Needs<'_> {
    pub fn add_escalation(&mut self, escalates: bool, with_tests: bool) {
        let rbac = &self.inventory.rbac;
        for role in &rbac.roles {
            for (there, namespace) in self.scopes(&role.meta) {
                self.add_role(
                    role,
                    namespace,
                    there & is_installed(&role.meta, with_tests),
                    escalates,
                );
            }
        }
        for binding in &rbac.bindings {
            for (there, namespace) in self.scopes(&binding.meta) {
                for kind in ["Role", "ClusterRole"] {
                    let when = there
                        & is_installed(&binding.meta, with_tests)
                        & binding.role_kind.has(kind);
                    self.add_binding(binding, kind, &namespace, when, escalates);
                }
            }
        }
    }

    /// If the chart itself grants all the `escalate` and `bind` that it takes, the installer needs no more of its rules.
    pub fn spare_holding(&mut self, with_tests: bool) {
        let holding = self.all.clone();
        self.all.retain(|(_, reason), _| *reason < Reason::Granted);
        self.add_escalation(true, with_tests);
        let granted = Coverage::from_iter(
            holding.keys().filter(|it| it.1 == Reason::Granted).map(|it| &it.0),
        );
        let is_granted = |it: &Permission| !granted.allowed(it).is_false();
        let mut instead = self.all.keys().filter(|it| it.1 > Reason::Granted).peekable();
        let everything = Permission::on_resource(Subject::default(), "*", "*", "*");
        if instead.peek().is_some()
            && instead.all(|it| is_granted(&it.0))
            && !is_granted(&everything)
        {
            self.remarks.insert("The chart itself grants escalate and bind. An installer that holds those needs no more of its rules.".into());
        } else {
            self.all = holding;
        }
    }

    fn scopes(&mut self, object: &Meta) -> Vec<(Cond, Option<Name>)> {
        if object.is_cluster_scoped() { vec![(Cond::TRUE, None)] } else { self.namespaces(object) }
    }

    fn add_role(&mut self, role: &Role, namespace: Option<Name>, when: Cond, escalates: bool) {
        // A plain `create` has no name, so none can limit `escalate`.
        let reach = Reach { resource: resource_of(&role.meta.kind.text), namespace, name: None };
        let site = Some(role.meta.site);
        self.allow(
            &["escalate"],
            &reach,
            (Reason::AggregatedRole, site),
            when & role.policy.aggregates,
        );
        for rule in &role.policy.rules {
            let when = (when & rule.when) - role.policy.aggregates;
            if escalates || !self.hold(rule, &reach.namespace, when, rule.site) {
                self.allow(&["escalate"], &reach, (Reason::Escalate, site), when);
            }
        }
    }

    /// False if the rule is too large to multiply out.
    fn hold(&mut self, rule: &RoleRule, namespace: &Option<Name>, when: Cond, site: Site) -> bool {
        let Some(permissions) = rule.permissions(MAX_WAYS) else { return false };
        let has_any_name = !rule.resource_names.words.iter().all(|word| self.is_steady(word));
        for (listed, mut permission) in permissions {
            let when = when & listed;
            let Permission { api_group, resource, non_resource_url, verb, .. } = &permission;
            let is_made_up = |it: &Name| self.steadiness.is_made_up(it, when);
            // What users write into a rule is an open input.
            if when.is_false()
                || [api_group, resource, non_resource_url]
                    .into_iter()
                    .flatten()
                    .chain([verb])
                    .any(is_made_up)
            {
                continue;
            }
            permission.resource_name.take_if(|_| has_any_name);
            permission.namespace =
                namespace.clone().filter(|_| permission.non_resource_url.is_none());
            self.add(permission, (Reason::Granted, Some(site)), when);
        }
        true
    }

    fn add_binding(
        &mut self,
        binding: &Binding,
        kind: &str,
        namespace: &Option<Name>,
        when: Cond,
        escalates: bool,
    ) {
        let (mut defined, mut aggregated, mut in_time) = (Cond::FALSE, Cond::FALSE, Cond::FALSE);
        for role in self
            .inventory
            .rbac
            .roles
            .iter()
            .filter(|it| *it.meta.kind.text == *kind && !when.is_false())
        {
            let mut bound = when & binding.role_name.equals(&role.meta.name);
            if !role.meta.is_cluster_scoped() && !bound.is_false() {
                bound &= binding.meta.namespace.equals(&role.meta.namespace);
            }
            if !bound.is_false() {
                defined |= bound;
                aggregated |= bound & role.policy.aggregates;
                in_time |= bound & self.is_there_in_time(&role.meta, &binding.meta);
            }
        }
        let (site, mut known) = (binding.role_name.site, defined - aggregated);
        for name in binding.role_name.words.iter().filter(|_| !escalates) {
            let home = namespace.as_deref().filter(|_| kind == "Role");
            let own = BuiltinRole::find(home, &name.text)
                .filter(|it| it.namespace.is_some() == (kind == "Role"));
            // A cluster's other charts add to the aggregated ones.
            if let Some(policy) = own.map(BuiltinRole::policy).filter(|it| it.aggregates.is_false())
            {
                let bound = (when & name.when) - defined;
                policy.rules.iter().for_each(|rule| _ = self.hold(rule, namespace, bound, site));
                (known, in_time) = (known | bound, in_time | bound);
            }
        }
        let parts = match escalates {
            true => vec![(Reason::Bind, when)],
            false => {
                vec![(Reason::UnknownRules, when - known), (Reason::EarlyBinding, known - in_time)]
            }
        };
        for (reason, when) in parts {
            for (named, name) in self.names(&binding.role_name, when) {
                let reach =
                    Reach { resource: resource_of(kind), namespace: namespace.clone(), name };
                self.allow(&["bind"], &reach, (reason, Some(site)), named);
            }
        }
    }

    fn is_there_in_time(&self, role: &Meta, binding: &Meta) -> Cond {
        let phases = Phase::ALL.into_iter().filter(|it| !it.of(binding).is_false());
        let late =
            phases.map(|it| it.of(binding) - is_there_for(role, (binding, it), self.sources));
        (binding.hook | is_there_at_install(role)) - Cond::any(late)
    }
}
