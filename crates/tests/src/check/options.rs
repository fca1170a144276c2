//! The options of a check. Each is a flag of `clarith check`, a key in a file of checks and a field of the lab's form.

use std::path::PathBuf;

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::error::ErrorKind;
use clarith_arith::curves::{Curve, OperandCoordinates};
use clarith_arith::{Radix, Type};
use clarith_core::backend::Backend;
use clarith_core::build_options::BuildOptions;
use clarith_lang::passing::Limbs;

use super::types::TypeChoice;
use crate::options::{CaseOptions, RawFlags, SetupError, invalid, values};
use crate::report::SourceLine;

const VECTOR_WIDTHS: [usize; 6] = [1, 2, 3, 4, 8, 16];

const LIMB_TYPES: [(&str, Type); 4] =
    [("u32", Type::Uint), ("u64", Type::Ulong), ("i32", Type::Int), ("i64", Type::Long)];

/// A user's function, and what it should compute.
#[derive(Args, Clone, Debug)]
pub struct Check {
    /// What the function computes: an operation, or an expression such as 'addmod(a, a, m)' or 'r = a / b; s = a % b'
    #[arg(long = "as", value_name = "OP", allow_hyphen_values = true)]
    pub(crate) formula: Option<String>,

    /// In place of --as, a call whose results on the simulator are the right ones, such as 'r = plain(a, b)'
    #[arg(long, value_name = "CALL")]
    pub(crate) against: Option<String>,

    /// Code that sets r (and perhaps s to u, and carry) from the operands a to h and the modulus m
    #[arg(long, value_name = "CALL", required = false)]
    pub(crate) call: String,

    /// What to call the check in ids [default: its operation]
    #[arg(long, value_name = "NAME")]
    pub(crate) name: Option<String>,

    /// The files are CUDA, though their names end in neither .cu nor .cuh
    #[arg(long)]
    pub(crate) cuda: bool,

    /// The operands' type: char to ulong, half, float, double, bf16, e4m3, e5m2, e2m1, e8m0, or a width from u96 to u4096;
    /// or one for each name, such as a=float,b=uchar [default: u256, or what holds the modulus]
    #[arg(long = "type", short = 't', value_name = "T,…", value_delimiter = ',')]
    pub(crate) types: Vec<TypeChoice>,

    /// The type of a big integer's limbs
    #[arg(long = "limbs", value_name = "LIMBS", default_value = "u32", ignore_case = true, value_parser = choice(LIMB_TYPES))]
    pub(crate) limb_type: Type,

    /// Whether the least or the most significant limb comes first
    #[arg(long = "order", value_name = "ORDER", action = clap::ArgAction::Set, default_value = "le", ignore_case = true, value_parser = choice([("le", false), ("be", true)]))]
    pub(crate) big_endian: bool,

    /// The bits from one limb to the next, where limbs are not full, such as 26, 52 or 25.5
    #[arg(long, value_name = "BITS")]
    pub(crate) radix: Option<Radix>,

    /// With --radix, how many bits too large each limb of an operand may be
    #[arg(long, value_name = "BITS", value_parser = slack)]
    pub(crate) slack: Option<f64>,

    /// The same for each limb of a result [default: --slack]
    #[arg(long, value_name = "BITS", value_parser = slack)]
    pub(crate) result_slack: Option<f64>,

    /// The function adds into a cleared result, so results and carry start as zero and not as rubbish
    #[arg(long)]
    pub(crate) zeroed: bool,

    /// Operands and results are vectors of so many lanes; so are limbs
    #[arg(long, value_name = "N", value_parser = lanes)]
    pub(crate) vector: Option<usize>,

    /// Fix m, keep the operands below it, and work --as out exactly modulo it
    #[arg(long, value_name = "EXPR")]
    pub(crate) modulus: Option<String>,

    /// Keep the operands' magnitudes below this in place of the modulus, such as '2*m' or '2^256'
    #[arg(long, value_name = "EXPR")]
    pub(crate) inputs_below: Option<String>,

    /// Accept any result that is right modulo m
    #[arg(long)]
    pub(crate) unreduced: bool,

    /// As --unreduced, and the result must be below this
    #[arg(long, value_name = "EXPR")]
    pub(crate) result_below: Option<String>,

    /// Work --as out on unbounded integers, and wrap it once at the end
    #[arg(long)]
    pub(crate) exact: bool,

    /// Operands and results are held in Montgomery's form, but not exponents or scalars
    #[arg(long)]
    pub(crate) montgomery: bool,

    /// Keep only the operands that the function is meant for, such as 'a != 0'
    #[arg(long = "where", value_name = "EXPR", allow_hyphen_values = true)]
    pub(crate) condition: Option<String>,

    /// For point_add, point_double, point_neg and point_mul: a curve such as secp256k1, bn254, pallas or 'weierstrass(p, a, b, x, y, n)'
    #[arg(long, value_name = "NAME", value_parser = Curve::parse)]
    pub(crate) curve: Option<&'static Curve>,

    /// affine, jacobian, projective, xyzz or extended; or for each, such as a=jacobian,b=affine,r=jacobian [default: affine]
    #[arg(long, value_name = "K")]
    pub(crate) coordinates: Option<OperandCoordinates>,

    /// Leave out infinity, equal or opposite points, and scalars past the order
    #[arg(long)]
    pub(crate) incomplete: bool,

