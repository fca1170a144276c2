//! The checks that run with the demonstration suite. They show what no case of a suite could: the line of a lost carry,
//! the goals of a function that passes, the errors of a float, and a wrong point on a curve.

use clarith_arith::Type;
use clarith_arith::curves::Curve;

use super::cases::Sweep;
use crate::check::Check;
use crate::harness::Shape;
use crate::options::CaseOptions;

const POINT_CALL: &str = "demo_point_add((clarith_u256 *)r, (clarith_u256 *)a, (clarith_u256 *)b, *(clarith_u256 *)m)";

pub fn demonstration() -> Vec<Sweep> {
    let check = |name: &str, formula, call, ty, count| Check {
        name: Some(name.into()),
        embedded: Some(include_str!("demonstration.cl")),
        cases: CaseOptions { shapes: vec![Shape::Scalar], count: Some(count), exhaustive: false },
        ..Check::new(formula, call, ty)
    };
    let tanh = check("tanh by its textbook formula", "tanh", "r = demo_tanh(a)", Type::Float, 4096);
    let point_add = Check {
        curve: Curve::parse("secp256k1").ok(),
        ..check("point_add that cannot double", "point_add", POINT_CALL, Type::U256, 512)
    };
    let add = check("add that drops a carry", "add", "demo_add(r, a, b)", Type::U256, 4096);
    let mean = check("passes: mean with a branch never taken", "hadd", "r = demo_mean(a, b)", Type::Uint, 4096);
    [add, mean, tanh, point_add].map(|check| Sweep::of_check(check).expect("the demonstration is well formed")).into()
}
