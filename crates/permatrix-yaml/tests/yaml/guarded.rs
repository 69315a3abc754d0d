//! Costs, places and lazy pieces, on texts with far too many configurations to enumerate.

use std::rc::Rc;

use fastrand::Rng;
use permatrix_cond::Configuration;
use permatrix_value::{Body, Cond, Origin, Piece, Text, UndecidedCause, Value};
use permatrix_yaml::{Document, Kind, Node, Select, documents, parse_first, read, to_yaml_guarded};

use crate::support::{FILE, Probe, flags, json_at, lazy, source, text_at};

const KIND: Select = Select::Keys(&[("kind", Select::All)]);

fn always(text: &str) -> Piece {
    source(Cond::TRUE, 1, text)
}

fn only_document(pieces: Vec<Piece>) -> Document {
    let mut found = documents(&pieces.into(), Cond::TRUE);
    assert_eq!(found.len(), 1);
    found.remove(0)
}

/// `each` once under every flag, with its number in place of `N`.
fn repeated(before: &str, each: &str, flags: &[Cond], after: &str) -> Vec<Piece> {
    let one =
        |(index, flag): (usize, &Cond)| source(*flag, 1, &each.replace('N', &index.to_string()));
    [vec![always(before)], flags.iter().enumerate().map(one).collect(), vec![always(after)]]
        .concat()
}

fn strings(nodes: Vec<(Cond, &Node)>) -> Vec<(Cond, String)> {
    nodes.into_iter().map(|(when, node)| (when, node.as_str().unwrap().to_string())).collect()
}

#[test]
fn independent_items_cost_their_sum() {
    let flags = flags(35);
    let expected: Vec<_> =
        flags.iter().enumerate().map(|(n, flag)| (*flag, format!("r{n}"))).collect();
    let layouts = [
        ("a:", "\n- rN", "\nb: 1"),
        ("a:\n", "\n  # why\n  - rN\n", "\nb: 1"),
        ("a: [", "\"rN\", ", "]\nb: 1"),
        ("a: [\n", "  rN, # why\n", "]\nb: 1"),
    ];
    for (before, each, after) in layouts {
        let node = only_document(repeated(before, each, &flags, after)).read(&Select::All);
        let lists = node.get("a");
        let items = lists.iter().flat_map(|(outer, list)| {
            list.items().into_iter().map(|(when, item)| (*outer & when, item))
        });
        assert_eq!(strings(items.collect()), expected, "{each:?}");
    }
}

#[test]
fn a_role_with_hundreds_of_branches_is_read_exactly() {
    let flags = flags(241);
    let rule = "\n- apiGroups: ['']\n  resources:\n  - rN\n  verbs: [get]";
    let document = only_document(repeated("kind: Role\nrules:\n- {}", rule, &flags, "\n"));
    let node = document.read(&Select::All);
    let rules = node.get("rules")[0].1.items();
    assert_eq!(rules[1..].iter().map(|(when, _)| *when).collect::<Vec<_>>(), flags);
    assert_eq!(document.syntax_errors(), []);
}

#[test]
fn long_flow_lists_match_the_plain_reader() {
    let flags = flags(14);
    let items = ["a, ", "'b,]',", " \"c\" ,", "[d, e],", "{f: g},", "h: i,", "\n j,", "k, # ,\n"];
    let odd = [",", "x", "'x' ", "]", "x y,", "!!str 1,", "\"x", "}"];
    let mut known = 0;
    for seed in 0..40 {
        let mut rng = Rng::with_seed(seed);
        let mut pieces = vec![always("a: [")];
        for flag in &flags {
            let options = if rng.u8(..12) == 0 { odd } else { items };
            pieces.push(source(*flag, 1, options[rng.usize(..options.len())]));
        }
        pieces.push(always("]\nb: 1\n"));
        let text = Text::from(pieces);
        let (node, invalid) = read(&text, Cond::TRUE);
        for _ in 0..50 {
            let chosen = flags.iter().filter(|_| rng.bool()).flat_map(|flag| flag.dimensions());
            let at: Configuration = chosen.map(|dimension| (dimension, 1)).collect();
            let whole = text_at(&text, &at);
            let plain = parse_first(whole.as_bytes(), FILE).ok().map(|node| json_at(&node, &at));
            match json_at(&node, &at) {
                _ if invalid.holds(&at) => assert_eq!(plain, None, "{whole}"),
                Ok(found) => {
                    known += 1;
                    assert_eq!(plain, Some(Ok(found)), "{whole}");
                }
                Err(_) => {}
            }
        }
    }
    assert!(known > 1000, "only {known} were known");
}

