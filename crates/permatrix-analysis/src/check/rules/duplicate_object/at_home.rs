//! Namesakes that only a value keeps in different namespaces. A user may well give it the release's own.

use std::collections::{BTreeMap, BTreeSet};

use permatrix_cond::{Cond, Configuration};
use permatrix_explore::{Axis, Choice};
use permatrix_objects::{Collection, Meta, Word};
use permatrix_rbac::{Objects, PERMISSIONS_AND_WORKLOADS};
use permatrix_value::Site;

use crate::check::context::Context;
use crate::check::finding::Severity;
use crate::check::suspect::{Respelling, Suspect, text};
use crate::habits;

/// The most values of one chart that are tried with a render.
const MAX_TRIALS: usize = 4;

/// The same in each turn of a loop.
pub(super) fn lines(pair: [&Meta; 2]) -> BTreeSet<Site> {
    pair.map(|it| Site::new(it.site.file, it.site.line)).into()
}

/// `doubled` has the lines of the pairs that are known to collide anyway.
pub(super) fn find<'a>(
    context: &'a Context<'a>,
    metas: &[&'a Meta],
    doubled: &BTreeSet<BTreeSet<Site>>,
) -> Vec<Suspect<'a>> {
    let (space, home) = (context.space, &context.release.settings.namespace);
    // Names that the user makes equal collide in any namespace.
    let renames =
        |axis: &Axis, _: &Choice| habits::is_a_name(axis) && !habits::is_a_namespace(axis);
    let mut by_word = BTreeMap::<_, Vec<(&Meta, &Meta, &Word, Cond)>>::new();
    for &one in metas {
        let chosen = Vec::from_iter(
            one.namespace.words.iter().filter(|it| it.text.contains(permatrix_explore::MADE_UP)),
        );
        let others = metas.iter().filter(|it| {
            !chosen.is_empty() && it.kind.text == one.kind.text && !std::ptr::eq(**it, one)
        });
        let others = others.filter(|it| !doubled.contains(&lines([one, it])));
        for (&other, named) in
            others.map(|it| (it, one.name.equals(&it.name))).filter(|it| !it.1.is_false())
        {
            let beside =
                (space.without(named, renames) & other.namespace.has(home)) - one.hook - other.hook;
            for word in chosen.iter().filter(|it| it.when.intersects(beside) && *it.text != **home)
            {
                by_word.entry(&word.text).or_default().push((one, other, word, word.when & beside));
            }
        }
    }
    let mut suspects = Vec::new();
    for pairs in by_word.into_values().take(MAX_TRIALS) {
        let (one, other, word, when) = pairs[0];
        let proviso = format!(
            "only if {} is the release's namespace",
            space.labels(word.when).explain_text(&word.text)
        );
        let respelling = Respelling { word: word.text.clone(), text: home.clone(), proviso };
        if !space.simplest(when).is_some_and(|at| is_doubled(context, one, &at, &respelling)) {
            continue;
        }
        let message = move |at: &_| {
            format!("{} {home}/{} is rendered twice", one.kind.text, text(&one.name, at))
        };
        let suspect = Suspect {
            respelling: Some(respelling),
            ..Suspect::new(Severity::Error, when, word.site, message)
        };
        let suspect = suspect.because("namespaces meet").see(other.name.site, "the other one");
        suspects.push(pairs[1..].iter().fold(suspect, |it, pair| it.see(pair.2.site, "twice too")));
    }
    suspects
}

fn is_doubled(
    context: &Context,
    object: &Meta,
    at: &Configuration,
    respelling: &Respelling,
) -> bool {
    let witness = respelling.applied_to(context.space.witness(at));
    let Ok(rendition) = context.renderer.replay::<Objects>(&witness, PERMISSIONS_AND_WORKLOADS)
    else {
        return false;
    };
    let accounts = rendition.objects.service_accounts.iter().map(|it| &it.meta);
    let alike =
        rendition.objects.metas().chain(accounts).filter(|it| it.kind.text == object.kind.text);
    let same = alike.filter(|it| {
        (it.name.has(text(&object.name, at)) & it.namespace.has(&respelling.text)).is_true()
    });
    same.count() > 1
}
