use serde_json::json;

use super::{each, fleet, only_unread, report, values};
use crate::support::assert_contains;

const HERE: &str = "repoURL: 'https://git.example/fleet.git'";

fn application(name: &str, spec: &str) -> String {
    format!(
        "---\napiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {{name: {name}}}\n\
         spec: {{destination: {{namespace: apps}}, {spec}}}\n"
    )
}

/// Each Application is called `name`, and has it as its value `it`.
fn set(head: &str, generator: &str, name: &str) -> String {
    format!(
        "apiVersion: argoproj.io/v1alpha1\nkind: ApplicationSet\nmetadata: {{name: all}}\nspec:\n  {head}\n  \
         generators: [{generator}]\n  template:\n    metadata: {{name: '{name}'}}\n    \
         spec: {{destination: {{namespace: apps}}, source: {{{HERE}, path: charts/app}}}}\n"
    )
}

#[test]
fn values_are_merged_in_the_order_of_argo_cd() {
    let helm = "helm: {releaseName: shop, ignoreMissingValueFiles: true,
        valueFiles: [own.yaml, $values/env/*.yaml, $values/env/a.yaml, /root.yaml, absent.yaml],
        values: 'unused: 1', valuesObject: {object: 1, set: 1},
        parameters: [{name: text, value: '1', forceString: true}, {name: text, value: '2'},
            {name: set, value: 'a,$ARGOCD_APP_NAME'}, {name: list, value: '{1,2}'}]}";
    let sources =
        format!("sources: [{{{HERE}, path: charts/app, {helm}}}, {{{HERE}, ref: values}}]");
    let site = fleet(&[
        ("app.yaml", &application("it", &sources)),
        ("charts/app/own.yaml", "{own: 1, env: own}"),
        ("env/a.yaml", "env: a"),
        ("env/b.yaml", "{env: b, b: 1}"),
        ("root.yaml", "{root: 1, object: 0}"),
    ]);
    let merged = json!({"own": 1, "env": "a", "b": 1, "root": 1, "object": 1, "set": "a,it", "text": "1", "list": [1, 2]});
    assert_eq!(values(&site, ""), json!({"apps/shop": merged}));
    site.write("repo/charts/app/.argocd-source-it.yaml", "helm: {releaseName: other}");
    assert!(values(&site, "")["apps/other"].is_object());
}

#[test]
fn an_app_of_apps_is_followed_through_folders_and_charts() {
    let children = application(
        "'{{ .Values.child }}'",
        &format!(
            "source: {{{HERE}, path: charts/app, helm: {{values: 'audit: {{{{ .Values.audit }}}}'}}}}"
        ),
    );
    let parent = |audit| {
        application(
            "parent",
            &format!(
                "source: {{{HERE}, path: parent, helm: {{valuesObject: {{child: shop, audit: {audit}}}}}}}"
            ),
        )
    };
    let site = fleet(&[
        (
            "root.yaml",
            &application(
                "root",
                &format!(
                    "source: {{{HERE}, path: apps, directory: {{recurse: true, exclude: '*.off.yaml'}}}}"
                ),
            ),
        ),
        ("apps/deep/parent.yaml", &parent(false)),
        ("parent/Chart.yaml", "{apiVersion: v2, name: parent, version: 1.0.0}"),
        ("parent/values.yaml", "{child: unused, audit: false}"),
        ("parent/templates/children.yaml", &children),
    ]);
    assert_eq!(
        values(&site, ""),
        json!({"apps/parent": {"child": "shop", "audit": false}, "apps/shop": {"audit": false}})
    );
    site.commit();
    site.write("repo/apps/deep/parent.yaml", &parent(true));
    let diff = report(&site, "diff . --base HEAD");
    assert_eq!(
        (each(&diff["changes"], "release"), &diff["decided"]),
        (vec!["apps/shop"], &json!(true))
    );
}

#[test]
fn generators_give_their_applications() {
    let list = "{list: {elements: [{a: one}, {a: two}]}}";
    let folders = format!(
        "{{git: {{{HERE}, directories: [{{path: 'teams/*'}}, {{path: teams/old, exclude: true}}]}}}}"
    );
    let files = format!("{{git: {{{HERE}, files: [{{path: 'teams/**/team.json'}}]}}}}");
    let matrix = format!(
        "{{matrix: {{generators: [{folders}, {{list: {{elements: [{{a: '{{{{path[1]}}}}'}}]}}}}]}}}}"
    );
    let merge = format!(
        "{{merge: {{mergeKeys: [a], generators: [{list}, {{list: {{elements: [{{a: two, b: x}}]}}}}]}}}}"
    );
    let selected = "{list: {elements: [{a: one}, {a: two}]}, selector: {matchExpressions: [{key: a, operator: NotIn, values: [one]}]}}";
    let go = "goTemplate: true";
    let cases = [
        ("", list, "{{ a }}", vec!["one", "two"]),
        ("", selected, "{{a}}", vec!["two"]),
        ("", &folders, "{{path.basenameNormalized}}", vec!["my-web"]),
        ("", &files, "{{team.name}}-{{path[0]}}", vec!["past-teams", "web-teams"]),
        (
            "",
            &matrix.replace("path[1]", "path[0]"),
            "{{a}}-{{path.basenameNormalized}}",
            vec!["teams-my-web"],
        ),
        (go, &folders, "{{ index .path.segments 1 | normalize }}", vec!["my-web"]),
        (go, &files, "{{ .team.name | upper | lower }}", vec!["past", "web"]),
        (go, &merge, "{{ .a }}{{ dig \"b\" \"\" . }}", vec!["one", "twox"]),
        (
            "goTemplate: true\n  templatePatch: 'metadata: {name: p-{{ .a }} }'",
            list,
            "{{ .a }}",
            vec!["p-one", "p-two"],
        ),
    ];
    for (head, generator, name, expected) in cases {
        let site = fleet(&[
            ("set.yaml", &set(head, generator, name)),
            ("teams/My_web/team.json", r#"{"team": {"name": "web"}}"#),
            ("teams/old/team.json", r#"{"team": {"name": "past"}}"#),
        ]);
        let report = report(&site, "releases");
        assert_eq!(each(&report["releases"], "name"), expected, "{generator}: {report}");
    }
}

#[test]
fn a_generator_that_needs_a_cluster_is_unread_or_fed_from_a_file() {
    let text = set(
        "",
        "{clusters: {selector: {matchLabels: {tier: prod}}, values: {v: '{{metadata.labels.tier}}'}}}",
        "{{values.v}}",
    );
    let site = fleet(&[(
        "set.yaml",
        &text.replace("namespace: apps", "namespace: apps, name: '{{name}}'"),
    )]);
    assert_contains(&only_unread(&site), "--cluster-secrets");
    let secret = |name: &str| {
        format!(
            "---\n{{apiVersion: v1, kind: Secret, metadata: {{labels: {{tier: {name}}}}}, stringData: {{name: eu-{name}, server: x}}}}\n"
        )
    };
    site.write("clusters.yaml", &(secret("prod") + &secret("test")));
    assert_eq!(
        values(&site, "--cluster-secrets ../clusters.yaml"),
        json!({"eu-prod: apps/prod": {}})
    );
    site.commit();
    site.write("repo/README.md", "Hello");
    site.run("diff . --base HEAD --fail-on any").success();
    site.write("repo/charts/app/values.yaml", "audit: true");
    assert_contains(&site.run("diff . --base HEAD").stdout, "ApplicationSet all changed");
}

#[test]
fn an_address_means_this_repository_only_if_no_remote_says_otherwise() {
    let own = application("own", &format!("source: {{{HERE}, path: charts/app}}"));
    let site = fleet(&[("own.yaml", &own), ("other.yaml", &own.replace("own", "other"))]);
    site.commit();
    site.write("repo/other.yaml", &own.replace("own", "other").replace("fleet", "fork"));
    assert_eq!(site.run("diff . --base HEAD --fail-on gained").status, 1);
    site.git("remote add origin git@git.example:fleet");
    assert_contains(&only_unread(&site), "another repository");
    site.write(
        "repo/other.yaml",
        &own.replace("own", "other").replace("path:", "targetRevision: trial, path:"),
    );
    assert_contains(&site.run("diff . --base HEAD").stdout, "now come from trial");
}

#[test]
fn an_unread_set_changes_with_the_files_of_its_generators_and_no_others() {
    let generator = format!(
        "{{matrix: {{generators: [{{clusters: {{}}}}, {{git: {{{HERE}, files: [{{path: 'addons/*/it.yaml'}}]}}}}]}}}}"
    );
    let text = set("", &generator, "a").replace("path: charts/app", "path: '{{path}}'");
    let site = fleet(&[("set.yaml", &text), ("addons/a/it.yaml", "version: 1")]);
    site.commit();
    site.write("repo/docs/notes.txt", "Hello");
    site.run("diff . --base HEAD --fail-on any").success();
    site.write("repo/addons/a/it.yaml", "version: 2");
    assert_eq!(site.run("diff . --base HEAD --fail-on gained").status, 1);
    site.git("rm -q set.yaml");
    assert_eq!(
        ["gained", "lost"].map(|it| site.run(&format!("diff . --base HEAD --fail-on {it}")).status),
        [0, 1]
    );
}

#[test]
fn another_destination_gains_everything() {
    let to = |cluster| {
        application("a", &format!("source: {{{HERE}, path: charts/app}}"))
            .replace("{namespace", &format!("{{name: {cluster}, namespace"))
    };
    let site = fleet(&[("app.yaml", &to("sandbox"))]);
    site.commit();
    site.write("repo/app.yaml", &to("production"));
    assert_eq!(
        each(&report(&site, "diff . --base HEAD")["releases"], "status"),
        ["new", "deleted"]
    );
}
