//! Suites whose kernels are simulated whole: their mistakes, their arrays, and the drafts of their descriptions.

use crate::common::{Sandbox, case, cases, column};

const NUMPY: &str = "import numpy as np\n";

fn with_arrays(script: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    assert!(sandbox.python().args(["-c", &format!("{NUMPY}{script}")]).status().unwrap().success());
    sandbox
}

#[test]
fn each_mistake_is_named_and_each_right_idiom_is_silent() {
    let sandbox = Sandbox::new();
    sandbox.copy("mistakes.cu");
    let report = sandbox.json("run mistakes.cu --device sim --seed 1", 1);
    assert_eq!(cases(&report).len(), sandbox.read("mistakes.cu").matches("[test]").count());
    for case in cases(&report) {
        let (wanted, _) = case["name"].as_str().unwrap().split_once(':').unwrap();
        let found = case["mistakes"][0]["name"].as_str().unwrap_or("right");
        assert_eq!(
            (found, case["status"].as_str()),
            (wanted, Some(if wanted == "right" { "skip" } else { "fail" })),
            "{case:#}"
        );
    }
    let source = sandbox.read("mistakes.cu");
    let culprits = case(&report, "race: lacks a barrier")["mistakes"][0]["culprits"].as_array().unwrap();
    let lines = culprits.iter().map(|it| source.lines().nth(it["line"].as_u64().unwrap() as usize - 1).unwrap().trim());
    assert_eq!(Vec::from_iter(lines), ["s[t] = in[i];", "out[i] = s[63 - t];"]);
    let stray = &case(&report, "stray access: reads past the end")["mistakes"][0]["message"];
    assert!(
        stray
            .as_str()
            .unwrap()
            .ends_with("in thread 63 of block 3, a read of 4 bytes at offset 1024 of argument 1, which has 1024 bytes"),
        "{stray}"
    );
}

const REVERSE: &str = "kernel void reverse(global int *out, constant int *in, local int *s) {
    int t = get_local_id(0);
    s[t] = in[get_global_id(0)];
    BARRIER;
    out[get_global_id(0)] = s[63 - t];
}";

#[test]
fn a_race_fails_on_a_device_that_hides_it() {
    let sandbox = Sandbox::new();
    let description = "/*!\n[config]\n[test]\nkernel_name: reverse\nglobal_size: 128 0 0\nlocal_size: 64 0 0\n\
        arg_out: 0 buffer int[128] simulated\narg_in: 1 buffer int[128] random\narg_in: 2 local int[64]\n!*/\n";
    sandbox.write("r.cl", format!("{description}{REVERSE}"));
    sandbox.run("run r.cl --build-options=-DBARRIER=barrier(CLK_LOCAL_MEM_FENCE)").exits(0);
    sandbox.run("run r.cl --build-options=-DBARRIER=").exits(1).says("race: r.cl:13:").says("r.cl:15");
    sandbox
        .run("run r.cl --build-options=-DBARRIER=barrier(CLK_GLOBAL_MEM_FENCE)")
        .exits(1)
        .says("lacks `CLK_LOCAL_MEM_FENCE`");
    let through_global =
        "out[get_global_id(0)] = t; BARRIER; s[t] = out[get_global_id(0) ^ 1]; barrier(CLK_LOCAL_MEM_FENCE)";
    sandbox.write("r.cl", format!("{description}{}", REVERSE.replace("BARRIER", through_global)));
    sandbox.run("run r.cl --build-options=-DBARRIER=barrier(CLK_GLOBAL_MEM_FENCE)").exits(0);
    sandbox
        .run("run r.cl --build-options=-DBARRIER=barrier(CLK_LOCAL_MEM_FENCE)")
        .exits(1)
        .says("lacks `CLK_GLOBAL_MEM_FENCE`");
    let divergent = REVERSE.replace("BARRIER", "if (t < 32) barrier(CLK_LOCAL_MEM_FENCE)");
    sandbox.write("r.cl", format!("{description}{divergent}"));
    sandbox.run("run r.cl --device sim").exits(1).says("missed barrier: r.cl:14:");
}

