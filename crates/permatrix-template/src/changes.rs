//! Finds, without running a template, the changes that it may make to maps that other files can see.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use permatrix_value::Str;
use rustc_hash::FxHashMap;

use crate::library::Library;
use crate::statement_set::StatementSet;
use crate::syntax::IncludeName;
use crate::syntax::ast::{Command, Node, Operand, Pipeline, Template, Variable, address};
use crate::syntax::callee::is_test;
use crate::tpl_texts::{TextLocation, TplTexts};

/// How deep includes are followed, and how deep dictionaries are told apart.
const MAX_CALL_DEPTH: usize = 40;
const MAX_DICT_DEPTH: usize = 3;
/// How many different arguments one template is followed with.
const MAX_ARGUMENTS: usize = 64;

/// A call of `set`, `unset` or a `merge`, as far as the source tells.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct SharedChange {
    pub(crate) place: MapLocation,
    pub(crate) key: Option<Str>,
    /// Its guards cannot be picked out, as in text that `tpl` parses anew on each run.
    pub lacks_statements: bool,
}

impl SharedChange {
    /// A template that sees the change by name reads one of these.
    pub(crate) fn keys(&self) -> impl Iterator<Item = Str> {
        let root = (self.key.is_none() && self.place.is_anywhere).then(|| "Values".into());
        self.telling_maps().chain(&self.key).cloned().chain(root)
    }

    /// Every file spells `Values`, so that alone says nothing about one key.
    pub(crate) fn telling_maps(&self) -> impl Iterator<Item = &Str> {
        self.place.maps.iter().filter(|map| self.key.is_none() || *map != "Values")
    }

    fn of_anything() -> SharedChange {
        let place = MapLocation { is_anywhere: true, ..MapLocation::default() };
        SharedChange { place, key: None, lacks_statements: true }
    }
}

/// Where a shared value may be.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct MapLocation {
    /// The last field on each way to it.
    pub maps: BTreeSet<Str>,

    /// The fields before those.
    pub above: BTreeSet<Str>,
    /// It may also be the root, or lie where no field tells.
    pub is_anywhere: bool,
}

impl MapLocation {
    fn part(&self, key: Option<&Str>) -> MapLocation {
        let above = &self.above | &self.maps;
        match key {
            Some(key) => MapLocation { maps: [key.clone()].into(), above, is_anywhere: false },
            None if self.maps.contains(&b"Values"[..]) => {
                MapLocation { maps: BTreeSet::new(), above, is_anywhere: true }
            }
            None => self.clone(),
        }
    }
}

/// Where a value comes from.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Sharing {
    /// Made by this file, with all that it holds.
    Own,
    /// A map made by this file, and those of its entries that are not.
    Dict(Rc<BTreeMap<Str, Sharing>>),
    /// A map made by this file, which may hold anything.
    Shell,
    /// The text of the chart's file with this path, or of any.
    File(Option<Str>),
    Shared(Rc<MapLocation>),
}

impl Sharing {
    fn anywhere() -> Sharing {
        Sharing::Shared(Rc::new(MapLocation { is_anywhere: true, ..MapLocation::default() }))
    }

    /// Whichever is less private.
    fn or(self, other: Sharing) -> Sharing {
        let rank = |source: &Sharing| match source {
            Sharing::Own => 0,
            Sharing::Dict(entries) => 1 + usize::from(!entries.is_empty()),
            Sharing::File(_) => 3,
            Sharing::Shell => 4,
            Sharing::Shared(_) => 5,
        };
        match (&self, &other) {
            (Sharing::Dict(first), Sharing::Dict(second)) if first != second => {
                Sharing::Dict(Rc::new(
                    second
                        .iter()
                        .chain(first.iter())
                        .map(|(key, entry)| (key.clone(), entry.clone()))
                        .collect(),
                ))
            }
            (Sharing::Shared(first), Sharing::Shared(second)) if first != second => {
                Sharing::Shared(Rc::new(MapLocation {
                    maps: &first.maps | &second.maps,
                    above: &first.above | &second.above,

                    is_anywhere: first.is_anywhere || second.is_anywhere,
                }))
            }
            (Sharing::File(first), Sharing::File(second)) if first != second => Sharing::File(None),
            _ => std::cmp::max_by_key(other, self, rank),
        }
    }

    fn within_depth(self, depth: usize) -> Sharing {
        match self {
            Sharing::Dict(_) if depth == 0 => Sharing::Shell,
            Sharing::Dict(entries) => {
                let shallower = |(key, entry): (&Str, &Sharing)| {
                    (key.clone(), entry.clone().within_depth(depth - 1))
                };
                Sharing::Dict(Rc::new(entries.iter().map(shallower).collect()))
            }
            other => other,
        }
    }
}

pub type SharedChanges = Rc<BTreeMap<SharedChange, StatementSet>>;

