//! From events to nodes: anchors, merges and limits.

use libyaml_safer::{Event, EventData, ScalarStyle};
use permatrix_value::{Cond, MAX_DEPTH, MAX_ITEMS};
use rustc_hash::FxHashMap;

use super::events::{Events, Input};
use super::{Places, scalar};
use crate::error::Error;
use crate::node::{Entry, Kind, Node, Scalar};
use crate::resolve::format_float;

/// The first `most` documents.
pub(super) fn documents(
    bytes: &[u8],
    places: &dyn Places,
    most: usize,
) -> Result<Vec<Node>, Error> {
    let input = Input::new(bytes)?;
    let mut composer =
        Composer { events: input.events(), places, anchors: FxHashMap::default(), nodes: 0 };
    let mut documents = Vec::new();
    while documents.len() < most {
        let event = composer.events.next()?;
        match event.data {
            EventData::StreamEnd => break,
            EventData::DocumentStart { .. } => {
                composer.anchors.clear();
                let first = composer.events.next()?;
                documents.push(composer.value(first, 0)?);
                composer.events.next()?;
            }
            _ => {}
        }
    }
    Ok(documents)
}

struct Composer<'a> {
    events: Events<'a>,
    places: &'a dyn Places,
    /// `None` while the anchored node is still being read.
    anchors: FxHashMap<String, Option<Node>>,
    /// Those read, and those copied for anchors.
    nodes: usize,
}

fn line_of(event: &Event) -> u32 {
    event.start_mark.line as u32 + 1
}

impl Composer<'_> {
    fn value(&mut self, event: Event, depth: usize) -> Result<Node, Error> {
        let line = line_of(&event);
        let node = self.node(event, depth)?;
        match node.kind {
            Kind::Scalar(Scalar::Float(number)) if !number.is_finite() => {
                Err(Error::new(line, format!("unsupported value: {}", format_float(number))))
            }
            _ => Ok(node),
        }
    }

    fn node(&mut self, mut event: Event, depth: usize) -> Result<Node, Error> {
        let (line, start, end) = (line_of(&event), event.start_mark, event.end_mark);
        if depth > MAX_DEPTH {
            return Err(Error::too_deep(line));
        }
        self.nodes += 1;
        if self.nodes > MAX_ITEMS {
            return Err(Error::too_many_nodes(line));
        }
        let anchor = match &mut event.data {
            EventData::Scalar { anchor, .. }
            | EventData::SequenceStart { anchor, .. }
            | EventData::MappingStart { anchor, .. } => anchor.take(),
            _ => None,
        };
        if let Some(name) = &anchor {
            self.anchors.insert(name.clone(), None);
        }
        let kind = match event.data {
            EventData::Alias { anchor } => return self.alias(&anchor, line, depth),
            EventData::SequenceStart { .. } => self.sequence(depth + 1)?,
            EventData::MappingStart { .. } => self.mapping(depth + 1)?,
            EventData::Scalar { tag: Some(tag), value, .. } => {
                Kind::Scalar(scalar::tagged(&tag, &value).map_err(|why| Error::new(line, why))?)
            }
            EventData::Scalar { value, style: ScalarStyle::Plain, .. } => {
                Kind::Scalar(scalar::unquoted(&value))
            }
            EventData::Scalar { value, .. } => Kind::Scalar(Scalar::Str(value.into())),
            _ => return Err(Error::new(line, "did not find expected node content")),
        };
        let [start, end] = [start, end].map(|it| (it.line as usize, it.column as usize));
        let node = self.places.node(start..end, kind);
        // An inner anchor of the same name came later, and stays.
        if let Some(slot @ None) = anchor.and_then(|name| self.anchors.get_mut(&name)) {
            charge(&node, depth, line, &mut self.nodes)?;
            *slot = Some(node.clone());
        }
        Ok(node)
    }

    fn alias(&mut self, name: &str, line: u32, depth: usize) -> Result<Node, Error> {
        match self.anchors.get(name) {
            Some(Some(node)) => charge(node, depth, line, &mut self.nodes).map(|()| node.clone()),
            Some(None) => Err(Error::new(line, "an anchor's value contains itself")),
            None => Err(Error::unknown_anchor(line)),
        }
    }

    fn sequence(&mut self, depth: usize) -> Result<Kind, Error> {
        let mut items = Vec::new();
        loop {
            let event = self.events.next()?;
            if matches!(event.data, EventData::SequenceEnd) {
                return Ok(Kind::Sequence(items));
            }
            items.push((Cond::TRUE, self.value(event, depth)?));
        }
    }

    fn mapping(&mut self, depth: usize) -> Result<Kind, Error> {
        let mut entries = Vec::new();
        loop {
            let event = self.events.next()?;
            if matches!(event.data, EventData::MappingEnd) {
                return Ok(Kind::Mapping(entries));
            }
            let (line, merges) = (line_of(&event), is_merge_key(&event.data));
            let Node { site, origin, kind, .. } = self.node(event, depth)?;
            let event = self.events.next()?;
            let is_alias = matches!(event.data, EventData::Alias { .. });
            let value = self.value(event, depth)?;
            if merges {
                merge(value, !is_alias, &mut entries).map_err(|why| Error::new(line, why))?;
            } else {
                let key = scalar::key(kind).map_err(|why| Error::new(line, why))?;
                entries.push(Entry { when: Cond::TRUE, key, site, origin, value });
            }
        }
    }
}

fn is_merge_key(data: &EventData) -> bool {
    let EventData::Scalar { value, tag, plain_implicit, .. } = data else { return false };
    let name = tag.as_ref().and_then(|tag| tag.strip_prefix(scalar::CORE_TAGS));
    value == "<<" && (*plain_implicit || name == Some("merge"))
}

/// Merged entries stand where the `<<` does, so they override the keys above it.
fn merge(source: Node, may_be_list: bool, entries: &mut Vec<Entry>) -> Result<(), &'static str> {
    match source.kind {
        Kind::Mapping(more) => entries.extend(more),
        Kind::Sequence(sources) if may_be_list => {
            sources.into_iter().rev().try_for_each(|(_, source)| merge(source, false, entries))?;
        }
        _ => return Err("map merge requires map or sequence of maps as the value"),
    }
    Ok(())
}

/// Counts a copy of the node against the limits, before it is made.
fn charge(node: &Node, depth: usize, line: u32, copied: &mut usize) -> Result<(), Error> {
    *copied += 1;
    let mut below = |child: &Node| charge(child, depth + 1, line, copied);
    match &node.kind {
        _ if depth > MAX_DEPTH => return Err(Error::too_deep(line)),
        Kind::Sequence(items) => items.iter().try_for_each(|(_, item)| below(item))?,
        Kind::Mapping(entries) => entries.iter().try_for_each(|entry| below(&entry.value))?,
        _ => {}
    }
    if *copied > MAX_ITEMS { Err(Error::too_many_nodes(line)) } else { Ok(()) }
}
