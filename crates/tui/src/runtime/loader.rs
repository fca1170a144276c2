//! Reads suites, sweeps, checks and reports for a [`TreeSource`], and decides where in the tree each belongs.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use clarith_arith::constants::constant_name;
use clarith_arith::{Type, ops};
use clarith_core::backend::Backend;
use clarith_core::build_options::BuildOptions;
use clarith_core::files;
use clarith_lang::Language;
use clarith_tests::expectations::Expectations;
use clarith_tests::options::CaseOptions;
use clarith_tests::plan::Origin;
use clarith_tests::report::Report;
use clarith_tests::suite::{self, Code, DEMONSTRATION, Unreadable};
use clarith_tests::sweep::{self, Sweep, SweepOptions};

use super::checks;
use super::watcher::files_to_watch;
use crate::tree_items::{LoadResult, TreeItem, TreeSource, headings};

/// The lab's `build_options` may name folders of headers.
pub fn load(request: TreeSource, build_options: &BuildOptions) -> LoadResult {
    let mut loaded = LoadResult::new(request.clone(), Vec::new());
    match &request {
        TreeSource::Embedded => {
            let mut names = Vec::from_iter(suite::embedded_names().into_iter().map(PathBuf::from));
            // The demonstration comes first, so that a newcomer sees it without scrolling.
            names.sort_by_key(|name| name != Path::new(DEMONSTRATION));
            // Running them all must not need nvcc.
            let suites = suite::find(&names)
                .into_iter()
                .filter(|it| !it.as_ref().is_ok_and(|it| it.language() == Language::Cuda));
            loaded.items.extend(suites.map(|it| suite_item(it, &[], false, build_options)));
            let headings = vec![headings::EMBEDDED.into(), DEMONSTRATION.into()];
            loaded.items[0] =
                TreeItem { headings: headings.clone(), label: "wrong kernels".into(), ..loaded.items[0].clone() };
            loaded.items.extend(
                sweep::demonstration().into_iter().map(|it| TreeItem::new(headings.clone(), it.name(), it.into())),
            );
        }
        TreeSource::Sweeps(backend, case_options) => load_sweeps(*backend, case_options, &mut loaded),
        TreeSource::Paths(paths) => load_paths(paths, build_options, &mut loaded),
        TreeSource::Suite { path, id, .. } => {
            let unreadable = |message| Unreadable { id: id.clone(), name: path.display().to_string(), message };
            let suite = suite::load(path, id).map_err(|error| unreadable(error.to_string()));
            loaded.items.push(suite_item(suite, &[], false, build_options));
        }
        TreeSource::Sweep(backend, flags) => {
            match flags
                .parse_form::<SweepOptions>()
                .map_err(|it| it.message)
                .and_then(|it| it.sweeps(*backend).map_err(|it| it.to_string()))
            {
                Ok(sweeps) => loaded.items.extend(sweeps.into_iter().map(sweep_item)),
                Err(problem) => loaded.problems.push(problem),
            }
        }
        TreeSource::Checks { all, opened, case_options, .. } => {
            checks::load(all, opened.as_ref(), case_options, build_options, &mut loaded)
        }
        TreeSource::Baseline(file) => match Expectations::read(file.as_slice(), &[], &[]) {
            Ok(expectations) => loaded.expectations = Some(expectations.into()),
            Err(error) => loaded.problems.push(error.to_string()),
        },
    }
    loaded
}

fn sweep_item(sweep: Sweep) -> TreeItem {
    let contract = &sweep.subject.spec.contract;
    let group = match (&contract.points, &contract.modulus) {
        (Some(points), _) => points.curve.name.into(),
        (_, Some(modulus)) => {
            format!("modulo {}", constant_name(modulus).map_or_else(|| format!("{modulus:#x}"), Into::into))
        }
        _ => sweep.subject.ty().to_string(),
    };
    TreeItem::new(vec![headings::SWEEPS.into(), group], sweep.subject.formula().name().into(), sweep.into())
}

