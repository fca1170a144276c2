use super::*;
use crate::expr::{Formula, Scope};
use crate::float::{Estimate, FastMath, Format, Function, Operands, Real, Rounding, TrueValue};
use crate::operands::{Generator, Random};
use crate::{Contract, Name, Oracle, Spec, Type, ops};

fn references_agree(function: &Function, row: &Operands) -> bool {
    let reals = Vec::from_iter(row.iter().map(|&it| Real::from_f64(it, 128)));
    let (estimate, format) = (function.estimate(row), Format::of(row.result));
    let Some(exact) = function.exact.as_ref().and_then(|exact| exact(&reals)) else {
        // `normalize` has a result for a vector of zeros.
        return !estimate.value().is_finite() || row.greatest() == 0.0;
    };
    match estimate {
        Estimate::Near { uncertainty: f64::INFINITY, .. } => true,
        Estimate::Near { value, uncertainty } if value.is_finite() => {
            (exact - Real::from_f64(value, 64)).abs() <= Real::from_f64(uncertainty, 64)
        }
        Estimate::Prescribed(_) if row.result.is_float() => {
            let [exact, quick] =
                [exact.to_bits(format, Rounding::NearestEven), function.nearest(row)].map(|it| format.value(it));
            // `fract` stops short of 1.
            exact == quick || (exact, quick) == (1.0, 1.0 - format.epsilon() / 2.0)
        }
        _ => exact.to_f64() == estimate.value(),
    }
}

/// The two share no code: the quick one is pxfm's and the processor's. `CLARITH_TEST_ROWS` asks for more.
#[test]
fn the_quick_reference_is_within_its_uncertainty_of_the_exact_one() {
    let rows = std::env::var("CLARITH_TEST_ROWS").map_or(300, |it| it.parse().unwrap());
    let mut disagreements = Vec::new();
    // The codes of small floats have one reference, which another test holds to ml_dtypes.
    let gives_code = |it: &ops::Operation| it.is_in_library && it.is_conversion();
    for operation in ops::all().filter(|it| matches!(it.ty, Type::Float | Type::Double) && !gives_code(it)) {
        let spec = Spec::plain(Formula::of(operation), correctly_rounded);
        let (generator, mut random) = (Generator::new(&spec, spec.signature.clone()), Random::new(2, operation.name));
        let batches =
            [generator.edges(rows as u64), generator.hard(rows, &mut random), generator.uniform(rows / 4, &mut random)];
        for (part, postcondition) in [operation].into_iter().chain(operation.further()).zip(spec.postconditions()) {
            let (function, checker) = (
                part.function().unwrap(),
                postcondition.ulp_oracle.as_ref().unwrap().under(FastMath::default(), false),
            );
            let is_meant =
                |row: &Operands| function.exact.is_some() && function.takes_as_reals(row) && checker.admits(row);
            let wrong = batches
                .iter()
                .flat_map(|batch| checker.rows(batch))
                .filter(is_meant)
                .find(|row| !references_agree(function, row));
            disagreements.extend(
                wrong.map(|row| format!("{operation:?} of {:?} is not {:?}", &row[..], function.estimate(&row))),
            );
        }
    }
    assert!(disagreements.is_empty(), "{}", disagreements.join("\n"));
}

#[test]
fn a_formulas_quick_value_is_within_its_uncertainty() {
    let formulas = ["a - b * trunc(a / b)", "sin(a * 0.1) / (b * b - 1)", "fmod(a * 0.3, b)", "a * 0.1 < b ? a : -a"];
    for text in formulas {
        let formula = Formula::parse(text, &Scope::with_operands(Type::Float)).unwrap();
        let oracle = Oracle::new(
            Spec::new(
                formula,
                Contract { tolerance: Some(super::Tolerance::of_ulps(1.0)), ..Contract::default() },
                correctly_rounded,
            )
            .unwrap(),
        );
        let (spec, checker) = (&oracle.spec, oracle.ulp_checker(Name::R).unwrap());
        let batch = Generator::new(spec, spec.signature.clone()).hard(3000, &mut Random::new(3, text));
        let mut compared = 0;
        for row in checker.rows(&batch) {
            let (value, uncertainty) = checker.quick_estimate(&row);
            if let Some(TrueValue::Real(true_value)) =
                checker.true_value(&row).filter(|_| (value + uncertainty).is_finite())
            {
                assert!(
                    (true_value - Real::from_f64(value, 64)).abs() <= Real::from_f64(uncertainty, 64),
                    "{text} of {:?}",
                    &row[..]
                );
                compared += 1;
            }
        }
        assert!(compared > 300, "{text}: {compared}");
    }
}
