use super::*;
use crate::expr::{self, Formula};
use crate::number::{BitTest, inverse, low_word, ones, power_of_two, residue, wrapped};
use crate::ops::Operation;
use crate::{Contract, IBig, Name, Oracle, Spec, Type, Value, float, ops};

fn prime(name: &str) -> IBig {
    expr::constant(name, Type::U256).unwrap().number()
}

fn generator(operation: Operation, modulus: Option<&IBig>) -> (Spec, Generator) {
    let spec = Spec::new(
        Formula::of(operation),
        Contract { modulus: modulus.cloned(), ..Contract::default() },
        crate::ulp::correctly_rounded,
    )
    .unwrap();
    let generator = Generator::new(&spec, spec.signature.clone());
    (spec, generator)
}

/// How many of 4000 hard tuples have a property that uniform ones almost never have.
fn hits(name: &str, ty: Type, modulus: Option<&IBig>, property: impl Fn(&[IBig]) -> bool) -> usize {
    let batch = generator(ops::find(name, ty).unwrap(), modulus).1.hard(4000, &mut Random::new(3, name));
    let bits = |row| Vec::from_iter(batch.tuple(row).values().map(|value| value.bits().clone()));
    (0..batch.rows()).filter(|&row| property(&bits(row))).count()
}

#[test]
fn a_carry_crosses_each_limb() {
    for limb in 1..8 {
        let crosses = |it: &[IBig]| {
            let low = ones(32 * limb);
            let carried_in = (&it[0] & &low) + (&it[1] & &low) > low;
            carried_in && wrapped((&it[0] ^ &it[1]) >> (32 * limb), 32) == ones(32)
        };
        assert!(hits("add", Type::U256, None, crosses) > 100, "limb {limb}");
    }
}

#[test]
fn quotients_fall_just_below_a_multiple() {
    let just_below = |it: &[IBig]| it[1].bit_len() > 96 && it[0] > it[1] && &it[0] % &it[1] == &it[1] - 1;
    assert!(hits("div", Type::U256, None, just_below) > 20);
}

#[test]
fn large_factors_give_tiny_residues() {
    let p = &prime("secp256k1.p");
    let tiny = |it: &[IBig]| it[..2].iter().all(|it| it.bit_len() > 200) && (&it[0] * &it[1] % p).bit_len() < 40;
    assert!(hits("mulmod", Type::U256, Some(p), tiny) > 100);
    assert_eq!(hits("mulmod", Type::U256, Some(p), |it| it[0] >= *p || it[1] >= *p || it[2] != *p), 0);
}

#[test]
fn a_quotient_that_is_estimated_in_doubles_falls_short() {
    let p = (1_u128 << 50) - 16383;
    let falls_short = |it: &[IBig]| {
        let [a, b] = [0, 1].map(|at| u128::from(low_word(&it[at])));
        ((a as f64 * b as f64 * (1.0 / p as f64)) as u128) < a * b / p
    };
    let (reduction, mut random) =
        (reductions::Reduction { modulus: &p.into(), width: 64, is_montgomery: false }, Random::new(1, "doubles"));
    assert!((0..10_000).filter(|_| falls_short(&reduction.factors(&mut random))).count() >= 5);
}

#[test]
fn barretts_estimate_needs_the_carry_of_its_lowest_product() {
    for p in [0xfff_ffff_fffc_0001_u128, 0xfff_ffff_fffe_8001, 0x3_ffff_ffff_c001] {
        let (high, low) = ((u128::MAX / p) >> 64, u128::from((u128::MAX / p) as u64));
        let is_short_by_two = |[a, b]: &[IBig; 2]| {
            let product = u128::from(low_word(a)) * u128::from(low_word(b));
            let (top, bottom) = (product >> 64, u128::from(product as u64));
            let middle = u128::from(((bottom * high) as u64).wrapping_add(((bottom * low) >> 64) as u64)) + top * low;
            product / p - (top * high + ((bottom * high) >> 64) + (middle >> 64)) == 2
        };
        let reduction = reductions::Reduction { modulus: &p.into(), width: 64, is_montgomery: false };
        let mut random = Random::new(1, "carry");
        let hits = (0..30_000).map(|_| reduction.factors(&mut random)).filter(is_short_by_two).count();
        assert!(hits > 0, "{p:#x}");
    }
}

