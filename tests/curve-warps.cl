// Tensor cores serve only a whole warp, so `--backend tensor` must tell these launches apart.
// Each work-item repeats x = x^2 + x in two fields, from one of seven starts, and gives the low limbs.

/*!
[config]
name: Products of elements in whole, partial and divided warps
kernel_name: iterate

[test]
name: whole warps
global_size: 896 0 0
local_size: 128 0 0
arg_out: 0 buffer uint[896] repeat \
    0x71b3c3d1 0x0a57c9a2 0xb8de7e56 0xc8a3ac47 0x09686d34 0x24365388 0x71c21f25
arg_out: 1 buffer uint[896] repeat \
    0x06f8dbf6 0xb1f28297 0xedbf36f6 0xab557361 0x56d96cd3 0xbac0e7cf 0x13a1d5e0
arg_in: 2 uint 0
arg_in: 3 uint 0

[test]
name: a warp that is not full
global_size: 700 0 0
local_size: 100 0 0
arg_out: 0 buffer uint[700] repeat \
    0x71b3c3d1 0x0a57c9a2 0xb8de7e56 0xc8a3ac47 0x09686d34 0x24365388 0x71c21f25
arg_out: 1 buffer uint[700] repeat \
    0x06f8dbf6 0xb1f28297 0xedbf36f6 0xab557361 0x56d96cd3 0xbac0e7cf 0x13a1d5e0
arg_in: 2 uint 0
arg_in: 3 uint 0

[test]
name: warps of several rows and planes
dimensions: 3
global_size: 12 10 14
local_size: 6 5 7
arg_out: 0 buffer uint[1680] repeat \
    0x71b3c3d1 0x0a57c9a2 0xb8de7e56 0xc8a3ac47 0x09686d34 0x24365388 0x71c21f25
arg_out: 1 buffer uint[1680] repeat \
    0x06f8dbf6 0xb1f28297 0xedbf36f6 0xab557361 0x56d96cd3 0xbac0e7cf 0x13a1d5e0
arg_in: 2 uint 0
arg_in: 3 uint 0

[test]
name: warps that divide and join
global_size: 896 0 0
local_size: 128 0 0
arg_out: 0 buffer uint[896] repeat \
    0x71b3c3d1 0x0a57c9a2 0xb8de7e56 0xc8a3ac47 0x09686d34 0x24365388 0x71c21f25
arg_out: 1 buffer uint[896] repeat \
    0x06f8dbf6 0xb1f28297 0xedbf36f6 0xab557361 0x56d96cd3 0xbac0e7cf 0x13a1d5e0
arg_in: 2 uint 1
arg_in: 3 uint 0

[test]
name: warps that lose work-items as they go
global_size: 448 0 0
local_size: 64 0 0
arg_out: 0 buffer uint[448] repeat \
    0x71b3c3d1 0x8303488c 0xc4acf53b 0x8298b39e 0xcfaf821a 0xacf3f61a 0x083ddd48
arg_out: 1 buffer uint[448] repeat \
    0x06f8dbf6 0x1ff04f49 0x4276bfac 0xab462ebe 0xc5a22875 0x5b67b4b1 0x7930ed0f
arg_in: 2 uint 0
arg_in: 3 uint 1
!*/

#include "clarith/curves/bls12_381.h"
#include "clarith/curves/bn254.h"

// Every second round, a few work-items may get the same result by another branch.
#define DEFINE_ITERATE(field)                                                   \
    uint field##_iterate(uint start, uint rounds, bool branches) {              \
        field##_t x = field##_from_uint(start);                                 \
        for (uint round = 0; round < rounds; round++) {                         \
            if (branches && round % 2 == 1) {                                   \
                x = field##_add(field##_sqr(x), x);                             \
            } else {                                                            \
                x = field##_mul(x, field##_add(x, field##_one()));              \
            }                                                                   \
        }                                                                       \
        return field##_store(x).limb[0];                                        \
    }

DEFINE_ITERATE(bn254_field)
DEFINE_ITERATE(bls12_381_field)

kernel void iterate(global uint *narrow, global uint *wide, uint divides, uint lingers) {
    size_t row = get_global_id(2) * get_global_size(1) + get_global_id(1);
    uint i = row * get_global_size(0) + get_global_id(0);
    uint start = 2 + i % 7, rounds = lingers ? 10 + i % 7 : 10;
    narrow[i] = bn254_field_iterate(start, rounds, divides && i % 37 == 0);
    wide[i] = bls12_381_field_iterate(start, rounds, divides && i % 37 == 0);
}
