//! Launching an OpenCL kernel: binding its arguments, running it, and reading its outputs back.

use std::ffi::c_void;
use std::ops::Range;
use std::ptr;

use opencl3::error_codes::{CL_DEVICE_NOT_AVAILABLE, CL_OUT_OF_RESOURCES, ClError};
use opencl3::kernel::Kernel;
use opencl3::memory::{
    self as cl, CL_MEM_COPY_HOST_PTR, CL_MEM_OBJECT_IMAGE2D, CL_MEM_READ_ONLY, CL_MEM_READ_WRITE, CL_MEM_WRITE_ONLY,
    ClMem,
};
use opencl3::program::Program;
use opencl3::types::{CL_BLOCKING, cl_image_desc, cl_image_format};

use super::{OpenCl, failure, refused, without_nul};
use crate::worker::error::WorkerError;
use crate::worker::protocol::{Argument, Buffer, Grid, Image, Launch, LaunchOutput, Region};

/// OpenCL's largest pixel: four 32-bit channels.
const MAX_PIXEL_BYTES: usize = 16;

/// What an argument keeps alive until the kernel has run.
enum BoundArgument {
    Nothing,
    Buffer { _window: Option<cl::Buffer<u8>>, whole: cl::Buffer<u8>, contents: Vec<u8>, returned: usize },
    Shared { buffer: cl::Buffer<u8>, returned: Range<usize> },
    Image(cl::Image, Image),
    Sampler { _sampler: cl::Sampler },
}

fn lost(call: &str) -> impl Fn(ClError) -> WorkerError {
    move |error| WorkerError::Lost(failure(call, error))
}

impl OpenCl {
    pub(super) fn bind_and_run(
        &self,
        program: &Program,
        mut launch: Launch,
        shared: &mut [u8],
    ) -> Result<LaunchOutput, WorkerError> {
        let kernel = Kernel::create(program, without_nul(&launch.kernel)?)
            .map_err(refused(&format!("clCreateKernel for `{}`", launch.kernel)))?;
        if let Some([group, ..]) = launch.grid.local.as_mut().filter(|_| launch.may_shrink_group) {
            let limit = kernel.get_work_group_size(self.context.default_device()).unwrap_or(usize::MAX);
            *group = (*group).min(1 << limit.max(1).ilog2());
        }
        let mut bound = Vec::new();
        let member = |(index, argument): &(u32, Argument)| {
            if let Argument::Value(bytes) = argument { Some((*index, bytes.clone())) } else { None }
        };
        let values = clarith_ptx::parameter_values(&Vec::from_iter(launch.arguments.iter().filter_map(member)));
        for (index, argument) in launch.arguments {
            // Each member of a struct sets the whole of it.
            let argument = values
                .iter()
                .find(|(own, _)| *own == index)
                .map_or(argument, |(_, value)| Argument::Value(value.clone()));
            let call = format!("setting argument {index}");
            bound.push(self.bind(&kernel, index, argument, shared).map_err(refused(&call))?);
        }
        let outcome = (|| {
            let seconds = (0..launch.repeats).map(|_| self.run(&kernel, &launch.grid));
            let seconds = seconds.collect::<Result<_, _>>()?;
            let returned = bound.iter_mut().map(|bound| self.read_back(bound, shared).map(Into::into));
            let returned = returned.collect::<Result<_, _>>().map_err(lost("reading results"))?;
            Ok(LaunchOutput { returned, seconds, grid: launch.grid })
        })();
        if let Err(WorkerError::Lost(_)) = outcome {
            // Releases fail on a lost device, and opencl3 would panic. The worker is ended next.
            std::mem::forget((kernel, bound));
        }
        outcome
    }

