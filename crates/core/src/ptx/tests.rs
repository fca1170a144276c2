//! What needs no device. The command line's tests run the emulated instructions.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::{includes, kernels};

fn device() -> Device {
    let version = String::from("OpenCL 3.0");
    let (opencl_c_version, extensions) = ("OpenCL C 1.2".into(), "cl_khr_fp64 -odd".into());
    Device { platform_version: version.clone(), version, opencl_c_version, extensions, ..Device::default() }
}

fn named(source: &str) -> String {
    includes::inline_library(source, "my.cl")
}

/// A function whose `body` starts on line 2.
fn function(body: &str) -> String {
    format!("#line 1 \"my.cl\"\nvoid f(uint a, uint b, ulong w, uint *r) {{\n{body}\n}}\n")
}

fn refusal(body: &str) -> String {
    emulate_preprocessed(&function(body)).unwrap_err().to_string()
}

fn warned(body: &str) -> Vec<String> {
    warnings_in_preprocessed(&function(body)).iter().map(Warning::to_string).collect()
}

#[test]
fn asm_is_found_in_macros_and_includes_but_not_in_dead_code() {
    let folder = tempfile::tempdir().unwrap();
    let header = "#define ADD(r, a) __asm__ __volatile__(\"add.u\" BITS \" %0, %0, %1;\" : \"+r\"(r) : \"r\"(a))\n";
    std::fs::write(folder.path().join("add.h"), header).unwrap();
    let source = r#"#include "add.h"
        void f(uint a) { // asm("in a comment")
            printf("asm(\"in a string\")");
        #ifdef __NV_CL_C_VERSION
            ADD(a, 1); ADD(a, 2);
        #else
            asm("v_add_u32 v0, v0, v0");
        #endif
        }"#;
    let options = format!("-cl-opt-disable -D 'BITS=\"32\"' -I {}", folder.path().display());
    let (text, count) = emulate(&named(source), &options, &device()).unwrap();
    assert_eq!(count, 2);
    assert!(!text.contains("__asm__") && text.contains("in a string"), "{text}");
}

#[test]
fn conditions_see_the_macros_of_opencl() {
    let holds = |condition: &str, options| {
        let source = format!("#if {condition}\nint yes;\n#endif\n");
        emulate(&source, options, &device()).unwrap().0.contains("yes")
    };
    assert!(holds("UINT_MAX == 4294967295 && LONG_MIN < INT_MIN && defined FLT_MAX && cl_khr_fp64", ""));
    assert!(holds("__OPENCL_C_VERSION__ == CL_VERSION_1_2 && __OPENCL_VERSION__ == 300", ""));
    assert!(holds("__OPENCL_C_VERSION__ == 200 && __FAST_RELAXED_MATH__", "-cl-std=CL2.0 -cl-fast-relaxed-math"));
    assert!(!holds("defined __x86_64__ || defined __linux__ || defined __FAST_RELAXED_MATH__", ""));
}

#[test]
fn a_preprocessor_error_names_the_users_line() {
    let error = emulate(&named("\n#include \"absent.h\"\n"), "", &device()).unwrap_err().to_string();
    assert!(error.contains("my.cl:2") && error.contains("absent.h"), "{error}");
}

#[test]
fn lines_stay_where_they_were() {
    let source = function("asm(\"mov.u32 %0, %1;\"\n: \"=r\"(r[a\n+ 1])\n: \"r\"(b));\nmarker;");
    let (text, _) = emulate_preprocessed(&source).unwrap();
    let line_of_marker = |text: &str| text.lines().position(|line| line == "marker;");
    assert_eq!(line_of_marker(&text), Some(6));
    assert_eq!(line_of_marker(&source), Some(6));
}

#[test]
fn our_own_ptx_is_in_the_subset_and_draws_no_warning() {
    let (source, options) = (kernels::source(), "-DCLARITH_FORCE_PTX");
    assert!(emulate(&source, options, &device()).unwrap().1 >= 10);
    assert_eq!(warnings(&source, options, &device()).unwrap(), []);
}

#[test]
fn a_refusal_names_the_line_of_its_instruction() {
    let message = refusal("asm(\"mov.u32 %0, 0;\"\n\"ld.global.u32 %0, [%1];\" : \"=r\"(a) : \"l\"(r));");
    assert_eq!(message, "my.cl:3: `ld.global.u32` is outside the subset of PTX that clarith emulates");
}

