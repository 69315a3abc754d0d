mod at_home;

use std::collections::{BTreeMap, BTreeSet};

use permatrix_cond::{Cond, Configuration, Dimension};
use permatrix_explore::{Axis, Choice, MADE_UP};
use permatrix_objects::Meta;

use super::Rule;
use crate::check::context::Context;
use crate::check::finding::Severity;
use crate::check::suspect::{Suspect, title};
use crate::habits;

pub(super) const RULE: Rule = Rule {
    id: "duplicate-object",
    summary: "The same role, binding or account is rendered twice",
    explanation: "Two objects have the same kind, namespace and name. The install either fails, or \
        one silently replaces the other. Hooks do not count, since they may be meant to replace \
        each other. It is a warning where the values give two components the same name, or make \
        names so long that they are cut to the same text, and a note where a name has to be \
        blanked. A chart has at most one finding for each of these three. A value that names a namespace is \
        also tried with the release's own.",
    fix: "Give each object a name of its own, or pass the list that the loop runs over through uniq.",
};

/// How the names that a user gives can make two objects collide.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Naming {
    Blank,
    Same,
    Long,
}

impl Naming {
    fn cause(self) -> &'static str {
        match self {
            Naming::Blank => "a name is blanked",
            Naming::Same => "two components are given the same name",
            Naming::Long => "long names are cut to the same text",
        }
    }

    fn fix(self) -> &'static str {
        match self {
            Naming::Blank | Naming::Same => {
                "Keep the names apart, or refuse such values with fail."
            }
            Naming::Long => {
                "Shorten the common part of the names before their own parts are added."
            }
        }
    }
}

struct Collision<'a> {
    first: &'a Meta,
    second: &'a Meta,
    when: Cond,
    simplest: Configuration,
}

pub(super) fn find<'a>(context: &'a Context<'a>) -> Vec<Suspect<'a>> {
    let objects = &context.model.objects;
    let metas: Vec<&Meta> = (objects.roles.iter().map(|it| &it.meta))
        .chain(objects.bindings.iter().map(|it| &it.meta))
        .chain(objects.service_accounts.iter().map(|it| &it.meta))
        .collect();
    let (mut suspects, mut first_under) = (Vec::new(), BTreeMap::new());
    let mut doubled = BTreeSet::new();
    let mut by_naming = BTreeMap::<Naming, Vec<Collision>>::new();
    for (index, &second) in metas.iter().enumerate() {
        let alike = metas[..index].iter().filter(|first| first.kind.text == second.kind.text);
        let collisions = alike.map(|first| (*first, collide(first, second)));
        for (first, when) in collisions.filter(|(_, when)| !when.is_false()) {
            let collision = |when| {
                Some(Collision { first, second, when, simplest: context.space.simplest(when)? })
            };
            let mut plain = context.space.without(when, |_, choice| choice.is_fragment);
            for (naming, named_so) in namings(context, [first, second], plain) {
                by_naming.entry(naming).or_default().extend(collision(plain & named_so));
                plain -= named_so;
            }
            if let Some(Collision { when, simplest, .. }) = collision(plain) {
                doubled.insert(at_home::lines([first, second]));
                // A role and its binding double for one cause.
                let own = simplest.is_empty().then_some(index);
                let site = *first_under.entry((simplest, own)).or_insert(second.name.site);
                let message = move |at: &_| format!("{} is rendered twice", title(second, at));
                let suspect = Suspect::new(Severity::Error, when, site, message)
                    .see(second.name.site, "twice too");
                suspects.push(suspect.see(first.name.site, "the other one"));
            }
        }
    }
    suspects.extend(at_home::find(context, &metas, &doubled));
    suspects.extend(by_naming.into_iter().filter_map(|(naming, all)| summarise(naming, &all)));
    suspects
}

/// One suspect for all the collisions of a kind: the simplest, with the lines of the others.
fn summarise<'a>(naming: Naming, all: &[Collision<'a>]) -> Option<Suspect<'a>> {
    let &Collision { first, second, when, .. } = all.iter().min_by_key(|it| it.simplest.len())?;
    let message =
        move |at: &_| format!("{} is rendered twice if {}", title(second, at), naming.cause());
    let severity = if naming == Naming::Blank { Severity::Note } else { Severity::Warning };
    let suspect = Suspect {
        fix: Some(naming.fix().to_owned()),
        allows_blanks: naming == Naming::Blank,
        ..Suspect::new(severity, when, second.name.site, message)
    };
    let suspect = suspect.because(naming.cause()).see(first.name.site, "the other one");
    Some(all.iter().fold(suspect, |it, other| it.see(other.second.name.site, "can collide too")))
}

/// Where the values name the two objects in each of the ways.
fn namings(context: &Context, metas: [&Meta; 2], when: Cond) -> [(Naming, Cond); 3] {
    let words = || metas.into_iter().flat_map(|meta| &meta.name.words);
    let is_in_a_name = |choice: &Choice| {
        let made_up = choice.value.as_str().filter(|_| choice.is_placeholder);
        made_up.is_some_and(|it| words().any(|word| word.text.contains(it)))
    };
    let gives_name = |axis: &Axis| {
        !habits::is_a_namespace(axis)
            && (habits::is_a_name(axis) || axis.choices.iter().any(is_in_a_name))
    };
    let names: Vec<(Dimension, &Axis)> = context.axes(when).filter(|it| gives_name(it.1)).collect();
    let (mut blank, mut same) = (Cond::FALSE, Cond::FALSE);
    let mut givers = BTreeMap::<&str, Cond>::new();
    // What collides at the defaults is not the user's doing.
    let is_default = when.holds(&Configuration::new());
    for (dimension, axis) in names {
        for (index, choice) in axis.choices.iter().enumerate() {
            let chosen = dimension.is(index);
            match choice.value.as_str() {
                Some("") if index > 0 => blank |= chosen,
                None | Some("") => {}
                Some(text) if is_default || !words().any(|word| word.text.contains(text)) => {}
                Some(_) if index > 0 && !choice.is_placeholder => same |= chosen,
                Some(text) => {
                    let others = givers.entry(text).or_insert(Cond::FALSE);
                    same |= chosen & *others;
                    *others |= chosen;
                }
            }
        }
    }
    let long = words().filter(|it| it.text.len() >= habits::LONG_NAME && it.text.contains(MADE_UP));
    let long = Cond::any(long.filter(|_| !is_default).map(|it| it.when));
    [(Naming::Blank, blank), (Naming::Same, same), (Naming::Long, long)]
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
