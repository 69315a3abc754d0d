//! The rules that take code, by the names that the tables of constraints give them.

mod repeats;

use crate::place::Place;
use crate::report::Report;

pub use repeats::each_repeat;

pub type Rule = fn(&Place, &mut Report);

pub fn named(_name: &str) -> Option<Rule> {
    None
}
