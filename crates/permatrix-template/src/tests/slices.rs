//! Whether a change can reach a line. A case is two revisions of a file, whose line is marked `# here`.

use std::collections::BTreeSet;

use permatrix_value::{FileId, Helm, Str};

use super::cases::{assert_snapshots, library, pair};
use crate::slice::{Slice, SliceCache, SliceSeed};
use crate::tpl_texts::TplTexts;

fn slice(template: &str) -> Slice {
    let line = (1..).zip(template.lines()).find(|it| it.1.ends_with("# here")).unwrap().0;
    let seeds = [SliceSeed::Line(FileId(0), line)];
    let (library, cache) = (library(&[template]), SliceCache::default());
    Slice::new((&library, &cache), &TplTexts::new(Helm::V4), &BTreeSet::new(), &seeds)
}

#[test]
fn what_a_line_depends_on() {
    assert_snapshots("slices", |_, case| {
        let [old, new] = pair(case).map(slice);
        let path = |keys: &Vec<Str>| Vec::from_iter(keys.iter().map(Str::text)).join(".");
        format!(
            "the slices {}\nthe new one reads {:?}{}",
            if old.text == new.text { "are equal" } else { "differ" },
            Vec::from_iter(new.reads.iter().map(path)),
            if new.compares_version { " and compares the chart's version" } else { "" },
        )
    });
}
