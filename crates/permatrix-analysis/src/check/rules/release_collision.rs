use std::collections::BTreeMap;

use permatrix_cond::{Cond, Configuration};
use permatrix_explore::{Rendition, Witness};
use permatrix_objects::{Collection, Meta, Name, Word};
use permatrix_value::Site;

use super::Rule;
use crate::check::context::{Context, chart_folder};
use crate::check::finding::Severity;
use crate::check::suspect::{Suspect, text, title};
use crate::habits;
use crate::hooks::is_in_crds;
use crate::inventory::{EVERYTHING, Inventory};

pub(super) const RULE: Rule = Rule {
    id: "release-collision",
    summary: "Two releases make the same ClusterRole or ClusterRoleBinding",
    explanation: "Helm refuses to install the second, and tools that apply manifests let it take the object \
        from the first. It is a warning where the chart is evidently meant to be installed several times: \
        its other names follow the release's name or namespace, and this one does not, or it has a \
        namespace, which does nothing. It is a note where \
        the chart is one to a cluster, and where any other release name avoids it.",
    fix: "Put the release's name and namespace into the name.",
};

/// The most configurations that are rendered for a second release, until one shows a collision.
const MAX_TRIALS: usize = 3;
const OTHER: &str = "second";

/// How the second release differs.
#[derive(Clone, Copy, PartialEq)]
enum Twin {
    NameAndNamespace,
    Namespace,
}

pub(super) fn find<'a>(context: &'a Context<'a>) -> Vec<Suspect<'a>> {
    let (model, settings) = (context.model, &context.release.settings);
    let is_wide = |it: &&Meta| it.is_cluster_scoped() && !is_in_crds(it, &model.sources);
    let wide = Vec::from_iter(model.objects.metas().filter(is_wide));
    let has_namespace = |word: &Word| word.text.contains(&settings.namespace);
    let has_release = |word: &Word| word.text.contains(&settings.release);
    // A name that the user gives is the user's to keep apart.
    let named = |meta: &Meta, test: &dyn Fn(&Word) -> bool| {
        let words = meta
            .name
            .words
            .iter()
            .filter(|it| !it.is_undecided() && !context.links().inputs.is_made_up(it));
        Cond::any(words.filter(|it| test(it)).map(|it| it.when)) - meta.hook
    };
    let mut suspects = Vec::new();
    for twin in [Twin::NameAndNamespace, Twin::Namespace] {
        let is_shared = |word: &Word| has_release(word) == (twin == Twin::Namespace);
        let mut trials = BTreeMap::<_, Vec<_>>::new();
        for &meta in &wide {
            let when = named(meta, &is_shared);
            if let Some(at) = context.space.simplest(when) {
                trials.entry((at.len(), at)).or_default().push((meta, when));
            }
        }
        let mut found = Vec::new();
        for ((_, at), objects) in trials.into_iter().take(MAX_TRIALS) {
            if !found.is_empty() {
                break;
            }
            let Some(second) = second_release(context, twin, &at) else { continue };
            let made = |meta: &Meta| {
                second
                    .iter()
                    .any(|(kind, name)| *kind == meta.kind.text && **name == *text(&meta.name, &at))
            };
            let has_crds =
                context.release.source.chart().is_some_and(|it| {
                    it.with_subcharts().iter().any(|it| it.crds().next().is_some())
                });
            let is_single =
                has_crds || second.iter().any(|(kind, _)| habits::is_one_to_a_cluster(kind));
            for (meta, when) in objects.into_iter().filter(|it| made(it.0)) {
                let folder = |it: &Meta| {
                    chart_folder(&model.sources.get(model.outermost(it.site).file).path)
                };
                let accounts = model.objects.service_accounts.iter().map(|it| &it.meta);
                let is_careful = |other: &Meta| match twin {
                    Twin::NameAndNamespace => named(other, &has_release).holds(&at),
                    Twin::Namespace => {
                        other.is_cluster_scoped()
                            && named(other, &|it| has_namespace(it) && has_release(it)).holds(&at)
                    }
                };
                let is_for_many = wide
                    .iter()
                    .copied()
                    .chain(accounts)
                    .any(|it| folder(it) == folder(meta) && is_careful(it) && !made(it));
                let hint = match () {
                    _ if is_single => None,
                    _ if is_for_many => Some("other names of the chart keep such releases apart"),
                    _ => has_written_namespace(context, meta, &at)
                        .then_some("the namespace in its metadata has no effect"),
                };
                found.push((hint, when, meta));
            }
        }
        // They are one finding, at the first that is a warning.
        let first = found
            .iter()
            .min_by_key(|it| it.0.is_none())
            .map(|it| it.2.name.site)
            .unwrap_or_default();
        suspects.extend(
            found.into_iter().map(|(hint, when, meta)| suspect(twin, hint, when, meta, first)),
        );
    }
    suspects
}

/// The kinds and names of its objects.
fn second_release(context: &Context, twin: Twin, at: &Configuration) -> Option<Vec<(Name, Name)>> {
    context.renderer.engine()?;
    let own = context.space.witness(at);
    let release =
        (twin == Twin::NameAndNamespace).then(|| OTHER.to_owned()).or(own.release.clone());
    let witness = Witness { release, namespace: Some(OTHER.into()), ..own };
    let Rendition::<Inventory> { objects, .. } =
        context.renderer.replay(&witness, EVERYTHING).ok()?;
    let named = objects
        .all
        .into_iter()
        .filter_map(|it| Some((it.kind.text, it.name.words.first()?.text.clone())));
    Some(named.collect())
}

/// Whoever writes one takes the object to be in it.
fn has_written_namespace(context: &Context, meta: &Meta, at: &Configuration) -> bool {
    let objects = &context.model.objects;
    let nodes = objects
        .roles
        .iter()
        .map(|it| (&it.meta, &it.node))
        .chain(objects.bindings.iter().map(|it| (&it.meta, &it.node)));
    let mut metadata =
        nodes.filter(|it| std::ptr::eq(it.0, meta)).flat_map(|it| it.1.get("metadata"));
    metadata.any(|(when, it)| when.holds(at) && it.get("namespace").iter().any(|it| it.0.holds(at)))
}

/// `hint` tells why the chart seems meant for several releases.
fn suspect<'a>(
    twin: Twin,
    hint: Option<&'static str>,
    when: Cond,
    meta: &'a Meta,
    site: Site,
) -> Suspect<'a> {
    let other = match twin {
        Twin::NameAndNamespace => "any other release",
        Twin::Namespace => "a release of the same name in another namespace",
    };
    let (severity, hint) =
        hint.map_or((Severity::Note, String::new()), |it| (Severity::Warning, format!("; {it}")));
    let message = move |at: &_| format!("{other} also makes {}{hint}", title(meta, at));
    Suspect::new(severity, when, site, message).because(other).see(meta.name.site, "collides too")
}