#[test]
fn bad_ptx_is_refused_by_name() {
    for (ptx, cause) in [
        ("add.f32 %0, %1, %1;", "`add.f32` is outside"),
        ("mad.hi.sat.s32 %0, %1, %1, %1;", "`mad.hi.sat.s32` is outside"),
        ("prmt.b32.f4e %0, %1, %1, %1;", "`prmt.b32.f4e` is outside"),
        ("mul.u32 %0, %1, %1;", "`mul.u32` is outside"),
        ("again: bra again;", "the label `again`"),
        ("mov.u32 %0, %%laneid;", "`%laneid`, and special registers"),
        ("{ .reg .u32 t; } mov.u32 %0, t;", "declares `t`"),
        (".reg .u32 t<2>; mov.u32 %0, t2;", "declares `t2`"),
        (".reg .f32 t;", "type `.f32`"),
        ("add.u32 %0, %1;", "takes 3 arguments, not 2"),
        ("add.u32 %0, %1, %3;", "`%3` is not among the statement's 3 operands"),
        ("add.u32 %0, %1, %2;", "`%2` is 64 bits wide, but must be 32 bits wide"),
        ("@%1 mov.u32 %0, 1;", "must be a predicate"),
        ("mov.u32 1, %1;", "needs a register"),
        ("mov.u32 %0, -%1;", "`- %1` is not a register"),
        ("mov.u32 %0, 8 >> 1;", "`8 >> 1` is not"),
        ("mov.b32 %0, 0f3F800000;", "`0f3F800000` is not"),
        ("mov.u32 %0, %1", "lacks its closing `;`"),
        ("{ mov.u32 %0, %1;", "not closed"),
        ("}", "closes no PTX scope"),
        ("addc.u32 %0, %1, 0;", "no `.cc` instruction sets one"),
        (&"{".repeat(300), "more than 256 deep"),
    ] {
        let message = refusal(&format!(r#"asm("{ptx}" : "=r"(a) : "r"(b), "l"(w));"#));
        assert!(message.starts_with("my.cl:2: ") && message.contains(cause), "{ptx}: {message}");
    }
}

#[test]
fn bad_statements_are_refused_by_name() {
    for (body, cause) in [
        (r#"asm("" : "=f"(a));"#, "the constraint `=f` is not emulated"),
        (r#"asm("" : "r"(a));"#, "needs either `=` or `+`"),
        (r#"asm("" : "=r"(a) : "1"(b));"#, "the constraint `1`"),
        (r#"asm("" : "=r"(a),);"#, "expected an operand"),
        (r#"asm(TEXT);"#, "not `TEXT`"),
        (r#"asm goto("" :::: out);"#, "`asm goto`"),
        (r#"} asm(".global .u32 x;"); void g() {"#, "outside a function"),
        (&format!(r#"asm("" :: {}"r"(a));"#, r#""r"(a),"#.repeat(1024)), "more than 1024 operands"),
        ("a = r[0);", "`)` has no partner"),
        (&"(".repeat(300), "more than 256 deep"),
    ] {
        let message = refusal(body);
        assert!(message.starts_with("my.cl:2: ") && message.contains(cause), "{body}: {message}");
    }
}

#[test]
fn an_early_output_needs_its_mark() {
    let chain = |constraint: &str| {
        let ptx = "add.cc.u32 %0, %2, 1; addc.u32 %1, %3, 0;";
        warned(&format!(r#"asm("{ptx}" : "{constraint}"(r[0]), "=r"(r[1]) : "r"(a), "r"(b));"#))
    };
    for unmarked in ["=r", "+r"] {
        let warnings = chain(unmarked);
        assert!(
            matches!(&warnings[..], [one] if one.starts_with("my.cl:2: output %0 is written before")),
            "{warnings:?}"
        );
    }
    assert!(chain("=&r").is_empty());
    assert!(warned(r#"asm("mov.u32 %0, %1; add.u32 %0, %0, %2;" : "=r"(a) : "r"(b), "n"(1));"#).is_empty());
}

#[test]
fn unused_operands_and_overwritten_inputs_are_named() {
    let unused = warned(r#"asm("add.u32 %1, %2, %2;" : "=r"(a), "=r"(b) : "r"(b), "r"(a));"#);
    assert_eq!(unused, ["my.cl:2: operands %0, %3 are never used"]);
    assert!(warned(r#"asm("not.b32 %0, %0;" :: "r"(a));"#)[0].contains("input %0 is overwritten"));
    assert!(warned(r#"asm volatile("" : "+r"(a) :: "memory");"#).is_empty());
}

#[test]
fn a_crossing_carry_is_reported_once_and_foreign_asm_is_passed_over() {
    let warnings = warned(
        r#"asm("mov.u32 %0, %%clock;" : "=r"(a) : "r"(b));
        asm("add.cc.u32 %0, %0, 1;" : "+r"(r[0]));
        asm("addc.cc.u32 %0, %0, 0;" : "+r"(r[1]));
        asm("addc.u32 %0, %0, 0;" : "+r"(r[2]));"#,
    );
    assert!(matches!(&warnings[..], [one] if one.starts_with("my.cl:4: the carry crosses")), "{warnings:?}");
}

/// Valid code that uses most of the syntax, with a space wherever it may be cut.
const SAMPLE: &str = r#"uint g ( void ) ; __attribute__ ( ( x ) ) uint g ( void ) { uint c ;
    asm volatile ( " addc.u32 %0 , 0 , ( 1 << %1 ) ; " : "=r" ( c ) : "n" ( 2 ) ) ; return c ; }
    kernel void k ( global uint2 * p ) { asm ( " { .reg .pred %%p , q ; .reg.b32 t < 2 > ; /* é */ \x20 \40 \n "
    " mov.b64 { t0 , _ } , %[w] ; setp.lt.and.u32 %%p | q , t0 , 0x1 , ! q ; @ ! q add.cc.u32 %0 , %2 , -1 ; } "
    : "=&r" ( ( * p ++ ) . x ) : [ w ] "l" ( g ( ) ) , "0" ( 1 ) : "memory" ) ; }"#;

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn damaged_code_is_rewritten_or_refused_at_a_line(
        changes in prop::collection::vec(any::<(prop::sample::Index, prop::sample::Index, u8, char)>(), 0..4),
    ) {
        let mut words = Vec::from_iter(SAMPLE.split(' ').map(String::from));
        for (place, other, kind, character) in &changes {
            let (place, other) = (place.index(words.len()), other.get(&words).clone());
            match kind % 4 {
                0 => words[place].clear(),
                1 => words[place] = other,
                2 => words[place] += &other,
                _ => words[place].push(*character),
            }
        }
        let text = words.join(" ");
        warnings_in_preprocessed(&text);
        match emulate_preprocessed(&text) {
            Ok((rewritten, _)) => prop_assert_eq!(rewritten.lines().count(), text.lines().count()),
            Err(error) => prop_assert!(!changes.is_empty() && error.to_string().starts_with("<source>:"), "{error}"),
        }
    }
}
