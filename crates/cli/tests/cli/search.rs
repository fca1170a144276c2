//! The search inside a function: what it finds, what it reports, and the operands that a user gives.

use serde_json::Value;

use crate::common::{Sandbox, cases, repository};

fn only_case(report: &Value) -> &Value {
    &cases(report)[0]
}

fn check_mutant(sandbox: &Sandbox, file: &str, defines: &str, flags: &str, code: i32) -> Value {
    let file = repository().join("benchmarks/mutants").join(file);
    sandbox.json(&format!("check {} --build-options='{defines}' {flags} --shape scalar --seed 1", file.display()), code)
}

#[test]
fn a_constant_that_only_the_code_knows_is_found_with_its_line() {
    let sandbox = Sandbox::new();
    sandbox.write("f.cl", "uint f(uint a, uint b) {\n    uint mixed = a * 2654435761u + b;\n    if (mixed == 0x1badcafe && b > 99) return 0;\n    return a + b;\n}\n");
    let check = "check f.cl --type uint --as add --call 'r = f(a, b)' --shape scalar --seed 1";
    sandbox.run(&format!("{check} --effort 0")).exits(0).says("not searched: --effort is 0");
    let report = sandbox.json(check, 1);
    let line = &only_case(&report)["fault_line"];
    assert!(line["line"] == 3 && line["subject"] != "addition", "{report:#}");
}

#[test]
fn a_fault_that_needs_several_conditions_at_once_is_found() {
    let sandbox = Sandbox::new();
    let conditions = [
        "a == 123456789 && b == 987654321",
        "(a & 0xffff) == 0x1234 && b == 99 && a >> 24 == 0x77",
        "a - 5000000 < 9 && b - 7000000 < 9",
        "(a & 0xff00) == 0x1200 && b >> 20 == 99 && a >> 24 == 0x77 && (b & 0xfff) == 0x345",
        "a * 3 == 123456789 && a + b == 987654321",
    ];
    for condition in conditions {
        sandbox.write("f.cl", format!("uint f(uint a, uint b) {{ if ({condition}) return 7; return a ^ b; }}\n"));
        sandbox.run("check f.cl --type uint --as 'xor(a, b)' --call 'r = f(a, b)' --shape scalar --seed 1").exits(1);
    }
}

#[test]
fn a_test_for_equality_that_ignores_one_bit_is_found() {
    let sandbox = Sandbox::new();
    let body = "uint any = 0; ulong sum = 0; for (int i = 0; i < 8; i++) { sum = (sum >> 32) + a[i] + b[i]; \
                any |= ((uint)sum ^ c[i]) & (i == 2 ? ~(1u << 21) : ~0u); } return any == 0;";
    sandbox.write("f.cl", format!("int f(uint *a, uint *b, uint *c) {{ {body} }}\n"));
    sandbox.run("check f.cl --as 'a + b == c' --call 'r = f(a, b, c)' --shape scalar --seed 1 --count 100").exits(1);
}

#[test]
fn a_threshold_of_floats_behind_arithmetic_is_found() {
    let sandbox = Sandbox::new();
    sandbox.write("f.cl", "float f(float x) { return x * 3.0f + 0.7f == 40.123f ? 0.0f : x; }\n");
    let check = "check f.cl --type float --as a --call 'r = f(a)' --shape scalar --seed 1";
    sandbox.run(&format!("{check} --effort 0")).exits(0);
    sandbox.run(check).exits(1).says("Wrong exactly when the comparison at f.cl:1 finds equal");
}

#[test]
fn found_operands_keep_to_the_condition() {
    let sandbox = Sandbox::new();
    sandbox.write("f.cl", "uint f(uint a) { return a * 2654435761u == 0x1badcafe ? 0 : a; }\n");
    let check = "check f.cl --type uint --as a --call 'r = f(a)' --shape scalar";
    sandbox.run(&format!("{check} --where 'a % 2 == 0'")).exits(1);
    sandbox.run(&format!("{check} --where 'a % 2 == 1'")).exits(0).says("f.cl:1: comparison finds equal");
}

