//! Whether some statements compare the chart's own versions, which most only print in labels.

use rustc_hash::FxHashSet;

use super::{Slicer, Statement, pipeline_of, slot, statements};
use crate::syntax::Name;
use crate::syntax::ast::{Node, Operand};

const COMPARISONS: [&str; 10] =
    ["eq", "ne", "lt", "le", "gt", "ge", "contains", "hasPrefix", "hasSuffix", "regexMatch"];

impl Statement<'_> {
    fn has(&self, is_it: &dyn Fn(&Operand) -> bool) -> bool {
        pipeline_of(self.node).is_some_and(|it| it.mentions(is_it))
    }

    fn calls(&self, is_it: impl Fn(&str) -> bool) -> bool {
        self.has(&|it| matches!(it, Operand::Function(callee) if is_it(callee.name)))
    }

    fn has_word(&self, is_it: impl Fn(&str) -> bool) -> bool {
        self.has(&|operand| match operand {
            Operand::Fields { names, .. } => names.iter().any(|it| is_it(&it.text())),
            Operand::Str(text) => is_it(&text.text()),
            _ => false,
        })
    }

    fn reads_version(&self) -> bool {
        self.has_word(|it| it == "Chart") && self.has_word(|it| it.ends_with("Version"))
    }

    fn reads_cluster(&self) -> bool {
        self.has_word(|it| it == "Capabilities" || it.to_lowercase().contains("kubeversion"))
    }
}

impl Slicer<'_> {
    /// A version is followed through variables and one-line helpers. Any other that is parsed might be it too.
    pub(super) fn compares_version<'s>(
        &self,
        kept: impl Iterator<Item = &'s Statement<'s>>,
    ) -> bool {
        let (mut versions, mut clusters) = (FxHashSet::default(), FxHashSet::default());
        for statement in kept {
            let uses =
                |known: &FxHashSet<_>| statement.mentions.slots.iter().any(|it| known.contains(it));
            let has_version = statement.reads_version()
                || uses(&versions)
                || statement.mentions.calls.iter().any(|it| self.prints_only_version(it));
            let has_cluster = statement.reads_cluster() || uses(&clusters);
            let parses = statement.calls(|it| it.starts_with("semver"));
            if parses && !has_cluster
                || has_version && (parses || statement.calls(|it| COMPARISONS.contains(&it)))
            {
                return true;
            }
            let targets = pipeline_of(statement.node).into_iter().flat_map(|it| &it.targets);
            let targets = targets.filter_map(slot);
            versions.extend(targets.clone().filter(|_| has_version));
            clusters.extend(targets.filter(|_| has_cluster));
        }
        false
    }

    fn prints_only_version(&self, name: &Name) -> bool {
        self.fitting(name).into_iter().map(statements).any(|all| {
            let has_keys = |it: &Statement<'_>| matches!(it.node, Node::Text { text, .. } if text.contains(&b':'));
            all.iter().any(Statement::reads_version) && !all.iter().any(has_keys)
        })
    }
}
