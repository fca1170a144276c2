//! `clarith run` and `list`: the embedded suites, the format, and files as people save them.

use crate::common::faulty::with_faulty_driver;
use crate::common::{Sandbox, case, cases, column, patterns};

#[test]
fn the_embedded_suites_pass() {
    let report = Sandbox::new().json("run", 0);
    assert_eq!(report["summary"]["pass"], cases(&report).len());
    assert!(column(&report, "suite").contains(&"u256") && !column(&report, "suite").contains(&"demo-faults"));
}

#[test]
fn the_demonstration_fails_and_is_explained() {
    let report = Sandbox::new().json("run demo-faults", 1);
    let floored = &cases(&report)[0];
    assert_eq!((&floored["expected"]["value"], &floored["actual"]["value"]), (&"-2".into(), &"1".into()));
    assert!(floored["map"].is_object() && floored["source"]["text"].as_str().unwrap().contains("kernel void"));
    let found: Vec<_> = cases(&report).iter().flat_map(patterns).collect();
    for pattern in [
        "floored division",
        "char taken as unsigned",
        "wrapped instead of saturated",
        "carry lost at limb 5",
        "flushed subnormal",
    ] {
        assert!(found.contains(&pattern), "{pattern} is not among {found:?}");
    }
}

#[test]
fn every_part_of_the_format_runs() {
    let sandbox = Sandbox::new();
    sandbox.copy("whole_format.program_test");
    assert_eq!(sandbox.json("run whole_format.program_test", 0)["summary"]["pass"], 7);
}

#[test]
fn a_device_binary_runs() {
    let sandbox = Sandbox::new();
    let export = "import pyopencl as cl
device = next(device for platform in cl.get_platforms() for device in platform.get_devices())
program = cl.Program(cl.Context([device]), 'kernel void seven(global int *out) { *out = 7; }').build()
open('seven.bin', 'wb').write(program.binaries[0])";
    assert!(sandbox.python().args(["-c", export]).status().unwrap().success());
    let test = |value: i32| format!("[test]\nkernel_name: seven\narg_out: 0 buffer int[1] {value}\n");
    sandbox.write("s.program_test", format!("[config]\nprogram_binary_file: seven.bin\n{}{}", test(7), test(8)));
    assert_eq!(column(&sandbox.json("run s.program_test seven.bin --device 0", 1), "status"), ["pass", "fail", "pass"]);
}

#[test]
fn what_piglit_lets_pass_fails_strictly_and_says_so() {
    let sandbox = Sandbox::new();
    sandbox.copy("false_passes.cl");
    assert_eq!(sandbox.json("run false_passes.cl --compare piglit", 0)["summary"]["pass"], 7);
    let report = sandbox.json("run false_passes.cl", 1);
    assert!(cases(&report).iter().all(|case| case["status"] == "fail" && case["strict_only"] == true), "{report:#}");
    assert_eq!(case(&report, "past the end")["message"], "wrote up to 8 bytes past the end of argument 0");
    assert_eq!(case(&report, "unwritten")["message"], "argument 0 was never written at [1]");
}

/// A suite whose cases are the `tests` of the kernel `k`.
fn suite_of(kernel: &str, tests: &[&str]) -> String {
    let tests = String::from_iter(tests.iter().map(|test| format!("[test]\n{test}\n")));
    format!("/*!\n[config]\nkernel_name: k\n{tests}!*/\nkernel void k{kernel}")
}

#[test]
fn a_value_that_no_kernel_can_give_is_an_error_of_its_case() {
    let sandbox = Sandbox::new();
    let tests =
        ["arg_out: 0 buffer uchar[1] 256\narg_in: 1 uchar 255", "arg_out: 0 buffer uchar[1] 2\narg_in: 1 uchar 1"];
    sandbox.write("s.cl", suite_of("(global uchar *out, uchar x) { *out = x + 1; }", &tests));
    let report = sandbox.json("run s.cl", 2);
    assert_eq!(column(&report, "status"), ["error", "pass"]);
    assert!(column(&report, "message")[0].starts_with("s.cl:5:28: `256` does not fit in uchar"), "{report:#}");
    assert_eq!(column(&sandbox.json("run s.cl --compare piglit", 0), "status"), ["pass", "pass"]);
}

