//! Lays out numbers, failures and charts as pages of text, for whichever view shows them. This file has the small
//! parts: counts, the look of each state of a case, and the progress bar.

pub mod accuracy;
pub mod axis;
pub mod bench_chart;
pub mod comparison;
mod decoded;
mod division;
mod elements;
pub mod failure;
mod floats;
mod highlight;
mod limbs;
pub mod map;
mod program;
pub mod source;
pub mod steps;
pub mod values;

use std::time::Duration;

use clarith_text::grouped;

use crate::model::{CaseState, Tally};
use crate::ui::Role::{Accent, Bad, Faint, Good, Plain, Warning};
use crate::ui::{Role, Row, Span};

/// `9999`, `10_000`.
pub fn number(count: impl ToString) -> String {
    let digits = count.to_string();
    if digits.trim_start_matches('-').len() > 4 { grouped(&digits, 3) } else { digits }
}

/// `39 cases`.
pub fn cases(count: usize) -> String {
    format!("{} case{}", number(count), if count == 1 { "" } else { "s" })
}

impl CaseState {
    pub fn role(self) -> Role {
        self.appearance().0
    }

    fn appearance(self) -> (Role, char, &'static str) {
        match self {
            Self::Passed => (Good, '✓', "passed"),
            Self::Failed => (Bad, '✗', "failed"),
            Self::Skipped => (Faint, '–', "skipped"),
            Self::Excused => (Warning, '!', "excused"),
            Self::Waiting => (Accent, '○', "waiting"),
        }
    }

    /// The state's glyph, then `text`.
    pub fn with_glyph(self, text: &str) -> Span {
        self.role().of(format!("{} {text}", self.appearance().1))
    }
}

fn counts(tally: &Tally) -> impl Iterator<Item = (CaseState, String)> {
    CaseState::ALL.into_iter().filter(|&state| tally.count(state) > 0).map(|state| (state, number(tally.count(state))))
}

/// `4 passed, 10 failed`.
pub fn tally_words(tally: &Tally) -> Row {
    let words = counts(tally).map(|(state, count)| vec![state.role().of(format!("{count} {}", state.appearance().2))]);
    let no_passes = (tally.count(CaseState::Passed) == 0).then(|| vec![Plain.of("0 passed")]);
    Vec::from_iter(no_passes.into_iter().chain(words)).join(&Plain.of(", "))
}

/// `✗ 10 ✓ 4`, with failures first in case there is no room for the rest.
pub fn tally_glyphs(tally: &Tally) -> Row {
    let mut counts: Vec<_> = counts(tally).collect();
    counts.sort_by_key(|(state, _)| *state != CaseState::Failed);
    Vec::from_iter(counts.iter().map(|(state, count)| vec![state.with_glyph(count)])).join(&Plain.of(" "))
}

/// `45 s`, `12 min`.
pub fn duration(time: Duration) -> String {
    let seconds = time.as_secs_f64();
    if seconds < 100.0 { format!("{seconds:.0} s") } else { format!("{:.0} min", seconds / 60.0) }
}

/// A bar, a percentage, and the time that is `left`, or else the time so far. Work that goes on is never all done.
pub fn progress(share: f64, elapsed: Duration, left: Option<Duration>) -> Row {
    const LENGTH: usize = 8;
    let share = share.clamp(0.0, 0.99);
    let filled = (share * LENGTH as f64) as usize;
    let time = left.map_or_else(|| format!("{} so far", duration(elapsed)), |left| format!("{} left", duration(left)));
    vec![
        Accent.repeated("█", filled),
        Faint.repeated("░", LENGTH - filled),
        Plain.of(format!(" {}%", (100.0 * share) as usize)),
        Faint.of(format!(" {time}  ")),
    ]
}
