//! A function on points: which operands it is meant for, what it must give, and how it may fail.

use super::operation::Outcome;
use super::{Coordinates, Curve, OperandCoordinates, Point, PointOperation};
use crate::number::{inverse, power_of_two};
use crate::{Batch, Column, IBig, Name, Tuple, Type, Value};

/// Multiples of the generator up to this are called by their names.
const NAMED_MULTIPLES: usize = 4;

/// What is special about some operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SpecialCase {
    Ordinary,
    InfiniteOperand,
    /// In different scalings.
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
    /// It is meant only for ordinary operands.
    pub is_incomplete: bool,
    forms: OperandCoordinates,
    /// How 1 is held, and the inverse of that.
    one: IBig,
    pub montgomery_inverse: IBig,
    /// From the identity up.
    multiples: Vec<Point>,
}

impl PointSpec {
    /// Coordinates are held times 2 to the power `montgomery_bits`.
    pub fn new(
        curve: &'static Curve,
        operation: PointOperation,
        forms: OperandCoordinates,
        montgomery_bits: usize,
    ) -> Self {
        let one = curve.reduced(power_of_two(montgomery_bits));
        let multiples = std::iter::successors(Some(curve.identity()), |last| Some(curve.add(last, &curve.generator)));
        let (montgomery_inverse, multiples) =
            (inverse(&one, &curve.prime), multiples.take(NAMED_MULTIPLES + 1).collect());
        Self { curve, operation, is_incomplete: false, forms, one, montgomery_inverse, multiples }
    }

    /// `None` for what is no point.
    pub fn coordinates(&self, name: Name) -> Option<Coordinates> {
        self.operation.is_point(name).then(|| self.forms.of(name))
    }

    /// The generator times a small number.
    pub(crate) fn multiple(&self, times: i32) -> Point {
        let point = &self.multiples[times.unsigned_abs() as usize];
        if times < 0 { self.curve.negate(point) } else { point.clone() }
    }

    /// The number that a held one stands for.
    pub(crate) fn plain(&self, held: IBig) -> IBig {
        self.curve.reduced(held * &self.montgomery_inverse)
    }

    /// The coordinates as they are held, for a Z that is not zero.
    pub(crate) fn held(&self, name: Name, point: &Point, z: &IBig) -> Vec<IBig> {
        let coordinates = self.forms.of(name).of(point, z, self.curve);
        coordinates.into_iter().map(|coordinate| self.curve.reduced(coordinate * &self.one)).collect()
    }

    pub(crate) fn value(&self, name: Name, ty: Type, point: &Point, z: u8) -> Value {
        let Type::Limbs(layout) = ty else { unreachable!("a point is held in limbs") };
        Value::new(ty, layout.holding(&self.held(name, point, &z.into())))
    }

    fn point(&self, name: Name, value: &Value) -> Option<Point> {
        self.forms.of(name).point(&Vec::from_iter(value.numbers().into_iter().map(|it| self.plain(it))), self.curve)
    }

    /// What is special about the operands, and the right result. `None` if they are no points of the curve.
    fn work_out(&self, operands: &Tuple) -> Option<(SpecialCase, Outcome)> {
        let (curve, identity) = (self.curve, &self.multiples[0]);
        let point = |name| self.point(name, &operands[&name]).filter(|point| curve.has(point));
        let given = self.operation.operands(curve, operands, point)?;
        let result = self.operation.apply(curve, &given);
        let are_equal = self.operation.is_point(Name::B) && given.a == given.b;
        let is_in_disguise = || operands[&Name::A].numbers()[..2] != operands[&Name::B].numbers()[..2];
        let situation = match &result {
            _ if given.a == *identity || given.b == *identity => SpecialCase::InfiniteOperand,
            Outcome::Point(point) if point == identity => SpecialCase::InfiniteResult,
            _ if are_equal && is_in_disguise() => SpecialCase::EqualInDisguise,
            _ if are_equal => SpecialCase::Equal,
            _ if given.scalar > curve.order => SpecialCase::ScalarPastOrder,
            _ => SpecialCase::Ordinary,
        };
        Some((situation, result))
    }

