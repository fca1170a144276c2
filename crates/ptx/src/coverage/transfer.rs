//! The bounds of an instruction's results, from the bounds of its sources.

use super::bounds::{Bounds, sum_of};
use crate::instruction::{Comparison, IntegerOp, Logic, Op, Part, Type};

pub(super) type Sources = [Bounds; 4];

/// For an instruction that works on registers alone. Any other may give anything.
pub(super) fn results(op: &Op, sources @ [a, ..]: Sources) -> [Bounds; 4] {
    let mut results = [Bounds::any(64); 4];
    match *op {
        Op::Integer(op, ty) if !ty.is_packed => [results[0], results[1]] = integer(op, ty, sources),
        Op::Compare(comparison) if !comparison.ty.is_packed => [results[0], results[1]] = compare(comparison, sources),
        Op::Convert { to, from, modes, register_bits } => {
            let is_plain = to.format().is_none() && from.format().is_none() && !modes.saturates;
            let extended = |word: Bounds, ty: Type| {
                let own = word.low(ty.bits);
                if ty.is_signed() && own.greatest >> (ty.bits - 1) != 0 { Bounds::any(64) } else { own }
            };
            results[0] = if is_plain { extended(extended(a, from), to) } else { results[0] }.low(register_bits);
        }
        Op::Unpack(bits) => results = [0, 1, 2, 3].map(|part| a.shifted_right(part * bits).low(bits)),
        Op::Float(_, ty, _) => results[0] = Bounds::any(ty.register_bits()),
        _ => {}
    }
    results
}

/// One part of a product.
pub(super) fn product(part: Part, ty: Type, a: Bounds, b: Bounds) -> Bounds {
    let (a, b, bits) = (a.low(ty.bits), b.low(ty.bits), if part == Part::Wide { 2 * ty.bits } else { ty.bits });
    if ty.is_signed() && part != Part::Low && (a.greatest | b.greatest) >> (ty.bits - 1) != 0 {
        return Bounds::any(bits);
    }
    let shift = if part == Part::High { ty.bits } else { 0 };
    let times = |x: u64, y: u64| (u128::from(x) * u128::from(y)) >> shift;
    Bounds::wrapped(times(a.least, b.least), times(a.greatest, b.greatest), bits)
}

/// The sum and its carry.
fn add(terms: &[Bounds], bits: u32) -> [Bounds; 2] {
    let (least, greatest) = sum_of(terms);
    [Bounds::wrapped(least, greatest, bits), Bounds::wrapped(least >> bits, greatest >> bits, 1)]
}

fn logic(logic: Logic, a: Bounds, b: Bounds) -> Bounds {
    match logic {
        Logic::And => a.and(b),
        Logic::Or => a.or(b),
        Logic::Xor => a.xor(b),
    }
}

