//! Operations on `half`, `float` and `double`, by the OpenCL C specification of July 2026.
//!
//! An entry gives the true result, and the edge cases that the specification prescribes. How far a device's result may
//! be from the true one is in the `lang` crate. The tables are regular and long, so they are built at their first use.

mod conversions;
mod geometry;
mod math;
mod prescribed;

use std::sync::LazyLock;

use super::entry::{Reference, TypeRule};
use super::{Entry, Notation, Strategy};
use crate::Name;
use crate::Type;
use crate::float::{Approximation, Function, Operands, Prescribed, Real, ResultRule, RoundedTo};

pub static ENTRIES: LazyLock<Vec<Entry>> = LazyLock::new(|| {
    let builders = [math::builders(), prescribed::builders(), geometry::builders(), conversions::builders()];
    builders.into_iter().flatten().map(EntryBuilder::finish).collect()
});

/// The conversions to small floats, which no list of operations shows.
pub static TO_SMALL_FLOATS: LazyLock<Vec<Entry>> =
    LazyLock::new(|| conversions::builders_of_small_floats().into_iter().map(EntryBuilder::finish).collect());

/// An entry whose function is still being put together.
struct EntryBuilder {
    entry: Entry,
    function: Function,
}

/// Where an operand is a zero, an infinity or a NaN, C99's annex F and OpenCL mostly prescribe the exact result.
/// Those results are infinities or multiples of a quarter, such as 0, 1 or the 0.75 of `atan2pi`, but never π.
fn is_usual_edge(operands: &Operands, result: f64) -> bool {
    operands.has_special() && (result.is_infinite() || (4.0 * result).fract() == 0.0)
}

/// The table lasts as long as the program, so its names are never freed.
fn leaked(text: String) -> &'static str {
    text.leak()
}

impl EntryBuilder {
    fn new(name: &str, operands: usize, kind: ResultRule) -> Self {
        let operands = &Name::OPERANDS[..operands];
        // `finish` replaces this reference with the function.
        let entry = Entry::new(leaked(name.into()), &Type::FLOATS, operands, Reference::OnCurve);

        Self {
            entry,
            function: Function {
                kind,
                exact: None,
                domain: None,
                always_flushes: false,
                sees_zero_sign: false,
                only_rounds: None,
                decodes: None,
                is_basic: false,
                may_give_plus_zero: false,
                stays_below_one: false,
                is_settled_by: None,
            },
        }
    }

    fn prescribed(
        name: &str,
        operands: usize,
        result: impl Fn(&Operands) -> Prescribed + Send + Sync + 'static,
    ) -> Self {
        Self::new(name, operands, ResultRule::Prescribed(Box::new(result)))
    }

    /// Its `quick` result is correctly rounded, or nearly.
    fn approximation(
        name: &str,
        operands: usize,
        quick: impl Fn(&Operands) -> f64 + Send + Sync + 'static,
        exact: impl Fn(&[Real]) -> Option<Real> + Send + Sync + 'static,
    ) -> Self {
        let approximation = Approximation { quick: Box::new(quick), uncertainty: 0.6, is_edge: is_usual_edge };
        Self::new(name, operands, ResultRule::Approximation(approximation)).exactly(exact)
    }

    fn exactly(mut self, exact: impl Fn(&[Real]) -> Option<Real> + Send + Sync + 'static) -> Self {
        self.function.exact = Some(Box::new(exact));
        self
    }

    fn defined_where(mut self, domain: impl Fn(&Operands) -> bool + Send + Sync + 'static) -> Self {
        self.function.domain = Some(Box::new(domain));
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

    fn decoding(mut self, ty: Type) -> Self {
        self.function.decodes = Some(ty);
        self
    }

    fn changing(mut self, change: impl FnOnce(Approximation) -> Approximation) -> Self {
        if let ResultRule::Approximation(approximation) = self.function.kind {
            self.function.kind = ResultRule::Approximation(change(approximation));
        }
        self
    }

    fn with_uncertainty(self, uncertainty: f64) -> Self {
        self.changing(|it| Approximation { uncertainty, ..it })
    }

    fn with_edges(self, is_edge: fn(&Operands, f64) -> bool) -> Self {
        self.changing(|it| Approximation { is_edge, ..it })
    }

    fn with(self, change: impl FnOnce(Entry) -> Entry) -> Self {
        Self { entry: change(self.entry), ..self }
    }

    fn written_as(self, notation: Notation) -> Self {
        self.with(|entry| Entry { notation, ..entry })
    }

    fn with_strategy(self, strategy: Strategy) -> Self {
        self.with(|entry| entry.with_strategy(strategy))
    }

    fn only_for(self, types: &'static [Type]) -> Self {
        self.with(|entry| Entry { types, ..entry })
    }

    fn yielding(self, derived: TypeRule) -> Self {
        self.with(|entry| entry.yielding(derived))
    }

    fn taking(self, name: Name, derived: TypeRule) -> Self {
        self.with(|entry| Entry { odd_operand: Some((name, derived)), ..entry })
    }

    /// With these as its results `s`, `t` and `u`.
    fn followed_by(self, others: impl IntoIterator<Item = Self>) -> Self {
        self.with(|entry| Entry { further: Vec::from_iter(others.into_iter().map(Self::finish)).leak(), ..entry })
    }

    fn finish(self) -> Entry {
        Entry { reference: Reference::Float(Box::leak(self.function.into())), ..self.entry }
    }
}
