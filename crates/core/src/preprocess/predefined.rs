//! The macros that an OpenCL compiler would define, which the system's preprocessor lacks.

use crate::build_options::{BuildOptions, Switch};
use crate::device::Device;

/// These can appear in `#if`, so they need their values.
const INTEGERS: &str = "__ENDIAN_LITTLE__=1 \
    CL_VERSION_1_0=100 CL_VERSION_1_1=110 CL_VERSION_1_2=120 CL_VERSION_2_0=200 CL_VERSION_3_0=300 \
    CHAR_BIT=8 CHAR_MAX=127 CHAR_MIN=(-127-1) SCHAR_MAX=127 SCHAR_MIN=(-127-1) UCHAR_MAX=255 \
    SHRT_MAX=32767 SHRT_MIN=(-32767-1) USHRT_MAX=65535 \
    INT_MAX=2147483647 INT_MIN=(-2147483647-1) UINT_MAX=0xffffffff \
    LONG_MAX=0x7fffffffffffffffL LONG_MIN=(-0x7fffffffffffffffL-1) ULONG_MAX=0xffffffffffffffffUL \
    FLT_DIG=6 FLT_MANT_DIG=24 FLT_MAX_10_EXP=38 FLT_MAX_EXP=128 FLT_MIN_10_EXP=(-37) FLT_MIN_EXP=(-125) FLT_RADIX=2";

/// These can only be asked about with `#ifdef`. Each stands for itself, and the driver expands it.
const LEFT_TO_THE_DRIVER: &str = "FLT_MAX FLT_MIN FLT_EPSILON MAXFLOAT HUGE_VALF INFINITY NAN \
    M_E_F M_LOG2E_F M_LOG10E_F M_LN2_F M_LN10_F M_PI_F M_PI_2_F M_PI_4_F M_1_PI_F M_2_PI_F M_2_SQRTPI_F \
    M_SQRT2_F M_SQRT1_2_F CLK_LOCAL_MEM_FENCE CLK_GLOBAL_MEM_FENCE";

/// Each as `NAME=VALUE`.
pub fn macros(options: &BuildOptions, device: &Device) -> Vec<String> {
    let language = options.language().unwrap_or(device.language_version().min(12));
    let mut macros = vec![
        format!("__OPENCL_VERSION__={}", device.api_version() * 10),
        format!("__OPENCL_C_VERSION__={}", language * 10),
    ];
    if device.runs_ptx() {
        macros.push("__NV_CL_C_VERSION=120".into());
    }
    macros.extend(INTEGERS.split_whitespace().map(String::from));
    macros.extend(LEFT_TO_THE_DRIVER.split_whitespace().map(|name| format!("{name}={name}")));

    let features = [
        ("__IMAGE_SUPPORT__", device.images),
        ("__FAST_RELAXED_MATH__", options.has(Switch::FastRelaxedMath)),
        ("__opencl_c_int64", language >= 30),
        ("__opencl_c_fp64", language >= 30 && device.float.double),
        ("__opencl_c_images", language >= 30 && device.images),
    ];
    let features = features.into_iter().filter_map(|(name, present)| present.then_some(name));
    let is_extension =
        |name: &&str| name.starts_with("cl") && name.chars().all(|it| it.is_ascii_alphanumeric() || it == '_');
    let extensions = device.extensions.split_whitespace().filter(is_extension);
    macros.extend(features.chain(extensions).map(|name| format!("{name}=1")));
    macros
}
