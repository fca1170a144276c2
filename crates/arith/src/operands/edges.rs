//! The values at which a type's behaviour changes, simplest first.

use crate::number::{ones, power_of_two, residue, wrapped};
use crate::ops::Aim;
use crate::{Claim, IBig};

/// Of an integer with `width` bits, signed or not.
pub fn integer(width: usize) -> Vec<IBig> {
    let top = power_of_two(width - 1);
    let mut values = Vec::from([0, 1, 2, 3, -1, -2, -3].map(IBig::from));
    values.extend([0, -1, 1].map(|step| &top + step));
    let boundaries = match width {
        ..=64 => vec![4, 7, 8, 15, 16, 23, 24, 31, 32],
        _ => (32..width).step_by(32 * width.div_ceil(512)).collect(),
    };
    for bit in boundaries.into_iter().filter(|&bit| bit < width) {
        values.extend([power_of_two(bit), ones(bit), !ones(bit)]);
    }
    let alternating: IBig = ones(width) / 3;
    values.extend([alternating.clone(), !alternating]);
    values.into_iter().map(|value| wrapped(value, width)).collect()
}

/// Where arithmetic modulo `modulus` wraps.
pub fn modular(modulus: &IBig) -> [IBig; 4] {
    let half = modulus >> 1;
    [modulus - 1, modulus - 2, half.clone(), half + 1]
}

/// Exponents around the order of the field's group, and 1, -1, 2 and -2 in Montgomery's form, where the claim has those.
pub fn of_field(claim: &Claim) -> Vec<IBig> {
    let (Some(modulus), mut values) = (&claim.contract.modulus, Vec::new()) else {
        return Vec::new();
    };
    if claim.formula.operations().any(|(operation, _)| operation.aim == Aim::Power) {
        values.extend(modular(modulus).into_iter().chain([modulus.clone(), modulus * 2 - 2]));
    }
    if claim.contract.montgomery || claim.formula.operations().any(|(it, _)| it.montgomery_operands > 0) {
        values
            .extend([1, -1, 2, -2].map(|element| residue(&(IBig::from(element) << claim.formula.ty.bits()), modulus)));
    }
    values
}
