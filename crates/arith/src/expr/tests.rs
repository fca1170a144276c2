use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::Type::{Char, Float, Int, Long, Uchar, Uint, Ulong, Ushort};
use crate::constants::constant_names;
use crate::{Batch, Name, Tuple, Type, Value};

const U256: Type = Type::U256;

fn host(ty: Type, text: &str) -> String {
    let formula = Formula::parse(text, &Scope::new(ty)).unwrap_or_else(|error| panic!("{text}: {error:?}"));
    match formula.value() {
        Ok(answer) => answer.value.decimal(),
        Err(_) => "undefined".into(),
    }
}

#[test]
fn operators_bind_as_in_c_with_power_above_a_sign() {
    let table = [
        ("1 + 2 * 3 << 1 & 0xff | 1", "15"),
        ("2^3^2", "512"),
        ("2 ** 3 * 2", "16"),
        ("-2^2 + 5", "1"),
        ("10 - 3 - 2", "5"),
        ("cmp(2^255 - 19, curve25519.p)", "0"),
        ("cmp(2^256 - 2^32 - 977, SECP256K1.P)", "0"),
        ("0XDEAD BEEF\n0000_0001 >> 32", "3735928559"),
        ("1 000 000 + 007", "1000007"),
        ("cmp(1, 2) + 3", "2"),
    ];
    for (text, expected) in table {
        assert_eq!(host(U256, text), expected, "{text}");
    }
}

#[test]
fn big_edge_cases_follow_the_evm() {
    let table = [
        ("7 / 0 + 7 % 0 + mulmod(5, 7, 0) + powmod(0, 0, 0) + invmod(2, 4)", "0"),
        ("1 << 2^64", "0"),
        ("-sar(-5, 300)", "1"),
        ("sdiv(-2^255, -1) >> 255", "1"),
        ("-smod(-7, 3)", "1"),
        ("addmod(-1, -1, 7)", "2"),
        ("submod(1, 5, 7)", "3"),
        ("0x1_00000005_00000000 - 0x5_00000001", "18446744073709551615"),
        ("mulmod(secp256k1.p - 65537, secp256k1.p - 65537, secp256k1.p)", "4295098369"),
        ("(2^63 + 2^33) * 2^192 / (2^192 + (2^33 - 1) * 2^128)", "9223372041149743102"),
        ("montmul(mont_enter(3, bn254.p), 5, bn254.p)", "15"),
        ("montmul(3, 5, 8)", "undefined"),
    ];
    for (text, expected) in table {
        assert_eq!(host(U256, text), expected, "{text}");
    }
}

#[test]
fn every_constant_is_prime_by_fermats_test() {
    for name in constant_names() {
        assert_eq!(host(Type::Big(384), &format!("powmod(3, {name} - 1, {name})")), "1", "{name}");
    }
}

#[test]
fn small_types_follow_opencl() {
    let table = [
        (Char, "-128 % 3", "-2"),
        (Char, "0xff", "-1"),
        (Char, "127 + 1", "-128"),
        (Char, "1 << 9", "0"),
        (Char, "abs(-128) / 2", "64"),
        (Char, "upsample(-1, 254)", "-2"),
        (Char, "-128 / -1", "-128"),
        (Char, "-128 % -1", "0"),
        (Int, "-2^31 / -1", "undefined"),
        (Uchar, "neg(1)", "255"),
        (Ushort, "65535 * 65535", "undefined"),
        (Int, "hadd(123, -789)", "-333"),
        (Int, "-2^31", "-2147483648"),
        (Int, "1 / 0", "undefined"),
        (Uint, "rotate(1, 48)", "65536"),
        (Uint, "convert_float(16777217)", "16777216.0"),
        (Long, "mad_sat(1, 1, 0x7fffffffffffffff)", "9223372036854775807"),
        (Ulong, "mul_hi(~0, ~0)", "18446744073709551614"),
        (Float, "fma(-0x1.8p1, .5, 1E1)", "8.5"),
        (Float, "fma(as_float(0x7f800000), 0, 1)", "NaN"),
    ];
    for (ty, text, expected) in table {
        assert_eq!(host(ty, text), expected, "{text} as {ty}");
    }
}

#[test]
fn an_error_points_at_its_cause() {
    let table = [
        (U256, "1 + * 2", "*", "expected a number"),
        (U256, "mulmd(1, 2, 3)", "mulmd", "no operation"),
        (U256, "gcd(1)", "gcd", "takes 2 operands"),
        (U256, "1 + mul_wide(2, 3)", "mul_wide(2, 3)", "outermost"),
        (U256, "2 $ 3", "$", "no meaning"),
        (U256, "0xfg", "0xfg", "not an integer"),
        (Char, "1 + 128", "128", "does not fit"),
        (Char, "-129", "-129", "does not fit"),
        (Uchar, "-1", "-1", "does not fit"),
        (Int, "bn254.p", "bn254.p", "does not fit"),
        (Float, "fma(1e40, 1, 1)", "1e40", "does not fit"),
    ];
    for (ty, text, culprit, cause) in table {
        let error = Formula::parse(text, &Scope::new(ty)).unwrap_err();
        assert_eq!(&text[error.span], culprit, "{text}");
        assert!(error.message.contains(cause), "{text}: {}", error.message);
    }
}