fn integer(op: IntegerOp, ty: Type, [a, b, c, d]: Sources) -> [Bounds; 2] {
    let (bits, one) = (ty.bits, Bounds::exactly(1));
    let (x, y, count) = (a.low(bits), b.low(bits), b.low(32));
    let is_natural = |word: Bounds| !ty.is_signed() || word.greatest >> (bits - 1) == 0;
    let are_natural = is_natural(x) && is_natural(y);
    let result = match op {
        IntegerOp::Add => return add(&[x, y], bits),
        IntegerOp::Sub => return add(&[x, y.not(bits), one], bits),
        IntegerOp::Neg => return add(&[x.not(bits), one], bits),
        IntegerOp::AddWithCarry => return add(&[x, y, c.low(1)], bits),
        IntegerOp::SubWithCarry => return add(&[x, y.not(bits), c.low(1)], bits),
        IntegerOp::MadWithCarry(part) => return add(&[product(part, ty, a, b), c.low(bits), d.low(1)], bits),
        IntegerOp::Mad(part) => {
            let bits = op.result_bits(ty);
            return add(&[product(part, ty, a, b), c.low(bits)], bits);
        }
        IntegerOp::Move => x,
        IntegerOp::Pack if bits == 32 => x.or(y.shifted_left(32, 64)),
        IntegerOp::Pack => Bounds::any(64),
        IntegerOp::Logic(op) => logic(op, x, y),
        IntegerOp::Not => x.not(bits),
        IntegerOp::Select => c.low(1).constant().map_or(a.join(b), |holds| if holds == 1 { a } else { b }),
        IntegerOp::Shl if count.constant().is_some() => x.shifted_left(count.least as u32, bits),
        IntegerOp::Shr if is_natural(x) => match count.constant() {
            Some(count) => x.shifted_right(count as u32),
            None => Bounds::between(0, x.shifted_right(count.least as u32).greatest),
        },
        IntegerOp::Min { .. } if are_natural => Bounds::between(x.least.min(y.least), x.greatest.min(y.greatest)),
        IntegerOp::Max { .. } if are_natural => Bounds::between(x.least.max(y.least), x.greatest.max(y.greatest)),
        IntegerOp::Div if are_natural && y.least > 0 => Bounds::between(x.least / y.greatest, x.greatest / y.least),
        IntegerOp::Rem if are_natural && y.least > 0 => Bounds::between(0, x.greatest.min(y.greatest - 1)),
        IntegerOp::Clz | IntegerOp::Popc => Bounds::between(0, bits.into()),
        _ => Bounds::any(op.result_bits(ty)),
    };
    [result, Bounds::any(1)]
}

/// The least and the greatest that `a - b` can be. For floats it counts the floats from one to the other.
pub(super) fn difference(ty: Type, a: Bounds, b: Bounds) -> (i128, i128) {
    let range = |word: Bounds| match (ty.format(), word.constant()) {
        (Some(_), Some(bits)) => (super::kind::rank(ty, bits).into(), super::kind::rank(ty, bits).into()),
        (Some(format), None) => (-i128::from(format.greatest() + 1), i128::from(format.greatest() + 1)),
        _ if ty.is_signed() => word.signed_range(ty.bits),
        _ => (word.low(ty.bits).least.into(), word.low(ty.bits).greatest.into()),
    };
    let ((least_a, greatest_a), (least_b, greatest_b)) = (range(a), range(b));
    (least_a - greatest_b, greatest_a - least_b)
}

