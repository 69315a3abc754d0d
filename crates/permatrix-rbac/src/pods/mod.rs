//! What pods may do on their node, and as whom they run.

mod baseline;
mod controls;
mod facts;
mod interest;
mod restricted;
mod spec;
#[cfg(test)]
mod tests;
pub(crate) mod token;

pub use baseline::THROUGH_HOST_NETWORK;
pub use controls::{CONTROLS, Control, Level};
pub use facts::{PodFact, PodFacts, PodObjects, PodTrait};
pub use interest::{PODS, pod_spec, pods_in};
