//! The operations on a curve's points, which only a user's function is checked as.

use super::entry::Reference;
use super::{Aim, Entry, Family};
use crate::Name::{self, A, B};
use crate::curves::PointOperation::{self, Add, Double, Multiply, Negate};

const fn point(name: &'static str, operands: &'static [Name], operation: PointOperation, cost: u64) -> Entry {
    Entry::new(name, &[], operands, "", Reference::OnCurve).of(Family::Point(operation), Aim::Bits).costing(cost)
}

pub static ENTRIES: &[Entry] = &[
    point("point_add", &[A, B], Add, 8),
    point("point_double", &[A], Double, 8),
    point("point_neg", &[A], Negate, 8),
    point("point_mul", &[A, B], Multiply, 256),
];
