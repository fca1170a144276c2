//! Asking where to write the last run, and whether a file that is there may be changed.

use std::path::PathBuf;

use super::form::Form;
use super::forms::path;
use super::question::Question;
use crate::message::{Effect, RunFiles};

pub fn form() -> Form {
    let questions = vec![
        Question::text("report", "clarith-report.json", "The JSON that `clarith run` writes, and the lab opens."),
        Question::text(
            "baseline",
            "",
            "Optional. A file that expects this run's failures, for --baseline or the options.",
        ),
    ];
    Form::new("Write the last run's report", questions, |mut answers, cx| {
        let Some(run) = cx.model.last_report.clone() else { return Ok(()) };
        let baseline = answers.take("baseline").map(|text| path(Some(text))).transpose()?;
        let wants_report = answers.0.contains_key("report") || baseline.is_none();
        let report = wants_report.then(|| path(answers.take("report"))).transpose()?;
        cx.effect(Effect::SaveRun(RunFiles { run, report, baseline, is_confirmed: false }));
        Ok(())
    })
}

pub fn confirm(files: RunFiles, existing: &[PathBuf]) -> Form {
    let status = |file: &PathBuf| match Some(file) == files.baseline.as_ref() {
        true => format!("{} gets new rows for the cases that ran", file.display()),
        false => format!("{} holds an earlier report, which would be lost", file.display()),
    };
    let help = Vec::from_iter(existing.iter().map(status)).join(", and ");
    let question = Question::choice("replace", vec!["no".into(), "yes".into()], &help);
    Form::new("That file exists", vec![question], move |mut answers, cx| {
        if answers.take("replace").is_some() {
            cx.effect(Effect::SaveRun(RunFiles { is_confirmed: true, ..files.clone() }));
        }
        Ok(())
    })
}
