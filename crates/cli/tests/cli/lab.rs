//! The lab, on a real device, as a user drives it.

use std::fs;

use crate::common::{Sandbox, column};
use crate::terminal::{CTRL_C, ENTER, Terminal, UP};
use num_bigint::BigUint;
use rustix::process::Signal;

const CTRL_S: &str = "\x13";
const CTRL_T: &str = "\x14";
const CTRL_U: &str = "\x15";

/// One case, which passes if the kernel adds 1.
fn suite(name: &str, body: &str) -> String {
    format!(
        "/*!\n[config]\n[test]\nname: {name}\nkernel_name: k\narg_in: 1 int 41\narg_out: 0 buffer int[1] 42\n!*/\n\
         kernel void k(global int *r, int a) {{ {body} }}\n"
    )
}

fn contains(bytes: &[u8], text: &str) -> bool {
    bytes.windows(text.len()).any(|window| window == text.as_bytes())
}

#[test]
fn a_newcomer_finds_a_fault_saves_it_and_multiplies_two_big_numbers() {
    let sandbox = Sandbox::new();
    let mut lab = Terminal::open(&sandbox, &[]);
    lab.shows("demo-faults").press("1").shows("1 chosen").press(" ").shows("no device chosen");
    lab.press(ENTER).shows("1 chosen").press("2 r").shows("5 passed, 15 failed in");
    lab.press("/floored\r");

    lab.press("n").shows("expected -2, actual 1").press(ENTER).shows("floored division");
    lab.shows("-128 = (-42) * 3 + (-2)").shows("-128 = (-43) * 3 + 1").shows("m explores");
    lab.press("m").shows("a = -128, b = 3  ✗ wrong").escape_to("Diagnosis");
    lab.press("s").shows("Saved 1 reproducer");
    assert_eq!(column(&sandbox.json("run clarith-repro", 1), "status"), ["fail"]);
    lab.press("y").shows("Copied");
    assert!(contains(&lab.bytes, "\x1b]52;c;ZGVtby1mYXVsdHNA"), "the base64 of `demo-faults@`");
    lab.press("x").shows("mod(-128, 3)").shows("dev agrees");

    let [a, b] = [3_u8, 7].map(|base| BigUint::from(base).modpow(&1000_u32.into(), &(BigUint::from(1_u8) << 256)));
    let limbs = (&a * &b).to_u32_digits();
    let product = Vec::from_iter(limbs[..8].iter().rev().map(|limb| format!("{limb:08x}"))).join("_");
    lab.press(CTRL_U).press(&CTRL_T.repeat(11)).shows("Expression · u256").paste(&format!("{a:#x} * {b}"));
    lab.shows(&format!("host {product}")).shows(&format!("dev  {product}")).shows("dev agrees");
    lab.press("\x1bq").exits(0);
}

#[test]
fn a_newcomer_sees_where_a_tanh_goes_wrong_and_why_a_point_addition_fails() {
    let sandbox = Sandbox::new();
    let mut lab = Terminal::open(&sandbox, &[]);
    lab.shows("demo-faults").press("/demo tanh\rr").shows("1 failed in").press("3").shows("cancellation");
    lab.press("a")
        .shows("samples here")
        .press("f")
        .shows("gave NaN, for 1.0")
        .press("-")
        .press("-")
        .shows("-inf to inf");
    lab.escape_to("cancellation").press("2/").press(CTRL_U).press("demo point\rr").shows("Failures (2)");
    lab.press("3n").shows("no doubling case").shows("expected 2G").press("q").exits(0);
}

#[test]
fn fuzzing_shows_where_a_program_parts_from_the_host_and_saves_it() {
    let sandbox = Sandbox::new();
    let mut lab = Terminal::open(&sandbox, &["--build-options", "-D_cl_popcount=_cl_clz"]);
    lab.shows("· portable")
        .press("F\r")
        .shows(" a second · ")
        .shows("s left")
        .shows("✗ PoCL")
        .escape_to("when stopped");
    lab.press("3").shows("they part here").press("s").shows("Saved 1 reproducer").press("q").exits(0);
    assert_eq!(column(&sandbox.json("run clarith-repro", 1), "status"), ["fail"]);
}

