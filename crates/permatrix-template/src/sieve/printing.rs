//! Finds the statements that may print something which is read.

use std::collections::BTreeSet;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::layout::{LinePart, Pen, ReadKeys};
use crate::library::Library;
use crate::syntax::IncludeName;
use crate::syntax::ast::{Block, Command, Node, Operand, Pipeline, Template, address};

/// Beyond these, nothing is known of where the output stands.
const MAX_PENS: usize = 64;
const MAX_DEPTH: usize = 200;
const MAX_CALLEES: usize = 32;
const MAX_STATEMENTS: usize = 400_000;

/// These hand YAML on with each key where it was.
const KEEPING_KEYS: [&str; 9] = [
    "include",
    "tpl",
    "fromYaml",
    "toYaml",
    "toYamlPretty",
    "trim",
    "indent",
    "nindent",
    "mustToYaml",
];

pub(super) struct Printing {
    keys: ReadKeys,
    /// The statements, by their addresses, that may print what is read.
    pub read: FxHashSet<usize>,
    /// The actions whose one `include` was followed to the output.
    pub followed: FxHashSet<usize>,
    /// For each action that prints: whether its lines only ever stand beneath an unread key.
    pub buried: FxHashMap<usize, bool>,
    /// For a template and where it starts: whether it prints what is read, and where it ends.
    known: FxHashMap<(usize, Pen), (bool, Rc<Pens>)>,
    seen: FxHashSet<usize>,
    depth: usize,
    statements: usize,
}

type Pens = BTreeSet<Pen>;

#[derive(Clone)]
struct Flow {
    pens: Pens,
    /// The blocks that the pens differ by. They count once that decides where something lands.
    deciding: Vec<usize>,
}

/// How an action lays its text out.
#[derive(Clone, Copy)]
enum Placement {
    Inline,
    /// Each line is indented this far, and the first starts a new line or not.
    Indented(usize, bool),
    Unknown,
}

fn width(command: &Command) -> Option<usize> {
    match command.arguments.first()? {
        Operand::Number(width) => usize::try_from(width.integer?).ok(),
        _ => None,
    }
}

fn placement(pipeline: &Pipeline) -> Placement {
    let mut commands = pipeline.commands.iter().rev();
    let trims = pipeline.commands.last().is_some_and(|it| it.function_name() == "trim");
    match commands.nth(trims.into()).map(|it| (it.function_name(), width(it))) {
        Some(("indent" | "nindent", Some(_))) if trims => Placement::Unknown,
        Some((name @ ("indent" | "nindent"), Some(width))) => {
            Placement::Indented(width, name == "nindent")
        }
        _ if pipeline.calls(&["indent", "nindent"]) => Placement::Unknown,
        _ => Placement::Inline,
    }
}

/// What a pipeline prints, as a format of `printf`, if its source tells.
fn format(pipeline: &Pipeline) -> Option<&[u8]> {
    if pipeline.commands.iter().any(|it| it.function_name() == "fail") {
        return Some(b"");
    }
    let [only] = &pipeline.commands[..] else { return None };
    match (only.function_name(), only.arguments.first()) {
        ("println", None) => Some(b"\n"),
        ("printf", Some(Operand::Str(format))) => Some(format),
        _ => None,
    }
}

/// The one `include` of a pipeline that does no more than hand its text on.
fn only_include(pipeline: &Pipeline) -> Option<&Command> {
    let keeps_keys = |it: &Command| {
        KEEPING_KEYS.contains(&it.function_name()) || matches!(it.head, Operand::Pipeline(_))
    };
    let first = pipeline.commands.first().filter(|_| pipeline.commands.iter().all(keeps_keys))?;
    if pipeline.commands().filter(|it| it.function_name() == "include").count() != 1 {
        return None;
    }
    match (&first.head, first.arguments.first()) {
        _ if first.function_name() == "include" => Some(first),
        (Operand::Pipeline(inner), _) | (_, Some(Operand::Pipeline(inner))) => only_include(inner),
        _ => None,
    }
}

impl Printing {
    pub fn new(keys: ReadKeys) -> Printing {
        let (read, followed, buried, known, seen) = Default::default();
        Printing { keys, read, followed, buried, known, seen, depth: 0, statements: 0 }
    }

    /// Whether a limit was passed, after which nothing here can be trusted.
    pub fn is_spent(&self) -> bool {
        self.statements > MAX_STATEMENTS
    }

