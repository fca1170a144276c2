//! The header of one field, whose modulus is fixed at build time. It defines constants derived from the modulus as
//! macros, and then includes `clarith/field.inc`, which turns them into a type and its functions.

use clarith_arith::number::{BitTest, inverse, low_word, power_of_two as power};
use clarith_arith::{IBig, Prime, Type, Value, expr};

use super::error::HeaderError;
use super::names::check_name;
use super::{matrix, width};

/// An element of a field that multiplies in doubles is five digits, of eight bytes each.
const BYTES_IN_DOUBLES: usize = 40;

/// The value of a modulus written as an expression.
pub fn field_modulus(text: &str) -> Result<IBig, HeaderError> {
    let modulus = expr::modulus(text).map_err(|error| HeaderError(error.located("modulus", text).to_string()))?;
    expr::Structure::check_modulus(&modulus).map_err(HeaderError)?;
    Ok(modulus)
}

/// A field with an odd modulus.
#[derive(Clone)]
#[doc(hidden)]
pub struct Field {
    pub name: String,
    modulus: IBig,
    /// The width in bits of the integers that the field loads and stores.
    width: usize,
    may_use_doubles: bool,
}

#[doc(hidden)]
impl Field {
    pub fn new(name: &str, modulus: &IBig) -> Result<Self, HeaderError> {
        check_name("field", name)?;
        let has_room_for_doubles = modulus * 100_u32 < power(255) * 49_u32;
        let width = Type::holding(modulus).bits();
        Ok(Self { name: name.into(), modulus: modulus.clone(), width, may_use_doubles: has_room_for_doubles })
    }

    /// The same field, but never multiplying in doubles. Doubles are faster for a chain of products, and slower
    /// wherever there are sums too.
    pub fn in_limbs(self) -> Self {
        Self { may_use_doubles: false, ..self }
    }

    pub fn may_use_doubles(&self) -> bool {
        self.may_use_doubles && self.narrow().is_none()
    }

    /// A reduction on tensor cores may add a little more than the modulus, so the headroom must allow for that.
    pub fn may_use_tensor_cores(&self) -> bool {
        let headroom = self.headroom_for(&self.modulus);
        let has_slack = headroom >= 2 && self.headroom_for(&(&self.modulus + (&self.modulus >> 16))) == headroom;
        has_slack && matrix::WIDTHS.contains(&self.width) && self.narrow().is_none()
    }

    /// How many times `number` fits in the width, up to 8.
    fn headroom_for(&self, number: &IBig) -> u64 {
        low_word(&(power(self.width) / number).min(8.into()))
    }

    /// The same field at the least width that holds it, if that is less than its own.
    fn narrow(&self) -> Option<Self> {
        let width = self.modulus.bit_len().next_multiple_of(64).max(128);
        (width < self.width).then(|| Self {
            name: format!("{}_impl_narrow", self.name),
            width,
            ..self.clone().in_limbs()
        })
    }

    /// The prefixes of the identifiers that the header defines.
    pub(super) fn prefixes(&self) -> impl Iterator<Item = String> + use<> {
        [self.name.clone()].into_iter().chain(self.narrow().map(|narrow| narrow.name))
    }

    /// The widths of integer that the header includes.
    pub(super) fn widths(&self) -> impl Iterator<Item = usize> + use<> {
        self.narrow().map(|narrow| narrow.width).into_iter().chain([self.width])
    }

    /// The size of an element, in the build that makes it largest.
    pub fn bytes(&self) -> usize {
        match self.narrow() {
            Some(narrow) => narrow.bytes(),
            None if self.may_use_doubles => BYTES_IN_DOUBLES,
            None => self.width / 8,
        }
    }

    /// The number by which the device represents `residue`: itself, or its Montgomery form, as `field.inc` chooses.
    /// The field must have no narrow form.
    pub(super) fn representation(&self, residue: &IBig) -> IBig {
        let is_folded = self.modulus.bit_len() >= self.width - 1 && (1..1 << 63).contains(&self.fold_constant());
        if is_folded { residue.clone() } else { (residue << self.width) % &self.modulus }
    }

    /// How far the modulus is below the next power of two, or zero if that does not fit 64 bits.
    fn fold_constant(&self) -> u64 {
        u64::try_from(power(self.modulus.bit_len()) - &self.modulus).unwrap_or(0)
    }

    pub fn header(&self) -> String {
        let Self { name, modulus, .. } = self;
        let prime = Prime::new(modulus);
        let adicity = prime.as_ref().map(|it| format!("#define {name}_TWO_ADICITY {}\n", it.two_adicity));
        let definitions = String::from_iter(self.narrow().iter().chain([self]).map(|it| it.definition(prime.as_ref())));
        format!(
            "// Arithmetic modulo {modulus:#x}: the type {name}_t and its functions.
// Written by clarith. Limbs are least significant first.
#ifndef CLARITH_FIELD_{name}_H
#define CLARITH_FIELD_{name}_H

// Room for an element in any build. A host in C may read these, if it defines CLARITH_HOST.
#define {name}_BYTES {}
{}
#ifndef CLARITH_HOST
{}{definitions}#endif

#endif
",
            self.bytes(),
            adicity.unwrap_or_default(),
            String::from_iter(self.widths().map(width::include)),
        )
    }

