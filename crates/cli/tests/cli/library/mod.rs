//! The kernel library's widths, fields, curves and PTX, which are slow to compile. `scripts/test-library` runs these.

mod by_matrix;
mod carries;
mod cuda;
mod one_word;

use crate::common::{Finished, Sandbox, assert_library_passes, cases, repository};

#[test]
#[ignore = "scripts/test-library"]
fn the_librarys_ptx_is_right_on_the_simulator() {
    assert_library_passes("--type u256 --shape scalar", "ptx-emulated", 2000);
}

#[test]
#[ignore = "scripts/test-library"]
fn fields_fixed_at_build_time_are_right() {
    for modulus in ["secp256k1.p", "curve25519.p", "bn254.p", "p256.p"] {
        assert_library_passes(
            &format!("submod mulmod sqrmod invmod montmul --modulus {modulus} --shape scalar"),
            "portable",
            2000,
        );
        assert_library_passes(&format!("mulmod sqrmod --modulus {modulus} --shape scalar"), "ptx-emulated", 2000);
    }
}

#[test]
#[ignore = "scripts/test-library"]
fn whole_fields_are_right_however_much_room_their_modulus_leaves() {
    let operations = "submod mulmod mul_add_mul mul_sub_mul";
    for modulus in ["bn254.p", "bls12_381.r", "bls12_377.r", "2^254-245", "bls12_381.p", "2^127-1"] {
        assert_library_passes(&format!("{operations} --modulus {modulus} --shape scalar"), "ptx-emulated", 500);
    }
    assert_library_passes("field --modulus bn254.r --shape scalar", "portable", 20);
}

#[test]
#[ignore = "scripts/test-library"]
fn another_width_is_right() {
    for backend in ["portable", "ptx-emulated"] {
        assert_library_passes("add mul_wide div montmul invmod --type u320 --shape scalar", backend, 1000);
        // This one's type is unlike the others.
        assert_library_passes("addc shl --type u512 --shape scalar,narrowed", backend, 200);
    }
}

#[test]
#[ignore = "scripts/test-library"]
fn curves_pass_their_sweeps() {
    assert_library_passes("--curve bn254 --shape scalar", "portable", 100);
    assert_library_passes("point_add point_double --curve ed25519 --shape scalar", "ptx-emulated", 100);
    assert_library_passes(
        "point_add point_compress point_decompress --curve pallas --shape scalar",
        "ptx-emulated",
        100,
    );
}

#[test]
#[ignore = "scripts/test-library"]
fn curves_are_made_from_their_parameters() {
    // P-384 of FIPS 186 has scalars wider than 256 bits. The other curve has an `a` of its own, and a cofactor.
    let p384 = "weierstrass(2^384 - 2^128 - 2^96 + 2^32 - 1, -3, \
        0xb3312fa7e23ee7e4988e056be3f82d19181d9c6efe8141120314088f5013875ac656398d8a2ed19d2a85c8edd3ec2aef, \
        0xaa87ca22be8b05378eb1c71ef320ad746e1d3b628ba79b9859f741e082542a385502f25dbf55296c3a545e3872760ab7, \
        0x3617de4a96262c6f5d9e98bf9292dc29f8f41dbd289a147ce9da3113b5f0b8c00a60b1ce1d7e819d7a431d7c90ea0e5f, \
        0xffffffffffffffffffffffffffffffffffffffffffffffffc7634d81f4372ddf581a0db248b0a77aecec196accc52973)";
    assert_library_passes(&format!("point_mul point_compress --curve '{p384}' --shape scalar"), "ptx-emulated", 40);
    assert_library_passes(
        "--curve 'weierstrass(65537, 5, 9, 49857, 41094, 32933)' --shape scalar",
        "ptx-emulated",
        100,
    );
}

#[test]
#[ignore = "scripts/test-library"]
fn a_curve_is_right_on_simulated_tensor_cores() {
    let sweep = "point_add point_add_affine point_double --curve bn254 --shape scalar";
    assert_library_passes(&format!("{sweep} --build-options=-DCLARITH_TENSOR_GROUP=32"), "ptx-emulated", 100);
}

#[test]
#[ignore = "scripts/test-library"]
fn each_curve_passes_its_suite() {
    let suites =
        ["secp256k1", "p256", "bn254", "bls12_381", "bls12_377", "ed25519", "warps"].map(|it| format!("curve-{it}"));
    assert!(Sandbox::new().json(&format!("run {}", suites.join(" ")), 0)["summary"]["pass"].as_u64() > Some(20));
}

#[test]
#[ignore = "scripts/test-library"]
fn the_librarys_ptx_passes_its_suites() {
    let report = Sandbox::new().json("run u256 u256-field --backend ptx-emulated", 0);
    assert!(cases(&report).len() > 200);
    assert!(cases(&report).iter().all(|case| case["status"] == "pass" && case["backend"] == "ptx-emulated"));
}

#[test]
#[ignore = "scripts/test-library"]
fn the_lanes_are_right() {
    assert_library_passes("--type u256 --shape scalar,loop", "lanes", 2000);
}

#[test]
#[ignore = "scripts/test-library"]
fn results_may_overwrite_operands_and_feed_loops() {
    for backend in ["portable", "ptx-emulated"] {
        assert_library_passes("add sub mul mul_wide montmul --type u256 --shape in-place,aliased,loop", backend, 1000);
    }
}

#[test]
#[ignore = "scripts/test-library"]
fn our_hadd_and_fma_are_right_at_every_width() {
    let report = Sandbox::new()
        .json("sweep clarith_hadd clarith_rhadd clarith_fma clarith_fma_soft --shape scalar,vector --seed 1", 0);
    assert_eq!(report["summary"]["pass"], 2 * (2 * 8 + 2));
}

#[test]
#[ignore = "scripts/test-library"]
fn the_pyopencl_example_runs_on_the_exported_header() {
    let sandbox = Sandbox::new();
    sandbox.run("kernels export . --single-file --curve secp256k1").exits(0);
    // The keys of BIP 340's first two test vectors.
    let arguments = ["clarith.h", "3", "0xb7e151628aed2a6abf7158809cf4f3c762e7160f38b4da56a784d9045190cfef"];
    let output = sandbox.python().arg(repository().join("examples/public_keys.py")).args(arguments).output().unwrap();
    Finished::from(output)
        .exits(0)
        .says("02f9308a019258c31049344f85f89d5229b531c845836f99b08601f113bce036f9\n")
        .says("02dff1d77f2a671c5f36183726db2341be58feae1da2deced843240f7b502ba659\n");
}
