//! One pod's spec, as the controls look at it.

use permatrix_cond::Cond;
use permatrix_objects::{Field, FieldReader, NodeCursor, Word};

pub(super) struct PodSpec<'a, 'r> {
    pub fields: &'r mut FieldReader,
    /// The words in which a value can break a control or keep it.
    pub free: &'r mut Vec<Word>,
    /// The cluster is Kubernetes 1 of this minor version.
    pub minor: u32,
    pub spec: NodeCursor<'a>,
    pub annotations: NodeCursor<'a>,
    /// The pod's own `securityContext`.
    pub context: NodeCursor<'a>,
    pub containers: Vec<NodeCursor<'a>>,
    /// That of each container.
    pub contexts: Vec<NodeCursor<'a>>,
    pub volumes: Vec<NodeCursor<'a>>,
}

impl<'a, 'r> PodSpec<'a, 'r> {
    /// `way` leads from the object to the spec.
    pub fn new(
        object: &NodeCursor<'a>,
        way: &[&str],
        minor: u32,
        (fields, free): (&'r mut FieldReader, &'r mut Vec<Word>),
    ) -> Self {
        let spec = fields.open_mapping(object, way);
        let template = object.path(&way[..way.len() - 1]);
        let lists = ["initContainers", "containers", "ephemeralContainers"];
        let containers =
            Vec::from_iter(lists.into_iter().flat_map(|key| fields.open_records(&spec, key)));
        PodSpec {
            annotations: fields.open_mapping(&template, &["metadata", "annotations"]),
            context: fields.open_mapping(&spec, &["securityContext"]),
            contexts: containers
                .iter()
                .map(|it| fields.open_mapping(it, &["securityContext"]))
                .collect(),
            volumes: fields.open_records(&spec, "volumes"),
            containers,
            spec,
            minor,
            fields,
            free,
        }
    }

    /// The pod's context, and then the containers'.
    pub fn all_contexts(&self) -> Vec<NodeCursor<'a>> {
        [&self.context].into_iter().chain(&self.contexts).cloned().collect()
    }

    /// The field at the end of a way, along which any part may pass through.
    pub fn field(&mut self, from: &NodeCursor<'a>, way: &[&str]) -> NodeCursor<'a> {
        let (last, before) = way.split_last().map_or(("", way), |(last, before)| (last, before));
        match before {
            [] => from.get(last),
            _ => self.fields.open_mapping(from, before).get(last),
        }
    }

    pub fn scalar(&mut self, from: &NodeCursor<'a>, way: &[&str]) -> Field {
        let at = self.field(from, way);
        let field = self.fields.scalar(&at);
        self.freed(field)
    }

    pub fn strings(&mut self, from: &NodeCursor<'a>, way: &[&str]) -> Field {
        let at = self.field(from, way);
        self.fields.passed_through(&at);
        let field = self.fields.strings(&at);
        self.freed(field)
    }

    fn freed(&mut self, field: Field) -> Field {
        self.free.extend(
            field.words.iter().filter(|word| word.origins().any(|it| it.is_some())).cloned(),
        );
        field
    }

    /// A word with the key's name for each line on which a switch is on.
    pub fn switched_on(&mut self, from: &NodeCursor<'a>, way: &[&str]) -> Vec<Word> {
        let at = self.field(from, way);
        let on = self.fields.switch(&at, true);
        let lines =
            at.nodes.iter().map(|&(when, node)| Word::new(when & on, &*at.label, node.site));
        lines.collect()
    }

    /// Where a boolean is `truth`. One in a map that passes through is judged at its default.
    pub fn boolean(&mut self, from: &NodeCursor<'a>, key: &str, truth: bool) -> Cond {
        let at = from.get(key);
        let is_printed_alone = |node: &permatrix_yaml::Node| {
            from.nodes.iter().all(|(_, map)| !map.origin.is_some()) && node.origin.is_some()
        };
        match at.wherever(is_printed_alone).is_false() {
            true => self.fields.boolean(&at, truth),
            false => self.fields.switch(&at, truth),
        }
    }

    /// Where the pod is for Windows, which some controls do not apply to.
    pub fn is_for_windows(&mut self) -> Cond {
        let name = self.scalar(&self.spec.clone(), &["os", "name"]);
        name.has("windows") & (self.minor >= 25).into()
    }

    /// Where root in the pod is nobody on the node, and the controls know that.
    pub fn has_own_users(&mut self) -> Cond {
        match self.minor >= 35 {
            true => self.fields.switch(&self.spec.get("hostUsers"), false),
            false => Cond::FALSE,
        }
    }
}

/// The words that are not allowed. An undecided one may be either.
pub(super) fn refused(field: Field, is_allowed: impl Fn(&str) -> bool) -> Vec<Word> {
    field.words.into_iter().filter(|word| word.is_undecided() || !is_allowed(&word.text)).collect()
}
