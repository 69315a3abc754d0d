mod fields;
mod syntax;
mod validation;

use indexmap::IndexMap;
use permatrix_cond::Cond;
use permatrix_objects::Malformation;
use permatrix_value::Site;

use super::Rule;
use crate::check::context::{Context, has_guessed_records, is_guess, is_made_up_document};
use crate::check::finding::Severity;
use crate::check::suspect::Suspect;

pub(crate) const RULE: Rule = Rule {
    id: "invalid-object",
    summary: "The API server would reject an object, or drop part of it",
    explanation: "A role, binding or account has an unknown field, a key twice, a value of the \
        wrong type, a name or label that Kubernetes does not allow, or lacks something that is \
        required, such as a rule's verbs or the namespace of an account in a ClusterRoleBinding. \
        An empty resourceNames list counts too: it is accepted, and allows every name. \
        `lint` judges objects of every kind.",
    fix: "Correct the field. Where a block is conditional, look at its indentation.",
};

struct Defect {
    severity: Severity,
    when: Cond,
    site: Site,
    message: String,
    /// A value has the wrong type or form.
    is_about_form: bool,
}

#[derive(Default)]
struct Defects {
    all: Vec<Defect>,
    /// Nodes of the wrong type. A made-up list or map is no evidence of one.
    misshapen: Vec<Defect>,
    /// Strings of the wrong form. What users can fill in freely is no evidence of one.
    misspelt: Vec<Defect>,
}

impl Defect {
    fn error(when: Cond, site: Site, message: impl Into<String>) -> Defect {
        Defect {
            severity: Severity::Error,
            when,
            site,
            message: message.into(),
            is_about_form: false,
        }
    }

    fn of_form(when: Cond, site: Site, message: impl Into<String>) -> Defect {
        Defect { is_about_form: true, ..Defect::error(when, site, message) }
    }
}

impl Defects {
    fn push(&mut self, defect: Defect) {
        self.all.extend((!defect.when.is_false()).then_some(defect));
    }

    fn add(&mut self, severity: Severity, when: Cond, site: Site, message: impl Into<String>) {
        self.push(Defect { severity, ..Defect::error(when, site, message) });
    }

    fn error(&mut self, when: Cond, site: Site, message: impl Into<String>) {
        self.push(Defect::error(when, site, message));
    }

    fn misshapen(&mut self, defect: Defect) {
        self.misshapen.extend((!defect.when.is_false()).then_some(defect));
    }
}

pub(super) fn find<'a>(context: &'a Context<'a>) -> Vec<Suspect<'a>> {
    let (objects, mut defects) = (&context.model.objects, Defects::default());
    for role in &objects.roles {
        fields::check(&role.meta, &role.node, &mut defects);
        validation::role(context, role, &mut defects);
    }
    for binding in &objects.bindings {
        fields::check(&binding.meta, &binding.node, &mut defects);
        validation::binding(context, binding, &mut defects);
    }
    for account in &objects.service_accounts {
        fields::check(&account.meta, &account.node, &mut defects);
        validation::account(account, &mut defects);
    }
    let malformed = &context.model.facts.malformed;
    let mut misshapen = std::mem::take(&mut defects.misshapen);
    for defect in &mut misshapen {
        let known = malformed.iter().filter(|it| it.site == defect.site);
        defect.when -= Cond::any(known.map(|it| it.when));
    }
    for defect in std::mem::take(&mut defects.misspelt) {
        let when = context
            .space
            .without(defect.when, |axis, _| axis.choices.iter().any(|it| it.is_placeholder));
        defects.push(Defect { when, ..defect });
    }
    let malformed = malformed.iter().map(|it| Defect {
        is_about_form: it.kind == Malformation::WrongType,
        ..Defect::error(it.when, it.site, &it.message)
    });
    for defect in malformed.chain(misshapen) {
        // The shape of a made-up list's items is a guess as well.
        let when =
            context.space.without(defect.when, |_, it| it.is_placeholder && !it.value.is_string());
        defects.push(Defect { when, ..defect });
    }

    // One misplaced block breaks an object in several ways, all under the same condition.
    let mut causes = IndexMap::<_, Vec<Defect>>::new();
    for defect in defects.all {
        let own = (defect.when.is_true()).then_some(defect.site.line);
        causes
            .entry((defect.site.file, defect.when, defect.severity, own))
            .or_default()
            .push(defect);
    }
    causes.into_values().flat_map(|defects| suspects(context, &defects)).collect()
}

fn suspects<'a>(context: &Context, defects: &[Defect]) -> [Suspect<'a>; 2] {
    let first = &defects[0];
    let mut messages: Vec<&str> = defects.iter().map(|defect| &*defect.message).collect();
    messages.dedup();
    let suspect = |severity, when| {
        let message = messages.join("; ");
        let suspect = Suspect::new(severity, when, first.site, move |_| message.clone());
        let suspect = Suspect { shuns: is_made_up_document, ..suspect };
        defects.iter().fold(suspect, |suspect, defect| suspect.see(defect.site, "also here"))
    };
    let is_about_types = defects.iter().any(|defect| defect.is_about_form);
    let likely = context.space.without(first.when, |axis, choice| {
        let is_collection = choice.value.is_array() || choice.value.is_object();
        choice.is_fragment
            || is_guess(axis, choice) && (is_about_types || is_collection)
            || has_guessed_records(choice) && is_about_types
    });
    let certain =
        context.space.without(likely, |axis, it| is_guess(axis, it) || has_guessed_records(it));
    let certain = certain - context.for_want_of_a_value(certain);
    [suspect(first.severity, certain), suspect(Severity::Warning, likely)]
}