#[test]
fn a_device_may_round_otherwise_than_the_simulator_but_not_compute_otherwise() {
    let sandbox = Sandbox::new();
    let suite = |value: &str| {
        let description = "/*!\n[config]\n[test]\nkernel_name: k\nglobal_size: 256 0 0\nlocal_size: 64 0 0\n\
            arg_out: 0 buffer float[256] simulated\narg_in: 1 buffer float[256] random -4 4\n!*/\n";
        let kernel = format!(
            "kernel void k(global float *out, global float *in) {{ size_t i = get_global_id(0); float x = in[i]; out[i] = {value}; }}"
        );
        sandbox.write(
            "k.cl",
            format!("{description}#ifdef __NVPTX__\n#define ERROR 0\n#else\n#define ERROR 1\n#endif\n{kernel}"),
        );
        sandbox.json("run k.cl --seed 1", if value.contains("as_") { 1 } else { 0 })
    };
    assert_eq!(column(&suite("x * x * 0.3f - x / 7 + sqrt(fabs(x))"), "status"), ["pass"]);
    let report = suite("as_float(as_int(x) + ERROR * (i % 32 == 31))");
    let layout = &cases(&report)[0]["buffers"][0]["layout"];
    assert_eq!(
        *layout,
        serde_json::json!(["Their indices are all 31 modulo 32.", "Each was written by lane 31 of its warp."])
    );
}

#[test]
fn a_file_that_does_not_suit_its_buffer_is_named_with_the_cause() {
    let sandbox = with_arrays(
        "a = np.arange(6, dtype='f4').reshape(2, 3)\n\
         for name, array in {'my data': a, 'f8': a.astype('f8'), 'short': a[0], 'fortran': a.T, 'big': a.astype('>f4')}.items(): np.save(name, array)\n\
         np.savez('many', a)",
    );
    let whole = std::fs::read(sandbox.path("my data.npy")).unwrap();
    sandbox.write("cut.npy", &whole[..whole.len() - 3]);
    let run = |name: &str| {
        let arguments = format!(
            "arg_in: 0 buffer float[6] file {name}\narg_out: 0 buffer float[6] 0 1 2 3 4 5.001 rtol 1e-3 atol 0"
        );
        sandbox.write(
            "k.cl",
            format!("/*!\n[config]\n[test]\nkernel_name: k\n{arguments}\n!*/\nkernel void k(global float *a) {{}}"),
        );
        sandbox.run("run k.cl")
    };
    run("my data.npy").exits(0);
    run("\"my data.npy\"").exits(0);
    for (name, cause) in [
        ("f8.npy", "f8.npy holds float64, and a buffer of float takes float32"),
        ("short.npy", "holds 3 values, and the buffer has 6"),
        ("fortran.npy", "is in Fortran's order"),
        ("big.npy", "is big-endian"),
        ("many.npz", "is an archive"),
        ("cut.npy", "has 21 bytes of data, and its header says 24"),
        ("absent.npy", "absent.npy"),
    ] {
        run(name).exits(2).says("k.cl:5:").says(cause);
    }
}

#[test]
fn a_struct_and_a_template_are_launched_and_a_wrong_element_is_traced() {
    let sandbox = with_arrays(
        "a = np.arange(32, dtype='i4').reshape(4, 8)\nnp.save('a', a)\nnp.save('sums', 3 * a.sum(1, dtype='i4'))",
    );
    sandbox.write(
        "k.cu",
        "struct View { char scale; const int *data; int columns; };
         template <class T, int step> __global__ void sums(T *out, View view) {
             T sum = 0;
             for (int at = 0; at < view.columns; at += step) sum += view.data[threadIdx.x * view.columns + at];
             out[threadIdx.x] = sum * view.scale;
         }",
    );
    let test = |step: u32| {
        format!(
            "[test]\nname: {step}\nkernel_name: sums<int, {step}>\narg_out: 0 buffer int[4] file sums.npy\n\
             arg_in: 1.0 char 3\narg_in: 1.1 buffer int[32] file a.npy\narg_in: 1.2 int 8\n"
        )
    };
    sandbox.write(
        "k.program_test",
        format!("[config]\nprogram_source_file: k.cu\nglobal_size: 4 0 0\nlocal_size: 4 0 0\n{}{}", test(1), test(2)),
    );
    let report = sandbox.json("run k.program_test --device sim", 1);
    assert_eq!(column(&report, "status"), ["pass", "fail"]);
    let (failure, origin) = (case(&report, "2"), &case(&report, "2")["buffers"][0]["origin"]);
    assert_eq!(
        (&origin["writer"]["line"], &origin["inputs"][1]),
        (&5.into(), &"elements 0 to 6 in steps of 2 of argument 1".into())
    );
    assert_eq!(failure["diagnosis"]["blame"], "kernel");
}

