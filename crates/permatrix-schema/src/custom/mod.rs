//! Custom resources, and the definitions that describe them.

mod definitions;
mod example;
mod schema;
mod value;
mod walk;

pub use definitions::Definitions;
pub use example::example;
pub use walk::check;
