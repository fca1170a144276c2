//! Writes a report as the `PIGLIT:` lines that piglit's framework and deqp-runner read.

use std::collections::HashMap;

use clarith_text::printable;

use super::case::{CaseResult, Status};
use super::run::Report;

/// Piglit's verdicts, from best to worst.
const VERDICTS: [&str; 4] = ["skip", "pass", "warn", "fail"];

fn rank(case: &CaseResult) -> usize {
    match case.status {
        Status::Skip => 0,
        Status::Pass => 1,
        Status::Error => 2,
        Status::Fail | Status::Crash | Status::Timeout => 3,
    }
}

/// Also escapes the characters that JSON allows but a terminal would act on.
fn json_string(text: &str) -> String {
    let escaped = |letter: char| match printable(&letter.to_string()).starts_with(letter) {
        true => letter.to_string(),
        false => format!("\\u{:04x}", u32::from(letter)),
    };
    serde_json::Value::from(text).to_string().chars().map(escaped).collect()
}

impl Report {
    /// The worst of all cases: `skip`, `pass`, `warn` or `fail`.
    pub fn piglit_verdict(&self) -> &'static str {
        let at_least = if self.partial { 3 } else { usize::from(self.has_fuzzed()) };
        VERDICTS[self.cases.iter().map(rank).fold(at_least, usize::max)]
    }

    /// A line for each subtest, with its worst verdict on any device, then the result. Subtests go
    /// by their names if there is one file, and by their ids if there are more.
    pub fn to_piglit(&self) -> String {
        let is_one_file = self.cases.iter().all(|case| case.suite == self.cases[0].suite);
        let mut text = String::new();
        for case in self.cases.iter().filter(|case| case.status != Status::Pass) {
            // Indented, so that nothing a kernel prints can pass for a verdict.
            let lines = format!("{} on {}: {}\n{}", case.id, case.device, case.status, case.explanation());
            text.extend(printable(&lines).lines().map(|line| format!("  {}\n", line.replace("PIGLIT:", "PIGLIT "))));
        }
        let subtests = || self.cases.iter().filter(|case| !(case.whole_file && is_one_file));
        let mut worst: HashMap<&str, usize> = HashMap::new();
        for case in subtests() {
            let known = worst.entry(&case.id).or_default();
            *known = rank(case).max(*known);
        }
        for case in subtests() {
            if let Some(rank) = worst.remove(&*case.id) {
                let name = json_string(if is_one_file { &case.name } else { &case.id });
                text += &format!("PIGLIT: {{\"subtest\": {{{name} : \"{}\"}}}}\n", VERDICTS[rank]);
            }
        }
        text + &format!("PIGLIT: {{\"result\": \"{}\" }}\n", self.piglit_verdict())
    }
}
