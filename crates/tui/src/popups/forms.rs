//! Each form: its questions, and what is done with the answers.

use std::path::PathBuf;

use clarith_arith::Type;
use clarith_arith::expr::Formula;
use clarith_core::backend::Backend;
use clarith_core::emit::Limbs;
use clarith_tests::compare::Compare;
use clarith_tests::sweep::Check;
use clarith_text::quoted;
use strum::VariantNames;

use super::form::{Form, Question};
use crate::message::{Effect, Wanted};
use crate::model::Model;
use crate::view::{AnyView, Destination, Request};

const NO_OR_YES: [&str; 2] = ["no", "yes"];

/// As a shell would take it, where a terminal has quoted a dropped file or the user typed `~/`.
fn path(text: &str) -> Result<PathBuf, String> {
    let is_quoted = text.starts_with(['\'', '"']) || text.contains("\\ ");
    let text = shlex::split(text).filter(|_| is_quoted).map_or_else(|| text.into(), |words| words.join(" "));
    match text.strip_prefix("~/").zip(std::env::home_dir()) {
        Some((rest, home)) => Ok(home.join(rest)),
        None if text.is_empty() => Err("Name a file.".into()),
        None => Ok(text.into()),
    }
}

fn whole_number(label: &str, text: &str) -> Result<u64, String> {
    text.replace('_', "").parse().map_err(|_| format!("{label}: {} is not a whole number.", quoted(text)))
}

pub fn open_path() -> impl AnyView + use<> {
    let help = "A suite (.cl or .program_test), a folder of them, or a report saved as .json.";
    Form::new("Open", [Question::text("Path", "", help)], |[text], cx| {
        cx.model.load(Wanted::Paths(vec![path(text)?]));
        cx.request(Request::GoTo(Destination::Opened));
        Ok(())
    })
}

pub fn save_report() -> impl AnyView + use<> {
    let help = "The JSON that `clarith run` writes, and the lab opens. A file of that name is replaced.";
    Form::new("Write the last run's report", [Question::text("File", "clarith-report.json", help)], |[text], cx| {
        let file = path(text)?;
        cx.model.effects.extend(cx.model.last_report.clone().map(|report| Effect::SaveReport(file, report)));
        Ok(())
    })
}

pub fn append_case(formula: Formula, model: &Model) -> impl AnyView + use<> {
    let help = "The case expects the host's answer, and brings its own kernel. A new file is created.";
    Form::new("Append to a suite", [Question::text("File", &model.case_file, help)], move |[text], cx| {
        cx.effect(Effect::AppendCase(path(text)?, formula.clone()));
        cx.model.case_file = text.into();
        Ok(())
    })
}

pub fn options(model: &Model) -> impl AnyView + use<> {
    let (settings, extent) = (&model.settings, &model.extent);
    let comparisons = ["strict", "piglit"];
    let count = extent.count.map_or_else(String::new, |count| count.to_string());
    let questions = [
        Question::text("Build options", &settings.build.options, "For the OpenCL compiler, such as -cl-opt-disable."),
        Question::choice(
            "Back end",
            Backend::VARIANTS,
            &settings.build.backend.to_string(),
            "The path through the 256-bit library. Left and Right choose.",
        ),
        Question::choice(
            "Compare",
            &comparisons,
            comparisons[settings.compare as usize],
            "Strict also fails what piglit's own runner lets pass.",
        ),
        Question::text("Seed", &settings.seed.to_string(), "Sweeps and checks draw their operands from it."),
        Question::text(
            "Operands",
            &count,
            "How many to try in each case of a sweep or check. Leave it empty for the usual number.",
        ),
        Question::choice(
            "Exhaustive",
            &NO_OR_YES,
            NO_OR_YES[usize::from(extent.exhaustive)],
            "Try every tuple, where there are at most 2^32.",
        ),
    ];
    Form::new("Options", questions, |[options, backend, compare, seed, count, exhaustive], cx| {
        let (model, backend) = (&mut *cx.model, backend.parse::<Backend>()?);
        model
            .devices
            .chosen
            .iter()
            .try_for_each(|device| backend.resolve(device).map(drop))
            .map_err(|it| it.to_string())?;
        let seed = whole_number("Seed", seed)?;
        let count = (!count.is_empty()).then(|| whole_number("Operands", count)).transpose()?;
        if count == Some(0) {
            return Err("Operands: a sweep needs at least one.".into());
        }
        (model.settings.build.options, model.settings.build.backend, model.settings.seed) =
            (options.into(), backend, seed);
        model.settings.compare = if compare == "piglit" { Compare::Piglit } else { Compare::Strict };
        (model.extent.count, model.extent.exhaustive) = (count, exhaustive == "yes");
        model.load_generated();
        Ok(())
    })
}

