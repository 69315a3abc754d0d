//! Finds, without running a template, the changes that it may make to maps that other files can see.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use permatrix_value::Str;
use rustc_hash::FxHashMap;

use crate::library::Library;
use crate::statement_set::Spots;
use crate::syntax::Name;
use crate::syntax::ast::{Command, Node, Operand, Pipeline, Template, Variable, address};
use crate::syntax::callee::is_test;
use crate::tpl_texts::{Home, TplTexts};

/// How deep includes are followed, and how deep dictionaries are told apart.
const MAX_CALL_DEPTH: usize = 40;
const MAX_DICT_DEPTH: usize = 3;
/// How many different arguments one template is followed with.
const MAX_ARGUMENTS: usize = 64;

/// A call of `set`, `unset` or a `merge`, as far as the source tells.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct SharedChange {
    pub(crate) place: Place,
    pub(crate) key: Option<Str>,
    /// Its guards cannot be picked out, as in text that `tpl` parses anew on each run.
    pub lacks_spots: bool,
}

impl SharedChange {
    fn of_anything() -> SharedChange {
        let place = Place { is_anywhere: true, ..Place::default() };
        SharedChange { place, key: None, lacks_spots: true }
    }
}

/// Where a shared value may be.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Place {
    /// The last field on each way to it.
    pub maps: BTreeSet<Str>,

    /// The fields before those.
    pub above: BTreeSet<Str>,
    /// It may also be the root, or lie where no field tells.
    pub is_anywhere: bool,
}

impl Place {
    fn part(&self, key: Option<&Str>) -> Place {
        let above = &self.above | &self.maps;
        match key {
            Some(key) => Place { maps: [key.clone()].into(), above, is_anywhere: false },
            None if self.maps.contains(&b"Values"[..]) => {
                Place { maps: BTreeSet::new(), above, is_anywhere: true }
            }
            None => self.clone(),
        }
    }
}

/// Where a value comes from.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Source {
    /// Made by this file, with all that it holds.
    Own,
    /// A map made by this file, and those of its entries that are not.
    Dict(Rc<BTreeMap<Str, Source>>),
    /// A map made by this file, which may hold anything.
    Shell,
    /// The text of the chart's file with this path, or of any.
    File(Option<Str>),
    Shared(Rc<Place>),
}

impl Source {
    fn anywhere() -> Source {
        Source::Shared(Rc::new(Place { is_anywhere: true, ..Place::default() }))
    }

    /// Whichever is less private.
    fn or(self, other: Source) -> Source {
        let rank = |source: &Source| match source {
            Source::Own => 0,
            Source::Dict(entries) => 1 + usize::from(!entries.is_empty()),
            Source::File(_) => 3,
            Source::Shell => 4,
            Source::Shared(_) => 5,
        };
        match (&self, &other) {
            (Source::Dict(first), Source::Dict(second)) if first != second => {
                Source::Dict(Rc::new(
                    second
                        .iter()
                        .chain(first.iter())
                        .map(|(key, entry)| (key.clone(), entry.clone()))
                        .collect(),
                ))
            }
            (Source::Shared(first), Source::Shared(second)) if first != second => {
                Source::Shared(Rc::new(Place {
                    maps: &first.maps | &second.maps,
                    above: &first.above | &second.above,

                    is_anywhere: first.is_anywhere || second.is_anywhere,
                }))
            }
            (Source::File(first), Source::File(second)) if first != second => Source::File(None),
            _ => std::cmp::max_by_key(other, self, rank),
        }
    }

    fn within_depth(self, depth: usize) -> Source {
        match self {
            Source::Dict(_) if depth == 0 => Source::Shell,
            Source::Dict(entries) => {
                let shallower = |(key, entry): (&Str, &Source)| {
                    (key.clone(), entry.clone().within_depth(depth - 1))
                };
                Source::Dict(Rc::new(entries.iter().map(shallower).collect()))
            }
            other => other,
        }
    }
}