#[test]
fn a_dividend_of_two_operands_is_made_a_multiple_of_its_divisor() {
    let spec = spec_of("(a * 2^64 + b) / c", Type::Ulong, Contract::default());
    let is_exact = "c > 2^63 && a > 2^60 && popcount(c) > 20 && popcount(c) < 44 && (a * 2^64 + b) % c == 0";
    assert!(hard_tuples_where(&spec, is_exact) > 20);
}

#[test]
fn a_divisor_of_two_operands_is_moved_to_a_jump_of_the_quotient() {
    let spec = spec_of("(2^192 - 1) / (a * 2^64 + b) - 2^64", Type::Ulong, Contract::default());
    let jumps = "a > 2^63 && popcount(a) > 20 && popcount(a) < 44 && (2^192 - 1) / (a * 2^64 + b) > (2^192 - 1) / (a * 2^64 + b + 1)";
    assert!(hard_tuples_where(&spec, jumps) > 100);
}

#[test]
fn a_sum_of_products_overflows_twice_its_width_by_very_little() {
    let contract = Contract { modulus: Some(prime("goldilocks.p")), ..Contract::default() };
    let just_overflows = "a * b + c * d >= 2^128 && a * b + c * d < 2^128 + 2^32";
    assert!(hard_tuples_where(&spec_of("a * b + c * d", Type::Ulong, contract), just_overflows) > 10);
}

#[test]
fn a_divisor_has_a_reciprocal_that_is_nearly_whole() {
    let is_at_jump = |it: &[IBig]| {
        it[1].bit_len() == 128 && it[1].trailing_zeros() < Some(8) && ones(192) / &it[1] > ones(192) / (&it[1] + 1)
    };
    assert!(hits("div", Type::U256, None, is_at_jump) > 15);
}

#[test]
fn the_fold_of_a_product_by_a_constant_carries_through_its_upper_limbs() {
    let contract = Contract { modulus: Some(prime("secp256k1.n")), ..Contract::default() };
    let (product, fold) = (format!("(a * {:#x})", ones(255) / 1_000_003_u32 * 999_331_u32), "(2^256 - m)");
    let carries = format!("({product} >> 256) * {fold} % 2^360 + {product} % 2^256 >= 2^360");
    assert!(hard_tuples_where(&spec_of(&product, Type::U256, contract), &carries) > 3);
}

#[test]
fn a_divisor_ties_in_the_first_correction_of_its_reciprocal() {
    let ties = |it: &[IBig]| {
        let (high, low) = (&it[1] >> 64_usize, wrapped(it[1].clone(), 64));
        high.bit_len() == 64 && wrapped(ones(128) / &high * &high + low, 64) == high && it[0].bit_len() > 200
    };
    assert!(hits("div", Type::U256, None, ties) > 5);
}

#[test]
fn a_lone_operand_is_given_the_strong_pseudoprimes() {
    let spec = spec_of("a + 1", Type::Uint, Contract::default());
    let edges = Generator::new(&spec, spec.signature.clone()).edges(1000);
    assert!((0..edges.rows()).any(|row| edges[Name::A].value(row).word() == 151 * 751 * 28351));
}

#[test]
fn montgomerys_sum_wraps_under_a_modulus_that_only_just_lets_it() {
    let (p, radix) = (&IBig::from(11_400_732_411_509_243_017_u64), power_of_two(64));
    let (reduction, mut random) =
        (reductions::Reduction { modulus: p, width: 64, is_montgomery: true }, Random::new(1, "sum"));
    let wraps = |[a, b]: [IBig; 2]| (&a * &b + residue(&(-a * b * inverse(p, &radix)), &radix) * p).bit_len() > 128;
    assert!((0..20_000).map(|_| reduction.factors(&mut random)).any(wraps));
}

