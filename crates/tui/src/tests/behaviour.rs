//! Presses keys, and checks what the lab then shows and runs.

use std::sync::Arc;

use clarith_core::device::Toolkit;
use clarith_tests::report::{CaseResult, Status};
use clarith_tests::runner::{self, Activity, Stage};
use crossterm::event::{Event, KeyCode, KeyEvent, KeyEventKind, KeyModifiers, MouseButton, MouseEvent, MouseEventKind};
use ratatui::layout::Rect;
use ratatui::style::Color;

use super::test_lab::{TestLab, results_with_source};
use crate::message::{Effect, Message};
use crate::model::{CaseState, Tree};

use crate::ui::Theme;

const FIRST_FAILURE: &str = "demo-faults@floored % of a negative char";

fn suites_run(lab: &TestLab) -> Vec<&str> {
    let mut suites = Vec::from_iter(lab.runs.iter().flatten().filter_map(|id| id.split('@').next()));
    suites.dedup();
    suites
}

#[test]
fn r_runs_the_selection_or_the_named_files_or_the_embedded_suites() {
    let table: [(&[&str], &str, &[&str]); 6] = [
        (&[], "r", &["sample"]),
        (&[], "1 r", &["sample"]),
        (&["mine.cl"], "r", &["mine"]),
        (&["mine.cl"], "End Space r", &["sweep"]),
        (&[], "/ d e m o Enter r", &["demo-faults"]),
        (&[], "t", &["demo-faults"]),
    ];
    for (paths, keys, expected) in table {
        assert_eq!(suites_run(TestLab::new(paths).press(keys)), expected, "{keys}");
    }
}

#[test]
fn space_selects_only_what_the_filter_shows() {
    let mut lab = TestLab::new(&[]);
    lab.press("/ f m a Enter Space Esc").shows("· 2 selected").shows("[-] demo-faults");
    lab.press("Space").shows("· 16 selected").press("Space").hides("selected ─").press("Up Space u").hides("[x]");
}

#[test]
fn r_waits_for_devices_and_esc_takes_it_back() {
    let mut lab = TestLab::starting(&["mine.cl"]);
    lab.press_only("r").shows("Waiting for devices").deliver_all();
    lab.shows("2 passed, 2 failed");

    let mut lab = TestLab::starting(&[]);
    lab.press_only("r Esc").deliver_all();
    assert!(lab.runs.is_empty());
}

#[test]
fn a_cancelled_run_keeps_old_and_new_results() {
    let mut lab = TestLab::new(&[]);
    lab.press("t").press_only("t").deliver_one();
    lab.shows("✗ 1 ○ 15").press("Esc").shows("✗ 5 ✓ 11");
}

#[test]
fn a_cancelled_run_keeps_no_failure_of_a_source_that_has_changed() {
    let mut lab = TestLab::new(&["mine.cl"]);
    lab.press("r").shows("Failures (2)").send(Message::FilesSaved(vec!["mine.cl".into()]));
    lab.deliver_one();
    lab.shows("Failures (1)").press_only("Esc");
    for message in &mut lab.pending {
        if let Message::RunEnded(Ok(report)) = message {
            Arc::make_mut(report).partial = true;
        }
    }
    lab.deliver_all();
    lab.hides("Failures (");
}

#[test]
fn toolkits_of_one_version_differ_from_their_first_letters() {
    let mut lab = TestLab::new(&[]);
    let toolkit =
        |number| Toolkit { nvcc: format!("/{number}/nvcc").into(), version: "13.0".into(), number: Some(number) };
    lab.inventory.toolkits = Ok([1, 2].map(toolkit).into());
    lab.press("1 s End").shows("nvcc #2 13.0  /2/nvcc").shows("2 nvcc #1 13.0: PTX").shows("2 nvcc #2 13.0: PTX");
}

#[test]
fn arriving_results_never_move_the_selection() {
    let mut lab = TestLab::new(&[]);
    lab.press_only("t 3");
    let carry = lab
        .pending
        .iter()
        .position(|it| matches!(it, Message::Running(runner::Event::Finished(it)) if it.name.starts_with("256")));
    lab.pending.swap(0, carry.unwrap());
    while lab.deliver_one() {
        lab.shows("╭ demo-faults@256-bit add that loses a carry");
    }
}

#[test]
fn only_what_failed_runs_again() {
    let mut lab = TestLab::new(&[]);
    lab.press("t R 3 r");
    assert_eq!(Vec::from_iter(lab.runs.iter().map(Vec::len)), [16, 5, 1]);
    lab.failures.remove(0);
    lab.shows(FIRST_FAILURE).press("r").hides(FIRST_FAILURE).shows("Failures (4)");
}

