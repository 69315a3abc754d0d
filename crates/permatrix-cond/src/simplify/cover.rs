//! Sums of products.

use std::collections::BTreeMap;

use super::workspace::Workspace;
use super::{ChoiceTest, Draft};
use crate::formula::Formula;
use crate::node::{FALSE, Level, Node, TRUE};
use crate::store;

/// A longer sum is of no use to a reader.
const MAX_PRODUCTS: usize = 48;

pub(super) type Product = Vec<ChoiceTest>;

pub(super) fn sum(products: &[Product]) -> Draft {
    let product = |product: &Product| Formula::all(product.iter().cloned().map(Formula::Atom));
    Formula::any(products.iter().map(product))
}

/// Groups the products so that no two groups share a dimension.
pub(super) fn independent(products: &[Product]) -> Vec<Vec<Product>> {
    let mut groups: Vec<Vec<Product>> = Vec::new();
    for product in products {
        let is_shared =
            |atom: &ChoiceTest| product.iter().any(|own| own.dimension == atom.dimension);
        let touched = groups.extract_if(.., |group| group.iter().flatten().any(is_shared));
        let joined = touched.flatten().chain([product.clone()]).collect();
        groups.push(joined);
    }
    groups
}

/// The atom that most products have, if several do.
pub(super) fn commonest(products: &[Product]) -> Option<&ChoiceTest> {
    let mut counts = BTreeMap::<&ChoiceTest, usize>::new();
    products.iter().flatten().for_each(|atom| *counts.entry(atom).or_default() += 1);
    let shared = counts.into_iter().rev().filter(|(_, count)| *count > 1);
    shared.max_by_key(|(_, count)| *count).map(|(atom, _)| atom)
}

impl Workspace {
    /// Products that cover `on` and avoid `off`. None can be widened or left out.
    pub fn cover(&mut self, on: Node, off: Node) -> Option<Vec<Product>> {
        let (mut products, mut left) = (Vec::new(), on);
        while left != FALSE {
            if products.len() == MAX_PRODUCTS {
                return None;
            }
            let product = self.widen(&self.path(left), off)?;
            let covered = self.product(&product)?;
            left = self.minus(left, covered)?;
            products.push(product);
        }
        for index in (0..products.len()).rev() {
            let product = products.remove(index);
            let others = self.node(&sum(&products))?;
            if self.minus(on, others)? != FALSE {
                products.insert(index, product);
            }
        }
        Some(products)
    }

    fn widen(&mut self, path: &[(Level, usize)], off: Node) -> Option<Product> {
        let only = |&(dimension, choice): &(Level, usize)| ChoiceTest {
            dimension,
            choices: (0..store::choices(dimension)).map(|other| other == choice).collect(),
        };
        let mut product: Product = path.iter().map(only).collect();
        for index in (0..product.len()).rev() {
            let dimension = product.remove(index).dimension;
            let others = self.product(&product)?;
            let wrong = self.and(others, off)?;
            if wrong != FALSE {
                let forbidden = ChoiceTest { dimension, choices: self.choices(wrong, dimension) };
                product.insert(index, forbidden.negated());
            }
        }
        Some(product)
    }

    pub fn product(&mut self, atoms: &[ChoiceTest]) -> Option<Node> {
        atoms.iter().rev().try_fold(TRUE, |all, atom| {
            let node = self.among(atom.dimension, &atom.choices);
            self.and(all, node)
        })
    }

    pub fn node(&mut self, draft: &Draft) -> Option<Node> {
        match draft {
            Formula::Atom(atom) => Some(self.among(atom.dimension, &atom.choices)),
            Formula::All(parts) => parts
                .iter()
                .rev()
                .try_fold(TRUE, |all, part| self.node(part).and_then(|node| self.and(all, node))),
            Formula::Any(parts) => parts
                .iter()
                .rev()
                .try_fold(FALSE, |any, part| self.node(part).and_then(|node| self.or(any, node))),
        }
    }
}
