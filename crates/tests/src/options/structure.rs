//! The options that choose a field or a curve, which `calc`, `sweep` and `bench` share.

use std::convert::Infallible;

use clap::Args;
use clarith_arith::curves::Curve;
use clarith_arith::expr::{self, Scope, Structure};
use clarith_arith::{IBig, Type};
use clarith_text::Diagnostic;

use super::values::swept_type;

/// A field or a curve of the library.
#[derive(Args, Clone, Debug, Default)]
pub struct StructureOptions {
    /// Work in a field with this modulus, fixed at build time
    #[arg(long, value_name = "EXPR", allow_hyphen_values = true, value_parser = modulus)]
    modulus: Option<Result<IBig, Diagnostic>>,

    /// Work on the points of a curve, such as secp256k1, bn254, pallas or 'weierstrass(p, a, b, x, y, n)'
    #[arg(long, value_name = "NAME", value_parser = Curve::parse, conflicts_with = "modulus")]
    curve: Option<&'static Curve>,
}

/// A bad modulus is no error of clap's. Its error is kept, so that it can be shown with a caret under its cause.
fn modulus(text: &str) -> Result<Result<IBig, Diagnostic>, Infallible> {
    Ok(expr::modulus(text).map_err(|error| error.located("--modulus", text)))
}

impl StructureOptions {
    pub fn read(&self) -> Result<Structure, Diagnostic> {
        Ok(match (self.modulus.clone(), self.curve) {
            (Some(modulus), _) => Structure::Field(modulus?),
            (_, Some(curve)) => Structure::Curve(curve),
            _ => Structure::None,
        })
    }

    /// A valid modulus, or the curve's prime.
    pub(crate) fn modulus(&self) -> Option<&IBig> {
        self.modulus.iter().flatten().next().or(self.curve.map(|curve| &curve.prime))
    }
}

impl From<Structure> for StructureOptions {
    fn from(structure: Structure) -> Self {
        match structure {
            Structure::None => Self::default(),
            Structure::Field(modulus) => Self { modulus: Some(Ok(modulus)), curve: None },
            Structure::Curve(curve) => Self { modulus: None, curve: Some(curve) },
        }
    }
}

/// The kind of number that a calculator works with.
#[derive(Args)]
pub struct ScopeOptions {
    /// The type of literals; any multiple of 64 from u128 to u1024 too, and in CUDA bf16 [default: u256, or what holds the modulus]
    #[arg(long = "type", short = 't', value_name = "T", ignore_case = true, value_parser = swept_type())]
    ty: Option<Type>,

    #[command(flatten)]
    structure: StructureOptions,
}

impl ScopeOptions {
    pub fn scope(&self) -> Result<Scope, String> {
        Scope::within(self.structure.read().map_err(|error| error.to_string())?, self.ty)
            .map_err(|error| error.to_string())
    }
}
