//! `clarith check`.

use std::collections::HashSet;
use std::path::PathBuf;

use anyhow::ensure;
use clap::Args;
use clarith_flags::check::{ChecksFile, NewCheck, RunKeys, is_checks_file, sweeps_in, sweeps_of};
use clarith_flags::{Setting, Written};
use clarith_tests::plan::Job;

use super::testing::Testing;
use crate::args::Setup;
use crate::environment::Environment;
use crate::exit::Exit;
use crate::output;

/// Test a function of your own on the operands that break such functions
#[derive(Args)]
#[command(
    about = "Test a function of your own on the operands that break such functions",
    after_help = "\
The default shapes are scalar, literal, narrowed, loop and unoptimised.

Examples:
  clarith check big.cl --as mul --call 'big_mul(r, a, b)'
  clarith check big.cuh --as add --limbs u64 --call 'carry = big_add(r, a, b)'
  clarith check half.cl --as hadd --type long --call 'r = my_hadd(a, b)'
  clarith check field.cl --as mulmod --modulus secp256k1.p --radix 26 --slack 4 --unreduced \\
      --call 'fe_mul((fe *)r, (fe *)a, (fe *)b)' --save checks.toml
  clarith check curve.cl --as point_add --curve bn254 --coordinates jacobian --call 'add(r, a, b)'
  clarith check checks.toml --junit results.xml"
)]
pub struct Check {
    /// OpenCL C or CUDA files, which are joined in order, with their folders on the include path; or files of checks, *.toml
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,

    #[command(flatten)]
    typed: Written,

    /// Also add this check to a file of checks
    #[arg(long, value_name = "FILE.toml")]
    save: Option<PathBuf>,

    #[command(flatten)]
    testing: Testing,
}

impl Check {
    /// A file of checks may have settings for the whole run, so the environment is made here.
    pub fn run(mut self, mut setup: Setup) -> anyhow::Result<Exit> {
        let of_builds = Written::of_texts([
            ("backend", setup.backend.map(|it| it.to_string())),
            ("build-options", setup.build_options.clone()),
        ]);
        let (lists, sources): (Vec<_>, Vec<_>) = self.files.iter().cloned().partition(|file| is_checks_file(file));
        ensure!(lists.is_empty() || sources.is_empty(), "name either source files or files of checks, not both");
        ensure!(lists.is_empty() || self.save.is_none(), "--save is for a check that is typed, not for a file of them");

        let lists = lists.iter().map(|path| ChecksFile::read(path)).collect::<anyhow::Result<Vec<_>>>()?;
        for list in &lists {
            self.adopt(list.run.parse()?, &mut setup);
        }
        let environment = Environment::from_flags(setup)?;
        let options = &environment.config.build_options;

        let mut sweeps = Vec::new();
        if lists.is_empty() {
            sweeps = sweeps_of(&self.typed, sources.clone(), options)?;
        }
        // What the command line says of builds is the run's, and so no check's own.
        let cleared = Written(of_builds.0.keys().map(|key| (key.clone(), Setting::Cleared)).collect());
        let mut ids = HashSet::new();
        for list in &lists {
            sweeps.extend(sweeps_in(list, &self.typed.under(&cleared), options, &mut ids)?);
        }
        let usual_name = sweeps[0].subject.formula().name().to_owned();
        let jobs = Vec::from_iter(sweeps.into_iter().map(Job::whole));
        let Some(path) = &self.save else {
            return self.testing.run(&environment, jobs);
        };
        let flags = self.typed.under(&of_builds);
        let new = NewCheck { flags: &flags, sources: &sources, usual_name: &usual_name };
        new.can_be_saved_to(path)?;
        // Only the run shows whether the call compiles.
        let exit = self.testing.run(&environment, jobs)?;
        output::note(match exit {
            Exit::Success | Exit::Failed => new.save_to(path)?,
            _ => format!("the check gave no verdict, so {} was not changed", path.display()),
        });
        Ok(exit)
    }

    /// Takes what a file says of the run, where no flag has spoken.
    fn adopt(&mut self, keys: RunKeys, setup: &mut Setup) {
        self.testing.default_seed(keys.seed);
        if setup.devices.is_empty() {
            setup.devices = keys.devices;
        }
        setup.jobs = setup.jobs.or(keys.jobs);
        setup.timeout = setup.timeout.or(keys.timeout);
        setup.build_timeout = setup.build_timeout.or(keys.build_timeout);
    }
}
