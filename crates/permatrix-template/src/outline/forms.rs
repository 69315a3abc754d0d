//! Sets of texts, as a grammar. A form also stands for a value, by what it prints and what its parts do.

use std::rc::Rc;

use memchr::memmem;
use permatrix_value::Str;
use rustc_hash::FxHashMap;

/// A deeper form is replaced by its [`Spread`], which bounds all recursion over forms.
const MAX_DEPTH: usize = 100;

/// Equal forms have equal ids.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct FormId(usize);

pub(super) const EMPTY: FormId = FormId(0);
pub(super) const LINE: FormId = FormId(1);
pub(super) const YAML: FormId = FormId(2);
pub(super) const ANY: FormId = FormId(3);

/// How far a text may reach beyond the line that it starts in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Spread {
    /// Not at all.
    Line,
    /// By lines that stay within the object, as those of a serialised collection do.
    Yaml,
    Any,
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub(super) enum Form {
    Literal(Str),
    Unknown(Spread),
    /// Any lines, each of which starts with a space, and how they spread without it.
    Indented(Spread),
    Sequence(Vec<FormId>),
    Either(Vec<FormId>),
    /// Any number of times, or never.
    Repeated(FormId),
    /// A map that the chart built, with those of its entries that may be more than a line.
    Map(Vec<(Str, FormId)>),
}

pub(super) struct Forms {
    telling_words: &'static [&'static str],
    /// Each with its spread and its depth.
    all: Vec<(Rc<Form>, Spread, usize)>,
    ids: FxHashMap<Rc<Form>, FormId>,
}

impl Spread {
    pub fn form(self) -> FormId {
        match self {
            Spread::Line => LINE,
            Spread::Yaml => YAML,
            Spread::Any => ANY,
        }
    }
}

/// YAML also ends a line at three characters beyond ASCII.
pub(super) fn has_rare_break(text: &[u8]) -> bool {
    !text.is_ascii()
        && ["\u{85}", "\u{2028}", "\u{2029}"]
            .iter()
            .any(|it| memmem::find(text, it.as_bytes()).is_some())
}

/// Whether the text is one line, and stays so in `tpl`.
fn is_one_line(text: &[u8]) -> bool {
    // Without a quote an action names no template and brings no text, and `Files` is the way to a file.
    let may_grow = |action: &[u8]| {
        action.iter().any(|byte| b"\"`'|(".contains(byte))
            || ["Files", "include", "tpl", "indent", "print", "to"]
                .iter()
                .any(|word| memmem::find(action, word.as_bytes()).is_some())
    };
    memchr::memchr2(b'\n', b'\r', text).is_none()
        && !has_rare_break(text)
        && memmem::find(text, b"{{").is_none_or(|at| !may_grow(&text[at..]))
}

/// Whether lines could end a document or change what it is: by themselves, in `tpl`, or with what follows.
fn may_start_object(text: &[u8], telling_words: &[&str]) -> bool {
    text.ends_with(b"\n")
        || ["---", "kind", "items", "{{"]
            .iter()
            .chain(telling_words)
            .any(|it| memmem::find(text, it.as_bytes()).is_some())
}

