//! `diff --base` for a repository: each release whose inputs changed, with its own values.

use std::collections::BTreeSet;

use permatrix_analysis::diff::{Diff, compare_loose_files, compare_with_base, text_diffs};
use permatrix_analysis::leeway::{Bearing, Leeway};
use permatrix_chart::{Release, Source};
use permatrix_explore::ValuesPath;
use permatrix_fetch::Base;
use permatrix_fetch::gitops::{
    Changes, ChartName, DeclaredRelease, LoadedRelease, Repository, Tool,
};
use serde::Serialize;

use super::item::{Item, ItemKind};
use super::links::WebLinks;
use super::{Args, Compared, ManifestDiff};
use crate::error::{Error, Result};
use crate::repository::{Missed, ReleaseEntry, Selection, Survey, Worker, for_each};

const ANYTHING: Bearing = Bearing { on_permissions: true, on_pods: true };

/// What a report says of the repository as a whole.
pub struct Review {
    /// Without the releases, which are among what was compared.
    pub survey: Survey<()>,
    pub still_unread: Vec<Missed>,
    pub all_values: bool,
    /// Every release that changed was compared.
    pub is_whole: bool,
    sides: [Repository; 2],
    has_rest: bool,
}

#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ReleaseChange {
    /// The new side, unless the release is gone.
    #[serde(flatten)]
    pub entry: ReleaseEntry,
    pub old_chart: Option<ChartName>,
    #[serde(skip)]
    pub has_other_values: bool,
    /// It could not be fetched or rendered.
    #[serde(rename = "unread")]
    pub is_unread: bool,
}

type Sides<'s> = &'s [Option<DeclaredRelease>; 2];

/// What can cross threads of a [`Compared`]. One that has a name is a packed chart among manifests.
struct Outcome {
    name: Option<String>,
    diff: Diff,
    manifests: Vec<ManifestDiff>,
    is_unread: bool,
}

impl Review {
    /// Whether a chart of the repository is still to be compared under all values.
    pub fn leaves(&self, chart: &str) -> bool {
        self.has_rest && !self.sides.iter().any(|it| it.answers_for(chart))
    }
}

fn latest([old, new]: Sides<'_>) -> Option<&DeclaredRelease> {
    new.as_ref().or(old.as_ref())
}

/// `None` if the user named no repository of releases.
pub(super) fn review(
    args: &Args,
    base: &Base,
    warnings: &mut Vec<String>,
) -> Result<Option<(Review, Vec<Compared>)>> {
    let selection = args.repository.selection(&args.helm, &args.vary, args.release.as_deref())?;
    let Some(sides) = args.repository.open_sides(base, &selection)? else { return Ok(None) };
    let unused = "the releases of this repository have their own values, so those passed count only for its other charts";
    warnings.extend(args.helm.has_values().then(|| unused.to_owned()));
    let ([old, new], changes) = (&sides, Changes::between(&sides[0], &sides[1]));
    let is_own = |it: &DeclaredRelease| {
        it.tool != Tool::Helm
            || it.chart_folder().is_some_and(|chart| sides.iter().any(|it| it.answers_for(chart)))
    };
    let pairs = selection.share(
        changes
            .releases
            .iter()
            .filter(|it| latest(it).is_some_and(|it| is_own(it) && selection.admits(it))),
    );
    let outcomes = for_each(
        &pairs,
        &selection,
        |it| latest(it),
        |pair, worker| {
            compare(args, pair, worker)
                .unwrap_or_else(|error| vec![Outcome::of_failure(pair, &error)])
        },
    )?;
    let mut compared = Vec::new();
    for (pair, outcomes) in pairs.into_iter().zip(outcomes) {
        compared.extend(outcomes.into_iter().filter_map(|it| of_release(pair, it, new)));
    }
    compared.extend(changes.unread.iter().filter(|_| selection.has_rest()).filter_map(
        |[was, now]| {
            let (unread, change) = match (was, now) {
                (Some(_), Some(now)) => (Missed::new(now, new), "changed"),
                (None, Some(now)) => (Missed::new(now, new), "is new"),
                (was, None) => (Missed::new(was.as_ref()?, old), "is gone"),
            };
            let reason = format!("{} {change}, and {}", unread.title(), unread.reason);
            let diff = if now.is_some() {
                Diff::of_unread(&reason)
            } else {
                Diff::of_removed(reason.clone())
            };
            let links = WebLinks::default();
            let chart = Some(unread.location.to_string());
            Some(Compared {
                chart,
                part: ItemKind::Unread(reason),
                status: None,
                diff,
                manifests: Vec::new(),
                links,
                release: None,
            })
        },
    ));
    let still_unread = changes
        .still_unread
        .iter()
        .filter(|_| selection.has_rest())
        .map(|it| Missed::new(it, new))
        .collect();
    let (survey, Selection { all_values, .. }) =
        (Survey::new(Vec::new(), new, &selection), &selection);
    Ok(Some((
        Review {
            survey,
            still_unread,
            all_values: *all_values,
            is_whole: selection.is_whole(),
            has_rest: selection.has_rest(),
            sides,
        },
        compared,
    )))
}

