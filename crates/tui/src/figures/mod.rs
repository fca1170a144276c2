//! Numbers, failures and progress, laid out for reading. Several panels show each of these.

pub mod accuracy;
pub mod chart;
pub mod comparison;
mod division;
pub mod failure;
mod floats;
mod limbs;
pub mod map;
mod meanings;
mod program;
pub mod source;

use std::time::Duration;

use clarith_text::grouped;

use crate::model::{Mark, Tally};
use crate::ui::Role::{Accent, Bad, Doubt, Faint, Good, Plain};
use crate::ui::{Piece, Role, Row};

/// `9999`, `10_000`.
pub fn number(count: impl ToString) -> String {
    let digits = count.to_string();
    if digits.trim_start_matches('-').len() > 4 { grouped(&digits, 3) } else { digits }
}

/// `39 cases`.
pub fn cases(count: usize) -> String {
    format!("{} case{}", number(count), if count == 1 { "" } else { "s" })
}

impl Mark {
    pub fn role(self) -> Role {
        self.look().0
    }

    fn look(self) -> (Role, char, &'static str) {
        match self {
            Self::Passed => (Good, '✓', "passed"),
            Self::Failed => (Bad, '✗', "failed"),
            Self::Skipped => (Faint, '–', "skipped"),
            Self::Excused => (Doubt, '!', "excused"),
            Self::Waiting => (Accent, '○', "waiting"),
        }
    }

    /// The mark's glyph, then `text`.
    pub fn with(self, text: &str) -> Piece {
        self.role().of(format!("{} {text}", self.look().1))
    }
}

fn counts(tally: &Tally) -> impl Iterator<Item = (Mark, String)> {
    Mark::ALL.into_iter().filter(|&mark| tally.count(mark) > 0).map(|mark| (mark, number(tally.count(mark))))
}

/// `4 passed, 10 failed`.
pub fn tally_words(tally: &Tally) -> Row {
    let words = counts(tally).map(|(mark, count)| vec![mark.role().of(format!("{count} {}", mark.look().2))]);
    let no_passes = (tally.count(Mark::Passed) == 0).then(|| vec![Plain.of("0 passed")]);
    Vec::from_iter(no_passes.into_iter().chain(words)).join(&Plain.of(", "))
}

/// `✗ 10 ✓ 4`, with failures first in case there is no room for the rest.
pub fn tally_glyphs(tally: &Tally) -> Row {
    let mut counts: Vec<_> = counts(tally).collect();
    counts.sort_by_key(|(mark, _)| *mark != Mark::Failed);
    Vec::from_iter(counts.iter().map(|(mark, count)| vec![mark.with(count)])).join(&Plain.of(" "))
}

/// A bar, a percentage, and once there is enough to go by, the time left.
pub fn progress(share: f64, elapsed: Duration) -> Row {
    const LENGTH: usize = 12;
    let share = share.clamp(0.0, 1.0);
    let filled = (share * LENGTH as f64) as usize;
    let span =
        |seconds: f64| if seconds < 100.0 { format!("{seconds:.0} s") } else { format!("{:.0} min", seconds / 60.0) };
    let time = match elapsed.as_secs_f64() {
        seconds if seconds > 3.0 && share > 0.02 => format!("{} left", span(seconds / share - seconds)),
        seconds => span(seconds),
    };
    vec![
        Accent.repeated("█", filled),
        Faint.repeated("░", LENGTH - filled),
        Plain.of(format!(" {}%", (100.0 * share) as usize)),
        Faint.of(format!(" {time}  ")),
    ]
}
