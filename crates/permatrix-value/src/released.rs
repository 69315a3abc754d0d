//! The earlier names of what was renamed.

use permatrix_cond::Cond;

use crate::value::Map;

pub use crate::dropping::drop_iteratively as release;

#[doc(hidden)]
impl Map {
    pub fn birth(&self) -> Cond {
        self.made_when()
    }

    pub fn set_birth(&self, when: Cond) {
        self.set_made_when(when);
    }
}
