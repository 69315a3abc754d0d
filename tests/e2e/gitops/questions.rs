use serde_json::json;

use super::{each, fleet, helm_release, report};
use crate::diff::{bound, rule};
use crate::support::assert_contains;

#[test]
fn list_tells_who_can_read_secrets_with_the_manifests_beside_the_releases() {
    let releases = helm_release("quiet", "values: {audit: false}")
        + &helm_release("loud", "values: {audit: true}");
    let site =
        fleet(&[("apps.yaml", &releases), ("people.yaml", &bound("people", &rule("'*'", "'*'")))]);
    let holders = |flags: &str| {
        let listed = report(&site, format!("list . --verb list --resource secret {flags}").trim());
        Vec::from_iter(each(&listed["permissions"], "release").into_iter().map(str::to_owned))
    };
    assert_eq!(holders(""), ["apps/loud", "other files"]);
    assert_eq!(holders("--all-values"), ["apps/loud", "apps/quiet", "other files"]);
    assert_eq!(holders("--release loud"), ["apps/loud"]);
    assert_contains(
        &site.run("list . --release lound").refusal(),
        "no release that was read is called lound",
    );
    assert_contains(&site.run("list . --set a=1").refusal(), "values need a chart");
}

#[test]
fn the_diagram_of_analyze_holds_for_each_release() {
    let releases =
        ["a", "b"].map(|name| helm_release(name, "values: {audit: '${AUDIT}'}")).concat();
    let analysis = report(&fleet(&[("apps.yaml", &releases)]), "analyze . --resource secrets");
    assert_eq!(analysis["permissions"].as_array().unwrap().len(), 2);
    for held in analysis["permissions"].as_array().unwrap() {
        let at = |index: &serde_json::Value, list: &str| {
            &analysis[list][index.as_u64().unwrap() as usize]
        };
        let node = at(&held["when"], "conditions");
        assert_eq!(at(&node["dimension"], "dimensions")["release"], held["release"]);
        assert_eq!([0, 1].map(|choice| at(&node["next"][choice], "conditions")), [false, true]);
    }
}

#[test]
fn a_path_leads_through_two_parts_of_one_cluster() {
    let mints = bound("app", &rule("serviceaccounts/token", "create"));
    let admin = "apiVersion: rbac.authorization.k8s.io/v1\nkind: ClusterRoleBinding\nmetadata: {name: admin}\n\
        roleRef: {kind: ClusterRole, name: cluster-admin}\nsubjects: [{kind: ServiceAccount, name: boss, namespace: ops}]\n";
    let site = fleet(&[
        ("apps.yaml", &helm_release("shop", "")),
        ("admin.yaml", admin),
        ("charts/app/templates/rbac.yaml", &mints),
    ]);
    let found = report(&site, "paths . --target cluster-admin");
    let subjects =
        Vec::from_iter(found["paths"].as_array().unwrap().iter().map(|it| &it["subject"]["name"]));
    assert!(subjects.contains(&&json!("app")), "{found}");
}

#[test]
fn a_chart_that_no_release_installs_is_still_compared_under_all_values() {
    let site = fleet(&[("apps.yaml", &helm_release("shop", ""))]);
    let template =
        std::fs::read_to_string(site.path("repo/charts/app/templates/rbac.yaml")).unwrap();
    site.commit();
    site.write(
        "repo/charts/app/templates/rbac.yaml",
        &template.replace("secrets", "secrets, nodes"),
    );
    site.run("diff . --base HEAD --fail-on gained").success();
    for place in ["examples/apps.yaml", "notes.txt"] {
        site.git("stash -q");
        site.git("rm -qrf --ignore-unmatch apps.yaml examples");
        site.write(&format!("repo/{place}"), &helm_release("shop", ""));
        site.commit();
        site.git("stash pop -q");
        assert_eq!(each(&report(&site, "diff . --base HEAD")["charts"], "path"), ["charts/app"]);
    }
}

#[test]
fn a_finding_is_on_a_line_of_the_repository_and_a_base_knows_it() {
    let site = fleet(&[("apps.yaml", &helm_release("shop", "values: {audit: true}"))]);
    let findings = &report(&site, "check .")["findings"];
    assert_eq!(
        (each(findings, "file"), each(findings, "release")),
        (vec!["charts/app/templates/rbac.yaml"], vec!["apps/shop"])
    );
    site.commit();
    site.write("repo/apps.yaml", &helm_release("shop", "values: {audit: true, other: 1}"));
    assert_contains(
        &site.run("check . --base HEAD --fail-on note").success(),
        "1 already in the base",
    );
}

#[test]
fn a_name_from_a_repository_stays_text_in_the_comment() {
    let site = fleet(&[("README.md", "")]);
    site.commit();
    site.write(
        "repo/clusters/[a](b) @all <img>/apps.yaml",
        &helm_release("shop", "releaseName: '${A}'"),
    );
    let comment = site.run("diff . --base HEAD --format markdown").success();
    let outside_code = String::from_iter(comment.split('`').step_by(2));
    assert!(
        comment.contains("img")
            && ["[a](", "@all", "<img"].iter().all(|it| !outside_code.contains(it)),
        "{comment}"
    );
}

#[test]
fn an_open_value_that_reaches_no_pod_leaves_the_pods_decided() {
    let pod = "apiVersion: v1\nkind: Pod\nmetadata: {name: a}\nspec:\n  securityContext: {{ toJson .Values.context }}\n";
    let site = fleet(&[
        ("apps.yaml", &helm_release("shop", "")),
        ("charts/app/templates/pod.yaml", pod),
        ("charts/app/values.yaml", "context: {runAsUser: 1}"),
    ]);
    site.commit();
    for (key, status) in [("password", 0), ("context", 1)] {
        site.write(
            "repo/apps.yaml",
            &helm_release("shop", &format!("values: {{{key}: '${{IT}}'}}")),
        );
        assert_eq!(site.run("diff . --base HEAD --fail-on privilege").status, status, "{key}");
    }
}