    pub fn has_seen(&self, template: &Template) -> bool {
        self.seen.contains(&address(template))
    }

    pub fn template(
        &mut self,
        library: &Library,
        template: &Template,
        start: Pen,
    ) -> (bool, Rc<Pens>) {
        let key = (address(template), start.clone());
        if let Some(known) = self.known.get(&key) {
            return known.clone();
        }
        self.seen.insert(key.0);
        // A template that includes itself may print anything there.
        self.known.insert(key.clone(), (true, Rc::new([Pen::LOST, Pen::START].into())));
        let mut flow = Flow { pens: [start].into(), deciding: Vec::new() };
        let is_read = self.nodes(library, &template.nodes, &mut flow);
        self.known.entry(key).insert_entry((is_read, flow.pens.into())).get().clone()
    }

    fn nodes(&mut self, library: &Library, nodes: &[Node], flow: &mut Flow) -> bool {
        self.statements += if self.depth < MAX_DEPTH { nodes.len() } else { MAX_STATEMENTS + 1 };
        self.depth += 1;
        let mut any_is_read = false;
        for node in nodes {
            if self.is_spent() {
                break;
            }
            if self.node(library, node, flow) {
                self.read.insert(address(node));
                any_is_read = true;
            }
        }
        // Text that goes on in an action's last line would be torn from it.
        for pair in nodes.windows(2) {
            if let Node::Text { text, .. } = &pair[1]
                && text
                    .iter()
                    .find(|it| !b" \t".contains(it))
                    .is_some_and(|it| !b"\r\n".contains(it))
            {
                self.buried.entry(address(&pair[0])).and_modify(|it| *it = false);
            }
        }
        self.depth -= 1;
        any_is_read
    }

    fn node(&mut self, library: &Library, node: &Node, flow: &mut Flow) -> bool {
        match node {
            Node::Text { text, .. } => {
                let mut is_read = false;
                for (index, line) in text.split(|byte| *byte == b'\n').enumerate() {
                    is_read |= self.step(
                        flow,
                        |own, mut pen| {
                            let ends_text = index > 0 && pen.break_line();
                            (pen.write(line, &own.keys) | ends_text, [pen])
                        },
                        (!line.trim_ascii().is_empty(), index > 0),
                    );
                }
                is_read
            }
            Node::Action(pipeline) if pipeline.targets.is_empty() => {
                let placement = placement(pipeline);
                let starts_line = matches!(placement, Placement::Indented(_, true));
                self.step(
                    flow,
                    |own, pen| own.action(library, (node, pipeline, placement), pen),
                    (true, starts_line),
                )
            }
            Node::Template { name, .. } => {
                let callees = library.fitting(&IncludeName::Exact(name.clone()));
                self.step(flow, |own, pen| own.call(library, &callees, pen), (true, false))
            }
            Node::If(block) | Node::With(block) | Node::Range(block) => {
                self.block(library, (node, block), flow)
            }
            Node::Action(_) | Node::Break | Node::Continue => false,
        }
    }

    fn block(
        &mut self,
        library: &Library,
        (node, block): (&Node, &Block),
        flow: &mut Flow,
    ) -> bool {
        let mut otherwise = flow.clone();
        let mut is_read = self.nodes(library, &block.otherwise, &mut otherwise);
        loop {
            let before = flow.clone();
            is_read |= self.nodes(library, &block.body, flow);
            if !matches!(node, Node::Range(_))
                || flow.pens.is_subset(&before.pens)
                || self.is_spent()
            {
                break;
            }
            flow.pens.extend(before.pens);
        }
        flow.deciding.extend((flow.pens != otherwise.pens).then_some(address(node)));
        flow.deciding.extend(otherwise.deciding);
        flow.deciding.sort_unstable();
        flow.deciding.dedup();
        flow.pens.extend(otherwise.pens);
        is_read
    }

