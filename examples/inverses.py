"""Inverts numbers modulo the Goldilocks prime from CuPy, which compiles the library with NVRTC.

clarith kernels export . --single-file --field gold=goldilocks.p
python3 inverses.py clarith.h 2 3 0xdeadbeef
"""

import sys
from pathlib import Path

import cupy

KERNEL = """
extern "C" __global__ void invert(ulong *numbers, uint count) {
    uint i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count) numbers[i] = gold_to_ulong(gold_one() / gold_from_ulong(numbers[i]));
}
"""
BLOCK = 128


def inverses(header: str, numbers: list[int]) -> list[int]:
    on_card = cupy.array(numbers, dtype=cupy.uint64)
    blocks = (len(numbers) + BLOCK - 1) // BLOCK
    cupy.RawKernel(header + KERNEL, "invert")((blocks,), (BLOCK,), (on_card, cupy.uint32(len(numbers))))
    return [int(number) for number in on_card.get()]


if __name__ == "__main__":
    for inverse in inverses(Path(sys.argv[1]).read_text(), [int(word, 0) for word in sys.argv[2:]]):
        print(inverse)
