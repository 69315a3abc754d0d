//! A chart reaches nothing outside itself, and reports give nothing away.

use crate::support::{Run, TempChart, assert_contains, command, permatrix};

const PASSWORD: &str = "Hunter2-xyzzy";
const PASSWORD_IN_BASE64: &str = "SHVudGVyMi14eXp6eQ";

#[test]
fn failures_do_not_quote_what_the_user_passed() {
    for action in [
        r#"fail (printf "weak: %q" .Values.password)"#,
        "fail (toYaml .Values | upper)",
        "required (b64enc .Values.password) nil",
        "semver .Values.password",
        "include .Values.password .",
        r#"print "*" .Values.password"#,
        r#"print "!!int " .Values.password"#,
    ] {
        let chart = TempChart::new(&[("templates/t.yaml", &format!("a: {{{{ {action} }}}}"))]);
        for name in ["list", "analyze", "check", "matrix"] {
            let assignment = format!("password={PASSWORD}");
            let varied: &[&str] = if name == "matrix" { &["--vary", "b=1,2"] } else { &[] };
            let run = permatrix(&[&[name, chart.path(), "--set", &assignment], varied].concat());
            let said = [run.stdout, run.stderr].concat();
            assert_contains(&said, "templates/t.yaml");
            let is_leaked =
                said.to_lowercase().contains("xyzzy") || said.contains(PASSWORD_IN_BASE64);
            assert!(!is_leaked, "{name}: {said}");
        }
    }
}

#[test]
fn a_failure_keeps_the_words_of_its_template() {
    let template = r#"{{ fail (print "mode must be single, not " .Values.mode) }}"#;
    let chart = TempChart::new(&[("templates/t.yaml", template)]);
    let refusal = permatrix(&["list", chart.path(), "--set", "mode=dual,other=single"]).refusal();
    assert_contains(&refusal, "mode must be single, not ***");
}

#[test]
fn templates_see_no_environment_and_no_network() {
    for function in ["env", "expandenv"] {
        let chart = TempChart::new(&[("templates/t.yaml", &format!("{{{{ {function} `A` }}}}"))]);
        let run = Run::of(command(&["render", chart.path()]).env("A", "b"));
        assert_contains(&run.refusal(), "not defined");
    }
    let chart = TempChart::new(&[("templates/t.yaml", "a: '{{ getHostByName `localhost` }}'")]);
    assert_contains(&permatrix(&["render", chart.path()]).success(), "a: ''");
}

#[test]
fn a_name_is_no_command_to_a_runner_in_any_format() {
    let manifests = r#"
kind: ClusterRoleBinding
apiVersion: rbac.authorization.k8s.io/v1
metadata: {name: b}
roleRef: {kind: ClusterRole, name: cluster-admin}
subjects: [{kind: User, name: "a\n::error::b ##[error]c"}]
"#;
    let chart = TempChart::new(&[("templates/t.yaml", manifests)]);
    for name in ["list", "analyze", "check"] {
        for format in ["table", "markdown", "json", "yaml"] {
            let report = permatrix(&[name, chart.path(), "--format", format]).stdout;
            assert_contains(&report, "error");
            let is_command =
                |line: &str| line.trim_start().starts_with("::") || line.contains("##[");
            assert!(!report.lines().any(is_command), "{report}");
        }
    }
    let report = permatrix(&["list", chart.path(), "--format", "yaml"]).success();
    let report: serde_json::Value = serde_yaml::from_str(&report).unwrap();
    assert_contains(&report.to_string(), r"a\n::error::b ##[error]c");
}

#[cfg(unix)]
#[test]
fn links_among_manifests_stay_within_the_repository() {
    let tree = TempChart::new(&[("outside/a.yaml", "kind: ConfigMap"), ("repo/in/b.yaml", "{}")]);
    let path = |name: &str| format!("{}/{name}", tree.path());
    for target in ["outside", "outside/a.yaml"] {
        let link = path("repo/in/link.yaml");
        std::os::unix::fs::symlink(path(target), &link).unwrap();
        assert_contains(&permatrix(&["list", &path("repo/in")]).refusal(), "leads outside");
        permatrix(&["list", &path("repo/in"), "--follow-external-symlinks"]).success();
        std::fs::remove_file(link).unwrap();
    }
    tree.write("repo/.git/HEAD", "");
    std::os::unix::fs::symlink(tree.write("repo/c.yaml", "{}"), path("repo/in/link.yaml")).unwrap();
    permatrix(&["list", &path("repo/in")]).success();
}

#[test]
fn a_passed_value_does_not_show_in_the_manifests_of_a_diff() {
    let role = |verb: &str| {
        let text = format!(
            "apiVersion: rbac.authorization.k8s.io/v1\nkind: ClusterRole\nmetadata:\n  name: r\n  \
             annotations: {{key: '{verb}-{{{{ .Values.token }}}}'}}\n\
             rules: [{{apiGroups: [''], resources: [pods], verbs: [{verb}]}}]\n"
        );
        TempChart::new(&[("templates/role.yaml", &text)])
    };
    let (old, new) = (role("get"), role("list"));
    let args = ["diff", old.path(), new.path(), "--show-manifests", "--set", "token=hunter2"];
    let report = permatrix(&args).success();
    assert!(report.contains("- list") && !report.contains("hunter2"), "{report}");
}

#[cfg(unix)]
#[test]
fn files_that_the_loader_skips_lead_no_further_than_others() {
    let outside = TempChart::new(&[]);
    let target = outside.write("token", PASSWORD);
    for (command, link) in [("check", "permatrix.yaml"), ("matrix", "ci/a-values.yaml")] {
        let chart = TempChart::new(&[(".helmignore", "permatrix.yaml\nci/\n"), ("ci/keep", "")]);
        std::os::unix::fs::symlink(&target, format!("{}/{link}", chart.path())).unwrap();
        assert_contains(&permatrix(&[command, chart.path()]).refusal(), "link leads outside");
    }
}