    /// Moves each pen on.
    fn step<P: IntoIterator<Item = Pen>>(
        &mut self,
        flow: &mut Flow,
        mut write: impl FnMut(&mut Self, Pen) -> (bool, P),
        (has_content, starts_line): (bool, bool),
    ) -> bool {
        let (mut landings, mut is_read) = (BTreeSet::new(), false);
        for pen in std::mem::take(&mut flow.pens) {
            let margin = match pen.line {
                LinePart::Margin(column) if !starts_line => Some(column),
                _ => None,
            };
            let (reads, after) = write(self, pen);
            landings.insert((reads, margin));
            flow.pens.extend(after);
            is_read |= reads;
        }
        let is_lost = flow.pens.len() > MAX_PENS;
        if is_lost {
            flow.pens = [Pen::LOST, Pen::START].into();
        }
        if is_lost || is_read && has_content && landings.len() > 1 {
            self.read.extend(flow.deciding.drain(..));
        } else if flow.pens.len() == 1 {
            flow.deciding.clear();
        }
        is_read || is_lost
    }

    fn call(&mut self, library: &Library, callees: &[&Template], start: Pen) -> (bool, Pens) {
        let (mut is_read, mut ends) = (false, Pens::new());
        for callee in callees {
            let (reads, pens) = self.template(library, callee, start.clone());
            is_read |= reads;
            ends.extend(pens.iter().cloned());
        }
        ends.extend(ends.is_empty().then_some(start));
        (is_read, ends)
    }

    fn action(
        &mut self,
        library: &Library,
        (node, pipeline, placement): (&Node, &Pipeline, Placement),
        mut pen: Pen,
    ) -> (bool, Pens) {
        let is_on_read_line = matches!(pen.line, LinePart::Key(..) | LinePart::ReadValue);
        // A list's items may stand in the column of its key.
        let awaits_items = usize::from(pen.line == LinePart::UnreadKey);
        let is_buried = matches!(placement, Placement::Indented(width, starts_line) if pen.is_beneath(width) && (starts_line || !is_on_read_line));
        *self.buried.entry(address(node)).or_insert(true) &= is_buried;
        let callees = only_include(pipeline)
            .map(|it| library.fitting(&IncludeName::of(it.arguments.first())));
        let callees = callees.filter(|it| it.len() <= MAX_CALLEES);
        self.followed.extend(callees.is_some().then_some(address(node)));
        let shifts =
            pipeline.commands().filter(|it| it.function_name().ends_with("indent")).count();
        let is_verbatim =
            !pipeline.calls(&["trim", "fromYaml", "toYaml", "toYamlPretty", "mustToYaml"])
                && shifts <= 1;
        match (placement, callees) {
            (_, callees) if is_buried => {
                self.call(
                    library,
                    &callees.unwrap_or_default(),
                    Pen { unread: Some(0), ..Pen::START },
                );
                (false, [Pen { line: LinePart::Beneath, ..pen }].into())
            }
            (Placement::Inline, Some(callees)) if is_verbatim || is_on_read_line => {
                self.call(library, &callees, pen)
            }
            (Placement::Indented(width, starts_line), Some(callees)) if is_verbatim => {
                let line = if starts_line { LinePart::Margin(0) } else { pen.line.clone() };
                let [unread, sparse] =
                    [pen.unread, pen.sparse].map(|key| Some(key?.saturating_sub(width)));
                let (is_read, ends) = self.call(library, &callees, Pen { unread, sparse, line });
                let shifted = |end: Pen| Pen {
                    unread: end.unread.map(|key| key + width),
                    sparse: if end.sparse == sparse {
                        pen.sparse
                    } else {
                        end.sparse.map(|key| key + width)
                    },
                    line: match end.line {
                        LinePart::Margin(column) => LinePart::Margin(column + width),
                        LinePart::Key(..) => LinePart::ReadValue,
                        other => other,
                    },
                };
                (is_read, ends.into_iter().map(shifted).collect())
            }
            (Placement::Inline, None) => {
                let is_read = match format(pipeline) {
                    Some(format) => pen.write_format(format, &self.keys),
                    None => pen.write_unknown(),
                };
                (is_read, [pen].into())
            }
            (Placement::Indented(width, true), None) if pen.is_beneath(width + awaits_items) => {
                (false, [Pen { line: LinePart::Beneath, ..pen }].into())
            }
            (_, callees) => {
                // Items that follow in the same column would continue whatever has been printed there.
                let stays_within = |key: &usize| matches!(placement, Placement::Indented(width, _) if width + 1 >= *key);
                let (unread, sparse) =
                    (pen.unread.filter(stays_within), pen.sparse.filter(stays_within));
                self.call(library, &callees.unwrap_or_default(), Pen::START);
                (true, [Pen { unread, sparse, ..Pen::LOST }].into())
            }
        }
    }
}
