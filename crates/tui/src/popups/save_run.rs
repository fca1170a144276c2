//! Asking where to write the last run, and whether a file that is there may be changed.

use std::path::PathBuf;

use clarith_text::counted;

use super::form::Form;
use super::form_field::FormField;
use super::forms::path;
use crate::file_names::typed_path;
use crate::message::{Effect, ReportFiles};
use crate::model::Model;

pub fn form(model: &Model) -> Form {
    // A saved file runs again alone, so the last run may be only a part of what the screen shows.
    let cases = model.last_report.as_ref().map_or(&[][..], |report| &report.cases);
    let own = model.results.failures().filter(|cell_id| model.results.columns[cell_id.column].report.is_none()).count();
    let help = match own.saturating_sub(cases.iter().filter(|it| it.is_unexpected()).count()) {
        0 => "The JSON that `clarith run` writes, and the lab opens.".into(),
        others => format!(
            "The last run had only {}, and leaves out {} on the screen. To write everything, first run it all with r.",
            counted(cases.len(), "case"),
            counted(others, "failure")
        ),
    };
    let fields = vec![
        FormField::path("report", "clarith-report.json", &help),
        FormField::path(
            "baseline",
            "",
            "Optional. A file that expects this run's failures, for --baseline or the options.",
        ),
    ];
    Form::new("Write the last run's report", fields, |mut answers, cx| {
        let Some(run) = cx.model.last_report.clone() else { return Ok(()) };
        let baseline = answers.take("baseline").map(|text| typed_path(&text));
        let wants_report = answers.0.contains_key("report") || baseline.is_none();
        let report = wants_report.then(|| path(&mut answers, "report")).transpose()?;
        cx.effect(Effect::SaveRun(ReportFiles { run, report, baseline, is_confirmed: false }));
        Ok(())
    })
}

pub fn confirm(files: ReportFiles, existing: &[PathBuf]) -> Form {
    let status = |file: &PathBuf| match Some(file) == files.baseline.as_ref() {
        true => format!("{} gets new rows for the cases that ran", file.display()),
        false => format!("{} holds an earlier report, which would be lost", file.display()),
    };
    let help = Vec::from_iter(existing.iter().map(status)).join(", and ");
    let field = FormField::choice("replace", vec!["no".into(), "yes".into()], &help);
    Form::new("That file exists", vec![field], move |mut answers, cx| {
        if answers.take("replace").is_some() {
            cx.effect(Effect::SaveRun(ReportFiles { is_confirmed: true, ..files.clone() }));
        }
        Ok(())
    })
}