#[test]
fn a_draft_runs_as_it_is_in_each_language() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "k.cu",
        "__global__ void axpy(float a, const float *x, float *y, int n) {\n\
        int i = blockIdx.x * blockDim.x + threadIdx.x; if (i < n) y[i] += a * x[i]; }",
    );
    sandbox.write(
        "k.cl",
        "kernel void twice(global const ulong *x, global ulong *y) { y[get_global_id(0)] = 2 * x[get_global_id(0)]; }",
    );
    sandbox.write(
        "k.ptx",
        ".version 8.0\n.target sm_80\n.address_size 64\n.visible .entry stray(.param .u64 out) {\n\
        .reg .b64 %a;\nld.param.u64 %a, [out];\nst.global.u32 [%a+4096], 1;\nret;\n}\n",
    );
    let draft = |file: &str| sandbox.write("k.program_test", sandbox.run(&format!("describe {file}")).exits(0).stdout);
    draft("k.cu");
    assert!(
        sandbox
            .read("k.program_test")
            .contains("arg_in: 2 buffer float[1024] random -1 1  # float *y\narg_out: 2 buffer float[1024] simulated")
    );
    sandbox.run("run k.program_test --device sim").says("the simulator saw no mistake");
    draft("k.cl");
    sandbox.run("run k.program_test").exits(0);
    draft("k.ptx");
    sandbox.run("run k.program_test --device sim").exits(1).says("stray access: k.ptx:7:");
    sandbox.run("describe k.cu apxy").exits(2).says("The kernels are axpy");
}

#[test]
fn a_draft_fits_the_output_of_a_reduction_and_keeps_any_other_gap() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "k.cl",
        "kernel void each_block(global int *y) { if (get_local_id(0) == 0) y[get_group_id(0)] = 1; }\n\
         kernel void one(global int *y) { if (get_global_id(0) == 0) *y = 1; }\n\
         kernel void short_by_one(global int *y, int n) { int i = get_global_id(0); if (i < n - 1) y[i] = 1; }\n",
    );
    let draft = sandbox.run("describe k.cl").exits(0).stdout;
    let outputs =
        Vec::from_iter(draft.lines().filter_map(|line| line.strip_prefix("arg_out: 0 buffer ")?.split(' ').next()));
    assert_eq!(outputs, ["int[4]", "int[1]", "int[1024]"]);
    sandbox.write("k.program_test", draft);
    sandbox.run("run k.program_test").exits(1).says("2 passed").says("unwritten output");
}

#[test]
fn a_draft_fits_its_blocks_to_the_kernel_and_hides_no_overrun() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "k.cu",
        "#define t threadIdx.x
         __global__ void small(int *y, const int *x) {
             __shared__ int s[128];
             s[t] = x[blockIdx.x * 128 + t], __syncthreads(), y[blockIdx.x * 128 + t] = s[127 - t];
         }
         __global__ void pairs(int *y, const int *x) { int i = blockIdx.x * 256 + t; y[i] = x[2 * i] + x[2 * i + 1]; }
         __global__ void overrun(int *y, const int *x, int n) { int i = blockIdx.x * blockDim.x + t; if (i < n) y[i] = x[i + 1]; }",
    );
    sandbox.write("k.program_test", sandbox.run("describe k.cu").exits(0).stdout);
    let report = sandbox.json("run k.program_test --device sim", 1);
    assert_eq!(["small", "pairs", "overrun"].map(|it| case(&report, it)["status"].clone()), ["skip", "skip", "fail"]);
}

#[test]
fn a_launch_past_the_limit_is_refused_unless_blocks_are_chosen() {
    let sandbox = Sandbox::new();
    let suite = |blocks: &str| {
        let description = format!(
            "[test]\nkernel_name: k\nglobal_size: 0x80000000 0 0\nlocal_size: 256 0 0\n{blocks}arg_out: 0 buffer int[1] 1"
        );
        let kernel = "__global__ void k(int *out) { if (blockIdx.x == 8388607) out[threadIdx.x] = 1; }";
        sandbox.write("k.cu", format!("/*!\n[config]\n{description}\n!*/\n{kernel}"));
        sandbox.run("run k.cu --device sim --timeout 5")
    };
    suite("").exits(2).says("the simulator's limit is 2.5e7").says("simulate_blocks");
    suite("simulate_blocks: 0 8388607\n").exits(1).says("in thread 1 of block 8388607, a write");
    assert!(suite("simulate_blocks: 5\n").says("only 1 block of 8388608 ran").code != Some(1));
}

