//! The table that says which toolkits have each failure, for a run with several.

use std::collections::BTreeMap;

use clarith_tests::report::{Report, RerunResult, RerunSetting, Status};
use clarith_text::printable_line;

use crate::output;

/// Empty unless there are several toolkits and something failed.
pub fn table(report: &Report) -> String {
    let devices = Vec::from_iter(report.devices.iter().filter(|device| device.toolkit.is_some()));
    let mut rows = BTreeMap::new();
    for case in report.cases.iter().filter(|case| case.status.is_bad() && devices.len() > 1) {
        let name = case.evidence.program().map_or(&*case.id, |program| &program.text);
        // Fuzzing gives each toolkit programs of its own, so only a rerun says what another makes of one.
        let cell = |label| {
            let own =
                report.cases.iter().find(|other| other.id == case.id && other.device == label).map(|it| it.status);
            let reruns = case.evidence.diagnosis().into_iter().flat_map(|it| &it.reruns);
            let rerun = reruns
                .filter(|it| it.setting == RerunSetting::OtherToolkit { device: label.clone() })
                .find_map(|it| match it.result {
                    RerunResult::Right => Some(Status::Pass),
                    RerunResult::Wrong => Some(case.status),
                    RerunResult::DidNotRun => None,
                });
            own.or(rerun).map_or("-", Status::name).to_owned()
        };
        rows.entry(&case.id).or_insert_with(|| {
            Vec::from_iter(devices.iter().map(|device| cell(device.label.clone())).chain([printable_line(name)]))
        });
    }
    if rows.is_empty() {
        return String::new();
    }
    let versions = Vec::from_iter(devices.iter().flat_map(|device| &device.toolkit).map(|toolkit| &toolkit.version));
    let heading = |(at, version): (usize, &&String)| match versions.iter().filter(|other| *other == version).count() {
        1 => printable_line(version),
        _ => printable_line(&devices[at].label),
    };
    let headings = Vec::from_iter(versions.iter().enumerate().map(heading).chain([String::new()]));
    format!("\nBy toolkit\n{}", output::table(&Vec::from_iter([headings].into_iter().chain(rows.into_values())), 2))
}
