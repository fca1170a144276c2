//! Operations on `half`, `float` and `double`, by the OpenCL C specification of July 2026.
//!
//! The tables are regular and long, so they are put together at their first use.

mod conversions;
mod geometry;
mod math;
mod prescribed;
mod relaxed;

use std::sync::LazyLock;

use super::entry::{Derived, Reference};
use super::{Entry, Notation, Strategy};
use crate::Name;
use crate::Type::{self, Double, Half};
use crate::float::{Approximation, Bound, Function, FunctionKind, Operands, Prescribed, Real, RoundedTo};

pub static ENTRIES: LazyLock<Vec<Entry>> = LazyLock::new(|| {
    let drafts = [math::drafts(), prescribed::drafts(), geometry::drafts(), conversions::drafts()];
    drafts.into_iter().flatten().map(Draft::finish).collect()
});

/// An entry whose function can still be changed.
struct Draft {
    entry: Entry,
    function: Function,
    relaxed: Option<Relaxed>,
}

type Relaxed = fn(&Operands, Bound) -> Bound;

/// In ulps: for `float`, `double` and `half`, then for the embedded profile's `float` and `half`.
type Bounds = [f64; 5];

const ROUNDED: f64 = 0.0;
const UNBOUNDED: f64 = f64::INFINITY;

fn bound_among(bounds: Bounds, operands: &Operands) -> Bound {
    let column = match (operands.ty, operands.fast_math.is_embedded) {
        (Double, _) => 1,
        (Half, false) => 2,
        (Half, true) => 4,
        (_, false) => 0,
        (_, true) => 3,
    };
    match bounds[column] {
        ROUNDED => Bound::Nearest,
        UNBOUNDED => Bound::None,
        ulps => Bound::Ulps(ulps),
    }
}

/// C99's annex F, and OpenCL's additions, prescribe most simple results of special operands.
fn is_usual_edge(operands: &Operands, result: f64) -> bool {
    operands.has_special() && (result.is_infinite() || (4.0 * result).fract() == 0.0)
}

fn kept(text: String) -> &'static str {
    text.leak()
}

impl Draft {
    fn new(name: &str, operands: usize, kind: FunctionKind) -> Self {
        let operands = &Name::OPERANDS[..operands];
        let call = format!("r = {name}({})", Vec::from_iter(operands.iter().map(Name::to_string)).join(", "));
        let entry = Entry::new(kept(name.into()), &Type::FLOATS, operands, kept(call), Reference::OnCurve);
        let domain = Box::new(|_: &Operands| true);
        Self {
            entry,
            function: Function {
                kind,
                exact: None,
                domain,
                always_flushes: false,
                sees_zero_sign: false,
                only_rounds: None,
                is_basic: false,
                may_give_plus_zero: false,
                stays_below_one: false,
                is_settled_by: None,
            },
            relaxed: None,
        }
    }

    fn prescribed(
        name: &str,
        operands: usize,
        result: impl Fn(&Operands) -> Prescribed + Send + Sync + 'static,
    ) -> Self {
        Self::new(name, operands, FunctionKind::Prescribed(Box::new(result)))
    }

    /// Its `quick` result is correctly rounded, or nearly.
    fn approximation(
        (name, operands): (&str, usize),
        bounds: Bounds,
        quick: impl Fn(&Operands) -> f64 + Send + Sync + 'static,
        exact: impl Fn(&[Real]) -> Option<Real> + Send + Sync + 'static,
    ) -> Self {
        let bound = Box::new(move |operands: &Operands| bound_among(bounds, operands));
        let approximation = Approximation { quick: Box::new(quick), uncertainty: 0.6, is_edge: is_usual_edge, bound };
        Self::new(name, operands, FunctionKind::Approximation(approximation)).exactly(exact)
    }

    fn exactly(mut self, exact: impl Fn(&[Real]) -> Option<Real> + Send + Sync + 'static) -> Self {
        self.function.exact = Some(Box::new(exact));
        self
    }

