//! Plants a change in a chart, and holds `diff` against plain rendering of both revisions.

use std::collections::BTreeSet;

use permatrix_analysis::diff::{Direction, compare};
use permatrix_chart::Release;
use permatrix_explore::Options;
use serde_json::json;

use crate::case::{Case, user_values};
use crate::charts::Generator;
use crate::piece::Sort::*;
use crate::piece::{Piece, Revision};
use crate::search::{Breach, Fault, Outcome, Tally};
use crate::values::{PATHS, slot};

const OPERATORS: [(&str, &str); 10] = [
    ("(eq @ @)", "(ne @ @)"),
    ("(ne @ @)", "(eq @ @)"),
    ("(lt ", "(le "),
    ("(le ", "(lt "),
    ("(gt ", "(ge "),
    ("(ge ", "(gt "),
    ("(and ", "(or "),
    ("(or ", "(and "),
    ("(hasPrefix ", "(contains "),
    ("(contains ", "(hasSuffix "),
];

pub fn changed_chart(seed: u64) -> Case {
    let mut generator = Generator::new(seed);
    // What passes through an open input is a note of a diff, and no permission.
    generator.has_open_inputs = false;
    let mut case = generator.chart();
    let planted = match generator.dice.rng.u32(..4) {
        0 => alter_operator(&mut generator, &mut case.templates),
        1 => alter_literal(&mut generator, &mut case.templates),
        2 => alter_default(&mut generator, &mut case),
        _ => None,
    };
    planted.or_else(|| add_or_remove_rule(&mut generator, &mut case.templates));
    case
}

fn choose<'p>(
    generator: &mut Generator,
    templates: &'p mut Piece,
    suits: impl Fn(&Piece) -> bool,
) -> Option<&'p mut Piece> {
    let suitable = templates.descendants().into_iter().filter(|(_, piece)| suits(piece));
    let (route, _) = generator.dice.rng.choice(suitable.collect::<Vec<_>>())?;
    Some(templates.at(&route))
}

fn alter_operator(generator: &mut Generator, templates: &mut Piece) -> Option<()> {
    let operator = |piece: &Piece| OPERATORS.iter().find(|(old, _)| piece.form.starts_with(old));
    let piece = choose(generator, templates, |piece| operator(piece).is_some())?;
    piece.new_form = operator(piece).map(|(old, new)| piece.form.replacen(old, new, 1));
    Some(())
}

fn alter_literal(generator: &mut Generator, templates: &mut Piece) -> Option<()> {
    let piece = choose(generator, templates, |piece| {
        let is_literal = piece.children.is_empty() && !piece.form.starts_with('$');
        is_literal && matches!(piece.sort, Word | Key | Pattern | Count | Among(_))
    })?;
    let other = (0..9).map(|_| generator.literal(piece.sort).form).find(|it| *it != piece.form)?;
    piece.new_form = Some(other);
    Some(())
}

fn alter_default(generator: &mut Generator, case: &mut Case) -> Option<()> {
    let text: String = case.files(Revision::Old).into_values().collect();
    let read = PATHS.into_iter().filter(|(path, _)| text.contains(&format!("Values.{path}")));
    let (path, sort) = generator.dice.rng.choice(read.collect::<Vec<_>>())?;
    let mut defaults = generator.defaults.clone();
    let default = slot(&mut defaults, path);
    *default = (0..9).map(|_| generator.dice.value(sort)).find(|other| other != default)?;
    let key = path.split('.').next()?;
    case.new_defaults = json!({key: defaults[key]});
    Some(())
}

fn add_or_remove_rule(generator: &mut Generator, templates: &mut Piece) -> Option<()> {
    // Not a piece within a file for `.Files.Get`, where a guard would be plain text.
    let role = choose(generator, templates, |piece| piece.form.contains("\nrules:"))?;
    let rules = &mut role.children[0];
    let (old, new) = generator.dice.pick(&[("@", "@@"), ("@@", "@")]);
    *rules = Piece::new(Rules, old, [rules.clone(), generator.guarded(Rules, &Generator::rule)]);
    rules.new_form = Some(new.into());
    Some(())
}

pub fn check(case: &Case, tally: &mut Tally) -> Result<(), Breach> {
    let sources = [Revision::Old, Revision::New].map(|revision| case.source(revision));
    let mut differences = BTreeSet::new();
    for pair in case.granted(&sources[0]).into_iter().zip(case.granted(&sources[1])) {
        let (Some(old), Some(new)) = &pair else {
            tally.add(Outcome::ValuesFail);
            continue;
        };
        tally.add(Outcome::ValuesRender);
        for (direction, has, lacks) in [(Direction::Gained, new, old), (Direction::Lost, old, new)]
        {
            let only = has.iter().filter(|held| !lacks.iter().any(|other| other.covers(held)));
            differences.extend(only.map(|held| (direction, held.clone())));
        }
    }
    if differences.is_empty() {
        tally.add(Outcome::ChartWithoutDifference);
        return Ok(());
    }
    let values = &user_values(&json!({}));
    let [old, new] =
        sources.each_ref().map(|source| Release::new(source).with_values(values.clone()));
    let Ok(diff) = compare(&old, &new, &Options::default()) else {
        tally.add(Outcome::ChartRefused);
        return Ok(());
    };
    for (direction, held) in differences {
        if diff.changes.iter().any(|it| it.direction == direction && it.permission == held) {
            tally.add(Outcome::ChangeReported);
        } else if !diff.is_decided() {
            tally.add(Outcome::Undecided);
        } else {
            let mut lines = vec![format!("permission: {direction:?} {held}")];
            lines.extend(diff.changes.iter().map(|change| {
                format!("reported: {:?} {}, when {}", change.direction, change.shown, change.when)
            }));
            lines.extend(diff.notes.iter().map(|note| format!("note: {}", note.message)));
            return Err(Breach(Fault::ChangeNotReported, lines.join("\n")));
        }
    }
    Ok(())
}
