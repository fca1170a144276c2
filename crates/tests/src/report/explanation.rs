//! Explains a failed case in lines of plain text, for the console, JUnit, piglit's log and bug reports.

use clarith_arith::{Type, Value, float};
use clarith_text::{counted, grouped};

use super::case::CaseResult;
use super::diagnosis::{Diagnosis, Pattern};
use super::evidence::{Evidence, WrongBuffer};

const LOG_LINES: usize = 24;

fn number(count: u64) -> String {
    if count < 10_000 { count.to_string() } else { grouped(&count.to_string(), 3) }
}

impl CaseResult {
    /// Everything that is known of the case. The text is not yet safe for a terminal.
    pub fn explanation(&self) -> String {
        let evidence = &self.evidence;
        let mut lines = Vec::from_iter(evidence.program().map(|program| program.text.clone()));
        lines.extend(evidence.mistakes().iter().map(ToString::to_string));
        lines.extend(
            self.message.clone().filter(|message| evidence.mistakes().first().is_none_or(|it| it.message != *message)),
        );
        if evidence.is_strict_only() {
            lines.push("Only the strict rules fail this case: it passes with --compare piglit.".into());
        }
        // A random program's message already gives its values, and a traced element's inputs are named below.
        let is_traced = evidence.analysis().is_none()
            && evidence.buffers().first().is_some_and(|it| it.total > 1 && it.origin.is_some());
        lines.extend(evidence.value_lines().into_iter().filter(|_| evidence.program().is_none() && !is_traced));
        for buffer in evidence.buffers() {
            lines.extend(buffer.lines().into_iter().filter(|_| buffer.total > 1));
            lines.extend(buffer.remarks().map(|remark| format!("  {remark}")));
        }
        lines.extend(self.accuracy.iter().flat_map(|accuracy| accuracy.lines()));
        lines.extend(self.fault_line.iter().map(ToString::to_string));
        lines.extend(evidence.diagnosis().into_iter().flat_map(Diagnosis::lines));
        let example = evidence.example().filter(|_| *self.suite == *Self::CHECK_SUITE);
        lines.extend(example.map(|example| format!("For --operands: {}", example.operands_line())));
        lines.extend(self.notes.iter().map(|note| format!("note: {note}")));
        for (title, log) in [("build log", &evidence.build_log), ("output", &evidence.output)] {
            let log: Vec<_> = log.iter().flat_map(|log| log.trim_end().lines()).collect();
            lines.extend((!log.is_empty()).then(|| format!("{title}:")));
            lines.extend(log.iter().take(LOG_LINES).map(|line| format!("  {line}")));
            lines.extend(
                (log.len() > LOG_LINES)
                    .then(|| format!("  ({} more in the JSON report)", counted(log.len() - LOG_LINES, "line"))),
            );
        }
        lines.join("\n")
    }
}

impl Evidence {
    fn value_lines(&self) -> Vec<String> {
        let Some(example) = self.example() else {
            return Vec::new();
        };
        // A point has a line for each coordinate.
        let rows_of = |name: &str, value: &Value, carry: Option<bool>| {
            let carry = carry.map_or_else(String::new, |carry| format!(", carry {}", u8::from(carry)));
            let names = [name.to_owned()].into_iter().chain(std::iter::repeat(String::new()));
            Vec::from_iter(names.zip(value.parts().into_iter().map(|part| format!("{part}{carry}"))))
        };
        let facts = [
            ("operation", self.analysis().map(ToString::to_string)),
            ("shape", example.shape.clone()),
            ("result", example.result.clone()),
        ];
        let mut rows = Vec::from_iter(facts.into_iter().filter_map(|(name, fact)| Some((name.to_owned(), fact?))));
        rows.extend(example.operands.iter().flat_map(|operand| rows_of(&operand.name, &operand.value, None)));
        rows.extend(rows_of("expected", &example.expected, example.carry.map(|it| it.expected)));
        if let Some(actual) = &example.actual {
            rows.extend(rows_of("actual", actual, example.carry.map(|it| it.actual)));
            rows.extend(difference(&example.expected, actual).map(|difference| (String::new(), difference)));
        }
        let width = rows.iter().map(|(name, _)| name.len()).max().unwrap_or(0);
        rows.iter().map(|(name, value)| format!("{name:width$}  {value}")).collect()
    }
}

/// Carets under a big number's wrong digits, or a float's distance.
fn difference(expected: &Value, actual: &Value) -> Option<String> {
    let (ty, words) = (expected.ty, [expected.word(), actual.word()]);
    if matches!(ty, Type::Big(_)) && expected != actual {
        let (wanted, got) = (expected.to_string(), actual.to_string());
        let marks: String =
            wanted.chars().zip(got.chars()).map(|(wanted, got)| if wanted == got { ' ' } else { '^' }).collect();
        return Some(marks.trim_end().into());
    }
    let is_finite = ty.is_float() && words.iter().all(|&bits| float::widen(ty, bits).is_finite());
    is_finite.then(|| format!("{} apart", counted(float::ulps_apart(ty, words[0], words[1]), "ulp")))
}

impl WrongBuffer {
    /// Where the wrong components lie, and where the first came from.
    pub fn remarks(&self) -> impl Iterator<Item = String> {
        self.layout.iter().cloned().chain(self.origin.iter().map(ToString::to_string))
    }

    fn lines(&self) -> Vec<String> {
        let wrong = self.elements.iter().filter(|element| element.wrong).take(4);
        let rows = wrong.map(|element| match element.unwritten {
            true => format!("  [{}] expected {}, never written", element.index, element.expected),
            false => format!("  [{}] expected {}, got {}", element.index, element.expected, element.actual),
        });
        [format!("argument {}: {} of {} values are wrong", self.argument, self.wrong, self.total)]
            .into_iter()
            .chain(rows)
            .collect()
    }
}

impl Pattern {
    /// The name that it shares with the same fault at other limbs or bits.
    pub fn kind(&self) -> &str {
        self.kind.as_ref().unwrap_or(&self.name)
    }

    /// Whether random testing would have found it.
    pub fn rarity(&self) -> Option<String> {
        const MIN_TRIED: u64 = 100;
        self.uniform.filter(|it| it.hits > 0 || it.tried >= MIN_TRIED).map(|uniform| match uniform.hits {
            0 => format!("uniform operands miss it: 0 in {} tried", number(uniform.tried)),
            hits => format!("uniform operands hit it: {} in {} tried", number(hits), number(uniform.tried)),
        })
    }
}

impl Diagnosis {
    fn lines(&self) -> Vec<String> {
        let mut lines = Vec::new();
        for pattern in &self.patterns {
            let rarity = pattern.rarity().map_or_else(String::new, |rarity| format!("; {rarity}"));
            lines.push(format!("{} ({} wrong{rarity})", pattern.name, number(pattern.count)));
            lines.push(format!("  {}", pattern.explanation));
            lines.push(format!("  {}", pattern.example));
        }
        lines.extend(self.reruns.iter().map(ToString::to_string));
        lines.extend(self.observations.iter().cloned());
        lines.push(self.verdict.clone());
        lines
    }
}
