//! The parsers of single values, such as a count or a number of seconds. Their errors say what was expected.

use std::time::Duration;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use clarith_arith::literal::{self, LeadingZero};
use clarith_arith::{Type, expr};
use clarith_core::backend::Backend;
use strum::VariantNames;

use crate::compare::Compare;

const MAX_COUNT: u64 = 1 << 48;
const MAX_JOBS: usize = 256;
const MAX_SECONDS: f64 = 1e9;

/// Parses one of `names`. Unlike a plain parser, this lets help and completions list the choices.
pub(crate) fn one_of<T>(names: impl Into<PossibleValuesParser>) -> impl TypedValueParser<Value = T>
where
    T: std::str::FromStr<Err: Into<Box<dyn std::error::Error + Send + Sync>>> + Clone + Send + Sync + 'static,
{
    names.into().try_map(|name| name.parse::<T>())
}

/// Parses a type that has operations. Help lists only one width of big integers.
pub(crate) fn operand_type() -> impl TypedValueParser<Value = Type> {
    operand_type_or(None)
}

/// CUDA has operations on bfloat16 too.
pub(crate) fn swept_type() -> impl TypedValueParser<Value = Type> {
    operand_type_or(Some(Type::Bf16))
}

fn operand_type_or(another: Option<Type>) -> impl TypedValueParser<Value = Type> {
    let value = |ty: Type| PossibleValue::new(ty.to_string()).hide(!Type::OPERANDS.contains(&ty));
    let others = Type::library_widths().filter(|ty| !Type::OPERANDS.contains(ty));
    PossibleValuesParser::new(Type::OPERANDS.into_iter().chain(another).chain(others).map(value))
        .try_map(|name| Type::try_from(name.to_lowercase()))
}

pub fn seconds(text: &str) -> Result<Duration, String> {
    let seconds = text.trim().parse().ok().filter(|seconds| (1e-3..=MAX_SECONDS).contains(seconds));
    seconds.map(Duration::from_secs_f64).ok_or_else(|| format!("expected seconds, from 0.001 to {MAX_SECONDS}"))
}

pub fn jobs(text: &str) -> Result<usize, String> {
    text.parse()
        .ok()
        .filter(|jobs| *jobs <= MAX_JOBS)
        .ok_or_else(|| format!("expected a number of workers, up to {MAX_JOBS}"))
}

/// Parses a count, which may be written as `1e6` or `2^20`.
pub fn count(text: &str) -> Result<u64, String> {
    let count =
        expr::constant(&text.replace(['e', 'E'], if text.contains(['x', 'X']) { "e" } else { "*10^" }), Type::U256)
            .map_err(|it| it.message)?;
    u64::try_from(count.number())
        .ok()
        .filter(|count| (1..=MAX_COUNT).contains(count))
        .ok_or("expected a count from 1 to 2^48".into())
}

/// Parses a literal as an expression would, so `0x` and `_` may be used.
pub fn whole_number(text: &str) -> Result<u64, String> {
    let number = literal::integer(text.trim(), LeadingZero::Decimal)?.number;
    number.try_into().map_err(|_| "expected a number from 0 to 2^64 - 1".into())
}

pub fn backend() -> impl TypedValueParser<Value = Backend> {
    one_of(Backend::VARIANTS)
}

pub fn comparison() -> impl TypedValueParser<Value = Compare> {
    one_of(Compare::VARIANTS)
}

pub fn effort(text: &str) -> Result<u32, &'static str> {
    text.trim().parse().ok().filter(|effort| *effort <= 1000).ok_or("expected a whole number from 0 to 1000")
}
