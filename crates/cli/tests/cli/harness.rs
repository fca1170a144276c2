//! The harness, which is the kernel around a user's call, must catch stray and missing stores
//! however the call is written.

use clarith_arith::operands::Random;
use serde_json::Value;

use crate::common::{Sandbox, cases, column, patterns};

const SOURCE: &str = "
uint add(uint *r, const uint *a, const uint *b) {
    ulong sum = 0;
    for (int i = 0; i < 8; i++, sum >>= 32) r[i] = sum += (ulong)a[i] + b[i];
    return sum;
}
void copy_but(uchar *r, const uchar *a, int size, int skipped) {
    for (int i = 0; i < size; i++) if (i != skipped) r[i] = a[i];
}
typedef struct { uint *a, *r; } view;
typedef struct { uint a[8]; } boxed;
constant uint c[1] = {0};
#define OF_VIEW(x) x.r
#define ADDRESS(x) (&x)
#define ADD_INTO(x) add(x, a, b)
";

fn with_source() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("f.cl", SOURCE);
    sandbox
}

#[track_caller]
fn scalar_case(sandbox: &Sandbox, flags: &str, code: i32) -> Value {
    cases(&sandbox.json(&format!("check f.cl --shape scalar --seed 1 --count 300 {flags}"), code))[0].clone()
}

#[test]
fn a_store_into_a_guard_is_caught_however_the_call_is_written() {
    // Each sets `r` to `a`, and then `p` to the start of `r`, whose size in words is the last field.
    let calls = [
        ("--type u256", "copy_but((uchar *)r, (uchar *)a, 32, -1); uint *p = r", 8),
        ("--type u256", "view x = {.a = a, .r = r}; *(boxed *)x.r = *(boxed *)x.a; uint *p = x.r", 8),
        ("--type u256", "view x = {a, r}; *(boxed *)r = *(boxed *)a; uint *p = OF_VIEW(x)", 8),
        ("--type u256", "{ uint *k = a, *a = k; *(boxed *)r = *(boxed *)a; } uint *p = r", 8),
        ("--type uint", "r = a; uint *p = ADDRESS(r)", 1),
        ("--type float", "r = a; uint *p = (uint *)&r", 1),
        ("--type uint --vector 4", "r = a; uint *p = (uint *)&r", 4),
    ];
    let (sandbox, mut random) = (with_source(), Random::new(1, "guards"));
    for (flags, call, words) in calls {
        scalar_case(&sandbox, &format!("--as a {flags} --call '{call}'"), 0);
        let (distance, is_after) = (random.between(0, 15), random.one_in(2));
        let (place, name) = match is_after {
            true => (words + distance, "wrote past the end of r"),
            false => (-1 - distance, "wrote before the start of r"),
        };
        let store = random.pick(&["= 0", "= 0xa5a5a5a5", "|= 16", "&= ~16"]);
        let failure = scalar_case(&sandbox, &format!("--as a {flags} --call '{call}; p[{place}] {store}'"), 1);
        assert_eq!(patterns(&failure), [name], "{call}");
    }
}

#[test]
fn operands_and_the_carry_have_guards_too() {
    let sandbox = with_source();
    let table = [
        ("--as add --call 'add(r, a, b); ((uint *)b)[-1] = 0'", "wrote before the start of b"),
        ("--as neg --type char --call 'r = -a; (&a)[1] = 0'", "wrote past the end of a"),
        ("--as add --call '*(ulong *)&carry = add(r, a, b)'", "wrote past the end of carry"),
    ];
    for (flags, pattern) in table {
        assert_eq!(patterns(&scalar_case(&sandbox, flags, 1)), [pattern]);
    }
}

