//! The spec of a function on points: which operands it is meant for, what it must return, and what is wrong with a
//! result that differs.

use super::operation::Outcome;
use super::{Coordinates, Curve, OperandCoordinates, Point, PointOperation};
use crate::number::{inverse, power_of_two};
use crate::{Batch, Column, IBig, Name, Tuple, Type, Value};

/// Multiples of the generator up to this are called by their names.
pub(super) const NAMED_MULTIPLES: usize = 4;

/// The case of the group law that some operands fall under. Formulas often get one of them wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SpecialCase {
    Ordinary,
    InfiniteOperand,
    /// The points are equal, but in different scalings.
    EqualInDisguise,
    Equal,
    /// Opposite points, or a scalar that is a multiple of the order.
    InfiniteResult,
    ScalarPastOrder,
}

/// What is wrong with a result, whatever its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PointDefect {
    WrongSign,
    /// T, or ZZ and ZZZ, or a Z of zero, do not agree with the other coordinates.
    Inconsistent,
    OffCurve,
}

#[derive(Clone, Debug)]
pub struct PointSpec {
    pub curve: &'static Curve,
    pub operation: PointOperation,
    /// The function uses incomplete formulas, so it is meant only for [`SpecialCase::Ordinary`] operands.
    pub is_incomplete: bool,
    systems: OperandCoordinates,
    /// The stored form of 1, and its inverse. Both are 1 unless coordinates are in Montgomery's form.
    montgomery_one: IBig,
    pub montgomery_inverse: IBig,
    /// The first multiples of the generator, from the identity up.
    multiples: Vec<Point>,
}

impl PointSpec {
    /// Coordinates are stored multiplied by 2^`montgomery_bits`.
    pub fn new(
        curve: &'static Curve,
        operation: PointOperation,
        systems: OperandCoordinates,
        montgomery_bits: usize,
    ) -> Self {
        let montgomery_one = curve.reduced(power_of_two(montgomery_bits));
        let multiples = std::iter::successors(Some(curve.identity()), |last| Some(curve.add(last, &curve.generator)));
        let (montgomery_inverse, multiples) =
            (inverse(&montgomery_one, &curve.prime), multiples.take(NAMED_MULTIPLES + 1).collect());
        Self { curve, operation, is_incomplete: false, systems, montgomery_one, montgomery_inverse, multiples }
    }

    /// `None` if the variable is not a point.
    pub fn coordinates(&self, name: Name) -> Option<Coordinates> {
        self.operation.is_point(name).then(|| self.systems.of(name))
    }

    /// The generator times a small number.
    pub(crate) fn multiple(&self, times: i32) -> Point {
        let point = &self.multiples[times.unsigned_abs() as usize];
        if times < 0 { self.curve.negate(point) } else { point.clone() }
    }

    /// The number that a stored one stands for.
    pub(crate) fn plain(&self, stored: IBig) -> IBig {
        self.curve.reduced(stored * &self.montgomery_inverse)
    }

    /// The coordinates as the function stores them, for a Z that is not zero.
    pub(crate) fn stored(&self, name: Name, point: &Point, z: &IBig) -> Vec<IBig> {
        let coordinates = self.systems.of(name).of(point, z, self.curve);
        coordinates.into_iter().map(|coordinate| self.stored_number(coordinate)).collect()
    }

    pub(crate) fn stored_number(&self, plain: IBig) -> IBig {
        self.curve.reduced(plain * &self.montgomery_one)
    }

    pub(super) fn value(&self, name: Name, ty: Type, point: &Point, z: u8) -> Value {
        let Type::Limbs(layout) = ty else { unreachable!("a point is held in limbs") };
        Value::new(ty, layout.holding(&self.stored(name, point, &z.into())))
    }

    pub(crate) fn point(&self, name: Name, value: &Value) -> Option<Point> {
        self.systems.of(name).point(&Vec::from_iter(value.numbers().into_iter().map(|it| self.plain(it))), self.curve)
    }

