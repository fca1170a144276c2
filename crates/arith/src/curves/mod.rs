//! Elliptic curves, as the reference for functions on points. [`Curve`] has the group law, [`Coordinates`] are the
//! systems in which code stores a point, and [`PointSpec`] says what one function must do.

mod coordinates;
mod curve;
mod encoding;
mod operation;
mod parameters;
mod small_multiples;
mod spec;
mod table;
#[cfg(test)]
mod tests;

pub use coordinates::{Coordinates, OperandCoordinates};
pub use curve::{Curve, Encoding, Equation, Point};
pub use operation::PointOperation;
pub use spec::{PointDefect, PointSpec, SpecialCase};
pub use table::CURVES;
