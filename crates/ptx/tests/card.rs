//! Holds the simulator to what a card answered, for every form of instruction and for random programs.
//!
//! `scripts/record-card.py` made the files in `card/`. `CLARITH_CARD_ANSWERS` may name a folder with another recording.

use std::collections::HashSet;
use std::fs;
use std::path::PathBuf;

use clarith_ptx::instruction::Format;
use clarith_ptx::{Argument, Launch, Module, Simulator};
use rayon::prelude::*;

const KERNEL: &str = include_str!("card/kernel.ptx");
const OPERAND_BYTES: usize = 128;
const RESULT_BYTES: usize = 32;

fn folder() -> PathBuf {
    std::env::var_os("CLARITH_CARD_ANSWERS")
        .map_or(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/card").into(), PathBuf::from)
}

/// The lines of the kernel that load the program's operands.
fn loads(program: &str) -> impl Iterator<Item = &'static str> {
    let names = HashSet::<&str>::from_iter(program.split(|it: char| !it.is_alphanumeric()).chain(["j"]));
    KERNEL
        .lines()
        .filter(move |line| line.starts_with("ld.global") && names.contains(line.split([' ', ',']).nth(1).unwrap()))
}

fn simulate(program: &str, operands: &[u8]) -> Result<Vec<u8>, String> {
    let kept = KERNEL.lines().filter(|line| !line.starts_with("ld.global") || loads(program).any(|load| load == *line));
    let text = Vec::from_iter(kept).join("\n").replace("PROGRAM", program);
    let module = Module::parse(&text).map_err(|error| error.to_string())?;
    let rows = operands.len() / OPERAND_BYTES;
    let (mut operands, mut results) = (operands.to_vec(), vec![0; rows * RESULT_BYTES]);
    let launch = Launch { step_limit: 1 << 20, ..Launch::new("NAME", [rows as u32 / 64, 1, 1], [64, 1, 1]) };
    let mut arguments = [&mut operands, &mut results].map(|bytes| Argument::Buffer { window: 0..bytes.len(), bytes });
    Simulator::new(module.into()).launch(&launch, &mut arguments).map_err(|stop| stop.to_string())?;
    Ok(results)
}

/// The first row of an approximate instruction that is further from the card's answer than the PTX ISA's bounds explain.
fn far_from_card(program: &str, answers: &str, results: &[u8]) -> Option<String> {
    let opcode = program.split(' ').next().unwrap();
    let (format, place, relative) = match opcode.rsplit('.').next().unwrap() {
        "f64" => (Format::F64, 0..8, -19),
        "f32" => (Format::F32, 8..12, if opcode.starts_with("tanh") { -11 } else { -21 }),
        "f16" => (Format::F16, 24..26, -9),
        _ => (Format::BF16, 24..26, -6),
    };
    let has_absolute_bound = ["sin", "cos", "lg2"].iter().any(|name| opcode.starts_with(name));
    let absolute = if has_absolute_bound { 2_f64.powi(-20) } else { 2.0 * format.to_double(1) };
    answers.split(',').zip(results.chunks(RESULT_BYTES)).enumerate().find_map(|(row, (answer, result))| {
        let card = format.to_double(u64::from_str_radix(answer, 16).unwrap());
        let ours =
            format.to_double(result[place.clone()].iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte)));
        let is_near = (card - ours).abs() <= absolute + 2_f64.powi(relative) * card.abs().min(ours.abs());
        (!is_near && card != ours && !(card.is_nan() && ours.is_nan()))
            .then(|| format!("row {row}: {ours:e}, not {card:e}"))
    })
}

/// The first rows that differ from all the card's answers, with their operands.
fn differences(program: &str, operands: &[u8], card: &[u8], ours: &[u8]) -> String {
    let hex = |bytes: &[u8]| String::from_iter(bytes.iter().rev().map(|byte| format!("{byte:02x}")));
    let rows = operands.chunks(OPERAND_BYTES).zip(card.chunks(RESULT_BYTES).zip(ours.chunks(RESULT_BYTES)));
    let describe = |(operands, (card, ours)): (&[u8], (&[u8], &[u8]))| {
        let operand = |load: &str| {
            let numbers =
                Vec::from_iter(load.split(['b', ' ', '+', ']', '[']).filter_map(|it| it.parse::<usize>().ok()));
            hex(&operands[numbers.get(1).copied().unwrap_or(0)..][..numbers[0] / 8])
        };
        let words = card.chunks(8).zip(ours.chunks(8)).filter(|(card, ours)| card != ours);
        let words = Vec::from_iter(words.map(|(card, ours)| format!("{}, not {}", hex(ours), hex(card))));
        format!(
            "\n    {}: {}",
            Vec::from_iter(loads(program).filter(|it| !it.contains(" j,")).map(operand)).join(" "),
            words.join("; ")
        )
    };
    rows.filter(|(_, (card, ours))| card != ours).take(3).map(describe).collect()
}

fn digest(results: &[u8]) -> String {
    sha1_smol::Sha1::from(results).digest().to_string()[..12].into()
}

#[test]
fn the_simulator_answers_as_the_card_did() {
    let (answers, operands) =
        (fs::read_to_string(folder().join("answers.txt")).unwrap(), fs::read(folder().join("operands.bin")).unwrap());
    let raw = fs::read(folder().join("raw.bin")).unwrap_or_default();
    let lines = Vec::from_iter(answers.lines().skip(1).map(|line| line.split_once(' ').unwrap()));
    let failure = |(number, &(answer, program)): (usize, &(&str, &str))| {
        let why = match simulate(program, &operands) {
            Err(error) => Some(error),
            Ok(results) if answer.contains(',') => far_from_card(program, answer, &results),
            Ok(results) => (digest(&results) != answer).then(|| {
                let card = raw.chunks(results.len()).nth(number).unwrap_or_default();
                format!("other results{}", differences(program, &operands, card, &results))
            }),
        };
        Some(format!("{program:.200} {}", why?))
    };
    let failures: Vec<_> = lines.par_iter().enumerate().filter_map(failure).collect();
    assert!(
        lines.len() > 1500 && failures.is_empty(),
        "{} of {} differ:\n{}",
        failures.len(),
        lines.len(),
        failures.join("\n")
    );
}

#[test]
fn a_digest_tells_one_rounding_from_another() {
    let operands = fs::read(folder().join("operands.bin")).unwrap();
    let of = |program| digest(&simulate(program, &operands).unwrap());
    assert_ne!(of("fma.rz.f32 x32, af, bf, cf;"), of("fma.rm.f32 x32, af, bf, cf;"));
}
