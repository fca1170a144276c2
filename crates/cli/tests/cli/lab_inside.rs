//! What a user comes to the lab for: a fault inside their own code, found and mended with the screen alone.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use crate::common::Sandbox;
use crate::terminal::{ENTER, Terminal};

const RIGHT: &str = "\x1b[C";

const ADDITION: &str = "#pragma once
#include <cstdint>

__device__ void big_add(uint32_t *r, const uint32_t *a, const uint32_t *b) {
    uint32_t carry = 0;
    for (int i = 0; i < 8; i++) {
        uint32_t sum = a[i] + b[i];
        uint32_t wrapped = sum < a[i];
        r[i] = sum + carry;
        carry = wrapped;
    }
}
";

const GELU: &str = "__device__ float gelu(float x) {
    float t = tanhf(0.7978845608f * x * (1.0f + 0.044715f * x * x));
    return 0.5f * x * (1.0f + t);
}
";

const REDUCTION: &str = "/*!
[config]
[test]
name: sums
kernel_name: block_sums
global_size: 256 0 0
local_size: 64 0 0
arg_out: 0 buffer int[4] repeat 64
arg_in: 1 buffer int[256] repeat 1
!*/
__global__ void block_sums(int *sums, const int *terms) {
    __shared__ int parts[64];
    parts[threadIdx.x] = terms[blockIdx.x * 64 + threadIdx.x];
    __syncthreads();
    for (int step = 32; step > 0; step /= 2) {
        if (threadIdx.x < step) parts[threadIdx.x] += parts[threadIdx.x + step];
    }
    if (threadIdx.x == 0) sums[blockIdx.x] = parts[0];
}
";

/// Its editor applies the user's line of `sed` to the line that it was opened at, and to no other.
fn with_editor() -> Sandbox {
    let sandbox = Sandbox::new().with("EDITOR", "./vi");
    let script = r#"#!/bin/sh
echo "At $1:"
read -r change
sed -i "${1#+}$change" "$2"
# A prompt that stayed on the screen would be taken for the next one, before the lab has let go of the keyboard.
printf '\033[2J'
"#;
    let editor = sandbox.write("vi", script);
    fs::set_permissions(editor, fs::Permissions::from_mode(0o755)).unwrap();
    sandbox
}

#[test]
fn a_dropped_carry_in_a_cuda_header_is_found_and_mended_in_the_lab() {
    let sandbox = with_editor();
    sandbox.write("big.cuh", ADDITION);
    let mut lab = Terminal::open(&sandbox, &["--device", "sim"]);
    lab.shows("c checks your function").press("cb\t\tadd\t\t").shows("big.cuh").shows("big_add(r, a, b)").press(ENTER);
    lab.shows("5 failed in")
        .shows(": PTX simulator")
        .shows("v source")
        .press("v")
        .shows("Line 9 ")
        .shows("addition at big.cuh:9 wraps")
        .shows("◀ carry");
    lab.press(RIGHT).shows("Line 10 ").shows("copies 0").press("p").shows("mov.").press("p");

    // A slip of the hand is shown at its line, in the same view.
    lab.press("e")
        .shows("At +10:")
        .press("s/wrapped/wrapped | (r[i] < sun)/\r")
        .shows("identifier \"sun\" is undefined")
        .shows("Line 10 ");
    lab.shows("5 failed in").press("e").shows("At +10:").press("s/sun/sum/\r").shows("5 passed in");
    lab.shows("This case passes").shows("wrapped | (r[i] < sum)").shows("● reached").press("q").exits(0);
}

#[test]
fn an_error_in_an_included_header_opens_that_header() {
    let sandbox = Sandbox::new();
    sandbox.write("big.cuh", "#include \"limbs/add.cuh\"\n");
    sandbox.write("limbs/add.cuh", ADDITION.replace("sum + carry", "sun + carry"));
    let mut lab = Terminal::open(&sandbox, &["--device", "sim"]);
    lab.shows("c checks your function").press("cbig.cuh\tadd\tbig_add(r, a, b)\r").shows("failed in").shows("v source");
    lab.press("v").shows("Line 9 ").shows("r[i] = sun + carry;").press("q").exits(0);
}

