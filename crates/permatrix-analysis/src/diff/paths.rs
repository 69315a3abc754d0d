//! The paths to cluster-admin, a node or all secrets that a change opens.

use super::Renamed;
use permatrix_cond::Cond;
use permatrix_explore::Error;
use permatrix_explore::{Exploration, Options, Renderer, Result, explore_beside};
use permatrix_rbac::PERMISSIONS;
use permatrix_rbac::paths::ESCAPES;

use super::pair::{NEW, OLD, considered, options_for};
use super::{ChangeKind, Diff, Direction, Note, Topic};
use crate::paths::{Member, Network, Part, Path};
use crate::permissions::Permissions;
use crate::pods::{PodDetail, PodSummary, Pods, pod_interest};

impl Diff {
    /// This is an exploration, so it ends the previous one. It takes place only if something that a step needs is gained.
    pub(super) fn add_paths(&mut self, renderers: &[Renderer<'_>; 2], options: &Options) {
        let gained = self
            .changes
            .iter()
            .filter(|it| it.direction == Direction::Gained && it.kind != ChangeKind::Renamed);
        let mut privileges =
            self.pods.privileges.iter().filter(|it| it.direction == Direction::Gained);
        let escapes =
            privileges.any(|it| ESCAPES.iter().any(|escape| escape.control == it.control));
        if escapes
            || self.pods.has_new_pods
            || gained.into_iter().any(|it| it.permission.serves_a_step())
        {
            // Both are worked out once more, which the largest charts have no time for.
            let is_too_large =
                self.notes.iter().chain(&self.unreached).any(|it| it.message.contains("--effort"));
            let too_large = || {
                Err(Error::invalid("the chart is too large; run `permatrix paths` on each side"))
            };
            match if is_too_large { too_large() } else { opened(renderers, options, &self.renamed) }
            {
                Ok(paths) => self.paths = paths,
                Err(error) => self.pods.notes.push(Note::new(
                    Topic::Undecided,
                    format!("The paths could not be compared: {error}"),
                    None,
                )),
            }
        }
    }
}

fn opened(
    renderers: &[Renderer<'_>; 2],
    options: &Options,
    renamed: &[Renamed],
) -> Result<Vec<Path>> {
    let releases = renderers.each_ref().map(|it| it.release);
    let digest = |it: &Exploration<Pods>| {
        Vec::from_iter(
            it.models.iter().map(|model| PodSummary::new(&it.space, model, PodDetail::Accounts)),
        )
    };
    let interests = [&PERMISSIONS, &pod_interest(&releases)];
    let (exploration, pods) = explore_beside::<Permissions, _, _>(
        &renderers.each_ref(),
        interests,
        &options_for(releases, options),
        |_| Vec::new(),
        digest,
    )?;
    let (space, mut pods) = (&exploration.space, pods?);
    let parts = [OLD, NEW].map(|side| {
        let model = &exploration.models[side];
        let whole = pods[side].joined(&model.facts_scope(), space);
        Part::new(space, model, Some(&pods[side]), &whole)
    });
    let [old, new] = [OLD, NEW].map(|side| {
        Network::new(vec![Member {
            name: &releases[side].settings.release,
            space,
            part: &parts[side],
            renderer: &renderers[side],
        }])
    });
    let within: Cond = considered(releases, space) & old.renders;
    Ok(new.paths_beyond(&old, within, |subject| {
        renamed.iter().find(|it| it.to == *subject).map(|it| it.from.clone())
    }))
}
