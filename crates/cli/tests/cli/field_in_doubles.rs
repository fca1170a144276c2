//! The field elements that a GPU with fast doubles uses, run on the simulator.
//!
//! Their columns have no room to spare, and no value that `load` makes comes near the limits.
//! So these tests set the digits themselves.

use clarith_arith::operands::Random;
use clarith_arith::{IBig, number};
use clarith_core::kernels::{Field, field_modulus};

use crate::common::assert_simulated_check_passes;

const PAIRS: usize = 512;
const DIGIT: i64 = 1 << 51;

/// Each result goes through a second operation, which needs it to be in range.
const KERNEL: &str = "
kernel void check(global clarith_u256 *results, global const long *digits) {
    size_t i = get_global_id(0);
    f_t a, b;
    for (int k = 0; k < 5; k++) {
        a.impl.digit[k] = digits[10 * i + k];
        b.impl.digit[k] = digits[10 * i + 5 + k];
    }
    f_t first[4] = {f_mul(a, b), f_sqr(a), f_add(a, b), f_sub(a, b)};
    CLARITH_IMPL_ROLLED for (int k = 0; k < 4; k++) {
        results[4 * i + k] = f_store(f_mul(first[k], a));
    }
}";

fn extreme_digits(random: &mut Random) -> [i64; 5] {
    std::array::from_fn(|place| {
        let any = number::low_word(&random.bits(51)) as i64;
        let nearly_full = DIGIT - 1 - (any >> 8);
        match place {
            4 => random.pick(&[DIGIT / 2 - 1, DIGIT / 2 - 1, -DIGIT / 2, -DIGIT / 2, 0, -1, any - DIGIT / 2]),
            _ => random.pick(&[DIGIT - 1, nearly_full, nearly_full, nearly_full, nearly_full, 0, any]),
        }
    })
}

/// The residue that the digits stand for, in the radix 2^255.
fn residue(digits: [i64; 5], m: &IBig) -> IBig {
    let shift = number::inverse(&DIGIT.into(), m);
    digits.into_iter().fold(IBig::ZERO, |sum, digit| number::residue(&((sum + digit) * &shift), m))
}

fn check(modulus: &str) {
    let (m, mut random) = (&field_modulus(modulus).unwrap(), Random::new(1, modulus));
    let (mut digits, mut results) = (String::new(), String::new());
    for _ in 0..PAIRS {
        let pair = [(); 2].map(|()| extreme_digits(&mut random));
        let [a, b] = pair.map(|digits| residue(digits, m));
        digits.extend(pair.as_flattened().iter().map(|digit| format!(" {digit}")));
        let first = [&a * &b, &a * &a, &a + &b, &a - &b];
        results.extend(first.map(|value| format!(" {:#x}", number::residue(&(value * &a), m))));
    }
    let (header, outputs, inputs) = (Field::new("f", m).unwrap().header(), 4 * PAIRS, 10 * PAIRS);
    assert_simulated_check_passes(
        &format!("{header}{KERNEL}"),
        "-DCLARITH_DEVICE_FAST_DOUBLE -cl-single-precision-constant",
        PAIRS,
        &format!("u256[{outputs}]{results}"),
        &format!("long[{inputs}]{digits}"),
    );
}

#[test]
fn extreme_elements_of_bn254_stay_right() {
    check("bn254.p");
}

#[test]
fn extreme_elements_of_the_worst_kind_of_modulus_stay_right() {
    // Close to the limit, with large digits both in m and in 1 / 2^51 mod m.
    check("0x3eb851eb851eaffefebfc7bea7fec808eb719e7fb9ba863ab2f7fb56f6ff2d89");
}
