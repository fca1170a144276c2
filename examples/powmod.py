"""Raises numbers to powers modulo 2^255 - 19 on an OpenCL device, and checks them against Python.

clarith kernels export . --single-file
python3 powmod.py clarith.h
"""

import random
import sys
from pathlib import Path

import pyopencl as cl

KERNEL = """
kernel void powmod(global clarith_u256 *x, global const clarith_u256 *exponent, global const clarith_u256 *m) {
    size_t i = get_global_id(0);
    x[i] = clarith_u256_powmod(x[i], exponent[i], *m);
}
"""
MODULUS = 2**255 - 19
BYTES = 32


def main(header: Path) -> None:
    context = cl.create_some_context(interactive=False)
    queue = cl.CommandQueue(context)
    program = cl.Program(context, header.read_text() + KERNEL).build()

    def to_device(numbers: list[int]) -> object:
        packed = b"".join(number.to_bytes(BYTES, "little") for number in numbers)
        return cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=packed)

    bases, exponents = ([random.getrandbits(256) for _ in range(64)] for _ in range(2))
    powers = to_device(bases)
    program.powmod(queue, (len(bases),), None, powers, to_device(exponents), to_device([MODULUS]))
    packed = bytearray(BYTES * len(bases))
    cl.enqueue_copy(queue, packed, powers)

    results = [int.from_bytes(packed[at : at + BYTES], "little") for at in range(0, len(packed), BYTES)]
    right = sum(result == pow(base, exponent, MODULUS) for result, base, exponent in zip(results, bases, exponents))
    print(f"{right} of {len(bases)} powers are right on {context.devices[0].name}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
