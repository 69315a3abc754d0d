//! The documents of plain manifests.

use permatrix_value::{FileId, Str};
use permatrix_yaml::{Error as YamlError, Node, Quote};

use super::{is_helmfile, is_parsed};
use crate::error::{Error, Result};

pub fn parse_manifest(content: &[u8], file: FileId) -> Result<Vec<Node>, YamlError> {
    let documents = permatrix_yaml::parse(content, file)?;
    documents.iter().try_for_each(Node::check_indentation)?;
    Ok(documents)
}

/// The documents of all files, which are numbered in order. A file may hold passwords, so an error quotes
/// its line only if `is_public` accepts the file.
pub fn parse_manifests(
    files: &[(String, Str)],
    is_public: &dyn Fn(&[u8]) -> bool,
) -> Result<Vec<Node>> {
    let mut documents = Vec::new();
    for (id, (name, content)) in (0..).zip(files) {
        if !is_parsed(name, files) {
            continue;
        }
        let error = match parse_manifest(content, FileId(id)) {
            Ok(parsed) => {
                documents.extend(parsed);
                continue;
            }
            Err(_) if is_helmfile(name) => continue,
            Err(error) => error,
        };
        let quote = if is_public(content) { Quote::Line } else { Quote::Key };
        let message = error.explain_stray(content, quote).unwrap_or_else(|| {
            let is_template = content.windows(2).any(|pair| pair == b"{{");
            let hint =
                if is_template { "; if this is a template, name its chart's folder" } else { "" };
            format!("{error}{hint}")
        });
        return Err(Error::at(name, error.line, message));
    }
    Ok(documents)
}
