//! A curve and its group law, in affine coordinates as textbooks give it. Code under test hardly ever computes this
//! way, so the two are unlikely to share a mistake.

use crate::number::{self, BitTest, UnsignedAbs, inverse, residue};
use crate::{IBig, Prime};

#[derive(Debug)]
pub enum Equation {
    /// y^2 = x^3 + a x + b.
    Weierstrass { a: IBig, b: IBig },
    /// -x^2 + y^2 = 1 + d x^2 y^2.
    Edwards { d: IBig },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Point {
    /// Only a Weierstrass curve has this point. The identity of an Edwards curve is (0, 1).
    Infinity,
    At(IBig, IBig),
}

/// How a point is usually compressed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    Sec1,
    Zcash,
    Arkworks,
    Pasta,
    Rfc8032,
}

#[derive(Debug)]
pub struct Curve {
    pub name: &'static str,
    /// What `--curve` takes for it: its name, or else its parameters.
    pub definition: &'static str,
    pub prime: IBig,
    pub equation: Equation,
    pub generator: Point,
    /// The order of the generator, which is prime.
    pub order: IBig,
    /// Whether every point of the curve is a multiple of the generator, so that the cofactor is 1.
    pub is_whole_group: bool,
    pub encoding: Encoding,
}

impl PartialEq for Curve {
    fn eq(&self, other: &Self) -> bool {
        self.definition == other.definition
    }
}

impl Curve {
    pub(crate) fn reduced(&self, number: IBig) -> IBig {
        residue(&number, &self.prime)
    }

    pub(crate) fn quotient(&self, dividend: IBig, divisor: IBig) -> IBig {
        self.reduced(dividend * inverse(&self.reduced(divisor), &self.prime))
    }

    pub fn is_edwards(&self) -> bool {
        matches!(self.equation, Equation::Edwards { .. })
    }

    pub fn identity(&self) -> Point {
        if self.is_edwards() { Point::At(IBig::ZERO, IBig::ONE) } else { Point::Infinity }
    }

    pub fn has(&self, point: &Point) -> bool {
        let Point::At(x, y) = point else {
            return !self.is_edwards();
        };
        let (xx, yy) = (x * x, y * y);
        self.reduced(match &self.equation {
            Equation::Weierstrass { a, b } => (xx + a) * x + b - yy,
            Equation::Edwards { d } => self.reduced(&xx * &yy) * d + 1 + xx - yy,
        })
        .is_zero()
    }

    pub fn negate(&self, point: &Point) -> Point {
        match point {
            Point::Infinity => Point::Infinity,
            Point::At(x, y) if self.is_edwards() => Point::At(self.reduced(-x), y.clone()),
            Point::At(x, y) => Point::At(x.clone(), self.reduced(-y)),
        }
    }

    pub fn add(&self, left: &Point, right: &Point) -> Point {
        let (Point::At(x1, y1), Point::At(x2, y2)) = (left, right) else {
            return if *left == Point::Infinity { right.clone() } else { left.clone() };
        };
        let slope = match &self.equation {
            Equation::Edwards { d } => {
                let (xx, yy) = (self.reduced(x1 * x2), self.reduced(y1 * y2));
                let twist = self.reduced(d * &xx) * &yy;
                return Point::At(self.quotient(x1 * y2 + y1 * x2, 1 + &twist), self.quotient(yy + xx, 1 - twist));
            }
            Equation::Weierstrass { .. } if x1 != x2 => self.quotient(y2 - y1, x2 - x1),
            Equation::Weierstrass { .. } if y1 != y2 || y1.is_zero() => return Point::Infinity,
            Equation::Weierstrass { a, .. } => self.quotient(3 * x1 * x1 + a, 2 * y1),
        };
        let x = self.reduced(&slope * &slope - x1 - x2);
        let y = self.reduced(slope * (x1 - &x) - y1);
        Point::At(x, y)
    }

    /// The scalar must not be negative.
    pub fn multiply(&self, point: &Point, scalar: &IBig) -> Point {
        (0..scalar.bit_len()).rev().fold(self.identity(), |sum, bit| {
            let doubled = self.add(&sum, &sum);
            if scalar.bit(bit) { self.add(&doubled, point) } else { doubled }
        })
    }

    /// A point with this x. It is `None` on a curve with a cofactor, where the point might be outside the subgroup.
    pub(crate) fn point_at(&self, x: IBig) -> Option<Point> {
        let (Equation::Weierstrass { a, b }, true) = (&self.equation, self.is_whole_group) else {
            return None;
        };
        let y = self.square_root(&self.reduced((&x * &x + a) * &x + b))?;
        Some(Point::At(x, y))
    }

    /// A root of a reduced number, if it has one.
    pub(crate) fn square_root(&self, square: &IBig) -> Option<IBig> {
        // Only a prime that is 3 modulo 4 has the quick way, which takes one power.
        if !self.prime.bit(1) {
            return Prime::assumed(&self.prime).square_root(square);
        }
        let root = number::modular_power(square, &((&self.prime).unsigned_abs() / 4_u8 + 1_u8), &self.prime);
        (self.reduced(&root * &root) == *square).then_some(root)
    }

    /// The x of another point with the same y, on a Weierstrass curve where every point is in the subgroup.
    /// Dividing the cubic by its known root leaves a quadratic, whose roots are (-x ± √(-3x² - 4a)) / 2.
    pub(crate) fn other_x_with_same_y(&self, x: &IBig) -> Option<IBig> {
        let (Equation::Weierstrass { a, .. }, true) = (&self.equation, self.is_whole_group) else {
            return None;
        };
        let root = self.square_root(&self.reduced(x * x * -3 - a * 4))?;
        Some(self.reduced((root - x) * ((&self.prime >> 1) + IBig::ONE)))
    }

    /// A cube root of 1 other than 1, on a curve with a = 0. Multiplying x by it gives another point with the same y.
    pub(crate) fn cube_root_of_one(&self) -> Option<IBig> {
        let third = (&self.prime).unsigned_abs() / 3_u8;
        let mut roots = (2..).map(|base| number::modular_power(&base.into(), &third, &self.prime));
        let has_one = matches!(&self.equation, Equation::Weierstrass { a, .. } if a.is_zero());
        (has_one && &self.prime % 3_u8 == 1).then(|| roots.find(|root| *root != IBig::ONE))?
    }
}
