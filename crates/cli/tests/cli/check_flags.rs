//! `clarith check`: that each flag does what it says, and that a verdict claims no more than was tried.

use serde_json::Value;

use crate::common::{Sandbox, case, cases, column, patterns};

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
fn exhaustive_tries_everything_or_says_that_it_did_not() {
    let sandbox = with_source("");
    let rare = "--as add --type uint --inputs-below 3000 --call 'r = a + b + (a == 1234 && b == 2345)' --count 1000 --effort 0";
    scalar_case(&sandbox, rare, 0);
    let all = scalar_case(&sandbox, &format!("{rare} --exhaustive"), 1);
    assert_eq!((all["tested"].as_u64(), all["failed"].as_u64()), (Some(9_000_000), Some(1)));
    sandbox.run("sweep clz --type ulong --shape scalar --exhaustive").exits(2).says("only a sample was tried");
    assert_eq!(scalar_case(&sandbox, "--as clz --type ulong --call 'r = clz(a)' --exhaustive", 2)["status"], "error");
}

#[test]
fn a_condition_is_exact_and_keeps_out_what_it_cannot_decide() {
    let sandbox = with_source("");
    scalar_case(&sandbox, "--type uint --as add --call 'r = b ? a + b : ~a' --where 'a / b != 0'", 0);
    let average = "--type uint --exact --as '(a + b) / 2' --call 'r = (a + b) / 2' --where";
    scalar_case(&sandbox, &format!("{average} 'a + b <= 0xffffffff'"), 0);
    scalar_case(&sandbox, &format!("{average} 'a + b <= 0x100000000'"), 1);
}

#[test]
fn a_narrow_condition_is_met_or_the_check_is_an_error() {
    let sandbox = with_source("");
    let multiples = "--type uint --as a --where 'a % 1000003 == 0' --call";
    scalar_case(&sandbox, &format!("{multiples} 'r = a > 5000000 ? 0 : a'"), 1);
    assert_eq!(scalar_case(&sandbox, &format!("{multiples} 'r = a'"), 0)["tested"], 4295);
    assert_eq!(scalar_case(&sandbox, "--type int --as a --call 'r = 3' --where 'a == 3'", 0)["tested"], 1);
    for condition in ["a * a % 1000003 == 0", "a < 0"] {
        let case = scalar_case(&sandbox, &format!("--type uint --as a --call 'r = a' --where '{condition}'"), 2);
        assert!(case["status"] == "error" && case["message"].to_string().contains("could not be made"), "{case}");
    }
}

#[test]
fn under_a_modulus_a_formula_does_not_wrap() {
    let sandbox = with_source("");
    let table = [
        ("a * b", "(ulong)a * b % m", "a * b % m"),
        ("a * b % m", "(ulong)a * b % m", "a * b % m"),
        ("a - b", "a + (m - b)", "a - b"),
    ];
    for (formula, right, wrong) in table {
        let flags = format!("--type uint --modulus m31.p --unreduced --count 2000 --as '{formula}' --call");
        scalar_case(&sandbox, &format!("{flags} 'r = {right}'"), 0);
        scalar_case(&sandbox, &format!("{flags} 'r = {wrong}'"), 1);
    }
}

#[test]
fn a_function_is_tried_on_every_operand_that_it_has_an_answer_for() {
    let sandbox = with_source("");
    let table = [
        ("--type ushort --as mul", "r = (uint)a * b", "uint p = (uint)a * b; r = p >> 31 ? 0 : p"),
        ("--type int --as 'a >> 1' --inputs-below 1000", "r = abs(a) < 1000 ? a >> 1 : 0", "r = (uint)a >> 1"),
        ("--type int --as add", "r = (uint)a + b; carry = r != (long)a + b", "r = (uint)a + b; carry = 0"),
        ("--type uint --as gcd", "while (b) { uint k = a % b; a = b; b = k; } r = a", "r = 1"),
    ];
    for (flags, right, wrong) in table {
        scalar_case(&sandbox, &format!("{flags} --count 2000 --call '{right}'"), 0);
        scalar_case(&sandbox, &format!("{flags} --count 2000 --call '{wrong}'"), 1);
    }
}

#[test]
fn a_pass_says_what_was_tried_and_what_was_not() {
    let sandbox = with_source("");
    let check = "check f.cl --count 1000 --effort 0 --as 'a / b + 1' --type int --call 'r = a / b + 1' --shape scalar";
    let left_out = "left out: quotients that overflow, signed overflow, zero divisors";
    sandbox.run(check).exits(0).says(&format!("right on 1_000 tuples of operands (scalar); {left_out}"));
    let report = sandbox.json("check f.cl --count 100 --as 'a < b' --call 'r = 0' --shape scalar,aliased", 1);
    assert_eq!(column(&report, "status"), ["fail", "skip"]);
}

