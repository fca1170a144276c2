//! Which results the oracle accepts under OpenCL C's bounds.

use clarith_arith::expr::{self, Formula, Scope};
use clarith_arith::float::*;
use clarith_arith::operands::{Generator, Random};
use clarith_arith::ulp::Bound;
use clarith_arith::{Contract, Name, Oracle, Spec, Tuple, Type, Value, ops};

fn oracle(text: &str, ty: Type, ulps: Option<f64>, fast_math: FastMath) -> Oracle {
    let formula = Formula::parse(text, &Scope::with_operands(ty)).unwrap();
    Oracle {
        fast_math,
        ..Oracle::new(
            Spec::new(
                formula,
                Contract { tolerance: ulps.map(clarith_arith::ulp::Tolerance::of_ulps), ..Contract::default() },
                super::error_bound,
            )
            .unwrap(),
        )
    }
}

/// Those of the `results` that are right.
fn allowed(oracle: &Oracle, operands: &str, results: &str) -> String {
    let inputs = oracle.spec.signature.inputs.iter().zip(operands.split(' '));
    let operands: Tuple = inputs.map(|(input, text)| (input.name, expr::constant(text, input.ty).unwrap())).collect();
    let Some(expected) = oracle.expect_one(&operands) else {
        return "not sent".into();
    };
    let expected = &expected[&Name::R];
    let is_right =
        |text: &&str| oracle.allows(Name::R, &operands, expected, &expr::constant(text, expected.ty).unwrap());
    Vec::from_iter(results.split(' ').filter(is_right)).join(" ")
}

/// An operation that the table of bounds overlooks would be held to correct rounding, and fail on right drivers.
#[test]
fn few_approximations_must_be_correctly_rounded() {
    let with_further_results = ops::all().filter(|it| it.ty == Type::Float).flat_map(|it| it.further().chain([it]));
    let is_correctly_rounded = |operation: &ops::Operation| {
        let operands = Operands::none(operation.ty, operation.result_type(), false, FastMath::default());
        let bound = super::error_bound(*operation).at(&operands.with_values(operation.operands.iter().map(|_| 1.0)));
        operation.function().is_some_and(Function::is_approximation) && bound == Bound::Nearest
    };
    let names = Vec::from_iter(with_further_results.filter(is_correctly_rounded).map(|it| it.name));
    assert_eq!(names, ["add", "sub", "mul", "fdim", "fma", "clarith_fma", "clarith_fma_soft"]);
}

