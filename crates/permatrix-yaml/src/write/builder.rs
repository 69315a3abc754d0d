//! Collects written text into pieces.

use std::rc::Rc;

use permatrix_value::{Body, Cond, Deferred, Origin, Piece, Site, Text, Undecided, Value};

pub(super) struct TextBuilder {
    pieces: Vec<Piece>,
    flushed: usize,
    /// Text since the last change of condition or origin.
    pending: String,
    label: (Cond, Origin),
    is_guarded: bool,
}

/// A scalar that could not be worked out. However it is spelled, it stays inside its own entry or item.
#[derive(Debug)]
struct UndecidedScalar(Undecided);

impl Deferred for UndecidedScalar {
    fn force(&self) -> Result<Value, Undecided> {
        Err(self.0.clone())
    }

    fn is_one_line(&self) -> bool {
        true
    }

    fn is_never_blank(&self) -> bool {
        true
    }
}

impl TextBuilder {
    pub(super) fn new(is_guarded: bool) -> TextBuilder {
        let label = (Cond::TRUE, Origin::NONE);
        TextBuilder { pieces: Vec::new(), flushed: 0, pending: String::new(), label, is_guarded }
    }

    pub(super) fn is_guarded(&self) -> bool {
        self.is_guarded
    }

    pub(super) fn size(&self) -> usize {
        self.flushed + self.pending.len()
    }

    /// The buffer for text under this condition and from this input.
    pub(super) fn under(&mut self, when: Cond, origin: Origin) -> &mut String {
        if self.is_guarded && self.label != (when, origin) {
            self.flush();
            self.label = (when, origin);
        }
        &mut self.pending
    }

    pub(super) fn new_line(&mut self, when: Cond, indent: usize) {
        if !when.is_false() {
            let out = self.under(when, Origin::NONE);
            out.push('\n');
            out.extend(std::iter::repeat_n(' ', indent));
        }
    }

    pub(super) fn undecided(&mut self, when: Cond, origin: Origin, reason: Undecided) {
        self.flush();
        let body = Body::Lazy { text: Rc::new(UndecidedScalar(reason)), indent: 0 };
        self.pieces.push(Piece { when, site: Site::default(), origin, body });
    }

    fn flush(&mut self) {
        if !self.pending.is_empty() {
            let ((when, origin), body) = (self.label, Body::Printed(self.pending.as_str().into()));
            self.pieces.push(Piece { when, site: Site::default(), origin, body });
            self.flushed += self.pending.len();
            self.pending.clear();
        }
    }

    pub(super) fn into_string(self) -> String {
        self.pending
    }

    pub(super) fn into_text(mut self) -> Text {
        self.flush();
        self.pieces.into()
    }
}
