//! A helmfile with nothing left to work out: as `helmfile build` prints it, or as a plain one is written.

use std::env;

use serde::Deserialize;
use serde_json::Value as Json;

use super::inputs::Inputs;
use crate::gitops::context::Site;
use crate::gitops::found::{Found, Unread};
use crate::gitops::object::{Object, Placement, entries, items, word};
use crate::gitops::open::{self, Opening};
use crate::gitops::paths::{folder_of, glob, resolved};
use crate::gitops::printed::add_release;
use crate::gitops::release::{ChartSource, DeclaredChart, DeclaredRelease, Tool};
use crate::gitops::values::Layer;

/// With no more than these, a helmfile only lists releases.
const PLAIN: [&str; 6] =
    ["repositories", "releases", "helmDefaults", "commonLabels", "kubeVersion", "apiVersions"];
const COMPUTED: [&str; 7] = [
    "inherit",
    "condition",
    "valuesTemplate",
    "setTemplate",
    "installedTemplate",
    "directory",
    "setStringTemplate",
];
/// With these, helmfile changes the chart or its output.
const CHANGING: [&str; 7] = [
    "jsonPatches",
    "strategicMergePatches",
    "transformers",
    "dependencies",
    "postRenderer",
    "forceNamespace",
    "env",
];
const SECRET_FUNCTIONS: [&str; 3] = ["ref+", "fetchSecretValue", "expandSecretRefs"];

pub struct State {
    pub file: String,
    json: Json,
    words: Words,
}