#[test]
fn rows_of_montgomerys_reduction_have_limbs_of_all_ones() {
    let p = &prime("bn254.p");
    let radix = power_of_two(256);
    let negated_inverse = residue(&-inverse(p, &radix), &radix);
    for (name, second) in [("montmul", 1), ("montsqr", 0)] {
        for limb in [32, 64, 29, 52] {
            let limbs = |number: IBig| (0..256 / limb).map(move |at| wrapped(&number >> (limb * at), limb));
            let has_such_a_row = |it: &[IBig]| {
                let mut digits = limbs(&it[0] * &it[second] * &negated_inverse);
                digits.any(|digit| limbs(digit * p).skip(1).any(|it| it == ones(limb)))
            };
            assert!(hits(name, Type::U256, Some(p), has_such_a_row) >= 5, "{name}, {limb} bits");
        }
    }
}

#[test]
fn montgomerys_running_sum_needs_its_last_carry() {
    let p = &prime("p256.p");
    // Its lowest limb is all ones, so each digit of the quotient is the sum's lowest.
    let overflows = |it: &[IBig]| {
        let mut sum = IBig::ZERO;
        (0..8).any(|digit| {
            let grown = &sum + &it[0] * wrapped(&it[1] >> (32 * digit), 32);
            sum = (wrapped(grown.clone(), 32) * p + &grown) >> 32;
            grown.bit_len() > 288
        })
    };
    assert!(hits("montmul", Type::U256, Some(p), overflows) > 10);
}

#[test]
fn each_limb_of_a_wide_number_is_tried_alone() {
    let edges = generator(ops::find("cmp", Type::WIDEST).unwrap(), None).1.edges(2048);
    for limb in 0..128 {
        let is_alone = |row| edges.tuple(row).values().map(Value::bits).eq([&IBig::ZERO, &power_of_two(32 * limb)]);
        assert!((0..edges.rows()).any(is_alone), "limb {limb}");
    }
}

#[test]
fn a_sum_of_large_products_lands_beside_the_modulus() {
    let p = prime("bn254.p");
    let formula =
        Formula::parse("a * d + b * c", &expr::Scope { is_exact: true, ..expr::Scope::with_operands(Type::U256) });
    let spec = Spec::new(
        formula.unwrap(),
        Contract { modulus: Some(p.clone()), ..Contract::default() },
        crate::ulp::correctly_rounded,
    )
    .unwrap();
    let batch = Generator::new(&spec, spec.signature.clone()).hard(4000, &mut Random::new(3, "sum"));
    let results = Oracle::new(spec).expect(&batch).outputs;
    let is_large = |row| {
        batch.tuple(row).values().all(|it| (200..254).contains(&(&p - it.bits()).min(it.bits().clone()).bit_len()))
    };
    let is_beside = |row| (&p - results[Name::R].value(row).bits()).bit_len() < 128;
    assert!((0..4000).filter(|&row| is_large(row) && is_beside(row)).count() > 5);
}

fn modular_generator(formula: &str, modulus: Option<&IBig>, montgomery: bool) -> Generator {
    let scope = expr::Scope { is_exact: modulus.is_some(), ..expr::Scope::with_operands(Type::U256) };
    let contract = Contract { modulus: modulus.cloned(), montgomery, ..Contract::default() };
    let spec = Spec::new(Formula::parse(formula, &scope).unwrap(), contract, crate::ulp::correctly_rounded).unwrap();
    Generator::new(&spec, spec.signature.clone())
}

