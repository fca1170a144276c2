//! CUDA's operations on floats that have one exact answer, as operations on the floats' bits.
//!
//! A NaN's bits are not specified, so an operation that takes or gives one counts as undefined.

use super::{entry, low};
use crate::Name::{A, B, C};
use crate::Type::{self, Double, Float, Half, Int, Long, Uint, Ulong};
use crate::float::Format;
use crate::float::Rounding::{self, Down, NearestEven, TowardZero, Up};
use crate::ops::Entry;
use crate::ops::Undefined::{self, OutsideDomain};
use crate::ops::entry::TypeRule::Fixed;
use crate::ops::integer_rules::Exact;

fn number(ty: Type, bits: i128) -> Result<f64, Undefined> {
    Some(Format::of(ty).value(bits as u64)).filter(|it| !it.is_nan()).ok_or(OutsideDomain)
}

fn bits(ty: Type, number: f64, rounding: Rounding) -> Exact {
    if number.is_nan() { Err(OutsideDomain) } else { Ok(Format::of(ty).narrowed(number, rounding).into()) }
}

/// For a type narrower than `double`, or for a `double` that is rounded to nearest. A product of narrow floats is exact,
/// and their quotient or root has digits enough to be rounded again.
fn computed<const N: usize>(
    ty: Type,
    rounding: Rounding,
    operands: [i128; N],
    compute: impl Fn([f64; N]) -> f64,
) -> Exact {
    let mut numbers = [0.0; N];
    for (place, operand) in numbers.iter_mut().zip(operands) {
        *place = number(ty, operand)?;
    }
    bits(ty, compute(numbers), rounding)
}

/// A sum that can be rounded again to a narrower type: if it is inexact, its last bit is set. See Boldo and Melquiond,
/// "When double rounding is odd", 2005.
fn sum(a: f64, b: f64, rounding: Rounding) -> f64 {
    let sum = a + b;
    let error = (a - (sum - (sum - a))) + (b - (sum - a));
    match error {
        // Opposite terms make -0 when rounding down.
        _ if sum == 0.0 && rounding == Down => -(-a - b),
        _ if !sum.is_finite() || error == 0.0 || sum.to_bits() & 1 == 1 => sum,
        0.0.. => sum.next_up(),
        _ => sum.next_down(),
    }
}

fn to_integer(from: Type, a: i128, to: Type, rounding: Rounding) -> Exact {
    let whole = rounding.to_integer(number(from, a)?) as i128;
    if (to.least()..=to.greatest()).contains(&whole) { Ok(whole) } else { Err(OutsideDomain) }
}

fn from_integer(a: i128, to: Type, rounding: Rounding) -> Exact {
    Ok(if a == 0 { 0 } else { Format::of(to).rounded(a < 0, a.unsigned_abs(), 0, rounding).into() })
}

fn on_both_halves<const N: usize>(words: [i128; N], compute: impl Fn([f64; N]) -> f64 + Copy) -> Exact {
    let half = |place: i128| computed(Half, NearestEven, words.map(|word| low(word >> place, 16)), compute);
    Ok(half(16)? << 16 | half(0)?)
}

/// Either zero may be the greater of two.
fn chosen(choose: fn(f64, f64) -> f64) -> impl Fn([f64; 2]) -> f64 + Copy {
    move |[a, b]| if a == b && a.to_bits() != b.to_bits() { f64::NAN } else { choose(a, b) }
}

