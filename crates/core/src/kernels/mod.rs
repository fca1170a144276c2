//! The source of clarith's OpenCL C library, for Rust programs that build their own kernels.
//!
//! Put [`source`] in front of your kernels, and [`field`] after it for arithmetic modulo a
//! fixed number. No include path is needed.
//!
//! ```
//! use clarith_core::kernels;
//!
//! let program = kernels::source()
//!     + &kernels::field("fq", "bn254.p")?
//!     + "kernel void square(global clarith_u256 *x) { *x = fq_store(fq_sqr(fq_load(*x))); }";
//! assert!(program.contains("clarith_u256_mul"));
//! # Ok::<(), kernels::FieldError>(())
//! ```

mod field;
mod inline;
mod released;

use include_dir::{Dir, DirEntry, include_dir};

pub use field::FieldError;
#[doc(hidden)]
pub use field::{field_header, field_modulus};
#[doc(hidden)]
pub use inline::{inlined, inlined_with_lines};
#[doc(hidden)]
pub use released::is_unedited_export;

static LIBRARY: Dir = include_dir!("$CARGO_MANIFEST_DIR/kernels");

/// The headers that users include.
const HEADERS: [&str; 4] = ["u256.h", "lanes.h", "hadd.h", "fma.h"];

/// Every file of the library, as its path (such as `clarith/u256.h`) and its text.
pub fn files() -> impl Iterator<Item = (&'static str, &'static str)> {
    let mut pending: Vec<&DirEntry> = LIBRARY.entries().iter().rev().collect();
    std::iter::from_fn(move || {
        let entry = pending.pop()?;
        pending.extend(entry.children().iter().rev());
        Some(entry)
    })
    .filter_map(|entry| Some((entry.path().to_str()?, entry.as_file()?.contents_utf8()?)))
}

/// Differs between any two versions of the library.
pub(crate) fn version() -> String {
    released::digest(&String::from_iter(files().flat_map(|(path, text)| [path, text])))
}

fn file(path: &str) -> Option<&'static str> {
    LIBRARY.get_file(path)?.contents_utf8()
}

/// The whole library as one text that includes nothing.
pub fn source() -> String {
    let top = HEADERS.map(|name| format!("#include \"clarith/{name}\"\n")).concat();
    inlined(&top)
}

/// The type `NAME_t` and its functions modulo an odd `modulus`, as text to follow [`source`].
///
/// `modulus` is written as for `clarith calc`: a number, a constant such as `secp256k1.p`, or an
/// expression such as `2^255 - 19`.
///
/// # Errors
///
/// If `name` is not a C identifier, or `modulus` is malformed, even, or 1.
pub fn field(name: &str, modulus: &str) -> Result<String, FieldError> {
    let header = field_header(name, &field_modulus(modulus)?)?;
    Ok(inlined(&header))
}
