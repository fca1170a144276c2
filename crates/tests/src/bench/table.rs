//! Which of the library's operations are timed, and how.

use clarith_arith::Name::{B, C};
use clarith_arith::ops::{Family, Operation};
use clarith_lang::bench::Feedback::{self, Result as Plain, WithCounter, WithCounterAndDivisor};

/// The 32-bit products in a product and a square modulo a number of 256 bits.
const PRODUCT: u32 = 132;
const SQUARE: u32 = 104;

#[derive(Clone, Copy, Debug)]
pub(super) struct BenchParameters {
    /// How each result becomes the next operand.
    pub feedback: Feedback,
    /// The 32-bit products in the textbook method at 256 bits. A product of which only the low half is needed counts
    /// as half. An operation without products counts as one.
    pub multiplies: u32,
    /// Rounds in each turn of the loop on a GPU, where the loop's own instructions compete with a short operation.
    pub unrolled: u64,
}

/// `None` for an operation that is not timed. One on big integers that is not listed is timed as if it had no products.
pub(super) fn benchmark(operation: Operation) -> Option<BenchParameters> {
    // A power by windows takes 252 squares and 78 products.
    let power = |square: u32, product: u32| 252 * square + 78 * product;
    let (feedback, multiplies, unrolled) = match operation.name {
        _ if !operation.is_in_library => return None,
        "add" | "sub" | "clarith_hadd" | "clarith_rhadd" => (Plain, 1, 64),
        "ext_add" | "ext_sub" => (Plain, 1, 1),
        "ext_mul" | "ext_sqr" => (Plain, 64, 1),
        "addc" | "subb" | "addmod" | "submod" | "clarith_fma" => (Plain, 1, 1),
        "mul" => (Plain, 32, 4),
        "mul_wide" => (Plain, 64, 4),
        "mul_word" => (Plain, 8, 1),
        "mulhi" => (WithCounter, 64, 1),
        "sqr" => (WithCounter, 18, 1),
        "sqr_wide" => (WithCounter, 36, 1),
        "pow" => (Plain, power(18, 32), 1),
        "div" | "mod" | "sdiv" | "smod" => (WithCounterAndDivisor(B), 20, 1),
        "div_word" | "mod_word" => (WithCounterAndDivisor(B), 8, 1),
        "div_wide" | "mod_wide" => (WithCounterAndDivisor(C), 68, 1),
        "mulmod" | "montmul" | "mont_enter" | "butterfly" => (Plain, PRODUCT, 1),
        "sqrmod" | "montsqr" => (Plain, SQUARE, 1),
        "mont_leave" => (Plain, 68, 1),
        "powmod" => (Plain, power(SQUARE, PRODUCT), 1),
        "invmod" => (WithCounter, 18 * 90, 1),
        "gcd" => (WithCounter, 18 * 36, 1),
        "isqrt" => (WithCounter, 20, 1),
        "point_add" => (Plain, 10 * PRODUCT, 1),
        "point_mul" => (Plain, 3300 * PRODUCT, 1),
        "point_mul_generator" => (Plain, 360 * PRODUCT, 1),
        _ if operation.ty.is_native() || operation.needs_field() || operation.extension.is_some() => return None,
        _ if matches!(operation.family, Family::Point(_)) => return None,
        _ => (WithCounter, 1, 1),
    };
    Some(BenchParameters { feedback, multiplies, unrolled })
}

/// Whether the operation is timed on plain numbers with a fixed modulus. For the others, that would mostly time
/// the conversions into the field and out of it.
pub(super) fn times_field_call(operation: Operation) -> bool {
    matches!(operation.name, "powmod" | "invmod" | "montmul" | "montsqr")
}

/// The operation that a call on a field's elements amounts to. A field converts numbers to and from its
/// own form as it loads and stores them, so a Montgomery product of elements is a plain modular product of the numbers.
pub(super) fn on_elements(operation: Operation) -> &'static str {
    match operation.name {
        "montmul" => "mulmod",
        "montsqr" => "sqrmod",
        name => name,
    }
}
