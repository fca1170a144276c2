//! `clarith check`: faults that are planted in the library, the ways that real code is written, and reproducers.

use std::fs;

use crate::common::{Sandbox, case, cases, column, patterns};
use serde_json::Value;

/// A copy of the library in which `fault` follows `place` in `file`, and counts only under `-DFAULT`.
fn mutated(file: &str, place: &str, fault: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.run("kernels export .").exits(0);
    let text = sandbox.read(file);
    assert_eq!(text.matches(place).count(), 1, "{file} no longer has {place:?} once");
    sandbox.write(file, text.replace(place, &format!("{place}\n#ifdef FAULT\n{fault}\n#endif\n")));
    // With words of 32 bits, as on a GPU, every limb has a carry of its own to lose.
    let types = sandbox.read("clarith/word/types.h").replace("defined(__SIZEOF_INT128__)", "0");
    sandbox.write("clarith/word/types.h", types);
    sandbox.write(
        "mine.cl",
        "#include \"clarith/u256.h\"\n#include \"clarith/fma.h\"\n#define N(x) (*(clarith_u256 *)x)\n",
    );
    sandbox
}

/// Checks that the original passes, and returns the failure of each mutant.
fn mutant_failures(sandbox: &Sandbox, arguments: &str, faults: &[u32]) -> Vec<Value> {
    let check = |option: &str, code| {
        sandbox.json(
            &format!("check mine.cl {arguments} --shape scalar --backend portable --seed 1 --build-options={option}"),
            code,
        )
    };
    check("-DNO_FAULT", 0);
    faults.iter().map(|fault| cases(&check(&format!("-DFAULT={fault}"), 1))[0].clone()).collect()
}

#[track_caller]
fn assert_rare(failure: &Value, pattern: &str) {
    assert_eq!(patterns(failure)[0], pattern, "{failure:#}");
    assert_eq!(failure["diagnosis"]["patterns"][0]["uniform"]["hits"], 0);
}

#[test]
fn a_carry_lost_at_any_limb_of_a_sum_is_caught() {
    let fault = "if (i + 1 == FAULT && CLARITH_IMPL_WORD(a, i) == 0 && CLARITH_IMPL_WORD(b, i) == 0) c = 0;";
    let sandbox = mutated("clarith/uint/portable.inc", "1, CLARITH_IMPL_WORD(b, i), &c);", fault);
    let failures =
        mutant_failures(&sandbox, "--as add --call 'N(r) = clarith_u256_add(N(a), N(b))'", &[2, 3, 4, 5, 6, 7]);
    (2..).zip(&failures).for_each(|(limb, failure)| assert_rare(failure, &format!("carry lost at limb {limb}")));
}

#[test]
fn a_carry_lost_at_any_limb_of_a_product_is_caught() {
    let fault = "if (i + 1 == FAULT && CLARITH_IMPL_WORD(c, i) == 0 && carry == (clarith_impl_word)-1) carry--;";
    let sandbox = mutated("clarith/uint/portable.inc", "w, CLARITH_IMPL_WORD(c, i), &carry);", fault);
    let call = "--as mul_wide --call '*(clarith_u512 *)r = clarith_u256_mul_wide(N(a), N(b))'";
    for failure in mutant_failures(&sandbox, call, &[2, 5, 8]) {
        assert!(patterns(&failure)[0].starts_with("carry lost at limb"), "{failure:#}");
    }
}

#[test]
fn a_missing_add_back_is_caught() {
    let sandbox = mutated("clarith/uint/div.inc", "u = clarith_impl_sub(u, product, &borrow);", "top = high + borrow;");
    let failures = mutant_failures(&sandbox, "--as div --call 'N(r) = clarith_u256_div(N(a), N(b))'", &[1]);
    assert!(patterns(&failures[0]).contains(&"missing add-back"), "{:#}", failures[0]);
}

