//! bfloat16 and the 8- and 4-bit formats, and checks whose names have types of their own.

use crate::common::{Sandbox, cases, column, patterns};

const SCALAR: &str = "--shape scalar --count 2000 --seed 1";

#[test]
fn our_own_conversions_are_right() {
    let operations =
        "to_bf16 to_e4m3_sat to_e5m2_rtz to_e2m1 to_e8m0_sat_rtp from_bf16 from_e4m3 from_e5m2 from_e2m1 from_e8m0";
    let report = Sandbox::new().json(&format!("sweep {operations} --type float {SCALAR}"), 0);
    assert_eq!(column(&report, "status"), ["pass"; 10]);
}

#[test]
fn each_usual_fault_of_a_conversion_is_named() {
    let sandbox = Sandbox::new();
    let source = "ushort nearest(uint bits) { return (bits + 0x7fff + (bits >> 16 & 1)) >> 16; }
                  ushort right(float x) { return isnan(x) ? 0x7fc0 : nearest(as_uint(x)); }";
    sandbox.write("f.cl", source);
    let check = |flags: &str, call: &str| format!("check f.cl {flags} --call 'r = {call}' {SCALAR}");
    sandbox.run(&check("-t float --as to_bf16", "right(a)")).exits(0);
    let table = [
        ("-t float --as to_bf16", "nearest(as_uint(a))", "NaN lost"),
        ("-t float --as to_bf16", "isnan(a) ? 0x7fc0 : (as_uint(a) + 0x8000) >> 16", "ties the wrong way"),
        ("-t double --as to_bf16", "right(a)", "rounded twice"),
        ("-t float --as to_bf16_rtz", "right(a)", "rounded to nearest"),
        (
            "-t float --as from_e5m2",
            "0; ushort bits = a << 8; r = vload_half(0, (half *)&bits); \
          if ((a & 0x7c) == 0 && a & 3) r = copysign((4 + (a & 3)) * 0x1p-17f, r)",
            "subnormal misread",
        ),
    ];
    for (flags, call, cause) in table {
        let report = sandbox.json(&check(flags, call), 1);
        assert!(patterns(&cases(&report)[0])[0].contains(cause), "{call}: {report:#}");
    }
}

#[test]
fn every_tie_is_tried_however_small_the_count() {
    let sandbox = Sandbox::new();
    let source = "ushort f(float x) {
        uint bits = as_uint(x);
        return isnan(x) ? 0x7fc0 : (bits + 0x7fff + (bits >> 16 & 1) + (bits == 0x3a128000)) >> 16;
    }";
    sandbox.write("f.cl", source);
    sandbox.run("check f.cl -t float --as to_bf16 --call 'r = f(a)' --shape scalar --count 10 --effort 0").exits(1);
}

#[test]
fn a_dequantiser_is_one_check_in_cudas_own_types() {
    let sandbox = Sandbox::new();
    let source = "#include <cuda_bf16.h>\n#include <cuda_fp8.h>
        __device__ __nv_bfloat16 f(float scale, unsigned char q, int zero) { return scale * ((q & 15) - zero); }";
    sandbox.write("f.cu", source);
    let check = format!("check f.cu --backend ptx-emulated {SCALAR}");
    let dequantise = format!("{check} --type a=float,b=uchar,r=bf16 --as 'a * ((b & 15) - 8)'");
    sandbox.run(&format!("{dequantise} --call 'r = f(a, b, 8)'")).exits(0);
    sandbox.run(&format!("{dequantise} --call 'r = f(a, b, 7)'")).exits(1);
    let narrow = format!("{check} --type a=float,r=e4m3 --call 'r = __nv_fp8_e4m3(a)'");
    sandbox.run(&format!("{narrow} --as 'to_e4m3_sat(a)'")).exits(0);
    sandbox.run(&format!("{narrow} --as a")).exits(1).says("saturat");
}

