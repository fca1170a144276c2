//! The geometric built-ins. Each lane of their vectors is an operand or a result of its own, so
//! `dot3` takes `a` to `f`, and `normalize2` gives `r` and `s`.

use super::super::{Entry, Strategy};
use super::{Bounds, Draft, UNBOUNDED, kept};
use crate::Name;
use crate::Type::{self, Float};
use crate::float::{Bound, Format, Operands, Prescribed, Real, two_to};

pub fn drafts() -> Vec<Draft> {
    let mut drafts = Vec::new();
    for lanes in 1..=4 {
        let n = lanes as f64;
        let [length, distance, normalize] = [
            [2.75 + 0.5 * n, 5.5 + n, 0.25 + 0.5 * n],
            [2.5 + 2.0 * n, 5.5 + 2.0 * n, 2.0 * n],
            [2.0 + n, 4.5 + n, 1.0 + n],
        ]
        .map(|[float, double, half]| [float, double, half, UNBOUNDED, UNBOUNDED]);
        let fast = |ulps| [ulps, ulps, ulps, UNBOUNDED, UNBOUNDED];
        drafts.extend([
            dot(lanes),
            norm("length", lanes, 1, length),
            norm("distance", lanes, 2, distance),
            unit("normalize", lanes, normalize, |draft| draft),
            hasty(norm("fast_length", lanes, 1, fast(8191.5 + n)), lanes),
            hasty(norm("fast_distance", lanes, 2, fast(8191.5 + 2.0 * n)), lanes),
            unit("fast_normalize", lanes, fast(8192.0 + n), |draft| hasty(draft, lanes)),
        ]);
    }
    drafts.extend([cross(3), cross(4)]);
    drafts
}

/// `dot` for one lane, and `dot2` for two.
fn name_for(built_in: &str, lanes: usize) -> String {
    if lanes == 1 { built_in.into() } else { format!("{built_in}{lanes}") }
}

/// Gives it a call on vectors of its operands, which sets a result for each of its own.
fn on_vectors(draft: Draft, built_in: &str, lanes: usize) -> Draft {
    let vector =
        |names: &[Name]| format!("(@{lanes})({})", Vec::from_iter(names.iter().map(Name::to_string)).join(", "));
    let call = format!("{built_in}({})", Vec::from_iter(draft.entry.operands.chunks(lanes).map(vector)).join(", "));
    let results = Name::RESULTS[..lanes].iter().zip(0..).map(|(name, lane)| format!("{name} = whole.s{lane}"));
    let draft = match (lanes, draft.entry.further) {
        (1, _) => draft,
        (_, []) => draft.called(format!("r = {call}")),
        _ => draft.called(format!("@{lanes} whole = {call}; {}", Vec::from_iter(results).join("; "))),
    };
    draft.with(|entry| Entry {
        built_in: Some(kept(built_in.into())),
        is_lanewise: false,
        strategy: Strategy::Length,
        ..entry
    })
}

/// Of a sum of products, in epsilons of the greatest operand's square. For `double` too the
/// specification names the epsilon of `float`.
fn absolute(x: &Operands, epsilons: f64) -> Bound {
    let (format, square) = (x.format(), x.greatest().powi(2));
    let epsilon = format.epsilon().max(Format::FLOAT.epsilon());
    let underflow =
        if x.fast_math.flushes_in(x.ty) { format.least_normal() * x.greatest().max(1.0) } else { format.ulp(0.0) };
    match x.are_finite() && square < format.greatest() / 8.0 && !x.fast_math.is_embedded {
        true => Bound::Absolute(epsilons * (square * epsilon + underflow)),
        false => Bound::None,
    }
}

/// Products may cancel, so only the exact reference knows such a sum.
fn of_products(draft: Draft, epsilons: f64) -> Draft {
    draft.bounded(move |x, _| absolute(x, epsilons)).with_uncertainty(f64::INFINITY).with_edges(|_, _| false)
}

