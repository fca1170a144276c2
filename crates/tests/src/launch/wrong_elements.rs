//! Says where an output's wrong elements lie, and where the first of them came from. The shape of the set often names
//! the bug: a last tile that is not full, one lane of each warp, or an index that overflows.

use std::collections::BTreeSet;

use clarith_ptx::WARP_SIZE;
use clarith_ptx::sanitizer::{Input, Usage, Writer};
use clarith_text::counted;

use super::simulated_case::SimulatedCase;
use crate::report::{ElementOrigin, ThreadAt};
use crate::suite::Data;

/// Fewer wrong elements show no pattern.
const LEAST_COUNT: usize = 4;
const MAX_RANGES: usize = 3;
/// Writers are looked up for about this many elements.
const SAMPLE: usize = 1 << 16;

/// As in `3`, `0 to 15 and 31` or `5 to 75 in steps of 10`. The `numbers` are in order. `None` if that would be long.
fn in_words(numbers: &[usize]) -> Option<String> {
    let runs = Vec::from_iter(numbers.chunk_by(|one, next| one + 1 == *next).take(MAX_RANGES + 1));
    let words =
        |run: &&[usize]| if let [first, .., last] = run { format!("{first} to {last}") } else { run[0].to_string() };
    match (numbers, &Vec::from_iter(runs.iter().map(words))[..]) {
        (_, [only]) => Some(only.clone()),
        (_, [first @ .., last]) if runs.len() <= MAX_RANGES => Some(format!("{} and {last}", first.join(", "))),
        ([first, second, .., last], _) if numbers.windows(2).all(|pair| pair[1] - pair[0] == second - first) => {
            Some(format!("{first} to {last} in steps of {}", second - first))
        }
        _ => None,
    }
}

fn named(noun: &str, numbers: &[usize]) -> Option<String> {
    Some(format!("{noun}{} {}", if numbers.len() > 1 { "s" } else { "" }, in_words(numbers)?))
}

fn distinct(numbers: impl Iterator<Item = usize>) -> Vec<usize> {
    BTreeSet::from_iter(numbers).into_iter().collect()
}

/// `columns 64 to 69, the last 6`. `None` unless they are few enough to say something.
fn part_of_axis(noun: &str, numbers: &[usize], length: usize) -> Option<String> {
    let is_last = numbers[0] + numbers.len() == length;
    let last = if numbers.len() == 1 { " (the last)".into() } else { format!(" (the last {})", numbers.len()) };
    named(noun, numbers).filter(|_| numbers.len() < length).map(|words| if is_last { words + &last } else { words })
}

fn in_matrix(wrong: &[usize], total: usize, columns: usize) -> Option<String> {
    let (rows, within) = (distinct(wrong.iter().map(|at| at / columns)), distinct(wrong.iter().map(|at| at % columns)));
    Some(match (part_of_axis("row", &rows, total / columns), part_of_axis("column", &within, columns)) {
        (Some(rows), Some(columns)) => format!("They all lie in {rows}, and in {columns}."),
        (Some(part), None) | (None, Some(part)) => format!("They all lie in {part}."),
        // The tiles along both edges.
        (None, None) => {
            let is_edge = |tile: &usize| {
                let [first_row, first_column] = [total / columns, columns].map(|length| length / tile * tile);
                let edge = total - first_row * first_column;
                edge <= total / 2 && wrong.iter().all(|at| at / columns >= first_row || at % columns >= first_column)
            };
            let tile = (2..9).map(|bits| 1 << bits).find(is_edge)?;
            format!("They all lie in the last rows and columns, which do not fill a tile of {tile}.")
        }
    })
}

fn in_one_range(wrong: &[usize], total: usize) -> Option<String> {
    let (first, last) = (wrong[0], wrong[wrong.len() - 1]);
    let (length, is_last) = (last - first + 1, last + 1 == total);
    // Some elements of a wrong range are right by chance.
    (4 * wrong.len() >= 3 * length && length < total).then_some(())?;
    let start =
        if first >= 256 && first.is_power_of_two() { format!(", which is 2^{}", first.ilog2()) } else { String::new() };
    Some(match is_last {
        true => format!("They lie in the last {length} elements, from [{first}]{start}."),
        false => format!("They all lie from [{first}]{start}{} to [{last}].", if start.is_empty() { "" } else { "," }),
    })
}

fn periodic(wrong: &[usize], total: usize) -> Option<String> {
    let of_period = |period: usize| {
        let mut is_hit = vec![false; period];
        wrong.iter().for_each(|at| is_hit[at % period] = true);
        let residues = Vec::from_iter((0..period).filter(|&it| is_hit[it]));
        let is_telling = 4 * residues.len() <= 3 * period
            && wrong.len() >= LEAST_COUNT * residues.len()
            && 2 * wrong.len() >= residues.len() * (total / period);
        Some((residues.len() * (1024 / period), period, in_words(&residues).filter(|_| is_telling)?))
    };
    let (_, period, residues) = (1..=10).filter_map(|bits| of_period(1 << bits)).min()?;
    Some(format!("Their indices are all {residues} modulo {period}."))
}

