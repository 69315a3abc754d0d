//! Finds a short formula for a condition.
//!
//! Every step looks for a formula that holds in all of `on` and in none of `off`. What is in neither
//! is free, which is how assumptions make formulas shorter.

mod algebra;
mod cover;

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use crate::cond::Cond;
use crate::dimension::Dimension;
use crate::formula::Formula;
use crate::table::{FALSE, Node, TRUE};
use algebra::Algebra;
use cover::Product;

/// The most diagram steps for one formula.
const MAX_STEPS: usize = 1_000_000;
/// Once this many formulas took too long, the others get a tenth of the steps.
const PATIENCE: usize = 3;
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
struct Among {
    dimension: Dimension,
    choices: Vec<bool>,
}

type Draft = Formula<Among>;

impl Among {
    fn negated(self) -> Among {
        Among { choices: self.choices.iter().map(|is_in| !is_in).collect(), ..self }
    }
}

/// Words a test of one dimension. It is told for each choice whether the test must pass, must fail or
/// may do either, and answers with the test and the choices that pass it.
pub type Wording<'a, T> = dyn FnMut(Dimension, &[Option<bool>]) -> (Formula<T>, Vec<bool>) + 'a;

/// Remembers its work, so one should serve all conditions of a store.
#[derive(Debug, Default)]
pub struct Simplifier {
    algebra: Algebra,
    assumptions: FxHashMap<(Cond, Vec<Dimension>), Node>,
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
        if cond.size() > MAX_SIZE {
            return None;
        }
        self.begin();
        if self.given_up >= PATIENCE {
            self.algebra.table.fuel = MAX_STEPS / 10;
        }
        let root = self.algebra.add(cond);
        let dimensions = &self.algebra.outline(root).dimensions;
        if dimensions.len() > MAX_DIMENSIONS {
            return None;
        }
        let care = self.assumption(care, dimensions)?;
        let (on, off) = (self.algebra.and(care, root)?, self.algebra.minus(care, root)?);
        let draft = self.draft(on, off, MAX_SPLITS);
        self.given_up += usize::from(draft.is_none());
        self.algebra.table.fuel = MAX_STEPS;
        Some(self.finish(draft?, on, off, word)?.0)
    }

    fn begin(&mut self) {
        if self.algebra.table.edges() > MAX_KEPT_EDGES {
            *self = Simplifier { given_up: self.given_up, ..Simplifier::default() };
        }
        self.algebra.table.fuel = MAX_STEPS;
    }

    /// What `care` says about some dimensions.
    fn assumption(&mut self, care: Cond, dimensions: &BTreeSet<Dimension>) -> Option<Node> {
        let root = self.algebra.add(care);
        let shared = self.algebra.outline(root);
        let key = (care, shared.dimensions.intersection(dimensions).copied().collect());
        if let Some(&known) = self.assumptions.get(&key) {
            return Some(known);
        }
        let others: Vec<Dimension> = shared.dimensions.difference(dimensions).copied().collect();
        let projected = self.algebra.forget(root, &others)?;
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
                    |atom: &&Among| atom.choices.iter().filter(|is_in| **is_in).count() == 1;
                let fixed: Vec<_> =
                    conjuncts.iter().filter(is_fixed).map(|atom| atom.dimension).collect();
                let [on, off] = [on, off].map(|node| self.algebra.forget(node, &fixed));
                let rest = self.draft(on?, off?, splits)?;
                let all = Formula::all(conjuncts.into_iter().map(Formula::Atom).chain([rest]));
                return Some(if is_dual { all.negated(&Among::negated) } else { all });
            }
        }
        let covers = [(false, self.algebra.cover(on, off)), (true, self.algebra.cover(off, on))];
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
            if is_dual { draft.negated(&Among::negated) } else { draft }
        });
        drafts.min_by_key(|draft| draft.atoms().len())
    }

    /// Forgets each dimension without which the two sets still do not meet.
    fn without_needless(&mut self, mut on: Node, mut off: Node) -> Option<(Node, Node)> {
        // Only a dimension that bounds what is free can be needless.
        let bound = self.algebra.or(on, off)?;
        for &dimension in self.algebra.outline(bound).dimensions.iter().rev() {
            if !self.algebra.hinges_on(dimension, on, off, &mut Default::default())? {
                on = self.algebra.forget(on, &[dimension])?;
                off = self.algebra.forget(off, &[dimension])?;
            }
        }
        Some((on, off))
    }

    /// The tests that all of `on` passes, and the part of `off` that passes them too.
    /// With `only_settled`, those that leave nothing more to ask about their dimension.
    fn conjuncts(&mut self, on: Node, off: Node, only_settled: bool) -> Option<(Vec<Among>, Node)> {
        let required = self.algebra.outline(on).required.clone().into_iter();
        let all: Vec<_> =
            required.map(|(dimension, choices)| Among { dimension, choices }).collect();
        let test = self.algebra.product(&all)?;
        let passing = self.algebra.and(off, test)?;
        let mut conjuncts = Vec::new();
        for atom in all {
            let may_be_open =
                only_settled && atom.choices.iter().filter(|is_in| **is_in).count() > 1;
            if !may_be_open
                || !self.algebra.hinges_on(atom.dimension, on, passing, &mut Default::default())?
            {
                conjuncts.push(atom);
            }
        }
        let test = self.algebra.product(&conjuncts)?;
        let passing = self.algebra.and(off, test)?;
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
            let on = self.algebra.node(&sum).filter(|_| products.len() > 1)?;
            let off = self.algebra.minus(TRUE, on)?;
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
            Formula::Atom(Among { dimension, .. }) => {
                let passing = self.algebra.choices(on, dimension);
                let failing = self.algebra.choices(off, dimension);
                let wanted = |(passes, fails): (bool, bool)| (passes || fails).then_some(passes);
                let wanted: Vec<_> = passing.into_iter().zip(failing).map(wanted).collect();
                let (formula, choices) = word(dimension, &wanted);
                return Some((formula, self.algebra.among(dimension, &choices)));
            }
        };
        // Plain tests read best before brackets.
        parts.sort_by_cached_key(|part| {
            let atoms = part.atoms();
            (atoms.len(), atoms.iter().map(|atom| atom.dimension).min())
        });
        let join = if is_all { Algebra::and } else { Algebra::or };
        let mut earlier = vec![Node::from(is_all)];
        for part in &parts {
            let node = self.algebra.node(part)?;
            earlier.push(join(&mut self.algebra, earlier[earlier.len() - 1], node)?);
        }
        let (mut finished, mut later) = (Vec::new(), Node::from(is_all));
        for (part, earlier) in parts.into_iter().zip(earlier).rev() {
            let others = join(&mut self.algebra, earlier, later)?;
            let (on, off) = match is_all {
                true => (on, self.algebra.and(off, others)?),
                false => (self.algebra.minus(on, others)?, off),
            };
            if (if is_all { off } else { on }) != FALSE {
                let (formula, node) = self.finish(part, on, off, word)?;
                later = join(&mut self.algebra, later, node)?;
                finished.push(formula);
            }
        }
        Some((Formula::join(is_all, finished.into_iter().rev()), later))
    }
}
