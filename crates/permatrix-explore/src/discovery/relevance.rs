//! Which template files can affect a fact: those that are not proved free of objects of interest, and those
//! that may change what such a file reads. The tests of the others need not vary.

use std::collections::{BTreeMap, BTreeSet};

use permatrix_chart::manifests::is_manifest_file;
use permatrix_chart::{Plan, Program, Step};
use permatrix_objects::Interest;
use permatrix_template::{Attention, ChangeFinder, Outliner, Readers, StatementSet, TplTexts};
use permatrix_value::{Data, Piece, Str, Text, Value};

use crate::outlines::{keys, may_be_of_interest, may_support};

const SHORT_FILE: usize = 400;

/// What is done about a file that might hold objects of interest, or change what another reads, but is not known to.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Thoroughness {
    /// It is followed.
    #[default]
    Thorough,
    /// It is undecided.
    Modest,
}

/// Files are known by their template names.
#[derive(Clone, Default)]
pub(super) struct WatchedFiles {
    /// These only run with the defaults, and are undecided.
    pub too_costly: BTreeSet<Str>,
    pub thoroughness: Thoroughness,
    pub files: BTreeMap<Str, Attention>,
    pub suspects: BTreeSet<Str>,
    /// Those that may change what a later watched file reads.
    pub changing: BTreeSet<Str>,
}

impl WatchedFiles {
    pub fn new(thoroughness: Thoroughness, too_costly: &BTreeSet<Str>) -> WatchedFiles {
        WatchedFiles { thoroughness, too_costly: too_costly.clone(), ..WatchedFiles::default() }
    }

    pub fn none(program: &Program) -> WatchedFiles {
        let idle = |step: &Step| (step.name.clone(), Attention::Only(StatementSet::default()));
        WatchedFiles { files: program.steps.iter().map(idle).collect(), ..WatchedFiles::default() }
    }

    pub fn is_watched(&self, file: &Str) -> bool {
        self.files.get(file).is_some_and(|it| *it != Attention::Only(StatementSet::default()))
    }

    pub fn is_followed_on_suspicion(&self, file: &Str) -> bool {
        self.thoroughness == Thoroughness::Thorough && self.suspects.contains(file)
    }

    pub fn give_up(&mut self, file: Str) {
        self.files.insert(file.clone(), Attention::Only(StatementSet::default()));
        self.suspects.remove(&file);
        self.too_costly.insert(file);
    }

    /// For a file that was seen to print objects of interest.
    pub fn confirm(&mut self, file: &Str) {
        if !self.too_costly.contains(file) {
            self.files.insert(file.clone(), Attention::All);
            self.suspects.remove(file);
        }
    }
}

/// Gives a file with objects of interest full attention, and in the others picks the changes that such a file may read.
pub(super) fn choose(
    (plan, program): (&Plan, &Program),
    texts: &TplTexts,
    interest: &Interest,
    watched: &mut WatchedFiles,
) {
    if program.steps.iter().all(|step| watched.files.contains_key(&step.name)) {
        return;
    }
    let library = &program.library;
    let mut outliner = Outliner::new(library, &keys(interest), interest.telling_words);
    let mut finder = ChangeFinder::new(library, texts);
    let mut later = Readers::new(library, texts);
    for step in program.steps.iter().rev() {
        let attention = watched
            .files
            .entry(step.name.clone())
            .or_insert(Attention::Only(StatementSet::default()));

        if watched.too_costly.contains(&step.name) {
            continue;
        }
        let is_manifest = is_manifest_file(&step.name.text());
        let outlines =
            if is_manifest { outliner.outlines(&step.name) } else { Some(BTreeSet::new()) };
        if may_be_of_interest(interest, outlines.as_ref()) {
            *attention = Attention::All;
        }
        let changes = finder.changes(&step.name);
        let read: Vec<_> = changes.iter().filter(|(change, _)| later.may_see(change)).collect();
        watched.changing.extend((!read.is_empty()).then(|| step.name.clone()));
        if let Attention::Only(statements) = attention {
            read.iter().for_each(|(_, more)| statements.add(more));
            if read.iter().any(|(change, _)| change.lacks_statements) {
                *attention = Attention::All;
            }
        }
        // An open input is listed even where the defaults leave it empty, so its short file is always followed.
        let is_short = program.sources.get(step.file).text.len() <= SHORT_FILE;
        let is_known =
            may_be_of_interest(interest, outlines.as_ref()) && (outlines.is_some() || is_short);
        if !is_known && *attention != Attention::Only(StatementSet::default()) {
            watched.suspects.insert(step.name.clone());
            if watched.thoroughness == Thoroughness::Modest {
                *attention = Attention::Only(StatementSet::default());
            }
        }
        let is_idle = *attention == Attention::Only(StatementSet::default());
        if !is_idle {
            later.add(&step.name);
            later.add_section(&plan.instances[step.instance].values_path);
        }
        // A file that prints nothing is there to refuse values, which checks ask about.
        let is_checked = outlines
            .is_some_and(|it| it.is_empty() || it.iter().any(|it| may_support(interest, it)));
        if interest.is_wide && is_manifest && is_checked && *attention != Attention::All {
            *attention = if is_idle { Attention::Suggestions } else { Attention::All };
        }
    }
}

/// Whether a template has what looks like a YAML anchor and an alias to it.
pub(super) fn has_aliases(plan: &Plan) -> bool {
    let names = |sign: u8| -> BTreeSet<&[u8]> {
        let texts = plan.instances.iter().flat_map(|it| it.templates()).map(|it| &it.1[..]);
        let rests = texts.flat_map(|it| memchr::memchr_iter(sign, it).map(|at| &it[at + 1..]));
        let names = rests.filter_map(|it| it.split(|byte| !byte.is_ascii_alphanumeric()).next());
        names.filter(|it| !it.is_empty()).collect()
    };
    !names(b'&').is_disjoint(&names(b'*'))
}

/// The files and values of a chart that `tpl` may be given.
pub fn tpl_texts(plan: &Plan) -> TplTexts {
    let mut texts = TplTexts::new(plan.helm());
    for (path, text) in plan.instances.iter().flat_map(|instance| &instance.chart.files) {
        texts.add_file(path, text);
    }
    add_values(&plan.values.clone().into(), &mut Vec::new(), &mut texts);
    texts
}

fn add_values(value: &Value, keys: &mut Vec<Str>, texts: &mut TplTexts) {
    match &value.data {
        Data::Str(text) => texts.add_value(keys, text),
        Data::List(list) => list.items().iter().for_each(|item| add_values(item, keys, texts)),
        Data::Map(map) => {
            for (key, entry) in map.entries().iter() {
                keys.push(key.clone());
                add_values(entry, keys, texts);
                keys.pop();
            }
        }
        _ => {}
    }
}

/// Whether a file printed objects of interest after all, as it can through a line break in a value.
pub(super) fn shows_interest(output: &Text, interest: &Interest) -> bool {
    let has_sign = interest.sign_finder();
    output.pieces().iter().filter_map(Piece::literal).any(|text| has_sign(text))
}
