//! The part of a chart's source that decides what some lines do. Two revisions with equal slices, and equal
//! data where those read it, do the same on those lines.

mod versions;

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeSet;
use std::io::Write;

use indexmap::IndexSet;
use permatrix_value::{FileId, Str};
use rustc_hash::{FxHashMap, FxHashSet};

use self::versions::VersionFlow;
use crate::library::Library;
use crate::statement_set::StatementSet;
use crate::syntax::IncludeName;
use crate::syntax::ast::{Node, Operand, Pipeline, Template, Variable, address};
use crate::tpl_texts::{TextLocation, TplTexts};

/// The fields of the root object that hold what a revision can change.
const DATA_FIELDS: [&str; 4] = ["Values", "Chart", "Files", "Subcharts"];

/// What a slice starts from.
#[derive(Clone, Copy)]
pub enum SliceSeed<'a> {
    Line(FileId, u32),
    File(FileId),
    /// These statements, in whatever template.
    Statements(&'a StatementSet),
}

/// Statements with their guards, the sources of their variables, and all that they include.
#[derive(Debug, Default)]
pub struct Slice {
    /// The statements, without positions and variables' names.
    pub text: Vec<u8>,
    /// Paths from the root object, such as `Values.image`. Whatever lies beneath one counts as read.
    pub reads: BTreeSet<Vec<Str>>,
    /// If not, it only prints the versions that it reads from `Chart`.
    pub compares_version: bool,
}

struct Statement<'a> {
    node: &'a Node,
    parent: Option<usize>,
    is_in_else: bool,
    mentions: Mentions,
}

#[derive(Default)]
struct Mentions {
    slots: Vec<usize>,
    calls: Vec<IncludeName>,
    mutates: bool,
}

struct Slicer<'a> {
    library: &'a Library,
    included: &'a BTreeSet<Str>,
    versions: &'a VersionFlow,
    slice: Slice,
    called: IndexSet<IncludeName>,
    uses_tpl: bool,
    /// The current template's variables, in the order in which the slice meets them.
    slots: IndexSet<usize>,
}

/// What a whole template adds to a slice.
struct TemplateSlice {
    slice: Slice,
    called: IndexSet<IncludeName>,
    uses_tpl: bool,
}

/// What the slices of one library share.
#[derive(Default)]
pub struct SliceCache {
    /// By the templates' addresses. Most slices take in the same helpers.
    parts: RefCell<FxHashMap<usize, TemplateSlice>>,
    versions: OnceCell<VersionFlow>,
}

impl Slice {
    /// A name of which the source spells nothing stands for the templates among `included`.
    pub fn new(
        (library, cache): (&Library, &SliceCache),
        texts: &TplTexts,
        included: &BTreeSet<Str>,
        seeds: &[SliceSeed<'_>],
    ) -> Slice {
        let versions = cache.versions.get_or_init(|| {
            let own = library.in_files(|_| true).map(|it| it.1);
            VersionFlow::new(library, &Vec::from_iter(own.chain(texts.templates(|_| true))))
        });
        let mut slicer = Slicer::new(library, included, versions);
        let is_seeded = |file| {
            seeds.iter().any(
                |seed| !matches!(seed, SliceSeed::Line(own, _) | SliceSeed::File(own) if Some(*own) != file),
            )
        };
        for (file, template) in library.in_files(is_seeded) {
            let applies = |seed: &&SliceSeed<'_>| match seed {
                SliceSeed::Line(own, _) | SliceSeed::File(own) => Some(*own) == file,
                SliceSeed::Statements(_) => true,
            };
            let seeds: Vec<SliceSeed<'_>> = seeds.iter().filter(applies).copied().collect();
            if !seeds.is_empty() {
                slicer.add(template, Some(&seeds));
            }
        }
        let (mut followed, mut added) = (0, FxHashSet::default());
        loop {
            let mut pending: Vec<&Template> =
                slicer.called.iter().skip(followed).flat_map(|it| slicer.fitting(it)).collect();
            followed = slicer.called.len();
            pending.extend(texts.templates(|home| slicer.uses_tpl && slicer.slice.reaches(home)));
            pending.retain(|it| added.insert(std::ptr::from_ref(*it)));
            if pending.is_empty() {
                return slicer.slice;
            }
            pending.into_iter().for_each(|template| slicer.add_whole(template, cache));
        }
    }

    /// A subchart's values lie under a prefix, so any stretch of the keys may match.
    fn reaches(&self, home: &TextLocation) -> bool {
        self.reads.iter().filter_map(|it| it.split_first()).any(|(field, path)| match home {
            TextLocation::File(own) => field == "Files" && path.first().is_none_or(|it| it == own),
            TextLocation::Value(keys) => {
                let matches = |from| keys.iter().skip(from).zip(path).all(|(one, it)| one == it);
                field == "Values" && (0..keys.len()).any(matches)
            }
        })
    }
}

