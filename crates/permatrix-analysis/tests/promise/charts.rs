//! Small charts whose rules, subjects and objects stand behind guards. All their names are literal.

use serde_json::{Value as Json, json};

use crate::case::Case;
use crate::piece::Piece;
use crate::piece::Sort::{self, *};
use crate::values::Dice;

const RESOURCES: &str = "pods|secrets|nodes|services|events|endpoints|configmaps|namespaces";
const HEAD: &str = "\n---\napiVersion: rbac.authorization.k8s.io/v1";

/// Makes what a guard surrounds.
type Body<'a> = &'a dyn Fn(&mut Generator) -> Piece;

pub struct Generator {
    pub dice: Dice,
    pub defaults: Json,
    pub value_sets: Vec<Json>,
    /// The variables that an expression can use here.
    pub scope: Vec<(String, Sort)>,
    pub has_open_inputs: bool,
    /// The folder of the chart or subchart that is being written.
    folder: &'static str,
    names: usize,
}

impl Generator {
    pub fn new(seed: u64) -> Generator {
        let mut dice = Dice::new(seed);
        let defaults = dice.defaults();
        let value_sets = [json!({})].into_iter().chain((1..12).map(|_| dice.user_values()));
        let (value_sets, scope) = (value_sets.collect(), Vec::new());
        Generator { dice, defaults, value_sets, scope, has_open_inputs: true, folder: "", names: 0 }
    }

    pub fn chart(&mut self) -> Case {
        let mut documents = json!({"values.yaml": self.defaults});
        let mut value_sets = self.value_sets.clone();
        let mut files = vec![self.rbac_file()];
        if self.dice.percent(20) {
            let refusal = self.refusal();
            files.push(Piece::in_file("templates/validate.yaml", "@", refusal));
        }
        if self.dice.percent(20) {
            documents["values.schema.json"] = self.dice.schema();
        }
        if self.dice.percent(20) {
            self.folder = "charts/sub/";
            files.push(self.rbac_file());
            self.folder = "";
            documents["charts/sub/values.yaml"] = self.dice.defaults();
            documents["charts/sub/values.yaml"]["global"] = self.defaults["global"].clone();
            documents["charts/sub/values.yaml"]["enabled"] = self.dice.value(Bool);
            for values in &mut value_sets[1..] {
                values["sub"] = self.dice.pick(&self.value_sets);
                let switch = [json!(true), json!(true), json!(false), Json::Null, json!("no")];
                values["sub"]["enabled"] = self.dice.pick(&switch);
                share_globals(values);
            }
        }
        let templates = Piece::new(Verbatim, "@".repeat(files.len()), files);
        Case { templates, documents, new_defaults: Json::Null, value_sets }
    }

    fn name(&mut self, stem: &str) -> String {
        self.names += 1;
        format!("{stem}{}", self.names)
    }

    fn rbac_file(&mut self) -> Piece {
        let objects = self.sometimes_guarded(25, Objects, &Generator::role);
        Piece::in_file(&format!("{}templates/rbac.yaml", self.folder), "@", objects)
    }

    fn role(&mut self) -> Piece {
        let (kind, name) = (self.dice.among("Role|ClusterRole"), self.name("role"));
        let binding = |this: &mut Generator| {
            let form = format!(
                "{HEAD}\nkind: {kind}Binding\nmetadata: {{name: {}}}\nroleRef: {{apiGroup: \
                 rbac.authorization.k8s.io, kind: {kind}, name: {name}}}\nsubjects:@",
                this.name("binding")
            );
            Piece::new(Objects, form, [this.sometimes_guarded(30, Subjects, &Generator::subject)])
        };
        let mut parts = vec![self.sometimes_guarded(90, Rules, &Generator::rules)];
        parts.extend(self.dice.percent(50).then(|| self.sometimes_guarded(25, Objects, &binding)));
        let holes = "@".repeat(parts.len());
        let form = format!("{HEAD}\nkind: {kind}\nmetadata: {{name: {name}}}\nrules:{holes}");
        Piece::new(Objects, form, parts)
    }

    fn subject(&mut self) -> Piece {
        let name = self.name("account");
        Piece::new(
            Subjects,
            format!("\n- {{kind: ServiceAccount, name: {name}, namespace: a}}"),
            [],
        )
    }

