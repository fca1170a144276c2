//! The expression language of the calculator, `--as`, `--where` and `--modulus`.
//!
//! Text becomes tokens, then an untyped syntax tree, then a [`Formula`] of operations from the
//! table. The host evaluates a formula here; [`crate::calc`] does so on a device.

mod condition;
mod exact;
mod formula;
mod parser;
mod tokens;
mod typing;

pub use condition::Condition;
pub use formula::{Formula, Node, Term};
pub use parser::{MAX_DEPTH, MAX_LENGTH};
pub use typing::Scope;

use clarith_text::Mistake;

use crate::value::{Bits, Type};

/// Primes and group orders of common curves, from SEC 2, FIPS 186, EIP-196, the BLS12-381
/// specification and RFC 7748.
#[rustfmt::skip]
pub const CONSTANTS: [(&str, Bits); 8] = ruint::uint!([
    ("secp256k1.p", 0xffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_fffffffe_fffffc2f_U256),
    ("secp256k1.n", 0xffffffff_ffffffff_ffffffff_fffffffe_baaedce6_af48a03b_bfd25e8c_d0364141_U256),
    ("p256.p", 0xffffffff_00000001_00000000_00000000_00000000_ffffffff_ffffffff_ffffffff_U256),
    ("p256.n", 0xffffffff_00000000_ffffffff_ffffffff_bce6faad_a7179e84_f3b9cac2_fc632551_U256),
    ("bn254.p", 0x30644e72_e131a029_b85045b6_8181585d_97816a91_6871ca8d_3c208c16_d87cfd47_U256),
    ("bn254.r", 0x30644e72_e131a029_b85045b6_8181585d_2833e848_79b97091_43e1f593_f0000001_U256),
    ("bls12_381.r", 0x73eda753_299d7d48_3339d808_09a1d805_53bda402_fffe5bfe_ffffffff_00000001_U256),
    ("curve25519.p", 0x7fffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffed_U256),
]);

pub fn constant_name(bits: Bits) -> Option<&'static str> {
    CONSTANTS.iter().find(|(_, value)| *value == bits).map(|(name, _)| *name)
}

/// The exact value of an expression without variables, which must fit its type.
pub fn constant(text: &str, ty: Type) -> Result<Bits, Mistake> {
    Ok(Formula::parse(text, &Scope::new(ty))?.root.constant()?.low())
}

#[cfg(test)]
mod tests;