#[test]
fn limits_hold_before_the_stack_runs_out() {
    for text in
        ["(".repeat(5000), "-".repeat(5000), "1+".repeat(5000) + "1", "2^".repeat(5000), "1".repeat(MAX_LENGTH + 1)]
    {
        let error = Formula::parse(&text, &Scope::new(U256)).unwrap_err();
        assert!(error.message.contains("limit"), "{}", error.message);
    }
    assert_eq!(host(Int, &("1+".repeat(MAX_DEPTH) + "1")), (MAX_DEPTH + 1).to_string());
    assert_eq!(host(Int, &("(".repeat(MAX_DEPTH) + "1" + &")".repeat(MAX_DEPTH))), "1");
}

#[test]
fn a_formula_of_scalars_is_typed_as_in_c_and_stored_as_its_operands_are() {
    let table: &[(Type, &str, [i64; 2], &str)] = &[
        (Uchar, "(a + b) >> 1", [200, 100], "uchar 150"),
        (Uchar, "~a == b", [255, 0], "char 0"),
        (Char, "(a & 0xff) / 2", [-2, 0], "char 127"),
        (Char, "abs(a - b)", [127, -128], "uchar 255"),
        (Uchar, "a * 257", [255, 0], "int 65535"),
        (Uint, "(a < b) - 1 < 0", [5, 3], "int 1"),
        (Uint, "(ulong)a * b >> 32", [1 << 31, 6], "ulong 3"),
        (Uint, "select(a, b, a < b) / 2", [1, 0xffff_fffe], "uint 2147483647"),
        (Int, "a < 0x80000000", [-1, 0], "int 0"),
        (Ulong, "1 << b", [0, 33], "ulong 2"),
        (Ulong, "1ul << b", [0, 33], "ulong 8589934592"),
        (Int, "b != 0 && a / b > 1", [7, 0], "int 0"),
        (Uint, "gcd(a, b) + 1", [12, 18], "uint 7"),
        (Ushort, "a * b", [65535, 65535], "ushort 1"),
        (Ushort, "a * b + a", [65535, 65535], "ushort 0"),
        (Ushort, "a * b >> 16", [65535, 65535], "ushort 65534"),
        (Ushort, "a * b % 251", [65535, 65535], "undefined"),
        (Int, "a * b + a", [65535, 65535], "undefined"),
    ];
    for &(ty, text, [a, b], expected) in table {
        let formula = Formula::parse(text, &Scope::with_operands(ty)).unwrap();
        let operands = Tuple::from([(Name::A, Value::new(ty, a)), (Name::B, Value::new(ty, b))]);
        let answer = formula.root.answer(&operands, false);
        let shown = answer.map_or("undefined".into(), |it| format!("{} {}", it.value.ty, it.value.decimal()));
        assert_eq!(shown, expected, "{text} on {ty}");
    }
    for (text, why) in [("a & (1 << 40)", "modulo 32"), ("a + 010", "octal")] {
        assert!(Formula::parse(text, &Scope::with_operands(Ulong)).unwrap_err().message.contains(why));
    }
}

#[test]
fn conditions_compare_by_the_operands_type() {
    let holds = |text, ty| {
        let operands = Tuple::from([(Name::A, Value::new(ty, 0xff)), (Name::B, Value::new(ty, 0))]);
        Condition::parse(text, ty, &Name::OPERANDS.map(|name| (name, ty)), None)
            .unwrap()
            .holds(&Batch::of([&operands]))
            .eq([true])
    };
    assert!(!holds("a / b != 0", Uint) && !holds("!(a / b)", Uint) && holds("b == 0 || a / b > 1", Uint));
    assert!(holds("a < 0 && !b", Char));
    assert!(!holds("a < 0 || b != 0", Uchar));
    assert!(holds("a % 2 == 1 && a < 2^128", U256));
    assert!(holds("a + a > 255 && b - a < 0", Uchar) && holds("b - a < 0 && a << 255 > 2^256", U256));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn no_text_panics(
        text in r"(0x|1|-1|99999999999999999999|e|p|\.|_| |\(|\)|,|\^|\*|/|%|<<|-|~|!|<|é|\n|a|fma\(|as_float\(|abs\(|mul_wide\(|convert_float\(|bn254.p){0,12}",
        ty in proptest::sample::select(&Type::OPERANDS[..]),
        is_exact: bool,
    ) {
        match Formula::parse(&text, &Scope { is_exact, ..Scope::with_operands(ty) }) {
            Ok(formula) => drop(formula.root.answer(&Name::OPERANDS.map(|name| (name, Value::new(ty, -1))).into(), false)),
            Err(error) => prop_assert!(!error.located("x", &text).to_string().is_empty()),
        }
    }
}

#[test]
fn a_constant_is_exact_or_refused() {
    assert_eq!(constant("2^256 - 2^32 - 977", Type::U256), constant("secp256k1.p", U256));
    assert_eq!(constant("(1 << 256) - 1", Type::U256), constant("~0", U256));
    assert_eq!(constant("-1 >> 1", U256), constant("2^255 - 1", U256));
    assert_eq!(constant("2^32 - 5", Uint).unwrap().decimal(), "4294967291");
    for text in ["2^521 - 1", "2^256 + 297", "2^256 / 3", "3 - 5", "9^9^9"] {
        assert_eq!(constant(text, Type::U256).unwrap_err().message, "this does not fit in 256 bits", "{text}");
    }
}

#[test]
fn a_condition_that_cannot_mean_what_it_seems_to_is_refused() {
    let message = |text| Condition::parse(text, Uint, &[(Name::A, Uint)], None).err().map(|it| it.message);
    assert_eq!(message("b != 0").unwrap(), "the function has no such operand");
    assert!(message("a != -1").unwrap().starts_with("no uint is equal to this"));
    assert_eq!(message("a < 2^32 && a != 0xffffffff"), None);
}
