//! Ending the `loop` shape early.
//!
//! The loop feeds each result back as an operand. An unreduced result may be right and yet too large for the function
//! to take, and the host cannot know which of several right results will come. So the kernel tests each one itself.

use clarith_arith::{Equivalence, Input, Modulus, Name, Type, Value};

use super::variables::buffer;
use crate::code::SourceWriter;
use crate::harness::Invocation;
use crate::variable::literal;

/// Writes nothing where the host knows every result beforehand.
pub(super) fn leave_unless_feedable(invocation: &Invocation, code: &mut SourceWriter) {
    let (spec, result) = (invocation.spec, invocation.result());
    let Some(feedable) = spec.feedable() else {
        return;
    };
    let is_by_operand =
        matches!(spec.postcondition(Name::R).equivalence, Equivalence::Residue { modulus: Modulus::Operand, .. });
    // The call may have overwritten `m`.
    let modulus = is_by_operand.then(|| invocation.variable(Name::M, feedable.ty).in_buffer(&buffer(Name::M)));
    let Some(count) = result.limb_count() else {
        let (r, constant) = (&result.name, |number| literal(&Value::new(feedable.ty, number), result.spelling));
        let greatest = feedable.bound().map(|bound| constant(bound - 1));
        let too_large = modulus.map(|it| format!("{r} >= {it}")).or(greatest.map(|it| format!("{r} > {it}")));
        let too_small = feedable.ty.is_signed().then(|| format!("{r} < {} || ", constant(feedable.least())));
        return too_large
            .into_iter()
            .for_each(|it| code.line(format!("if ({}{it}) break;", too_small.as_deref().unwrap_or(""))));
    };

    let storage = spec.contract.storage;
    let layout = if let Type::Limbs(layout) = feedable.ty { layout } else { storage.layout(feedable.ty) };
    let (limb, limbs) = (result.limb(), usize::from(layout.limbs));
    let table = |code: &mut SourceWriter, name: &str, numbers: Vec<i128>| {
        let literals =
            Vec::from_iter(numbers.into_iter().map(|it| literal(&Value::new(storage.word, it), result.spelling)));
        code.line(format!(
            "const {} {name}[{limbs}] = {{{}}};",
            result.spelling.type_name(storage.word, 1),
            literals.join(", ")
        ));
        format!("{name}[clarith_k % {limbs}]")
    };
    code.block("", |code| {
        code.line("bool clarith_fits = true;");
        if let Some((least, most)) = limb_limits(&feedable) {
            let (least, most) = (table(code, "clarith_least", least), table(code, "clarith_most", most));
            code.for_each(count, format!("clarith_fits &= {limb} >= {least} && {limb} <= {most}"));
        }
        // From the lowest limb up, a limb that differs settles the order of all so far.
        let greatest = feedable.bound().filter(|_| feedable.slack.is_none()).map(|bound| layout.tight(&(bound - 1)));
        let greatest = greatest.map(|limbs| (table(code, "clarith_greatest", limbs), true));
        if let Some((bound, allows_equal)) = modulus.map(|it| (it, false)).or(greatest) {
            code.line("bool clarith_is_below = false;");
            code.block(format!("for (int clarith_k = 0; clarith_k < {count}; clarith_k++)"), |code| {
                code.line(format!("if (clarith_k % {limbs} == 0) clarith_is_below = {allows_equal};"));
                code.line(format!("if ({limb} != {bound}) clarith_is_below = {limb} < {bound};"));
                code.line(format!("if (clarith_k % {limbs} == {}) clarith_fits &= clarith_is_below;", limbs - 1));
            });
        }
        code.line("if (!clarith_fits) break;");
    });
}

/// The least and the greatest of each limb, unless limbs are full.
fn limb_limits(input: &Input) -> Option<(Vec<i128>, Vec<i128>)> {
    let Type::Limbs(layout) = input.ty else {
        return None;
    };
    let top = usize::from(layout.limbs) - 1;
    let tight = |limb| (0, if limb == top { layout.word().greatest() } else { (1 << layout.width_of(limb)) - 1 });
    Some(input.slack.clone().unwrap_or_else(|| (0..=top).map(tight).collect()).into_iter().unzip())
}