pub type Changes = Rc<BTreeMap<SharedChange, Spots>>;

#[derive(Clone, PartialEq, Eq, Hash)]
enum Callee {
    Template(Name),
    /// `tpl` of the file with this path, or of any.
    File(Option<Str>),
    /// `tpl` of the defaults beneath this key, or of any, that call `set` or a `merge` themselves.
    Default(Option<Str>),
}

/// Follows templates through their includes. It remembers each, so one finder should serve all files.
pub struct ChangeFinder<'a> {
    library: &'a Library,
    texts: &'a TplTexts,
    followed: FxHashMap<Callee, FxHashMap<Source, Changes>>,
    /// The shared values that were stored under each key, in any map.
    stored: FxHashMap<Str, Source>,
    depth: usize,
    skips_hashed: bool,
}

struct Walk<'a, 'f> {
    finder: &'f mut ChangeFinder<'a>,
    variables: Vec<Source>,
    changes: BTreeMap<SharedChange, Spots>,
    /// The open blocks, then the current statement.
    open: Vec<usize>,
    /// The spots of changes to the template's own maps and variables, which a shared change may pass on.
    private: Spots,
}

impl<'a> ChangeFinder<'a> {
    pub fn new(library: &'a Library, texts: &'a TplTexts) -> ChangeFinder<'a> {
        ChangeFinder {
            library,
            texts,
            followed: FxHashMap::default(),
            stored: FxHashMap::default(),
            depth: 0,
            skips_hashed: false,
        }
    }

    /// Leaves out the includes whose text is only hashed. A run asks about each of those when it gets there.
    pub fn without_hashed(self) -> ChangeFinder<'a> {
        ChangeFinder { skips_hashed: true, ..self }
    }

    /// What a file, or a template that it names, may change for the files after it.
    pub fn changes(&mut self, file: &Str) -> Changes {
        self.follow(&Callee::Template(Name::Exact(file.clone())), Source::anywhere())
    }

    fn templates(&self, callee: &Callee) -> Vec<&'a Template> {
        match callee {
            Callee::Template(name) => self.library.fitting(name),
            Callee::Default(key) => {
                let is_wanted = |keys: &[Str]| key.as_ref().is_none_or(|key| keys.contains(key));
                let mut all = self.texts.templates(|it| matches!(it, Home::Value(keys) if is_wanted(keys)));
                all.retain(|it| it.changes_a_map());
                all
            }
            Callee::File(wanted) => self.texts.templates(|home| {
                matches!(home, Home::File(path) if wanted.as_ref().is_none_or(|it| it == path))
            }),
        }
    }

    fn follow(&mut self, name: &Callee, dot: Source) -> Changes {
        let known = self.followed.entry(name.clone()).or_default();
        let dot = if known.len() < MAX_ARGUMENTS { dot } else { Source::anywhere() };
        if let Some(changes) = known.get(&dot) {
            return changes.clone();
        }
        if self.depth >= MAX_CALL_DEPTH {
            return Rc::new([(SharedChange::of_anything(), Spots::default())].into());
        }
        // A template that includes itself adds nothing by doing so.
        known.insert(dot.clone(), Changes::default());
        self.depth += 1;
        let mut changes = BTreeMap::<_, Spots>::new();
        for template in self.templates(name) {
            let mut walk = Walk {
                finder: self,
                variables: vec![dot.clone(); template.slots],
                changes: BTreeMap::new(),
                open: Vec::new(),
                private: Spots::default(),
            };
            walk.nodes(&template.nodes, &dot);
            for (change, spots) in walk.changes {
                let all = changes.entry(change).or_default();
                all.add(&spots);
                all.add(&walk.private);
            }
        }
        self.depth -= 1;
        self.followed
            .entry(name.clone())
            .or_default()
            .entry(dot)
            .insert_entry(Rc::new(changes))
            .get()
            .clone()
    }
}

