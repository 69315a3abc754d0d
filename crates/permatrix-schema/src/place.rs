//! A position in an object, which knows its path without allocating one.

use permatrix_value::Site;
use permatrix_yaml::{Entry, Kind, Node, Scalar};

use crate::fault::Step;

/// `'n` is the life of the object, and `'p` that of the places above this one.
#[derive(Clone, Copy)]
pub struct Place<'n, 'p> {
    /// None if the object has nothing here.
    pub node: Option<&'n Node>,
    pub site: Site,
    way: Way<'n, 'p>,
}

#[derive(Clone, Copy)]
enum Way<'n, 'p> {
    Root,
    Key(&'p Place<'n, 'p>, &'p [u8]),
    Item(&'p Place<'n, 'p>, usize),
}

impl<'n, 'p> Place<'n, 'p> {
    pub fn root(node: &'n Node) -> Self {
        Place { node: Some(node), site: node.site, way: Way::Root }
    }

    pub fn entry<'q>(&'q self, entry: &'n Entry) -> Place<'n, 'q> {
        Place { node: Some(&entry.value), site: entry.site, way: Way::Key(self, &entry.key) }
    }

    /// Of duplicate keys the last one counts.
    pub fn field<'q>(&'q self, key: &'q (impl AsRef<[u8]> + ?Sized)) -> Place<'n, 'q> {
        let (entries, key) = (self.entries(), key.as_ref());
        match entries.iter().rfind(|entry| *entry.key == *key) {
            Some(entry) => self.entry(entry),
            None => {
                let site = entries.first().map_or(self.site, |first| first.site);
                Place { node: None, site, way: Way::Key(self, key) }
            }
        }
    }

    /// Calls `visit` with the place that a path such as `a.b` leads to.
    pub fn below<T>(&self, path: &str, visit: impl FnOnce(&Place<'n, '_>) -> T) -> T {
        match path.split_once('.') {
            Some((first, rest)) => self.field(first).below(rest, visit),
            None => visit(&self.field(path)),
        }
    }

    pub fn entries(&self) -> &'n [Entry] {
        if let Some(Kind::Mapping(entries)) = self.kind() { entries } else { &[] }
    }

    pub fn items<'q>(&'q self) -> impl ExactSizeIterator<Item = Place<'n, 'q>> + Clone {
        let items = if let Some(Kind::Sequence(items)) = self.kind() { &items[..] } else { &[] };
        items.iter().enumerate().map(move |(index, (_, node))| Place {
            node: Some(node),
            site: node.site,
            way: Way::Item(self, index),
        })
    }

    pub fn parent(&self) -> Option<&'p Place<'n, 'p>> {
        match self.way {
            Way::Root => None,
            Way::Key(parent, _) | Way::Item(parent, _) => Some(parent),
        }
    }

    pub fn kind(&self) -> Option<&'n Kind> {
        self.node.map(|node| &node.kind)
    }

    pub fn scalar(&self) -> Option<&'n Scalar> {
        if let Some(Kind::Scalar(scalar)) = self.kind() { Some(scalar) } else { None }
    }

    pub fn string(&self) -> Option<&'n [u8]> {
        self.node.and_then(Node::as_str).map(|text| text.as_bytes())
    }

    /// Empty for what is no string, as Go has it for an absent one.
    pub fn text(&self) -> &'n [u8] {
        self.string().unwrap_or_default()
    }

    /// Helm writes a whole float such as `1e+06` as a JSON integer.
    pub fn integer(&self) -> Option<i64> {
        match *self.scalar()? {
            Scalar::Int(number) => Some(number),
            Scalar::Float(number) if number.fract() == 0.0 && number.abs() < i64::MAX as f64 => {
                Some(number as i64)
            }
            _ => None,
        }
    }

    pub fn number(&self) -> Option<f64> {
        match *self.scalar()? {
            Scalar::Int(number) => Some(number as f64),
            Scalar::Float(number) => Some(number).filter(|number| number.is_finite()),
            _ => None,
        }
    }

    pub fn truth(&self) -> Option<bool> {
        if let Scalar::Bool(truth) = self.scalar()? { Some(*truth) } else { None }
    }

    pub fn is_true(&self) -> bool {
        self.truth() == Some(true)
    }

    pub fn is_mapping(&self) -> bool {
        matches!(self.kind(), Some(Kind::Mapping(_)))
    }

    pub fn is_list(&self) -> bool {
        matches!(self.kind(), Some(Kind::Sequence(_)))
    }

    /// Absent or null.
    pub fn is_nil(&self) -> bool {
        self.node.is_none_or(Node::is_null)
    }

    /// Whether Go reads it as a zero value. An empty mapping is none, since it fills a pointer.
    pub fn is_zero(&self) -> bool {
        match self.kind() {
            None | Some(Kind::Scalar(Scalar::Null | Scalar::Bool(false))) => true,
            Some(Kind::Scalar(Scalar::Str(text))) => text.is_empty(),
            Some(Kind::Sequence(items)) => items.is_empty(),
            _ => self.integer() == Some(0),
        }
    }

    /// Whether it is something other than plain YAML, of which nothing can be said.
    pub fn is_open(&self) -> bool {
        matches!(self.kind(), Some(Kind::Choice(_) | Kind::Unknown(_)))
    }

    pub fn path(&self) -> Vec<Step> {
        let places = std::iter::successors(Some(self), |place| place.parent());
        let steps = places.filter_map(|place| match place.way {
            Way::Root => None,
            Way::Key(_, key) => Some(Step::Key(String::from_utf8_lossy(key).into_owned())),
            Way::Item(_, index) => Some(Step::Item(index)),
        });
        let mut path: Vec<Step> = steps.collect();
        path.reverse();
        path
    }
}
