//! Tests of diagnosis on a fake device, where a closure stands for the function under test.

use std::sync::Arc;

use clarith_arith::number::{BitTest, inverse, low_word, power_of_two, wrapped};
use clarith_arith::{Batch, Column, IBig, Name, Tuple, Type, expr};
use clarith_core::device::Device;

use super::causes::Cause;
use super::experiments::{Experiments, Origin, RerunOutcome};
use super::grouping::{self, RightResults};
use super::of_sweep_case;
use super::rerunner::{CallLaunch, Conditions, Rerunner, RunError, mismatches_in};
use crate::check::Check;
use crate::harness::{Author, BatchResults, GROUP_SIZE, TestCall, Variant};
use crate::launch::RerunTarget;
use crate::report::{Diagnosis, RerunSetting};
use crate::sweep::{Budget, Findings, Mismatch, OperandStream, TupleCounter};

/// One work-item's call.
struct Call {
    a: IBig,
    b: IBig,
    m: IBig,
    right: IBig,
    group: usize,
    is_optimised: bool,
    is_built_in: bool,
    launches_before: usize,
}

struct FakeDevice<F> {
    function: F,
    launches: usize,
}

impl<F: Fn(&Call) -> IBig> FakeDevice<F> {
    fn results(&mut self, test_call: &TestCall, inputs: &Batch, group: usize) -> BatchResults {
        let expected = test_call.oracle.expect(inputs).outputs;
        let mut column = Column::empty(Name::R, test_call.subject.spec.signature.result);
        for row in 0..inputs.rows() {
            let [a, b, m] =
                [Name::A, Name::B, Name::M].map(|it| inputs.get(it).map_or(IBig::ZERO, |it| it.value(row).number()));
            let (is_optimised, is_built_in) =
                (test_call.variant.is_optimised(), test_call.subject.author == Author::Driver);
            let right = expected[Name::R].value(row).number();
            column.push((self.function)(&Call {
                a,
                b,
                m,
                right,
                group,
                is_optimised,
                is_built_in,
                launches_before: self.launches,
            }));
        }
        BatchResults { outputs: Batch::new(vec![column]), broken_guards: Vec::new(), from_complement: None }
    }
}

impl<F: Fn(&Call) -> IBig> Rerunner for FakeDevice<F> {
    fn run_call(&mut self, launch: CallLaunch, conditions: Conditions) -> Result<Vec<Mismatch>, RunError> {
        let CallLaunch { test_call, inputs, group } = launch;
        if conditions != Conditions::Usual {
            return Err(RunError::not_run());
        }
        self.launches += 1;
        mismatches_in(test_call, inputs, &self.results(test_call, inputs, group))
    }
}

fn scalar_test_call(check: &Check) -> TestCall {
    TestCall::new(Arc::new(check.subject().unwrap()), Variant::SCALAR, &Default::default(), &Device::default())
}

/// `function` also stands for the device's own operations, which it can tell by `is_built_in`.
fn diagnose(check: &Check, function: impl Fn(&Call) -> IBig) -> Diagnosis {
    let (test_call, mut device) = (scalar_test_call(check), FakeDevice { function, launches: 0 });
    let (mut findings, mut tally) = (Findings::default(), TupleCounter::default());
    for samples in OperandStream::new(&test_call, Budget { count: 8000, is_exhaustive: false }, 1, &mut tally).flatten()
    {
        let results = device.results(&test_call, &samples.inputs, GROUP_SIZE);
        findings.judge(&test_call, &[samples], &[results], GROUP_SIZE, &Default::default());
    }
    let result = of_sweep_case(&mut device, &findings, Some(check)).expect("the function is wrong");
    result.evidence.diagnosis().unwrap().clone()
}

fn only_in_users_code(function: impl Fn(&Call) -> IBig) -> impl Fn(&Call) -> IBig {
    move |it| if it.is_built_in { it.right.clone() } else { function(it) }
}

fn names(diagnosis: &Diagnosis) -> Vec<&str> {
    diagnosis.patterns.iter().map(|pattern| pattern.name.as_str()).collect()
}

fn modulo(formula: &str, modulus: &str) -> Check {
    Check { modulus: Some(modulus.into()), ..Check::of(formula, Type::U256) }
}

#[test]
fn an_example_shrinks_to_the_edge_of_its_fault() {
    let diagnosis = diagnose(
        &Check::of("add", Type::Uint),
        only_in_users_code(|it| &it.right + u8::from(it.a.bit(9) && it.b.bit(3) && (&it.a | &it.b).bit_len() < 30)),
    );
    assert_eq!(diagnosis.patterns[0].example.to_string(), "add(512, 8) gave 521, not 520");
    assert!(diagnosis.patterns[0].reproducer.is_some());
    assert!(diagnosis.verdict.starts_with("Not the optimiser"), "{}", diagnosis.verdict);
}

