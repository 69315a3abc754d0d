//! Which inputs give names, and so have to vary although nothing tests them.

use std::collections::{BTreeMap, BTreeSet};

use permatrix_objects::{Field, Word};
use permatrix_template::RunRecord;
use permatrix_value::Origin;

use super::Reading;
use crate::discovery::knowledge::{Knowledge, Observation};
use crate::question::Question;

/// A name that is honoured in one place and forgotten in another only shows when it varies.
pub(crate) fn learn_names(fields: &[&Field], knowledge: &mut Knowledge) {
    fields
        .iter()
        .flat_map(|field| &field.words)
        .for_each(|word| knowledge.learn_all(word.origin, &Observation::Name));
}

/// Two revisions may take one name from different values with equal defaults. That only shows when
/// those values vary.
pub(crate) fn learn_moved_names<Q: Question>(
    old: &Reading<Q>,
    new: &Reading<Q>,
    knowledge: &mut Knowledge,
) {
    let [old, new] = [old, new].map(|reading| {
        let mut uses = BTreeMap::<_, usize>::new();
        for (part, field) in Q::name_uses(&reading.model.objects) {
            let inputs = field.words.iter().flat_map(|word| knowledge.public_inputs(word.origin));
            for input in inputs.collect::<BTreeSet<Origin>>() {
                *uses.entry((input, part)).or_default() += 1;
            }
        }
        uses
    });
    for key in old.keys().chain(new.keys()).filter(|key| old.get(key) != new.get(key)) {
        knowledge.learn(key.0, &Observation::Name);
    }
}

/// See [`ChartModel::varies`](crate::ChartModel::varies).
pub(super) fn varying(
    traced: &[&Field],
    record: &RunRecord,
    knowledge: &Knowledge,
) -> BTreeSet<Origin> {
    let origins = traced.iter().flat_map(|field| &field.words).flat_map(Word::origins);
    let all = origins.chain(record.lookups.iter().map(|it| it.origin));
    all.filter(|it| knowledge.origins.varies(*it)).collect()
}
