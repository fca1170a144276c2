//! The operations on a curve's points. A user's function may be checked as the usual ones.

use super::entry::{Reference, TypeRule};
use super::{Entry, Family, Strategy};
use crate::Name::{self, A, B, R};
use crate::Type;
use crate::curves::PointOperation::{self, Add, Compress, Double, Equal, Keep, Multiply, MultiplyGenerator, Negate};

const fn point(name: &'static str, operands: &'static [Name], operation: PointOperation) -> Entry {
    let entry = Entry::new(name, &[], operands, Reference::OnCurve);
    entry.of(Family::Point(operation), Strategy::Bits).in_library().costing(8)
}

impl Entry {
    const fn with_affine(self, affine: &'static [Name]) -> Self {
        Self { affine, is_library_only: true, ..self }
    }
}

#[rustfmt::skip]
pub static ENTRIES: &[Entry] = &[
    point("point_add", &[A, B], Add),
    point("point_double", &[A], Double),
    point("point_neg", &[A], Negate),
    point("point_mul", &[A, B], Multiply).costing(256),

    point("point_add_affine", &[A, B], Add).with_affine(&[B]),
    point("point_neg_affine", &[A], Negate).with_affine(&[A]),
    point("point_mul_generator", &[B], MultiplyGenerator).with_affine(&[]).costing(256),
    point("point_eq", &[A, B], Equal).with_affine(&[]).yielding(TypeRule::Fixed(Type::Int)),
    point("point_to_affine", &[A], Keep).with_affine(&[R]),
    point("point_batch_to_affine", &[A], Keep).with_affine(&[R]),
    point("point_compress", &[A], Compress).with_affine(&[A]).yielding(TypeRule::Fixed(Type::Big(384))),
    point("point_decompress", &[A], Keep).with_affine(&[A, R]).costing(32),
];