#[test]
fn built_ins_are_held_to_the_specification() {
    let table = [
        ("sinpi(a)", "1", "0 -0 1e-45", "0"),
        ("sinpi(a)", "-2", "0 -0", "-0"),
        ("cospi(a)", "-1.5", "0 -0", "0"),
        ("tanpi(a)", "1", "0 -0", "-0"),
        ("tanpi(a)", "-1", "0 -0", "0"),
        ("tanpi(a)", "-0.5", "inf -inf", "-inf"),
        ("tanpi(a)", "1.5", "inf -inf", "-inf"),
        ("atanpi(a)", "-0", "0 -0", "-0"),
        ("atan2pi(a, b)", "-0 -0", "-1 1 -0", "-1"),
        ("atan2pi(a, b)", "inf -inf", "0.75 0.7500001", "0.75"),
        ("atan2(a, b)", "-0 -1", "-3.1415927 3.1415927 -3.141593", "-3.1415927 -3.141593"),
        ("tgamma(a)", "-0", "inf -inf nan", "-inf"),
        ("tgamma(a)", "-3", "inf nan", "nan"),
        ("powr(a, b)", "1 inf", "1 nan", "nan"),
        ("powr(a, b)", "-0 -3", "inf -inf", "inf"),
        ("rootn(a, b)", "-0 -3", "inf -inf", "-inf"),
        ("rootn(a, b)", "-8 3", "-2 nan", "-2"),
        ("pown(a, b)", "nan 0", "1 nan", "1"),
        ("fract(a)", "-1e-20", "1 0.99999994", "0.99999994"),
        ("fmax(a, b)", "0 -0", "0 -0", "0 -0"),
        ("maxmag(a, b)", "-3 3", "-3 3", "3"),
        ("minmag(a, b)", "nan -3", "nan -3", "-3"),
        ("ilogb(a)", "0", "-2147483648 -2147483647 -127", "-2147483648 -2147483647"),
        ("nextafter(a, b)", "-1e-45 1", "0 -0", "-0"),
        // An ulp at a power of two is the gap below it, and just above one it is the gap above.
        ("exp2(a)", "1", "0x1.fffffap0 0x1.fffff8p0 0x1.000002p1 0x1.000004p1", "0x1.fffffap0 0x1.000002p1"),
        ("exp(a)", "1e-40", "0x1.000006p0 0x1.000008p0", "0x1.000006p0"),
        ("cos(a)", "1e-40", "0x1.fffff8p-1 0x1.fffff6p-1", "0x1.fffff8p-1"),
        ("exp(a)", "0", "1 1.0000001", "1"),
        ("exp(a)", "88.72283", "inf 3.4027985e38", "3.4027985e38"),
        ("exp(a)", "1000", "inf 3.4028235e38", "inf"),
        ("a / b", "3.4028235e38 1", "inf -inf", "inf"),
        ("a + b", "1 0x1p-24", "1 1.0000001", "1"),
        ("mad(a, b, c)", "0x1.001p0 0x1.001p0 -1", "0x1p-11 0x1.0008p-11 0x1.0004p-11", "0x1p-11 0x1.0008p-11"),
        (
            "fma(a, b, c)",
            "as_float(0x97000800) as_float(0x1cfff001) as_float(0x00010002)",
            "0x1.0001p-133 0x1.0002p-133",
            "0x1.0001p-133",
        ),
        ("length2(a, b)", "1 nan", "nan 1", "nan"),
        ("length3(a, b, c)", "3e38 3e38 nan", "nan inf", "not sent"),
        ("a != a ? a : ldexp(a, ilogb(a))", "as_float(0x7f800001)", "inf nan", "nan"),
        ("ldexp(a, 7 - ilogb(a))", "nan", "0 nan", "nan"),
        ("ldexp(a, 7 - ilogb(a))", "-0", "0 -0", "-0"),
        ("convert_float(ilogb(a)) + 1", "0", "0", "not sent"),
        ("fmax(fabs(a), b) + b", "as_float(0x7f800001) 1", "2 nan", "not sent"),
        ("native_sin(a)", "1", "nan 5", "nan 5"),
        ("convert_int(a)", "3e9", "0", "not sent"),
        ("convert_uchar_sat_rte(a)", "254.5", "254 255", "254"),
        ("convert_long_sat(a)", "nan", "0 -1", "0"),
        ("vstore_half_rtz(a)", "1e6", "0x7bff 0x7c00", "0x7bff"),
        ("vstore_half(a)", "nan", "0x7e00 0xfc01 0x7c00", "0x7e00 0xfc01"),
    ];
    for (text, operands, results, right) in table {
        assert_eq!(
            allowed(&oracle(text, Type::Float, None, FastMath::default()), operands, results),
            right,
            "{text} of {operands}"
        );
    }
}