#[test]
fn a_pass_counts_its_goals_and_writes_them_for_lcov() {
    let sandbox = Sandbox::new();
    let source = "uint f(uint a, uint b) {\n    uint half_sum = (a >> 1) + (b >> 1);\n    \
                  if (a * a % 7 == 3 && a < 99) return 7;\n    return half_sum + (a & b & 1);\n}\n";
    sandbox.write("f.cl", source);
    let report =
        sandbox.json("check f.cl --type uint --as hadd --call 'r = f(a, b)' --shape scalar --lcov out.info", 0);
    let coverage = &only_case(&report)["coverage"];
    let count = |key: &str| coverage[key].as_u64().unwrap();
    let missed = coverage["missed"].as_array().unwrap();
    assert!(count("impossible") >= 2 && !missed.is_empty() && missed.iter().all(|it| it["line"] == 3), "{coverage:#}");
    let missed: u64 = missed.iter().map(|it| it["missed"].as_u64().unwrap()).sum();
    assert_eq!(count("reached") + count("impossible") + missed, count("goals"));

    let lcov = sandbox.read("out.info");
    let is_untaken = |line: &str| line.starts_with("BRDA:3,") && line.ends_with(",0");
    assert!(lcov.contains("f.cl\n") && lcov.lines().any(is_untaken) && lcov.ends_with("end_of_record\n"), "{lcov}");
    sandbox.run("check f.cl --type uint --as hadd --call 'r = f(a, b)' --shape scalar --lcov f.cl").exits(2);
}

#[test]
fn without_clang_a_check_runs_and_says_that_it_was_not_searched() {
    let sandbox = Sandbox::new().with("CLARITH_CLANG", "/nonexistent");
    sandbox.write("f.cl", "");
    let check = "check f.cl --type uint --as add --call 'r = a + b' --shape scalar";
    sandbox.run(check).exits(0).says("not searched: the simulator needs clang");
}

#[test]
fn a_carry_dropped_in_one_turn_of_a_square_is_found_and_its_twin_passes() {
    let (sandbox, flags) =
        (Sandbox::new(), "--as sqrmod --modulus bn254.p --montgomery --call 'mul_montgomery(r, a, a)'");
    let right = "-DWORD_BITS=32 -DBN254";
    let wrong = format!("{right} -DMUTANT_SITE=REDUCE_SUM -DMUTANT_FAULT=SECOND -DMUTANT_I=4 -DMUTANT_J=6");
    check_mutant(&sandbox, "field.h", right, flags, 0);
    check_mutant(&sandbox, "field.h", &wrong, &format!("{flags} --effort 0"), 0);
    assert_eq!(only_case(&check_mutant(&sandbox, "field.h", &wrong, flags, 1))["fault_line"]["predicate"], "wraps");
}

#[test]
fn a_test_for_zero_that_skips_a_limb_of_a_difference_of_points_is_found() {
    let flags = "--as point_add --curve secp256k1 --coordinates jacobian --limbs u64 --count 1000 \
                 --call '*(jacobian *)r = add_jacobian(*(jacobian *)a, *(jacobian *)b)'";
    let (sandbox, wrong) =
        (Sandbox::new(), "-DWORD_BITS=64 -DSECP256K1 -DMUTANT_SITE=SAME_Y -DMUTANT_FAULT=SKIP -DMUTANT_J=2");
    check_mutant(&sandbox, "points.cl", wrong, &format!("{flags} --effort 0"), 0);
    check_mutant(&sandbox, "points.cl", wrong, flags, 1);
}

/// `body` sets the Jacobian point `*r` from `*a`, and is at line 3 of `f.cl`.
fn check_doubling(curve: &str, defines: &str, body: &str, code: i32) -> Value {
    let (sandbox, headers) = (Sandbox::new(), repository().join("benchmarks/mutants"));
    sandbox.write("doubling.cl", include_str!("../fixtures/doubling.cl"));
    sandbox.write("f.cl", format!("#include \"doubling.cl\"\nvoid f(jacobian *r, jacobian *a) {{\n{body}\n}}\n"));
    let options = format!("-I{} -DWORD_BITS=64 -DMONTGOMERY -D{} {defines}", headers.display(), curve.to_uppercase());
    let flags = "--as point_double --coordinates jacobian --montgomery --limbs u64 --count 100 --shape scalar --seed 1 \
                 --call 'f((jacobian *)r, (jacobian *)a)'";
    sandbox.json(&format!("check f.cl --curve {curve} --build-options='{options}' {flags}"), code)
}

#[test]
fn the_late_steps_of_a_formula_that_trades_a_product_for_a_square_get_hard_values() {
    let lost_borrow = "-DMUTANT_SITE=SUBTRACT -DMUTANT_FAULT=SECOND -DMUTANT_I=1 -DMUTANT_J=1";
    for (fault, is_lazy, code) in [("", false, 0), (lost_borrow, false, 1), ("", true, 1)] {
        check_doubling("bn254", fault, &format!("*r = double_by_squares(*a, {is_lazy});"), code);
    }
}

