//! `clarith check`: that each flag does what it says, and that a verdict claims no more than was tried.

mod common;

use serde_json::Value;

use common::{Sandbox, case, cases, column, patterns};

const ADD: &str = "uint add(uint *r, const uint *a, const uint *b) {
    ulong sum = 0;
    for (int i = 0; i < 8; i++, sum >>= 32) r[i] = sum += (ulong)a[i] + b[i];
    return sum;
}
";

fn with_source(source: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("f.cl", format!("{ADD}{source}"));
    sandbox
}

fn scalar_case(sandbox: &Sandbox, flags: &str, code: i32) -> Value {
    cases(&sandbox.json(&format!("check f.cl --shape scalar --seed 1 {flags}"), code))[0].clone()
}

#[test]
fn a_write_outside_any_operand_fails_and_is_named() {
    let sandbox = with_source("");
    let table = [
        ("--as add --call 'r[8] = add(r, a, b)'", "wrote past the end of r"),
        ("--as add --call 'add(r, a, b); ((uint *)b)[-1] = 0'", "wrote before the start of b"),
        ("--as neg --type char --call 'r = -a; (&a)[1] = 0'", "wrote past the end of a"),
    ];
    for (flags, pattern) in table {
        assert_eq!(patterns(&scalar_case(&sandbox, &format!("{flags} --count 100"), 1)), [pattern]);
    }
}

#[test]
fn guards_change_nothing_that_a_call_can_see() {
    let sandbox = with_source("typedef struct { uint a[8]; } boxed;\nconstant uint c[1] = {0};");
    let calls = [
        "add(r, *&a, b); r[0] += sizeof(a) - 32 + (size_t)b % 64",
        "add(r, a, b); r[0] += c[0]",
        "add(((boxed *)r)->a, a, b)",
    ];
    let notes =
        calls.map(|call| scalar_case(&sandbox, &format!("--as add --count 100 --call '{call}'"), 0)["notes"].clone());
    assert!(notes[0].is_null() && notes[1].is_null() && notes[2].to_string().contains("without guards"), "{notes:?}");
    scalar_case(&sandbox, "--as 'b + c' --count 100 --call 'add(a, b, c); for (int i = 0; i < 8; i++) r[i] = a[i]'", 0);
}

#[test]
fn a_result_that_needs_a_clean_start_passes_with_a_note() {
    let sandbox = with_source("");
    let check = "check f.cl --as add --count 100 --call 'add(r, r, a); add(r, r, b)'";
    sandbox.run(check).exits(0).says("only if r starts as zero");
    sandbox.run(&format!("{check} --shape dirty")).exits(1).says("each byte of r starts as");
}

#[test]
fn exhaustive_tries_everything_or_says_that_it_did_not() {
    let sandbox = with_source("");
    let rare = "--as add --type uint --modulus 3000 --call 'r = a + b + (a == 1234 && b == 2345)' --count 1000";
    scalar_case(&sandbox, rare, 0);
    let all = scalar_case(&sandbox, &format!("{rare} --exhaustive"), 1);
    assert_eq!((all["tested"].as_u64(), all["failed"].as_u64()), (Some(9_000_000), Some(1)));
    sandbox.run("sweep clz --type ulong --shape scalar --exhaustive").exits(0).says("sampled, not exhaustive");
}

#[test]
fn a_condition_keeps_out_what_it_cannot_decide_and_warns_if_it_leaves_few() {
    let sandbox = with_source("");
    scalar_case(&sandbox, "--type uint --as add --call 'r = b ? a + b : ~a' --where 'a / b != 0'", 0);
    let report = sandbox.json("check f.cl --as mul --call 'r[0] = 0' --where 'a == 0 && b == 0' --shape scalar", 0);
    assert_eq!(cases(&report)[0]["tested"], 1);
    assert!(report["warnings"][0].as_str().unwrap().contains("--where leaves few"), "{report:#}");
}

