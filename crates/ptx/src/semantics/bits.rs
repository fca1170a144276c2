//! The integer instructions that work on bit fields, bytes and halves, for one lane at a time.

use crate::instruction::{IntegerOp, Kind, Part, Permutation, Simd, SimdOp, Type};
use crate::lanes::{lanes_of, ones, sign_extended};

/// What `bfind` and `fns` give when there is no such bit.
const NOT_FOUND: u64 = 0xffff_ffff;

pub(super) fn compute(op: IntegerOp, ty: Type, [a, b, c, d]: [u64; 4]) -> u64 {
    let (bits, mask) = (ty.bits, ones(ty.bits));
    match op {
        IntegerOp::Pack => a | b << bits | c << (2 * bits) | d << (3 * bits),
        IntegerOp::Cnot => (a == 0).into(),
        IntegerOp::Popc => a.count_ones().into(),
        IntegerOp::Clz => ((a & mask).leading_zeros() - (64 - bits)).into(),
        IntegerOp::Brev => a.reverse_bits() >> (64 - bits),
        IntegerOp::Bfind { as_shift } => {
            let top = (if ty.number(a) < 0 { !a } else { a } & mask).checked_ilog2();
            top.map_or(NOT_FOUND, |top| u64::from(if as_shift { bits - 1 - top } else { top }))
        }
        IntegerOp::Fns => nth_set_bit(a as u32, b as u32, c as i32),
        IntegerOp::Bfe => match (field_bound(b, bits), field_bound(c, bits)) {
            (_, 0) => 0,
            // The sign is the field's top bit, or the word's where the field passes the end of that.
            (start, length) => {
                Type { bits: length.min(64), ..ty }.number((ty.number(a) >> start.min(64)) as u64) as u64 & mask
            }
        },
        IntegerOp::Bfi => {
            let start = field_bound(c, bits);
            let field = ones(field_bound(d, bits)).unbounded_shl(start) & mask;
            a.unbounded_shl(start) & field | b & !field
        }
        IntegerOp::Bmsk { clamps } => ones(count(b, clamps)) << count(a, clamps) & mask,
        IntegerOp::Szext { clamps } => match count(b, clamps) {
            0 => 0,
            width => Type { bits: width, ..ty }.number(a) as u64 & mask,
        },
        IntegerOp::Lop3 => (0..8).filter(|row| d >> row & 1 == 1).fold(0, |result, row| {
            let literal = |word: u64, bit: u32| if row >> bit & 1 == 1 { word } else { !word };
            result | literal(a, 2) & literal(b, 1) & literal(c, 0) & mask
        }),
        IntegerOp::Prmt(mode) => {
            (0..4).fold(0, |result, byte| result | permuted(mode, b << 32 | a, c, byte) << (8 * byte))
        }
        IntegerOp::Dot { is_b_signed, half } => {
            let (width, b) = (if half.is_some() { 16 } else { 8 }, if half == Some(Part::High) { b >> 16 } else { b });
            let product = |at| element(a, at, width, ty.is_signed()) * element(b, at, 8, is_b_signed);
            c.wrapping_add((0..32 / width).map(product).sum::<i128>() as u64) & mask
        }
        IntegerOp::PackSaturating => {
            let [high, low] = [a, b].map(|word| ty.saturated(sign_extended(word, 32).into()));
            (c << (2 * bits) | high << bits | low) & ones(32)
        }
        IntegerOp::Simd(simd) => on_packed_elements(simd, ty, [a, b, c]),
        _ => unreachable!("{op:?} is computed in `integer`"),
    }
}

/// A position or a length of `bfe` and `bfi`. The ISA says that only its low byte counts, but at 64 bits cards read all of it.
fn field_bound(word: u64, bits: u32) -> u32 {
    if bits == 64 { word as u32 } else { word as u32 & 0xff }
}

fn count(word: u64, clamps: bool) -> u32 {
    (if clamps { word.min(32) } else { word & 31 }) as u32
}

fn element(word: u64, position: u32, bits: u32, is_signed: bool) -> i128 {
    Type::scalar(if is_signed { Kind::Signed } else { Kind::Unsigned }, bits).number(word >> (position * bits))
}

/// The position of the set bit that is `offset` such bits above `base`, or below it. The bit at `base` counts.
fn nth_set_bit(word: u32, base: u32, offset: i32) -> u64 {
    let (base, skipped) = (base.min(32), offset.unsigned_abs().saturating_sub(1) as usize);
    let found = match offset {
        0 => lanes_of(word & 1_u32.unbounded_shl(base)).next(),
        1.. => lanes_of(word & u32::MAX.unbounded_shl(base)).nth(skipped),
        _ => lanes_of((word & ones(base + 1) as u32).reverse_bits()).nth(skipped).map(|reversed| 31 - reversed),
    };
    found.map_or(NOT_FOUND, |position| position as u64)
}

/// One byte of `prmt`'s result, from eight `bytes`.
fn permuted(mode: Permutation, bytes: u64, selector: u64, position: u64) -> u64 {
    let choice = selector & 3;
    let index = match mode {
        Permutation::Generic => selector >> (4 * position) & 15,
        Permutation::ForwardExtract => choice + position,
        Permutation::BackwardExtract => (choice + 8 - position) % 8,
        Permutation::ReplicateByte => choice,
        Permutation::ClampLeft => position.max(choice),
        Permutation::ClampRight => position.min(choice),
        Permutation::ReplicateHalf => 2 * (choice & 1) + (position & 1),
    };
    let byte = bytes >> (8 * (index & 7)) & 0xff;
    // The top bit of a selector asks for the byte's sign in all eight bits.
    if index >= 8 { (byte >> 7) * 0xff } else { byte }
}

fn on_packed_elements(Simd { op, are_signed, saturates, accumulates }: Simd, ty: Type, [a, b, c]: [u64; 3]) -> u64 {
    let results = (0..32 / ty.bits).map(|position| {
        let (x, y) = (element(a, position, ty.bits, are_signed[0]), element(b, position, ty.bits, are_signed[1]));
        let exact = match op {
            SimdOp::Add => x + y,
            SimdOp::Sub => x - y,
            SimdOp::Average => (x + y + i128::from(x + y >= 0)) >> 1,
            SimdOp::AbsDiff => (x - y).abs(),
            SimdOp::Min => x.min(y),
            SimdOp::Max => x.max(y),
            SimdOp::Set(relation) => relation.holds(Some(x.cmp(&y))).into(),
        };
        let kept = if saturates { ty.saturated(exact) } else { exact as u64 };
        if accumulates { kept } else { (kept & ones(ty.bits)) << (position * ty.bits) }
    });
    results.fold(if accumulates { c } else { 0 }, u64::wrapping_add) & ones(32)
}
