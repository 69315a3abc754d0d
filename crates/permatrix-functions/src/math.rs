//! Arithmetic and counting. Integers wrap around, as in Go.

use bigdecimal::{BigDecimal, RoundingMode, Zero};
use permatrix_value::{Data, List, ListKind, Value};

use crate::convert::{to_float, to_int64};
use crate::error::{Error, Result};
use crate::limits;

table!(functions {
    "add" => add(..Any);
    "add1" => add1(Any);
    "sub" => sub(Any, Any);
    "mul" => mul(Any, ..Any);
    "div" => div(Any, Any);
    "mod" => remainder(Any, Any);
    "max" | "biggest" => max(Any, ..Any);
    "min" => min(Any, ..Any);
    "addf" => addf(..Any);
    "add1f" => add1f(Any);
    "subf" => subf(Any, ..Any);
    "mulf" => mulf(Any, ..Any);
    "divf" => divf(Any, ..Any);
    "maxf" => maxf(Any, ..Any);
    "minf" => minf(Any, ..Any);
    "floor" => floor(Any);
    "ceil" => ceil(Any);
    "round" => round(Any, Int, ..Float);
    "until" => until(Int);
    "untilStep" => until_step(Int, Int, Int);
    "seq" => seq(..Int);
});

fn add(terms: &[Value]) -> i64 {
    terms.iter().map(to_int64).fold(0, i64::wrapping_add)
}

fn add1(number: &Value) -> i64 {
    to_int64(number).wrapping_add(1)
}

fn sub(left: &Value, right: &Value) -> i64 {
    to_int64(left).wrapping_sub(to_int64(right))
}

fn mul(first: &Value, rest: &[Value]) -> i64 {
    rest.iter().map(to_int64).fold(to_int64(first), i64::wrapping_mul)
}

fn divisor(value: &Value) -> Result<i64> {
    Some(to_int64(value)).filter(|&n| n != 0).ok_or_else(|| Error::failed("integer divide by zero"))
}

fn div(left: &Value, right: &Value) -> Result<i64> {
    Ok(to_int64(left).wrapping_div(divisor(right)?))
}

fn remainder(left: &Value, right: &Value) -> Result<i64> {
    Ok(to_int64(left).wrapping_rem(divisor(right)?))
}

fn max(first: &Value, rest: &[Value]) -> i64 {
    rest.iter().map(to_int64).fold(to_int64(first), i64::max)
}

fn min(first: &Value, rest: &[Value]) -> i64 {
    rest.iter().map(to_int64).fold(to_int64(first), i64::min)
}

/// Computes on the shortest decimal form of each number, so that 0.1 and 0.2 make 0.3.
fn in_decimal(
    first: &Value,
    rest: &[Value],
    operation: fn(BigDecimal, BigDecimal) -> Result<BigDecimal>,
) -> Result<f64> {
    let decimal = |value: &Value| {
        let text = format!("{:e}", to_float(value));
        text.parse().map_err(|_| Error::failed(format!("cannot create a decimal from {text}")))
    };
    let result =
        rest.iter().try_fold(decimal(first)?, |sum, next| operation(sum, decimal(next)?))?;
    result.to_scientific_notation().parse().map_err(Error::failed)
}

fn addf(terms: &[Value]) -> Result<f64> {
    in_decimal(&Value::int(0), terms, |left, right| Ok(left + right))
}

fn add1f(number: &Value) -> Result<f64> {
    addf(&[number.clone(), Value::int(1)])
}

fn subf(first: &Value, rest: &[Value]) -> Result<f64> {
    in_decimal(first, rest, |left, right| Ok(left - right))
}

fn mulf(first: &Value, rest: &[Value]) -> Result<f64> {
    in_decimal(first, rest, |left, right| Ok(left * right))
}

fn divf(first: &Value, rest: &[Value]) -> Result<f64> {
    in_decimal(first, rest, |left, right| match right.is_zero() {
        true => Err(Error::failed("decimal division by 0")),
        false => Ok((left / right).with_scale_round(16, RoundingMode::HalfUp)),
    })
}

fn maxf(first: &Value, rest: &[Value]) -> f64 {
    extreme(first, rest, f64::max)
}

fn minf(first: &Value, rest: &[Value]) -> f64 {
    extreme(first, rest, f64::min)
}

fn extreme(first: &Value, rest: &[Value], pick: fn(f64, f64) -> f64) -> f64 {
    let step = |a: f64, b: f64| if a.is_nan() || b.is_nan() { f64::NAN } else { pick(a, b) };
    rest.iter().map(to_float).fold(to_float(first), step)
}

fn floor(number: &Value) -> f64 {
    to_float(number).floor()
}

fn ceil(number: &Value) -> f64 {
    to_float(number).ceil()
}

fn round(number: &Value, places: i64, threshold: &[Value]) -> f64 {
    let threshold = match threshold.first() {
        Some(Value { data: Data::Float(threshold), .. }) => *threshold,
        _ => 0.5,
    };
    let scale = 10f64.powi(places.clamp(-400, 400) as i32);
    let scaled = to_float(number) * scale;
    (if scaled.fract() >= threshold { scaled.ceil() } else { scaled.floor() }) / scale
}

fn direction(start: i64, stop: i64) -> i64 {
    if stop < start { -1 } else { 1 }
}

fn steps(start: i64, stop: i64, step: i64) -> Result<impl Iterator<Item = i64>> {
    let count = match step.signum() == direction(start, stop) {
        true => start.abs_diff(stop).div_ceil(step.unsigned_abs()),
        false => 0,
    };
    let count = limits::items(count.try_into().unwrap_or(usize::MAX))? as i64;
    Ok((0..count).map(move |turn| start.wrapping_add(step.wrapping_mul(turn))))
}

fn until(count: i64) -> Result<List> {
    until_step(0, count, direction(0, count))
}

fn until_step(start: i64, stop: i64, step: i64) -> Result<List> {
    Ok(List::new(ListKind::Ints, steps(start, stop, step)?.map(Value::int).collect()))
}

fn seq(bounds: &[Value]) -> Result<String> {
    let (first, step, last) = match bounds.iter().map(to_int64).collect::<Vec<_>>()[..] {
        [last] => (1, direction(1, last), last),
        [first, last] => (first, direction(first, last), last),
        [first, step, last] => (first, step, last),
        _ => return Ok(String::new()),
    };
    let numbers = steps(first, last.wrapping_add(direction(first, last)), step)?;
    Ok(numbers.map(|number| number.to_string()).collect::<Vec<_>>().join(" "))
}
