//! The small forms. Each function gives one form's fields, and says what is done with the answers.

use std::path::PathBuf;

use clap::Args;
use clarith_arith::expr::{Formula, Scope};
use clarith_core::backend::Backend;
use clarith_core::build_options::BuildOptions;
use clarith_tests::compare::Compare;
use clarith_tests::fuzz::Campaign;
use clarith_tests::options::{FormError, RawFlags, ScopeOptions, values};
use clarith_tests::sweep::SweepOptions;

use super::form::Form;
use super::form_field::FormField;
use super::report_diff::ReportDiff;
use crate::file_names::{exists, typed_path};
use crate::history::HistoryEntry;
use crate::message::Effect;
use crate::model::{Model, RunTarget};
use crate::tree_items::TreeSource;
use crate::view::{AppRequest, Destination};

/// The path in the field with this `key`.
pub(super) fn path(answers: &mut RawFlags, key: &str) -> Result<PathBuf, FormError> {
    answers.take(key).map(|text| typed_path(&text)).ok_or(FormError::at(key, "Name a file."))
}

fn existing_path(answers: &mut RawFlags, key: &str) -> Result<PathBuf, FormError> {
    Some(path(answers, key)?).filter(|path| exists(path)).ok_or(FormError::at(key, "There is no such file or folder."))
}

pub fn open_path() -> Form {
    let help =
        "A suite (.cl, .cu, .ptx or .program_test), a folder of them, a file of checks (.toml), or a report (.json).";
    Form::new("Open", vec![FormField::path("path", "", help)], |mut answers, cx| {
        cx.model.open(vec![existing_path(&mut answers, "path")?]);
        cx.request(AppRequest::GoTo(Destination::Opened));
        Ok(())
    })
}

/// The fields start with the names of the reports that are open.
pub fn compare_reports(model: &Model) -> Form {
    let mut open = Vec::from_iter(model.results.columns.iter().filter_map(|column| column.report.as_deref()));
    open.dedup();
    let field = |at: usize, key, help| FormField::path(key, open.get(at).unwrap_or(&""), help);
    let fields = vec![field(0, "before", "The earlier report, as .json."), field(1, "after", "The later one.")];
    Form::new("Compare two reports", fields, |mut answers, cx| {
        let files = [existing_path(&mut answers, "before")?, existing_path(&mut answers, "after")?];
        cx.open(ReportDiff::of(files.clone()));
        cx.effect(Effect::Compare(files));
        Ok(())
    })
}

pub fn append_case(formula: Formula, model: &Model) -> Form {
    let help = "The case expects the host's answer, and brings its own kernel. A new file is created.";
    Form::new("Append to a suite", vec![FormField::path("file", &model.case_file, help)], move |mut answers, cx| {
        let file = path(&mut answers, "file")?;
        cx.model.case_file = file.display().to_string();
        cx.effect(Effect::AppendCase(file, formula.clone()));
        Ok(())
    })
}

pub fn fuzz() -> Form {
    Form::new(
        "Fuzz the compiler with random programs",
        FormField::of_flags::<Campaign>(&RawFlags::default()),
        |answers, cx| {
            let campaign = answers.parse_form::<Campaign>()?;
            cx.model.run(RunTarget::Fuzzing(campaign));
            cx.request(AppRequest::GoTo(Destination::Findings));
            Ok(())
        },
    )
}

pub fn sweep(model: &Model) -> Form {
    Form::new(
        "Sweep operations, a field or a curve",
        FormField::of_flags::<SweepOptions>(&model.last_sweep),
        |answers, cx| {
            let options = answers.parse_form::<SweepOptions>()?;
            options.sweeps(cx.model.settings.build.backend).map_err(|error| error.to_string())?;
            cx.model.last_sweep = answers.clone();
            cx.model.load(TreeSource::Sweep(
                cx.model.settings.build.backend,
                cx.model.case_flags().overridden_by(&answers),
            ));
            cx.request(AppRequest::GoTo(Destination::Opened));
            Ok(())
        },
    )
}

pub fn numbers(scope: &Scope, expression: &str) -> Form {
    let mut flags = HistoryEntry::new(scope, expression).flags();
    // A modulus or a curve implies its type, so the form starts without one.
    flags.take("type");
    let (expression, ty) = (expression.to_owned(), scope.ty);
    Form::new("Calculate with", FormField::of_flags::<ScopeOptions>(&flags), move |answers, cx| {
        let scope = answers.parse_form::<ScopeOptions>()?.scope()?;
        let scope = if answers.0.is_empty() { Scope::new(ty) } else { scope };
        cx.request(AppRequest::GoTo(Destination::Calculation(HistoryEntry::new(&scope, &expression))));
        Ok(())
    })
}

#[derive(Args)]
struct Options {
    /// Options to add to every build, such as -cl-opt-disable
    #[arg(long)]
    build_options: Option<BuildOptions>,

    /// The path through the kernel library
    #[arg(long, default_value = "auto", value_parser = values::backend())]
    backend: Backend,

    /// Strict also fails what piglit's own runner lets pass
    #[arg(long, default_value = "strict", value_parser = values::comparison())]
    compare: Compare,

    /// Sweeps, checks and fuzzing draw their operands from it
    #[arg(long, value_parser = values::whole_number)]
    seed: Option<u64>,

    /// Operands for each case of a sweep or a check, such as 10^6; empty for the usual number
    #[arg(long, value_parser = values::count)]
    count: Option<u64>,

    /// Try every tuple, where there are at most 2^32
    #[arg(long)]
    exhaustive: bool,

    /// A file of the failures to expect, as w writes it
    #[arg(long, value_name = "FILE")]
    baseline: Option<String>,
}

pub fn options(model: &Model) -> Form {
    let settings = &model.settings;
    let written = model.case_flags().overridden_by(&RawFlags::of_texts([
        ("build-options", Some(settings.build.options.to_string())),
        ("backend", Some(settings.build.backend.to_string())),
        ("compare", Some(settings.compare.to_string())),
        ("seed", Some(settings.seed.to_string())),
        ("baseline", model.baseline.as_ref().map(|file| file.display().to_string())),
    ]));
    Form::new("Options", FormField::of_flags::<Options>(&written), |answers, cx| {
        let (options, model): (Options, _) = (answers.parse_form()?, &mut *cx.model);
        for device in &model.devices.chosen {
            options.backend.resolve(device).map_err(|it| FormError::at("backend", it.to_string()))?;
        }
        let baseline = options.baseline.as_deref().map(typed_path);
        let before = (model.settings.build.clone(), model.case_flags());
        let is_judged_otherwise = model.settings.compare != options.compare;
        model.settings.build.options = options.build_options.unwrap_or_default();
        model.settings.build.backend = options.backend;
        model.settings.compare = options.compare;
        model.settings.seed = options.seed.unwrap_or(model.settings.seed);
        (model.case_options.count, model.case_options.exhaustive) = (options.count, options.exhaustive);
        if baseline.is_some() || model.baseline.is_some() {
            model.load(TreeSource::Baseline(baseline));
        }
        if is_judged_otherwise || before.0.options != model.settings.build.options {
            model.follow_options();
        }
        if before != (model.settings.build.clone(), model.case_flags()) {
            model.load_generated();
        }
        Ok(())
    })
}