#[test]
fn counts_are_of_distinct_tuples() {
    let diagnosis = diagnose(
        &Check::of("clz", Type::Uint),
        only_in_users_code(|it| if it.a.is_zero() { 31.into() } else { it.right.clone() }),
    );
    assert_eq!(diagnosis.patterns[0].count, 1);
}

#[test]
fn wrong_results_come_before_unreduced_ones() {
    let diagnosis = diagnose(&modulo("addmod", "secp256k1.p"), |it| &it.a + &it.b);
    assert_eq!(names(&diagnosis), ["not reduced after a carry out of the top limb", "right but not reduced"]);
}

#[test]
fn a_cause_that_fits_by_chance_is_not_named() {
    assert_eq!(names(&diagnose(&modulo("mulmod", "bn254.p"), |_| IBig::ZERO)), ["always the same result"]);
    // Through magnitudes, which is wrong for the least `int` alone.
    let through_magnitudes = |it: &Call| if it.a == i32::MIN.into() { -(&it.right) } else { it.right.clone() };
    let diagnosis = diagnose(&Check::of("mod", Type::Int), only_in_users_code(through_magnitudes));
    assert_eq!(names(&diagnosis), ["no known pattern"]);
    let unsigned = |it: &Call| wrapped(it.a.clone(), 32) % wrapped(it.b.clone(), 32).max(IBig::ONE);
    assert_eq!(names(&diagnose(&Check::of("mod", Type::Int), only_in_users_code(unsigned))), ["int taken as unsigned"]);
}

#[test]
fn one_lost_carry_at_many_limbs_is_one_cause() {
    let loses_first_running_carry = |it: &Call| {
        let carries = (&it.a + &it.b) ^ &it.a ^ &it.b;
        let runs_through =
            |limb: &usize| carries.bit(32 * limb) && wrapped(!(&it.a ^ &it.b) >> (32 * limb), 32).is_zero();
        &it.right - (1..7).find(runs_through).map_or(IBig::ZERO, |limb| power_of_two(32 * (limb + 1)))
    };
    assert_eq!(
        names(&diagnose(&Check::of("add", Type::U256), loses_first_running_carry)),
        ["carry lost at limbs 2, 3, 4, 5, 6, 7"]
    );
}

#[test]
fn a_fault_of_wide_launches_gets_the_least_such_launch() {
    let diagnosis =
        diagnose(&Check::of("sub", Type::Uint), only_in_users_code(|it| &it.right + u8::from(it.group >= 8)));
    assert!(diagnosis.observations[0].contains("work-group of 8, and right in one of 4"), "{diagnosis:?}");
    assert!(diagnosis.patterns[0].reproducer.as_ref().unwrap().description.contains("local_size: 8 "));
}

#[test]
fn a_fault_that_does_not_come_back_has_no_reproducer() {
    let diagnosis = diagnose(&Check::of("sub", Type::Uint), |it| &it.right + u8::from(it.launches_before == 0));
    assert!(diagnosis.patterns[0].reproducer.is_none() && diagnosis.observations[0].contains("no reproducer"));
}

#[test]
fn blame_follows_the_experiments() {
    let verdict = |function: fn(&Call) -> bool| {
        let check = Check { call: "r = max(a, b)".into(), ..Check::of("max", Type::Uint) };
        diagnose(&check, |it| &it.right + u8::from(function(it))).verdict
    };
    assert!(verdict(|_| true).starts_with("Most likely this driver: its own `max`"));
    assert!(verdict(|it| it.is_optimised && !it.is_built_in).contains("depends on optimisation"));
}

#[test]
fn every_kind_of_failure_is_tried_on_other_devices() {
    struct OneOtherDevice;
    impl Rerunner for OneOtherDevice {
        fn other_devices(&self, _: bool) -> Vec<(RerunTarget, RerunSetting)> {
            let setting = RerunSetting::OtherDevice { device: "other".into(), backend: None };
            vec![(RerunTarget::ReferenceDevice(0), setting)]
        }
    }
    let table = [
        (Origin::TestCall(Author::User), "wrong on every device"),
        (Origin::Suite(Author::Driver), "Another device is wrong too"),
        (Origin::RandomProgram { gave_results: true }, "It was right nowhere"),
    ];
    for (origin, words) in table {
        let mut experiments = Experiments::new(origin, None);
        experiments.run(&mut OneOtherDevice, true, false, |_, _| RerunOutcome::Wrong);
        let Diagnosis { reruns, verdict, .. } = experiments.into_diagnosis(Vec::new());
        assert!(reruns.len() == 2 && verdict.contains(words), "{verdict}");
    }
}

