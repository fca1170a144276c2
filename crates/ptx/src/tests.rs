//! What needs no device. The command line's tests run the emulated instructions.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

/// A function whose `body` starts on line 2.
fn function(body: &str) -> String {
    format!("#line 1 \"my.cl\"\nvoid f(uint a, uint b, ulong w, uint *r) {{\n{body}\n}}\n")
}

fn refusal(body: &str) -> String {
    emulate(&function(body)).unwrap_err().to_string()
}

fn warned(body: &str) -> Vec<String> {
    warnings(&function(body), "f").iter().map(Warning::to_string).collect()
}

#[test]
fn functions_that_are_never_called_are_passed_over() {
    let source = r#"void odd(uint a) { asm("brev.b16 %0, %0;" : "+r"(a)); }
        void doubtful(uint a) { asm("mov.u32 %0, 1;" :: "r"(a)); }
        void middle(uint a) { CALLED(a); }
        kernel void k(uint a) { middle(a); }"#;
    let calling = |name| source.replace("CALLED", name);
    assert!(emulate(&calling("odd")).is_err());
    assert!(!emulate(&calling("doubtful")).unwrap().0.contains("asm"));
    assert_eq!([warnings(&calling("odd"), "k").len(), warnings(&calling("doubtful"), "k").len()], [0, 1]);
}

#[test]
fn lines_stay_where_they_were() {
    let source = function("asm(\"mov.u32 %0, %1;\"\n: \"=r\"(r[a\n+ 1])\n: \"r\"(b));\nmarker;");
    let (text, _) = emulate(&source).unwrap();
    let line_of_marker = |text: &str| text.lines().position(|line| line == "marker;");
    assert_eq!(line_of_marker(&text), Some(6));
    assert_eq!(line_of_marker(&source), Some(6));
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
fn a_mistake_in_many_statements_is_one_warning_with_their_places() {
    let statement = r#"asm("add.cc.u32 %0, %2, 1; addc.u32 %1, %3, 0;" : "=r"(r[0]), "=r"(r[1]) : "r"(a), "r"(b));"#;
    let warnings = warned(&format!("{statement}\n{statement} {statement}\n#line 7 \"other.h\"\n{statement}"));
    let start = "my.cl:2, 3 and other.h:7: an output is written before";
    assert!(matches!(&warnings[..], [one] if one.starts_with(start)), "{warnings:?}");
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
        warnings(&text, "f");
        match emulate(&text) {
            Ok((rewritten, _)) => prop_assert_eq!(rewritten.lines().count(), text.lines().count()),
            Err(error) => prop_assert!(!changes.is_empty() && error.to_string().starts_with("<source>:"), "{error}"),
        }
    }
}
