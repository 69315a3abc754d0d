//! Finds the calls of kubectl in a container's command line, and in the scripts that it runs.

use std::collections::BTreeSet;

use permatrix_cond::Cond;
use permatrix_objects::{Field, Meta, Name, Word};
use permatrix_value::Site;

use super::container::Container;
use super::conventions::{KUBECTL, OTHER_IDENTITIES, SHELL_TESTS, SHELLS, WRAPPERS};
use super::kubectl::{self, Target};
use super::request::Request;
use super::shell::{self, UNKNOWN_TEXT};
use crate::catalogue::Catalogue;

/// The most variants of one command line, and the deepest `sh -c` within another, that are read.
const MAX_VARIANTS: usize = 256;
const MAX_NESTING: usize = 4;

/// One entry of a ConfigMap.
#[derive(Clone, Debug)]
pub struct ConfigFile {
    pub owner: Meta,
    pub key: Name,
    pub text: Field,
}

#[derive(Clone, Debug)]
pub struct Call {
    pub when: Cond,
    /// Where the command line or the script starts.
    pub site: Site,
    pub subcommand: &'static str,
    pub arguments: Vec<String>,
    pub requests: Vec<Request>,
    /// kubectl is the container's command, so no script can pass it by or go on without it.
    pub is_direct: bool,
    /// The script tests some text before it.
    pub follows_test: bool,
}

/// The calls of a container, to which each of the files is mounted under its condition. The places that name kubectl
/// and could not be read come second.
pub fn calls(
    container: &Container,
    mounted: &[(Cond, &ConfigFile)],
    catalogue: &Catalogue,
) -> (Vec<Call>, Vec<Site>) {
    let own = container.when - container.has_other_identity();
    let mut finder = Finder { catalogue, calls: Vec::new(), unread: Vec::new() };
    finder.command_line(container, own);
    let naming = |file: &ConfigFile, words: &[Word]| {
        Cond::any(
            words.iter().filter(|word| names_file(&word.text, &file.key)).map(|word| word.when),
        )
    };
    let started =
        Vec::from_iter(mounted.iter().map(|(when, file)| *when & naming(file, &container.line)));
    for (index, (when, file)) in mounted.iter().enumerate() {
        let callers = mounted.iter().zip(&started);
        let called =
            Cond::any(callers.map(|(caller, runs)| *runs & naming(file, &caller.1.text.words)));
        let runs = own & (started[index] | (*when & called));
        for script in file.text.words.iter().filter(|it| it.when.intersects(runs)) {
            match script.is_undecided() {
                true => finder.unread.push(script.site),
                false if is_shell_script(&file.key, &script.text) => {
                    finder.script(&script.text, (runs & script.when, script.site), 0)
                }
                false => {}
            }
        }
    }
    (finder.calls, finder.unread)
}

fn names_file(text: &str, file: &str) -> bool {
    text.split(|it: char| !it.is_alphanumeric() && !"._-".contains(it)).any(|part| part == file)
}

fn program(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

fn is_shell_script(name: &str, text: &str) -> bool {
    match text.trim_start().strip_prefix("#!").and_then(|it| it.lines().next()) {
        Some(interpreter) => interpreter.split(' ').any(|word| SHELLS.contains(&program(word))),
        None => name.ends_with(".sh") || !name.contains('.'),
    }
}

/// The command that wrappers such as `timeout 30` lead to.
fn unwrapped(words: &[String]) -> Vec<String> {
    let is_known = |word: &String| program(word) == KUBECTL || SHELLS.contains(&program(word));
    if !words.first().is_some_and(|first| WRAPPERS.contains(&program(first))) {
        return words.to_vec();
    }
    let (wrappers, command) =
        words.split_at(words.iter().position(is_known).unwrap_or(words.len()));
    let mut command = command.to_vec();
    if wrappers.iter().any(|it| program(it) == "xargs") {
        match wrappers.iter().position(|it| it.starts_with("-I")) {
            Some(at) => {
                let blank = Some(&wrappers[at][2..]).filter(|it| !it.is_empty());
                let blank = blank.or(wrappers.get(at + 1).map(String::as_str)).unwrap_or("{}");
                command
                    .iter_mut()
                    .for_each(|it| *it = it.replace(blank, &UNKNOWN_TEXT.to_string()));
            }
            None => command.push(shell::UNKNOWN_WORDS.into()),
        }
    }
    command
}

struct Finder<'c> {
    catalogue: &'c Catalogue,
    calls: Vec<Call>,
    unread: Vec<Site>,
}