fn literal(operand: Option<&Operand>) -> Option<&Str> {
    if let Some(Operand::Str(text)) = operand { Some(text) } else { None }
}

impl Walk<'_, '_> {
    fn nodes(&mut self, nodes: &[Node], dot: &Source) {
        for node in nodes {
            self.open.push(node.pipeline().map_or(0, address));
            match node {
                Node::Action(pipeline) if self.finder.skips_hashed && pipeline.is_hashed() => {}
                Node::Action(pipeline) => drop(self.pipeline(pipeline, dot)),
                Node::Template { name, argument, .. } => {
                    let argument = argument
                        .as_ref()
                        .map_or(Source::Own, |pipeline| self.pipeline(pipeline, dot));
                    self.include(Callee::Template(Name::Exact(name.clone())), argument);
                }
                Node::If(block) | Node::With(block) | Node::Range(block) => {
                    let tested = self.pipeline(&block.test, dot);
                    let inner = match node {
                        Node::If(_) => dot.clone(),
                        Node::With(_) => tested,
                        _ => self.part(tested, None),
                    };
                    if matches!(node, Node::Range(_)) {
                        self.bind(&block.test, &inner);
                    }
                    self.nodes(&block.body, &inner);
                    self.nodes(&block.otherwise, dot);
                }
                Node::Text { .. } | Node::Break | Node::Continue => {}
            }
            self.open.pop();
        }
    }

    fn include(&mut self, callee: Callee, argument: Source) {
        for (change, inner) in self.finder.follow(&callee, argument).iter() {
            let lacks_spots = change.lacks_spots || !matches!(callee, Callee::Template(_));
            let change = SharedChange { lacks_spots, ..change.clone() };
            // What the call's arguments depend on is still open when the change is made.
            let around = &self.open[..self.open.len().saturating_sub(1)];
            let spots = self.changes.entry(change).or_default();
            spots.add(inner);
            spots.all.extend(around);
            spots.changes.extend(self.open.last());
        }
    }

    fn part(&self, whole: Source, key: Option<&Str>) -> Source {
        let stored =
            key.and_then(|key| self.finder.stored.get(key)).cloned().unwrap_or(Source::Own);
        match (whole, key) {
            (Source::Own, _) => stored,
            (Source::Dict(entries), Some(key)) => entries.get(key).cloned().unwrap_or(stored),
            (Source::Dict(entries), None) => {
                entries.values().cloned().fold(Source::Own, Source::or)
            }
            (Source::File(path), _) => Source::File(path),
            (Source::Shell | Source::Shared(_), Some(key)) if key == "Files" => Source::File(None),
            (Source::Shell, _) => self.part(Source::anywhere(), key),
            (Source::Shared(place), _) => Source::Shared(Rc::new(place.part(key))),
        }
    }

    fn bind(&mut self, pipeline: &Pipeline, source: &Source) {
        if pipeline.assigns {
            self.private.all.extend(&self.open);
        }
        for target in &pipeline.targets {
            if let Variable::Slot(slot) = *target {
                // An assignment may not happen.
                let old = if pipeline.assigns { self.variables[slot].clone() } else { Source::Own };
                self.variables[slot] = source.clone().or(old);
            }
        }
    }

    fn pipeline(&mut self, pipeline: &Pipeline, dot: &Source) -> Source {
        let source = pipeline
            .commands
            .iter()
            .fold(None, |piped, command| Some(self.command(command, piped, dot)));
        let source = source.unwrap_or(Source::Own);
        self.bind(pipeline, &source);
        source
    }

