//! Writes a report as JUnit XML, for CI systems to display.

use std::time::Duration;

use clarith_text::{printable, printable_line};
use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};

use super::case::{CaseResult, Outcome, Status};
use super::run::Report;

/// XML can hold neither control characters nor these two.
fn xml_text(text: &str) -> String {
    printable(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}

impl Report {
    /// One test suite for each device, and the cases' ids for names.
    pub fn to_junit(&self) -> String {
        let mut junit = quick_junit::Report::new("clarith");
        for device in &self.devices {
            let mut suite = TestSuite::new(xml_text(&device.label));
            suite.add_property(("driver", &*xml_text(&device.driver_version)));
            suite.add_property(("seed", &*self.options.seed.to_string()));
            suite.add_property(("partial", &*self.partial.to_string()));
            suite.add_test_cases(self.cases.iter().filter(|case| case.device == device.label).map(test_case));
            // CI systems take a suite without cases for one that did not run.
            if self.has_fuzzed() && suite.test_cases.is_empty() {
                suite.add_test_case(TestCase::new(CaseResult::FUZZ_SUITE, TestCaseStatus::success()));
            }
            junit.add_test_suite(suite);
        }
        // A CI system may read only this file, and the cases that did run may all have passed.
        if self.partial {
            let mut status = TestCaseStatus::non_success(NonSuccessKind::Error);
            status.set_message("the run was cut short or lacks shards, so some cases have no result");
            let mut suite = TestSuite::new("clarith");
            suite.add_test_case(TestCase::new("the run is complete", status));
            junit.add_test_suite(suite);
        }
        junit.to_string().expect("writing to memory") + "\n"
    }
}

/// The device and the suite's id, which stay the same when a file moves. Jenkins splits the name at its last dot.
fn class_name(case: &CaseResult) -> String {
    [&*case.device, case.suite_id()].map(|part| printable_line(part).replace('.', "_")).join(".")
}

fn test_case(case: &CaseResult) -> TestCase {
    let mut status = match (case.is_unexpected(), case.status) {
        (true, Status::Crash | Status::Timeout | Status::Error) => TestCaseStatus::non_success(NonSuccessKind::Error),
        (true, _) => TestCaseStatus::non_success(NonSuccessKind::Failure),
        (false, Status::Skip) => TestCaseStatus::skipped(),
        (false, _) => TestCaseStatus::success(),
    };
    let label = case.outcome.map_or(case.status.name(), Outcome::name);
    let message = case.message.as_deref().and_then(|message| message.lines().next()).unwrap_or(label);
    let details = xml_text(&case.explanation());
    status.set_type(label).set_message(xml_text(message)).set_description(&*details);
    let mut test = TestCase::new(xml_text(&printable_line(&case.id)), status);
    test.set_classname(xml_text(&class_name(case)))
        .set_time(Duration::try_from_secs_f64(case.seconds).unwrap_or_default());
    if case.outcome.is_some() && !case.is_unexpected() {
        test.set_system_out(format!("{label}\n{details}"));
    }
    test
}
