//! What `check` infers from a chart's own containers, hooks and names.

use crate::check::report;
use crate::support::TempChart;

const HEAD: &str = "apiVersion: rbac.authorization.k8s.io/v1";
const ACCOUNT: &str = "apiVersion: v1\nkind: ServiceAccount\nmetadata: {name: app}\n";
const PODS: &str = r#"{apiGroups: [""], resources: [pods], verbs: [get]}"#;
const LEASES: &str =
    "{apiGroups: [coordination.k8s.io], resources: [leases], verbs: [get, create, update]}";

fn rbac(rule: &str, subject: &str) -> String {
    format!(
        "{HEAD}\nkind: Role\nmetadata: {{name: app}}\nrules:\n- {rule}\n---\n{HEAD}\nkind: RoleBinding\nmetadata: {{name: app}}\n\
         roleRef: {{apiGroup: rbac.authorization.k8s.io, kind: Role, name: app}}\nsubjects:\n- {subject}\n"
    )
}

/// Each object is in a file of its own, so that no RBAC makes the pod's file one to be watched.
fn chart(values: &str, rule: &str, container: &str) -> TempChart {
    let pod = format!(
        "apiVersion: v1\nkind: Pod\nmetadata: {{name: app}}\nspec:\n  serviceAccountName: app\n  \
         volumes: [{{name: scripts, configMap: {{name: scripts}}}}]\n  containers:\n  - name: main\n    {}\n",
        container.replace('\n', "\n    ")
    );
    let rbac = rbac(rule, "{kind: ServiceAccount, name: app}");
    TempChart::new(&[
        ("values.yaml", values),
        ("templates/account.yaml", ACCOUNT),
        ("templates/rbac.yaml", &rbac),
        ("templates/pod.yaml", &pod),
    ])
}

/// Each finding of a rule, as `severity file:line message | witness`.
fn found(chart: &TempChart, rule: &str) -> Vec<String> {
    let report = report(chart, &[]);
    let own = report["findings"].as_array().unwrap().iter().filter(|it| it["rule"] == rule);
    let shown = own.map(|it| {
        let text = |key: &str| it[key].as_str().unwrap();
        let witness =
            Vec::from_iter(it["witness"].as_array().unwrap().iter().map(|it| it.as_str().unwrap()));
        let file = text("file").trim_start_matches("templates/");
        format!(
            "{} {file}:{} {} | {}",
            text("severity"),
            it["line"],
            text("message"),
            witness.join(" ")
        )
    });
    shown.collect()
}

#[track_caller]
fn assert_one(chart: &TempChart, rule: &str, parts: &[&str]) {
    let all = found(chart, rule);
    assert!(all.len() == 1 && parts.iter().all(|part| all[0].contains(part)), "{all:#?}");
}

#[track_caller]
fn assert_none(chart: &TempChart, rule: &str) {
    assert_eq!(found(chart, rule), [""; 0]);
}

const MISSING: &str = "missing-permission";

#[test]
fn an_election_is_found_behind_any_test() {
    let lacks = "lacks get, create, update on leases.coordination.k8s.io in its namespace";
    for (values, container, witness) in [
        (
            "copies: 1",
            "{{- $many := gt (int .Values.copies) 1 }}\n{{- if $many }}\nargs: [--leader-elect]\n{{- end }}",
            "copies=2",
        ),
        ("elect: false", "args: [\"--leader-election={{ .Values.elect }}\"]", "elect=true"),
        (
            "elect: false",
            "env: [{name: APP_LEADER_ELECTION, value: \"{{ .Values.elect }}\"}]",
            "elect=true",
        ),
        (
            "peers: []",
            "command: [sh, -c, \"exec app {{ if .Values.peers }}--enable-leader-election{{ end }}\"]",
            "peers=",
        ),
    ] {
        assert_one(&chart(values, PODS, container), MISSING, &["warning pod.yaml", lacks, witness]);
        assert_none(&chart(values, LEASES, container), MISSING);
    }
}

#[test]
fn an_election_that_is_off_needs_nothing() {
    for container in [
        "args: [--leader-elect, --leader-elect=false]",
        "env: [{name: DISABLE_LEADER_ELECTION, value: \"true\"}]",
        "args: [--leader-election-namespace=locks]",
    ] {
        assert_none(&chart("", PODS, container), MISSING);
    }
}

