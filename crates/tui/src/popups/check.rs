//! The form for a check. Its first page has what most checks need, and `more` shows the other flags, a few at a time.

use clarith_tests::check::CheckKeys;
use clarith_tests::options::{FormError, RawFlags};

use super::completion::{Completes, split_paths};
use super::form::{Form, MORE};
use super::form_field::FormField;
use crate::file_names::typed_path;
use crate::message::{Effect, Message};
use crate::model::Model;
use crate::view::{AppRequest, Context, Destination};

const FILES: &str = "files";
const SAVE: &str = "save";
const FIRST_PAGE: [&str; 10] = ["as", "call", "type", "ulps", "atol", "rtol", "where", "modulus", "limbs", "against"];

/// The flags in each section. Any flag that is not listed goes in the last.
const SECTIONS: [(&str, &[&str]); 5] = [
    ("field", &["montgomery", "exact", "unreduced", "inputs-below", "result-below"]),
    ("limbs", &["order", "radix", "slack", "result-slack"]),
    ("curve", &["curve", "coordinates", "incomplete"]),
    ("operands", &["count", "exhaustive", "effort", "operands"]),
    ("other", &[]),
];

pub fn form(model: &Model) -> Form {
    let mut last = model.last_check.clone();
    let help = "Your OpenCL C or CUDA, joined in order. Tab completes a path.";
    let mut files = FormField::text(FILES, &last.take(FILES).unwrap_or_default(), help);
    files.completes = Some(Completes::Paths);
    let help = "Optional. A file of checks to add it to, such as checks.toml, which is then opened.";
    let save = FormField::path(SAVE, &last.take(SAVE).unwrap_or_default(), help);
    let sections = [""].into_iter().chain(SECTIONS.map(|(name, _)| name)).map(String::from).collect();
    let more = FormField::choice(MORE, sections, "Which further flags to show");

    let place = |field: &FormField| FIRST_PAGE.iter().position(|key| *key == field.key);
    let (mut first, mut further): (Vec<_>, Vec<_>) =
        FormField::of_flags::<CheckKeys>(&last).into_iter().partition(|it| place(it).is_some());
    first.sort_by_key(place);
    for field in first.iter_mut().filter(|field| field.key == "call") {
        field.completes = Some(Completes::CallFrom(FILES));
        field.help += ". Tab fills it in, for each function of the files in turn.";
    }
    for field in &mut further {
        let named = SECTIONS.iter().find(|(_, keys)| keys.contains(&&*field.key));
        field.section = named.or(SECTIONS.last()).map(|(name, _)| *name);
    }
    let fields = [files].into_iter().chain(first).chain([save, more]).chain(further);
    Form::new("Check your function", fields.collect(), submit).awaiting(|message, cx| {
        let Message::CheckSetUp(outcome) = message else { return None };
        cx.requests.extend(outcome.is_ok().then_some(AppRequest::GoTo(Destination::Opened)));
        Some(outcome.clone().map(drop))
    })
}

fn submit(answers: RawFlags, cx: &mut Context) -> Result<(), FormError> {
    let has = |key: &str| answers.0.contains_key(key) || (key == "as" && answers.0.contains_key("against"));
    let needed = [
        (FILES, "Name the file that has your function."),
        ("as", "Say what the function computes, such as add or a * b + c."),
        ("call", "Say how it is called, such as r = f(a, b). Tab offers the files' functions."),
    ];
    if let Some((key, advice)) = needed.into_iter().find(|(key, _)| !has(key)) {
        return Err(FormError::at(key, advice));
    }
    let mut flags = answers.clone();
    let files =
        split_paths(&flags.take(FILES).unwrap_or_default()).ok_or(FormError::at(FILES, "A quote is not closed."))?;
    let list = flags.take(SAVE).map(|file| typed_path(&file));
    flags.parse_form::<CheckKeys>()?;
    cx.model.last_check = answers;
    cx.effect(Effect::SetUpCheck { list, files, flags });
    Ok(())
}
