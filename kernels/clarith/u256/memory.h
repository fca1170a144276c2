// Loads and stores of 32 bytes, in either byte order and at any alignment.
//
// Each is overloaded on the address space: global, local, private or generic, and constant for loads.
#ifndef CLARITH_U256_MEMORY_H
#define CLARITH_U256_MEMORY_H

#include "types.h"

// `first` is the place of the least significant byte, so byte i is at i ^ first.
#define CLARITH_IMPL_LOAD(name, space, first)                             \
    CLARITH_IMPL_OVERLOADED clarith_u256 name(const space uchar *bytes) { \
        clarith_u256 a = clarith_u256_from_uint(0);                       \
        CLARITH_IMPL_UNROLLED for (int i = 0; i < 32; i++) {              \
            a.limb[i / 4] |= (uint)bytes[i ^ first] << (i % 4 * 8);       \
        }                                                                 \
        return a;                                                         \
    }

#define CLARITH_IMPL_STORE(name, space, first)                              \
    CLARITH_IMPL_OVERLOADED void name(space uchar *bytes, clarith_u256 a) { \
        CLARITH_IMPL_UNROLLED for (int i = 0; i < 32; i++) {                \
            bytes[i ^ first] = (uchar)(a.limb[i / 4] >> (i % 4 * 8));       \
        }                                                                   \
    }

#define CLARITH_IMPL_LOADS(space)                     \
    CLARITH_IMPL_LOAD(clarith_u256_load_le, space, 0) \
    CLARITH_IMPL_LOAD(clarith_u256_load_be, space, 31)

#define CLARITH_IMPL_STORES(space)                      \
    CLARITH_IMPL_STORE(clarith_u256_store_le, space, 0) \
    CLARITH_IMPL_STORE(clarith_u256_store_be, space, 31)

CLARITH_IMPL_LOADS(__global)
CLARITH_IMPL_LOADS(__local)
CLARITH_IMPL_LOADS(CLARITH_IMPL_DEFAULT_SPACE)
CLARITH_IMPL_LOADS(__constant)
CLARITH_IMPL_STORES(__global)
CLARITH_IMPL_STORES(__local)
CLARITH_IMPL_STORES(CLARITH_IMPL_DEFAULT_SPACE)

#undef CLARITH_IMPL_STORES
#undef CLARITH_IMPL_LOADS
#undef CLARITH_IMPL_STORE
#undef CLARITH_IMPL_LOAD

#endif