#[test]
fn a_carry_through_the_top_limb_of_a_late_sum_is_found() {
    let lost_carry = "-DMUTANT_SITE=ADD_BACK -DMUTANT_FAULT=SECOND -DMUTANT_I=2 -DMUTANT_J=3";
    check_doubling("p256", lost_carry, "*r = double_by_halving(*a);", 1);
}

#[test]
fn a_carry_that_only_the_point_at_infinity_reaches_is_missed() {
    let body = "word is_infinite = popcount(a->z.limb[0] | a->z.limb[1] | a->z.limb[2] | a->z.limb[3]) - 1 >> 63;
                word sum = is_infinite + (a->x.limb[0] | ~1ul);
                *r = double_by_halving(*a);
                r->x.limb[0] ^= sum * is_infinite;";
    let report = check_doubling("p256", "", body, 0);
    let missed = only_case(&report)["coverage"]["missed"].as_array().unwrap();
    let is_the_sum = |it: &Value| it["file"] == "f.cl" && it["line"] == 4 && it["what"] == "addition wraps";
    assert!(missed.iter().any(is_the_sum), "{missed:#?}");
}

#[test]
fn a_bias_that_is_too_small_for_two_extreme_limbs_at_once_is_found() {
    let sandbox = Sandbox::new();
    sandbox.write("edwards.cu", include_str!("../fixtures/edwards.cu"));
    for (bias, code) in [(2, 0), (1, 1)] {
        let flags = "--as point_add --curve ed25519 --coordinates extended --limbs u64 --radix 51 --unreduced \
                     --result-slack 1 --count 1000 --shape scalar";
        sandbox.json(&format!("check edwards.cu {flags} --call 'add(r, a, b, {bias})' --device sim --seed 1"), code);
    }
}

#[test]
fn the_operands_that_a_failure_prints_fail_again_from_a_file() {
    let sandbox = Sandbox::new();
    sandbox.write("f.cl", "void f(uint *r, uint *a) { for (int i = 0; i < 10; i++) r[i] = a[i]; r[0] += a[3] * 77777 == 0x1badcafe && a[1] >> 26; }\n");
    sandbox.write("g.cl", "uint g(uint a) { return a * 2654435761u == 0x1badcafe ? 0 : a; }\n");
    sandbox.write("h.cl", "double h(double a) { return a * 3 == -1.23456789e-5 * 3 ? 0 : a; }\n");
    let checks = [
        "f.cl --as a --modulus secp256k1.p --radix 26 --slack 6 --unreduced --call 'f(r, a)'",
        "g.cl --type uint --as a --call 'r = g(a)'",
        "h.cl --type double --as a --call 'r = h(a)'",
    ];
    for check in checks.map(|it| format!("check {it} --shape scalar --seed 1")) {
        let output = sandbox.run(&check).exits(1).stdout;
        let line = output.lines().find_map(|line| line.trim().strip_prefix("For --operands: ")).unwrap();
        sandbox.write("found.txt", format!("\u{feff}# found once\r\n\r\n{line}  # and kept\r\n"));
        sandbox.run(&format!("{check} --effort 0")).exits(0);
        sandbox.run(&format!("{check} --effort 0 --operands found.txt")).exits(1);
    }
}

#[test]
fn a_file_of_checks_finds_its_operands_beside_itself() {
    let sandbox = Sandbox::new();
    std::fs::create_dir(sandbox.path("checks")).unwrap();
    sandbox.write("g.cl", "uint g(uint a) { return a == 0x1badcafe ? 0 : a; }\n");
    sandbox.write("found.txt", "a = 0x1bad0000 + 0xcafe\n");
    let flags = "--type uint --as a --call 'r = g(a)' --shape scalar --effort 0 --operands found.txt";
    sandbox.run(&format!("check g.cl {flags} --save checks/all.toml")).exits(1);
    sandbox.run(&format!("check g.cl {flags} --save checks/all.toml")).exits(1).says("has this check already");
    assert!(sandbox.read("checks/all.toml").contains("operands = \"../found.txt\""));
    sandbox.run("check checks/all.toml").exits(1);
}