#[test]
fn an_output_that_holds_an_address_blames_nobody() {
    let sandbox = Sandbox::new();
    let description = "/*!\n[config]\n[test]\nkernel_name: k\narg_out: 0 buffer ulong[1] simulated\n!*/\n";
    sandbox.write("k.cl", format!("{description}kernel void k(global ulong *out) {{ *out = (ulong)out >> 4; }}"));
    sandbox.run("run k.cl").exits(2).says("cannot be judged").says("depends on an address");
}

#[test]
fn matrices_are_loaded_and_multiplied_as_numpy_does() {
    let sandbox = with_arrays(
        "a, b = (np.random.default_rng(1).uniform(-1, 1, shape).astype('f2') for shape in [(16, 16), (16, 8)])\n\
         for name, array in {'a': a, 'b': b, 'c': a.astype('f4') @ b.astype('f4')}.items(): np.save(name, array)",
    );
    sandbox.copy("mma.cu");
    sandbox.run("run mma.cu --device sim").exits(0);
    sandbox.write("mma.cu", sandbox.read("mma.cu").replace(".trans", ""));
    sandbox
        .run("run mma.cu --device sim")
        .exits(1)
        .says("[0] was written by thread 0 of block 0 at mma.cu:")
        .says("elements 0 to 15 of argument 1");
}

#[test]
fn mistakes_that_an_optimiser_or_a_small_group_would_hide_are_named() {
    let sandbox = Sandbox::new();
    let run = |local_size: &str, body: &str| {
        let description = format!(
            "/*!\n[config]\n[test]\nkernel_name: k\nglobal_size: 256 0 0\nlocal_size: {local_size}\n\
             arg_out: 0 buffer float[256] repeat 1\narg_in: 1 buffer float[256] repeat 1\narg_in: 2 local float[256]\n!*/"
        );
        let kernel = format!(
            "void meet(void) {{ barrier(CLK_LOCAL_MEM_FENCE); }}
             kernel void k(global float *out, global float *in, local float *s) {{
                 int t = get_local_id(0), i = get_global_id(0); {body} }}"
        );
        sandbox.write("k.cl", format!("{description}\n{kernel}"));
        sandbox.run("run k.cl --device sim")
    };
    let array = "float r[4]; for (int j = 0; j < 4; j++) r[j] = in[j]; s[t] = r[3]; meet(); out[i] = s[t ^ 1];";
    run("64 0 0", array).exits(0);
    run("64 0 0", &array.replace("j < 4", "j <= 4")).exits(1).says("stray access");
    run("64 0 0", &array.replace("r[4]", "r[3]")).exits(1).says("stray access");
    run("64 0 0", "if (t < 32) meet();\n else meet(); out[i] = 1;").exits(1).says("waits at another");

    let summed = "s[SLOT] = 0; for (int j = 0; j < 2; j++) s[SLOT] += in[j] / 2; out[i] = s[SLOT];";
    run("64 0 0", &summed.replace("SLOT", "t")).exits(0);
    run("64 0 0", &summed.replace("SLOT", "t % 32")).exits(1).says("race");
    run("64 0 0", "float v; if (in[i] + i != 101) v = in[i]; out[i] = v;").exits(1).says("unset value");

    let copied = "event_t e = async_work_group_copy(s, in + i - t, 64, 0); wait_group_events(1, &e); out[i] = s[t];";
    run("64 0 0", copied).exits(0);
    run("64 0 0", &copied.replace("wait_group_events(1, &e);", "meet();")).exits(1).says("not waited for");
    let twice = "event_t e[] = {async_work_group_copy(s, in, 64, 0), async_work_group_copy(s + 64, in, 64, CHAIN)};
                 wait_group_events(COUNT, e); out[i] = s[64 + t];";
    run("64 0 0", &twice.replace("CHAIN", "0").replace("COUNT", "2")).exits(0);
    run("64 0 0", &twice.replace("CHAIN", "e[0]").replace("COUNT", "1")).exits(0);
    run("64 0 0", &twice.replace("CHAIN", "0").replace("COUNT", "1")).exits(1).says("not waited for");
    let least = "local int m; if (!t) m = 5; meet(); atomic_min(&m, 2 - t); meet(); out[i] = m + 62;";
    run("64 0 0", least).exits(0);

    let staged = "local float few[64]; few[t] = in[i]; meet(); out[i] = few[t ^ 1];";
    run("64 0 0", staged).exits(0);
    run("NULL", staged).exits(1).says("stray access");
    let required = "kernel __attribute__((reqd_work_group_size(64, 1, 1))) void";
    sandbox.write("k.cl", sandbox.read("k.cl").replace("kernel void", required));
    sandbox.run("run k.cl --device sim").exits(2).says("must give its `local_size`");

    let rows = "local float m[4][16]; m[t / 16][t % 16] = in[i]; meet();
                local float4 *row = (local float4 *)m[t / 16]; float4 first = *row; out[i] = first.y;";
    run("64 0 0", rows).exits(0);
    run("64 0 0", &rows.replace("[16];", "[17];")).exits(1).says("stray access");
}

