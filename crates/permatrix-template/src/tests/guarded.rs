//! Rendering for all configurations at once. A snapshot shows each stretch of the output with its condition
//! and its place. Apart from that, each configuration must come out as it does when it is rendered alone.

use permatrix_cond::Configuration;
use permatrix_value::{Cond, Piece, Text, Undecided};

use super::cases::{FILE, assert_snapshots, library};
use super::exact_probe::ExactProbe;
use super::plain;
use super::space::Space;
use crate::machine::{Attention, Machine, RunOptions, RunRecord};
use crate::statement_set::StatementSet;

struct Rendering {
    pieces: Result<Vec<Piece>, Undecided>,
    record: RunRecord,
}

impl Rendering {
    fn new(template: &str, space: &Space, probe: &ExactProbe, attention: &Attention) -> Rendering {
        let library = library(&[template]);
        let mut machine = Machine::new(&library, RunOptions::default(), Some(probe));
        let root = plain::root(space.guarded_values());
        let text: Text = machine.run(&FILE.into(), root, Cond::TRUE, attention).unwrap_or_default();
        Rendering { pieces: text.forced(Cond::TRUE), record: machine.into_record() }
    }

    /// The text or the failure. `None` if it is undecided.
    fn outcome(&self, configuration: &Configuration) -> Option<Result<String, String>> {
        let holds = |when: Cond| when.holds(configuration);
        if self.record.doubts.iter().any(|doubt| holds(doubt.when)) {
            return None;
        }
        if let Some(failure) = self.record.failures.iter().find(|it| holds(it.when)) {
            return Some(Err(plain::describe(failure)));
        }
        Some(Ok(text(self.pieces.as_ref().ok()?.iter().filter(|it| holds(it.when)))))
    }

    fn describe(&self, space: &Space) -> String {
        let mut lines = Vec::new();
        match &self.pieces {
            Ok(pieces) => {
                lines.extend(pieces.chunk_by(|one, next| one.when == next.when).map(|run| {
                    let Piece { when, site, .. } = run[0];
                    let guards = self.record.guards(site.trail);
                    let guards: String =
                        guards.map(|it| format!(", {:?} {}", it.kind, it.site.line)).collect();
                    format!(
                        "[{}] {:?}  (line {}{guards})",
                        space.describe(when),
                        text(run),
                        site.line
                    )
                }))
            }
            Err(why) => lines.push(format!("the text is undecided: {}", why.0)),
        }
        for failure in &self.record.failures {
            lines.push(format!("[{}] {}", space.describe(failure.when), plain::describe(failure)));
        }
        for doubt in &self.record.doubts {
            let when = space.describe(doubt.when);
            lines.push(format!("[{when}] Undecided at line {}: {}", doubt.site.line, doubt.reason));
        }
        lines.join("\n")
    }
}

fn text<'p>(pieces: impl IntoIterator<Item = &'p Piece>) -> String {
    pieces.into_iter().map(|piece| piece.literal().unwrap().text()).collect()
}

#[test]
fn conditions_and_places() {
    assert_snapshots("guarded", |header, case| {
        let (space, probe) = (Space::new(header), ExactProbe { reads_unwatched_files: false });
        let rendering = Rendering::new(case, &space, &probe, &Attention::All);
        for configuration in space.configurations() {
            let Some(outcome) = rendering.outcome(&configuration) else { continue };
            let alone = plain::render(case, space.plain_values(&configuration));
            assert_eq!(
                outcome,
                alone.map_err(|it| plain::describe(&it)),
                "{case}\n{configuration:?}"
            );
        }
        rendering.describe(&space)
    });
}

/// Charts tidy a pod's text this way. Its account must still be found there.
#[test]
fn yaml_that_is_too_costly_to_parse_survives_being_written_out_again() {
    const TEMPLATE: &str = r#"{{ include "pod" . | fromYaml | toYaml }}
{{- define "pod" }}serviceAccountName: runner
first:
{{- range .Values.wanted }}{{ if has . $.Values.allowed }}
key{{ . }}:
{{- end }}{{ end }}
  nested: true
{{- end }}"#;
    // Which key `nested` belongs to is a condition that doubles with each item.
    let items = Vec::from_iter(0..18);
    let space = Space::new(&format!("subsets: {{allowed: {items:?}, wanted: {items:?}}}"));
    let render = |reads_unwatched_files| {
        let unwatched = Attention::Only(StatementSet::default());
        Rendering::new(TEMPLATE, &space, &ExactProbe { reads_unwatched_files }, &unwatched)
    };
    assert!(render(false).pieces.is_err(), "the text must be too costly to parse");

    let rendering = render(true);
    let tidied = |text: String| {
        permatrix_yaml::to_yaml(&permatrix_yaml::parse_value(text.as_bytes()).unwrap()).unwrap()
    };
    for configuration in space.configurations().iter().step_by(10) {
        let alone = plain::render(TEMPLATE, space.plain_values(configuration)).unwrap();
        assert_eq!(tidied(rendering.outcome(configuration).unwrap().unwrap()), tidied(alone));
    }
}