/// Plain manifests change with every image, so they show only if there is something to tell.
fn of_release(
    pair: Sides<'_>,
    Outcome { name, diff, manifests, is_unread }: Outcome,
    repository: &Repository,
) -> Option<Compared> {
    let mut entry = ReleaseEntry::new(latest(pair)?, repository);
    if entry.is_manifests()
        && !diff.may_change_anything()
        && !diff.may_open_path()
        && diff.pods.privileges.is_empty()
    {
        return None;
    }
    entry.id = name.unwrap_or(entry.id);
    let status = match pair {
        _ if entry.is_manifests() => None,
        [None, _] => Some("new"),
        [_, None] => Some("deleted"),
        _ => None,
    };
    let [old, new] = pair.each_ref().map(Option::as_ref);
    let has_other_values = old.zip(new).is_some_and(|(old, new)| {
        (old.values(), old.open_values()) != (new.values(), new.open_values())
    });
    let release = ReleaseChange {
        old_chart: old.map(|it| it.chart().clone()),
        has_other_values,
        is_unread,
        entry,
    };
    let chart = Some(release.entry.id.clone());
    Some(Compared {
        chart,
        part: ItemKind::Release,
        status,
        diff,
        manifests,
        links: WebLinks::default(),
        release: Some(release),
    })
}

impl Outcome {
    fn of_failure([_, new]: Sides<'_>, error: &Error) -> Outcome {
        let cause = Vec::from_iter(error.to_string().lines()).join(" ");
        let diff = if new.is_some() { Diff::of_unread(&cause) } else { Diff::of_removed(cause) };
        Outcome { name: None, diff, manifests: Vec::new(), is_unread: true }
    }
}

