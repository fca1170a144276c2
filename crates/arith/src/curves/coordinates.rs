//! The coordinate systems in which code stores a point. All but the affine one have a Z, which saves divisions, and
//! each nonzero Z gives another *scaling* of the same point.

use std::str::FromStr;

use strum::VariantNames;

use super::{Curve, Point};
use crate::{IBig, Name};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::Display, strum::EnumString, VariantNames)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Coordinates {
    /// x and y. Infinity is all zeros.
    #[default]
    Affine,
    /// x = X / Z^2, and y = Y / Z^3.
    Jacobian,
    /// x = X / Z, and y = Y / Z.
    Projective,
    /// x = X / ZZ, and y = Y / ZZZ, where ZZ^3 = ZZZ^2.
    Xyzz,
    /// Projective, and then T = X Y / Z.
    Extended,
}

use Coordinates::{Affine, Extended, Jacobian, Projective, Xyzz};

impl Coordinates {
    pub fn names(self) -> &'static [&'static str] {
        match self {
            Affine => &["x", "y"],
            Jacobian | Projective => &["X", "Y", "Z"],
            Xyzz => &["X", "Y", "ZZ", "ZZZ"],
            Extended => &["X", "Y", "Z", "T"],
        }
    }

    pub fn count(self) -> usize {
        self.names().len()
    }

    pub fn suits(self, curve: &Curve) -> bool {
        match self {
            Affine | Projective => true,
            Jacobian | Xyzz => !curve.is_edwards(),
            Extended => curve.is_edwards(),
        }
    }

    /// The point's coordinates for a Z that is not zero.
    pub(crate) fn of(self, point: &Point, z: &IBig, curve: &Curve) -> Vec<IBig> {
        let (zz, zero) = (curve.reduced(z * z), || IBig::ZERO);
        let zzz = &zz * z;
        let coordinates = match (self, point) {
            (Affine, Point::At(x, y)) => vec![x.clone(), y.clone()],
            (Jacobian, Point::At(x, y)) => vec![x * zz, y * zzz, z.clone()],
            (Projective, Point::At(x, y)) => vec![x * z, y * z, z.clone()],
            (Xyzz, Point::At(x, y)) => vec![x * &zz, y * &zzz, zz, zzz],
            (Extended, Point::At(x, y)) => vec![x * z, y * z, z.clone(), x * y * z],
            (Jacobian, Point::Infinity) => vec![zz, zzz, zero()],
            (Projective, Point::Infinity) => vec![zero(), z.clone(), zero()],
            (Xyzz, Point::Infinity) => vec![zz, zzz, zero(), zero()],
            (Affine | Extended, Point::Infinity) => vec![zero(); self.count()],
        };
        coordinates.into_iter().map(|coordinate| curve.reduced(coordinate)).collect()
    }

    /// The point that reduced coordinates stand for, which may be off the curve. `None` if they contradict each other.
    pub(crate) fn point(self, coordinates: &[IBig], curve: &Curve) -> Option<Point> {
        let is_zero = |number: IBig| curve.reduced(number).is_zero();
        let (x, y, divisors) = match (self, coordinates) {
            (Affine, [x, y]) if x.is_zero() && y.is_zero() && !curve.is_edwards() => return Some(Point::Infinity),
            (Affine, [x, y]) => return Some(Point::At(x.clone(), y.clone())),
            (Jacobian, [x, y, z]) => (x, y, [z * z, z * z * z]),
            // The only projective point of the curve with Z = 0 is (0 : 1 : 0).
            (Projective, [x, y, z]) if !z.is_zero() || (x.is_zero() && !y.is_zero()) => (x, y, [z.clone(), z.clone()]),
            (Xyzz, [x, y, zz, zzz]) if is_zero(zz.pow(3) - zzz * zzz) => (x, y, [zz.clone(), zzz.clone()]),
            (Extended, [x, y, z, t]) if is_zero(t * z - x * y) => (x, y, [z.clone(), z.clone()]),
            _ => return None,
        };
        let [under_x, under_y] = divisors;
        match curve.quotient(IBig::ONE, &under_x * &under_y) {
            both if both.is_zero() => (!curve.is_edwards()).then_some(Point::Infinity),
            both => Some(Point::At(curve.reduced(x * under_y * &both), curve.reduced(y * under_x * both))),
        }
    }
}

/// The coordinates of `a`, `b` and `r`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct OperandCoordinates([Coordinates; 3]);

impl OperandCoordinates {
    const NAMES: [Name; 3] = [Name::A, Name::B, Name::R];

    /// `system` for all but the variables that are named in `affine`.
    pub fn except(system: Coordinates, affine: &[Name]) -> Self {
        Self(Self::NAMES.map(|name| if affine.contains(&name) { Affine } else { system }))
    }

    pub fn is_uniform(self) -> bool {
        self == self.0[0].into()
    }

    pub fn of(self, name: Name) -> Coordinates {
        self.0[Self::NAMES.iter().position(|&it| it == name).unwrap_or(0)]
    }
}

impl From<Coordinates> for OperandCoordinates {
    fn from(system: Coordinates) -> Self {
        Self([system; 3])
    }
}

/// Parses `jacobian`, or `a=affine,r=jacobian`. A system without a name applies to the variables that are not named.
impl FromStr for OperandCoordinates {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let kinds = || format!("the coordinates are {}", Coordinates::VARIANTS.join(", "));
        let kind = |word: &str| word.trim().parse::<Coordinates>().map_err(|_| kinds());
        let (mut named, mut others) = ([None; 3], Affine);
        for part in text.split(',') {
            let Some((name, word)) = part.split_once('=') else {
                others = kind(part)?;
                continue;
            };
            let at =
                Self::NAMES.iter().position(|it| name.trim().parse() == Ok(*it)).ok_or("the points are a, b and r")?;
            named[at] = Some(kind(word)?);
        }
        Ok(Self(named.map(|kind| kind.unwrap_or(others))))
    }
}
