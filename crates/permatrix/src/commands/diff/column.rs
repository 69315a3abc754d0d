//! The columns that a table of changes can have.

use serde::{Serialize, Serializer};

/// In alphabetical order, by which rows that are otherwise alike are sorted.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum DiffColumn {
    Before,
    BeforeOnly,
    Change,
    Control,
    DefaultInstall,
    Gained,
    GivenUp,
    HadAlready,
    MayBe,
    Now,
    NowOnly,
    OldRule,
    Reason,
    Remains,
    Resource,
    Risk,
    Rule,
    Source,
    Step,
    Through,
    Unchanged,
    Verbs,
    When,
}

/// From left to right.
pub const COLUMNS: [(DiffColumn, &str); 23] = [
    (DiffColumn::Step, "Step"),
    (DiffColumn::Control, "Control"),
    (DiffColumn::Through, "Through"),
    (DiffColumn::Resource, "Resource"),
    (DiffColumn::Verbs, "Verbs"),
    (DiffColumn::MayBe, "May be"),
    (DiffColumn::Change, "Change"),
    (DiffColumn::Before, "Before"),
    (DiffColumn::Now, "Now"),
    (DiffColumn::Remains, "Remains"),
    (DiffColumn::HadAlready, "Had already"),
    (DiffColumn::NowOnly, "Now only"),
    (DiffColumn::BeforeOnly, "Before only"),
    (DiffColumn::GivenUp, "Given up"),
    (DiffColumn::Gained, "Gained"),
    (DiffColumn::Unchanged, "Unchanged"),
    (DiffColumn::When, "When"),
    (DiffColumn::DefaultInstall, "Default install"),
    (DiffColumn::Risk, "Risk"),
    (DiffColumn::Source, "Source"),
    (DiffColumn::Rule, "Rule"),
    (DiffColumn::OldRule, "Old rule"),
    (DiffColumn::Reason, "Reason"),
];

impl DiffColumn {
    pub fn title(self) -> &'static str {
        COLUMNS.iter().find(|(column, _)| *column == self).map_or("", |(_, title)| title)
    }
}

impl Serialize for DiffColumn {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.title())
    }
}
