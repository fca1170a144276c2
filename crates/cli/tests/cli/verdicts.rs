//! Mutation testing of `clarith check`. Under random combinations of flags, each right function of
//! `corpus.cl` must pass, and its mutant must fail, as must the mutant's reproducer.

use clarith_arith::operands::Random;
use serde_json::Value;

use crate::common::{Sandbox, cases, column};

/// Set `CLARITH_TEST_SEED` to draw other combinations.
const SEED: u64 = 1;

const INTEGERS: &[&str] = &["char", "uchar", "short", "ushort", "int", "uint", "long", "ulong"];
const UNSIGNED: &[&str] = &["uchar", "ushort", "uint", "ulong"];
const MODULI: &[&str] = &["secp256k1.p", "p256.p", "bn254.p", "bls12_381.r", "curve25519.p"];

/// These shapes give a function every operand that it is meant for, so a mutant cannot pass them.
const COMPLETE_SHAPES: &[&str] = &["scalar", "unoptimised"];
const OTHER_SHAPES: &[&str] = &["literal", "narrowed", "loop", "in-place", "aliased"];

const OPTIONS: &[&str] =
    &["", "", "-cl-std=CL1.2", "-cl-fast-relaxed-math", "-cl-denorms-are-zero", "-cl-no-signed-zeros"];

struct Function {
    /// `MODULUS` stands for any of `MODULI`.
    flags: &'static str,
    types: &'static [&'static str],
    takes_vectors: bool,
}