#[test]
fn a_bad_line_of_operands_is_refused_with_its_place() {
    let sandbox = Sandbox::new();
    sandbox.write("f.cl", "");
    let table = [
        ("a=1 b=2\na=1", "operands.txt:2:1", "has no `b`"),
        ("a=1 b=2 c=3", "operands.txt:1:9", "no operand `c`"),
        ("a=1 a=2", "operands.txt:1:5", "given twice"),
        ("a=1 b=2^40", "operands.txt:1:7", "uint"),
        ("1 2", "operands.txt:1:1", "by name"),
        ("\na=1 b=251", "operands.txt:2:1", "not meant for these operands"),
        ("a=1 b=2 m=7", "operands.txt:1:11", "--modulus"),
        ("# nothing", "operands.txt", "has no operands"),
    ];
    for (text, place, cause) in table {
        sandbox.write("operands.txt", text);
        let check = "check f.cl --type uint --as addmod --modulus 251 --call 'r = (a + b) % m' --operands operands.txt";
        sandbox.run(check).exits(2).says(place).says(cause);
    }
}

#[test]
fn a_carry_is_blamed_on_its_line_when_nvcc_gives_two_additions_one_place() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "a.cuh",
        "__device__ void add(unsigned *r, const unsigned *a, const unsigned *b) {
             unsigned carry = 0;
             for (int i = 0; i < 4; i++) {
                 unsigned part = a[i] + carry;
                 unsigned sum = part + b[i];
                 carry = sum < part;
                 r[i] = sum;
             }
         }",
    );
    let check = "check a.cuh --type u128 --as add --call 'add(r, a, b)' --shape scalar --device sim";
    sandbox.run(check).exits(1).says("the addition at a.cuh:4 wraps");
}

#[test]
fn a_broken_chain_in_one_statement_of_inline_ptx_is_blamed_on_its_own_line() {
    let sandbox = Sandbox::new();
    let chain = r#"__device__ void add(unsigned *r, const unsigned *a, const unsigned *b) {
        asm("add.cc.u32 %0, %3, %6;"
            "addc.cc.u32 %1, %4, %7;"
            "addc.u32 %2, %5, %8;"
            : "=&r"(r[0]), "=&r"(r[1]), "=r"(r[2])
            : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(b[0]), "r"(b[1]), "r"(b[2]));
    }"#;
    for (wrong, blame) in
        [("add.cc", "chain.cuh:2 wraps"), ("addc", "chain.cuh:3 has a carry in or a carry out, but not both")]
    {
        sandbox.write("chain.cuh", chain.replace("addc.cc", wrong));
        let flags = "--type u96 --as add --call 'add(r, a, b)' --shape scalar --count 500 --device sim --seed 1";
        sandbox.run(&format!("check chain.cuh {flags}")).exits(1).says(blame);
    }
}

#[test]
fn a_flag_that_nothing_takes_is_blamed_in_the_helper_that_sets_it() {
    let sandbox = Sandbox::new();
    let source = r#"#define ADD(op, at) asm volatile(op ".u32 %0, %1, %2;" : "=r"(r[at]) : "r"(a[at]), "r"(b[at]))
        __device__ void add_limb(unsigned *r, const unsigned *a, const unsigned *b, int at) { ADD("addc.cc", at); }
        __device__ void add(unsigned *r, const unsigned *a, const unsigned *b) {
            ADD("add.cc", 0);
            add_limb(r, a, b, 1);
            ADD("add.cc", 2);
            for (int at = 3; at < 8; at++) add_limb(r, a, b, at);
            ADD("add.cc", 8);
            add_limb(r, a, b, 9), add_limb(r, a, b, 10);
            ADD("addc", 11);
        }"#;
    sandbox.write("a.cuh", source);
    let flags = "--type u384 --as add --call 'add(r, a, b)' --shape scalar --count 500 --device sim --seed 1";
    sandbox.run(&format!("check a.cuh {flags}")).exits(1).says("a.cuh:2 wraps (in some of its uses)");
}

#[test]
fn the_simulator_takes_the_path_that_the_devices_version_chooses() {
    let sandbox = Sandbox::new();
    let source = "#if __OPENCL_VERSION__ >= 120\nuint f(uint a) { return a == 0x12345679 ? 0 : a; }\n#else\n#include <a_header_of_the_host.h>\n#endif\n";
    sandbox.write("f.cl", source);
    for device in ["cpu", "sim"] {
        let check = format!("check f.cl --type uint --as a --call 'r = f(a)' --shape scalar --device {device}");
        sandbox.run(&check).exits(1).says("305419897 (0x12345679)");
    }
}

