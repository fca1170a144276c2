//! `--atol` and `--rtol`.

use crate::common::{Sandbox, cases};

fn check(flags: &str, call: &str) -> String {
    format!("check f.cl --type float {flags} --call 'r = {call}' --shape scalar --count 2000 --seed 1")
}

fn with_a_file() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("f.cl", "");
    sandbox
}

#[test]
fn the_two_tolerances_add_up() {
    let (sandbox, off_by_two_thousandths) = (with_a_file(), "a + 0.002f");
    let table = [("--atol 0.0012", 1), ("--rtol 0.0012", 1), ("--atol 0.0012 --rtol 0.0012", 0), ("--atol 0.0021", 0)];
    for (tolerance, code) in table {
        sandbox
            .run(&check(&format!("--as a --where 'a > 1 && a < 2' {tolerance}"), off_by_two_thousandths))
            .exits(code);
    }
}

#[test]
fn each_tolerance_that_a_failure_suggests_passes_with_room() {
    let (sandbox, flags) = (with_a_file(), "--as 'exp(a) - 1' --where 'a > 0.001 && a < 1'");
    let report = sandbox.json(&check(&format!("{flags} --ulps 2"), "exp(a) - 1"), 1);
    for flag in ["atol", "rtol", "ulps"] {
        let suggested = cases(&report)[0]["passes_with"][flag].as_f64().unwrap();
        sandbox.run(&check(&format!("{flags} --{flag} {suggested}"), "exp(a) - 1")).exits(0);
        sandbox.run(&check(&format!("{flags} --{flag} {}", suggested / 4.0), "exp(a) - 1")).exits(1);
    }
    sandbox.run(&check(&format!("{flags} --atol 1e-5"), "exp(a) - 1")).exits(0).says("% of the tolerance is left");
}

#[test]
fn no_tolerance_covers_a_misplaced_nan_or_infinity() {
    let sandbox = with_a_file();
    let flags = "--as 'a * 2' --atol 1e30 --rtol 0.5";
    sandbox.run(&check(flags, "a * 2")).exits(0);
    for wrong in [
        "isnan(a) ? 0 : a * 2",
        "a == 3 ? NAN : a * 2",
        "a == 3 ? INFINITY : a * 2",
        "isinf(a) ? copysign(FLT_MAX, a) : a * 2",
    ] {
        sandbox.run(&check(flags, wrong)).exits(1);
    }
}

#[test]
fn a_quantiser_may_be_let_off_by_one() {
    let (sandbox, flags) = (with_a_file(), "--as 'convert_int_rte(a * 127)' --where 'fabs(a) <= 1'");
    sandbox.run(&check(flags, "round(a * 127)")).exits(1);
    sandbox.run(&check(&format!("{flags} --atol 1"), "round(a * 127)")).exits(0);
    sandbox.run(&check(&format!("{flags} --atol 1"), "round(a * 125)")).exits(1);
    sandbox
        .run(&check(&format!("{flags} --atol 1"), "rint(a * 127) + 1234"))
        .exits(1)
        .says("would pass with --atol 1235");
}

#[test]
fn a_tolerance_that_means_nothing_is_refused() {
    for tolerance in ["--atol=-1", "--atol inf", "--rtol nan"] {
        with_a_file().run(&check(&format!("--as a {tolerance}"), "a")).exits(2).says(&tolerance[..6]);
    }
}

#[test]
fn no_tolerance_covers_a_clamp_that_was_forgotten() {
    let (sandbox, clamped) = (with_a_file(), "clamp(a * 2, -FLT_MAX, FLT_MAX)");
    for tolerance in ["--ulps 4", "--rtol 1e-3"] {
        let flags = format!("--against 'r = {clamped}' --where 'isfinite(a)' {tolerance}");
        sandbox.run(&check(&flags, clamped)).exits(0);
        sandbox.run(&check(&flags, "a * 2")).exits(1).says("No tolerance would pass");
    }
}

#[test]
fn finite_math_still_sends_operands_on_which_only_a_step_of_the_formula_is_huge() {
    let (sandbox, flags) =
        (with_a_file(), "--as 'log1p(exp(a))' --atol 1e-3 --rtol 1e-3 --build-options=-cl-finite-math-only");
    sandbox.run(&check(flags, "a > 20 ? a : log1p(exp(a))")).exits(0);
    sandbox.run(&check(flags, "a > 20 ? fmin(a, 1000) : log1p(exp(a))")).exits(1);
}

#[test]
fn a_formula_of_several_floats_that_is_rounded_twice_is_found() {
    let sandbox = Sandbox::new();
    sandbox.write("f.cl", "");
    // A quotient in `double` has enough digits to be rounded again.
    let table = [("a / b", "(double)a / b", 0), ("a / sqrt(b)", "a / sqrt((double)b)", 1)];
    for (formula, call, code) in table {
        let flags = format!("--type float --as '{formula}' --ulps 0 --call 'r = {call}' --shape scalar --seed 1");
        sandbox.run(&format!("check f.cl {flags}")).exits(code);
    }
}

#[test]
fn a_logarithm_of_a_sum_is_tried_where_it_is_nearly_zero() {
    let sandbox = Sandbox::new();
    sandbox.write("f.cl", "#define log_add_exp(a, b) (fmax(a, b) + log1p(exp(-fabs(a - b))))");
    let flags =
        "--type float --as 'log(exp(a) + exp(b))' --rtol 1e-2 --where 'a > -9 && a < -0.1 && b > -9 && b < -0.1'";
    for (operands, code) in [("(double)a, (double)b", 0), ("a, b", 1)] {
        let call = format!("--call 'r = log_add_exp({operands})' --shape scalar --count 8000 --seed 1");
        sandbox.run(&format!("check f.cl {flags} {call}")).exits(code);
    }
}

/// The coefficients are those of Moshier's Cephes library. With fused steps, 22 floats are more than 1 ulp out.
#[test]
fn an_approximation_that_passes_its_bound_on_a_few_floats_is_found() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "f.cl",
        "constant float terms[] = {1.98756915e-4f, 1.3981999507e-3f, 8.3334519073e-3f, 4.1665795894e-2f, 0.16666665459f, 0.5f};
         float power(float x) {
             float n = rint(x * 1.44269504f), r = fma(n, 2.1219444e-4f, fma(n, -0.693359375f, x)), sum = 0;
             for (int i = 0; i < 6; i++) sum = fma(sum, r, terms[i]);
             return ldexp(fma(sum, r * r, r) + 1, (int)n);
         }",
    );
    let flags = "--type float --as exp --where 'fabs(a) < 87' --call 'r = power(a)' --shape scalar --seed 1";
    sandbox.run(&format!("check f.cl {flags} --ulps 1")).exits(1);
    sandbox.run(&format!("check f.cl {flags} --ulps 1.02")).exits(0).says("1.01 ulps");
}

/// A product by a rounded reciprocal is up to 1.5 ulps out, but only where both significands are near 2.
#[test]
fn an_error_of_two_operands_that_is_seldom_past_its_bound_is_found() {
    let sandbox = Sandbox::new();
    sandbox.write("f.cl", "");
    let flags =
        "--type float --as 'a / b' --where 'a > 1 && a < 100 && b > 1 && b < 100' --call 'r = a * (float)(1.0 / b)'";
    for (ulps, code) in [(1.45, 1), (1.5, 0)] {
        sandbox.run(&format!("check f.cl {flags} --ulps {ulps} --shape scalar --seed 1")).exits(code);
    }
}