#[test]
fn a_skipped_final_subtraction_is_caught() {
    let sandbox = mutated("clarith/uint/modular.inc", "reduced = clarith_impl_sub(a, m, &borrow);", "borrow = 1;");
    let call = "--as montmul --modulus secp256k1.p --call 'N(r) = clarith_u256_montmul(N(a), N(b), N(m))'";
    assert_rare(&mutant_failures(&sandbox, call, &[1])[0], "right but not reduced");
    sandbox
        .run(&format!("check mine.cl {call} --unreduced --shape scalar,loop --count 4000 --build-options=-DFAULT"))
        .exits(0);
}

#[test]
fn double_rounding_is_caught() {
    let sandbox = mutated(
        "clarith/fma.h",
        "x = clarith_impl_align_top(x, 62);",
        "x.significand = min(x.significand + 511 + (x.significand >> 10 & 1), (ulong)LONG_MAX) & ~1023UL;",
    );
    let failures = mutant_failures(&sandbox, "--as fma --type float --call 'r = clarith_fma_soft(a, b, c)'", &[1]);
    assert_rare(&failures[0], "double rounding");
}

fn with_messy_code() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.copy("messy.cl");
    sandbox
}

#[test]
fn structs_other_limbs_and_in_place_functions_can_be_checked() {
    let call = "--call 'add_into((number *)a, (number *)b); *(number *)r = *(number *)a' --limbs u64";
    let sandbox = with_messy_code();
    let report = sandbox.json(&format!("check messy.cl --as add {call} --order be"), 0);
    assert_eq!(
        column(&report, "name"),
        ["scalar", "literal", "narrowed", "loop", "unoptimised"].map(|shape| format!("add u256 {shape}"))
    );
    sandbox.run(&format!("check messy.cl --as add {call} --shape scalar")).exits(1);
}

#[test]
fn a_failure_is_shrunk_and_keeps_the_shape_that_it_needs() {
    let report = with_messy_code()
        .json("check messy.cl --as sub --call 'reverse_subtract(r, a, b)' --shape scalar,aliased --seed 1", 1);
    assert_eq!(column(&report, "status"), ["pass", "fail"]);
    let failure = &cases(&report)[1];
    assert_eq!(failure["shape"], "aliased, result in b");
    assert!(
        failure["operands"].as_array().unwrap().iter().all(|operand| operand["value"].as_str().unwrap().len() == 1),
        "{failure:#}"
    );
}

#[test]
fn a_hang_is_traced_to_its_operands_and_the_check_goes_on() {
    let (sandbox, check) = (
        with_messy_code(),
        "check messy.cl --as ctz --type uint --call 'r = trailing_zeros(a)' --device cpu --shape scalar",
    );
    let report = sandbox.json(check, 1);
    let hang = case(&report, "ctz uint scalar");
    assert!(
        hang["status"] == "timeout" && hang["operands"][0]["value"] == "0" && hang["tested"].as_u64() > Some(10_000),
        "{hang:#}"
    );
    sandbox.run(&format!("{check} --where 'a != 0'")).exits(0);
}

#[test]
fn the_reproducer_of_a_hang_has_every_lane_of_its_vector() {
    let sandbox = with_messy_code();
    let call = "r = a; for (volatile int stuck = a.y == 0 && a.x != 0; stuck;) {}";
    let flags = "--type uint --vector 2 --as a --shape scalar --seed 1 --timeout 5 --device cpu";
    sandbox.run(&format!("check messy.cl {flags} --call '{call}' --repro hung")).exits(1).says("its first lane");
    let report = sandbox.json("run hung --timeout 2 --device cpu", 1);
    assert!(report["summary"]["timeout"].as_u64() > Some(0), "{report:#}");
}

#[test]
fn a_call_that_does_not_compile_names_the_users_line() {
    let sandbox = with_messy_code();
    sandbox.write("my code/second.cl", "\u{feff}#include \"third.h\"\r\n\r\nint f(int x) { return y; }\r\n");
    sandbox.write("my code/third.h", "#include \"clarith/hadd.h\"\n");
    sandbox
        .run("check messy.cl 'my code/second.cl' --as neg --type int --call 'r = f(a)'")
        .exits(2)
        .says("second.cl:3:");
    sandbox.run("check messy.cl --as neg --type int --call 'r = -a;\nr = nothing'").exits(2).says("--call:2:");
    sandbox.run("check messy.cl --as mull --call 'f(r)'").exits(2).says("did you mean `mul`?");
}