    pub fn rule(&mut self) -> Piece {
        let (resource, verb) = (self.dice.among(RESOURCES), self.dice.among("get|list|delete"));
        let form = format!("\n- {{apiGroups: [''], resources: [{resource}], verbs: [{verb}]}}");
        Piece::new(Rules, form, [])
    }

    fn rules(&mut self) -> Piece {
        let [one, other] = [(); 2].map(|()| self.dice.among(RESOURCES));
        let start = "\n- apiGroups: ['']\n  verbs: [watch]\n  resources:";
        match self.dice.rng.u32(..20) {
            0 | 1 => {
                let item = |this: &mut Generator| {
                    Piece::new(Resources, format!("\n  - {}", this.dice.among(RESOURCES)), [])
                };
                Piece::new(Rules, format!("{start}\n  - {one}@"), [self.guarded(Resources, &item)])
            }
            2 => {
                let form = format!("{start} [{{{{ ternary {one:?} {other:?} @ }}}}]");
                Piece::new(Rules, form, [self.expression(Bool, 2)])
            }
            3 => {
                let stem = self.name("files/");
                let path = format!("{}{stem}-{}", self.folder, self.dice.words[0]);
                let form = format!("\n{{{{- $.Files.Get (print \"{stem}-\" @) }}}}@");
                let content = self.rule();
                Piece::new(Rules, form, [self.input(Word), Piece::in_file(&path, "@", content)])
            }
            4 if self.has_open_inputs => {
                Piece::new(Rules, "\n{{- with $.Values.extraRules }}\n{{ toYaml . }}{{ end }}", [])
            }
            5 => Piece::new(Rules, "@@", [self.refusal(), self.rule()]),
            6..10 => Piece::new(Rules, "@@", [self.rule(), self.guarded(Rules, &Generator::rule)]),
            _ => self.rule(),
        }
    }

    fn refusal(&mut self) -> Piece {
        match self.dice.percent(50) {
            true => self.apply(Effects, "\n{{- $_ := required \"needed\" @ }}", &[Text], 1),
            false => self.apply(Effects, "\n{{- if @ }}{{ fail \"no\" }}{{ end }}", &[Test], 1),
        }
    }

    fn sometimes_guarded(&mut self, percent: u32, sort: Sort, body: Body) -> Piece {
        if self.dice.percent(percent) { self.guarded(sort, body) } else { body(self) }
    }

    pub fn guarded(&mut self, sort: Sort, body: Body) -> Piece {
        // A helper cannot assign to its caller's variables.
        match self.dice.rng.u32(..if sort == Effects { 13 } else { 20 }) {
            0..6 => self.conditional(sort, body),
            6 | 7 => {
                let parts = [self.test(2), body(self), body(self)];
                Piece::new(sort, "\n{{- if @ }}@\n{{- else }}@\n{{- end }}", parts)
            }
            8 => {
                let dot = self.dice.pick(&[Text, List, Map]);
                // The name outlives a `range` or `with` within.
                let name = self.name("$with");
                let form = format!("\n{{{{- with @ }}}}{{{{ {name} := . }}}}@\n{{{{- end }}}}");
                let subject = self.expression(dot, 1);
                Piece::new(sort, form, [subject, self.using(&[(name, dot)], 60, sort, body)])
            }
            9..13 => self.repeated(sort, body),
            13..17 => self.after_assignments(sort, body),
            _ => self.included(sort, body),
        }
    }

    fn conditional(&mut self, sort: Sort, body: Body) -> Piece {
        Piece::new(sort, "\n{{- if @ }}@\n{{- end }}", [self.test(2), body(self)])
    }

    /// The body with more variables, which in so many `percent` a further guard tests.
    fn using(&mut self, more: &[(String, Sort)], percent: u32, sort: Sort, body: Body) -> Piece {
        let before = self.scope.len();
        self.scope.extend_from_slice(more);
        let mut parts = Vec::new();
        if self.dice.percent(percent) {
            // A test that is drawn freely seldom meets a variable's type.
            let uses_one = |test: &Piece| {
                let is_new = |piece: &Piece| more.iter().any(|(name, _)| *name == piece.form);
                test.descendants().into_iter().any(|(_, piece)| is_new(piece))
            };
            parts.extend((0..20).map(|_| self.test(1)).find(uses_one));
        }
        let form = if parts.is_empty() { "@" } else { "\n{{- if @ }}@\n{{- end }}" };
        parts.push(body(self));
        self.scope.truncate(before);
        Piece::new(sort, form, parts)
    }

