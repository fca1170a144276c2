//! `clarith sweep`.

use clap::Args;
use clarith_tests::plan::Job;
use clarith_tests::sweep::SweepOptions;

use super::test_options::TestOptions;
use crate::environment::Environment;
use crate::exit::Exit;

/// Test the device's own operators and built-ins, or clarith's kernel library
#[derive(Args)]
#[command(after_help = "\
Examples:
  clarith sweep --type char
  clarith sweep mad_sat --type long,ulong --repro bugs/
  clarith sweep div --type short --shape scalar --exhaustive
  clarith sweep math conversions --type float
  clarith sweep exp --type float --shape scalar,vector --exhaustive
  clarith sweep --cuda --type uint
  clarith sweep --type u256 --count 10^6
  clarith sweep mulmod --modulus secp256k1.p
  clarith sweep field --modulus bls12_381.p
  clarith sweep --curve ed25519 --cuda
  clarith sweep --extension babybear4 --effort 1")]
pub struct SweepCommand {
    #[command(flatten)]
    options: SweepOptions,

    #[command(flatten)]
    test_options: TestOptions,
}

impl SweepCommand {
    pub fn run(self, environment: &Environment) -> anyhow::Result<Exit> {
        let sweeps = self.options.sweeps(environment.config.run.backend)?;
        self.test_options.run(environment, sweeps.into_iter().map(Job::whole).collect())
    }
}
