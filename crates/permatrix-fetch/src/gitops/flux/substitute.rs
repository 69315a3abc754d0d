//! The variables of a Kustomization's `postBuild`.

use std::collections::BTreeMap;
use std::process::Command;
use std::sync::LazyLock;

use permatrix_value::Value;

use crate::gitops::context::Context;
use crate::gitops::lookup::{Reference, data};
use crate::gitops::object::{Object, entries, items, parse_one, word};
use crate::gitops::open::{self, Opening};
use crate::memo::Memo;
use crate::program;

const SWITCH: &str = "kustomize.toolkit.fluxcd.io/substitute";

#[derive(Default)]
pub struct Variables {
    known: BTreeMap<String, String>,
    /// The cluster may have further ones.
    is_open: bool,
}

impl Variables {
    /// For objects of which the repository does not say what applies them.
    pub fn unknown() -> Variables {
        Variables { is_open: true, ..Variables::default() }
    }

    pub fn of(kustomization: &Object, context: &Context) -> Variables {
        let mut variables = Variables::default();
        for written in items(kustomization.spec(), "/postBuild/substituteFrom") {
            let reference = Reference::new(written, kustomization);
            let source = context.find(&reference, kustomization);
            variables.is_open |= source.is_none();
            for (name, value) in source.iter().flat_map(data) {
                let value = value.replace('\n', "");
                let is_secret = reference.kind == "Secret" || open::is_encrypted(&value);
                let hidden = || {
                    Opening::secret(
                        &format!("the variable {name} of {}", reference.title()),
                        &value,
                    )
                    .mark()
                };
                variables
                    .known
                    .insert(name.clone(), if is_secret { hidden() } else { value.clone() });
            }
        }
        let inline = entries(&kustomization.spec()["postBuild"]["substitute"]);
        variables
            .known
            .extend(inline.map(|(name, value)| (name.clone(), word(value).replace('\n', ""))));
        variables
    }

    /// Flux substitutes in an object's YAML, so a variable can become a number, a switch or a list.
    pub fn applied_to(&self, object: &Object) -> Result<Object, String> {
        let is_off = ["labels", "annotations"]
            .iter()
            .any(|it| object.json["metadata"][it][SWITCH] == "disabled");
        let has_none = self.known.is_empty() && !self.is_open;
        if is_off
            || has_none
            || object.kind() == "CustomResourceDefinition"
            || !object.json.to_string().contains('$')
        {
            return Ok(object.clone());
        }
        let yaml =
            permatrix_yaml::to_yaml(&Value::from(&*object.json)).map_err(|it| it.to_string())?;
        let name = format!(
            "the {} {} of {} with its variables, line",
            object.kind(),
            object.name(),
            object.file
        );
        Ok(object.with_json(parse_one(&name, self.substituted(&yaml.text()).as_bytes())?))
    }

    fn substituted(&self, mut text: &str) -> String {
        let mut done = String::new();
        while let Some((before, rest)) = text.split_once('$') {
            done += before;
            let mut depth = 0;
            let end = rest.starts_with('{').then(|| {
                rest.bytes().position(|it| {
                    depth += i32::from(it == b'{') - i32::from(it == b'}');
                    depth == 0
                })
            });
            match end.flatten() {
                Some(end) => (done += &self.value(&rest[1..end]), text = &rest[end + 1..]),
                None => (done += "$", text = rest.strip_prefix('$').unwrap_or(rest)),
            };
        }
        done + text
    }

    /// That of what stands between the braces.
    fn value(&self, expression: &str) -> String {
        let is_letter = |it: char| it.is_ascii_alphanumeric() || it == '_';
        let start = expression.trim_start_matches('#');
        let name = start.split(|it| !is_letter(it)).next().unwrap_or_default();
        let rest = expression.strip_prefix(name).filter(|rest| !rest.contains('$'));
        let default =
            rest.and_then(|it| [":=", ":-", "="].iter().find_map(|sign| it.strip_prefix(sign)));
        let written = format!("${{{expression}}}");
        let unknown = |source| Opening::unknown(source, &written).mark();
        let mut named = expression
            .split("${")
            .filter_map(|it| it.trim_start_matches('#').split(|it| !is_letter(it)).next());
        match (self.known.get(name), default.or(rest.filter(|it| it.is_empty()))) {
            (Some(value), Some(_)) if !value.is_empty() => value.clone(),
            (None, _) if self.is_open => unknown(format!("the variable {name}")),
            (_, Some(default)) => default.to_owned(),
            _ if named.clone().any(|it| self.is_open && !self.known.contains_key(it)) => {
                unknown(format!("the expression {written}"))
            }
            _ => match named.find_map(|it| open::openings(self.known.get(it)?).pop()) {
                Some(opening) => Opening { switch: None, ..opening }.mark(),
                None => self
                    .by_flux(&written)
                    .unwrap_or_else(|cause| unknown(format!("{written} ({cause})"))),
            },
        }
    }

    fn by_flux(&self, expression: &str) -> Result<String, String> {
        static ANSWERS: LazyLock<Memo<String, Result<String, String>>> =
            LazyLock::new(Memo::default);

        // Under their own names, a repository's variables could steer the program, and the user's could leak.
        let renamed =
            expression.replace("${#", "${#FLUX_VARIABLE_").replace("${", "${FLUX_VARIABLE_");
        let renamed = renamed.replace("FLUX_VARIABLE_#", "#");
        let used = Vec::from_iter(self.known.iter().filter(|(name, _)| expression.contains(*name)));
        ANSWERS.get(format!("{expression}{used:?}"), || {
            let mut command = Command::new("flux");
            command
                .arg("envsubst")
                .envs(used.iter().map(|(name, it)| (format!("FLUX_VARIABLE_{name}"), it)));
            let output = program::output_for(&mut command, &renamed)?;
            Ok(String::from_utf8_lossy(&output).trim_end_matches('\n').to_owned())
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The expected text is what `flux envsubst` 2.8.8 prints.
    #[test]
    fn the_usual_forms_need_no_flux() {
        let known =
            [("A", "x"), ("E", "")].map(|(name, value)| (name.to_owned(), value.to_owned()));
        let variables = Variables { known: known.into(), is_open: false };
        let text = "$$A $${A} $A ${A} ${E:=d} ${E=d} ${U:-d} a$$b $$${A} [${U}] ${A:=d}";
        assert_eq!(variables.substituted(text), "$A ${A} $A x d d d a$b $x [] x");
    }
}
