//! The views that look inside a function, on a saved report and with no device at work.

use clarith_tests::report::{Blame, CaseResult, Finding, Rerun, RerunResult, RerunSetting};

use super::test_lab::{TestLab, results_with_source};
use crate::message::Effect;

fn lab() -> TestLab {
    let mut lab = TestLab::new(&[]);
    lab.with_report("ci.json", results_with_source());
    lab
}

#[test]
fn a_lost_carry_opens_on_its_line_and_its_turn() {
    let mut lab = lab();
    lab.select_failure("drops").shows("✗  9 │         r[i] = sum + carry;").hides("#undef");
    lab.press("Enter").shows("Line 9 ").shows("0xffffffff + 1 = 0  ◀ carry").shows("r[4] ← 0");
    lab.press("Right").shows("Line 10 ").shows("carry ← 0").press("[").shows("carry ← 1");
    lab.press("Left").shows("r[3] ← 0").press("p").shows("add.s32").hides("r[3] ← 0").press("p b").shows("r[4] ← 0");
    lab.press("Up").shows("sum ← 0xffffffff").press("Home").shows("Line 1 ─").press("e");
    assert!(matches!(&lab.effects[..], [.., Effect::EditCopy(source, 1)] if source.origin == "demo.cl"));
}

#[test]
fn a_pass_shows_its_goals_in_the_margin() {
    let mut lab = lab();
    lab.press("/").paste("mean").press("Enter End v").shows("●·○ 16 │").shows("This case passes").shows(": 1 missed");
    lab.press("Down").shows("impossible").hides(": 1 missed").press("n").shows("Line 16 ");
}

#[test]
fn a_race_has_two_sides_and_wrong_elements_have_a_map() {
    let mut lab = lab();
    lab.select_failure("races").press("Enter").shows("· thread 0 of block 0 ─");
    lab.shows("thread 0 of block 0, line 221: parts[16] is 2").shows("thread 16 of block 0, line 221: parts[16] ← 2");
    lab.press("x").shows("· thread 16 of block 0 ─").press("Left Left").shows("waits at a barrier");
    lab.select_failure("tile")
        .press("Tab")
        .shows(&format!("[576] {}", "█".repeat(24)))
        .shows(&format!("[512] {}", "·".repeat(64)));
    lab.press("Enter Tab").shows("r[576] ← 21  ◀ wrong").press("m").shows("[576] █").press("m").hides("[576] █");
}

#[test]
fn floats_have_their_errors_and_the_chart_takes_a_range() {
    let mut lab = lab();
    lab.select_failure("tanh")
        .press("Enter")
        .shows("✗ cancellation")
        .shows("0.9692332 - 1.0 = -0.030766785  relative error 6.38e-7");
    lab.press("a")
        .shows("Error in ulps")
        .shows("x log · y log")
        .hides("-inf to inf")
        .press("m")
        .shows("Absolute error");
    lab.press("/")
        .paste("1 to")
        .press("Enter")
        .shows("Type two different numbers")
        .press("Ctrl-U")
        .paste("2, -0.5")
        .press("Enter");
    lab.shows("-0.5 to 2 ·").shows("x linear").press("x y").shows("x log · y linear").press("- -").shows("-inf to inf");
}

#[test]
fn fuzzing_lists_each_cause_once_with_its_stage_and_toolkits() {
    let finding = |name: &str, like: Option<&str>| {
        let mut result =
            CaseResult { id: format!("fuzz@{name}").into(), name: name.into(), ..results_with_source().pop().unwrap() };
        let Finding::Program(program) = &mut result.evidence.finding else { panic!("the last result is from fuzzing") };
        let setting = RerunSetting::OtherToolkit { device: "Example GPU, nvcc 12.4".into() };
        program.diagnosis.reruns.push(Rerun { setting, result: RerunResult::Right });
        (program.like, program.diagnosis.blame) = (like.map(Into::into), Some(Blame::Assembler));
        result
    };
    let mut lab = TestLab::new(&[]);
    lab.with_report("ci.json", vec![finding("shl", None), finding("shr", None), finding("shl.add", Some("fuzz@shl"))]);
    lab.press("6").shows("2 causes").shows("shl ×2").hides("shl.add").shows("assembler").shows("✓ 12.4");
    lab.press("Down Enter").shows("╭ fuzz@shr").press("F").shows("Fuzz the compiler");
}
