// Internal: carry chains of ../chains.h in PTX. Written by scripts/generate-kernels.py,
// which explains them: edit that instead.
#ifndef CLARITH_U256_PTX_SQR_H
#define CLARITH_U256_PTX_SQR_H

#include "../types.h"

CLARITH_IMPL_INLINE clarith_u256 clarith_impl_sqr(clarith_u256 a) {
    clarith_u256 r;
    __asm__(
        "{\n"
        ".reg .u32 e1, e2, e3, e4, e5, e6, e7, o1, o2, o3, o4, o5, o6, o7;\n"
        ".reg .u64 w;\n"
        // a[0] times the limbs above it
        "mul.wide.u32 w, %9, %8; mov.b64 {o1, o2}, w;\n"
        "mul.wide.u32 w, %11, %8; mov.b64 {o3, o4}, w;\n"
        "mul.wide.u32 w, %13, %8; mov.b64 {o5, o6}, w;\n"
        "mad.lo.u32 o7, %15, %8, 0;\n"
        "mul.wide.u32 w, %10, %8; mov.b64 {e2, e3}, w;\n"
        "mul.wide.u32 w, %12, %8; mov.b64 {e4, e5}, w;\n"
        "mul.wide.u32 w, %14, %8; mov.b64 {e6, e7}, w;\n"
        // a[1] times the limbs above it
        "mad.lo.cc.u32 e4, %11, %9, e4; madc.hi.cc.u32 e5, %11, %9, e5;\n"
        "madc.lo.cc.u32 e6, %13, %9, e6; madc.hi.u32 e7, %13, %9, e7;\n"
        "mad.lo.cc.u32 o3, %10, %9, o3; madc.hi.cc.u32 o4, %10, %9, o4;\n"
        "madc.lo.cc.u32 o5, %12, %9, o5; madc.hi.cc.u32 o6, %12, %9, o6;\n"
        "madc.lo.u32 o7, %14, %9, o7;\n"
        // a[2] times the limbs above it
        "mad.lo.cc.u32 o5, %11, %10, o5; madc.hi.cc.u32 o6, %11, %10, o6;\n"
        "madc.lo.u32 o7, %13, %10, o7;\n"
        "mad.lo.cc.u32 e6, %12, %10, e6; madc.hi.u32 e7, %12, %10, e7;\n"
        // a[3] times the limbs above it
        "mad.lo.u32 o7, %12, %11, o7;\n"
        // e + o
        "mov.u32 e1, o1;\n"
        "add.cc.u32 e2, e2, o2;\n"
        "addc.cc.u32 e3, e3, o3;\n"
        "addc.cc.u32 e4, e4, o4;\n"
        "addc.cc.u32 e5, e5, o5;\n"
        "addc.cc.u32 e6, e6, o6;\n"
        "addc.u32 e7, e7, o7;\n"
        // Each of those products occurs twice.
        "add.cc.u32 e1, e1, e1;\n"
        "addc.cc.u32 e2, e2, e2;\n"
        "addc.cc.u32 e3, e3, e3;\n"
        "addc.cc.u32 e4, e4, e4;\n"
        "addc.cc.u32 e5, e5, e5;\n"
        "addc.cc.u32 e6, e6, e6;\n"
        "addc.u32 e7, e7, e7;\n"
        // The squares of the limbs
        "mad.lo.cc.u32 %0, %8, %8, 0;\n"
        "madc.hi.cc.u32 %1, %8, %8, e1;\n"
        "madc.lo.cc.u32 %2, %9, %9, e2;\n"
        "madc.hi.cc.u32 %3, %9, %9, e3;\n"
        "madc.lo.cc.u32 %4, %10, %10, e4;\n"
        "madc.hi.cc.u32 %5, %10, %10, e5;\n"
        "madc.lo.cc.u32 %6, %11, %11, e6;\n"
        "madc.hi.u32 %7, %11, %11, e7;\n"
        "}\n"
        : "=&r"(r.limb[0]), "=&r"(r.limb[1]), "=&r"(r.limb[2]), "=&r"(r.limb[3]),
          "=&r"(r.limb[4]), "=&r"(r.limb[5]), "=&r"(r.limb[6]), "=&r"(r.limb[7])
        : "r"(a.limb[0]), "r"(a.limb[1]), "r"(a.limb[2]), "r"(a.limb[3]), "r"(a.limb[4]),
          "r"(a.limb[5]), "r"(a.limb[6]), "r"(a.limb[7]));
    return r;
}

