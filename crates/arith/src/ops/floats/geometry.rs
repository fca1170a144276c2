//! The geometric built-ins. Each lane of their vectors is an operand or a result of its own, so
//! `dot3` takes `a` to `f`, and `normalize2` gives `r` and `s`.

use super::super::{Entry, Strategy};
use super::{EntryBuilder, leaked};
use crate::Type::{self, Float};
use crate::float::{Operands, Prescribed, Real, two_to};

pub fn builders() -> Vec<EntryBuilder> {
    let mut builders = Vec::new();
    for lanes in 1..=4 {
        builders.extend([
            dot(lanes),
            norm("length", lanes, 1),
            norm("distance", lanes, 2),
            unit("normalize", lanes, |builder| builder),
            fast(norm("fast_length", lanes, 1), lanes),
            fast(norm("fast_distance", lanes, 2), lanes),
            unit("fast_normalize", lanes, |builder| fast(builder, lanes)),
        ]);
    }
    builders.extend([cross(3), cross(4)]);
    builders
}

/// `dot` for one lane, and `dot2` for two.
fn name_for(built_in: &str, lanes: usize) -> String {
    if lanes == 1 { built_in.into() } else { format!("{built_in}{lanes}") }
}

fn on_vectors(builder: EntryBuilder, built_in: &str) -> EntryBuilder {
    builder.with(|entry| Entry {
        built_in: Some(leaked(built_in.into())),
        is_lanewise: false,
        strategy: Strategy::Length,
        ..entry
    })
}

/// Products may cancel, so only the exact reference knows such a sum.
fn of_products(builder: EntryBuilder) -> EntryBuilder {
    builder.with_uncertainty(f64::INFINITY).with_edges(|_, _| false)
}

fn sum(terms: impl Iterator<Item = Real>) -> Option<Real> {
    terms.reduce(|sum, term| sum + term)
}

fn dot(lanes: usize) -> EntryBuilder {
    let quick = move |x: &Operands| (0..lanes).map(|lane| x[lane] * x[lanes + lane]).sum();
    let exact = move |x: &[Real]| sum((0..lanes).map(|lane| x[lane].with_extra_bits(256) * &x[lanes + lane]));
    let builder = EntryBuilder::approximation(&name_for("dot", lanes), 2 * lanes, quick, exact);
    on_vectors(of_products(builder), "dot")
}

fn cross(lanes: usize) -> EntryBuilder {
    let lane = |lane: usize| {
        // The fourth lane is zero, whatever the operands are.
        if lane == 3 {
            return EntryBuilder::prescribed(&name_for("cross", lanes), 2 * lanes, |_| Prescribed::Either(0.0, -0.0));
        }
        let (next, last) = ((lane + 1) % 3, (lane + 2) % 3);
        let quick = move |x: &Operands| x[next] * x[lanes + last] - x[last] * x[lanes + next];
        let exact = move |x: &[Real]| Some(&x[next] * &x[lanes + last] - &x[last] * &x[lanes + next]);
        of_products(EntryBuilder::approximation(&name_for("cross", lanes), 2 * lanes, quick, exact))
    };
    on_vectors(lane(0).followed_by((1..lanes).map(lane)), "cross")
}

/// The lanes of the one vector, or of the difference of two.
fn offsets(x: &Operands, lanes: usize) -> impl Iterator<Item = f64> {
    (0..lanes).map(move |lane| x[lane] - x.get(lanes + lane).unwrap_or(&0.0))
}

fn exact_norm(x: &[Real], lanes: usize) -> Option<Real> {
    let offset = |lane: usize| x.get(lanes + lane).map_or(x[lane].clone(), |other| &x[lane] - other);
    Some(sum((0..lanes).map(|lane| offset(lane).square()))?.sqrt())
}

fn norm(built_in: &str, lanes: usize, vectors: usize) -> EntryBuilder {
    let quick = move |x: &Operands| offsets(x, lanes).fold(0.0, pxfm::f_hypot);
    // Beside a NaN, lanes that are infinite or may overflow give either NaN or, as in `hypot`, infinity.
    let is_ambiguous = move |x: &Operands| {
        let is_huge = |offset: f64| offset.abs() >= x.format().greatest() / 4.0;
        offsets(x, lanes).any(f64::is_nan) && offsets(x, lanes).any(is_huge)
    };
    let builder =
        EntryBuilder::approximation(&name_for(built_in, lanes), vectors * lanes, quick, move |x| exact_norm(x, lanes));
    on_vectors(
        builder.with_uncertainty(4.0).with_edges(|_, _| false).defined_where(move |x| !is_ambiguous(x)),
        built_in,
    )
}

fn unit(built_in: &str, lanes: usize, finish: impl Fn(EntryBuilder) -> EntryBuilder) -> EntryBuilder {
    let lane = |lane: usize| {
        let quick = move |x: &Operands| {
            let scaled = |it: f64| match x.greatest() {
                0.0 => it,
                f64::INFINITY if it.is_infinite() => it.signum(),
                greatest => it / greatest,
            };
            let norm = x.iter().map(|&it| scaled(it).powi(2)).sum::<f64>().sqrt();
            if norm == 0.0 { x[lane] } else { scaled(x[lane]) / norm }
        };
        let exact = move |x: &[Real]| x[lane].checked_div(&exact_norm(x, lanes)?);
        let builder = EntryBuilder::approximation(&name_for(built_in, lanes), lanes, quick, exact);
        finish(builder.with_uncertainty(6.0).with_edges(|x, _| x.greatest() == 0.0))
    };
    on_vectors(lane(0).followed_by((1..lanes).map(lane)), built_in)
}

/// The `fast_` functions square their lanes as they are, and may flush the squares.
fn fast(mut builder: EntryBuilder, lanes: usize) -> EntryBuilder {
    const ONLY_FLOAT: &[Type] = &[Float];
    let has_normal_square = |offset: f64| offset == 0.0 || (two_to(-63)..two_to(62)).contains(&offset.abs());
    builder.function.always_flushes = true;
    builder.only_for(ONLY_FLOAT).defined_where(move |x| offsets(x, lanes).all(has_normal_square))
}
