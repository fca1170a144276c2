//! Each screen at 80x24 and at 160x50. After a change, `cargo insta review` shows what moved.

use clarith_core::device::Inventory;
use ratatui::layout::Rect;

use super::rig::Rig;
use crate::message::Message;

fn snapshot(name: &str, rig: &mut Rig) {
    for (width, height) in [(80, 24), (160, 50)] {
        rig.area = Rect::new(0, 0, width, height);
        insta::with_settings!({ prepend_module_to_snapshot => false, omit_expression => true }, {
            insta::assert_snapshot!(format!("{name}-{width}x{height}"), rig.screen());
        });
    }
}

fn with_both_devices() -> Rig {
    let mut rig = Rig::new(&[]);
    rig.press("1 Down Down Space 2");
    rig
}

#[test]
fn devices() {
    snapshot("devices", Rig::new(&[]).press("1"));
    snapshot("options", Rig::new(&[]).press("1 e Tab"));
    let mut rig = Rig::new(&[]);
    rig.send(Message::Discovered(Inventory::new(Vec::new(), Some("the OpenCL loader found no driver".into()))));
    snapshot("no-devices", rig.press("1"));
}

#[test]
fn suites() {
    snapshot("first-frame", &mut Rig::starting(&[]));
    snapshot("suites", &mut Rig::new(&["mine.cl"]));
    snapshot("suites-after-a-run", with_both_devices().press("Space r n n"));
    snapshot("suites-filtered", with_both_devices().press("Space r / f l o o r"));
    snapshot("check", Rig::new(&[]).press("c").paste("mul.cl").press("Tab").paste("mul").press("Tab"));
    snapshot("check-in-a-field", Rig::new(&[]).press("c Tab Tab Tab Tab Tab Right"));
    snapshot("sweep", Rig::new(&[]).press("S"));
    snapshot("fuzz", Rig::new(&[]).press("F"));
    snapshot("help", Rig::new(&[]).press("?"));
}

#[test]
fn failures() {
    let mut rig = Rig::new(&[]);
    snapshot("no-failures", rig.press("3"));
    snapshot("failure-of-a-remainder", rig.press("2 Space r 3"));
    snapshot("map", rig.press("m Right Right"));
    snapshot("failure-of-a-carry", rig.press("Esc n n Enter"));
    snapshot("failure-of-a-float", rig.press("Esc n"));
    snapshot("failure-of-a-buffer", rig.press("n"));
}

#[test]
fn calculator() {
    let mut rig = with_both_devices();
    snapshot("calculator", rig.press("4"));
    snapshot("calculator-disagreeing", rig.paste("x = 2^192 - 1").press("Enter").paste("x + secp256k1.p"));
    snapshot("calculator-mistake", rig.paste("+ mulmud(1, 2, 3)"));
    snapshot(
        "calculator-point",
        Rig::new(&[]).press("4 Ctrl-G Tab Tab").paste("secp256k1").press("Enter").paste("3 * G"),
    );
    snapshot("calculator-wide", Rig::new(&[]).press("4 Ctrl-G").paste("u1024").press("Enter").paste("2^1000 - 1"));
    snapshot("calculator-long", Rig::new(&[]).press("4 Esc T T T i").paste("-9000000000 / 7").press("PageDown"));
}

#[test]
fn benchmarks() {
    snapshot("benchmarks", with_both_devices().press("5 r Enter"));
}
