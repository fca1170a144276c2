//! Reduction by the matrix that tensor cores use, run on the simulator.
//!
//! Its bounds are tightest for the largest elements of a modulus that only just has its headroom.
//! `load` makes none of those, so these tests set the limbs themselves.

use clarith_arith::number::{self, power_of_two};
use clarith_arith::operands::Random;
use clarith_arith::{IBig, Type, Value};
use clarith_core::kernels::{Field, field_modulus};

use crate::common::assert_simulated_check_passes;

const TUPLES: usize = 256;

/// Builds only if the matrix is in use.
const NEEDS_MATRIX: &str = "f_impl_sums unused(f_impl_sums sums) { return sums; }";

/// Gives the low limb of each residue, and whether the element is in range.
const KERNEL: &str = "
kernel void check(global uint2 *results, global const f_t *elements) {
    size_t i = get_global_id(0);
    f_t a = elements[4 * i], b = elements[4 * i + 1], c = elements[4 * i + 2], d = elements[4 * i + 3];
    f_t found[5] = {f_mul(a, b), f_sqr(a), f_mul_add_mul(a, b, c, d), f_mul_sub_mul(a, b, c, d), f_sub(a, b)};
    CLARITH_IMPL_ROLLED for (int k = 0; k < 5; k++) {
        results[5 * i + k] = (uint2)(f_store(found[k]).limb[0], clarith_impl_less(found[k].impl, f_impl_bound()));
    }
}";

fn check(modulus: &str) {
    let (m, mut random) = (&field_modulus(modulus).unwrap(), Random::new(1, modulus));
    let ty = Type::holding(m);
    let radix = power_of_two(ty.bits());
    let bound = if m * 4 < radix { m * 2 } else { m.clone() };
    let leaving = number::inverse(&radix, m);

    let (mut limbs, mut results) = (String::new(), String::new());
    for _ in 0..TUPLES {
        let held = [(); 4].map(|()| {
            let (any, near) = (random.bits(ty.bits()) % &bound, &bound - random.bits(40) - 1);
            [any, near, &bound - 1, IBig::ZERO][random.pick(&[0, 1, 1, 2, 2, 3])].clone()
        });
        limbs.extend(held.iter().flat_map(|it| Value::new(ty, it.clone()).limbs()).map(|limb| format!(" {limb:#x}")));
        let [a, b, c, d] = &held.map(|it| it * &leaving);
        let residues = [a * b, a * a, a * b + c * d, a * b - c * d, a - b].map(|it| number::residue(&it, m));
        results.extend(residues.map(|it| format!(" {:#x} 1", number::low_word(&it) as u32)));
    }
    let (header, outputs, inputs) = (Field::new("f", m).unwrap().header(), 5 * TUPLES, 4 * TUPLES * ty.bits() / 32);
    assert_simulated_check_passes(
        &format!("{header}{NEEDS_MATRIX}{KERNEL}"),
        "-DCLARITH_TENSOR_GROUP=32",
        TUPLES,
        &format!("uint2[{outputs}]{results}"),
        &format!("uint[{inputs}]{limbs}"),
    );
}

#[test]
#[ignore = "scripts/test-library"]
fn the_largest_elements_stay_right_with_each_headroom() {
    for modulus in ["2^255 - 2^240 - 1", "2^254 - 2^239 - 1", "2^253 - 2^238 - 1"] {
        check(modulus);
    }
}

#[test]
#[ignore = "scripts/test-library"]
fn the_largest_elements_of_384_bits_stay_right() {
    check("bls12_381.p");
}
