//! Who is blamed for a wrong float, and the cause and the line that a trace shows.

use serde_json::Value;

use crate::common::faulty::with_faulty_driver;
use crate::common::{Sandbox, cases, patterns};

/// The failing case of a function `f`, whose `body` starts on line 2.
fn failure(sandbox: &Sandbox, body: &str, flags: &str) -> Value {
    sandbox.write("f.cl", format!("float f(float x) {{\n{body}\n}}\n"));
    let check = format!("check f.cl --type float {flags} --call 'r = f(a)' --shape scalar --count 2000 --seed 1");
    cases(&sandbox.json(&check, 1))[0].clone()
}

#[test]
fn a_trace_names_the_cause_at_its_line_and_blames_the_kernel() {
    let table = [
        ("float c = cos(x);\nreturn 1 - c;", "--as '1 - cos(a)' --where 'fabs(a) < 1'", "cancellation at f.cl:3"),
        ("float y = x * x;\nreturn sqrt(y);", "--as 'fabs(a)' --where 'a > 1'", "overflow inside at f.cl:2"),
        ("float y = x * x;\nreturn sqrt(y);", "--as 'fabs(a)' --where 'fabs(a) < 1'", "underflow inside at f.cl:2"),
        (
            "float y = x / 3;\nreturn exp(y);",
            "--as 'exp(a / 3)' --where 'a > 99 && a < 200'",
            "magnified error at f.cl:3",
        ),
        ("float y = x * 2;\nreturn fmax(y, 0);", "--as 'a < 0 ? 0 : a * 2'", "NaN lost at f.cl:3"),
    ];
    for (body, flags, cause) in table {
        let case = failure(&Sandbox::new(), body, &format!("{flags} --ulps 8"));
        assert_eq!(patterns(&case)[0], cause, "{case:#}");
        assert_eq!(case["diagnosis"]["blame"], "kernel", "{case:#}");
    }
}

#[test]
fn a_driver_is_blamed_only_for_an_operation_outside_its_bound() {
    let (body, range) = ("return 2 * exp(x);", "--as '2 * exp(a)' --where 'fabs(a) < 9'");
    let too_strict = failure(&Sandbox::new(), body, &format!("{range} --ulps 0"));
    assert_eq!(too_strict["diagnosis"]["blame"], "kernel", "{too_strict:#}");

    let faulty = with_faulty_driver().with("FAULT", "exp");
    let case = failure(&faulty, body, &format!("{range} --ulps 8"));
    assert_eq!(case["diagnosis"]["blame"], "driver", "{case:#}");
    assert_eq!(patterns(&case)[0], "built-in outside its bound at f.cl:2");
    let both_wrong = failure(&faulty, "return 3 * exp(x);", &format!("{range} --ulps 8"));
    assert_eq!(both_wrong["diagnosis"]["blame"], "kernel", "{both_wrong:#}");
}

#[test]
fn a_mistyped_constant_or_operator_is_found_at_its_line() {
    let table = [
        ("float y = 0.044175f * x;\nreturn 1 + y;", "It is right if 0.044175 is 0.044715 at f.cl:2"),
        ("float y = 0.044715f * x;\nreturn 1 - y;", "at f.cl:3"),
    ];
    for (body, said) in table {
        let case = failure(&Sandbox::new(), body, "--as '1 + 0.044715 * a' --where 'a > 0 && a < 99' --rtol 1e-6");
        assert!(patterns(&case) == ["not a rounding error"] && case.to_string().contains(said), "{case:#}");
        let lines = case["diagnosis"]["repair"]["lines"].as_array().unwrap();
        assert!(lines.iter().any(|it| said.ends_with(&format!("f.cl:{}", it["line"]))), "{case:#}");
    }
}

#[test]
fn a_change_that_mends_only_half_of_the_wrong_results_is_not_offered() {
    let body = "float s = 0.01f * x;\nreturn x > 0 ? s : x;";
    let case = failure(&Sandbox::new(), body, "--as 'a > 0 ? a : 0.01 * a' --ulps 4");
    assert_eq!(case["diagnosis"]["repair"]["lines"], serde_json::json!([{"file": "f.cl", "line": 3}]));
}

#[test]
fn the_simulator_does_not_pass_what_a_cards_approximation_would_fail() {
    let sandbox = Sandbox::new();
    sandbox.write("f.cu", "");
    let check = |call: &str, tolerance: &str| {
        let flags = "--type float --as 'sin(a)' --where 'fabs(a) < 3' --shape scalar --count 2000 --seed 1";
        sandbox.run(&format!("check f.cu --backend ptx-emulated {flags} --call 'r = {call}' {tolerance}"))
    };
    check("sinf(a)", "").exits(0);
    check("__sinf(a)", "--atol 1e-6").exits(0);
    assert_ne!(check("__sinf(a)", "--ulps 4").code, Some(0));
}

#[test]
fn a_lane_that_reads_another_is_told_from_a_fault_of_the_launch() {
    let sandbox = Sandbox::new();
    sandbox.write("f.cl", "");
    let check = "check f.cl --type float --vector 4 --as 'a + a' --call 'r = a + a.xyzz' --shape scalar --count 2000";
    sandbox.run(check).exits(1).says("one lane may be reading another's");
}