/// The entries in brackets are added as they are.
macro_rules! in_each_mode {
    ($($suffix:literal $mode:ident),* [$($others:tt)*]) => {
        &[$(
            entry(concat!("fadd", $suffix), &[Uint], &[A, B], &|_, [a, b, _]| computed(Float, $mode, [a, b], |[a, b]| sum(a, b, $mode))),
            entry(concat!("fsub", $suffix), &[Uint], &[A, B], &|_, [a, b, _]| computed(Float, $mode, [a, b], |[a, b]| sum(a, -b, $mode))),
            entry(concat!("fmul", $suffix), &[Uint], &[A, B], &|_, [a, b, _]| computed(Float, $mode, [a, b], |[a, b]| a * b)),
            entry(concat!("fdiv", $suffix), &[Uint], &[A, B], &|_, [a, b, _]| computed(Float, $mode, [a, b], |[a, b]| a / b)),
            entry(concat!("fmaf", $suffix), &[Uint], &[A, B, C], &|_, x| computed(Float, $mode, x, |[a, b, c]| sum(a * b, c, $mode))),
            entry(concat!("frcp", $suffix), &[Uint], &[A], &|_, [a, ..]| computed(Float, $mode, [a], |[a]| 1.0 / a)),
            entry(concat!("fsqrt", $suffix), &[Uint], &[A], &|_, [a, ..]| computed(Float, $mode, [a], |[a]| a.sqrt())),
            entry(concat!("float2int", $suffix), &[Uint], &[A], &|_, [a, ..]| to_integer(Float, a, Int, $mode)).yielding(Fixed(Int)),
            entry(concat!("float2uint", $suffix), &[Uint], &[A], &|_, [a, ..]| to_integer(Float, a, Uint, $mode)),
            entry(concat!("double2ll", $suffix), &[Ulong], &[A], &|_, [a, ..]| to_integer(Double, a, Long, $mode)).yielding(Fixed(Long)),
            entry(concat!("int2float", $suffix), &[Int], &[A], &|_, [a, ..]| from_integer(a, Float, $mode)).yielding(Fixed(Uint)),
            entry(concat!("uint2float", $suffix), &[Uint], &[A], &|_, [a, ..]| from_integer(a, Float, $mode)),
            entry(concat!("ll2float", $suffix), &[Long], &[A], &|_, [a, ..]| from_integer(a, Float, $mode)).yielding(Fixed(Uint)),
            entry(concat!("ull2double", $suffix), &[Ulong], &[A], &|_, [a, ..]| from_integer(a, Double, $mode)),
            entry(concat!("double2float", $suffix), &[Ulong], &[A], &|_, [a, ..]| bits(Float, number(Double, a)?, $mode)).yielding(Fixed(Uint)),
        )* $($others)*]
    };
}

#[rustfmt::skip]
pub static ENTRIES: &[Entry] = in_each_mode! {
    "_rn" NearestEven, "_rz" TowardZero, "_ru" Up, "_rd" Down
    [
        entry("dadd_rn", &[Ulong], &[A, B], &|_, [a, b, _]| computed(Double, NearestEven, [a, b], |[a, b]| a + b)),
        entry("dmul_rn", &[Ulong], &[A, B], &|_, [a, b, _]| computed(Double, NearestEven, [a, b], |[a, b]| a * b)),
        entry("fma_rn", &[Ulong], &[A, B, C], &|_, x| computed(Double, NearestEven, x, |[a, b, c]| a.mul_add(b, c))),
        entry("saturatef", &[Uint], &[A], &|_, [a, ..]| computed(Float, NearestEven, [a], |[a]| chosen(f64::max)([a, 0.0]).clamp(0.0, 1.0))),
        entry("ptx_max_f32", &[Uint], &[A, B], &|_, [a, b, _]| computed(Float, NearestEven, [a, b], chosen(f64::max))),
        entry("ptx_min_f32", &[Uint], &[A, B], &|_, [a, b, _]| computed(Float, NearestEven, [a, b], chosen(f64::min))),
        entry("ptx_abs_f32", &[Uint], &[A], &|_, [a, ..]| computed(Float, NearestEven, [a], |[a]| a.abs())),
        entry("ptx_neg_f32", &[Uint], &[A], &|_, [a, ..]| computed(Float, NearestEven, [a], |[a]| -a)),
        entry("ptx_set_lt_f32", &[Uint], &[A, B], &|_, [a, b, _]| Ok(-i128::from(number(Float, a)? < number(Float, b)?))),
        entry("ptx_add_f16x2", &[Uint], &[A, B], &|_, [a, b, _]| on_both_halves([a, b], |[a, b]| a + b)),
        entry("ptx_sub_f16x2", &[Uint], &[A, B], &|_, [a, b, _]| on_both_halves([a, b], |[a, b]| a - b)),
        entry("ptx_mul_f16x2", &[Uint], &[A, B], &|_, [a, b, _]| on_both_halves([a, b], |[a, b]| a * b)),
        entry("ptx_fma_f16x2", &[Uint], &[A, B, C], &|_, x| on_both_halves(x, |[a, b, c]| sum(a * b, c, NearestEven))),
        entry("ptx_neg_f16x2", &[Uint], &[A], &|_, [a, ..]| on_both_halves([a], |[a]| -a)),
    ]
};
