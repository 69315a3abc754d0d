use std::collections::BTreeMap;

use permatrix_cond::Cond;
use permatrix_rbac::Meta;

use super::Rule;
use crate::check::suspect::{Suspect, title};
use crate::check::{Context, Severity};

pub(super) const RULE: Rule = Rule {
    id: "duplicate-object",
    summary: "The same role, binding or account is rendered twice",
    explanation: "Two objects have the same kind, namespace and name. The install either fails, or \
        one silently replaces the other. Hooks do not count, since they may be meant to replace \
        each other.",
    fix: "Give each object a name of its own, or pass the list that the loop runs over through uniq.",
};

pub(super) fn find<'a>(context: &'a Context<'a>) -> Vec<Suspect<'a>> {
    let objects = &context.world.objects;
    let metas: Vec<&Meta> = (objects.roles.iter().map(|it| &it.meta))
        .chain(objects.bindings.iter().map(|it| &it.meta))
        .chain(objects.service_accounts.iter().map(|it| &it.meta))
        .collect();
    let (mut suspects, mut first_under) = (Vec::new(), BTreeMap::new());
    for (index, &second) in metas.iter().enumerate() {
        let alike = metas[..index].iter().filter(|first| first.kind.text == second.kind.text);
        let collisions = alike.map(|first| (first, collide(first, second)));
        for (first, when) in collisions.filter(|(_, when)| !when.is_false()) {
            let when = context.space.without(when, |_, choice| choice.is_fragment);
            let message = move |at: &_| format!("{} is rendered twice", title(second, at));
            if let Some(simplest) = context.space.simplest(when) {
                // A role and its binding double for one cause.
                let own = simplest.is_empty().then_some(index);
                let site = *first_under.entry((simplest, own)).or_insert(second.name.site);
                let suspect = Suspect::new(Severity::Error, when, site, message)
                    .see(second.name.site, "twice too");
                suspects.push(suspect.see(first.name.site, "the other one"));
            }
        }
    }
    suspects
}

fn collide(first: &Meta, second: &Meta) -> Cond {
    let named = first.name.equals(&second.name);
    if named.is_false() {
        return named;
    }
    let near = match first.is_cluster_scoped() {
        true => Cond::TRUE,
        false => first.namespace.equals(&second.namespace),
    };
    (named & near) - first.hook - second.hook - first.name.has("")
}
