//! The text for a case that did not go as expected. A failure that repeats an earlier one gets a single line.

use std::collections::HashMap;

use clarith_tests::report::{CaseResult, Finding, Outcome, Status, WrongResults};
use clarith_text::{printable, printable_line};

use crate::output::{BAD, DOUBTFUL, HEADING, Painter};

pub struct CasePrinter {
    painter: Painter,
    names_devices: bool,
    /// For each cause, the case under which it was explained. One bug usually shows in many shapes and types.
    explained: HashMap<String, String>,
}

impl CasePrinter {
    pub fn new(painter: Painter, devices: usize) -> Self {
        Self { painter, names_devices: devices > 1, explained: HashMap::new() }
    }

    /// The text is empty for a case that went as expected.
    pub fn case(&mut self, case: &CaseResult) -> String {
        let (label, style) = match case.outcome {
            Some(Outcome::Flake) => ("FLAKE".into(), DOUBTFUL),
            Some(Outcome::UnexpectedPass) => (format!("UNEXPECTED {}", case.status.name().to_uppercase()), BAD),
            None if case.status.is_bad() => (case.status.name().to_uppercase(), BAD),
            _ => return String::new(),
        };
        let device = if self.names_devices { format!(" on {}", case.device) } else { String::new() };
        let backend = case.backend.map_or_else(String::new, |backend| format!(" [{backend}]"));
        let title = printable_line(&format!("{}{device}{backend}", shown_name(case)));
        let heading = format!("{} {}", self.painter.paint(style, label), self.painter.paint(HEADING, title));
        let body = match (case.outcome, self.repeats(case)) {
            (Some(Outcome::UnexpectedPass), _) => "This is better than the baseline says: update its row.".into(),
            (_, Some(earlier)) if case.evidence.program().is_some() => {
                let opening = String::from_iter(case.explanation().split_inclusive('\n').take(2));
                format!("{opening}It seems to have the cause of {earlier}.")
            }
            (_, Some(earlier)) => {
                let opening = case.message.as_deref().and_then(|it| it.lines().next()).unwrap_or_default();
                return format!("{heading}: {}\n", printable_line(&format!("{opening}; as in {earlier}")));
            }
            _ => case.explanation(),
        };
        let body: String = printable(&body).lines().map(|line| format!("    {line}\n")).collect();
        format!("{heading}\n{body}\n")
    }

    /// The name of an earlier case, if this one has nothing to add.
    fn repeats(&mut self, case: &CaseResult) -> Option<String> {
        let causes = match &case.evidence.finding {
            Finding::Results(results) => {
                // A driver's fault may show at many types, but each of a user's functions has faults of its own.
                let function = if case.sources.is_empty() { "" } else { function_and_shape(case).0 };
                let line = case.fault_line.as_ref().map(|it| format!("{}:{}", it.file, it.line));
                causes_of(results).chain(line).map(|cause| format!("{} {function} {cause}", case.device)).collect()
            }
            Finding::Program(program) => return program.like.as_ref().map(ToString::to_string),
            _ if case.status == Status::Error => vec![case.explanation()],
            _ => return None,
        };
        let name = shown_name(case);
        let first_case = |cause| self.explained.entry(cause).or_insert_with(|| name.clone()).clone();
        let earlier: Vec<_> = causes.into_iter().map(first_case).collect();
        earlier.first().filter(|_| !earlier.contains(&name)).cloned()
    }
}

/// Splits a generated case's name, such as `mod char scalar`, before its last word.
pub fn function_and_shape(case: &CaseResult) -> (&str, &str) {
    case.name.rsplit_once(' ').unwrap_or((&case.name, ""))
}

/// An id has no commas, for the sake of baselines. A formula reads better with them.
pub fn shown_name(case: &CaseResult) -> String {
    if case.is_generated() { format!("{}@{}", case.suite, case.name) } else { case.id.to_string() }
}

/// Each pattern of a failure, without regard to its type, its shape or its limbs.
pub fn causes_of(WrongResults { analysis, .. }: &WrongResults) -> impl Iterator<Item = String> {
    analysis.diagnosis.patterns.iter().map(|pattern| format!("{}: {}", analysis.operation, pattern.kind()))
}
