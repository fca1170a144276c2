//! The header of one field, whose modulus is fixed at build time. It defines constants derived from the modulus as
//! macros, and then includes `clarith/field.inc`, which turns them into a type and its functions.

use clarith_arith::number::{BitTest, inverse, low_word, power_of_two as power};
use clarith_arith::{IBig, Prime, Type, Value, expr};

use super::error::HeaderError;
use super::names::check_name;
use super::{matrix, width};

/// The one modulus of a word whose elements are not held in Montgomery's form.
const MERSENNE_31: u32 = (1 << 31) - 1;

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
}

#[doc(hidden)]
impl Field {
    pub fn new(name: &str, modulus: &IBig) -> Result<Self, HeaderError> {
        check_name("field", name)?;
        Ok(Self { name: name.into(), modulus: modulus.clone(), width: Type::holding(modulus).bits() })
    }

    /// The bits of the one word that holds an element, if the modulus is below 2^64.
    fn word_bits(&self) -> Option<usize> {
        Some(self.modulus.bit_len().next_multiple_of(32)).filter(|bits| *bits <= 64)
    }

    /// A reduction on tensor cores may add a little more than the modulus, so the headroom must allow for that.
    pub fn may_use_tensor_cores(&self) -> bool {
        let headroom = self.headroom_for(&self.modulus);
        let has_slack = headroom >= 2 && self.headroom_for(&(&self.modulus + (&self.modulus >> 16))) == headroom;
        has_slack && matrix::WIDTHS.contains(&self.width) && self.bytes() * 8 == self.width
    }

    /// How many times `number` fits in the width, up to 8.
    fn headroom_for(&self, number: &IBig) -> u64 {
        low_word(&(power(self.width) / number).min(8.into()))
    }

    /// The same field at the least width that holds it, if that is less than its own and more than a word.
    fn narrow(&self) -> Option<Self> {
        let width = self.modulus.bit_len().next_multiple_of(64).max(128);
        (width < self.width && self.word_bits().is_none()).then(|| Self {
            name: format!("{}_impl_narrow", self.name),
            width,
            ..self.clone()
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

    /// The size of an element.
    pub fn bytes(&self) -> usize {
        self.word_bits().unwrap_or_else(|| self.narrow().map_or(self.width, |narrow| narrow.width)) / 8
    }

    /// The number that an element holds for `residue`: itself, or its Montgomery form, as `field.inc` chooses.
    pub(super) fn representation(&self, residue: &IBig) -> Value {
        let bits = 8 * self.bytes();
        let is_plain = match self.word_bits() {
            Some(_) => self.modulus == MERSENNE_31.into(),
            None => self.modulus.bit_len() >= bits - 1 && (1..1 << 63).contains(&self.fold_constant()),
        };
        let ty = Type::integer(bits, false).filter(|_| bits <= 64).unwrap_or(Type::Big(bits as u16));
        Value::new(ty, if is_plain { residue.clone() } else { (residue << bits) % &self.modulus })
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

// The size of an element. A host in C may read these, if it defines CLARITH_HOST.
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
            None => self.constants_for_one_word().unwrap_or_default(),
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
        if self.width == Type::U256.bits() && self.word_bits().is_none() {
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

    /// The constants of `field/one_word.inc`.
    fn constants_for_one_word(&self) -> Option<String> {
        let (m, bits) = (&self.modulus, self.word_bits()?);
        let one = self.representation(&IBig::ONE);
        let weight = |place: usize| initialiser(&self.representation(&((one.number() << place) % m)));
        let weights = Vec::from_iter((0..self.width).step_by(bits).map(weight)).join(", ");
        Some(format!(
            "#define CLARITH_FIELD_WORD {m:#x}ul
#define CLARITH_FIELD_WORD_ONE {}
#define CLARITH_FIELD_WEIGHTS {weights}
",
            initialiser(&one)
        ))
    }
}

/// What goes between the braces of an element that holds this number.
pub fn initialiser(held: &Value) -> String {
    match held.ty {
        Type::Uint => format!("{:#x}u", held.word()),
        Type::Ulong => format!("{:#x}ul", held.word()),
        ty => limbs(&held.number(), ty.bits()),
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
