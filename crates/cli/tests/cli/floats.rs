//! Floats in `sweep`, `check` and `calc`.

use crate::common::{Sandbox, case, cases, column, patterns};

fn with_floats() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.copy("floats.cl");
    sandbox
}

#[test]
fn each_usual_fault_is_named_and_the_right_version_passes() {
    let table = [
        ("-t float --as '1 / (1 + exp(-a))' --ulps 8", "logistic(a", "overflow inside at floats.cl:4"),
        ("-t float --as expm1", "grown(a", "cancellation at floats.cl:8"),
        ("-t float --as sin", "sine(a", "not a rounding error"),
        ("-t float --as neg", "negated(a", "wrong sign of zero"),
        ("-t float --as 'a * 0.5'", "halved(a", "flushed subnormal"),
        ("-t float --as convert_int_sat_rte", "nearest(a", "rounded to nearest, ties away from zero"),
        ("-t double --as hypot --where 'fabs(a) > 1 && !isnan(b)'", "norm(a, b", "overflow inside at floats.cl:18"),
    ];
    let sandbox = with_floats();
    for (flags, call, cause) in table {
        let check =
            |bug| format!("check floats.cl {flags} --call 'r = {call}, {bug})' --shape scalar -n 6000 --seed 1");
        sandbox.json(&check(0), 0);
        let report = sandbox.json(&format!("{} --repro bugs", check(1)), 1);
        assert_eq!(patterns(&cases(&report)[0])[0], cause, "{flags}");
    }
    let reproduced = sandbox.json("run bugs --compare piglit", 1);
    assert!(cases(&reproduced).len() >= table.len() && column(&reproduced, "status").iter().all(|it| *it == "fail"));
}

#[test]
fn a_reproducer_passes_once_the_function_is_fixed() {
    let sandbox = with_floats();
    sandbox.run("check floats.cl -t float --as expm1 --call 'r = grown(a, 1)' --vector 1 --shape scalar -n 2000 --repro bugs").exits(1);
    let files = std::fs::read_dir(sandbox.path("bugs")).unwrap().map(|entry| entry.unwrap().path());
    for file in files.filter(|file| file.extension().is_some_and(|it| it == "cl")) {
        // One ulp off is as good as the nearest.
        let fixed =
            std::fs::read_to_string(&file).unwrap().replace("grown(a, 1)", "a == 0 ? a : nextafter(grown(a, 0), 0)");
        std::fs::write(file, fixed).unwrap();
    }
    sandbox.run("run bugs").exits(0);
}

#[test]
fn a_check_says_where_a_function_starts_to_fail() {
    let check =
        "check floats.cl -t float --as '1 / (1 + exp(-a))' --ulps 8 --call 'r = logistic(a, 1)' --shape scalar -n 4000";
    with_floats().run(check).exits(1).says("samples was wrong for a in: -3.4028235e38 to 88.72283\n");
}

#[test]
fn an_exhaustive_check_finds_one_wrong_operand_among_all() {
    let report = with_floats()
        .with_vectorising()
        .json("check floats.cl -t float --as sqrt --call 'r = spiked(a, 1)' --shape scalar --exhaustive", 1);
    let case = &cases(&report)[0];
    assert!(
        case["tested"] == 1_u64 << 32 && case["failed"] == 1 && case["worst_operands"][0]["bits"] == "0x3a123457",
        "{case}"
    );
}

#[test]
fn a_failure_with_no_smaller_operand_is_still_a_failure() {
    with_floats().run("check floats.cl -t float --as exp --call 'r = 0' --where 'a == 1' --shape scalar").exits(1);
}

#[test]
fn a_check_that_build_options_leave_without_a_bound_does_not_pass() {
    let check =
        "check floats.cl -t double --as exp --call 'r = 0' --shape scalar --build-options -cl-fast-relaxed-math";
    with_floats().run(check).exits(2).says("give one with --ulps");
}

#[test]
fn a_formula_is_held_to_its_nans_its_limits_and_its_ties() {
    let table = [
        ("--as 'sqrt(a) * 1' --ulps 4", "sqrt(a)", "a < 0 && a > -1e30f ? 42 : sqrt(a)"),
        ("--as 'sin(a) / a' --ulps 8 --where 'fabs(a) < 3'", "a == 0 ? 1 : sin(a) / a", "a == 0 ? 0 : sin(a) / a"),
        ("--as 'exp(-exp(exp(a)))' --ulps 4 --where 'a > 10 && a < 1e30'", "0", "a > 1000 ? -1 : 0"),
        ("--as 'floor(tanh(a))' --ulps 1 --where 'a > 0.5 && a < 1e30'", "0", "a > 2000 ? 12345 : 0"),
        ("--as 'a != a ? a : a * (ilogb(a) & 1)'", "a * (ilogb(a) & 1)", "a != a ? 0 : a * (ilogb(a) & 1)"),
        ("--as 'a * b + c' --ulps 0", "fma(a, b, c)", "(double)a * b + c"),
        ("--as a", "a", "as_uint(a) == 0x7fffffff ? 0 : a"),
    ];
    let sandbox = with_floats();
    for (flags, right, wrong) in table {
        let check = format!("check floats.cl -t float {flags} --shape scalar -n 1000 --seed 1 --call");
        sandbox.run(&format!("{check} 'r = {right}'")).exits(0);
        sandbox.run(&format!("{check} 'r = {wrong}'")).exits(1);
    }
}