#[derive(Clone, PartialEq, Eq, Hash)]
enum IncludeTarget {
    Template(IncludeName),
    /// `tpl` of the file with this path, or of any.
    File(Option<Str>),
    /// `tpl` of the defaults beneath this key, or of any, that call `set` or a `merge` themselves.
    Default(Option<Str>),
}

/// Follows templates through their includes. It remembers each, so one finder should serve all files.
pub struct ChangeFinder<'a> {
    library: &'a Library,
    texts: &'a TplTexts,
    followed: FxHashMap<IncludeTarget, FxHashMap<Sharing, SharedChanges>>,
    /// The shared values that were stored under each key, in any map.
    stored: FxHashMap<Str, Sharing>,
    depth: usize,
    skips_hashed: bool,
}

struct ChangeWalk<'a, 'f> {
    finder: &'f mut ChangeFinder<'a>,
    variables: Vec<Sharing>,
    changes: BTreeMap<SharedChange, StatementSet>,
    /// The open blocks, then the current statement.
    open: Vec<usize>,
    /// The statements of changes to the template's own maps and variables, which a shared change may pass on.
    private: StatementSet,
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
    pub fn changes(&mut self, file: &Str) -> SharedChanges {
        self.follow(&IncludeTarget::Template(IncludeName::Exact(file.clone())), Sharing::anywhere())
    }