/// `wrong` holds indices below `total`, in order.
pub fn by_index(wrong: &[usize], total: usize, columns: Option<usize>) -> Option<String> {
    (LEAST_COUNT..total).contains(&wrong.len()).then_some(())?;
    columns
        .and_then(|columns| in_matrix(wrong, total, columns))
        .or_else(|| in_one_range(wrong, total))
        .or_else(|| periodic(wrong, total))
}

/// What the threads that wrote the wrong components have in common, and the other writers do not.
pub fn by_writer(case: &SimulatedCase, position: usize, data: &Data, wrong: &[usize]) -> Option<String> {
    let (finished, launch) = (case.sanitized.finished.as_ref()?, &case.launch);
    (wrong.len() >= 2 && launch.only_blocks.is_none()).then_some(())?;
    let writer = |at: usize| finished.writer(position, data.offset(at));
    let writers = wrong.iter().map(|&at| writer(at));
    if writers.clone().all(|it| it.is_none()) {
        return Some("No thread writes any of them.".into());
    }
    let first = writer(wrong[0])?;
    // An odd step meets every lane.
    let right =
        (0..data.components()).step_by((data.components() / SAMPLE) | 1).filter(|at| wrong.binary_search(at).is_err());
    let right = Vec::from_iter(right.filter_map(writer));
    type Key<'a> = &'a dyn Fn(&Writer) -> usize;
    let is_shared = |key: Key| {
        writers.clone().all(|it| it.is_some_and(|it| key(&it) == key(&first)))
            && 2 * right.iter().filter(|it| key(it) != key(&first)).count() > right.len()
    };
    let thread = first.thread;
    let who = if is_shared(&|it| it.thread.block) {
        format!(
            "by {}{}",
            launch.block_name(thread.block),
            if thread.block + 1 == launch.block_count() { ", the last" } else { "" }
        )
    } else if is_shared(&|it| it.thread.in_block) {
        format!("by thread {} of its block", thread.in_block)
    } else if is_shared(&|it| it.thread.in_block % WARP_SIZE) {
        format!("by lane {} of its warp", thread.in_block % WARP_SIZE)
    } else if is_shared(&|it| it.thread.in_block / WARP_SIZE) {
        format!("by warp {} of its block", thread.in_block / WARP_SIZE)
    } else if is_shared(&|it| finished.place_of(*it).line as usize) {
        format!("at {}", finished.place_of(first))
    } else {
        return None;
    };
    Some(format!("Each was written {who}."))
}

fn input_in_words(case: &SimulatedCase, Input { position, elements }: &Input) -> String {
    let argument = &case.launch.arguments[*position];
    let elements = Vec::from_iter(elements.iter().map(|&at| if argument.is_padded { at - at / 4 } else { at }));
    let scattered =
        || format!("{}, from {} to {},", counted(elements.len(), "element"), elements[0], elements[elements.len() - 1]);
    match argument.usage {
        Usage::Value => format!("argument {}", argument.parameter),
        _ => format!("{} of argument {}", named("element", &elements).unwrap_or_else(scattered), argument.parameter),
    }
}

/// What the element at that offset was computed from, if that can be traced.
pub fn inputs_of(case: &SimulatedCase, position: usize, offset: usize) -> Option<Vec<Input>> {
    // Any block may have added to an element that atomics change.
    let writer = case.sanitized.finished.as_ref()?.writer(position, offset).filter(|it| !it.is_atomic)?;
    case.with_kernel(|kernel| kernel.inputs_of(position, offset, writer.thread.block))
}

/// `None` if no thread wrote the component.
pub fn origin(case: &SimulatedCase, position: usize, data: &Data, index: usize) -> Option<ElementOrigin> {
    let (finished, offset) = (case.sanitized.finished.as_ref()?, data.offset(index));
    let writer = finished.writer(position, offset)?;
    let inputs = inputs_of(case, position, offset);
    Some(ElementOrigin {
        index,
        writer: ThreadAt::new(&finished.place_of(writer), writer.thread, &case.launch),
        is_atomic: writer.is_atomic,
        inputs: inputs.map(|inputs| inputs.iter().map(|it| input_in_words(case, it)).collect()),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_shape_of_the_wrong_elements_is_named() {
        let of = |total: usize, columns, is_wrong: fn(&usize) -> bool| {
            by_index(&Vec::from_iter((0..total).filter(is_wrong)), total, columns)
        };
        assert_eq!(of(1000, None, |&at| at >= 768).unwrap(), "They lie in the last 232 elements, from [768].");
        assert_eq!(
            of(70_000, None, |&at| at >= 1 << 16).unwrap(),
            "They lie in the last 4464 elements, from [65536], which is 2^16."
        );
        assert_eq!(of(1024, None, |at| at % 32 == 31).unwrap(), "Their indices are all 31 modulo 32.");
        assert_eq!(of(700, Some(70), |at| at % 70 >= 64).unwrap(), "They all lie in columns 64 to 69 (the last 6).");
        assert_eq!(
            of(4900, Some(70), |at| at % 70 >= 64 || at / 70 >= 64).unwrap(),
            "They all lie in the last rows and columns, which do not fill a tile of 8."
        );
        assert_eq!(of(1000, None, |at| at * at % 997 < 100), None);
        assert_eq!(of(1000, None, |_| true), None);
    }
}