#[test]
fn the_lock_is_where_and_what_the_flags_say() {
    let moved = chart(
        "home: default",
        LEASES,
        "args: [--leader-election-namespace, \"{{ .Values.home }}\"]",
    );
    assert_one(&moved, MISSING, &["warning", "in namespace my-home"]);
    let old =
        chart("", LEASES, "args: [--leader-elect, --leader-elect-resource-lock=configmapsleases]");
    assert_one(&old, MISSING, &["warning", "on configmaps"]);
    let maps = r#"{apiGroups: [""], resources: [configmaps], verbs: [get, create, update]}"#;
    assert_one(&chart("", maps, "args: [--leader-elect]"), MISSING, &["note"]);
}

#[test]
fn rbac_that_the_user_turns_off_is_no_finding() {
    let chart = chart("rbac: {create: true}", PODS, "args: [--leader-elect]");
    let lock = rbac(LEASES, "{kind: ServiceAccount, name: app}")
        .replace("{name: app}\n", "{name: lock}\n")
        .replace("Role, name: app", "Role, name: lock");
    chart.write(
        "templates/lock.yaml",
        &format!("{{{{- if .Values.rbac.create }}}}\n{lock}{{{{- end }}}}"),
    );
    assert_none(&chart, MISSING);
}

#[test]
fn kubectl_as_the_command_is_certain() {
    let call = "args: [get, pods, {{ if not .Values.all }}web{{ else }}-A{{ end }}]";
    let lacks = "lacks list on pods cluster-wide, which kubectl get needs | --set all=true";
    assert_one(
        &chart("all: false", PODS, &format!("command: [/bin/kubectl]\n{call}")),
        MISSING,
        &["error", lacks],
    );
    assert_one(
        &chart("all: false", PODS, &format!("image: example.invalid/kubectl:1\n{call}")),
        MISSING,
        &["warning", lacks],
    );
}

#[test]
fn a_mounted_script_counts_if_the_container_runs_it() {
    let switches =
        String::from_iter((0..12).map(|it| {
            format!("    {{{{- if .Values.s{it} }}}}\n    echo {it}\n    {{{{- end }}}}\n")
        }));
    let values = String::from_iter((0..12).map(|it| format!("s{it}: false\n")));
    let scripts = format!(
        "apiVersion: v1\nkind: ConfigMap\nmetadata: {{name: scripts}}\ndata:\n  tidy.sh: |\n    kubectl get pod web\n    \
         timeout 5 kubectl delete pod web\n{switches}"
    );
    for (command, is_run) in [("[sh, /scripts/tidy.sh]", true), ("[sh, /scripts/untidy.sh]", false)]
    {
        let chart = chart(&values, PODS, &format!("command: {command}"));
        chart.write("templates/scripts.yaml", &scripts);
        match is_run {
            true => assert_one(
                &chart,
                MISSING,
                &["warning scripts.yaml:7", "lacks delete on pods named web"],
            ),
            false => assert_none(&chart, MISSING),
        }
    }
}

#[test]
fn a_script_that_cannot_be_read_is_undecided() {
    let chart = chart("", PODS, "command: [sh, -c, \"kubectl delete pod 'web\"]");
    assert_none(&chart, MISSING);
    assert_eq!(report(&chart, &[])["undecided"][0]["line"], 9);
}

#[test]
fn a_fault_outside_the_default_namespace_needs_no_flag() {
    let chart = chart("", PODS, "image: app");
    chart.write(
        "templates/rbac.yaml",
        &rbac(PODS, "{kind: ServiceAccount, name: app, namespace: default}"),
    );
    assert_one(&chart, "subject-mismatch", &["error", "| --namespace my-namespace"]);
}

#[test]
fn a_subject_of_the_wrong_kind_is_found() {
    let chart = chart("", PODS, "image: app");
    for (subject, meant) in [
        ("User, name: app", "ServiceAccount"),
        ("User, name: \"system:serviceaccounts:a\"", "Group"),
    ] {
        chart.write("templates/rbac.yaml", &rbac(PODS, &format!("{{kind: {subject}}}")));
        assert_one(&chart, "subject-mismatch", &["error", &format!("the name of a {meant}")]);
    }
}

#[test]
fn an_account_under_the_wrong_switch_is_missing() {
    let chart = chart("rbac: {create: true}\nserviceAccount: {create: true}", PODS, "image: app");
    let all = format!(
        "{{{{- if .Values.rbac.create }}}}\n{ACCOUNT}---\n{}{{{{- end }}}}",
        rbac(PODS, "{kind: ServiceAccount, name: app}")
    );
    chart.write("templates/account.yaml", "");
    chart.write("templates/rbac.yaml", &all);
    assert_one(&chart, "missing-service-account", &["| --set rbac.create=false"]);
}