#[test]
fn a_borrow_crosses_a_limb_when_a_function_of_one_operand_subtracts() {
    let p = &prime("bn254.p");
    type Subtraction = fn(&IBig, &IBig) -> [IBig; 2];
    let doubling: Subtraction = |a, m| [a * 2, m.clone()];
    let table: [(&str, Option<&IBig>, Subtraction); 5] = [
        ("addmod(a, a, m)", Some(p), doubling),
        ("addmod(a, a, m)", None, doubling),
        ("2 * a", Some(p), doubling),
        ("a << 1", Some(p), doubling),
        ("-a", Some(p), |a, m| [m.clone(), a.clone()]),
    ];
    for (formula, modulus, subtraction) in table {
        let batch = modular_generator(formula, modulus, false).hard(8000, &mut Random::new(3, formula));
        let crosses = |&row: &usize| {
            let m = batch.get(Name::M).map_or(p.clone(), |column| column.value(row).number());
            let [x, y] = subtraction(&batch[Name::A].value(row).number(), &m);
            let [x_limbs, y_limbs] = [&x, &y].map(|it| [0, 64].map(|shift| low_word(&(it >> shift))));
            m == *p && x >= y && x_limbs[0] < y_limbs[0] && x_limbs[1] == y_limbs[1]
        };
        let hits = (0..batch.rows()).filter(crosses).count();
        assert!(hits >= if modulus.is_some() { 20 } else { 2 }, "{formula}: {hits}");
    }
}

#[test]
fn powers_and_inverses_are_given_tiny_results() {
    let p = &prime("bn254.r");
    for formula in ["a * a * a + 7", "a * a + b * b", "a^5", "invmod(a, m)"] {
        let scope = expr::Scope { is_exact: true, ..expr::Scope::with_operands(Type::U256) };
        let contract = Contract { modulus: Some(p.clone()), montgomery: true, ..Contract::default() };
        let spec =
            Spec::new(Formula::parse(formula, &scope).unwrap(), contract, crate::ulp::correctly_rounded).unwrap();
        let generator = Generator::new(&spec, spec.signature.clone());
        let (oracle, mut random) = (Oracle::new(spec), Random::new(3, formula));
        let has_tiny_result = |_| {
            let batch = generator.hard(8, &mut random);
            let results = oracle.expect(&batch).outputs;
            let is_large = |row| batch.tuple(row).values().all(|it| it.bits().bit_len() > 200);
            (0..8).any(|row| is_large(row) && results[Name::R].value(row).bits().bit_len() <= 32)
        };
        assert!((0..240).map(has_tiny_result).filter(|&it| it).count() >= 4, "{formula}");
    }
}

#[test]
fn one_and_minus_one_in_montgomerys_form_are_edge_values() {
    let p = &prime("bn254.p");
    let (edges, one) = (modular_generator("a * b", Some(p), true).edges(256), power_of_two(256) % p);
    for element in [p - &one, one] {
        assert!((0..edges.rows()).any(|row| edges[Name::B].value(row).number() == element));
    }
}

#[test]
fn factors_just_below_the_modulus_leave_a_product_just_past_a_limb() {
    let p = &prime("secp256k1.p");
    let is_such = |it: &[IBig]| {
        let distances = [p - &it[0], p - &it[1]];
        (&distances[0] * &distances[1]) >> 32 == power_of_two(32) && distances.iter().all(|it| it.bit_len() <= 65)
    };
    assert!(hits("mulmod", Type::U256, Some(p), is_such) >= 2);
}

#[test]
fn euclids_algorithm_is_made_slow_under_a_fixed_modulus() {
    // It takes 150 steps on average.
    let is_slow = |it: &[IBig]| {
        let step = |(a, b): &(IBig, IBig)| (!b.is_zero()).then(|| (b.clone(), a % b));
        std::iter::successors(Some((it[1].clone(), it[0].clone())), step).count() > 250
    };
    assert!(hits("invmod", Type::U256, Some(&prime("bn254.p")), is_slow) > 20);
}

