// Internal: carry chains of ../chains.h in PTX. Written by scripts/generate-kernels.py,
// which explains them: edit that instead.
#ifndef CLARITH_U256_PTX_MUL_H
#define CLARITH_U256_PTX_MUL_H

#include "../types.h"

CLARITH_IMPL_INLINE clarith_u256 clarith_impl_mad_word(
    clarith_u256 a, uint w, clarith_u256 c, uint *high) {
    clarith_u256 r;
    __asm__(
        "{\n"
        ".reg .u32 e0, e1, e2, e3, e4, e5, e6, e7, o1, o2, o3, o4, o5, o6, o7, o8;\n"
        ".reg .u64 w;\n"
        "mul.wide.u32 w, %10, %25; mov.b64 {o1, o2}, w;\n"
        "mul.wide.u32 w, %12, %25; mov.b64 {o3, o4}, w;\n"
        "mul.wide.u32 w, %14, %25; mov.b64 {o5, o6}, w;\n"
        "mul.wide.u32 w, %16, %25; mov.b64 {o7, o8}, w;\n"
        "mad.lo.cc.u32 e0, %9, %25, %17; madc.hi.cc.u32 e1, %9, %25, %18;\n"
        "madc.lo.cc.u32 e2, %11, %25, %19; madc.hi.cc.u32 e3, %11, %25, %20;\n"
        "madc.lo.cc.u32 e4, %13, %25, %21; madc.hi.cc.u32 e5, %13, %25, %22;\n"
        "madc.lo.cc.u32 e6, %15, %25, %23; madc.hi.cc.u32 e7, %15, %25, %24;\n"
        "addc.u32 o8, o8, 0;\n"
        // e + o
        "mov.u32 %0, e0;\n"
        "add.cc.u32 %1, e1, o1;\n"
        "addc.cc.u32 %2, e2, o2;\n"
        "addc.cc.u32 %3, e3, o3;\n"
        "addc.cc.u32 %4, e4, o4;\n"
        "addc.cc.u32 %5, e5, o5;\n"
        "addc.cc.u32 %6, e6, o6;\n"
        "addc.cc.u32 %7, e7, o7;\n"
        "addc.u32 %8, 0, o8;\n"
        "}\n"
        : "=&r"(r.limb[0]), "=&r"(r.limb[1]), "=&r"(r.limb[2]), "=&r"(r.limb[3]),
          "=&r"(r.limb[4]), "=&r"(r.limb[5]), "=&r"(r.limb[6]), "=&r"(r.limb[7]), "=&r"(*high)
        : "r"(a.limb[0]), "r"(a.limb[1]), "r"(a.limb[2]), "r"(a.limb[3]), "r"(a.limb[4]),
          "r"(a.limb[5]), "r"(a.limb[6]), "r"(a.limb[7]), "r"(c.limb[0]), "r"(c.limb[1]),
          "r"(c.limb[2]), "r"(c.limb[3]), "r"(c.limb[4]), "r"(c.limb[5]), "r"(c.limb[6]),
          "r"(c.limb[7]), "r"(w));
    return r;
}

