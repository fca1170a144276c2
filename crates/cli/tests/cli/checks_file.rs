//! Many checks in one file.

use crate::common::{Sandbox, column};

const SOURCE: &str = "uint add(uint a, uint b) { return a + b + FAULT; }\nuint less(uint a, uint b) { return a - b; }";

const CHECKS: &str = r#"# Sums.
files = ["../src/f.cl"]
type = "uint"
shape = ["scalar"]
count = 1e3
seed = 7
build_options = "-DFAULT=0"

[[check]]
name = "sum"
as = "add"
call = "r = add(a, b)"

[[check]]
name = "broken sum"
as = "add"
call = "r = add(a, b)"
Build-Options = "-DFAULT=1"
"#;

fn with_checks(checks: impl AsRef<[u8]>) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("src/f.cl", SOURCE);
    sandbox.write("tests/checks.toml", checks);
    sandbox
}

#[test]
fn checks_have_their_own_names_and_options_and_flags_override_them() {
    let saved_on_windows = format!("\u{feff}{}", CHECKS.replace('\n', "\r\n"));
    let sandbox = with_checks(saved_on_windows);
    let report = sandbox.json("check tests/checks.toml --repro bugs", 1);
    assert_eq!(column(&report, "id"), ["check@sum uint scalar", "check@broken sum uint scalar"]);
    assert_eq!((column(&report, "status"), &report["seed"]), (vec!["pass", "fail"], &7.into()));
    sandbox.run("run bugs").exits(1).says("1 failed");

    let report = sandbox.json("check tests/checks.toml --build-options -DFAULT=0 --count 50 --effort 0 --seed 8", 0);
    assert_eq!((&report["cases"][1]["tested"], &report["seed"]), (&50.into(), &8.into()));
    // Another option must not take away the file's own.
    sandbox.run("check tests/checks.toml --build-options -w --effort 0").exits(1).says("1 passed, 1 failed");
}

#[test]
fn a_saved_check_means_what_was_typed() {
    let sandbox = with_checks(CHECKS);
    let typed = "check src/f.cl --type uint --as 'a - b' --call 'r = less(a, b) /* \"x\" */' --shape loop --seed 7 --build-options -DFAULT=2";
    let report = sandbox.json(&format!("{typed} --save tests/checks.toml"), 0);
    sandbox.run(&format!("{typed} --save tests/checks.toml")).exits(0).says("has this check already");
    assert!(sandbox.read("tests/checks.toml").starts_with(CHECKS));
    let again = sandbox.json("check tests/checks.toml --filter 'sub uint'", 0);
    assert_eq!(
        (column(&again, "id"), &again["cases"][0]["tested"]),
        (column(&report, "id"), &report["cases"][0]["tested"])
    );

    sandbox.run(&format!("{typed} --save new/all.toml")).exits(0);
    sandbox.run(&format!("{typed} --count 9 --save new/all.toml")).exits(0);
    assert_eq!(column(&sandbox.json("check new/all.toml", 0), "name"), ["sub uint loop", "sub 2 uint loop"]);
    sandbox.run(&format!("{typed} --save src/f.cl")).exits(2).says(".toml");
}

#[test]
fn a_mistake_has_its_line_and_a_suggestion() {
    let rows = [
        ("modulos = 7", "checks.toml:19:1: unknown key `modulos`", "did you mean `modulus`?"),
        ("modulus = 'bn254.q'", "checks.toml:19:11: bad value for `modulus`", "did you mean"),
        ("limbs = 'u16'", "checks.toml:19:9: bad value for `limbs`", "u32, u64"),
        ("montgomery = 'yes'", "checks.toml:19:14:", "true or false"),
        ("seed = 1", "checks.toml:19:1:", "above the first"),
        ("files = 'none.cl'", "checks.toml:19:9:", "cannot read"),
        ("[[checks]]", "checks.toml:19:3: unknown table", "[[check]]"),
        ("[[check]]\nas = 'add'", "checks.toml:19:1:", "--call"),
        ("[[check]]\nname = 'sum'\nas = 'sub'\ncall = 'r = a'", "checks.toml:19:1:", "a `name` of its own"),
    ];
    for (lines, place, advice) in rows {
        with_checks(format!("{CHECKS}{lines}")).run("check tests/checks.toml").exits(2).says(place).says(advice);
    }
}

const TYPED: &str =
    "check src/f.cl --type uint --as sub --call 'r = less(a, b)' --shape scalar --count 10 --build-options -DFAULT=0";

#[test]
fn saving_keeps_every_byte_and_follows_the_files_encoding() {
    let windows = CHECKS.replace('\n', "\r\n");
    let latin1 = [b"# d\xe9j\xe0 vu\r\n", windows.as_bytes(), b"\r\n\r\n  "].concat();
    let utf16 = Vec::from_iter(format!("\u{feff}{windows}").encode_utf16().flat_map(u16::to_le_bytes));
    for before in [latin1, utf16] {
        let sandbox = with_checks(&before);
        sandbox.run(&format!("{TYPED} --save tests/checks.toml")).exits(0).says("saved");
        let after = std::fs::read(sandbox.path("tests/checks.toml")).unwrap();
        let count = |wanted: u8| after.iter().filter(|byte| **byte == wanted).count();
        assert!(after.starts_with(&before) && count(b'\r') == count(b'\n'), "{}", after.escape_ascii());
        sandbox.run("check tests/checks.toml --filter 'sub uint'").exits(0);
    }
}

#[test]
fn checks_that_are_saved_at_once_are_all_kept() {
    let sandbox = &with_checks("");
    std::thread::scope(|scope| {
        for number in 0..8 {
            scope.spawn(move || sandbox.run(&format!("{TYPED} --where 'a > {number}' --save new/all.toml")).exits(0));
        }
    });
    assert_eq!(sandbox.read("new/all.toml").matches("[[check]]").count(), 8);
}

#[test]
fn a_refused_check_is_not_saved() {
    let sandbox = with_checks(CHECKS);
    for typed in [format!("{TYPED} --filter nothing"), format!("{TYPED} -o src/f.cl"), TYPED.replace("less", "lesser")]
    {
        sandbox.run(&format!("{typed} --save tests/checks.toml")).exits(2);
        assert_eq!(sandbox.read("tests/checks.toml"), CHECKS, "{typed}");
    }
}

#[test]
fn a_new_file_of_checks_cannot_be_the_output_too() {
    let sandbox = Sandbox::new();
    sandbox.write("f.cl", "");
    sandbox
        .run("check f.cl --type int --as a --call 'r = a' --save new.toml --output new.toml")
        .exits(2)
        .says("an input");
    assert!(!sandbox.path("new.toml").exists());
}