    /// For floats, the error allowed from the real value of --as [default: the specification's for that built-in]
    #[arg(long, value_name = "X", value_parser = ulps)]
    pub(crate) ulps: Option<f64>,

    /// A result is also right if its error is within atol + rtol × the true magnitude, as in NumPy
    #[arg(long, value_name = "X", allow_negative_numbers = true, value_parser = tolerance)]
    pub(crate) atol: Option<f64>,

    /// The relative part of that tolerance
    #[arg(long, value_name = "X", allow_negative_numbers = true, value_parser = tolerance)]
    pub(crate) rtol: Option<f64>,

    /// Tuples to try first, one on each line, as a=… b=…
    #[arg(long, value_name = "FILE")]
    pub(crate) operands: Option<PathBuf>,

    /// How hard to search inside the function for its carries and branches; 0 for not at all [default: 1]
    #[arg(long, value_name = "N", value_parser = values::effort)]
    pub(crate) effort: Option<u32>,

    #[command(flatten)]
    pub(crate) cases: CaseOptions,

    /// The one of `types` that is tested. A sweep is made for each of them.
    #[arg(skip = Type::U256)]
    pub(crate) ty: Type,

    #[arg(skip)]
    pub(crate) files: Vec<PathBuf>,

    /// Source that is built into clarith, in place of `files`.
    #[arg(skip)]
    pub(crate) embedded: Option<&'static str>,

    #[arg(skip)]
    pub(crate) build: CheckBuild,
    /// The lines that the lab has been asked to search harder.
    #[arg(skip)]
    pub(crate) aims: Vec<SourceLine>,
}

/// The builds of one check. On the command line, these two flags belong to the whole run.
#[derive(Args, Clone, Debug, Default)]
pub struct CheckBuild {
    /// The back end of this check alone
    #[arg(long, ignore_case = true, value_parser = values::backend())]
    pub(crate) backend: Option<Backend>,

    /// Options to add to its builds
    #[arg(long)]
    pub(crate) build_options: Option<BuildOptions>,
}

/// All that a table in a file of checks, or the lab's form, can say of a check.
#[derive(Args)]
pub struct CheckKeys {
    #[command(flatten)]
    check: Check,

    #[command(flatten)]
    build: CheckBuild,
}

/// Parses the name of one of the `choices`, in any letter case.
fn choice<T: Copy + Send + Sync + 'static, const N: usize>(
    choices: [(&'static str, T); N],
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(choices.map(|(name, _)| name)).try_map(move |given| {
        choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(&given)).map(|it| it.1).ok_or("no such choice")
    })
}

fn slack(text: &str) -> Result<f64, &'static str> {
    text.trim().parse().ok().filter(|bits| (0.0..=64.0).contains(bits)).ok_or("expected bits, from 0 to 64")
}

fn ulps(text: &str) -> Result<f64, &'static str> {
    let is_valid = |ulps: &f64| *ulps == 0.0 || (0.5..=1e15).contains(ulps);
    text.trim()
        .parse()
        .ok()
        .filter(is_valid)
        .ok_or("expected ulps from 0.5 to 1e15, or 0 for a correctly rounded result")
}

fn tolerance(text: &str) -> Result<f64, &'static str> {
    text.trim()
        .parse()
        .ok()
        .filter(|it: &f64| it.is_finite() && *it >= 0.0)
        .ok_or("expected a finite number that is not negative, such as 1e-6")
}

fn lanes(text: &str) -> Result<usize, &'static str> {
    text.trim().parse().ok().filter(|it| VECTOR_WIDTHS.contains(it)).ok_or("a vector has 2, 3, 4, 8 or 16 lanes")
}

impl Check {
    /// Parses `flags` as [`CheckKeys`].
    pub(crate) fn parse(flags: &RawFlags, files: Vec<PathBuf>) -> Result<Self, SetupError> {
        let incomplete = || {
            invalid(
                "a check needs --as and --call, as in --as mul --call 'my_mul(r, a, b)', or --against in place of --as",
            )
        };
        match flags.parse() {
            Ok(CheckKeys { check: Self { formula: None, against: None, .. }, .. }) => incomplete(),
            Ok(CheckKeys { check: Self { formula: Some(_), against: Some(_), .. }, .. }) => {
                invalid("--against takes the place of --as, so give only one of them")
            }
            Ok(CheckKeys { check, build }) => {
                Ok(Self { name: check.name.filter(|name| !name.trim().is_empty()), files, build, ..check })
            }
            // Clap must not require them, since the command line may leave them to a file of checks.
            Err(error) if error.kind() == ErrorKind::MissingRequiredArgument => incomplete(),
            Err(error) => Err(error.into()),
        }
    }

    /// A check with no files, and with every other option at its default.
    pub(crate) fn new(formula: &str, call: &str, ty: Type) -> Self {
        let flags = RawFlags::of_texts([("as", Some(formula.into())), ("call", Some(call.into()))]);
        Self { ty, ..Self::parse(&flags, Vec::new()).expect("any text will do for these flags") }
    }

    pub(crate) fn limbs(&self) -> Limbs {
        Limbs { ty: self.limb_type, big_endian: self.big_endian }
    }

    /// The lanes of every variable, which is 1 for scalars.
    pub(super) fn width(&self) -> usize {
        self.vector.unwrap_or(1)
    }
}
