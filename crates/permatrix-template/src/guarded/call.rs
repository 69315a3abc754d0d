//! A call of a pure function, with arguments of the right types.

use permatrix_functions::Function;
use permatrix_value::Value;

use super::expand::ArgumentDepth;

#[derive(Clone, Copy)]
pub(crate) struct Call<'a> {
    pub function: &'static Function,
    pub reach: ArgumentDepth,
    pub args: &'a [Value],
}

impl Call<'_> {
    pub fn with<'b>(&self, args: &'b [Value]) -> Call<'b> {
        Call { function: self.function, reach: self.reach, args }
    }
}