    fn bind(
        &self,
        kernel: &Kernel,
        index: u32,
        argument: Argument,
        shared: &mut [u8],
    ) -> Result<BoundArgument, ClError> {
        match argument {
            Argument::Value(bytes) => {
                // SAFETY: pointer and length are those of one live slice, which the driver copies.
                // If it takes the bytes for a handle, the crash costs only this worker.
                unsafe { cl3::kernel::set_kernel_arg(kernel.get(), index, bytes.len(), bytes.as_ptr().cast())? };
                Ok(BoundArgument::Nothing)
            }
            Argument::Null(size) => {
                // SAFETY: no memory of ours is passed.
                unsafe { kernel.set_arg_local_buffer(index, size)? };
                Ok(BoundArgument::Nothing)
            }
            Argument::Buffer(buffer) => self.bind_buffer(kernel, index, buffer),
            Argument::Shared(Region { bytes, fill }) => {
                let contents = &mut shared[bytes.clone()];
                fill.inspect(|&byte| contents.fill(byte));
                let buffer = self.buffer_holding(contents)?;
                // SAFETY: the handle is live, and `BoundArgument` keeps it so.
                unsafe { kernel.set_arg(index, &buffer.get())? };
                Ok(BoundArgument::Shared { buffer, returned: if fill.is_some() { bytes } else { 0..0 } })
            }
            Argument::Image(image) => self.bind_image(kernel, index, image),
            Argument::Sampler(wanted) => {
                let sampler =
                    cl::Sampler::create(&self.context, wanted.normalized.into(), wanted.addressing, wanted.filter)?;
                // SAFETY: the handle is live, and `BoundArgument` keeps it so.
                unsafe { kernel.set_arg(index, &sampler.get())? };
                Ok(BoundArgument::Sampler { _sampler: sampler })
            }
        }
    }

    fn buffer_holding(&self, contents: &mut [u8]) -> Result<cl::Buffer<u8>, ClError> {
        let flags = CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR;
        // SAFETY: pointer and length are those of one live slice, which the driver copies before it returns.
        unsafe { cl::Buffer::create(&self.context, flags, contents.len(), contents.as_mut_ptr().cast()) }
    }

    fn bind_buffer(&self, kernel: &Kernel, index: u32, buffer: Buffer) -> Result<BoundArgument, ClError> {
        let (window, returned, mut contents) = (buffer.window.clone(), buffer.returned, buffer.into_contents());
        let whole = self.buffer_holding(&mut contents)?;
        let window = match window {
            // SAFETY: the driver checks the range, and `BoundArgument` keeps the parent alive.
            Some(range) => Some(unsafe { whole.create_sub_buffer(CL_MEM_READ_WRITE, range.start, range.len())? }),
            None => None,
        };
        // SAFETY: the handle is live, and `BoundArgument` keeps it so.
        unsafe { kernel.set_arg(index, &window.as_ref().unwrap_or(&whole).get())? };
        Ok(BoundArgument::Buffer { _window: window, whole, contents, returned })
    }

    fn bind_image(&self, kernel: &Kernel, index: u32, image: Image) -> Result<BoundArgument, ClError> {
        let format =
            cl_image_format { image_channel_order: image.format.order, image_channel_data_type: image.format.channel };
        let description = cl_image_desc {
            image_type: CL_MEM_OBJECT_IMAGE2D,
            image_width: image.format.width,
            image_height: image.format.height,
            image_depth: 1,
            image_array_size: 1,
            image_row_pitch: 0,
            image_slice_pitch: 0,
            num_mip_levels: 0,
            num_samples: 0,
            buffer: ptr::null_mut(),
        };
        let access = if image.is_output { CL_MEM_WRITE_ONLY } else { CL_MEM_READ_ONLY };
        let mut pixels = room_for_any_format(&image);
        let host: *mut c_void = pixels.as_mut_ptr().cast();
        // SAFETY: `pixels` is large enough for this many pixels of any format, and is copied.
        let handle =
            unsafe { cl::Image::create(&self.context, access | CL_MEM_COPY_HOST_PTR, &format, &description, host)? };
        // SAFETY: the handle is live, and `BoundArgument` keeps it so.
        unsafe { kernel.set_arg(index, &handle.get())? };
        Ok(BoundArgument::Image(handle, image))
    }

