//! Small random charts over a few known values.

use fastrand::Rng;

pub const SWITCHES: [&str; 3] = ["a", "b", "nested.c"];
pub const MODES: [&str; 3] = ["one", "two", "three"];
pub const ITEMS: [&str; 2] = ["p", "q"];

pub struct Generator {
    rng: Rng,
    helpers: Vec<String>,
}

impl Generator {
    pub fn new(seed: u64) -> Generator {
        Generator { rng: Rng::with_seed(seed), helpers: Vec::new() }
    }

    fn pick(&mut self, options: &[&'static str]) -> &'static str {
        options[self.rng.usize(..options.len())]
    }

    fn helper(&mut self, body: &str) -> String {
        let name = format!("helper{}", self.helpers.len());
        self.helpers.push(format!("{{{{- define {name:?} -}}}}{body}{{{{- end -}}}}\n"));
        format!("include {name:?} $")
    }

    fn test(&mut self, depth: u32) -> String {
        let (switch, mode, item) = (self.pick(&SWITCHES), self.pick(&MODES), self.pick(&ITEMS));
        match self.rng.u32(..if depth == 0 { 9 } else { 15 }) {
            0 | 1 => format!("$.Values.{switch}"),
            2 => format!("(eq $.Values.mode {mode:?})"),
            3 => format!("(ne ($.Values.mode | default \"one\" | lower) {mode:?})"),
            4 => format!("(has {item:?} $.Values.list)"),
            5 => format!("(eq (toString $.Values.{switch}) \"false\")"),
            6 => "$.Values.shared.flag".into(),
            7 => "(hasKey $.Subcharts \"sub\")".into(),
            8 => format!("(has $.Values.mode (list {mode:?} \"two\"))"),
            9 => format!("(not {})", self.test(depth - 1)),
            10 => format!("(and {} {})", self.test(depth - 1), self.test(depth - 1)),
            11 => format!("(or {} {})", self.test(depth - 1), self.test(depth - 1)),
            12 => {
                let body = format!("{{{{ if {} }}}}\n yes\n{{{{ end }}}}", self.test(depth - 1));
                format!("(eq ({} | trim) \"yes\")", self.helper(&body))
            }
            13 => {
                let format = self.pick(&["Yaml", "Json"]);
                let body = format!("{{{{ dict \"it\" {} | to{format} }}}}", self.test(depth - 1));
                format!("({} | from{format}).it", self.helper(&body))
            }
            _ => format!(
                "(mergeOverwrite (dict \"c\" {}) (deepCopy $.Values.nested)).c",
                self.test(depth - 1)
            ),
        }
    }

    fn rules(&mut self, depth: u32) -> String {
        (0..self.rng.u32(1..4)).map(|_| self.rule(depth)).collect()
    }

    fn rule(&mut self, depth: u32) -> String {
        let (resource, verb) =
            (self.pick(&["pods", "secrets", "nodes"]), self.pick(&["get", "list", "watch"]));
        let rule = |resources: &str, verbs: &str| {
            format!("\n- apiGroups: [\"\"]\n  resources: {resources}\n  verbs: {verbs}")
        };
        let (test, other) = (self.test(2), self.test(1));
        match self.rng.u32(..if depth == 0 { 5 } else { 13 }) {
            0 => rule(&format!("[{resource}]"), &format!("[{verb}]")),
            1 => rule(
                &format!("[{resource}]"),
                &format!("[get{{{{ if {test} }}}}, patch{{{{ end }}}}]"),
            ),
            2 => rule(
                &format!("[{{{{ ternary \"jobs\" {resource:?} (not {test}) }}}}]"),
                &format!("[{verb}]"),
            ),
            3 => {
                let grow = |test: &str, verb: &str| {
                    format!("{{{{- if {test} }}}}{{{{ $v = append $v {verb:?} }}}}{{{{ end }}}}")
                };
                let print = self.pick(&[
                    "toJson $v",
                    "toYaml (uniq $v) | nindent 2",
                    "without $v \"delete\" | sortAlpha | toJson",
                ]);
                let verbs = rule(&format!("[{resource}]"), &format!("{{{{ {print} }}}}"));
                format!(
                    "{{{{- $v := list \"get\" }}}}{}{}{verbs}",
                    grow(&test, verb),
                    grow(&other, "delete")
                )
            }
            4 => {
                rule(&format!("[{resource}]"), "[get]")
                    + &format!("\n  resourceNames:{{{{ if {test} }}}}\n  - only{{{{ end }}}}")
            }
            5 | 6 => format!("{{{{- if {test} }}}}{}{{{{- end }}}}", self.rules(depth - 1)),
            7 => {
                let (first, second) = (self.rules(depth - 1), self.rules(depth - 1));
                format!(
                    "{{{{- if {test} }}}}{first}{{{{- else if {other} }}}}{second}{{{{- end }}}}"
                )
            }
            8 => {
                let (item, exit) = (self.pick(&ITEMS), self.pick(&["continue", "break"]));
                let leave = format!(
                    "{{{{- if and (eq . {item:?}) {test} }}}}{{{{ {exit} }}}}{{{{ end }}}}"
                );
                let list = format!("list {:?} {:?}", ITEMS[0], ITEMS[1]);
                format!(
                    "{{{{- range {list} }}}}{leave}{{{{- if has . $.Values.list }}}}{}{{{{- end }}}}{{{{- end }}}}",
                    rule("[of-{{ . }}]", "[get]")
                )
            }
            9 => {
                let body = format!("{{{{ \"\" }}}}{}", self.rules(depth - 1));
                format!("{{{{- {} | trim | nindent 0 }}}}", self.helper(&body))
            }
            10 => format!(
                "{{{{- if {test} }}}}{{{{ $_ := set $.Values.shared \"flag\" {other} }}}}{{{{ end }}}}"
            ),
            11 => format!("{{{{- if and {test} {other} }}}}{{{{ fail \"no\" }}}}{{{{ end }}}}"),
            _ => {
                let item = self.pick(&ITEMS);
                format!(
                    "{{{{- range $.Values.list }}}}{{{{- if eq . {item:?} }}}}{}{{{{- end }}}}{{{{- end }}}}",
                    self.rules(depth - 1)
                )
            }
        }
    }

    pub fn chart(mut self) -> Vec<(&'static str, String)> {
        const RBAC: &str = "apiVersion: rbac.authorization.k8s.io/v1";
        let kind = format!("{{{{ if {} }}}}Cluster{{{{ end }}}}Role", self.test(1));
        let role =
            format!("{RBAC}\nkind: {kind}\nmetadata:\n  name: role\nrules:{}\n", self.rules(2));
        let account = format!("{{{{ {} | not | ternary \"first\" \"second\" }}}}", self.test(1));
        let binding = format!(
            "{{{{- if {} }}}}\n{RBAC}\nkind: {kind}Binding\nmetadata:\n  name: binding\nroleRef:\n  kind: {kind}\n  name: role\n\
             subjects:\n- kind: ServiceAccount\n  name: {account}\n  namespace: apps\n{{{{- end }}}}\n",
            self.test(1)
        );
        // This file holds no RBAC, runs first, and changes what the others read.
        let settings = format!(
            "apiVersion: v1\nkind: ConfigMap\n{{{{- if {} }}}}{{{{ $_ := set $.Values.shared \"flag\" true }}}}{{{{ end }}}}\n",
            self.test(1)
        );
        let [a, b, c, sub] = [(); 4].map(|()| self.rng.bool());
        let (mode, list) = (self.pick(&MODES), self.pick(&["", "p", "p, q"]));
        let dependency = "dependencies:\n- {name: sub, version: 1.0.0, condition: sub.enabled}\n";
        let subchart_role = "kind: Role\nmetadata: {name: sub}\nrules:\n- {apiGroups: [''], resources: [events], verbs: [create]}\n";
        vec![
            ("Chart.yaml", format!("{}{dependency}", super::CHART)),
            (
                "values.yaml",
                format!(
                    "{{a: {a}, b: {b}, nested: {{c: {c}}}, mode: {mode}, list: [{list}], shared: {{other: 1}}}}"
                ),
            ),
            ("templates/role.yaml", role),
            ("templates/binding.yaml", binding),
            ("templates/settings.yaml", settings),
            ("templates/_helpers.tpl", self.helpers.concat()),
            ("charts/sub/Chart.yaml", "apiVersion: v2\nname: sub\nversion: 1.0.0\n".into()),
            ("charts/sub/values.yaml", format!("enabled: {sub}\n")),
            ("charts/sub/templates/role.yaml", format!("{RBAC}\n{subchart_role}")),
        ]
    }
}
