//! Reads the input files, and compares what comes of them with their snapshots.
//!
//! A file is a YAML header and then cases, with a line `===` before each case.

use std::{fs, thread};

use permatrix_value::{Cond, FileId, Helm};

use crate::library::Library;
use crate::syntax::ParsedFile;

/// The limits on nesting count on a stack like the binary's.
const STACK: usize = 256 << 20;

/// The name under which [`library`] holds its first text.
pub const FILE: &str = "0";

/// `describe` takes a file's header and one of its cases.
pub fn assert_snapshots(folder: &str, describe: fn(&str, &str) -> String) {
    insta::glob!(&format!("inputs/{folder}/*.tpl"), |path| {
        let content = fs::read_to_string(path).unwrap();
        let mut parts = content.trim_end().split("\n===\n");
        let header = parts.next().unwrap();
        let cases =
            Vec::from_iter(parts.map(|case| {
                format!("{case}\n-->\n{}\n", on_own_thread(|| describe(header, case)))
            }));
        assert!(!cases.is_empty(), "{} has no case", path.display());
        let mut settings = insta::Settings::clone_current();
        settings.set_snapshot_path(path.parent().unwrap());
        settings.set_prepend_module_to_snapshot(false);
        settings.set_omit_expression(true);
        settings.remove_snapshot_suffix();
        let name = path.file_stem().unwrap().to_str().unwrap();
        settings.bind(|| insta::assert_snapshot!(name, cases.join("===\n")));
    });
}

/// With a large stack, and a store of conditions of its own.
pub fn on_own_thread<T: Send>(action: impl FnOnce() -> T + Send) -> T {
    thread::scope(|scope| {
        thread::Builder::new()
            .stack_size(STACK)
            .spawn_scoped(scope, action)
            .unwrap()
            .join()
            .unwrap()
    })
}

/// Each text is a file, named and numbered by its position.
pub fn library(texts: &[&str]) -> Library {
    let mut library = Library::default();
    for (index, text) in (0..).zip(texts) {
        let parsed = ParsedFile::parse(&(*text).into(), Helm::V4).unwrap();
        library.add(index.to_string().into(), FileId(index), &parsed, Cond::TRUE);
    }
    library
}

/// The two texts of a case, which a line `~~~` divides.
pub fn pair(case: &str) -> [&str; 2] {
    case.split_once("\n~~~\n").unwrap().into()
}
