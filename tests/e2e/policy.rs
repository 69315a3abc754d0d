//! `check --policy` and `init --policy`.

use std::fs;

use serde_json::json;

use crate::diff::{bound, rule};
use crate::diff_inputs::Site;
use crate::gitops::{each, fleet, helm_release, report};
use crate::support::{TempChart, assert_contains, permatrix};

const SCHEMA: &str = include_str!("../../schemas/policy.schema.json");
const POD: &str = "apiVersion: v1\nkind: Pod\nmetadata: {name: agent}\n\
    spec: {hostPID: true, containers: [{name: a, securityContext: {privileged: true}}]}\n";

/// The release `loud` lists secrets, and both have a privileged pod.
fn two_releases() -> Site {
    let releases = helm_release("quiet", "") + &helm_release("loud", "values: {audit: true}");
    fleet(&[("apps.yaml", &releases), ("charts/app/templates/pod.yaml", POD)])
}

/// The release of each breach, once.
#[track_caller]
fn breaches(site: &Site, policy: &str) -> Vec<String> {
    site.write("policy.yaml", &format!("version: 1\n{policy}"));
    let report = report(site, "check . --policy ../policy.yaml");
    let found =
        report["findings"].as_array().unwrap().iter().filter(|it| it["rule"] == "policy-breach");
    let mut releases =
        Vec::from_iter(found.map(|it| it["release"].as_str().unwrap().replace("apps/", "")));
    releases.sort();
    releases.dedup();
    releases
}

#[test]
fn each_kind_of_prohibition_finds_its_breach() {
    let (site, both) = (two_releases(), &["loud", "quiet"][..]);
    let cases = [
        ("{risk: read-secrets, scope: cluster}", &["loud"][..]),
        ("{risk: write-secrets}", &[]),
        ("{risk: critical}", both),
        ("{risk: host-namespace, release: quiet}", &["quiet"]),
        ("{apiGroups: [''], resources: [secrets], verbs: [get, list]}", &["loud"]),
        ("{apiGroups: [''], resources: [pods], verbs: [get], when: not audit}", &["quiet"]),
        ("{apiGroups: [''], resources: [pods], verbs: [get], subject: other}", &[]),
        ("{privilege: baseline, workload: agent}", both),
        ("{privilege: hostPorts}", &[]),
        ("{risk: privileged-container, namespace: 'ap*'}", both),
        ("{risk: privileged-container, namespace: other}", &[]),
        ("{target: all-secrets, subject: app}", &["loud"]),
    ];
    for (entry, expected) in cases {
        assert_eq!(breaches(&site, &format!("forbid: [{entry}]")), expected, "{entry}");
    }
}

#[test]
fn an_exception_covers_what_it_names_and_no_more() {
    let site = two_releases();
    let cases = [
        ("chart: app, risk: read-secrets", true),
        ("release: loud", true),
        ("namespace: apps, subject: ServiceAccount/app, until: 2999-01-01", true),
        ("chart: app, apiGroups: [''], resources: [secrets], verbs: ['*']", true),
        ("chart: other", false),
        ("release: quiet", false),
        ("namespace: kube-system", false),
        ("subject: other", false),
        ("chart: app, risk: write-secrets", false),
        ("chart: app, risk: read-secrets, scope: namespace", false),
        ("chart: app, until: 2020-01-01", false),
    ];
    for (entry, covers) in cases {
        let policy =
            format!("forbid: [{{risk: read-secrets}}]\nexcept: [{{{entry}, reason: Why not.}}]");
        assert_eq!(breaches(&site, &policy).is_empty(), covers, "{entry}");
        let said = site.run("check . --policy ../policy.yaml").stdout.replace('\n', " ");
        let complaint = if entry.contains("2020") { "expired" } else { "policy-exception" };
        assert_eq!(said.contains(complaint), !covers, "{entry}: {said}");
    }
}