#[test]
fn division_steps_are_made_to_run_long() {
    // Uniform operands need about 126, 531 and 517 steps.
    let table = [(ones(61), 2, 145), (prime("secp256k1.p"), 2, 600), (prime("secp256k1.p"), 1, 547)];
    for (modulus, first_twice_delta, bound) in table {
        let is_slow = |it: &[IBig]| {
            let step = |(twice_delta, f, g): &(i32, IBig, IBig)| match g.bit(0) {
                _ if g.is_zero() => None,
                true if *twice_delta > 0 => Some((2 - twice_delta, g.clone(), (g - f) >> 1)),
                is_odd => Some((twice_delta + 2, f.clone(), (g + f * u8::from(is_odd)) >> 1)),
            };
            std::iter::successors(Some((first_twice_delta, it[1].clone(), it[0].clone())), step).count() > bound
        };
        let hits = hits("invmod", Type::U256, Some(&modulus), is_slow);
        assert!(hits > 2, "{hits} take {bound} steps");
    }
}

#[test]
fn both_roots_of_a_small_residue_are_edge_values() {
    let edges = modular_generator("a * a", Some(&1004535809.into()), false).edges(4096);
    for root_of_33 in [935924264, 1004535809 - 935924264] {
        assert!((0..edges.rows()).any(|row| edges[Name::A].value(row).number() == root_of_33.into()));
    }
}

#[test]
fn zero_is_raised_to_the_order_of_the_group() {
    let p = prime("bn254.p");
    let edges = generator(ops::find("powmod", Type::U256).unwrap(), Some(&p)).1.edges(256);
    let is_such = |row| [Name::A, Name::B].map(|name| edges[name].value(row).number()) == [IBig::ZERO, &p - 1];
    assert!((0..edges.rows()).any(is_such));
}

#[test]
fn no_modulus_bounds_an_exponent() {
    assert!(hits("powmod", Type::U256, Some(&prime("bn254.p")), |it| it[1].bit(255)) > 400);
}

#[test]
fn rounding_through_double_goes_wrong() {
    let misrounds = |it: &[IBig]| {
        let bits = [0, 1, 2].map(|at| low_word(&it[at]) as u32);
        let [a, b, c] = bits.map(|bits| f64::from(f32::from_bits(bits)));
        let fused = ops::find("fma", Type::Float).unwrap().answer(&bits.map(|it| Value::new(Type::Float, it)), false);
        !float::same(Type::Float, ((a * b + c) as f32).to_bits().into(), fused.unwrap().value.word())
    };
    assert!(hits("fma", Type::Float, None, misrounds) > 100);
}

#[test]
fn every_operation_gets_operands_that_it_takes_under_any_modulus() {
    for operation in ops::all() {
        let moduli = [1, 3, 127].map(IBig::from).into_iter().filter(|_| operation.function().is_none()).map(Some);
        for modulus in moduli.chain([None]) {
            let (spec, generator) = generator(operation, modulus.as_ref());
            let oracle = Oracle::new(spec);
            let mut random = Random::new(5, operation.name);
            let batches = [generator.edges(64), generator.hard(200, &mut random), generator.uniform(50, &mut random)];
            let admitted: usize = batches.iter().map(|batch| oracle.expect(batch).admitted_rows().len()).sum();
            assert!(admitted > 20 || modulus == Some(IBig::ONE), "{operation:?} modulo {modulus:?}");
        }
    }
}

fn spec_where(ty: Type, condition: &str) -> Spec {
    let formula = Formula::parse("r = a; s = b", &expr::Scope::with_operands(ty)).unwrap();
    let condition = expr::Condition::parse(condition, ty, &formula.operands(), None).unwrap();
    Spec::new(formula, Contract { condition: Some(condition), ..Contract::default() }, crate::ulp::correctly_rounded)
        .unwrap()
}

