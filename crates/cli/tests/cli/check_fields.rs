//! `check` on wide numbers, lazy fields, loose limbs, several results, points and CUDA. Each right
//! function passes, each mutant fails for its own reason, and its reproducer passes once it is fixed.

use std::fs;

use crate::common::{Sandbox, cases, column, patterns};

const POINT_ADD: &str =
    "--as point_add --coordinates jacobian --montgomery --call '*(point *)r = sum(*(point *)a, *(point *)b, m)'";

/// Checks a right function of `fields.cl` and then its mutants. Each mutant is a value of the macro
/// `MUTANT`, with the start of the pattern that its diagnosis must name first.
fn assert_mutants_are_caught(flags: &str, limbs: usize, mutants: &[(u32, &str)]) {
    let sandbox = Sandbox::new();
    sandbox.copy("fields.cl");
    let check = format!("check fields.cl {flags} --seed 1 --device cpu");
    sandbox.run(&format!("{check} --shape scalar,loop --build-options -DN={limbs}")).exits(0);
    for (mutant, pattern) in mutants {
        let options = format!("--build-options '-DN={limbs} -DMUTANT={mutant}'");
        // The usual operands must find these faults, and a search would take most of the time.
        let report = sandbox.json(&format!("{check} --shape scalar {options} --effort 0 --repro {mutant}"), 1);
        let found = patterns(&cases(&report)[0]);
        assert!(found[0].starts_with(pattern), "mutant {mutant}: {found:?}");

        let reproducers = fs::read_dir(sandbox.path(&mutant.to_string())).unwrap().map(|entry| entry.unwrap().path());
        let reproducer = reproducers.filter(|path| path.extension().unwrap() == "cl").min().expect("a reproducer");
        let fixed = fs::read_to_string(reproducer).unwrap().replace(&format!("-DMUTANT={mutant}"), "");
        sandbox.write("fixed.cl", fixed);
        sandbox.run("run fixed.cl --device cpu").exits(0);
    }
}

#[test]
fn numbers_of_any_width() {
    assert_mutants_are_caught("--type u96 --as add --call 'carry = add(r, a, b)'", 3, &[(1, "carry lost at limb 2")]);
    assert_mutants_are_caught(
        "--type u4096 --as add --call 'add(r, a, b)' --count 4000",
        128,
        &[(1, "carry lost at limb 127")],
    );
}

#[test]
fn a_comparison_may_give_any_true_value() {
    assert_mutants_are_caught("--type u384 --as 'a < b' --call 'r = is_below(a, b)'", 12, &[(2, "")]);
    assert_mutants_are_caught(
        "--as 'a != 0 && !(b <= a) ? b - a : a' --call 'bool z = is_zero(*(element *)a); if (z || subtract(r, b, a) || is_zero(*(element *)r)) *(element *)r = *(element *)a'",
        8,
        &[],
    );
}

#[test]
fn several_results() {
    let divide =
        "--type u128 --as 'r = a / b; s = a % b' --where 'b != 0' --call 'divide(r, s, a, b)' --zeroed -n 4000";
    assert_mutants_are_caught(divide, 4, &[(3, "quotient off by one")]);
    let product = "--as 'r = a * c - b * d; s = a * d + b * c' --modulus bls12_381.p --montgomery --count 2000";
    assert_mutants_are_caught(&format!("{product} --call 'complex_multiply(r, s, a, b, c, d, m)'"), 12, &[(10, "")]);
}

#[test]
fn lazy_fields() {
    let lazy = "--modulus bn254.p --inputs-below 2*m --result-below 2*m --count 8000";
    assert_mutants_are_caught(
        &format!("{lazy} --as addmod --call 'lazy_add(r, a, b, m)'"),
        8,
        &[(4, "right but out of range")],
    );
    assert_mutants_are_caught(&format!("{lazy} --as submod --call 'lazy_subtract(r, a, b, m)'"), 8, &[(5, "")]);
    assert_mutants_are_caught(&format!("{lazy} --as montmul --call 'lazy_montgomery(r, a, b, m)'"), 8, &[]);
    let word = "--type ulong --as submod --modulus goldilocks.p --inputs-below 2^64 --unreduced";
    assert_mutants_are_caught(&format!("{word} --call 'r = goldilocks_subtract(a, b, m)'"), 8, &[(6, "")]);
}

#[test]
fn loose_limbs() {
    let flags = "--as mulmod --modulus curve25519.p --radix 25.5 --limbs i32 --slack 1 --result-below 2*m --count 8000";
    assert_mutants_are_caught(
        &format!("{flags} --call 'multiply_25519(r, a, b)'"),
        8,
        &[(7, ""), (8, "carry lost at limb 4")],
    );
}

