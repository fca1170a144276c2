//! The files of the library that are written when they are wanted, and not kept.

use clarith_arith::Type;
use clarith_arith::curves::{CURVES, Curve};

use super::{NamedCurve, chains, width};

#[derive(Clone, Copy)]
pub(crate) enum Generated {
    Header(usize),
    Chains(usize),
    Curve(&'static Curve),
}

impl Generated {
    pub fn of_width(bits: usize) -> impl Iterator<Item = Self> {
        [Self::Header(bits), Self::Chains(bits)].into_iter().filter(move |_| bits != Type::U256.bits())
    }

    pub fn all() -> impl Iterator<Item = Self> {
        Type::library_widths().flat_map(|ty| Self::of_width(ty.bits())).chain(CURVES.iter().map(Self::Curve))
    }

    /// One of each kind that shows a change in what writes it. For chains, the kept ones do that.
    pub fn samples() -> [Self; 2] {
        [Self::Header(128), Self::Curve(&CURVES[0])]
    }

    pub fn path(self) -> String {
        match self {
            Self::Header(bits) => format!("clarith/u{bits}.h"),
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_chains_that_are_kept_as_a_file_are_current() {
        let (chains, kept) = (Generated::Chains(256), super::super::file("clarith/ptx/u256.inc"));
        if std::env::var_os("CLARITH_WRITE_CHAINS").is_some() {
            std::fs::write(format!("kernels/{}", chains.path()), chains.text()).unwrap();
        } else {
            assert!(kept.unwrap() == chains.text(), "run this test with CLARITH_WRITE_CHAINS=1");
        }
    }
}
