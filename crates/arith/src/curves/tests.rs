use ark_ec::{AffineRepr, CurveGroup};
use ark_ff::{BigInteger, Field, PrimeField};

use super::*;
use crate::operands::Random;
use crate::{IBig, UBig};

fn from_ark<A: AffineRepr<BaseField: PrimeField>>(point: A, curve: &Curve) -> Point {
    let number = |element: A::BaseField| IBig::from(UBig::from_le_bytes(&element.into_bigint().to_bytes_le()));
    point.xy().map_or(curve.identity(), |(x, y)| Point::At(number(x), number(y)))
}

fn agrees_with<A: AffineRepr<BaseField: PrimeField>>(name: &str) {
    let (curve, mut random) = (Curve::parse(name).unwrap(), Random::new(1, name));
    assert_eq!(curve.order.as_sign_words().1, A::ScalarField::characteristic());
    let scalars =
        [IBig::ZERO, IBig::ONE, 2.into(), &curve.order - 1, &curve.order + 2, random.bits(256), random.patterned(256)];
    let multiples = scalars.map(|scalar| {
        let theirs = A::generator().mul_bigint(scalar.as_sign_words().1).into_affine();
        assert_eq!(curve.multiply(&curve.generator, &scalar), from_ark(theirs, curve), "{scalar} G on {name}");
        theirs
    });
    for (left, right) in multiples.iter().flat_map(|&left| multiples.map(|right| (left, right))) {
        let [ours, other] = [left, right].map(|point| from_ark(point, curve));
        assert!(curve.has(&ours));
        assert_eq!(curve.add(&ours, &other), from_ark((left + right).into_affine(), curve));
        assert_eq!(curve.add(&ours, &curve.negate(&other)), from_ark((left - right).into_affine(), curve));
    }
}

#[test]
fn the_law_agrees_with_arkworks() {
    agrees_with::<ark_secp256k1::Affine>("secp256k1");
    agrees_with::<ark_secp256r1::Affine>("p256");
    agrees_with::<ark_bn254::G1Affine>("bn254");
    agrees_with::<ark_bls12_381::G1Affine>("bls12_381");
    agrees_with::<ark_bls12_377::G1Affine>("bls12_377");
    agrees_with::<ark_ed25519::EdwardsAffine>("ed25519");
    agrees_with::<ark_pallas::Affine>("pallas");
    agrees_with::<ark_vesta::Affine>("vesta");
    agrees_with::<ark_grumpkin::Affine>("grumpkin");
}

#[test]
fn published_multiples_of_the_generators_are_right() {
    let hex = |digits| IBig::from_str_radix(digits, 16).unwrap();
    let rows = [
        // BIP 340's first vector.
        ("secp256k1", "3", "f9308a019258c31049344f85f89d5229b531c845836f99b08601f113bce036f9"),
        // RFC 6979, A.2.5.
        (
            "p256",
            "c9afa9d845ba75166b5c215767b1d6934e50c3db36e89b127b8a622b120f6721",
            "60fed4ba255a9d31c961eb74c6356d68c049b8923b61fa6ce669622e60f29fb6",
        ),
        // Ethereum's tests of EIP-196.
        ("bn254", "2", "030644e72e131a029b85045b68181585d97816a916871ca8d3c208c16d87cfd3"),
    ];
    for (name, scalar, x) in rows {
        let curve = Curve::parse(name).unwrap();
        assert!(
            matches!(curve.multiply(&curve.generator, &hex(scalar)), Point::At(ours, _) if ours == hex(x)),
            "{name}"
        );
    }
}

#[test]
fn every_form_gives_its_point_back_in_any_scaling() {
    use Coordinates::*;
    for curve in &*CURVES {
        let forms = [Affine, Jacobian, Projective, Xyzz, Extended].into_iter().filter(|form| form.suits(curve));
        for (form, point) in forms.flat_map(|form| [(form, curve.identity()), (form, curve.generator.clone())]) {
            let mut coordinates = form.of(&point, &0xbeef.into(), curve);
            assert_eq!(form.point(&coordinates, curve).as_ref(), Some(&point), "{form} on {}", curve.name);
            *coordinates.last_mut().unwrap() += 1;
            assert!(form.point(&coordinates, curve) != Some(point.clone()) || point == Point::Infinity);
        }
    }
}

#[test]
fn the_shortcuts_to_hard_points_stay_in_the_subgroup() {
    for curve in &*CURVES {
        let Point::At(x, y) = curve.generator.clone() else { panic!() };
        let sibling = curve.cube_root_of_one().map(|root| Point::At(curve.reduced(x * root), y));
        for point in (0..8).filter_map(|x| curve.point_at(x.into())).chain(sibling) {
            let last = curve.multiply(&point, &(&curve.order - 1));
            assert!(curve.has(&point) && curve.add(&last, &point) == curve.identity(), "{}", curve.name);
        }
    }
}

#[test]
fn points_of_p256_share_their_y_with_others() {
    let curve = Curve::parse("p256").unwrap();
    let with_same_y = |point: Point| {
        let [x, y] = point.coordinates();
        Some(Point::At(curve.other_x_with_same_y(&x).filter(|other| *other != x)?, y))
    };
    let others = Vec::from_iter((0..32).filter_map(|x| curve.point_at(x.into())).filter_map(with_same_y));
    assert!(others.len() > 2 && others.iter().all(|point| curve.has(point)));
}