#[test]
fn only_the_variable_carry_is_checked_and_the_call_may_declare_it() {
    let sandbox = Sandbox::new();
    sandbox.write("f.cl", "#define aligned 1\ntypedef struct { int carry; } state;");
    let check = |call: &str| sandbox.run(&format!("check f.cl --as add --type uint --shape scalar --call '{call}'"));
    check("r = a + b; bool carry = r < a").exits(0);
    check("state s; s.carry = 0; r = a + b /* no carry */ // nor carry").exits(0);
    check("r = a + b; carry = r <= a").exits(1).says("carry out wrongly set");
    check("uint carry = 0; r = a + b + carry").exits(0);
    check("r = a + b; return").exits(2).says("must not `return`");
    check("uint r = a + b").exits(2).says("must not declare");
}

#[test]
fn a_reproducer_passes_once_its_fault_is_fixed() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "once.h",
        "#pragma once\n#define FAULT 12345\nfloat nan_or(float x) { return isnan(x) && FAULT ? 0 : x; }",
    );
    sandbox.write("f.cl", "#if 0\n#include \"once.h\"\n#endif\n#include \"once.h\"\n#include \"clarith/u256.h\"\n#define N(x) (*(clarith_u256 *)x)");
    let description = "[config]\n[test]\nkernel_name: k\narg_out: 0 buffer float[1] 1 tolerance 0.01";
    sandbox.write(
        "near.cl",
        format!("/*!\n{description}\n!*/\nkernel void k(global float *r) {{ *r = 1.005f + 12345; }}"),
    );
    let unreduced = "N(r) = clarith_u256_add(clarith_u256_add(N(a), N(b)), N(m)); r[0] += FAULT";
    let commands = [
        "check once.h f.cl --as fma --type float --shape scalar --call 'r = nan_or(fma(a, b, c))'",
        &format!("check f.cl --as addmod --modulus bn254.p --unreduced --shape scalar --call '{unreduced}'"),
        "run near.cl",
    ];
    commands.into_iter().for_each(|command| drop(sandbox.run(&format!("{command} --repro bugs")).exits(1)));
    let report = sandbox.json("run bugs --compare piglit", 1);
    assert!(cases(&report).len() >= 3 && cases(&report).iter().all(|case| case["expected"].is_object()), "{report:#}");
    for file in column(&report, "suite") {
        sandbox.write(file, sandbox.read(file).replace(" 12345", " 0"));
    }
    sandbox.run("run bugs").exits(0);
}

#[test]
fn a_reproducer_has_the_headers_that_its_back_end_includes() {
    let sandbox = Sandbox::new();
    sandbox.write("chosen.h", "#define SUM clarith_u256_xor");
    sandbox.write("f.cl", "#include \"clarith/u256.h\"\n#ifdef CLARITH_FORCE_PORTABLE\n#include \"chosen.h\"\n#endif");
    let call = "*(clarith_u256 *)r = SUM(*(clarith_u256 *)a, *(clarith_u256 *)b)";
    sandbox.run(&format!("check f.cl --as add --shape scalar --call '{call}' --repro bugs")).exits(1);
    fs::remove_file(sandbox.path("chosen.h")).unwrap();
    assert_eq!(column(&sandbox.json("run bugs", 1), "status"), ["fail"]);
}

