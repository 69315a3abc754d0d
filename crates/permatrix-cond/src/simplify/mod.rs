//! Finds a short formula for a condition.
//!
//! Every step looks for a formula that holds in all of `on` and in none of `off`. What is in neither
//! is free, which is how assumptions make formulas shorter.

mod cover;
mod workspace;

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use crate::cond::Cond;
use crate::dimension::Dimension;
use crate::formula::Formula;
use crate::handle::StoreId;
use crate::node::{FALSE, Level, Node, TRUE};
use cover::Product;
use workspace::Workspace;

/// The most diagram steps for one formula.
const MAX_STEPS: usize = 1_000_000;
/// Once this many formulas took too long, the others get a tenth of the steps.
const MAX_SLOW_FORMULAS: usize = 3;
/// A condition with more nodes is not tried.
const MAX_SIZE: usize = 20_000;
/// This also bounds the depth of recursion.
const MAX_DIMENSIONS: usize = 400;
/// How often a sum may be split around an atom, one split within another.
const MAX_SPLITS: usize = 3;
/// The workspace starts afresh beyond this many edges.
const MAX_KEPT_EDGES: usize = 2_000_000;

/// A dimension makes one of the marked choices.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct ChoiceTest {
    dimension: Level,
    choices: Vec<bool>,
}

type Draft = Formula<ChoiceTest>;

impl ChoiceTest {
    fn negated(self) -> ChoiceTest {
        ChoiceTest { choices: self.choices.iter().map(|is_in| !is_in).collect(), ..self }
    }
}

/// Words a test of one dimension. It is told for each choice whether the test must pass, must fail or
/// may do either, and answers with the test and the choices that pass it.
pub type Wording<'a, T> = dyn FnMut(Dimension, &[Option<bool>]) -> (Formula<T>, Vec<bool>) + 'a;

/// Remembers its work, so one should serve all conditions of a store. It panics on those of another.
#[derive(Debug, Default)]
pub struct Simplifier {
    store: StoreId,
    workspace: Workspace,
    assumptions: FxHashMap<(Cond, Vec<Level>), Node>,
    drafts: FxHashMap<(Node, Node), Draft>,
    given_up: usize,
}

impl Simplifier {
    /// A short formula that equals `cond` wherever `care` holds, or `None` if that is too much work.
    pub fn formula<T>(
        &mut self,
        cond: Cond,
        care: Cond,
        word: &mut Wording<'_, T>,
    ) -> Option<Formula<T>> {
        self.store.bind("simplifier");
        care.check();
        if cond.size() > MAX_SIZE {
            return None;
        }
        self.begin();
        if self.given_up >= MAX_SLOW_FORMULAS {
            self.workspace.table.fuel = MAX_STEPS / 10;
        }
        let root = self.workspace.add(cond);
        let dimensions = &self.workspace.support(root).dimensions;
        if dimensions.len() > MAX_DIMENSIONS {
            return None;
        }
        let care = self.assumption(care, dimensions)?;
        let (on, off) = (self.workspace.and(care, root)?, self.workspace.minus(care, root)?);
        let draft = self.draft(on, off, MAX_SPLITS);
        self.given_up += usize::from(draft.is_none());
        self.workspace.table.fuel = MAX_STEPS;
        Some(self.finish(draft?, on, off, word)?.0)
    }

    fn begin(&mut self) {
        if self.workspace.table.edges() > MAX_KEPT_EDGES {
            *self =
                Simplifier { store: self.store, given_up: self.given_up, ..Simplifier::default() };
        }
        self.workspace.table.fuel = MAX_STEPS;
    }

    /// What `care` says about some dimensions.
    fn assumption(&mut self, care: Cond, dimensions: &BTreeSet<Level>) -> Option<Node> {
        let root = self.workspace.add(care);
        let shared = self.workspace.support(root);
        let key = (care, shared.dimensions.intersection(dimensions).copied().collect());
        if let Some(&known) = self.assumptions.get(&key) {
            return Some(known);
        }
        let others: Vec<Level> = shared.dimensions.difference(dimensions).copied().collect();
        let projected = self.workspace.forget(root, &others)?;
        self.assumptions.insert(key, projected);
        Some(projected)
    }

