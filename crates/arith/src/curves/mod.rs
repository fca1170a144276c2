//! Elliptic curves: their group law, the forms in which code holds points, and specs about them.

mod coordinates;
mod encoding;
mod law;
mod operation;
mod points;
mod table;
#[cfg(test)]
mod tests;

pub use coordinates::{Coordinates, OperandCoordinates};
pub use encoding::Encoding;
pub use law::{Curve, Equation, Point};
pub use operation::PointOperation;
pub use points::{PointDefect, PointSpec, SpecialCase};
pub use table::CURVES;
