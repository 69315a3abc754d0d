//! Conditions as a list of nodes, for export.

use rustc_hash::FxHashMap;

use crate::cond::Cond;
use crate::dimension::Dimension;
use crate::handle::StoreId;
use crate::node::{FALSE, Node, TRUE};
use crate::store;
use crate::table::Table;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum DiagramNode {
    Leaf(bool),
    /// `next` holds a node index for each choice of the dimension.
    Test {
        dimension: Dimension,
        next: Vec<usize>,
    },
}

/// Several conditions of one store as one shared decision diagram. Node 0 is false and node 1 is true.
#[derive(Debug)]
pub struct Diagram {
    store: StoreId,
    nodes: Vec<DiagramNode>,
    indices: FxHashMap<Node, usize>,
}

impl Default for Diagram {
    fn default() -> Self {
        let nodes = vec![DiagramNode::Leaf(false), DiagramNode::Leaf(true)];
        Diagram {
            store: StoreId::ANY,
            nodes,
            indices: FxHashMap::from_iter([(FALSE, 0), (TRUE, 1)]),
        }
    }
}

impl Diagram {
    pub fn nodes(&self) -> &[DiagramNode] {
        &self.nodes
    }

    /// Adds a condition and returns the index of its root.
    pub fn add(&mut self, cond: Cond) -> usize {
        self.store.bind("diagram");
        store::with(|store| self.copy(&store.table, cond.node()))
    }

    fn copy(&mut self, table: &Table, node: Node) -> usize {
        let Some((dimension, next)) =
            table.test(node).filter(|_| !self.indices.contains_key(&node))
        else {
            return self.indices[&node];
        };
        let next = next.iter().map(|child| self.copy(table, *child)).collect();
        self.nodes.push(DiagramNode::Test { dimension: Dimension::at(dimension), next });
        *self.indices.entry(node).or_insert(self.nodes.len() - 1)
    }
}
