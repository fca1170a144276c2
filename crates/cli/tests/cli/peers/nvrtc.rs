//! The kernel library under NVRTC, which CuPy and PyCUDA compile with. It has no system headers, and none of GNU's extensions.

use crate::common::{Finished, Sandbox, repository};

/// Compiles `k.cu` to `k.ptx`, and prints the compiler's log.
const COMPILE: &str = "
from ctypes import CDLL, byref, c_char_p, c_void_p, create_string_buffer
nvrtc, program, text = CDLL('libnvrtc.so.13'), c_void_p(), create_string_buffer(1 << 24)
nvrtc.nvrtcCreateProgram(byref(program), open('k.cu', 'rb').read(), b'k.cu', 0, None, None)
status = nvrtc.nvrtcCompileProgram(program, 1, (c_char_p * 1)(b'-arch=compute_90'))
nvrtc.nvrtcGetProgramLog(program, text)
print(text.value.decode(), end='')
nvrtc.nvrtcGetPTX(program, text)
open('k.ptx', 'wb').write(text.value)
exit(status)";

#[test]
#[ignore = "scripts/test-with-peers"]
fn the_cupy_examples_kernel_builds_without_warnings_and_is_right() {
    let libraries = std::env::var_os("CLARITH_NVRTC").expect("NVRTC, which scripts/test-with-peers installs");
    let sandbox = Sandbox::new().with("LD_LIBRARY_PATH", libraries);
    let others = "--width 512 --curve bn254 --curve ed25519 --curve pallas --field 2^127-1 --extension qm31";
    sandbox.run(&format!("kernels export . --single-file --field gold=goldilocks.p {others}")).exits(0);
    let example = std::fs::read_to_string(repository().join("examples/inverses.py")).unwrap();
    sandbox.write("k.cu", sandbox.read("clarith.h") + example.split("\"\"\"").nth(3).unwrap());
    let compiled = Finished::from(sandbox.program("python3").args(["-c", COMPILE]).output().unwrap()).exits(0);
    assert_eq!(compiled.stdout, "");

    sandbox.write(
        "k.program_test",
        "[config]\nprogram_source_file: k.ptx\n[test]\nkernel_name: invert\nglobal_size: 3 0 0\narg_in: 1 uint 3\n\
         arg_in: 0 buffer ulong[3] 0 2 0x100000000\narg_out: 0 buffer ulong[3] 0 0x7fffffff80000001 0xfffffffe00000002\n",
    );
    sandbox.run("run k.program_test --device sim").exits(0).says("1 passed");
}