    fn defined_where(mut self, domain: impl Fn(&Operands) -> bool + Send + Sync + 'static) -> Self {
        self.function.domain = Box::new(domain);
        self
    }

    fn seeing_zero_sign(mut self) -> Self {
        self.function.sees_zero_sign = true;
        self
    }

    fn basic(mut self) -> Self {
        self.function.is_basic = true;
        self
    }

    fn staying_below_one(mut self) -> Self {
        self.function.stays_below_one = true;
        self
    }

    fn settled_by(mut self, settles: fn(f64) -> bool) -> Self {
        self.function.is_settled_by = Some(settles);
        self
    }

    /// A sum, a difference or a product.
    fn arithmetic(mut self) -> Self {
        self.function.may_give_plus_zero = true;
        self.basic().with_uncertainty(0.0).settled_by(f64::is_nan)
    }

    fn rounding(mut self, to: RoundedTo) -> Self {
        self.function.only_rounds = Some(to);
        self
    }

    fn changing(mut self, change: impl FnOnce(Approximation) -> Approximation) -> Self {
        if let FunctionKind::Approximation(approximation) = self.function.kind {
            self.function.kind = FunctionKind::Approximation(change(approximation));
        }
        self
    }

    fn with_uncertainty(self, uncertainty: f64) -> Self {
        self.changing(|it| Approximation { uncertainty, ..it })
    }

    fn with_edges(self, is_edge: fn(&Operands, f64) -> bool) -> Self {
        self.changing(|it| Approximation { is_edge, ..it })
    }

    /// `bound` is given the one so far.
    fn bounded(self, bound: impl Fn(&Operands, Bound) -> Bound + Send + Sync + 'static) -> Self {
        self.changing(|it| Approximation {
            bound: Box::new(move |operands| bound(operands, (it.bound)(operands))),
            ..it
        })
    }

    fn with(self, change: impl FnOnce(Entry) -> Entry) -> Self {
        Self { entry: change(self.entry), ..self }
    }

    fn called(self, call: impl Into<String>) -> Self {
        self.with(|entry| Entry { call: kept(call.into()), ..entry })
    }

    fn infix(self, symbol: &'static str) -> Self {
        let scalar_overloads: &[&[Name]] = &[&[Name::B], &[Name::A]];
        self.called(format!("r = a {symbol} b")).with(|it| Entry {
            notation: Notation::Infix(symbol),
            scalar_overloads,
            ..it
        })
    }

    fn with_strategy(self, strategy: Strategy) -> Self {
        self.with(|entry| entry.with_strategy(strategy))
    }

    fn only_for(self, types: &'static [Type]) -> Self {
        self.with(|entry| Entry { types, ..entry })
    }

    fn with_scalars(self, scalar_overloads: &'static [&'static [Name]]) -> Self {
        self.with(|entry| Entry { scalar_overloads, ..entry })
    }

    fn yielding(self, derived: Derived) -> Self {
        self.with(|entry| entry.yielding(derived))
    }

    fn taking(self, name: Name, derived: Derived) -> Self {
        self.with(|entry| Entry { odd_operand: Some((name, derived)), ..entry })
    }

    /// With these as its results `s`, `t` and `u`.
    fn followed_by(self, others: impl IntoIterator<Item = Self>) -> Self {
        self.with(|entry| Entry { further: Vec::from_iter(others.into_iter().map(Self::finish)).leak(), ..entry })
    }

    /// With its bound under `-cl-unsafe-math-optimizations`, given the usual one.
    fn relaxed(self, relaxed: Relaxed) -> Self {
        Self { relaxed: Some(relaxed), ..self }
    }

    fn finish(self) -> Entry {
        let relaxed = self.relaxed;
        let bound = move |operands: &Operands, usual| match relaxed {
            Some(relaxed) if operands.fast_math.relaxes() => relaxed(operands, usual),
            _ => usual,
        };
        let Self { entry, function, .. } = self.bounded(bound);
        Entry { reference: Reference::Float(Box::leak(function.into())), ..entry }
    }
}
