// Internal: carry chains of ../chains.h in PTX. Written by scripts/generate-kernels.py,
// which explains them: edit that instead.
#ifndef CLARITH_U256_PTX_REDC_H
#define CLARITH_U256_PTX_REDC_H

#include "../types.h"

CLARITH_IMPL_INLINE clarith_u256 clarith_impl_redc(clarith_u256 a, clarith_u256 m, uint neg_inv) {
    clarith_u256 r;
    __asm__(
        "{\n"
        ".reg .u32 e0, e1, e2, e3, e4, e5, e6, e7, e8, e9, e10, e11, e12, e13, e14, e15;\n"
        ".reg .u32 o1, o2, o3, o4, o5, o6, o7, o8, o9, o10, o11, o12, o13, o14, q;\n"
        ".reg .u64 w;\n"
        // Add the q m that clears limb 0.
        "mul.lo.u32 q, %8, %24;\n"
        "mul.wide.u32 w, %17, q; mov.b64 {o1, o2}, w;\n"
        "mul.wide.u32 w, %19, q; mov.b64 {o3, o4}, w;\n"
        "mul.wide.u32 w, %21, q; mov.b64 {o5, o6}, w;\n"
        "mul.wide.u32 w, %23, q; mov.b64 {o7, o8}, w;\n"
        "mad.lo.cc.u32 e0, %16, q, %8; madc.hi.cc.u32 e1, %16, q, %9;\n"
        "madc.lo.cc.u32 e2, %18, q, %10; madc.hi.cc.u32 e3, %18, q, %11;\n"
        "madc.lo.cc.u32 e4, %20, q, %12; madc.hi.cc.u32 e5, %20, q, %13;\n"
        "madc.lo.cc.u32 e6, %22, q, %14; madc.hi.cc.u32 e7, %22, q, %15;\n"
        "addc.u32 o8, o8, 0;\n"
        // Add the q m that clears limb 1.
        "add.cc.u32 o1, e1, o1;\n"
        "mul.lo.u32 q, o1, %24;\n"
        "madc.lo.cc.u32 e2, %17, q, e2; madc.hi.cc.u32 e3, %17, q, e3;\n"
        "madc.lo.cc.u32 e4, %19, q, e4; madc.hi.cc.u32 e5, %19, q, e5;\n"
        "madc.lo.cc.u32 e6, %21, q, e6; madc.hi.cc.u32 e7, %21, q, e7;\n"
        "madc.lo.cc.u32 e8, %23, q, 0; madc.hi.u32 e9, %23, q, 0;\n"
        "mad.lo.cc.u32 o1, %16, q, o1; madc.hi.cc.u32 o2, %16, q, o2;\n"
        "madc.lo.cc.u32 o3, %18, q, o3; madc.hi.cc.u32 o4, %18, q, o4;\n"
        "madc.lo.cc.u32 o5, %20, q, o5; madc.hi.cc.u32 o6, %20, q, o6;\n"
        "madc.lo.cc.u32 o7, %22, q, o7; madc.hi.cc.u32 o8, %22, q, o8;\n"
        "addc.u32 e9, e9, 0;\n"
        // Add the q m that clears limb 2.
        "add.cc.u32 e2, e2, o2;\n"
        "mul.lo.u32 q, e2, %24;\n"
        "madc.lo.cc.u32 o3, %17, q, o3; madc.hi.cc.u32 o4, %17, q, o4;\n"
        "madc.lo.cc.u32 o5, %19, q, o5; madc.hi.cc.u32 o6, %19, q, o6;\n"
        "madc.lo.cc.u32 o7, %21, q, o7; madc.hi.cc.u32 o8, %21, q, o8;\n"
        "madc.lo.cc.u32 o9, %23, q, 0; madc.hi.u32 o10, %23, q, 0;\n"
        "mad.lo.cc.u32 e2, %16, q, e2; madc.hi.cc.u32 e3, %16, q, e3;\n"
        "madc.lo.cc.u32 e4, %18, q, e4; madc.hi.cc.u32 e5, %18, q, e5;\n"
        "madc.lo.cc.u32 e6, %20, q, e6; madc.hi.cc.u32 e7, %20, q, e7;\n"
        "madc.lo.cc.u32 e8, %22, q, e8; madc.hi.cc.u32 e9, %22, q, e9;\n"
        "addc.u32 o10, o10, 0;\n"
        // Add the q m that clears limb 3.
        "add.cc.u32 o3, e3, o3;\n"
        "mul.lo.u32 q, o3, %24;\n"
        "madc.lo.cc.u32 e4, %17, q, e4; madc.hi.cc.u32 e5, %17, q, e5;\n"
        "madc.lo.cc.u32 e6, %19, q, e6; madc.hi.cc.u32 e7, %19, q, e7;\n"
        "madc.lo.cc.u32 e8, %21, q, e8; madc.hi.cc.u32 e9, %21, q, e9;\n"
        "madc.lo.cc.u32 e10, %23, q, 0; madc.hi.u32 e11, %23, q, 0;\n"
        "mad.lo.cc.u32 o3, %16, q, o3; madc.hi.cc.u32 o4, %16, q, o4;\n"
        "madc.lo.cc.u32 o5, %18, q, o5; madc.hi.cc.u32 o6, %18, q, o6;\n"
        "madc.lo.cc.u32 o7, %20, q, o7; madc.hi.cc.u32 o8, %20, q, o8;\n"
        "madc.lo.cc.u32 o9, %22, q, o9; madc.hi.cc.u32 o10, %22, q, o10;\n"
        "addc.u32 e11, e11, 0;\n"
        // Add the q m that clears limb 4.
        "add.cc.u32 e4, e4, o4;\n"
        "mul.lo.u32 q, e4, %24;\n"
        "madc.lo.cc.u32 o5, %17, q, o5; madc.hi.cc.u32 o6, %17, q, o6;\n"
        "madc.lo.cc.u32 o7, %19, q, o7; madc.hi.cc.u32 o8, %19, q, o8;\n"
        "madc.lo.cc.u32 o9, %21, q, o9; madc.hi.cc.u32 o10, %21, q, o10;\n"
        "madc.lo.cc.u32 o11, %23, q, 0; madc.hi.u32 o12, %23, q, 0;\n"
        "mad.lo.cc.u32 e4, %16, q, e4; madc.hi.cc.u32 e5, %16, q, e5;\n"
        "madc.lo.cc.u32 e6, %18, q, e6; madc.hi.cc.u32 e7, %18, q, e7;\n"
        "madc.lo.cc.u32 e8, %20, q, e8; madc.hi.cc.u32 e9, %20, q, e9;\n"
        "madc.lo.cc.u32 e10, %22, q, e10; madc.hi.cc.u32 e11, %22, q, e11;\n"
        "addc.u32 o12, o12, 0;\n"
        // Add the q m that clears limb 5.
        "add.cc.u32 o5, e5, o5;\n"
        "mul.lo.u32 q, o5, %24;\n"
        "madc.lo.cc.u32 e6, %17, q, e6; madc.hi.cc.u32 e7, %17, q, e7;\n"
        "madc.lo.cc.u32 e8, %19, q, e8; madc.hi.cc.u32 e9, %19, q, e9;\n"
        "madc.lo.cc.u32 e10, %21, q, e10; madc.hi.cc.u32 e11, %21, q, e11;\n"
        "madc.lo.cc.u32 e12, %23, q, 0; madc.hi.u32 e13, %23, q, 0;\n"
        "mad.lo.cc.u32 o5, %16, q, o5; madc.hi.cc.u32 o6, %16, q, o6;\n"
        "madc.lo.cc.u32 o7, %18, q, o7; madc.hi.cc.u32 o8, %18, q, o8;\n"
        "madc.lo.cc.u32 o9, %20, q, o9; madc.hi.cc.u32 o10, %20, q, o10;\n"
        "madc.lo.cc.u32 o11, %22, q, o11; madc.hi.cc.u32 o12, %22, q, o12;\n"
        "addc.u32 e13, e13, 0;\n"
        // Add the q m that clears limb 6.
        "add.cc.u32 e6, e6, o6;\n"
        "mul.lo.u32 q, e6, %24;\n"
        "madc.lo.cc.u32 o7, %17, q, o7; madc.hi.cc.u32 o8, %17, q, o8;\n"
        "madc.lo.cc.u32 o9, %19, q, o9; madc.hi.cc.u32 o10, %19, q, o10;\n"
        "madc.lo.cc.u32 o11, %21, q, o11; madc.hi.cc.u32 o12, %21, q, o12;\n"
        "madc.lo.cc.u32 o13, %23, q, 0; madc.hi.u32 o14, %23, q, 0;\n"
        "mad.lo.cc.u32 e6, %16, q, e6; madc.hi.cc.u32 e7, %16, q, e7;\n"
        "madc.lo.cc.u32 e8, %18, q, e8; madc.hi.cc.u32 e9, %18, q, e9;\n"
        "madc.lo.cc.u32 e10, %20, q, e10; madc.hi.cc.u32 e11, %20, q, e11;\n"
        "madc.lo.cc.u32 e12, %22, q, e12; madc.hi.cc.u32 e13, %22, q, e13;\n"
        "addc.u32 o14, o14, 0;\n"
        // Add the q m that clears limb 7.
        "add.cc.u32 o7, e7, o7;\n"
        "mul.lo.u32 q, o7, %24;\n"
        "madc.lo.cc.u32 e8, %17, q, e8; madc.hi.cc.u32 e9, %17, q, e9;\n"
        "madc.lo.cc.u32 e10, %19, q, e10; madc.hi.cc.u32 e11, %19, q, e11;\n"
        "madc.lo.cc.u32 e12, %21, q, e12; madc.hi.cc.u32 e13, %21, q, e13;\n"
        "madc.lo.cc.u32 e14, %23, q, 0; madc.hi.u32 e15, %23, q, 0;\n"
        "mad.lo.cc.u32 o7, %16, q, o7; madc.hi.cc.u32 o8, %16, q, o8;\n"
        "madc.lo.cc.u32 o9, %18, q, o9; madc.hi.cc.u32 o10, %18, q, o10;\n"
        "madc.lo.cc.u32 o11, %20, q, o11; madc.hi.cc.u32 o12, %20, q, o12;\n"
        "madc.lo.cc.u32 o13, %22, q, o13; madc.hi.cc.u32 o14, %22, q, o14;\n"
        "addc.u32 e15, e15, 0;\n"
        // e + o
        "add.cc.u32 %0, e8, o8;\n"
        "addc.cc.u32 %1, e9, o9;\n"
        "addc.cc.u32 %2, e10, o10;\n"
        "addc.cc.u32 %3, e11, o11;\n"
        "addc.cc.u32 %4, e12, o12;\n"
        "addc.cc.u32 %5, e13, o13;\n"
        "addc.cc.u32 %6, e14, o14;\n"
        "addc.u32 %7, e15, 0;\n"
        "}\n"
        : "=&r"(r.limb[0]), "=&r"(r.limb[1]), "=&r"(r.limb[2]), "=&r"(r.limb[3]),
          "=&r"(r.limb[4]), "=&r"(r.limb[5]), "=&r"(r.limb[6]), "=&r"(r.limb[7])
        : "r"(a.limb[0]), "r"(a.limb[1]), "r"(a.limb[2]), "r"(a.limb[3]), "r"(a.limb[4]),
          "r"(a.limb[5]), "r"(a.limb[6]), "r"(a.limb[7]), "r"(m.limb[0]), "r"(m.limb[1]),
          "r"(m.limb[2]), "r"(m.limb[3]), "r"(m.limb[4]), "r"(m.limb[5]), "r"(m.limb[6]),
          "r"(m.limb[7]), "r"(neg_inv));
    return r;
}

#endif
