//! What one exploration is asked for.

use permatrix_chart::Settings;
use permatrix_objects::Interest;
use permatrix_template::IncludeEffort;

use crate::habits::Habits;
use crate::options::Options;
use crate::path::ValuesPath;
use crate::question::Terminology;
use crate::space::Axis;

pub(super) struct Setup<'a> {
    pub settings: &'a Settings,
    pub options: &'a Options,
    pub interest: &'a Interest,
    pub habits: &'static Habits,
    pub terminology: Terminology,
}

impl Setup<'_> {
    /// Whether the axis overrides a name, and the user did not ask for it.
    pub fn may_keep_at_default(&self, axis: &Axis) -> bool {
        let is_asked = |path: &ValuesPath| self.options.vary.iter().any(|it| it.path == *path);
        axis.path().is_some_and(|path| {
            path.last().ends_with(self.habits.override_ending) && !is_asked(path)
        })
    }

    pub fn effort(&self) -> usize {
        self.options.effort.max(1).into()
    }

    pub fn include_effort(&self) -> IncludeEffort {
        let unwatched = match (self.interest.is_wide, self.options.is_patient) {
            (false, _) => 40_000,
            (true, false) => 200_000,
            (true, true) => 4_000_000,
        };
        IncludeEffort { watched: 1_500_000, unwatched }
    }
}
