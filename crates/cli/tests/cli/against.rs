//! `--against`: a function of the user's as the reference.

use crate::common::{Finished, Sandbox};

fn check(source: &str, flags: &str) -> Finished {
    let sandbox = Sandbox::new();
    sandbox.write("f.cl", source);
    sandbox.run(&format!("check f.cl {flags} --shape scalar --count 500 --seed 1"))
}

#[test]
fn the_search_looks_inside_both_functions() {
    let source = "uint plain(uint a, uint b) { return ((ulong)a + b) / 2; }
                  uint fast(uint a, uint b) { return (a & b) + ((a ^ b) >> 1); }
                  uint rare(uint a, uint b) { return a * 2654435761u == 0x1badcafe ? 0 : plain(a, b); }";
    for (reference, call, code) in [("plain", "fast", 0), ("plain", "rare", 1), ("rare", "fast", 1)] {
        check(source, &format!("--type uint --against 'r = {reference}(a, b)' --call 'r = {call}(a, b)'")).exits(code);
    }
}

#[test]
fn a_dropped_carry_of_a_big_integer_is_found() {
    let source = "void add(uint *r, uint *a, uint *b, int last) {
        ulong sum = 0;
        for (int i = 0; i < 4; i++) r[i] = sum = (i > last && a[i] == ~0u ? 0 : sum >> 32) + a[i] + b[i];
    }";
    for (last, code) in [(3, 0), (2, 1)] {
        check(source, &format!("--type u128 --against 'add(r, a, b, 4)' --call 'add(r, a, b, {last})'")).exits(code);
    }
}

#[test]
fn a_reference_that_is_undefined_is_an_error_until_those_operands_are_left_out() {
    let source = "constant uint table[4] = {1, 2, 3, 4};\nuint quotient(uint a) { return 99 / a; }\n\
                  uint entry(uint a) { return table[a & 7]; }";
    let table = [("quotient", "a != 0", "f.cl:2"), ("entry", "(a & 7) < 4", "f.cl:3")];
    for (function, condition, line) in table {
        let flags = format!("--type uint --against 'r = {function}(a)' --call 'r = {function}(a)'");
        check(source, &flags).exits(2).says("the reference is undefined for a = ").says(line);
        check(source, &format!("{flags} --where '{condition}'")).exits(0);
    }
}

#[test]
fn a_reference_needs_a_tolerance_only_if_devices_may_differ_on_it() {
    let with = |formula: &str, tolerance: &str| {
        check("", &format!("--type float --against 'r = {formula}' --call 'r = {formula}' {tolerance}"))
    };
    with("fmax(a, 1) * 3", "").exits(0);
    with("a * b + c", "").exits(2).says("may fuse");
    with("fmax(a, b)", "").exits(2).says("two zeros");
    with("fmax(a, b)", "--ulps 0").exits(0);
    with("exp(a)", "").exits(2).says("`exp`");
    with("exp(a)", "--ulps 4").exits(0);
    check("", "--type float --against 'r = exp(a)' --call 'r = exp(a) * 1.001f' --rtol 1e-4").exits(1);
}

#[test]
fn flags_that_describe_a_formula_do_not_go_with_a_reference() {
    for flags in ["--as a", "--exact", "--curve secp256k1"] {
        check("", &format!("--against 'r[0] = a[0]' --call 'r[0] = a[0]' {flags}")).exits(2).says("--against");
    }
}

#[test]
fn a_reference_whose_value_does_not_fit_the_result_is_refused() {
    let source = "ulong f(uint a) { return (ulong)a * a; }\nfloat t(uint a) { return (a >> 8) * 0x1p-24f; }\n\
                  uint bits(float a) { return as_uint(a) >> 1; }\ndouble twice(float a) { return a * 2.0; }";
    for (ty, reference) in [("uint", "f"), ("uint", "t"), ("float", "bits")] {
        check(source, &format!("--type {ty} --against 'r = {reference}(a)' --call 'r = 0'"))
            .exits(2)
            .says("does not fit `r`");
    }
    check(source, "--type uint,r=ulong --against 'r = f(a)' --call 'r = a * a'").exits(1);
    check(source, "--type uint,r=uint --against 'r = f(a)' --call 'r = a * a'").exits(0);
    check(source, "--type float --against 'r = twice(a)' --call 'r = a + a'").exits(0);
}