#[test]
fn each_fast_math_option_excuses_only_its_own() {
    let strict = FastMath::default();
    let relaxed = FastMath { relaxation: Relaxation::Bounded, ..strict };
    let embedded = FastMath { is_embedded: true, ..strict };
    let table = [
        (strict.flushing(), "fma(a, b, c)", "0x1p-126 0.5 0", "0x1p-127 -0 0x1p-126", "0x1p-127 -0"),
        (strict.flushing(), "fma(a, b, c)", "1e-45 0x1p125 0", "0x1p-24 0 1", "0x1p-24 0"),
        (strict.flushing(), "fma(a, b, c)", "0x1p-126 1 0", "0", ""),
        (strict.flushing(), "log(a)", "1e-40", "-inf 0", "-inf"),
        (strict, "signbit(a * b)", "inf 0", "0 1", "not sent"),
        (strict.flushing(), "a * b + c", "0x1p-126 0.5 1", "1", "not sent"),
        (FastMath { ignores_zero_sign: true, ..strict }, "sinpi(a)", "1", "0 -0 1e-45", "0 -0"),
        (FastMath { assumes_finite: true, ..strict }, "exp(a)", "100", "0", "not sent"),
        (embedded, "exp2(a)", "1", "0x1.fffff8p0 0x1.fffff6p0", "0x1.fffff8p0"),
        (FastMath { rounds_division: true, ..strict }, "a / b", "1 3", "0.33333334 0.3333333", "0.33333334"),
        (relaxed, "sin(a)", "1", "0.8418 0.8421", "0.8418"),
        (relaxed, "sin(a)", "4", "7", "7"),
        (relaxed, "fmod(a, b)", "7 4", "3 -1", "3"),
        (FastMath { relaxation: Relaxation::Unbounded, ..strict }, "fmod(a, b)", "7 4", "3 -1", "3 -1"),
        (FastMath { assumes_finite: true, ..strict }, "ilogb(a)", "0", "-127", "not sent"),
        (embedded, "a * b", "-1 0", "0 -0 1", "0 -0"),
        (embedded, "a + b", "-0 -0", "0 -0", "0 -0"),
        (embedded, "a - b", "1 1", "0 -0", "0"),
        (strict, "a * b", "-1 0", "0 -0", "-0"),
    ];
    for (fast_math, text, operands, results, right) in table {
        assert_eq!(
            allowed(&oracle(text, Type::Float, None, fast_math), operands, results),
            right,
            "{text} of {operands}"
        );
    }
}

#[test]
fn a_driver_may_work_a_half_fma_out_in_float() {
    let near_a_tie = "-0.00012588501 -0.00023674965 -6.1035156e-5";
    let allowed_under = |computes_halves_in_float| {
        let oracle =
            oracle("fma(a, b, c)", Type::Half, None, FastMath { computes_halves_in_float, ..FastMath::default() });
        allowed(&oracle, near_a_tie, "-6.097555e-5 -6.1035156e-5")
    };
    assert_eq!([false, true].map(allowed_under), ["-6.097555e-5", "-6.097555e-5 -6.1035156e-5"]);
}

#[test]
fn a_formula_means_its_real_value() {
    let table = [
        (Type::Float, "log1p(exp(a))", "1e38", "1e38 inf", "1e38"),
        (Type::Double, "exp(a) - 1 - a", "1e-100", "5e-201 0", "5e-201"),
        (Type::Double, "exp(a) - exp(b)", "3e-200 1e-200", "2e-200 0", "2e-200"),
        (Type::Double, "sin(a)^2 + cos(a)^2 - 1", "1e22", "0 -0 1e-300", "0 -0"),
        (Type::Double, "sin(pi * a)", "1e15", "0 0.1", "0"),
        (Type::Float, "a * 0.1 - 1", "10", "0 1.4901161e-8", "0"),
        (Type::Float, "1 - tanh(a)", "30", "1.7513021e-26 0", "1.7513021e-26"),
        (Type::Float, "a > 0 ? a : expm1(a)", "-1e-30", "-1e-30 0", "-1e-30"),
        (Type::Float, "1 / (a * a * a)", "-0", "inf -inf", "-inf"),
        (Type::Float, "exp(a) / (exp(a) + 1)", "inf", "0 1 nan", "1 nan"),
        (Type::Float, "sin(a) / a", "0", "1 42 nan", "1 nan"),
        (Type::Double, "log(a) / (a - 1)", "1", "1 0 nan", "1 nan"),
        (Type::Float, "a / b * 1", "0 0", "0 1 inf nan", "nan"),
        (Type::Float, "sqrt(a) * 1", "-1e-45", "0 42 nan", "nan"),
        (Type::Float, "exp(-exp(exp(a)))", "1e30", "-1 0", "0"),
        (Type::Float, "1 / (1 + exp(exp(a)))", "1e30", "1 0", "0"),
        (Type::Double, "a - (float)a", "0x1.000001p0", "0 0x1p-24", "0x1p-24"),
        (Type::Double, "a / 3 - (float)(a / 3)", "1", "0 -9.934107462565104e-9", "-9.934107462565104e-9"),
        (Type::Float, "(double)(a / 3) * 3", "1", "1 1.0000000298023224", "1"),
        (Type::Float, "floor(tanh(a))", "1e30", "0 1", "0"),
        (Type::Float, "isnan(a) ? a : a * ldexp(1, -ilogb(a))", "nan", "0 nan", "nan"),
        (Type::Float, "a * convert_float(convert_int(b))", "1 3e9", "0", "not sent"),
    ];
    for (ty, text, operands, results, right) in table {
        assert_eq!(
            allowed(&oracle(text, ty, Some(2.0), FastMath::default()), operands, results),
            right,
            "{text} of {operands}"
        );
    }
}

