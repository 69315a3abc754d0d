//! Where the objects of some manifests are gathered.

use permatrix_value::{Cond, Text};
use permatrix_yaml::{Document, Node, documents};

use crate::cursor::NodeCursor;
use crate::field_reader::FieldReader;
use crate::meta::Meta;
use crate::reader::{Manifest, ReadOptions};

/// Objects, in the order in which they were added. [`ObjectList`] serves any interest. A question has a
/// collection of its own if it wants types of its own.
pub trait Collection: Sized {
    fn new(options: ReadOptions) -> Self;

    fn add(&mut self, manifest: Manifest<'_>, when: Cond);

    /// What reading has come across besides objects.
    fn fields(&self) -> &FieldReader;

    /// Those of the objects that have one of the interest's kinds.
    fn metas(&self) -> impl Iterator<Item = &Meta>;

    /// Runs `add` on a file without such objects, and forgets what it added if it gives up.
    fn attempt<T>(&mut self, add: impl FnOnce(&mut Self) -> Option<T>) -> Option<T>;

    /// Adds the documents of one file, which is there under `when`. Invalid YAML counts as
    /// undecided; to refuse it instead, ask the documents for their syntax errors first.
    fn add_text(&mut self, text: &Text, when: Cond) {
        documents(text, when).iter().for_each(|document| self.add_document(document));
    }

    fn add_document(&mut self, document: &Document) {
        self.add(Manifest::Guarded(document), document.when);
    }

    /// Adds a document that a chart printed in one configuration.
    fn add_rendered(&mut self, document: &Node) {
        self.add(Manifest::Rendered(document), Cond::TRUE);
    }

    /// Adds documents that no template printed.
    fn add_parsed<'n>(&mut self, documents: impl IntoIterator<Item = &'n Node>) {
        documents.into_iter().for_each(|document| self.add(Manifest::Parsed(document), Cond::TRUE));
    }
}

/// The objects of an interest's kinds, each with the parts that the interest names.
#[derive(Clone, Debug)]
pub struct ObjectList {
    pub objects: Vec<Object>,
    /// Read the objects' fields with this, so that what is undecided or passed through is reported.
    pub fields: FieldReader,
    options: ReadOptions,
}

#[derive(Clone, Debug)]
pub struct Object {
    pub meta: Meta,
    node: Node,
}

impl Object {
    pub fn cursor(&self) -> NodeCursor<'_> {
        NodeCursor::new(&self.node, self.meta.when, self.meta.kind.text.as_ref().into())
    }
}

impl Collection for ObjectList {
    fn new(options: ReadOptions) -> ObjectList {
        ObjectList { objects: Vec::new(), fields: FieldReader::default(), options }
    }

    fn add(&mut self, manifest: Manifest<'_>, when: Cond) {
        let ObjectList { objects, fields, options } = self;
        options.each_object(manifest, when, fields, &mut |head, fields| {
            let Some(kind) = options.interest.kind(&head.kind.text) else { return };
            let node = head.read(&kind.parts);
            let meta = head.object(fields, &node, head.kind.when, kind.scope).map(|(meta, _)| meta);
            objects.extend(meta.map(|meta| Object { meta, node: node.into_owned() }));
        });
    }

    fn fields(&self) -> &FieldReader {
        &self.fields
    }

    fn metas(&self) -> impl Iterator<Item = &Meta> {
        self.objects.iter().map(|object| &object.meta)
    }

    fn attempt<T>(&mut self, add: impl FnOnce(&mut ObjectList) -> Option<T>) -> Option<T> {
        let before = self.objects.len();
        add(self).or_else(|| {
            self.objects.truncate(before);
            None
        })
    }
}