#[test]
fn lanes_are_not_promoted_where_scalars_are() {
    let average = "--type uchar --as '(a + b) >> 1' --call 'r = (a + b) >> 1' --shape scalar,vector";
    with_source("").run(&format!("check f.cl {average}")).exits(0).says("2 passed");
}

#[test]
fn a_vector_is_tried_with_all_its_lanes_alike_and_chooses_by_their_top_bits() {
    let sandbox = with_source("");
    let third = "--type uint --vector 8 --as 'a / 3' --count 4000 --call";
    scalar_case(&sandbox, &format!("{third} 'r = all(a < 32768) ? a * 21846 >> 16 : a / 3'"), 0);
    scalar_case(&sandbox, &format!("{third} 'r = all(a < 65536) ? a * 21846 >> 16 : a / 3'"), 1);
    scalar_case(&sandbox, "--type int --vector 4 --as 'a ? b : c' --call 'r = a ? b : c' --count 1000", 0);
}

#[test]
fn an_equality_of_unreduced_numbers_must_say_what_it_means() {
    let sandbox = with_source("");
    let check = |formula: &str, call: &str| {
        let lazy = "--type uint --modulus babybear.p --inputs-below 2*m --shape scalar --count 1000";
        sandbox.run(&format!("check f.cl {lazy} --as '{formula}' --call 'r = {call}'"))
    };
    check("a == 0", "a == 0").exits(2).says("say what is meant");
    check("a % m == 0", "a == 0").exits(1);
    check("a % m == 0", "a == 0 || a == m").exits(0);
}

#[test]
fn a_pattern_that_explains_every_literal_is_the_only_one_named() {
    let remainder = "--type int --as mod --call 'r = (uint)a % b' --shape literal --count 8000 --seed 1";
    let report = with_source("").json(&format!("check f.cl {remainder}"), 1);
    assert_eq!(patterns(&cases(&report)[0]), ["int taken as unsigned"]);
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
fn mistakes_are_reported_where_they_are() {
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

#[test]
fn a_modulus_of_zero_is_left_out() {
    let sandbox = Sandbox::new();
    sandbox.write("f.cl", "uint product(uint a, uint b, uint m) { return m ? (ulong)a * b % m : 7; }");
    let check = "check f.cl --type uint --as mulmod --call 'r = product(a, b, m)' --shape scalar --effort 0";
    sandbox.run(check).exits(0).says("zero divisors");
}

#[test]
fn an_exact_logarithm_or_root_can_be_rounded_down() {
    let sandbox = Sandbox::new();
    sandbox.write("f.cl", "");
    sandbox.write("exact.txt", "a=1000");
    let flags = "--type double --atol 0 --where 'a >= 1000 && a < 1331' --operands exact.txt --count 100 --effort 0";
    for (function, result) in [("log10", 3), ("cbrt", 10)] {
        sandbox
            .run(&format!("check f.cl {flags} --as 'floor({function}(a))' --call 'r = {result}' --shape scalar"))
            .exits(0);
    }
}

#[test]
fn a_reciprocal_in_place_of_a_division_is_found_where_its_quotient_jumps() {
    let sandbox = Sandbox::new();
    sandbox.write("f.cl", "");
    let checks = [
        "-t float --as 'fmod(a, 360)' --atol 0.01 --where 'a > 0 && a < 10000' --call 'r = a - 360 * floor(a * (1.0f / 360))'",
        "-t uint --as div --where 'a < 4500000 && b < 65536' --call 'r = (a + 0.5f) * (1.0f / b)'",
    ];
    for check in checks {
        sandbox.run(&format!("check f.cl {check} --shape scalar --effort 0 --seed 1")).exits(1);
    }
}

#[test]
fn faults_that_need_an_exact_tie_or_an_exact_sum_are_found() {
    let sandbox = Sandbox::new();
    sandbox.write("f.cl", "");
    let checks = [
        "-t uint --as 'a * b + c * d' --modulus m31.p \
         --call 'ulong t = (ulong)a * b + (ulong)c * d; r = (t & m) + (t >> 31 & m) + (t >> 62); r -= r >= m ? m : 0'",
        "-t ulong --as mulmod --modulus 2^50-27 \
         --call 'long t = a * b - (ulong)((double)a * (double)b / (double)m) * m; r = t < 0 ? t + m : t'",
        "-t float --as fma --where 'a > 1e-3 && a < 1e3 && b > 1e-3 && b < 1e3 && c > 1e-3 && c < 1e3' \
         --call 'r = (double)a * b + c'",
    ];
    for check in checks {
        sandbox.run(&format!("check f.cl {check} --shape scalar --effort 0 --seed 1")).exits(1);
    }
}

#[test]
fn a_quotient_that_is_barely_ever_off_by_one_is_found_at_every_seed() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "f.cl",
        "uint divide(uint a, uint b) { return mul_hi(a, 0xffffffffu / b + 1); }
         uint shoup(uint a, uint b, uint m) {
             uint r = a * b - mul_hi(a, (uint)((double)b / m * 0x1p32)) * m;
             return r >= m ? r - m : r;
         }",
    );
    let check =
        |flags: &str, seed| sandbox.run(&format!("check f.cl -t uint {flags} --shape scalar --effort 0 --seed {seed}"));
    let division =
        |most| format!("--as 'a / b' --where 'a < 1000000 && b > 1 && b <= {most}' --call 'r = divide(a, b)'");
    for seed in 1..=3 {
        check(&division(4500), seed).exits(1);
        check("--as mulmod --modulus 998244353 --call 'r = shoup(a, b, m)'", seed).exits(1);
    }
    check(&division(4294), 1).exits(0);
}

