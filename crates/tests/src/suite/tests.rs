use std::fs;
use std::path::Path;

use clarith_arith::operands::Random;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

const HEADER: &str = "/*!\n[config]\nkernel_name: k\n[test]\n";

fn parse(text: &str) -> Result<Suite, String> {
    load::from_program(text, "f.cl").map_err(|error| error.located("f.cl", text).to_string())
}

fn case_with(keys: &str) -> Result<Case, String> {
    parse(&format!("{HEADER}{keys}\n!*/\n")).map(|mut suite| suite.cases.remove(0))
}

fn input_bytes(argument: &str) -> Vec<u8> {
    let case = case_with(&format!("arg_in: 0 {argument}")).unwrap();
    case.arguments[0].1.input().unwrap().bytes(&mut Random::new(0, ""))
}

#[test]
fn values_are_laid_out_as_on_the_device() {
    let table: [(&str, &[u8]); 8] = [
        ("char4 -1 300 0x7f 010", &[255, 44, 127, 8]),
        ("buffer uchar3[2] repeat 1 2", &[1, 2, 1, 0, 2, 1, 2, 0]),
        ("buffer ushort[2] 1 \\ # one\n  2 \\\n", &[1, 0, 2, 0]),
        ("half2 1. -.5", &[0, 0x3c, 0, 0xb8]),
        ("FLOAT 1E3", &1000_f32.to_le_bytes()),
        ("long 0xffffffffffffffff", &[255; 8]),
        ("long -99999999999999999999", &i64::MIN.to_le_bytes()),
        ("u256 0x0100", &[&[0, 1][..], &[0; 30]].concat()),
    ];
    for (argument, expected) in table {
        assert_eq!(input_bytes(argument), expected, "{argument}");
    }
}

#[test]
fn an_error_has_its_place_and_cause() {
    let table = [
        ("kernal_name: k", "f.cl:5:1: unknown key `kernal_name`", "did you mean `kernel_name`?"),
        ("build_options: -w", "f.cl:5:1: unknown key", "it belongs in `[config]`"),
        ("[tset]", "f.cl:5:1: unknown section", "`[tset]`"),
        ("arg_in: 0 buffer int[2] 1 \\\n  1-5", "f.cl:6:3:", "`1-5` is not an integer"),
        ("arg_in: 0 int 09", "f.cl:5:15:", "octal"),
        ("arg_in: 0 uint -1", "f.cl:5:16:", "uint cannot be negative"),
        ("arg_in: 0 float 1e40", "f.cl:5:17:", "does not fit in float"),
        ("arg_in: 0 buffer int2[2] 1 2 3", "f.cl:5:18:", "takes 4 values, not 3"),
        ("arg_in: 0 buffer int[99999999999] repeat 1", "f.cl:5:18:", "limit of 256 MiB"),
        ("arg_out: 0 buffer int[1] 1 tolerance -1", "f.cl:5:38:", "tolerance of 0 or more"),
        ("arg_out: 0 buffer int[1] 1 tolerance 1 ulp", "f.cl:5:40:", "`ulp` is for floats"),
        ("arg_out: 0 buffer int[1] random", "f.cl:5:26:", "cannot be `random`"),
        ("arg_in: 0 int 1\narg_in: 0 int 2", "f.cl:6:9:", "given twice"),
        ("arg_in: 0 buffer int[2] 1 2\narg_out: 0 buffer int[1] 1", "f.cl:6:10:", "8 bytes as an input and 4"),
        ("global_size: 4", "f.cl:5:14:", "three numbers"),
        ("global_size: 99999 99999 99999", "f.cl:4:1:", "limit of 4294967296 work-items"),
        ("name:", "f.cl:5:1:", "has no value"),
    ];
    for (keys, place, cause) in table {
        let message = case_with(keys).unwrap_err();
        assert!(message.starts_with(place) && message.contains(cause), "{keys}:\n{message}");
    }
}

#[test]
fn an_expected_value_must_fit_its_type() {
    let is_impossible = |keys: &str| !parse(&format!("{HEADER}{keys}\n!*/")).unwrap().impossible_values.is_empty();
    let expecting = |value: &&str| is_impossible(&format!("arg_out: 0 buffer {}", value.replacen(' ', "[1] ", 1)));
    let too_large = format!("u256 0x1{}", "0".repeat(64));
    let impossible = [
        "char 128",
        "char -129",
        "char 0x100",
        "char -0x81",
        "uchar 256",
        "int 2147483648",
        "long 9223372036854775808",
        "ulong 18446744073709551616",
        "half 65520",
        "float 1e39",
        "double -1e309",
        &too_large,
    ];
    let possible =
        ["char 127", "char -128", "char 0xff", "uchar 255", "long 0xffffffffffffffff", "half 65519", "float inf"];
    assert_eq!(Vec::from_iter(impossible.into_iter().filter(expecting)), impossible);
    assert_eq!(possible.into_iter().find(expecting), None);
    assert!(!is_impossible("arg_in: 0 char 300\narg_out: 1 buffer char[1] 44"));
    assert!(!is_impossible("arg_in: 0 buffer half[1] 1e6\narg_out: 0 buffer half[1] 1e6"));
}

