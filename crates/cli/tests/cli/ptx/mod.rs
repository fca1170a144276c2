//! Inline PTX, run on the simulator.

mod instructions;
mod probe;

use crate::common::{Sandbox, cases, column};
use probe::Probes;
use serde_json::Value;

fn run_simulated(sandbox: &Sandbox, suite: &str, code: i32) -> Value {
    sandbox.json(&format!("run {suite} --backend ptx-emulated"), code)
}

#[track_caller]
fn assert_all_passed_on_the_simulator(report: &Value) {
    assert!(column(report, "status").iter().all(|&status| status == "pass"), "{report:#}");
    assert!(column(report, "backend").iter().all(|&backend| backend == "ptx-emulated"), "{report:#}");
}

macro_rules! families {
    ($($family:ident),*) => {$(
        #[test]
        fn $family() {
            let (sandbox, mut probes) = (Sandbox::new(), Probes::default());
            instructions::$family(&mut probes);
            sandbox.write("family.cl", probes.suite());
            let report = run_simulated(&sandbox, "family.cl", 0);
            assert_all_passed_on_the_simulator(&report);
            assert_eq!(cases(&report).len(), probes.count());
        }
    )*};
}

families!(
    arithmetic,
    carries,
    mixed_carries,
    logic_and_shifts,
    bit_fields,
    comparisons,
    predicates,
    moves,
    conversions
);

#[test]
fn a_probe_with_the_wrong_meaning_fails() {
    let (sandbox, mut probes, word) = (Sandbox::new(), Probes::default(), probe::Kind::Unsigned(32));
    probes.plain("mul.hi.s32", word, &[word; 2], |[a, b, ..]| (a * b) >> 32);
    sandbox.write("wrong.cl", probes.suite());
    assert_eq!(column(&run_simulated(&sandbox, "wrong.cl", 1), "status"), ["fail"]);
}

#[test]
fn statements_in_the_forms_of_real_code() {
    let sandbox = Sandbox::new();
    sandbox.copy("ptx/statements.cl");
    assert_all_passed_on_the_simulator(&run_simulated(&sandbox, "ptx/statements.cl", 0));
}

/// Checks `ulong sum(ulong a, ulong b)`, whose `body` is on line 3.
fn check_sum(body: &str) -> crate::common::Finished {
    let sandbox = Sandbox::new();
    let halves = "uint a0 = a, a1 = a >> 32, b0 = b, b1 = b >> 32, r0, r1;";
    sandbox
        .write("sum.cl", format!("ulong sum(ulong a, ulong b) {{\n{halves}\n{body}\nreturn upsample(r1, r0);\n}}\n"));
    sandbox.run("check sum.cl --as add --type ulong --call 'r = sum(a, b)' --shape scalar --backend ptx-emulated")
}

fn statement(ptx: &str) -> String {
    format!(r#"asm("{ptx}" : "=r"(r0), "=r"(r1) : "r"(a0), "r"(a1), "r"(b0), "r"(b1));"#)
}

#[test]
fn check_names_the_simulator_and_warns_of_a_missing_mark() {
    let right = statement("add.cc.u32 %0, %2, %4; addc.u32 %1, %3, %5;");
    check_sum(&right).exits(0).says("simulator").says("sum.cl:3: output %0 is written before");
}

#[test]
fn check_finds_a_mistyped_operand() {
    let wrong = statement("add.cc.u32 %0, %2, %4; addc.u32 %1, %3, %4;");
    check_sum(&wrong).exits(1).says("sum.cl:3: operand %5 is never used");
}

#[test]
fn check_refuses_an_instruction_that_does_not_exist() {
    check_sum(&statement("divide.u32 %0, %2, %4;")).exits(2).says("divide.u32");
}

#[test]
fn a_compile_error_after_inline_ptx_names_the_users_line() {
    let body = statement("add.cc.u32 %0, %2, %4;\"\n\"addc.u32 %1, %3, %5;") + "\nr0 += undeclared;";
    check_sum(&body).exits(2).says("sum.cl:5:");
}
