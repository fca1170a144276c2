//! `sweep`, `calc` and `fuzz` in CUDA. The simulator is the device, and faults are planted in nvcc's PTX.

use std::os::unix::fs::PermissionsExt;

use crate::common::{Sandbox, case, cases, column};

fn real_nvcc(sandbox: &Sandbox) -> String {
    sandbox.json("devices --cuda", 0)["toolkits"][0]["nvcc"].as_str().unwrap().into()
}

/// Has an `./nvcc` that edits its PTX with this script for `sed`, unless its arguments hold `unless`.
fn with_faulty_nvcc(script: &str, unless: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    let real = real_nvcc(&sandbox);
    let wrapper = format!(
        r#"#!/bin/sh
'{real}' "$@" || exit
case " $* " in *" {unless} "*) exit ;; esac
for argument; do case $argument in *.ptx) sed -i -E '{script}' "$argument" ;; esac; done
"#
    );
    std::fs::set_permissions(sandbox.write("nvcc", wrapper), std::fs::Permissions::from_mode(0o755)).unwrap();
    sandbox
}

const WRONG_MINIMUM: &str = r"s/\bmin\.s32/min.u32/";
const FUZZ: &str = "fuzz --cuda --device sim --nvcc ./nvcc --type int --without statements,intrinsics,asm --seed 1";

/// The references and the simulator were written apart, so this holds each to the other.
#[test]
fn every_operation_is_right_on_the_simulator() {
    let report = Sandbox::new().json("sweep --cuda --device sim --shape scalar --count 300 --seed 1", 0);
    assert!(cases(&report).len() > 1000 && column(&report, "status").iter().all(|it| *it == "pass"));
    for name in ["vaddss4 uint", "ptx_bfi ulong", "fmaf_rd uint", "exp2 bf16", "convert_float_rtz long"] {
        assert!(case(&report, &format!("{name} scalar"))["tested"].as_u64() >= Some(300), "{name}");
    }
}

#[test]
fn a_sweep_blames_the_front_end_for_wrong_ptx_and_writes_a_reproducer() {
    let sandbox = with_faulty_nvcc(WRONG_MINIMUM, "-G");
    let sweep =
        "sweep min sincos --cuda --device sim --nvcc ./nvcc --type int,float --shape scalar,aliased --count 300";
    let report = sandbox.json(&format!("{sweep} --repro bugs"), 1);
    assert_eq!(column(&report, "status"), ["fail", "fail", "pass", "pass"]);
    assert_eq!(cases(&report)[0]["diagnosis"]["blame"], "front-end");
    sandbox.run("run bugs --device sim --nvcc ./nvcc").exits(1);
    sandbox.run("run bugs --device sim").exits(0);
}

#[test]
fn random_programs_are_right_on_the_simulator() {
    let report = Sandbox::new().json("fuzz --cuda --device sim --count 4000 --seed 1", 0);
    assert_eq!(report["programs"], 4000);
}

#[test]
fn a_planted_fault_is_shrunk_and_its_stage_and_toolkits_are_named() {
    let sandbox = with_faulty_nvcc(WRONG_MINIMUM, "-G");
    let real = real_nvcc(&sandbox);
    let report = sandbox.json(&format!("{FUZZ} --nvcc '{real}' --count 100 --repro bugs"), 1);
    let finding = cases(&report).iter().min_by_key(|it| it["program"].as_str().unwrap().len()).unwrap();
    assert_eq!(finding["program"], "int f(int a, int b) { return min(a, b); }", "{report:#}");
    assert_eq!(finding["diagnosis"]["blame"], "front-end");
    let reruns = finding["diagnosis"]["reruns"].as_array().unwrap();
    assert!(reruns.iter().any(|it| it["setting"] == "other-toolkit" && it["result"] == "right"), "{finding:#}");
    sandbox.write("run.json", report.to_string());
    sandbox
        .run("report merge run.json --format human")
        .exits(1)
        .says("By toolkit")
        .says("  pass  ")
        .says("int f(int a, int b) { return min(a, b); }");
    let both = sandbox.run(&format!("run bugs --device sim --nvcc ./nvcc --nvcc '{real}'")).exits(1).stdout;
    assert!(both.lines().any(|line| line.split_whitespace().take(2).eq(["fail", "pass"])), "{both}");
    sandbox.run("run bugs --device sim --nvcc ./nvcc").exits(1);
    sandbox.run("run bugs --device sim").exits(0);
}

#[test]
fn a_wrong_value_that_the_unoptimised_build_has_too_blames_nobody() {
    let sandbox = with_faulty_nvcc(r"s/\bxor\.b32/or.b32/", "never");
    let report = sandbox.json(&format!("{FUZZ} --count 20"), 2);
    let finding = cases(&report).iter().find(|it| it["program"] == "int f(int a, int b) { return a ^ b; }");
    assert!(finding.is_some_and(|it| it["status"] == "error" && it["diagnosis"]["blame"] == "unknown"), "{report:#}");
}

#[test]
fn the_calculator_has_cudas_operations_and_its_rules() {
    let sandbox = Sandbox::new();
    let calc = |expression: &str| format!("calc '{expression}' --type uint --cuda --device sim");
    assert_eq!(sandbox.json(&calc("byte_perm(0x33221100, 0, 0x0123)"), 0)["bits"], "0x00112233");
    assert!(sandbox.json(&calc("1 << 40"), 0)["agree"].is_null());
    sandbox.run(&calc("add_sat(1, 2)")).exits(2).says("CUDA has no `add_sat`");
    sandbox.run("calc 'brev(1)' --type uint").exits(2).says("OpenCL C has no `brev`");
    sandbox.run("sweep brev").exits(2).says("add --cuda");
}

#[test]
fn the_suite_of_the_assemblers_faults_is_right_as_ptx() {
    let report = Sandbox::new().json("run cuda-faults --device sim", 0);
    assert_eq!(column(&report, "status"), ["pass"; 26]);
}

#[test]
fn options_in_nvccs_own_variables_and_files_count() {
    let sweep = "sweep mul --cuda --device sim --type float --shape scalar --count 200 --seed 1";
    for variable in ["NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS"] {
        Sandbox::new().with(variable, "-ftz=true").run(sweep).exits(0);
    }
    let sandbox = Sandbox::new();
    let file = sandbox.write("options", "--use_fast_math\n");
    sandbox.run(&format!("{sweep} --build-options '--options-file {}'", file.display())).exits(0);
}

#[test]
fn floats_are_left_out_where_the_options_flush_them() {
    Sandbox::new()
        .run("fuzz --cuda --device sim --count 400 --seed 422 --type uint,int --build-options=--use_fast_math")
        .exits(0);
}
