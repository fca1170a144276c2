//! Elliptic curves: their group law, the forms in which code holds points, and claims about them.

mod coordinates;
mod law;
mod points;
mod table;
#[cfg(test)]
mod tests;

pub use coordinates::{Coordinates, Forms};
pub use law::{Curve, Equation, Point};
pub use points::{Flaw, PointOperation, Points, Situation};
pub use table::CURVES;