#[test]
fn a_file_of_checks_keeps_its_results_and_follows_its_source() {
    let sandbox = Sandbox::new();
    sandbox.write("mine.cl", "uchar average(uchar a, uchar b) { return (uchar)(a + b) / 2; }\n");
    let defaults = "files = ['mine.cl']\nas = 'hadd'\ntype = 'uchar'\ncall = 'r = average(a, b)'\n";
    sandbox.write("checks.toml", format!("{defaults}[[check]]\nshape = 'scalar'\n[[check]]\nshape = 'loop'\n"));
    let mut lab = Terminal::open(&sandbox, &["checks.toml"]);
    lab.shows("Your checks").press("r").shows("0 passed, 2 failed in");
    lab.press("O").shows("Options").press("\r3").shows("Failures · 2");
    sandbox.write("mine.cl", "uchar average(uchar a, uchar b) { return (a + b) / 2; }\n");
    lab.shows("2 passed in");

    // Neither a mistake in the list nor a missing source makes the lab lose sight of them.
    let list = sandbox.read("checks.toml");
    sandbox.write("checks.toml", format!("{list}bad = ["));
    lab.shows("checks.toml:");
    sandbox.write("checks.toml", list);
    lab.shows("2 passed in");
    fs::remove_file(sandbox.path("mine.cl")).unwrap();
    lab.shows("cannot read");
    sandbox.write("mine.cl", "uchar average(uchar a, uchar b) { return a; }\n");
    lab.shows("0 passed, 2 failed in").press("q").exits(0);
}

#[test]
fn two_files_of_checks_stay_open_though_their_checks_share_a_name() {
    let sandbox = Sandbox::new();
    for (name, body) in [("right", "(a + b) / 2"), ("wrong", "a")] {
        sandbox.write(&format!("{name}.cl"), format!("uchar f(uchar a, uchar b) {{ return {body}; }}\n"));
        let keys = "as = 'hadd'\ntype = 'uchar'\ncall = 'r = f(a, b)'\nshape = 'scalar'\n";
        sandbox.write(&format!("{name}.toml"), format!("[[check]]\nfiles = ['{name}.cl']\n{keys}"));
    }
    let mut lab = Terminal::open(&sandbox, &["right.toml"]);
    lab.shows("Your checks").press("r").shows("1 passed in").press("owrong.t\t\r").shows("hadd (wrong.toml) uchar");
    lab.shows("✓ 1").press("r").shows("1 passed, 1 failed in").press("d");
    lab.until("no wrong.toml", |screen| !screen.contains("wrong.toml"))
        .press("r")
        .shows("1 passed in")
        .press("q")
        .exits(0);
}

#[test]
fn the_calculator_asks_the_simulator_in_both_languages() {
    let sandbox = Sandbox::new();
    let mut lab = Terminal::open(&sandbox, &["--device", "sim"]);
    lab.shows("PTX simulator")
        .press("4\x07float\r")
        .paste("to_e4m3(300)")
        .shows("dev1 agrees")
        .shows("dev2 was not asked");
    lab.press(CTRL_U)
        .press("\x07bf16\r")
        .paste("1.5 * 3")
        .shows("= 4.5")
        .shows("dev2 agrees")
        .shows("dev1 was not asked");
    lab.press("\x18").shows("mul(").shows("dev2 agrees").press(CTRL_C).exits(0);
}

#[test]
fn a_saved_file_runs_again_and_a_broken_one_shows_its_error() {
    let sandbox = Sandbox::new();
    sandbox.write("my suite.cl", suite("adds one", "*r = a + 2;"));
    let mut lab = Terminal::open(&sandbox, &["my suite.cl"]);
    lab.shows("clarith").press("r").shows("0 passed, 1 failed in");
    sandbox.write("my suite.cl", suite("adds one", "*r = a + 1;").replace("kernel_name", "kernal_name"));
    lab.shows("my suite.cl:5:1");
    sandbox.write("my suite.cl", suite("adds one", "*r = a + ;"));
    lab.press("3").shows("did not build").shows("Build log");
    sandbox.write("my suite.cl", suite("adds one", "*r = a + 1;"));
    lab.shows("1 passed in").shows("Nothing failed").press("q").exits(0);
}

