//! CUDA, compiled by nvcc and run on the simulator.

use crate::common::{Finished, Sandbox, cases, column};

fn check(source: &str, flags: &str) -> Finished {
    let sandbox = Sandbox::new();
    sandbox.write("f.cuh", source);
    sandbox.run(&format!("check f.cuh --device sim --shape scalar {flags}"))
}

#[test]
fn the_source_means_what_nvcc_says() {
    let source = "__device__ uint2 operator+(uint2 x, uint2 y) { return {x.x + y.x, x.y + y.y + (x.x + y.x < x.x && CARRIES)}; }\n\
                  __device__ unsigned long sum(unsigned long a, unsigned long b) {\n\
                      auto halves = [](unsigned long x) { return make_uint2(x, x >> 32); };\n\
                      uint2 r = halves(a) + halves(b);\n\
                      return (unsigned long)r.y << 32 | r.x;\n}\n";
    let flags = "--type ulong --as add --call 'auto f = [&] { return sum(a, b); }; r = f()'";
    check(source, &format!("{flags} --build-options=-DCARRIES=1")).exits(0).says("nvcc");
    check(source, &format!("{flags} --build-options=-DCARRIES=0")).exits(1);
}

#[test]
fn a_product_and_a_sum_of_halves_are_fused_as_on_a_card() {
    let flags = "--type half --as 'a * b + c' --count 1000 --call";
    check("#include <cuda_fp16.h>\n", &format!("{flags} 'r = a * b + c'")).exits(1);
    check("#include <cuda_fp16.h>\n", &format!("{flags} 'r = __hadd_rn(__hmul_rn(a, b), c)'")).exits(0);
}

#[test]
fn a_near_miss_through_an_approximate_instruction_is_left_for_a_card_to_judge() {
    check("#include <cuda_fp16.h>\n", "--type half --as exp --ulps 1 --call 'r = hexp(a)'")
        .exits(2)
        .says("Run it on a card");
}

#[test]
fn a_lane_that_reads_its_neighbour_fails_even_where_every_value_is_tried() {
    let flags = "--type short --vector 2 --as 'a >> 15' --call";
    check("", &format!("{flags} 'r = make_short2(a.x >> 15, a.x >> 15)'")).exits(1);
    check("", &format!("{flags} 'r = make_short2(a.x >> 15, a.y == 1234 ? 1 : a.y >> 15)'")).exits(1);
    check("", &format!("{flags} 'r = make_short2(a.x == 1234 ? 1 : a.x >> 15, a.y >> 15)'")).exits(1);
}

#[test]
fn a_fast_path_that_needs_the_whole_warps_vote_is_tried() {
    let flags = |bits: u32| {
        format!("--type uint --as mul --call 'r = __all_sync(~0u, (a | b) >> {bits} == 0) ? __umul24(a, b) : a * b'")
    };
    check("", &flags(24)).exits(0);
    check("", &flags(25)).exits(1);
}

#[test]
fn wide_integers_take_vectors_and_are_spared_undefined_operands() {
    check("", "--type u128 --vector 2 --as a --count 100 --call 'for (int i = 0; i < 4; i++) r[i] = a[i]'").exits(0);
    let flags = "--type u128 --as 'a / b' --count 2000 --effort 0 --call '*(U *)r = *(U *)a / *(U *)b'";
    check("typedef unsigned __int128 U;\n", flags).exits(0).says("left out");
}

#[test]
fn a_write_past_a_local_array_fails_with_its_line() {
    let rare = "__device__ unsigned f(unsigned a) { unsigned t[4] = {}; t[a == 0x12345678 ? 4 : 0] = a; return a; }\n";
    check(rare, "--type uint --as a --call 'r = f(a)'").exits(1).says("at offset 16 of `t`");
    let source = "__device__ unsigned f(unsigned a) {\n    unsigned t[4] = {};\n    t[a % 5] = a;\n    return a;\n}\n";
    check(source, "--type uint --as a --call 'r = f(a)'")
        .exits(1)
        .says("f.cuh:3: a write of 4 bytes at offset 16 of `t`");
}

