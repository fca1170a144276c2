//! Integer arithmetic and logic. The common instructions come first, each as a loop that can be vectorised.

use super::{Results, Sources, bits, by_element};
use crate::instruction::{IntegerOp, Logic, Part, Type};
use crate::lanes::{Lanes, fill, ones, sign_extended};

impl Logic {
    #[inline(always)]
    pub(crate) fn apply(self, a: u64, b: u64) -> u64 {
        match self {
            Self::And => a & b,
            Self::Or => a | b,
            Self::Xor => a ^ b,
        }
    }
}

#[inline(always)]
pub(super) fn compute(op: IntegerOp, ty: Type, [a, b, c, d]: Sources, [result, carry, product, _]: &mut Results) {
    let (bits, mask) = (ty.bits, ones(ty.bits));
    match op {
        IntegerOp::Move => fill(result, |i| a[i] & mask),
        IntegerOp::Add if !ty.is_packed => fill(result, |i| a[i].wrapping_add(b[i]) & mask),
        IntegerOp::Sub => fill(result, |i| a[i].wrapping_sub(b[i]) & mask),
        IntegerOp::AddWithCarry => add_with_carry(bits, |i| [a[i], b[i], c[i]], result, carry),
        IntegerOp::SubWithCarry => add_with_carry(bits, |i| [a[i], !b[i] & mask, c[i]], result, carry),
        IntegerOp::Mad(part) => {
            multiply(part, ty, a, b, product);
            let mask = if part == Part::Wide { ones(2 * bits) } else { mask };
            fill(result, |i| product[i].wrapping_add(c[i]) & mask);
        }
        IntegerOp::MadWithCarry(part) => {
            multiply(part, ty, a, b, product);
            add_with_carry(bits, |i| [product[i] & mask, c[i], d[i]], result, carry);
        }
        IntegerOp::Logic(Logic::And) => fill(result, |i| a[i] & b[i]),
        IntegerOp::Logic(Logic::Or) => fill(result, |i| a[i] | b[i]),
        IntegerOp::Logic(Logic::Xor) => fill(result, |i| a[i] ^ b[i]),
        IntegerOp::Not => fill(result, |i| a[i] ^ mask),
        IntegerOp::Neg => fill(result, |i| a[i].wrapping_neg() & mask),
        IntegerOp::Select => fill(result, |i| b[i] ^ (a[i] ^ b[i]) & (c[i] & 1).wrapping_neg()),
        IntegerOp::Shl => fill(result, |i| a[i].unbounded_shl(b[i] as u32) & mask),
        IntegerOp::Shr if ty.is_signed() => fill(result, |i| (sign_extended(a[i], bits) >> b[i].min(63)) as u64 & mask),
        IntegerOp::Shr => fill(result, |i| a[i].unbounded_shr(b[i] as u32)),
        IntegerOp::Pack if bits == 32 => fill(result, |i| a[i] | b[i] << 32),
        IntegerOp::FunnelShift { is_left, clamps } => fill(result, |i| {
            let (both, count) = (b[i] << 32 | a[i], if clamps { c[i].min(32) } else { c[i] & 31 });
            if is_left { both << count >> 32 } else { both >> count & mask }
        }),
        _ => fill(result, |i| uncommon(op, ty, [a[i], b[i], c[i], d[i]])),
    }
}

#[inline(always)]
pub(crate) fn add_with_carry(bits: u32, terms: impl Fn(usize) -> [u64; 3], sums: &mut Lanes, carries: &mut Lanes) {
    let mask = ones(bits);
    for (lane, (sum, carry)) in sums.iter_mut().zip(carries).enumerate() {
        let [a, b, carry_in] = terms(lane);
        *sum = a.wrapping_add(b).wrapping_add(carry_in) & mask;
        *carry = (a & b | (a | b) & !*sum) >> (bits - 1) & 1;
    }
}

/// One part of each product. Bits above the part's own width may be set.
#[inline(always)]
pub(crate) fn multiply(part: Part, ty: Type, a: &Lanes, b: &Lanes, product: &mut Lanes) {
    let (bits, shift) = (ty.bits, if part == Part::High { ty.bits } else { 0 });
    match (bits, part) {
        (64, Part::High) if ty.is_signed() => {
            fill(product, |i| ((i128::from(a[i] as i64) * i128::from(b[i] as i64)) >> 64) as u64)
        }
        (64, Part::High) => fill(product, |i| ((u128::from(a[i]) * u128::from(b[i])) >> 64) as u64),
        (64, _) => fill(product, |i| a[i].wrapping_mul(b[i])),
        _ if ty.is_signed() && part != Part::Low => {
            fill(product, |i| (sign_extended(a[i], bits).wrapping_mul(sign_extended(b[i], bits)) >> shift) as u64);
        }
        _ => fill(product, |i| u64::from(a[i] as u32).wrapping_mul(u64::from(b[i] as u32)) >> shift),
    }
}

#[inline(never)]
fn uncommon(op: IntegerOp, ty: Type, words @ [a, b, c, _]: [u64; 4]) -> u64 {
    let mask = ones(ty.bits);
    let on_elements = |compute: &dyn Fn(i128, i128) -> i128| {
        by_element(ty, |shift| compute(ty.number(a >> shift), ty.number(b >> shift)) as u64 & mask)
    };
    let [x, y, z] = [a, b, c].map(|word| ty.number(word));
    match op {
        IntegerOp::Add => on_elements(&|x, y| x + y),
        IntegerOp::Min { relu } => on_elements(&|x, y| x.min(y).max(if relu { 0 } else { i128::MIN })),
        IntegerOp::Max { relu } => on_elements(&|x, y| x.max(y).max(if relu { 0 } else { i128::MIN })),
        IntegerOp::AddSaturating => ty.saturated(x + y),
        IntegerOp::SubSaturating => ty.saturated(x - y),
        IntegerOp::MadHighSaturating => ty.saturated(((x * y) >> 32) + z),
        IntegerOp::Mad24 { part, saturates } => {
            let narrow = Type { bits: 24, ..ty };
            let product = (narrow.number(a) * narrow.number(b)) >> if part == Part::High { 16 } else { 0 };
            if saturates { ty.saturated(product + z) } else { (product + z) as u64 & mask }
        }
        IntegerOp::Sad => ((x - y).abs() + z) as u64 & mask,
        IntegerOp::Abs => x.unsigned_abs() as u64 & mask,
        // PTX leaves a division by zero unspecified, and cards give all ones.
        IntegerOp::Div => x.checked_div(y).unwrap_or(-1) as u64 & mask,
        IntegerOp::Rem => x.checked_rem(y).unwrap_or(-1) as u64 & mask,
        _ => bits::compute(op, ty, words),
    }
}
