//! The releases of helmfiles. One that only lists releases is read here; for any other the real helmfile runs.

mod inputs;
mod program;
mod state;

use std::collections::BTreeSet;

use rayon::prelude::*;

use super::context::Site;
use super::found::{Found, Unread};
use super::object::Placement;
use super::signs::is_helmfile_state;
use inputs::Inputs;
use program::Helmfile;
use state::State;

const DEFAULT: &str = "default";

/// `files` are those that may be helmfiles.
pub(super) fn read(site: &Site, files: &[&str]) -> Found {
    let tree = &*site.tree;
    let is_state = |file: &&&str| {
        site.is_in_scope(file) && tree.content(file).is_some_and(|it| is_helmfile_state(file, &it))
    };
    let all = Vec::from_iter(
        files.iter().filter(|it| it.ends_with("ml") || it.ends_with(".gotmpl")).filter(is_state),
    );
    let all = Vec::from_iter(all.into_iter().map(|file| Inputs::new(tree, file)));
    let nested: BTreeSet<&String> = all.iter().flat_map(|it| &it.states[1..]).collect();
    let (helmfile, mut found) = (Helmfile::new(site), Found::default());
    let read_each = |roots: Vec<&Inputs>, found: &mut Found| {
        Vec::from_par_iter(roots.into_par_iter().map(|it| read_root(site, &helmfile, it)))
            .into_iter()
            .for_each(|it| found.absorb(it));
    };
    read_each(all.iter().filter(|it| !nested.contains(&it.states[0])).collect(), &mut found);
    // helmfile skips a nested file that lacks the environment, and a loop of files has no root.
    let used: BTreeSet<String> = found.used.iter().map(|it| it.0.clone()).collect();
    read_each(all.iter().filter(|it| !used.contains(&it.states[0])).collect(), &mut found);
    // A template may have named another root.
    let nested = BTreeSet::from_iter(
        found.releases.iter().filter(|it| it.file != it.placement.entry).map(|it| it.file.clone()),
    );
    found.releases.retain(|it| !nested.contains(&it.placement.entry));
    found.unread.retain(|it| !nested.contains(&it.file) || !it.is_failed_build);
    found.unread.extend(unknown_environments(site, &all));
    found
}

/// A misspelt environment must not look like one without releases.
fn unknown_environments(site: &Site, all: &[Inputs]) -> Vec<Unread> {
    let declares =
        |inputs: &Inputs, name| inputs.environments.as_ref().is_none_or(|it| it.contains(name));
    let first = all.iter().find(|it| it.environments.as_ref().is_some_and(|it| !it.is_empty()));
    let unknown = site
        .options
        .environments
        .iter()
        .filter(|name| *name != DEFAULT && !all.iter().any(|it| declares(it, name)));
    let anywhere = Placement { is_wanted: true, ..Placement::default() };
    let unread = |name| {
        let what = format!("the environment {name}");
        Some(Unread::new((&first?.states[0], 1), &what, "no helmfile declares it", "", &anywhere))
    };
    unknown.filter_map(unread).collect()
}

fn read_root(site: &Site, helmfile: &Helmfile, inputs: &Inputs) -> Found {
    let (file, mut found) = (&*inputs.states[0], Found::default());
    let placement = |environment: &str| {
        let named = Some(environment).filter(|it| *it != DEFAULT);
        let cluster =
            [site.cluster_of(file), named.unwrap_or_default()].join(" ").trim().to_owned();
        Placement { cluster, entry: file.to_owned(), is_wanted: true, ..Placement::default() }
    };
    let own = inputs
        .files
        .iter()
        .filter(|it| !inputs.nested.contains(*it) && inputs.is_only_input(&site.tree, it));
    own.chain([&inputs.states[0]]).for_each(|it| found.note_use(it, &placement(DEFAULT)));
    let give_up = |found: &mut Found, environment: &str, cause: &str| {
        inputs.nested.iter().for_each(|it| found.note_use(it, &placement(DEFAULT)));
        let unread = Unread::new(
            (file, 1),
            "the helmfile",
            cause,
            &site.tree.digest(&inputs.files),
            &placement(environment),
        );
        found.unread.push(Unread { is_failed_build: true, ..unread });
    };
    if let Some(state) = State::if_only_a_list(site, inputs) {
        state.add_releases(site, None, &placement(DEFAULT), &mut found);
        return found;
    }
    if let Some(cause) = inputs.may_run.as_ref().filter(|_| !site.options.allows_exec) {
        give_up(
            &mut found,
            DEFAULT,
            &format!("{cause}; pass --allow-exec if you trust the repository"),
        );
        return found;
    }
    let environments = match (&site.options.environments[..], &inputs.environments) {
        ([], Some(declared)) => {
            let others = declared.iter().filter(|it| *it != DEFAULT).cloned();
            others.chain([DEFAULT.to_owned()]).collect()
        }
        ([], None) => {
            give_up(
                &mut found,
                DEFAULT,
                "a template names its environments; pass them with --environment",
            );
            Vec::new()
        }
        (chosen, Some(declared))
            if declared.is_empty() && !chosen.iter().any(|it| it == DEFAULT) =>
        {
            vec![DEFAULT.to_owned()]
        }
        (chosen, declared) => {
            let is_declared = |it: &&String| {
                *it == DEFAULT || declared.as_ref().is_none_or(|all| all.contains(it))
            };
            chosen.iter().filter(is_declared).cloned().collect()
        }
    };
    // helmfile always has a default environment, but a file that declares only others need not work in it.
    let is_unasked = |environment: &String| {
        let declared = inputs.environments.as_deref().unwrap_or_default();
        site.options.environments.is_empty()
            && !declared.is_empty()
            && !declared.contains(environment)
    };
    let built: Vec<_> = environments.par_iter().map(|it| helmfile.states(file, it)).collect();
    for (environment, states) in environments.iter().zip(built) {
        match states {
            Ok(states) => {
                for (state, embedded) in &states {
                    found.note_use(&state.file, &placement(environment));
                    state.add_releases(
                        site,
                        embedded.as_ref(),
                        &placement(environment),
                        &mut found,
                    );
                }
            }
            Err(_) if is_unasked(environment) => {}
            Err(cause) => give_up(&mut found, environment, &cause),
        }
    }
    found
}
