use super::kubectl::effect;
use super::request::{Place, Which};
use super::shell::{UNKNOWN_TEXT, UNKNOWN_WORDS, commands};
use crate::catalogue::Catalogue;

/// The commands of a script, with `?` for an expansion in quotes and `*` for one without.
fn split(script: &str) -> Option<Vec<String>> {
    let shown =
        |words: &[String]| words.join(" ").replace(UNKNOWN_TEXT, "?").replace(UNKNOWN_WORDS, "*");
    Some(commands(script)?.iter().map(|it| shown(&it.words)).collect())
}

fn asked(arguments: &str) -> Vec<String> {
    let words = &commands(arguments).unwrap()[0].words;
    let requests =
        effect(words, &[], Catalogue::kubernetes()).map(|it| it.requests).unwrap_or_default();
    let shown = requests.iter().map(|it| {
        let name = match &it.which {
            Which::Unnamed => String::new(),
            Which::Named(name) | Which::Like(name) => format!(" {name}"),
            Which::Unknown => " ?".into(),
        };
        let place = match &it.place {
            Place::Own => "",
            Place::Namespace(namespace) => namespace,
            Place::Cluster => "cluster",
            Place::Unknown => "?",
        };
        format!("{} {}{name} @{place}", it.verb, it.resource)
    });
    shown.collect()
}

#[test]
fn a_script_is_cut_into_the_commands_that_it_runs() {
    for (script, expected) in [
        ("a 1; b && c || d | e &", &["a 1", "b", "c", "d", "e"][..]),
        ("if ! X=1 a 'b; c'; then d; fi", &["a b; c", "d", "fi"]),
        ("a \\\n  b # c; d\ne", &["a b", "e"]),
        ("x=\"$(a \"$b\" `c`)\"", &["c", "a ? *"]),
        ("echo \"run: kubectl get pods; now\"", &["echo run: kubectl get pods; now"]),
        ("a >out 2>&1 b 2> /dev/null <in", &["a b"]),
        ("a ${b:-${c}} $1", &["a * *"]),
        ("list=(kubectl get pods)\nb", &["b"]),
        ("cat <<-'END' | a\nkubectl get it's\n\tEND\nb", &["cat", "a", "b"]),
        ("case $a in b) c;; esac", &["case * in b", "c", "esac"]),
        ("while read a; do b; done < <(c)", &["read a", "b", "c", "done"]),
    ] {
        assert_eq!(split(script).unwrap(), expected, "{script}");
    }
}

#[test]
fn a_script_without_an_end_is_not_read() {
    for script in ["a 'b", "a \"b", "a $(b", "a ${b", "cat <<END\nb\n"] {
        assert_eq!(split(script), None, "{script}");
    }
}

#[test]
fn any_text_is_split_or_refused() {
    let parts = [
        "$(", ")", "(", "`", "\"", "'", "\\", "\n", "<<", "E", " ", "|", "&", ">", "2", "${", "}",
        "#", "é", "=", "-é", "get", "po", "-f", "-", "/",
    ];
    let (rng, mut split) = (&mut fastrand::Rng::with_seed(1), 0);
    for _ in 0..20_000 {
        let script =
            String::from_iter((0..rng.usize(..12)).map(|_| parts[rng.usize(..parts.len())]));
        for (at, command) in commands(&script).iter().flatten().enumerate() {
            assert!(command.piped_from.is_none_or(|it| it < at), "{script}");
            effect(&command.words, &[], Catalogue::kubernetes());
            split += 1;
        }
    }
    assert!(split > 1_000);
}

#[test]
fn what_a_variable_hides_stays_open() {
    assert_eq!(asked("get pod \"$NAME\" -n \"$NS\""), ["get pods ? @?"]);
    assert_eq!(asked("delete pod $NAMES"), ["delete pods ? @?"]);
    assert_eq!(asked("-napps logs -f pod/web"), ["get pods web @apps", "get pods/log web @apps"]);
    assert_eq!(
        asked("delete nodes -n apps --all"),
        ["list nodes @cluster", "delete nodes ? @cluster"]
    );
}

#[test]
fn what_is_not_understood_asks_nothing() {
    for arguments in [
        "get $KIND",
        "get widgets",
        "get pods --unheard-of web",
        "get pods --context other",
        "get --raw /healthz",
        "apply -f manifests/",
        "create configmap a --dry-run=client",
        "logs deployment/web",
        "version",
    ] {
        assert_eq!(asked(arguments), [""; 0], "{arguments}");
    }
}
