//! A number-theoretic transform in BN254's scalar field on the first OpenCL device, with the kernel
//! source that `clarith-core` provides: `cargo run --example ntt`.

// OpenCL's calls are unsafe.
#![allow(unsafe_code)]

use std::error::Error;
use std::ptr::null_mut;

use clarith_core::kernels;
use opencl3::command_queue::CommandQueue;
use opencl3::context::Context;
use opencl3::device::{CL_DEVICE_TYPE_ALL, Device, get_all_devices};
use opencl3::kernel::{ExecuteKernel, Kernel};
use opencl3::memory::{Buffer, CL_MEM_COPY_HOST_PTR, CL_MEM_READ_WRITE};
use opencl3::program::Program;
use opencl3::types::CL_BLOCKING;

/// Eight limbs, least significant first, as `clarith_u256` has them.
type U256 = [u32; 8];

const MODULUS: &str = "bn254.r";

const KERNELS: &str = "
// Each number becomes an element, in the place whose bits are its own reversed.
kernel void load(global fr_t *x, global const clarith_u256 *numbers) {
    uint i = get_global_id(0), reversed = 0;
    for (uint bit = 1; bit < get_global_size(0); bit *= 2) {
        reversed = 2 * reversed + ((i & bit) != 0);
    }
    x[reversed] = fr_load(numbers[i]);
}

// Joins transforms of 2^stage points in pairs. A faster one would read its twiddles from a table.
kernel void butterflies(global fr_t *x, uint stage) {
    uint span = 1 << stage, k = get_global_id(0) % span, i = 2 * get_global_id(0) - k;
    fr_t twiddle = fr_pow(fr_root_of_unity(stage + 1), clarith_u256_from_uint(k));
    fr_t u = fr_mul(x[i + span], twiddle);
    x[i + span] = fr_sub(x[i], u);
    x[i] = fr_add(x[i], u);
}

kernel void store(global const fr_t *x, global clarith_u256 *numbers) {
    numbers[get_global_id(0)] = fr_store(x[get_global_id(0)]);
}";

/// From a polynomial's coefficients to its values at the roots of unity. Their count is a power of two.
fn transform(numbers: &mut [U256]) -> Result<(), Box<dyn Error>> {
    let device = *get_all_devices(CL_DEVICE_TYPE_ALL)?.first().ok_or("there is no OpenCL device")?;
    let context = Context::from_device(&Device::new(device))?;
    let queue = CommandQueue::create_default(&context, 0)?;

    let source = kernels::source() + &kernels::field("fr", MODULUS)? + KERNELS;
    let program = Program::create_and_build_from_source(&context, &source, "")?;
    let [load, butterflies, store] = ["load", "butterflies", "store"].map(|name| Kernel::create(&program, name));
    let (load, butterflies, store, count) = (load?, butterflies?, store?, numbers.len());

    // SAFETY: each buffer holds `count` of its kind, the kernels stay below that, and the read blocks.
    unsafe {
        let plain = Buffer::<U256>::create(&context, CL_MEM_COPY_HOST_PTR, count, numbers.as_mut_ptr().cast())?;
        let elements =
            Buffer::<u8>::create(&context, CL_MEM_READ_WRITE, count * kernels::element_bytes(MODULUS)?, null_mut())?;
        ExecuteKernel::new(&load)
            .set_arg(&elements)
            .set_arg(&plain)
            .set_global_work_size(count)
            .enqueue_nd_range(&queue)?;
        for stage in 0..count.ilog2() {
            ExecuteKernel::new(&butterflies)
                .set_arg(&elements)
                .set_arg(&stage)
                .set_global_work_size(count / 2)
                .enqueue_nd_range(&queue)?;
        }
        ExecuteKernel::new(&store)
            .set_arg(&elements)
            .set_arg(&plain)
            .set_global_work_size(count)
            .enqueue_nd_range(&queue)?;
        queue.enqueue_read_buffer(&plain, CL_BLOCKING, 0, numbers, &[])?;
    }
    Ok(())
}

fn counting(count: u32) -> Vec<U256> {
    (1..=count).map(|number| [number, 0, 0, 0, 0, 0, 0, 0]).collect()
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut numbers = counting(8);
    transform(&mut numbers)?;
    for value in numbers {
        println!("0x{}", String::from_iter(value.iter().rev().map(|limb| format!("{limb:08x}"))));
    }
    Ok(())
}

#[test]
fn it_agrees_with_evaluating_the_polynomial_in_arkworks() {
    use ark_bn254::Fr;
    use ark_ff::{FftField, Field, PrimeField};

    let mut numbers = counting(16);
    transform(&mut numbers).unwrap();
    for (power, value) in (0..).zip(numbers) {
        let at = Fr::get_root_of_unity(16).unwrap().pow([power]);
        let expected = (1..=16_u32).rev().fold(Fr::from(0), |sum, coefficient| sum * at + Fr::from(coefficient));
        assert_eq!(Fr::from_le_bytes_mod_order(value.map(u32::to_le_bytes).as_flattened()), expected);
    }
}
