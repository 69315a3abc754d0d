//! `--write-scenarios`

use std::path::{Path, PathBuf};
use std::{fs, io};

use permatrix_analysis::lint::Coverage;
use permatrix_chart::source::read_file;
use permatrix_chart::{Release, UserValues};

use crate::error::{Error, Result};
use crate::output::{counted, create_file};

/// chart-testing takes the files whose names end so.
const ENDING: &str = "-values.yaml";
/// JSON has them all.
const MAX_LISTED: usize = 10;

fn refused(path: &Path) -> impl Fn(io::Error) -> Error {
    move |error| Error::new(format!("{}: {error}", path.display()))
}

pub fn files_in(folder: &Path, endings: &[&str]) -> Result<Vec<PathBuf>> {
    let entries = fs::read_dir(folder).and_then(|it| it.map(|it| Ok(it?.path())).collect());
    let mut files: Vec<PathBuf> = entries.map_err(refused(folder))?;
    files.retain(|path| endings.iter().any(|it| path.to_string_lossy().ends_with(it)));
    files.sort();
    Ok(files)
}

/// Each on top of the user's own values.
pub fn present(folder: &Path, release: &Release<'_>) -> Result<Vec<UserValues>> {
    let files = if folder.exists() { files_in(folder, &[ENDING])? } else { Vec::new() };
    files
        .iter()
        .map(|it| Ok(release.values.with_file(&it.to_string_lossy(), read_file(it)?)?))
        .collect()
}

/// No file that is there is replaced. Gives the names of the new ones.
pub fn write(folder: &Path, coverage: &Coverage) -> Result<Vec<String>> {
    fs::create_dir_all(folder).map_err(refused(folder))?;
    let names = (1..).map(|number| format!("permatrix-{number:02}{ENDING}"));
    let free = names.filter(|it| folder.join(it).symlink_metadata().is_err());
    let written = coverage.files.iter().zip(free).map(|(values, name)| {
        let (path, values) = (folder.join(&name), permatrix_yaml::to_yaml(&values.into()));
        let values = values.map_err(|error| Error::new(format!("{}: {error}", path.display())))?;
        let content = format!(
            "# Written by permatrix lint --write-scenarios.\n{}\n",
            values.to_string().trim_end()
        );
        create_file(&path, content.as_bytes()).map_err(refused(&path))?;
        Ok(name)
    });
    written.collect()
}

pub fn notes(folder: &Path, coverage: &Coverage, written: &[String]) -> Vec<String> {
    let (folder, all, missed) = (folder.display(), coverage.branches, coverage.missed.len());
    if missed == 0 {
        return vec![format!("The files in {folder} take all {all} reachable branches.")];
    }
    let listed =
        coverage.missed.iter().take(MAX_LISTED).map(|it| format!("{} ({})", it.location, it.side));
    let more = if missed > MAX_LISTED { ", and more that --format json lists" } else { "" };
    vec![
        format!(
            "The files in {folder} missed {missed} of {all} reachable branches: {}{more}.",
            Vec::from_iter(listed).join(", ")
        ),
        format!("Wrote {} to take them: {}.", counted(written.len(), "file"), written.join(", ")),
    ]
}
