//! `clarith sweep`: the device's own operations, and the library against the host on hard operands.

mod common;

use common::{Sandbox, case, cases, column};

/// Every case passes, having compared at least `least` results on the back end that was asked for.
#[track_caller]
fn assert_library_passes(arguments: &str, backend: &str, least: u64) {
    let report = Sandbox::new().json(&format!("sweep {arguments} --backend {backend} --count {least} --seed 1"), 0);
    for case in cases(&report) {
        assert!(
            case["status"] == "pass" && case["tested"].as_u64() >= Some(least) && case["backend"] == backend,
            "{case:#}"
        );
    }
}

#[test]
fn the_portable_library_is_right() {
    assert_library_passes("--type u256 --shape scalar", "portable", 8000);
}

#[test]
fn the_librarys_ptx_is_right_when_emulated() {
    assert_library_passes("--type u256 --shape scalar", "ptx-emulated", 2000);
}

#[test]
fn the_lanes_are_right() {
    assert_library_passes("--type u256 --shape scalar,loop", "lanes", 2000);
}

#[test]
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
fn whole_fields_are_right_however_much_room_their_modulus_leaves() {
    let operations = "submod mulmod mul_add_mul mul_sub_mul";
    for modulus in ["bn254.p", "bls12_381.r", "bls12_377.r", "2^254-245", "bls12_381.p", "2^127-1"] {
        assert_library_passes(&format!("{operations} --modulus {modulus} --shape scalar"), "ptx-emulated", 500);
    }
    assert_library_passes("field --modulus bn254.r --shape scalar", "portable", 20);
}

#[test]
fn another_width_is_right() {
    for backend in ["portable", "ptx-emulated"] {
        assert_library_passes("add mul_wide div montmul invmod --type u320 --shape scalar", backend, 1000);
        // This one's type is unlike the others.
        assert_library_passes("addc shl --type u512 --shape scalar,narrowed", backend, 200);
    }
}

#[test]
fn curves_pass_their_sweeps() {
    assert_library_passes("--curve bn254 --shape scalar", "portable", 100);
    assert_library_passes("point_add point_double --curve ed25519 --shape scalar", "ptx-emulated", 100);
}

#[test]
fn each_curve_passes_its_suite() {
    let suites = ["secp256k1", "p256", "bn254", "bls12_381", "bls12_377", "ed25519"].map(|it| format!("curve-{it}"));
    assert!(Sandbox::new().json(&format!("run {}", suites.join(" ")), 0)["summary"]["pass"].as_u64() > Some(20));
}

#[test]
fn results_may_overwrite_operands_and_feed_loops() {
    for backend in ["portable", "ptx-emulated"] {
        assert_library_passes("add sub mul mul_wide montmul --type u256 --shape in-place,aliased,loop", backend, 1000);
    }
}

#[test]
fn our_hadd_and_fma_are_right_at_every_width() {
    let report = Sandbox::new()
        .json("sweep clarith_hadd clarith_rhadd clarith_fma clarith_fma_soft --shape scalar,vector --seed 1", 0);
    assert_eq!(report["summary"]["pass"], 2 * (2 * 8 + 2));
}

#[test]
fn every_shape_of_the_devices_operations_raises_no_false_alarm() {
    let report = Sandbox::new()
        .json("sweep div shl lt clamp select upsample convert_uchar_sat mad24 fma --type char,int,float --seed 1", 0);
    assert_eq!(report["summary"]["pass"], cases(&report).len());
    // Every pair but those with a zero divisor. Only in a vector is -128 / -1 left out too.
    assert_eq!(case(&report, "div char scalar")["tested"], 65536 - 256);
    assert_eq!(case(&report, "div char vector")["tested"], 65536 - 256 - 1);
    assert_eq!(case(&report, "shl char overloads")["tested"], 65536);
}

#[test]
fn what_cannot_be_swept_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.run("sweep mad_sta").exits(2).says("did you mean `mad_sat`?");
    sandbox.run("sweep gcd --type int").exits(2).says("an operation of u256");
    sandbox.run("sweep gcd --backend lanes").exits(2).says("the lanes back end has no `gcd`");
    sandbox.run("sweep add --type u256 --shape vector").exits(2);
    assert_eq!(column(&sandbox.json("sweep not --type uchar --shape scalar", 0), "id"), ["sweep@not uchar scalar"]);
}