#[test]
fn an_unset_value_on_a_rare_path_that_the_optimiser_deletes_is_found() {
    let source =
        "__device__ unsigned f(unsigned a) { unsigned c; if (a * 0x9e3779b1u != 0x12345678) c = 0; return a + c; }\n";
    check(source, "--type uint --as a --call 'r = f(a)' --effort 0").exits(0);
    check(source, "--type uint --as a --call 'r = f(a)'").exits(1).says("never set");
}

#[test]
fn cooperative_groups_run_without_optimisation() {
    let source = "#include <cooperative_groups.h>\nnamespace cg = cooperative_groups;\n\
                  __device__ unsigned f(unsigned a) { auto tile = cg::tiled_partition<32>(cg::this_thread_block()); \
                  return tile.shfl_xor(tile.shfl_xor(a, 1), 1); }\n";
    check(source, "--type uint --as a --call 'r = f(a)' --count 500 --shape unoptimised").exits(0).says("2 passed");
}

#[test]
fn a_suite_packs_vectors_of_three_and_its_text_report_can_be_written_again() {
    let sandbox = Sandbox::new();
    let test = |name: &str, last: u8| {
        format!(
            "[test]\nname: {name}\narg_out: 0 buffer uchar3[2] 2 3 4 5 6 {last}\narg_in: 1 buffer uchar3[2] 1 2 3 4 5 6\n"
        )
    };
    let kernel = "__global__ void k(uchar3 *r, const uchar3 *a) { uchar3 x = a[blockIdx.x]; r[blockIdx.x] = make_uchar3(x.x + 1, x.y + 1, x.z + 1); }";
    let (right, wrong) = (test("right", 7), test("wrong", 8));
    sandbox.write(
        "s.cu",
        format!("/*!\n[config]\nkernel_name: k\nglobal_size: 2 0 0\nlocal_size: 1 0 0\n{right}{wrong}!*/\n{kernel}\n"),
    );
    assert_eq!(column(&sandbox.json("run s.cu --device sim", 1), "status"), ["pass", "fail"]);
    (0..2).for_each(|_| _ = sandbox.run("run s.cu --device sim --output report.txt").exits(1));
}

#[test]
fn opencl_built_ins_that_clang_or_libm_get_wrong_are_right_on_the_simulator() {
    let report = Sandbox::new().json("sweep rotate acosh --type long,float --shape scalar --count 500 --device sim", 0);
    assert_eq!(cases(&report).len(), 2);
}

#[test]
fn every_run_of_a_function_has_blocks_of_64_threads() {
    let sandbox = Sandbox::new();
    let source = "__device__ unsigned looked_up(unsigned a) {
        __shared__ unsigned table[64];
        table[threadIdx.x] = threadIdx.x;
        __syncthreads();
        return table[a & 63] | (a & ~63);
    }
    __device__ unsigned stray(unsigned a) { unsigned table[32] = {}; table[threadIdx.x] = a; return a; }";
    sandbox.write("f.cuh", source);
    let check = "check f.cuh --type uint --as a --count 500 --shape scalar --device sim";
    sandbox.run(&format!("{check} --call 'r = looked_up(a)'")).exits(0);
    sandbox.run(&format!("{check} --call 'r = stray(a)'")).exits(1).says("of `table`");
}

#[test]
fn a_vote_that_overlooks_one_lane_is_found() {
    let sandbox = Sandbox::new();
    let source = "template <unsigned VOTERS> __device__ unsigned greater(unsigned a, unsigned b) {
        return (__ballot_sync(~0u, b > a) & VOTERS) && b > a ? b : a;
    }";
    sandbox.write("f.cuh", source);
    let check = "check f.cuh --type uint --as max --shape scalar --device sim --count 2000 --seed 2";
    for (voters, code) in [("0xffffffff", 0), ("0x7fffffff", 1), ("0xfffeffff", 1)] {
        sandbox.run(&format!("{check} --call 'r = greater<{voters}>(a, b)'")).exits(code);
    }
}
