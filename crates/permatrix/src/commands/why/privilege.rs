//! The answer for a control of the Pod Security Standards.

use permatrix_analysis::why::{Breach, PrivilegeExplanation};
use permatrix_explore::Reproduction;
use serde::Serialize;
use serde_json::json;

use super::statement::{MAX_EXCERPTS, Statement, print_excerpts};
use crate::error::Result;
use crate::output::{self, Caveat, Report, Terminal, Tone};

fn headline(answer: &PrivilegeExplanation) -> String {
    let (privilege, caveats) = (&answer.privilege, &answer.caveats);
    match answer.breaches.is_empty() {
        true if caveats.undecided.is_empty()
            && caveats.unread.is_empty()
            && !caveats.open_inputs.is_empty() =>
        {
            format!("No workload of the chart breaks {privilege}, unless an open input makes it.")
        }
        true if caveats.undecided.is_empty() && caveats.unread.is_empty() => {
            format!("No workload of the chart breaks {privilege}, under any values.")
        }
        true => format!(
            "No workload was found that breaks {privilege}, but something is undecided or unread."
        ),
        false => format!("breaks {privilege}"),
    }
}

fn facts(answer: &PrivilegeExplanation) -> Vec<Statement> {
    let facts = [
        Statement::when(&answer.verdict),
        Statement::flags("turn on", &answer.turn_on),
        Statement::flags("turn off", &answer.turn_off),
    ];
    facts.into_iter().filter(|_| !answer.breaches.is_empty()).collect()
}

fn facts_of(answer: &PrivilegeExplanation, breach: &Breach) -> Vec<Statement> {
    let is_usual = matches!(&breach.turn_on, Reproduction::Replayed { args } if args.is_empty());
    let on = (!is_usual).then(|| Statement::flags("turn on", &breach.turn_on));
    [Statement::when(&breach.verdict)]
        .into_iter()
        .chain(on)
        .filter(|_| answer.breaches.len() > 1)
        .collect()
}

fn heading(breach: &Breach) -> String {
    format!("{}: {} ({})", breach.workload, breach.control, breach.detail)
}

fn caveats(answer: &PrivilegeExplanation) -> Vec<Caveat> {
    Caveat::worded(&answer.caveats, ("give a pod", "privileges"), [])
}

impl Report for PrivilegeExplanation {
    fn data(&self) -> impl Serialize {
        self
    }

    fn terminal(&self, terminal: &mut Terminal) {
        terminal.line(Tone::Strong.on(headline(self)));
        facts(self).iter().for_each(|fact| fact.print(terminal));
        for (index, breach) in self.breaches.iter().enumerate() {
            terminal.gap();
            terminal.line(Tone::Strong.on(heading(breach)));
            facts_of(self, breach).iter().for_each(|fact| fact.print(terminal));
            if index < MAX_EXCERPTS {
                print_excerpts(&self.sources, &breach.lines, terminal);
            } else {
                let own = breach.lines.iter().filter(|it| it.note.contains(breach.control));
                own.for_each(|it| {
                    Statement::plain("line", it.location.to_string()).print(terminal)
                });
            }
        }
        caveats(self).iter().for_each(|caveat| caveat.print(terminal));
    }

    fn markdown(&self) -> Result<String> {
        let breach = |it: &Breach| json!({"heading": heading(it), "facts": facts_of(self, it), "ways": [{"lines": it.lines}]});
        let context = json!({
            "headline": headline(self),
            "facts": facts(self),
            "grants": Vec::from_iter(self.breaches.iter().map(breach)),
            "caveats": caveats(self),
            "collisions": null,
        });
        let template = concat!(
            include_str!("../../../templates/caveats.md.jinja"),
            include_str!("../../../templates/why.md.jinja")
        );
        output::markdown(template, context)
    }
}
