"""Makes compressed secp256k1 public keys on an OpenCL device.

clarith kernels export . --single-file --curve secp256k1
python3 public_keys.py clarith.h 1 2 0xdeadbeef
"""

import sys
from pathlib import Path

import pyopencl as cl

KERNELS = """
kernel void fill(global secp256k1_affine_t *table, uint bits) {
    secp256k1_fill_table(table, secp256k1_generator(), bits, get_global_id(0));
}

kernel void public_keys(global secp256k1_compressed_t *keys, global const clarith_u256 *secrets,
                        global const secp256k1_affine_t *table, uint bits) {
    size_t i = get_global_id(0);
    keys[i] = secp256k1_compress(secp256k1_to_affine(secp256k1_mul_table(table, bits, secrets[i])));
}
"""
TABLE_BITS = 8
TABLE_ENTRIES = 256 // TABLE_BITS << TABLE_BITS

# The header defines these as secp256k1_AFFINE_BYTES and secp256k1_COMPRESSED_BYTES.
AFFINE_BYTES = 64
KEY_BYTES = 33


def public_keys(header: str, secrets: list[int]) -> list[bytes]:
    context = cl.create_some_context(interactive=False)
    queue = cl.CommandQueue(context)
    program = cl.Program(context, header + KERNELS).build()
    bits = TABLE_BITS.to_bytes(4, "little")

    table = cl.Buffer(context, cl.mem_flags.READ_WRITE, TABLE_ENTRIES * AFFINE_BYTES)
    program.fill(queue, (TABLE_ENTRIES,), None, table, bits)

    packed = b"".join(secret.to_bytes(32, "little") for secret in secrets)
    scalars = cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=packed)
    keys = bytearray(KEY_BYTES * len(secrets))
    on_device = cl.Buffer(context, cl.mem_flags.WRITE_ONLY, len(keys))
    program.public_keys(queue, (len(secrets),), None, on_device, scalars, table, bits)
    cl.enqueue_copy(queue, keys, on_device)
    return [bytes(keys[at : at + KEY_BYTES]) for at in range(0, len(keys), KEY_BYTES)]


if __name__ == "__main__":
    for key in public_keys(Path(sys.argv[1]).read_text(), [int(word, 0) for word in sys.argv[2:]]):
        print(key.hex())