#[test]
fn a_list_of_namespaces_is_tried_with_the_releases_own() {
    let chart = chart("watched: []", PODS, "image: app");
    let more = format!(
        "{{{{- range .Values.watched }}}}\n---\n{HEAD}\nkind: Role\nmetadata: {{name: app, namespace: {{{{ . }}}}}}\n{{{{- end }}}}"
    );
    chart.write("templates/more.yaml", &more);
    assert_one(&chart, "duplicate-object", &["error", "watched={default}"]);
}

#[test]
fn crossed_groups_warn_only_where_they_are_the_one_obstacle() {
    let crossed =
        |resources| format!(r#"{{apiGroups: ["", apps], resources: [{resources}], verbs: [get]}}"#);
    let parts = ["warning", "pods.apps, deployments in the core group"];
    assert_one(&chart("", &crossed("pods, deployments"), "image: app"), "unknown-resource", &parts);
    assert_one(
        &chart("", &crossed("podtemplates, deployments"), "image: app"),
        "unknown-resource",
        &["note"],
    );
}

#[test]
fn an_informer_is_only_feared_where_the_names_are_optional() {
    let named =
        |names| format!(r#"{{apiGroups: [""], resources: [pods], verbs: [list, watch], {names}}}"#);
    let optional = named("{{ with .Values.only }}resourceNames: {{ toJson . }}{{ end }}");
    assert_one(
        &chart("only: []", &optional, "image: app"),
        "ineffective-resource-names",
        &["warning", "only="],
    );
    assert_one(
        &chart("", &named("resourceNames: [web]"), "image: app"),
        "ineffective-resource-names",
        &["note"],
    );
}

#[test]
fn a_chart_that_is_one_to_a_cluster_gets_a_note() {
    let chart = TempChart::new(&[
        ("templates/account.yaml", &ACCOUNT.replace("app", "{{ .Release.Name }}")),
        ("templates/role.yaml", &format!("{HEAD}\nkind: ClusterRole\nmetadata: {{name: reader}}")),
    ]);
    assert_one(
        &chart,
        "release-collision",
        &["warning", "any other release also makes ClusterRole reader"],
    );
    chart.write(
        "templates/api.yaml",
        "apiVersion: apiregistration.k8s.io/v1\nkind: APIService\nmetadata: {name: v1.example.com}",
    );
    assert_one(&chart, "release-collision", &["note"]);
}

#[test]
fn needs_and_tokens_are_seen_in_values_and_helpers() {
    let printed =
        chart("args: [--leader-elect]", PODS, "args: {{- toYaml .Values.args | nindent 6 }}");
    assert_one(&printed, MISSING, &["leases"]);

    let helper = "{{- define \"args\" }}\n- --v=2\n{{- if .Values.elect }}\n- --leader-elect\n{{- end }}{{ end }}";
    let included = chart("elect: false", PODS, "args: {{- include \"args\" . | nindent 6 }}");
    included.write("templates/_args.tpl", helper);
    assert_one(&included, MISSING, &["leases", "elect=true"]);

    let pod = "apiVersion: v1\nkind: Pod\nmetadata: {name: app}\nspec:\n  serviceAccountName: app\n  \
               automountServiceAccountToken: false\n  volumes: {{- toYaml .Values.volumes | nindent 4 }}\n";
    let volumes =
        "volumes: [{name: token, projected: {sources: [{serviceAccountToken: {path: token}}]}}]";
    let projected = chart(volumes, PODS, "");
    projected.write("templates/pod.yaml", pod);
    assert_none(&projected, "token-not-mounted");
    projected.write("values.yaml", "volumes: []");
    assert_one(&projected, "token-not-mounted", &["warning"]);
}

#[test]
fn what_only_looks_like_a_need_is_none() {
    for container in [
        "args: [--leader-elect, --kubeconfig=/etc/other]",
        "args: [--leader-elect]\nenv: [{name: KUBECONFIG, value: /etc/other}]",
        "env: [{name: UNCLEAN_LEADER_ELECTION_ENABLED, value: \"true\"}]",
    ] {
        assert_none(&chart("", PODS, container), MISSING);
    }
    let any_words = "command: [sh, -c, 'kubectl get pods \"$@\"']";
    assert_one(&chart("", &PODS.replace("get", "list"), any_words), MISSING, &["note"]);
}

#[test]
fn findings_in_two_namespaces_are_both_confirmed() {
    let chart = chart("", PODS, "command: [kubectl, delete, pod, one]");
    let subject = "{kind: ServiceAccount, name: app, namespace: default}";
    chart.write("templates/rbac.yaml", &rbac(PODS, subject));
    assert_one(&chart, MISSING, &["error"]);
    assert_one(&chart, "subject-mismatch", &["--namespace"]);
}

#[test]
fn a_script_that_tests_the_granting_value_gets_a_note() {
    let rule = "{apiGroups: [\"\"], resources: [pods], verbs: [get{{ if .Values.tidy }}, delete{{ end }}]}";
    for (test, severity) in [("{{ .Values.tidy }}", "note"), ("$HOME", "warning")] {
        let container =
            format!("command: [sh, -c, 'if [ {test} = true ]; then kubectl delete pod old; fi']");
        assert_one(&chart("tidy: false", rule, &container), MISSING, &[severity]);
    }
}

#[test]
fn a_workload_that_the_defaults_leave_unbound_lacks_what_it_needs() {
    let chart = chart("metrics: false", PODS, "command: [kubectl, get, pod, one]");
    let own = rbac(PODS, "{kind: ServiceAccount, name: app}");
    chart
        .write("templates/rbac.yaml", &format!("{{{{ if .Values.metrics }}}}\n{own}{{{{ end }}}}"));
    assert_one(&chart, MISSING, &["lacks get on pods"]);
}

/// Makes each object a hook of this phase.
fn as_hooks(manifests: &str, annotations: &str) -> String {
    let metadata = format!("metadata: {{name: app, annotations: {{helm.sh/hook: {annotations}}}}}");
    manifests.replace("metadata: {name: app}", &metadata)
}

const EARLY: &str = "pre-install, helm.sh/hook-weight: \"-1\"";
const CALLING: &str = "apiVersion: v1\nkind: Pod\nmetadata: {name: app}\nspec:\n  serviceAccountName: app\n  \
                       containers: [{name: main, command: [kubectl, get, pod, one]}]\n";

#[test]
fn a_hook_needs_the_role_that_allows_its_call_in_time() {
    let chart = chart("", PODS, "");
    let other = rbac(LEASES, "{kind: ServiceAccount, name: app}");
    let early = as_hooks(&other, EARLY).replace("{name: app", "{name: early");
    chart.write("templates/early.yaml", &early.replace("Role, name: app", "Role, name: early"));
    chart.write("templates/account.yaml", &as_hooks(ACCOUNT, EARLY));
    chart.write("templates/pod.yaml", &as_hooks(CALLING, "pre-install"));
    assert_one(&chart, "hook-order", &["error", "needs RoleBinding default/app"]);
}

#[test]
fn a_hook_that_only_an_upgrade_renders_does_not_run_at_an_install() {
    let chart = chart("", PODS, "");
    let hook = as_hooks(CALLING, "\"pre-install,pre-upgrade\"");
    chart.write(
        "templates/pod.yaml",
        &format!("{{{{ if .Release.IsUpgrade }}}}\n{hook}{{{{ end }}}}"),
    );
    assert_none(&chart, "hook-order");
    chart.write(
        "templates/pod.yaml",
        &format!("{{{{ if .Release.IsInstall }}}}\n{hook}{{{{ end }}}}"),
    );
    assert_one(&chart, "hook-order", &["pre-install"]);
}

#[test]
fn an_ordinary_workload_outlives_a_hook_that_goes_on_success() {
    let chart = chart("", PODS, "");
    chart.write("templates/account.yaml", &as_hooks(ACCOUNT, EARLY));
    assert_none(&chart, "hook-order");
    let brief = format!("{EARLY}, helm.sh/hook-delete-policy: hook-succeeded");
    chart.write("templates/account.yaml", &as_hooks(ACCOUNT, &brief));
    assert_one(&chart, "hook-order", &["error pod.yaml", "deletes on success"]);
}

#[test]
fn a_collision_goes_by_what_is_rendered() {
    let role = |metadata: &str| {
        let role = format!("{HEAD}\nkind: ClusterRole\nmetadata:\n  {metadata}\nrules: [{PODS}]\n");
        TempChart::new(&[("values.yaml", "local: false"), ("templates/role.yaml", &role)])
    };
    assert_one(&role("name: default-reader"), "release-collision", &["any other release"]);
    let placed =
        "name: {{ .Release.Name }}\n{{- if .Values.local }}\n  namespace: apps\n{{- end }}";
    assert_one(&role(placed), "release-collision", &["note"]);
}
