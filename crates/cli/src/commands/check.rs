//! `clarith check`.

use std::collections::HashSet;
use std::path::PathBuf;

use anyhow::ensure;
use clap::Args;
use clarith_tests::check::Check;
use clarith_tests::checks_file::{ChecksFile, NewCheck, is_checks_file};
use clarith_tests::options::{GivenFlags, RawFlags};
use clarith_tests::plan::Job;
use clarith_tests::sweep::Sweep;

use super::test_options::TestOptions;
use crate::environment::Environment;
use crate::exit::Exit;
use crate::global_options::GlobalOptions;
use crate::output;

/// Test a function of your own on the operands that break such functions
#[derive(Args)]
#[command(after_help = "\
The default shapes are scalar, literal, narrowed, loop and unoptimised.

Examples:
  clarith check big.cl --as mul --call 'big_mul(r, a, b)'
  clarith check big.cuh --as add --limbs u64 --call 'carry = big_add(r, a, b)'
  clarith check half.cl --as hadd --type long --call 'r = my_hadd(a, b)'
  clarith check act.cu --type float --as 'a / (1 + exp(-a))' --call 'r = silu(a)' --atol 1e-6 --rtol 1e-5
  clarith check fast.cu --type a=float,b=uchar --against 'r = plain(a, b)' --call 'r = fast(a, b)' --ulps 2
  clarith check field.cl --as mulmod --modulus secp256k1.p --radix 26 --slack 4 --unreduced \\
      --call 'fe_mul((fe *)r, (fe *)a, (fe *)b)' --save checks.toml
  clarith check curve.cl --as point_add --curve bn254 --coordinates jacobian --call 'add(r, a, b)'
  clarith check checks.toml --junit results.xml")]
pub struct CheckCommand {
    /// OpenCL C or CUDA files, which are joined in order, with their folders on the include path; or files of checks, *.toml
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,

    #[command(flatten)]
    check: GivenFlags<Check>,

    /// Also add this check to a file of checks
    #[arg(long, value_name = "FILE.toml")]
    save: Option<PathBuf>,

    #[command(flatten)]
    test_options: TestOptions,
}

impl CheckCommand {
    /// A file of checks may have settings for the whole run, so the environment is made here.
    pub fn run(mut self, globals: &GlobalOptions) -> anyhow::Result<Exit> {
        let (files, sources): (Vec<_>, Vec<_>) = self.files.iter().cloned().partition(|file| is_checks_file(file));
        ensure!(files.is_empty() || sources.is_empty(), "name either source files or files of checks, not both");
        ensure!(files.is_empty() || self.save.is_none(), "--save is for a check that is typed, not for a file of them");

        let files = files.iter().map(|path| ChecksFile::read(path)).collect::<Result<Vec<_>, _>>()?;
        let run_keys = files.iter().map(ChecksFile::run_keys).collect::<Result<Vec<_>, _>>()?;
        self.test_options.default_seed(run_keys.iter().find_map(|keys| keys.seed));
        let environment = Environment::from_flags(globals, &run_keys)?;
        let (run, typed) = (&environment.config.run, self.check.raw());
        let if_given = |key, text| (key, globals.run.has(key).then_some(text));
        let backend = RawFlags::of_texts([if_given("backend", run.backend.to_string())]);
        let build_options = RawFlags::of_texts([if_given("build-options", run.build_options.to_string())]);

        let mut sweeps = Vec::new();
        if files.is_empty() {
            sweeps = Sweep::of_check_flags(&typed, sources.clone())?;
        }
        // The run's back end takes the place of a check's own. Its build options are added after the check's.
        let (overrides, mut ids) = (typed.overridden_by(&backend.cleared()), HashSet::new());
        for file in &files {
            sweeps.extend(file.sweeps(&overrides, &mut ids)?);
        }
        let default_name = sweeps[0].subject.formula().name().to_owned();
        let jobs = Vec::from_iter(sweeps.into_iter().map(Job::whole));
        let Some(path) = &self.save else {
            return self.test_options.run(&environment, jobs);
        };
        let flags = typed.overridden_by(&backend).overridden_by(&build_options);
        let new = NewCheck { flags: &flags, sources: &sources, default_name: &default_name };
        new.can_be_saved_to(path)?;
        // Only the run shows whether the call compiles.
        let exit = self.test_options.run(&environment, jobs)?;
        output::note(match exit {
            Exit::Success | Exit::Failed => new.save_to(path)?,
            _ => format!("the check gave no verdict, so {} was not changed", path.display()),
        });
        Ok(exit)
    }
}
