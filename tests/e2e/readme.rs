//! The README's examples are what the binary prints, and its links lead somewhere.

use std::fs;

use crate::support::{permatrix, repository};

fn readme() -> String {
    fs::read_to_string(repository().join("README.md")).unwrap()
}

#[test]
fn each_example_prints_what_it_shows() {
    let readme = readme();
    let blocks = readme.split("```console\n$ permatrix ").skip(1);
    let examples: Vec<_> =
        blocks.filter_map(|block| block.split("```").next()?.split_once('\n')).collect();
    assert!(!examples.is_empty());
    for (command, output) in examples {
        assert_eq!(permatrix(&command.split(' ').collect::<Vec<_>>()).success(), output);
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
