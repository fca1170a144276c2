//! The usual ways in which a conversion to or from a narrow float goes wrong.

use clarith_arith::expr::Term;
use clarith_arith::float::{self, Encoding, Format, Rounding};
use clarith_arith::{Name, Spec, Type, Value};

use super::call::{CallContext, FailedCall};
use super::cause::Cause;

/// A result that is one conversion to a float.
struct Conversion {
    encoding: Encoding,
    /// The number that is converted, which is itself a float of the type `from`.
    number: f64,
    from: Type,
    /// The type that holds the result.
    stored: Type,
}

impl Conversion {
    fn of(call: &CallContext) -> Option<Self> {
        let spec = &call.oracle.spec;
        let Term::Apply(operation, nodes) = &spec.postcondition(call.result).reference.term else { return None };
        let encoding = operation.function()?.encoding().filter(|_| operation.ty.is_float())?;
        let value = nodes[0].answer(call.operands, false).ok()?.value;
        let (_, stored) = spec.signature.results().into_iter().find(|(name, _)| *name == call.result)?;
        Some(Self { encoding, number: float::widen(value.ty, value.word()), from: value.ty, stored })
    }

    fn giving(&self, number: f64) -> Value {
        Value::new(self.stored, self.encoding.bits(number))
    }

    /// The numbers of the format on either side, the one nearer zero first, if this is halfway between them.
    fn tie(&self) -> Option<[f64; 2]> {
        let format = self.encoding.format();
        let ends = [Rounding::TowardZero, Rounding::NearestAway]
            .map(|rounding| format.value(format.narrowed(self.number, rounding)));
        let is_tie = ends[0] != ends[1] && (self.number - ends[0]).abs() * 2.0 == format.ulp(ends[0].abs().next_up());
        (is_tie && self.encoding.rounding == Rounding::NearestEven).then_some(ends)
    }
}

fn systematic(name: &str, explanation: &str, predict: impl Fn(&Conversion) -> Option<Value> + 'static) -> Cause {
    Cause::systematic(name, explanation, move |call| predict(&Conversion::of(call)?))
}

pub fn causes(spec: &Spec) -> Vec<Cause> {
    let root = &spec.postcondition(Name::R).reference;
    if !root.operation().is_some_and(|it| it.is_conversion()) {
        return Vec::new();
    }
    let ties = |way: &str, pick: fn([f64; 2]) -> f64| {
        let explanation =
            format!("A number that is halfway between two goes {way}, and not to the one whose last bit is even.");
        systematic("ties the wrong way", &explanation, move |it| Some(it.giving(pick(it.tie()?))))
    };
    let mut causes = vec![
        ties("away from zero", |[_, outer]| outer),
        ties("toward zero", |[inner, _]| inner),
        ties("up", |[inner, outer]| inner.max(outer)),
        ties("down", |[inner, outer]| inner.min(outer)),
    ];
    for between in [Type::Float, Type::Half, Type::Bf16] {
        let explanation = format!(
            "The result is what rounding to {between} first would give, which hides that a number is not quite a tie."
        );
        causes.push(systematic("rounded twice", &explanation, move |it| {
            let format = Format::of(between);
            let is_between =
                format.fraction_bits > it.encoding.format().fraction_bits && !format.holds(Format::of(it.from));
            (is_between && it.encoding.rounding == Rounding::NearestEven)
                .then(|| it.giving(format.value(format.nearest(it.number))))
        }));
    }
    let saturating = |saturates: bool| {
        move |it: &Conversion| Some(Value::new(it.stored, Encoding { saturates, ..it.encoding }.bits(it.number)))
    };
    causes.extend([
        systematic("saturated", "A number that is too large became the greatest one. If that is meant, add `_sat` to the conversion's name.", saturating(true)),
        systematic("not saturated", "A number that is too large overflowed, and did not become the greatest one.", saturating(false)),
        Cause::new("subnormal misread", "The operand is a subnormal of its format, and the result is neither its value nor zero.", misreads_subnormal),
    ]);
    causes
}

fn misreads_subnormal(call: &FailedCall) -> bool {
    let read = |node: &clarith_arith::expr::Node| {
        let Term::Apply(operation, nodes) = &node.term else { return None };
        let ty = operation.function()?.decodes.or(Some(operation.ty).filter(|it| it.is_float() && it.bits() <= 16))?;
        Some(
            Format::of(ty)
                .is_subnormal(float::widen(ty, nodes[0].answer(call.context.operands, false).ok()?.value.word())),
        )
    };
    let is_zero = call.actual.ty.is_float() && float::widen(call.actual.ty, call.actual.word()) == 0.0;
    !is_zero && call.context.oracle.spec.formula.nodes().filter_map(read).any(|is_subnormal| is_subnormal)
}
