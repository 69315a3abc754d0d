//! Conditions as reports for people show them: short, and once for a family of rows.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use permatrix_analysis::analyze::ChartAnalysis;
use permatrix_explore::{Condition, MemberPattern};

/// What can be taken in at a glance, and so what an abridged condition aims for.
const SHORT_CONDITION: usize = 160;
/// A longer condition is abridged. Up to here, being whole is worth the length.
pub const LONG_CONDITION: usize = 240;
/// Fewer rows than this are clearer one by one.
const MIN_FAMILY: usize = 3;

/// A condition, or some of the cases in which it holds.
#[derive(Clone, Debug, PartialEq)]
pub struct Brief {
    pub condition: Condition,
    pub is_abridged: bool,
}

impl Brief {
    /// A case whose tests `is_preferred` accepts is the last to be left out.
    fn preferring(whole: &Condition, is_preferred: &dyn Fn(&Condition) -> bool) -> Brief {
        let whole = whole.with_lone_texts_as_lists();
        let is_long = whole.to_string().len() > LONG_CONDITION;
        let abridged = is_long.then(|| whole.abridged(SHORT_CONDITION, is_preferred)).flatten();
        Brief { is_abridged: abridged.is_some(), condition: abridged.unwrap_or(whole) }
    }

    /// If it has to be abridged, the case that holds by default stays.
    pub fn keeping_default(whole: &Condition, analysis: &ChartAnalysis) -> Brief {
        Brief::preferring(whole, &|test| analysis.passes_by_default(test))
    }

    pub fn new(whole: &Condition) -> Brief {
        Brief::preferring(whole, &|_| false)
    }
}

/// A printed condition in brief, and whether it is abridged. What is no condition stays as it is.
pub fn briefly(text: &str) -> (String, bool) {
    match Condition::parse(text).map(|whole| (Brief::new(&whole), whole)) {
        Ok((brief, whole)) if brief.condition != whole => {
            (brief.condition.to_string(), brief.is_abridged)
        }
        _ => (text.to_owned(), false),
    }
}

/// A row that may belong to a family.
pub struct Relative<'a, K> {
    /// What else the rows of a family have in common.
    pub kin: K,
    pub condition: &'a Condition,
    /// The one resource that the row is about, if it has just one.
    pub resource: Option<&'a str>,
}

/// Rows whose conditions differ only in a list's member.
pub struct Family {
    pub variable: String,
    pub condition: Condition,
    /// The index of each row, and what the variable is for it.
    pub members: Vec<(usize, String)>,
}

/// No row is in two of them.
pub fn families<K: Ord>(rows: &[Relative<'_, K>]) -> Vec<Family> {
    let mut alike = BTreeMap::<(&K, String), Vec<(usize, MemberPattern)>>::new();
    for (index, row) in rows.iter().enumerate() {
        for pattern in row.condition.with_lone_texts_as_lists().patterns() {
            // Beside another resource, `"a" in list` is no longer than `c = "a"`.
            if row.resource == Some(&pattern.member) || pattern.condition.size() > 1 {
                alike.entry((&row.kin, pattern.key.clone())).or_default().push((index, pattern));
            }
        }
    }
    let mut largest_first: Vec<_> = alike.into_values().collect();
    largest_first.sort_by_key(|members| Reverse(members.len()));
    let mut taken = BTreeSet::new();
    let families = largest_first.into_iter().filter_map(|mut members| {
        members.retain(|(index, _)| !taken.contains(index));
        let distinct: BTreeSet<_> = members.iter().map(|(_, it)| &it.member).collect();
        let (_, first) = members.first().filter(|_| distinct.len() >= MIN_FAMILY)?.clone();
        taken.extend(members.iter().map(|(index, _)| *index));
        let members = members.into_iter().map(|(index, it)| (index, it.member)).collect();
        Some(Family { variable: first.variable, condition: first.condition, members })
    });
    families.collect()
}

/// `c = "pods"`
pub fn assignment(variable: &str, member: &str) -> String {
    format!("{variable} = {}", serde_json::Value::from(member))
}

/// Where to find what collisions of these values grant. `None` if there are none.
pub fn collisions_left_out(values: &[String]) -> Option<String> {
    const MAX_NAMED: usize = 2;
    let mut named: Vec<&str> = values.iter().take(MAX_NAMED).map(String::as_str).collect();
    named.extend((values.len() > MAX_NAMED).then_some("…"));
    (!values.is_empty()).then(|| {
        format!(
            "Left out: what accounts gain when names collide ({}). See `permatrix check`; analyze's JSON has it all.",
            named.join(", ")
        )
    })
}