#[test]
fn an_exact_half_power_can_be_rounded_down() {
    let sandbox = Sandbox::new();
    sandbox.write("f.cl", "");
    let check = "check f.cl -t float --as 'floor(pow(a, 0.5))' --where 'a >= 1 && a <= 100 && a == floor(a)' --ulps 0";
    sandbox.run(&format!("{check} --call 'r = floor(sqrt(a + 0.5f))' --shape scalar --effort 0 --count 100")).exits(0);
}

#[test]
fn exact_multiples_of_a_long_constant_and_lone_sticky_bits_are_sent() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "f.cl",
        "ulong decimal_part(ulong high, ulong low) {
             ulong d = 10000000000000000000ul, v = 0xd83c94fb6d2ac34aul, q0 = v * high + low;
             ulong r = low - (mul_hi(v, high) + high + (q0 < low) + 1) * d;
             if (r > q0) r += d;
             return r > d - MENDED ? r - d : r;
         }
         float to_float(ulong a) {
             return (double)(a >> 53 ? (a | (a & (0x3ff | MENDED << 10) ? 0x800 : 0)) & ~0x7fful : a);
         }",
    );
    let checks = [
        "--exact --as '(a * 2^64 + b) % 10^19' --where 'a < 10^19' --call 'r = decimal_part(a, b)'",
        "--as '(float)a' --call 'r = to_float(a)'",
    ];
    for (check, (seed, mended)) in checks.iter().flat_map(|it| [(1, 0), (2, 0), (3, 1)].map(|run| (it, run))) {
        let flags = format!("--shape scalar --effort 0 --seed {seed} --build-options=-DMENDED={mended}");
        sandbox.run(&format!("check f.cl -t ulong {check} {flags}")).exits(1 - mended);
    }
}

#[test]
fn a_quotient_is_tried_at_its_jumps_under_a_condition_and_of_a_constant() {
    let sandbox = Sandbox::new();
    sandbox.write("f.cl", "");
    // Each call is wrong only at a jump of the quotient, and there only on operands that look random.
    let checks = [
        "--as 'a / b' --where 'b >> 40 == 0x5a5' --call 'r = a / b - (a % b == 0 && b % 251 == 77 && a / b % 4 == 3)'",
        "--exact --as '2^63 / a' --where 'a > 2^40' --call 'r = (1ul << 63) / (a + (a % 7 == 3 && a < 1ul << 60 && popcount(a) > 20))'",
    ];
    for check in checks {
        sandbox.run(&format!("check f.cl -t ulong {check} --shape scalar --effort 0 --seed 1")).exits(1);
    }
}

#[test]
fn a_ratio_need_not_be_in_lowest_terms_for_its_worst_remainder_to_be_sent() {
    let sandbox = Sandbox::new();
    sandbox.write("f.cl", "");
    let check =
        "check f.cl -t ulong --exact --as 'a * 1000000000 / 2893437000' --call 'r = mul_hi(a, 0x5879e134b5990f2ful)'";
    for (bits, code) in [(46, 1), (42, 0)] {
        sandbox.run(&format!("{check} --where 'a < 2^{bits}' --shape scalar --effort 0 --seed 1")).exits(code);
    }
}

#[test]
fn a_square_is_sent_on_which_barretts_estimate_is_barely_two_short() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "f.cl",
        "ulong square(ulong a, ulong m, int corrections) {
             ulong top = mul_hi(a, a) << 5 | a * a >> 59, mu = 1604857951547899258;
             ulong r = a * a - (mul_hi(top, mu) << 3 | top * mu >> 61) * m;
             while (corrections-- > 0) r -= r >= m ? m : 0;
             return r;
         }",
    );
    let check = "check f.cl -t ulong --as 'a * a' --modulus 828252740065165313 --shape scalar --effort 0 --seed 1";
    for (corrections, code) in [(1, 1), (2, 0)] {
        sandbox.run(&format!("{check} --call 'r = square(a, m, {corrections})'")).exits(code);
    }
}
