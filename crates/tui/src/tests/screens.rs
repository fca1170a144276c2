//! Each screen at 80x24 and at 160x50. After a change, `cargo insta review` shows what moved.

use clarith_core::inventory::Inventory;
use ratatui::layout::Rect;

use super::test_lab::{TestLab, results_with_source};
use crate::message::Message;

fn snapshot(name: &str, lab: &mut TestLab) {
    for (width, height) in [(80, 24), (160, 50)] {
        lab.area = Rect::new(0, 0, width, height);
        insta::with_settings!({ prepend_module_to_snapshot => false, omit_expression => true }, {
            insta::assert_snapshot!(format!("{name}-{width}x{height}"), lab.screen());
        });
    }
}

fn with_both_devices() -> TestLab {
    let mut lab = TestLab::new(&[]);
    lab.press("1 Down Down Space 2");
    lab
}

#[test]
fn devices() {
    snapshot("devices", TestLab::new(&[]).press("1"));
    snapshot("options", TestLab::new(&[]).press("1 e Tab"));
    let mut lab = TestLab::new(&[]);
    lab.send(Message::Discovered(Inventory::new(Vec::new(), Some("the OpenCL loader found no driver".into()))));
    snapshot("no-devices", lab.press("1"));
}

#[test]
fn suites() {
    snapshot("first-frame", &mut TestLab::starting(&[]));
    snapshot("suites", &mut TestLab::new(&["mine.cl"]));
    snapshot("suites-after-a-run", with_both_devices().press("Space r n n"));
    snapshot("suites-filtered", with_both_devices().press("Space r / f l o o r"));
    snapshot("check", TestLab::new(&[]).press("c").paste("mul.cl").press("Tab").paste("mul").press("Tab"));
    snapshot("check-in-a-field", TestLab::new(&[]).press("c Up Right"));
    snapshot("sweep", TestLab::new(&[]).press("S"));
    snapshot("fuzz", TestLab::new(&[]).press("F"));
    snapshot("help", TestLab::new(&[]).press("?"));
}

#[test]
fn failures() {
    let mut lab = TestLab::new(&[]);
    snapshot("no-failures", lab.press("3"));
    snapshot("failure-of-a-remainder", lab.press("2 Space r 3"));
    snapshot("map", lab.press("m Right Right"));
    snapshot("failure-of-a-carry", lab.press("Esc n n Enter"));
    snapshot("failure-of-a-float", lab.press("Esc n"));
    snapshot("failure-of-a-buffer", lab.press("n"));
}

#[test]
fn inside() {
    let mut lab = TestLab::new(&[]);
    snapshot("fuzzing", lab.with_report("ci.json", results_with_source()).press("6"));
    snapshot("source-of-a-carry", lab.select_failure("drops").press("Enter"));
    snapshot("source-of-a-race", lab.select_failure("races").press("Enter"));
    snapshot("wrong-elements", lab.select_failure("tile").press("Tab"));
    snapshot("chart", lab.select_failure("tanh").press("a"));
}

#[test]
fn calculator() {
    let mut lab = with_both_devices();
    snapshot("calculator", lab.press("4"));
    snapshot("calculator-disagreeing", lab.paste("x = 2^192 - 1").press("Enter").paste("x + secp256k1.p"));
    snapshot("calculator-mistake", lab.paste("+ mulmud(1, 2, 3)"));
    snapshot(
        "calculator-point",
        TestLab::new(&[]).press("4 Ctrl-G Tab Tab").paste("secp256k1").press("Enter").paste("3 * G"),
    );
    snapshot("calculator-wide", TestLab::new(&[]).press("4 Ctrl-G").paste("u1024").press("Enter").paste("2^1000 - 1"));
    snapshot("calculator-long", TestLab::new(&[]).press("4 Esc T T T i").paste("-9000000000 / 7").press("PageDown"));
}

#[test]
fn benchmarks() {
    snapshot("benchmarks", with_both_devices().press("5 r Enter"));
}