    fn draft(&mut self, on: Node, off: Node, splits: usize) -> Option<Draft> {
        if on == FALSE || off == FALSE {
            return Some(Formula::join(on != FALSE, []));
        }
        if let Some(known) = self.drafts.get(&(on, off)) {
            return Some(known.clone());
        }
        let draft = self.compose(on, off, splits)?;
        self.drafts.insert((on, off), draft.clone());
        Some(draft)
    }

    fn compose(&mut self, on: Node, off: Node, splits: usize) -> Option<Draft> {
        let (on, off) = self.without_needless(on, off)?;
        // `x == 1 or (x == 2 and y)` reads better than `x in [1, 2] and (x == 1 or y)`.
        let attempts = [(false, true), (true, false), (false, false)];
        for (is_dual, only_settled) in attempts {
            let (on, off) = if is_dual { (off, on) } else { (on, off) };
            let (conjuncts, off) = self.conjuncts(on, off, only_settled)?;
            if !conjuncts.is_empty() {
                // A dimension that is down to one choice has no more to say.
                let is_fixed =
                    |atom: &&ChoiceTest| atom.choices.iter().filter(|is_in| **is_in).count() == 1;
                let fixed: Vec<_> =
                    conjuncts.iter().filter(is_fixed).map(|atom| atom.dimension).collect();
                let [on, off] = [on, off].map(|node| self.workspace.forget(node, &fixed));
                let rest = self.draft(on?, off?, splits)?;
                let all = Formula::all(conjuncts.into_iter().map(Formula::Atom).chain([rest]));
                return Some(if is_dual { all.negated(&ChoiceTest::negated) } else { all });
            }
        }
        let covers =
            [(false, self.workspace.cover(on, off)), (true, self.workspace.cover(off, on))];
        let mut covers: Vec<(bool, Vec<Vec<Product>>)> = (covers.into_iter())
            .filter_map(|(is_dual, cover)| Some((is_dual, cover::independent(&cover?))))
            .collect();
        if let Some(split) = covers.iter().position(|(_, groups)| groups.len() > 1) {
            covers = vec![covers.swap_remove(split)];
        }
        let drafts = covers.into_iter().map(|(is_dual, groups)| {
            let draft = match &groups[..] {
                [products] => self.split(products, splits),
                _ => Formula::any(groups.iter().map(|products| self.redraft(products, splits))),
            };
            if is_dual { draft.negated(&ChoiceTest::negated) } else { draft }
        });
        drafts.min_by_key(|draft| draft.atoms().len())
    }

    /// Forgets each dimension without which the two sets still do not meet.
    fn without_needless(&mut self, mut on: Node, mut off: Node) -> Option<(Node, Node)> {
        // Only a dimension that bounds what is free can be needless.
        let bound = self.workspace.or(on, off)?;
        for &dimension in self.workspace.support(bound).dimensions.iter().rev() {
            if !self.workspace.hinges_on(dimension, on, off, &mut Default::default())? {
                on = self.workspace.forget(on, &[dimension])?;
                off = self.workspace.forget(off, &[dimension])?;
            }
        }
        Some((on, off))
    }

