//! What the permissions do not tell, as reports for people say it.

use permatrix_analysis::analyze::{ChartAnalysis, DefaultsFailure};
use serde::Serialize;

use super::shell::shell_line;
use super::terminal::{Terminal, Tone};

/// What the permissions do not tell, in words: a title, and rows of a thing and what there is to say of it.
#[derive(Serialize)]
pub struct Caveat {
    title: &'static str,
    rows: Vec<(String, String)>,
    /// The last row is these arguments.
    #[serde(skip)]
    args: Vec<String>,
}

impl Caveat {
    pub fn all(analysis: &ChartAnalysis<'_>) -> Vec<Caveat> {
        let (mut failing, mut assumed) = (Vec::new(), Vec::new());
        if let Some(DefaultsFailure { location, message, args }) = analysis.defaults_failure() {
            let place = location.map_or("values".into(), |location| location.to_string());
            failing.push((place, message.split_whitespace().collect::<Vec<_>>().join(" ")));
            failing.extend(
                (!args.is_empty()).then(|| ("\"default\" assumes".into(), shell_line(&args))),
            );
            assumed = args;
        }
        let open = analysis
            .open_inputs()
            .map(|input| (input.path.to_string(), analysis.model.locate(input.site).to_string()));
        let outside =
            analysis.outside_roles().into_iter().map(|it| (it.role, it.location.to_string()));
        let mut earlier = None;
        let undecided = analysis.undecided().into_iter().map(|it| {
            let repeats = earlier.replace(it.reason.clone()).is_some_and(|last| last == it.reason);
            (it.location.to_string(), if repeats { "the same".into() } else { it.reason })
        });
        let unread = analysis.unread.iter().map(|it| (it.location.to_string(), it.to_string()));
        let failure_title = match analysis.model.failure_at(&analysis.usual) {
            Some(_) => {
                "The chart does not render at its defaults, nor with any values that were tried"
            }
            None => "The chart does not render at its defaults",
        };
        let caveats = [
            (failure_title, failing),
            ("Open inputs, which can grant whatever users put in them", open.collect()),
            (
                "Bound where the chart does not define them, so their rules are unknown",
                outside.collect(),
            ),
            (
                "Undecided, so the conditions may be too wide or permissions missing",
                undecided.collect(),
            ),
            ("Unread, so permissions may be missing", unread.collect()),
        ];
        let caveats = caveats.into_iter().filter(|(_, rows)| !rows.is_empty());
        caveats
            .map(|(title, rows)| Caveat { title, rows, args: std::mem::take(&mut assumed) })
            .collect()
    }

    pub fn print(&self, terminal: &mut Terminal) {
        use Tone::{Plain, Strong};
        terminal.gap();
        terminal.line(Strong.on(self.title));
        let mut rows: Vec<_> = self.rows.iter().map(|(it, note)| (it, Plain.on(note))).collect();
        match rows.last_mut().filter(|_| !self.args.is_empty()) {
            Some((_, last)) => {
                *last = Plain.on("").with_command(&self.args);
                terminal.fields(rows);
            }
            None => {
                terminal.table(&[], rows.into_iter().map(|(it, note)| vec![Plain.on(it), note]))
            }
        }
    }
}
