//! Shows and shrinks points by way of the small multiples of the generator. A failure is far easier to read as
//! `point_add(G, -G)` than as eight long coordinates.

use super::spec::NAMED_MULTIPLES;
use super::{Point, PointSpec};
use crate::{Name, Tuple, Value};

impl PointSpec {
    /// The n for which the point is n G, if n is small.
    fn times(&self, point: &Point) -> Option<i32> {
        (0..=NAMED_MULTIPLES as i32).flat_map(|times| [times, -times]).find(|&times| self.multiple(times) == *point)
    }

    /// The Z of 1 or 2, if either, in which the point has exactly the bits of `value`.
    fn tiny_z(&self, name: Name, value: &Value, point: &Point) -> Option<u8> {
        (1..=2).find(|&z| self.value(name, value.ty, point, z) == *value)
    }

    /// A short name such as `2G` or `-G with Z = 2`. Any other operand is called by its variable's name.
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

    /// The call as text, such as `point_add(G, -G)`.
    pub(crate) fn expression(&self, function: &str, operands: &Tuple) -> String {
        let words = operands.iter().filter(|(name, _)| **name != Name::M).map(|(&name, value)| self.label(name, value));
        format!("{function}({})", Vec::from_iter(words).join(", "))
    }

    /// The shrinker's measure of a point. Small multiples of the generator, with a tiny Z, are lowest.
    pub fn complexity(&self, name: Name, value: &Value) -> usize {
        const OTHER: usize = 4 * NAMED_MULTIPLES;
        let Some(point) = self.point(name, value) else {
            return 4 * OTHER;
        };
        let times = self.times(&point).map_or(2 * OTHER, |it| 2 * it.unsigned_abs() as usize + usize::from(it < 0));
        times + self.tiny_z(name, value, &point).map_or(OTHER, usize::from)
    }

    /// Values for the shrinker to try in a point's place. Each is a point of the same subgroup.
    pub fn simpler(&self, name: Name, value: &Value) -> Vec<Value> {
        let points = [0, 1, -1, 2, 3].map(|times| self.multiple(times)).into_iter().chain(self.point(name, value));
        let rescaled = points.flat_map(|point| [1, 2].map(|z| self.value(name, value.ty, &point, z)));
        let mut values = Vec::from_iter(rescaled.chain([value.clone()]));
        values.dedup();
        values
    }
}