/// Under this prime, about one uniform product in 10^8 needs Barrett's second correction.
#[test]
fn a_rare_correction_is_tried_inside_a_formula_and_against_a_function() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "f.cl",
        "ulong barrett(ulong a, ulong b, ulong p, int corrections) {
             ulong top = mul_hi(a, b) << 5 | a * b >> 59, mu = 0x16bcb0e7104f0835ul;
             ulong r = a * b - (mul_hi(top, mu) << 3 | top * mu >> 61) * p;
             for (int i = 0; i < corrections; i++) r = r >= p ? r - p : r;
             return r;
         }",
    );
    let check = "check f.cl --type ulong --modulus 0xb4257475d300001 --shape scalar --effort 0";
    for (seed, corrections, code) in [(1, 2, 0), (1, 1, 1), (2, 1, 1), (3, 1, 1)] {
        let against = format!("--against 'r = barrett(a, b, m, 3)' --call 'r = barrett(a, b, m, {corrections})'");
        let call = format!("ulong t = barrett(b, c, m, {corrections}); r = (a + t) % m; s = a - t + (a < t ? m : 0)");
        for flags in [against, format!("--as 'r = a + b * c; s = a - b * c' --call '{call}'")] {
            sandbox.run(&format!("{check} {flags} --seed {seed}")).exits(code);
        }
    }
}

/// Under these primes the estimate's error can reach two, but only just.
#[test]
fn a_correction_that_is_barely_possible_is_tried() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "f.cl",
        "ulong barrett(ulong a, ulong b, ulong p, ulong mu, int bits, int corrections) {
             ulong top = mul_hi(a, b) << (65 - bits) | a * b >> (bits - 1);
             ulong r = a * b - (mul_hi(top, mu) << (63 - bits) | top * mu >> (bits + 1)) * p;
             for (int i = 0; i < corrections; i++) r = r >= p ? r - p : r;
             return r;
         }",
    );
    for (prime, bits) in [(913_846_273_u128, 30), (835_328_743_484_424_193, 60), (666_326_241_774_600_193, 60)] {
        let mu = (1 << (2 * bits)) / prime;
        for (corrections, code) in [(2, 0), (1, 1)] {
            let call = format!("r = barrett(a, b, m, {mu}ul, {bits}, {corrections})");
            let flags = "--type ulong --as mulmod --shape scalar --effort 0 --seed 1";
            sandbox.run(&format!("check f.cl {flags} --modulus {prime} --call '{call}'")).exits(code);
        }
    }
}

#[test]
fn such_a_correction_is_tried_on_computed_factors_and_without_a_modulus() {
    let sandbox = Sandbox::new();
    let prime = 828_252_740_065_165_313_u128;
    let source = "ulong barrett(ulong a, ulong b) {
                      ulong top = mul_hi(a, b) << 5 | a * b >> 59, r = a * b - (mul_hi(top, MU) << 3 | top * MU >> 61) * P;
                      for (int i = 0; i < CORRECTIONS; i++) r = r >= P ? r - P : r;
                      return r;
                  }";
    let specs = [
        format!("--as '(a - b) * c' --modulus {prime} --call 'r = barrett((a + m - b) % m, c)'"),
        format!("--as 'a + b * c' --modulus {prime} --call 'r = a + barrett(b, c); r -= r >= m ? m : 0'"),
        format!("--as 'a * b % {prime}' --exact --where 'a < {prime} && b < {prime}' --call 'r = barrett(a, b)'"),
        format!("--against 'r = barrett(a, b) % P' --where 'a < {prime} && b < {prime}' --call 'r = barrett(a, b)'"),
    ];
    for (corrections, code) in [(2, 0), (1, 1)] {
        let macros =
            format!("#define P {prime}ul\n#define MU {}ul\n#define CORRECTIONS {corrections}", (1 << 120) / prime);
        sandbox.write("f.cl", format!("{macros}\n{source}"));
        for spec in &specs {
            sandbox.run(&format!("check f.cl --type ulong {spec} --shape scalar --effort 0 --seed 1")).exits(code);
        }
    }
}

#[test]
fn a_quotient_or_a_rounding_that_jumps_one_operand_early_is_found() {
    let pairs = [
        ("ulong", "a / 1000000007", "mul_hi(a, 0x89705f3112a28fe5ul) >> 29", "mul_hi(a, 0x44b82f98895147f3ul) >> 28"),
        ("uint", "a % 1000003", "(ulong)a % 1000003", "a - (uint)(a * ((1ul << 51) / 1000003 + 1) >> 51) * 1000003"),
        ("ulong --where 'a < 2^53'", "a / 1000000000", "a / 1000 / 1000000", "(ulong)(a * 1e-9)"),
        ("a=float,r=int --where 'fabs(a) <= 1'", "floor(a * 127.0)", "floor(a * 128.0 - a)", "floor(a * 127.0f)"),
        ("a=double,r=int --where 'fabs(a) <= 1000'", "floor(a / 0.37)", "-ceil(-a / 0.37)", "floor(a * (1 / 0.37))"),
    ];
    for (types, reference, right, wrong) in pairs {
        for (call, code) in [(right, 0), (wrong, 1)] {
            check("", &format!("--type {types} --against 'r = {reference}' --call 'r = {call}'")).exits(code);
        }
    }
}

