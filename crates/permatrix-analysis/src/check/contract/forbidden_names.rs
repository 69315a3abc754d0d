//! The namespaces and names that prohibitions speak of, as choices for the values that could give them.

use permatrix_explore::{Space, Variation};
use permatrix_rbac::Permission;
use serde_json::Value as Json;

use super::Terms;
use super::entry::ClauseScope;
use crate::permissions::PermissionModel;

impl Terms {
    /// Wherever a made-up word names what a prohibition is about, the forbidden name must be tried too.
    pub(in crate::check) fn forbidden_names(
        &self,
        space: &Space,
        model: &PermissionModel,
    ) -> Vec<Variation> {
        let mut swaps = indexmap::IndexSet::<(&str, String)>::new();
        let actions =
            self.forbidden.iter().flat_map(|it| it.actions.iter().map(move |one| (it, one)));
        for (clause, action) in actions {
            for held in model.facts.permissions.keys() {
                let (namespace, resource_name) =
                    (held.namespace.clone(), held.resource_name.clone());
                if held
                    .intersection(&Permission { namespace, resource_name, ..action.clone() })
                    .is_none()
                {
                    continue;
                }
                if let (ClauseScope::Namespace(name), Some(word)) = (&clause.scope, &held.namespace)
                {
                    swaps.insert((word, name.to_string()));
                }
                if let (Some(glob), Some(word)) = (&action.resource_name, &held.resource_name) {
                    swaps.insert((word, glob.replace(['*', '?'], "x")));
                }
            }
        }
        let variations = space.axes().filter_map(|(_, axis)| {
            let made_up = axis.choices.iter().filter(|choice| choice.is_placeholder);
            let swapped = made_up.flat_map(|choice| {
                swaps.iter().filter_map(|(word, name)| replaced(&choice.value, word, name))
            });
            let variation = Variation { path: axis.path()?.clone(), candidates: swapped.collect() };
            (!variation.candidates.is_empty()).then_some(variation)
        });
        variations.collect()
    }
}

/// `None` if the value does not hold the word.
fn replaced(value: &Json, word: &str, name: &str) -> Option<Json> {
    let [text, word, name] = [value.clone(), word.into(), name.into()].map(|it| it.to_string());
    serde_json::from_str(&text.contains(&word).then(|| text.replace(&word, &name))?).ok()
}
