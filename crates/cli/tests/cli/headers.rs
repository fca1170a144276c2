//! Which headers a user's program reads, and which of its kernels are compiled.

use crate::common::{Sandbox, column, headers};

#[test]
fn a_verdict_depends_on_no_working_folder_encoding_or_line_end() {
    headers::assert_verdicts_hold(Sandbox::new, "Portable");
}

#[test]
fn a_checked_files_kernels_are_compiled_only_if_called() {
    headers::assert_only_called_kernels_count(&Sandbox::new(), "Portable");
}

#[test]
fn ptx_in_a_kernel_that_is_not_called_is_no_obstacle() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "f.cl",
        r#"uint f(uint a) { asm("add.u32 %0, %0, 1;" : "+r"(a)); return a; }
        kernel void timed(global uint *out) { asm("mov.u32 %0, %%clock;" : "=r"(*out)); }"#,
    );
    sandbox.run("check f.cl --type uint --as 'a + 1' --call 'r = f(a)' --shape scalar --backend ptx-emulated").exits(0);
}

fn suite_in_a_folder(sandbox: &Sandbox) {
    let description = "/*!\n[config]\n[test]\nkernel_name: k\narg_out: 0 buffer int[1] 1\n!*/";
    sandbox
        .write("sub/s.cl", format!("{description}\n#include \"k.h\"\nkernel void k(global int *out) {{ *out = K; }}"));
    sandbox.write("sub/k.h", "#define K 2");
    sandbox.write("k.h", "#define K 1");
}

#[test]
fn only_piglits_comparison_looks_in_the_working_folder_first() {
    let sandbox = Sandbox::new();
    suite_in_a_folder(&sandbox);
    assert_eq!(column(&sandbox.json("run sub/s.cl", 1), "status"), ["fail"]);
    assert_eq!(column(&sandbox.json("run sub/s.cl --compare piglit", 0), "status"), ["pass"]);
}

#[test]
fn a_drivers_cache_stays_relative_to_the_working_folder() {
    let sandbox = Sandbox::new().with("POCL_CACHE_DIR", "pocl-cache");
    suite_in_a_folder(&sandbox);
    sandbox.write("sub/k.h", "#define K 1");
    sandbox.run("run sub/s.cl --device Portable").exits(0);
    assert!(sandbox.path("pocl-cache").exists() && !sandbox.path("sub/pocl-cache").exists());
}

#[test]
fn an_error_in_a_utf16_header_names_the_users_file() {
    let sandbox = Sandbox::new();
    let text = "\u{feff}#pragma once\nuint f(uint a) { return mistyped; }";
    let file = sandbox.write("f.cl", Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes)));
    let place = format!(" {}:2:", file.canonicalize().unwrap().display());
    sandbox.run("check f.cl --type uint --as a --call 'r = f(a)' --shape scalar").exits(2).says(&place);
}
