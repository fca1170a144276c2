use super::*;
use crate::kernels;

fn device() -> Device {
    let version = String::from("OpenCL 3.0");
    let (opencl_c_version, extensions) = ("OpenCL C 1.2".into(), "cl_khr_fp64 -odd".into());
    Device { platform_version: version.clone(), version, opencl_c_version, extensions, ..Device::default() }
}

fn named(source: &str) -> String {
    kernels::inlined_with_lines(source, "my.cl")
}

#[test]
fn asm_is_found_in_macros_and_includes_but_not_in_dead_code() {
    let folder = tempfile::tempdir().unwrap();
    let header = "#define ADD(r, a) __asm__ __volatile__(\"add.u\" BITS \" %0, %0, %1;\" : \"+r\"(r) : \"r\"(a))\n";
    std::fs::write(folder.path().join("add.h"), header).unwrap();
    let source = r#"#include "add.h"
        void f(uint a) { // asm("in a comment")
            printf("asm(\"in a string\")");
        #ifdef __NV_CL_C_VERSION
            ADD(a, 1); ADD(a, 2);
        #else
            asm("v_add_u32 v0, v0, v0");
        #endif
        }"#;
    let options = format!("-cl-opt-disable -D 'BITS=\"32\"' -I {}", folder.path().display());
    let (text, count) = emulate(&named(source), &options.into(), &device()).unwrap();
    assert_eq!(count, 2);
    assert!(!text.contains("__asm__") && text.contains("in a string"), "{text}");
}

#[test]
fn conditions_see_the_macros_of_opencl() {
    let holds = |condition: &str, options: &str| {
        let source = format!("#if {condition}\nint yes;\n#endif\n");
        emulate(&source, &options.into(), &device()).unwrap().0.contains("yes")
    };
    assert!(holds("UINT_MAX == 4294967295 && LONG_MIN < INT_MIN && defined FLT_MAX && cl_khr_fp64", ""));
    assert!(holds("__OPENCL_C_VERSION__ == CL_VERSION_1_2 && __OPENCL_VERSION__ == 300", ""));
    assert!(holds("__OPENCL_C_VERSION__ == 200 && __FAST_RELAXED_MATH__", "-cl-std=CL2.0 -cl-fast-relaxed-math"));
    assert!(!holds("defined __x86_64__ || defined __linux__ || defined __FAST_RELAXED_MATH__", ""));
}

#[test]
fn a_preprocessor_error_names_the_users_line() {
    let error = emulate(&named("\n#include \"absent.h\"\n"), &"".into(), &device()).unwrap_err().to_string();
    assert!(error.contains("my.cl:2") && error.contains("absent.h"), "{error}");
}

#[test]
fn our_own_ptx_is_in_the_subset_and_draws_no_warning() {
    let (source, options) = (kernels::source(), "-DCLARITH_FORCE_PTX");
    assert!(emulate(&source, &format!("{options} -DCLARITH_PTX_EMULATED").into(), &device()).unwrap().1 >= 10);
    assert_eq!(warnings(&source, "any", &options.into(), &device()).unwrap(), []);
}

#[test]
fn ptx_for_tensor_cores_draws_no_warning_and_hides_none() {
    let kernel = r#"kernel void k(global f_t *x, global uint *n) {
        *x = f_mul(*x, *x);
        asm("mov.u32 %0, 1;" : "=r"(*n) : "r"(*n));
    }"#;
    let source = kernels::source() + &kernels::field("f", "bls12_381.p").unwrap() + kernel;
    let found = warnings(&source, "k", &"-DCLARITH_FORCE_PTX -DCLARITH_TENSOR_GROUP=128".into(), &device()).unwrap();
    assert!(matches!(&found[..], [only] if only.to_string().contains("never used")), "{found:?}");
}
