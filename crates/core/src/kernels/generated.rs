//! The files of the library that are generated only when something includes or exports them: the header and the carry
//! chains of each width other than 256 bits, and the header of each known curve.

use std::borrow::Cow;
use std::sync::LazyLock;

use clarith_arith::Type;
use clarith_arith::curves::{CURVES, Curve};

use super::curve::NamedCurve;
use super::{base, chains, seal, width};

#[derive(Clone, Copy)]
pub(crate) enum GeneratedFile {
    Header(usize),
    Chains(usize),
    Curve(&'static Curve),
}

impl GeneratedFile {
    /// There are none for 256 bits, whose header and chains are among the [`base::files`].
    pub(super) fn of_width(bits: usize) -> impl Iterator<Item = Self> {
        [Self::Header(bits), Self::Chains(bits)].into_iter().filter(move |_| bits != Type::U256.bits())
    }

    pub fn all() -> impl Iterator<Item = Self> {
        Type::library_widths().flat_map(|ty| Self::of_width(ty.bits())).chain(CURVES.iter().map(Self::Curve))
    }

    pub fn path(self) -> String {
        match self {
            Self::Header(bits) => width::header_path(bits),
            Self::Chains(bits) => format!("clarith/ptx/u{bits}.inc"),
            Self::Curve(curve) => format!("clarith/curves/{}.h", curve.name),
        }
    }

    pub fn text(self) -> String {
        match self {
            Self::Header(bits) => width::header(bits),
            Self::Chains(bits) => chains::text(bits),
            Self::Curve(curve) => NamedCurve::new(curve.name, curve).expect("a curve's name is an identifier").header(),
        }
    }
}

/// The text of any file of the library.
pub(super) fn library_file(path: &str) -> Option<Cow<'static, str>> {
    let generate = || GeneratedFile::all().find(|file| file.path() == path).map(|file| file.text().into());
    base::file(path).map(Cow::from).or_else(generate)
}

/// A digest that differs between any two versions of the library.
pub(crate) fn version() -> String {
    static VERSION: LazyLock<String> = LazyLock::new(|| {
        let base = String::from_iter(base::files().flat_map(|(path, text)| [path, text]));
        // One file of each kind shows a change in its generator. The base files already include one of chains.
        let samples = [GeneratedFile::Header(128), GeneratedFile::Curve(&CURVES[0])];
        seal::digest(&(base + &samples.map(GeneratedFile::text).concat()))
    });
    VERSION.clone()
}