#[test]
fn a_line_with_too_many_variants_spoils_only_its_value() {
    let document = only_document(repeated("flag: --use=", "cN,", &flags(35), "\nkind: Pod\n"));
    let node = document.read(&Select::All);
    assert!(
        matches!(&node.get("flag")[0].1.kind, Kind::Unknown(why) if why.message.contains("variants"))
    );
    assert_eq!(strings(node.get("kind")), [(Cond::TRUE, "Pod".into())]);
}

#[test]
fn optional_documents_stay_apart() {
    let flags = flags(40);
    for each in ["---\nkind: KN\n\n", "kind: KN\n---\n"] {
        let found = documents(&repeated("\n", each, &flags, "\n").into(), Cond::TRUE);
        assert_eq!(found.iter().map(|document| document.when).collect::<Vec<_>>(), flags);
        assert_eq!(strings(found[39].read(&KIND).get("kind")), [(Cond::TRUE, "K39".into())]);
    }
}

#[test]
fn nodes_know_their_lines_and_origins() {
    let flag = flags(1)[0];
    let body = Body::Printed("\n- get\n- list".into());
    let printed = Piece { body, origin: Origin(3), ..source(flag, 20, "") };
    let document = only_document(vec![source(Cond::TRUE, 10, "\n# c\nverbs:\n- watch"), printed]);
    let node = document.read(&Select::All);
    let items = node.get("verbs")[0].1.items();
    let places: Vec<_> = items.iter().map(|(_, item)| (item.site.line, item.origin.0)).collect();
    assert_eq!((document.site.line, node.site.line), (11, 12));
    assert_eq!(places, [(13, 0), (20, 3), (20, 3)]);
}

#[test]
fn lazy_pieces_are_forced_only_where_they_are_selected() {
    let (hash, block) = (Rc::new(Probe { one_line: true, ..Probe::default() }), Rc::default());
    let document = only_document(vec![
        always("sum: \""),
        lazy(Cond::TRUE, &hash, 0),
        always("\"\nspec:\n  "),
        lazy(Cond::TRUE, &block, 2),
        always("\nkind: Pod\n"),
    ]);
    assert_eq!(strings(document.read(&KIND).get("kind")), [(Cond::TRUE, "Pod".into())]);
    assert_eq!(document.syntax_errors(), []);
    assert!(!hash.forced.get() && !block.forced.get());
    let node = document.read(&Select::All);
    for key in ["sum", "spec"] {
        assert_eq!(node.get(key)[0].1.kind, Kind::Unknown("too costly".into()));
    }
}

#[test]
fn undecided_text_that_may_hold_documents_is_unknown() {
    let flag = flags(1)[0];
    let document = only_document(vec![always("kind: Pod\ndata: "), lazy(flag, &Rc::default(), 0)]);
    let node = document.read(&KIND);
    let unknown = node.get("kind").into_iter().filter(|(_, kind)| kind.as_str().is_none());
    assert_eq!(Cond::any(unknown.map(|(when, _)| when)), flag);
}

#[test]
fn a_key_cannot_hide_in_quotes_or_behind_an_odd_line_break() {
    for rest in ["x: \"\nkind: Pod\nz: \"", "x: [\nkind: Pod\n]", "kind: Pod\n# c\rkind: Role"] {
        let node = only_document(vec![always("kind: Role\n"), always(rest)]).read(&KIND);
        assert_eq!(strings(node.get("kind")), [(Cond::TRUE, "Role".into())], "{rest:?}");
    }
}

