//! Rewrites a suite's case so that it also fails under piglit's runner, which checks less than clarith does.

use clarith_arith::operands::Random;
use clarith_arith::{Type, float};
use clarith_core::backend::Backend;

use super::arguments::listed;
use super::test_section;
use crate::compare::{Compare, Tolerance};
use crate::launch::CaseBuffers;
use crate::report::{CaseResult, OverrunPlace};
use crate::suite::{Argument, Case, Data, Fill, Output};

/// Spells out what the strict rules would do unasked: random inputs are written out, outputs start
/// wrong, and the bytes past a buffer's end that were overwritten are checked.
pub fn explicit(case: &Case, result: &CaseResult, seed: u64) -> Case {
    let case_buffers = CaseBuffers::new(case, Compare::Strict, &mut Random::new(seed, &case.name));
    let unpadded = |data: &Data, memory: &[u8]| Data {
        fill: listed(data.ty, (0..data.components()).map(|at| data.read(memory, at))).fill,
        ..data.clone()
    };
    let mut explicit = case.clone();
    explicit.kernel += if result.backend == Some(Backend::Lanes) { "_lanes" } else { "" };
    for ((index, argument), before) in explicit.arguments.iter_mut().zip(&case_buffers.contents) {
        let Argument::Memory { input, output, image } = argument else {
            continue;
        };
        let damage = |place| {
            result.evidence.overruns().iter().find(|it| (it.argument, it.place) == (*index, place)).map(|it| it.bytes)
        };
        let was_unwritten = result
            .evidence
            .buffers()
            .iter()
            .any(|it| it.argument == *index && it.elements.iter().any(|it| it.unwritten));
        if input.as_ref().is_some_and(|input| !matches!(input.fill, Fill::Listed(_)))
            || (was_unwritten && image.is_none())
        {
            *input = input.as_ref().or(output.as_ref().map(|output| &output.data)).map(|data| unpadded(data, before));
        }
        if let Some(output) = output.as_mut().filter(|it| {
            result.evidence.is_strict_only() && !it.is_simulated() && !matches!(it.tolerance, Tolerance::Close { .. })
        }) {
            // Piglit's comparison is sound only for integers, so floats are compared by their bits, which have the same order.
            output.tolerance =
                Tolerance::Steps(match (output.tolerance, result.evidence.example().map(|it| &it.expected)) {
                    (Tolerance::Steps(steps), _) => steps,
                    (Tolerance::Absolute(bound), Some(wanted)) if wanted.ty.is_float() => {
                        float::ulps_within(wanted.ty, wanted.word(), bound)
                    }
                    _ => 0,
                });
            output.data = test_section::as_integers(&output.data);
        }
        if output.as_ref().is_some_and(Output::is_simulated) {
            continue;
        }
        if let Some(extra) = damage(OverrunPlace::PastEnd).or(damage(OverrunPlace::Input).map(|_| 0)) {
            let after = output.as_ref().map_or(before.clone(), |output| output.data.bytes(&mut Random::new(seed, "")));
            let [before, after] = [before, &after].map(|bytes| Data {
                ty: Type::Uchar,
                width: 1,
                elements: bytes.len() + extra,
                fill: Fill::Listed([&bytes[..], &vec![0xc3; extra]].concat()),
            });
            (*input, *output) = (Some(before), Some(Output::exact(after)));
        }
    }
    explicit
}
