//! The files that sites point into, and failures spelled out against them.

use std::fmt;

use permatrix_template::{Failure, FailureKind};
use permatrix_value::{FileId, Str};

#[derive(Clone, Debug, Default)]
pub struct ChartFile {
    /// From the root chart's folder, such as `charts/db/templates/role.yaml`.
    pub path: String,
    pub text: Str,
}

#[derive(Clone, Debug, Default)]
pub struct FileTable {
    files: Vec<ChartFile>,
    unknown: ChartFile,
}

/// A point in a template.
#[derive(Clone, Debug)]
pub struct TemplatePlace {
    pub file: ChartFile,
    pub line: u32,
    /// Bytes from the start of the file.
    pub offset: usize,
}

#[derive(Clone, Debug)]
pub struct TemplateError {
    pub kind: FailureKind,
    pub message: String,
    /// The failing action, then each `include` that led to it.
    pub places: Vec<TemplatePlace>,
}

impl FileTable {
    pub fn add(&mut self, file: ChartFile) -> FileId {
        self.files.push(file);
        FileId(self.files.len() as u32 - 1)
    }

    pub fn get(&self, file: FileId) -> &ChartFile {
        self.files.get(file.0 as usize).unwrap_or(&self.unknown)
    }

    pub fn iter(&self) -> impl Iterator<Item = &ChartFile> {
        self.files.iter()
    }

    pub fn explain(&self, failure: &Failure) -> TemplateError {
        let places = failure.frames.iter().map(|frame| TemplatePlace {
            file: self.get(frame.file).clone(),
            line: frame.line,
            offset: frame.offset as usize,
        });
        TemplateError {
            kind: failure.kind,
            message: failure.message.clone(),
            places: places.collect(),
        }
    }
}

impl fmt::Display for TemplateError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(place) = self.places.first() {
            write!(formatter, "{}:{}: ", place.file.path, place.line)?;
        }
        formatter.write_str(self.message.trim())
    }
}
