//! Launching a kernel on a card: copying its buffers there, running it, and reading its outputs back.

use std::ffi::{c_int, c_void};
use std::ptr;

use clarith_text::counted;

use super::Cuda;
use super::driver::{DevicePointer, Driver, Handle, call};
use crate::worker::error::WorkerError;
use crate::worker::protocol::{Launch, LaunchOutput};
use crate::worker::runtime::buffers::{HostArgument, Returned};

/// `CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK`.
const MAX_THREADS: c_int = 0;
/// `CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES`.
const MAX_DYNAMIC_SHARED_BYTES: c_int = 8;

struct Allocation {
    driver: &'static Driver,
    pointer: DevicePointer,
}

impl Drop for Allocation {
    fn drop(&mut self) {
        // SAFETY: the driver gave us this pointer, and no kernel is running.
        unsafe { (self.driver.free)(self.pointer) };
    }
}

impl Cuda {
    pub(super) fn bind_and_run(
        &self,
        kernel: Handle,
        mut launch: Launch,
        shared: &mut [u8],
    ) -> Result<LaunchOutput, WorkerError> {
        let mut limit = 0;
        // SAFETY: the kernel is live, and the call writes one `int`.
        unsafe { call!(self.driver, "cuFuncGetAttribute", function_attribute(&mut limit, MAX_THREADS, kernel)) }
            .map_err(WorkerError::Refused)?;
        if let Some([group, ..]) = launch.grid.local.as_mut().filter(|_| launch.may_shrink_group) {
            *group = (*group).min(1 << limit.max(1).ilog2());
        }
        let grid @ [_, threads] =
            launch.grid.blocks_and_threads().map_err(|why| WorkerError::Unsupported(why.into()))?;
        if threads.iter().map(|&size| u128::from(size)).product::<u128>() > limit as u128 {
            return Err(WorkerError::GroupTooLarge { limit: limit as u64 });
        }

        self.allow_shared_memory(kernel, launch.grid.dynamic_shared_bytes).map_err(WorkerError::Refused)?;
        let (indices, mut held) = HostArgument::all_of(launch.arguments, shared)?;
        let bound = held.iter().map(|argument| self.bind(argument)).collect::<Result<Vec<_>, _>>();
        let (values, allocations): (Vec<_>, Vec<_>) = bound.map_err(WorkerError::Refused)?.into_iter().unzip();
        let members = Vec::from_iter(indices.into_iter().zip(values));
        let mut values = Vec::from_iter(clarith_ptx::parameter_values(&members).into_iter().map(|(_, value)| value));
        self.check_sizes(kernel, &values).map_err(WorkerError::Refused)?;
        let seconds = (0..launch.repeats)
            .map(|_| self.run(kernel, grid, launch.grid.dynamic_shared_bytes, &mut values))
            .collect::<Result<_, _>>()?;

        for (argument, allocation) in held.iter_mut().zip(&allocations) {
            if let (HostArgument::Buffer { bytes, returned, .. }, Some(allocation)) = (argument, allocation)
                && *returned != Returned::Nowhere
            {
                // SAFETY: the copy blocks, and the allocation is as long as the slice.
                unsafe {
                    call!(
                        self.driver,
                        "reading results",
                        download(bytes.as_mut_ptr().cast(), allocation.pointer, bytes.len())
                    )
                }
                .map_err(WorkerError::Lost)?;
            }
        }
        Ok(LaunchOutput {
            grid: launch.grid,
            returned: held.into_iter().map(|it| it.give_back(shared)).collect(),
            seconds,
        })
    }

    /// A kernel gets more than 48 KiB only if its host asks.
    fn allow_shared_memory(&self, kernel: Handle, bytes: u32) -> Result<(), String> {
        if bytes == 0 {
            return Ok(());
        }
        let doing = format!("asking for {bytes} bytes of dynamic shared memory");
        // SAFETY: the kernel is live, and no memory of ours is passed.
        unsafe { call!(self.driver, &doing, set_function_attribute(kernel, MAX_DYNAMIC_SHARED_BYTES, bytes as c_int)) }
    }