impl<'c> Finder<'c> {
    fn command_line(&mut self, container: &Container, within: Cond) {
        let line = &container.line;
        let images = container.image.words.iter();
        let own_images =
            images.filter(|it| program(&it.text).split([':', '@']).next() == Some(KUBECTL));
        let by_entrypoint = Cond::any(own_images.map(|it| it.when)) - container.has_command;
        let naming =
            Cond::any(line.iter().filter(|it| names_file(&it.text, KUBECTL)).map(|it| it.when));
        let is_shell = line.iter().any(|word| SHELLS.contains(&program(&word.text)));
        self.unread
            .extend(line.iter().filter(|it| is_shell && it.is_undecided()).map(|it| it.site));

        let mut variants = vec![(within & naming) - by_entrypoint, within & by_entrypoint];
        for when in BTreeSet::from_iter(line.iter().map(|word| word.when)) {
            variants = variants.iter().flat_map(|it| [*it & when, *it - when]).collect();
            variants.retain(|it| !it.is_false());
            if variants.len() > MAX_VARIANTS {
                return self.unread.extend(line.first().map(|word| word.site));
            }
        }
        for when in variants {
            let present = Vec::from_iter(line.iter().filter(|word| word.when.intersects(when)));
            let start = present.iter().find(|it| it.text.contains(KUBECTL)).or(present.first());
            let Some(start) = start.filter(|_| present.iter().all(|it| !it.is_undecided())) else {
                continue;
            };
            let entrypoint = when.intersects(by_entrypoint).then(|| KUBECTL.to_owned());
            let words = Vec::from_iter(
                entrypoint.into_iter().chain(present.iter().map(|it| it.text.to_string())),
            );
            let before = self.calls.len();
            self.command(&words, &[], (when, start.site), 0);
            let is_direct = when.implies(container.has_command) && program(&words[0]) == KUBECTL;
            self.calls[before..].iter_mut().for_each(|call| call.is_direct = is_direct);
        }
    }

    /// Gives the objects that the command prints.
    fn command(
        &mut self,
        words: &[String],
        input: &[Target<'c>],
        (when, site): (Cond, Site),
        depth: usize,
    ) -> Vec<Target<'c>> {
        let words = unwrapped(words);
        let Some((first, arguments)) = words.split_first() else { return Vec::new() };
        if SHELLS.contains(&program(first)) && depth < MAX_NESTING {
            let takes_script =
                |it: &&String| it.starts_with('-') && !it.starts_with("--") && it.contains('c');
            let mut rest = arguments.iter().skip_while(|it| !takes_script(it));
            if let Some(script) = rest.find(|it| !it.starts_with('-') && it.contains(' ')) {
                self.script(script, (when, site), depth + 1);
            }
        }
        let effect =
            (program(first) == KUBECTL).then(|| kubectl::effect(arguments, input, self.catalogue));
        let Some(kubectl::Effect { subcommand, requests, prints }) = effect.flatten() else {
            return Vec::new();
        };
        let arguments = arguments.to_vec();
        let (is_direct, follows_test) = (false, false);
        self.calls.push(Call {
            when,
            site,
            subcommand,
            arguments,
            requests,
            is_direct,
            follows_test,
        });
        prints
    }

    fn script(&mut self, text: &str, place: (Cond, Site), depth: usize) {
        if !text.contains(KUBECTL) || OTHER_IDENTITIES.iter().any(|sign| text.contains(sign)) {
            return;
        }
        let Some(commands) = shell::commands(text) else { return self.unread.push(place.1) };
        let mut printed = Vec::<Vec<Target<'c>>>::new();
        let mut after_test = None;
        for command in &commands {
            if command.words.first().is_some_and(|it| SHELL_TESTS.contains(&it.as_str())) {
                after_test.get_or_insert(self.calls.len());
            }
            let input = match (&command.here_document, command.piped_from) {
                (Some(text), _) => kubectl::written(text, self.catalogue),
                (None, Some(earlier)) => printed[earlier].clone(),
                (None, None) => Vec::new(),
            };
            printed.push(match command.words == ["cat"] {
                true => input,
                false => self.command(&command.words, &input, place, depth),
            });
        }
        let later = self.calls.iter_mut().skip(after_test.unwrap_or(usize::MAX));
        later.for_each(|call| call.follows_test = true);
    }
}