#[test]
fn operands_are_built_to_meet_a_narrow_condition() {
    let table = [
        (Type::Uint, "a % 1000003 == 7"),
        (Type::Int, "a > 1000000 && a < 1005000 && b == -a"),
        (Type::Ulong, "a + b == 1000000007"),
        (Type::Ulong, "(a & 0xffffff) == 0x123456 && a >> 56 == 9"),
        (Type::Long, "abs_diff(a, b) < 3 || !(popcount(a) != 5)"),
        (Type::U256, "mulmod(a, b, bn254.p) == 1"),
        (Type::U256, "clz(a) == 100"),
        (Type::Float, "a >= 1 && a < 1.001"),
        (Type::Double, "isnan(a) && isinf(b)"),
    ];
    for (ty, condition) in table {
        let spec = spec_where(ty, condition);
        let drawn = Generator::new(&spec, spec.signature.clone()).uniform(4096, &mut Random::new(1, condition));
        let met = Oracle::new(spec.clone()).rows_in_domain(&drawn);
        let values = std::collections::HashSet::<_>::from_iter(met.iter().map(|&row| drawn[Name::A].element(row)));
        assert!(values.len() > 500, "{condition}: {}", values.len());
        assert_eq!(operand_with_too_few_values(&spec), None, "{condition}");
    }
}

#[test]
fn a_condition_that_only_a_few_edge_values_meet_is_noticed() {
    for condition in ["a * a % 1000003 == 0", "a % 1000003 == 0 && a % 999983 == 0", "a < 2^32 || a * a == 10^24"] {
        assert_eq!(operand_with_too_few_values(&spec_where(Type::Ulong, condition)), Some(Name::A), "{condition}");
    }
    assert_eq!(operand_with_too_few_values(&spec_where(Type::Ulong, "a == 1 && b == 2")), None);
}

#[test]
fn a_reciprocal_that_is_too_short_for_a_bounded_product_is_found_out() {
    let table = [
        ("(a * b + 5000) / 10000", "a <= 10000 && b <= 10000", [5000, 10000, 27487791, 38]),
        ("a * b / 1000", "a <= 2600 && b <= 2600", [0, 1000, 4294968, 32]),
        ("(a * b + c) / 1000", "a <= 2481 && b <= 2481 && c < 1000", [0, 1000, 4294968, 32]),
    ];
    for (text, condition, [addend, divisor, reciprocal, shift]) in table {
        let scope = expr::Scope { is_exact: true, ..expr::Scope::with_operands(Type::Uint) };
        let formula = Formula::parse(text, &scope).unwrap();
        let condition = expr::Condition::parse(condition, Type::Uint, &formula.operands(), None).unwrap();
        let spec = Spec::new(
            formula,
            Contract { condition: Some(condition), ..Contract::default() },
            crate::ulp::correctly_rounded,
        )
        .unwrap();
        let (generator, mut random) = (Generator::new(&spec, spec.signature.clone()), Random::new(1, text));
        let oracle = Oracle::new(spec);
        let count_wrong = |_| {
            let batch = generator.hard(4000, &mut random);
            let is_wrong = |&row: &usize| {
                let [a, b, c] =
                    [Name::A, Name::B, Name::C].map(|it| batch.get(it).map_or(0, |it| it.value(row).word()));
                let dividend: u64 = a * b + c + addend;
                (dividend * reciprocal) >> shift != dividend / divisor
            };
            oracle.rows_in_domain(&batch).into_iter().filter(is_wrong).count()
        };
        let wrong: usize = (0..12).map(count_wrong).sum();
        assert!(wrong >= 3, "{text}: {wrong}");
    }
}

fn spec_of(text: &str, ty: Type, contract: Contract) -> Spec {
    let scope = expr::Scope { is_exact: !ty.is_float(), ..expr::Scope::with_operands(ty) };
    Spec::new(Formula::parse(text, &scope).unwrap(), contract, crate::ulp::correctly_rounded).unwrap()
}

/// How many of 16 batches of hard operands, as a check draws them, meet the condition.
fn hard_tuples_where(spec: &Spec, condition: &str) -> usize {
    let modulus = spec.contract.modulus.as_ref();
    let condition = expr::Condition::parse(condition, spec.formula.ty, &spec.formula.operands(), modulus).unwrap();
    let (generator, mut random) = (Generator::new(spec, spec.signature.clone()), Random::new(1, "jumps"));
    (0..16).map(|_| condition.holds(&generator.hard(768, &mut random)).filter(|it| *it).count()).sum()
}