const fn small(flags: &'static str, types: &'static [&'static str]) -> Function {
    Function { flags, types, takes_vectors: false }
}

const fn big(flags: &'static str) -> Function {
    small(flags, &["u256"])
}

const SMALL_FUNCTIONS: &[Function] = &[
    Function { takes_vectors: true, ..small("--as hadd --call 'r = AVERAGE(a, b)'", INTEGERS) },
    Function { takes_vectors: true, ..small("--as abs_diff --call 'r = DISTANCE(a, b)'", UNSIGNED) },
    Function { takes_vectors: true, ..small("--as fma --call 'r = FUSED(a, b, c)'", &["float"]) },
    small("--as '(a + b) >> 1' --exact --call 'r = AVERAGE(a, b)'", INTEGERS),
    small("--as rotate --call 'r = rotate_left(a, b)'", UNSIGNED),
    small("--as mul_hi --call 'r = high_product(a, b)'", &["uint", "ulong"]),
    small("--as add --call 'carry = add_with_carry(&r, a, b)'", UNSIGNED),
    small("--as 'addmod(a, 0, b)' --exact --where 'b > 0' --call 'r = modulo_floored(a, b)'", &["char", "int", "long"]),
    small("--as 'a * b' --exact --modulus 3329 --unreduced --call 'r = centred_product(a, b)'", &["short"]),
    small("--as mul --exact --montgomery --modulus '15 * 2^27 + 1' --call 'r = small_montgomery(a, b, m)'", &["uint"]),
];

const BIG_FUNCTIONS: &[Function] = &[
    big("--as add --call 'carry = big_add(r, a, b)'"),
    big("--as 'b - a' --call 'big_sub(r, b, a)'"),
    big("--as cmp --call 'r = big_compare(a, b)'"),
    big("--as mul_wide --call 'big_product(r, a, b)'"),
    big("--as addmod --modulus MODULUS --call 'field_add(r, a, b, m)'"),
    big("--as montmul --call 'montgomery(r, a, b, m)'"),
    big("--as mulmod --montgomery --modulus MODULUS --call 'montgomery(r, a, b, m)'"),
    big("--as montsqr --modulus bn254.p --unreduced --call 'lazy_montgomery(r, a, a, m)'"),
];

/// A command, and the build options that are still to be added to it.
struct RandomCheck {
    command: String,
    options: String,
}

impl RandomCheck {
    fn new(function: &Function, random: &mut Random) -> Self {
        let ty = random.pick(function.types);
        let mut flags = format!("--type {ty} {}", function.flags.replace("MODULUS", random.pick(MODULI)));
        let mut options = random.pick(OPTIONS).to_owned();
        if INTEGERS.contains(&ty) {
            options += &format!(" -DT={ty}");
        }
        for (flag, option) in [(" --limbs u64", " -DWIDE_LIMBS"), (" --order be", " -DTOP_LIMB_FIRST")] {
            if ty == "u256" && random.one_in(2) {
                flags += flag;
                options += option;
            }
        }
        let other = if function.takes_vectors && random.one_in(2) { "vector" } else { random.pick(OTHER_SHAPES) };
        let (shape, count, seed) = (random.pick(COMPLETE_SHAPES), random.between(20_000, 40_000), random.below(1000));
        Self {
            command: format!("check corpus.cl {flags} --shape {shape},{other} --count {count} --seed {seed}"),
            options,
        }
    }

    fn with(&self, options: &str, flags: &str) -> String {
        format!("{} --device cpu '--build-options={} {options}' {flags}", self.command, self.options)
    }
}

fn with_corpus() -> (Sandbox, Random) {
    let sandbox = Sandbox::new();
    sandbox.copy("corpus.cl");
    let seed = std::env::var("CLARITH_TEST_SEED").map_or(SEED, |seed| seed.parse().unwrap());
    (sandbox, Random::new(seed, "verdicts"))
}

fn assert_only_mutants_fail(functions: &[Function]) {
    let (sandbox, mut random) = with_corpus();
    for (number, function) in functions.iter().enumerate() {
        let check = RandomCheck::new(function, &mut random);
        println!("{}", check.with("", ""));
        let right = sandbox.json(&check.with("", ""), 0);
        assert!(cases(&right).iter().all(|case| case["notes"].is_null()), "{right:#}");

        let mutant = sandbox.run(&check.with("-DMUTANT", &format!("--repro bugs{number}"))).exits(1);
        assert!(
            !mutant.stderr.contains("note:") && !mutant.stdout.contains("Perhaps the check"),
            "{}",
            mutant.stdout + &mutant.stderr
        );
        let again = sandbox.json(&format!("run bugs{number} --device cpu"), 1);
        assert!(cases(&again).iter().all(|case| case["expected"].is_object()), "{again:#}");
    }
}

#[test]
fn small_functions_pass_and_their_mutants_and_reproducers_fail() {
    assert_only_mutants_fail(SMALL_FUNCTIONS);
}

#[test]
fn big_functions_pass_and_their_mutants_and_reproducers_fail() {
    assert_only_mutants_fail(BIG_FUNCTIONS);
}

fn verdicts(report: &Value) -> Vec<String> {
    let verdict = |case: &Value| format!("{} {} {} {}", case["id"], case["status"], case["tested"], case["failed"]);
    cases(report).iter().map(verdict).collect()
}

#[test]
fn a_verdict_is_the_same_alone_among_others_and_in_a_shard() {
    let (sandbox, mut random) = with_corpus();
    let function = &BIG_FUNCTIONS[random.below(BIG_FUNCTIONS.len())];
    let commands = [
        RandomCheck::new(function, &mut random).with("-DMUTANT", ""),
        "sweep abs_diff div --type int --shape scalar,literal --count 2000 --seed 1 --device cpu".into(),
    ];
    for command in commands {
        let report = |flags: &str| sandbox.run(&format!("{command} --format json {flags}")).json();
        let whole = report("");
        let alone = column(&whole, "name").into_iter().map(|name| report(&format!("--filter '@{name}' --jobs 1")));
        let alone = Vec::from_iter(alone.flat_map(|report| verdicts(&report)));
        let mut sharded = Vec::from_iter((1..=2).flat_map(|shard| verdicts(&report(&format!("--shard {shard}/2")))));
        let mut among_others = verdicts(&whole);
        assert_eq!(alone, among_others, "{command}");
        sharded.sort();
        among_others.sort();
        assert_eq!(sharded, among_others, "{command}");
    }
}
