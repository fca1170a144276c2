//! The command line, and the flags that several commands share.

use std::path::PathBuf;
use std::time::Duration;

use clarith_arith::curves::Curve;
use clarith_arith::expr::Structure;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, ValueEnum};
use clarith_arith::literal::{self, LeadingZero};
use clarith_arith::{Type, expr};
use clarith_core::backend::Backend;
use clarith_tests::compare::Compare;
use strum::VariantNames;

use crate::commands::Command;

const MAX_COUNT: u64 = 1 << 48;
const MAX_JOBS: usize = 256;
const MAX_SECONDS: f64 = 1e9;

/// A terminal lab for OpenCL arithmetic: is the wrong number your kernel's fault, or the driver's?
#[derive(Parser)]
#[command(
    name = "clarith",
    version,
    max_term_width = 110,
    after_help = "\
Examples:
  clarith                          open the lab
  clarith run                      run the embedded suites
  clarith sweep --type long        test the driver's own arithmetic
  clarith fuzz                     find its compiler's miscompiles
  clarith check mine.cl --as mul --call 'my_mul(r, a, b)'
  clarith calc '2^255 - 19'

Exit codes: 0 all as expected; 1 a case failed; 2 bad input, or nothing ran; 3 no usable device."
)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,

    /// Suite files, folders or saved reports to open in the lab
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,

    /// Leave the mouse to the terminal, so that text can be selected in the lab
    #[arg(long)]
    pub no_mouse: bool,

    #[command(flatten)]
    pub setup: Setup,
}

/// The flags that override `config.toml`.
#[derive(Args, Clone, Default)]
#[command(next_help_heading = "Devices and builds")]
pub struct Setup {
    /// An index, part of a platform's or device's name, gpu, cpu or all; repeatable [default: the first GPU, else the first device]
    #[arg(long = "device", short = 'd', value_name = "D", global = true)]
    pub devices: Vec<String>,

    /// The path through the 256-bit library [default: auto]
    #[arg(long, value_name = "B", global = true, ignore_case = true, value_parser = one_of::<Backend>(Backend::VARIANTS))]
    pub backend: Option<Backend>,

    /// Options to add to every build
    #[arg(long, value_name = "TEXT", global = true, allow_hyphen_values = true)]
    pub build_options: Option<String>,

    /// How suites' outputs are judged [default: strict]
    #[arg(long, value_name = "HOW", global = true, ignore_case = true, value_parser = one_of::<Compare>(["strict", "piglit"]))]
    pub compare: Option<Compare>,

    /// Worker processes for each device [default: one for each core, up to 8, or 32 for fuzz]
    #[arg(long, short = 'j', value_name = "N", global = true, value_parser = jobs)]
    pub jobs: Option<usize>,

    /// The time limit for one case [default: 60]
    #[arg(long, value_name = "SECONDS", global = true, value_parser = seconds)]
    pub timeout: Option<Duration>,

    /// The time limit for one build [default: 120]
    #[arg(long, value_name = "SECONDS", global = true, value_parser = seconds)]
    pub build_timeout: Option<Duration>,

    /// Compile everything anew, with the drivers' own caches off too
    #[arg(long, global = true)]
    pub no_cache: bool,

    /// Settings to use in place of ./config.toml and your own
    #[arg(long, value_name = "FILE", global = true)]
    pub config: Option<PathBuf>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Format {
    Human,
    Json,
}

/// How and where a command's results are written.
#[derive(Args)]
pub struct Destination {
    /// How to write the results
    #[arg(long, value_name = "F", default_value = "human", ignore_case = true)]
    pub format: Format,

    /// Write the results to a file, not to standard output
    #[arg(long, short = 'o', value_name = "FILE")]
    pub output: Option<PathBuf>,
}

impl Destination {
    /// Writes whichever form was asked for.
    pub fn write(&self, json: &impl serde::Serialize, human: impl FnOnce() -> String) -> anyhow::Result<()> {
        let text = if self.format == Format::Json { crate::output::json(json) } else { human() };
        crate::output::deliver(&text, self.output.as_deref())
    }
}

/// Lets help and completions list the choices.
pub fn one_of<T>(names: impl Into<PossibleValuesParser>) -> impl TypedValueParser<Value = T>
where
    T: std::str::FromStr<Err: Into<Box<dyn std::error::Error + Send + Sync>>> + Clone + Send + Sync + 'static,
{
    names.into().try_map(|name| name.parse::<T>())
}

/// The types that have operations. Help lists only one width of big integers.
pub fn operand_type() -> impl TypedValueParser<Value = Type> {
    let value = |ty: Type| PossibleValue::new(ty.to_string()).hide(!Type::OPERANDS.contains(&ty));
    let others = Type::library_widths().filter(|ty| !Type::OPERANDS.contains(ty));
    one_of(Vec::from_iter(Type::OPERANDS.into_iter().chain(others).map(value)))
}

/// A field or a curve of the library.
#[derive(Args)]
pub struct StructureFlags {
    /// Work in a field with this modulus, fixed at build time
    #[arg(long, value_name = "EXPR", allow_hyphen_values = true)]
    modulus: Option<String>,

    /// Work on the points of secp256k1, p256, bn254, bls12_381, bls12_377 or ed25519
    #[arg(long, value_name = "NAME", value_parser = Curve::named, conflicts_with = "modulus")]
    curve: Option<&'static Curve>,
}

impl StructureFlags {
    pub fn read(&self) -> anyhow::Result<Structure> {
        Ok(match (&self.modulus, self.curve) {
            (Some(text), _) => Structure::Field(expr::modulus(text).map_err(|it| it.located("--modulus", text))?),
            (_, Some(curve)) => Structure::Curve(curve),
            _ => Structure::None,
        })
    }
}

pub fn seconds(text: &str) -> Result<Duration, String> {
    let seconds = text.trim().parse().ok().filter(|seconds| (1e-3..=MAX_SECONDS).contains(seconds));
    seconds.map(Duration::from_secs_f64).ok_or_else(|| format!("expected seconds, from 0.001 to {MAX_SECONDS}"))
}

pub fn jobs(text: &str) -> Result<usize, String> {
    text.parse()
        .ok()
        .filter(|jobs| *jobs <= MAX_JOBS)
        .ok_or_else(|| format!("expected a number of workers, up to {MAX_JOBS}"))
}

/// Such as `1e6` or `2^20`.
pub fn count(text: &str) -> Result<u64, String> {
    let count =
        expr::constant(&text.replace(['e', 'E'], if text.contains(['x', 'X']) { "e" } else { "*10^" }), Type::U256)
            .map_err(|it| it.message)?;
    u64::try_from(count.number())
        .ok()
        .filter(|count| (1..=MAX_COUNT).contains(count))
        .ok_or("expected a count from 1 to 2^48".into())
}

/// As in an expression, so `0x` and `_` may be used.
pub fn whole_number(text: &str) -> Result<u64, String> {
    let number = literal::integer(text.trim(), LeadingZero::Decimal)?.number;
    number.try_into().map_err(|_| "expected a number from 0 to 2^64 - 1".into())
}