#[test]
fn a_results_limbs_keep_to_the_radix_and_the_slack() {
    let sandbox = Sandbox::new();
    sandbox.write("f.cl", "");
    let loosen = "for (int i = 0; i < 10; i++) r[i] = a[i]; if (r[1] >= 31) r[1] -= 31, r[0] += 31u << 26";
    let check = format!("check f.cl --as a --modulus secp256k1.p --radix 26 --shape scalar -n 500 --call '{loosen}'");
    sandbox.run(&format!("{check} --repro bugs")).exits(1).says("right but a limb is too large").says("in limb 0");
    sandbox.run("run bugs").exits(1);
    sandbox.run(&format!("{check} --unreduced --result-slack 4")).exits(1);
    sandbox.run(&format!("{check} --result-slack 5")).exits(0);
}

#[test]
fn only_the_point_at_infinity_may_have_a_z_of_zero() {
    let negate = "#include \"clarith/u256.h\"
        void negate(clarith_u256 *r, clarith_u256 *a, clarith_u256 *m, int count, uint4 infinity) {
            for (int i = 0; i < count; i++) r[i] = i == 1 ? clarith_u256_submod(*m, a[1], *m) : a[i];
            for (int i = 0; i < count && clarith_u256_is_zero(a[2]); i++) r[i] = clarith_u256_from_uint(infinity[i]);
        }";
    let sandbox = Sandbox::new();
    sandbox.write("f.cl", negate);
    let table = [
        ("projective", "3, (uint4)(0, 7, 0, 0)", 0),
        ("projective", "3, (uint4)(0, 0, 0, 0)", 1),
        ("projective", "3, (uint4)(5, 7, 0, 0)", 1),
        ("xyzz", "4, (uint4)(5, 7, 0, 0)", 0),
        ("xyzz", "4, (uint4)(1, 1, 1, 0)", 1),
    ];
    for (coordinates, rest, code) in table {
        let flags = format!("--as point_neg --curve bn254 --coordinates {coordinates} --shape scalar -n 100");
        let call = format!("negate((clarith_u256 *)r, (clarith_u256 *)a, (clarith_u256 *)m, {rest})");
        sandbox.run(&format!("check f.cl {flags} --call '{call}'")).exits(code);
    }
}

#[test]
fn a_jacobian_infinity_need_have_only_its_z_written() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "f.cl",
        "#include \"clarith/u256.h\"
        void negate(clarith_u256 *r, clarith_u256 *a, clarith_u256 *m, int first_limb) {
            for (int i = first_limb; i < 8; i++) r[2].limb[i] = a[2].limb[i];
            if (!clarith_u256_is_zero(a[2])) r[0] = a[0], r[1] = clarith_u256_submod(*m, a[1], *m), r[2] = a[2];
        }",
    );
    for (first_limb, code) in [(0, 0), (1, 1)] {
        let call = format!("negate((clarith_u256 *)r, (clarith_u256 *)a, (clarith_u256 *)m, {first_limb})");
        sandbox
            .run(&format!("check f.cl --as point_neg --curve bn254 --coordinates jacobian -n 200 --call '{call}'"))
            .exits(code);
    }
}

#[test]
fn vectors_of_limbs() {
    assert_mutants_are_caught("--as add --vector 4 --call 'add_lanes(r, a, b)' --count 4000", 8, &[(9, "")]);
}

#[test]
fn each_fault_of_a_point_addition_is_named() {
    let mutants = [
        (11, "no doubling case"),
        (12, "infinity not handled"),
        (13, "wrong sign"),
        (14, "off the curve"),
        (15, "no doubling case for rescaled points"),
    ];
    assert_mutants_are_caught(&format!("{POINT_ADD} --curve secp256k1 --count 1000"), 8, &mutants);
    assert_mutants_are_caught(&format!("{POINT_ADD} --curve bls12_377 --count 500"), 12, &[]);
}

#[test]
fn an_incomplete_addition_passes_where_it_says_so() {
    let sandbox = Sandbox::new();
    sandbox.copy("fields.cl");
    let check = format!("check fields.cl {POINT_ADD} --curve bn254 --count 1000 --shape scalar,loop");
    sandbox.run(&format!("{check} --incomplete --build-options -DMUTANT=11")).exits(0);
    let unsaid = check.replace("--montgomery", "").replace(",loop", "");
    sandbox.run(&unsaid).exits(1).says("every result is right with --montgomery");
}

#[test]
fn other_operations_and_coordinates() {
    let multiply = "--as point_mul --curve bn254 --coordinates jacobian --montgomery --count 64";
    assert_mutants_are_caught(
        &format!("{multiply} --call '*(point *)r = multiple(*(point *)a, b, m)'"),
        8,
        &[(16, "scalar past the order")],
    );
    let mixed = "--as point_double --curve bn254 --coordinates a=jacobian,r=xyzz --montgomery --count 500";
    assert_mutants_are_caught(
        &format!("{mixed} --call 'double_to_xyzz((element *)r, *(point *)a, m)'"),
        8,
        &[(17, "coordinates disagree")],
    );
    let edwards = "--as point_double --curve ed25519 --coordinates extended --montgomery --count 500";
    assert_mutants_are_caught(
        &format!("{edwards} --call 'edwards_double((element *)r, (element *)a, m)'"),
        8,
        &[(18, "coordinates disagree")],
    );
}

