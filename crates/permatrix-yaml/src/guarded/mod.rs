//! Reading guarded text, by enumerating its variants.

use bstr::ByteSlice;
use permatrix_value::{Cond, Site, Str, Text};

use crate::{Kind, Node, Select, parse_first};

const VARIANTS: usize = 256;

pub struct Document {
    pub when: Cond,
    pub site: Site,
    text: Result<Str, String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SyntaxError {
    pub when: Cond,
    pub site: Site,
    pub message: String,
}

fn start(text: &Text) -> Site {
    text.pieces().first().map(|piece| piece.site).unwrap_or_default()
}

/// The documents of one template's output, as Helm splits it.
pub fn documents(text: &Text, context: Cond) -> Vec<Document> {
    let site = start(text);
    let variants = match text.variants(context, VARIANTS) {
        Ok(variants) => variants,
        Err(why) => return vec![Document { when: context, site, text: Err(why.0.to_string()) }],
    };
    let mut documents = Vec::new();
    for (when, text) in variants {
        let text = text.trim_ascii_start();
        for part in text.strip_prefix(b"---").unwrap_or(text).split_str("\n---") {
            if !part.trim_ascii().is_empty() {
                let text = Ok(part.trim_ascii_start().into());
                documents.push(Document { when: when & context, site, text });
            }
        }
    }
    documents
}

impl Document {
    pub fn read(&self, select: &Select) -> Node {
        let parsed = self
            .text
            .clone()
            .and_then(|text| parse_first(&text, self.site.file).map_err(|error| error.message));
        let mut node = parsed.unwrap_or_else(|why| Node::new(self.site, Kind::Unknown(why)));
        select.prune(&mut node);
        node
    }

    pub fn syntax_errors(&self) -> Vec<SyntaxError> {
        let error = self.text.iter().filter_map(|text| parse_first(text, self.site.file).err());
        let (when, site) = (self.when, self.site);
        error.map(|error| SyntaxError { when, site, message: error.message }).collect()
    }
}

/// The first document, and where the text is invalid YAML.
pub fn read(text: &Text, context: Cond) -> (Node, Cond) {
    let site = start(text);
    let variants = match text.variants(context, VARIANTS) {
        Ok(variants) => variants,
        Err(why) => return (Node::new(site, Kind::Unknown(why.0.to_string())), Cond::FALSE),
    };
    let (mut nodes, mut invalid) = (Vec::new(), Cond::FALSE);
    for (when, text) in variants {
        match parse_first(&text, site.file) {
            Ok(node) => nodes.push((when, node)),
            Err(_) => invalid |= when & context,
        }
    }
    (Node::choice(site, nodes), invalid)
}
