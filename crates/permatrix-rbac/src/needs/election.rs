//! Leader election, for which a program takes a lock in the cluster.

use permatrix_cond::Cond;
use permatrix_objects::{Field, Word};

use super::container::{Container, is_unknown};
use super::conventions::{
    ELECTS, KUBECONFIG, LEASES, LOCK_ASKS, LOCK_KIND, LOCK_NAME, LOCK_NAMESPACE, OLD_LOCKS, TRUTHS,
};
use super::request::{Place, Request, Which};

/// What a container is told about its election. Each field has no word where it is told nothing.
#[derive(Clone, Debug)]
pub struct Election {
    pub switch: Field,
    pub namespace: Field,
    pub lock: Field,
    name: Field,
    /// Where the program may talk to another cluster.
    is_elsewhere: Cond,
}

impl Election {
    pub(crate) fn of(container: &Container) -> Option<Election> {
        let (switch, namespace) =
            (container.setting(&ELECTS, true), container.setting(&LOCK_NAMESPACE, false));
        (!switch.words.is_empty() || !namespace.words.is_empty()).then(|| Election {
            switch,
            namespace,
            lock: container.setting(&LOCK_KIND, false),
            name: container.setting(&LOCK_NAME, false),
            is_elsewhere: container.has_other_identity()
                | container.setting(&KUBECONFIG, false).present(),
        })
    }

    /// The words that turn it on.
    pub fn on(&self) -> impl Iterator<Item = &Word> {
        self.switch.words.iter().filter(|word| TRUTHS.contains(&&*word.text))
    }

    /// The requests, for each way in which the lock is given within `when`.
    pub fn requests(&self, when: Cond) -> Vec<(Cond, Vec<Request>)> {
        let mut all = Vec::new();
        for (when, namespace) in cases(&self.namespace, when - self.is_elsewhere) {
            let place = match namespace {
                None => Place::Own,
                Some(word) if is_unknown(word) => Place::Unknown,
                Some(word) => Place::Namespace(word.text.clone()),
            };
            for (when, name) in cases(&self.name, when) {
                let known = name.filter(|word| !is_unknown(word));
                let which = known.map_or(Which::Unknown, |word| Which::Like(word.text.clone()));
                for (when, lock) in cases(&self.lock, when) {
                    // `configmapsleases` takes both.
                    let locks = [LEASES].into_iter().chain(OLD_LOCKS);
                    let taken = locks
                        .filter(|it| lock.map_or(*it == LEASES, |word| word.text.contains(it.1)));
                    all.push((when, taken.flat_map(|it| on_lock(it, &place, &which)).collect()));
                }
            }
        }
        all
    }
}

fn on_lock((group, resource): (&str, &str), place: &Place, which: &Which) -> [Request; 3] {
    LOCK_ASKS.map(|ask| Request {
        place: place.clone(),
        group: group.into(),
        resource: resource.into(),
        which: if ask.is_named { which.clone() } else { Which::Unnamed },
        verb: ask.verb,
        instead: ask.instead,
    })
}

/// Each word of a setting, and its absence.
fn cases(setting: &Field, within: Cond) -> impl Iterator<Item = (Cond, Option<&Word>)> {
    let given = setting.words.iter().map(move |word| (within & word.when, Some(word)));
    given.chain([(within - setting.present(), None)]).filter(|(when, _)| !when.is_false())
}