    fn repeated(&mut self, sort: Sort, body: Body) -> Piece {
        let (key, item) = (self.name("$key"), self.name("$item"));
        let over = self.dice.pick(&[List, List, Map, RecordList, RecordMap]);
        let fields: &[_] = match over {
            List | Map => &[("", Text)],
            _ => &[(".name", Text), (".enabled", Bool), (".port", Int)],
        };
        let mut variables: Vec<_> = fields.iter().map(|it| (item.clone() + it.0, it.1)).collect();
        variables.push((key.clone(), if matches!(over, Map | RecordMap) { Text } else { Int }));
        let form = format!("\n{{{{- range {key}, {item} := @ }}}}@\n{{{{- end }}}}");
        Piece::new(sort, form, [self.expression(over, 1), self.using(&variables, 80, sort, body)])
    }

    fn after_assignments(&mut self, sort: Sort, body: Body) -> Piece {
        let (own, change, arguments) = self.dice.pick(&[
            (Bool, "$v = @", &[Bool][..]),
            (Bool, "$v = not $v", &[]),
            (Text, "$v = @", &[Text]),
            (Text, "$v = print $v @", &[Text]),
            (Int, "$v = add $v @", &[Int]),
            (List, "$v = append $v @", &[Text]),
            (Map, "$_ := set $v @ @", &[Key, Text]),
            (Map, "$_ := merge $v (deepCopy @)", &[Map]),
        ]);
        let name = self.name("$v");
        let change = format!("\n{{{{- {} }}}}", change.replace("$v", &name));
        let changes = self.guarded(Effects, &|this| this.apply(Effects, &change, arguments, 1));
        let form = format!("\n{{{{- {name} := @ }}}}@@");
        let parts = [self.literal(own), changes, self.using(&[(name, own)], 100, sort, body)];
        Piece::new(sort, form, parts)
    }

    fn define(&mut self, name: &str, content: Body) -> Piece {
        let outer = std::mem::take(&mut self.scope);
        let content = content(self);
        self.scope = outer;
        let form = format!("\n{{{{- define {name:?} }}}}@\n{{{{- end }}}}");
        Piece::in_file(&format!("{}templates/_helpers.tpl", self.folder), &form, content)
    }

    fn included(&mut self, sort: Sort, body: Body) -> Piece {
        let name = self.name("helper");
        if self.dice.percent(65) {
            let helper = self.define(&name, &|this| this.conditional(sort, body));
            let action = self.dice.among("include|template");
            return Piece::new(sort, format!("\n{{{{- {action} {name:?} $ }}}}@"), [helper]);
        }
        let mut parts = vec![self.input(Word)];
        for word in std::collections::BTreeSet::from(self.dice.words) {
            let nothing: Body = &|_| Piece::new(sort, "", []);
            let content = if word == self.dice.words[0] { body } else { nothing };
            parts.push(self.define(&format!("{name}.{word}"), content));
        }
        let holes = "@".repeat(parts.len() - 1);
        Piece::new(sort, format!("\n{{{{- include (print \"{name}.\" @) $ }}}}{holes}"), parts)
    }

    pub fn text_from_helper(&mut self) -> Piece {
        let (name, form) = (self.name("helper"), "{{ if @ }}{{ @ }}{{ else }}{{ @ }}{{ end }}");
        let helper = self.define(&name, &|this| this.apply(Verbatim, form, &[Test, Word, Text], 0));
        Piece::new(Text, format!("(include {name:?} $)@"), [helper])
    }
}

/// Conditions give a global one name, so users must not set it apart for one chart: see docs/exactness.md.
fn share_globals(values: &mut Json) {
    values["sub"].as_object_mut().map(|section| section.remove("global"));
    if let Some(Json::Object(globals)) = values.get_mut("global") {
        globals.retain(|_, value| !value.is_null() && !value.is_object());
    }
}