#[test]
fn what_cannot_work_is_refused_with_the_reason() {
    let sandbox = Sandbox::new();
    sandbox.write("f.cl", "");
    let rows = [
        ("--as add --type u100", "a multiple of 32"),
        ("--as add --type u96 --limbs u64", "whole number of 64-bit limbs"),
        ("--as addmod --type u256 --modulus bls12_381.p", "does not fit"),
        ("--as add --radix 52", "does not fit in uint"),
        ("--as add --radix 29 --slack 4", "a limb of 33 bits"),
        ("--as add --slack 1", "--slack needs --radix"),
        ("--as add --result-below 5", "--result-below needs a --modulus"),
        ("--as addmod --modulus 97 --result-below m-1", "below the modulus"),
        ("--as point_add", "need a --curve"),
        ("--as add --curve p256", "point_add, point_double"),
        ("--as point_add --curve bls12_381 --type u256", "381 bits"),
        ("--as point_add --curve ed25519 --coordinates jacobian", "for Weierstrass curves"),
        ("--as 'r = a; t = b'", "in that order"),
        ("--as 'r = a; s = b'", "its result in `s`"),
    ];
    for (flags, why) in rows {
        sandbox.run(&format!("check f.cl --call 'f(r)' {flags}")).exits(2).says(why);
    }
}

#[test]
fn a_cuda_header_is_checked_as_it_stands() {
    let sandbox = Sandbox::new();
    sandbox.copy("field.cuh");
    let check =
        "check field.cuh --as addmod --modulus secp256k1.p --limbs u64 --count 4000 --call 'field::add(r, a, b)'";
    let report = sandbox.json(&format!("{check} --shape scalar,narrowed --device sim"), 0);
    assert_eq!(column(&report, "status"), ["pass"; 2]);
    assert_eq!(cases(&report)[0]["device"], "PTX simulator (CUDA)");

    sandbox
        .run(&format!("{check} --shape scalar --build-options -DMUTANT --repro bugs"))
        .exits(1)
        .says("carry lost at limb 2");
    sandbox.run("run bugs").exits(1);
    let template = "check field.cuh --type uint --as 'a + a' --call 'r = field::twice(a)'";
    sandbox.run(template).exits(0);

    sandbox.write("plain.h", "__device__ unsigned twice(unsigned x) { return x + x; }");
    let plain = "check plain.h --type uint --as 'a + a' --call 'r = twice(a)' --shape scalar";
    sandbox.run(plain).exits(2).says("add --cuda");
    sandbox.run(&format!("{plain} --cuda")).exits(0);
}

#[test]
fn cudas_intrinsics_mean_what_nvidia_says() {
    let sandbox = Sandbox::new();
    sandbox.write("empty.cu", "");
    let rows = [
        ("ulong", "mul_hi(a, b) + clz(a) + popcount(b)", "__umul64hi(a, b) + __clzll(a) + __popcll(b)"),
        ("ulong", "a == 0 ? 0 : ctz(a) + 1", "__ffsll(a)"),
        (
            "uint",
            "(a & 0xffffff) * (b & 0xffffff) + abs_diff(a, b) + rhadd(a, b)",
            "__usad(a, b, __umul24(a, b)) + __urhadd(a, b)",
        ),
        (
            "uint",
            "xor(rotate(a, b), convert_uint(upsample(b, a) >> convert_ulong(min(c, 32))))",
            "__funnelshift_l(a, a, b) ^ __funnelshift_rc(a, b, c)",
        ),
        ("uint", "(b & 255) << 24 | a >> 8 & 0xffffff", "__byte_perm(a, b, 0x4321)"),
        ("uint", "32 - clz(a & -a) + max(a, b)", "(a ? __clz(__brev(a)) + 1 : 0) + max(a, (int)b)"),
    ];
    let check = |(number, (ty, formula, call))| {
        format!("[[check]]\nname = '{number}'\ntype = '{ty}'\nas = '{formula}'\ncall = 'r = {call}'\n")
    };
    let checks = String::from_iter(rows.into_iter().enumerate().map(check));
    sandbox.write("all.toml", format!("files = 'empty.cu'\nshape = 'scalar'\ncount = 4000\n{checks}"));
    sandbox.run("check all.toml").exits(0).says("6 passed");
}

#[test]
fn a_sum_of_products_is_tried_where_its_high_word_is_the_modulus() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "f.cl",
        "uint dot3(uint a, uint b, uint c, uint d, uint e, uint f, uint least) {
             const uint p = 0x78000001;
             ulong sum = (ulong)a * b + (ulong)c * d + (ulong)e * f;
             uint high = sum >> 32, taken = mul_hi((uint)sum * 0x88000001u, p);
             if (high >= p + least) high -= p;
             return high - taken + (high < taken ? p : 0);
         }",
    );
    let check =
        "check f.cl --type uint --as 'a*b + c*d + e*f' --modulus babybear.p --montgomery --shape scalar --effort 0";
    for (least, code) in [(0, 0), (1, 1)] {
        sandbox.run(&format!("{check} --seed 1 --call 'r = dot3(a, b, c, d, e, f, {least})'")).exits(code);
    }
}