    /// The tests that all of `on` passes, and the part of `off` that passes them too.
    /// With `only_settled`, those that leave nothing more to ask about their dimension.
    fn conjuncts(
        &mut self,
        on: Node,
        off: Node,
        only_settled: bool,
    ) -> Option<(Vec<ChoiceTest>, Node)> {
        let required = self.workspace.support(on).required.clone().into_iter();
        let all: Vec<_> =
            required.map(|(dimension, choices)| ChoiceTest { dimension, choices }).collect();
        let test = self.workspace.product(&all)?;
        let passing = self.workspace.and(off, test)?;
        let mut conjuncts = Vec::new();
        for atom in all {
            let may_be_open =
                only_settled && atom.choices.iter().filter(|is_in| **is_in).count() > 1;
            if !may_be_open
                || !self.workspace.hinges_on(
                    atom.dimension,
                    on,
                    passing,
                    &mut Default::default(),
                )?
            {
                conjuncts.push(atom);
            }
        }
        let test = self.workspace.product(&conjuncts)?;
        let passing = self.workspace.and(off, test)?;
        Some((if passing == off { Vec::new() } else { conjuncts }, passing))
    }

    /// Takes the commonest atom out of the products that have it.
    fn split(&mut self, products: &[Product], splits: usize) -> Draft {
        let Some(atom) = cover::commonest(products) else { return cover::sum(products) };
        let (mut with, without): (Vec<Product>, Vec<Product>) =
            products.iter().cloned().partition(|product| product.contains(atom));
        with.iter_mut().for_each(|product| product.retain(|other| other != atom));
        let [with, without] = [with, without].map(|part| match splits {
            0 => self.split(&part, 0),
            _ => self.redraft(&part, splits - 1),
        });
        Formula::any([Formula::all([Formula::Atom(atom.clone()), with]), without])
    }

    /// The sum, or something shorter that equals it.
    fn redraft(&mut self, products: &[Product], splits: usize) -> Draft {
        let sum = cover::sum(products);
        let mut shorter = || {
            let on = self.workspace.node(&sum).filter(|_| products.len() > 1)?;
            let off = self.workspace.minus(TRUE, on)?;
            self.draft(on, off, splits).filter(|draft| draft.atoms().len() < sum.atoms().len())
        };
        shorter().unwrap_or(sum)
    }

    /// Words each atom with all the freedom that the others leave it, and drops the parts that they make
    /// needless. Also gives the set that the result stands for.
    fn finish<T>(
        &mut self,
        draft: Draft,
        on: Node,
        off: Node,
        word: &mut Wording<'_, T>,
    ) -> Option<(Formula<T>, Node)> {
        let (is_all, mut parts) = match draft {
            Formula::All(parts) => (true, parts),
            Formula::Any(parts) => (false, parts),
            Formula::Atom(ChoiceTest { dimension, .. }) => {
                let passing = self.workspace.choices(on, dimension);
                let failing = self.workspace.choices(off, dimension);
                let wanted = |(passes, fails): (bool, bool)| (passes || fails).then_some(passes);
                let wanted: Vec<_> = passing.into_iter().zip(failing).map(wanted).collect();
                let (formula, choices) = word(Dimension::at(dimension), &wanted);
                // The caller's code has just run.
                self.store.check("simplifier");
                return Some((formula, self.workspace.among(dimension, &choices)));
            }
        };
        // Plain tests read best before brackets.
        parts.sort_by_cached_key(|part| {
            let atoms = part.atoms();
            (atoms.len(), atoms.iter().map(|atom| atom.dimension).min())
        });
        let join = if is_all { Workspace::and } else { Workspace::or };
        let mut earlier = vec![Node::from(is_all)];
        for part in &parts {
            let node = self.workspace.node(part)?;
            earlier.push(join(&mut self.workspace, earlier[earlier.len() - 1], node)?);
        }
        let (mut finished, mut later) = (Vec::new(), Node::from(is_all));
        for (part, earlier) in parts.into_iter().zip(earlier).rev() {
            let others = join(&mut self.workspace, earlier, later)?;
            let (on, off) = match is_all {
                true => (on, self.workspace.and(off, others)?),
                false => (self.workspace.minus(on, others)?, off),
            };
            if (if is_all { off } else { on }) != FALSE {
                let (formula, node) = self.finish(part, on, off, word)?;
                later = join(&mut self.workspace, later, node)?;
                finished.push(formula);
            }
        }
        Some((Formula::join(is_all, finished.into_iter().rev()), later))
    }
}
