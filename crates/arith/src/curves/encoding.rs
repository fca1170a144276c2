//! Converts points to and from the calculator's values, and compresses them into bytes.

use super::{Coordinates, Curve, Encoding, Point};
use crate::number::BitTest;
use crate::{IBig, Layout, Radix, Type, Value};

impl Point {
    /// Infinity is all zeros.
    pub fn coordinates(&self) -> [IBig; 2] {
        match self {
            Self::Infinity => [IBig::ZERO; 2],
            Self::At(x, y) => [x.clone(), y.clone()],
        }
    }
}

impl Curve {
    pub fn coordinate_type(&self) -> Type {
        Type::holding(&self.prime)
    }

    /// `u256`, unless the order needs more.
    pub fn scalar_type(&self) -> Type {
        Type::holding(&self.order)
    }

    pub fn compressed_bytes(&self) -> usize {
        self.prime.bit_len().div_ceil(8) + usize::from(self.encoding == Encoding::Sec1)
    }

    /// The type that holds a compressed point as a number.
    pub(crate) fn compressed_type(&self) -> Type {
        Type::Big((8 * self.compressed_bytes()).next_multiple_of(64).max(384) as u16)
    }

    /// The coordinates in which the kernel library computes on this curve.
    pub fn library_coordinates(&self) -> Coordinates {
        if self.is_edwards() { Coordinates::Extended } else { Coordinates::Xyzz }
    }

    /// The type of a point's x and y in full limbs.
    pub(crate) fn affine_type(&self) -> Type {
        Type::Limbs(Layout { numbers: 2, ..Layout::new(Type::Uint, Radix::whole(32), self.coordinate_type().bits()) })
    }

    pub fn affine(&self, point: &Point) -> Value {
        let [x, y] = point.coordinates();
        Value::new(self.affine_type(), x + (y << self.coordinate_type().bits()))
    }

    /// The point that has these coordinates. `None` if they are not reduced, or not on the curve.
    pub fn point_in(&self, system: Coordinates, coordinates: &[IBig]) -> Option<Point> {
        let is_reduced = coordinates.iter().all(|it| (IBig::ZERO..self.prime.clone()).contains(it));
        is_reduced.then(|| system.point(coordinates, self)).flatten().filter(|point| self.has(point))
    }

    pub fn compressed(&self, point: &Point) -> Vec<u8> {
        let [x, y] = point.coordinates();
        let (is_infinite, is_greater) = (*point == Point::Infinity, &y * 2 > self.prime);
        let little_endian = |number: &IBig, flags: u8| {
            let mut bytes = Vec::new();
            Value::new(self.coordinate_type(), number.clone()).append_bytes(&mut bytes);
            bytes.truncate(self.prime.bit_len().div_ceil(8));
            *bytes.last_mut().expect("a coordinate has bytes") |= flags;
            bytes
        };
        let big_endian = |number, flags| Vec::from_iter(little_endian(number, flags).into_iter().rev());
        match self.encoding {
            Encoding::Sec1 => [vec![if is_infinite { 0 } else { 2 + u8::from(y.bit(0)) }], big_endian(&x, 0)].concat(),
            Encoding::Zcash => big_endian(&x, 0x80 | u8::from(is_infinite) << 6 | u8::from(is_greater) << 5),
            Encoding::Arkworks => little_endian(&x, u8::from(is_greater) << 7 | u8::from(is_infinite) << 6),
            Encoding::Pasta => little_endian(&x, u8::from(y.bit(0)) << 7),
            Encoding::Rfc8032 => little_endian(&y, u8::from(x.bit(0)) << 7),
        }
    }
}
