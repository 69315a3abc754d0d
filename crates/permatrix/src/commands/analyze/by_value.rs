//! The report by value.

use permatrix_analysis::analyze::{ChartAnalysis, Effect, EffectKind, Effects};

use super::lines::lines;
use super::report::{AnalyzeSection, Group, MAX_LINES};
use crate::output::{Brief, counted};

fn title(effect: &Effect<'_>) -> String {
    match effect.effect {
        EffectKind::Grants => format!("grants {}", effect.holder),
        EffectKind::TakesAway => format!("takes from {}", effect.holder),
    }
}

fn group(effect: &Effect<'_>, analysis: &ChartAnalysis, shows_all: bool) -> Group {
    let lines = lines(&effect.permissions, shows_all);
    let group = match effect.phrase.condition().is_always() {
        true => Group { exact: effect.verdict.exact, ..Group::titled("always".into(), lines) },
        _ if shows_all => Group::when("when", &effect.verdict, lines),
        _ => Group::when("when", &effect.verdict, lines)
            .worded(&Brief::keeping_default(effect.phrase.condition(), analysis), false),
    };
    Group { depth: 1, ..group }
}

pub fn section(effects: &Effects<'_>, analysis: &ChartAnalysis, shows_all: bool) -> AnalyzeSection {
    let mut groups = Vec::new();
    for alike in effects.effects.chunk_by(|one, other| title(one) == title(other)) {
        let mut head = Group::titled(alike.first().map(title).unwrap_or_default(), Vec::new());
        let mut cases: Vec<Group> = alike.iter().map(|it| group(it, analysis, shows_all)).collect();
        if !shows_all && cases.iter().map(|it| it.lines.len() + 1).sum::<usize>() > MAX_LINES {
            let count = alike.iter().map(|effect| effect.permissions.len()).sum();
            head.note = format!("up to {} (--all shows them)", counted(count, "permission"));
            head.exact = std::mem::take(&mut cases).iter().all(|case| case.exact);
        }
        groups.extend([head].into_iter().chain(cases));
    }
    AnalyzeSection { heading: effects.value.clone(), groups }
}