    fn command(&mut self, command: &Command, piped: Option<Source>, dot: &Source) -> Source {
        let written = &command.arguments;
        let mut arguments: Vec<Source> =
            written.iter().map(|operand| self.operand(operand, dot)).collect();
        arguments.extend(piped);
        let Operand::Function(callee) = &command.head else {
            return match (self.operand(&command.head, dot), &command.head) {
                (Source::File(_), Operand::Fields { names, .. })
                    if names.last().is_some_and(|method| method == "Get") =>
                {
                    Source::File(literal(written.first()).cloned())
                }
                (source, _) => source,
            };
        };
        let (first, last) = (
            arguments.first().cloned().unwrap_or(Source::Own),
            arguments.last().cloned().unwrap_or(Source::Own),
        );
        let key = literal(written.get(1));
        match callee.name {
            "set" | "unset" | "merge" | "mergeOverwrite" => {
                if let Source::Shared(place) = &first {
                    let place = Place::clone(place);
                    let change = SharedChange { place, key: key.cloned(), lacks_spots: false };
                    let spots = self.changes.entry(change).or_default();
                    spots.all.extend(&self.open);
                    spots.changes.extend(self.open.last());
                } else {
                    self.private.all.extend(&self.open);
                }
                if let Some(key) = key.filter(|_| matches!(last, Source::Shared(_))) {
                    self.finder.stored.insert(key.clone(), last.clone());
                }
                // A merge shares the maps inside its sources.
                let sources =
                    arguments.into_iter().skip(1).filter(|_| callee.name.starts_with("merge"));
                sources
                    .map(
                        |source| {
                            if matches!(source, Source::Shared(_)) { Source::Shell } else { source }
                        },
                    )
                    .fold(first, Source::or)
            }
            "dict" => {
                let keys = written
                    .iter()
                    .step_by(2)
                    .map(|key| literal(Some(key)).cloned().unwrap_or_default());
                let entries = keys
                    .zip(arguments.into_iter().skip(1).step_by(2))
                    .filter(|(_, entry)| *entry != Source::Own);
                Source::Dict(Rc::new(entries.collect())).within_depth(MAX_DICT_DEPTH)
            }
            "include" => {
                self.include(Callee::Template(Name::of(written.first())), last);
                Source::Own
            }
            "tpl" => {
                let texts = match first {
                    Source::File(path) => vec![Callee::File(path)],
                    Source::Shared(place) if !place.is_anywhere => {
                        place.maps.iter().cloned().map(Some).map(Callee::Default).collect()
                    }
                    _ => vec![Callee::Default(None)],
                };
                texts.into_iter().for_each(|text| self.include(text, last.clone()));
                Source::Own
            }
            "index" | "get" => (1..arguments.len())
                .fold(first, |whole, index| self.part(whole, literal(written.get(index)))),
            "dig" => {
                self.part(last, None).or(arguments.into_iter().rev().nth(1).unwrap_or(Source::Own))
            }
            "pick" | "omit" if matches!(first, Source::Shared(_)) => Source::Shell,
            "ternary" => arguments.into_iter().take(2).fold(Source::Own, Source::or),
            "deepCopy" | "lookup" | "not" | "empty" | "len" | "keys" => Source::Own,
            name if is_test(name) => Source::Own,
            name if name.to_ascii_lowercase().contains("from") => Source::Own,
            // Any other function may pass an argument on.
            _ => arguments.into_iter().fold(Source::Own, Source::or),
        }
    }

    fn operand(&mut self, operand: &Operand, dot: &Source) -> Source {
        match operand {
            Operand::Dot => dot.clone(),
            Operand::Variable(Variable::Slot(slot)) => self.variables[*slot].clone(),
            Operand::Pipeline(pipeline) => self.pipeline(pipeline, dot),
            Operand::Fields { of, names, .. } => {
                let whole = self.operand(of, dot);
                names.iter().fold(whole, |whole, name| self.part(whole, Some(name)))
            }
            // It may be given to `tpl`.
            Operand::Str(text) if self.finder.texts.is_mutating_template(text) => {
                self.changes.entry(SharedChange::of_anything()).or_default();
                Source::Own
            }
            _ => Source::Own,
        }
    }
}
