//! `clarith bench`: what it measures and verifies, never how fast.

use crate::common::Sandbox;
use serde_json::Value;

/// The given fields of each result, joined by spaces, after checking that it was verified.
fn verified(report: &Value, fields: &[&str]) -> Vec<String> {
    let describe = |result: &Value| {
        assert_eq!(result["verified"], true, "{result}");
        for positive in ["ops_per_second", "share_of_peak"] {
            assert!(result[positive].as_f64().unwrap() > 0.0, "{result}");
        }
        Vec::from_iter(fields.iter().map(|&field| result[field].as_str().unwrap_or("null"))).join(" ")
    };
    report["results"].as_array().unwrap().iter().map(describe).collect()
}

#[test]
fn both_workloads_run_on_each_back_end_of_a_cpu() {
    let report = Sandbox::new().json("bench mul --device cpu", 0);
    assert_eq!(
        verified(&report, &["op", "backend", "workload", "modulus"]),
        [
            "mul lanes chained null",
            "mul portable chained null",
            "mul lanes streaming null",
            "mul portable streaming null"
        ]
    );
    assert_eq!(report["peaks"][0]["device"], report["results"][0]["device"]);
    assert!(report.get("partial").is_none());
}

#[test]
fn the_host_follows_every_kind_of_chain() {
    let report = Sandbox::new().json("bench mul_wide cmp div hadd fma --workload chained --backend portable", 0);
    assert_eq!(
        verified(&report, &["op", "form"]),
        ["mul_wide null", "cmp null", "div null", "clarith_hadd null", "clarith_fma hardware", "clarith_fma software"]
    );
}

#[test]
fn the_host_follows_real_kernels() {
    let report = Sandbox::new().json("bench butterfly point_add --backend portable", 0);
    assert_eq!(verified(&report, &["op", "form"]), ["butterfly field", "point_add curve", "point_add field"]);
}

#[test]
fn a_modulus_is_reported_by_its_name() {
    let command = "bench montmul --modulus '2^255 - 19' --workload chained --backend portable";
    assert_eq!(
        verified(&Sandbox::new().json(command, 0), &["form", "modulus"]),
        ["field curve25519.p", "fixed curve25519.p", "run-time curve25519.p"]
    );
}

#[test]
fn wrong_results_fail_the_run() {
    // Every work-group then writes where the first does.
    let command = "bench add --backend portable --workload streaming --build-options -Dget_global_id=get_local_id";
    assert_eq!(Sandbox::new().json(command, 1)["results"][0]["verified"], false);
    Sandbox::new().run(command).exits(1).says("WRONG RESULTS");
}

#[test]
fn bad_input_is_refused_before_a_device_is_needed() {
    let sandbox = Sandbox::new().without_drivers();
    sandbox.run("bench montmull").exits(2).says("`montmul`");
    sandbox.run("bench montmul --modulus 2^64").exits(2).says("odd modulus");
    sandbox.run("bench mulmod --modulus 0").exits(2).says("above 1");
    sandbox.run("bench mulmod --modulus '3 +'").exits(2).says("modulus");
    sandbox.run("bench add").exits(3);
}