fn compare(comparison: Comparison, [a, b, c, _]: Sources) -> [Bounds; 2] {
    let Comparison { relation, ty, truth, .. } = comparison;
    let (least, greatest) = difference(ty, a, b);
    let orders = [
        (least < 0, relation.less),
        (a.low(ty.bits).may_equal(b.low(ty.bits)), relation.equal),
        (greatest > 0, relation.greater),
    ];
    let possible = orders.into_iter().filter(|it| it.0).map(|(_, holds)| Bounds::exactly(holds.into()));
    let holds = possible.reduce(Bounds::join).filter(|_| ty.format().is_none()).unwrap_or(Bounds::any(1));
    [holds, holds.not(1)].map(|outcome| {
        let joined = comparison.logic.map_or(outcome, |op| logic(op, outcome, c.low(1)));
        Bounds::exactly(joined.least * truth).join(Bounds::exactly(joined.greatest * truth))
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::sample::select;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::coverage::reading::read;
    use crate::coverage::{ProbeKind, Reading};
    use crate::lanes::ones;
    use crate::{Module, semantics};

    /// `$` stands for `32` or `64`. Registers are named by their width, and `p` is a predicate.
    const FORMS: &str = "add.s$ r, r, r; sub.s$ r, r, r; neg.s$ r, r; addc.cc.u$ r, r, r; subc.cc.u$ r, r, r; \
        add.cc.u$ r, r, r; sub.cc.u$ r, r, r; mad.lo.s$ r, r, r, r; mad.hi.u$ r, r, r, r; mad.hi.s$ r, r, r, r; \
        madc.hi.cc.u$ r, r, r, r; madc.lo.cc.u$ r, r, r, r; mad.wide.u32 d, w, w, d; mad.wide.s32 d, w, w, d; \
        and.b$ r, r, r; and.b$ r, r, 0x3ffffff; or.b$ r, r, r; xor.b$ r, r, r; not.b$ r, r; selp.b$ r, r, r, p; \
        shl.b$ r, r, w; shr.u$ r, r, w; shr.s$ r, r, w; min.u$ r, r, r; max.s$ r, r, r; div.u$ r, r, r; \
        rem.s$ r, r, r; clz.b$ w, r; mov.b64 d, {w, w}; mov.b64 {w, w}, d; cvt.u64.u32 d, w; cvt.s64.s32 d, w; \
        cvt.u32.u64 w, d; cvt.s32.s8 w, w; setp.lt.u$ p, r, r; setp.ge.s$ p, r, r; setp.ne.or.u$ p, r, r, p; \
        set.le.u32.s$ w, r, r; setp.lt.f$ p, r, r; and.pred p, p, p";

    fn word() -> impl Strategy<Value = u64> {
        let near_power = (0..64_u32, -2..3_i64).prop_map(|(bit, step)| (1_u64 << bit).wrapping_add_signed(step));
        prop_oneof![0..66_u64, near_power, (any::<u64>(), 0..64_u32).prop_map(|(word, shift)| word >> shift)]
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 6000, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn bounds_and_possible_outcomes_hold_for_words_within_the_sources_bounds(
            form in select(Vec::from_iter(FORMS.split("; "))),
            bits in select(vec![32, 64]),
            pairs in [(word(), word(), any::<bool>()), (word(), word(), any::<bool>()),
                      (word(), word(), any::<bool>()), (word(), word(), any::<bool>())],
        ) {
            let text = format!(
                ".version 8.0\n.target sm_90\n.address_size 64\n.entry k() {{ .reg .b{bits} r; .reg .b32 w; \
                 .reg .b64 d; .reg .pred p; {}; }}",
                form.replace('$', &bits.to_string())
            );
            let module = Module::parse(&text).unwrap();
            let instruction = module.instruction(0);
            let names = form.split_once(' ').unwrap().1.replace(['{', '}'], "");
            let names = Vec::from_iter(names.split(", ").skip(if form.contains("b64 {") { 2 } else { 1 }));
            let source = |at: usize| {
                let width = match names.get(at).copied() {
                    Some("r") => bits,
                    Some("w") => 32,
                    Some("d") => 64,
                    _ => 1,
                };
                let (own, other, is_exact) = pairs[at];
                let constant = instruction.sources.get(at).map_or(Some(0), |&slot| module.constant(slot));
                let own = constant.unwrap_or(own & ones(width));
                let other = if is_exact || constant.is_some() { own } else { other & ones(width) };
                ([own; 32], Bounds::exactly(own).join(Bounds::exactly(other)))
            };
            let sources = [0, 1, 2, 3].map(source);
            let (words, bounds) = (sources.each_ref().map(|it| &it.0), sources.map(|it| it.1));
            let mut computed = Default::default();
            prop_assert!(semantics::compute(&instruction.op, words, &mut computed), "{form} is not decoded");
            for (word, bounds) in computed.iter().zip(results(&instruction.op, bounds)).take(instruction.results.len()) {
                prop_assert!(bounds.may_equal(Bounds::exactly(word[0])), "{:#x} is outside {bounds:x?}", word[0]);
            }
            if let Some(kind) = ProbeKind::of(instruction, &module) {
                let mut reading = Reading::default();
                read(kind, words, 1, 1, &mut reading);
                prop_assert!(reading.outcomes(0).without(kind.possible(bounds, Bounds::exactly(1))).is_empty());
            }
        }
    }
}
