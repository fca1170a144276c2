//! The form for a check. It has every flag, and shows a few of them at a time.

use clarith_tests::check::CheckKeys;
use clarith_tests::options::RawFlags;

use super::form::{Form, MORE};
use super::form_field::FormField;
use super::forms::path;
use crate::message::Effect;
use crate::model::Model;
use crate::tree_items::UserChecks;
use crate::view::{AppRequest, Context, Destination};

const FILES: &str = "files";
const SAVE: &str = "save";

const ALWAYS_SHOWN: [&str; 3] = ["as", "call", "type"];

/// The flags in each section. Any flag that is not listed goes in the last.
const SECTIONS: [(&str, &[&str]); 5] = [
    ("field", &["modulus", "montgomery", "exact", "unreduced", "inputs-below", "result-below"]),
    ("limbs", &["limbs", "order", "radix", "slack", "result-slack"]),
    ("curve", &["curve", "coordinates", "incomplete"]),
    ("range", &["where", "ulps", "atol", "rtol", "against", "count", "exhaustive", "effort", "operands"]),
    ("other", &[]),
];

pub fn form(model: &Model) -> Form {
    let mut last = model.last_check.clone();
    let files = FormField::text(
        FILES,
        &last.take(FILES).unwrap_or_default(),
        "Your OpenCL C or CUDA, joined in order. Quote a path that has spaces.",
    );
    let help = "Optional. A file of checks to add it to, such as checks.toml, which is then opened.";
    let save = FormField::text(SAVE, &last.take(SAVE).unwrap_or_default(), help);
    let sections = [""].into_iter().chain(SECTIONS.map(|(name, _)| name)).map(String::from).collect();
    let more = FormField::choice(MORE, sections, "Which further flags to show");

    let (first, mut further): (Vec<_>, Vec<_>) =
        FormField::of_flags::<CheckKeys>(&last).into_iter().partition(|it| ALWAYS_SHOWN.contains(&&*it.key));
    for field in &mut further {
        let named = SECTIONS.iter().find(|(_, keys)| keys.contains(&&*field.key));
        field.section = named.or(SECTIONS.last()).map(|(name, _)| *name);
    }
    let fields = [files].into_iter().chain(first).chain([save, more]).chain(further);
    Form::new("Check your function", fields.collect(), submit)
}

fn submit(answers: RawFlags, cx: &mut Context) -> Result<(), String> {
    let has = |key: &str| answers.0.contains_key(key);
    if !(has(FILES) && has("call") && (has("as") || has("against"))) {
        return Err("A check needs its files, what it computes (as), and the call. Tab moves between them.".into());
    }
    let mut flags = answers.clone();
    let files = shlex::split(&flags.take(FILES).unwrap_or_default()).ok_or("files: a quote is not closed.")?;
    let files = files.into_iter().map(|file| path(Some(file))).collect::<Result<_, _>>()?;
    let save = flags.take(SAVE).map(|file| path(Some(file))).transpose()?;
    flags.parse_form::<CheckKeys>()?;
    cx.model.last_check = answers;
    match save {
        Some(list) => {
            cx.effect(Effect::SaveCheck { list, files, flags });
        }
        None => cx.model.run_checks(UserChecks::Typed { files, flags }),
    }
    cx.request(AppRequest::GoTo(Destination::Opened));
    Ok(())
}