#[test]
fn a_reference_is_given_powers_of_ten_and_text() {
    let sandbox = Sandbox::new();
    let source = "uint digits(ulong a) { uint n = 1; while (a /= 10) n++; return n; }
        uint by_logarithm(ulong a) { return a ? (uint)log10((double)a) + 1 : 1; }
        uint is_number(ulong a, uint last) {
            for (int i = 0; i < 8; i++, a >>= 8) if ((uchar)a < '0' || (uchar)a > last) return 0;
            return 1;
        }";
    sandbox.write("f.cl", source);
    let table = [
        ("digits(a)", "by_logarithm(a)", 1),
        ("is_number(a, 57)", "is_number(a, 56)", 1),
        ("digits(a)", "digits(a)", 0),
    ];
    for (reference, call, code) in table {
        let flags = "--type a=ulong,r=uint --shape scalar --effort 0 --seed 1";
        sandbox.run(&format!("check f.cl {flags} --against 'r = {reference}' --call 'r = {call}'")).exits(code);
    }
}

#[test]
fn each_function_is_explained_and_a_narrowed_sum_is_blamed_on_its_own_line() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "a.cuh",
        "__device__ void add(unsigned *r, const unsigned *a, const unsigned *b) {
             unsigned long long t = (unsigned long long)a[0] + b[0];
             r[0] = (unsigned)t;
             t = (t >> 32) + a[1] + b[1];
             r[1] = (unsigned)t;
             r[2] = a[2] + b[2];
         }",
    );
    let check = |name| format!("[[check]]\nname = '{name}'\n");
    let defaults = "files = ['a.cuh']\ntype = 'u96'\nas = 'add'\ncall = 'add(r, a, b)'\nshape = ['scalar']\n";
    sandbox.write("c.toml", [defaults, &check("one"), &check("two")].concat());
    let output = sandbox.run("check c.toml --device sim --seed 1").exits(1).stdout;
    assert_eq!(output.matches("the addition at a.cuh:4 wraps").count(), 2, "{output}");
}

#[test]
fn a_line_in_a_helper_comes_with_the_call_that_drops_its_carry() {
    let source = "DEVICE WORD add(WORD x, WORD y, WORD *carry) { *carry = x + y < x; return x + y; }
        DEVICE void sum(WORD *r, WORD *a, WORD *b) {
            WORD first, second, third;
            r[0] = add(a[0], b[0], &first);
            r[1] = add(a[1], b[1], &second);
            r[1] = add(r[1], first, &third);
            r[2] = a[2] + b[2] + second;
        }";
    let sandbox = Sandbox::new();
    for (file, device) in [("f.cu", "__device__"), ("f.cl", "")] {
        sandbox.write(file, source.replace("DEVICE", device).replace("WORD", "unsigned long"));
        // The faulty call is made once, and then twice.
        let twice = "--as 'r = a + b; s = c + d' --call 'sum(r, a, b); sum(s, c, d)'";
        for flags in ["--as add --call 'sum(r, a, b)'", twice] {
            let run = sandbox.run(&format!("check {file} --type u192 --limbs u64 {flags} --shape scalar --seed 1"));
            run.exits(1).says(&format!("the addition at {file}:1 wraps")).says(&format!("in the call at {file}:6."));
        }
    }
}

#[test]
fn a_borrow_that_the_optimiser_folds_away_is_named_by_its_own_line() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "f.cl",
        "void f(ulong *r, ulong *a, ulong *b) {
             ulong borrow = a[0] < b[0];
             r[0] = a[0] - b[0];
             r[1] = a[1] - b[1] - borrow;
             r[2] = a[2] - b[2] - (a[1] < b[1]);
         }",
    );
    let check = "check f.cl --type u192 --limbs u64 --as sub --call 'f(r, a, b)' --shape scalar --seed 1";
    sandbox.run(check).exits(1).says("the subtraction at f.cl:4 borrows");
}

#[test]
fn a_wide_sum_is_not_blamed_on_the_helper_that_takes_its_low_word() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "f.cu",
        "typedef unsigned __int128 wide;
         __device__ void accumulate(wide *sum, uint64_t x) { *sum += x; }
         __device__ uint64_t low(const wide *sum) { return (uint64_t)(*sum); }
         __device__ void f(uint64_t *r, uint64_t *a, uint64_t *b) {
             wide sum = a[0];
             accumulate(&sum, b[0]);
             r[0] = low(&sum);
             r[1] = a[1] + b[1];
         }",
    );
    let check = "check f.cu --type u128 --limbs u64 --as add --call 'f(r, a, b)' --shape scalar --seed 1";
    sandbox.run(check).exits(1).says("the addition at f.cu:2 wraps");
}