#[test]
fn a_saved_file_runs_again_without_the_cases_that_it_lost() {
    let mut lab = TestLab::new(&["mine.cl"]);
    lab.press("r").shows("Failures (2)").send(Message::FilesSaved(vec!["mine.cl".into()]));
    lab.deliver_all();
    lab.shows("Failures (1)").shows("2 passed, 1 failed");
}

#[test]
fn the_report_of_an_earlier_source_cannot_be_written() {
    let mut lab = TestLab::new(&["mine.cl"]);
    lab.press("r").press("w").shows("Write the last run's report").press("Esc");
    lab.send(Message::FilesSaved(vec!["mine.cl".into()]));
    for loaded in std::mem::take(&mut lab.pending) {
        lab.send(loaded);
    }
    lab.shows("3 waiting").press_only("w").hides("Write the last run's report");
}

#[test]
fn a_result_that_arrives_after_its_file_was_saved_is_not_shown() {
    let mut lab = TestLab::new(&["mine.cl"]);
    let mut late = std::mem::take(&mut lab.press_only("r").pending);
    late.retain(|message| matches!(message, Message::Running(_)));
    lab.send(Message::FilesSaved(vec!["mine.cl".into()]));
    lab.deliver_all();
    for message in late {
        lab.send(message);
    }
    lab.hides("Failures (").shows("0 passed, 3 waiting").hides("failed");
}

#[test]
fn a_file_that_does_not_build_is_one_failure_until_it_does() {
    let mut lab = TestLab::new(&["mine.cl"]);
    lab.press("r").press_only("r").pending.retain(|message| matches!(message, Message::RunEnded(_)));
    let mut unbuilt = CaseResult {
        whole_file: true,
        status: Status::Fail,
        suite: "mine.cl".into(),
        device: "Example GPU".into(),
        ..CaseResult::default()
    };
    unbuilt.evidence.build_log = Some("error: expected ';'".into());
    lab.send(Message::Running(runner::Event::Finished(unbuilt.into())));
    lab.press("3").shows("Failures (1)").shows("error: expected ';'");
    lab.press("r").shows("Failures (2)").hides("did not build");
}

#[test]
fn a_saved_report_stands_beside_a_live_run() {
    let mut lab = TestLab::starting(&[]);
    let mut cases = lab.failures.clone();
    (cases[1].suite, cases[1].id) = ("gone.cl".into(), "gone@case".into());
    lab.with_report("ci.json", cases).shows("5 failed in ci.json").shows("gone.cl").press("3").shows(FIRST_FAILURE);
    lab.press("r").shows("Failures (6)").press("/ g o n e Enter r").shows("Only its result is known");
}

#[test]
fn results_under_other_build_options_are_forgotten() {
    let mut lab = TestLab::new(&[]);
    let counts = |lab: &TestLab| {
        [CaseState::Passed, CaseState::Failed].map(|it| lab.app.model.results.columns[0].tally(Tree::ROOT).count(it))
    };
    lab.press("t");
    let [passed, failed] = counts(&lab);
    lab.press("O - w Enter");
    assert!(passed > 0 && failed > 0 && counts(&lab) == [0, 0]);
}

#[test]
fn the_status_filter_finds_where_devices_disagree() {
    let mut lab = TestLab::new(&[]);
    lab.press("1 Down Down Space 2 t f").shows("failed · 5 of").press("f").shows("devices disagree · 4 of");
    lab.hides("floored % of a negative").press("Esc").hides(" of 2");
}

#[test]
fn the_map_reads_out_the_pair_under_its_cursor() {
    let mut lab = TestLab::new(&[]);
    lab.press("t 3 m").shows("a = -128, b = 3  ✗ wrong").press("J J J").shows("b = 0  undefined");
    lab.press("J J L").shows("a = -127, b = -2  ✓ right").press("x").shows("mod(-127, -2)").shows("Expression · char");
}

#[test]
fn letters_are_text_in_a_field_and_a_paste_is_never_keys() {
    let mut lab = TestLab::new(&[]);
    lab.paste("qr").press("4 q 1 ?").shows("q1?").press("Ctrl-U").paste("0xFFFF\n  FFFF\r\n").shows("4_294_967_295");
    let release = KeyEvent::new_with_kind(KeyCode::Char('q'), KeyModifiers::NONE, KeyEventKind::Release);
    lab.press("Esc").send(Message::Input(Event::Key(release)));
    let quits = |lab: &TestLab| lab.effects.iter().filter(|effect| matches!(effect, Effect::Quit)).count();
    assert_eq!((quits(&lab), lab.runs.len()), (0, 0));
    assert_eq!(quits(lab.press("q 4 Ctrl-C c Ctrl-C")), 2 + 1);
}

