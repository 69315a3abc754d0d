//! The manual's examples are what the binary prints, and the README's links lead somewhere.

use std::fs;

use crate::support::{Run, assert_contains, command, permatrix, repository};

fn readme() -> String {
    fs::read_to_string(repository().join("README.md")).unwrap()
}

/// The arguments of each example on a page, with its output.
fn examples(page: &str) -> Vec<(Vec<&str>, &str)> {
    let blocks = page.split("```console\n$ permatrix ").skip(1);
    let examples = blocks.filter_map(|block| block.split("```").next()?.split_once('\n'));
    examples.map(|(command, output)| (command.split(' ').collect(), output)).collect()
}

#[test]
fn each_example_prints_what_it_shows() {
    let readme = readme();
    assert!(!examples(&readme).is_empty());
    for (args, output) in examples(&readme) {
        let run = permatrix(&args);
        assert_eq!((&*run.stdout, &*run.stderr), (output, ""));
        assert_eq!(run.status, i32::from(output.contains("error[")));
    }
}

/// A page leaves lines out with `...`. A pipe, or a file that the reader is to write, cannot be run here.
#[test]
fn each_example_of_the_pages_prints_what_it_shows() {
    let pages = fs::read_dir(repository().join("docs")).unwrap();
    let pages = Vec::from_iter(pages.map(|page| fs::read_to_string(page.unwrap().path()).unwrap()));
    let mut all = Vec::from_iter(pages.iter().flat_map(|page| examples(page)));
    all.retain(|(args, _)| !args.contains(&"|") && !args.contains(&"contract.yaml"));
    assert!(all.len() >= 10);
    for (args, output) in all {
        let printed = Run::of(command(&args).env("COLUMNS", "120")).stdout;
        output.split("...\n").for_each(|part| assert_contains(&printed, part));
    }
}

#[test]
fn the_first_command_runs() {
    let readme = readme();
    let line =
        readme.lines().find_map(|line| line.strip_prefix("cargo run --release -- ")).unwrap();
    let args: Vec<_> = line.split_whitespace().take_while(|word| *word != "#").collect();
    assert!(permatrix(&args).success().contains("permissions can be granted"));
}

#[test]
fn the_manual_lists_exactly_the_pages() {
    let readme = readme();
    let links = readme.split("](docs/").skip(1).filter_map(|rest| rest.split(')').next());
    let pages = fs::read_dir(repository().join("docs")).unwrap();
    let pages = pages.map(|page| page.unwrap().file_name().into_string().unwrap());
    assert_eq!(
        links.map(str::to_owned).collect::<std::collections::BTreeSet<_>>(),
        pages.collect()
    );
}
