//! CUDA's SIMD intrinsics, which take a `uint` as two halves or as four bytes, and its relatives for dynamic programming.

use super::{entry, low, signed};
use crate::Name::{A, B, C};
use crate::Type::{Int, Uint};
use crate::ops::Entry;
use crate::ops::integer_rules::Exact;

/// The type of one of the numbers in a word.
#[derive(Clone, Copy)]
struct Element {
    bits: i128,
    is_signed: bool,
}

const BYTES: Element = Element { bits: 8, is_signed: false };
const HALVES: Element = Element { bits: 16, is_signed: false };
const SIGNED_HALVES: Element = Element { bits: 16, is_signed: true };

impl Element {
    fn wrapped(self, number: i128) -> i128 {
        if self.is_signed { signed(number, self.bits) } else { low(number, self.bits) }
    }

    fn clamped(self, number: i128) -> i128 {
        let greatest = low(-1, self.bits - i128::from(self.is_signed));
        number.clamp(if self.is_signed { !greatest } else { 0 }, greatest)
    }

    fn each(self, words: [i128; 3], compute: impl Fn(Self, [i128; 3]) -> i128) -> Exact {
        let at = |place: i128| low(compute(self, words.map(|word| self.wrapped(word >> place))), self.bits) << place;
        Ok((0..32).step_by(self.bits as usize).map(at).sum())
    }

    fn sum_of_distances(self, [a, b, _]: [i128; 3]) -> Exact {
        let at = |place: i128| (self.wrapped(a >> place) - self.wrapped(b >> place)).abs();
        Ok((0..32).step_by(self.bits as usize).map(at).sum())
    }
}

/// Each row is a name without its count of elements, whether those are signed, the operands, and one element's result.
/// The entries in brackets are added as they are.
macro_rules! on_halves_and_bytes {
    ($($name:literal, $is_signed:literal, $operands:expr, $compute:expr;)* [$($others:tt)*]) => {
        &[$(
            entry(concat!($name, "2"), &[Uint], &$operands, &|_, x| Element { is_signed: $is_signed, ..HALVES }.each(x, $compute)),
            entry(concat!($name, "4"), &[Uint], &$operands, &|_, x| Element { is_signed: $is_signed, ..BYTES }.each(x, $compute)),
        )* $($others)*]
    };
}

