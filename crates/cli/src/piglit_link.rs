//! When it is started through a link named `cl-program-tester`, clarith stands in for piglit's runner, with that
//! runner's flags, output and exit codes.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::Path;
use std::time::Duration;
use std::{env, io};

use anyhow::{Context as _, anyhow, ensure};
use clarith_core::device::{Device, version_number};
use clarith_core::inventory::Inventory;
use clarith_lang::Language;
use clarith_tests::compare::Compare;
use clarith_tests::plan::{Job, Origin};
use clarith_tests::report::Report;
use clarith_tests::runner::{NEWEST_API, Run, RunOptions, Settings};
use clarith_tests::suite::{self, LoadError};

use crate::config::Config;
use crate::environment::Environment;
use crate::exit::Exit;
use crate::output;

pub const NAME: &str = "cl-program-tester";

/// Piglit's runner has no time limit, since the framework around it has one.
const NO_LIMIT: Duration = Duration::from_secs(365 * 24 * 60 * 60);

/// Exits with 1 only for `fail`.
pub fn run(arguments: &[OsString]) -> Exit {
    let (verdict, text) = match test(arguments) {
        Ok(report) => (report.piglit_verdict(), report.to_piglit()),
        Err(error) => {
            output::error(&error);
            let verdict = verdict_on(&error);
            (verdict, format!("PIGLIT: {{\"result\": \"{verdict}\" }}\n"))
        }
    };
    if output::print(&text).is_ok() && verdict != "fail" { Exit::Success } else { Exit::Failed }
}

/// Piglit's runner answers bad input with `warn`, which counts as a success. But a file that we
/// cannot read may well be one that it would have run.
fn verdict_on(error: &anyhow::Error) -> &'static str {
    match error.downcast_ref::<LoadError>() {
        Some(LoadError::File(error)) if error.cause.kind() == io::ErrorKind::NotFound => "warn",
        Some(_) => "fail",
        None => "warn",
    }
}

fn test(arguments: &[OsString]) -> anyhow::Result<Report> {
    // Every `-word` takes the word after it, known or not.
    let (mut flags, mut file, mut words) = (HashMap::new(), None, arguments.iter());
    while let Some(word) = words.next() {
        match word.to_str().and_then(|word| word.strip_prefix('-')) {
            Some(flag) => drop(flags.entry(flag).or_insert(words.next())),
            None => drop(file.get_or_insert(Path::new(word))),
        }
    }
    let flag = |name: &str| flags.get(name).copied().flatten().cloned();
    let setting = |name: &str| {
        flag(name)
            .or(env::var_os(format!("PIGLIT_CL_{}", name.to_uppercase())))
            .map(|it| it.to_string_lossy().into_owned())
    };
    let file = file.with_context(|| {
        format!("usage: {NAME} [-platform P] [-device D] [-version X.Y] [-config FILE.program_test] FILE")
    })?;
    ensure!(
        suite::is_suite_file(file) || file.extension().is_some_and(|it| it == "bin"),
        "{} is not a .cl, .program_test or .bin file",
        file.display()
    );
    let id = file.file_stem().unwrap_or_default().to_string_lossy();
    let suite = flag("config")
        .map_or_else(|| suite::load(file, &id), |it| suite::load_with_description(file, it.as_ref(), &id))?;

    let version = setting("version");
    ensure!(
        version.as_ref().is_none_or(|it| it.parse::<f32>().is_ok() && it.contains('.')),
        "-version takes a number such as 1.2"
    );
    let newest_api = version.map_or(NEWEST_API, |version| version_number(&version));
    if newest_api > NEWEST_API {
        return Ok(Report::default());
    }
    let run = RunOptions {
        compare: Compare::Piglit,
        jobs: 1,
        timeout: NO_LIMIT,
        build_timeout: NO_LIMIT,
        ..RunOptions::default()
    };
    let mut environment = Environment::new(Config { run, ..Config::default() })?;
    // Nothing here could say that a binary came from a cache, or turn that off.
    environment.pool.cache = None;
    let run = Run {
        pool: environment.pool.clone(),
        devices: devices(&environment.inventory(Language::OpenCl), setting("platform"), setting("device"))?,
        present: Vec::new(),
        jobs: vec![Job::whole(Origin::Suite(suite.into()))],
        settings: Settings { investigates: false, newest_api, ..environment.settings() },
    };
    Ok(run.execute(drop)?)
}

/// Names are case-sensitive prefixes, and the first hit wins.
fn devices(inventory: &Inventory, platform: Option<String>, device: Option<String>) -> anyhow::Result<Vec<Device>> {
    inventory.default_device(Language::OpenCl)?;
    let mut devices: Vec<Device> = match platform {
        Some(prefix) => {
            let found = inventory.platforms.iter().find(|platform| platform.name.starts_with(&prefix));
            found.ok_or_else(|| anyhow!("no platform's name starts with `{prefix}`"))?.devices.clone()
        }
        None => inventory.usual_for(Language::OpenCl).cloned().collect(),
    };
    if let Some(prefix) = device {
        let found = devices.into_iter().find(|device| device.name.starts_with(&prefix));
        devices = vec![found.ok_or_else(|| anyhow!("no device's name starts with `{prefix}`"))?];
    }
    Ok(devices)
}
