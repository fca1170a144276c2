//! Inverts some numbers modulo secp256k1's prime on the first OpenCL device, with the kernel source
//! that `clarith-core` provides: `cargo run --example field_inverse`.

// OpenCL's calls are unsafe.
#![allow(unsafe_code)]

use std::error::Error;

use clarith_core::kernels;
use opencl3::command_queue::CommandQueue;
use opencl3::context::Context;
use opencl3::device::{CL_DEVICE_TYPE_ALL, Device, get_all_devices};
use opencl3::kernel::{ExecuteKernel, Kernel};
use opencl3::memory::{Buffer, CL_MEM_COPY_HOST_PTR};
use opencl3::program::Program;
use opencl3::types::CL_BLOCKING;

/// Eight limbs, least significant first, as `clarith_u256` has them.
type U256 = [u32; 8];

const KERNEL: &str = "
kernel void invert(global clarith_u256 *numbers) {
    size_t i = get_global_id(0);
    numbers[i] = fe_store(fe_inv(fe_load(numbers[i])));
}";

fn invert(numbers: &mut [U256]) -> Result<(), Box<dyn Error>> {
    let device = *get_all_devices(CL_DEVICE_TYPE_ALL)?.first().ok_or("there is no OpenCL device")?;
    let context = Context::from_device(&Device::new(device))?;
    let queue = CommandQueue::create_default(&context, 0)?;

    let source = kernels::source() + &kernels::field("fe", "secp256k1.p")? + KERNEL;
    let program = Program::create_and_build_from_source(&context, &source, "")?;
    let kernel = Kernel::create(&program, "invert")?;

    // SAFETY: the buffer is as long as `numbers`, each work-item takes one, and the read blocks.
    unsafe {
        let buffer =
            Buffer::<U256>::create(&context, CL_MEM_COPY_HOST_PTR, numbers.len(), numbers.as_mut_ptr().cast())?;
        ExecuteKernel::new(&kernel).set_arg(&buffer).set_global_work_size(numbers.len()).enqueue_nd_range(&queue)?;
        queue.enqueue_read_buffer(&buffer, CL_BLOCKING, 0, numbers, &[])?;
    }
    Ok(())
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut numbers = [1, 2, 3].map(|number| [number, 0, 0, 0, 0, 0, 0, 0]);
    invert(&mut numbers)?;
    for (number, inverse) in (1..).zip(numbers) {
        println!("1/{number} = 0x{}", String::from_iter(inverse.iter().rev().map(|limb| format!("{limb:08x}"))));
    }
    Ok(())
}

#[test]
fn the_inverse_of_two_is_half_of_one_more_than_the_prime() {
    let mut numbers = [[2, 0, 0, 0, 0, 0, 0, 0]];
    invert(&mut numbers).unwrap();
    assert_eq!(numbers, [[0x7fff_fe18, !0, !0, !0, !0, !0, !0, 0x7fff_ffff]]);
}