#[test]
fn the_reference_follows_c() {
    let sandbox = with_source("");
    let widening = "--type int --as 'convert_long(a) * b' --count 2000 --call";
    scalar_case(&sandbox, &format!("{widening} 'r = (long)a * b'"), 0);
    scalar_case(&sandbox, &format!("{widening} 'r = (long)a * (uint)b'"), 1);
    let least_by_minus_one = "--type char --as div --call 'r = a == -128 && b == -1 ? 127 : a / b'";
    assert_eq!(scalar_case(&sandbox, least_by_minus_one, 1)["failed"], 1);
}

#[test]
fn a_power_is_held_to_its_carry_and_its_whole_exponent() {
    let sandbox = with_source("#include \"clarith/u256.h\"\n#define N(x) (*(clarith_u256 *)x)");
    let power =
        scalar_case(&sandbox, "--as pow --count 500 --call 'N(r) = clarith_u256_pow(N(a), N(b)); carry = 0'", 1);
    assert_eq!(patterns(&power), ["carry out missing"]);
    let short_exponent = "b[7] &= 0x3fffffff; N(r) = clarith_u256_powmod(N(a), N(b), N(m))";
    scalar_case(&sandbox, &format!("--as powmod --modulus bn254.p --count 200 --call '{short_exponent}'"), 1);
}

#[test]
fn a_function_that_is_right_under_other_flags_fails_and_names_them() {
    let sandbox = with_source("");
    let table = [
        ("--as add --order be --call 'add(r, a, b)'", "with --order le."),
        ("--as shr --type int --call 'r = (uint)a >> b'", "with --type uint."),
        ("--as 'clz(a)' --type uchar --call 'r = clz((int)a)'", "with --as 'convert_uchar(clz(convert_int(a)))'."),
    ];
    for (flags, advice) in table {
        let verdict = &scalar_case(&sandbox, &format!("{flags} --count 2000"), 1)["diagnosis"]["verdict"];
        assert!(verdict.as_str().unwrap().contains(advice), "{verdict}");
    }
}

#[test]
fn build_options_mean_what_opencl_says() {
    let sandbox =
        with_source("#include \"clarith/fma.h\"\n#define FLUSHED(x) ((as_uint(x) & 0x7f800000u) == 0 ? 0.0f : (x))");
    let flushing = "--as fma --type float --count 4000 --call 'r = fma(a, b, c); r = FLUSHED(r)'";
    scalar_case(&sandbox, flushing, 1);
    for option in ["-cl-unsafe-math-optimizations", "-cl-fast-relaxed-math"] {
        scalar_case(&sandbox, &format!("{flushing} --build-options={option}"), 0);
    }
    for option in ["-cl-unsafe-math-optimizations", "-cl-finite-math-only"] {
        let is_soft = "--as 'a & 0' --type int --count 1 --call 'r = CLARITH_USES_HARD_FMA'";
        scalar_case(&sandbox, &format!("{is_soft} --build-options={option}"), 0);
    }
    let report = sandbox.json("sweep popcount clz --type int --shape scalar --build-options=-cl-std=CL1.1", 0);
    assert_eq!(column(&report, "status"), ["skip", "pass"]);
    assert!(case(&report, "popcount int scalar")["message"].as_str().unwrap().contains("OpenCL C 1.2"));
}

#[test]
fn mistakes_are_laid_where_they_are() {
    let sandbox = with_source("int broken(void) { return nothing; }");
    sandbox.run("check f.cl --as add --call 'add(r, a, b)'").exits(2).says("f.cl does not compile");
    sandbox.write("f.cl", ADD);
    sandbox
        .run("check f.cl --as 'min(a, b) + 1' --type uint --shape scalar --call 'r = a'")
        .exits(1)
        .says("check@min(a, b) + 1 uint");

    let kernel = "kernel void k(global int *out) { *out = 1; }";
    sandbox.write(
        "тест.cl",
        format!("/*!\n[config]\n[test]\nname: сумма\nkernel_name: k\narg_out: 0 buffer int[1] 2\n!*/\n{kernel}"),
    );
    sandbox.run("run тест.cl --repro bugs").exits(1).says("1 reproducer written");
    assert_eq!(column(&sandbox.json("run bugs", 1), "status"), ["fail"]);
}