    /// The parameter's value, and the memory that it points to.
    fn bind(&self, argument: &HostArgument) -> Result<(Vec<u8>, Option<Allocation>), String> {
        let (bytes, window) = match argument {
            HostArgument::Value(bytes) => return Ok((bytes.clone(), None)),
            HostArgument::Null(size) => return Ok((vec![0; *size], None)),
            HostArgument::Buffer { bytes, window, .. } => (bytes, window),
        };
        let mut pointer = 0;
        // SAFETY: the call writes one pointer.
        unsafe { call!(self.driver, "allocating a buffer", allocate(&mut pointer, bytes.len().max(1))) }?;
        let allocation = Allocation { driver: self.driver, pointer };
        // SAFETY: the driver has read the slice when it returns, and the allocation is as long.
        unsafe { call!(self.driver, "filling a buffer", upload(pointer, bytes.as_ptr().cast(), bytes.len())) }?;
        Ok(((pointer + window.start as u64).to_le_bytes().into(), Some(allocation)))
    }

    /// The driver reads as many bytes as the kernel's parameters have, whatever it is given.
    fn check_sizes(&self, kernel: Handle, values: &[Vec<u8>]) -> Result<(), String> {
        let Some(parameter_info) = self.driver.parameter_info else { return Ok(()) };
        let size_of = |index: usize| {
            let (mut offset, mut size) = (0, 0);
            // SAFETY: the kernel is live, and the call writes two sizes. It fails past the last parameter.
            (unsafe { parameter_info(kernel, index, &mut offset, &mut size) } == 0).then_some(size)
        };
        let sizes = Vec::from_iter((0..).map_while(size_of));
        if sizes.len() != values.len() {
            return Err(format!("the kernel takes {}, not {}", counted(sizes.len(), "argument"), values.len()));
        }
        match (0..sizes.len()).find(|&index| sizes[index] != values[index].len()) {
            Some(index) => Err(format!(
                "argument {index} of the kernel has {}, not {}",
                counted(sizes[index], "byte"),
                values[index].len()
            )),
            None => Ok(()),
        }
    }

    /// Returns the card's time in seconds.
    fn run(
        &self,
        kernel: Handle,
        [[x, y, z], [width, height, depth]]: [[u32; 3]; 2],
        shared_bytes: u32,
        values: &mut [Vec<u8>],
    ) -> Result<f64, WorkerError> {
        let mut pointers = Vec::from_iter(values.iter_mut().map(|value| value.as_mut_ptr().cast::<c_void>()));
        let (driver, [start, end], stream, mut milliseconds) = (self.driver, self.events, ptr::null_mut(), 0.0);
        // SAFETY: every handle is live, and there is a value for each parameter. An older driver cannot say whether that is
        // so, and then a wrong count costs only this worker.
        unsafe {
            call!(driver, "cuEventRecord", record_event(start, stream)).map_err(WorkerError::Lost)?;
            call!(
                driver,
                "the launch",
                launch(
                    kernel,
                    x,
                    y,
                    z,
                    width,
                    height,
                    depth,
                    shared_bytes,
                    stream,
                    pointers.as_mut_ptr(),
                    ptr::null_mut()
                )
            )
            .map_err(WorkerError::Refused)?;
            // After a kernel's fault the context is of no more use, so the worker is replaced.
            call!(driver, "the kernel", record_event(end, stream)).map_err(WorkerError::Lost)?;
            call!(driver, "the kernel", synchronise()).map_err(WorkerError::Lost)?;
            call!(driver, "cuEventElapsedTime", elapsed(&mut milliseconds, start, end)).map_err(WorkerError::Lost)?;
        }
        Ok(f64::from(milliseconds) / 1e3)
    }
}
