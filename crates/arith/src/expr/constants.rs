//! Named constants, and the exact values of expressions without operands. A modulus of
//! `2^256 - 189` is meant, and one of `2^521 - 1` must be refused, not cut down to another number.

use std::sync::LazyLock;

use clarith_text::SourceError;

use super::{Formula, Node, Scope, Term};
use crate::number::{BitTest, UnsignedAbs};
use crate::ops::{Answer, Undefined};
use crate::{IBig, Tuple, Type, Value};

/// Primes and group orders of common curves, from SEC 2, FIPS 186, EIP-196, the BLS12-381
/// specification, Zexe, RFC 7748 and RFC 8032; then the small primes of proof systems.
pub static CONSTANTS: LazyLock<[(&str, IBig); 15]> = LazyLock::new(|| {
    let table = [
        ("secp256k1.p", "ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_fffffffe_fffffc2f"),
        ("secp256k1.n", "ffffffff_ffffffff_ffffffff_fffffffe_baaedce6_af48a03b_bfd25e8c_d0364141"),
        ("p256.p", "ffffffff_00000001_00000000_00000000_00000000_ffffffff_ffffffff_ffffffff"),
        ("p256.n", "ffffffff_00000000_ffffffff_ffffffff_bce6faad_a7179e84_f3b9cac2_fc632551"),
        ("bn254.p", "30644e72_e131a029_b85045b6_8181585d_97816a91_6871ca8d_3c208c16_d87cfd47"),
        ("bn254.r", "30644e72_e131a029_b85045b6_8181585d_2833e848_79b97091_43e1f593_f0000001"),
        ("bls12_381.r", "73eda753_299d7d48_3339d808_09a1d805_53bda402_fffe5bfe_ffffffff_00000001"),
        ("curve25519.p", "7fffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffed"),
        (
            "bls12_381.p",
            "1a0111ea397fe69a4b1ba7b6434bacd764774b84f38512bf6730d2a0f6b0f6241eabfffeb153ffffb9feffffffffaaab",
        ),
        (
            "bls12_377.p",
            "01ae3a4617c510eac63b05c06ca1493b1a22d9f300f5138f1ef3622fba094800170b5d44300000008508c00000000001",
        ),
        ("bls12_377.r", "12ab655e_9a2ca556_60b44d1e_5c37b001_59aa76fe_d0000001_0a118000_00000001"),
        ("ed25519.n", "10000000_00000000_00000000_00000000_14def9de_a2f79cd6_5812631a_5cf5d3ed"),
        ("goldilocks.p", "ffffffff_00000001"),
        ("babybear.p", "78000001"),
        ("m31.p", "7fffffff"),
    ];
    table.map(|(name, digits)| (name, IBig::from_str_radix(digits, 16).expect("hex digits")))
});

pub fn constant_names() -> impl Iterator<Item = &'static str> {
    CONSTANTS.iter().map(|(name, _)| *name)
}

pub fn constants_fitting(ty: Type) -> impl Iterator<Item = &'static (&'static str, IBig)> {
    CONSTANTS.iter().filter(move |(_, value)| value.bit_len() <= ty.bits())
}

pub fn constant_name(number: &IBig) -> Option<&'static str> {
    // A word may well be one of the small primes by chance.
    CONSTANTS.iter().find(|(_, value)| value == number && value.bit_len() > 64).map(|(name, _)| *name)
}

/// The exact value of an expression without variables, which must fit its type.
pub fn constant(text: &str, ty: Type) -> Result<Value, SourceError> {
    let at = |read_at| Formula::parse(text, &Scope::new(read_at))?.root.exact_value(ty);
    // The steps of `2^32 - 5` do not fit the `uint` that holds its value.
    at(ty).or_else(|mistake| at(Type::U256).ok().filter(|_| !ty.is_float()).ok_or(mistake))
}

/// A modulus for the library. It is read as `u256` if it fits that.
pub fn modulus(text: &str) -> Result<IBig, SourceError> {
    let widest = Type::library_widths().next_back().unwrap_or(Type::U256);
    constant(text, Type::U256).or_else(|_| constant(text, widest)).map(|modulus| modulus.number())
}

/// The exact value on unbounded integers, where `m` is any `modulus`.
pub fn unbounded_constant(text: &str, modulus: Option<&IBig>) -> Result<IBig, SourceError> {
    let variables = modulus.iter().map(|&modulus| ("m".into(), Value::new(Type::Unbounded, modulus.clone()))).collect();
    let formula = Formula::parse(text, &Scope { is_exact: true, variables, ..Scope::new(Type::Unbounded) })?;
    formula.value().map(|answer| answer.value.number()).map_err(|why| SourceError::new(0..text.len(), why.to_string()))
}

impl Node {
    /// The value of a node without operands, if it fits `ty`.
    pub(super) fn exact_value(&self, ty: Type) -> Result<Value, SourceError> {
        let number = self.without_wrapping(ty)?.number();
        Some(Value::new(ty, number.clone())).filter(|value| value.number() == number).ok_or_else(|| self.too_large(ty))
    }

    /// For a scalar or an exponent, which must not wrap: whether it is negative, and its magnitude.
    pub(super) fn sign_and_size(self) -> Result<(bool, Self), SourceError> {
        if !matches!(self.term, Term::Apply(..)) || matches!(self.ty, Type::Limbs(_)) {
            return Ok((false, self));
        }
        let number = self.without_wrapping(self.ty)?.number();
        match number < crate::IBig::ZERO {
            _ if (&number).unsigned_abs().bit_len() > self.ty.bits() => Err(self.too_large(self.ty)),
            true => Ok((true, Self::constant(Value::new(self.ty, -number), self.span))),
            false => Ok((false, self)),
        }
    }

    fn too_large(&self, ty: Type) -> SourceError {
        SourceError::new(self.span.clone(), format!("this does not fit in {} bits", ty.bits()))
    }

    fn without_wrapping(&self, ty: Type) -> Result<Value, SourceError> {
        let answer = match &self.uncast().term {
            Term::Apply(operation, nodes) if !operation.ty.is_native() => {
                let values = nodes.iter().map(|node| node.without_wrapping(ty)).collect::<Result<Vec<_>, _>>()?;
                let overflows = |value: &Value| value.number().unsigned_abs().bit_len() > operation.ty.bits();
                match (operation.without_wrapping(), values.iter().position(overflows)) {
                    (None, Some(at)) => return Err(nodes[at].too_large(ty)),
                    (unbounded, _) => unbounded.unwrap_or(*operation).answer(&values, false),
                }
            }
            _ => self.answer(&Tuple::new(), false),
        };
        match answer {
            Ok(Answer { value, .. }) => Ok(value),
            Err(Undefined::TooLarge | Undefined::Negative) => Err(self.too_large(ty)),
            Err(why) => Err(SourceError::new(self.span.clone(), why.to_string())),
        }
    }
}
