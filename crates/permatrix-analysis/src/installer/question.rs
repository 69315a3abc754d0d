//! Which objects a release has, as a question for the exploration.

use permatrix_explore::{Habits, Openings, Question, Terminology};
use permatrix_objects::{Collection, Fact, Field, Occurrence, WordFacts};

use crate::habits;
use crate::inventory::Inventory;
use crate::permissions::openings;

pub(super) struct Installation;

impl Question for Installation {
    type Objects = Inventory;
    /// Where each object is there. An installer needs whatever may be, so no doubt within an object loses anything.
    type Facts = WordFacts<usize>;

    const HABITS: &'static Habits = &habits::VALUE_NAMES;
    const TERMINOLOGY: Terminology =
        Terminology { fact: "object", source: "object", verb: "print", others: "objects" };

    fn facts(objects: &mut Inventory) -> WordFacts<usize> {
        let facts =
            objects.metas().map(|meta| Fact::new(vec![Occurrence::new(meta.kind.clone(), meta)]));
        facts.enumerate().collect()
    }

    fn openings<'a>(objects: &'a Inventory, _: &'a WordFacts<usize>) -> Openings<'a> {
        let free = openings(&objects.rbac).free;
        Openings { free: if objects.has_rbac() { free } else { Vec::new() }, ..Openings::default() }
    }

    fn places(objects: &Inventory) -> Vec<&Field> {
        objects.metas().map(|meta| &meta.namespace).collect()
    }

    fn traced(objects: &Inventory) -> Vec<&Field> {
        let rules = objects.rbac.roles.iter().flat_map(|role| &role.policy.rules);
        (objects.metas().map(|meta| &meta.name))
            .chain(objects.rbac.bindings.iter().map(|binding| &binding.role_name))
            .chain(rules.map(|rule| &rule.resource_names))
            .collect()
    }
}
