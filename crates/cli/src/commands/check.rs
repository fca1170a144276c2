//! `clarith check`.

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use clarith_arith::Type;
use clarith_core::emit;
use clarith_tests::plan::Job;
use clarith_tests::sweep;

use super::sweep::ExtentFlags;
use super::testing::Testing;
use crate::args::one_of;
use crate::environment::Environment;
use crate::exit::Exit;

/// Test a function of your own on the operands that break such functions
#[derive(Args)]
#[command(after_help = "\
The default shapes are scalar, literal, narrowed, loop and unoptimised.

Examples:
  clarith check big.cl --as mul --call 'big_mul(r, a, b)'
  clarith check big.cl --as add --call 'carry = big_add(r, a, b)' --backend ptx-emulated
  clarith check half.cl --as hadd --type long --call 'r = my_hadd(a, b)'
  clarith check types.h field.cl --as mulmod --modulus secp256k1.p --unreduced \\
      --call 'fe_mul((fe *)r, (fe *)a, (fe *)b)'")]
pub struct Check {
    /// OpenCL C files, which are joined in order; their folders are on the include path
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,

    /// What the function computes: an operation, or an expression such as 'addmod(a, a, m)'
    #[arg(long = "as", value_name = "OP", allow_hyphen_values = true)]
    formula: String,

    /// OpenCL C that sets r (and perhaps carry) from the operands a, b, c and the modulus m
    #[arg(long, value_name = "CALL")]
    call: String,

    /// The operands' types
    #[arg(long = "type", short = 't', value_name = "T,…", value_delimiter = ',', default_value = "u256", ignore_case = true, value_parser = one_of::<Type>(Type::OPERANDS.map(String::from)))]
    types: Vec<Type>,

    /// Whether a u256 is uint[8] or ulong[4]
    #[arg(long, default_value = "u32", ignore_case = true)]
    limbs: Limbs,

    /// Whether a u256's least or most significant limb comes first
    #[arg(long, default_value = "le", ignore_case = true)]
    order: Order,

    /// Fix m, and keep the operands below it, but not exponents
    #[arg(long, value_name = "EXPR")]
    modulus: Option<String>,

    /// Accept any result that is right modulo m
    #[arg(long)]
    unreduced: bool,

    /// Work --as out on unbounded integers, then reduce it by --modulus, or else wrap it once
    #[arg(long)]
    exact: bool,

    /// Operands and the result are held in Montgomery's form, but not exponents
    #[arg(long)]
    montgomery: bool,

    /// Keep only the operands that the function is meant for, such as 'a != 0'
    #[arg(long = "where", value_name = "EXPR", allow_hyphen_values = true)]
    condition: Option<String>,

    #[command(flatten)]
    extent: ExtentFlags,

    #[command(flatten)]
    testing: Testing,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Limbs {
    U32,
    U64,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Order {
    Le,
    Be,
}

impl Check {
    pub fn run(self, environment: &Environment) -> anyhow::Result<Exit> {
        let Self { files, formula, call, types, modulus, unreduced, exact, montgomery, condition, testing, .. } = self;
        let limbs = emit::Limbs {
            ty: if self.limbs == Limbs::U64 { Type::Ulong } else { Type::Uint },
            big_endian: self.order == Order::Be,
        };
        let extent = self.extent.into();
        let check = sweep::Check {
            files,
            formula,
            call,
            ty: Type::U256,
            limbs,
            modulus,
            unreduced,
            exact,
            montgomery,
            condition,
        };
        let types = Type::OPERANDS.into_iter().filter(|ty| types.contains(ty));
        let jobs = types.map(|ty| sweep::Check { ty, ..check.clone() }.sweep(&extent).map(Job::whole));
        testing.run(environment, jobs.collect::<Result<_, _>>()?)
    }
}