/// The scalars that count as they are spelled: `1.10` is not `1.1`.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Words {
    releases: Option<Vec<ReleaseWords>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ReleaseWords {
    version: Option<String>,
    set: Option<Vec<SetWords>>,
    set_string: Option<Vec<SetWords>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct SetWords {
    name: String,
    value: String,
    values: Vec<String>,
    file: String,
}

impl State {
    pub fn parse(file: &str, yaml: &str) -> Result<State, String> {
        let failed = |error: serde_yaml::Error| {
            format!("{file} is no helmfile at line {}", error.location().map_or(1, |it| it.line()))
        };
        let yaml = yaml.trim_start_matches('\u{feff}');
        let json: Json = serde_yaml::from_str(yaml).map_err(failed)?;
        let words = if json.is_null() {
            Words::default()
        } else {
            serde_yaml::from_str(yaml).map_err(failed)?
        };
        Ok(State { file: file.to_owned(), json, words })
    }

    pub fn if_only_a_list(site: &Site, inputs: &Inputs) -> Option<State> {
        let text = site.tree.content(&inputs.states[0])?.to_string();
        let is_plain = inputs.may_run.is_none()
            && !text.contains("<<")
            && !inputs.files.iter().any(|it| it.ends_with(".lock"));
        let state = State::parse(&inputs.states[0], &text).ok().filter(|_| is_plain)?;
        let is_listed = |release: &Json| COMPUTED.iter().all(|key| release[key].is_null());
        let is_list = entries(&state.json).all(|it| PLAIN.contains(&&**it.0))
            && state.releases().iter().all(is_listed);
        is_list.then_some(state)
    }

    fn releases(&self) -> &[Json] {
        items(&self.json, "/releases")
    }

    pub fn has_templates(&self) -> bool {
        self.releases()
            .iter()
            .flat_map(|it| items(it, "/values"))
            .any(|it| it.as_str().is_some_and(|it| it.ends_with(".gotmpl")))
    }

    /// `embedded` is the same state with the content of each values file in its place.
    pub fn add_releases(
        &self,
        site: &Site,
        embedded: Option<&State>,
        placement: &Placement,
        found: &mut Found,
    ) {
        let text = site.tree.content(&self.file).unwrap_or_default().to_string();
        let words = self.words.releases.iter().flatten();
        for (index, (json, words)) in
            self.releases().iter().zip(words).enumerate().filter(|it| self.is_installed(it.1.0))
        {
            let name = word(&json["name"]);
            let is_named = |line: &str| {
                let after = line
                    .split_once("name:")
                    .map(|it| it.1.split([',', '}', '#']).next().unwrap_or_default());
                after.is_some_and(|it| it.trim().trim_matches(['"', '\'']) == name)
            };
            let start = text.lines().position(|it| it.starts_with("releases:")).unwrap_or(0);
            let namesakes =
                self.releases()[..index].iter().filter(|it| it["name"] == json["name"]).count();
            let line = (1..)
                .zip(text.lines())
                .skip(start)
                .filter(|it| is_named(it.1))
                .nth(namesakes)
                .map_or(start as u32 + 1, |it| it.0);
            let mut placement = placement.clone();
            if placement.cluster.is_empty() {
                placement.cluster = word(self.setting(json, "kubeContext"));
            }
            let object = Object {
                json: json.clone().into(),
                file: self.file.clone(),
                line,
                written: None,
                placement: placement.into(),
            };
            let embedded =
                embedded.and_then(|it| it.releases().get(index)).map(|it| items(it, "/values"));
            let has_secrets = SECRET_FUNCTIONS[1..].iter().any(|it| text.contains(it));
            let layers = self.layers(site, json, words, embedded, has_secrets);
            let inputs = format!("{json}{layers:?}");
            match self.release(site, &object, words).and_then(|it| it.with_values(layers?)) {
                Ok(release) => add_release(release, site, found),
                Err(cause) => {
                    let what = format!("the helmfile release {name}");
                    found.unread.push(Unread::new(
                        (&self.file, line),
                        &what,
                        &cause,
                        &inputs,
                        &object.placement,
                    ));
                }
            }
        }
    }

    fn is_installed(&self, release: &Json) -> bool {
        let condition = word(&release["condition"]).replace('.', "/");
        release["installed"] != false
            && (condition.is_empty()
                || self.json.pointer(&format!("/renderedvalues/{condition}")) == Some(&true.into()))
    }

    /// A release's own, or else the file's.
    fn setting<'s>(&'s self, release: &'s Json, key: &str) -> &'s Json {
        [&release[key], &self.json["helmDefaults"][key]]
            .into_iter()
            .find(|it| !it.is_null())
            .unwrap_or(&self.json[key])
    }

    fn release(
        &self,
        site: &Site,
        object: &Object,
        words: &ReleaseWords,
    ) -> Result<DeclaredRelease, String> {
        let json = &*object.json;
        let is_set =
            |it: &Json| !it.is_null() && *it != "" && it.as_array().is_none_or(|it| !it.is_empty());
        if let Some(key) = CHANGING.iter().find(|key| is_set(self.setting(json, key))) {
            return Err(format!(
                "helmfile changes it through `{key}`, which permatrix does not follow"
            ));
        }
        if items(self.setting(json, "args"), "")
            .iter()
            .map(word)
            .any(|it| ["--set", "--values", "-f", "--post"].iter().any(|flag| it.starts_with(flag)))
        {
            return Err("`helmDefaults.args` changes its values or its output".into());
        }
        let mut settings = site.settings(&word(&json["name"]), &word(&json["namespace"]));
        settings.kube_version =
            self.setting(json, "kubeVersion").as_str().map(str::to_owned).or(settings.kube_version);
        settings.api_versions.extend(items(self.setting(json, "apiVersions"), "").iter().map(word));
        settings.skip_schema_validation |= *self.setting(json, "skipSchemaValidation") == true;
        let chart = self.chart(site, json, words.version.as_deref().unwrap_or_default())?;
        Ok(DeclaredRelease::new(Tool::Helmfile, object, settings, chart))
    }

    fn chart(&self, site: &Site, release: &Json, version: &str) -> Result<DeclaredChart, String> {
        let (written, is_plain_http) =
            (word(&release["chart"]), *self.setting(release, "plainHttp") == true);
        let version = if version.is_empty() && *self.setting(release, "devel") == true {
            ">0.0.0-0"
        } else {
            version
        };
        let (first, rest) = written.split_once('/').unwrap_or_default();
        let repository = items(&self.json, "/repositories").iter().find(|it| it["name"] == first);
        let is_local = written.starts_with(['.', '/'])
            || rest.is_empty()
            || site.tree.find(folder_of(&self.file), &written).is_some();
        match repository {
            _ if first == "oci:" => DeclaredChart::in_registry(&written, version, is_plain_http),
            _ if written.contains("::") || written.contains("://") => {
                Err(format!("its chart is at {written}, which is not fetched"))
            }
            Some(repository) => {
                let url = word(&repository["url"]);
                let url = if repository["oci"] == true && !url.contains("://") {
                    format!("oci://{url}")
                } else {
                    url
                };
                DeclaredChart::remote(
                    &url,
                    rest,
                    version,
                    is_plain_http || repository["plainHttp"] == true,
                )
            }
            None if is_local => DeclaredChart::local(&site.tree, folder_of(&self.file), &written),
            None => DeclaredChart::new(rest, version, &format!("@{first}"), ChartSource::Aliased),
        }
    }

    /// `values`, `secrets`, `set` and `setString`, in that order.
    fn layers(
        &self,
        site: &Site,
        release: &Json,
        words: &ReleaseWords,
        embedded: Option<&[Json]>,
        has_secrets: bool,
    ) -> Result<Vec<Layer>, String> {
        let (tree, helm, mut layers) = (&site.tree, site.options.load.helm, Vec::new());
        let may_lack = !matches!(&*word(self.setting(release, "missingFileHandler")), "" | "Error");
        for key in ["values", "secrets"] {
            let start = layers.len();
            for entry in items(release, &format!("/{key}")) {
                let Some(name) = entry.as_str().map(|it| word(&release["valuesPathPrefix"]) + it)
                else {
                    let layer = Layer::of_document(entry.clone(), "a secret of the helmfile");
                    layers.push(if has_secrets || key == "secrets" {
                        layer.concealed("a secret of the helmfile")
                    } else {
                        layer
                    });
                    continue;
                };
                if name.contains("://") {
                    layers.push(Layer::Unknown(Opening::unknown(
                        open::public(&format!("the file {name}")),
                        "***",
                    )));
                    continue;
                }
                let pattern = resolved(folder_of(&self.file), &name)
                    .ok_or_else(|| format!("{name} is outside the repository"))?;
                let files: Vec<String> = match name.contains('*') {
                    true => glob(&pattern, false).map(|glob| {
                        tree.below("").filter(|it| glob.is_match(it)).map(str::to_owned).collect()
                    })?,
                    false => tree.find("", &pattern).into_iter().collect(),
                };
                if files.is_empty() && !may_lack {
                    return Err(format!("its values file {name} is not in the repository"));
                }
                for file in files {
                    let content = tree.content(&file).unwrap_or_default();
                    let is_template = file.ends_with(".gotmpl") && content.text().contains("{{");
                    let is_secret = key == "secrets"
                        || is_template
                            && SECRET_FUNCTIONS.iter().any(|it| content.text().contains(it));
                    let layer = match embedded
                        .filter(|_| key == "values")
                        .and_then(|it| it.get(layers.len() - start))
                    {
                        _ if !is_template => Layer::of_file(&file, content, helm)?,
                        Some(rendered) => of_rendered(rendered.clone(), &file),
                        None => Layer::Unknown(Opening::secret(&file, &content.text())),
                    };
                    layers.push(if is_secret { layer.concealed(&file) } else { layer });
                }
            }
        }
        for (all, layer) in
            [(&words.set, Layer::Set as fn(_) -> _), (&words.set_string, Layer::SetString)]
        {
            for SetWords { name, value, values, file } in all.iter().flatten() {
                let escaped = |text: &String| {
                    text.replace('{', "\\{").replace('}', "\\}").replace(',', "\\,")
                };
                let public = |text: &String| match is_secret(text) || has_secrets {
                    true => Opening::secret("a secret of the helmfile", text).mark(),
                    false => escaped(text),
                };
                let name = escaped(name);
                if !value.is_empty() {
                    layers.push(layer(format!("{name}={}", public(value))));
                } else if file.contains("://") {
                    let opening =
                        Opening::unknown(open::public(&format!("the file {file}")), "***");
                    layers.push(Layer::Set(format!("{name}={}", opening.mark())));
                } else if !file.is_empty() {
                    let content =
                        tree.find(folder_of(&self.file), file).and_then(|it| tree.content(&it));
                    layers.push(Layer::SetLiteral(format!(
                        "{name}={}",
                        content.ok_or(format!("{file} is not in the repository"))?
                    )));
                } else if !values.is_empty() {
                    layers.push(layer(format!(
                        "{name}={{{}}}",
                        Vec::from_iter(values.iter().map(public)).join(",")
                    )));
                }
            }
        }
        for layer in &mut layers {
            if let Layer::Document(json) = layer {
                open::conceal_where(json, "a secret of the helmfile", &is_secret);
            }
        }
        Ok(layers)
    }
}

/// helmfile embeds `no` as a string, where Helm reads a switch unless the template quotes it.
fn of_rendered(mut json: Json, file: &str) -> Layer {
    let is_vague =
        |text: &str| ["y", "n", "yes", "no", "on", "off"].contains(&&*text.to_lowercase());
    open::replace_where(&mut json, &is_vague, &|text| {
        Opening::unknown(format!("{file}, where {text} may be a switch or a word"), text)
    });
    Layer::of_document(json, file)
}

/// A reference to a vault, or a text with one of the user's own tokens, which a template can read.
fn is_secret(text: &str) -> bool {
    static TOKENS: std::sync::LazyLock<Vec<String>> = std::sync::LazyLock::new(|| {
        let is_token = |name: &str| {
            ["TOKEN", "SECRET", "PASS", "KEY", "CREDENTIAL"].iter().any(|it| name.contains(it))
        };
        let all =
            env::vars_os().filter(|(name, _)| is_token(&name.to_string_lossy().to_uppercase()));
        all.filter_map(|(_, value)| value.into_string().ok()).filter(|it| it.len() >= 6).collect()
    });
    text.contains("ref+") && text.contains("://") || TOKENS.iter().any(|it| text.contains(it))
}