    /// The special case of the operands, and the right result. `None` if an operand is not a point of the curve.
    fn evaluate(&self, operands: &Tuple) -> Option<(SpecialCase, Outcome)> {
        let (curve, identity) = (self.curve, &self.multiples[0]);
        let point = |name| self.point(name, &operands[&name]).filter(|point| curve.has(point));
        let given = self.operation.operands(curve, operands, point)?;
        let result = self.operation.apply(curve, &given);
        let are_equal = self.operation.is_point(Name::B) && given.a == given.b;
        let differ_in_scaling = || operands[&Name::A].numbers()[..2] != operands[&Name::B].numbers()[..2];
        let special_case = match &result {
            _ if given.a == *identity || given.b == *identity => SpecialCase::InfiniteOperand,
            Outcome::Point(point) if point == identity => SpecialCase::InfiniteResult,
            _ if are_equal && differ_in_scaling() => SpecialCase::EqualInDisguise,
            _ if are_equal => SpecialCase::Equal,
            _ if given.scalar > curve.order => SpecialCase::ScalarPastOrder,
            _ => SpecialCase::Ordinary,
        };
        Some((special_case, result))
    }

    /// The right results, with a Z of 1. Clears `admitted` in the rows that the function is not meant for.
    pub(crate) fn results(&self, inputs: &Batch, ty: Type, admitted: &mut [bool]) -> Column {
        let mut column = Column::empty(Name::R, ty);
        for (row, admitted) in admitted.iter_mut().enumerate() {
            let is_meant =
                |(special_case, _): &(SpecialCase, _)| !self.is_incomplete || *special_case == SpecialCase::Ordinary;
            let outcome = admitted.then(|| self.evaluate(&inputs.tuple(row))).flatten().filter(is_meant);
            *admitted = outcome.is_some();
            let result = match outcome {
                Some((_, Outcome::Point(point))) => self.value(Name::R, ty, &point, 1),
                Some((_, Outcome::Number(number))) => Value::new(ty, number),
                None => Value::new(ty, 0),
            };
            result.append_bytes(&mut column.bytes);
        }
        column
    }

    /// Whether a Z of zero leaves the result's X and Y without meaning.
    pub fn infinity_has_arbitrary_xy(&self) -> bool {
        matches!(self.coordinates(Name::R), Some(Coordinates::Jacobian | Coordinates::Xyzz))
    }

    pub fn has_arbitrary_xy(&self, result: &Value) -> bool {
        self.infinity_has_arbitrary_xy() && self.curve.reduced(result.numbers().swap_remove(2)).is_zero()
    }

    /// Sets the X and Y of an infinite result to zero if they have no meaning, since the function need not write them.
    pub(crate) fn without_free_coordinates(&self, result: &Value) -> Value {
        let bits = if self.has_arbitrary_xy(result) { 2 * result.ty.bits() / result.numbers().len() } else { 0 };
        Value::new(result.ty, result.bits() >> bits << bits)
    }

    /// A result's affine x and y, in the places of its first two coordinates. Infinity becomes all zeros, and
    /// coordinates that stand for no point become all ones.
    pub(crate) fn canonical(&self, result: &Value) -> Value {
        let bits = match self.point(Name::R, result) {
            Some(Point::Infinity) => IBig::ZERO,
            Some(Point::At(x, y)) if !(x.is_zero() && y.is_zero()) => {
                x + (y << (result.ty.bits() / result.numbers().len()))
            }
            _ => IBig::NEG_ONE,
        };
        Value::new(result.ty, bits)
    }

    pub fn special_case(&self, operands: &Tuple) -> SpecialCase {
        self.evaluate(operands).map_or(SpecialCase::Ordinary, |(special_case, _)| special_case)
    }

    /// `None` if the result is just another point of the curve.
    pub fn defect(&self, expected: &Value, actual: &Value) -> Option<PointDefect> {
        self.coordinates(Name::R)?;
        match self.point(Name::R, actual) {
            None => Some(PointDefect::Inconsistent),
            Some(point) if !self.curve.has(&point) => Some(PointDefect::OffCurve),
            Some(point) => {
                (Some(self.curve.negate(&point)) == self.point(Name::R, expected)).then_some(PointDefect::WrongSign)
            }
        }
    }
}
