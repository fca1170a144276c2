//! Changes to a stored point that keep it on its curve.
//!
//! Multiplying each coordinate by a power of one factor gives another *scaling* of the same point. The power is the
//! coordinate's *weight*: 2, 3 and 1 for Jacobian X, Y and Z. So a coordinate can be given any value for which a root of
//! that degree exists.

use std::iter::successors;

use super::Random;
use crate::curves::{Coordinates, Curve, Equation, PointSpec};
use crate::number::{UnsignedAbs, gcd, inverse, modular_power};
use crate::{IBig, Name, Prime, Type, Value};

const X: usize = 0;
const Y: usize = 1;

impl Coordinates {
    pub(super) fn weights(self) -> &'static [usize] {
        match self {
            Self::Affine => &[0, 0],
            Self::Jacobian => &[2, 3, 1],
            Self::Projective => &[1, 1, 1],
            Self::Xyzz => &[2, 3, 2, 3],
            Self::Extended => &[1, 1, 1, 1],
        }
    }
}

impl Curve {
    /// A root of a reduced number other than zero. Some that exist are not found, which only costs the caller another try.
    pub(super) fn root(&self, number: &IBig, degree: usize) -> Option<IBig> {
        if degree == 0 || number.is_zero() {
            return None;
        }
        let odd = degree >> degree.trailing_zeros();
        let root = if odd > 1 { self.odd_root(number, odd)? } else { number.clone() };
        let prime = Prime::assumed(&self.prime);
        let halve = |square: IBig, _| {
            if prime.two_adicity == 1 { self.square_root(&square) } else { prime.square_root(&square) }
        };
        (0..degree.trailing_zeros()).try_fold(root, halve)
    }

    /// The power can be undone in the largest subgroup whose order shares no factor with `degree`. What is then amiss lies
    /// in the small subgroup of the remaining order, which is searched.
    fn odd_root(&self, number: &IBig, degree: usize) -> Option<IBig> {
        const MAX_SEARCHED_ORDER: usize = 256;
        let (mut order, exponent) = (&self.prime - 1_u8, IBig::from(degree));
        while let Some(shared) = Some(gcd(&order, &exponent)).filter(|it| !it.is_one()) {
            order /= shared;
        }
        let power = |base: &IBig, exponent: &IBig| modular_power(base, &exponent.unsigned_abs(), &self.prime);
        let is_root = |root: &IBig| power(root, &exponent) == *number;
        let near = power(number, &inverse(&exponent, &order));
        if is_root(&near) {
            return Some(near);
        }
        let remaining = (&self.prime - 1_u8) / &order;
        let count = usize::try_from(&remaining).ok().filter(|&it| it <= MAX_SEARCHED_ORDER)?;
        let order_of_powers = &remaining / gcd(&remaining, &exponent);
        (power(&near, &(exponent.clone() * &order_of_powers)) == power(number, &order_of_powers)).then_some(())?;
        let units = (2..12).map(|base| power(&base.into(), &order));
        let multiples =
            |unit: IBig| successors(Some(near.clone()), move |it| Some(it * &unit % &self.prime)).take(count);
        units.flat_map(multiples).find(is_root)
    }
}

impl PointSpec {
    pub(super) fn plain_coordinates(&self, point: &Value) -> Vec<IBig> {
        point.numbers().into_iter().map(|stored| self.plain(stored)).collect()
    }

    /// The `point` with some coordinates replaced. The others keep their very limbs, which need not be tight.
    fn with_coordinates(&self, point: &Value, mut replacement: impl FnMut(usize) -> Option<IBig>) -> Value {
        let part = |(at, old): (usize, Value)| match replacement(at) {
            Some(plain) => Value::of_number(old.ty, self.stored_number(plain)),
            None => old,
        };
        let parts = Vec::from_iter(point.parts().into_iter().enumerate().map(part));
        Value::new(point.ty, parts.iter().rfold(IBig::ZERO, |above, part| (above << part.ty.bits()) + part.bits()))
    }

    pub(super) fn rescaled(&self, name: Name, point: &Value, factor: &IBig) -> Value {
        let (weights, plain) = (self.coordinates(name).unwrap_or_default().weights(), self.plain_coordinates(point));
        self.with_coordinates(point, |at| Some(&plain[at] * factor.pow(weights[at])))
    }