#[test]
fn one_bad_indent_is_found_among_hundreds_of_guards() {
    let flags = flags(200);
    let mut pieces = repeated("spec:\n  a: {}", "\n  kN: [v]", &flags, "\n  z: []");
    pieces.push(source(flags[3] - flags[150], 77, "\n bad: 1\n"));
    let errors = only_document(pieces).syntax_errors();
    let found: Vec<_> = errors.iter().map(|error| (error.when, error.site.line)).collect();
    assert_eq!(found, [(flags[3] - flags[150], 78)]);
}

/// Unoptimised, the deepest nesting takes about the whole stack of a test.
fn on_large_stack(test: fn()) {
    std::thread::Builder::new().stack_size(16 << 20).spawn(test).unwrap().join().unwrap();
}

#[test]
fn deep_nesting_is_refused() {
    on_large_stack(|| {
        let pieces = vec![always(&"- ".repeat(2000)), source(flags(1)[0], 1, "x")];
        let node = only_document(pieces).read(&Select::All);
        assert!(json_at(&node, &Configuration::new()).unwrap_err().contains("nested"));
        assert_eq!(first_cause(&node), Some(UndecidedCause::YamlTooLarge));
    });
}

fn first_cause(node: &Node) -> Option<UndecidedCause> {
    match &node.kind {
        Kind::Unknown(reason) => Some(reason.cause),
        Kind::Sequence(nodes) | Kind::Choice(nodes) => {
            nodes.iter().find_map(|it| first_cause(&it.1))
        }
        Kind::Mapping(entries) => entries.iter().find_map(|entry| first_cause(&entry.value)),
        Kind::Scalar(_) => None,
    }
}

#[test]
fn an_unknown_node_keeps_its_cause_when_it_is_written_and_read_again() {
    on_large_stack(|| {
        let parsed = |text: &str| only_document(vec![always(text)]).read(&Select::All);
        let written = |value: &Value| to_yaml_guarded(value, Cond::TRUE, false);
        for (text, cause) in [
            ("[".repeat(2000), UndecidedCause::YamlTooLarge),
            ("a: b: c".to_owned(), UndecidedCause::InvalidYaml),
        ] {
            let node = parsed(&text);
            assert_eq!(first_cause(&node), Some(cause));
            let (again, _) = read(&written(&vec![node.to_value()].into()).unwrap(), Cond::TRUE);
            assert_eq!(first_cause(&again), Some(cause));
        }
        let deep = (0..2000).fold(Value::NIL, |inner, _| vec![inner].into());
        assert_eq!(written(&deep).unwrap_err().cause(), UndecidedCause::YamlTooLarge);
    });
}

#[test]
fn ten_times_the_optional_parts_take_at_most_twenty_times_the_operations() {
    let layouts = [
        ("a:", "\n- b: rN\n  c: [x]", ""),
        ("a:", "\n  # why\n  - b:\n    - rN", "\nd: 1"),
        ("a:\n", "  kN: x\n", "\n---\nd: 1\n"),
        ("", "\n---\nkind: kN", ""),
        ("a:", "\n\n# why\n- b: |\n    rN", "\nd: 1"),
    ];
    for (before, each, after) in layouts {
        let [few, many] = [60, 600].map(|count| {
            permatrix_cond::reset();
            let text = repeated(before, each, &flags(count), after).into();
            documents(&text, Cond::TRUE).iter().for_each(|it| drop(it.read(&Select::All)));
            permatrix_cond::effort()
        });
        assert!(many <= 20 * few, "{each:?}: {few} and {many}");
    }
}

#[test]
fn text_after_a_flow_mapping_at_the_root_is_no_key() {
    let [flag] = flags(1)[..] else { unreachable!() };
    let pieces = vec![always("{a, }}b: 1\nc:\n"), source(flag, 3, "d"), always("e")];
    let text = Text::from(pieces);
    assert!(parse_first(text_at(&text, &Configuration::new()).as_bytes(), FILE).is_ok());
    assert_eq!(read(&text, Cond::TRUE).1, Cond::FALSE);
}