#[test]
fn the_editor_gets_the_terminal_and_its_change_is_run() {
    let sandbox = Sandbox::new().with("EDITOR", "sh editor.sh");
    sandbox.write("editor.sh", r#"echo "Add what?"; read n; sed "s/a + 2/a + $n/" "$1" > new; mv new "$1""#);
    sandbox.write("mine.cl", suite("adds one", "*r = a + 2;"));
    let mut lab = Terminal::open(&sandbox, &["mine.cl"]);
    lab.shows("clarith")
        .press("r")
        .shows("1 failed in")
        .press("3")
        .shows("mine@adds one")
        .press("e")
        .shows("Add what?");
    lab.press("1\r").shows("1 passed in").shows("5 Benchmarks").press("q").exits(0);
}

#[test]
fn a_kernel_that_never_returns_holds_up_nothing() {
    let sandbox = Sandbox::new();
    sandbox.write("hang.cl", suite("hangs", "for (;;) *(volatile global int *)r = a;"));
    let mut lab = Terminal::open(&sandbox, &["hang.cl", "--timeout", "1000"]);
    lab.shows("clarith").press("r").shows("○ 1").press("4").paste("6 * 7").shows("dev agrees").escape_to("Esc cancel");
    lab.escape_to("when stopped").press("r").shows("Esc cancel").press(CTRL_C).exits(0);
}

#[test]
fn a_check_is_set_up_in_the_lab_and_follows_its_header() {
    let sandbox = Sandbox::new();
    sandbox.write("mine.cl", "#include \"average.h\"\n");
    sandbox.write("average.h", "uchar average(uchar a, uchar b) { return (uchar)(a + b) / 2; }\n");
    let mut lab = Terminal::open(&sandbox, &[]);
    lab.shows("clarith").press("cmine.cl\thadd\tr = average(a, b)\tuchar\r").shows("failed in");
    lab.press("3")
        .shows("hadd(a, b) on uchar")
        .shows("m explores")
        .press(ENTER)
        .shows("return (uchar)(a + b) / 2;")
        .escape_to("m explores");
    sandbox.write("average.h", "uchar average(uchar a, uchar b) { return (a + b) / 2; }\n");
    lab.shows("✓ Nothing failed").press("q").exits(0);
}

#[test]
fn a_check_follows_its_operands_and_a_header_that_only_its_options_find() {
    let sandbox = Sandbox::new();
    sandbox.write("mine.cl", "#define HEADER <sum.h>\n#include HEADER\n");
    sandbox.write("far/sum.h", "uint sum(uint a, uint b) { return a == 0x12345679 ? 0 : a + b; }\n");
    sandbox.write("operands.txt", "a=1 b=2\n");
    let check =
        "[[check]]\nfiles = ['mine.cl']\ntype = 'uint'\nas = 'add'\ncall = 'r = sum(a, b)'\nshape = ['scalar']\n";
    sandbox.write("c.toml", format!("{check}effort = 0\noperands = 'operands.txt'\nbuild-options = '-I far'\n"));
    let mut lab = Terminal::open(&sandbox, &["c.toml"]);
    lab.shows("Your checks").press("r").shows("1 passed in");
    sandbox.write("operands.txt", "a=0x12345679 b=2\n");
    lab.shows("1 failed in");
    sandbox.write("far/sum.h", "uint sum(uint a, uint b) { return a + b; }\n");
    lab.shows("1 passed in");

    // Its folder goes, and comes back with a link in the header's place.
    fs::remove_dir_all(sandbox.path("far")).unwrap();
    lab.shows("1 failed in");
    for (name, body, news) in [("right.h", "a + b", "1 passed in"), ("wrong.h", "a | b", "1 failed in")] {
        let header =
            sandbox.write(&format!("far/versions/{name}"), format!("uint sum(uint a, uint b) {{ return {body}; }}\n"));
        std::os::unix::fs::symlink(header, sandbox.path("link")).unwrap();
        fs::rename(sandbox.path("link"), sandbox.path("far/sum.h")).unwrap();
        lab.shows(news);
    }
    lab.press("q").exits(0);
}

#[test]
fn a_suite_follows_its_arrays_even_while_one_is_unreadable() {
    let sandbox = Sandbox::new();
    let save = |value: u8| {
        let header = "{'descr': '|u1', 'fortran_order': False, 'shape': (1,)}\n";
        sandbox
            .write("r.npy", [b"\x93NUMPY\x01\x00", &[header.len() as u8, 0][..], header.as_bytes(), &[value]].concat());
    };
    let description = "/*!\n[config]\n[test]\nkernel_name: k\narg_out: 0 buffer uchar[1] file r.npy\n!*/";
    sandbox.write("k.cl", format!("{description}\nkernel void k(global uchar *r) {{ *r = 7; }}\n"));
    let mut lab = Terminal::open(&sandbox, &["k.cl"]);
    lab.shows("k.cl  ✗");
    save(7);
    lab.shows("1 passed in");
    save(8);
    lab.shows("1 failed in").press("q").exits(0);
}

#[test]
fn a_report_that_the_lab_writes_opens_without_a_device() {
    let sandbox = Sandbox::new();
    sandbox.write("mine.cl", suite("adds one", "*r = a + 2;"));
    let mut lab = Terminal::open(&sandbox, &[]);
    lab.shows("clarith").press("omine.cl\r").shows("Your files").press("r").shows("1 failed in");
    lab.press("w\r").shows("Wrote clarith-report.json").press("q").exits(0);

    fs::remove_file(sandbox.path("mine.cl")).unwrap();
    let sandbox = sandbox.without_drivers();
    let mut lab = Terminal::open(&sandbox, &["clarith-report.json"]);
    lab.shows("1 failed in clarith-report.json").press("3").shows("mine@adds one").shows("43  0x0000002b");
    lab.press("q").exits(0);
}

#[test]
fn the_lab_asks_before_it_replaces_a_report_and_spares_a_users_baseline() {
    let sandbox = Sandbox::new();
    sandbox.write("mine.cl", suite("adds one", "*r = a + 2;"));
    sandbox.run("run mine.cl --format json --output clarith-report.json").exits(1);
    sandbox.write("fails.txt", "# Kept by hand.\nother@case,Fail\n");
    let files = || ["clarith-report.json", "fails.txt"].map(|name| sandbox.read(name));
    let before = files();

    let mut lab = Terminal::open(&sandbox, &[]);
    lab.shows("clarith").press("omine.cl\r").shows("Your files").press("r").shows("1 failed in");
    lab.press("w\r").shows("That file exists").press(ENTER);
    lab.press("w\tfails.txt\r").shows("it is not a baseline");
    assert_eq!(files(), before);
    lab.press("w\r").shows("That file exists").press("y\r").shows("Wrote clarith-report.json").press("q").exits(0);
    assert_ne!(files()[0], before[0]);
}

#[test]
fn expressions_become_cases_that_pass() {
    let sandbox = Sandbox::new();
    let mut lab = Terminal::open(&sandbox, &[]);
    lab.shows("clarith").press("4");
    // Ctrl-T leads from u256 to char, and nine more to float.
    let expressions = [
        (0, "mulmod(2^200 + 1, 3, secp256k1.p) + cmp(1, 2)"),
        (0, "mul_wide(p256.p, p256.n)"),
        (1, "abs(-128) % clarith_hadd(3, 8)"),
        (9, "fma(0x1p-100, 1e-3, -0.0)"),
    ];
    for (steps, expression) in expressions {
        lab.press(CTRL_U).press(&CTRL_T.repeat(steps)).paste(expression).press(CTRL_S).shows("Append to a suite");
        lab.press(ENTER).shows("Added the case to calculator.cl");
    }
    lab.press(CTRL_C).exits(0);
    assert_eq!(column(&sandbox.json("run calculator.cl", 0), "status"), ["pass"; 4]);
}

#[test]
fn without_opencl_it_advises_and_calculates_on_the_host_and_remembers() {
    let sandbox = Sandbox::new().without_drivers();
    let mut lab = Terminal::open(&sandbox, &[]);
    lab.shows("no OpenCL device").press("r").shows("no OpenCL device to run on").press("1").shows("pocl-opencl-icd");
    lab.press("42^64 + 1").shows("18_446_744_073_709_551_617").shows("Host only").press(ENTER).press(CTRL_C).exits(0);

    let mut lab = Terminal::open(&sandbox, &[]);
    lab.resize(130, 30).shows("clarith").press("4").shows("2^64 + 1").press(UP).shows("18_446_744_073_709_551_617");
    lab.press(CTRL_C).exits(0);
}

#[test]
fn a_benchmark_draws_verified_bars() {
    let sandbox = Sandbox::new();
    let mut lab = Terminal::open(&sandbox, &["--backend", "portable"]);
    lab.shows("· portable").press("5r").shows("add, chained").shows("% of peak").press(CTRL_C).exits(0);
}

#[test]
fn signals_hand_the_terminal_back() {
    let sandbox = Sandbox::new();
    for signal in [Signal::TERM, Signal::HUP, Signal::INT] {
        Terminal::open(&sandbox, &[]).shows("demo-faults").signal(signal).exits(128 + signal.as_raw() as u32);
    }
}

#[test]
fn the_mouse_and_colour_can_be_switched_off() {
    let sandbox = Sandbox::new();
    let mut lab = Terminal::open(&sandbox, &[]);
    assert!(lab.shows("demo-faults").has_the_mouse() && contains(&lab.bytes, "38;5;"));
    assert!(!lab.press("M").shows("The terminal has the mouse").has_the_mouse());

    let mut lab = Terminal::open(&sandbox.with("NO_COLOR", "1"), &["--no-mouse"]);
    assert!(!lab.shows("demo-faults").has_the_mouse() && !contains(&lab.bytes, "38;5;"));
}

#[test]
fn escape_sequences_in_names_sources_and_output_stay_text() {
    let (sandbox, evil) = (Sandbox::new(), "\x1b]0;owned\x07");
    sandbox.write(&format!("{evil}.cl"), suite(evil, &format!(r#"printf("\033]0;owned\a\n"); /* {evil} */"#)));
    let mut lab = Terminal::open(&sandbox, &["."]);
    lab.resize(160, 50).shows("clarith").press("r").shows("1 failed in").press("n3").shows("Printed by the driver");
    lab.shows("/* \\u{1b}]0;owned\\u{7} */").press("q").exits(0);
    assert!(!contains(&lab.bytes, "\x1b]0") && !lab.bytes.contains(&0x07));
}