#[test]
fn the_calculator_has_variables_history_and_completion() {
    let mut lab = TestLab::new(&[]);
    lab.press("4").paste("x = 6 * 7").press("Enter").paste("ans + x").shows("= 84").press("Enter");
    lab.press("7 Up Up").shows("│ x = 6 * 7").press("Down Down").shows("│ 7 ");
    lab.press("Ctrl-U s e c Tab").shows("│ secp256k1.p ").press("Tab").shows("│ secp256k1.n ");
    lab.press("Ctrl-U").paste("addmod(a, a, m)").press("Ctrl-X").shows("dev agrees").hides("unknown name");
}

#[test]
fn a_late_answer_is_not_taken_for_a_newer_question() {
    let mut lab = TestLab::new(&[]);
    lab.press("4").press_only("1 + 1").draw();
    lab.press_only("0").draw();
    while lab.pending.len() > 1 {
        lab.deliver_one();
        lab.shows("= 11").shows("dev is working");
    }
    lab.deliver_one();
    lab.shows("dev agrees");
}

#[test]
fn a_click_selects_and_the_wheel_scrolls() {
    let mut lab = TestLab::new(&[]);
    let mouse = |kind, column, row| {
        Message::Input(Event::Mouse(MouseEvent { kind, column, row, modifiers: KeyModifiers::NONE }))
    };
    lab.send(mouse(MouseEventKind::Down(MouseButton::Left), 10, 5));
    lab.shows("╭ sample").send(mouse(MouseEventKind::ScrollUp, 10, 5));
    lab.shows("╭ Embedded suites").send(mouse(MouseEventKind::Down(MouseButton::Left), 12, 0));
    lab.shows("╭ Devices");
}

#[test]
fn progress_names_what_has_gone_on_longest() {
    let mut lab = TestLab::new(&[]);
    let working = |thread, case: Option<(&str, Stage)>| {
        Message::Running(runner::Event::Working {
            thread,
            activity: case.map(|(id, stage)| Activity { id: id.into(), stage }),
        })
    };
    lab.press_only("t").send(working(1, Some(("check@slow one", Stage::Diagnosing))));
    lab.shows("diagnosing slow one").send(working(0, Some(("check@quick one", Stage::Running))));
    lab.send(working(1, None));
    lab.shows("running quick one").send(Message::Running(runner::Event::Progress { done: 16.0, total: 16 }));
    lab.shows("99%").hides("left").deliver_all();
    lab.hides("quick one");
}

#[test]
fn devices_of_one_name_differ_from_their_first_letters_and_toolkits_can_be_left_out() {
    let mut lab = TestLab::new(&[]);
    lab.inventory.toolkits =
        Ok(["12.4", "13.0"].map(|it| Toolkit { nvcc: it.into(), version: it.into(), number: None }).into());
    lab.press("1 s End").shows("0 OpenCL: Example GPU").shows("2 nvcc 12.4: PTX").shows("2 nvcc 13.0: PTX");
    lab.press("Enter").hides("2 nvcc 12.4: PTX").press("Space").shows("the last one stays");
    lab.press("Up Space Up Up Space 4")
        .paste("1 + 1")
        .shows("2 clarith: PTX")
        .shows("2 nvcc 12.4: PTX")
        .shows("2 nvcc 13.0: PTX");
}

#[test]
fn no_colour_means_none() {
    let mut lab = TestLab::new(&[]);
    lab.with_report("ci.json", results_with_source());
    let is_coloured =
        |lab: &mut TestLab| lab.draw().content.iter().any(|cell| (cell.fg, cell.bg) != (Color::Reset, Color::Reset));
    assert!(is_coloured(&mut lab));
    lab.theme = Theme::NoColour;
    for keys in ["t", "1", "3", "m", "x", "Esc 5 r", "?", "6", "3 / t a n h Enter Enter", "a"] {
        assert!(!is_coloured(lab.press(keys)), "{keys}");
    }
}

#[test]
fn a_narrow_screen_keeps_every_limb_and_a_tiny_one_says_what_it_needs() {
    let mut lab = TestLab::new(&[]);
    lab.area = Rect::new(0, 0, 48, 40);
    lab.press("4")
        .paste("bn254.p + 0")
        .shows("host  30644e72_e131a029_b85045b6_8181585d")
        .shows("97816a91_6871ca8d_3c208c16_d87cfd47");
    lab.area = Rect::new(0, 0, 39, 5);
    lab.shows("needs 40x10");
}
