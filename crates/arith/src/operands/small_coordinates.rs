//! Points that have two coordinates near zero or near the prime, for a prime just below a power of two.
//!
//! Code for such a prime may keep any number of its full width, and fold a carry back in as a small constant. That
//! addition carries again only if both terms of a sum are within the constant of an end of the range. A scaling can put
//! just one element there, but the products of small coordinates all are.

use super::Random;
use crate::IBig;
use crate::curves::{Coordinates, Curve, Equation, Point, PointSpec};
use crate::number::{BitTest, power_of_two};

/// A sixth root exists once in six tries.
const TRIES: usize = 16;

/// The coordinate that is solved for, so that the point is on its curve.
#[derive(Clone, Copy, PartialEq)]
pub enum Solved {
    X,
    Y,
    Z,
}

#[derive(Clone)]
pub struct SmallCoordinates {
    curve: &'static Curve,
    /// The curve is y² = x³ + `b`.
    b: &'static IBig,
    /// What a carry out of the top limb is worth.
    fold: IBig,
}

impl SmallCoordinates {
    /// With a cofactor, a point that is solved for might be outside the subgroup.
    pub fn of(points: &PointSpec) -> Option<Self> {
        let curve = points.curve;
        let Equation::Weierstrass { a, b } = &curve.equation else { return None };
        let fold = curve.reduced(power_of_two(curve.coordinate_type().bits()));
        let is_folded = fold.bit_len() <= 64 && points.montgomery_inverse == IBig::ONE;
        (is_folded && a.is_zero() && curve.is_whole_group).then_some(Self { curve, b, fold })
    }

    /// Of two such numbers, the product is often just below the folded constant.
    fn small(&self, random: &mut Random) -> IBig {
        let size = match random.below(6) {
            0 => random.bits(self.fold.bit_len() / 2) + 1,
            1 | 2 => &self.fold - 1 - random.below(4),
            _ => (1 + random.below(2) * random.below(8)).into(),
        };
        self.curve.reduced(size * random.pick(&[-1, -1, 1]))
    }

    /// A point and its Z. `None` if these coordinates have no such root.
    pub fn draw(&self, system: Coordinates, solved: Solved, random: &mut Random) -> Option<(Point, IBig)> {
        let (curve, b, weights) = (self.curve, self.b, system.weights());
        let is_jacobian = matches!(system, Coordinates::Jacobian | Coordinates::Xyzz);
        (is_jacobian || system == Coordinates::Projective).then_some(())?;
        // A projective Z would be the root of a whole cubic.
        let solved = if solved == Solved::Z && !is_jacobian { Solved::X } else { solved };
        let attempt = |_| {
            let [x, y, mut z] = [(); 3].map(|()| self.small(random));
            if solved == Solved::Z {
                z = curve.root(&curve.quotient(curve.reduced(y.pow(2) - x.pow(3)), b.clone()), 6)?;
            }
            let [x, y] = [(x, weights[0]), (y, weights[1])].map(|(it, weight)| curve.quotient(it, z.pow(weight)));
            let point = match solved {
                Solved::X => Point::At(curve.root(&curve.reduced(y.pow(2) - b), 3)?, y),
                Solved::Y => curve.point_at(x)?,
                Solved::Z => Point::At(x, y),
            };
            Some((point, z))
        };
        (0..TRIES).find_map(attempt)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Name;
    use crate::curves::PointOperation;

    #[test]
    fn two_products_of_coordinates_are_each_below_the_folded_constant_and_their_sum_is_not() {
        let (curve, mut random) = (Curve::parse("secp256k1").unwrap(), Random::new(1, "sums"));
        let points = PointSpec::new(curve, PointOperation::Double, Coordinates::Projective.into(), 0);
        let source = SmallCoordinates::of(&points).unwrap();
        let folds_twice = |_| {
            let [a, b] = [(); 2].map(|()| source.draw(Coordinates::Projective, Solved::X, &mut random));
            let [a, b] = [a?, b?].map(|(point, z)| points.stored(Name::A, &point, &z));
            let [one, other] = [&a[1] * &b[1], &a[2] * &b[2] * 21].map(|it| curve.reduced(it));
            (one < source.fold && other < source.fold && one + other >= source.fold).then_some(())
        };
        assert!((0..500).find_map(folds_twice).is_some());
    }

    #[test]
    fn the_point_is_on_its_curve_and_two_coordinates_are_small() {
        let (curve, mut random) = (Curve::parse("secp256k1").unwrap(), Random::new(1, "small"));
        let jacobian = [Solved::X, Solved::Y, Solved::Z].map(|solved| (Coordinates::Jacobian, solved));
        for (system, solved) in jacobian.into_iter().chain([(Coordinates::Projective, Solved::X)]) {
            let points = PointSpec::new(curve, PointOperation::Double, system.into(), 0);
            let source = SmallCoordinates::of(&points).unwrap();
            let (point, z) = (0..8).find_map(|_| source.draw(system, solved, &mut random)).unwrap();
            let is_small = |it: &IBig| *it < source.fold || &curve.prime - it < source.fold;
            let stored = points.stored(Name::A, &point, &z);
            assert!(curve.has(&point) && stored.iter().filter(|it| is_small(it)).count() >= 2, "{stored:?}");
        }
    }
}