#[test]
fn reproducers_stand_alone_and_fail_by_piglits_rules_too() {
    let sandbox = with_messy_code();
    sandbox.copy("false_passes.cl");
    sandbox
        .write("fma.cl", "#include \"clarith/fma.h\"\nfloat flushing(float x) { return fabs(x) < FLT_MIN ? 0 : x; }");
    let commands = [
        "check messy.cl --as sub --call 'reverse_subtract(r, a, b)' --shape aliased",
        "check fma.cl --as fma --type float --call 'r = flushing(clarith_fma(a, b, c))' --shape scalar,loop",
        "run demo-faults",
        "run false_passes.cl --filter zero --filter NaN --filter tolerance --filter input",
    ];
    for command in commands {
        sandbox.run(&format!("{command} --repro bugs")).exits(1);
    }
    ["messy.cl", "fma.cl"].into_iter().for_each(|name| fs::remove_file(sandbox.path(name)).unwrap());
    let report = sandbox.json("run bugs --compare piglit", 1);
    assert!(cases(&report).len() >= 16 && cases(&report).iter().all(|case| case["expected"].is_object()), "{report:#}");
    for file in column(&report, "suite") {
        let (text, bug_report) = (sandbox.read(file), sandbox.read(&file.replace(".cl", ".md")));
        let description = text.split("!*/").next().unwrap();
        assert!(
            !text.contains("#include") && !description.contains("buffer u256") && !description.contains("buffer float"),
            "{file}"
        );
        assert!(bug_report.contains(report["devices"][0]["driver_version"].as_str().unwrap()));
    }
}

#[test]
fn includes_beside_the_librarys_mean_what_they_mean_in_c() {
    let sandbox = Sandbox::new();
    sandbox.write("twice.h", "#ifndef SEEN\n#define SEEN\n#include \"twice.h\"\n#else\n#define EXTRA 1\n#endif\n");
    sandbox.write("other.h", "/* a comment */ int other(void);\n");
    for depth in 0..24 {
        let next = format!("#include \"{}.h\"\n", depth + 1).repeat(2);
        sandbox.write(&format!("{depth}.h"), format!("#ifndef GUARD_{depth}\n#define GUARD_{depth}\n{next}#endif\n"));
    }
    sandbox.write("24.h", "");
    let table = [
        ("\n#include \"twice.h\"", 1),
        ("\n/*\n#include \"other.h\"\n*/", 0),
        (" /* a comment\nof two lines */", 0),
        ("\n#include \"0.h\"", 0),
    ];
    for (rest, code) in table {
        let function = "#ifndef EXTRA\n#define EXTRA 0\n#endif\nuint f(uint a, uint b) { return a + b + EXTRA; }";
        sandbox.write("f.cl", format!("#include \"clarith/hadd.h\"{rest}\n{function}"));
        sandbox
            .run("check f.cl --as add --type uint --call 'r = f(a, b)' --shape scalar --count 100 --repro bugs")
            .exits(code);
    }
    sandbox.run("run bugs").exits(1);
}

#[test]
fn the_library_takes_generic_pointers() {
    let sandbox = Sandbox::new();
    let copy = "void copy(uint *r, const uint *a) { clarith_u256_store_le((uchar *)r, clarith_u256_load_le((const uchar *)a)); }";
    sandbox.write("f.cl", format!("#include \"clarith/u256.h\"\n{copy}"));
    for standard in ["CL1.2", "CL2.0", "CL3.0"] {
        let flags = format!("--shape scalar --count 100 --build-options=-cl-std={standard}");
        sandbox.run(&format!("check f.cl --as a --call 'copy(r, a)' {flags}")).exits(0);
    }
}

#[test]
fn a_fault_at_the_very_bound_of_a_condition_is_found() {
    let sandbox = Sandbox::new();
    sandbox.write("f.cl", "int seventh(int a) { return a / 7 + (a == 1431655770); }");
    let check = "check f.cl --as 'a / 7' --type int --call 'r = seventh(a)' --shape scalar --count 1000";
    sandbox.run(&format!("{check} --where 'a <= 1431655770'")).exits(1);
    sandbox.run(&format!("{check} --where 'a < 1431655770'")).exits(0);
}

#[test]
fn a_files_neighbour_comes_before_a_header_of_the_working_folder() {
    let sandbox = Sandbox::new();
    sandbox.write("src/f.cl", "#include \"extra.h\"\nuint f(uint a, uint b) { return a + b + EXTRA; }");
    sandbox.write("src/extra.h", "#define EXTRA 1");
    sandbox.write("extra.h", "#define EXTRA 0");
    sandbox
        .run("check src/f.cl --as add --type uint --call 'r = f(a, b)' --shape scalar --count 100 --repro bugs")
        .exits(1);
    sandbox.run("run bugs").exits(1).says("is wrong");
}