#[test]
fn a_formula_is_judged_at_its_jumps_and_ties() {
    let table = [
        (Type::Float, "floor(a / 3 * 3)", "7", "6 7", "7"),
        (Type::Float, "floor(a * 0.7)", "2560", "1791 1792", "1792"),
        (Type::Float, "floor(a * 0.1)", "-20", "-3 -2", "-2"),
        (Type::Float, "floor(log(a) / log(2))", "8", "2 3", "3"),
        (Type::Float, "a * 0.1 == 2 ? 1 : a", "20", "1 20", "1"),
        (Type::Float, "fract(a * 0.1)", "0x1p80", "0 0.6", "0.6"),
        (Type::Float, "a - 360 * trunc(a / 360)", "0x1.2p59", "128 144", "144"),
        (Type::Float, "a * 0.1", "0x19p-149", "0x2p-149 0x3p-149", "0x2p-149"),
        (Type::Float, "a * 0.1", "0x23p-149", "0x3p-149 0x4p-149", "0x4p-149"),
        (Type::Double, "fract(a / 3)", "0x1p197", "0 0.6666666666666666", "0.6666666666666666"),
        (Type::Float, "fract(a * a / 3)", "0x1p96", "0.5 0.33333334", "0.33333334"),
        (Type::Double, "sinpi(a / 3)", "0x1p168", "-0.8660254193888978 -0.8660254037844386", "-0.8660254037844386"),
        (Type::Float, "a * 0.1 - 1 == 0 ? 1 : a", "10", "1 10", "1"),
        (Type::Float, "fract(a * 0.1) == 0 ? 1 : a", "2560", "1 2560", "1"),
        (Type::Float, "sign(a * 0.1 - b * 0.1)", "3 3", "-1 0 1", "0"),
        (Type::Float, "ceil(fmod(a, 0.01))", "0.25", "0 1", "0"),
        (Type::Float, "acos(a * 0.1)", "10", "0 42", "0"),
        (Type::Float, "a > 0.1 && a * 3 < 5 ? 1 : a", "0.1", "1 0.1", "1"),
        (Type::Float, "!(a > 0.1) ? 1 : a", "0.1", "1 0.1", "0.1"),
        (Type::Float, "a - 0.1f", "0.1", "0 1.4901161e-9", "0"),
        (Type::Float, "exp(a) - 1", "1e30", "42 inf", "inf"),
        (Type::Float, "1 / (1 - a)", "1", "-inf 0 inf", "-inf inf"),
        // These are only near a jump, by less than any precision shows.
        (Type::Float, "floor(2 * tanh(a))", "1e30", "1", "1"),
        (Type::Float, "ceil(1 + exp(-a))", "1e30", "2", "2"),
    ];
    for (ty, text, operands, results, right) in table {
        let oracle = oracle(text, ty, Some(0.0), FastMath::default());
        assert_eq!(allowed(&oracle, operands, results), right, "{text} of {operands}");
    }
}

