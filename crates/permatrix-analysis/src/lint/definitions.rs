//! The schemas that objects are held to: those of Kubernetes, and the definitions of custom resources.

use permatrix_explore::{Error, Location, Result, Witness};
use permatrix_schema::Schemas;
use permatrix_value::{Cond, FileId};

use super::nodes::{each, text_at};
use super::subject::Subject;
use super::workshop::Workshop;

/// `given` has the name and the text of each file of `--crds`, which wins against the chart's own.
pub(super) fn schemas(subject: &Subject, given: &[(String, String)]) -> Result<Schemas> {
    let mut schemas = Schemas::new(subject.release.settings.cluster_minor());
    let charts = subject.chart.with_subcharts();
    let templates = Vec::from_iter(charts.iter().flat_map(|it| &it.templates).map(|it| &it.1));
    // Definitions run to megabytes, and most charts have no object of the kinds that they define.
    let kinds = Vec::from_iter(templates.iter().flat_map(|text| kinds_in(text, b"\nkind:")));
    let is_used = |text: &[u8]| kinds_in(text, b"  kind:").any(|it| kinds.contains(&it));
    let mut add = |text: &[u8]| {
        let documents = permatrix_yaml::parse(text, FileId::default());
        documents.map(|all| {
            let listed = all.iter().flat_map(|it| each(it, "items").into_iter().chain([it]));
            let definitions = listed.filter(|it| text_at(it, "kind") == "CustomResourceDefinition");
            definitions.map(|it| schemas.add_crd(it)).count()
        })
    };
    for (_, text) in charts.iter().flat_map(|it| it.crds()).filter(|it| is_used(&it.1)) {
        // Helm does not read these either before it installs them.
        add(text).ok();
    }
    let defines = |file: &usize| {
        let text = &subject.sources.get(subject.files[*file].id).text;
        text.contains_any(&["kind: CustomResourceDefinition"]) && is_used(text)
    };
    let files = Vec::from_iter((0..subject.files.len()).filter(defines));
    if !files.is_empty() {
        for run in Workshop::new(subject)?.run(&Witness::default(), &files)?.into_iter().flatten() {
            run.output.ok().and_then(|it| it.uniform(Cond::TRUE)).map(|it| add(&it));
        }
    }
    let mut added = 0;
    for (name, text) in given {
        added += add(text.trim_start_matches('\u{feff}').as_bytes())
            .map_err(|error| Error::at(Location { file: name.clone(), line: error.line }, error))?;
    }
    match given.first().filter(|_| added == 0) {
        Some((name, _)) => Err(Error::file(name, "has no CustomResourceDefinition")),
        None => Ok(schemas),
    }
}

/// The words that follow a key, other than the kind of a definition itself.
fn kinds_in<'t>(text: &'t [u8], key: &'static [u8]) -> impl Iterator<Item = &'t [u8]> {
    let rests = memchr::memmem::find_iter(text, key).map(move |at| &text[at + key.len()..]);
    let words =
        rests.filter_map(|it| it.split(|byte| *byte == b'\n').next().map(<[u8]>::trim_ascii));
    words.filter(|it| !it.is_empty() && *it != b"CustomResourceDefinition")
}