#[test]
fn a_description_with_wrong_markers_is_no_build_test() {
    assert!(parse(&format!("{HEADER}*/")).unwrap_err().contains("f.cl:5:1: a description must close with `!*/`"));
    assert!(parse("/*\n[config]\n!*/").unwrap_err().contains("must open with `/*!`"));
    assert!(parse("/*! A Doxygen comment. */ int x;").unwrap().cases.is_empty());
    assert_eq!(parse(&format!("/*! Licence. */\n{HEADER}!*/")).unwrap().cases.len(), 1);
}

#[test]
fn letter_case_and_spacing_do_not_matter() {
    let suite =
        parse("/*!\n[ CONFIG ] \n\tKernel_Name\t: k \n[Test]\nNAME: é/%\nARG_IN: 0 Buffer Int[1] Null\n!*/").unwrap();
    assert_eq!((suite.cases[0].name.as_str(), suite.cases[0].kernel.as_str()), ("é/%", "k"));
}

#[test]
fn every_case_gets_an_id_of_its_own() {
    let suite = parse(&format!("{HEADER}name: a,b\n[test]\nname: a-b\n[test]\n[test]\nname: a-b\n!*/")).unwrap();
    let ids: Vec<_> = suite.cases.iter().map(|case| case_id("s", &case.name)).collect();
    assert_eq!(ids, ["s@a-b", "s@a-b (2)", "s@test 3", "s@a-b (3)"].map(Into::into));
}

#[test]
fn an_embedded_program_keeps_its_hashes_and_line_numbers() {
    let text = "[config]\n[program source]\n#define N 1\nint x[\nN];\n[test]\nkernel_name: k\n";
    let suite = load::from_description(text, "f", Path::new("f"), None).unwrap();
    assert!(
        matches!(suite.code, Code::Source(Source { first_line: 3, text, .. }) if &*text == "#define N 1\nint x[\nN];\n")
    );
}

#[test]
fn ids_do_not_depend_on_where_files_are() {
    let root = tempfile::tempdir().unwrap();
    let files = [
        ("a/same.cl", "a@same"),
        ("b/same.cl", "b@same"),
        ("generated_tests/cl/builtin/int/Abs-1.0.generated.cl", "program@execute@builtin@abs-1.0.generated"),
        ("only.cl", "only"),
        ("tests/cl/program/build/fail/f.cl", "program@build@fail@f"),
        ("tests/cl/program/execute/builtin/atomic/x.cl", "program@execute@x"),
    ];
    for (file, _) in files {
        clarith_core::files::write_atomically(&root.path().join(file), "int x;").unwrap();
    }
    #[cfg(unix)]
    std::os::unix::fs::symlink(root.path(), root.path().join("a/loop")).unwrap();
    let ids: Vec<_> = find(&[root.path().into()]).into_iter().map(|suite| suite.unwrap().id).collect();
    assert_eq!(ids, files.map(|(_, id)| id));
}

#[test]
fn a_source_that_a_description_names_is_not_a_suite_too() {
    let root = tempfile::tempdir().unwrap();
    fs::write(root.path().join("k.cl"), "int x = TYPE;").unwrap();
    fs::write(root.path().join("t.program_test"), "[config]\nprogram_source_file: k.cl").unwrap();
    assert_eq!(find(&[root.path().into()]).len(), 1);
}

#[test]
fn the_embedded_suites_parse_and_are_large_enough() {
    for name in embedded_names() {
        let suite = embedded(name).unwrap().unwrap_or_else(|error| panic!("{error}"));
        let least = if ["char", "hadd", "fma", "u256"].contains(&name) { 40 } else { 1 };
        assert!(suite.cases.len() >= least, "{name}");
    }
    let wanted =
        clarith_arith::Type::INTEGERS.map(String::from).into_iter().chain(["hadd", "fma", "u256"].map(String::from));
    assert!(wanted.into_iter().all(|name| embedded(&name).is_some() && runs_by_default(&name)));
}

#[rustfmt::skip]
const FRAGMENTS: &[&str] = &[
    "\n", "\n", " ", " ", "\\\n", "#", ":", "é", "[test]\n", "[config]\n", "[program source]\n", "!*/", "/*!", "*/",
    "\narg_in: 0 ", "\narg_out: 0 ", "\nglobal_size: ", "\ndevice_regex: ", "buffer ", "image ", "sampler ", "int3[2] ",
    "half ", "u256[", "]", "repeat ", "random ", "NULL ", "tolerance ", "ulp", "image_type 2d image_width 1 image_height ",
    "0", "1 ", "-", "0x", "1e", "p9", ".", "nan ", "18446744073709551615 ", "(",
];

proptest! {
    #![proptest_config(ProptestConfig { cases: 3000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn no_text_panics(fragments in prop::collection::vec(prop::sample::select(FRAGMENTS), 0..14)) {
        if let Err(message) = parse(&format!("{HEADER}{}\n!*/", fragments.concat())) {
            prop_assert!(message.starts_with("f.cl:"), "{message}");
        }
    }
}