#[test]
fn usual_formulas_are_decided_on_every_operand() {
    let formulas = [
        "0.5 * a * (1 + tanh(sqrt(2 / pi) * a * (1 + 0.044715 * a * a * a)))",
        "0.5 * a * (1 + erf(a / sqrt(2)))",
        "a * tanh(log1p(exp(a)))",
        "a / (1 + exp(-a))",
        "log(exp(a) + exp(b))",
        "log(a / (1 - a))",
        "1 / log(a)",
        "a * log(a)",
        "log(cosh(a))",
        "(exp(a) - exp(-a)) / (exp(a) + exp(-a))",
        "(1 - cos(a)) / (a * a)",
        "sqrt(1 - a * a)",
        "sqrt(a * a + b * b) - a",
        "log(a + sqrt(a * a + 1))",
        "(-b + sqrt(b * b - 4 * a * c)) / (2 * a)",
        "exp(-exp(-a))",
        "a <= 0.04045 ? a / 12.92 : pow((a + 0.055) / 1.055, 2.4)",
        "sin(pi * a) / (pi * a)",
        "1 / sqrt(a)",
        "sqrt(1 - sin(a) * sin(a))",
    ];
    let undecided = |(text, ty, ulps): (&str, Type, f64)| {
        let oracle = oracle(text, ty, Some(ulps), FastMath::default());
        let generator = Generator::new(&oracle.spec, oracle.spec.signature.clone());
        let mut inputs = generator.edges(300);
        inputs.append(generator.hard(300, &mut Random::new(1, text)));
        let outputs = oracle.expect(&inputs).outputs;
        let operands = oracle.judge(&inputs, &outputs, &outputs).errors.undecided?;
        Some(format!("{text} on {ty}: {:?}", Vec::from_iter(operands.values().map(Value::literal))))
    };
    let checks = formulas.into_iter().flat_map(|text| [(text, Type::Float, 0.0), (text, Type::Double, 2.0)]);
    assert_eq!(Vec::from_iter(checks.filter_map(undecided)), [""; 0]);
}

#[test]
fn edge_cases_are_those_of_another_c_library() {
    type Theirs = fn(&[f64]) -> f64;
    let table: [(&str, Theirs); 27] = [
        ("exp", |x| libm::exp(x[0])),
        ("exp2", |x| libm::exp2(x[0])),
        ("exp10", |x| libm::exp10(x[0])),
        ("expm1", |x| libm::expm1(x[0])),
        ("log", |x| libm::log(x[0])),
        ("log2", |x| libm::log2(x[0])),
        ("log10", |x| libm::log10(x[0])),
        ("log1p", |x| libm::log1p(x[0])),
        ("sinh", |x| libm::sinh(x[0])),
        ("cosh", |x| libm::cosh(x[0])),
        ("tanh", |x| libm::tanh(x[0])),
        ("asinh", |x| libm::asinh(x[0])),
        ("acosh", |x| if x[0] < 1.0 { f64::NAN } else { libm::acosh(x[0]) }),
        ("atanh", |x| libm::atanh(x[0])),
        ("sin", |x| libm::sin(x[0])),
        ("cos", |x| libm::cos(x[0])),
        ("tan", |x| libm::tan(x[0])),
        ("asin", |x| libm::asin(x[0])),
        ("acos", |x| libm::acos(x[0])),
        ("atan", |x| libm::atan(x[0])),
        ("atan2", |x| libm::atan2(x[0], x[1])),
        ("pow", |x| libm::pow(x[0], x[1])),
        ("hypot", |x| libm::hypot(x[0], x[1])),
        ("erf", |x| libm::erf(x[0])),
        ("erfc", |x| libm::erfc(x[0])),
        ("tgamma", |x| libm::tgamma(x[0])),
        ("lgamma", |x| libm::lgamma(x[0])),
    ];
    for (name, theirs) in table {
        let spec = Spec::plain(Formula::of(ops::find(name, Type::Double).unwrap()), super::error_bound);
        let checker = spec.postconditions()[0].ulp_oracle.as_ref().unwrap().under(FastMath::default(), false);
        for row in checker.rows(&Generator::new(&spec, spec.signature.clone()).edges(4096)) {
            let theirs = theirs(&row).to_bits();
            assert!(
                checker.measure(&row, theirs).is_right,
                "{name} of {:?} is not {}",
                &row[..],
                checker.quick_value(&row)
            );
        }
    }
}
