//! Conditions as plain data that outlives the store.

use biodivine_lib_bdd::BddPointer;
use rustc_hash::FxHashMap;

use crate::{Cond, Dimension, store};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum DiagramNode {
    Leaf(bool),
    /// `next` holds a node index for each choice of the dimension.
    Test {
        dimension: Dimension,
        next: Vec<usize>,
    },
}

/// Several conditions as one shared decision diagram. Node 0 is false and node 1 is true.
#[derive(Debug)]
pub struct Diagram {
    nodes: Vec<DiagramNode>,
    indices: FxHashMap<DiagramNode, usize>,
    roots: FxHashMap<Cond, usize>,
}

impl Default for Diagram {
    fn default() -> Self {
        let nodes = vec![DiagramNode::Leaf(false), DiagramNode::Leaf(true)];
        Diagram { nodes, indices: FxHashMap::default(), roots: FxHashMap::default() }
    }
}

impl Diagram {
    pub fn nodes(&self) -> &[DiagramNode] {
        &self.nodes
    }

    /// The node that tests a dimension, unless all choices lead to the same.
    pub(crate) fn test(&mut self, dimension: Dimension, next: Vec<usize>) -> usize {
        if next.iter().all(|child| *child == next[0]) {
            return next[0];
        }
        *self.indices.entry(DiagramNode::Test { dimension, next }).or_insert_with_key(|test| {
            self.nodes.push(test.clone());
            self.nodes.len() - 1
        })
    }

    /// Adds a condition and returns the index of its root.
    pub fn add(&mut self, cond: Cond) -> usize {
        if let Some(&root) = self.roots.get(&cond) {
            return root;
        }
        let source = store::with(|store| store.diagram(cond));
        let meaning = |node: BddPointer| {
            (!node.is_terminal()).then(|| store::with(|store| store.meaning(source.var_of(node))))
        };
        // A node is exported only where a dimension is entered, not halfway down its variables.
        let mut entered = vec![false; source.size().max(2)];
        entered[source.root_pointer().to_index()] = true;
        for node in source.pointers().skip(2) {
            for child in [source.low_link_of(node), source.high_link_of(node)] {
                entered[child.to_index()] |=
                    meaning(child).map(|m| m.0) != meaning(node).map(|m| m.0);
            }
        }
        let mut exported: Vec<usize> = (0..entered.len()).collect();
        for node in source.pointers().skip(2).filter(|node| entered[node.to_index()]) {
            let Some((dimension, _)) = meaning(node) else { continue };
            let follow = |wanted| {
                let mut at = node;
                while let Some((_, choice)) = meaning(at).filter(|(owner, _)| *owner == dimension) {
                    at = if choice == wanted {
                        source.high_link_of(at)
                    } else {
                        source.low_link_of(at)
                    };
                }
                exported[at.to_index()]
            };
            let next = (0..dimension.choices()).map(follow).collect();
            exported[node.to_index()] = self.test(dimension, next);
        }
        let root = exported[source.root_pointer().to_index()];
        self.roots.insert(cond, root);
        root
    }
}
