//! A run on the simulator, line by line, which the lab steps through.

use std::collections::HashMap;

use clarith_ptx::recording::{ActionAt, ActionKind, Recorder};
use serde::{Deserialize, Serialize};

use super::coverage::FaultLine;
use super::diagnosis::SourceLine;

/// A report keeps this many steps around the one that is blamed.
const STEPS_KEPT: usize = 1000;
/// A line that runs more instructions than this at once lists only the first.
const INSTRUCTIONS_KEPT: usize = 200;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Recording {
    /// In a whole kernel, as in `thread 3 of block 0`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub thread: Option<String>,
    pub steps: Vec<RecordedStep>,
    /// The instructions that steps ran, one on each line. The turns of a loop share theirs.
    pub ptx: Vec<String>,
    /// The step to look at first.
    pub start: usize,
    /// How many steps came before those that were kept.
    pub skipped: usize,
    /// The run went on after them.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_cut: bool,
    /// How the run differs from the device's, or why it stopped.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub caveat: Option<String>,
}

/// The consecutive instructions that a run executed for one line of the source.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RecordedStep {
    #[serde(flatten)]
    pub line: SourceLine,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub values: Vec<RecordedValue>,
    /// An index into [`Recording::ptx`].
    pub ptx: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RecordedValue {
    /// As in `0xffffffff + 1 = 0`.
    pub text: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mark: Option<ValueMark>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error: Option<RoundingError>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ValueMark {
    Carry,
    Borrow,
    /// One side of a race.
    Race,
    /// The write of the first wrong element.
    Wrong,
}

/// How far a float is from what it would be if no step had rounded.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RoundingError {
    /// The greatest `double` stands for an error without bound.
    pub relative: f64,
    pub unrounded: String,
}

impl RecordedStep {
    pub fn has(&self, mark: ValueMark) -> bool {
        self.values.iter().any(|value| value.mark == Some(mark))
    }

    fn greatest_error(&self) -> f64 {
        self.values.iter().filter_map(|value| Some(value.error.as_ref()?.relative)).fold(0.0, f64::max)
    }
}

impl Recording {
    /// `ptx` is the text of the recorder's module. `errors` are those of its floats, and `marked` is the access that is blamed.
    pub(crate) fn new(
        recorder: &Recorder,
        ptx: &str,
        mut errors: HashMap<ActionAt, RoundingError>,
        marked: Option<(ActionAt, ValueMark)>,
    ) -> Self {
        let (lines, mut listings) = (Vec::from_iter(ptx.lines()), HashMap::new());
        let mut recording = Self { is_cut: recorder.is_cut, ..Self::default() };
        for (at, visit) in recorder.visits.iter().enumerate() {
            let ptx = *listings.entry(&visit.ptx_lines).or_insert_with(|| {
                let texts = visit.ptx_lines.iter().filter_map(|&line| lines.get((line as usize).wrapping_sub(1)));
                let texts = texts.take(INSTRUCTIONS_KEPT).map(|text| Vec::from_iter(text.split_whitespace()).join(" "));
                recording.ptx.push(Vec::from_iter(texts).join("\n"));
                recording.ptx.len() - 1
            });
            let all = visit.actions.iter().enumerate();
            let mut actions = Vec::from_iter(
                all.clone().filter(|(_, it)| !matches!(it.kind, ActionKind::Indexing | ActionKind::Copy)),
            );
            if actions.is_empty() {
                actions.extend(all.clone().rfind(|(_, it)| it.kind == ActionKind::Copy));
            }
            let values = actions.into_iter().map(|(index, action)| RecordedValue {
                text: action.text.clone(),
                error: errors.remove(&(at, index)),
                mark: match action.kind {
                    ActionKind::Carry => Some(ValueMark::Carry),
                    ActionKind::Borrow => Some(ValueMark::Borrow),
                    _ => marked.filter(|(place, _)| *place == (at, index)).map(|(_, mark)| mark),
                },
            });
            recording.steps.push(RecordedStep { line: (&visit.place).into(), values: values.collect(), ptx });
        }
        recording
    }

    /// Keeps the steps in files that `has_source`. Of those that made no value, only one that is blamed stays.
    pub(crate) fn keep_steps(&mut self, has_source: impl Fn(&str) -> bool) {
        let is_kept = |(at, step): (usize, &RecordedStep)| {
            has_source(&step.line.file) && ((at == self.start && at > 0) || !step.values.is_empty())
        };
        let kept = Vec::from_iter(self.steps.iter().enumerate().map(is_kept));
        self.start = kept.iter().take(self.start).filter(|&&is_kept| is_kept).count();
        let mut kept = kept.into_iter();
        self.steps.retain(|_| kept.next() == Some(true));
    }

    /// Starts at the most telling step on one of the `blamed` lines, and keeps only the steps around that one.
    pub(crate) fn focus(&mut self, blamed: &[SourceLine], fault: Option<&FaultLine>) {
        let on = |line: &SourceLine| Vec::from_iter((0..self.steps.len()).filter(|&at| self.steps[at].line == *line));
        let visits = blamed.iter().map(on).find(|visits| !visits.is_empty()).unwrap_or_default();
        let wraps = |at: &usize| self.steps[*at].has(ValueMark::Carry) || self.steps[*at].has(ValueMark::Borrow);
        // An optimiser may have done away with a loop's first turns, so the uses are counted from the last.
        let same_use = fault.and_then(|it| visits.iter().rev().nth(it.later_uses?).copied());
        let error = |at: &usize| self.steps[*at].greatest_error();
        let worst = visits.iter().rev().copied().max_by(|left, right| error(left).total_cmp(&error(right)));
        let marked = self.steps.iter().position(|step| step.has(ValueMark::Race) || step.has(ValueMark::Wrong));
        let wrapping = same_use.into_iter().chain(visits.iter().copied()).find(wraps).filter(|_| fault.is_some());
        let start = marked.or(wrapping).or(worst).unwrap_or(self.start);

        self.skipped = start.saturating_sub(STEPS_KEPT / 2).min(self.steps.len().saturating_sub(STEPS_KEPT));
        self.is_cut |= self.steps.len() > self.skipped + STEPS_KEPT;
        self.steps = self.steps.drain(..).skip(self.skipped).take(STEPS_KEPT).collect();
        self.start = start - self.skipped;
        let (all, mut kept) = (std::mem::take(&mut self.ptx), HashMap::new());
        for step in &mut self.steps {
            step.ptx = *kept.entry(step.ptx).or_insert_with_key(|&old| {
                self.ptx.push(all[old].clone());
                self.ptx.len() - 1
            });
        }
    }
}
