use std::collections::BTreeSet;

use fastrand::Rng;
use permatrix_cond::Configuration;

use super::*;

#[test]
fn names_that_are_all_absent_leave_a_rule_unrestricted() {
    let listed = flag();
    let rules = "rules:\n- apiGroups: ['']\n  resources: [pods]\n  verbs: [get]\n  resourceNames:";
    let found = resolve(&read(&[
        (Cond::TRUE, &binding("ClusterRoleBinding", "name: b", "ClusterRole r", ANN)),
        (Cond::TRUE, &role("ClusterRole", "name: r", rules)),
        (listed, "  - one\n"),
    ]));
    let (any, one) = (may("get", "", "pods"), named("one", may("get", "", "pods")));
    assert_eq!([&any, &one].map(|wanted| found.permissions[wanted].when), [!listed, listed]);
    assert_eq!(found.coverage().allowed(&one), Cond::TRUE);
}

/// Writes random manifests whose parts depend on a few flags.
struct Writer {
    random: Rng,
    flags: [Dimension; 4],
    parts: Vec<(Cond, String)>,
}

impl Writer {
    fn condition(&mut self) -> Cond {
        match self.flags.get(self.random.usize(..7)) {
            Some(flag) => flag.is(self.random.usize(..2)),
            None => Cond::TRUE,
        }
    }

    fn write(&mut self, when: Cond, text: &str) {
        self.parts.push((when, text.to_owned()));
    }

    /// A line that ends in one of two choices.
    fn line(&mut self, when: Cond, start: &str, choices: &[&str]) {
        let first = self.condition();
        self.write(when, start);
        for branch in [first, !first] {
            let choice = choices[self.random.usize(..choices.len())];
            self.write(when & branch, choice);
        }
        self.write(when, "\n");
    }

    fn items(&mut self, when: Cond, key: &str, choices: &[&str]) {
        self.write(when, &format!("  {key}:\n"));
        for _ in 0..2 {
            let listed = when & self.condition();
            self.line(listed, "  - ", choices);
        }
    }

    fn head(&mut self, kinds: &[&str]) -> Cond {
        let when = self.condition();
        self.write(when, RBAC);
        self.line(when, "kind: ", kinds);
        self.line(when, "metadata:\n  name: ", &["a", "b", "system:auth-delegator"]);
        self.line(when, "  namespace: ", &["", "apps", "x"]);
        when
    }

    fn role(&mut self) {
        let when = self.head(&["Role", "ClusterRole", "ClusterRole"]);
        self.line(when, "  labels: ", &["{to: a}", "{to: b}", "{}"]);
        if self.random.u8(..3) == 0 {
            let aggregates = when & self.condition();
            let selectors = [
                "matchLabels: {to: a}",
                "matchExpressions: [{key: to, operator: Exists}]",
                "matchExpressions: [{key: to, operator: In, values: [b]}]",
            ];
            self.line(aggregates, "aggregationRule:\n  clusterRoleSelectors:\n  - ", &selectors);
        }
        self.write(when, "rules:\n");
        for _ in 0..2 {
            let ruled = when & self.condition();
            self.line(ruled, "- apiGroups: ", &["['']", "[apps, '*']"]);
            self.items(ruled, "resources", &["pods", "nodes", "'*'"]);
            self.items(ruled, "verbs", &["get", "list"]);
            self.items(ruled, "resourceNames", &["one", "two"]);
            self.line(ruled, "  nonResourceURLs: ", &["", "[/metrics]"]);
        }
    }

    fn binding(&mut self) {
        let when = self.head(&["RoleBinding", "ClusterRoleBinding"]);
        self.line(when, "roleRef:\n  kind: ", &["Role", "ClusterRole", "ClusterRole"]);
        self.line(when, "  name: ", &["a", "b", "system:auth-delegator"]);
        self.write(when, "subjects:\n");
        for _ in 0..2 {
            let listed = when & self.condition();
            self.line(listed, "- kind: ", &["User", "ServiceAccount"]);
            self.line(listed, "  name: ", &["s", "t"]);
            self.line(listed, "  namespace: ", &["", "x"]);
        }
    }
}

#[test]
fn guarded_resolution_equals_that_of_each_configuration() {
    let flags = [(); 4].map(|()| Dimension::new(2).unwrap());
    let mut compared = 0;
    for seed in 0..25 {
        let mut writer = Writer { random: Rng::with_seed(seed), flags, parts: Vec::new() };
        (0..4).for_each(|_| writer.role());
        (0..3).for_each(|_| writer.binding());
        let parts: Vec<_> = writer.parts.iter().map(|(when, part)| (*when, &**part)).collect();
        let all = resolve(&read(&parts));
        assert_eq!(all.undecided, []);
        for bits in 0..16_usize {
            let set = flags.iter().enumerate().filter(|(index, _)| bits >> index & 1 == 1);
            let configuration: Configuration = set.map(|(_, &flag)| (flag, 1)).collect();
            let present = parts.iter().filter(|(when, _)| when.holds(&configuration));
            let one = grants(&present.map(|(_, part)| *part).collect::<Vec<_>>());
            let held = all.permissions.iter().filter(|(_, grant)| grant.when.holds(&configuration));
            let predicted: BTreeSet<&Permission> = held.map(|(permission, _)| permission).collect();
            assert_eq!(predicted, one.permissions.keys().collect(), "seed {seed}, flags {bits:b}");
            let malformed = all.malformed.iter().any(|note| note.when.holds(&configuration));
            assert_eq!(malformed, !one.malformed.is_empty(), "seed {seed}, flags {bits:b}");
            compared += predicted.len();
        }
    }
    assert!(compared > 2000, "the manifests grant too little to prove anything");
}
