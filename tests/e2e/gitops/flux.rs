use serde_json::json;

use super::{each, fleet, helm_release, kustomization, only_unread, report, values};
use crate::support::assert_contains;

fn config_map(name: &str, data: &str) -> String {
    format!(
        "---\napiVersion: v1\nkind: ConfigMap\nmetadata: {{name: {name}, namespace: apps}}\ndata: {data}\n"
    )
}

#[test]
fn a_release_has_the_name_and_the_namespace_that_helm_gets() {
    let releases = [
        ("a", ""),
        ("b", "targetNamespace: live"),
        ("c", "targetNamespace: live, releaseName: shop"),
    ];
    let site =
        fleet(&[("all.yaml", &releases.map(|(name, more)| helm_release(name, more)).concat())]);
    assert_eq!(values(&site, ""), json!({"apps/a": {}, "live/live-b": {}, "live/shop": {}}));
    assert_eq!(report(&site, "releases")["releases"][1]["line"], 7);
}

#[test]
fn values_are_merged_in_the_order_of_helm_controller() {
    let from =
        "valuesFrom: [{kind: ConfigMap, name: one}, {kind: ConfigMap, name: two, valuesKey: more},
        {kind: ConfigMap, name: two, valuesKey: size, targetPath: disk.size},
        {kind: ConfigMap, name: two, valuesKey: tag, targetPath: tag},
        {kind: ConfigMap, name: two, valuesKey: size, targetPath: inline},
        {kind: ConfigMap, name: two, valuesKey: absent, optional: true}], values: {inline: wins}";
    let one = config_map("one", "{values.yaml: '{a: 1, b: 1, inline: 1}'}");
    let two = config_map("two", r#"{more: 'b: 2', size: '5', tag: '"7"'}"#);
    let site = fleet(&[("shop.yaml", &(helm_release("shop", from) + &one + &two))]);
    let merged = json!({"a": 1, "b": 2, "disk": {"size": 5}, "tag": "7", "inline": "wins"});
    assert_eq!(values(&site, "")["apps/shop"], merged);
}

#[test]
fn clusters_stay_apart_and_a_variable_may_come_from_a_later_kustomization() {
    let variables = "postBuild: {substituteFrom: [{kind: ConfigMap, name: settings}]}";
    let site = fleet(&[("apps/shop.yaml", &helm_release("shop", "values: {audit: '${AUDIT}'}"))]);
    for (cluster, audit) in [("prod", "'true'"), ("test", "'false'")] {
        let settings = kustomization("settings", &format!("settings/{cluster}"), "");
        site.write(
            &format!("repo/clusters/{cluster}/all.yaml"),
            &(kustomization("apps", "apps", variables) + &settings),
        );
        site.write(
            &format!("repo/settings/{cluster}/it.yaml"),
            &config_map("settings", &format!("{{AUDIT: {audit}}}")),
        );
    }
    let expected = json!({"clusters/prod: apps/shop": {"audit": true}, "clusters/test: apps/shop": {"audit": false}});
    assert_eq!(values(&site, ""), expected);
    assert_eq!(
        values(&site, "clusters/test"),
        json!({"clusters/test: apps/shop": {"audit": false}})
    );
    assert_eq!(
        values(&site, "--exclude clusters/test"),
        json!({"clusters/prod: apps/shop": {"audit": true}})
    );
}

#[test]
fn loose_copies_do_not_share_their_config_maps() {
    let release = helm_release("shop", "valuesFrom: [{kind: ConfigMap, name: shop}]");
    let own = config_map("shop", "{values.yaml: 'audit: true'}");
    let site = fleet(&[
        ("prod/shop.yaml", &release),
        ("test/shop.yaml", &release),
        ("test/values.yaml", &own),
    ]);
    assert_eq!(
        values(&site, ""),
        json!({"prod: apps/shop": {}, "test: apps/shop": {"audit": true}})
    );
    let listed = report(&site, "list . --resource secrets");
    assert_eq!(each(&listed["permissions"], "whenText"), ["audit", "always"]);
}

#[test]
fn a_cluster_that_applies_itself_is_read_once_and_names_what_it_passes_over() {
    let site = fleet(&[
        (
            "home/sync.yaml",
            &(kustomization("flux-system", "./home", "") + &kustomization("apps", "./apps", "")),
        ),
        ("apps/kustomization.yaml", "resources: [on.yaml]"),
        ("apps/on.yaml", &helm_release("on-line", "")),
        ("apps/off.yaml", &helm_release("off-line", "")),
    ]);
    assert_eq!(values(&site, ""), json!({"home: apps/on-line": {}}));
    assert_eq!(each(&report(&site, "releases")["notApplied"], "name"), ["off-line"]);
}

