//! From an ApplicationSet to its Applications.

use serde_json::{Value as Json, json};

use super::generators::{Generators, kind_of};
use super::template::Dialect;
use crate::gitops::context::Site;
use crate::gitops::found::Found;
use crate::gitops::object::{self, Object, items, merge, parse_one, text};
use crate::gitops::paths::{folder_of, glob};

/// One generator that cannot be followed does not stop the others.
pub fn follow(set: &Object, site: &Site, found: &mut Found) -> Result<(), String> {
    let dialect = if set.spec()["goTemplate"] == true { Dialect::Go } else { Dialect::Plain };
    for generator in items(set.spec(), "/generators") {
        match applications(set, generator, &Generators { site, dialect }) {
            Ok(all) => found.objects.extend(all.into_iter().map(|it| set.with_json(it))),
            Err(cause) => {
                found.inputs += &site.tree.digest(&likely_inputs(set.spec(), site));
                found.give_up(set, &cause);
            }
        }
    }
    Ok(())
}

fn applications(
    set: &Object,
    generator: &Json,
    generators: &Generators,
) -> Result<Vec<Json>, String> {
    let mut template = set.spec()["template"].clone();
    if let Some(mut own) = kind_of(generator).1.get("template").cloned() {
        drop_blanks(&mut own);
        merge(&mut template, &own);
    }
    let application = |parameters: Json| {
        let mut application = json!({"metadata": {"namespace": set.namespace()}});
        merge(&mut application, &generators.dialect.fill(&template, &parameters)?);
        let patch = generators.dialect.fill_text(set.text("/spec/templatePatch"), &parameters)?;
        Some(parse_one("its templatePatch", patch.as_bytes())?)
            .filter(Json::is_object)
            .inspect(|it| merge(&mut application, it));
        object::set(&mut application, &["apiVersion"], set.json["apiVersion"].clone());
        object::set(&mut application, &["kind"], "Application".into());
        Ok(application)
    };
    generators.parameters(generator)?.into_iter().map(application).collect()
}

/// A generator's template has to spell out required fields, and leaves them blank to keep the set's.
fn drop_blanks(json: &mut Json) {
    if let Some(entries) = json.as_object_mut() {
        entries.retain(|_, value| *value != "" && !value.is_null());
        entries.values_mut().for_each(drop_blanks);
    }
}

/// Each string below a key of this name.
fn strings_under<'j>(json: &'j Json, key: &str, wanted: Option<&str>) -> Vec<&'j str> {
    match json {
        Json::String(text) if wanted.is_none_or(|it| it == key) => vec![text],
        Json::Array(all) => all.iter().flat_map(|it| strings_under(it, key, wanted)).collect(),
        Json::Object(all) => {
            all.iter().flat_map(|(key, it)| strings_under(it, key, wanted)).collect()
        }
        _ => Vec::new(),
    }
}

/// The files that its generators and its Applications may read, whatever their parameters are.
fn likely_inputs(spec: &Json, site: &Site) -> Vec<String> {
    let generators = &spec["generators"];
    let named = strings_under(generators, "", None)
        .into_iter()
        .filter(|it| !it.is_empty() && site.tree.has(it));
    let mut paths = Vec::from_iter(
        strings_under(generators, "", Some("path")).into_iter().chain(named).map(str::to_owned),
    );
    // The folder of a generator's file is often the Application's.
    let folders = paths.iter().filter(|it| it.contains('.')).map(|it| folder_of(it).to_owned());
    let folders = Vec::from_iter(folders.filter(|_| spec["template"].to_string().contains("path")));
    paths.extend(folders);
    for source in super::sources::sources_of(&spec["template"]["spec"]) {
        paths.push(text(source, "/path").to_owned());
        for file in items(source, "/helm/valueFiles").iter().map(object::word) {
            paths.push(match file.split_once('/') {
                Some((first, rest)) if first.starts_with('$') || first.is_empty() => {
                    rest.to_owned()
                }
                _ => format!("*{}", file.trim_start_matches(['.', '/'])),
            });
        }
    }
    let matchers = |path: &String| {
        let literal = path.split("{{").map(|part| part.rsplit("}}").next().unwrap_or(part));
        let pattern = Vec::from_iter(literal)
            .join("*")
            .replace("**/", "*")
            .replace("**", "*")
            .replace("**", "*");
        let pattern = pattern.trim_start_matches("./").trim_end_matches('/').to_owned();
        // One that is all parameters would match every file.
        let is_telling = pattern.contains(char::is_alphanumeric) || path == "*";
        [glob(&pattern, true), glob(&format!("{pattern}/*"), true)]
            .into_iter()
            .flatten()
            .filter(move |_| is_telling)
    };
    let matchers = Vec::from_iter(paths.iter().flat_map(matchers));
    let files = site.tree.below("").filter(|it| !it.ends_with(".md"));
    files.filter(|file| matchers.iter().any(|it| it.is_match(file))).map(str::to_owned).collect()
}
