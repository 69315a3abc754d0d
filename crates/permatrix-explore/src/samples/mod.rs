//! Values worth trying for an input.

mod backwards;
mod pattern;
mod schema;

use indexmap::IndexSet;
use permatrix_chart::{Settings, kube_version};
use serde_json::{Value as Json, json};

use crate::expression::{Expression, Variable};
use crate::placeholder::{ANY_KEY, ANY_VALUE};

pub use schema::allowed_by;

/// The minor versions of Kubernetes that are tried, besides those that a test names.
const MINORS: std::ops::RangeInclusive<u32> = 10..=40;
/// Fragments are put together in pairs and threes only if there are no more than this.
const MAX_COMBINED: usize = 4;

/// An empty and a filled value of each type. `word` is the input's made-up text.
pub fn of_every_type(word: &str) -> Vec<Json> {
    let map = json!({ANY_KEY: ANY_VALUE});
    let filled = [json!(word), json!(true), json!(1), json!([word]), map];
    let empty = [json!(""), json!(false), json!(0), json!([]), json!({}), Json::Null];
    filled.into_iter().chain(empty).collect()
}

/// Values of `input` on which the tests may come out differently, the plainest first.
pub fn for_tests<'e>(
    input: &Variable,
    tests: impl IntoIterator<Item = &'e Expression>,
    word: &str,
    settings: &Settings,
) -> Vec<Json> {
    let (mut found, mut fragments) = (IndexSet::new(), Vec::new());
    let plain = of_every_type(word);
    found.extend(plain.iter().cloned());
    for test in tests {
        backwards::BackwardSearch { input, word, settings, found: &mut found }.reach(test, &plain);
        if let Expression::Call(name, args) = test
            && test.is_fragment_test()
        {
            fragments.extend(args[0].as_literal().and_then(Json::as_str).map(|it| (*name, it)));
        }
    }
    found.extend(combined(&fragments).into_iter().map(Json::from));
    match input {
        Variable::Value(_) => found.into_iter().collect(),
        Variable::KubeVersion => cluster_versions(&found, word, settings),
        _ => found.into_iter().filter(|name| name.as_str().is_some_and(is_label)).collect(),
    }
}

/// Texts that hold several of the fragments, each where its test looks for it.
fn combined(fragments: &[(&str, &str)]) -> Vec<String> {
    let count = fragments.len();
    let text = |is_in: &dyn Fn(usize) -> bool| -> String {
        let chosen = |function: &'static str| {
            let fits = move |(at, it): &(usize, &(&str, &str))| is_in(*at) && it.0 == function;
            fragments.iter().enumerate().filter(fits).map(|(_, it)| it.1)
        };
        let parts = chosen("hasPrefix").chain(chosen("contains")).chain(chosen("hasSuffix"));
        parts.collect::<Vec<_>>().join("x")
    };
    match count {
        0 | 1 => Vec::new(),
        2..=MAX_COMBINED => {
            let texts = (1..1usize << count).map(|set| text(&|at| set >> at & 1 == 1));
            texts.flat_map(|it| [format!("x{it}"), format!("{it}x"), it]).rev().collect()
        }
        _ => vec![text(&|_| true)],
    }
}

fn is_label(text: &str) -> bool {
    let is_allowed = |byte: u8| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-' | b'.');
    (1..=63).contains(&text.len())
        && text.bytes().all(is_allowed)
        && text.trim_matches(['-', '.']) == text
}

/// Each minor version, also with the suffixes that managed clusters have and that the tests look for.
fn cluster_versions(sought: &IndexSet<Json>, word: &str, settings: &Settings) -> Vec<Json> {
    let texts = || sought.iter().filter_map(Json::as_str).filter(|text| !text.contains(word));
    let is_version = |text: &String| kube_version(text, settings.helm).is_ok();
    let named = texts().map(|text| text.trim_start_matches('v')).filter(|it| it.starts_with("1."));
    let named =
        named.map(|it| if it.split('.').count() < 3 { format!("{it}.0") } else { it.into() });
    let own = settings.cluster_version().trim_start_matches('v').to_owned();
    let plain: IndexSet<String> = [own]
        .into_iter()
        .chain(MINORS.rev().map(|minor| format!("1.{minor}.0")))
        .chain(named.filter(is_version))
        .collect();
    let is_suffix = |text: &&str| text.chars().filter(char::is_ascii_alphabetic).count() > 1;
    let suffixes = texts().filter(is_suffix).filter(|it| !it.contains('.') || it.contains("gke"));
    let suffixes = suffixes.map(|text| match text.starts_with(['-', '+']) {
        true => format!("{text}1"),
        false => format!("-{text}1"),
    });
    let suffixes: IndexSet<String> = suffixes.take(12).chain(["-managed".into()]).collect();
    let suffixed = suffixes.iter().flat_map(|end| plain.iter().map(move |it| format!("{it}{end}")));
    plain.iter().cloned().chain(suffixed.filter(is_version)).map(Json::from).collect()
}
