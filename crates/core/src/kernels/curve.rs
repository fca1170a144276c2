//! The header that fixes a curve at build time.

use clarith_arith::curves::{Curve, Encoding, Equation, Point};
use clarith_arith::{IBig, Type, Value};

use super::field::{Field, limbs};
use super::{HeaderError, check_name};

#[doc(hidden)]
pub struct NamedCurve {
    pub name: String,
    pub field: Field,
    curve: &'static Curve,
}

#[doc(hidden)]
impl NamedCurve {
    pub fn new(name: &str, curve: &'static Curve) -> Result<Self, HeaderError> {
        check_name("curve", name)?;
        Ok(Self { name: name.into(), field: Field::new(&format!("{name}_field"), &curve.prime)?.in_limbs(), curve })
    }

    /// A point has four coordinates.
    pub fn bytes(&self) -> usize {
        4 * self.field.bytes()
    }

    pub fn header(&self) -> String {
        let Self { name, field, curve } = self;
        let width = curve.coordinate_type().bits();
        let equation = match &curve.equation {
            Equation::Weierstrass { a, b } => format!("A {a}\n#define CLARITH_CURVE_B {}", limbs(b, width)),
            Equation::Edwards { d } => format!("D {}", limbs(d, width)),
        };
        let (encoding, extra_bytes) = match curve.encoding {
            Encoding::Sec1 => ("SEC1", 1),
            Encoding::Zcash => ("ZCASH", 0),
            Encoding::Arkworks => ("ARKWORKS", 0),
            Encoding::Rfc8032 => ("RFC8032", 0),
        };
        let [x, y] = curve.generator.coordinates().map(|it| limbs(&it, width));
        format!(
            "// The curve {}: the types {name}_t and {name}_affine_t, and their functions.
#ifndef CLARITH_CURVE_{name}_H
#define CLARITH_CURVE_{name}_H

#define {name}_BYTES {}
#define {name}_AFFINE_BYTES {}
#define {name}_COMPRESSED_BYTES {}

{}
#ifndef CLARITH_HOST
#define CLARITH_CURVE(name) {name}_##name
#define CLARITH_F(name) {name}_field_##name
#define CLARITH_CURVE_WIDTH {width}
#define CLARITH_CURVE_X {x}
#define CLARITH_CURVE_Y {y}
#define CLARITH_CURVE_ORDER {}
#define CLARITH_CURVE_{equation}
#define CLARITH_CURVE_{encoding}
#include \"clarith/curve.inc\"
#endif

#endif
",
            curve.name,
            self.bytes(),
            self.bytes() / 2,
            width / 8 + extra_bytes,
            field.header(),
            limbs(&curve.order, Type::U256.bits()),
        )
    }

    /// The coordinates that `fill_table` writes for the generator, worked out by the host.
    pub fn table(&self, bits: usize) -> Vec<Value> {
        let (curve, mut base, mut points) = (self.curve, self.curve.generator.clone(), Vec::new());
        for _ in 0..Type::U256.bits().div_ceil(bits) {
            let mut multiple = curve.identity();
            for _ in 0..1 << bits {
                let next = curve.add(&multiple, &base);
                points.push(std::mem::replace(&mut multiple, next));
            }
            base = multiple;
        }
        let held = |coordinate: IBig| Value::new(curve.coordinate_type(), self.field.held(&coordinate));
        points.iter().flat_map(Point::coordinates).map(held).collect()
    }
}
