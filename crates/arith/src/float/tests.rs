use rustc_apfloat::ieee::{Double, Half, Single};
use rustc_apfloat::{Float, FloatConvert, Round};

use super::*;
use crate::operands::{Random, hard_fma};
use crate::{Value, ops};

#[test]
fn rounding_agrees_with_llvms_software_floats() {
    let mut random = Random::new(1, "rounding");
    let modes = [
        (Rounding::NearestEven, Round::NearestTiesToEven),
        (Rounding::TowardZero, Round::TowardZero),
        (Rounding::Up, Round::TowardPositive),
        (Rounding::Down, Round::TowardNegative),
        (Rounding::NearestAway, Round::NearestTiesToAway),
    ];
    for _ in 0..20_000 {
        let value = (random.word() as i64 >> random.below(64)) as f64 * two_to(random.between(-220, 100));
        let (ours, theirs) = random.pick(&modes);
        let wide = Double::from_bits(value.to_bits().into());
        let (half, single): (Half, Single) =
            (wide.convert_r(theirs, &mut false).value, wide.convert_r(theirs, &mut false).value);
        assert_eq!(u128::from(Format::HALF.narrowed(value, ours)), half.to_bits(), "{value:e} {ours}");
        assert_eq!(u128::from(Format::FLOAT.narrowed(value, ours)), single.to_bits(), "{value:e} {ours}");
        assert_eq!(Format::HALF.nearest(Format::HALF.value(half.to_bits() as u64)), half.to_bits() as u64);
    }
}

#[test]
fn fma_agrees_with_llvms_software_floats() {
    fn compare<F: Float>(ty: Type) {
        let (mut random, fma) = (Random::new(1, "fma"), ops::find("fma", ty).unwrap());
        for _ in 0..20_000 {
            let operands = hard_fma(Format::of(ty), &mut random);
            let [a, b, c] = operands.map(|bits| F::from_bits(bits.into()));
            let ours = fma.answer(&operands.map(|bits| Value::new(ty, bits)), false).unwrap().value.word();
            assert!(same(ty, ours, a.mul_add(b, c).value.to_bits() as u64), "{operands:x?}");
        }
    }
    compare::<Half>(Type::Half);
    compare::<Single>(Type::Float);
    compare::<Double>(Type::Double);
}
