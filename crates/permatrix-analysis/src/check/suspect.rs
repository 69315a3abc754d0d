//! What a rule hands in.

use permatrix_cond::{Cond, Configuration};
use permatrix_explore::{Choice, Witness};
use permatrix_objects::{Field, Meta, Name, UNDECIDED};
use permatrix_value::Site;
use serde_json::Value as Json;

use super::finding::{Excerpt, Rating, Severity};

/// A fault or risk that no configuration has been shown to have yet.
///
/// The suspects of a rule that share a line and a cause become one finding, of the highest severity
/// that can be shown.
pub(super) struct Suspect<'a> {
    pub severity: Severity,
    pub when: Cond,
    pub site: Site,
    /// Tells findings on one line apart. It is part of the fingerprint, so it holds no line number.
    pub cause: String,
    pub related: Vec<(Site, &'static str)>,
    /// Names depend on the configuration, so the message waits for the witness.
    pub message: Box<dyn Fn(&Configuration) -> String + 'a>,
    /// More to the point than the rule's own.
    pub fix: Option<String>,
    pub diff: Option<String>,
    pub risk: Option<Rating>,
    /// A contract is proven for all values, so that even unlikely ones are a witness.
    pub breaks_contract: bool,
    /// The index among the model's failures, if the fault is that the chart does not render.
    pub failure: Option<usize>,
    /// Choices that prove nothing here, even where a witness only needs them to get past a `required`.
    pub shuns: fn(&Choice) -> bool,
    /// It is about blanked names, which are otherwise no witness.
    pub allows_blanks: bool,
    pub culprit: Option<Culprit<'a>>,
    pub respelling: Option<Respelling>,
}

/// A made-up word that has to be one particular text, although no template tells the two apart.
pub(super) struct Respelling {
    pub word: Name,
    pub text: String,
    /// What the condition lacks.
    pub proviso: String,
}

impl Respelling {
    pub fn applied_to(&self, witness: Witness) -> Witness {
        let [word, text] = [&*self.word, &self.text].map(|it| Json::from(it).to_string());
        let values = Json::from(witness.values.clone()).to_string().replace(&word, &text);
        Witness { values: serde_json::from_str(&values).unwrap_or(witness.values), ..witness }
    }
}

/// Finds the line to change in a witness, where that need not be the suspect's own.
pub(super) struct Culprit<'a> {
    /// What the suspect's own line is called then.
    pub label: &'static str,
    pub find: Locate<'a>,
}

type Locate<'a> = Box<dyn Fn(&Configuration) -> Option<Excerpt> + 'a>;

impl<'a> Suspect<'a> {
    pub fn new(
        severity: Severity,
        when: Cond,
        site: Site,
        message: impl Fn(&Configuration) -> String + 'a,
    ) -> Suspect<'a> {
        let (cause, related, fix, diff, risk, breaks_contract, failure) = Default::default();
        let message = Box::new(message);
        Suspect {
            severity,
            when,
            site,
            cause,
            related,
            message,
            fix,
            risk,
            failure,
            shuns: |_| false,
            allows_blanks: false,
            culprit: None,
            respelling: None,
            diff,
            breaks_contract,
        }
    }

    /// One whose message is the same in every configuration, and serves as its cause.
    pub fn saying(severity: Severity, when: Cond, site: Site, message: String) -> Suspect<'a> {
        let cause = message.clone();
        Suspect::new(severity, when, site, move |_| message.clone()).because(cause)
    }

    pub fn because(self, cause: impl Into<String>) -> Suspect<'a> {
        Suspect { cause: cause.into(), ..self }
    }

    pub fn blaming(
        self,
        label: &'static str,
        find: impl Fn(&Configuration) -> Option<Excerpt> + 'a,
    ) -> Suspect<'a> {
        Suspect { culprit: Some(Culprit { label, find: Box::new(find) }), ..self }
    }

    pub fn see(mut self, site: Site, label: &'static str) -> Suspect<'a> {
        self.related.push((site, label));
        self
    }
}

/// What a string reads in one configuration.
pub(super) fn text<'a>(field: &'a Field, at: &Configuration) -> &'a str {
    let word = field.words.iter().find(|word| word.when.holds(at));
    word.map_or("", |word| if word.is_undecided() { UNDECIDED } else { &word.text })
}

/// `namespace/name`, or the name alone where there is no namespace.
pub(super) fn qualified_name(namespace: &Field, name: &Field, at: &Configuration) -> String {
    match text(namespace, at) {
        "" => text(name, at).to_owned(),
        namespace => format!("{namespace}/{}", text(name, at)),
    }
}

/// `RoleBinding apps/reader`, or `the RoleBinding` if its name was not worked out.
pub(super) fn title(meta: &Meta, at: &Configuration) -> String {
    if text(&meta.name, at) == UNDECIDED {
        return format!("the {}", meta.kind.text);
    }
    format!("{} {}", meta.kind.text, qualified_name(&meta.namespace, &meta.name, at))
}
