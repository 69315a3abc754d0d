//! Small notations for guarded text, and what it means in one configuration.

use std::cell::Cell;
use std::rc::Rc;

use permatrix_cond::{Configuration, Dimension};
use permatrix_value::{Body, Cond, Deferred, FileId, Origin, Piece, Site, Text, Undecided, Value};
use permatrix_yaml::{Kind, Node, Scalar, Select};
use serde_json::Value as Json;

pub const FILE: FileId = FileId(7);

pub fn flags(count: usize) -> Vec<Cond> {
    (0..count).map(|_| Dimension::new(2).unwrap().is(1)).collect()
}

pub fn configurations(flags: &[Cond]) -> Vec<Configuration> {
    let dimensions: Vec<Dimension> = flags.iter().flat_map(|flag| flag.dimensions()).collect();
    let configuration = |bits: usize| {
        let chosen = dimensions.iter().enumerate().filter(|(index, _)| bits >> index & 1 == 1);
        chosen.map(|(_, dimension)| (*dimension, 1)).collect()
    };
    (0..1 << dimensions.len()).map(configuration).collect()
}

pub fn source(when: Cond, line: u32, text: &str) -> Piece {
    Piece {
        when,
        site: Site::new(FILE, line),
        origin: Origin::NONE,
        body: Body::Source(text.into()),
    }
}

/// Lazy text that records whether it was forced. Without a result it is undecided.
#[derive(Debug, Default)]
pub struct Probe {
    pub result: Option<Value>,
    pub one_line: bool,
    pub forced: Cell<bool>,
}

impl Deferred for Probe {
    fn force(&self) -> Result<Value, Undecided> {
        self.forced.set(true);
        self.result.clone().ok_or_else(|| Undecided::new("too costly"))
    }

    fn is_one_line(&self) -> bool {
        self.one_line
    }
}

pub fn lazy(when: Cond, probe: &Rc<Probe>, indent: usize) -> Piece {
    Piece { body: Body::Lazy { text: probe.clone(), indent }, ..source(when, 1, "") }
}

pub fn text_at(text: &Text, configuration: &Configuration) -> String {
    let pieces = text.forced(Cond::TRUE).unwrap();
    let present = pieces.iter().filter(|piece| piece.when.holds(configuration));
    present.map(|piece| piece.literal().unwrap().to_string()).collect()
}

/// The data in one configuration, or the reason why a part of it is unknown.
pub fn json_at(node: &Node, configuration: &Configuration) -> Result<Json, String> {
    let present = |nodes| {
        <[(Cond, Node)]>::iter(nodes).filter(|(when, _)| when.holds(configuration)).map(|(_, n)| n)
    };
    Ok(match &node.kind {
        Kind::Scalar(Scalar::Int(number)) => (*number).into(),
        Kind::Scalar(_) => node.to_value().to_json(),
        Kind::Sequence(items) => {
            present(items).map(|item| json_at(item, configuration)).collect::<Result<_, _>>()?
        }
        Kind::Mapping(entries) => entries
            .iter()
            .filter(|entry| entry.when.holds(configuration))
            .map(|entry| Ok((entry.key.to_string(), json_at(&entry.value, configuration)?)))
            .collect::<Result<_, String>>()?,
        Kind::Choice(nodes) => match present(nodes).collect::<Vec<_>>()[..] {
            [only] => json_at(only, configuration)?,
            _ => panic!("not exactly one alternative holds in {node:?}"),
        },
        Kind::Unknown(reason) => return Err(reason.message.to_string()),
    })
}

pub fn selected(json: Json, select: &Select) -> Json {
    match (json, select) {
        (Json::Array(items), _) => items.into_iter().map(|item| selected(item, select)).collect(),
        (Json::Object(mut entries), Select::Keys(keys)) => keys
            .iter()
            .filter_map(|(key, below)| Some((*key, selected(entries.remove(*key)?, below))))
            .collect(),
        (json, _) => json,
    }
}