CLARITH_IMPL_INLINE clarith_u256 clarith_impl_mul(clarith_u256 a, clarith_u256 b) {
    clarith_u256 r;
    __asm__(
        "{\n"
        ".reg .u32 e0, e1, e2, e3, e4, e5, e6, e7, o1, o2, o3, o4, o5, o6, o7;\n"
        ".reg .u64 w;\n"
        // a b[0]
        "mul.wide.u32 w, %9, %16; mov.b64 {o1, o2}, w;\n"
        "mul.wide.u32 w, %11, %16; mov.b64 {o3, o4}, w;\n"
        "mul.wide.u32 w, %13, %16; mov.b64 {o5, o6}, w;\n"
        "mad.lo.u32 o7, %15, %16, 0;\n"
        "mul.wide.u32 w, %8, %16; mov.b64 {e0, e1}, w;\n"
        "mul.wide.u32 w, %10, %16; mov.b64 {e2, e3}, w;\n"
        "mul.wide.u32 w, %12, %16; mov.b64 {e4, e5}, w;\n"
        "mul.wide.u32 w, %14, %16; mov.b64 {e6, e7}, w;\n"
        // a b[1]
        "mad.lo.cc.u32 e2, %9, %17, e2; madc.hi.cc.u32 e3, %9, %17, e3;\n"
        "madc.lo.cc.u32 e4, %11, %17, e4; madc.hi.cc.u32 e5, %11, %17, e5;\n"
        "madc.lo.cc.u32 e6, %13, %17, e6; madc.hi.u32 e7, %13, %17, e7;\n"
        "mad.lo.cc.u32 o1, %8, %17, o1; madc.hi.cc.u32 o2, %8, %17, o2;\n"
        "madc.lo.cc.u32 o3, %10, %17, o3; madc.hi.cc.u32 o4, %10, %17, o4;\n"
        "madc.lo.cc.u32 o5, %12, %17, o5; madc.hi.cc.u32 o6, %12, %17, o6;\n"
        "madc.lo.u32 o7, %14, %17, o7;\n"
        // a b[2]
        "mad.lo.cc.u32 o3, %9, %18, o3; madc.hi.cc.u32 o4, %9, %18, o4;\n"
        "madc.lo.cc.u32 o5, %11, %18, o5; madc.hi.cc.u32 o6, %11, %18, o6;\n"
        "madc.lo.u32 o7, %13, %18, o7;\n"
        "mad.lo.cc.u32 e2, %8, %18, e2; madc.hi.cc.u32 e3, %8, %18, e3;\n"
        "madc.lo.cc.u32 e4, %10, %18, e4; madc.hi.cc.u32 e5, %10, %18, e5;\n"
        "madc.lo.cc.u32 e6, %12, %18, e6; madc.hi.u32 e7, %12, %18, e7;\n"
        // a b[3]
        "mad.lo.cc.u32 e4, %9, %19, e4; madc.hi.cc.u32 e5, %9, %19, e5;\n"
        "madc.lo.cc.u32 e6, %11, %19, e6; madc.hi.u32 e7, %11, %19, e7;\n"
        "mad.lo.cc.u32 o3, %8, %19, o3; madc.hi.cc.u32 o4, %8, %19, o4;\n"
        "madc.lo.cc.u32 o5, %10, %19, o5; madc.hi.cc.u32 o6, %10, %19, o6;\n"
        "madc.lo.u32 o7, %12, %19, o7;\n"
        // a b[4]
        "mad.lo.cc.u32 o5, %9, %20, o5; madc.hi.cc.u32 o6, %9, %20, o6;\n"
        "madc.lo.u32 o7, %11, %20, o7;\n"
        "mad.lo.cc.u32 e4, %8, %20, e4; madc.hi.cc.u32 e5, %8, %20, e5;\n"
        "madc.lo.cc.u32 e6, %10, %20, e6; madc.hi.u32 e7, %10, %20, e7;\n"
        // a b[5]
        "mad.lo.cc.u32 e6, %9, %21, e6; madc.hi.u32 e7, %9, %21, e7;\n"
        "mad.lo.cc.u32 o5, %8, %21, o5; madc.hi.cc.u32 o6, %8, %21, o6;\n"
        "madc.lo.u32 o7, %10, %21, o7;\n"
        // a b[6]
        "mad.lo.u32 o7, %9, %22, o7;\n"
        "mad.lo.cc.u32 e6, %8, %22, e6; madc.hi.u32 e7, %8, %22, e7;\n"
        // a b[7]
        "mad.lo.u32 o7, %8, %23, o7;\n"
        // e + o
        "mov.u32 %0, e0;\n"
        "add.cc.u32 %1, e1, o1;\n"
        "addc.cc.u32 %2, e2, o2;\n"
        "addc.cc.u32 %3, e3, o3;\n"
        "addc.cc.u32 %4, e4, o4;\n"
        "addc.cc.u32 %5, e5, o5;\n"
        "addc.cc.u32 %6, e6, o6;\n"
        "addc.u32 %7, e7, o7;\n"
        "}\n"
        : "=&r"(r.limb[0]), "=&r"(r.limb[1]), "=&r"(r.limb[2]), "=&r"(r.limb[3]),
          "=&r"(r.limb[4]), "=&r"(r.limb[5]), "=&r"(r.limb[6]), "=&r"(r.limb[7])
        : "r"(a.limb[0]), "r"(a.limb[1]), "r"(a.limb[2]), "r"(a.limb[3]), "r"(a.limb[4]),
          "r"(a.limb[5]), "r"(a.limb[6]), "r"(a.limb[7]), "r"(b.limb[0]), "r"(b.limb[1]),
          "r"(b.limb[2]), "r"(b.limb[3]), "r"(b.limb[4]), "r"(b.limb[5]), "r"(b.limb[6]),
          "r"(b.limb[7]));
    return r;
}

