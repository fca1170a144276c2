//! A second real driver: Intel's CPU runtime.

use std::path::PathBuf;

use crate::common::{Finished, Sandbox, cases, column, headers};

/// With the system's PoCL and Intel's runtime, and no other driver.
fn with_both_drivers() -> Sandbox {
    let intel = std::env::var_os("CLARITH_INTEL_ICD").expect("Intel's runtime, which scripts/test-with-peers installs");
    let sandbox = Sandbox::new().without_drivers();
    for (name, icd) in [("intel", PathBuf::from(intel)), ("pocl", "/etc/OpenCL/vendors/pocl.icd".into())] {
        sandbox.write(&format!("vendors/{name}.icd"), std::fs::read(icd).unwrap());
    }
    sandbox
}

#[test]
#[ignore = "scripts/test-with-peers"]
fn the_embedded_suites_pass() {
    let report = with_both_drivers().json("run --device 'Intel(R) OpenCL' --build-timeout 600", 0);
    assert!(report["devices"][0]["platform"] == "Intel(R) OpenCL" && cases(&report).len() > 500);
    assert!(column(&report, "status").iter().all(|status| *status == "pass"), "{report:#}");
}

#[test]
#[ignore = "scripts/test-with-peers"]
fn one_word_fields_and_extensions_pass_their_sweeps() {
    for sweep in [
        "mulmod dot --modulus m31.p",
        "butterfly --modulus goldilocks.p --backend lanes",
        "ext_inv --extension babybear4",
    ] {
        with_both_drivers()
            .run(&format!("sweep {sweep} --shape scalar --count 500 --device 'Intel(R) OpenCL'"))
            .exits(0);
    }
}

#[test]
#[ignore = "scripts/test-with-peers"]
fn a_second_opinion_tells_the_kernel_from_the_driver() {
    let sandbox = with_both_drivers();
    let check = |source: &str| {
        sandbox.write("f.cl", source);
        sandbox.run("check f.cl --as add --type uint --call 'r = f(a, b)' --shape scalar --device Portable").exits(1)
    };
    check("uint f(uint a, uint b) { return a + b + (a == 1); }").says("wrong too").says("Most likely the kernel");
    let wrong_on_pocl = "uint f(uint a, uint b) {\n#ifdef POCL_DEVICE_ADDRESS_BITS\n a |= 1;\n#endif\n return a + b; }";
    check(wrong_on_pocl).says("Most likely this driver");
}

#[test]
#[ignore = "scripts/test-with-peers"]
fn a_failure_that_needs_an_earlier_case_is_no_flake() {
    let sandbox = with_both_drivers();
    let case = "[test]\nkernel_name: count\narg_out: 0 buffer int[1] 1\n";
    let program = "global int calls = 0;\nkernel void count(global int *out) { *out = ++calls; }";
    sandbox.write("s.cl", format!("/*!\n[config]\nbuild_options: -cl-std=CL2.0\n{case}{case}!*/\n{program}"));
    for compare in ["strict", "piglit"] {
        let report = sandbox.json(&format!("run s.cl --compare {compare} --device 'Intel(R) OpenCL'"), 1);
        assert_eq!(column(&report, "status"), ["pass", "fail"]);
    }
}

#[test]
#[ignore = "scripts/test-with-peers"]
fn a_verdict_depends_on_no_working_folder_encoding_or_line_end() {
    headers::assert_verdicts_hold(with_both_drivers, "'Intel(R) OpenCL'");
}

#[test]
#[ignore = "scripts/test-with-peers"]
fn a_checked_files_kernels_are_compiled_only_if_called() {
    headers::assert_only_called_kernels_count(&with_both_drivers(), "'Intel(R) OpenCL'");
}

#[test]
#[ignore = "scripts/test-with-peers"]
fn a_named_kernel_must_exist_though_the_driver_lists_none() {
    let sandbox = with_both_drivers();
    sandbox.write("s.cl", "/*!\n[config]\nkernel_name: k\n!*/\nvoid k(void) {}");
    sandbox.run("run s.cl --device 'Intel(R) OpenCL'").exits(1).says("the program has no kernel `k`");
}

fn sweep_on_intel(arguments: &str) -> Finished {
    with_both_drivers().run(&format!("sweep {arguments} --shape scalar --count 500 --device 'Intel(R) OpenCL'"))
}

/// Intel's compiler takes a macro in place of a built-in, which stands in for a fault here.
#[test]
#[ignore = "scripts/test-with-peers"]
fn a_wrong_result_fails_a_sweep_in_whatever_kernel_and_group_it_shows() {
    let only_when_shared = "hadd --type int '--build-options=-Dhadd(x,y)=(hadd(x,y)+(__LINE__>60))'";
    sweep_on_intel(only_when_shared).exits(1).says("right when it was run again alone");
    let only_in_small_groups = "hadd --type int '--build-options=-Dhadd(x,y)=(hadd(x,y)+(get_local_size(0)<2))'";
    sweep_on_intel(only_in_small_groups).exits(1).says("work-groups of 1").says("OpenCL C defines this result");
}

#[test]
#[ignore = "scripts/test-with-peers"]
fn a_conversion_that_does_not_fit_is_not_called_defined() {
    let saturating = "convert_char --type int '--build-options=-Dconvert_char(x)=convert_char_sat(x)'";
    sweep_on_intel(saturating).exits(1).says("leaves to the implementation");
}

#[test]
#[ignore = "scripts/test-with-peers"]
fn fast_math_lifts_the_rules_that_it_says() {
    sweep_on_intel("fmod fract ilogb fabs --type double --build-options=-cl-fast-relaxed-math").exits(0);
    sweep_on_intel("ilogb isnan fmax --type float --build-options=-cl-unsafe-math-optimizations").exits(0);
}

/// Intel's `exp` is its `native_exp` under fast math, unless the language is 2.0 or later.
#[test]
#[ignore = "scripts/test-with-peers"]
fn relaxed_bounds_hold_only_for_a_language_that_has_them() {
    let sweep = |options: &str| {
        sweep_on_intel(&format!("exp fabs --type float '--build-options=-cl-fast-relaxed-math {options}'"))
    };
    sweep("").exits(0).says("1 skipped");
    sweep("-cl-std=CL2.0").exits(0).says("2 passed");
}