fn load_sweeps(backend: Backend, case_options: &CaseOptions, loaded: &mut LoadResult) {
    let library = ops::all().filter(|it| it.is_in_library && it.ty.is_native() && !it.is_conversion());
    let library = library.map(|it| it.name.into());
    let library = Vec::from_iter(BTreeSet::<String>::from_iter(library));
    for (operations, types) in [(Vec::new(), Type::OPERANDS.into()), (library, Vec::new())] {
        let options = SweepOptions { operations, types, cases: case_options.clone(), ..SweepOptions::default() };
        match options.sweeps(backend) {
            Ok(sweeps) => loaded.items.extend(sweeps.into_iter().map(sweep_item)),
            Err(error) => loaded.problems.push(error.to_string()),
        }
    }
}

fn load_paths(paths: &[PathBuf], build_options: &BuildOptions, loaded: &mut LoadResult) {
    let is_report =
        |path: &&PathBuf| path.extension().is_some_and(|it| it.eq_ignore_ascii_case("json")) && !path.is_dir();
    let (reports, suites): (Vec<_>, Vec<_>) = paths.iter().partition(is_report);
    let mut names: Vec<PathBuf> = suites.into_iter().cloned().collect();
    for path in reports {
        match Report::read(path) {
            Ok(report) => loaded.reports.push((path.display().to_string(), report)),
            Err(error) => loaded.problems.push(error.to_string()),
        }
    }
    // The suite files that a report names are opened too, if they exist here, so that its cases can run again.
    let reported: BTreeSet<_> =
        loaded.reports.iter().flat_map(|(_, report)| &report.cases).map(|it| Path::new(&*it.suite)).collect();
    let named = names.clone();
    names.extend(reported.into_iter().filter(|path| suite::is_suite_file(path) && path.is_file()).map(Path::to_owned));
    for found in if names.is_empty() { Vec::new() } else { suite::find(&names) } {
        match found {
            Err(nothing) if !Path::new(&nothing.name).is_file() => loaded.problems.push(nothing.message),
            found => {
                let name = found.as_ref().map_or_else(|it| &it.name, |it| &it.name);
                let is_named = named.iter().any(|path| Path::new(name).starts_with(path));
                loaded.items.push(suite_item(found, &named, is_named, build_options));
            }
        }
    }
}

/// A file goes under the folder that it was found in, if that is among the `named` paths.
fn suite_item(suite: suite::Loaded, named: &[PathBuf], is_named: bool, build_options: &BuildOptions) -> TreeItem {
    let source = Origin::from(suite);
    let path = PathBuf::from(source.name());
    let files = match &source {
        Origin::Suite(suite) if suite.path.is_none() => {
            return TreeItem { is_named, ..TreeItem::new(vec![headings::EMBEDDED.into()], suite.name.clone(), source) };
        }
        Origin::Suite(suite) => {
            let program = if let Code::Source(code) = &suite.code { Some(PathBuf::from(&code.origin)) } else { None };
            let sources = Vec::from_iter([path.clone()].into_iter().chain(program));
            files_to_watch(&sources, &suite.inputs, &suite.build_options.then(build_options))
        }
        // What is wrong may be in its program or in one of its arrays.
        _ => files_to_watch(&[], &files::listing_inputs(|| suite::load(&path, source.id())).1, build_options),
    };
    let within = named.iter().find_map(|folder| Some((folder, path.parent()?.strip_prefix(folder).ok()?)));
    let folders = within
        .into_iter()
        .flat_map(|(folder, rest)| [folder.file_name().unwrap_or(folder.as_os_str())].into_iter().chain(rest));
    let folders = folders.map(|folder| format!("{}/", folder.to_string_lossy().trim_end_matches('/')));
    let headings = [headings::FILES.into()].into_iter().chain(folders).collect();
    let label = path.file_name().unwrap_or_default().to_string_lossy().into();

    TreeItem { files, is_named, ..TreeItem::new(headings, label, source) }
}
