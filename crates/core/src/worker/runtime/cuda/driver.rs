//! The few functions of CUDA's driver API that clarith calls. The library is opened when it is first needed, so clarith
//! starts without it.

use std::ffi::{CStr, c_char, c_int, c_uint, c_void};
use std::sync::LazyLock;

use libloading::Library;

use crate::worker::error::WorkerError;

pub type Handle = *mut c_void;
pub type DevicePointer = u64;
pub type Status = c_int;

macro_rules! driver_functions {
    ($($name:ident = $symbol:literal ($($parameter:ty),*);)*) => {
        pub struct Driver {
            $(pub $name: unsafe extern "C" fn($($parameter),*) -> Status,)*
            /// Only drivers for CUDA 12.4 and later have this.
            pub parameter_info: Option<unsafe extern "C" fn(Handle, usize, *mut usize, *mut usize) -> Status>,
            _library: Library,
        }

        fn open() -> Result<Driver, libloading::Error> {
            // SAFETY: this runs NVIDIA's own initialisers. Each type is the one that `cuda.h` gives the symbol, and the
            // library stays loaded for as long as the pointers last.
            unsafe {
                let library = Library::new("libcuda.so.1")?;
                Ok(Driver {
                    $($name: *library.get($symbol)?,)*
                    parameter_info: library.get(b"cuFuncGetParamInfo").ok().map(|symbol| *symbol),
                    _library: library,
                })
            }
        }
    };
}

driver_functions! {
    init = b"cuInit" (c_uint);
    version = b"cuDriverGetVersion" (*mut c_int);
    error_name = b"cuGetErrorName" (Status, *mut *const c_char);
    device_count = b"cuDeviceGetCount" (*mut c_int);
    device = b"cuDeviceGet" (*mut c_int, c_int);
    device_name = b"cuDeviceGetName" (*mut c_char, c_int, c_int);
    device_attribute = b"cuDeviceGetAttribute" (*mut c_int, c_int, c_int);
    device_memory = b"cuDeviceTotalMem_v2" (*mut usize, c_int);
    retain_context = b"cuDevicePrimaryCtxRetain" (*mut Handle, c_int);
    set_context = b"cuCtxSetCurrent" (Handle);
    synchronise = b"cuCtxSynchronize" ();
    load_module = b"cuModuleLoadData" (*mut Handle, *const c_void);
    unload_module = b"cuModuleUnload" (Handle);
    function = b"cuModuleGetFunction" (*mut Handle, Handle, *const c_char);
    function_attribute = b"cuFuncGetAttribute" (*mut c_int, c_int, Handle);
    set_function_attribute = b"cuFuncSetAttribute" (Handle, c_int, c_int);
    allocate = b"cuMemAlloc_v2" (*mut DevicePointer, usize);
    free = b"cuMemFree_v2" (DevicePointer);
    upload = b"cuMemcpyHtoD_v2" (DevicePointer, *const c_void, usize);
    download = b"cuMemcpyDtoH_v2" (*mut c_void, DevicePointer, usize);
    launch = b"cuLaunchKernel" (Handle, c_uint, c_uint, c_uint, c_uint, c_uint, c_uint, c_uint, Handle, *mut *mut c_void, *mut *mut c_void);
    create_event = b"cuEventCreate" (*mut Handle, c_uint);
    record_event = b"cuEventRecord" (Handle, Handle);
    elapsed = b"cuEventElapsedTime" (*mut f32, Handle, Handle);
}

/// `Unavailable` means that this machine has no driver.
pub fn driver() -> Result<&'static Driver, WorkerError> {
    static DRIVER: LazyLock<Result<Driver, String>> = LazyLock::new(|| open().map_err(|error| error.to_string()));
    DRIVER.as_ref().map_err(|error| WorkerError::Unavailable(format!("no CUDA driver is installed ({error})")))
}

impl Driver {
    /// The error says what failed, and how.
    pub fn check(&self, doing: &str, status: Status) -> Result<(), String> {
        if status == 0 {
            return Ok(());
        }
        let mut name = std::ptr::null();
        // SAFETY: the driver either fails, or points `name` at a constant string of its own.
        let name = unsafe { ((self.error_name)(status, &mut name) == 0).then(|| CStr::from_ptr(name)) };
        Err(format!("{doing} failed: {} ({status})", name.unwrap_or(c"an unknown error").to_string_lossy()))
    }
}

/// Calls one of the driver's functions, and turns its status into a result.
macro_rules! call {
    ($driver:expr, $doing:expr, $name:ident($($argument:expr),*)) => {
        $driver.check($doing, ($driver.$name)($($argument),*))
    };
}
pub(super) use call;
