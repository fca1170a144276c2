// Internal: the instructions of PTX that a warp's 32 work-items run together.
//
// A warp is eight quads of four. Work-item t of quad g holds word t of row g of a matrix, whose
// rows are 16 bytes: PTX ISA, "Warp-level matrix multiply-accumulate instructions".
#ifndef CLARITH_WORD_WARP_H
#define CLARITH_WORD_WARP_H

#include "types.h"

// Warps are made of work-items in this order.
CLARITH_IMPL_INLINE uint clarith_impl_place_in_group(void) {
#ifdef CLARITH_IMPL_CUDA
    return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
#else
    uint plane = (uint)get_local_id(2), row = (uint)get_local_id(1), column = (uint)get_local_id(0);
    return (plane * (uint)get_local_size(1) + row) * (uint)get_local_size(0) + column;
#endif
}

// Scratch memory is two pages, and a page has a row for each work-item. Only a kernel that uses it
// is given any.
#define CLARITH_IMPL_PAGE (16 * CLARITH_IMPL_TENSOR_ITEMS)

#ifdef CLARITH_IMPL_CUDA
CLARITH_IMPL_INLINE uint clarith_impl_scratch(void) {
    __shared__ uint4 scratch[2][CLARITH_IMPL_TENSOR_ITEMS];
    return (uint)__cvta_generic_to_shared(scratch);
}
#else
#define CLARITH_IMPL_QUOTED(text) #text
#define CLARITH_IMPL_QUOTE(text) CLARITH_IMPL_QUOTED(text)

// In PTX, since OpenCL C lets only a kernel declare local memory.
CLARITH_IMPL_ASM(".shared .align 16 .b8 clarith_impl_pages[2]["
                 CLARITH_IMPL_QUOTE(CLARITH_IMPL_TENSOR_ITEMS) "][16];");

CLARITH_IMPL_INLINE uint clarith_impl_scratch(void) {
    uint address;
    CLARITH_IMPL_ASM("mov.u32 %0, clarith_impl_pages;" : "=r"(address));
    return address;
}
#endif

// Whether all 32 work-items of the warp are active and have scratch memory. All that call this
// together get the same answer. If it is false, the functions below must not be called, since they
// would wait for ever for the missing work-items.
CLARITH_IMPL_INLINE bool clarith_impl_is_warp_whole(void) {
    uint present;
    CLARITH_IMPL_ASM volatile("activemask.b32 %0;" : "=r"(present));
    return present == (clarith_impl_place_in_group() < CLARITH_IMPL_TENSOR_ITEMS ? ~0u : 0);
}

CLARITH_IMPL_INLINE bool clarith_impl_vote_all(bool holds) {
    uint all;
    CLARITH_IMPL_ASM volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0;"
                              "vote.sync.all.pred p, p, 0xffffffff; selp.u32 %0, 1, 0, p; }"
                              : "=r"(all)
                              : "r"((uint)holds));
    return all != 0;
}

// Does nothing, but tells the assembler that the warp is whole. A barrier then needs no branch.
CLARITH_IMPL_INLINE void clarith_impl_gather_warp(void) {
    uint zeros = 0;
    CLARITH_IMPL_ASM volatile("movmatrix.sync.aligned.m8n8.trans.b16 %0, %0;" : "+r"(zeros));
}

CLARITH_IMPL_INLINE void clarith_impl_warp_barrier(void) {
    CLARITH_IMPL_ASM volatile("bar.warp.sync 0xffffffff;");
}

CLARITH_IMPL_INLINE void clarith_impl_store_row(uint address, const uint *words) {
    CLARITH_IMPL_ASM volatile("st.shared.v4.u32 [%0], {%1, %2, %3, %4};"
                              :
                              : "r"(address), "r"(words[0]), "r"(words[1]), "r"(words[2]),
                                "r"(words[3]));
}

CLARITH_IMPL_INLINE void clarith_impl_load_row(uint address, uint *words) {
    CLARITH_IMPL_ASM volatile("ld.shared.v4.u32 {%0, %1, %2, %3}, [%4];"
                              : "=r"(words[0]), "=r"(words[1]), "=r"(words[2]), "=r"(words[3])
                              : "r"(address));
}

// Four matrices of eight rows. Each work-item gives the address of one row, and has a word of each.
CLARITH_IMPL_INLINE void clarith_impl_store_matrices(uint address, const uint *words) {
    CLARITH_IMPL_ASM volatile("stmatrix.sync.aligned.m8n8.x4.shared.b16 [%0], {%1, %2, %3, %4};"
                              :
                              : "r"(address), "r"(words[0]), "r"(words[1]), "r"(words[2]),
                                "r"(words[3]));
}

CLARITH_IMPL_INLINE void clarith_impl_load_matrices(uint address, uint *words) {
    CLARITH_IMPL_ASM volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                              : "=r"(words[0]), "=r"(words[1]), "=r"(words[2]), "=r"(words[3])
                              : "r"(address));
}

// c = a b, for 16 rows of 32 bytes and 8 columns. Work-item t of quad g gets the columns 2t and
// 2t + 1, of row g and then of row g + 8.
CLARITH_IMPL_INLINE void clarith_impl_multiply_32_bytes(uint *c, const uint *a, const uint *b) {
    CLARITH_IMPL_ASM volatile("mma.sync.aligned.m16n8k32.row.col.s32.u8.u8.s32 "
                              "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {0, 0, 0, 0};"
                              : "=r"(c[0]), "=r"(c[1]), "=r"(c[2]), "=r"(c[3])
                              : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
}

// c += a b, likewise, for rows of 16 bytes.
CLARITH_IMPL_INLINE void clarith_impl_add_16_bytes(uint *c, const uint *a, uint b) {
    CLARITH_IMPL_ASM volatile("mma.sync.aligned.m16n8k16.row.col.s32.u8.u8.s32 "
                              "{%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
                              : "+r"(c[0]), "+r"(c[1]), "+r"(c[2]), "+r"(c[3])
                              : "r"(a[0]), "r"(a[1]), "r"(b));
}

#endif
