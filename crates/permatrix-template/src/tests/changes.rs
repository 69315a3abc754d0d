//! Whether one file may see what another does to shared maps. A case is the earlier file and the later one.

use permatrix_value::Helm;

use super::cases::{assert_snapshots, library, pair};
use crate::changes::ChangeFinder;
use crate::readers::Readers;
use crate::tpl_texts::TplTexts;

#[test]
fn what_a_later_file_may_see() {
    assert_snapshots("changes", |_, case| {
        let (library, texts) = (library(&pair(case)), TplTexts::new(Helm::V4));
        let changes = ChangeFinder::new(&library, &texts).changes(&"0".into());
        let mut readers = Readers::new(&library, &texts);
        readers.add(&"1".into());
        let seen = changes.keys().filter(|change| readers.may_see(change)).count();
        format!("shared changes: {}, of which the later file may see {seen}", changes.len())
    });
}
