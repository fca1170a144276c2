//! The operations on points, and their right results.

use super::{Coordinates, Curve, Point};
use crate::{IBig, Name, Tuple, UBig};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PointOperation {
    Add,
    Double,
    Negate,
    /// By the scalar `b`.
    Multiply,
    MultiplyGenerator,
    /// The same point, perhaps in other coordinates.
    Keep,
    Equal,
    /// Gives the compressed bytes as a number, with the first byte highest.
    Compress,
}

pub(super) enum Outcome {
    Point(Point),
    Number(IBig),
}

/// If an operation lacks one of these, the point is the generator and the scalar is 1.
pub(super) struct Operands {
    pub a: Point,
    pub b: Point,
    pub scalar: IBig,
}

impl PointOperation {
    pub fn is_point(self, name: Name) -> bool {
        match name {
            Name::A => true,
            Name::B => matches!(self, Self::Add | Self::Equal),
            Name::R => !matches!(self, Self::Equal | Self::Compress),
            _ => false,
        }
    }

    pub(crate) fn has_scalar(self) -> bool {
        matches!(self, Self::Multiply | Self::MultiplyGenerator)
    }

    /// `point` finds the point in an operand. The result is `None` if that fails for any operand that should be a
    /// point.
    pub(super) fn operands(
        self,
        curve: &Curve,
        tuple: &Tuple,
        point: impl Fn(Name) -> Option<Point>,
    ) -> Option<Operands> {
        let point = |name| {
            if self.is_point(name) && tuple.contains_key(&name) { point(name) } else { Some(curve.generator.clone()) }
        };
        let scalar = if self.has_scalar() { tuple[&Name::B].number() } else { IBig::ONE };
        Some(Operands { a: point(Name::A)?, b: point(Name::B)?, scalar })
    }

    pub(super) fn apply(self, curve: &Curve, Operands { a, b, scalar }: &Operands) -> Outcome {
        Outcome::Point(match self {
            Self::Add => curve.add(a, b),
            Self::Double => curve.add(a, a),
            Self::Negate => curve.negate(a),
            Self::Multiply | Self::MultiplyGenerator => curve.multiply(a, scalar),
            Self::Keep => a.clone(),
            Self::Equal => return Outcome::Number((a == b).into()),
            Self::Compress => return Outcome::Number(UBig::from_be_bytes(&curve.compressed(a)).into()),
        })
    }

    /// The bits of the result, if all points are stored in affine coordinates.
    pub(crate) fn on_affine(self, curve: &Curve, tuple: &Tuple) -> Option<IBig> {
        let operands =
            self.operands(curve, tuple, |name| curve.point_in(Coordinates::Affine, &tuple[&name].numbers()))?;
        Some(match self.apply(curve, &operands) {
            Outcome::Point(point) => curve.affine(&point).bits().clone(),
            Outcome::Number(number) => number,
        })
    }
}
