//! The well-known primes that users may write by name, such as `bn254.p`.

use std::sync::LazyLock;

use crate::number::BitTest;
use crate::{IBig, Type};

/// Primes and group orders of common curves, from SEC 2, FIPS 186, EIP-196, the BLS12-381
/// specification, Zexe, RFC 7748, RFC 8032 and Zcash's protocol; then the small primes of proof systems.
pub static CONSTANTS: LazyLock<[(&str, IBig); 18]> = LazyLock::new(|| {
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
        ("pallas.p", "40000000_00000000_00000000_00000000_224698fc_094cf91b_992d30ed_00000001"),
        ("vesta.p", "40000000_00000000_00000000_00000000_224698fc_0994a8dd_8c46eb21_00000001"),
        ("goldilocks.p", "ffffffff_00000001"),
        ("babybear.p", "78000001"),
        ("koalabear.p", "7f000001"),
        ("m31.p", "7fffffff"),
    ];
    table.map(|(name, digits)| (name, IBig::from_str_radix(digits, 16).expect("hex digits")))
});

pub(crate) fn constant_names() -> impl Iterator<Item = &'static str> {
    CONSTANTS.iter().map(|(name, _)| *name)
}

pub fn constants_fitting(ty: Type) -> impl Iterator<Item = &'static (&'static str, IBig)> {
    CONSTANTS.iter().filter(move |(_, value)| value.bit_len() <= ty.bits())
}

/// The name of a number that is known to be a modulus, if it is one of the constants.
pub fn modulus_name(modulus: &IBig) -> Option<&'static str> {
    CONSTANTS.iter().find(|(_, value)| value == modulus).map(|(name, _)| *name)
}

/// The name to show for a number, if it is one of the large constants.
pub fn constant_name(number: &IBig) -> Option<&'static str> {
    // A number of one word may equal one of the small primes by chance.
    modulus_name(number).filter(|_| number.bit_len() > 64)
}
