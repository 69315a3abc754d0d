//! Small templates against the output that Helm 4.2.0 and 3.19.0 gave for them.

use permatrix_chart::{
    Chart, Engine, LoadOptions, Mode, Plan, Result, Settings, Subcharts, UserValues, ValueFlags,
};
use permatrix_value::Helm;
use serde_json::Value as Json;

/// The text is hex-encoded on its way out, as Helm deletes `<no value>` from a file's output.
fn render(case: &Json, helm: Helm, mode: Mode) -> Result<String> {
    let text = |field: &str| case[field].as_str().unwrap_or_default();
    let files = [
        ("Chart.yaml", "apiVersion: v2\nname: case\nversion: 0.1.0\n".to_owned()),
        ("values.yaml", text("values").to_owned()),
        (
            "templates/_case.tpl",
            [r#"{{ define "case" }}"#, text("template"), "{{ end }}", text("defines")].concat(),
        ),
        ("templates/out.yaml", r#"{{ include "case" . | printf "%x" }}"#.to_owned()),
    ];
    let files = files.into_iter().map(|(path, text)| (path.to_owned(), text.into())).collect();
    let chart = Chart::from_files(files, "case", &LoadOptions { helm, ..LoadOptions::default() })?;
    let settings = Settings {
        release: "release".into(),
        kube_version: Some("1.34.0".into()),
        helm,
        ..Settings::default()
    };
    let plan = Plan::new(
        &chart,
        &UserValues::new(&ValueFlags::default(), helm)?,
        &settings,
        Subcharts::AsConfigured,
    )?;
    let hex = Engine::new(&chart, helm).render(&plan, mode)?.texts().remove(0).1.to_string();
    let bytes =
        (0..hex.len()).step_by(2).map(|at| u8::from_str_radix(&hex[at..at + 2], 16).unwrap());
    Ok(String::from_utf8_lossy(&bytes.collect::<Vec<u8>>()).into_owned())
}

fn check(helm: Helm, mode: Mode, applies: fn(&Json) -> bool) {
    let run = move || {
        let cases = include_str!("cases.jsonl")
            .lines()
            .map(|line| serde_json::from_str::<Json>(line).unwrap());
        let differs = |case: Json| {
            let expected =
                case.get("helm3").filter(|_| helm == Helm::V3).unwrap_or(&case["expected"]);
            let actual = render(&case, helm, mode);
            (actual.as_deref().ok() != expected.as_str())
                .then(|| format!("{}: {expected}, but {actual:?}", case["name"]))
        };
        cases.filter(applies).filter_map(differs).collect::<Vec<_>>()
    };
    let wrong =
        std::thread::Builder::new().stack_size(256 << 20).spawn(run).unwrap().join().unwrap();
    assert!(wrong.is_empty(), "{} cases differ:\n{}", wrong.len(), wrong.join("\n"));
}

fn family(case: &Json) -> &str {
    case["name"].as_str().and_then(|name| name.split('/').next()).unwrap()
}

/// The cases were recorded in UTC, and some dates are in the local zone.
fn runs_in_this_zone(case: &Json) -> bool {
    let probe =
        serde_json::json!({"template": r#"{{ date "-0700" 0 }}{{ date "-0700" 1720000000 }}"#});
    family(case) != "date" || render(&probe, Helm::V4, Mode::Exact).unwrap() == "+0000+0000"
}

#[test]
fn helm_4() {
    check(Helm::V4, Mode::Exact, runs_in_this_zone);
}

#[test]
fn helm_3() {
    check(Helm::V3, Mode::Exact, |case| family(case) != "crypto" && runs_in_this_zone(case));
}

#[test]
fn keeping_positions_changes_no_text() {
    check(Helm::V4, Mode::Report, |case| !matches!(family(case), "crypto" | "random" | "date"));
}
