//! The reproducer of a sweep's failure: the test call's own kernel, and one work-group of operands.

use std::collections::BTreeMap;

use clarith_arith::float::Format;
use clarith_arith::{Batch, Name, Tuple, Type, Value};
use clarith_core::worker::protocol::Grid;

use super::arguments::{buffer, exact_output, input};
use super::test_section;
use crate::harness::{KERNEL, Parameter, TestCall};
use crate::report::Reproducer;
use crate::suite::{Argument, Case};

impl Reproducer {
    pub(crate) fn of_test_call(test_call: &TestCall, tuples: &[Tuple]) -> Self {
        let (subject, items) = (&test_call.subject, tuples.len() / test_call.tuples_per_item());
        let expected = test_call.oracle.expect(&Batch::of(tuples)).outputs;
        let (invocation, ranges) = (test_call.invocation(), ranges(test_call, tuples));
        let has_ranges = ranges.values().flatten().any(Option::is_some);
        let value = |parameter, row: usize| match parameter {
            Parameter::Input(name) => tuples[row][&name].clone(),
            Parameter::Output(Name::Carry) => expected[Name::Carry].value(row),
            Parameter::Output(name) => {
                test_call.oracle.canonical_expected(name, &tuples[row], &expected[name].value(row))
            }
            _ => Value::new(Type::Uint, test_call.word(parameter, 0, items).unwrap_or(0)),
        };
        let argument = |parameter| {
            let Some(ty) = invocation.buffer_type(parameter) else {
                return Argument::Value(buffer(Type::Uint, vec![value(parameter, 0)]));
            };
            if let Parameter::Range(name) = parameter {
                // Where only one result is right, the range is empty, and the bits are compared.
                let empty = || {
                    [1, 0].map(|bits| {
                        Value::new(ty, if ty.is_float() && bits == 1 { Format::of(ty).nearest(1.0) } else { bits })
                    })
                };
                let three = |(row, range): (usize, &Option<[Value; 2]>)| {
                    let [least, greatest] = range.clone().unwrap_or_else(empty);
                    [least, value(Parameter::Output(name), row), greatest]
                };
                return input(buffer(ty, ranges[&name].iter().enumerate().flat_map(three).collect()));
            }
            let data = buffer(ty, (0..tuples.len()).map(|row| value(parameter, row)).collect());
            match parameter {
                Parameter::Input(_) => input(data),
                _ => exact_output(data),
            }
        };

        let group = [items.next_power_of_two().max(subject.language().least_group()) as u64, 0, 0];
        let case = Case {
            name: format!("{} {} {}", subject.formula().name(), subject.ty(), test_call.variant.shape),

            grid: Grid { global: group, local: Some(group), ..Grid::SINGLE },
            arguments: (0..).zip(invocation.reproducer_parameters(has_ranges).into_iter().map(argument)).collect(),
            ..Case::of_kernel(KERNEL)
        };
        let prelude = if subject.files.is_empty() { &subject.prelude } else { "" };
        Self {
            is_ptx: false,
            files: subject.files.clone(),
            source: format!("{prelude}\n{}", test_call.reproducing_kernel(has_ranges)),
            description: test_section::write(&case),
            options: test_call.own_options(),
        }
    }
}

/// For each result that is judged by its error, and each tuple: the least and the greatest right value, if they differ.
fn ranges(test_call: &TestCall, tuples: &[Tuple]) -> BTreeMap<Name, Vec<Option<[Value; 2]>>> {
    let of_result = |(name, ty): (Name, Type)| {
        let checker = test_call.oracle.ulp_checker(name)?;
        let of_repeats = |repeats: &[Tuple]| {
            let [least, greatest] = checker.allowed_range(&checker.row(&repeats[0]));
            vec![(least != greatest).then(|| [least, greatest].map(|bits| Value::new(ty, bits))); repeats.len()]
        };
        Some((name, tuples.chunk_by(PartialEq::eq).flat_map(of_repeats).collect()))
    };
    test_call.subject.spec.signature.results().into_iter().filter_map(of_result).collect()
}
