//! The curves, from SEC 2, FIPS 186, EIP-196, the BLS12-381 specification, Zexe, RFC 8032, Zcash's protocol and Aztec's.

use std::sync::LazyLock;

use super::parameters::{self, is_whole_group};
use super::{Curve, Encoding, Equation, Point};
use crate::IBig;
use crate::constants::CONSTANTS;

fn hex(digits: &str) -> IBig {
    IBig::from_str_radix(digits, 16).expect("hex digits")
}

fn curve(
    name: &'static str,
    encoding: Encoding,
    [prime, order]: [&str; 2],
    equation: Equation,
    [x, y]: [&str; 2],
) -> Curve {
    let constant = |name: &str| CONSTANTS.iter().find(|it| it.0 == name).expect("a constant's name").1.clone();
    let (prime, order) = (constant(prime), constant(order));
    let (generator, is_whole_group) = (Point::At(hex(x), hex(y)), is_whole_group(&prime, &order));
    Curve { name, definition: name, prime, equation, generator, order, is_whole_group, encoding }
}

fn weierstrass(a: i8, b: &str) -> Equation {
    Equation::Weierstrass { a: a.into(), b: hex(b) }
}

#[rustfmt::skip]
pub static CURVES: LazyLock<[Curve; 9]> = LazyLock::new(|| [
    curve("secp256k1", Encoding::Sec1, ["secp256k1.p", "secp256k1.n"], weierstrass(0, "7"), [
        "79be667ef9dcbbac55a06295ce870b07029bfcdb2dce28d959f2815b16f81798",
        "483ada7726a3c4655da4fbfc0e1108a8fd17b448a68554199c47d08ffb10d4b8",
    ]),
    curve("p256", Encoding::Sec1, ["p256.p", "p256.n"], weierstrass(-3, "5ac635d8aa3a93e7b3ebbd55769886bc651d06b0cc53b0f63bce3c3e27d2604b"), [
        "6b17d1f2e12c4247f8bce6e563a440f277037d812deb33a0f4a13945d898c296",
        "4fe342e2fe1a7f9b8ee7eb4a7c0f9e162bce33576b315ececbb6406837bf51f5",
    ]),
    curve("bn254", Encoding::Arkworks, ["bn254.p", "bn254.r"], weierstrass(0, "3"), ["1", "2"]),
    curve("bls12_381", Encoding::Zcash, ["bls12_381.p", "bls12_381.r"], weierstrass(0, "4"), [
        "17f1d3a73197d7942695638c4fa9ac0fc3688c4f9774b905a14e3a3f171bac586c55e83ff97a1aeffb3af00adb22c6bb",
        "08b3f481e3aaa0f1a09e30ed741d8ae4fcf5e095d5d00af600db18cb2c04b3edd03cc744a2888ae40caa232946c5e7e1",
    ]),
    curve("bls12_377", Encoding::Arkworks, ["bls12_377.p", "bls12_377.r"], weierstrass(0, "1"), [
        "008848defe740a67c8fc6225bf87ff5485951e2caa9d41bb188282c8bd37cb5cd5481512ffcd394eeab9b16eb21be9ef",
        "01914a69c5102eff1f674f5d30afeec4bd7fb348ca3e52d96d182ad44fb82305c2fe3d3634a9591afd82de55559c8ea6",
    ]),
    curve("ed25519", Encoding::Rfc8032, ["curve25519.p", "ed25519.n"],
        Equation::Edwards { d: hex("52036cee2b6ffe738cc740797779e89800700a4d4141d8ab75eb4dca135978a3") }, [
        "216936d3cd6e53fec0a4e231fdd6dc5c692cc7609525a7b2c9562d608f25d51a",
        "6666666666666666666666666666666666666666666666666666666666666658",
    ]),
    curve("pallas", Encoding::Pasta, ["pallas.p", "vesta.p"], weierstrass(0, "5"), [
        "40000000000000000000000000000000224698fc094cf91b992d30ed00000000", "2",
    ]),
    curve("vesta", Encoding::Pasta, ["vesta.p", "pallas.p"], weierstrass(0, "5"), [
        "40000000000000000000000000000000224698fc0994a8dd8c46eb2100000000", "2",
    ]),
    curve("grumpkin", Encoding::Arkworks, ["bn254.r", "bn254.p"], weierstrass(0, "30644e72e131a029b85045b68181585d2833e84879b9709143e1f593effffff0"), [
        "1", "2cf135e7506a45d632d270d45f1181294833fc48d823f272c",
    ]),
]);

impl Curve {
    /// The curve with a name, or with parameters as in `weierstrass(p, a, b, x, y, n)`.
    pub fn parse(text: &str) -> Result<&'static Self, String> {
        if text.contains('(') {
            return parameters::curve(text);
        }
        let wanted = text.trim().replace('-', "_");
        let names = || Vec::from_iter(CURVES.iter().map(|curve| curve.name)).join(", ");
        let found = CURVES.iter().find(|curve| curve.name.eq_ignore_ascii_case(&wanted));
        found.ok_or_else(|| format!("the curves are {}, and any {}", names(), parameters::USAGE))
    }
}
