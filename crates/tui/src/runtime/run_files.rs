//! Writing a run's report and its baseline.

use std::error::Error;
use std::path::PathBuf;

use clarith_core::files::{self, OutputKind, Topic};
use clarith_tests::baseline;

use crate::message::{Message, ReportFiles};

const REPORT: OutputKind = OutputKind::Json(Topic::Run);

/// Writes neither file unless both may be written.
pub fn save(request: ReportFiles) -> Message {
    try_save(request).unwrap_or_else(|error| Message::Done(Err(error.to_string())))
}

fn try_save(request: ReportFiles) -> Result<Message, Box<dyn Error>> {
    let ReportFiles { run, report, baseline, is_confirmed } = &request;
    if baseline.is_some() && run.partial {
        return Err("Nothing was written: the run was cut short, so its baseline would lack failures.".into());
    }
    let outputs = [(report, REPORT), (baseline, OutputKind::Baseline)];
    let outputs = Vec::from_iter(outputs.into_iter().filter_map(|(file, kind)| Some((file.as_deref()?, kind))));
    files::check_outputs(outputs.iter().copied())?;
    let paths = Vec::from_iter(outputs.into_iter().map(|(file, _)| file));
    let existing = Vec::from_iter(paths.iter().filter(|file| files::would_replace(file)).map(PathBuf::from));
    if !existing.is_empty() && !is_confirmed {
        return Ok(Message::WouldReplace(request, existing));
    }
    report.iter().try_for_each(|file| files::write_output(file, REPORT, &run.to_json()))?;
    baseline.iter().try_for_each(|file| baseline::write(file, &run.cases))?;
    let names = Vec::from_iter(paths.iter().map(|file| file.display().to_string()));
    Ok(Message::Done(Ok(format!("Wrote {}", names.join(" and ")))))
}
