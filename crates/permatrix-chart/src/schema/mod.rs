//! `values.schema.json`, read and compiled when first needed.

mod errors;
mod hints;
mod patterns;
mod quick;

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::fmt;
use std::rc::Rc;
use std::sync::OnceLock;

use permatrix_value::Str;
use serde_json::Value as Json;

use crate::error::{Error, Result};
use crate::pass::Pass;
use crate::violation::Violation;
use patterns::Patterns;
use quick::QuickValidator;

pub use hints::Hints;

const ADDRESS: &str = "file:///values.schema.json";

pub struct Schema {
    file: String,
    text: Str,
    json: OnceLock<Result<Json>>,
    quick: OnceLock<Option<QuickValidator>>,
    compiled: OnceLock<Result<Compiled>>,
}

struct Compiled {
    schemas: boon::Schemas,
    root: boon::SchemaIndex,
    unchecked: Vec<String>,
    patterns: Patterns,
}

impl PartialEq for Schema {
    fn eq(&self, other: &Schema) -> bool {
        self.text == other.text
    }
}

impl Schema {
    pub(crate) fn new(file: String, text: Str) -> Schema {
        let (json, quick, compiled) = Default::default();
        Schema { file, text, json, quick, compiled }
    }

    /// The schema's path, for messages.
    pub fn file(&self) -> &str {
        &self.file
    }

    pub fn text(&self) -> &[u8] {
        &self.text
    }

    /// What the schema objects to in its own chart's values, by path. Fails if the schema is broken.
    pub fn violations(&self, values: &Json) -> Result<Vec<Violation>> {
        let _pass = Pass::start();
        if self.quick().is_some_and(|quick| quick.accepts(values)) {
            return Ok(Vec::new());
        }
        let Compiled { schemas, root, patterns, .. } = self.compiled()?;
        let error = schemas.validate(values, *root).err();
        Ok(error.map(|error| errors::leaves(error, patterns)).unwrap_or_default())
    }

    /// The addresses of other documents that the schema refers to. They are taken to allow anything.
    pub fn unchecked(&self) -> &[String] {
        if self.quick().is_some() {
            return &[];
        }
        self.compiled().map_or(&[], |compiled| &compiled.unchecked)
    }

    /// What the schema says of the value at a path of its own chart's values.
    pub fn hints(&self, path: &[Str]) -> Hints {
        self.json().map(|root| hints::at(root, path)).unwrap_or_default()
    }

    fn json(&self) -> Result<&Json> {
        self.json.get_or_init(|| self.parse()).as_ref().map_err(Error::clone)
    }

    fn parse(&self) -> Result<Json> {
        serde_json::from_slice(&self.text).map_err(|error| {
            Error::at(&self.file, error.line() as u32, format!("invalid JSON: {error}"))
        })
    }

    fn quick(&self) -> Option<&QuickValidator> {
        let read = || {
            let _pass = Pass::start();
            QuickValidator::new(self.json().ok()?)
        };
        self.quick.get_or_init(read).as_ref()
    }

    fn compiled(&self) -> Result<&Compiled> {
        self.compiled.get_or_init(|| self.compile()).as_ref().map_err(Error::clone)
    }

    fn compile(&self) -> Result<Compiled> {
        let _pass = Pass::start();
        let (mut json, mut patterns) = (self.parse()?, Patterns::default());
        patterns.translate(&mut json);
        let unchecked = Rc::new(RefCell::new(BTreeSet::new()));
        let mut compiler = boon::Compiler::new();
        compiler.use_loader(Box::new(PermissiveLoader {
            schema: self.text.clone(),
            asked: unchecked.clone(),
        }));
        let mut schemas = boon::Schemas::new();
        let invalid = |error: boon::CompileError| {
            let cause = format!("{error:#}").replace(ADDRESS, "values.schema.json");
            let cause = patterns.fault.as_ref().unwrap_or(&cause);
            Error::file(&self.file, format!("invalid schema: {cause}"))
        };
        compiler.add_resource(ADDRESS, json).map_err(invalid)?;
        let root = compiler.compile(ADDRESS, &mut schemas).map_err(invalid)?;
        Ok(Compiled { schemas, root, unchecked: unchecked.take().into_iter().collect(), patterns })
    }
}

impl fmt::Debug for Schema {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Schema").field(&self.file).finish()
    }
}

/// Answers every request for another document with one that allows anything.
struct PermissiveLoader {
    schema: Str,
    asked: Rc<RefCell<BTreeSet<String>>>,
}

impl boon::UrlLoader for PermissiveLoader {
    fn load(&self, address: &str) -> Result<Json, Box<dyn std::error::Error>> {
        self.asked.borrow_mut().insert(address.to_owned());
        let mut document = Json::Object(Default::default());
        add_targets(&serde_json::from_slice(&self.schema)?, &mut document);
        Ok(document)
    }
}

/// Gives `document` an empty schema wherever a reference in `schema` points into another document.
fn add_targets(schema: &Json, document: &mut Json) {
    if let Some((address, pointer)) = schema["$ref"].as_str().and_then(|to| to.split_once("#/"))
        && !address.is_empty()
    {
        pointer.split('/').fold(&mut *document, |parent, key| {
            let child = &mut parent[key.replace("~1", "/").replace("~0", "~")];
            if child.is_null() {
                *child = Json::Object(Default::default());
            }
            child
        });
    }
    let members = schema.as_object().into_iter().flat_map(serde_json::Map::values);
    for inner in members.chain(schema.as_array().into_iter().flatten()) {
        add_targets(inner, document);
    }
}