    /// Returns the device's time in seconds.
    fn run(&self, kernel: &Kernel, grid: &Grid) -> Result<f64, WorkerError> {
        if !(1..=3).contains(&grid.dimensions) {
            return Err(WorkerError::Refused(format!("OpenCL has no grid of {} dimensions", grid.dimensions)));
        }
        let [offset, global, local] = [grid.offset, Some(grid.global), grid.local]
            .map(|sizes| sizes.map(|sizes| sizes.map(|size| size as usize)));
        let pointer = |sizes: &Option<[usize; 3]>| sizes.as_ref().map_or(ptr::null(), |it| it.as_ptr());
        // SAFETY: each array has three sizes, and at most three are read. The kernel itself may
        // do anything to this process, which is why it runs in a worker.
        let event = unsafe {
            self.queue.enqueue_nd_range_kernel(
                kernel.get(),
                grid.dimensions,
                pointer(&offset),
                pointer(&global),
                pointer(&local),
                &[],
            )
        };
        let event = event.map_err(|error| match error.0 {
            CL_DEVICE_NOT_AVAILABLE | CL_OUT_OF_RESOURCES => lost("clEnqueueNDRangeKernel")(error),
            _ => self.group_too_large(kernel, grid).unwrap_or_else(|| refused("clEnqueueNDRangeKernel")(error)),
        })?;
        if let Err(error) = self.queue.finish().and_then(|()| event.wait()) {
            std::mem::forget(event);
            return Err(lost("waiting for the kernel")(error));
        }
        let start = event.profiling_command_start().unwrap_or_default();
        let end = event.profiling_command_end().unwrap_or_default();
        Ok(end.saturating_sub(start) as f64 * 1e-9)
    }

    /// Whether a launch failed because the kernel's limit on the size of a group is below the device's,
    /// which OpenCL allows. That does not excuse a kernel that itself requires a size.
    fn group_too_large(&self, kernel: &Kernel, grid: &Grid) -> Option<WorkerError> {
        let device = self.context.default_device();
        let items = grid.local?.into_iter().take(grid.dimensions as usize).fold(1, u64::saturating_mul);
        let limit = kernel.get_work_group_size(device).ok()? as u64;
        let requires_size = kernel.get_compile_work_group_size(device).ok()?.iter().any(|&size| size > 0);
        (items > limit && !requires_size).then_some(WorkerError::GroupTooLarge { limit })
    }

    fn read_back(&self, bound: &mut BoundArgument, shared: &mut [u8]) -> Result<Vec<u8>, ClError> {
        match bound {
            BoundArgument::Shared { buffer, returned } if returned.start < returned.end => {
                // SAFETY: the read blocks, and its length is the slice's.
                unsafe { self.queue.enqueue_read_buffer(buffer, CL_BLOCKING, 0, &mut shared[returned.clone()], &[])? };
                Ok(Vec::new())
            }
            BoundArgument::Buffer { whole, contents, returned: returned @ 1.., .. } => {
                contents.truncate(*returned);
                // SAFETY: the read blocks, and its length is the slice's.
                unsafe { self.queue.enqueue_read_buffer(whole, CL_BLOCKING, 0, contents, &[])? };
                Ok(std::mem::take(contents))
            }
            BoundArgument::Image(handle, image) if image.is_output => {
                let mut pixels = room_for_any_format(image);
                let (origin, region) = ([0; 3], [image.format.width, image.format.height, 1]);
                let host = pixels.as_mut_ptr().cast();
                // SAFETY: the read blocks, and `pixels` is large enough for any format.
                unsafe {
                    self.queue.enqueue_read_image(
                        handle,
                        CL_BLOCKING,
                        origin.as_ptr(),
                        region.as_ptr(),
                        0,
                        0,
                        host,
                        &[],
                    )?
                };
                pixels.truncate(image.pixels.len());
                Ok(pixels)
            }
            _ => Ok(Vec::new()),
        }
    }
}

/// The image's pixels, padded in case its format needs more bytes than the suite's type gave.
fn room_for_any_format(image: &Image) -> Vec<u8> {
    let mut pixels = image.pixels.clone();
    let needed = image.format.width * image.format.height * MAX_PIXEL_BYTES;
    pixels.resize(needed.max(pixels.len()), 0);
    pixels
}