#[test]
fn to_list_a_file_that_lay_unused_is_a_gain_and_to_drop_it_is_none() {
    let role = crate::diff::bound("people", &crate::diff::rule("nodes", "get"));
    for sync in [kustomization("apps", "./apps", ""), String::new()] {
        let site = fleet(&[
            ("sync.yaml", &sync),
            ("apps/kustomization.yaml", "resources: []"),
            ("apps/shop.yaml", &helm_release("shop", "")),
            ("apps/role.yaml", &role),
        ]);
        site.commit();
        site.write("repo/apps/kustomization.yaml", "resources: [shop.yaml, role.yaml]");
        let changes = site.changes(". --base HEAD");
        assert_eq!(changes.iter().filter(|it| it.starts_with("gained")).count(), 2, "{changes:?}");
        site.commit();
        site.write("repo/apps/kustomization.yaml", "resources: []");
        site.run("diff . --base HEAD --fail-on gained").success();
    }
}

#[test]
fn a_base_that_an_overlay_drops_is_removed_and_gains_nothing() {
    let role = crate::diff::bound("people", &crate::diff::rule("nodes", "get"));
    let unsourced = helm_release("db", "").replace("GitRepository", "HelmRepository");
    let site = fleet(&[
        ("clusters/prod/apps.yaml", &kustomization("apps", "./apps/prod", "")),
        ("apps/prod/kustomization.yaml", "resources: [../base]"),
        ("apps/base/kustomization.yaml", "resources: [all.yaml, role.yaml]"),
        ("apps/base/all.yaml", &(helm_release("shop", "") + &unsourced)),
        ("apps/base/role.yaml", &role),
    ]);
    site.commit();
    site.write("repo/apps/prod/kustomization.yaml", "resources: []");
    let changes = site.changes(". --base HEAD");
    assert_eq!(changes.iter().filter(|it| it.starts_with("lost")).count(), 2, "{changes:?}");
    site.run("diff . --base HEAD --fail-on gained").success();
    site.run("check . --base HEAD").success();
    // Something unseen may apply a base that is still being edited.
    site.write("repo/apps/base/role.yaml", &role.replace("nodes", "secrets"));
    assert_eq!(site.run("diff . --base HEAD --fail-on gained").status, 1);
}

#[test]
fn a_tag_of_the_repository_itself_is_read_at_that_tag() {
    let source = |tag: &str| {
        format!(
            "apiVersion: source.toolkit.fluxcd.io/v1\nkind: GitRepository\nmetadata: {{name: flux-system, namespace: apps}}\n\
            spec: {{url: 'https://git.example/fleet', ref: {{tag: {tag}}}}}\n{}",
            helm_release("shop", "")
        )
    };
    let site = fleet(&[("shop.yaml", &source("v1"))]);
    site.commit();
    site.git("tag v1");
    site.write("repo/charts/app/values.yaml", "audit: true");
    site.commit();
    site.git("tag v2");
    site.write("repo/shop.yaml", &source("v2"));
    assert_eq!(each(&report(&site, "diff . --base HEAD")["changes"], "resource"), ["secrets"]);
    site.write("repo/shop.yaml", &source("v3"));
    assert_contains(&only_unread(&site), "at v3, which the clone lacks");
}

#[test]
fn what_cannot_be_followed_is_named_with_its_cause() {
    let elsewhere = "apiVersion: source.toolkit.fluxcd.io/v1\nkind: GitRepository\nmetadata: {name: other}\nspec: {url: 'https://git.example/b'}\n";
    let cases = [
        (kustomization("a", "./gone", ""), "./gone is no folder"),
        (
            kustomization("a", "./deploy", "").replace("flux-system", "other")
                + "---\n"
                + elsewhere,
            "another repository",
        ),
        (
            helm_release("a", "releaseName: '${NAME}'"),
            "its name is open: it comes from the variable NAME",
        ),
        (
            helm_release("a", "").replace("GitRepository", "HelmRepository"),
            "HelmRepository apps/flux-system is not among",
        ),
        (helm_release("a", "").replace("charts/app", "../app"), "no chart at"),
        (helm_release("a", "values: [1]"), "not a map"),
        (helm_release("a", "values: {a: 1"), "it.yaml:"),
    ];
    for (text, cause) in cases {
        let site = fleet(&[("it.yaml", &text)]);
        assert_contains(&only_unread(&site), cause);
        assert_ne!(site.run("check .").status, 0, "{text}");
    }
}