#[test]
fn the_fourth_lane_of_a_cross_product_is_zero() {
    let cross = "float4 p = cross((float4)(a, b, c, d), (float4)(e, f, g, h)); r = p.x; s = p.y; t = p.z; u =";
    let check = |last| format!("check floats.cl -t float --as cross4 --shape scalar -n 300 --call '{cross} {last}'");
    with_floats().run(&check("0")).exits(0);
    with_floats().run(&check("fabs(a) > 4 ? 1e-7f : 0")).exits(1);
}

#[test]
fn a_result_that_the_reference_cannot_decide_is_an_error_that_names_its_operand() {
    let flags = "--as 'floor(1 / (1 + exp(-a)))' --ulps 1 --call 'r = 0' --where 'a < 1e30' --shape scalar";
    with_floats()
        .run(&format!("check floats.cl -t float {flags}"))
        .exits(2)
        .says("cannot work out the formula at a = ");
}

#[test]
fn what_a_sweep_only_measures_is_skipped() {
    let sweep = "sweep sin fmod fract fabs --type double --shape scalar -n 500 --build-options -cl-fast-relaxed-math";
    let report = Sandbox::new().json(sweep, 0);
    assert_eq!(column(&report, "status"), ["skip", "skip", "skip", "pass"]);
    assert!(cases(&report)[0]["max_ulps"].is_number() && cases(&report)[0]["tested"] == 0, "{report:#}");
}

#[test]
fn what_cannot_be_judged_is_refused() {
    let sandbox = with_floats();
    let table = [
        ("-t float --as 'exp(a) + 1'", "say what error is allowed with --ulps"),
        ("-t float --as native_sin", "sets no bound"),
        ("-t int --as 'a + 1' --ulps 1", "a tolerance is for floats"),
        ("-t float --as 'logb(exp(a))' --ulps 1", "its operand is a real number"),
        ("-t float --as 'maxmag(a, 0.1) - a' --ulps 1", "its operand is a real number"),
        ("-t float --as 'ldexp(a, a)'", "`a` is used both as"),
    ];
    for (flags, why) in table {
        sandbox.run(&format!("check floats.cl {flags} --call 'r = a'")).exits(2).says(why);
    }
}

#[test]
fn a_sweep_measures_each_function_and_a_diff_shows_one_that_got_worse() {
    let sandbox = Sandbox::new();
    let sweep = "sweep exp2 frexp normalize3 vstore_half_rtp --type float,double,half --shape scalar -n 2000 --seed 1";
    let mut report = sandbox.json(sweep, 0);
    for name in ["exp2 float scalar", "exp2 double scalar"] {
        let case = case(&report, name);
        assert!((0.4..3.0).contains(&case["max_ulps"].as_f64().unwrap()) && case["allowed_ulps"] == 3.0, "{case}");
        assert!(case["binades"]["positive"].as_array().unwrap().len() > 250);
    }
    let has_half = report["devices"][0]["float"]["half"] == true;
    assert_eq!(case(&report, "exp2 half scalar")["status"], if has_half { "pass" } else { "skip" });

    sandbox.write("before.json", report.to_string());
    let mut cases = report["cases"].as_array_mut().unwrap().iter_mut();
    cases.find(|case| case["name"] == "exp2 float scalar").unwrap()["max_ulps"] = 2.9.into();
    sandbox.write("after.json", report.to_string());
    sandbox.run("report diff before.json after.json").exits(0).says("less accurate").says("-> 2.9 ulps");
    sandbox.run("report merge before.json --format human").exits(0).says("worst ulps");
}

#[test]
fn the_calculator_holds_each_step_to_its_bound() {
    let sandbox = Sandbox::new();
    let answer = sandbox.json("calc 'sin(1e22) + 0' --type double", 0);
    assert!(answer["reference_bits"] == "0xbfeb453ab76bf397" && answer["agree"] == true, "{answer}");
    sandbox.run("calc 'vload_half(vstore_half_rtn(-0.1))' --type float").exits(0).says("-0.10003662");
    sandbox.run("calc 'frexp(48)' --type float").exits(0).says("also gave s = 6");
}