impl Forms {
    pub fn new(telling_words: &'static [&'static str]) -> Forms {
        let mut forms = Forms { all: Vec::new(), ids: FxHashMap::default(), telling_words };
        forms.literal(Str::default());
        for spread in [Spread::Line, Spread::Yaml, Spread::Any] {
            forms.add(Form::Unknown(spread));
        }
        forms
    }

    pub fn get(&self, id: FormId) -> &Rc<Form> {
        &self.all[id.0].0
    }

    pub fn spread(&self, id: FormId) -> Spread {
        self.all[id.0].1
    }

    pub fn as_literal(&self, id: FormId) -> Option<&Str> {
        if let Form::Literal(text) = &**self.get(id) { Some(text) } else { None }
    }

    /// The literal text that the form starts with, and the one that it ends with.
    pub fn ends(&self, id: FormId) -> (Str, Str) {
        let Form::Sequence(parts) = &**self.get(id) else { return Default::default() };
        let literal = |part: Option<&FormId>| part.and_then(|it| self.as_literal(*it)).cloned();
        (literal(parts.first()).unwrap_or_default(), literal(parts.last()).unwrap_or_default())
    }

    /// Any text that spreads no further than these do.
    pub fn blurred(&self, ids: &[FormId]) -> FormId {
        ids.iter().map(|id| self.spread(*id)).max().unwrap_or(Spread::Line).form()
    }

    fn add(&mut self, form: Form) -> FormId {
        if let Some(known) = self.ids.get(&form) {
            return *known;
        }
        let (own, parts) = match &form {
            Form::Literal(text) if is_one_line(text) => (Spread::Line, Vec::new()),
            Form::Literal(text) if may_start_object(text, self.telling_words) => {
                (Spread::Any, Vec::new())
            }
            Form::Literal(_) => (Spread::Yaml, Vec::new()),
            Form::Indented(inner) => (Spread::Yaml.max(*inner), Vec::new()),
            Form::Unknown(spread) => (*spread, Vec::new()),
            Form::Sequence(parts) | Form::Either(parts) => (Spread::Line, parts.clone()),
            Form::Repeated(part) => (Spread::Line, vec![*part]),
            Form::Map(entries) => (Spread::Yaml, entries.iter().map(|(_, id)| *id).collect()),
        };
        let spread = parts.iter().map(|id| self.spread(*id)).fold(own, Spread::max);
        let depth = parts.iter().map(|id| self.all[id.0].2 + 1).max().unwrap_or(0);
        if depth > MAX_DEPTH {
            return spread.form();
        }
        let (form, id) = (Rc::new(form), FormId(self.all.len()));
        self.all.push((form.clone(), spread, depth));
        self.ids.insert(form, id);
        id
    }

    pub fn literal(&mut self, text: impl Into<Str>) -> FormId {
        self.add(Form::Literal(text.into()))
    }

    pub fn sequence(&mut self, mut parts: Vec<FormId>) -> FormId {
        parts.retain(|part| *part != EMPTY);
        match parts[..] {
            [] => EMPTY,
            [only] => only,
            _ => self.add(Form::Sequence(parts)),
        }
    }

    pub fn either(&mut self, mut cases: Vec<FormId>) -> FormId {
        cases.sort_unstable();
        cases.dedup();
        match cases[..] {
            [] => EMPTY,
            [only] => only,
            _ => self.add(Form::Either(cases)),
        }
    }

    pub fn indented(&mut self, text: FormId) -> FormId {
        self.add(Form::Indented(self.spread(text)))
    }

    pub fn repeated(&mut self, part: FormId) -> FormId {
        if part == EMPTY { EMPTY } else { self.add(Form::Repeated(part)) }
    }

    pub fn map(&mut self, mut entries: Vec<(Str, FormId)>) -> FormId {
        entries.retain(|(_, id)| self.spread(*id) > Spread::Line);
        entries.sort_unstable();
        entries.dedup();
        self.add(Form::Map(entries))
    }

    /// The entries of a map that may be more than a line, if their keys are known.
    pub fn entries(&self, id: FormId) -> Option<&[(Str, FormId)]> {
        match &**self.get(id) {
            Form::Map(entries) => Some(entries),
            _ => (self.spread(id) == Spread::Line).then_some(&[]),
        }
    }

    /// A map with the entries of all these, or a value that may be any of them.
    pub fn merged(&mut self, ids: &[FormId]) -> FormId {
        match ids.iter().map(|id| self.entries(*id)).collect::<Option<Vec<_>>>() {
            Some(entries) if self.blurred(ids) != LINE => self.map(entries.concat()),
            _ => self.blurred(ids),
        }
    }

    /// As [`Forms::either`], but maps stay maps.
    pub fn one_of(&mut self, ids: Vec<FormId>) -> FormId {
        let has_map = ids.iter().any(|id| matches!(**self.get(*id), Form::Map(_)));
        if has_map { self.merged(&ids) } else { self.either(ids) }
    }

    /// What is under a key of a value, or under any.
    pub fn part(&mut self, whole: FormId, key: Option<&Str>) -> FormId {
        if key.is_some_and(|key| key == "Files") {
            return ANY;
        }
        let Some(entries) = self.entries(whole) else { return self.blurred(&[whole]) };
        let fitting = entries.iter().filter(|(name, _)| key.is_none_or(|key| key == name));
        self.one_of(fitting.map(|(_, id)| *id).chain([LINE]).collect())
    }
}
