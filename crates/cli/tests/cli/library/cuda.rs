//! The library as CUDA, compiled by nvcc and run on the simulator.

use crate::common::{Sandbox, cases, repository};

fn assert_passes(arguments: &str) {
    let report = Sandbox::new().json(&format!("sweep {arguments} --cuda --device sim --count 256 --seed 1"), 0);
    assert!(cases(&report).iter().all(|case| case["status"] == "pass"), "{report:#}");
}

#[test]
#[ignore = "scripts/test-library"]
fn integers_averages_and_fma_are_right() {
    assert_passes("add mul_wide div invmod shl --type u256 --shape scalar,literal");
    assert_passes("add --type u256");
    assert_passes("mul div --type u512 --shape scalar --backend portable");
    assert_passes("clarith_hadd clarith_rhadd --type char,ulong --shape scalar,vector");
    assert_passes("clarith_fma clarith_fma_soft --shape scalar,vector --build-options=--use_fast_math");
}

#[test]
#[ignore = "scripts/test-library"]
fn fields_and_curves_are_right() {
    for modulus in ["bn254.p", "bls12_381.p", "secp256k1.p", "goldilocks.p"] {
        assert_passes(&format!("mul_sub_mul warp_products invmod --modulus {modulus} --shape scalar"));
    }
    assert_passes("invmod --modulus 2^32-5 --shape scalar");
    assert_passes("mulmod --modulus babybear.p");
    assert_passes("ext_mul ext_inv --extension qm31 --shape scalar");
    assert_passes("point_add_affine point_decompress --curve grumpkin --shape scalar");
}

#[test]
#[ignore = "scripts/test-library"]
fn only_hopper_uses_tensor_cores_unasked() {
    let sandbox = Sandbox::new();
    sandbox.run("kernels export . --field f=bn254.p").exits(0);
    for (options, uses) in [("-arch=sm_90", 1), ("-arch=sm_80", 0), ("-DCLARITH_TENSOR_GROUP=0", 0)] {
        sandbox.write(
            "s.cu",
            format!(
                "/*!\n[config]\nbuild_options: {options}\n[test]\nkernel_name: k\narg_out: 0 buffer int[1] {uses}\n!*/
                 #include \"f.h\"\n__global__ void k(int *out) {{ *out = !f_warp_is_ready(); }}"
            ),
        );
        sandbox.run("run s.cu --device sim").exits(0);
    }
}

#[test]
#[ignore = "scripts/test-library"]
fn elements_have_operators_and_nothing_draws_a_warning() {
    let sandbox = Sandbox::new();
    let export = "--field f=bn254.p --field n=2^127-1 --extension e=babybear4 --curve ed25519 --curve p256 --width 512";
    sandbox.run(&format!("kernels export . --single-file {export}")).exits(0);
    sandbox.write(
        "s.cu",
        "/*!\n[config]\nbuild_options: -Werror all-warnings\n[test]\nkernel_name: k\narg_out: 0 buffer int[3] 1 1 1\n!*/
         #include \"clarith.h\"
         template <class T> __device__ bool obeys(T one) {
             T two = one + one, x = two * two - one;
             x *= two, x += one, x -= two, x /= -two;
             return x != one && x * two == -(two * two + one) && x / x == one;
         }
         __global__ void k(int *out) {
             e_t e = e_field_one() * e_one() * e_field_one();
             out[0] = obeys(f_one()), out[1] = obeys(n_one()), out[2] = obeys(e *= e_field_one());
         }",
    );
    sandbox.run("run s.cu --device sim").exits(0);
}

#[test]
#[ignore = "scripts/test-library"]
fn the_ntt_example_is_right() {
    let sandbox = Sandbox::new();
    sandbox.run("kernels export include --field babybear=babybear.p").exits(0);
    let example = repository().join("examples/ntt_babybear.cu");
    sandbox
        .run(&format!("run '{}' --device sim --build-options '-I include'", example.display()))
        .exits(0)
        .says("1 passed");
}

#[test]
#[ignore = "scripts/test-library"]
fn benchmarks_are_verified() {
    let report = Sandbox::new().json("bench butterfly --modulus babybear.p --cuda --device sim", 0);
    assert_eq!(report["results"][0]["verified"], true);
}
