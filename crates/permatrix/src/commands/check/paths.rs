//! Files as CI systems want them: named from the working directory.

use std::env;
use std::path::{Component, Path, PathBuf};

use permatrix_explore::Location;

pub struct Paths {
    chart: PathBuf,
}

impl Paths {
    pub fn new(chart: &Path) -> Paths {
        let resolved = chart.canonicalize().ok().zip(env::current_dir().ok());
        let below = resolved.and_then(|(chart, here)| Some(chart.strip_prefix(here).ok()?.into()));
        Paths { chart: below.unwrap_or_else(|| chart.to_owned()) }
    }

    /// The chart itself.
    pub fn chart(&self) -> String {
        Some(with_slashes(&self.chart)).filter(|it| !it.is_empty()).unwrap_or_else(|| ".".into())
    }

    /// The file on disk and the line. A file in an archive becomes the archive, with line 0.
    pub fn locate(&self, location: &Location) -> Location {
        let (file, line) = if !self.chart.join(".").is_dir() {
            let is_packed = Path::new(&location.file).file_name() != self.chart.file_name();
            (self.chart.clone(), if is_packed { 0 } else { location.line })
        } else {
            let path = self.chart.join(&location.file);
            match path.ancestors().find(|it| it.exists()).filter(|it| *it != path) {
                Some(holder) if holder.is_file() => (holder.to_owned(), 0),
                // A policy is named from the working directory.
                Some(_) if Path::new(&location.file).is_file() => {
                    (location.file.clone().into(), location.line)
                }
                Some(_) => (self.chart.join("Chart.yaml"), 0),
                None => (path, location.line),
            }
        };
        Location { file: with_slashes(&file), line }
    }
}

fn with_slashes(path: &Path) -> String {
    let path: PathBuf = path.components().filter(|part| *part != Component::CurDir).collect();
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}
