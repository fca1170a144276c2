//! Edge values of integers: the numbers at which arithmetic changes its behaviour. Lists have the simplest first.

use crate::number::{BitTest, ones, power_of_two, residue, wrapped};
use crate::ops::Strategy;
use crate::prime::Prime;
use crate::{IBig, Name, Spec};

/// The edge values of an integer with `width` bits, signed or not.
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

/// The least composite numbers that pass Miller and Rabin's test to each usual set of bases (OEIS A014233, and Jaeschke's
/// for the bases 31 and 73, for 2, 7 and 61, and for 2, 13, 23 and 1662803).
pub const STRONG_PSEUDOPRIMES: [u64; 11] = [
    2_047,
    1_373_653,
    9_080_191,
    25_326_001,
    3_215_031_751,
    4_759_123_141,
    1_122_004_669_633,
    2_152_302_898_747,
    3_474_749_660_383,
    341_550_071_728_321,
    3_825_123_056_546_413_051,
];

/// The large prime factors of Sinclair's bases for 64 bits. A test must not call a number composite because it divides a base.
pub const FACTORS_OF_BASES: [u64; 4] = [73, 193, 407_521, 299_210_837];

/// Products n (2 n - 1) of numbers with no small factor. Where both are prime and n is 3 modulo 4, the product passes Miller
/// and Rabin's test to a quarter of all bases, which is the most that a composite number can.
pub fn likely_pseudoprimes(width: usize) -> impl Iterator<Item = IBig> {
    const COUNT: usize = 2048;
    let is_rough =
        |number: u64| (3..256).step_by(2).take_while(|it| it * it <= number).all(|it| !number.is_multiple_of(it));
    let factors = (3_u64..).step_by(2).filter(move |&it| is_rough(it) && is_rough(2 * it - 1));
    factors.map(|it| IBig::from(it * (2 * it - 1))).take_while(move |it| it.bit_len() <= width).take(COUNT)
}

/// Numbers that matter to a function of digits or of text, which no bit pattern gives: the powers of the usual bases with
/// their neighbours, and strings in which one character differs from the rest.
pub fn digits_and_text(width: usize) -> impl Iterator<Item = IBig> {
    let powers = [10, 3, 5, 7, 26, 36, 58, 62, 85].into_iter().flat_map(move |base: u8| {
        std::iter::successors(Some(IBig::from(base)), move |power| Some(power * base))
            .take_while(move |it| it.bit_len() <= width)
    });
    let bytes = width / 8;
    let strings = b"1aA".iter().flat_map(move |&filler| {
        let characters = (0..bytes).flat_map(|at| (0x1f..=0x80_u8).map(move |character| (at, character)));
        characters.map(move |(at, character)| {
            (ones(8 * bytes) / 0xff_u8 * filler) ^ (IBig::from(filler ^ character) << (8 * at))
        })
    });
    powers.flat_map(|power| [-1, 0, 1].map(|step| &power + step)).chain(strings)
}

/// The residues at which adding 1 or 2, or doubling, wraps around `modulus`.
pub fn modular(modulus: &IBig) -> [IBig; 4] {
    let half = modulus >> 1;
    [modulus - 1, modulus - 2, half.clone(), half + 1]
}

/// The edge values that a modulus adds. A power gets exponents around the order of the multiplicative group, and
/// Montgomery arithmetic gets the forms of 1, -1, 2 and -2.
pub fn of_field(spec: &Spec) -> Vec<IBig> {
    let (Some(modulus), mut values) = (&spec.contract.modulus, Vec::new()) else {
        return Vec::new();
    };
    if spec.formula.operations().any(|(operation, _)| operation.strategy == Strategy::Power) {
        values.extend(modular(modulus).into_iter().chain([modulus.clone(), modulus * 2 - 2]));
    }
    if spec.contract.montgomery || spec.formula.operations().any(|(it, _)| it.montgomery_operands > 0) {
        values.extend([1, -1, 2, -2].map(|element| residue(&(IBig::from(element) << spec.formula.ty.bits()), modulus)));
    }
    values
}

/// The operands whose squares are nearest to a multiple of a one-word prime, for a modular formula of one operand.
///
/// A quotient that is estimated in floating point is off by one only near such a multiple. A product reaches each of
/// those residues with many pairs of factors, but a square with two operands at most, so all of them are listed.
#[derive(Clone)]
pub struct SquareRoots {
    prime: IBig,
}

impl SquareRoots {
    const GREATEST_DISTANCE: i32 = 256;

    pub fn of(spec: &Spec) -> Option<Self> {
        let prime = spec.contract.modulus.clone().filter(|it| it.bit_len() <= 64 && Prime::new(it).is_some())?;
        let operands = spec.signature.inputs.iter().filter(|input| input.name != Name::M).count();
        (operands == 1 && spec.contract.points.is_none()).then_some(Self { prime })
    }

    pub fn roots(&self) -> impl Iterator<Item = IBig> {
        let squares = (1..=Self::GREATEST_DISTANCE).flat_map(|it| [it, -it]).map(|it| residue(&it.into(), &self.prime));
        let roots = squares.filter_map(|square| Prime::assumed(&self.prime).square_root(&square));
        roots.flat_map(|root| [residue(&-&root, &self.prime), root])
    }
}
