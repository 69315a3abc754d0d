//! Custom resources, and the definitions that describe them.

mod defaults;
mod definitions;
mod example;
mod pattern;
mod schema;
mod value;
mod walk;

pub use defaults::check_defaults;
pub use definitions::Definitions;
pub use example::example;
pub use walk::check;
