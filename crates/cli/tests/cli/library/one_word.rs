//! Fields whose modulus fits a word, and their extensions.

use crate::common::{Sandbox, assert_library_passes, assert_simulated_check_passes};

#[test]
#[ignore = "scripts/test-library"]
fn each_form_of_modulus_is_right() {
    let operations = "addmod submod mulmod invmod dot from_ulong";
    for modulus in ["babybear.p", "m31.p", "2^32-5", "2^32-1", "goldilocks.p", "2^64-59", "2^61-1"] {
        assert_library_passes(&format!("{operations} --modulus {modulus} --shape scalar"), "ptx-emulated", 1000);
    }
    assert_library_passes("field --modulus koalabear.p --shape scalar", "portable", 20);
    assert_library_passes("mulmod dot invmod --modulus goldilocks.p --shape scalar", "portable", 1000);
}

#[test]
#[ignore = "scripts/test-library"]
fn their_lanes_are_right() {
    for modulus in ["m31.p", "2^32-5", "goldilocks.p", "2^61-1"] {
        assert_library_passes(&format!("butterfly powmod --modulus {modulus} --shape scalar"), "lanes", 1000);
    }
}

#[test]
#[ignore = "scripts/test-library"]
fn extensions_are_right() {
    assert_library_passes("--extension babybear4 --shape scalar", "ptx-emulated", 64);
    for extension in ["qm31", "goldilocks3", "koalabear8", "'extension(2^64 - 59, x^2 - 2)'"] {
        assert_library_passes(
            &format!("ext_mul_sub_mul ext_inv --extension {extension} --shape scalar"),
            "portable",
            200,
        );
    }
}

#[test]
#[ignore = "scripts/test-library"]
fn an_element_holds_the_word_that_the_manual_gives() {
    let fields = [("bear", "babybear.p"), ("m31", "m31.p"), ("gold", "goldilocks.p")];
    let headers = fields.map(|(name, modulus)| clarith_core::kernels::field(name, modulus).unwrap()).concat();
    let kernel = "kernel void check(global ulong *words, global const uint *x) {
        bear_t a = bear_from_uint(*x); m31_t b = m31_from_uint(*x); gold_t c = gold_from_uint(*x);
        words[0] = *(uint *)&a, words[1] = *(uint *)&b, words[2] = *(ulong *)&c;
    }";
    let words = format!("ulong[3] {} 5 {}", (5_u64 << 32) % 0x7800_0001, (5_u128 << 64) % 0xffff_ffff_0000_0001);
    assert_simulated_check_passes(&(headers + kernel), "", 1, &words, "uint[1] 5");
}

#[test]
#[ignore = "scripts/test-library"]
fn lanes_read_and_write_elements() {
    let sandbox = Sandbox::new();
    sandbox.run("kernels export . --field f=babybear.p").exits(0);
    sandbox.write(
        "s.cl",
        "/*!\n[config]\n[test]\nkernel_name: k\narg_out: 0 buffer uint[8] 1 4 9 16 25 36 49 64\n!*/
         #include \"clarith/lanes.h\"\n#include \"f.h\"
         kernel void k(global uint *out) {
             f_t x[8];
             for (int i = 0; i < 8; i++) x[i] = f_from_uint(i + 1);
             f_lanes_write(x, f_lanes_sqr(f_lanes_read(x)));
             for (int i = 0; i < 8; i++) out[i] = f_to_uint(x[i]);
         }",
    );
    sandbox.run("run s.cl").exits(0);
}