#[test]
fn no_tolerance_lets_an_idle_kernel_pass() {
    let sandbox = Sandbox::new();
    let table = [
        ("char[1] 0 tolerance 127", "fail"),
        ("char[1] -1 tolerance 127", "fail"),
        ("uchar[1] 127 tolerance 127", "fail"),
        ("uchar[1] 128 tolerance 127", "fail"),
        ("float[1] 1 tolerance 1e30", "fail"),
        ("uchar[2] 128 0 tolerance 128", "fail"),
        ("uchar[1] 128 tolerance 128", "skip"),
        ("float[1] 1 tolerance 16777216 ulp", "skip"),
    ];
    let tests = table.map(|(output, _)| format!("arg_out: 0 buffer {output}"));
    sandbox.write("s.cl", suite_of("(global void *out) {}", &tests.each_ref().map(String::as_str)));
    let report = sandbox.json("run s.cl", 1);
    assert_eq!(column(&report, "status"), table.map(|(_, status)| status));
    assert!(column(&report, "message")[7].contains("accepts any result"));
}

#[test]
fn zeros_are_scratch_space_only_if_no_case_has_data_there() {
    let sandbox = Sandbox::new();
    let kernel = "(global int *out, global int *in) { if (*in == 0) *in = 1; *out = *in; }";
    let [zero, five] =
        [(1, 0), (5, 5)].map(|(out, x)| format!("arg_out: 0 buffer int[1] {out}\narg_in: 1 buffer int[1] {x}"));
    sandbox.write("data.cl", suite_of(kernel, &[&zero, &five]));
    sandbox.write("scratch.cl", suite_of(kernel, &[&zero]));
    assert_eq!(column(&sandbox.json("run .", 1), "status"), ["fail", "pass", "pass"]);
}

#[test]
fn a_local_size_over_the_kernels_own_limit_is_a_skip() {
    let sandbox = with_faulty_driver().with("FAULT", "small-groups");
    let [small, large] =
        [8, 16].map(|size| format!("global_size: 16 0 0\nlocal_size: {size} 0 0\narg_out: 0 buffer int[16] repeat 1"));
    sandbox.write("s.cl", suite_of("(global int *out) { out[get_global_id(0)] = 1; }", &[&small, &large]));
    assert_eq!(column(&sandbox.json("run s.cl --device cpu", 0), "status"), ["pass", "skip"]);
    assert_eq!(column(&sandbox.json("run s.cl --device cpu --compare piglit", 1), "status"), ["pass", "fail"]);
}

#[test]
fn files_that_only_build_or_must_not() {
    let sandbox = Sandbox::new();
    let must_not_build = |options: &str, code: &str| {
        format!("/*!\n[config]\nexpect_build_fail: true\nbuild_options: {options}\n!*/\n{code}")
    };
    sandbox.write("a-builds.cl", "kernel void k(void) {}");
    sandbox.write("b-broken.cl", "kernel void k(void) { nonsense; }");
    sandbox.write("c-refused.cl", must_not_build("-w", "nonsense"));
    sandbox.write("d-accepted.cl", must_not_build("-w", "kernel void k(void) {}"));
    sandbox.write("e-misspelt-option.cl", must_not_build("-cl-no-such-option", "kernel void k(void) {}"));
    sandbox.write("f-gated.cl", "/*!\n[config]\nrequire_device_extensions: cl_no_such\n!*/\nnonsense");
    sandbox.write("g-malformed.cl", "/*!\n[config]\nnmae: x\n!*/");
    let report = sandbox.json("run .", 2);
    assert_eq!(column(&report, "status"), ["pass", "fail", "pass", "fail", "fail", "skip", "error"]);
    assert!(cases(&report)[1]["build_log"].as_str().unwrap().contains("nonsense"));
    sandbox
        .run("run g-malformed.cl")
        .exits(2)
        .says("g-malformed.cl:3:1: unknown key `nmae`")
        .says("did you mean `name`?");
    sandbox.run("run f-gated.cl").exits(2).says("every case was skipped");
}

