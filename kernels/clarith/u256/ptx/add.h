// Internal: carry chains of ../chains.h in PTX. Written by scripts/generate-kernels.py,
// which explains them: edit that instead.
#ifndef CLARITH_U256_PTX_ADD_H
#define CLARITH_U256_PTX_ADD_H

#include "../types.h"

CLARITH_IMPL_INLINE clarith_u256 clarith_impl_add(clarith_u256 a, clarith_u256 b, uint *carry) {
    clarith_u256 r;
    __asm__(
        "add.cc.u32 %0, %9, %17;\n"
        "addc.cc.u32 %1, %10, %18;\n"
        "addc.cc.u32 %2, %11, %19;\n"
        "addc.cc.u32 %3, %12, %20;\n"
        "addc.cc.u32 %4, %13, %21;\n"
        "addc.cc.u32 %5, %14, %22;\n"
        "addc.cc.u32 %6, %15, %23;\n"
        "addc.cc.u32 %7, %16, %24;\n"
        "addc.u32 %8, 0, 0;\n"
        : "=&r"(r.limb[0]), "=&r"(r.limb[1]), "=&r"(r.limb[2]), "=&r"(r.limb[3]),
          "=&r"(r.limb[4]), "=&r"(r.limb[5]), "=&r"(r.limb[6]), "=&r"(r.limb[7]), "=&r"(*carry)
        : "r"(a.limb[0]), "r"(a.limb[1]), "r"(a.limb[2]), "r"(a.limb[3]), "r"(a.limb[4]),
          "r"(a.limb[5]), "r"(a.limb[6]), "r"(a.limb[7]), "r"(b.limb[0]), "r"(b.limb[1]),
          "r"(b.limb[2]), "r"(b.limb[3]), "r"(b.limb[4]), "r"(b.limb[5]), "r"(b.limb[6]),
          "r"(b.limb[7]));
    return r;
}

CLARITH_IMPL_INLINE clarith_u256 clarith_impl_add_carry(
    clarith_u256 a, clarith_u256 b, uint in, uint *carry) {
    clarith_u256 r;
    __asm__(
        "{\n"
        ".reg .u32 t;\n"
        // Sets the flag unless the carry coming in is zero.
        "add.cc.u32 t, 0xffffffff, %25;\n"
        "addc.cc.u32 %0, %9, %17;\n"
        "addc.cc.u32 %1, %10, %18;\n"
        "addc.cc.u32 %2, %11, %19;\n"
        "addc.cc.u32 %3, %12, %20;\n"
        "addc.cc.u32 %4, %13, %21;\n"
        "addc.cc.u32 %5, %14, %22;\n"
        "addc.cc.u32 %6, %15, %23;\n"
        "addc.cc.u32 %7, %16, %24;\n"
        "addc.u32 %8, 0, 0;\n"
        "}\n"
        : "=&r"(r.limb[0]), "=&r"(r.limb[1]), "=&r"(r.limb[2]), "=&r"(r.limb[3]),
          "=&r"(r.limb[4]), "=&r"(r.limb[5]), "=&r"(r.limb[6]), "=&r"(r.limb[7]), "=&r"(*carry)
        : "r"(a.limb[0]), "r"(a.limb[1]), "r"(a.limb[2]), "r"(a.limb[3]), "r"(a.limb[4]),
          "r"(a.limb[5]), "r"(a.limb[6]), "r"(a.limb[7]), "r"(b.limb[0]), "r"(b.limb[1]),
          "r"(b.limb[2]), "r"(b.limb[3]), "r"(b.limb[4]), "r"(b.limb[5]), "r"(b.limb[6]),
          "r"(b.limb[7]), "r"(in));
    return r;
}

CLARITH_IMPL_INLINE clarith_u256 clarith_impl_sub(clarith_u256 a, clarith_u256 b, uint *borrow) {
    clarith_u256 r;
    __asm__(
        "sub.cc.u32 %0, %9, %17;\n"
        "subc.cc.u32 %1, %10, %18;\n"
        "subc.cc.u32 %2, %11, %19;\n"
        "subc.cc.u32 %3, %12, %20;\n"
        "subc.cc.u32 %4, %13, %21;\n"
        "subc.cc.u32 %5, %14, %22;\n"
        "subc.cc.u32 %6, %15, %23;\n"
        "subc.cc.u32 %7, %16, %24;\n"
        "subc.u32 %8, 0, 0;\n"
        "and.b32 %8, %8, 1;\n"
        : "=&r"(r.limb[0]), "=&r"(r.limb[1]), "=&r"(r.limb[2]), "=&r"(r.limb[3]),
          "=&r"(r.limb[4]), "=&r"(r.limb[5]), "=&r"(r.limb[6]), "=&r"(r.limb[7]), "=&r"(*borrow)
        : "r"(a.limb[0]), "r"(a.limb[1]), "r"(a.limb[2]), "r"(a.limb[3]), "r"(a.limb[4]),
          "r"(a.limb[5]), "r"(a.limb[6]), "r"(a.limb[7]), "r"(b.limb[0]), "r"(b.limb[1]),
          "r"(b.limb[2]), "r"(b.limb[3]), "r"(b.limb[4]), "r"(b.limb[5]), "r"(b.limb[6]),
          "r"(b.limb[7]));
    return r;
}

CLARITH_IMPL_INLINE clarith_u256 clarith_impl_sub_borrow(
    clarith_u256 a, clarith_u256 b, uint in, uint *borrow) {
    clarith_u256 r;
    __asm__(
        "{\n"
        ".reg .u32 t;\n"
        // Sets the flag unless the borrow coming in is zero.
        "sub.cc.u32 t, 0, %25;\n"
        "subc.cc.u32 %0, %9, %17;\n"
        "subc.cc.u32 %1, %10, %18;\n"
        "subc.cc.u32 %2, %11, %19;\n"
        "subc.cc.u32 %3, %12, %20;\n"
        "subc.cc.u32 %4, %13, %21;\n"
        "subc.cc.u32 %5, %14, %22;\n"
        "subc.cc.u32 %6, %15, %23;\n"
        "subc.cc.u32 %7, %16, %24;\n"
        "subc.u32 %8, 0, 0;\n"
        "and.b32 %8, %8, 1;\n"
        "}\n"
        : "=&r"(r.limb[0]), "=&r"(r.limb[1]), "=&r"(r.limb[2]), "=&r"(r.limb[3]),
          "=&r"(r.limb[4]), "=&r"(r.limb[5]), "=&r"(r.limb[6]), "=&r"(r.limb[7]), "=&r"(*borrow)
        : "r"(a.limb[0]), "r"(a.limb[1]), "r"(a.limb[2]), "r"(a.limb[3]), "r"(a.limb[4]),
          "r"(a.limb[5]), "r"(a.limb[6]), "r"(a.limb[7]), "r"(b.limb[0]), "r"(b.limb[1]),
          "r"(b.limb[2]), "r"(b.limb[3]), "r"(b.limb[4]), "r"(b.limb[5]), "r"(b.limb[6]),
          "r"(b.limb[7]), "r"(in));
    return r;
}

#endif
