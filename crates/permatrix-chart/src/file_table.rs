//! The files that sites point into, and failures spelled out against them.

use std::fmt;

use permatrix_template::{Failure, FailureKind};
use permatrix_value::{FileId, Str};

#[derive(Clone, Debug, Default)]
pub struct SourceFile {
    /// From the root chart's folder, such as `charts/db/templates/role.yaml`.
    pub path: String,
    pub text: Str,
}

#[derive(Clone, Debug, Default)]
pub struct Sources {
    files: Vec<SourceFile>,
    unknown: SourceFile,
}

/// A point in a template.
#[derive(Clone, Debug)]
pub struct Place {
    pub file: SourceFile,
    pub line: u32,
    /// Bytes from the start of the file.
    pub offset: usize,
}

#[derive(Clone, Debug)]
pub struct TemplateError {
    pub kind: FailureKind,
    pub message: String,
    /// The failing action, then each `include` that led to it.
    pub places: Vec<Place>,
}

impl Sources {
    pub fn add(&mut self, file: SourceFile) -> FileId {
        self.files.push(file);
        FileId(self.files.len() as u32 - 1)
    }

    pub fn get(&self, file: FileId) -> &SourceFile {
        self.files.get(file.0 as usize).unwrap_or(&self.unknown)
    }

    pub fn iter(&self) -> impl Iterator<Item = &SourceFile> {
        self.files.iter()
    }

    pub fn explain(&self, failure: &Failure) -> TemplateError {
        let places = failure.frames.iter().map(|frame| Place {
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
