//! Tells whether some templates may see a change to a shared map.

use permatrix_value::Str;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::changes::SharedChange;
use crate::library::Library;
use crate::syntax::IncludeName;
use crate::syntax::ast::{Command, Node, Operand, Pipeline, Template, Variable, address};
use crate::tpl_texts::{TextLocation, TplTexts};

/// A growing set of templates, with all that they may run through `include`, `template` and `tpl`.
pub struct Readers<'a> {
    library: &'a Library,
    texts: &'a TplTexts,
    /// Not looked at before a change asks, as most charts make none.
    pending: Vec<&'a Template>,
    called: FxHashSet<IncludeName>,
    is_empty: bool,
    /// The fields and keys that they spell.
    words: FxHashSet<Str>,
    /// Those whose value they do more with than to test it or to take a part that they spell.
    wholes: FxHashSet<Str>,
    /// Those whose entries they go through, whatever the keys.
    opened: FxHashSet<Str>,
    /// The field that each variable of the current template was last set to.
    aliases: FxHashMap<usize, Str>,
    uses_tpl: bool,
    /// The addresses of the texts for `tpl` that were added.
    added_texts: FxHashSet<usize>,
}

/// What becomes of an operand's value.
#[derive(Clone, Copy, PartialEq)]
enum OperandUse {
    /// It is tested, or a spelled part is taken.
    Shallow,
    /// It is handed to a variable, a block or a function.
    Passed,
    /// All its entries are gone through.
    Opened,
}

impl<'a> Readers<'a> {
    pub fn new(library: &'a Library, texts: &'a TplTexts) -> Readers<'a> {
        Readers {
            library,
            texts,
            pending: Vec::new(),
            called: FxHashSet::default(),
            is_empty: true,
            words: FxHashSet::default(),
            wholes: FxHashSet::default(),

            opened: FxHashSet::default(),
            aliases: FxHashMap::default(),
            uses_tpl: false,
            added_texts: FxHashSet::default(),
        }
    }

    pub fn add(&mut self, file: &Str) {
        self.is_empty = false;
        self.call(IncludeName::Exact(file.clone()));
    }

    /// A subchart's templates read its section of the parent's values without spelling the way there.
    pub fn add_section(&mut self, keys: &[Str]) {
        self.words.extend(keys.iter().cloned());
    }

    pub fn may_see(&mut self, change: &SharedChange) -> bool {
        self.catch_up();
        let SharedChange { place, key, .. } = change;
        let mut maps = change.telling_maps();
        place.above.iter().any(|map| map != "Values" && self.opened.contains(map))
            || match key {
                Some(key) => self.words.contains(key) || maps.any(|map| self.wholes.contains(map)),
                None => {
                    place.is_anywhere && !self.is_empty || maps.any(|map| self.words.contains(map))
                }
            }
    }

    fn call(&mut self, name: IncludeName) {
        if !self.called.contains(&name) {
            self.pending.extend(self.library.fitting(&name));
            self.called.insert(name);
        }
    }

    fn catch_up(&mut self) {
        while let Some(template) = self.pending.pop() {
            self.aliases.clear();
            self.nodes(&template.nodes);
            if self.pending.is_empty() && self.uses_tpl {
                let texts = self.texts.templates(|home| match home {
                    TextLocation::File(_) => self.words.contains(&b"Files"[..]),
                    TextLocation::Value(keys) => {
                        self.wholes.contains(&b"Values"[..])
                            || keys.iter().any(|key| self.wholes.contains(key))
                    }
                });
                let is_new = |it: &&Template| self.added_texts.insert(address(*it));
                self.pending.extend(texts.into_iter().filter(is_new));
            }
        }
    }

    fn nodes(&mut self, nodes: &[Node]) {
        for node in nodes {
            match node {
                Node::Action(pipeline) => self.pipeline(pipeline, OperandUse::Passed),
                Node::Template { name, argument, .. } => {
                    self.call(IncludeName::Exact(name.clone()));
                    argument.iter().for_each(|it| self.pipeline(it, OperandUse::Passed));
                }
                Node::If(block) | Node::With(block) | Node::Range(block) => {
                    let usage = if matches!(node, Node::If(_)) {
                        OperandUse::Shallow
                    } else {
                        OperandUse::Opened
                    };
                    self.pipeline(&block.test, usage);
                    self.nodes(&block.body);
                    self.nodes(&block.otherwise);
                }
                Node::Text { .. } | Node::Break | Node::Continue => {}
            }
        }
    }

    fn pipeline(&mut self, pipeline: &Pipeline, mut usage: OperandUse) {
        if usage == OperandUse::Shallow && !pipeline.targets.is_empty() {
            usage = OperandUse::Passed;
        }
        if let ([Variable::Slot(slot)], Some(Operand::Fields { names, .. })) =
            (&pipeline.targets[..], pipeline.commands.first().map(|it| &it.head))
        {
            self.aliases.extend(names.last().map(|name| (*slot, name.clone())));
        }
        for (index, command) in pipeline.commands.iter().enumerate().rev() {
            self.operand(&command.head, usage);
            usage = self.use_of_arguments(command, index > 0, usage);
            command.arguments.iter().for_each(|it| self.operand(it, usage));
        }
    }

    fn use_of_arguments(
        &mut self,
        command: &Command,
        is_piped: bool,
        result: OperandUse,
    ) -> OperandUse {
        let Operand::Function(callee) = &command.head else { return OperandUse::Passed };
        let is_literal = |key: &Operand| matches!(key, Operand::Str(_) | Operand::Number(_));
        let spells_keys = !is_piped && command.arguments.iter().skip(1).all(is_literal);
        match callee.name {
            "include" => self.call(IncludeName::of(command.arguments.first())),
            "tpl" => self.uses_tpl = true,
            "not" | "empty" => return OperandUse::Shallow,
            "and" | "or" | "default" => return result,
            "index" | "get" | "hasKey" if spells_keys => return OperandUse::Shallow,
            "keys" | "values" | "toYaml" | "toJson" => return OperandUse::Opened,
            _ => {}
        }
        OperandUse::Passed
    }

    fn operand(&mut self, operand: &Operand, usage: OperandUse) {
        match operand {
            Operand::Variable(Variable::Slot(slot)) if usage == OperandUse::Opened => {
                self.opened.extend(self.aliases.get(slot).cloned())
            }
            Operand::Pipeline(pipeline) => self.pipeline(pipeline, usage),
            Operand::Str(text) => {
                // Charts split such a text into the keys of a path.
                let keys = text.split(|byte| *byte == b'.').map(Str::from).chain([text.clone()]);
                for key in keys {
                    self.wholes.insert(key.clone());
                    self.words.insert(key);
                }
            }
            Operand::Fields { of, names, .. } => {
                self.operand(of, OperandUse::Shallow);
                self.words.extend(names.iter().cloned());
                self.opened.extend(names.last().filter(|_| usage == OperandUse::Opened).cloned());
                self.wholes.extend(names.last().filter(|_| usage != OperandUse::Shallow).cloned());
            }
            _ => {}
        }
    }
}
