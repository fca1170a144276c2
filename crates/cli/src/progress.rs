//! The progress bar of a run, which is drawn on standard error.

use std::cell::Cell;
use std::time::Duration;

use clarith_text::counted;
use indicatif::{ProgressBar, ProgressStyle};

use crate::output;

const STEPS_IN_CASE: f64 = 1e4;

/// Where there is no terminal, as in a CI job's log, a line takes the place of the bar this often.
const BETWEEN_LINES: Duration = Duration::from_secs(30);

pub struct Progress {
    bar: ProgressBar,
    last_line: Cell<Duration>,
}

impl Progress {
    pub fn new() -> Self {
        let style = ProgressStyle::with_template("{wide_bar} {msg}, {elapsed} gone, about {eta} left")
            .expect("a valid template");
        let bar = ProgressBar::new(1).with_style(style).with_message("starting");
        if !bar.is_hidden() {
            bar.enable_steady_tick(Duration::from_millis(250));
        }
        Self { bar, last_line: Cell::default() }
    }

    pub fn show(&self, done: f64, total: usize, failures: usize) {
        self.bar.set_length((total as f64 * STEPS_IN_CASE) as u64);
        self.bar.set_position((done * STEPS_IN_CASE) as u64);
        self.say(format!("{}/{total}, {failures} failed", (done + 1e-6) as u64));
    }

    fn say(&self, message: String) {
        let elapsed = self.bar.elapsed();
        if self.bar.is_hidden() && elapsed >= self.last_line.get() + BETWEEN_LINES {
            self.last_line.set(elapsed);
            output::note(format!("{message}, {} s gone", elapsed.as_secs()));
        }
        self.bar.set_message(message);
    }

    pub fn show_fuzzing(&self, programs: u64, fraction: f64, findings: usize) {
        self.bar.set_length(STEPS_IN_CASE as u64);
        self.bar.set_position((fraction * STEPS_IN_CASE) as u64);
        let rate = programs as f64 / self.bar.elapsed().as_secs_f64();
        self.say(format!("{rate:.0} programs a second, {}", counted(findings, "finding")));
    }

    /// Lets `write` print above the bar.
    pub fn suspend<T>(&self, write: impl FnOnce() -> T) -> T {
        self.bar.suspend(write)
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
