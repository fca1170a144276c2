//! What a second try can and cannot change about a suite's verdict.

use serde_json::Value;

use crate::common::faulty::with_faulty_driver;
use crate::common::{Sandbox, cases, column};

const ONE: &str = "/*!\n[config]\n[test]\nkernel_name: one\narg_out: 0 buffer int[1] 1\n!*/
kernel void one(global int *out) { *out = 1; }";

/// A kernel that counts its launches, and a case for each of the `expected` counts.
fn counting(expected: &[i32]) -> String {
    let tests = String::from_iter(expected.iter().map(|count| format!("[test]\narg_out: 0 buffer int[1] {count}\n")));
    format!(
        "/*!\n[config]\nbuild_options: -cl-std=CL2.0\nkernel_name: count\n{tests}!*/
        global int launches = 0;\nkernel void count(global int *out) {{ *out = ++launches; }}"
    )
}

fn note(case: &Value) -> &str {
    case["notes"][0].as_str().unwrap_or_default()
}

#[test]
fn a_failure_that_needs_an_earlier_case_is_a_failure() {
    let sandbox = Sandbox::new();
    sandbox.write("s.cl", counting(&[1, 1, 3, 1]));
    for compare in ["strict", "piglit"] {
        let report = sandbox.json(&format!("run s.cl --device cpu --compare {compare}"), 1);
        assert_eq!(column(&report, "status"), ["pass", "fail", "pass", "fail"]);
        assert_eq!(column(&report, "outcome"), [""; 4]);
        assert!(note(&cases(&report)[3]).contains("only after the earlier cases"), "{report:#}");
    }
}

#[test]
fn shards_give_the_verdicts_of_the_whole_run() {
    let sandbox = Sandbox::new();
    sandbox.write("s.cl", counting(&[1, 1, 3]));
    for (shard, status, code) in [(1, "pass fail pass", 1), (2, "", 0), (3, "", 0)] {
        let report = sandbox.json(&format!("run s.cl --device cpu --shard {shard}/3"), code);
        assert_eq!(column(&report, "status").join(" "), status);
    }
}

#[test]
fn files_with_the_same_program_do_not_share_its_variables() {
    let sandbox = Sandbox::new();
    for (name, expected) in [("a.cl", &[1, 2][..]), ("b.cl", &[1]), ("c.cl", &[1])] {
        sandbox.write(name, counting(expected));
    }
    assert_eq!(column(&sandbox.json("run . --device cpu --jobs 1", 0), "status"), ["pass"; 4]);
}

#[test]
fn a_kernel_that_goes_wrong_once_fails_unless_a_list_excuses_it() {
    for (fault, status) in [("first-result", "fail"), ("first-launch", "crash")] {
        for (flakes, outcome, code) in [("^other$", "", 1), ("^s$", "flake", 0)] {
            let sandbox = with_faulty_driver().with("FAULT", fault);
            sandbox.write("s.cl", ONE);
            sandbox.write("flakes.txt", flakes);
            let report = sandbox.json("run s.cl --device cpu --flakes flakes.txt", code);
            assert_eq!([column(&report, "status"), column(&report, "outcome")], [[status], [outcome]]);
            assert_eq!(note(&cases(&report)[0]).contains("as with a race"), code == 1, "{report:#}");
        }
    }
}

#[test]
fn trouble_before_the_kernel_runs_is_a_flake_if_it_does_not_repeat() {
    for fault in ["first-build", "first-refusal"] {
        let sandbox = with_faulty_driver().with("FAULT", fault);
        sandbox.write("s.cl", ONE);
        assert_eq!(column(&sandbox.json("run s.cl --device cpu", 0), "outcome")[0], "flake");
    }
}