#[test]
fn types_that_cannot_work_are_refused() {
    let sandbox = Sandbox::new();
    sandbox.write("f.cl", "");
    let table = [
        ("--type a=u256,b=float --as 'a * b'", "float"),
        ("--type a=float --as 'a * b'", "`b`"),
        ("--type a=float,a=int --as a", "`a`"),
        ("--type e3m4 --as a", "e3m4"),
    ];
    for (flags, why) in table {
        sandbox.run(&format!("check f.cl {flags} --call 'r = a'")).exits(2).says(why);
    }
}

#[test]
fn an_operand_is_reduced_before_it_is_narrowed() {
    let sandbox = Sandbox::new();
    sandbox.write("f.cl", "");
    let check =
        "check f.cl --type a=ulong,r=uint --modulus 65521 --inputs-below 2^64 --as a --count 200 --shape scalar";
    sandbox.run(&format!("{check} --call 'r = a % m'")).exits(0);
    sandbox.run(&format!("{check} --call 'r = a'")).exits(1);
    let low_half = "check f.cl --type a=u256,r=u128 --count 200 --call 'for (int i = 0; i < 4; i++) r[i] = a[i]'";
    sandbox.run(&format!("{low_half} --exact --as a")).exits(0);
    sandbox.run(&format!("{low_half} --modulus 2^127-1 --inputs-below 2^256 --as a --shape scalar")).exits(1);
}

#[test]
fn both_of_two_packed_codes_are_judged() {
    let sandbox = Sandbox::new();
    sandbox.write("f.cl", "uint nearest(float x) { uint u = as_uint(x); return (u + 0x7fff + (u >> 16 & 1)) >> 16; }");
    let check = format!("check f.cl --type float --as 'to_bf16(a) | to_bf16(b) << 16' {SCALAR}");
    sandbox.run(&format!("{check} --call 'r = nearest(a) | nearest(b) << 16'")).exits(0);
    sandbox.run(&format!("{check} --call 'r = nearest(a) | (as_uint(b) & 0xffff0000)'")).exits(1);
    sandbox.run(&format!("check f.cl --type a=float,r=bf16 --as a --call 'r = as_uint(a) >> 16' {SCALAR}")).exits(1);
}

#[test]
fn a_conversions_error_counts_from_its_operand() {
    let sandbox = Sandbox::new();
    sandbox.write("f.cl", "uint away(float x) { return (as_uint(x) + 0x8000) >> 16; }");
    let check = format!("check f.cl --type a=float,r=bf16 --where 'a > 1 && a < 99' --ulps 1 {SCALAR}");
    for formula in ["a", "to_bf16(a)"] {
        sandbox.run(&format!("{check} --as '{formula}' --call 'r = away(a)'")).exits(0);
        sandbox.run(&format!("{check} --as '{formula}' --call 'r = away(a) - 1'")).exits(1);
    }
}

#[test]
fn bfloat16_may_be_flushed_wherever_float_may() {
    let sandbox = Sandbox::new();
    sandbox.write("f.cl", "ushort flushed(ushort x) { return x & 0x7f80 ? x : x & 0x8000; }");
    let check = format!("check f.cl --type bf16 --as 'a * 1' --call 'r = flushed(a)' --ulps 1 {SCALAR}");
    sandbox.run(&check).exits(1);
    sandbox.run(&format!("{check} --build-options=-cl-denorms-are-zero")).exits(0);
}

#[test]
fn a_sticky_bit_that_leaves_out_one_bit_of_a_double_is_found() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "f.cl",
        "ushort narrow(double x, ulong sticky) {
             float odd = convert_float_rtz(x);
             if (x == x && as_ulong(x) & sticky) odd = as_float(as_uint(odd) | 1);
             ushort bits;
             vstore_half(odd, 0, (half *)&bits);
             return bits;
         }",
    );
    for (sticky, code) in [(0x1fff_ffff, 0), (0x0fff_ffff, 1), (0x1fff_efff, 1)] {
        let flags = format!("--type double --as 'vstore_half(a)' --call 'r = narrow(a, {sticky})' --shape scalar");
        sandbox.run(&format!("check f.cl {flags} --count 500 --effort 0 --seed 1")).exits(code);
    }
}
