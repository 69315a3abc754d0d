//! Where the values flow, read from the templates without running them.
//!
//! One walk takes both sides of every test and enters every `include`. It may find a use that never
//! happens, but misses none: a value that goes where the walk cannot follow counts as used whole.

mod calls;
mod collections;
mod constant;
mod includes;
mod paths;
mod statements;
mod term;
mod tpl;

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use permatrix_value::{FileId, Helm, Site, Str};
use rustc_hash::FxHashSet;

use crate::library::Library;
use crate::machine::{GuardKind, MAX_NESTING};
use crate::tpl_texts::TplTexts;
use collections::Dict;

pub use constant::Constant;
pub use paths::{Key, PathId, PathUse, Paths};
pub use term::{Parts, Term, TermId, Terms};

/// The most statements and parts of values that one walk visits.
const MAX_STEPS: usize = 6_000_000;
const MAX_SIZE: usize = 4_000_000;

#[derive(Default)]
pub struct Flow {
    pub terms: Terms,
    pub paths: Paths,
    /// In the order in which they were walked.
    pub files: Vec<FileFlow>,
    /// Where the walk passed its limit. The rest is not known.
    pub stopped_at: Option<Site>,
    /// The first line that uses all values as a whole.
    pub uses_all_at: Option<Site>,
    pub tests_with_else: FxHashSet<Site>,
}

/// What one template file does, with its helpers. Each term is the test under which it gets there.
#[derive(Default)]
pub struct FileFlow {
    pub branches: Vec<(Site, GuardKind, TermId)>,
    pub lines: Vec<(FileId, RangeInclusive<u32>, TermId)>,
    /// The values that are printed, passed to a function or looped over.
    pub uses: Vec<(PathId, TermId)>,
    /// Each `fail`, and each `required` that lacks its value.
    pub refusals: Vec<TermId>,
    pub touched: FxHashSet<PathId>,
    pub used_whole: FxHashSet<PathId>,
    /// It changes the values or the root object, which later files see.
    pub changes_values: bool,
    /// The text that it runs may read any value.
    pub has_tpl: bool,
}

pub struct FlowWalker<'a> {
    library: &'a Library,
    helm: Helm,
    flow: Flow,
    file: FileFlow,
    dicts: Vec<Dict>,
    root: TermId,
    /// The values of each subchart that `.Subcharts` names.
    subcharts: BTreeMap<Str, PathId>,
    site: Site,
    /// The test for getting here from the start of the file, and from that of the running template.
    guard: TermId,
    local_guard: TermId,
    output: Vec<(TermId, TermId)>,
    /// Each with the number of loops around its declaration.
    variables: Vec<(TermId, usize)>,
    loops: usize,
    /// The running loop has changed something that its next turn sees.
    carries: bool,
    /// It has a `break` or a `continue`, so that what follows may not run.
    may_have_left: bool,
    running: Vec<(Str, TermId)>,
    tpl_contexts: Vec<TermId>,
    steps: usize,
    depth: usize,
}

impl<'a> FlowWalker<'a> {
    pub fn new(library: &'a Library, helm: Helm, subcharts: &[&str]) -> FlowWalker<'a> {
        let mut flow = Flow::default();
        let section = |name: &&str| {
            let key = Key::Name((*name).into());
            ((*name).into(), flow.paths.child(PathId::ROOT, key, Site::default()))
        };
        let mut walker = FlowWalker {
            library,
            helm,
            subcharts: subcharts.iter().map(section).collect(),
            flow,
            file: FileFlow::default(),
            dicts: Vec::new(),
            root: TermId::UNKNOWN,
            site: Site::default(),
            guard: TermId::TRUE,
            local_guard: TermId::TRUE,
            output: Vec::new(),
            variables: Vec::new(),
            loops: 0,
            carries: false,
            may_have_left: false,
            running: Vec::new(),
            tpl_contexts: Vec::new(),
            steps: 0,
            depth: 0,
        };
        walker.root = walker.root_object(PathId::ROOT);
        walker
    }

    /// Walks a file of the root chart, given by its template name. Call it in Helm's order.
    pub fn walk_file(&mut self, name: &Str, base_path: &str) {
        let template = [("Name", name.clone()), ("BasePath", base_path.into())];
        let entries = template.map(|(key, text)| (key.into(), self.flow.terms.text(text)));
        let template = self.new_dict(Dict::of(entries));
        self.dicts[0].entries.insert("Template".into(), template);
        self.include_named(name, self.root);
        let file = std::mem::take(&mut self.file);
        self.flow.files.push(file);
    }

    /// `texts` are those of values and files that `tpl` may be given.
    pub fn finish(mut self, texts: &TplTexts) -> Flow {
        self.walk_tpl_texts(texts);
        self.flow
    }

    /// Runs `action` unless the walk has passed a limit.
    fn step<T>(&mut self, fallback: T, action: impl FnOnce(&mut Self) -> T) -> T {
        self.steps += 1;
        if self.steps > MAX_STEPS || self.flow.terms.size > MAX_SIZE || self.depth > MAX_NESTING / 4
        {
            self.flow.stopped_at.get_or_insert(self.site);
            return fallback;
        }
        self.depth += 1;
        let result = action(self);
        self.depth -= 1;
        result
    }
}
