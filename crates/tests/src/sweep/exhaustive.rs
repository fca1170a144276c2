//! All 2^32 pairs of 16-bit operands. The kernel counts them itself, and the host stays on
//! machine integers.

use clarith_core::harness::{Harness, Pairs, Probe, Reading};
use clarith_core::ops::Operands;
use clarith_core::value::Value;
use clarith_core::worker::Fault;
use rayon::prelude::*;

use crate::diagnosis::{Findings, Miss};
use crate::runner::Station;

const ALL_PAIRS: u64 = 1 << 32;

/// The pairs that share their second operand.
const ROW: usize = 1 << 16;

/// A multiple of three, as every vector width must divide a batch.
const ROWS_IN_BATCH: usize = 24;

/// Whether `--exhaustive` counts this probe's operands, instead of sampling them.
pub fn applies(probe: &Probe) -> bool {
    let subject = &probe.subject;
    let has_plain_results = !subject.checks_carry() && subject.modulus.is_none() && !subject.unreduced;
    subject.ty.bits() == 16 && subject.operands().len() == 2 && probe.variant.takes_any_operands() && has_plain_results
}

/// Fills in one row's right results, and marks the pairs that have none.
fn expect_row(probe: &Probe, first: u32, results: &mut [u8], skipped: &mut [u8]) {
    let subject = &probe.subject;
    let operation = subject.formula.plain_operation().filter(|_| subject.condition.is_none());
    let native = operation.and_then(|it| {
        Some((it.native_reference(probe.variant.width > 1)?, it.slots.iter().map(move |&slot| it.operand_type(slot))))
    });
    match native {
        Some(((reference, context), types)) => {
            let types: Vec<_> = types.collect();
            let (is_signed, b) = (types[0].is_signed(), types[1].number((first >> 16).into()));
            fill_row(results, skipped, |at| {
                let a = if is_signed { i128::from(at as i16) } else { at as i128 };
                reference(context, [a, b, 0]).ok().map(|exact| exact as u64)
            });
        }
        None => {
            let generator = probe.generator();
            let expected = |at| probe.expected(&generator.numbered(u64::from(first) + at as u64));
            fill_row(results, skipped, |at| expected(at).map(|it| it.value.word()));
        }
    }
}

fn fill_row(results: &mut [u8], skipped: &mut [u8], result: impl Fn(usize) -> Option<u64>) {
    for (at, bytes) in results.chunks_exact_mut(results.len() / ROW).enumerate() {
        match (result(at), bytes) {
            // The usual size, spelt out so that it is one store.
            (Some(word), [low, high]) => [*low, *high] = (word as u16).to_le_bytes(),
            (Some(word), bytes) => bytes.copy_from_slice(&word.to_le_bytes()[..bytes.len()]),
            (None, _) => skipped[at / 8] |= 1 << (at % 8),
        }
    }
}

pub fn run(
    station: &mut Station,
    harness: &Harness,
    index: usize,
    findings: &mut Findings,
    mut progress: impl FnMut(&mut Station, f64),
) -> Result<(), Fault> {
    let probe = &harness.probes[index];
    let (generator, ty) = (probe.generator(), probe.subject.result_type());
    let mut expected = vec![0; ROWS_IN_BATCH * ROW * ty.bytes()];
    for first in (0..ALL_PAIRS).step_by(ROWS_IN_BATCH * ROW) {
        // The last batch wraps around to the first pairs, which are not judged again.
        let (count, mut skipped) =
            ((ALL_PAIRS - first).min((ROWS_IN_BATCH * ROW) as u64) as usize, vec![0; ROWS_IN_BATCH * ROW / 8]);
        (expected.par_chunks_mut(ROW * ty.bytes()).zip(skipped.par_chunks_mut(ROW / 8)).enumerate()).for_each(
            |(row, (results, skipped))| {
                expect_row(probe, (first as u32).wrapping_add((row * ROW) as u32), results, skipped)
            },
        );
        let is_sent = |at: &usize| skipped[at / 8] >> (at % 8) & 1 == 0;
        let Some(spare) = (0..count).find(is_sent).map(|at| first as u32 + at as u32) else {
            continue;
        };
        let pairs = Pairs { first: first as u32, count: ROWS_IN_BATCH * ROW, skipped: skipped.clone(), spare };
        let limit = station.session.pool().limits.launch;
        let actual = harness.run_pairs(&mut station.session, index, pairs, limit)?;

        let bytes = |at: usize, count: usize| at * ty.bytes()..(at + count) * ty.bytes();
        let reading = |memory: &[u8], at| Reading { value: Value::from_bytes(ty, &memory[bytes(at, 1)]), carry: None };
        let operands = |at: usize| -> Operands { generator.numbered(first + at as u64) };
        for row in (0..count).step_by(ROW) {
            findings
                .count_uniform(skipped[row / 8..][..ROW / 8].iter().map(|byte| u64::from(byte.count_zeros())).sum());
            if expected[bytes(row, ROW)] == actual[bytes(row, ROW)] {
                continue;
            }
            let mut wrong =
                (row..row + ROW).filter(is_sent).filter(|&at| expected[bytes(at, 1)] != actual[bytes(at, 1)]);
            // One from each row is kept, so that the diagnosis sees the whole range.
            if let Some(at) = wrong.next() {
                let miss = Miss {
                    operands: operands(at),
                    expected: reading(&expected, at),
                    actual: reading(&actual, at),
                    is_uniform: true,
                };
                findings.record(probe, miss, || vec![miss.operands; probe.tuples_per_item()]);
            }
            findings.count_unrecorded(wrong.count() as u64);
        }
        progress(station, first as f64 / ALL_PAIRS as f64);
    }
    Ok(())
}