/// Under this prime, about one uniform product in 2^46 gets too small a quotient.
#[test]
fn a_quotient_in_doubles_that_is_barely_ever_short_is_found() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "f.cl",
        "ulong product(ulong a, ulong b, long p, bool is_right) {
             long r = a * b - (ulong)((double)a * (double)b * (1.0 / p)) * p;
             return r < 0 ? r + p : is_right && r >= p ? r - p : r;
         }",
    );
    let flags = "--type ulong --modulus 2^40-87 --against 'r = product(a, b, m, 1)' --call 'r = product(a, b, m, 0)'";
    for seed in 1..=3 {
        sandbox.run(&format!("check f.cl {flags} --shape scalar --effort 0 --seed {seed}")).exits(1);
    }
}

#[test]
fn a_square_root_that_is_one_step_short_is_found() {
    let source = "double root(double a) {
                      double y = (float)rsqrt(a), g = a * y, h = y / 2;
                      g = fma(g, fma(-g, h, 0.5), g);
                      return fma(fma(-g, g, a), h, g);
                  }";
    check(source, "--type double --where 'a > 1e-9 && a < 1e9' --against 'r = sqrt(a)' --call 'r = root(a)'").exits(1);
}

#[test]
fn a_ratio_in_fixed_point_that_is_a_little_too_coarse_is_found() {
    let reference = "--against 'r = a / 2893437 * 1000000 + a % 2893437 * 1000000 / 2893437'";
    for (limit, code) in [("2^40", 0), ("2^46", 1)] {
        check(
            "",
            &format!("--type ulong {reference} --where 'a < {limit}' --call 'r = mul_hi(a, 0x5879e134b5990f2ful)'"),
        )
        .exits(code);
    }
}

#[test]
fn a_test_for_primes_with_too_few_unusual_bases_is_found() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "f.cl",
        "bool passes(uint n, ulong base) {
             uint twos = 31 - clz((n - 1) & -(n - 1));
             ulong x = 1;
             for (uint e = (n - 1) >> twos; e; e >>= 1, base = base * base % n) x = e & 1 ? x * base % n : x;
             if (x == 1) return true;
             for (; twos > 0; twos--, x = x * x % n) if (x == n - 1) return true;
             return false;
         }
         uint is_prime(uint n, uint x, uint y, uint z) { return n % 2 && passes(n, x) && passes(n, y) && passes(n, z); }",
    );
    let flags =
        "--type uint --where 'a > 1000' --against 'r = is_prime(a, 2, 7, 61)' --shape scalar --effort 0 --seed 1";
    for (bases, code) in [("61, 7, 2", 0), ("19, 41, 97", 1)] {
        sandbox.run(&format!("check f.cl {flags} --call 'r = is_prime(a, {bases})'")).exits(code);
    }
}

#[test]
fn products_that_are_compared_in_doubles_are_found() {
    let orientation = "({T})(c - a) * (f - b) < ({T})(d - b) * (e - a)";
    let bounded = "--where 'max(max(max(abs(a), abs(b)), max(abs(c), abs(d))), max(abs(e), abs(f))) < 2^30'";
    for (test, condition) in [("({T})a * d < ({T})c * b", ""), (orientation, bounded)] {
        let sandbox = Sandbox::new();
        sandbox.write("f.cl", "");
        for (ty, code) in [("long", 0), ("double", 1)] {
            let [reference, call] = ["long", ty].map(|ty| test.replace("{T}", ty));
            let flags = format!("--type int {condition} --against 'r = {reference}' --call 'r = {call}'");
            sandbox.run(&format!("check f.cl {flags} --shape scalar --effort 0 --seed 1")).exits(code);
        }
    }
}

#[test]
fn a_lane_that_tests_its_neighbour_is_found() {
    for (lane, code) in [("w", 0), ("z", 1)] {
        let source =
            format!("int4 f(int4 v) {{ return (int4)(v.xyz == 50256 ? 0 : v.xyz, v.{lane} == 50256 ? 0 : v.w); }}");
        let sandbox = Sandbox::new();
        sandbox.write("f.cl", source);
        let flags = "--type int --vector 4 --against 'r = a == 50256 ? 0 : a' --call 'r = f(a)' --count 500 --seed 1";
        sandbox.run(&format!("check f.cl {flags} --shape vector")).exits(code);
    }
}

#[test]
fn a_gcd_with_too_few_steps_is_found() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "f.cl",
        "ulong euclid(ulong a, ulong b, int steps) { for (ulong t; b && steps--; a = b, b = t) t = a % b; return a; }",
    );
    for (steps, code) in [(93, 0), (80, 1)] {
        let flags = format!("--type ulong --against 'r = euclid(a, b, 999)' --call 'r = euclid(a, b, {steps})'");
        sandbox.run(&format!("check f.cl {flags} --shape scalar --effort 0 --seed 1")).exits(code);
    }
}
