//! Turns plain typed functions into [`Function`]s.

use std::rc::Rc;

use permatrix_value::{Data, List, Map, Str, Value};

use crate::error::{ArgumentFault, Error, Result};
use crate::function::Function;
use crate::limits;

pub(crate) type Table = fn(&str) -> Option<&'static Function>;

/// Defines a [`Table`] from lines such as `"append" | "push" => append(Any, Any);`.
///
/// The parameters are Go's. `env` before them passes the `Env`, and `..Any` after them the
/// remaining arguments as a slice. `This` is a method's receiver, and `Record(NAME)` a Go struct: both
/// arrive as the Rust type that the function asks for.
macro_rules! table {
    ($table:ident { $($($name:literal)|+ => $function:ident $signature:tt;)* }) => {
        pub(crate) fn $table(name: &str) -> Option<&'static $crate::function::Function> {
            match name {
                $($($name => Some(const { &table!(@entry $name $function $signature) }),)+)*
                _ => None,
            }
        }
    };
    (@entry $name:literal $function:ident (env $(, $($params:tt)*)?)) => {
        table!(@build $name $function env [env,] $($($params)*)?)
    };
    (@entry $name:literal $function:ident ($($params:tt)*)) => {
        table!(@build $name $function _env [] $($params)*)
    };
    (@build $name:literal $function:ident $env:ident [$($first:tt)*]
        $($param:ident $(($go_type:expr))?),* $(,)? $(..$rest:ident)?) => {
        $crate::function::Function {
            name: $name,
            params: &[$(table!(@param $param $($go_type)?)),*],
            variadic: table!(@variadic $($rest)?),
            call: |$env, values| {
                let _args = &mut $crate::table::Args(values);
                $crate::table::Returned::into_value($function(
                    $($first)* $(table!(@take _args $param),)* $(table!(@rest _args $rest))?
                ))
            },
        }
    };
    (@param This) => { $crate::function::Param::Any };
    (@param $param:ident $($go_type:expr)?) => { $crate::function::Param::$param $(($go_type))? };
    (@variadic) => { None };
    (@variadic $rest:ident) => { Some($crate::function::Param::$rest) };
    (@rest $args:ident $rest:ident) => { $args.0 };
    (@take $args:ident Any) => { $args.take(Some)? };
    (@take $args:ident $param:ident) => { $args.take($crate::table::Argument::from_value)? };
}

/// The arguments not taken yet.
pub(crate) struct Args<'a>(pub &'a [Value]);

impl<'a> Args<'a> {
    pub fn take<T>(&mut self, convert: fn(&'a Value) -> Option<T>) -> Result<T> {
        let value = self.0.split_off_first().ok_or_else(|| Error::failed("too few arguments"))?;
        convert(value)
            .ok_or_else(|| Error::argument(ArgumentFault::WrongType, "wrong type for an argument"))
    }
}

/// A Rust type in which a function takes an argument.
pub(crate) trait Argument<'a>: Sized {
    fn from_value(value: &'a Value) -> Option<Self>;
}

macro_rules! arguments {
    ($($target:ty => $convert:expr,)*) => {$(
        impl<'a> Argument<'a> for $target {
            fn from_value(value: &'a Value) -> Option<Self> {
                $convert(value)
            }
        }
    )*};
}

arguments! {
    bool => Value::as_bool,
    i64 => Value::as_integer,
    f64 => |value: &Value| if let Data::Float(number) = value.data { Some(number) } else { None },
    &'a Str => Value::as_str,
    &'a [u8] => |value: &'a Value| value.as_str().map(Str::as_bytes),
    std::borrow::Cow<'a, str> => |value: &'a Value| value.as_str().map(Str::text),
    &'a List => Value::as_list,
    &'a Map => Value::as_map,
}

/// The Rust value behind a record.
impl<T: 'static> Argument<'_> for Rc<T> {
    fn from_value(value: &Value) -> Option<Self> {
        let Data::Record(record) = &value.data else { return None };
        record.native.clone()?.downcast().ok()
    }
}

/// A Rust type that a function returns.
pub(crate) trait Returned {
    fn into_value(self) -> Result<Value>;
}

impl Returned for Value {
    fn into_value(self) -> Result<Value> {
        match &self.data {
            Data::Str(text) => limits::string(text.len())?,
            Data::List(list) => limits::items(list.len())?,
            _ => 0,
        };
        Ok(self)
    }
}

impl<T: Returned> Returned for Result<T> {
    fn into_value(self) -> Result<Value> {
        self?.into_value()
    }
}

macro_rules! results {
    ($($source:ty => $convert:expr,)*) => {$(
        impl Returned for $source {
            fn into_value(self) -> Result<Value> {
                $convert(self).into_value()
            }
        }
    )*};
}

results! {
    bool => Value::from,
    i64 => Value::int64,
    f64 => Value::from,
    Str => Value::from,
    &str => Value::from,
    String => Value::from,
    &[u8] => Str::from,
    Vec<u8> => Str::from,
    Vec<Value> => Value::from,
    List => Value::from,
    Map => Value::from,
}

/// Stands for the methods that Go has and permatrix lacks.
pub(crate) fn unsupported_method(_: &Value, _: &[Value]) -> Result<Value> {
    Err(Error::unsupported("this method"))
}