#[test]
fn the_collectives_and_ordered_atomics_of_opencl_2_are_simulated() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "k.cl",
        "/*!\n[config]\nbuild_options: -cl-std=CL2.0\n[test]\nkernel_name: k\ndimensions: 2\nglobal_size: 8 4 0\nlocal_size: 4 4 0\n\
         arg_in: 0 buffer int[2] repeat 0\narg_in: 1 buffer int[2] repeat 0\narg_out: 2 buffer int[7] 496 15 16 6 0 1 9\n!*/
         kernel void k(global int *sums, global atomic_int *atomics, global int *out) {
             int t = get_local_linear_id(), sum = work_group_reduce_add((int)get_global_linear_id()), unset = 0;
             int before = work_group_scan_exclusive_add(1), most = work_group_scan_inclusive_max(t + 1);
             int sixth;
             if (t == 6) sixth = t;
             sixth = work_group_broadcast(sixth, 2, 1);
             int are_all = work_group_all(t < 15), is_any = work_group_any(t == 3);
             if (t < 15) return;
             atomic_compare_exchange_strong(atomics + 1, &unset, 9);
             sums[get_group_id(0)] = sum;
             if (atomic_fetch_add_explicit(atomics, 1, ORDER, memory_scope_device) == 0) return;
             int results[] = {sums[0] + sums[1], before, most, sixth, are_all, is_any, atomic_load(atomics + 1)};
             for (int i = 0; i < 7; i++) out[i] = results[i];
         }",
    );
    sandbox.run("run k.cl --device sim --build-options=-DORDER=memory_order_acq_rel").exits(0).says("1 passed");
    sandbox.run("run k.cl --device sim --build-options=-DORDER=memory_order_relaxed").exits(1).says("race");
}

#[test]
fn an_update_that_only_the_order_of_a_cpu_saves_is_a_mistake() {
    let sandbox = Sandbox::new();
    let run = |update: &str| {
        let description = "/*!\n[config]\n[test]\nkernel_name: k\nglobal_size: 64 0 0\nlocal_size: 64 0 0\n\
                           arg_in: 0 buffer int[1] 0\narg_out: 0 buffer int[1] 64\n!*/";
        sandbox.write("k.cl", format!("{description}\nkernel void k(volatile global int *count) {{ {update} }}"));
        sandbox.run("run k.cl")
    };
    run("int old; do old = *count; while (atomic_cmpxchg(count, old, old + 1) != old);").exits(0);
    run("int old = *count; atomic_cmpxchg(count, old, old + 1);").exits(1).says("in another order");
    run("++*count;").exits(1).says("`volatile` does not make an update atomic");
}

#[test]
fn a_lost_update_of_a_float_is_a_mistake_though_its_sums_are_rounded() {
    // With one thread, PoCL itself loses no update.
    let sandbox = Sandbox::new().with("POCL_MAX_PTHREAD_COUNT", "1");
    let run = |is_retried: bool| {
        let description = "/*!\n[config]\n[test]\nkernel_name: k\nglobal_size: 256 0 0\nlocal_size: 64 0 0\n\
                           arg_in: 0 buffer float[1] 0\narg_out: 0 buffer float[1] 25.6 rtol 1e-5\n!*/";
        let kernel = format!(
            "kernel void k(volatile global int *sum) {{
                 int old;
                 do old = *sum; while (atomic_cmpxchg(sum, old, as_int(as_float(old) + 0.1f)) != old && {is_retried});
             }}"
        );
        sandbox.write("k.cl", format!("{description}\n{kernel}"));
        sandbox.run("run k.cl")
    };
    run(true).exits(0);
    run(false).exits(1).says("in another order");
}

