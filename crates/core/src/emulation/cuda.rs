//! A user's CUDA as OpenCL C: it is preprocessed as nvcc would do it, and then [`clarith_ptx`] rewrites it.

use std::path::Path;

pub use clarith_ptx::cuda::Translation;
use clarith_ptx::cuda::{CALL, OWN_FILE, translate};

use super::{EmulationError, preprocess};
use crate::build_options::BuildOptions;
use crate::includes::line_marker;

const BUILT_INS: &str = include_str!("cuda.h");

/// What device code needs of these is among the built-ins, and the rest is for the host.
const SYSTEM_HEADERS: &str = "cuda.h cuda_runtime.h cuda_runtime_api.h device_launch_parameters.h device_functions.h \
    vector_types.h curand.h curand_kernel.h cooperative_groups.h assert.h ctype.h errno.h float.h inttypes.h limits.h \
    math.h memory.h stdarg.h stdbool.h stddef.h stdint.h stdio.h stdlib.h string.h time.h unistd.h sys/time.h sys/types.h \
    algorithm array cassert chrono cinttypes climits cmath cstddef cstdint cstdio cstdlib cstring ctime fstream iomanip \
    iostream limits map memory random sstream stdexcept string thread type_traits utility vector";

pub fn is_cuda(file: &Path) -> bool {
    file.extension().is_some_and(|it| it.eq_ignore_ascii_case("cu") || it.eq_ignore_ascii_case("cuh"))
}

/// `variables` are those that the call is given, and no macro may stand for.
pub fn to_opencl(
    source: &str,
    call: &str,
    variables: &[String],
    options: &BuildOptions,
) -> Result<Translation, EmulationError> {
    let undefined = String::from_iter(variables.iter().map(|name| format!("#undef {name}\n")));
    let (own, of_call) = (line_marker(1, OWN_FILE), line_marker(1, "--call"));
    let whole = format!("{own}{BUILT_INS}{source}{undefined}{of_call}void {CALL}(void) {{ {call}\n;}}\n");
    let preprocessed = || {
        let folder = tempfile::tempdir()?;
        std::fs::create_dir(folder.path().join("sys"))?;
        SYSTEM_HEADERS.split_whitespace().try_for_each(|name| std::fs::write(folder.path().join(name), ""))?;
        preprocess::run_bare(&whole, options, folder.path())
    };
    let text = preprocessed().map_err(|cause| EmulationError(format!("cannot preprocess the CUDA source: {cause}")))?;
    translate(&text, variables)
}
