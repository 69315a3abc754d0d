//! Works through the releases on all cores.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use permatrix_analysis::leeway::{Bearing, Leeway};
use permatrix_explore::Options;
use permatrix_fetch::gitops::{DeclaredRelease, LoadedRelease, Loader};

use super::args::Selection;
use crate::error::Result;
use crate::workers::WORKER_STACK;
use crate::{output, watchdog};

/// So many releases of one chart go to one thread, which loads it once.
const BATCH: usize = 4;

pub struct Worker<'w> {
    pub loader: Loader<'w>,
    pub selection: &'w Selection,
}

impl Worker<'_> {
    /// For one release, or for both sides of one. Nothing can vary in what is rendered already.
    pub fn options(&self, sides: &[&LoadedRelease]) -> Options {
        match sides.iter().any(|it| it.is_rendered()) {
            true => Leeway::default().options(&self.selection.options),
            false => self.leeway(sides).options(&self.selection.options),
        }
    }

    /// Those for the charts of patched releases. What a chart grants only under some condition is in no render.
    pub fn options_before_patches(&self, sides: &[&LoadedRelease]) -> Option<Options> {
        let is_patched =
            sides.iter().any(|it| it.is_rendered()) && sides.iter().all(|it| !it.has_followers);
        is_patched.then(|| self.leeway(sides).options(&self.selection.options))
    }

    fn leeway(&self, sides: &[&LoadedRelease]) -> Leeway {
        let open =
            sides.iter().flat_map(|it| it.open.iter().map(|it| &it.path).chain(&it.overridable));
        let releases = Vec::from_iter(sides.iter().map(|it| it.unrendered()));
        match self.selection.all_values {
            true => {
                Leeway::of(open).with_toggles(&Vec::from_iter(releases.iter().map(|it| &it.values)))
            }
            false => Leeway::of(open),
        }
    }

    /// Why the answer for a release is not whole, if it is not. `adds_chart` says whether the question is
    /// also asked with [`Worker::options_before_patches`].
    pub fn unvaried(&self, release: &LoadedRelease, adds_chart: bool) -> Option<&'static str> {
        let bearing = || self.leeway(&[release]).bearing_with_cluster(&release.unrendered());
        let varies = |it: Bearing| it.on_permissions || it.on_pods && !adds_chart;
        if release.has_followers {
            let varies = self.selection.all_values || varies(bearing());
            return varies.then_some(
                "it prints releases, so it is followed for one render, though more can vary",
            );
        }
        let is_at_stake = release.may_patch_roles || release.is_rendered() && !adds_chart;
        (is_at_stake && varies(bearing()))
            .then_some("its post-renderer is applied to one render, though more can vary")
    }
}

/// The results are in the order of the items. An exploration owns its thread's conditions until it ends, so
/// these are plain threads: a pool would start another release on one that waits.
pub fn for_each<I: Sync, T: Send>(
    items: &[I],
    selection: &Selection,
    release_of: impl Fn(&I) -> Option<&DeclaredRelease>,
    work: impl Fn(&I, &mut Worker) -> T + Sync,
) -> Result<Vec<T>> {
    let mut order = Vec::from_iter(
        items
            .iter()
            .enumerate()
            .map(|(at, it)| (release_of(it).map(DeclaredRelease::chart_key), at)),
    );
    order.sort();
    let cores = thread::available_parallelism().map_or(1, usize::from);
    let size = (items.len() / cores / 4).clamp(1, BATCH);
    let batches = Vec::from_iter(
        order.chunk_by(|one, other| one.0 == other.0).flat_map(|it| it.chunks(size)),
    );
    let (workers, next) = (cores.min(batches.len()), AtomicUsize::new(0));
    watchdog::allow_for(items.len(), workers);
    output::count_progress(items.len());
    let run = || {
        let (mut worker, mut done) =
            (Worker { loader: Loader::new(&selection.read), selection }, Vec::new());
        while let Some(batch) = batches.get(next.fetch_add(1, Ordering::Relaxed)) {
            for &(_, at) in *batch {
                done.push((at, work(&items[at], &mut worker)));
                output::advance_progress();
            }
        }
        done
    };
    let mut done = thread::scope(|scope| -> Result<Vec<_>> {
        let spawn = |_| thread::Builder::new().stack_size(WORKER_STACK).spawn_scoped(scope, run);
        let threads = (0..workers).map(spawn).collect::<Result<Vec<_>, _>>()?;
        Ok(threads
            .into_iter()
            .flat_map(|it| it.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            .collect())
    })?;
    done.sort_by_key(|it| it.0);
    Ok(done.into_iter().map(|it| it.1).collect())
}
