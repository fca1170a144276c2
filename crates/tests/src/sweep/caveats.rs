//! Where a check, as it was asked for, says less than its user is likely to think.

use clarith_arith::operands::{Generator, Random};
use clarith_arith::{Batch, Claim, Oracle};

use super::{Check, Extent, Sweep};

const SAMPLE: usize = 256;

pub(super) fn of(check: &Check, sweep: &Sweep, extent: &Extent) -> Vec<String> {
    let unfit = extent.shapes.iter().filter(|shape| !sweep.shapes.contains(shape));
    let unfit = unfit.map(|shape| format!("the {shape} shape does not apply to this function, and was not tried"));
    let is_one_sided = check.ty.is_signed() && check.inputs_below.is_some();
    let negatives = is_one_sided.then(|| "under --inputs-below, no operand is negative".into());
    unfit.chain(negatives).chain(of_wrapping(check, &sweep.subject.claim)).collect()
}

/// What `--exact` would change, where nobody would expect a difference.
fn of_wrapping(check: &Check, claim: &Claim) -> Option<String> {
    let is_unsigned = check.ty.is_native() && !check.ty.is_signed() && !check.ty.is_float();
    let is_cheap = claim.formula.operations().all(|(operation, _)| operation.cost == 1);
    if claim.formula.is_exact || !is_cheap || !(is_unsigned || claim.contract.unreduced) {
        return None;
    }
    let exact = Check { exact: true, ..check.clone() }.claim().ok().filter(|it| it.signature == claim.signature)?;
    let inputs: Batch = Generator::new(claim, claim.signature.clone()).uniform(SAMPLE, &mut Random::new(0, "caveats"));
    let (oracle, ty) = (Oracle::new(claim.clone()), check.ty);
    let (ours, theirs) = (oracle.expect(&inputs), Oracle::new(exact).expect(&inputs));

    let is_promoted = ty.bits() < 32 && theirs.admitted_rows().len() > ours.admitted_rows().len() + SAMPLE / 64;
    let differs = |row: &usize| ours.admitted[*row] && theirs.admitted[*row];
    if is_promoted {
        Some(format!("operands on which C's {ty} arithmetic overflows an int are not sent; --exact sends them"))
    } else if claim.contract.unreduced && oracle.wrong_rows(&inputs, &ours.outputs, &theirs.outputs).iter().any(differs)
    {
        Some(format!("--as wraps at 2^{} before it is taken modulo m; with --exact it does not", ty.bits()))
    } else {
        None
    }
}

#[cfg(test)]
mod tests {
    use clarith_arith::Type;
    use clarith_core::harness::Shape;

    use super::*;

    #[test]
    fn a_check_that_says_less_than_it_seems_to_is_warned_of() {
        let caveats = |check: Check, shapes: &[Shape]| {
            check.sweep(&Extent { shapes: shapes.into(), ..Extent::default() }).unwrap().caveats.join("\n")
        };
        let lazy =
            |formula| Check { modulus: Some("bn254.p".into()), unreduced: true, ..Check::of(formula, Type::U256) };
        assert!(caveats(Check::of("mul", Type::Ushort), &[]).contains("overflows an int"));
        assert!(caveats(lazy("a - b"), &[]).contains("wraps at 2^256"));
        assert!(caveats(Check::of("cmp", Type::U256), &[Shape::Scalar, Shape::Aliased]).contains("aliased shape"));
        for plain in [Check::of("mul", Type::Uchar), Check::of("div", Type::Ushort), lazy("a + b"), lazy("submod")] {
            assert_eq!(caveats(plain, &[]), "");
        }
    }
}
