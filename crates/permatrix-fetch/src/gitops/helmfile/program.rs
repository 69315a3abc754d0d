//! Runs `helmfile build` on a copy of the repository.

use std::process::Command;
use std::sync::OnceLock;

use tempfile::TempDir;

use super::state::State;
use crate::gitops::context::Site;
use crate::gitops::paths::resolved;
use crate::gitops::tree::write;
use crate::program;

/// helmfile pulls every chart from a registry before it prints anything, so it gets a Helm that pulls nothing.
const IDLE_HELM: &str = r#"#!/bin/sh
case $1 in
version) echo v4.2.0 ;;
pull) while [ "$1" != --destination ]; do shift; done; mkdir -p "$2/chart" && : >"$2/chart/Chart.yaml" ;;
*) echo "it takes helm $1 to list its releases, which permatrix does not run" >&2; exit 1 ;;
esac
"#;

pub struct Helmfile<'h> {
    site: &'h Site<'h>,
    /// The repository, and a folder for the rest.
    folders: OnceLock<Result<[TempDir; 2], String>>,
}

impl<'h> Helmfile<'h> {
    pub fn new(site: &'h Site<'h>) -> Helmfile<'h> {
        Helmfile { site, folders: OnceLock::new() }
    }

    /// That of the file and of each nested one. Where a values file is a template, also with the values embedded.
    pub fn states(
        &self,
        file: &str,
        environment: &str,
    ) -> Result<Vec<(State, Option<State>)>, String> {
        let (mut renders, may_render) = (false, self.site.options.allows_exec);
        // Before version 1, helmfile took every file for a template.
        let states = self.build(file, environment, &[], false).or_else(|cause| {
            renders = may_render && cause.contains(".gotmpl file extension");
            if renders { self.build(file, environment, &[], true) } else { Err(cause) }
        })?;
        let mut embedded = match may_render && states.iter().any(State::has_templates) {
            true => self.build(file, environment, &["--embed-values"], renders)?,
            false => Vec::new(),
        };
        let with_embedded = |state: State| {
            let same =
                embedded.iter().position(|it| it.file == state.file).map(|at| embedded.remove(at));
            (state, same)
        };
        Ok(states.into_iter().map(with_embedded).collect())
    }

    fn build(
        &self,
        file: &str,
        environment: &str,
        flags: &[&str],
        renders: bool,
    ) -> Result<Vec<State>, String> {
        let prepared = || {
            let (tree, scratch) = (&self.site.tree, TempDir::new()?);
            write(&scratch.path().join("helm"), IDLE_HELM.as_bytes())?;
            Ok([tree.copy(Vec::from_iter(tree.below("")).into_iter())?, scratch])
        };
        let failed = |error: std::io::Error| format!("cannot copy the files for helmfile: {error}");
        let [copy, scratch] = self.folders.get_or_init(|| prepared().map_err(failed)).as_ref()?;
        let (root, cache) = (
            copy.path().canonicalize().map_err(failed)?,
            TempDir::new_in(scratch).map_err(failed)?,
        );
        let mut command = Command::new("helmfile");
        for flag in ["--helm-binary", "--kustomize-binary"] {
            command.arg(flag).arg(scratch.path().join("helm"));
        }
        command.args([&format!("--file=./{file}"), &format!("--environment={environment}")]);
        command
            .args([
                "--quiet",
                "--no-color",
                "--allow-no-matching-release",
                "--sequential-helmfiles",
                "build",
            ])
            .args(flags);
        command.current_dir(&root).env("HELMFILE_CACHE_HOME", cache.path());
        command.env("HELMFILE_RENDER_YAML", renders.to_string()).env("GIT_ALLOW_PROTOCOL", "none");
        command.env(
            "HELMFILE_DISABLE_INSECURE_FEATURES",
            (!self.site.options.allows_exec).to_string(),
        );
        let prefix = format!("{}/", root.display());
        let output =
            program::output(&mut command).map_err(|said| brief(&said.replace(&prefix, "")))?;
        let output = format!("\n{}", String::from_utf8_lossy(&output));
        let state = |part: &str| {
            let (source, yaml) = part.split_once('\n').unwrap_or_default();
            let own = source.strip_prefix(&prefix).and_then(|it| resolved("", it));
            State::parse(
                &own.ok_or_else(|| {
                    format!("it includes {source}, which is not in the repository")
                })?,
                yaml,
            )
        };
        output.split("\n---\n#  Source: ").skip(1).map(state).collect()
    }
}

/// helmfile goes on to quote the file as it rendered it, which may hold a secret.
fn brief(said: &str) -> String {
    let own = said.lines().find(|line| line.contains("which permatrix does not run"));
    let first = || said.lines().find(|it| it.contains("in ./")).or(said.lines().next());
    let line = own.or_else(first).unwrap_or(said).trim();
    line.chars().take(400).collect()
}