fn flatten<'a>(nodes: &'a [Node], within: (Option<usize>, bool), all: &mut Vec<Statement<'a>>) {
    for node in nodes {
        let mut mentions = Mentions::default();
        node.pipeline().into_iter().for_each(|it| mentions.add_pipeline(it));
        if let Node::Template { name, .. } = node {
            mentions.calls.push(IncludeName::Exact(name.clone()));
        }
        let index = all.len();
        all.push(Statement { node, parent: within.0, is_in_else: within.1, mentions });
        if let Node::If(block) | Node::With(block) | Node::Range(block) = node {
            flatten(&block.body, (Some(index), false), all);
            flatten(&block.otherwise, (Some(index), true), all);
        }
    }
}

fn statements(template: &Template) -> Vec<Statement<'_>> {
    let mut all = Vec::new();
    flatten(&template.nodes, (None, false), &mut all);
    all
}

impl Mentions {
    fn add_pipeline(&mut self, pipeline: &Pipeline) {
        self.slots.extend(pipeline.targets.iter().filter_map(Variable::slot));
        for command in &pipeline.commands {
            if let Operand::Function(callee) = &command.head {
                self.mutates |= callee.changes_a_map();
                let name = || IncludeName::of(command.arguments.first());
                self.calls.extend((callee.name == "include").then(name));
            }
            command.arguments.iter().chain([&command.head]).for_each(|it| self.add_operand(it));
        }
    }

    fn add_operand(&mut self, operand: &Operand) {
        match operand {
            Operand::Variable(variable) => self.slots.extend(variable.slot()),
            Operand::Pipeline(pipeline) => self.add_pipeline(pipeline),
            Operand::Fields { of, .. } => self.add_operand(of),
            _ => {}
        }
    }
}

impl SliceSeed<'_> {
    /// For a text, only the part on the line counts.
    fn part_of<'n>(&self, node: &'n Node) -> Option<&'n [u8]> {
        let is_on = |line| {
            matches!(node, Node::Template { at, .. } if at.line == line)
                || node.pipeline().is_some_and(|it| {
                    (it.at.line..=it.commands.last().map_or(0, |last| last.at.line)).contains(&line)
                        || it.at.line == line
                })
        };
        match (self, node) {
            (SliceSeed::File(_), Node::Text { text, .. }) => Some(text),
            (SliceSeed::Line(_, wanted), Node::Text { text, line }) => {
                text.split(|byte| *byte == b'\n').nth(wanted.checked_sub(*line)? as usize)
            }
            (SliceSeed::File(_), _) => Some(&[]),
            (SliceSeed::Line(_, line), _) => is_on(*line).then_some(&[]),
            (SliceSeed::Statements(statements), _) => {
                statements.has(node.pipeline()?).then_some(&[])
            }
        }
    }
}