fn sum(terms: impl Iterator<Item = Real>) -> Option<Real> {
    terms.reduce(|sum, term| sum + term)
}

fn dot(lanes: usize) -> Draft {
    let quick = move |x: &Operands| (0..lanes).map(|lane| x[lane] * x[lanes + lane]).sum();
    let exact = move |x: &[Real]| sum((0..lanes).map(|lane| x[lane].with_extra_bits(256) * &x[lanes + lane]));
    let draft = Draft::approximation((&name_for("dot", lanes), 2 * lanes), [UNBOUNDED; 5], quick, exact);
    on_vectors(of_products(draft, 2.0 * lanes as f64 - 1.0), "dot", lanes)
}

fn cross(lanes: usize) -> Draft {
    let lane = |lane: usize| {
        // The fourth lane is zero, whatever the operands are.
        if lane == 3 {
            return Draft::prescribed(&name_for("cross", lanes), 2 * lanes, |_| Prescribed::Either(0.0, -0.0));
        }
        let (next, last) = ((lane + 1) % 3, (lane + 2) % 3);
        let quick = move |x: &Operands| x[next] * x[lanes + last] - x[last] * x[lanes + next];
        let exact = move |x: &[Real]| Some(&x[next] * &x[lanes + last] - &x[last] * &x[lanes + next]);
        of_products(Draft::approximation((&name_for("cross", lanes), 2 * lanes), [UNBOUNDED; 5], quick, exact), 3.0)
    };
    on_vectors(lane(0).followed_by((1..lanes).map(lane)), "cross", lanes)
}

/// The lanes of the one vector, or of the difference of two.
fn offsets(x: &Operands, lanes: usize) -> impl Iterator<Item = f64> {
    (0..lanes).map(move |lane| x[lane] - x.get(lanes + lane).unwrap_or(&0.0))
}

fn exact_norm(x: &[Real], lanes: usize) -> Option<Real> {
    let offset = |lane: usize| x.get(lanes + lane).map_or(x[lane].clone(), |other| &x[lane] - other);
    Some(sum((0..lanes).map(|lane| offset(lane).square()))?.sqrt())
}

fn norm(built_in: &str, lanes: usize, vectors: usize, bounds: Bounds) -> Draft {
    let quick = move |x: &Operands| offsets(x, lanes).fold(0.0, pxfm::f_hypot);
    // Beside a NaN, lanes that are infinite or may overflow give either NaN or, as in `hypot`, infinity.
    let is_ambiguous = move |x: &Operands| {
        let is_huge = |offset: f64| offset.abs() >= x.format().greatest() / 4.0;
        offsets(x, lanes).any(f64::is_nan) && offsets(x, lanes).any(is_huge)
    };
    let draft = Draft::approximation((&name_for(built_in, lanes), vectors * lanes), bounds, quick, move |x| {
        exact_norm(x, lanes)
    });
    on_vectors(
        draft.with_uncertainty(4.0).with_edges(|_, _| false).defined_where(move |x| !is_ambiguous(x)),
        built_in,
        lanes,
    )
}

fn unit(built_in: &str, lanes: usize, bounds: Bounds, finish: impl Fn(Draft) -> Draft) -> Draft {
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
        let draft = Draft::approximation((&name_for(built_in, lanes), lanes), bounds, quick, exact);
        finish(draft.with_uncertainty(6.0).with_edges(|x, _| x.greatest() == 0.0))
    };
    on_vectors(lane(0).followed_by((1..lanes).map(lane)), built_in, lanes)
}

/// The `fast_` ones square their lanes as they are, and may flush the squares.
fn hasty(mut draft: Draft, lanes: usize) -> Draft {
    const ONLY_FLOAT: &[Type] = &[Float];
    let has_normal_square = |offset: f64| offset == 0.0 || (two_to(-63)..two_to(62)).contains(&offset.abs());
    draft.function.always_flushes = true;
    draft.only_for(ONLY_FLOAT).defined_where(move |x| offsets(x, lanes).all(has_normal_square))
}
