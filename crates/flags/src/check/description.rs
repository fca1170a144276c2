//! The flags that describe one check, on the command line and in a file alike.

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use clarith_arith::curves::{Curve, OperandCoordinates};
use clarith_arith::{Radix, Type};
use clarith_lang::emit;
use clarith_tests::sweep::{Check, Extent};

use crate::ExtentFlags;

const VECTOR_WIDTHS: [usize; 6] = [1, 2, 3, 4, 8, 16];

#[derive(Args)]
pub struct Description {
    /// What the function computes: an operation, or an expression such as 'addmod(a, a, m)' or 'r = a / b; s = a % b'
    #[arg(long = "as", value_name = "OP", allow_hyphen_values = true)]
    formula: Option<String>,

    /// Code that sets r (and perhaps s to u, and carry) from the operands a to h and the modulus m
    #[arg(long, value_name = "CALL")]
    call: Option<String>,

    /// What to call the check in ids [default: its operation]
    #[arg(long, value_name = "NAME")]
    name: Option<String>,

    /// The files are CUDA, though their names end in neither .cu nor .cuh
    #[arg(long)]
    cuda: bool,

    /// The operands' types: char to ulong, half, float, double, or a width from u96 to u4096 [default: u256, or what holds the modulus]
    #[arg(long = "type", short = 't', value_name = "T,…", value_delimiter = ',', value_parser = Type::for_check)]
    types: Vec<Type>,

    /// The type of a big integer's limbs
    #[arg(long, default_value = "u32", ignore_case = true)]
    limbs: Limbs,

    /// Whether the least or the most significant limb comes first
    #[arg(long, default_value = "le", ignore_case = true)]
    order: Order,

    /// The bits from one limb to the next, where limbs are not full, such as 26, 52 or 25.5
    #[arg(long, value_name = "BITS")]
    radix: Option<Radix>,

    /// With --radix, how many bits too large each limb of an operand may be
    #[arg(long, value_name = "BITS", value_parser = slack)]
    slack: Option<f64>,

    /// The same for each limb of a result [default: --slack]
    #[arg(long, value_name = "BITS", value_parser = slack)]
    result_slack: Option<f64>,

    /// The function adds into a cleared result, so results and carry start as zero and not as rubbish
    #[arg(long)]
    zeroed: bool,

    /// Operands and results are vectors of so many lanes; so are limbs
    #[arg(long, value_name = "N", value_parser = lanes)]
    vector: Option<usize>,

    /// Fix m, keep the operands below it, and work --as out exactly modulo it
    #[arg(long, value_name = "EXPR")]
    modulus: Option<String>,

    /// Keep the operands' magnitudes below this in place of the modulus, such as '2*m' or '2^256'
    #[arg(long, value_name = "EXPR")]
    inputs_below: Option<String>,

    /// Accept any result that is right modulo m
    #[arg(long)]
    unreduced: bool,

    /// As --unreduced, and the result must be below this
    #[arg(long, value_name = "EXPR")]
    result_below: Option<String>,

    /// Work --as out on unbounded integers, and wrap it once at the end
    #[arg(long)]
    exact: bool,

    /// Operands and results are held in Montgomery's form, but not exponents or scalars
    #[arg(long)]
    montgomery: bool,

    /// Keep only the operands that the function is meant for, such as 'a != 0'
    #[arg(long = "where", value_name = "EXPR", allow_hyphen_values = true)]
    condition: Option<String>,

    /// For point_add, point_double, point_neg and point_mul: secp256k1, p256, bn254, bls12_381, bls12_377 or ed25519
    #[arg(long, value_name = "NAME", value_parser = Curve::named)]
    curve: Option<&'static Curve>,

    /// affine, jacobian, projective, xyzz or extended; or for each, such as a=jacobian,b=affine,r=jacobian [default: affine]
    #[arg(long, value_name = "K")]
    coordinates: Option<OperandCoordinates>,

    /// Leave out infinity, equal or opposite points, and scalars past the order
    #[arg(long)]
    incomplete: bool,

    /// For floats, the error allowed from the real value of --as [default: the specification's for that built-in]
    #[arg(long, value_name = "X", value_parser = ulps)]
    ulps: Option<f64>,

    #[command(flatten)]
    extent: ExtentFlags,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Limbs {
    U32,
    U64,
    I32,
    I64,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Order {
    Le,
    Be,
}

fn slack(text: &str) -> Result<f64, &'static str> {
    text.trim().parse().ok().filter(|bits| (0.0..=64.0).contains(bits)).ok_or("expected bits, from 0 to 64")
}

fn ulps(text: &str) -> Result<f64, &'static str> {
    let is_meant = |ulps: &f64| *ulps == 0.0 || (0.5..=1e15).contains(ulps);
    text.trim()
        .parse()
        .ok()
        .filter(is_meant)
        .ok_or("expected ulps from 0.5 to 1e15, or 0 for a correctly rounded result")
}

fn lanes(text: &str) -> Result<usize, &'static str> {
    text.trim().parse().ok().filter(|it| VECTOR_WIDTHS.contains(it)).ok_or("a vector has 2, 3, 4, 8 or 16 lanes")
}

impl Description {
    /// One for each type.
    pub fn checks(mut self, files: Vec<PathBuf>) -> anyhow::Result<(Vec<Check>, Extent)> {
        let (Some(formula), Some(call)) = (self.formula, self.call) else {
            anyhow::bail!("a check needs --as and --call, as in --as mul --call 'my_mul(r, a, b)'");
        };
        let ty = match self.limbs {
            Limbs::U32 => Type::Uint,
            Limbs::U64 => Type::Ulong,
            Limbs::I32 => Type::Int,
            Limbs::I64 => Type::Long,
        };
        let check = Check {
            name: self.name.filter(|name| !name.trim().is_empty()),
            cuda: self.cuda,
            limbs: emit::Limbs { ty, big_endian: self.order == Order::Be },
            radix: self.radix,
            slack: self.slack,
            result_slack: self.result_slack,
            zeroed: self.zeroed,
            width: self.vector.unwrap_or(1),
            modulus: self.modulus,
            inputs_below: self.inputs_below,
            result_below: self.result_below,
            unreduced: self.unreduced,
            exact: self.exact,
            montgomery: self.montgomery,
            condition: self.condition,
            curve: self.curve,
            coordinates: self.coordinates,
            incomplete: self.incomplete,
            ulps: self.ulps,
            ..Check::new(files, &formula, &call, Type::U256)
        };
        self.types.extend(self.types.is_empty().then(|| check.usual_type()));
        self.types.sort_unstable();
        self.types.dedup();
        Ok((self.types.iter().map(|&ty| Check { ty, ..check.clone() }).collect(), self.extent.into()))
    }
}
