use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

fn warned(body: &str) -> Vec<String> {
    warnings(&format!("# 1 \"my.cl\"\nvoid f(uint a, uint b, ulong w, uint *r) {{\n{body}\n}}\n"), "f")
}

#[test]
fn only_functions_that_are_called_count_even_in_a_class() {
    let source = r#"namespace n { template <int N = 1> struct __attribute__((aligned(4))) s {
            s(int x) : v(x) {}
            void sound(int a) { asm("not.b32 %0, %0;" : "+r"(a)); }
            void doubtful(int a) const { asm("mov.u32 %0, 1;" :: "r"(a)); }
        }; }
        extern "C" { void k(int a) { n::s<>(1).CALLED(a); } }"#;
    let count = |name| warnings(&source.replace("CALLED", name), "k").len();
    assert_eq!([count("sound"), count("doubtful")], [0, 1]);
    assert!(!is_reached(source, "k"));
}

#[test]
fn a_store_and_a_barrier_write_no_operand() {
    assert!(
        warned(r#"asm("L: st.shared::cta.v2.u32 [%0], {%1, %1}; bar.warp.sync %1;" :: "r"(a), "r"(b));"#).is_empty()
    );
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
    let warnings = warned(&format!("{statement}\n{statement} {statement}\n# 7 \"other.h\"\n{statement}"));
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
        r#"asm("v_mov_b32 %0, 1" : "=v"(a) : "v"(b));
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
    fn damaged_code_is_read_without_a_panic(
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
        prop_assert!(is_reached(&text, "k") || !changes.is_empty());
        prop_assert!(warnings(&text, "k").iter().all(|it| it.starts_with("<source>:")));
    }
}