CLARITH_IMPL_INLINE clarith_u512 clarith_impl_mul_wide(clarith_u256 a, clarith_u256 b) {
    clarith_u512 r;
    __asm__(
        "{\n"
        ".reg .u32 e0, e1, e2, e3, e4, e5, e6, e7, e8, e9, e10, e11, e12, e13, e14, e15;\n"
        ".reg .u32 o1, o2, o3, o4, o5, o6, o7, o8, o9, o10, o11, o12, o13, o14;\n"
        ".reg .u64 w;\n"
        // a b[0]
        "mul.wide.u32 w, %17, %24; mov.b64 {o1, o2}, w;\n"
        "mul.wide.u32 w, %19, %24; mov.b64 {o3, o4}, w;\n"
        "mul.wide.u32 w, %21, %24; mov.b64 {o5, o6}, w;\n"
        "mul.wide.u32 w, %23, %24; mov.b64 {o7, o8}, w;\n"
        "mul.wide.u32 w, %16, %24; mov.b64 {e0, e1}, w;\n"
        "mul.wide.u32 w, %18, %24; mov.b64 {e2, e3}, w;\n"
        "mul.wide.u32 w, %20, %24; mov.b64 {e4, e5}, w;\n"
        "mul.wide.u32 w, %22, %24; mov.b64 {e6, e7}, w;\n"
        // a b[1]
        "mad.lo.cc.u32 e2, %17, %25, e2; madc.hi.cc.u32 e3, %17, %25, e3;\n"
        "madc.lo.cc.u32 e4, %19, %25, e4; madc.hi.cc.u32 e5, %19, %25, e5;\n"
        "madc.lo.cc.u32 e6, %21, %25, e6; madc.hi.cc.u32 e7, %21, %25, e7;\n"
        "madc.lo.cc.u32 e8, %23, %25, 0; madc.hi.u32 e9, %23, %25, 0;\n"
        "mad.lo.cc.u32 o1, %16, %25, o1; madc.hi.cc.u32 o2, %16, %25, o2;\n"
        "madc.lo.cc.u32 o3, %18, %25, o3; madc.hi.cc.u32 o4, %18, %25, o4;\n"
        "madc.lo.cc.u32 o5, %20, %25, o5; madc.hi.cc.u32 o6, %20, %25, o6;\n"
        "madc.lo.cc.u32 o7, %22, %25, o7; madc.hi.cc.u32 o8, %22, %25, o8;\n"
        "addc.u32 e9, e9, 0;\n"
        // a b[2]
        "mad.lo.cc.u32 o3, %17, %26, o3; madc.hi.cc.u32 o4, %17, %26, o4;\n"
        "madc.lo.cc.u32 o5, %19, %26, o5; madc.hi.cc.u32 o6, %19, %26, o6;\n"
        "madc.lo.cc.u32 o7, %21, %26, o7; madc.hi.cc.u32 o8, %21, %26, o8;\n"
        "madc.lo.cc.u32 o9, %23, %26, 0; madc.hi.u32 o10, %23, %26, 0;\n"
        "mad.lo.cc.u32 e2, %16, %26, e2; madc.hi.cc.u32 e3, %16, %26, e3;\n"
        "madc.lo.cc.u32 e4, %18, %26, e4; madc.hi.cc.u32 e5, %18, %26, e5;\n"
        "madc.lo.cc.u32 e6, %20, %26, e6; madc.hi.cc.u32 e7, %20, %26, e7;\n"
        "madc.lo.cc.u32 e8, %22, %26, e8; madc.hi.cc.u32 e9, %22, %26, e9;\n"
        "addc.u32 o10, o10, 0;\n"
        // a b[3]
        "mad.lo.cc.u32 e4, %17, %27, e4; madc.hi.cc.u32 e5, %17, %27, e5;\n"
        "madc.lo.cc.u32 e6, %19, %27, e6; madc.hi.cc.u32 e7, %19, %27, e7;\n"
        "madc.lo.cc.u32 e8, %21, %27, e8; madc.hi.cc.u32 e9, %21, %27, e9;\n"
        "madc.lo.cc.u32 e10, %23, %27, 0; madc.hi.u32 e11, %23, %27, 0;\n"
        "mad.lo.cc.u32 o3, %16, %27, o3; madc.hi.cc.u32 o4, %16, %27, o4;\n"
        "madc.lo.cc.u32 o5, %18, %27, o5; madc.hi.cc.u32 o6, %18, %27, o6;\n"
        "madc.lo.cc.u32 o7, %20, %27, o7; madc.hi.cc.u32 o8, %20, %27, o8;\n"
        "madc.lo.cc.u32 o9, %22, %27, o9; madc.hi.cc.u32 o10, %22, %27, o10;\n"
        "addc.u32 e11, e11, 0;\n"
        // a b[4]
        "mad.lo.cc.u32 o5, %17, %28, o5; madc.hi.cc.u32 o6, %17, %28, o6;\n"
        "madc.lo.cc.u32 o7, %19, %28, o7; madc.hi.cc.u32 o8, %19, %28, o8;\n"
        "madc.lo.cc.u32 o9, %21, %28, o9; madc.hi.cc.u32 o10, %21, %28, o10;\n"
        "madc.lo.cc.u32 o11, %23, %28, 0; madc.hi.u32 o12, %23, %28, 0;\n"
        "mad.lo.cc.u32 e4, %16, %28, e4; madc.hi.cc.u32 e5, %16, %28, e5;\n"
        "madc.lo.cc.u32 e6, %18, %28, e6; madc.hi.cc.u32 e7, %18, %28, e7;\n"
        "madc.lo.cc.u32 e8, %20, %28, e8; madc.hi.cc.u32 e9, %20, %28, e9;\n"
        "madc.lo.cc.u32 e10, %22, %28, e10; madc.hi.cc.u32 e11, %22, %28, e11;\n"
        "addc.u32 o12, o12, 0;\n"
        // a b[5]
        "mad.lo.cc.u32 e6, %17, %29, e6; madc.hi.cc.u32 e7, %17, %29, e7;\n"
        "madc.lo.cc.u32 e8, %19, %29, e8; madc.hi.cc.u32 e9, %19, %29, e9;\n"
        "madc.lo.cc.u32 e10, %21, %29, e10; madc.hi.cc.u32 e11, %21, %29, e11;\n"
        "madc.lo.cc.u32 e12, %23, %29, 0; madc.hi.u32 e13, %23, %29, 0;\n"
        "mad.lo.cc.u32 o5, %16, %29, o5; madc.hi.cc.u32 o6, %16, %29, o6;\n"
        "madc.lo.cc.u32 o7, %18, %29, o7; madc.hi.cc.u32 o8, %18, %29, o8;\n"
        "madc.lo.cc.u32 o9, %20, %29, o9; madc.hi.cc.u32 o10, %20, %29, o10;\n"
        "madc.lo.cc.u32 o11, %22, %29, o11; madc.hi.cc.u32 o12, %22, %29, o12;\n"
        "addc.u32 e13, e13, 0;\n"
        // a b[6]
        "mad.lo.cc.u32 o7, %17, %30, o7; madc.hi.cc.u32 o8, %17, %30, o8;\n"
        "madc.lo.cc.u32 o9, %19, %30, o9; madc.hi.cc.u32 o10, %19, %30, o10;\n"
        "madc.lo.cc.u32 o11, %21, %30, o11; madc.hi.cc.u32 o12, %21, %30, o12;\n"
        "madc.lo.cc.u32 o13, %23, %30, 0; madc.hi.u32 o14, %23, %30, 0;\n"
        "mad.lo.cc.u32 e6, %16, %30, e6; madc.hi.cc.u32 e7, %16, %30, e7;\n"
        "madc.lo.cc.u32 e8, %18, %30, e8; madc.hi.cc.u32 e9, %18, %30, e9;\n"
        "madc.lo.cc.u32 e10, %20, %30, e10; madc.hi.cc.u32 e11, %20, %30, e11;\n"
        "madc.lo.cc.u32 e12, %22, %30, e12; madc.hi.cc.u32 e13, %22, %30, e13;\n"
        "addc.u32 o14, o14, 0;\n"
        // a b[7]
        "mad.lo.cc.u32 e8, %17, %31, e8; madc.hi.cc.u32 e9, %17, %31, e9;\n"
        "madc.lo.cc.u32 e10, %19, %31, e10; madc.hi.cc.u32 e11, %19, %31, e11;\n"
        "madc.lo.cc.u32 e12, %21, %31, e12; madc.hi.cc.u32 e13, %21, %31, e13;\n"
        "madc.lo.cc.u32 e14, %23, %31, 0; madc.hi.u32 e15, %23, %31, 0;\n"
        "mad.lo.cc.u32 o7, %16, %31, o7; madc.hi.cc.u32 o8, %16, %31, o8;\n"
        "madc.lo.cc.u32 o9, %18, %31, o9; madc.hi.cc.u32 o10, %18, %31, o10;\n"
        "madc.lo.cc.u32 o11, %20, %31, o11; madc.hi.cc.u32 o12, %20, %31, o12;\n"
        "madc.lo.cc.u32 o13, %22, %31, o13; madc.hi.cc.u32 o14, %22, %31, o14;\n"
        "addc.u32 e15, e15, 0;\n"
        // e + o
        "mov.u32 %0, e0;\n"
        "add.cc.u32 %1, e1, o1;\n"
        "addc.cc.u32 %2, e2, o2;\n"
        "addc.cc.u32 %3, e3, o3;\n"
        "addc.cc.u32 %4, e4, o4;\n"
        "addc.cc.u32 %5, e5, o5;\n"
        "addc.cc.u32 %6, e6, o6;\n"
        "addc.cc.u32 %7, e7, o7;\n"
        "addc.cc.u32 %8, e8, o8;\n"
        "addc.cc.u32 %9, e9, o9;\n"
        "addc.cc.u32 %10, e10, o10;\n"
        "addc.cc.u32 %11, e11, o11;\n"
        "addc.cc.u32 %12, e12, o12;\n"
        "addc.cc.u32 %13, e13, o13;\n"
        "addc.cc.u32 %14, e14, o14;\n"
        "addc.u32 %15, e15, 0;\n"
        "}\n"
        : "=&r"(r.lo.limb[0]), "=&r"(r.lo.limb[1]), "=&r"(r.lo.limb[2]), "=&r"(r.lo.limb[3]),
          "=&r"(r.lo.limb[4]), "=&r"(r.lo.limb[5]), "=&r"(r.lo.limb[6]), "=&r"(r.lo.limb[7]),
          "=&r"(r.hi.limb[0]), "=&r"(r.hi.limb[1]), "=&r"(r.hi.limb[2]), "=&r"(r.hi.limb[3]),
          "=&r"(r.hi.limb[4]), "=&r"(r.hi.limb[5]), "=&r"(r.hi.limb[6]), "=&r"(r.hi.limb[7])
        : "r"(a.limb[0]), "r"(a.limb[1]), "r"(a.limb[2]), "r"(a.limb[3]), "r"(a.limb[4]),
          "r"(a.limb[5]), "r"(a.limb[6]), "r"(a.limb[7]), "r"(b.limb[0]), "r"(b.limb[1]),
          "r"(b.limb[2]), "r"(b.limb[3]), "r"(b.limb[4]), "r"(b.limb[5]), "r"(b.limb[6]),
          "r"(b.limb[7]));
    return r;
}

#endif