#[test]
fn nothing_in_a_chart_waives_a_policy_and_a_waived_contract_says_so() {
    let waived = format!(
        "# permatrix:ignore forbidden-permission,policy-breach,read-secrets Trust us.\n{}",
        rule("secrets", "get")
    );
    let guarded = format!("{{{{- if .Values.on }}}}\n{}{{{{- end }}}}", bound("app", &waived));
    let own = "version: 1\npin: ['*']\nignore: [{rule: policy-breach, reason: x}]";
    let chart = TempChart::new(&[("templates/rbac.yaml", &guarded), ("permatrix.yaml", own)]);
    let outside = TempChart::new(&[]);
    let file = outside.write(
        "rules.yaml",
        "version: 1\nforbid: [{apiGroups: [''], resources: [secrets], verbs: [get]}]",
    );
    let said = permatrix(&["check", chart.path(), "--config", &file]).success();
    assert_contains(&said, "waives forbidden-permission");
    assert_contains(&said, "--policy");
    let run = permatrix(&["check", chart.path(), "--policy", &file]);
    assert_eq!(run.status, 1);
    assert_contains(&run.stdout, "error[policy-breach]");
}

#[test]
fn what_cannot_be_worked_out_does_not_pass() {
    let found = "{{ (lookup \"v1\" \"ConfigMap\" \"a\" \"b\").data.rules | default \"[]\" }}\n";
    let unknown = "kind: ClusterRoleBinding\napiVersion: rbac.authorization.k8s.io/v1\nmetadata: {name: a}\n\
        roleRef: {kind: ClusterRole, name: theirs}\nsubjects: [{kind: User, name: a}]\n";
    for template in [bound("app", &format!("  {found}")), unknown.to_owned()] {
        let chart = TempChart::new(&[("templates/rbac.yaml", &template)]);
        let policy = chart.write("policy.txt", "version: 1\nforbid: [{risk: read-secrets}]");
        assert_contains(
            &permatrix(&["check", chart.path(), "--policy", &policy]).stdout,
            "[policy-undecided]",
        );
    }
}

#[test]
fn files_are_layered_and_a_loop_is_refused() {
    let site = two_releases();
    site.write("shared/base.yaml", "\u{feff}version: 1\r\nforbid: [{risk: read-secrets}]\r\n");
    site.write("shared/team.yaml", "version: 1\nextends: [base.yaml]");
    assert_eq!(breaches(&site, "extends: [shared/team.yaml, shared/base.yaml]"), ["loud"]);
    site.write("shared/base.yaml", "version: 1\nextends: [../policy.yaml]");
    assert_contains(&site.run("check . --policy ../policy.yaml").refusal(), "extends itself");
}

#[test]
fn init_starts_green_and_lets_nothing_new_through() {
    let site = two_releases();
    site.write("repo/people.yaml", &bound("people", &rule("'*'", "'*'")));
    site.write("repo/other.yaml", &helm_release("other", "releaseName: '${NAME}'"));
    let check = "check . --policy permatrix-policy.yaml";
    site.run("init --policy").success();
    assert!(!site.run(check).success().contains("policy-exception"));
    let written = fs::read_to_string(site.path("repo/permatrix-policy.yaml")).unwrap();
    site.write(
        "repo/apps.yaml",
        &["quiet", "loud"].map(|it| helm_release(it, "values: {audit: true}")).concat(),
    );
    assert_eq!(site.run(check).status, 1);
    site.run("init --policy .").success();
    site.run(check).success();
    let longer = fs::read_to_string(site.path("repo/permatrix-policy.yaml")).unwrap();
    let more = ["other", "next"].map(|it| helm_release(it, "releaseName: '${NAME}'"));
    site.write("repo/other.yaml", &more.concat());
    assert_eq!(site.run(check).status, 1);
    assert!(written.lines().all(|line| longer.contains(line)), "{longer}");
}

#[test]
fn a_change_to_the_policy_is_shown_and_applies_to_every_release() {
    let site = two_releases();
    site.write("repo/policy.yaml", "version: 1\nforbid: [{risk: host-path}]\n");
    site.commit();
    site.write("repo/policy.yaml", "version: 1\nforbid:\n- risk: read-secrets\n");
    for command in ["check", "diff"] {
        let comment = site
            .run(&format!("{command} . --base HEAD --policy policy.yaml --format markdown"))
            .stdout
            .replace('\\', "");
        assert_contains(&comment, "no longer forbids {risk: host-path}");
        assert_contains(&comment, "now forbids {risk: read-secrets}");
    }
    assert_eq!(
        each(&report(&site, "check . --base HEAD --policy policy.yaml")["findings"], "release"),
        ["apps/loud"]
    );
}

