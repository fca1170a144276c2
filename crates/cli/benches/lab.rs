//! How quickly the real lab starts and answers keys, and what it costs when idle.
//!
//!     cargo bench -p clarith --bench lab

// This uses only a part of the tests' helpers.
#![allow(dead_code)]

#[path = "../tests/cli/common/mod.rs"]
mod common;
#[path = "../tests/cli/terminal.rs"]
mod terminal;

use std::time::{Duration, Instant};
use std::{fs, thread};

use common::Sandbox;
use terminal::{CTRL_C, DOWN, ENTER, Terminal};

const STARTS: usize = 30;
const CASES: usize = 100_000;
const ROUNDS: usize = 30;
const BETWEEN_KEYS: Duration = Duration::from_millis(15);
const IDLE: Duration = Duration::from_secs(10);

fn main() {
    // `cargo test --all-targets` runs this too.
    if std::env::args().any(|argument| argument == "--bench") {
        first_frame();
        keys();
        keys_inside();
        idle();
    }
}

fn report(what: &str, mut times: Vec<Duration>) {
    times.sort();
    let [median, most, worst] = [50, 95, 100].map(|percent| times[(times.len() - 1) * percent / 100]);
    println!("{what:34} median {median:>7.1?}   95% {most:>7.1?}   worst {worst:>7.1?}   of {}", times.len());
}

/// From starting the process until the last line of its first frame is on the screen.
fn first_frame() {
    let sandbox = Sandbox::new();
    let start = || {
        let mut lab = Terminal::open(&sandbox, &[]);
        let time = lab.shows("q quit").started.elapsed();
        lab.press(CTRL_C).exits(0);
        time
    };
    report("first frame", (0..STARTS).map(|_| start()).collect());
}

/// One case in a thousand fails.
fn large_suite() -> String {
    let case = |index: usize| {
        let expected = index + usize::from(index % 1000 == 7);
        format!("[test]\nname: case {index}\narg_in: 1 int {index}\narg_out: 0 buffer int[1] {expected}\n")
    };
    let cases = String::from_iter((0..CASES).map(case));
    format!("/*!\n[config]\nkernel_name: k\n{cases}!*/\nkernel void k(global int *r, int a) {{ *r = a; }}\n")
}

/// From writing a key until its effect is on the screen, while the large suite runs.
fn keys() {
    let sandbox = Sandbox::new();
    sandbox.write("large.cl", large_suite());
    let mut lab = Terminal::open(&sandbox, &["large.cl"]);
    lab.resize(160, 50).shows("large.cl").press("rr").press(ENTER).shows("Failures (");

    let mut times: Vec<(&str, Vec<Duration>)> = Vec::new();
    for round in 0..ROUNDS {
        let (first, second) = (format!("╭ large@case {} ", 2 * round), format!("╭ large@case {} ", 2 * round + 1));
        let steps = [
            ("move", DOWN, first.as_str()),
            ("move", DOWN, &second),
            ("select", " ", "1 selected"),
            ("select", " ", "╭ Suites ─"),
            ("switch screens", "3", "╭ Failures"),
            ("switch screens", "2", "╭ Suites"),
        ];
        steps.iter().for_each(|step| time_key(&mut lab, *step, &mut times));
    }
    lab.press("h");
    for _ in 0..ROUNDS {
        time_key(&mut lab, ("select all", " ", "100_000 selected"), &mut times);
        time_key(&mut lab, ("select all", " ", "╭ Suites ─"), &mut times);
        lab.press("/").shows("keep filter");
        let steps = [
            ("filter by text", "c", "/ c "),
            ("filter by text", "a", "/ ca "),
            ("filter by text", "\x15", "╭ Suites ─"),
        ];
        steps.iter().for_each(|step| time_key(&mut lab, *step, &mut times));
        lab.press(ENTER).shows("Space select");
        for shown in ["· failed", "· devices disagree", "· passed", "· skipped", "· not run", "╭ Suites ─"] {
            time_key(&mut lab, ("filter by status", "f", shown), &mut times);
        }
    }
    assert!(lab.screen().contains("Esc cancel"), "the run ended before the keys did");
    times.into_iter().for_each(|(kind, times)| report(&format!("key: {kind}"), times));
    lab.press(CTRL_C).exits(0);
}

/// The same for the source view and the chart of the demonstration.
fn keys_inside() {
    let sandbox = Sandbox::new();
    sandbox.write("large.cl", large_suite());
    let mut lab = Terminal::open(&sandbox, &["large.cl"]);
    lab.resize(160, 50).shows("large.cl").press("/demo scalar\rr").shows("failed in").escape_to("╭ Suites ─");
    lab.press("rr").shows("Esc cancel").press("3/drops\r\r").shows("Line 9 ");

    let mut times = Vec::new();
    for _ in 0..ROUNDS {
        let steps = [
            ("step", "l", "Line 10 "),
            ("step", "h", "Line 9 "),
            ("close the source", "v", "╭ Failures"),
            ("open the source", "v", "Line 9 "),
        ];
        steps.iter().for_each(|step| time_key(&mut lab, *step, &mut times));
    }
    lab.press("3/\x15tanh\ra").shows("samples here").shows("gave");
    for shown in ["Absolute error", "Relative error", "Error in ulps"].iter().cycle().take(3 * ROUNDS) {
        time_key(&mut lab, ("redraw the chart", "m", shown), &mut times);
    }
    assert!(lab.screen().contains('%'), "the run ended before the keys did");
    times.into_iter().for_each(|(kind, times)| report(&format!("key: {kind}"), times));
    lab.press(CTRL_C).exits(0);
}

fn time_key<'a>(
    lab: &mut Terminal,
    (kind, key, shown): (&'a str, &str, &str),
    times: &mut Vec<(&'a str, Vec<Duration>)>,
) {
    thread::sleep(BETWEEN_KEYS);
    assert!(!lab.screen().contains(shown), "{shown:?} is there before its key");
    let pressed = Instant::now();
    lab.press(key).shows(shown);
    match times.iter_mut().find(|(known, _)| *known == kind) {
        Some((_, times)) => times.push(pressed.elapsed()),
        None => times.push((kind, vec![pressed.elapsed()])),
    }
}

/// The time that the threads of a process and of its children have had a CPU, by Linux's scheduler.
fn cpu_time(process: &str) -> Duration {
    let of_thread = |thread: fs::DirEntry| {
        let read = |name| fs::read_to_string(thread.path().join(name)).unwrap();
        let own = Duration::from_nanos(read("schedstat").split(' ').next().unwrap().parse().unwrap());
        own + read("children").split_whitespace().map(cpu_time).sum()
    };
    fs::read_dir(format!("/proc/{process}/task")).unwrap().flatten().map(of_thread).sum()
}

/// After a run and a calculation, with a file watched and the calculator's worker alive.
fn idle() {
    let sandbox = Sandbox::new();
    sandbox.write("mine.cl", "kernel void k() {}\n");
    let mut lab = Terminal::open(&sandbox, &["mine.cl"]);
    lab.shows("mine.cl").press("r").shows("1 passed in").press("4").paste("6 * 7").shows("dev agrees");
    thread::sleep(Duration::from_secs(2));
    let usage = |lab: &mut Terminal| (cpu_time(&lab.process_id().to_string()), (lab.screen(), lab.bytes.len()).1);
    let before = usage(&mut lab);
    thread::sleep(IDLE);
    let after = usage(&mut lab);
    println!(
        "idle for {IDLE:?}: {:?} of CPU time, {} bytes drawn",
        after.0.saturating_sub(before.0),
        after.1 - before.1
    );
    lab.press(CTRL_C).exits(0);
}