#[rustfmt::skip]
pub static ENTRIES: &[Entry] = on_halves_and_bytes! {
    "vadd", false, [A, B], |_, [a, b, _]| a + b;
    "vsub", false, [A, B], |_, [a, b, _]| a - b;
    "vaddss", true, [A, B], |x, [a, b, _]| x.clamped(a + b);
    "vaddus", false, [A, B], |x, [a, b, _]| x.clamped(a + b);
    "vsubss", true, [A, B], |x, [a, b, _]| x.clamped(a - b);
    "vsubus", false, [A, B], |x, [a, b, _]| x.clamped(a - b);
    "vabsdiffs", true, [A, B], |_, [a, b, _]| (a - b).abs();
    "vabsdiffu", false, [A, B], |_, [a, b, _]| (a - b).abs();
    "vavgs", true, [A, B], |_, [a, b, _]| (a + b + i128::from(a + b >= 0)) >> 1;
    "vavgu", false, [A, B], |_, [a, b, _]| (a + b + 1) >> 1;
    "vhaddu", false, [A, B], |_, [a, b, _]| (a + b) >> 1;
    "vmaxs", true, [A, B], |_, [a, b, _]| a.max(b);
    "vmaxu", false, [A, B], |_, [a, b, _]| a.max(b);
    "vmins", true, [A, B], |_, [a, b, _]| a.min(b);
    "vminu", false, [A, B], |_, [a, b, _]| a.min(b);
    "vcmpeq", false, [A, B], |_, [a, b, _]| -i128::from(a == b);
    "vseteq", false, [A, B], |_, [a, b, _]| i128::from(a == b);
    "vcmpne", false, [A, B], |_, [a, b, _]| -i128::from(a != b);
    "vsetne", false, [A, B], |_, [a, b, _]| i128::from(a != b);
    "vcmplts", true, [A, B], |_, [a, b, _]| -i128::from(a < b);
    "vsetlts", true, [A, B], |_, [a, b, _]| i128::from(a < b);
    "vcmpltu", false, [A, B], |_, [a, b, _]| -i128::from(a < b);
    "vsetltu", false, [A, B], |_, [a, b, _]| i128::from(a < b);
    "vcmples", true, [A, B], |_, [a, b, _]| -i128::from(a <= b);
    "vsetles", true, [A, B], |_, [a, b, _]| i128::from(a <= b);
    "vcmpleu", false, [A, B], |_, [a, b, _]| -i128::from(a <= b);
    "vsetleu", false, [A, B], |_, [a, b, _]| i128::from(a <= b);
    "vcmpgts", true, [A, B], |_, [a, b, _]| -i128::from(a > b);
    "vsetgts", true, [A, B], |_, [a, b, _]| i128::from(a > b);
    "vcmpgtu", false, [A, B], |_, [a, b, _]| -i128::from(a > b);
    "vsetgtu", false, [A, B], |_, [a, b, _]| i128::from(a > b);
    "vcmpges", true, [A, B], |_, [a, b, _]| -i128::from(a >= b);
    "vsetges", true, [A, B], |_, [a, b, _]| i128::from(a >= b);
    "vcmpgeu", false, [A, B], |_, [a, b, _]| -i128::from(a >= b);
    "vsetgeu", false, [A, B], |_, [a, b, _]| i128::from(a >= b);
    "vabs", true, [A], |_, [a, ..]| a.abs();
    "vabsss", true, [A], |x, [a, ..]| x.clamped(a.abs());
    "vneg", true, [A], |_, [a, ..]| -a;
    "vnegss", true, [A], |x, [a, ..]| x.clamped(-a);
    [
        entry("vsadu2", &[Uint], &[A, B], &|_, x| HALVES.sum_of_distances(x)),
        entry("vsadu4", &[Uint], &[A, B], &|_, x| BYTES.sum_of_distances(x)),
        entry("vsads2", &[Uint], &[A, B], &|_, x| SIGNED_HALVES.sum_of_distances(x)),
        entry("vsads4", &[Uint], &[A, B], &|_, x| Element { is_signed: true, ..BYTES }.sum_of_distances(x)),
        entry("vimax_s32_relu", &[Int], &[A, B], &|_, [a, b, _]| Ok(a.max(b).max(0))),
        entry("vimin_s32_relu", &[Int], &[A, B], &|_, [a, b, _]| Ok(a.min(b).max(0))),
        entry("vimax3_s32", &[Int], &[A, B, C], &|_, [a, b, c]| Ok(a.max(b).max(c))),
        entry("vimin3_u32", &[Uint], &[A, B, C], &|_, [a, b, c]| Ok(a.min(b).min(c))),
        entry("viaddmax_s32", &[Int], &[A, B, C], &|t, [a, b, c]| Ok(t.without_overflow(a + b)?.max(c))),
        entry("viaddmin_u32", &[Uint], &[A, B, C], &|_, [a, b, c]| Ok(low(a + b, 32).min(c))),
        entry("vimax_s16x2_relu", &[Uint], &[A, B], &|_, x| SIGNED_HALVES.each(x, |_, [a, b, _]| a.max(b).max(0))),
        entry("vimin_s16x2_relu", &[Uint], &[A, B], &|_, x| SIGNED_HALVES.each(x, |_, [a, b, _]| a.min(b).max(0))),
        entry("vimax3_s16x2", &[Uint], &[A, B, C], &|_, x| SIGNED_HALVES.each(x, |_, [a, b, c]| a.max(b).max(c))),
        entry("vimin3_u16x2", &[Uint], &[A, B, C], &|_, x| HALVES.each(x, |_, [a, b, c]| a.min(b).min(c))),
        entry("viaddmin_u16x2", &[Uint], &[A, B, C], &|_, x| HALVES.each(x, |x, [a, b, c]| x.wrapped(a + b).min(c))),
    ]
};
