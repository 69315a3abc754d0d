//! What a helmfile is made of, and whether reading it can run a command. Its text need not be YAML.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value as Json;

use crate::gitops::object::{entries, items, word};
use crate::gitops::paths::{folder_of, glob, resolved};
use crate::gitops::signs::is_helmfile_state;
use crate::gitops::tree::Tree;

pub struct Inputs {
    /// The file itself, and then its bases and nested helmfiles.
    pub states: Vec<String>,
    /// The nested helmfiles alone.
    pub nested: BTreeSet<String>,
    /// Every file that one of them may name.
    pub files: BTreeSet<String>,
    /// `None` if a template names them.
    pub environments: Option<Vec<String>>,
    /// Why helmfile may run a command, or reach beyond the repository, when it reads them.
    pub may_run: Option<String>,
}

/// The lines of a top-level key's block, without comments.
fn block<'t>(text: &'t str, key: &str) -> Vec<&'t str> {
    let mut is_inside = false;
    let lines = text
        .trim_start_matches('\u{feff}')
        .lines()
        .filter(|it| !it.trim().is_empty() && !it.trim().starts_with('#'));
    let inside = lines.filter_map(|line| {
        if line.starts_with([' ', '{']) || line.starts_with("- ") {
            return is_inside.then_some(line);
        }
        let rest = line.strip_prefix(key).and_then(|it| it.strip_prefix(':'));
        is_inside = rest.is_some();
        rest.filter(|it| !it.trim().is_empty() && !it.trim().starts_with('#'))
    });
    inside.collect()
}

/// The files that a text names from some folders. What a template fills in may be anything.
fn named_files(
    tree: &Tree,
    text: &str,
    folders: [&str; 2],
    with_computed: bool,
) -> BTreeSet<String> {
    static ACTION: LazyLock<Option<Regex>> =
        LazyLock::new(|| Regex::new(r"\{\{.*?\}\}+|%[sv]").ok());
    static NAME: LazyLock<Option<Regex>> =
        LazyLock::new(|| Regex::new(r"[-\w./*@+]+\.(gotmpl|ya?ml|hcl|json|lock)(?-u:\b)").ok());
    let text = String::from_iter(
        text.split_inclusive('\n').filter(|it| !it.trim_start().starts_with('#')),
    );
    let filled = ACTION
        .iter()
        .map(|it| it.replace_all(&text, if with_computed { "*" } else { "@" }).replace("**", "*"));
    let within_actions = with_computed.then(|| text.replace("%s", "*").replace("%v", "*"));
    let texts = Vec::from_iter(filled.chain(within_actions));
    let names = texts.iter().flat_map(|text| NAME.iter().flat_map(|it| it.find_iter(text)));
    let paths = BTreeSet::from_iter(
        names.flat_map(|name| folders.map(|it| resolved(it, name.as_str()))).flatten(),
    );
    let matching = |path: &String| match path.split_once('*').zip(glob(path, false).ok()) {
        Some(((start, _), pattern)) => tree
            .below(folder_of(start))
            .filter(|it| pattern.is_match(it))
            .map(str::to_owned)
            .collect(),
        None => Vec::from_iter(tree.is_file(path).then(|| path.clone())),
    };
    paths.iter().flat_map(matching).collect()
}

impl Inputs {
    pub fn new(tree: &Tree, root: &str) -> Inputs {
        let (nested, files, may_run) = Default::default();
        let mut inputs = Inputs {
            states: vec![root.to_owned()],
            nested,
            files,
            environments: Some(Vec::new()),
            may_run,
        };
        let text = |file: &str| tree.content(file).unwrap_or_default().to_string();
        let mut next = 0;
        while let Some(file) = inputs.states.get(next).cloned() {
            let (text, folders) = (text(&file), [folder_of(&file), folder_of(root)]);
            for key in ["bases", "helmfiles"] {
                let mut named = named_files(tree, &block(&text, key).join("\n"), folders, false);
                named.retain(|it| {
                    key == "bases"
                        || tree.content(it).is_some_and(|text| is_helmfile_state(it, &text))
                });
                inputs.nested.extend(named.iter().filter(|_| key == "helmfiles").cloned());
                inputs.states.extend(Vec::from_iter(
                    named.into_iter().filter(|it| !inputs.states.contains(it)),
                ));
            }
            inputs.add_environments(&block(&text, "environments"));
            let lock = format!(
                "{}.lock",
                file.trim_end_matches(".gotmpl").trim_end_matches(".yaml").trim_end_matches(".yml")
            );
            inputs.files.extend(tree.is_file(&lock).then_some(lock));
            next += 1;
        }
        let mut waiting = inputs.states.clone();
        while let Some(file) = waiting.pop() {
            let names_others = inputs.states.contains(&file) || file.ends_with(".gotmpl");
            if inputs.files.insert(file.clone()) && names_others {
                waiting.extend(named_files(
                    tree,
                    &text(&file),
                    [folder_of(&file), folder_of(root)],
                    true,
                ));
            }
        }
        inputs.may_run = inputs.states.iter().find_map(|it| inputs.why_it_may_run(tree, it));
        inputs
    }

