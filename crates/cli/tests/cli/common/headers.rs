//! Properties of users' files and their headers, which must hold on every driver.

use clarith_arith::operands::Random;

use super::{Finished, Sandbox, cases, column};

const ENCODINGS: usize = 5;

fn encoded(text: &str, encoding: usize, line_end: &str) -> Vec<u8> {
    let text = format!("// d\u{e9}j\u{e0} vu\n{text}\n").replace('\n', line_end);
    let marked = format!("\u{feff}{text}");
    match encoding % ENCODINGS {
        0 => text.into(),
        1 => text.chars().map(|letter| letter as u8).collect(),
        2 => marked.into(),
        3 => marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        _ => marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
    }
}

/// Each right header adds to a `SUM` of 15. They are reached as a neighbour, in angle brackets, by a macro,
/// through `..` and on the user's `-I` path. The suite's second case and the function `wrong` are off by one.
const PROJECT: [(&str, &str); 8] = [
    ("my src/one.h", "#pragma once\nuint one(void) { return 1; }"),
    ("my src/two.h", "#define TWO 2"),
    ("common/four.h", "#include \"../my src/one.h\"\n#define FOUR 4"),
    ("extra headers/eight.h", "#define EIGHT 8"),
    (
        "my src/sum.h",
        "#include \"one.h\"\n#include <two.h>\n#define NAME \"../common/four.h\"\n#include NAME\n#include \"eight.h\"\n\
         #define SUM (one() + TWO + FOUR + EIGHT)",
    ),
    (
        "my src/f.cl",
        "#include \"sum.h\"\nuint right(uint a) { return a + SUM; }\nuint wrong(uint a) { return a + SUM + 1; }",
    ),
    (
        "my src/s.cl",
        "/*!\n[config]\nkernel_name: k\n[test]\narg_out: 0 buffer uint[1] 15\n[test]\narg_out: 0 buffer uint[1] 16\n!*/\n\
         #include \"sum.h\"\nkernel void k(global uint *out) { *out = SUM; }",
    ),
    ("my src/lacking.cl", "#include \"only_here.h\"\nkernel void k(void) {}"),
];

/// Suites, checks and their reproducers give the same verdicts from any folder, however their files are saved.
pub fn assert_verdicts_hold(new_sandbox: impl Fn() -> Sandbox, device: &str) {
    let seed = std::env::var("CLARITH_TEST_SEED").map_or(1, |seed| seed.parse().unwrap());
    let mut draws = [0; 2 * PROJECT.len()];
    Random::new(seed, "headers").fill(&mut draws);
    // The first round has no UTF-16, so that drivers read the files themselves.
    for (round, (folder, to_root)) in
        [("decoys", ".."), ("decoys", ".."), ("my src", ".."), (".", ".")].into_iter().enumerate()
    {
        let sandbox = new_sandbox();
        for ((name, text), draw) in PROJECT.into_iter().zip(draws.chunks(2)) {
            let encoding = if round == 0 { usize::from(draw[0]) % 3 } else { usize::from(draw[0]) + 2 * round };
            sandbox.write(name, encoded(text, encoding, ["\n", "\r\n", "\r"][(usize::from(draw[1]) + round) % 3]));
        }
        for name in ["one.h", "two.h", "eight.h", "sum.h"] {
            sandbox.write(&format!("decoys/{name}"), "#error the working folder was searched\n");
        }
        sandbox.write("decoys/only_here.h", "");
        let json = |arguments: &str, code| {
            let mut command = sandbox.command(&format!("{arguments} --device {device} --format json"));
            Finished::from(command.current_dir(sandbox.path(folder)).output().unwrap()).exits(code).json()
        };
        let (source, options) =
            (format!("{to_root}/my src"), format!("--build-options='-I \"{to_root}/extra headers\"'"));
        let bugs = format!("--repro {to_root}/bugs");

        let report = json(&format!("run '{source}/s.cl' '{source}/lacking.cl' {options} {bugs}"), 1);
        assert_eq!(column(&report, "status"), ["pass", "fail", "fail"], "seed {seed}, round {round}: {report:#}");
        let check =
            format!("check '{source}/one.h' '{source}/f.cl' --type uint --as 'a + 15' --shape scalar --count 64");
        json(&format!("{check} {options} --call 'r = right(a)'"), 0);
        if round < 2 {
            json(&format!("{check} {options} --call 'r = wrong(a)' {bugs}"), 1);
        }
        let reproduced = json(&format!("run {to_root}/bugs"), 1);
        let is_wrong_value = |case: &serde_json::Value| case["status"] == "fail" && case["actual"].is_object();
        assert!(cases(&reproduced).iter().all(is_wrong_value), "seed {seed}, round {round}: {reproduced:#}");
        assert!(cases(&reproduced).len() >= if round < 2 { 2 } else { 1 }, "seed {seed}, round {round}");
    }
}

/// The kernel `unused` calls a function that exists nowhere, so no program that holds it can be linked.
pub fn assert_only_called_kernels_count(sandbox: &Sandbox, device: &str) {
    let source = "void nowhere(local uint *words);
        __kernel __attribute__((reqd_work_group_size(4, 1, 1))) void unused(void) { local uint words[4]; nowhere(words); }
        kernel void called(uint a) { if (a == 7 && get_global_size(0) == 0) printf(\"never\"); }
        uint f(uint a) { called(a); return a + 1; }";
    let check =
        format!("check f.cl --type uint --as 'a + 1' --call 'r = f(a)' --shape scalar --count 64 --device {device}");
    sandbox.write("f.cl", source);
    sandbox.run(&check).exits(0);
    sandbox.write("f.cl", source.replace("nowhere(words)", "mistyped = 1"));
    sandbox.run(&check).exits(2).says("f.cl:2:").says("mistyped");
    let pasting =
        "#define PASTE(x, y) x##y\n#define JOIN(x, y) PASTE(x, y)\nuint JOIN(my_, kernel)(uint a) { return a + 1; }";
    sandbox.write("f.cl", format!("{pasting}\n#define f my_kernel"));
    sandbox.run(&check).exits(0);
}
