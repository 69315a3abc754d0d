//! Works through the releases on all cores.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use permatrix_analysis::leeway::Leeway;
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
    /// What varies for one release, or for both sides of one.
    pub fn leeway(&self, sides: &[&LoadedRelease]) -> Leeway {
        // Nothing can vary in what is rendered already.
        if sides.iter().any(|it| it.is_rendered()) {
            return Leeway::default();
        }
        let leeway = Worker::open_values(sides);
        let releases = Vec::from_iter(sides.iter().map(|it| it.release()));
        match self.selection.all_values {
            true => leeway.with_toggles(&Vec::from_iter(releases.iter().map(|it| &it.values))),
            false => leeway,
        }
    }

    pub fn open_values(sides: &[&LoadedRelease]) -> Leeway {
        Leeway::of(
            sides.iter().flat_map(|it| it.open.iter().map(|it| &it.path).chain(&it.overridable)),
        )
    }

    /// Why the objects of one render are not the whole answer, if they are not.
    pub fn unvaried(&self, release: &LoadedRelease) -> Option<&'static str> {
        let has_bearing =
            || Worker::open_values(&[release]).bearing(&release.unrendered()).on_permissions;
        (release.is_rendered() && (self.selection.all_values || has_bearing())).then_some(
            "its objects are patched or followed after one render, so no value of it can vary",
        )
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
