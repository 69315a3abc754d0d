//! What a chart's pods may do and as whom they run, as a question for the exploration.

use permatrix_chart::Release;
use permatrix_explore::{ChartModel, Habits, Openings, Question, Terminology};
use permatrix_objects::Interest;
use permatrix_rbac::pods::{PODS, PodFact, PodFacts, PodObjects, PodTrait, pods_in};

use crate::habits;
use crate::texts::written_texts;

pub struct Pods;

/// The workloads of one chart under all values.
pub type PodModel = ChartModel<Pods>;

impl Question for Pods {
    type Objects = PodObjects;
    type Facts = PodFacts;

    const HABITS: &'static Habits = &habits::VALUE_NAMES;
    const TERMINOLOGY: Terminology =
        Terminology { fact: "privilege", source: "line", verb: "print", others: "objects" };

    fn facts(objects: &mut PodObjects) -> PodFacts {
        objects.facts()
    }

    fn openings<'a>(objects: &'a PodObjects, _: &'a PodFacts) -> Openings<'a> {
        Openings { free: objects.free.iter().collect(), ..Openings::default() }
    }

    fn family(fact: &PodFact) -> impl Ord {
        let kind = match fact.what {
            PodTrait::Breaks(control, _) => control.id,
            PodTrait::Borrows(_) => "borrows",
            PodTrait::RunsElsewhere(_) => "elsewhere",
            PodTrait::HasToken => "token",
            PodTrait::Runs | PodTrait::RunsAs(_) | PodTrait::Is(_) => "exists",
        };
        (fact.object, kind)
    }
}

/// What has to be read of the pods of these releases.
pub fn pod_interest(releases: &[&Release<'_>]) -> Interest {
    let texts: Option<Vec<_>> = releases.iter().map(|it| written_texts(it)).collect();
    texts.map_or(PODS, |all| pods_in(all.iter().flatten().map(|(_, text)| &text[..])))
}
