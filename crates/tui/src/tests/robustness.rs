//! The lab survives random input, tiny screens and control characters.

use clarith_arith::operands::Random;
use clarith_tests::report::Excerpt;
use crossterm::event::{Event, KeyModifiers, MouseButton, MouseEvent, MouseEventKind};
use ratatui::layout::Rect;

use super::test_lab::{TestLab, key, results_with_source};
use crate::global_commands::GlobalCommands;
use crate::history::HistoryEntry;
use crate::message::Message;
use crate::view::KeyHandler;

const CONTROL_CHARACTERS: &str = "<\x1b]0;x\x07\x1b[2J\u{9b}\r\x08\u{202e}>";

#[test]
fn random_keys_clicks_and_resizes_never_panic() {
    let pastes = [
        "2^255 - 19",
        "mul_wide(p256.p, 漢字)",
        "e\u{301}(",
        "x = -1 / 0",
        "fma(1e-40, 2, -0.0)",
        "sdiv(-7, 2)",
        "-1e300 to 1e-300",
        "1 1.0000001",
        CONTROL_CHARACTERS,
    ];
    let long = "(1 + ".repeat(200);
    let plain_keys =
        ["1", "2", "3", "4", "5", "6", "v", "Esc", "Esc", "Enter", "Backspace", "Left", "Ctrl-W", "Ctrl-U", "m", "é"];
    let mouse = [MouseEventKind::Down(MouseButton::Left), MouseEventKind::ScrollUp, MouseEventKind::ScrollDown];
    for seed in 0..std::env::var("CLARITH_FUZZ_SEEDS").map_or(6, |count| count.parse().unwrap()) {
        println!("seed {seed}");
        let (mut random, mut lab) = (Random::new(seed, "keys"), TestLab::starting(&["mine.cl"]));
        if seed % 2 == 1 {
            lab.with_report("ci.json", results_with_source());
        }
        for _ in 0..1000 {
            let [width, height] = [lab.area.width, lab.area.height].map(usize::from);
            let hints =
                lab.app.views().focused().hints(&lab.app.model).into_iter().chain(GlobalCommands.hints(&lab.app.model));
            let bound = Vec::from_iter(hints.flat_map(|hint| hint.keys).copied());
            let event = match random.below(16) {
                0 => Event::Paste(if random.one_in(8) { &long } else { random.pick(&pastes) }.into()),
                1 => {
                    let (column, row) = (random.below(width + 2) as u16, random.below(height + 2) as u16);
                    Event::Mouse(MouseEvent { kind: random.pick(&mouse), column, row, modifiers: KeyModifiers::NONE })
                }
                2 => {
                    let (width, height) = random.pick(&[(3, 3), (50, 16), (130, 30), (170, 55)]);
                    lab.area = Rect::new(0, 0, random.below(width) as u16, random.below(height) as u16);
                    Event::Resize(lab.area.width, lab.area.height)
                }
                3..8 => key(random.pick(&plain_keys)),
                _ => key(random.pick(&bound)),
            };
            lab.send(Message::Input(event));
            (0..random.below(8)).for_each(|_| _ = lab.deliver_one());
            if !random.one_in(4) {
                lab.draw();
            }
        }
    }
}

#[test]
fn every_screen_can_be_drawn_at_the_smallest_sizes() {
    let mut lab = TestLab::new(&[]);
    lab.with_report("ci.json", results_with_source());
    let inside = [
        "6",
        "3 / t a n h Enter Enter",
        "Tab",
        "a",
        "/",
        "Esc 3 / Ctrl-U t i l e Enter Tab",
        "Enter",
        "3 Esc Esc 2 Home Down",
    ];
    for keys in inside.into_iter().chain([
        "t",
        "Tab",
        "1",
        "e",
        "Esc c",
        "Enter",
        "Esc 3 / c h a r Enter",
        "Enter",
        "m",
        "?",
        "3 x",
        "Tab Tab",
        "5 r",
    ]) {
        lab.press(keys);
        for (width, height) in [(0, 0), (1, 1), (0, 30), (200, 0), (39, 10), (40, 10), (41, 17), (117, 10), (118, 10)] {
            lab.area = Rect::new(0, 0, width, height);
            assert_eq!(
                lab.screen().contains("quit") && !lab.screen().contains("needs"),
                width >= 40 && height >= 10,
                "{keys} at {width}x{height}"
            );
        }
    }
}

#[test]
fn control_characters_are_spelt_out_wherever_they_come_from() {
    let mut lab = TestLab::new(&[&format!("{CONTROL_CHARACTERS}.cl")]);
    lab.area = Rect::new(0, 0, 200, 90);
    let device = &mut lab.inventory.platforms[0].devices[0];
    (device.label, device.vendor, device.extensions) =
        (CONTROL_CHARACTERS.into(), CONTROL_CHARACTERS.into(), CONTROL_CHARACTERS.into());
    lab.inventory.platforms[2].problem = Some(CONTROL_CHARACTERS.into());
    let failure = &mut lab.failures[0];
    (failure.message, failure.evidence.build_log, failure.evidence.output) =
        (Some(CONTROL_CHARACTERS.into()), Some(CONTROL_CHARACTERS.into()), Some(CONTROL_CHARACTERS.into()));
    failure.evidence.source =
        Some(Excerpt { origin: CONTROL_CHARACTERS.into(), first_line: 1, text: CONTROL_CHARACTERS.into() });
    lab.send(Message::History(vec![HistoryEntry::plain("u256".parse().unwrap(), CONTROL_CHARACTERS)]));

    for keys in ["1 s", "End", "2 r n", "3", "m", "4", "Up", "Esc 5 r"] {
        let screen = lab.press(keys).screen();
        assert!(screen.contains("<\\u{1b}]0;x\\u{7}"), "{keys}\n{screen}");
        assert!(!screen.contains(|it: char| it != '\n' && it.is_control() || it == '\u{202e}'), "{keys}");
    }
    lab.send(Message::Done(Err(format!("notice {CONTROL_CHARACTERS}"))));
    lab.shows("notice <\\u{1b}]0;x\\u{7}");
}

#[test]
fn a_report_whose_lines_and_steps_lead_nowhere_still_opens() {
    let mut cases = results_with_source();
    for (at, case) in cases.iter_mut().enumerate() {
        for source in &mut case.sources {
            (source.first_line, source.text) =
                if at % 2 == 0 { (usize::MAX, CONTROL_CHARACTERS.into()) } else { (0, String::new()) };
        }
        for recording in &mut case.recordings {
            (recording.start, recording.skipped, recording.ptx) = (usize::MAX, usize::MAX, Vec::new());
        }
    }
    let mut lab = TestLab::new(&[]);
    lab.with_report("ci.json", cases);
    for word in ["races", "tile", "drops", "tanh"] {
        lab.select_failure(word).press("Enter Right p Left End x n ] e").shows("╭ Line ");
    }
}