CLARITH_IMPL_INLINE clarith_u512 clarith_impl_sqr_wide(clarith_u256 a) {
    clarith_u512 r;
    __asm__(
        "{\n"
        ".reg .u32 e1, e2, e3, e4, e5, e6, e7, e8, e9, e10, e11, e12, e13, e14, e15, o1;\n"
        ".reg .u32 o2, o3, o4, o5, o6, o7, o8, o9, o10, o11, o12, o13, o14;\n"
        ".reg .u64 w;\n"
        // a[0] times the limbs above it
        "mul.wide.u32 w, %17, %16; mov.b64 {o1, o2}, w;\n"
        "mul.wide.u32 w, %19, %16; mov.b64 {o3, o4}, w;\n"
        "mul.wide.u32 w, %21, %16; mov.b64 {o5, o6}, w;\n"
        "mul.wide.u32 w, %23, %16; mov.b64 {o7, o8}, w;\n"
        "mul.wide.u32 w, %18, %16; mov.b64 {e2, e3}, w;\n"
        "mul.wide.u32 w, %20, %16; mov.b64 {e4, e5}, w;\n"
        "mul.wide.u32 w, %22, %16; mov.b64 {e6, e7}, w;\n"
        // a[1] times the limbs above it
        "mad.lo.cc.u32 e4, %19, %17, e4; madc.hi.cc.u32 e5, %19, %17, e5;\n"
        "madc.lo.cc.u32 e6, %21, %17, e6; madc.hi.cc.u32 e7, %21, %17, e7;\n"
        "madc.lo.cc.u32 e8, %23, %17, 0; madc.hi.u32 e9, %23, %17, 0;\n"
        "mad.lo.cc.u32 o3, %18, %17, o3; madc.hi.cc.u32 o4, %18, %17, o4;\n"
        "madc.lo.cc.u32 o5, %20, %17, o5; madc.hi.cc.u32 o6, %20, %17, o6;\n"
        "madc.lo.cc.u32 o7, %22, %17, o7; madc.hi.cc.u32 o8, %22, %17, o8;\n"
        "addc.u32 e9, e9, 0;\n"
        // a[2] times the limbs above it
        "mad.lo.cc.u32 o5, %19, %18, o5; madc.hi.cc.u32 o6, %19, %18, o6;\n"
        "madc.lo.cc.u32 o7, %21, %18, o7; madc.hi.cc.u32 o8, %21, %18, o8;\n"
        "madc.lo.cc.u32 o9, %23, %18, 0; madc.hi.u32 o10, %23, %18, 0;\n"
        "mad.lo.cc.u32 e6, %20, %18, e6; madc.hi.cc.u32 e7, %20, %18, e7;\n"
        "madc.lo.cc.u32 e8, %22, %18, e8; madc.hi.cc.u32 e9, %22, %18, e9;\n"
        "addc.u32 o10, o10, 0;\n"
        // a[3] times the limbs above it
        "mad.lo.cc.u32 e8, %21, %19, e8; madc.hi.cc.u32 e9, %21, %19, e9;\n"
        "madc.lo.cc.u32 e10, %23, %19, 0; madc.hi.u32 e11, %23, %19, 0;\n"
        "mad.lo.cc.u32 o7, %20, %19, o7; madc.hi.cc.u32 o8, %20, %19, o8;\n"
        "madc.lo.cc.u32 o9, %22, %19, o9; madc.hi.cc.u32 o10, %22, %19, o10;\n"
        "addc.u32 e11, e11, 0;\n"
        // a[4] times the limbs above it
        "mad.lo.cc.u32 o9, %21, %20, o9; madc.hi.cc.u32 o10, %21, %20, o10;\n"
        "madc.lo.cc.u32 o11, %23, %20, 0; madc.hi.u32 o12, %23, %20, 0;\n"
        "mad.lo.cc.u32 e10, %22, %20, e10; madc.hi.cc.u32 e11, %22, %20, e11;\n"
        "addc.u32 o12, o12, 0;\n"
        // a[5] times the limbs above it
        "mul.wide.u32 w, %23, %21; mov.b64 {e12, e13}, w;\n"
        "mad.lo.cc.u32 o11, %22, %21, o11; madc.hi.cc.u32 o12, %22, %21, o12;\n"
        "addc.u32 e13, e13, 0;\n"
        // a[6] times the limbs above it
        "mul.wide.u32 w, %23, %22; mov.b64 {o13, o14}, w;\n"
        // e + o
        "mov.u32 e1, o1;\n"
        "add.cc.u32 e2, e2, o2;\n"
        "addc.cc.u32 e3, e3, o3;\n"
        "addc.cc.u32 e4, e4, o4;\n"
        "addc.cc.u32 e5, e5, o5;\n"
        "addc.cc.u32 e6, e6, o6;\n"
        "addc.cc.u32 e7, e7, o7;\n"
        "addc.cc.u32 e8, e8, o8;\n"
        "addc.cc.u32 e9, e9, o9;\n"
        "addc.cc.u32 e10, e10, o10;\n"
        "addc.cc.u32 e11, e11, o11;\n"
        "addc.cc.u32 e12, e12, o12;\n"
        "addc.cc.u32 e13, e13, o13;\n"
        "addc.cc.u32 e14, 0, o14;\n"
        "addc.u32 e15, 0, 0;\n"
        // Each of those products occurs twice.
        "add.cc.u32 e1, e1, e1;\n"
        "addc.cc.u32 e2, e2, e2;\n"
        "addc.cc.u32 e3, e3, e3;\n"
        "addc.cc.u32 e4, e4, e4;\n"
        "addc.cc.u32 e5, e5, e5;\n"
        "addc.cc.u32 e6, e6, e6;\n"
        "addc.cc.u32 e7, e7, e7;\n"
        "addc.cc.u32 e8, e8, e8;\n"
        "addc.cc.u32 e9, e9, e9;\n"
        "addc.cc.u32 e10, e10, e10;\n"
        "addc.cc.u32 e11, e11, e11;\n"
        "addc.cc.u32 e12, e12, e12;\n"
        "addc.cc.u32 e13, e13, e13;\n"
        "addc.cc.u32 e14, e14, e14;\n"
        "addc.u32 e15, e15, e15;\n"
        // The squares of the limbs
        "mad.lo.cc.u32 %0, %16, %16, 0;\n"
        "madc.hi.cc.u32 %1, %16, %16, e1;\n"
        "madc.lo.cc.u32 %2, %17, %17, e2;\n"
        "madc.hi.cc.u32 %3, %17, %17, e3;\n"
        "madc.lo.cc.u32 %4, %18, %18, e4;\n"
        "madc.hi.cc.u32 %5, %18, %18, e5;\n"
        "madc.lo.cc.u32 %6, %19, %19, e6;\n"
        "madc.hi.cc.u32 %7, %19, %19, e7;\n"
        "madc.lo.cc.u32 %8, %20, %20, e8;\n"
        "madc.hi.cc.u32 %9, %20, %20, e9;\n"
        "madc.lo.cc.u32 %10, %21, %21, e10;\n"
        "madc.hi.cc.u32 %11, %21, %21, e11;\n"
        "madc.lo.cc.u32 %12, %22, %22, e12;\n"
        "madc.hi.cc.u32 %13, %22, %22, e13;\n"
        "madc.lo.cc.u32 %14, %23, %23, e14;\n"
        "madc.hi.u32 %15, %23, %23, e15;\n"
        "}\n"
        : "=&r"(r.lo.limb[0]), "=&r"(r.lo.limb[1]), "=&r"(r.lo.limb[2]), "=&r"(r.lo.limb[3]),
          "=&r"(r.lo.limb[4]), "=&r"(r.lo.limb[5]), "=&r"(r.lo.limb[6]), "=&r"(r.lo.limb[7]),
          "=&r"(r.hi.limb[0]), "=&r"(r.hi.limb[1]), "=&r"(r.hi.limb[2]), "=&r"(r.hi.limb[3]),
          "=&r"(r.hi.limb[4]), "=&r"(r.hi.limb[5]), "=&r"(r.hi.limb[6]), "=&r"(r.hi.limb[7])
        : "r"(a.limb[0]), "r"(a.limb[1]), "r"(a.limb[2]), "r"(a.limb[3]), "r"(a.limb[4]),
          "r"(a.limb[5]), "r"(a.limb[6]), "r"(a.limb[7]));
    return r;
}

#endif