    /// Constants, then the `#include` that turns them into functions.
    fn definition(&self, prime: Option<&Prime>) -> String {
        let (m, mut text) = (&self.modulus, format!("\n{}", self.constants()));
        text += &format!("#define CLARITH_FIELD_WIDTH {}\n", self.width);
        text += &match self.narrow() {
            Some(Self { name, width, .. }) => {
                format!(
                    "#define CLARITH_FIELD_NARROW(name) {name}_##name\n#define CLARITH_FIELD_NARROW_WIDTH {width}\n"
                )
            }
            None => self.constants_for_doubles(),
        };
        text += &format!("#define CLARITH_FIELD_HEADROOM {}\n", self.headroom_for(m));
        if self.may_use_tensor_cores() {
            text += &matrix::definition(m, self.width);
        }
        if let Some(prime) = prime {
            text += &format!("#define CLARITH_FIELD_TWO_ADICITY {}\n", prime.two_adicity);
            text +=
                &format!("#define CLARITH_FIELD_ROOT {}\n", limbs(&prime.root_of_unity(prime.two_adicity), self.width));
        }
        if self.width == Type::U256.bits() {
            let multiple = power(258) / m * m;
            text += &format!("#define CLARITH_FIELD_LANES_LESS {}\n", digits(&(power(261) - &multiple), 9, 29));
            text += &format!("#define CLARITH_FIELD_LANES_MORE {}\n", digits(&(3 * multiple + 1), 9, 29));
        }
        text + "#include \"clarith/field.inc\"\n"
    }

    fn constants(&self) -> String {
        let Self { name, modulus: m, width, .. } = self;
        let [modulus, r, r2] = [m.clone(), power(*width) % m, power(2 * width) % m].map(|it| limbs(&it, *width));
        let (negated_inverse, bits, fold_constant) =
            (power(64) - inverse(m, &power(64)), m.bit_len(), self.fold_constant());
        format!(
            "#define CLARITH_FIELD(name) {name}_##name
#define CLARITH_FIELD_MODULUS {modulus}
#define CLARITH_FIELD_R {r}
#define CLARITH_FIELD_R2 {r2}
#define CLARITH_FIELD_NEG_INV {negated_inverse:#x}ul
#define CLARITH_FIELD_BITS {bits}
#define CLARITH_FIELD_FOLD {fold_constant:#x}ul
"
        )
    }

    /// The constants of `field/doubles.inc`, if the field may multiply in doubles.
    fn constants_for_doubles(&self) -> String {
        let m = &self.modulus;
        if !self.may_use_doubles {
            return String::new();
        }
        let zero = (power(254) + m - IBig::ONE) / m * m;
        let [modulus, shift, zero] = [m, &inverse(&power(51), m), &zero].map(|it| digits(it, 5, 51));
        let negated_inverse = power(51) - inverse(m, &power(51));
        format!(
            "#define CLARITH_FIELD_DIGITS \\
    {modulus}, \\
    {shift}, \\
    {negated_inverse:#x}l
#define CLARITH_FIELD_ZERO_DIGITS \\
    {zero}
"
        )
    }
}

pub(super) fn limbs(number: &IBig, width: usize) -> String {
    let limbs = Value::new(Type::Big(width as u16), number.clone()).limbs();
    Vec::from_iter(limbs.iter().map(|limb| format!("{limb:#010x}u"))).join(", ")
}

fn digits(number: &IBig, count: usize, bits: usize) -> String {
    Vec::from_iter((0..count).map(|place| format!("{:#x}l", (number >> (bits * place)) % power(bits)))).join(", ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_matrix_needs_a_width_for_it_and_slack_in_the_headroom() {
        let has_matrix = |modulus: &&str| {
            Field::new("f", &field_modulus(modulus).unwrap()).unwrap().header().contains("CLARITH_FIELD_MATRIX")
        };
        let fit = ["bn254.p", "bls12_381.r", "bls12_377.p", "2^255 - 2^240 - 1", "2^254 + 1", "2^192 + 1"];
        assert!(fit.iter().all(has_matrix));
        let too_tight = ["p256.p", "curve25519.p", "2^255 + 1", "2^254 - 2^230 - 1", "2^253 - 1", "2^381 - 1"];
        let other_widths = ["2^192 - 1", "2^300 + 1", "2^400 + 1"];
        assert_eq!(too_tight.iter().chain(&other_widths).copied().find(has_matrix), None);
    }
}
