//! The operations on a curve's points. A user's function may be checked as the usual ones.
//!
//! The library's curve is named `curve` in the calls, and `points.cl` of the harness reads and writes its points.

use super::entry::{Derived, Reference};
use super::{Benchmark, Entry, Family, Feed, Strategy};
use crate::Name::{self, A, B, R};
use crate::Type;
use crate::curves::PointOperation::{self, Add, Compress, Double, Equal, Keep, Multiply, MultiplyGenerator, Negate};

const fn point(name: &'static str, operands: &'static [Name], operation: PointOperation, call: &'static str) -> Entry {
    let entry = Entry::new(name, &[], operands, call, Reference::OnCurve);
    entry.of(Family::Point(operation), Strategy::Bits).within("@.h").costing(8)
}

/// From the products of field elements in it.
const fn taking(products: u32) -> Benchmark {
    Benchmark::feeding(Feed::Result).multiplying(132 * products)
}

impl Entry {
    const fn with_affine(self, affine: &'static [Name]) -> Self {
        Self { affine, is_library_only: true, ..self }
    }
}

#[rustfmt::skip]
pub static ENTRIES: &[Entry] = &[
    point("point_add", &[A, B], Add, "write_point(r, curve_add(point_in(a), point_in(b)))").timed(taking(10)),
    point("point_double", &[A], Double, "write_point(r, curve_double(point_in(a)))"),
    point("point_neg", &[A], Negate, "write_point(r, curve_neg(point_in(a)))"),
    point("point_mul", &[A, B], Multiply, "write_point(r, curve_mul(point_in(a), scalar_in(b)))").costing(256).timed(taking(3300)),

    point("point_add_affine", &[A, B], Add, "write_point(r, curve_add_affine(point_in(a), affine_in(b)))").with_affine(&[B]),
    point("point_neg_affine", &[A], Negate, "write_point(r, curve_from_affine(curve_neg_affine(affine_in(a))))").with_affine(&[A]),
    point("point_mul_generator", &[B], MultiplyGenerator, "write_point(r, curve_mul_table(table, TABLE_BITS, scalar_in(b)))")
        .with_affine(&[]).costing(256).timed(taking(360)),
    point("point_eq", &[A, B], Equal, "r = curve_eq(point_in(a), point_in(b))").with_affine(&[]).yielding(Derived::Fixed(Type::Int)),
    point("point_to_affine", &[A], Keep, "write_affine(r, curve_to_affine(point_in(a)))").with_affine(&[R]),
    point("point_batch_to_affine", &[A], Keep,
        "curve_t points[4] = {curve_from_affine(curve_generator()), point_in(a), curve_identity(), curve_neg(point_in(a))}; \
         curve_affine_t affine[4]; curve_batch_to_affine(affine, points, 4); write_affine(r, affine[1])").with_affine(&[R]),
    point("point_compress", &[A], Compress, "write_bytes(r, curve_compress(affine_in(a)))")
        .with_affine(&[A]).yielding(Derived::Fixed(Type::Big(384))),
    point("point_decompress", &[A], Keep,
        "curve_affine_t back; bool is_point = curve_decompress(curve_compress(affine_in(a)), &back) && curve_is_on_curve(back); \
         back.x = curve_field_select(is_point, back.x, curve_field_one()); write_affine(r, back)").with_affine(&[A, R]).costing(32),
];
