// Loads and stores of N/8 bytes, in either byte order and at any alignment.
//
// Each is overloaded on the address space: global, local, private or generic, and constant for
// loads.

// The place of the byte that is worth 256^i.
#define CLARITH_IMPL_PLACE(i, is_big_endian) (is_big_endian ? CLARITH_BITS / 8 - 1 - i : i)

#define CLARITH_IMPL_LOAD(name, space, is_big_endian)                      \
    CLARITH_IMPL_OVERLOADED CLARITH_UINT name(const space uchar *bytes) {  \
        CLARITH_UINT a = CLARITH_U(from_uint)(0);                          \
        CLARITH_IMPL_UNROLLED for (int i = 0; i < CLARITH_BITS / 8; i++) { \
            uint byte = bytes[CLARITH_IMPL_PLACE(i, is_big_endian)];       \
            CLARITH_IMPL_LIMB(a, i / 4) |= byte << (i % 4 * 8);            \
        }                                                                  \
        return a;                                                          \
    }

#define CLARITH_IMPL_STORE(name, space, is_big_endian)                                  \
    CLARITH_IMPL_OVERLOADED void name(space uchar *bytes, CLARITH_UINT a) {             \
        CLARITH_IMPL_UNROLLED for (int i = 0; i < CLARITH_BITS / 8; i++) {              \
            uint limb = CLARITH_IMPL_LIMB(a, i / 4);                                    \
            bytes[CLARITH_IMPL_PLACE(i, is_big_endian)] = (uchar)(limb >> (i % 4 * 8)); \
        }                                                                               \
    }

#define CLARITH_IMPL_LOADS(space)                       \
    CLARITH_IMPL_LOAD(CLARITH_U(load_le), space, false) \
    CLARITH_IMPL_LOAD(CLARITH_U(load_be), space, true)

#define CLARITH_IMPL_STORES(space)                        \
    CLARITH_IMPL_STORE(CLARITH_U(store_le), space, false) \
    CLARITH_IMPL_STORE(CLARITH_U(store_be), space, true)

CLARITH_IMPL_EACH_SPACE(CLARITH_IMPL_LOADS)
CLARITH_IMPL_CONSTANT_SPACE(CLARITH_IMPL_LOADS)
CLARITH_IMPL_EACH_SPACE(CLARITH_IMPL_STORES)

#undef CLARITH_IMPL_STORES
#undef CLARITH_IMPL_LOADS
#undef CLARITH_IMPL_STORE
#undef CLARITH_IMPL_LOAD
#undef CLARITH_IMPL_PLACE
