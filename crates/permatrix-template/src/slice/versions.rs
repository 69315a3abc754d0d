//! Finds the statements that compare the chart's own versions, which most only print in labels.

use permatrix_value::Str;
use rustc_hash::FxHashSet;

use crate::library::Library;
use crate::syntax::IncludeName;
use crate::syntax::ast::{Command, Node, Operand, Pipeline, Template, Variable, address};

/// What the result of one of these is depends on which version it is given.
const COMPARISONS: [&str; 19] = [
    "eq",
    "ne",
    "lt",
    "le",
    "gt",
    "ge",
    "deepEqual",
    "contains",
    "hasPrefix",
    "hasSuffix",
    "regexMatch",
    "mustRegexMatch",
    "has",
    "mustHas",
    "hasKey",
    "index",
    "get",
    "dig",
    "pluck",
];

/// A version is followed through variables, the keys of maps, arguments, and helpers that print no YAML.
#[derive(Default)]
pub(super) struct VersionFlow {
    /// By their addresses.
    comparisons: FxHashSet<usize>,
    /// The helpers that print a version, and those that are given one.
    helpers: FxHashSet<usize>,
    given: FxHashSet<usize>,
    keys: FxHashSet<Str>,
}

struct VersionWalk<'a> {
    flow: &'a mut VersionFlow,
    library: &'a Library,
    versions: FxHashSet<usize>,
    cluster_versions: FxHashSet<usize>,
    is_dot_version: bool,
    compares: bool,
    prints_version: bool,
    prints_keys: bool,
}

impl VersionFlow {
    pub fn new(library: &Library, templates: &[&Template]) -> VersionFlow {
        let mut flow = VersionFlow::default();
        loop {
            let known = flow.size();
            for template in templates {
                let is_dot_version = flow.given.contains(&address(*template));
                let mut walk = VersionWalk {
                    flow: &mut flow,
                    library,
                    versions: is_dot_version.then_some(0).into_iter().collect(),
                    cluster_versions: FxHashSet::default(),
                    is_dot_version,
                    compares: false,
                    prints_version: false,
                    prints_keys: false,
                };
                walk.nodes(&template.nodes);
                let is_source = walk.prints_version && !walk.prints_keys;
                flow.helpers.extend(is_source.then(|| address(*template)));
            }
            if known == flow.size() {
                return flow;
            }
        }
    }

    fn size(&self) -> usize {
        self.helpers.len() + self.given.len() + self.keys.len()
    }

    pub fn is_compared_by(&self, pipeline: &Pipeline) -> bool {
        self.comparisons.contains(&address(pipeline))
    }
}

impl VersionWalk<'_> {
    fn nodes(&mut self, nodes: &[Node]) {
        for node in nodes {
            match node {
                Node::Text { text, .. } => {
                    self.prints_keys |= text.windows(2).any(|it| it == b": " || it == b":\n");
                }
                Node::Action(action) => {
                    self.prints_version |= self.statement(action) && action.targets.is_empty();
                }
                Node::Template { name, argument, .. } => {
                    let is_given = argument.as_ref().is_some_and(|it| self.statement(it));
                    self.prints_version |=
                        self.include(&IncludeName::Exact(name.clone()), is_given);
                }
                Node::If(block) | Node::With(block) | Node::Range(block) => {
                    let (is_version, outer) = (self.statement(&block.test), self.is_dot_version);
                    self.is_dot_version =
                        if matches!(node, Node::If(_)) { outer } else { is_version };
                    self.nodes(&block.body);
                    self.is_dot_version = outer;
                    self.nodes(&block.otherwise);
                }
                Node::Break | Node::Continue => {}
            }
        }
    }

    /// Whether it gives a version.
    fn statement(&mut self, pipeline: &Pipeline) -> bool {
        self.compares = false;
        let is_version = self.pipeline(pipeline);
        self.flow.comparisons.extend(self.compares.then(|| address(pipeline)));
        is_version
    }

    fn pipeline(&mut self, pipeline: &Pipeline) -> bool {
        let is_of_cluster = pipeline.mentions(&|it| self.is_of_cluster(it));
        let is_version = pipeline
            .commands
            .iter()
            .fold(false, |piped, it| self.command(it, piped, is_of_cluster));
        let targets = pipeline.targets.iter().filter_map(Variable::slot);
        self.versions.extend(targets.clone().filter(|_| is_version));
        self.cluster_versions.extend(targets.filter(|_| is_of_cluster));
        is_version
    }

    fn command(&mut self, command: &Command, piped: bool, is_of_cluster: bool) -> bool {
        let arguments = &command.arguments;
        let given: Vec<bool> = arguments.iter().map(|it| self.operand(it)).chain([piped]).collect();
        let has_version = given.contains(&true);
        let Operand::Function(callee) = &command.head else { return self.operand(&command.head) };
        match callee.name {
            "dict" | "set" => {
                for (key, _) in arguments.iter().zip(&given[1..]).filter(|it| *it.1) {
                    match key {
                        Operand::Str(key) => _ = self.flow.keys.insert(key.clone()),
                        _ => self.compares = true,
                    }
                }
                false
            }
            "include" => self.include(&IncludeName::of(arguments.first()), has_version),
            // Any version but the cluster's might be the chart's, in a way that was not followed.
            "semver" | "semverCompare" => {
                self.compares |= has_version || !is_of_cluster;
                false
            }
            name if COMPARISONS.contains(&name) => {
                let takes_map = ["hasKey", "index", "get"].contains(&name);
                self.compares |= given[takes_map.into()..].contains(&true);
                arguments
                    .iter()
                    .any(|it| matches!(it, Operand::Str(key) if self.flow.keys.contains(key)))
            }
            name => has_version && !name.to_lowercase().contains("from"),
        }
    }

    fn operand(&mut self, operand: &Operand) -> bool {
        match operand {
            Operand::Dot => self.is_dot_version,
            Operand::Variable(variable) => {
                variable.slot().is_some_and(|it| self.versions.contains(&it))
            }
            Operand::Pipeline(inner) => self.pipeline(inner),
            Operand::Fields { of, names, .. } => {
                let is_others = |name: &Str| name == "KubeVersion" || name == "HelmVersion";
                let is_version = |last: &Str| {
                    last == "AppVersion"
                        || last == "Version" && !names.iter().any(is_others)
                        || self.flow.keys.contains(last)
                };
                let is_version = names.last().is_some_and(is_version);
                self.operand(of);
                is_version
            }
            _ => false,
        }
    }

    fn include(&mut self, name: &IncludeName, is_given_version: bool) -> bool {
        let called = self.library.fitting(name).into_iter().map(address);
        self.flow.given.extend(called.clone().filter(|_| is_given_version));
        // A computed name mostly stands for a whole file.
        !matches!(name, IncludeName::Computed { .. })
            && called.into_iter().any(|it| self.flow.helpers.contains(&it))
    }

    fn is_of_cluster(&self, operand: &Operand) -> bool {
        let tells = |word: &Str| {
            let word = word.text().to_lowercase();
            word.contains("capabilities") || word.contains("kubeversion")
        };
        match operand {
            Operand::Fields { names, .. } => names.iter().any(tells),
            Operand::Str(text) => tells(text),
            Operand::Variable(it) => {
                it.slot().is_some_and(|it| self.cluster_versions.contains(&it))
            }
            _ => false,
        }
    }
}