#[test]
fn a_file_saved_in_any_usual_way_gives_the_same_results() {
    let sandbox = Sandbox::new();
    sandbox.copy("mixed.cl");
    let clean = sandbox.read("mixed.cl");
    let utf16 = |text: &str| Vec::from_iter(format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes));
    let forms: [Vec<u8>; 5] = [
        format!("\u{feff}{}", clean.replace('\n', "\r\n")).into(),
        utf16(&clean.replace('\n', "\r\n")),
        clean.replace(": ", ":\t").replace('\n', " \t\n").into(),
        clean.replace("[test]", "[Test]").replace("arg_in", "ARG_IN").replace("buffer", "Buffer").into(),
        format!("// Copyright à nous\n/*! \\file */\n{clean}").into(),
    ];
    let expected = sandbox.json("run mixed.cl", 1);
    for form in forms {
        sandbox.write("my suites/mixed.cl", form);
        let report = sandbox.json("run 'my suites'", 1);
        assert_eq!(
            ["id", "status"].map(|field| column(&report, field)),
            ["id", "status"].map(|field| column(&expected, field))
        );
    }
}

#[test]
fn a_suite_includes_its_neighbours_and_the_library() {
    let sandbox = Sandbox::new();
    sandbox.write("a b/helper.h", "#include \"clarith/u256.h\"\n#define TWICE(x) clarith_u256_add(x, x)\n");
    let description = "/*!\n[config]\n[test]\nkernel_name: k\narg_in: 0 buffer u256[1] 0x8000_0000\narg_out: 0 buffer u256[1] 4294967296\n!*/";
    sandbox.write(
        "a b/s.cl",
        format!("{description}\n#include \"helper.h\"\nkernel void k(global clarith_u256 *x) {{ *x = TWICE(*x); }}"),
    );
    assert_eq!(cases(&sandbox.json("run 'a b/s.cl' --backend portable", 0))[0]["backend"], "portable");
}

#[test]
fn listing_needs_no_device() {
    let sandbox = Sandbox::new().without_drivers();
    let listing = sandbox.json("list char --filter DIV", 0);
    assert!(
        !cases(&listing).is_empty()
            && column(&listing, "id").iter().all(|id| id.starts_with("char@") && id.contains("div"))
    );
    sandbox.run("list chra").exits(2).says("did you mean `char`?");
    sandbox.run("list --filter no-such-case").exits(2);
}

#[test]
fn names_cannot_drive_the_terminal() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "s.cl",
        "/*!\n[config]\n[test]\nname: \x1b[2Jgone\nkernel_name: absent\x07\n!*/\nkernel void k(void) {}",
    );
    for (command, code) in [("list s.cl", 0), ("run s.cl --junit s.xml", 1), ("run s.cl --format piglit", 1)] {
        let stdout = sandbox.run(command).exits(code).says("gone").stdout;
        assert!(!stdout.contains(['\x1b', '\x07']), "{stdout:?}");
    }
    assert!(!sandbox.read("s.xml").contains(['\x1b', '\x07']));
}

#[test]
fn a_file_may_require_features_of_the_language() {
    let sandbox = Sandbox::new();
    for (name, feature) in [("usual.cl", "int64"), ("rare.cl", "no_such_feature")] {
        let description = format!(
            "[config]\nrequire_device_features: {feature}\n[test]\nkernel_name: k\narg_out: 0 buffer long[1] 1"
        );
        sandbox.write(name, format!("/*!\n{description}\n!*/\nkernel void k(global long *out) {{ *out = 1; }}"));
    }
    assert_eq!(column(&sandbox.json("run usual.cl rare.cl --device Portable", 0), "status"), ["pass", "skip"]);
}

#[test]
fn names_cannot_drive_the_terminal_in_piglits_format() {
    let sandbox = Sandbox::new();
    let description = "[config]\n[test]\nname: a\u{9b}b\u{202e}c\nkernel_name: k\narg_out: 0 buffer int[1] 1";
    sandbox.write("s.cl", format!("/*!\n{description}\n!*/\nkernel void k(global int *out) {{ *out = 1; }}"));
    assert!(sandbox.run("run s.cl --format piglit").exits(0).says("subtest").stdout.is_ascii());
}