    fn templates(&self, callee: &IncludeTarget) -> Vec<&'a Template> {
        match callee {
            IncludeTarget::Template(name) => self.library.fitting(name),
            IncludeTarget::Default(key) => {
                let is_wanted = |keys: &[Str]| key.as_ref().is_none_or(|key| keys.contains(key));
                let mut all = self.texts.templates(|it| matches!(it, TextLocation::Value(keys) if is_wanted(keys)));
                all.retain(|it| it.changes_a_map());
                all
            }
            IncludeTarget::File(wanted) => self.texts.templates(|home| {
                matches!(home, TextLocation::File(path) if wanted.as_ref().is_none_or(|it| it == path))
            }),
        }
    }

    fn follow(&mut self, name: &IncludeTarget, dot: Sharing) -> SharedChanges {
        let known = self.followed.entry(name.clone()).or_default();
        let dot = if known.len() < MAX_ARGUMENTS { dot } else { Sharing::anywhere() };
        if let Some(changes) = known.get(&dot) {
            return changes.clone();
        }
        if self.depth >= MAX_CALL_DEPTH {
            return Rc::new([(SharedChange::of_anything(), StatementSet::default())].into());
        }
        // A template that includes itself adds nothing by doing so.
        known.insert(dot.clone(), SharedChanges::default());
        self.depth += 1;
        let mut changes = BTreeMap::<_, StatementSet>::new();
        for template in self.templates(name) {
            let mut walk = ChangeWalk {
                finder: self,
                variables: vec![dot.clone(); template.slots],
                changes: BTreeMap::new(),
                open: Vec::new(),
                private: StatementSet::default(),
            };
            walk.nodes(&template.nodes, &dot);
            for (change, statements) in walk.changes {
                let all = changes.entry(change).or_default();
                all.add(&statements);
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

impl ChangeWalk<'_, '_> {
    fn nodes(&mut self, nodes: &[Node], dot: &Sharing) {
        for node in nodes {
            self.open.push(node.pipeline().map_or(0, address));
            match node {
                Node::Action(pipeline) if self.finder.skips_hashed && pipeline.is_hashed() => {}
                Node::Action(pipeline) => drop(self.pipeline(pipeline, dot)),
                Node::Template { name, argument, .. } => {
                    let argument = argument
                        .as_ref()
                        .map_or(Sharing::Own, |pipeline| self.pipeline(pipeline, dot));
                    self.include(
                        IncludeTarget::Template(IncludeName::Exact(name.clone())),
                        argument,
                    );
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

    fn include(&mut self, callee: IncludeTarget, argument: Sharing) {
        for (change, inner) in self.finder.follow(&callee, argument).iter() {
            let lacks_statements =
                change.lacks_statements || !matches!(callee, IncludeTarget::Template(_));
            let change = SharedChange { lacks_statements, ..change.clone() };
            // What the call's arguments depend on is still open when the change is made.
            let around = &self.open[..self.open.len().saturating_sub(1)];
            let statements = self.changes.entry(change).or_default();
            statements.add(inner);
            statements.all.extend(around);
            statements.changes.extend(self.open.last());
        }
    }

    fn part(&self, whole: Sharing, key: Option<&Str>) -> Sharing {
        let stored =
            key.and_then(|key| self.finder.stored.get(key)).cloned().unwrap_or(Sharing::Own);
        match (whole, key) {
            (Sharing::Own, _) => stored,
            (Sharing::Dict(entries), Some(key)) => entries.get(key).cloned().unwrap_or(stored),
            (Sharing::Dict(entries), None) => {
                entries.values().cloned().fold(Sharing::Own, Sharing::or)
            }
            (Sharing::File(path), _) => Sharing::File(path),
            (Sharing::Shell | Sharing::Shared(_), Some(key)) if key == "Files" => {
                Sharing::File(None)
            }
            (Sharing::Shell, _) => self.part(Sharing::anywhere(), key),
            (Sharing::Shared(place), _) => Sharing::Shared(Rc::new(place.part(key))),
        }
    }

    fn bind(&mut self, pipeline: &Pipeline, source: &Sharing) {
        if pipeline.assigns {
            self.private.all.extend(&self.open);
        }
        for target in &pipeline.targets {
            if let Variable::Slot(slot) = *target {
                // An assignment may not happen.
                let old =
                    if pipeline.assigns { self.variables[slot].clone() } else { Sharing::Own };
                self.variables[slot] = source.clone().or(old);
            }
        }
    }

    fn pipeline(&mut self, pipeline: &Pipeline, dot: &Sharing) -> Sharing {
        let source = pipeline
            .commands
            .iter()
            .fold(None, |piped, command| Some(self.command(command, piped, dot)));
        let source = source.unwrap_or(Sharing::Own);
        self.bind(pipeline, &source);
        source
    }

    fn command(&mut self, command: &Command, piped: Option<Sharing>, dot: &Sharing) -> Sharing {
        let written = &command.arguments;
        let mut arguments: Vec<Sharing> =
            written.iter().map(|operand| self.operand(operand, dot)).collect();
        arguments.extend(piped);
        let Operand::Function(callee) = &command.head else {
            return match (self.operand(&command.head, dot), &command.head) {
                (Sharing::File(_), Operand::Fields { names, .. })
                    if names.last().is_some_and(|method| method == "Get") =>
                {
                    Sharing::File(literal(written.first()).cloned())
                }
                (source, _) => source,
            };
        };
        let (first, last) = (
            arguments.first().cloned().unwrap_or(Sharing::Own),
            arguments.last().cloned().unwrap_or(Sharing::Own),
        );
        let key = literal(written.get(1));
        match callee.name {
            "set" | "unset" | "merge" | "mergeOverwrite" => {
                if let Sharing::Shared(place) = &first {
                    let place = MapLocation::clone(place);
                    let change = SharedChange { place, key: key.cloned(), lacks_statements: false };
                    let statements = self.changes.entry(change).or_default();
                    statements.all.extend(&self.open);
                    statements.changes.extend(self.open.last());
                } else {
                    self.private.all.extend(&self.open);
                }
                if let Some(key) = key.filter(|_| matches!(last, Sharing::Shared(_))) {
                    self.finder.stored.insert(key.clone(), last.clone());
                }
                // A merge shares the maps inside its sources.
                let sources =
                    arguments.into_iter().skip(1).filter(|_| callee.name.starts_with("merge"));
                sources
                    .map(
                        |source| {
                            if matches!(source, Sharing::Shared(_)) {
                                Sharing::Shell
                            } else {
                                source
                            }
                        },
                    )
                    .fold(first, Sharing::or)
            }
            "dict" => {
                let keys = written
                    .iter()
                    .step_by(2)
                    .map(|key| literal(Some(key)).cloned().unwrap_or_default());
                let entries = keys
                    .zip(arguments.into_iter().skip(1).step_by(2))
                    .filter(|(_, entry)| *entry != Sharing::Own);
                Sharing::Dict(Rc::new(entries.collect())).within_depth(MAX_DICT_DEPTH)
            }
            "include" => {
                self.include(IncludeTarget::Template(IncludeName::of(written.first())), last);
                Sharing::Own
            }
            "tpl" => {
                let texts = match first {
                    Sharing::File(path) => vec![IncludeTarget::File(path)],
                    Sharing::Shared(place) if !place.is_anywhere => {
                        place.maps.iter().cloned().map(Some).map(IncludeTarget::Default).collect()
                    }
                    _ => vec![IncludeTarget::Default(None)],
                };
                texts.into_iter().for_each(|text| self.include(text, last.clone()));
                Sharing::Own
            }
            "index" | "get" => (1..arguments.len())
                .fold(first, |whole, index| self.part(whole, literal(written.get(index)))),
            "dig" => {
                self.part(last, None).or(arguments.into_iter().rev().nth(1).unwrap_or(Sharing::Own))
            }
            "pick" | "omit" if matches!(first, Sharing::Shared(_)) => Sharing::Shell,
            "ternary" => arguments.into_iter().take(2).fold(Sharing::Own, Sharing::or),
            "deepCopy" | "lookup" | "not" | "empty" | "len" | "keys" => Sharing::Own,
            name if is_test(name) => Sharing::Own,
            name if name.to_ascii_lowercase().contains("from") => Sharing::Own,
            // Any other function may pass an argument on.
            _ => arguments.into_iter().fold(Sharing::Own, Sharing::or),
        }
    }

    fn operand(&mut self, operand: &Operand, dot: &Sharing) -> Sharing {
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
                Sharing::Own
            }
            _ => Sharing::Own,
        }
    }
}