    /// `moved` is the point `old` with the coordinate at `changed` set to another value. This finds a point of the curve
    /// that has that value: another scaling of `old`, or another point that also keeps one more coordinate.
    pub fn back_on_curve(
        &self,
        name: Name,
        old: &Value,
        moved: &Value,
        changed: usize,
        random: &mut Random,
    ) -> Option<Value> {
        let (Some(system), Type::Limbs(_)) = (self.coordinates(name), old.ty) else {
            return Some(moved.clone());
        };
        let (before, after) = (self.plain_coordinates(old), self.plain_coordinates(moved));
        let by_scaling =
            || {
                let ratio = self.curve.quotient(after[changed].clone(), before[changed].clone());
                let factor = self.curve.root(&ratio, system.weights()[changed])?;
                Some(self.with_coordinates(moved, |at| {
                    (at != changed).then(|| &before[at] * factor.pow(system.weights()[at]))
                }))
            };
        let unknown = if changed == Y || (changed != X && random.one_in(2)) { X } else { Y };
        let by_solving = || {
            (system != Coordinates::Xyzz || changed <= Y).then_some(())?;
            let solved = self.solve_for(unknown, system, &after)?;
            Some(self.with_coordinates(moved, |at| (at == unknown).then(|| solved.clone())))
        };
        if random.one_in(2) { by_scaling().or_else(by_solving) } else { by_solving().or_else(by_scaling) }
    }

    /// The X or the Y that puts the other coordinates on the curve. With a cofactor the point might leave the subgroup.
    fn solve_for(&self, unknown: usize, system: Coordinates, plain: &[IBig]) -> Option<IBig> {
        let (curve, Equation::Weierstrass { a, b }, true) =
            (self.curve, &self.curve.equation, self.curve.is_whole_group)
        else {
            return None;
        };
        let [under_x, under_y] = match system {
            Coordinates::Affine => [IBig::ONE, IBig::ONE],
            Coordinates::Xyzz => [plain[2].clone(), plain[3].clone()],
            _ => [X, Y].map(|at| plain[2].pow(system.weights()[at])),
        };
        if unknown == Y {
            let x = curve.quotient(plain[X].clone(), under_x);
            return Some(curve.root(&curve.reduced((&x * &x + a) * x + b), 2)? * under_y);
        }
        let y = curve.quotient(plain[Y].clone(), under_y);
        Some(curve.root(&curve.reduced(&y * &y - b), 3).filter(|_| a.is_zero())? * under_x)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::curves::{CURVES, PointOperation};
    use crate::{Layout, Radix};

    #[test]
    fn every_cube_has_its_root_found() {
        let mut random = Random::new(1, "cubes");
        for curve in CURVES.iter().flat_map(|curve| [curve; 16]) {
            let cube = curve.reduced(random.bits(200).pow(3));
            assert_eq!(curve.root(&cube, 3).map(|root| curve.reduced(root.pow(3))), Some(cube), "{}", curve.name);
        }
    }

    #[test]
    fn a_moved_coordinate_keeps_its_value_and_the_point_stays_on_the_curve() {
        let mut random = Random::new(1, "moves");
        let systems = [Coordinates::Jacobian, Coordinates::Projective, Coordinates::Xyzz, Coordinates::Extended];
        for (curve, system) in CURVES.iter().flat_map(|curve| systems.map(|it| (curve, it))) {
            let points = PointSpec::new(curve, PointOperation::Double, system.into(), 384);
            let layout = Layout { numbers: system.count() as u8, ..Layout::new(Type::Uint, Radix::whole(32), 384) };
            let stored = points.stored(Name::A, &curve.generator, &5.into());
            let old = Value::new(Type::Limbs(layout), layout.holding(&stored));
            for changed in (0..system.count()).filter(|_| system.suits(curve)) {
                let mended = (0..200).find_map(|_| {
                    let moved = points.with_coordinates(&old, |at| (at == changed).then(|| random.bits(200)));
                    Some((points.back_on_curve(Name::A, &old, &moved, changed, &mut random)?, moved))
                });
                let (mended, moved) = mended.unwrap_or_else(|| panic!("{} {system} {changed}", curve.name));
                assert_eq!(mended.numbers()[changed], moved.numbers()[changed]);
                assert!(curve.has(&points.point(Name::A, &mended).unwrap()), "{} {system} {changed}", curve.name);
            }
        }
    }
}
