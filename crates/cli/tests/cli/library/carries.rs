//! The search for carries and branches inside the library's fields and curves, by each back end that the simulator runs.

use crate::common::{Sandbox, cases};

const BACK_ENDS: [&str; 3] = [
    "--backend portable",
    "--backend ptx-emulated",
    "--backend ptx-emulated --build-options=-DCLARITH_TENSOR_GROUP=64",
];

/// Each case must pass on what the search finds, and reach so large a share of the goals that are not shown to be impossible.
fn assert_reaches(arguments: &str, back_ends: &[&str], percent: u64) {
    for back_end in back_ends {
        let command =
            format!("sweep {arguments} {back_end} --device sim --shape scalar --effort 1 --count 256 --seed 1");
        for case in cases(&Sandbox::new().json(&command, 0)) {
            let count = |name: &str| case["coverage"][name].as_u64().unwrap_or_else(|| panic!("{case:#}"));
            let (reached, possible) = (count("reached"), count("goals") - count("impossible"));
            assert!(100 * reached >= percent * possible, "{}, {back_end}: {reached} of {possible}", case["id"]);
        }
    }
}

#[test]
#[ignore = "scripts/test-library"]
fn one_word_fields_are_searched() {
    assert_reaches("field --modulus babybear.p", &BACK_ENDS[..1], 40);
    for modulus in ["babybear.p", "m31.p", "goldilocks.p"] {
        assert_reaches(&format!("butterfly dot --modulus {modulus}"), &BACK_ENDS[..2], 50);
    }
    assert_reaches("ext_mul --extension goldilocks2", &BACK_ENDS[..2], 50);
}

#[test]
#[ignore = "scripts/test-library"]
fn wide_fields_are_searched() {
    assert_reaches("butterfly sqrmod mul_sub_mul --modulus bn254.p", &BACK_ENDS, 50);
    assert_reaches("butterfly sqrmod mul_sub_mul --modulus secp256k1.p", &BACK_ENDS[..2], 50);
}

#[test]
#[ignore = "scripts/test-library"]
fn additions_of_points_are_searched() {
    assert_reaches("point_add_affine --curve bn254", &BACK_ENDS, 30);
}
