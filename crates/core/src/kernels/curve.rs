//! The header of one elliptic curve. It defines the curve's constants as macros, and then includes
//! `clarith/curve.inc`, which turns them into types and functions.

use clarith_arith::Value;
use clarith_arith::curves::{Curve, Encoding, Equation, Point};

use super::error::HeaderError;
use super::field::{Field, initialiser, limbs};
use super::names::check_name;
use super::width;

/// A curve, under the name that prefixes its identifiers.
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
        Ok(Self { name: name.into(), field: Field::new(&format!("{name}_field"), &curve.prime)?, curve })
    }

    pub fn affine_bytes(&self) -> usize {
        2 * self.field.bytes()
    }

    pub fn compressed_bytes(&self) -> usize {
        self.curve.compressed_bytes()
    }

    /// The size of a point, which has four coordinates.
    pub fn bytes(&self) -> usize {
        4 * self.field.bytes()
    }

    pub(super) fn scalar_width(&self) -> usize {
        self.curve.scalar_type().bits()
    }

    pub fn header(&self) -> String {
        let Self { name, field, curve } = self;
        let (width, scalar) = (curve.coordinate_type().bits(), self.scalar_width());
        let equation = match &curve.equation {
            Equation::Weierstrass { a, b } => {
                let a = match i8::try_from(a) {
                    Ok(0) => "A_IS_0".into(),
                    Ok(-3) => "A_IS_MINUS_3".into(),
                    _ => format!("A {}", initialiser(&field.representation(a))),
                };
                format!("{a}\n#define CLARITH_CURVE_B {}", limbs(b, width))
            }
            Equation::Edwards { d } => format!("D {}", limbs(d, width)),
        };
        let encoding = match curve.encoding {
            Encoding::Sec1 => "SEC1",
            Encoding::Zcash => "ZCASH",
            Encoding::Arkworks => "ARKWORKS",
            Encoding::Pasta => "PASTA",
            Encoding::Rfc8032 => "RFC8032",
        };
        let [x, y] = curve.generator.coordinates().map(|it| limbs(&it, width));
        format!(
            "// The curve {}: the types {name}_t and {name}_affine_t, and their functions.
#ifndef CLARITH_CURVE_{name}_H
#define CLARITH_CURVE_{name}_H

#define {name}_BYTES {}
#define {name}_AFFINE_BYTES {}
#define {name}_COMPRESSED_BYTES {}
#define {name}_TABLE_ENTRIES(bits) ((({scalar} - 1) / (bits) + 1) << (bits))
#define CLARITH_TABLE_ENTRIES(bits) ((255 / (bits) + 1) << (bits))

{}
#ifndef CLARITH_HOST
{}#define CLARITH_CURVE(name) {name}_##name
#define CLARITH_F(name) {name}_field_##name
#define CLARITH_CURVE_WIDTH {width}
#define CLARITH_CURVE_X {x}
#define CLARITH_CURVE_Y {y}
#define CLARITH_CURVE_SCALAR {scalar}
#define CLARITH_CURVE_ORDER {}
#define CLARITH_CURVE_{equation}
#define CLARITH_CURVE_{encoding}
#include \"clarith/curve.inc\"
#endif

#endif
",
            curve.definition,
            self.bytes(),
            self.affine_bytes(),
            self.compressed_bytes(),
            field.header(),
            width::include(scalar),
            limbs(&curve.order, scalar),
        )
    }

    /// The coordinates that the kernel `fill_table` writes for the curve's generator, as the host computes them.
    pub fn table(&self, bits: usize) -> Vec<Value> {
        let (curve, mut base, mut points) = (self.curve, self.curve.generator.clone(), Vec::new());
        for _ in 0..self.scalar_width().div_ceil(bits) {
            let mut multiple = curve.identity();
            for _ in 0..1 << bits {
                let next = curve.add(&multiple, &base);
                points.push(std::mem::replace(&mut multiple, next));
            }
            base = multiple;
        }
        points.iter().flat_map(Point::coordinates).map(|it| self.field.representation(&it)).collect()
    }
}
