use num_bigint::BigUint;

use super::*;
use crate::operands::{Generator, Random};
use crate::{Spec, Type, Value, expr::Formula};

#[test]
fn names_are_unique_within_a_type() {
    for ty in Type::OPERANDS.into_iter().chain([Type::Unbounded]) {
        of_type(ty).for_each(|operation| assert_eq!(find(operation.name, ty), Some(operation)));
    }
}

/// The operations that lean hardest on dashu, by another library.
#[test]
fn references_agree_with_num_bigint() {
    fn gcd(a: &BigUint, b: &BigUint) -> BigUint {
        if *b == BigUint::ZERO { a.clone() } else { gcd(b, &(a % b)) }
    }
    fn radix() -> BigUint {
        BigUint::from(1_u8) << 256
    }
    type Reference = fn(&[BigUint]) -> BigUint;
    let table: [(&str, Reference); 8] = [
        ("mul_wide", |it| &it[0] * &it[1]),
        ("div_wide", |it| (&it[0] * radix() + &it[1]) / &it[2]),
        ("pow", |it| it[0].modpow(&it[1], &radix())),
        ("powmod", |it| it[0].modpow(&it[1], &it[2])),
        ("invmod", |it| it[0].modinv(&it[1]).unwrap_or_default()),
        ("gcd", |it| gcd(&it[0], &it[1])),
        ("isqrt", |it| it[0].sqrt()),
        ("montmul", |it| &it[0] * &it[1] * radix().modinv(&it[2]).unwrap() % &it[2]),
    ];
    let converted = |value: &Value| BigUint::new(value.limbs());
    for (name, reference) in table {
        let operation = find(name, Type::U256).unwrap();
        let spec = Spec::plain(Formula::of(operation), crate::ulp::correctly_rounded);
        let batch = Generator::new(&spec, spec.signature.clone()).hard(1000, &mut Random::new(7, name));
        let mut compared = 0;
        for row in 0..batch.rows() {
            let values = Vec::from_iter(batch.tuple(row).into_values());
            let has_divisor = values.last().is_some_and(|last| !last.bits().is_zero());
            if let (Ok(answer), true) = (operation.answer(&values, false), has_divisor) {
                let expected = reference(&Vec::from_iter(values.iter().map(converted)));
                assert_eq!(converted(&answer.value), expected, "{name} of {values:?}");
                compared += 1;
            }
        }
        assert!(compared > 500, "{name}");
    }
}