pub fn check(model: &Model) -> impl AnyView + use<> {
    let last = model.check.as_ref();
    let text = |of: fn(&Check) -> Option<&String>| last.and_then(of).map_or("", String::as_str);
    let pick = |choices: [&'static str; 2], of: fn(&Check) -> bool| choices[usize::from(last.is_some_and(of))];
    let files = last.iter().flat_map(|check| &check.files).filter_map(|file| file.to_str());
    let (limbs, orders) = (["u32", "u64"], ["le", "be"]);
    let questions = [
        Question::text(
            "Files",
            &shlex::try_join(files).unwrap_or_default(),
            "Your OpenCL C, joined in order. Quote a path that has spaces.",
        ),
        Question::text(
            "Should compute",
            text(|it| Some(&it.formula)),
            "An operation such as mul, or an expression such as addmod(a, a, m).",
        ),
        Question::text(
            "Call",
            text(|it| Some(&it.call)),
            "OpenCL C that sets r from a, b, c and m: mul_asm(r, a, b), or r = my_hadd(a, b). A uint `carry` is checked if the call mentions it.",
        ),
        Question::choice(
            "Type",
            &Type::OPERANDS,
            &last.map_or(Type::U256, |it| it.ty).to_string(),
            "Of the operands. Left and Right choose.",
        ),
        Question::text(
            "Modulus",
            text(|it| it.modulus.as_ref()),
            "Optional. Fixes m and keeps the operands below it, as in secp256k1.p.",
        ),
        Question::text(
            "Where",
            text(|it| it.condition.as_ref()),
            "Optional. Only the operands that the function is meant for, as in a != 0.",
        ),
        Question::choice(
            "Limbs",
            &limbs,
            pick(limbs, |it| it.limbs.ty == Type::Ulong),
            "A u256 is a uint[8], or a ulong[4].",
        ),
        Question::choice(
            "Order",
            &orders,
            pick(orders, |it| it.limbs.big_endian),
            "The least significant limb first, or the most.",
        ),
        Question::choice(
            "Unreduced",
            &NO_OR_YES,
            pick(NO_OR_YES, |it| it.unreduced),
            "Accept any result that is right modulo m.",
        ),
        Question::choice(
            "Exact",
            &NO_OR_YES,
            pick(NO_OR_YES, |it| it.exact),
            "Work the formula out on unbounded integers, and reduce or wrap it once.",
        ),
        Question::choice(
            "Montgomery",
            &NO_OR_YES,
            pick(NO_OR_YES, |it| it.montgomery),
            "Operands and the result are held in Montgomery's form.",
        ),
    ];
    Form::new(
        "Check your function",
        questions,
        |[files, formula, call, ty, modulus, condition, limbs, order, unreduced, exact, montgomery], cx| {
            if [files, formula, call].contains(&"") {
                return Err(
                    "A check needs its files, what it should compute, and the call. Tab moves between them.".into()
                );
            }
            let files = shlex::split(files).ok_or("Files: a quote is not closed.")?;
            let optional = |text: &str| (!text.is_empty()).then(|| text.into());
            let files = files.iter().map(|file| path(file)).collect::<Result<_, _>>()?;
            cx.model.run_check(Check {
                limbs: Limbs { ty: if limbs == "u64" { Type::Ulong } else { Type::Uint }, big_endian: order == "be" },
                exact: exact == "yes",
                montgomery: montgomery == "yes",
                modulus: optional(modulus),
                unreduced: unreduced == "yes",
                condition: optional(condition),
                ..Check::new(files, formula, call, ty.parse()?)
            });
            cx.request(Request::GoTo(Destination::Opened));
            Ok(())
        },
    )
}