    /// The right results, with a Z of 1. Rows that the function is not meant for are no longer `admitted`.
    pub(crate) fn results(&self, inputs: &Batch, ty: Type, admitted: &mut [bool]) -> Column {
        let mut column = Column::empty(Name::R, ty);
        for (row, admitted) in admitted.iter_mut().enumerate() {
            let is_meant =
                |(situation, _): &(SpecialCase, _)| !self.is_incomplete || *situation == SpecialCase::Ordinary;
            let outcome = admitted.then(|| self.work_out(&inputs.tuple(row))).flatten().filter(is_meant);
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

    /// With zeros for an X and a Y that have no meaning, since they need not even be written.
    pub(crate) fn without_free_coordinates(&self, result: &Value) -> Value {
        let numbers = result.numbers();
        let is_free = self.infinity_has_arbitrary_xy() && self.curve.reduced(numbers[2].clone()).is_zero();
        let bits = if is_free { 2 * result.ty.bits() / numbers.len() } else { 0 };
        Value::new(result.ty, result.bits() >> bits << bits)
    }

    /// A result's plain x and y, in the places of its first two coordinates. Infinity is all zeros,
    /// and what is no point at all is all ones.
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
        self.work_out(operands).map_or(SpecialCase::Ordinary, |(situation, _)| situation)
    }

    /// `None` for a result that is merely another point.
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

    /// Which small multiple of the generator it is.
    fn times(&self, point: &Point) -> Option<i32> {
        (0..=NAMED_MULTIPLES as i32).flat_map(|times| [times, -times]).find(|&times| self.multiple(times) == *point)
    }

    /// The least Z, if it is tiny, that gives the value's very bits.
    fn tiny_z(&self, name: Name, value: &Value, point: &Point) -> Option<u8> {
        (1..=2).find(|&z| self.value(name, value.ty, point, z) == *value)
    }

    /// `2G`, `-G with Z = 2`, or `P` for any other.
    pub fn label(&self, name: Name, value: &Value) -> String {
        if self.coordinates(name).is_none() {
            return value.literal();
        }
        let Some(point) = self.point(name, value).filter(|point| self.curve.has(point)) else {
            return "no point of the curve".into();
        };
        let own = match self.times(&point) {
            Some(0) => return if self.curve.is_edwards() { "the identity" } else { "infinity" }.into(),
            Some(1) => "G".into(),
            Some(-1) => "-G".into(),
            Some(times) => format!("{times}G"),
            None if name == Name::R => return value.literal(),
            None => return name.to_string(),
        };
        match self.tiny_z(name, value, &point) {
            Some(1) => own,
            Some(z) => format!("{own} with Z = {z}"),
            None => format!("{own} rescaled"),
        }
    }

    /// As [`Self::label`], but with the plain x and y of a point that has no name.
    pub fn description(&self, name: Name, value: &Value) -> String {
        match self.point(name, value).filter(|point| self.curve.has(point) && self.times(point).is_none()) {
            Some(Point::At(x, y)) => format!("x = {x:#x}, y = {y:#x}"),
            _ => self.label(name, value),
        }
    }

    /// `point_add(G, -G)`.
    pub(crate) fn expression(&self, function: &str, operands: &Tuple) -> String {
        let words = operands.iter().filter(|(name, _)| **name != Name::M).map(|(&name, value)| self.label(name, value));
        format!("{function}({})", Vec::from_iter(words).join(", "))
    }

    /// Lower is simpler: small multiples of the generator, and a tiny Z.
    pub fn complexity(&self, name: Name, value: &Value) -> usize {
        const OTHER: usize = 4 * NAMED_MULTIPLES;
        let Some(point) = self.point(name, value) else {
            return 4 * OTHER;
        };
        let times = self.times(&point).map_or(2 * OTHER, |it| 2 * it.unsigned_abs() as usize + usize::from(it < 0));
        times + self.tiny_z(name, value, &point).map_or(OTHER, usize::from)
    }

    /// Values to try in a point's place. Each is a point of the same subgroup.
    pub fn simpler(&self, name: Name, value: &Value) -> Vec<Value> {
        let points = [0, 1, -1, 2, 3].map(|times| self.multiple(times)).into_iter().chain(self.point(name, value));
        let rescaled = points.flat_map(|point| [1, 2].map(|z| self.value(name, value.ty, &point, z)));
        let mut values = Vec::from_iter(rescaled.chain([value.clone()]));
        values.dedup();
        values
    }
}
