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

pub(super) const RULE: Rule = Rule {
    id: "invalid-object",
    summary: "The API server would reject an object, or drop part of it",
    explanation: "A role, binding or account has an unknown field, a key twice, a value of the \
        wrong type, a name or label that Kubernetes does not allow, or lacks something that is \
        required, such as a rule's verbs or the namespace of an account in a ClusterRoleBinding. \
        An empty resourceNames list counts too: it is accepted, and allows every name.",
    fix: "Correct the field. Where a block is conditional, look at its indentation.",
};

struct Problem {
    severity: Severity,
    when: Cond,
    site: Site,
    message: String,
    /// A value has the wrong type or form.
    is_about_form: bool,
}

#[derive(Default)]
struct Problems {
    all: Vec<Problem>,
    /// Nodes of the wrong type. A made-up list or map is no evidence of one.
    misshapen: Vec<Problem>,
    /// Strings of the wrong form. What users can fill in freely is no evidence of one.
    misspelt: Vec<Problem>,
}

impl Problem {
    fn error(when: Cond, site: Site, message: impl Into<String>) -> Problem {
        Problem {
            severity: Severity::Error,
            when,
            site,
            message: message.into(),
            is_about_form: false,
        }
    }

    fn of_form(when: Cond, site: Site, message: impl Into<String>) -> Problem {
        Problem { is_about_form: true, ..Problem::error(when, site, message) }
    }
}

impl Problems {
    fn push(&mut self, problem: Problem) {
        self.all.extend((!problem.when.is_false()).then_some(problem));
    }

    fn add(&mut self, severity: Severity, when: Cond, site: Site, message: impl Into<String>) {
        self.push(Problem { severity, ..Problem::error(when, site, message) });
    }

    fn error(&mut self, when: Cond, site: Site, message: impl Into<String>) {
        self.push(Problem::error(when, site, message));
    }

    fn misshapen(&mut self, problem: Problem) {
        self.misshapen.extend((!problem.when.is_false()).then_some(problem));
    }
}

pub(super) fn find<'a>(context: &'a Context<'a>) -> Vec<Suspect<'a>> {
    let (objects, mut problems) = (&context.model.objects, Problems::default());
    for role in &objects.roles {
        fields::check(&role.meta, &role.node, &mut problems);
        validation::role(context, role, &mut problems);
    }
    for binding in &objects.bindings {
        fields::check(&binding.meta, &binding.node, &mut problems);
        validation::binding(context, binding, &mut problems);
    }
    for account in &objects.service_accounts {
        fields::check(&account.meta, &account.node, &mut problems);
        validation::account(account, &mut problems);
    }
    let malformed = &context.model.facts.malformed;
    let mut misshapen = std::mem::take(&mut problems.misshapen);
    for problem in &mut misshapen {
        let known = malformed.iter().filter(|it| it.site == problem.site);
        problem.when -= Cond::any(known.map(|it| it.when));
    }
    for problem in std::mem::take(&mut problems.misspelt) {
        let when = context
            .space
            .without(problem.when, |axis, _| axis.choices.iter().any(|it| it.is_placeholder));
        problems.push(Problem { when, ..problem });
    }
    let malformed = malformed.iter().map(|it| Problem {
        is_about_form: it.kind == Malformation::WrongType,
        ..Problem::error(it.when, it.site, &it.message)
    });
    for problem in malformed.chain(misshapen) {
        // The shape of a made-up list's items is a guess as well.
        let when =
            context.space.without(problem.when, |_, it| it.is_placeholder && !it.value.is_string());
        problems.push(Problem { when, ..problem });
    }

    // One misplaced block breaks an object in several ways, all under the same condition.
    let mut causes = IndexMap::<_, Vec<Problem>>::new();
    for problem in problems.all {
        let own = (problem.when.is_true()).then_some(problem.site.line);
        causes
            .entry((problem.site.file, problem.when, problem.severity, own))
            .or_default()
            .push(problem);
    }
    causes.into_values().flat_map(|problems| suspects(context, &problems)).collect()
}

fn suspects<'a>(context: &Context, problems: &[Problem]) -> [Suspect<'a>; 2] {
    let first = &problems[0];
    let mut messages: Vec<&str> = problems.iter().map(|problem| &*problem.message).collect();
    messages.dedup();
    let suspect = |severity, when| {
        let message = messages.join("; ");
        let suspect = Suspect::new(severity, when, first.site, move |_| message.clone());
        let suspect = Suspect { shuns: is_made_up_document, ..suspect };
        problems.iter().fold(suspect, |suspect, problem| suspect.see(problem.site, "also here"))
    };
    let is_about_types = problems.iter().any(|problem| problem.is_about_form);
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