#[test]
fn the_flag_under_which_a_function_is_right_is_named() {
    fn montgomery(it: &Call) -> IBig {
        &it.a * &it.b * inverse(&power_of_two(256), &it.m) % &it.m
    }
    let signed_maximum = |it: &Call| {
        let [a, b] = [&it.a, &it.b].map(|it| low_word(it) as i32);
        a.wrapping_abs().max(b).into()
    };
    let unsigned_average = |it: &Call| (wrapped(it.a.clone(), 32) + wrapped(it.b.clone(), 32)) >> 1;
    type Function<'a> = &'a dyn Fn(&Call) -> IBig;
    let table: [(Check, Function, &str); 4] = [
        (modulo("mulmod", "bn254.p"), &montgomery, "with --montgomery."),
        (modulo("mulmod", "bn254.p"), &|it| montgomery(it) + &it.m, "with --montgomery --unreduced."),
        (Check::of("(a + b) >> 1", Type::Uint), &unsigned_average, "with --exact."),
        (Check::of("max(abs(a), b)", Type::Int), &signed_maximum, "with --as 'max(convert_int(abs(a)), b)'."),
    ];
    for (check, function, advice) in table {
        let verdict = diagnose(&check, only_in_users_code(function)).verdict;
        assert!(verdict.contains(advice), "{}: {verdict}", check.formula_text());
    }
    let rarely_wrong =
        diagnose(&modulo("mulmod", "bn254.p"), |it| &it.right + u8::from(it.a == IBig::ONE && it.b == IBig::ONE));
    assert!(!rarely_wrong.verdict.contains("--"), "{}", rarely_wrong.verdict);
}

#[test]
fn no_flag_is_named_that_would_hide_an_overflow() {
    let product = Check { exact: true, modulus: Some("2013265921".into()), ..Check::of("a * b", Type::Uint) };
    let overflowing = |it: &Call| IBig::from(low_word(&(&it.a * &it.b)) as u32 % 2013265921);
    let verdict = diagnose(&product, only_in_users_code(&overflowing)).verdict;
    assert!(!verdict.contains("--"), "{verdict}");
}

#[test]
fn each_known_fault_is_named() {
    let table: [(Type, &str, &[&str], &str, &str); 14] = [
        (Type::Char, "mod", &["-128", "3"], "1", "floored division"),
        (Type::Char, "shr", &["-128", "1"], "64", "char taken as unsigned"),
        (Type::Long, "mad_sat", &["1", "1", "0x7fffffffffffffff"], "-2^63", "wrapped instead of saturated"),
        (Type::Long, "mad_sat", &["3", "-5", "0"], "-2^63", "saturated at the wrong time"),
        (Type::Uint, "hadd", &["0xffffffff", "3"], "1", "sum overflowed before halving"),
        (Type::Uint, "div", &["0xbf2758", "0xbf2759"], "1", "quotient off by one"),
        (Type::U256, "add", &["2^96 - 7", "2^95 + 9"], "2^95 + 2", "carry lost at limb 3"),
        (Type::U256, "mul", &["3", "5 * 2^192 + 1"], "3", "limb 6 of b ignored"),
        (Type::U256, "div", &["2^200", "2^100 + 1"], "2^100", "missing add-back"),
        (Type::U256, "addmod", &["5", "6", "7"], "11", "right but not reduced"),
        (
            Type::U256,
            "addmod",
            &["2^255", "2^255 + 1", "2^256 - 189"],
            "1",
            "not reduced after a carry out of the top limb",
        ),
        (Type::Float, "fma", &["0x1p-126", "0.5", "0"], "0", "flushed subnormal"),
        (Type::Float, "fma", &["as_float(0x3f801001)", "as_float(0xb37fe002)", "1.5"], "1.5", "double rounding"),
        (Type::Int, "add", &["1", "2"], "77", "no known pattern"),
    ];
    for (ty, name, arguments, actual, cause) in table {
        let (test_call, value) = (scalar_test_call(&Check::of(name, ty)), |text| expr::constant(text, ty).unwrap());
        let operands: Tuple =
            test_call.signature().inputs.iter().zip(arguments).map(|(input, text)| (input.name, value(text))).collect();
        let expected = test_call.expected(&operands).unwrap();
        let mismatches = [Mismatch::new(operands, expected, value(actual).into())];
        let groups = grouping::by_cause(&test_call.oracle, &mismatches, RightResults::default(), None);
        assert_eq!(
            (groups[0].causes.len(), &*Cause::describe_all(&groups[0].causes).0),
            (1, cause),
            "{name} of {arguments:?}"
        );
    }
}