#[test]
fn a_flag_or_a_mark_is_no_race_unless_threads_count_on_being_first() {
    let sandbox = Sandbox::new();
    let run = |body: &str| {
        let description = "/*!\n[config]\n[test]\nkernel_name: k\nglobal_size: 64 0 0\nlocal_size: 64 0 0\narg_in: 0 buffer int[2] repeat 0\n\
                           arg_out: 0 buffer int[2] repeat 3\narg_in: 1 buffer int[64] repeat 0 1\narg_in: 2 int 2\n!*/";
        let kernel = format!(
            "__global__ void k(int *marks, const int *in, int level) {{ int t = threadIdx.x, v = in[t]; {body} }}"
        );
        sandbox.write("k.cu", format!("{description}\n{kernel}"));
        sandbox.run("run k.cu --device sim")
    };
    run("if (!marks[v]) marks[v] = level + 1;").exits(0);
    run("if (marks[v] < 3 * v + t / 62 * 3) marks[v] = t / 62 * 3;").exits(1).says("race");
    let search = "__shared__ volatile int found; if (!t) found = 0; __syncthreads();
                  for (int j = t; j < 64 && !found; j += 7) if (in[j]) found = 3;
                  __syncthreads(); if (t < 2) marks[t] = found;";
    run(search).exits(0);
    run(&search.replace("volatile", "")).exits(1).says("race");
}

#[test]
fn a_barrier_of_the_grid_must_wait_for_every_block() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "k.cu",
        "/*!\n[config]\n[test]\nkernel_name: k\nglobal_size: 4 0 0\nlocal_size: 1 0 0\n\
         arg_in: 0 buffer int[5] repeat 0\narg_out: 1 buffer int[4] repeat 1\n!*/
         __global__ void k(int *work, int *out) {
             work[blockIdx.x] = 1;
             __threadfence();
             atomicAdd(work + 4, 1);
             while (*(volatile int *)(work + 4) < BLOCKS) {}
             __threadfence();
             out[blockIdx.x] = work[3 - blockIdx.x];
         }",
    );
    sandbox.run("run k.cu --device sim --build-options=-DBLOCKS=4").exits(0);
    sandbox.run("run k.cu --device sim --build-options=-DBLOCKS=3").exits(1).says("race");
}

#[test]
fn a_launch_that_no_card_takes_fails_on_the_simulator() {
    let sandbox = Sandbox::new();
    let run = |launch: &str, options: &str| {
        let description = format!("/*!\n[config]\n[test]\nkernel_name: k\narg_out: 0 buffer int[1] 1\n{launch}\n!*/\n");
        let kernel = "__global__ void k(int *out) { volatile __shared__ int s[WORDS]; s[0] = 1; *out = s[0]; }";
        sandbox.write("k.cu", description + kernel);
        sandbox.run(&format!("run k.cu --device sim --build-options '{options}'"))
    };
    run("shared_bytes: 183296", "-DWORDS=12288").exits(0);
    run("shared_bytes: 183297", "-DWORDS=12288").exits(1).says("no card has more than 232448");
    run("", "-DWORDS=12289").exits(1).says("ptxas allows 49152");
    run("", "-DWORDS=12289 -arch=sm_90a").exits(0);
    run("dimensions: 2\nglobal_size: 1 65536 0", "-DWORDS=1").exits(1).says("65535 blocks in y or z");
}

#[test]
fn a_launch_with_an_offset_is_simulated_too() {
    let sandbox = Sandbox::new();
    let test = |offset, values| {
        format!(
            "[test]\nname: {offset}\nglobal_offset: {offset} 0 0\narg_in: 0 buffer int[4] 0 0 0 0\narg_out: 0 buffer int[4] {values}\n"
        )
    };
    let tests = [test(2, "0 0 22 23"), test(0, "0 1 0 0"), test(3, "0 0 0 33")].concat();
    let kernel = "kernel void k(global int *y) { y[get_global_id(0)] = 10 * get_global_offset(0) + get_global_id(0); }";
    sandbox.write("k.cl", format!("/*!\n[config]\nkernel_name: k\nglobal_size: 2 0 0\n{tests}!*/\n{kernel}"));
    for device in ["cpu", "sim"] {
        let report = sandbox.json(&format!("run k.cl --device {device}"), 1);
        assert_eq!(column(&report, "status"), ["pass", "pass", "fail"]);
        assert_eq!(case(&report, "3")["mistakes"][0]["name"], "stray access");
    }
}

