//! What an answer does not tell, as reports for people say it.

use permatrix_analysis::analyze::ChartAnalysis;
use permatrix_analysis::caveats::{Caveats, DefaultsFailure};
use serde::Serialize;

use super::shell::shell_line;
use super::terminal::{Terminal, Tone};

/// What an answer does not tell, in words: a title, and rows of a thing and what there is to say of it.
#[derive(Serialize)]
pub struct Caveat {
    title: String,
    rows: Vec<(String, String)>,
    /// The last row is these arguments.
    #[serde(skip)]
    args: Vec<String>,
}

impl Caveat {
    /// Those of an answer about permissions.
    pub fn all(analysis: &ChartAnalysis<'_>) -> Vec<Caveat> {
        let outside =
            analysis.outside_roles().into_iter().map(|it| (it.role, it.location.to_string()));
        let outside = Caveat::new(
            "Bound where the chart does not define them, so their rules are unknown",
            outside,
        );
        Caveat::worded(&analysis.caveats(), ("grant", "permissions"), [outside])
    }

    /// Those of any answer, with words such as `("grant", "permissions")`. `own` are the question's further ones.
    pub fn worded(
        caveats: &Caveats,
        (verb, facts): (&str, &str),
        own: impl IntoIterator<Item = Caveat>,
    ) -> Vec<Caveat> {
        let open =
            caveats.open_inputs.iter().map(|it| (it.path.to_string(), it.location.to_string()));
        let mut earlier = None;
        let undecided = caveats.undecided.iter().map(|it| {
            let repeats = earlier.replace(&it.reason) == Some(&it.reason);
            (it.location.to_string(), if repeats { "the same".into() } else { it.reason.clone() })
        });
        let unread = caveats.unread.iter().map(|it| (it.location.to_string(), it.to_string()));
        let mut all = Vec::from_iter(
            caveats.defaults_fail.iter().map(|it| Caveat::failing(it, caveats.always_fails)),
        );
        all.push(Caveat::new(
            format!("Open inputs, which can {verb} whatever users put in them"),
            open,
        ));
        all.extend(own);
        all.push(Caveat::new(
            format!("Undecided, so the conditions may be too wide or {facts} missing"),
            undecided,
        ));
        all.push(Caveat::new(format!("Unread, so {facts} may be missing"), unread));
        all.retain(|caveat| !caveat.is_empty());
        all
    }

    pub fn new(
        title: impl Into<String>,
        rows: impl IntoIterator<Item = (String, String)>,
    ) -> Caveat {
        Caveat { title: title.into(), rows: rows.into_iter().collect(), args: Vec::new() }
    }

    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    /// The title, and then each row.
    pub fn lines(&self) -> impl Iterator<Item = String> {
        let rows = self.rows.iter().map(|(thing, note)| format!("- {thing}: {note}"));
        [format!("{}:", self.title)].into_iter().chain(rows)
    }

    /// In a report on several releases.
    pub fn of_release(self, name: &str) -> Caveat {
        Caveat { title: format!("{name}: {}", self.title), ..self }
    }

    fn failing(
        DefaultsFailure { location, message, args }: &DefaultsFailure,
        always: bool,
    ) -> Caveat {
        let title = match always {
            true => {
                "The chart does not render at its defaults, nor with any values that were tried"
            }
            false => "The chart does not render at its defaults",
        };
        let place = location.as_ref().map_or("values".into(), ToString::to_string);
        let failure = (place, message.split_whitespace().collect::<Vec<_>>().join(" "));
        let assumed = (!args.is_empty()).then(|| ("\"default\" assumes".into(), shell_line(args)));
        Caveat { args: args.clone(), ..Caveat::new(title, [failure].into_iter().chain(assumed)) }
    }

    pub fn print(&self, terminal: &mut Terminal) {
        use Tone::{Plain, Strong};
        terminal.gap();
        terminal.line(Strong.on(&self.title));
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