#[test]
fn a_verdict_does_not_depend_on_the_names_in_the_call() {
    let sandbox = with_source();
    let calls = [
        "add(r, *&a, b); r[0] += sizeof(a) - 32 + (size_t)b % 64",
        "add(r, a, b); r[0] += c[0]",
        "add(((boxed *)r)->a, a, b)",
        "ADD_INTO(r)",
        "uint *m = a, *s = b, *d = r; add(d, m, s)",
        "struct { uint *r, *a, *b; } x = {r, a, b}; add(x.r, x.a, x.b)",
    ];
    for call in calls {
        scalar_case(&sandbox, &format!("--as add --call '{call}'"), 0);
        scalar_case(&sandbox, &format!("--as sub --call '{call}'"), 1);
    }
    scalar_case(&sandbox, "--as 'b + c' --call 'add(a, b, c); for (int i = 0; i < 8; i++) r[i] = a[i]'", 0);
    let clash = scalar_case(&sandbox, "--as add --call 'view x; x.a = r; ADD_INTO(x.a)'", 2);
    assert!(clash["message"].to_string().contains("only without guards"), "{clash}");
}

#[test]
fn any_byte_of_a_result_that_is_left_unwritten_is_caught() {
    let (sandbox, mut random) = (with_source(), Random::new(1, "unwritten"));
    let table = [("uchar", "&", 1), ("double", "&", 8), ("uint --vector 2", "&", 8), ("u256 --limbs u64", "", 32)];
    for (ty, address, size) in table {
        let call = |skipped: &str| format!("copy_but((uchar *){address}r, (uchar *){address}a, {size}, {skipped})");
        scalar_case(&sandbox, &format!("--as a --type {ty} --call '{}'", call("-1")), 0);
        let skipped = random.below(size).to_string();
        let failure = scalar_case(&sandbox, &format!("--as a --type {ty} --call '{}'", call(&skipped)), 1);
        assert_eq!(patterns(&failure), ["part of the result is not written"]);
    }
}

#[test]
fn a_function_that_is_as_narrow_as_its_modulus_is_told_its_type() {
    let flags = "--as a --modulus 2^130-5 --limbs u64 --call 'copy_but((uchar *)r, (uchar *)a, 24, -1)'";
    let failure = scalar_case(&with_source(), flags, 1);
    assert!(failure.to_string().contains("pass --type u192."), "{failure}");
    scalar_case(&with_source(), &format!("{flags} --type u192"), 0);
}

#[test]
fn a_result_is_not_right_by_what_it_started_as() {
    let sandbox = with_source();
    let table = [
        "--type uchar --as a --call 'if (a != 0xa5) r = a'",
        "--type uchar --as a --call 'if (a != 0x5a) r = a'",
        "--type uchar --as 'a < b' --call 'if (a >= b) r = 0'",
        "--as add --call 'if (add(r, a, b)) carry = 1'",
        "--as add --call 'if (!add(r, a, b)) carry = 0'",
        "--type uint --as 'r = a; s = a & 1' --call 'r = a; if (a & 1) s = 1'",
    ];
    for (number, flags) in table.into_iter().enumerate() {
        let failure = scalar_case(&sandbox, &format!("{flags} --repro bugs{number}"), 1);
        assert_eq!(patterns(&failure), ["part of the result is not written"], "{flags}");
        sandbox.run(&format!("run bugs{number}")).exits(1);
    }
}

#[test]
fn a_function_that_adds_into_its_result_passes_only_where_that_is_said() {
    let sandbox = with_source();
    let check = "check f.cl --as add --count 100 --call 'add(r, r, a); add(r, r, b)' --shape";
    sandbox.run(&format!("{check} scalar")).exits(1).says("pass --zeroed");
    sandbox.run(&format!("{check} scalar,loop --zeroed")).exits(0);
    assert_eq!(column(&sandbox.json(&format!("{check} dirty"), 1), "name"), ["add u256 scalar"]);
}

#[test]
fn a_pass_says_whether_the_function_is_safe_in_place() {
    let sandbox = with_source();
    let check =
        |call: &str, shapes: &str| sandbox.run(&format!("check f.cl --as add -n 100 --call '{call}' --shape {shapes}"));
    check("add(r, a, b)", "scalar").exits(0).says("(scalar); safe in place");
    let clears_first = "*(boxed *)r = *(boxed *)a; add(r, r, b)";
    check(clears_first, "scalar").exits(0).says("not safe in place");
    check(clears_first, "aliased").exits(1);
}