    fn add_environments(&mut self, lines: &[&str]) {
        let depth = |line: &str| line.len() - line.trim_start().len();
        let flow = serde_yaml::from_str::<Json>(&lines.join("\n")).ok();
        let top =
            lines.iter().filter(|it| !it.trim_start().starts_with("{{")).map(|it| depth(it)).min();
        let keys = lines
            .iter()
            .filter(|it| Some(depth(it)) <= top && it.contains(':') && !it.contains(":="));
        let names: Vec<String> = match flow.filter(Json::is_object) {
            Some(parsed) => entries(&parsed).map(|it| it.0.clone()).collect(),
            None => keys
                .filter_map(|it| {
                    Some(it.split_once(':')?.0.trim().trim_matches(['"', '\'']).to_owned())
                })
                .collect(),
        };
        match &mut self.environments {
            Some(known)
                if !names.iter().any(|it| it.contains("{{"))
                    && names.is_empty() == lines.is_empty() =>
            {
                known.extend(Vec::from_iter(names.into_iter().filter(|it| !known.contains(it))));
            }
            unknown => *unknown = None,
        }
    }

    fn why_it_may_run(&self, tree: &Tree, file: &str) -> Option<String> {
        let has_template = |file: &str| {
            let text = tree.content(file).unwrap_or_default().to_string();
            text.lines().any(|it| {
                it.contains("{{")
                    && (file.ends_with(".gotmpl") || !it.trim_start().starts_with('#'))
            })
        };
        let templates = self.files.iter().filter(|it| it.ends_with(".gotmpl") || *it == file);
        let template = templates
            .clone()
            .find(|it| has_template(it))
            .or_else(|| self.files.iter().find(|it| it.ends_with(".hcl")));
        if let Some(template) = template {
            let subject = if *template == self.states[0] { "it" } else { template };
            return Some(format!("{subject} has templates, which can run commands"));
        }
        match tree.objects(file) {
            Ok(documents) => documents
                .iter()
                .find_map(|it| self.unsafe_part(tree, folder_of(file), "", &it.json)),
            Err(cause) => Some(cause),
        }
    }

    /// Only what the parser gives counts here, since an escape can hide any word from a search of the text.
    fn unsafe_part(&self, tree: &Tree, folder: &str, key: &str, json: &Json) -> Option<String> {
        let is_of_files = matches!(
            key,
            "bases"
                | "helmfiles"
                | "path"
                | "values"
                | "valuestemplate"
                | "secrets"
                | "defaults"
                | "lockfilepath"
        );
        match json {
            _ if key == "hooks" && !items(json, "").is_empty() => {
                Some("it has hooks, which run commands".into())
            }
            Json::Array(all) => all.iter().find_map(|it| self.unsafe_part(tree, folder, key, it)),
            Json::Object(_) if key == "values" => {
                json.to_string().contains("{{").then(|| "it has templates".into())
            }
            Json::Object(all) => all
                .iter()
                .find_map(|(key, it)| self.unsafe_part(tree, folder, &key.to_lowercase(), it)),
            _ => {
                let text = word(json);
                let is_remote =
                    text.contains("::") || text.contains("://") && !text.starts_with("oci://");
                let is_seen = |path: String| {
                    let seen = if matches!(key, "bases" | "helmfiles" | "path") {
                        self.states.contains(&path)
                    } else {
                        self.files.contains(&path)
                    };
                    seen || !tree.has(&path)
                        && (!text.contains(['?', '[', '\\'])
                            && (!text.contains('*') || text.ends_with("ml")))
                };
                let is_unseen = is_of_files && !resolved(folder, &text).is_some_and(is_seen);
                (text.contains("{{") || is_unseen || is_remote && (is_of_files || key == "chart"))
                    .then(|| format!("it names {text}, which helmfile would render or fetch"))
            }
        }
    }

    /// Whether a file that it may name is of no use besides. A manifest or another helmfile is.
    pub fn is_only_input(&self, tree: &Tree, file: &str) -> bool {
        let content = tree.content(file).unwrap_or_default();
        self.states.iter().any(|it| it == file)
            || !is_helmfile_state(file, &content)
                && (file.ends_with(".gotmpl") || !content.text().contains("apiVersion"))
    }
}
