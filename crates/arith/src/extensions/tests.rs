use p3_baby_bear::BabyBear;
use p3_field::extension::{BinomialExtensionField, Complex, CubicTrinomialExtensionField};
use p3_field::{ExtensionField, Field, PrimeField64, TwoAdicField};
use p3_goldilocks::Goldilocks;
use p3_koala_bear::KoalaBear;
use p3_mersenne_31::{Mersenne31, QM31};

use super::*;
use crate::operands::Random;

fn agrees_with<F: PrimeField64, E: ExtensionField<F>>(name: &str) {
    let (field, mut random) = (Extension::parse(name).unwrap(), Random::new(1, name));
    assert_eq!((field.prime, field.degree()), (F::ORDER_U64, E::DIMENSION));
    let theirs = |element: &Element| E::from_basis_coefficients_fn(|at| F::from_u64(element[at]));
    for _ in 0..50 {
        let [a, b] = [random.patterned(512), random.bits(512)].map(|number| field.unpacked(&number));
        let (x, y) = (theirs(&a), theirs(&b));
        let ours = [field.add(&a, &b), field.sub(&a, &b), field.mul(&a, &b), field.inverse(&b), field.frobenius(&a)];
        assert_eq!(ours.each_ref().map(theirs), [x + y, x - y, x * y, y.inverse(), x.exp_u64(F::ORDER_U64)], "{name}");
    }
}

#[test]
fn each_named_extension_agrees_with_plonky3() {
    agrees_with::<BabyBear, BinomialExtensionField<BabyBear, 4>>("babybear4");
    agrees_with::<BabyBear, BinomialExtensionField<BabyBear, 5>>("babybear5");
    agrees_with::<BabyBear, BinomialExtensionField<BabyBear, 8>>("babybear8");
    agrees_with::<KoalaBear, BinomialExtensionField<KoalaBear, 4>>("koalabear4");
    agrees_with::<KoalaBear, BinomialExtensionField<KoalaBear, 8>>("koalabear8");
    agrees_with::<Mersenne31, Complex<Mersenne31>>("cm31");
    agrees_with::<Mersenne31, QM31>("qm31");
    agrees_with::<Mersenne31, BinomialExtensionField<Mersenne31, 3>>("m31_3");
    agrees_with::<Goldilocks, BinomialExtensionField<Goldilocks, 2>>("goldilocks2");
    agrees_with::<Goldilocks, CubicTrinomialExtensionField<Goldilocks>>("goldilocks3");
    agrees_with::<Goldilocks, BinomialExtensionField<Goldilocks, 5>>("goldilocks5");
}

#[test]
fn the_roots_of_unity_of_the_prime_fields_are_plonky3s() {
    fn agrees<F: PrimeField64 + TwoAdicField + Field>() {
        let modulus = IBig::from(F::ORDER_U64);
        let prime = Prime::new(&modulus).unwrap();
        assert_eq!(prime.two_adicity, F::TWO_ADICITY);
        for bits in 0..=F::TWO_ADICITY {
            assert_eq!(prime.root_of_unity(bits), F::two_adic_generator(bits).as_canonical_u64().into());
        }
    }
    agrees::<BabyBear>();
    agrees::<KoalaBear>();
    agrees::<Goldilocks>();
}

#[test]
fn a_polynomial_is_taken_exactly_when_it_is_irreducible() {
    // By Gauss's formula, so many monic polynomials of degree 2, 3 and 4 are irreducible modulo 5.
    for (degree, irreducible) in [(2, 10), (3, 40), (4, 150)] {
        let is_taken = |count: &u32| {
            let terms = String::from_iter((0..degree).map(|at| format!(" + {} * x^{at}", count / 5_u32.pow(at) % 5)));
            Extension::parse(&format!("extension(5, x^{degree}{terms})")).is_ok()
        };
        assert_eq!((0..5_u32.pow(degree)).filter(is_taken).count(), irreducible);
    }
}

#[test]
fn each_root_of_unity_has_its_order_and_extends_those_of_the_base_field() {
    for text in NAMED.map(|(name, _)| name).into_iter().chain(["extension(3, x^2 + 1)", "extension(17, x^8 - 3)"]) {
        let field = Extension::parse(text).unwrap();
        let (adicity, prime) = (field.two_adicity(), IBig::from(field.prime));
        let (root, base) = (field.root_of_unity(adicity), Prime::assumed(&prime));
        assert_eq!(field.pow(&root, &power_of_two(adicity - 1)), field.constant(&IBig::NEG_ONE), "{text}");
        assert_eq!(field.root_of_unity(base.two_adicity), field.constant(&base.root_of_unity(base.two_adicity)));
        assert_eq!(field.mul(&root, &field.inverse(&root)), field.basis(0));
    }
}

#[test]
fn what_makes_no_field_is_refused_with_the_reason() {
    let table = [
        ("babybear3", "the extensions are babybear4"),
        ("extension(babybear.p)", "write extension("),
        ("extension(babybear.p, x^4 - 4)", "reducible"),
        ("extension(m31.p, i^2 + 1, u^2 + 1)", "reducible"),
        ("extension(2^32, x^2 + 1)", "needs an odd prime"),
        ("extension(2^32 + 1, x^2 - 3)", "needs an odd prime"),
        ("extension(1, x^2 - 3)", "needs an odd prime"),
        ("extension(bn254.p, x^2 + 1)", "between 2 and 2^64"),
        ("extension(m31.p, 2 * x^2 + 1)", "leading coefficient"),
        ("extension(m31.p, x + 1)", "degree of 2 or more"),
        ("extension(m31.p, x^2 + y)", "second new variable"),
        ("extension(m31.p, x^1000000000000 + 1)", "at most 8"),
        ("extension(m31.p, i^2 + 1, u^5 - i)", "at most 8"),
        ("extension(m31.p, x^2 / 3)", "only +, -, * and ^"),
    ];
    for (text, reason) in table {
        let refusal = Extension::parse(text).unwrap_err();
        assert!(refusal.contains(reason), "{text}: {refusal}");
    }
}