impl<'a> Slicer<'a> {
    fn new(
        library: &'a Library,
        included: &'a BTreeSet<Str>,
        versions: &'a VersionFlow,
    ) -> Slicer<'a> {
        let (slice, called, slots) = Default::default();
        Slicer { library, included, versions, slice, called, uses_tpl: false, slots }
    }

    fn add_whole(&mut self, template: &Template, cache: &SliceCache) {
        let parts = &mut *cache.parts.borrow_mut();
        let part = parts.entry(address(template)).or_insert_with(|| {
            let mut own = Slicer::new(self.library, self.included, self.versions);
            own.add(template, None);
            TemplateSlice { slice: own.slice, called: own.called, uses_tpl: own.uses_tpl }
        });
        self.slice.text.extend_from_slice(&part.slice.text);
        self.slice.reads.extend(part.slice.reads.iter().cloned());
        self.slice.compares_version |= part.slice.compares_version;
        self.called.extend(part.called.iter().cloned());
        self.uses_tpl |= part.uses_tpl;
    }

    fn fitting(&self, name: &IncludeName) -> Vec<&'a Template> {
        match name {
            IncludeName::Computed { start, end } if start.is_empty() && end.is_empty() => self
                .included
                .iter()
                .flat_map(|it| self.library.fitting(&IncludeName::Exact(it.clone())))
                .collect(),
            _ => self.library.fitting(name),
        }
    }

    /// Without seeds, all of the template.
    fn add(&mut self, template: &Template, seeds: Option<&[SliceSeed<'_>]>) {
        let (all, whole) = (statements(template), [SliceSeed::File(FileId::default())]);
        let parts = |statement: &Statement<'_>| {
            let parts = seeds.unwrap_or(&whole).iter().filter_map(|it| it.part_of(statement.node));
            parts.map(<[u8]>::to_vec).reduce(|one, other| [one, other].concat())
        };
        let parts: Vec<Option<Vec<u8>>> = all.iter().map(parts).collect();
        let mut kept: Vec<bool> = parts.iter().map(Option::is_some).collect();
        if !kept.contains(&true) {
            return;
        }
        if seeds.is_some() {
            self.keep_sources(&all, &mut kept);
        }
        self.slots = IndexSet::from([0]);
        let mut printed = IndexSet::new();
        for (index, (statement, part)) in all.iter().zip(parts).enumerate().filter(|it| kept[it.0])
        {
            printed.insert(index);
            let parent = statement.parent.and_then(|it| printed.get_index_of(&it));
            let kind = std::mem::discriminant(statement.node);
            self.write(format_args!("\n{parent:?} {} {kind:?} ", statement.is_in_else));
            self.literal(&part.unwrap_or_default());
            if let Node::Template { name, .. } = statement.node {
                self.literal(name);
            }
            if let Some(pipeline) = statement.node.pipeline() {
                self.slice.compares_version |= self.versions.is_compared_by(pipeline);
                self.pipeline(pipeline);
            }
            self.called.extend(statement.mentions.calls.iter().cloned());
        }
    }

    /// Adds the guards of the kept statements, and whatever may change a variable that they mention.
    fn keep_sources(&self, all: &[Statement<'_>], kept: &mut [bool]) {
        let mut wanted = FxHashSet::<usize>::default();
        loop {
            let before = (wanted.len(), kept.iter().filter(|it| **it).count());
            for (index, statement) in all.iter().enumerate().rev() {
                let Mentions { slots, calls, mutates } = &statement.mentions;
                let mut targets = statement.node.pipeline().into_iter().flat_map(|it| &it.targets);
                let mut ancestors = std::iter::successors(statement.parent, |it| all[*it].parent);
                kept[index] = kept[index]
                    || *mutates
                    || targets.any(|it| it.slot().is_some_and(|it| wanted.contains(&it)))
                    || slots.iter().any(|it| *it > 0 && wanted.contains(it)) && self.mutate(calls)
                    || matches!(statement.node, Node::Break | Node::Continue)
                        && ancestors.any(|it| kept[it] && matches!(all[it].node, Node::Range(_)));
                if kept[index] {
                    wanted.extend(slots);
                    statement.parent.into_iter().for_each(|parent| kept[parent] = true);
                }
            }
            if before == (wanted.len(), kept.iter().filter(|it| **it).count()) {
                return;
            }
        }
    }

    /// Whether these templates, or those that they include, change any map.
    fn mutate(&self, names: &[IncludeName]) -> bool {
        let (mut reached, mut next): (IndexSet<IncludeName>, _) =
            (names.iter().cloned().collect(), 0);
        while let Some(name) = reached.get_index(next) {
            for statement in self.fitting(name).into_iter().flat_map(statements) {
                if statement.mentions.mutates {
                    return true;
                }
                reached.extend(statement.mentions.calls);
            }
            next += 1;
        }
        false
    }

    fn write(&mut self, text: std::fmt::Arguments<'_>) {
        _ = self.slice.text.write_fmt(text);
    }

    fn literal(&mut self, text: &[u8]) {
        self.write(format_args!("{}:", text.len()));
        self.slice.text.extend_from_slice(text);
    }

    fn variable(&mut self, variable: &Variable) {
        let number = variable.slot().map(|slot| self.slots.insert_full(slot).0);
        self.write(format_args!("${number:?}"));
    }

    fn pipeline(&mut self, pipeline: &Pipeline) {
        self.write(format_args!("({}", pipeline.assigns));
        pipeline.targets.iter().for_each(|it| self.variable(it));
        for command in &pipeline.commands {
            self.write(format_args!("|"));
            self.operand(&command.head, command.arguments.first());
            command.arguments.iter().for_each(|it| self.operand(it, None));
            let writes =
                matches!(&command.head, Operand::Function(it) if it.name.starts_with("to"));
            if writes && matches!(command.arguments[..], [Operand::Variable(Variable::Slot(0))]) {
                self.slice.reads.extend(DATA_FIELDS.map(|field| vec![field.into()]));
            }
        }
        self.write(format_args!(")"));
    }

    fn operand(&mut self, operand: &Operand, first_argument: Option<&Operand>) {
        let is_data = |name: &Str| DATA_FIELDS.iter().any(|field| name == *field);
        self.write(format_args!(" "));
        match operand {
            Operand::Str(text) => {
                self.literal(text);
                self.slice.reads.extend(is_data(text).then(|| vec![text.clone()]));
            }
            Operand::Variable(variable) => self.variable(variable),
            Operand::Function(callee) => {
                self.uses_tpl |= callee.name == "tpl";
                self.write(format_args!("{}", callee.name));
            }
            Operand::Pipeline(pipeline) => self.pipeline(pipeline),
            Operand::Fields { of, names, .. } => {
                self.operand(of, None);
                names.iter().for_each(|name| self.write(format_args!(".{name}")));
                let mut path: Vec<Str> =
                    names.iter().skip_while(|it| !is_data(it)).cloned().collect();
                if path.first().is_some_and(|field| field == "Files") {
                    let gets = path.split_off(1).first().is_some_and(|method| method == "Get");
                    if let Some(Operand::Str(file)) = first_argument.filter(|_| gets) {
                        path.push(file.clone());
                    }
                }
                path.pop_if(|method| method == "AsMap");
                self.slice.reads.extend((!path.is_empty()).then_some(path));
            }
            Operand::Dot | Operand::Nil | Operand::Bool(_) | Operand::Number(_) => {
                self.write(format_args!("{operand:?}"))
            }
        }
    }
}