#[test]
fn an_exception_is_unused_only_if_no_shard_needs_it() {
    let site = two_releases();
    let except = "[{release: loud, reason: a}, {release: gone, reason: b}]";
    site.write(
        "policy.yaml",
        &format!("version: 1\nforbid: [{{risk: read-secrets}}]\nexcept: {except}"),
    );
    for index in [1, 2] {
        let shard = report(&site, &format!("check . --policy ../policy.yaml --shard {index}/2"));
        site.write(&format!("{index}.json"), &shard.to_string());
    }
    let merged = report(&site, "merge ../1.json ../2.json");
    let unused = Vec::from_iter(
        each(&merged["findings"], "message").into_iter().filter(|it| it.contains("not needed")),
    );
    assert!(matches!(unused[..], [only] if only.contains("gone")), "{unused:?}");
}

#[test]
fn the_schema_and_the_parser_accept_the_same_policies() {
    let (forbid, except) =
        (|it| json!({"version": 1, "forbid": [it]}), |it| json!({"version": 1, "except": [it]}));
    let cases = [
        (true, json!({"version": 1, "extends": [], "forbid": [], "except": []})),
        (
            true,
            forbid(
                json!({"risk": "read-secrets", "scope": "cluster", "subject": "*", "when": "upgrade", "reason": "x"}),
            ),
        ),
        (
            true,
            forbid(
                json!({"severity": "high", "chart": "a", "cluster": "b", "repository": "c", "file": "d"}),
            ),
        ),
        (
            true,
            forbid(
                json!({"apiGroups": [""], "resources": ["pods"], "resourceNames": ["a"], "verbs": ["get"]}),
            ),
        ),
        (true, forbid(json!({"target": "node"}))),
        (true, forbid(json!({"privilege": "baseline", "workload": "a"}))),
        (
            true,
            except(json!({"release": "a", "rule": "unread", "until": "2027-06-30", "reason": "x"})),
        ),
        (false, json!({"forbid": []})),
        (false, json!({"version": 1, "ignore": []})),
        (false, forbid(json!({"reason": "x"}))),
        (false, forbid(json!({"risk": "high", "target": "node"}))),
        (false, forbid(json!({"target": "nodes"}))),
        (false, forbid(json!({"risk": "high", "until": "2027-06-30"}))),
        (false, forbid(json!({"resources": ["pods"], "verbs": ["get"]}))),
        (false, except(json!({"chart": "a"}))),
        (false, except(json!({"risk": "high", "reason": "x"}))),
        (false, except(json!({"chart": "a", "until": "soon", "reason": "x"}))),
        (false, except(json!({"chrat": "a", "reason": "x"}))),
    ];
    // A chart with this schema validates its values against it.
    let validator = TempChart::new(&[("values.schema.json", SCHEMA)]);
    for (is_valid, policy) in cases {
        let file = validator.write("policy.json", &policy.to_string());
        let by_schema = permatrix(&["render", validator.path(), "-f", &file]).status == 0;
        let run = permatrix(&["check", "charts-testdata/janitor", "--policy", &file]);
        assert_eq!((by_schema, run.status != 2), (is_valid, is_valid), "{policy}: {run:?}");
        assert!(is_valid || run.stderr.contains("policy.json:1"), "{run:?}");
    }
}

#[test]
fn a_role_that_is_aggregated_counts_though_nothing_binds_it() {
    let role = |labels: &str| {
        format!(
            "apiVersion: rbac.authorization.k8s.io/v1\nkind: ClusterRole\nmetadata: {{name: a, labels: {{{labels}}}}}\nrules:\n{}",
            rule("secrets", "get")
        )
    };
    for (labels, count) in [("", 0), ("rbac.authorization.k8s.io/aggregate-to-view: 'true'", 1)] {
        let site = fleet(&[
            ("apps.yaml", &helm_release("shop", "")),
            ("charts/app/templates/more.yaml", &role(labels)),
        ]);
        assert_eq!(breaches(&site, "forbid: [{risk: read-secrets}]").len(), count);
    }
}

#[test]
fn an_exception_for_a_namespace_covers_no_pod_and_no_path() {
    let except = "except: [{chart: app, scope: namespace, reason: x}]";
    for entry in ["{privilege: baseline}", "{target: all-secrets}"] {
        assert!(!breaches(&two_releases(), &format!("forbid: [{entry}]\n{except}")).is_empty());
    }
}
