//! The source of clarith's library for OpenCL C and CUDA, for Rust programs that build their own kernels.
//!
//! Put [`source`] in front of your kernels, and after it any [`width`], [`field`], [`extension`] or [`curve`]
//! that they use. No include path is needed.
//!
//! ```
//! use clarith_core::kernels;
//!
//! let program = kernels::source()
//!     + &kernels::field("fq", "bn254.p")?
//!     + "kernel void square(global clarith_u256 *x) { *x = fq_store(fq_sqr(fq_load(*x))); }";
//! assert!(program.contains("clarith_u256_mul"));
//! # Ok::<(), kernels::HeaderError>(())
//! ```

mod asm;
mod base;
mod chains;
mod curve;
mod error;
mod export;
mod extension;
mod field;
mod generated;
mod inline;
mod matrix;
mod names;
mod seal;
mod width;

use clarith_arith::curves::Curve;
use clarith_arith::extensions::Extension;

pub use base::files;
pub use error::HeaderError;
pub(crate) use generated::{GeneratedFile, version};
#[doc(hidden)]
pub use {
    curve::NamedCurve,
    export::Export,
    extension::NamedExtension,
    field::{Field, field_modulus, initialiser},
    inline::{inlined, inlined_with_lines},
    seal::is_unedited_export,
};

/// The library, with integers of 256 bits, as one text that includes nothing.
pub fn source() -> String {
    inlined(&base::includes())
}

/// The type `clarith_uN` of so many `bits` and its functions, as text to follow [`source`].
///
/// # Errors
///
/// Unless `bits` is a multiple of 64 from 128 to 1024.
pub fn width(bits: usize) -> Result<String, HeaderError> {
    width::check(bits)?;
    Ok(inlined(&width::include(bits)))
}

/// The type `NAME_t` and its functions modulo an odd `modulus`, as text to follow [`source`].
///
/// `modulus` is written as for `clarith calc`: a number, a constant such as `secp256k1.p`, or an
/// expression such as `2^255 - 19`.
///
/// # Errors
///
/// If `name` is not a free C identifier, or `modulus` is malformed, even, 1, or longer than 1024 bits.
pub fn field(name: &str, modulus: &str) -> Result<String, HeaderError> {
    Ok(inlined(&Field::new(name, &field_modulus(modulus)?)?.header()))
}

/// The size in bytes of an element of that [`field`].
///
/// # Errors
///
/// As for [`field`].
pub fn element_bytes(modulus: &str) -> Result<usize, HeaderError> {
    Ok(Field::new("field", &field_modulus(modulus)?)?.bytes())
}

/// The type `NAME_t` of an `extension` field and its functions, as text to follow [`source`].
///
/// `extension` is a name such as `babybear4`, or a definition such as `extension(babybear.p, x^4 + 11)`.
///
/// # Errors
///
/// If `name` is not a free C identifier, or the extension is unknown or is no field.
pub fn extension(name: &str, extension: &str) -> Result<String, HeaderError> {
    Ok(inlined(&NamedExtension::new(name, Extension::parse(extension).map_err(HeaderError)?)?.header()))
}

/// The points `NAME_t` of a `curve` such as `secp256k1` or `weierstrass(p, a, b, x, y, n)`, and their functions, as text to follow [`source`].
///
/// # Errors
///
/// If `name` is not a free C identifier, or the curve is unknown or has wrong parameters.
pub fn curve(name: &str, curve: &str) -> Result<String, HeaderError> {
    Ok(inlined(&NamedCurve::new(name, Curve::parse(curve).map_err(HeaderError)?)?.header()))
}