fn compare(args: &Args, pair: Sides<'_>, worker: &mut Worker) -> Result<Vec<Outcome>> {
    let mut doubts = Vec::new();
    let mut new = pair[1].as_ref().map(|it| worker.loader.load(it)).transpose()?;
    // A version that is withdrawn must not hide what the next one grants.
    let mut old = match (pair[0].as_ref().map(|it| worker.loader.load(it)).transpose(), &new) {
        (Err(error), Some(_)) => {
            doubts.push((
                format!("All permissions count as added, since the old side is unread ({error})"),
                ANYTHING,
            ));
            None
        }
        (old, _) => old?,
    };
    if old.iter().chain(&new).any(LoadedRelease::is_rendered) {
        old.iter_mut().chain(&mut new).try_for_each(LoadedRelease::render)?;
    }
    let loaded = Vec::from_iter(old.iter().chain(&new));
    let Some(latest) = loaded.last() else { return Ok(Vec::new()) };
    doubts.extend(
        worker.unvaried(latest, true).map(|it| (format!("Not all is compared: {it}"), ANYTHING)),
    );
    if let (Some(old), Some(new), [Some(was), Some(now)]) = (&old, &new, pair) {
        doubts.extend(unseen_changes([old, new], [was, now]));
    }
    let (nothing, options) = (Source::Manifests(Vec::new()), worker.options(&loaded));
    let mut settings = latest.release().settings;
    settings.skip_schema_validation |= loaded[0].release().settings.skip_schema_validation;
    let viewed = |view: fn(&LoadedRelease) -> Release<'_>| {
        [&old, &new].map(|side| {
            let release = side.as_ref().map_or_else(|| view(latest).with_source(&nothing), view);
            Release { settings: settings.clone(), ..release }
        })
    };
    let sides = viewed(LoadedRelease::release);
    let is_manifests = self::latest(pair).is_some_and(|it| it.tool == Tool::Manifests);
    let mut outcomes = Vec::new();
    let item = Item {
        name: None,
        part: ItemKind::Release,
        sources: sides.each_ref().map(|it| Some(it.source)),
        links: WebLinks::default(),
    };
    item.each_part(&args.helm, false, &mut |part| {
        let [old, new] =
            [0, 1].map(|side| sides[side].with_source(part.sources[side].unwrap_or(&nothing)));
        let diff = match part.part {
            ItemKind::Archive => compare_with_base(&old, &new, &worker.selection.options)?,
            _ if is_manifests => compare_loose_files(&old, &new, &options)?,
            _ => compare_with_base(&old, &new, &options)?,
        };
        let texts =
            args.show_manifests.then(|| text_diffs([&old, &new], &diff)).into_iter().flatten();
        outcomes.push(Outcome {
            name: part.name,
            is_unread: false,
            manifests: texts.map(ManifestDiff::from).collect(),
            diff,
        });
        Ok(())
    })?;
    if let Some(first) = outcomes.first_mut() {
        if let Some(options) = worker.options_before_patches(&loaded) {
            let [old, new] = viewed(LoadedRelease::unrendered);
            first.diff.add_conditional(compare_with_base(&old, &new, &options)?);
        }
        doubts.iter().for_each(|(cause, bearing)| first.diff.add_doubt(cause, *bearing));
    }
    Ok(outcomes)
}

/// What changed and cannot be compared, each with what it can do.
fn unseen_changes(
    loaded: [&LoadedRelease; 2],
    [was, now]: [&DeclaredRelease; 2],
) -> Vec<(String, Bearing)> {
    let [before, after] = loaded.map(|it| BTreeSet::from_iter(&it.open));
    let changed = Vec::from_iter(before.symmetric_difference(&after).copied());
    let mut doubts = Vec::new();
    if let Some(first) = changed.first() {
        let overridable = loaded
            .iter()
            .flat_map(|it| &it.overridable)
            .filter(|_| changed.iter().any(|it| it.path.is_empty()));
        let bearing = Leeway::of(changed.iter().map(|it| &it.path).chain(overridable))
            .bearing(&loaded[1].unrendered());
        let paths = BTreeSet::from_iter(
            changed.iter().map(|it| ValuesPath::from_iter(&it.path).to_string()),
        );
        let paths =
            Vec::from_iter(paths.iter().map(|it| if it.is_empty() { "any value" } else { it }))
                .join(", ");
        doubts.push((
            format!("The change reaches what is open ({paths}, from {})", first.source),
            bearing,
        ));
    }
    if was.assumed() != now.assumed() {
        let [was, now] =
            [was, now].map(|it| if it.assumed().is_empty() { "this branch" } else { it.assumed() });
        doubts.push((format!("Its files now come from {now} instead of {was}"), ANYTHING));
    }
    if (&was.settings.kube_version, &was.settings.api_versions)
        != (&now.settings.kube_version, &now.settings.api_versions)
    {
        doubts.push((
            "It is now rendered for another version or other APIs of Kubernetes".into(),
            ANYTHING,
        ));
    }
    doubts
}
