//! The requests that a container's command line, variables and scripts show it to make.

mod container;
mod conventions;
mod election;
mod invocation;
mod kubectl;
mod request;
mod scripts;
mod shell;
#[cfg(test)]
mod tests;

pub use container::Container;
pub use conventions::{KUBECTL, LEASES, OLD_LOCKS, signs_in};
pub use election::Election;
pub use request::{Place, Request, Which};
pub use scripts::{Call, ConfigFile, calls};