#[test]
fn a_comparison_inside_a_formula_is_met_with_equality() {
    let table = [
        (Type::Uint, "abs_diff(a, b) <= 86400", "abs_diff(a, b) == 86400"),
        (Type::Uint, "a + b > 1000000000 ? a : b", "a + b == 1000000000"),
        (Type::Int, "a * a + b * b <= 10^12", "a * a + b * b == 10^12"),
        (Type::U256, "a * 3 + b < 10^70", "a * 3 + b == 10^70"),
        (Type::Uint, "a * a + b * b <= c * c", "a * a + b * b == c * c && min(a, b) > 2^26"),
        (Type::Double, "a * a + b * b < 49", "a * a + b * b == 49 && a != 0 && b != 0"),
    ];
    for (ty, text, equality) in table {
        let hits = hard_tuples_where(&spec_of(text, ty, Contract::default()), equality);
        assert!(hits >= 3, "{text}: {hits}");
    }
}

#[test]
fn a_root_inside_a_formula_meets_the_numbers_just_below_a_square() {
    let spec = spec_of("(isqrt(12 * a + 9) - 3) / 6", Type::Ulong, Contract::default());
    assert!(hard_tuples_where(&spec, "isqrt(12 * a + 21) > isqrt(12 * a + 9) && a > 2^53") > 10);
}

#[test]
fn each_part_of_a_decision_is_tried_at_its_limit_while_the_others_hold() {
    let others = "a >= 100 && a <= 200 && c >= 500 && c <= 600";
    for ty in [Type::Int, Type::Float, Type::U256] {
        let spec = spec_of(&format!("{others} && b >= 300 && b <= 400"), ty, Contract::default());
        assert!(hard_tuples_where(&spec, &format!("{others} && b == 400")) > 0, "{ty}");
    }
    let is_digit = |byte| format!("(a >> {0} & 255) >= 48 && (a >> {0} & 255) <= 57", 8 * byte);
    let spec = spec_of(&Vec::from_iter((0..8).map(is_digit)).join(" && "), Type::Ulong, Contract::default());
    let upper_bytes = Vec::from_iter((1..8).map(is_digit)).join(" && ");
    assert!(hard_tuples_where(&spec, &format!("{upper_bytes} && (a & 255) == 58")) > 0);
}

#[test]
fn a_float_that_is_rounded_inside_a_formula_meets_its_steps_and_ties() {
    for (text, step) in [("floor(a * 10)", "a == 0.7f"), ("rint(a * 255)", "a * 255 == 2.5f || a * 255 == 4.5f")] {
        let condition = expr::Condition::parse("a >= 0 && a < 1", Type::Float, &[(Name::A, Type::Float)], None);
        let spec = spec_of(text, Type::Float, Contract { condition: condition.ok(), ..Contract::default() });
        assert!(hard_tuples_where(&spec, step) > 0, "{text}");
    }
}

#[test]
fn an_equation_that_a_formula_tests_is_solved_or_else_noticed() {
    let modular = |text| spec_of(text, Type::U256, Contract { modulus: Some(prime("p256.p")), ..Contract::default() });
    let on_curve = "(b * b - a * a * a + 3 * a - 12345) % m == 0";
    assert!(hard_tuples_where(&modular(on_curve), on_curve) >= 4);
    let top_limb_differs =
        "(b * b - a * a * a + 3 * a - 12345) % m != 0 && (b * b - a * a * a + 3 * a - 12345) % m % 2^192 == 0";
    assert!(hard_tuples_where(&modular(on_curve), top_limb_differs) >= 1);
    let cubes = "a * a * a % 1000003 == b % 1000003 + 0";
    assert!(hard_tuples_where(&spec_of(cubes, Type::Ulong, Contract::default()), &format!("{cubes} && a > 999")) >= 4);

    let texts = [on_curve, "(a * b - b * a) % m == 0", "(a^11 + b^11 * 7 - 12345) % m == 0"];
    assert_eq!(texts.map(|text| has_unsolved_equation(&modular(text))), [false, false, true]);
}

