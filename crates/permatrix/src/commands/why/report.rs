use super::statement::{MAX_EXCERPTS, Statement, print_excerpts};

use permatrix_analysis::analyze::ChartAnalysis;
use permatrix_analysis::caveats::{DefaultsFailure, UndecidedLine};
use permatrix_analysis::unread::Unread;
use permatrix_analysis::why::{Explanation, Granted};
use permatrix_explore::{Reproduction, ValuesPath};
use permatrix_rbac::{Permission, qualified};
use serde::Serialize;
use serde_json::json;

use crate::error::Result;
use crate::output;
use crate::output::{Caveat, Report, Terminal, Tone};

pub(super) struct WhyReport<'a> {
    pub analysis: &'a ChartAnalysis<'a>,
    pub answer: Explanation,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct WhyData<'a> {
    #[serde(flatten)]
    answer: &'a Explanation,
    defaults_fail: Option<DefaultsFailure>,
    open_inputs: Vec<&'a ValuesPath>,
    undecided: Vec<UndecidedLine>,
    unread: &'a [Unread],
}

fn written(held: &Permission) -> String {
    let resource = || {
        qualified(held.api_group.as_deref().unwrap_or(""), held.resource.as_deref().unwrap_or(""))
    };
    let target = held.non_resource_url.as_deref().map_or_else(resource, str::to_owned);
    let name = held.resource_name.iter().map(|name| format!(" named {name}"));
    let role = held.builtin_role.iter().map(|role| format!(", through the built-in role {role}"));
    let details: String = name.chain(role).collect();
    format!("{}: {} {target}{details}", held.subject.in_scope(&held.namespace), held.verb)
}

impl WhyReport<'_> {
    fn headline(&self) -> String {
        let question = format!("{} {}", self.answer.verb, self.answer.resources.join(" or "));
        match self.answer.grants.is_empty() {
            true if !self.answer.colliding.is_empty() => {
                format!("Only names that collide let anyone {question}.")
            }
            true if !self.analysis.model.undecided.is_empty() => {
                format!(
                    "No rule was found that allows {question}, but part of the chart is undecided."
                )
            }
            true if !self.analysis.unread.is_empty() => {
                format!("No rule was found that allows {question}, but something is unread.")
            }
            true => format!("No rule of the chart allows {question}, under any values."),
            false => question,
        }
    }

    fn facts(&self) -> Vec<Statement> {
        let flags = [
            Statement::flags("turn on", &self.answer.turn_on),
            Statement::flags("turn off", &self.answer.turn_off),
        ];
        let facts = [Statement::when(&self.answer.verdict)].into_iter().chain(flags);
        facts.filter(|_| !self.answer.grants.is_empty()).collect()
    }

    /// What a grant adds to the answer as a whole.
    fn facts_of(&self, granted: &Granted) -> Vec<Statement> {
        let is_usual =
            matches!(&granted.turn_on, Reproduction::Replayed { args } if args.is_empty());
        let on = (!is_usual).then(|| Statement::flags("turn on", &granted.turn_on));
        let facts = [Statement::when(&granted.verdict)].into_iter().chain(on);
        facts.filter(|_| self.answer.grants.len() > 1).collect()
    }
}

impl Report for WhyReport<'_> {
    fn data(&self) -> impl Serialize {
        WhyData {
            answer: &self.answer,
            defaults_fail: self.analysis.defaults_failure(),
            open_inputs: self.analysis.open_inputs().map(|input| &input.path).collect(),
            undecided: self.analysis.undecided(),
            unread: &self.analysis.unread,
        }
    }

    fn terminal(&self, terminal: &mut Terminal) {
        terminal.line(Tone::Strong.on(self.headline()));
        self.facts().iter().for_each(|fact| fact.print(terminal));
        let mut shown = Vec::new();
        for granted in &self.answer.grants {
            terminal.gap();
            terminal.line(Tone::Strong.on(written(&granted.permission)));
            self.facts_of(granted).iter().for_each(|fact| fact.print(terminal));
            for trace in &granted.ways {
                let way = (&trace.rule, &trace.binding);
                if shown.len() < MAX_EXCERPTS && !shown.contains(&way) {
                    shown.push(way);
                    print_excerpts(&self.analysis.model.sources, &trace.lines, terminal);
                } else {
                    let bound = trace.binding.iter().map(|at| format!(", bound at {at}"));
                    let code = trace.rule.to_string() + &bound.collect::<String>();
                    Statement::plain("rule", code).print(terminal);
                }
            }
        }
        Caveat::all(self.analysis).iter().for_each(|caveat| caveat.print(terminal));
        if let Some(pointer) = output::collisions_left_out(&self.answer.colliding) {
            terminal.gap();
            terminal.line(Tone::Plain.on(pointer));
        }
    }

    fn markdown(&self) -> Result<String> {
        let answer = &self.answer;
        let grant = |granted: &Granted| {
            let (heading, facts) = (written(&granted.permission), self.facts_of(granted));
            json!({"heading": heading, "facts": facts, "ways": granted.ways})
        };
        let context = json!({
            "headline": self.headline(),
            "facts": self.facts(),
            "grants": answer.grants.iter().map(grant).collect::<Vec<_>>(),
            "caveats": Caveat::all(self.analysis),
            "collisions": output::collisions_left_out(&answer.colliding),
        });
        let template = concat!(
            include_str!("../../../templates/caveats.md.jinja"),
            include_str!("../../../templates/why.md.jinja")
        );
        output::markdown(template, context)
    }
}
