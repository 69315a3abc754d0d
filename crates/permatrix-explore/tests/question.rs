//! A question of its own, about the volume claims of pods, with nothing but this crate and those below.

use permatrix_chart::{Chart, LoadOptions, Release, Settings, Source};
use permatrix_explore::{
    Exploration, Habits, Openings, Options, Question, Renderer, Reproduction, SearchLimits,
    WitnessSearch, explore,
};
use permatrix_objects::{Interest, ObjectKind, ObjectList, ObjectScope, Occurrence, WordFacts};
use permatrix_yaml::Select;

const PODS: Interest = Interest::new(
    "pods",
    &[ObjectKind { name: "Pod", scope: ObjectScope::Namespace, parts: Select::All }],
    &["spec"],
);

struct Claims;

impl Question for Claims {
    type Objects = ObjectList;
    type Facts = WordFacts<String>;

    const HABITS: &'static Habits = &Habits {
        release_names: &[],
        override_ending: "Override",
        name_endings: &[],
        name_words: &[],
        namespace_word: "namespace",
        namespace_list_words: &[],
        list_endings: &["s"],
        map_endings: &[],
        pass_through_endings: &[],
        list_text_endings: &[],
        item_examples: &[],
        looked_up_keys: &[],
    };

    fn facts(ObjectList { objects, fields, .. }: &mut ObjectList) -> WordFacts<String> {
        let mut claims = WordFacts::<String>::new();
        for pod in objects {
            let spec = fields.open_mapping(&pod.cursor(), &["spec"]);
            for volume in fields.open_records(&spec, "volumes") {
                let claim = fields.open_mapping(&volume, &["persistentVolumeClaim"]);
                for word in fields.string(&claim.get("claimName")).words {
                    claims
                        .entry(word.text.to_string())
                        .or_default()
                        .add(Occurrence::new(word, &pod.meta));
                }
            }
        }
        claims
    }

    fn openings<'a>(_: &'a ObjectList, claims: &'a WordFacts<String>) -> Openings<'a> {
        let free = claims.values().flat_map(|fact| &fact.ways).map(|way| &way.word).collect();
        Openings { free, ..Openings::default() }
    }
}

const POD: &str = "apiVersion: v1\nkind: Pod\nmetadata: {name: app}\nspec:\n";

fn chart(values: &str, spec: &str) -> Source {
    let files = [
        ("Chart.yaml", "apiVersion: v2\nname: app\nversion: 1.0.0\n".to_owned()),
        ("values.yaml", values.to_owned()),
        ("templates/pod.yaml", format!("{POD}{spec}")),
    ];
    let files = files.map(|(name, text)| (name.to_owned(), text.into()));
    Source::Chart(Box::new(
        Chart::from_files(files.into(), "app", &LoadOptions::default()).unwrap(),
    ))
}

fn explored(source: &Source) -> Exploration<Claims> {
    explore(&[&Release::new(source)], &PODS, &Options::default()).unwrap()
}

/// Each claim with its condition, and whether that is exact.
fn claims(Exploration { space, models }: &Exploration<Claims>) -> Vec<(String, String, bool)> {
    let care = !models[0].facts_scope().hopeless;
    let facts = models[0].facts.iter();
    facts
        .map(|(claim, it)| {
            (claim.clone(), space.phrase(it.when, care).to_string(), space.is_exact(it.when, care))
        })
        .collect()
}

const IN_A_HELPER: &str = r#"  volumes: {{- include "volumes" . | nindent 4 }}
{{- define "volumes" }}
- persistentVolumeClaim: {claimName: data}
{{- if and .Values.backup (eq .Values.mode "local") }}
- persistentVolumeClaim: {claimName: backup}
{{- end }}
{{- end }}
"#;

#[test]
fn a_test_in_a_helper_beneath_spec_gives_an_exact_condition() {
    let found = claims(&explored(&chart("backup: false\nmode: remote\n", IN_A_HELPER)));
    let expected = [("backup", r#"backup and mode == "local""#), ("data", "always")];
    assert_eq!(found, expected.map(|(claim, when)| (claim.to_owned(), when.to_owned(), true)));
}

#[test]
fn the_witness_of_a_fact_is_one_that_a_render_bears_out() {
    let source = chart("backup: false\nmode: remote\n", IN_A_HELPER);
    let (release, Exploration { space, models }) = (Release::new(&source), explored(&source));
    let (model, renderer) = (&models[0], Renderer::new(&release));
    let reproduce = |claim: &str| {
        let search = WitnessSearch::new(&space, SearchLimits::replays(4));
        search.reproduce(model.facts["backup"].when, (model, &model.facts_scope()), |_, witness| {
            let mut objects: ObjectList = renderer.replay(witness, PODS).unwrap().objects;
            Claims::facts(&mut objects).contains_key(claim)
        })
    };
    let args = ["--set", "backup=true", "--set", "mode=local"].map(str::to_owned).into();
    assert_eq!(reproduce("backup"), Reproduction::Replayed { args });
    assert_eq!(reproduce("no such claim"), Reproduction::NotFound);
}

#[test]
fn whatever_lets_users_name_a_claim_is_an_open_input() {
    let spec = "  {{- with .Values.podSpec }}{{ toYaml . | nindent 2 }}{{ end }}
  volumes:
    - persistentVolumeClaim: {claimName: {{ .Values.claim }} }
    - persistentVolumeClaim: {{ toYaml .Values.wholeClaim | nindent 8 }}
    {{- with .Values.extraVolumes }}{{ toYaml . | nindent 4 }}{{ end }}
  hostname: {{ .Values.hostname }}
";
    let values =
        "podSpec: {}\nclaim: data\nwholeClaim: {readOnly: true}\nextraVolumes: []\nhostname: app\n";
    let models = explored(&chart(values, spec)).models;
    let open = Vec::from_iter(models[0].open_inputs.iter().map(|it| it.path.to_string()));
    assert_eq!(open, ["claim", "extraVolumes", "podSpec", "wholeClaim"]);
}

#[test]
fn a_test_that_cannot_be_decided_makes_its_fact_inexact() {
    let spec = "  volumes:\n  {{- if eq (randAlpha 1) \"a\" }}\n  - persistentVolumeClaim: {claimName: luck}\n  {{- end }}\n";
    let exploration = explored(&chart("", spec));
    assert_eq!(claims(&exploration), [("luck".to_owned(), "always".to_owned(), false)]);
    assert_eq!(Vec::from_iter(exploration.models[0].undecided.iter().map(|it| it.site.line)), [6]);
}

#[test]
fn releases_in_one_exploration_must_share_their_name_and_namespace() {
    let source = chart("", "");
    let other = Release {
        settings: Settings { namespace: "other".into(), ..Settings::default() },
        ..Release::new(&source)
    };
    assert!(
        explore::<Claims>(&[&Release::new(&source), &other], &PODS, &Options::default()).is_err()
    );
}

#[test]
#[should_panic(expected = "another")]
fn a_condition_of_an_earlier_exploration_is_refused() {
    let source = chart("backup: false\nmode: remote\n", IN_A_HELPER);
    let (earlier, _later) = (explored(&source), explored(&source));
    claims(&earlier);
}
