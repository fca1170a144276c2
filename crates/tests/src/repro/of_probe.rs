//! The reproducer of a sweep's failure: the probe's own kernel, and one work-group of operands.

use clarith_arith::{Batch, Name, Tuple, Type, Value};
use clarith_core::harness::{KERNEL, Parameter, Probe};
use clarith_core::worker::protocol::Grid;

use super::{buffer, describe, exact_output, input};
use crate::report::Reproducer;
use crate::suite::{Argument, Case};

impl Reproducer {
    pub(crate) fn of_probe(probe: &Probe, tuples: &[Tuple]) -> Self {
        let (subject, items) = (&probe.subject, tuples.len() / probe.tuples_per_item());
        let expected = probe.oracle.expect(&Batch::of(tuples)).outputs;
        let value = |parameter, row: usize| match parameter {
            Parameter::Input(name) => tuples[row][&name].clone(),
            Parameter::Output(Name::Carry) => expected[Name::Carry].value(row),
            Parameter::Output(name) => probe.oracle.right(name, &tuples[row], &expected[name].value(row)),
            _ => Value::new(Type::Uint, parameter.word(probe, 0, items).unwrap_or(0)),
        };
        let argument = |parameter| {
            let Some(ty) = probe.buffer_type(parameter) else {
                return Argument::Value(buffer(Type::Uint, vec![value(parameter, 0)]));
            };
            let data = buffer(ty, (0..tuples.len()).map(|row| value(parameter, row)).collect());
            match parameter {
                Parameter::Input(_) => input(data),
                _ => exact_output(data),
            }
        };

        let group = [items.next_power_of_two() as u64, 0, 0];
        let case = Case {
            name: format!("{} {} {}", subject.formula().name(), subject.ty(), probe.variant.shape),
            kernel: KERNEL.into(),
            expect_fail: false,
            grid: Grid { dimensions: 1, global: group, local: Some(group), offset: None },
            arguments: (0..).zip(probe.parameters().into_iter().map(argument)).collect(),
        };
        let prelude = if subject.files.is_empty() { &subject.prelude } else { "" };
        Self {
            files: subject.files.clone(),
            source: format!("{prelude}\n{}", probe.reproducing_kernel()),
            description: describe::test_section(&case),
            options: probe.own_options(),
        }
    }
}