#[test]
fn a_step_inside_a_formula_of_floats_cancels_beyond_what_a_double_holds() {
    type InDoubles = fn([f64; 3]) -> f64;
    let table: [(&str, InDoubles); 3] = [
        ("sqrt(a) - b", |[a, b, _]| (a.sqrt() - b) / b),
        ("a / b - c", |[a, b, c]| (a / b - c) / c),
        ("sin(a * b)", |[a, b, _]| (a * b).sin() / (a * b)),
    ];
    for (text, relative_result) in table {
        let spec = spec_of(
            text,
            Type::Float,
            Contract { tolerance: Some(crate::ulp::Tolerance::of_ulps(2.0)), ..Contract::default() },
        );
        let (generator, mut random) = (Generator::new(&spec, spec.signature.clone()), Random::new(1, text));
        let count_cancelled = |_| {
            let batch = generator.hard(768, &mut random);
            let cancels = |&row: &usize| {
                let value = |name| batch.get(name).map_or(0.0, |it| float::widen(Type::Float, it.value(row).word()));
                let operands = [Name::A, Name::B, Name::C].map(value);
                let is_ordinary =
                    operands[..2].iter().all(|it| (0.1..10.0).contains(it) && it.to_bits().trailing_zeros() < 36);
                is_ordinary && (1e-15..2e-10).contains(&relative_result(operands).abs())
            };
            (0..batch.rows()).filter(cancels).count()
        };
        assert!((0..256).map(count_cancelled).sum::<usize>() >= 3, "{text}");
    }
}

#[test]
fn the_hardest_floats_to_round_are_edge_values_under_a_tight_bound() {
    let mut rounded_twice = 0;
    for operation in ops::of_type(Type::Float).filter(|it| !worst_cases::hardest_to_round(it.name).is_empty()) {
        let spec = spec_of(
            &operation.usage(),
            Type::Float,
            Contract { tolerance: Some(crate::ulp::Tolerance::of_ulps(0.0)), ..Contract::default() },
        );
        let edges = Generator::new(&spec, spec.signature.clone()).edges(4096);
        for &bits in worst_cases::hardest_to_round(operation.name) {
            let operand = Value::new(Type::Float, bits);
            assert!(edges[Name::A].values().any(|edge| edge == operand), "{operation:?} of {bits:#x}");
            let widened = Value::new(Type::Double, f64::from(f32::from_bits(bits)).to_bits());
            let in_double = operation.at(Type::Double).unwrap().answer(&[widened], false).unwrap().value.word();
            // A midpoint between floats is a double whose low 29 bits are a one and zeros.
            assert!((in_double % (1 << 29)).abs_diff(1 << 28) <= 5, "{operation:?} of {bits:#x}");
            let right = operation.answer(&[operand], false).unwrap().value.word();
            rounded_twice += usize::from(u64::from((f64::from_bits(in_double) as f32).to_bits()) != right);
        }
    }
    assert!(rounded_twice > 10, "{rounded_twice}");
}

#[test]
fn large_products_that_a_formula_compares_are_nearly_equal() {
    let table = [
        ("a * b", "c * d"),
        ("3 * a * b", "c * d * 5"),
        ("(c - a) * (f - b)", "(d - b) * (e - a)"),
        ("b * b", "4 * a * c"),
        ("a * c", "b^2"),
        ("a * a", "2 * b * b"),
    ];
    for (left, right) in table {
        let spec = spec_of(&format!("{left} < {right}"), Type::Int, Contract::default());
        let is_just_below = format!("{left} < {right} && {left} + 4 >= {right} && {left} > 2^54");
        let hits = hard_tuples_where(&spec, &is_just_below);
        assert!(hits > 10, "{left} < {right}: {hits}");
    }
}