#[test]
fn an_activation_shows_where_it_loses_accuracy_and_why_also_from_its_report() {
    let sandbox = Sandbox::new();
    sandbox.write("gelu.cuh", GELU);
    let mut lab = Terminal::open(&sandbox, &["--device", "sim"]);
    lab.shows("c checks your function")
        .press("cg\t\t")
        .paste("0.5 * a * (1 + tanh(sqrt(2 / pi) * (a + 0.044715 * a * a * a)))");
    lab.press("\t\t\r").shows("say what error is allowed").shows("ulps").press("16\r").shows("3 failed in");

    // The wrong results, from -10.7 to -2, fill most of the chart, and its worst error is the check's.
    let is_charted = |screen: &str| {
        let wrong_columns = screen.lines().map(|line| line.matches(['━', '┯']).count()).max();
        wrong_columns > Some(40)
            && screen.contains("-10 ")
            && screen.contains("x linear")
            && screen.matches(": 1.7e7 ulps (bound 16)").count() == 3
    };
    lab.press("a").until("the failing range", is_charted).press("/0 to 4\r").shows("0 to 4 ·").shows("samples here");
    lab.until("no wrong result", |screen| !screen.contains('×') && screen.contains('•')).escape_to("v source");
    lab.press("v").shows("Line 3 ").shows("✗ cancellation").shows("◀ relative error");
    lab.press("w\r").shows("Wrote clarith-report.json").press("q").exits(0);

    fs::remove_file(sandbox.path("gelu.cuh")).unwrap();
    let sandbox = sandbox.without_drivers();
    let mut lab = Terminal::open(&sandbox, &["clarith-report.json"]);
    lab.shows("3 failed in clarith-report.json")
        .press("3/scalar\r\r")
        .shows("return 0.5f * x * (1.0f + t);")
        .shows("◀ relative error");
    lab.press("a").until("the failing range", is_charted).press("q").exits(0);
}

#[test]
fn the_race_in_a_reduction_shows_both_its_sides_and_any_thread() {
    let sandbox = with_editor();
    sandbox.write("sums.cu", REDUCTION);
    let mut lab = Terminal::open(&sandbox, &["sums.cu", "--device", "sim"]);
    lab.shows("r runs your files")
        .press("r")
        .shows("1 failed in")
        .press("n")
        .press(ENTER)
        .shows("✗ race")
        .shows("Line 16 ");
    lab.shows("thread 0 of block 0, line 16: parts[16] is 2").shows("thread 16 of block 0, line 16: parts[16] ← 2");
    lab.press("x").shows("· thread 16 of block 0 ─").press("t64\r").shows("the launch has 4 blocks of 64 threads");
    lab.press("\x155\t\x152\r").shows("· thread 5 of block 2 ─").shows("terms[133] is 1");
    lab.press("n").shows("Line 16 ").press("e").shows("At +16:").press("s/$/ __syncthreads();/\r");
    lab.shows("This case passes").shows("1 passed in").press("q").exits(0);
}

#[test]
fn a_harder_search_reaches_a_goal_that_the_check_missed() {
    let sandbox = Sandbox::new();
    let hash = "uint h = (a ^ b >> 7) * 0x9e3779b1;\nh = (h ^ h >> 15) * 0x85ebca6b;\nh = (h ^ h >> 13) * 0xc2b2ae35;";
    sandbox.write(
        "mean.cl",
        format!(
            "uint mean(uint a, uint b) {{\n{hash}\nif ((h ^ h >> 16) >> 18 == 1234) return 0;\nreturn hadd(a, b);\n}}\n"
        ),
    );
    let keys =
        "files = ['mean.cl']\nas = 'hadd'\ntype = 'uint'\ncall = 'r = mean(a, b)'\nshape = 'scalar'\ncount = 100\n";
    sandbox.write("checks.toml", format!("seed = 2\n[[check]]\n{keys}"));
    let mut lab = Terminal::open(&sandbox, &["checks.toml"]);
    lab.shows("Your checks").press("r").shows("1 passed in");
    lab.press("v").shows("Line 5 ").shows("○ comparison finds equal");
    lab.press("+").shows("Every goal of line 5 is now reached").shows("1 failed in").press("q").exits(0);
}

#[test]
fn a_kernel_without_a_description_gets_a_draft_that_shows_its_race() {
    let sandbox = with_editor();
    sandbox.write("src/sums.cu", REDUCTION.split_once("!*/").unwrap().1.replace("64", "256"));
    let mut lab = Terminal::open(&sandbox, &["src/sums.cu", "--device", "sim"]);
    lab.shows("sums.cu")
        .shows("L describe")
        .press("L")
        .shows("L now edits them")
        .shows("[ ] sums.program_test")
        .press("L")
        .shows("At +1:")
        .press("s/guesses/right/\r");
    lab.shows("1 failed in").press("3").shows("race").press("q").exits(0);
    assert!(sandbox.read("src/sums.program_test").contains("program_source_file: sums.cu"));
}