#[test]
fn the_simulator_knows_its_dimensions_and_a_broadcasts_rule_and_blames_nobody_for_sub_groups() {
    let sandbox = Sandbox::new();
    let run = |value: &str| {
        let description = "[config]\nbuild_options: -cl-std=CL2.0\n[test]\nkernel_name: k\ndimensions: 2\n\
                           global_size: 2 1 0\nlocal_size: 2 1 0\narg_out: 0 buffer int[2] 2 2";
        let kernel = format!("kernel void k(global int *y) {{ size_t i = get_global_id(0); y[i] = {value}; }}");
        sandbox.write("k.cl", format!("/*!\n{description}\n!*/\n{kernel}"));
        sandbox.run("run k.cl --device sim")
    };
    run("work_group_broadcast(get_work_dim(), 1)").exits(0);
    run("work_group_broadcast(2, i)").exits(1).says("a trap");
    run("sub_group_reduce_add(1)").exits(2).says("lacks OpenCL's sub-groups");
}

#[test]
fn a_requirement_is_of_the_device_and_a_required_size_holds_on_the_simulator() {
    let sandbox = Sandbox::new();
    let write = |config: &str, attribute: &str| {
        let test = "[test]\nkernel_name: k\nglobal_size: 2 0 0\nlocal_size: 2 0 0\narg_out: 0 buffer int[1] 1";
        let kernel = format!("{attribute} kernel void k(global int *y) {{ *y = get_global_id(0); }}");
        sandbox.write("k.cl", format!("/*!\n[config]\n{config}\n{test}\n!*/\n{kernel}"))
    };
    write("platform_regex: Portable", "");
    sandbox.run("run k.cl").exits(1).says("race: k.cl");
    write("", "__attribute__((reqd_work_group_size(4, 1, 1)))");
    sandbox.run("run k.cl --device sim").exits(1).says("requires work-groups of 4 × 1 × 1");
}

#[test]
fn races_are_the_same_without_optimisation() {
    let sandbox = Sandbox::new();
    sandbox.copy("mistakes.cu");
    let run = |case: &str| sandbox.run(&format!("run mistakes.cu --device sim --build-options=-G --filter '{case}'"));
    run("takes volatile for a fence").exits(1).says("no fence comes between");
    run("masks a racing read").says("the simulator saw no mistake");
}

#[test]
fn data_for_another_group_needs_a_barrier_with_the_global_flag() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "k.cl",
        "/*!\n[config]\n[test]\nkernel_name: k\nglobal_size: 128 0 0\nlocal_size: 64 0 0\n\
         arg_in: 0 buffer int[130] repeat 0\narg_out: 1 buffer int[1] 128\n!*/
         kernel void k(global int *work, global int *sum) {
             work[1 + get_global_id(0)] = 1;
             barrier(FLAG);
             if (get_local_id(0) > 0) return;
             mem_fence(CLK_GLOBAL_MEM_FENCE);
             if (atomic_inc(work) == 0) return;
             mem_fence(CLK_GLOBAL_MEM_FENCE);
             int total = 0;
             for (int i = 1; i <= 128; i++) total += work[i];
             *sum = total;
         }",
    );
    sandbox.run("run k.cl --device sim --build-options=-DFLAG=CLK_GLOBAL_MEM_FENCE").exits(0);
    sandbox.run("run k.cl --device sim --build-options=-DFLAG=CLK_LOCAL_MEM_FENCE").exits(1).says("race");
}

#[test]
fn a_copy_by_a_whole_group_does_not_give_a_draft_more_dimensions() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "k.cl",
        "kernel void k(global int *out, global const int *in) {
             local int s[256];
             event_t event = async_work_group_copy(s, in + get_group_id(0) * 256, 256, 0);
             wait_group_events(1, &event);
             out[get_global_id(0)] = s[255 - get_local_id(0)];
         }",
    );
    sandbox.write("k.program_test", sandbox.run("describe k.cl").exits(0).stdout);
    sandbox.run("run k.program_test").exits(0);
}
