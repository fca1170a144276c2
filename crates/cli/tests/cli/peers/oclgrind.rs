//! Our own kernels and buffers, as Oclgrind sees them.

use crate::common::{Sandbox, column};

/// Oclgrind fails any case in which it sees an invalid access.
#[test]
#[ignore = "scripts/test-with-peers"]
fn the_harness_is_clean_under_oclgrind() {
    let sandbox = Sandbox::new().with_only_oclgrind();
    sandbox.copy("corpus.cl");
    let every_shape = "--count 64 --shape scalar,literal,narrowed,in-place,loop,unoptimised,aliased";
    let commands = [
        "check corpus.cl --as add --call 'carry = big_add(r, a, b)' --order be --build-options=-DTOP_LIMB_FIRST",
        "check corpus.cl --as montmul --modulus bn254.p --unreduced --limbs u64 --build-options=-DWIDE_LIMBS \
         --call 'lazy_montgomery(r, a, b, m)'",
        "check corpus.cl --as add --type ulong --call 'carry = add_with_carry(&r, a, b)' --build-options=-DT=ulong",
        "sweep sub --type int,u256",
    ];
    for command in commands {
        let report = sandbox.json(&format!("{command} {every_shape}"), 0);
        assert!(column(&report, "status").iter().all(|status| *status == "pass"), "{report:#}");
    }
    sandbox.run("sweep mul --type ulong --shape vector,overloads --count 64").exits(0);
    sandbox.run("sweep field --modulus bn254.p --shape scalar --count 16").exits(0);

    sandbox.write("f.cl", "uint peek(uint *a) { return a[8] & 0; }");
    sandbox.run("check f.cl --as 'a & 0' --call 'r[0] = peek(a)' --count 64").exits(1).says("Invalid read of size 4");
    let kernel = "kernel void k(global uint *out, uint at) { uint few[8]; few[0] = 7; few[at] = 1; *out = few[0]; }";
    let description = "[config]\nbuild_options: -cl-opt-disable\n[test]\nkernel_name: k\narg_out: 0 buffer uint[1] 7\narg_in: 1 uint 8";
    sandbox.write("overrun.cl", format!("/*!\n{description}\n!*/\n{kernel}"));
    sandbox.run("run overrun.cl").exits(1).says("Oclgrind reports: Invalid write");
}

#[test]
#[ignore = "scripts/test-with-peers"]
fn a_constant_buffer_may_be_as_large_as_the_device_allows() {
    let sandbox = Sandbox::new().with_only_oclgrind();
    let description = "[test]\nkernel_name: k\narg_out: 0 buffer uint[1] 7\narg_in: 1 buffer uint[16384] repeat 7";
    let kernel = "kernel void k(global uint *out, constant uint *table) { *out = table[16383]; }";
    sandbox.write("table.cl", format!("/*!\n[config]\n{description}\n!*/\n{kernel}"));
    sandbox.run("run table.cl").exits(0);
}
