// Internal: the carry chains of ../uint.inc for 256 bits. Written by clarith.

CLARITH_IMPL_OVERLOADED CLARITH_UINT clarith_impl_add(
    CLARITH_UINT a, CLARITH_UINT b, uint *carry) {
    CLARITH_UINT r;
    __asm__(
        "{\n"
        "add.cc.u32 %0, %9, %17;\n"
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
          "=&r"(r.limb[4]), "=&r"(r.limb[5]), "=&r"(r.limb[6]), "=&r"(r.limb[7]),
          "=&r"(*carry)
        : "r"(a.limb[0]), "r"(a.limb[1]), "r"(a.limb[2]), "r"(a.limb[3]),
          "r"(a.limb[4]), "r"(a.limb[5]), "r"(a.limb[6]), "r"(a.limb[7]),
          "r"(b.limb[0]), "r"(b.limb[1]), "r"(b.limb[2]), "r"(b.limb[3]),
          "r"(b.limb[4]), "r"(b.limb[5]), "r"(b.limb[6]), "r"(b.limb[7]));
    return r;
}

CLARITH_IMPL_OVERLOADED CLARITH_UINT clarith_impl_add_carry(
    CLARITH_UINT a, CLARITH_UINT b, uint in, uint *carry) {
    CLARITH_UINT r;
    __asm__(
        "{\n"
        ".reg .u32 t0;\n"
        // Sets the flag unless the carry coming in is zero.
        "add.cc.u32 t0, 0xffffffff, %9;\n"
        "addc.cc.u32 %0, %10, %18;\n"
        "addc.cc.u32 %1, %11, %19;\n"
        "addc.cc.u32 %2, %12, %20;\n"
        "addc.cc.u32 %3, %13, %21;\n"
        "addc.cc.u32 %4, %14, %22;\n"
        "addc.cc.u32 %5, %15, %23;\n"
        "addc.cc.u32 %6, %16, %24;\n"
        "addc.cc.u32 %7, %17, %25;\n"
        "addc.u32 %8, 0, 0;\n"
        "}\n"
        : "=&r"(r.limb[0]), "=&r"(r.limb[1]), "=&r"(r.limb[2]), "=&r"(r.limb[3]),
          "=&r"(r.limb[4]), "=&r"(r.limb[5]), "=&r"(r.limb[6]), "=&r"(r.limb[7]),
          "=&r"(*carry)
        : "r"(in), "r"(a.limb[0]), "r"(a.limb[1]), "r"(a.limb[2]),
          "r"(a.limb[3]), "r"(a.limb[4]), "r"(a.limb[5]), "r"(a.limb[6]),
          "r"(a.limb[7]), "r"(b.limb[0]), "r"(b.limb[1]), "r"(b.limb[2]),
          "r"(b.limb[3]), "r"(b.limb[4]), "r"(b.limb[5]), "r"(b.limb[6]),
          "r"(b.limb[7]));
    return r;
}

CLARITH_IMPL_OVERLOADED CLARITH_UINT clarith_impl_sub(
    CLARITH_UINT a, CLARITH_UINT b, uint *borrow) {
    CLARITH_UINT r;
    __asm__(
        "{\n"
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
        "}\n"
        : "=&r"(r.limb[0]), "=&r"(r.limb[1]), "=&r"(r.limb[2]), "=&r"(r.limb[3]),
          "=&r"(r.limb[4]), "=&r"(r.limb[5]), "=&r"(r.limb[6]), "=&r"(r.limb[7]),
          "=&r"(*borrow)
        : "r"(a.limb[0]), "r"(a.limb[1]), "r"(a.limb[2]), "r"(a.limb[3]),
          "r"(a.limb[4]), "r"(a.limb[5]), "r"(a.limb[6]), "r"(a.limb[7]),
          "r"(b.limb[0]), "r"(b.limb[1]), "r"(b.limb[2]), "r"(b.limb[3]),
          "r"(b.limb[4]), "r"(b.limb[5]), "r"(b.limb[6]), "r"(b.limb[7]));
    return r;
}

CLARITH_IMPL_OVERLOADED CLARITH_UINT clarith_impl_sub_borrow(
    CLARITH_UINT a, CLARITH_UINT b, uint in, uint *borrow) {
    CLARITH_UINT r;
    __asm__(
        "{\n"
        ".reg .u32 t0;\n"
        // Sets the flag unless the borrow coming in is zero.
        "sub.cc.u32 t0, 0, %9;\n"
        "subc.cc.u32 %0, %10, %18;\n"
        "subc.cc.u32 %1, %11, %19;\n"
        "subc.cc.u32 %2, %12, %20;\n"
        "subc.cc.u32 %3, %13, %21;\n"
        "subc.cc.u32 %4, %14, %22;\n"
        "subc.cc.u32 %5, %15, %23;\n"
        "subc.cc.u32 %6, %16, %24;\n"
        "subc.cc.u32 %7, %17, %25;\n"
        "subc.u32 %8, 0, 0;\n"
        "and.b32 %8, %8, 1;\n"
        "}\n"
        : "=&r"(r.limb[0]), "=&r"(r.limb[1]), "=&r"(r.limb[2]), "=&r"(r.limb[3]),
          "=&r"(r.limb[4]), "=&r"(r.limb[5]), "=&r"(r.limb[6]), "=&r"(r.limb[7]),
          "=&r"(*borrow)
        : "r"(in), "r"(a.limb[0]), "r"(a.limb[1]), "r"(a.limb[2]),
          "r"(a.limb[3]), "r"(a.limb[4]), "r"(a.limb[5]), "r"(a.limb[6]),
          "r"(a.limb[7]), "r"(b.limb[0]), "r"(b.limb[1]), "r"(b.limb[2]),
          "r"(b.limb[3]), "r"(b.limb[4]), "r"(b.limb[5]), "r"(b.limb[6]),
          "r"(b.limb[7]));
    return r;
}

CLARITH_IMPL_OVERLOADED CLARITH_UINT clarith_impl_mad_word(
    CLARITH_UINT a, uint w, CLARITH_UINT c, uint *high) {
    CLARITH_UINT r;
    __asm__(
        "{\n"
        ".reg .u32 e0, e1, e2, e3, e4, e5, e6, e7, o1, o2, o3, o4, o5, o6, o7, o8;\n"
        ".reg .u64 w;\n"
        "mul.wide.u32 w, %11, %9; mov.b64 {o1, o2}, w;\n"
        "mul.wide.u32 w, %13, %9; mov.b64 {o3, o4}, w;\n"
        "mul.wide.u32 w, %15, %9; mov.b64 {o5, o6}, w;\n"
        "mul.wide.u32 w, %17, %9; mov.b64 {o7, o8}, w;\n"
        "mad.lo.cc.u32 e0, %10, %9, %18; madc.hi.cc.u32 e1, %10, %9, %19;\n"
        "madc.lo.cc.u32 e2, %12, %9, %20; madc.hi.cc.u32 e3, %12, %9, %21;\n"
        "madc.lo.cc.u32 e4, %14, %9, %22; madc.hi.cc.u32 e5, %14, %9, %23;\n"
        "madc.lo.cc.u32 e6, %16, %9, %24; madc.hi.cc.u32 e7, %16, %9, %25;\n"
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
          "=&r"(r.limb[4]), "=&r"(r.limb[5]), "=&r"(r.limb[6]), "=&r"(r.limb[7]),
          "=&r"(*high)
        : "r"(w), "r"(a.limb[0]), "r"(a.limb[1]), "r"(a.limb[2]),
          "r"(a.limb[3]), "r"(a.limb[4]), "r"(a.limb[5]), "r"(a.limb[6]),
          "r"(a.limb[7]), "r"(c.limb[0]), "r"(c.limb[1]), "r"(c.limb[2]),
          "r"(c.limb[3]), "r"(c.limb[4]), "r"(c.limb[5]), "r"(c.limb[6]),
          "r"(c.limb[7]));
    return r;
}

CLARITH_IMPL_PRODUCT CLARITH_UINT clarith_impl_mul(
    CLARITH_UINT a, CLARITH_UINT b) {
    CLARITH_UINT r;
    __asm__(
        "{\n"
        ".reg .u32 e0, e1, e2, e3, e4, e5, e6, e7, o1, o2, o3, o4, o5, o6, o7;\n"
        ".reg .u64 w;\n"
        // Row 0
        "mul.wide.u32 w, %9, %16; mov.b64 {o1, o2}, w;\n"
        "mul.wide.u32 w, %11, %16; mov.b64 {o3, o4}, w;\n"
        "mul.wide.u32 w, %13, %16; mov.b64 {o5, o6}, w;\n"
        "mad.lo.u32 o7, %15, %16, 0;\n"
        "mul.wide.u32 w, %8, %16; mov.b64 {e0, e1}, w;\n"
        "mul.wide.u32 w, %10, %16; mov.b64 {e2, e3}, w;\n"
        "mul.wide.u32 w, %12, %16; mov.b64 {e4, e5}, w;\n"
        "mul.wide.u32 w, %14, %16; mov.b64 {e6, e7}, w;\n"
        // Row 1
        "mad.lo.cc.u32 e2, %9, %17, e2; madc.hi.cc.u32 e3, %9, %17, e3;\n"
        "madc.lo.cc.u32 e4, %11, %17, e4; madc.hi.cc.u32 e5, %11, %17, e5;\n"
        "madc.lo.cc.u32 e6, %13, %17, e6; madc.hi.u32 e7, %13, %17, e7;\n"
        "mad.lo.cc.u32 o1, %8, %17, o1; madc.hi.cc.u32 o2, %8, %17, o2;\n"
        "madc.lo.cc.u32 o3, %10, %17, o3; madc.hi.cc.u32 o4, %10, %17, o4;\n"
        "madc.lo.cc.u32 o5, %12, %17, o5; madc.hi.cc.u32 o6, %12, %17, o6;\n"
        "madc.lo.u32 o7, %14, %17, o7;\n"
        // Row 2
        "mad.lo.cc.u32 o3, %9, %18, o3; madc.hi.cc.u32 o4, %9, %18, o4;\n"
        "madc.lo.cc.u32 o5, %11, %18, o5; madc.hi.cc.u32 o6, %11, %18, o6;\n"
        "madc.lo.u32 o7, %13, %18, o7;\n"
        "mad.lo.cc.u32 e2, %8, %18, e2; madc.hi.cc.u32 e3, %8, %18, e3;\n"
        "madc.lo.cc.u32 e4, %10, %18, e4; madc.hi.cc.u32 e5, %10, %18, e5;\n"
        "madc.lo.cc.u32 e6, %12, %18, e6; madc.hi.u32 e7, %12, %18, e7;\n"
        // Row 3
        "mad.lo.cc.u32 e4, %9, %19, e4; madc.hi.cc.u32 e5, %9, %19, e5;\n"
        "madc.lo.cc.u32 e6, %11, %19, e6; madc.hi.u32 e7, %11, %19, e7;\n"
        "mad.lo.cc.u32 o3, %8, %19, o3; madc.hi.cc.u32 o4, %8, %19, o4;\n"
        "madc.lo.cc.u32 o5, %10, %19, o5; madc.hi.cc.u32 o6, %10, %19, o6;\n"
        "madc.lo.u32 o7, %12, %19, o7;\n"
        // Row 4
        "mad.lo.cc.u32 o5, %9, %20, o5; madc.hi.cc.u32 o6, %9, %20, o6;\n"
        "madc.lo.u32 o7, %11, %20, o7;\n"
        "mad.lo.cc.u32 e4, %8, %20, e4; madc.hi.cc.u32 e5, %8, %20, e5;\n"
        "madc.lo.cc.u32 e6, %10, %20, e6; madc.hi.u32 e7, %10, %20, e7;\n"
        // Row 5
        "mad.lo.cc.u32 e6, %9, %21, e6; madc.hi.u32 e7, %9, %21, e7;\n"
        "mad.lo.cc.u32 o5, %8, %21, o5; madc.hi.cc.u32 o6, %8, %21, o6;\n"
        "madc.lo.u32 o7, %10, %21, o7;\n"
        // Row 6
        "mad.lo.u32 o7, %9, %22, o7;\n"
        "mad.lo.cc.u32 e6, %8, %22, e6; madc.hi.u32 e7, %8, %22, e7;\n"
        // Row 7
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
        : "r"(a.limb[0]), "r"(a.limb[1]), "r"(a.limb[2]), "r"(a.limb[3]),
          "r"(a.limb[4]), "r"(a.limb[5]), "r"(a.limb[6]), "r"(a.limb[7]),
          "r"(b.limb[0]), "r"(b.limb[1]), "r"(b.limb[2]), "r"(b.limb[3]),
          "r"(b.limb[4]), "r"(b.limb[5]), "r"(b.limb[6]), "r"(b.limb[7]));
    return r;
}

CLARITH_IMPL_PRODUCT CLARITH_WIDE clarith_impl_mul_wide(
    CLARITH_UINT a, CLARITH_UINT b) {
    CLARITH_WIDE r;
    __asm__(
        "{\n"
        ".reg .u32 e0, e1, e2, e3, e4, e5, e6, e7, e8, e9, e10, e11, e12, e13, e14, e15;\n"
        ".reg .u32 o1, o2, o3, o4, o5, o6, o7, o8, o9, o10, o11, o12, o13, o14;\n"
        ".reg .u64 w;\n"
        // Row 0
        "mul.wide.u32 w, %17, %24; mov.b64 {o1, o2}, w;\n"
        "mul.wide.u32 w, %19, %24; mov.b64 {o3, o4}, w;\n"
        "mul.wide.u32 w, %21, %24; mov.b64 {o5, o6}, w;\n"
        "mul.wide.u32 w, %23, %24; mov.b64 {o7, o8}, w;\n"
        "mul.wide.u32 w, %16, %24; mov.b64 {e0, e1}, w;\n"
        "mul.wide.u32 w, %18, %24; mov.b64 {e2, e3}, w;\n"
        "mul.wide.u32 w, %20, %24; mov.b64 {e4, e5}, w;\n"
        "mul.wide.u32 w, %22, %24; mov.b64 {e6, e7}, w;\n"
        // Row 1
        "mad.lo.cc.u32 e2, %17, %25, e2; madc.hi.cc.u32 e3, %17, %25, e3;\n"
        "madc.lo.cc.u32 e4, %19, %25, e4; madc.hi.cc.u32 e5, %19, %25, e5;\n"
        "madc.lo.cc.u32 e6, %21, %25, e6; madc.hi.cc.u32 e7, %21, %25, e7;\n"
        "madc.lo.cc.u32 e8, %23, %25, 0; madc.hi.u32 e9, %23, %25, 0;\n"
        "mad.lo.cc.u32 o1, %16, %25, o1; madc.hi.cc.u32 o2, %16, %25, o2;\n"
        "madc.lo.cc.u32 o3, %18, %25, o3; madc.hi.cc.u32 o4, %18, %25, o4;\n"
        "madc.lo.cc.u32 o5, %20, %25, o5; madc.hi.cc.u32 o6, %20, %25, o6;\n"
        "madc.lo.cc.u32 o7, %22, %25, o7; madc.hi.cc.u32 o8, %22, %25, o8;\n"
        "addc.u32 e9, e9, 0;\n"
        // Row 2
        "mad.lo.cc.u32 o3, %17, %26, o3; madc.hi.cc.u32 o4, %17, %26, o4;\n"
        "madc.lo.cc.u32 o5, %19, %26, o5; madc.hi.cc.u32 o6, %19, %26, o6;\n"
        "madc.lo.cc.u32 o7, %21, %26, o7; madc.hi.cc.u32 o8, %21, %26, o8;\n"
        "madc.lo.cc.u32 o9, %23, %26, 0; madc.hi.u32 o10, %23, %26, 0;\n"
        "mad.lo.cc.u32 e2, %16, %26, e2; madc.hi.cc.u32 e3, %16, %26, e3;\n"
        "madc.lo.cc.u32 e4, %18, %26, e4; madc.hi.cc.u32 e5, %18, %26, e5;\n"
        "madc.lo.cc.u32 e6, %20, %26, e6; madc.hi.cc.u32 e7, %20, %26, e7;\n"
        "madc.lo.cc.u32 e8, %22, %26, e8; madc.hi.cc.u32 e9, %22, %26, e9;\n"
        "addc.u32 o10, o10, 0;\n"
        // Row 3
        "mad.lo.cc.u32 e4, %17, %27, e4; madc.hi.cc.u32 e5, %17, %27, e5;\n"
        "madc.lo.cc.u32 e6, %19, %27, e6; madc.hi.cc.u32 e7, %19, %27, e7;\n"
        "madc.lo.cc.u32 e8, %21, %27, e8; madc.hi.cc.u32 e9, %21, %27, e9;\n"
        "madc.lo.cc.u32 e10, %23, %27, 0; madc.hi.u32 e11, %23, %27, 0;\n"
        "mad.lo.cc.u32 o3, %16, %27, o3; madc.hi.cc.u32 o4, %16, %27, o4;\n"
        "madc.lo.cc.u32 o5, %18, %27, o5; madc.hi.cc.u32 o6, %18, %27, o6;\n"
        "madc.lo.cc.u32 o7, %20, %27, o7; madc.hi.cc.u32 o8, %20, %27, o8;\n"
        "madc.lo.cc.u32 o9, %22, %27, o9; madc.hi.cc.u32 o10, %22, %27, o10;\n"
        "addc.u32 e11, e11, 0;\n"
        // Row 4
        "mad.lo.cc.u32 o5, %17, %28, o5; madc.hi.cc.u32 o6, %17, %28, o6;\n"
        "madc.lo.cc.u32 o7, %19, %28, o7; madc.hi.cc.u32 o8, %19, %28, o8;\n"
        "madc.lo.cc.u32 o9, %21, %28, o9; madc.hi.cc.u32 o10, %21, %28, o10;\n"
        "madc.lo.cc.u32 o11, %23, %28, 0; madc.hi.u32 o12, %23, %28, 0;\n"
        "mad.lo.cc.u32 e4, %16, %28, e4; madc.hi.cc.u32 e5, %16, %28, e5;\n"
        "madc.lo.cc.u32 e6, %18, %28, e6; madc.hi.cc.u32 e7, %18, %28, e7;\n"
        "madc.lo.cc.u32 e8, %20, %28, e8; madc.hi.cc.u32 e9, %20, %28, e9;\n"
        "madc.lo.cc.u32 e10, %22, %28, e10; madc.hi.cc.u32 e11, %22, %28, e11;\n"
        "addc.u32 o12, o12, 0;\n"
        // Row 5
        "mad.lo.cc.u32 e6, %17, %29, e6; madc.hi.cc.u32 e7, %17, %29, e7;\n"
        "madc.lo.cc.u32 e8, %19, %29, e8; madc.hi.cc.u32 e9, %19, %29, e9;\n"
        "madc.lo.cc.u32 e10, %21, %29, e10; madc.hi.cc.u32 e11, %21, %29, e11;\n"
        "madc.lo.cc.u32 e12, %23, %29, 0; madc.hi.u32 e13, %23, %29, 0;\n"
        "mad.lo.cc.u32 o5, %16, %29, o5; madc.hi.cc.u32 o6, %16, %29, o6;\n"
        "madc.lo.cc.u32 o7, %18, %29, o7; madc.hi.cc.u32 o8, %18, %29, o8;\n"
        "madc.lo.cc.u32 o9, %20, %29, o9; madc.hi.cc.u32 o10, %20, %29, o10;\n"
        "madc.lo.cc.u32 o11, %22, %29, o11; madc.hi.cc.u32 o12, %22, %29, o12;\n"
        "addc.u32 e13, e13, 0;\n"
        // Row 6
        "mad.lo.cc.u32 o7, %17, %30, o7; madc.hi.cc.u32 o8, %17, %30, o8;\n"
        "madc.lo.cc.u32 o9, %19, %30, o9; madc.hi.cc.u32 o10, %19, %30, o10;\n"
        "madc.lo.cc.u32 o11, %21, %30, o11; madc.hi.cc.u32 o12, %21, %30, o12;\n"
        "madc.lo.cc.u32 o13, %23, %30, 0; madc.hi.u32 o14, %23, %30, 0;\n"
        "mad.lo.cc.u32 e6, %16, %30, e6; madc.hi.cc.u32 e7, %16, %30, e7;\n"
        "madc.lo.cc.u32 e8, %18, %30, e8; madc.hi.cc.u32 e9, %18, %30, e9;\n"
        "madc.lo.cc.u32 e10, %20, %30, e10; madc.hi.cc.u32 e11, %20, %30, e11;\n"
        "madc.lo.cc.u32 e12, %22, %30, e12; madc.hi.cc.u32 e13, %22, %30, e13;\n"
        "addc.u32 o14, o14, 0;\n"
        // Row 7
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
        : "r"(a.limb[0]), "r"(a.limb[1]), "r"(a.limb[2]), "r"(a.limb[3]),
          "r"(a.limb[4]), "r"(a.limb[5]), "r"(a.limb[6]), "r"(a.limb[7]),
          "r"(b.limb[0]), "r"(b.limb[1]), "r"(b.limb[2]), "r"(b.limb[3]),
          "r"(b.limb[4]), "r"(b.limb[5]), "r"(b.limb[6]), "r"(b.limb[7]));
    return r;
}

CLARITH_IMPL_PRODUCT CLARITH_WIDE clarith_impl_mul_by_halves(
    CLARITH_UINT a, CLARITH_UINT b) {
    CLARITH_WIDE r;
    __asm__(
        "{\n"
        ".reg .u32 e0, e1, e2, e3, e4, e5, e6, e7, o1, o2, o3, o4, o5, o6, s0, s1;\n"
        ".reg .u32 s2, s3, s4, t0, t1, t2, t3, t4, z0, z1, z2, z3, z4, z5, z6, z7;\n"
        ".reg .u32 z8;\n"
        ".reg .pred p;\n"
        ".reg .u64 w;\n"
        // The product of the low halves
        // Row 0
        "mul.wide.u32 w, %17, %24; mov.b64 {o1, o2}, w;\n"
        "mul.wide.u32 w, %19, %24; mov.b64 {o3, o4}, w;\n"
        "mul.wide.u32 w, %16, %24; mov.b64 {e0, e1}, w;\n"
        "mul.wide.u32 w, %18, %24; mov.b64 {e2, e3}, w;\n"
        // Row 1
        "mad.lo.cc.u32 e2, %17, %25, e2; madc.hi.cc.u32 e3, %17, %25, e3;\n"
        "madc.lo.cc.u32 e4, %19, %25, 0; madc.hi.u32 e5, %19, %25, 0;\n"
        "mad.lo.cc.u32 o1, %16, %25, o1; madc.hi.cc.u32 o2, %16, %25, o2;\n"
        "madc.lo.cc.u32 o3, %18, %25, o3; madc.hi.cc.u32 o4, %18, %25, o4;\n"
        "addc.u32 e5, e5, 0;\n"
        // Row 2
        "mad.lo.cc.u32 o3, %17, %26, o3; madc.hi.cc.u32 o4, %17, %26, o4;\n"
        "madc.lo.cc.u32 o5, %19, %26, 0; madc.hi.u32 o6, %19, %26, 0;\n"
        "mad.lo.cc.u32 e2, %16, %26, e2; madc.hi.cc.u32 e3, %16, %26, e3;\n"
        "madc.lo.cc.u32 e4, %18, %26, e4; madc.hi.cc.u32 e5, %18, %26, e5;\n"
        "addc.u32 o6, o6, 0;\n"
        // Row 3
        "mad.lo.cc.u32 e4, %17, %27, e4; madc.hi.cc.u32 e5, %17, %27, e5;\n"
        "madc.lo.cc.u32 e6, %19, %27, 0; madc.hi.u32 e7, %19, %27, 0;\n"
        "mad.lo.cc.u32 o3, %16, %27, o3; madc.hi.cc.u32 o4, %16, %27, o4;\n"
        "madc.lo.cc.u32 o5, %18, %27, o5; madc.hi.cc.u32 o6, %18, %27, o6;\n"
        "addc.u32 e7, e7, 0;\n"
        // e + o
        "mov.u32 %0, e0;\n"
        "add.cc.u32 %1, e1, o1;\n"
        "addc.cc.u32 %2, e2, o2;\n"
        "addc.cc.u32 %3, e3, o3;\n"
        "addc.cc.u32 %4, e4, o4;\n"
        "addc.cc.u32 %5, e5, o5;\n"
        "addc.cc.u32 %6, e6, o6;\n"
        "addc.u32 %7, e7, 0;\n"
        // The product of the high halves
        // Row 0
        "mul.wide.u32 w, %21, %28; mov.b64 {o1, o2}, w;\n"
        "mul.wide.u32 w, %23, %28; mov.b64 {o3, o4}, w;\n"
        "mul.wide.u32 w, %20, %28; mov.b64 {e0, e1}, w;\n"
        "mul.wide.u32 w, %22, %28; mov.b64 {e2, e3}, w;\n"
        // Row 1
        "mad.lo.cc.u32 e2, %21, %29, e2; madc.hi.cc.u32 e3, %21, %29, e3;\n"
        "madc.lo.cc.u32 e4, %23, %29, 0; madc.hi.u32 e5, %23, %29, 0;\n"
        "mad.lo.cc.u32 o1, %20, %29, o1; madc.hi.cc.u32 o2, %20, %29, o2;\n"
        "madc.lo.cc.u32 o3, %22, %29, o3; madc.hi.cc.u32 o4, %22, %29, o4;\n"
        "addc.u32 e5, e5, 0;\n"
        // Row 2
        "mad.lo.cc.u32 o3, %21, %30, o3; madc.hi.cc.u32 o4, %21, %30, o4;\n"
        "madc.lo.cc.u32 o5, %23, %30, 0; madc.hi.u32 o6, %23, %30, 0;\n"
        "mad.lo.cc.u32 e2, %20, %30, e2; madc.hi.cc.u32 e3, %20, %30, e3;\n"
        "madc.lo.cc.u32 e4, %22, %30, e4; madc.hi.cc.u32 e5, %22, %30, e5;\n"
        "addc.u32 o6, o6, 0;\n"
        // Row 3
        "mad.lo.cc.u32 e4, %21, %31, e4; madc.hi.cc.u32 e5, %21, %31, e5;\n"
        "madc.lo.cc.u32 e6, %23, %31, 0; madc.hi.u32 e7, %23, %31, 0;\n"
        "mad.lo.cc.u32 o3, %20, %31, o3; madc.hi.cc.u32 o4, %20, %31, o4;\n"
        "madc.lo.cc.u32 o5, %22, %31, o5; madc.hi.cc.u32 o6, %22, %31, o6;\n"
        "addc.u32 e7, e7, 0;\n"
        // e + o
        "mov.u32 %8, e0;\n"
        "add.cc.u32 %9, e1, o1;\n"
        "addc.cc.u32 %10, e2, o2;\n"
        "addc.cc.u32 %11, e3, o3;\n"
        "addc.cc.u32 %12, e4, o4;\n"
        "addc.cc.u32 %13, e5, o5;\n"
        "addc.cc.u32 %14, e6, o6;\n"
        "addc.u32 %15, e7, 0;\n"
        // z = s t, where s and t are the sums of the halves. Their top limbs are 0 or 1.
        "add.cc.u32 s0, %16, %20;\n"
        "addc.cc.u32 s1, %17, %21;\n"
        "addc.cc.u32 s2, %18, %22;\n"
        "addc.cc.u32 s3, %19, %23;\n"
        "addc.u32 s4, 0, 0;\n"
        "add.cc.u32 t0, %24, %28;\n"
        "addc.cc.u32 t1, %25, %29;\n"
        "addc.cc.u32 t2, %26, %30;\n"
        "addc.cc.u32 t3, %27, %31;\n"
        "addc.u32 t4, 0, 0;\n"
        // Row 0
        "mul.wide.u32 w, s1, t0; mov.b64 {o1, o2}, w;\n"
        "mul.wide.u32 w, s3, t0; mov.b64 {o3, o4}, w;\n"
        "mul.wide.u32 w, s0, t0; mov.b64 {e0, e1}, w;\n"
        "mul.wide.u32 w, s2, t0; mov.b64 {e2, e3}, w;\n"
        // Row 1
        "mad.lo.cc.u32 e2, s1, t1, e2; madc.hi.cc.u32 e3, s1, t1, e3;\n"
        "madc.lo.cc.u32 e4, s3, t1, 0; madc.hi.u32 e5, s3, t1, 0;\n"
        "mad.lo.cc.u32 o1, s0, t1, o1; madc.hi.cc.u32 o2, s0, t1, o2;\n"
        "madc.lo.cc.u32 o3, s2, t1, o3; madc.hi.cc.u32 o4, s2, t1, o4;\n"
        "addc.u32 e5, e5, 0;\n"
        // Row 2
        "mad.lo.cc.u32 o3, s1, t2, o3; madc.hi.cc.u32 o4, s1, t2, o4;\n"
        "madc.lo.cc.u32 o5, s3, t2, 0; madc.hi.u32 o6, s3, t2, 0;\n"
        "mad.lo.cc.u32 e2, s0, t2, e2; madc.hi.cc.u32 e3, s0, t2, e3;\n"
        "madc.lo.cc.u32 e4, s2, t2, e4; madc.hi.cc.u32 e5, s2, t2, e5;\n"
        "addc.u32 o6, o6, 0;\n"
        // Row 3
        "mad.lo.cc.u32 e4, s1, t3, e4; madc.hi.cc.u32 e5, s1, t3, e5;\n"
        "madc.lo.cc.u32 e6, s3, t3, 0; madc.hi.u32 e7, s3, t3, 0;\n"
        "mad.lo.cc.u32 o3, s0, t3, o3; madc.hi.cc.u32 o4, s0, t3, o4;\n"
        "madc.lo.cc.u32 o5, s2, t3, o5; madc.hi.cc.u32 o6, s2, t3, o6;\n"
        "addc.u32 e7, e7, 0;\n"
        // e + o
        "mov.u32 z0, e0;\n"
        "add.cc.u32 z1, e1, o1;\n"
        "addc.cc.u32 z2, e2, o2;\n"
        "addc.cc.u32 z3, e3, o3;\n"
        "addc.cc.u32 z4, e4, o4;\n"
        "addc.cc.u32 z5, e5, o5;\n"
        "addc.cc.u32 z6, e6, o6;\n"
        "addc.u32 z7, e7, 0;\n"
        "and.b32 z8, s4, t4;\n"
        "setp.ne.u32 p, s4, 0;\n"
        "@p add.cc.u32 z4, z4, t0;\n"
        "@p addc.cc.u32 z5, z5, t1;\n"
        "@p addc.cc.u32 z6, z6, t2;\n"
        "@p addc.cc.u32 z7, z7, t3;\n"
        "@p addc.u32 z8, z8, 0;\n"
        "setp.ne.u32 p, t4, 0;\n"
        "@p add.cc.u32 z4, z4, s0;\n"
        "@p addc.cc.u32 z5, z5, s1;\n"
        "@p addc.cc.u32 z6, z6, s2;\n"
        "@p addc.cc.u32 z7, z7, s3;\n"
        "@p addc.u32 z8, z8, 0;\n"
        // Less the first two products, that is the middle term.
        "sub.cc.u32 z0, z0, %0;\n"
        "subc.cc.u32 z1, z1, %1;\n"
        "subc.cc.u32 z2, z2, %2;\n"
        "subc.cc.u32 z3, z3, %3;\n"
        "subc.cc.u32 z4, z4, %4;\n"
        "subc.cc.u32 z5, z5, %5;\n"
        "subc.cc.u32 z6, z6, %6;\n"
        "subc.cc.u32 z7, z7, %7;\n"
        "subc.u32 z8, z8, 0;\n"
        "sub.cc.u32 z0, z0, %8;\n"
        "subc.cc.u32 z1, z1, %9;\n"
        "subc.cc.u32 z2, z2, %10;\n"
        "subc.cc.u32 z3, z3, %11;\n"
        "subc.cc.u32 z4, z4, %12;\n"
        "subc.cc.u32 z5, z5, %13;\n"
        "subc.cc.u32 z6, z6, %14;\n"
        "subc.cc.u32 z7, z7, %15;\n"
        "subc.u32 z8, z8, 0;\n"
        "add.cc.u32 %4, %4, z0;\n"
        "addc.cc.u32 %5, %5, z1;\n"
        "addc.cc.u32 %6, %6, z2;\n"
        "addc.cc.u32 %7, %7, z3;\n"
        "addc.cc.u32 %8, %8, z4;\n"
        "addc.cc.u32 %9, %9, z5;\n"
        "addc.cc.u32 %10, %10, z6;\n"
        "addc.cc.u32 %11, %11, z7;\n"
        "addc.cc.u32 %12, %12, z8;\n"
        "addc.cc.u32 %13, %13, 0;\n"
        "addc.cc.u32 %14, %14, 0;\n"
        "addc.u32 %15, %15, 0;\n"
        "}\n"
        : "=&r"(r.lo.limb[0]), "=&r"(r.lo.limb[1]), "=&r"(r.lo.limb[2]), "=&r"(r.lo.limb[3]),
          "=&r"(r.lo.limb[4]), "=&r"(r.lo.limb[5]), "=&r"(r.lo.limb[6]), "=&r"(r.lo.limb[7]),
          "=&r"(r.hi.limb[0]), "=&r"(r.hi.limb[1]), "=&r"(r.hi.limb[2]), "=&r"(r.hi.limb[3]),
          "=&r"(r.hi.limb[4]), "=&r"(r.hi.limb[5]), "=&r"(r.hi.limb[6]), "=&r"(r.hi.limb[7])
        : "r"(a.limb[0]), "r"(a.limb[1]), "r"(a.limb[2]), "r"(a.limb[3]),
          "r"(a.limb[4]), "r"(a.limb[5]), "r"(a.limb[6]), "r"(a.limb[7]),
          "r"(b.limb[0]), "r"(b.limb[1]), "r"(b.limb[2]), "r"(b.limb[3]),
          "r"(b.limb[4]), "r"(b.limb[5]), "r"(b.limb[6]), "r"(b.limb[7]));
    return r;
}

CLARITH_IMPL_PRODUCT CLARITH_UINT clarith_impl_sqr(
    CLARITH_UINT a) {
    CLARITH_UINT r;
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
        : "r"(a.limb[0]), "r"(a.limb[1]), "r"(a.limb[2]), "r"(a.limb[3]),
          "r"(a.limb[4]), "r"(a.limb[5]), "r"(a.limb[6]), "r"(a.limb[7]));
    return r;
}

CLARITH_IMPL_PRODUCT CLARITH_WIDE clarith_impl_sqr_wide(
    CLARITH_UINT a) {
    CLARITH_WIDE r;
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
        : "r"(a.limb[0]), "r"(a.limb[1]), "r"(a.limb[2]), "r"(a.limb[3]),
          "r"(a.limb[4]), "r"(a.limb[5]), "r"(a.limb[6]), "r"(a.limb[7]));
    return r;
}

CLARITH_IMPL_PRODUCT CLARITH_UINT clarith_impl_redc(
    CLARITH_UINT a, CLARITH_UINT m, uint neg_inv) {
    CLARITH_UINT r;
    __asm__(
        "{\n"
        ".reg .u32 e0, e1, e2, e3, e4, e5, e6, e7, e8, e9, e10, e11, e12, e13, e14, e15;\n"
        ".reg .u32 o1, o2, o3, o4, o5, o6, o7, o8, o9, o10, o11, o12, o13, o14, q0;\n"
        ".reg .u64 w;\n"
        // Add the q m that clears limb 0.
        "mul.lo.u32 q0, %9, %8;\n"
        "mul.wide.u32 w, %18, q0; mov.b64 {o1, o2}, w;\n"
        "mul.wide.u32 w, %20, q0; mov.b64 {o3, o4}, w;\n"
        "mul.wide.u32 w, %22, q0; mov.b64 {o5, o6}, w;\n"
        "mul.wide.u32 w, %24, q0; mov.b64 {o7, o8}, w;\n"
        "mad.lo.cc.u32 e0, %17, q0, %9; madc.hi.cc.u32 e1, %17, q0, %10;\n"
        "madc.lo.cc.u32 e2, %19, q0, %11; madc.hi.cc.u32 e3, %19, q0, %12;\n"
        "madc.lo.cc.u32 e4, %21, q0, %13; madc.hi.cc.u32 e5, %21, q0, %14;\n"
        "madc.lo.cc.u32 e6, %23, q0, %15; madc.hi.cc.u32 e7, %23, q0, %16;\n"
        "addc.u32 o8, o8, 0;\n"
        // Add the q m that clears limb 1.
        "add.cc.u32 o1, e1, o1;\n"
        "mul.lo.u32 q0, o1, %8;\n"
        "madc.lo.cc.u32 e2, %18, q0, e2; madc.hi.cc.u32 e3, %18, q0, e3;\n"
        "madc.lo.cc.u32 e4, %20, q0, e4; madc.hi.cc.u32 e5, %20, q0, e5;\n"
        "madc.lo.cc.u32 e6, %22, q0, e6; madc.hi.cc.u32 e7, %22, q0, e7;\n"
        "madc.lo.cc.u32 e8, %24, q0, 0; madc.hi.u32 e9, %24, q0, 0;\n"
        "mad.lo.cc.u32 o1, %17, q0, o1; madc.hi.cc.u32 o2, %17, q0, o2;\n"
        "madc.lo.cc.u32 o3, %19, q0, o3; madc.hi.cc.u32 o4, %19, q0, o4;\n"
        "madc.lo.cc.u32 o5, %21, q0, o5; madc.hi.cc.u32 o6, %21, q0, o6;\n"
        "madc.lo.cc.u32 o7, %23, q0, o7; madc.hi.cc.u32 o8, %23, q0, o8;\n"
        "addc.u32 e9, e9, 0;\n"
        // Add the q m that clears limb 2.
        "add.cc.u32 e2, e2, o2;\n"
        "mul.lo.u32 q0, e2, %8;\n"
        "madc.lo.cc.u32 o3, %18, q0, o3; madc.hi.cc.u32 o4, %18, q0, o4;\n"
        "madc.lo.cc.u32 o5, %20, q0, o5; madc.hi.cc.u32 o6, %20, q0, o6;\n"
        "madc.lo.cc.u32 o7, %22, q0, o7; madc.hi.cc.u32 o8, %22, q0, o8;\n"
        "madc.lo.cc.u32 o9, %24, q0, 0; madc.hi.u32 o10, %24, q0, 0;\n"
        "mad.lo.cc.u32 e2, %17, q0, e2; madc.hi.cc.u32 e3, %17, q0, e3;\n"
        "madc.lo.cc.u32 e4, %19, q0, e4; madc.hi.cc.u32 e5, %19, q0, e5;\n"
        "madc.lo.cc.u32 e6, %21, q0, e6; madc.hi.cc.u32 e7, %21, q0, e7;\n"
        "madc.lo.cc.u32 e8, %23, q0, e8; madc.hi.cc.u32 e9, %23, q0, e9;\n"
        "addc.u32 o10, o10, 0;\n"
        // Add the q m that clears limb 3.
        "add.cc.u32 o3, e3, o3;\n"
        "mul.lo.u32 q0, o3, %8;\n"
        "madc.lo.cc.u32 e4, %18, q0, e4; madc.hi.cc.u32 e5, %18, q0, e5;\n"
        "madc.lo.cc.u32 e6, %20, q0, e6; madc.hi.cc.u32 e7, %20, q0, e7;\n"
        "madc.lo.cc.u32 e8, %22, q0, e8; madc.hi.cc.u32 e9, %22, q0, e9;\n"
        "madc.lo.cc.u32 e10, %24, q0, 0; madc.hi.u32 e11, %24, q0, 0;\n"
        "mad.lo.cc.u32 o3, %17, q0, o3; madc.hi.cc.u32 o4, %17, q0, o4;\n"
        "madc.lo.cc.u32 o5, %19, q0, o5; madc.hi.cc.u32 o6, %19, q0, o6;\n"
        "madc.lo.cc.u32 o7, %21, q0, o7; madc.hi.cc.u32 o8, %21, q0, o8;\n"
        "madc.lo.cc.u32 o9, %23, q0, o9; madc.hi.cc.u32 o10, %23, q0, o10;\n"
        "addc.u32 e11, e11, 0;\n"
        // Add the q m that clears limb 4.
        "add.cc.u32 e4, e4, o4;\n"
        "mul.lo.u32 q0, e4, %8;\n"
        "madc.lo.cc.u32 o5, %18, q0, o5; madc.hi.cc.u32 o6, %18, q0, o6;\n"
        "madc.lo.cc.u32 o7, %20, q0, o7; madc.hi.cc.u32 o8, %20, q0, o8;\n"
        "madc.lo.cc.u32 o9, %22, q0, o9; madc.hi.cc.u32 o10, %22, q0, o10;\n"
        "madc.lo.cc.u32 o11, %24, q0, 0; madc.hi.u32 o12, %24, q0, 0;\n"
        "mad.lo.cc.u32 e4, %17, q0, e4; madc.hi.cc.u32 e5, %17, q0, e5;\n"
        "madc.lo.cc.u32 e6, %19, q0, e6; madc.hi.cc.u32 e7, %19, q0, e7;\n"
        "madc.lo.cc.u32 e8, %21, q0, e8; madc.hi.cc.u32 e9, %21, q0, e9;\n"
        "madc.lo.cc.u32 e10, %23, q0, e10; madc.hi.cc.u32 e11, %23, q0, e11;\n"
        "addc.u32 o12, o12, 0;\n"
        // Add the q m that clears limb 5.
        "add.cc.u32 o5, e5, o5;\n"
        "mul.lo.u32 q0, o5, %8;\n"
        "madc.lo.cc.u32 e6, %18, q0, e6; madc.hi.cc.u32 e7, %18, q0, e7;\n"
        "madc.lo.cc.u32 e8, %20, q0, e8; madc.hi.cc.u32 e9, %20, q0, e9;\n"
        "madc.lo.cc.u32 e10, %22, q0, e10; madc.hi.cc.u32 e11, %22, q0, e11;\n"
        "madc.lo.cc.u32 e12, %24, q0, 0; madc.hi.u32 e13, %24, q0, 0;\n"
        "mad.lo.cc.u32 o5, %17, q0, o5; madc.hi.cc.u32 o6, %17, q0, o6;\n"
        "madc.lo.cc.u32 o7, %19, q0, o7; madc.hi.cc.u32 o8, %19, q0, o8;\n"
        "madc.lo.cc.u32 o9, %21, q0, o9; madc.hi.cc.u32 o10, %21, q0, o10;\n"
        "madc.lo.cc.u32 o11, %23, q0, o11; madc.hi.cc.u32 o12, %23, q0, o12;\n"
        "addc.u32 e13, e13, 0;\n"
        // Add the q m that clears limb 6.
        "add.cc.u32 e6, e6, o6;\n"
        "mul.lo.u32 q0, e6, %8;\n"
        "madc.lo.cc.u32 o7, %18, q0, o7; madc.hi.cc.u32 o8, %18, q0, o8;\n"
        "madc.lo.cc.u32 o9, %20, q0, o9; madc.hi.cc.u32 o10, %20, q0, o10;\n"
        "madc.lo.cc.u32 o11, %22, q0, o11; madc.hi.cc.u32 o12, %22, q0, o12;\n"
        "madc.lo.cc.u32 o13, %24, q0, 0; madc.hi.u32 o14, %24, q0, 0;\n"
        "mad.lo.cc.u32 e6, %17, q0, e6; madc.hi.cc.u32 e7, %17, q0, e7;\n"
        "madc.lo.cc.u32 e8, %19, q0, e8; madc.hi.cc.u32 e9, %19, q0, e9;\n"
        "madc.lo.cc.u32 e10, %21, q0, e10; madc.hi.cc.u32 e11, %21, q0, e11;\n"
        "madc.lo.cc.u32 e12, %23, q0, e12; madc.hi.cc.u32 e13, %23, q0, e13;\n"
        "addc.u32 o14, o14, 0;\n"
        // Add the q m that clears limb 7.
        "add.cc.u32 o7, e7, o7;\n"
        "mul.lo.u32 q0, o7, %8;\n"
        "madc.lo.cc.u32 e8, %18, q0, e8; madc.hi.cc.u32 e9, %18, q0, e9;\n"
        "madc.lo.cc.u32 e10, %20, q0, e10; madc.hi.cc.u32 e11, %20, q0, e11;\n"
        "madc.lo.cc.u32 e12, %22, q0, e12; madc.hi.cc.u32 e13, %22, q0, e13;\n"
        "madc.lo.cc.u32 e14, %24, q0, 0; madc.hi.u32 e15, %24, q0, 0;\n"
        "mad.lo.cc.u32 o7, %17, q0, o7; madc.hi.cc.u32 o8, %17, q0, o8;\n"
        "madc.lo.cc.u32 o9, %19, q0, o9; madc.hi.cc.u32 o10, %19, q0, o10;\n"
        "madc.lo.cc.u32 o11, %21, q0, o11; madc.hi.cc.u32 o12, %21, q0, o12;\n"
        "madc.lo.cc.u32 o13, %23, q0, o13; madc.hi.cc.u32 o14, %23, q0, o14;\n"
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
        : "r"(neg_inv), "r"(a.limb[0]), "r"(a.limb[1]), "r"(a.limb[2]),
          "r"(a.limb[3]), "r"(a.limb[4]), "r"(a.limb[5]), "r"(a.limb[6]),
          "r"(a.limb[7]), "r"(m.limb[0]), "r"(m.limb[1]), "r"(m.limb[2]),
          "r"(m.limb[3]), "r"(m.limb[4]), "r"(m.limb[5]), "r"(m.limb[6]),
          "r"(m.limb[7]));
    return r;
}

CLARITH_IMPL_PRODUCT CLARITH_UINT clarith_impl_mont_product(
    CLARITH_UINT a, CLARITH_UINT b, CLARITH_UINT m, uint neg_inv) {
    CLARITH_UINT r;
    __asm__(
        "{\n"
        ".reg .u32 e0, e1, e2, e3, e4, e5, e6, e7, e8, e9, e10, e11, e12, e13, e14, e15;\n"
        ".reg .u32 o1, o2, o3, o4, o5, o6, o7, o8, o9, o10, o11, o12, o13, o14, q0;\n"
        ".reg .u64 w;\n"
        // a b[0]
        "mul.wide.u32 w, %10, %17; mov.b64 {o1, o2}, w;\n"
        "mul.wide.u32 w, %12, %17; mov.b64 {o3, o4}, w;\n"
        "mul.wide.u32 w, %14, %17; mov.b64 {o5, o6}, w;\n"
        "mul.wide.u32 w, %16, %17; mov.b64 {o7, o8}, w;\n"
        "mul.wide.u32 w, %9, %17; mov.b64 {e0, e1}, w;\n"
        "mul.wide.u32 w, %11, %17; mov.b64 {e2, e3}, w;\n"
        "mul.wide.u32 w, %13, %17; mov.b64 {e4, e5}, w;\n"
        "mul.wide.u32 w, %15, %17; mov.b64 {e6, e7}, w;\n"
        // Add the q m that clears limb 0.
        "mul.lo.u32 q0, e0, %8;\n"
        "mad.lo.cc.u32 o1, %26, q0, o1; madc.hi.cc.u32 o2, %26, q0, o2;\n"
        "madc.lo.cc.u32 o3, %28, q0, o3; madc.hi.cc.u32 o4, %28, q0, o4;\n"
        "madc.lo.cc.u32 o5, %30, q0, o5; madc.hi.cc.u32 o6, %30, q0, o6;\n"
        "madc.lo.cc.u32 o7, %32, q0, o7; madc.hi.u32 o8, %32, q0, o8;\n"
        "mad.lo.cc.u32 e0, %25, q0, e0; madc.hi.cc.u32 e1, %25, q0, e1;\n"
        "madc.lo.cc.u32 e2, %27, q0, e2; madc.hi.cc.u32 e3, %27, q0, e3;\n"
        "madc.lo.cc.u32 e4, %29, q0, e4; madc.hi.cc.u32 e5, %29, q0, e5;\n"
        "madc.lo.cc.u32 e6, %31, q0, e6; madc.hi.cc.u32 e7, %31, q0, e7;\n"
        "addc.u32 o8, o8, 0;\n"
        // a b[1]
        "mad.lo.cc.u32 e2, %10, %18, e2; madc.hi.cc.u32 e3, %10, %18, e3;\n"
        "madc.lo.cc.u32 e4, %12, %18, e4; madc.hi.cc.u32 e5, %12, %18, e5;\n"
        "madc.lo.cc.u32 e6, %14, %18, e6; madc.hi.cc.u32 e7, %14, %18, e7;\n"
        "madc.lo.cc.u32 e8, %16, %18, 0; madc.hi.u32 e9, %16, %18, 0;\n"
        "mad.lo.cc.u32 o1, %9, %18, o1; madc.hi.cc.u32 o2, %9, %18, o2;\n"
        "madc.lo.cc.u32 o3, %11, %18, o3; madc.hi.cc.u32 o4, %11, %18, o4;\n"
        "madc.lo.cc.u32 o5, %13, %18, o5; madc.hi.cc.u32 o6, %13, %18, o6;\n"
        "madc.lo.cc.u32 o7, %15, %18, o7; madc.hi.cc.u32 o8, %15, %18, o8;\n"
        "addc.u32 e9, e9, 0;\n"
        // Add the q m that clears limb 1.
        "add.cc.u32 o1, e1, o1;\n"
        "mul.lo.u32 q0, o1, %8;\n"
        "madc.lo.cc.u32 e2, %26, q0, e2; madc.hi.cc.u32 e3, %26, q0, e3;\n"
        "madc.lo.cc.u32 e4, %28, q0, e4; madc.hi.cc.u32 e5, %28, q0, e5;\n"
        "madc.lo.cc.u32 e6, %30, q0, e6; madc.hi.cc.u32 e7, %30, q0, e7;\n"
        "madc.lo.cc.u32 e8, %32, q0, e8; madc.hi.u32 e9, %32, q0, e9;\n"
        "mad.lo.cc.u32 o1, %25, q0, o1; madc.hi.cc.u32 o2, %25, q0, o2;\n"
        "madc.lo.cc.u32 o3, %27, q0, o3; madc.hi.cc.u32 o4, %27, q0, o4;\n"
        "madc.lo.cc.u32 o5, %29, q0, o5; madc.hi.cc.u32 o6, %29, q0, o6;\n"
        "madc.lo.cc.u32 o7, %31, q0, o7; madc.hi.cc.u32 o8, %31, q0, o8;\n"
        "addc.u32 e9, e9, 0;\n"
        // a b[2]
        "mad.lo.cc.u32 o3, %10, %19, o3; madc.hi.cc.u32 o4, %10, %19, o4;\n"
        "madc.lo.cc.u32 o5, %12, %19, o5; madc.hi.cc.u32 o6, %12, %19, o6;\n"
        "madc.lo.cc.u32 o7, %14, %19, o7; madc.hi.cc.u32 o8, %14, %19, o8;\n"
        "madc.lo.cc.u32 o9, %16, %19, 0; madc.hi.u32 o10, %16, %19, 0;\n"
        "mad.lo.cc.u32 e2, %9, %19, e2; madc.hi.cc.u32 e3, %9, %19, e3;\n"
        "madc.lo.cc.u32 e4, %11, %19, e4; madc.hi.cc.u32 e5, %11, %19, e5;\n"
        "madc.lo.cc.u32 e6, %13, %19, e6; madc.hi.cc.u32 e7, %13, %19, e7;\n"
        "madc.lo.cc.u32 e8, %15, %19, e8; madc.hi.cc.u32 e9, %15, %19, e9;\n"
        "addc.u32 o10, o10, 0;\n"
        // Add the q m that clears limb 2.
        "add.cc.u32 e2, e2, o2;\n"
        "mul.lo.u32 q0, e2, %8;\n"
        "madc.lo.cc.u32 o3, %26, q0, o3; madc.hi.cc.u32 o4, %26, q0, o4;\n"
        "madc.lo.cc.u32 o5, %28, q0, o5; madc.hi.cc.u32 o6, %28, q0, o6;\n"
        "madc.lo.cc.u32 o7, %30, q0, o7; madc.hi.cc.u32 o8, %30, q0, o8;\n"
        "madc.lo.cc.u32 o9, %32, q0, o9; madc.hi.u32 o10, %32, q0, o10;\n"
        "mad.lo.cc.u32 e2, %25, q0, e2; madc.hi.cc.u32 e3, %25, q0, e3;\n"
        "madc.lo.cc.u32 e4, %27, q0, e4; madc.hi.cc.u32 e5, %27, q0, e5;\n"
        "madc.lo.cc.u32 e6, %29, q0, e6; madc.hi.cc.u32 e7, %29, q0, e7;\n"
        "madc.lo.cc.u32 e8, %31, q0, e8; madc.hi.cc.u32 e9, %31, q0, e9;\n"
        "addc.u32 o10, o10, 0;\n"
        // a b[3]
        "mad.lo.cc.u32 e4, %10, %20, e4; madc.hi.cc.u32 e5, %10, %20, e5;\n"
        "madc.lo.cc.u32 e6, %12, %20, e6; madc.hi.cc.u32 e7, %12, %20, e7;\n"
        "madc.lo.cc.u32 e8, %14, %20, e8; madc.hi.cc.u32 e9, %14, %20, e9;\n"
        "madc.lo.cc.u32 e10, %16, %20, 0; madc.hi.u32 e11, %16, %20, 0;\n"
        "mad.lo.cc.u32 o3, %9, %20, o3; madc.hi.cc.u32 o4, %9, %20, o4;\n"
        "madc.lo.cc.u32 o5, %11, %20, o5; madc.hi.cc.u32 o6, %11, %20, o6;\n"
        "madc.lo.cc.u32 o7, %13, %20, o7; madc.hi.cc.u32 o8, %13, %20, o8;\n"
        "madc.lo.cc.u32 o9, %15, %20, o9; madc.hi.cc.u32 o10, %15, %20, o10;\n"
        "addc.u32 e11, e11, 0;\n"
        // Add the q m that clears limb 3.
        "add.cc.u32 o3, e3, o3;\n"
        "mul.lo.u32 q0, o3, %8;\n"
        "madc.lo.cc.u32 e4, %26, q0, e4; madc.hi.cc.u32 e5, %26, q0, e5;\n"
        "madc.lo.cc.u32 e6, %28, q0, e6; madc.hi.cc.u32 e7, %28, q0, e7;\n"
        "madc.lo.cc.u32 e8, %30, q0, e8; madc.hi.cc.u32 e9, %30, q0, e9;\n"
        "madc.lo.cc.u32 e10, %32, q0, e10; madc.hi.u32 e11, %32, q0, e11;\n"
        "mad.lo.cc.u32 o3, %25, q0, o3; madc.hi.cc.u32 o4, %25, q0, o4;\n"
        "madc.lo.cc.u32 o5, %27, q0, o5; madc.hi.cc.u32 o6, %27, q0, o6;\n"
        "madc.lo.cc.u32 o7, %29, q0, o7; madc.hi.cc.u32 o8, %29, q0, o8;\n"
        "madc.lo.cc.u32 o9, %31, q0, o9; madc.hi.cc.u32 o10, %31, q0, o10;\n"
        "addc.u32 e11, e11, 0;\n"
        // a b[4]
        "mad.lo.cc.u32 o5, %10, %21, o5; madc.hi.cc.u32 o6, %10, %21, o6;\n"
        "madc.lo.cc.u32 o7, %12, %21, o7; madc.hi.cc.u32 o8, %12, %21, o8;\n"
        "madc.lo.cc.u32 o9, %14, %21, o9; madc.hi.cc.u32 o10, %14, %21, o10;\n"
        "madc.lo.cc.u32 o11, %16, %21, 0; madc.hi.u32 o12, %16, %21, 0;\n"
        "mad.lo.cc.u32 e4, %9, %21, e4; madc.hi.cc.u32 e5, %9, %21, e5;\n"
        "madc.lo.cc.u32 e6, %11, %21, e6; madc.hi.cc.u32 e7, %11, %21, e7;\n"
        "madc.lo.cc.u32 e8, %13, %21, e8; madc.hi.cc.u32 e9, %13, %21, e9;\n"
        "madc.lo.cc.u32 e10, %15, %21, e10; madc.hi.cc.u32 e11, %15, %21, e11;\n"
        "addc.u32 o12, o12, 0;\n"
        // Add the q m that clears limb 4.
        "add.cc.u32 e4, e4, o4;\n"
        "mul.lo.u32 q0, e4, %8;\n"
        "madc.lo.cc.u32 o5, %26, q0, o5; madc.hi.cc.u32 o6, %26, q0, o6;\n"
        "madc.lo.cc.u32 o7, %28, q0, o7; madc.hi.cc.u32 o8, %28, q0, o8;\n"
        "madc.lo.cc.u32 o9, %30, q0, o9; madc.hi.cc.u32 o10, %30, q0, o10;\n"
        "madc.lo.cc.u32 o11, %32, q0, o11; madc.hi.u32 o12, %32, q0, o12;\n"
        "mad.lo.cc.u32 e4, %25, q0, e4; madc.hi.cc.u32 e5, %25, q0, e5;\n"
        "madc.lo.cc.u32 e6, %27, q0, e6; madc.hi.cc.u32 e7, %27, q0, e7;\n"
        "madc.lo.cc.u32 e8, %29, q0, e8; madc.hi.cc.u32 e9, %29, q0, e9;\n"
        "madc.lo.cc.u32 e10, %31, q0, e10; madc.hi.cc.u32 e11, %31, q0, e11;\n"
        "addc.u32 o12, o12, 0;\n"
        // a b[5]
        "mad.lo.cc.u32 e6, %10, %22, e6; madc.hi.cc.u32 e7, %10, %22, e7;\n"
        "madc.lo.cc.u32 e8, %12, %22, e8; madc.hi.cc.u32 e9, %12, %22, e9;\n"
        "madc.lo.cc.u32 e10, %14, %22, e10; madc.hi.cc.u32 e11, %14, %22, e11;\n"
        "madc.lo.cc.u32 e12, %16, %22, 0; madc.hi.u32 e13, %16, %22, 0;\n"
        "mad.lo.cc.u32 o5, %9, %22, o5; madc.hi.cc.u32 o6, %9, %22, o6;\n"
        "madc.lo.cc.u32 o7, %11, %22, o7; madc.hi.cc.u32 o8, %11, %22, o8;\n"
        "madc.lo.cc.u32 o9, %13, %22, o9; madc.hi.cc.u32 o10, %13, %22, o10;\n"
        "madc.lo.cc.u32 o11, %15, %22, o11; madc.hi.cc.u32 o12, %15, %22, o12;\n"
        "addc.u32 e13, e13, 0;\n"
        // Add the q m that clears limb 5.
        "add.cc.u32 o5, e5, o5;\n"
        "mul.lo.u32 q0, o5, %8;\n"
        "madc.lo.cc.u32 e6, %26, q0, e6; madc.hi.cc.u32 e7, %26, q0, e7;\n"
        "madc.lo.cc.u32 e8, %28, q0, e8; madc.hi.cc.u32 e9, %28, q0, e9;\n"
        "madc.lo.cc.u32 e10, %30, q0, e10; madc.hi.cc.u32 e11, %30, q0, e11;\n"
        "madc.lo.cc.u32 e12, %32, q0, e12; madc.hi.u32 e13, %32, q0, e13;\n"
        "mad.lo.cc.u32 o5, %25, q0, o5; madc.hi.cc.u32 o6, %25, q0, o6;\n"
        "madc.lo.cc.u32 o7, %27, q0, o7; madc.hi.cc.u32 o8, %27, q0, o8;\n"
        "madc.lo.cc.u32 o9, %29, q0, o9; madc.hi.cc.u32 o10, %29, q0, o10;\n"
        "madc.lo.cc.u32 o11, %31, q0, o11; madc.hi.cc.u32 o12, %31, q0, o12;\n"
        "addc.u32 e13, e13, 0;\n"
        // a b[6]
        "mad.lo.cc.u32 o7, %10, %23, o7; madc.hi.cc.u32 o8, %10, %23, o8;\n"
        "madc.lo.cc.u32 o9, %12, %23, o9; madc.hi.cc.u32 o10, %12, %23, o10;\n"
        "madc.lo.cc.u32 o11, %14, %23, o11; madc.hi.cc.u32 o12, %14, %23, o12;\n"
        "madc.lo.cc.u32 o13, %16, %23, 0; madc.hi.u32 o14, %16, %23, 0;\n"
        "mad.lo.cc.u32 e6, %9, %23, e6; madc.hi.cc.u32 e7, %9, %23, e7;\n"
        "madc.lo.cc.u32 e8, %11, %23, e8; madc.hi.cc.u32 e9, %11, %23, e9;\n"
        "madc.lo.cc.u32 e10, %13, %23, e10; madc.hi.cc.u32 e11, %13, %23, e11;\n"
        "madc.lo.cc.u32 e12, %15, %23, e12; madc.hi.cc.u32 e13, %15, %23, e13;\n"
        "addc.u32 o14, o14, 0;\n"
        // Add the q m that clears limb 6.
        "add.cc.u32 e6, e6, o6;\n"
        "mul.lo.u32 q0, e6, %8;\n"
        "madc.lo.cc.u32 o7, %26, q0, o7; madc.hi.cc.u32 o8, %26, q0, o8;\n"
        "madc.lo.cc.u32 o9, %28, q0, o9; madc.hi.cc.u32 o10, %28, q0, o10;\n"
        "madc.lo.cc.u32 o11, %30, q0, o11; madc.hi.cc.u32 o12, %30, q0, o12;\n"
        "madc.lo.cc.u32 o13, %32, q0, o13; madc.hi.u32 o14, %32, q0, o14;\n"
        "mad.lo.cc.u32 e6, %25, q0, e6; madc.hi.cc.u32 e7, %25, q0, e7;\n"
        "madc.lo.cc.u32 e8, %27, q0, e8; madc.hi.cc.u32 e9, %27, q0, e9;\n"
        "madc.lo.cc.u32 e10, %29, q0, e10; madc.hi.cc.u32 e11, %29, q0, e11;\n"
        "madc.lo.cc.u32 e12, %31, q0, e12; madc.hi.cc.u32 e13, %31, q0, e13;\n"
        "addc.u32 o14, o14, 0;\n"
        // a b[7]
        "mad.lo.cc.u32 e8, %10, %24, e8; madc.hi.cc.u32 e9, %10, %24, e9;\n"
        "madc.lo.cc.u32 e10, %12, %24, e10; madc.hi.cc.u32 e11, %12, %24, e11;\n"
        "madc.lo.cc.u32 e12, %14, %24, e12; madc.hi.cc.u32 e13, %14, %24, e13;\n"
        "madc.lo.cc.u32 e14, %16, %24, 0; madc.hi.u32 e15, %16, %24, 0;\n"
        "mad.lo.cc.u32 o7, %9, %24, o7; madc.hi.cc.u32 o8, %9, %24, o8;\n"
        "madc.lo.cc.u32 o9, %11, %24, o9; madc.hi.cc.u32 o10, %11, %24, o10;\n"
        "madc.lo.cc.u32 o11, %13, %24, o11; madc.hi.cc.u32 o12, %13, %24, o12;\n"
        "madc.lo.cc.u32 o13, %15, %24, o13; madc.hi.cc.u32 o14, %15, %24, o14;\n"
        "addc.u32 e15, e15, 0;\n"
        // Add the q m that clears limb 7.
        "add.cc.u32 o7, e7, o7;\n"
        "mul.lo.u32 q0, o7, %8;\n"
        "madc.lo.cc.u32 e8, %26, q0, e8; madc.hi.cc.u32 e9, %26, q0, e9;\n"
        "madc.lo.cc.u32 e10, %28, q0, e10; madc.hi.cc.u32 e11, %28, q0, e11;\n"
        "madc.lo.cc.u32 e12, %30, q0, e12; madc.hi.cc.u32 e13, %30, q0, e13;\n"
        "madc.lo.cc.u32 e14, %32, q0, e14; madc.hi.u32 e15, %32, q0, e15;\n"
        "mad.lo.cc.u32 o7, %25, q0, o7; madc.hi.cc.u32 o8, %25, q0, o8;\n"
        "madc.lo.cc.u32 o9, %27, q0, o9; madc.hi.cc.u32 o10, %27, q0, o10;\n"
        "madc.lo.cc.u32 o11, %29, q0, o11; madc.hi.cc.u32 o12, %29, q0, o12;\n"
        "madc.lo.cc.u32 o13, %31, q0, o13; madc.hi.cc.u32 o14, %31, q0, o14;\n"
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
        : "r"(neg_inv), "r"(a.limb[0]), "r"(a.limb[1]), "r"(a.limb[2]),
          "r"(a.limb[3]), "r"(a.limb[4]), "r"(a.limb[5]), "r"(a.limb[6]),
          "r"(a.limb[7]), "r"(b.limb[0]), "r"(b.limb[1]), "r"(b.limb[2]),
          "r"(b.limb[3]), "r"(b.limb[4]), "r"(b.limb[5]), "r"(b.limb[6]),
          "r"(b.limb[7]), "r"(m.limb[0]), "r"(m.limb[1]), "r"(m.limb[2]),
          "r"(m.limb[3]), "r"(m.limb[4]), "r"(m.limb[5]), "r"(m.limb[6]),
          "r"(m.limb[7]));
    return r;
}

CLARITH_IMPL_PRODUCT CLARITH_UINT clarith_impl_mont_products(
    CLARITH_UINT a, CLARITH_UINT b, CLARITH_UINT c, CLARITH_UINT d, CLARITH_UINT m, uint neg_inv) {
    CLARITH_UINT r;
    __asm__(
        "{\n"
        ".reg .u32 e0, e1, e2, e3, e4, e5, e6, e7, e8, e9, e10, e11, e12, e13, e14, e15;\n"
        ".reg .u32 o1, o2, o3, o4, o5, o6, o7, o8, o9, o10, o11, o12, o13, o14, q0;\n"
        ".reg .u64 w;\n"
        // a b[0]
        "mul.wide.u32 w, %10, %17; mov.b64 {o1, o2}, w;\n"
        "mul.wide.u32 w, %12, %17; mov.b64 {o3, o4}, w;\n"
        "mul.wide.u32 w, %14, %17; mov.b64 {o5, o6}, w;\n"
        "mul.wide.u32 w, %16, %17; mov.b64 {o7, o8}, w;\n"
        "mul.wide.u32 w, %9, %17; mov.b64 {e0, e1}, w;\n"
        "mul.wide.u32 w, %11, %17; mov.b64 {e2, e3}, w;\n"
        "mul.wide.u32 w, %13, %17; mov.b64 {e4, e5}, w;\n"
        "mul.wide.u32 w, %15, %17; mov.b64 {e6, e7}, w;\n"
        // c d[0]
        "mad.lo.cc.u32 o1, %26, %33, o1; madc.hi.cc.u32 o2, %26, %33, o2;\n"
        "madc.lo.cc.u32 o3, %28, %33, o3; madc.hi.cc.u32 o4, %28, %33, o4;\n"
        "madc.lo.cc.u32 o5, %30, %33, o5; madc.hi.cc.u32 o6, %30, %33, o6;\n"
        "madc.lo.cc.u32 o7, %32, %33, o7; madc.hi.u32 o8, %32, %33, o8;\n"
        "mad.lo.cc.u32 e0, %25, %33, e0; madc.hi.cc.u32 e1, %25, %33, e1;\n"
        "madc.lo.cc.u32 e2, %27, %33, e2; madc.hi.cc.u32 e3, %27, %33, e3;\n"
        "madc.lo.cc.u32 e4, %29, %33, e4; madc.hi.cc.u32 e5, %29, %33, e5;\n"
        "madc.lo.cc.u32 e6, %31, %33, e6; madc.hi.cc.u32 e7, %31, %33, e7;\n"
        "addc.u32 o8, o8, 0;\n"
        // Add the q m that clears limb 0.
        "mul.lo.u32 q0, e0, %8;\n"
        "mad.lo.cc.u32 o1, %42, q0, o1; madc.hi.cc.u32 o2, %42, q0, o2;\n"
        "madc.lo.cc.u32 o3, %44, q0, o3; madc.hi.cc.u32 o4, %44, q0, o4;\n"
        "madc.lo.cc.u32 o5, %46, q0, o5; madc.hi.cc.u32 o6, %46, q0, o6;\n"
        "madc.lo.cc.u32 o7, %48, q0, o7; madc.hi.u32 o8, %48, q0, o8;\n"
        "mad.lo.cc.u32 e0, %41, q0, e0; madc.hi.cc.u32 e1, %41, q0, e1;\n"
        "madc.lo.cc.u32 e2, %43, q0, e2; madc.hi.cc.u32 e3, %43, q0, e3;\n"
        "madc.lo.cc.u32 e4, %45, q0, e4; madc.hi.cc.u32 e5, %45, q0, e5;\n"
        "madc.lo.cc.u32 e6, %47, q0, e6; madc.hi.cc.u32 e7, %47, q0, e7;\n"
        "addc.u32 o8, o8, 0;\n"
        // a b[1]
        "mad.lo.cc.u32 e2, %10, %18, e2; madc.hi.cc.u32 e3, %10, %18, e3;\n"
        "madc.lo.cc.u32 e4, %12, %18, e4; madc.hi.cc.u32 e5, %12, %18, e5;\n"
        "madc.lo.cc.u32 e6, %14, %18, e6; madc.hi.cc.u32 e7, %14, %18, e7;\n"
        "madc.lo.cc.u32 e8, %16, %18, 0; madc.hi.u32 e9, %16, %18, 0;\n"
        "mad.lo.cc.u32 o1, %9, %18, o1; madc.hi.cc.u32 o2, %9, %18, o2;\n"
        "madc.lo.cc.u32 o3, %11, %18, o3; madc.hi.cc.u32 o4, %11, %18, o4;\n"
        "madc.lo.cc.u32 o5, %13, %18, o5; madc.hi.cc.u32 o6, %13, %18, o6;\n"
        "madc.lo.cc.u32 o7, %15, %18, o7; madc.hi.cc.u32 o8, %15, %18, o8;\n"
        "addc.u32 e9, e9, 0;\n"
        // c d[1]
        "mad.lo.cc.u32 e2, %26, %34, e2; madc.hi.cc.u32 e3, %26, %34, e3;\n"
        "madc.lo.cc.u32 e4, %28, %34, e4; madc.hi.cc.u32 e5, %28, %34, e5;\n"
        "madc.lo.cc.u32 e6, %30, %34, e6; madc.hi.cc.u32 e7, %30, %34, e7;\n"
        "madc.lo.cc.u32 e8, %32, %34, e8; madc.hi.u32 e9, %32, %34, e9;\n"
        "mad.lo.cc.u32 o1, %25, %34, o1; madc.hi.cc.u32 o2, %25, %34, o2;\n"
        "madc.lo.cc.u32 o3, %27, %34, o3; madc.hi.cc.u32 o4, %27, %34, o4;\n"
        "madc.lo.cc.u32 o5, %29, %34, o5; madc.hi.cc.u32 o6, %29, %34, o6;\n"
        "madc.lo.cc.u32 o7, %31, %34, o7; madc.hi.cc.u32 o8, %31, %34, o8;\n"
        "addc.u32 e9, e9, 0;\n"
        // Add the q m that clears limb 1.
        "add.cc.u32 o1, e1, o1;\n"
        "mul.lo.u32 q0, o1, %8;\n"
        "madc.lo.cc.u32 e2, %42, q0, e2; madc.hi.cc.u32 e3, %42, q0, e3;\n"
        "madc.lo.cc.u32 e4, %44, q0, e4; madc.hi.cc.u32 e5, %44, q0, e5;\n"
        "madc.lo.cc.u32 e6, %46, q0, e6; madc.hi.cc.u32 e7, %46, q0, e7;\n"
        "madc.lo.cc.u32 e8, %48, q0, e8; madc.hi.u32 e9, %48, q0, e9;\n"
        "mad.lo.cc.u32 o1, %41, q0, o1; madc.hi.cc.u32 o2, %41, q0, o2;\n"
        "madc.lo.cc.u32 o3, %43, q0, o3; madc.hi.cc.u32 o4, %43, q0, o4;\n"
        "madc.lo.cc.u32 o5, %45, q0, o5; madc.hi.cc.u32 o6, %45, q0, o6;\n"
        "madc.lo.cc.u32 o7, %47, q0, o7; madc.hi.cc.u32 o8, %47, q0, o8;\n"
        "addc.u32 e9, e9, 0;\n"
        // a b[2]
        "mad.lo.cc.u32 o3, %10, %19, o3; madc.hi.cc.u32 o4, %10, %19, o4;\n"
        "madc.lo.cc.u32 o5, %12, %19, o5; madc.hi.cc.u32 o6, %12, %19, o6;\n"
        "madc.lo.cc.u32 o7, %14, %19, o7; madc.hi.cc.u32 o8, %14, %19, o8;\n"
        "madc.lo.cc.u32 o9, %16, %19, 0; madc.hi.u32 o10, %16, %19, 0;\n"
        "mad.lo.cc.u32 e2, %9, %19, e2; madc.hi.cc.u32 e3, %9, %19, e3;\n"
        "madc.lo.cc.u32 e4, %11, %19, e4; madc.hi.cc.u32 e5, %11, %19, e5;\n"
        "madc.lo.cc.u32 e6, %13, %19, e6; madc.hi.cc.u32 e7, %13, %19, e7;\n"
        "madc.lo.cc.u32 e8, %15, %19, e8; madc.hi.cc.u32 e9, %15, %19, e9;\n"
        "addc.u32 o10, o10, 0;\n"
        // c d[2]
        "mad.lo.cc.u32 o3, %26, %35, o3; madc.hi.cc.u32 o4, %26, %35, o4;\n"
        "madc.lo.cc.u32 o5, %28, %35, o5; madc.hi.cc.u32 o6, %28, %35, o6;\n"
        "madc.lo.cc.u32 o7, %30, %35, o7; madc.hi.cc.u32 o8, %30, %35, o8;\n"
        "madc.lo.cc.u32 o9, %32, %35, o9; madc.hi.u32 o10, %32, %35, o10;\n"
        "mad.lo.cc.u32 e2, %25, %35, e2; madc.hi.cc.u32 e3, %25, %35, e3;\n"
        "madc.lo.cc.u32 e4, %27, %35, e4; madc.hi.cc.u32 e5, %27, %35, e5;\n"
        "madc.lo.cc.u32 e6, %29, %35, e6; madc.hi.cc.u32 e7, %29, %35, e7;\n"
        "madc.lo.cc.u32 e8, %31, %35, e8; madc.hi.cc.u32 e9, %31, %35, e9;\n"
        "addc.u32 o10, o10, 0;\n"
        // Add the q m that clears limb 2.
        "add.cc.u32 e2, e2, o2;\n"
        "mul.lo.u32 q0, e2, %8;\n"
        "madc.lo.cc.u32 o3, %42, q0, o3; madc.hi.cc.u32 o4, %42, q0, o4;\n"
        "madc.lo.cc.u32 o5, %44, q0, o5; madc.hi.cc.u32 o6, %44, q0, o6;\n"
        "madc.lo.cc.u32 o7, %46, q0, o7; madc.hi.cc.u32 o8, %46, q0, o8;\n"
        "madc.lo.cc.u32 o9, %48, q0, o9; madc.hi.u32 o10, %48, q0, o10;\n"
        "mad.lo.cc.u32 e2, %41, q0, e2; madc.hi.cc.u32 e3, %41, q0, e3;\n"
        "madc.lo.cc.u32 e4, %43, q0, e4; madc.hi.cc.u32 e5, %43, q0, e5;\n"
        "madc.lo.cc.u32 e6, %45, q0, e6; madc.hi.cc.u32 e7, %45, q0, e7;\n"
        "madc.lo.cc.u32 e8, %47, q0, e8; madc.hi.cc.u32 e9, %47, q0, e9;\n"
        "addc.u32 o10, o10, 0;\n"
        // a b[3]
        "mad.lo.cc.u32 e4, %10, %20, e4; madc.hi.cc.u32 e5, %10, %20, e5;\n"
        "madc.lo.cc.u32 e6, %12, %20, e6; madc.hi.cc.u32 e7, %12, %20, e7;\n"
        "madc.lo.cc.u32 e8, %14, %20, e8; madc.hi.cc.u32 e9, %14, %20, e9;\n"
        "madc.lo.cc.u32 e10, %16, %20, 0; madc.hi.u32 e11, %16, %20, 0;\n"
        "mad.lo.cc.u32 o3, %9, %20, o3; madc.hi.cc.u32 o4, %9, %20, o4;\n"
        "madc.lo.cc.u32 o5, %11, %20, o5; madc.hi.cc.u32 o6, %11, %20, o6;\n"
        "madc.lo.cc.u32 o7, %13, %20, o7; madc.hi.cc.u32 o8, %13, %20, o8;\n"
        "madc.lo.cc.u32 o9, %15, %20, o9; madc.hi.cc.u32 o10, %15, %20, o10;\n"
        "addc.u32 e11, e11, 0;\n"
        // c d[3]
        "mad.lo.cc.u32 e4, %26, %36, e4; madc.hi.cc.u32 e5, %26, %36, e5;\n"
        "madc.lo.cc.u32 e6, %28, %36, e6; madc.hi.cc.u32 e7, %28, %36, e7;\n"
        "madc.lo.cc.u32 e8, %30, %36, e8; madc.hi.cc.u32 e9, %30, %36, e9;\n"
        "madc.lo.cc.u32 e10, %32, %36, e10; madc.hi.u32 e11, %32, %36, e11;\n"
        "mad.lo.cc.u32 o3, %25, %36, o3; madc.hi.cc.u32 o4, %25, %36, o4;\n"
        "madc.lo.cc.u32 o5, %27, %36, o5; madc.hi.cc.u32 o6, %27, %36, o6;\n"
        "madc.lo.cc.u32 o7, %29, %36, o7; madc.hi.cc.u32 o8, %29, %36, o8;\n"
        "madc.lo.cc.u32 o9, %31, %36, o9; madc.hi.cc.u32 o10, %31, %36, o10;\n"
        "addc.u32 e11, e11, 0;\n"
        // Add the q m that clears limb 3.
        "add.cc.u32 o3, e3, o3;\n"
        "mul.lo.u32 q0, o3, %8;\n"
        "madc.lo.cc.u32 e4, %42, q0, e4; madc.hi.cc.u32 e5, %42, q0, e5;\n"
        "madc.lo.cc.u32 e6, %44, q0, e6; madc.hi.cc.u32 e7, %44, q0, e7;\n"
        "madc.lo.cc.u32 e8, %46, q0, e8; madc.hi.cc.u32 e9, %46, q0, e9;\n"
        "madc.lo.cc.u32 e10, %48, q0, e10; madc.hi.u32 e11, %48, q0, e11;\n"
        "mad.lo.cc.u32 o3, %41, q0, o3; madc.hi.cc.u32 o4, %41, q0, o4;\n"
        "madc.lo.cc.u32 o5, %43, q0, o5; madc.hi.cc.u32 o6, %43, q0, o6;\n"
        "madc.lo.cc.u32 o7, %45, q0, o7; madc.hi.cc.u32 o8, %45, q0, o8;\n"
        "madc.lo.cc.u32 o9, %47, q0, o9; madc.hi.cc.u32 o10, %47, q0, o10;\n"
        "addc.u32 e11, e11, 0;\n"
        // a b[4]
        "mad.lo.cc.u32 o5, %10, %21, o5; madc.hi.cc.u32 o6, %10, %21, o6;\n"
        "madc.lo.cc.u32 o7, %12, %21, o7; madc.hi.cc.u32 o8, %12, %21, o8;\n"
        "madc.lo.cc.u32 o9, %14, %21, o9; madc.hi.cc.u32 o10, %14, %21, o10;\n"
        "madc.lo.cc.u32 o11, %16, %21, 0; madc.hi.u32 o12, %16, %21, 0;\n"
        "mad.lo.cc.u32 e4, %9, %21, e4; madc.hi.cc.u32 e5, %9, %21, e5;\n"
        "madc.lo.cc.u32 e6, %11, %21, e6; madc.hi.cc.u32 e7, %11, %21, e7;\n"
        "madc.lo.cc.u32 e8, %13, %21, e8; madc.hi.cc.u32 e9, %13, %21, e9;\n"
        "madc.lo.cc.u32 e10, %15, %21, e10; madc.hi.cc.u32 e11, %15, %21, e11;\n"
        "addc.u32 o12, o12, 0;\n"
        // c d[4]
        "mad.lo.cc.u32 o5, %26, %37, o5; madc.hi.cc.u32 o6, %26, %37, o6;\n"
        "madc.lo.cc.u32 o7, %28, %37, o7; madc.hi.cc.u32 o8, %28, %37, o8;\n"
        "madc.lo.cc.u32 o9, %30, %37, o9; madc.hi.cc.u32 o10, %30, %37, o10;\n"
        "madc.lo.cc.u32 o11, %32, %37, o11; madc.hi.u32 o12, %32, %37, o12;\n"
        "mad.lo.cc.u32 e4, %25, %37, e4; madc.hi.cc.u32 e5, %25, %37, e5;\n"
        "madc.lo.cc.u32 e6, %27, %37, e6; madc.hi.cc.u32 e7, %27, %37, e7;\n"
        "madc.lo.cc.u32 e8, %29, %37, e8; madc.hi.cc.u32 e9, %29, %37, e9;\n"
        "madc.lo.cc.u32 e10, %31, %37, e10; madc.hi.cc.u32 e11, %31, %37, e11;\n"
        "addc.u32 o12, o12, 0;\n"
        // Add the q m that clears limb 4.
        "add.cc.u32 e4, e4, o4;\n"
        "mul.lo.u32 q0, e4, %8;\n"
        "madc.lo.cc.u32 o5, %42, q0, o5; madc.hi.cc.u32 o6, %42, q0, o6;\n"
        "madc.lo.cc.u32 o7, %44, q0, o7; madc.hi.cc.u32 o8, %44, q0, o8;\n"
        "madc.lo.cc.u32 o9, %46, q0, o9; madc.hi.cc.u32 o10, %46, q0, o10;\n"
        "madc.lo.cc.u32 o11, %48, q0, o11; madc.hi.u32 o12, %48, q0, o12;\n"
        "mad.lo.cc.u32 e4, %41, q0, e4; madc.hi.cc.u32 e5, %41, q0, e5;\n"
        "madc.lo.cc.u32 e6, %43, q0, e6; madc.hi.cc.u32 e7, %43, q0, e7;\n"
        "madc.lo.cc.u32 e8, %45, q0, e8; madc.hi.cc.u32 e9, %45, q0, e9;\n"
        "madc.lo.cc.u32 e10, %47, q0, e10; madc.hi.cc.u32 e11, %47, q0, e11;\n"
        "addc.u32 o12, o12, 0;\n"
        // a b[5]
        "mad.lo.cc.u32 e6, %10, %22, e6; madc.hi.cc.u32 e7, %10, %22, e7;\n"
        "madc.lo.cc.u32 e8, %12, %22, e8; madc.hi.cc.u32 e9, %12, %22, e9;\n"
        "madc.lo.cc.u32 e10, %14, %22, e10; madc.hi.cc.u32 e11, %14, %22, e11;\n"
        "madc.lo.cc.u32 e12, %16, %22, 0; madc.hi.u32 e13, %16, %22, 0;\n"
        "mad.lo.cc.u32 o5, %9, %22, o5; madc.hi.cc.u32 o6, %9, %22, o6;\n"
        "madc.lo.cc.u32 o7, %11, %22, o7; madc.hi.cc.u32 o8, %11, %22, o8;\n"
        "madc.lo.cc.u32 o9, %13, %22, o9; madc.hi.cc.u32 o10, %13, %22, o10;\n"
        "madc.lo.cc.u32 o11, %15, %22, o11; madc.hi.cc.u32 o12, %15, %22, o12;\n"
        "addc.u32 e13, e13, 0;\n"
        // c d[5]
        "mad.lo.cc.u32 e6, %26, %38, e6; madc.hi.cc.u32 e7, %26, %38, e7;\n"
        "madc.lo.cc.u32 e8, %28, %38, e8; madc.hi.cc.u32 e9, %28, %38, e9;\n"
        "madc.lo.cc.u32 e10, %30, %38, e10; madc.hi.cc.u32 e11, %30, %38, e11;\n"
        "madc.lo.cc.u32 e12, %32, %38, e12; madc.hi.u32 e13, %32, %38, e13;\n"
        "mad.lo.cc.u32 o5, %25, %38, o5; madc.hi.cc.u32 o6, %25, %38, o6;\n"
        "madc.lo.cc.u32 o7, %27, %38, o7; madc.hi.cc.u32 o8, %27, %38, o8;\n"
        "madc.lo.cc.u32 o9, %29, %38, o9; madc.hi.cc.u32 o10, %29, %38, o10;\n"
        "madc.lo.cc.u32 o11, %31, %38, o11; madc.hi.cc.u32 o12, %31, %38, o12;\n"
        "addc.u32 e13, e13, 0;\n"
        // Add the q m that clears limb 5.
        "add.cc.u32 o5, e5, o5;\n"
        "mul.lo.u32 q0, o5, %8;\n"
        "madc.lo.cc.u32 e6, %42, q0, e6; madc.hi.cc.u32 e7, %42, q0, e7;\n"
        "madc.lo.cc.u32 e8, %44, q0, e8; madc.hi.cc.u32 e9, %44, q0, e9;\n"
        "madc.lo.cc.u32 e10, %46, q0, e10; madc.hi.cc.u32 e11, %46, q0, e11;\n"
        "madc.lo.cc.u32 e12, %48, q0, e12; madc.hi.u32 e13, %48, q0, e13;\n"
        "mad.lo.cc.u32 o5, %41, q0, o5; madc.hi.cc.u32 o6, %41, q0, o6;\n"
        "madc.lo.cc.u32 o7, %43, q0, o7; madc.hi.cc.u32 o8, %43, q0, o8;\n"
        "madc.lo.cc.u32 o9, %45, q0, o9; madc.hi.cc.u32 o10, %45, q0, o10;\n"
        "madc.lo.cc.u32 o11, %47, q0, o11; madc.hi.cc.u32 o12, %47, q0, o12;\n"
        "addc.u32 e13, e13, 0;\n"
        // a b[6]
        "mad.lo.cc.u32 o7, %10, %23, o7; madc.hi.cc.u32 o8, %10, %23, o8;\n"
        "madc.lo.cc.u32 o9, %12, %23, o9; madc.hi.cc.u32 o10, %12, %23, o10;\n"
        "madc.lo.cc.u32 o11, %14, %23, o11; madc.hi.cc.u32 o12, %14, %23, o12;\n"
        "madc.lo.cc.u32 o13, %16, %23, 0; madc.hi.u32 o14, %16, %23, 0;\n"
        "mad.lo.cc.u32 e6, %9, %23, e6; madc.hi.cc.u32 e7, %9, %23, e7;\n"
        "madc.lo.cc.u32 e8, %11, %23, e8; madc.hi.cc.u32 e9, %11, %23, e9;\n"
        "madc.lo.cc.u32 e10, %13, %23, e10; madc.hi.cc.u32 e11, %13, %23, e11;\n"
        "madc.lo.cc.u32 e12, %15, %23, e12; madc.hi.cc.u32 e13, %15, %23, e13;\n"
        "addc.u32 o14, o14, 0;\n"
        // c d[6]
        "mad.lo.cc.u32 o7, %26, %39, o7; madc.hi.cc.u32 o8, %26, %39, o8;\n"
        "madc.lo.cc.u32 o9, %28, %39, o9; madc.hi.cc.u32 o10, %28, %39, o10;\n"
        "madc.lo.cc.u32 o11, %30, %39, o11; madc.hi.cc.u32 o12, %30, %39, o12;\n"
        "madc.lo.cc.u32 o13, %32, %39, o13; madc.hi.u32 o14, %32, %39, o14;\n"
        "mad.lo.cc.u32 e6, %25, %39, e6; madc.hi.cc.u32 e7, %25, %39, e7;\n"
        "madc.lo.cc.u32 e8, %27, %39, e8; madc.hi.cc.u32 e9, %27, %39, e9;\n"
        "madc.lo.cc.u32 e10, %29, %39, e10; madc.hi.cc.u32 e11, %29, %39, e11;\n"
        "madc.lo.cc.u32 e12, %31, %39, e12; madc.hi.cc.u32 e13, %31, %39, e13;\n"
        "addc.u32 o14, o14, 0;\n"
        // Add the q m that clears limb 6.
        "add.cc.u32 e6, e6, o6;\n"
        "mul.lo.u32 q0, e6, %8;\n"
        "madc.lo.cc.u32 o7, %42, q0, o7; madc.hi.cc.u32 o8, %42, q0, o8;\n"
        "madc.lo.cc.u32 o9, %44, q0, o9; madc.hi.cc.u32 o10, %44, q0, o10;\n"
        "madc.lo.cc.u32 o11, %46, q0, o11; madc.hi.cc.u32 o12, %46, q0, o12;\n"
        "madc.lo.cc.u32 o13, %48, q0, o13; madc.hi.u32 o14, %48, q0, o14;\n"
        "mad.lo.cc.u32 e6, %41, q0, e6; madc.hi.cc.u32 e7, %41, q0, e7;\n"
        "madc.lo.cc.u32 e8, %43, q0, e8; madc.hi.cc.u32 e9, %43, q0, e9;\n"
        "madc.lo.cc.u32 e10, %45, q0, e10; madc.hi.cc.u32 e11, %45, q0, e11;\n"
        "madc.lo.cc.u32 e12, %47, q0, e12; madc.hi.cc.u32 e13, %47, q0, e13;\n"
        "addc.u32 o14, o14, 0;\n"
        // a b[7]
        "mad.lo.cc.u32 e8, %10, %24, e8; madc.hi.cc.u32 e9, %10, %24, e9;\n"
        "madc.lo.cc.u32 e10, %12, %24, e10; madc.hi.cc.u32 e11, %12, %24, e11;\n"
        "madc.lo.cc.u32 e12, %14, %24, e12; madc.hi.cc.u32 e13, %14, %24, e13;\n"
        "madc.lo.cc.u32 e14, %16, %24, 0; madc.hi.u32 e15, %16, %24, 0;\n"
        "mad.lo.cc.u32 o7, %9, %24, o7; madc.hi.cc.u32 o8, %9, %24, o8;\n"
        "madc.lo.cc.u32 o9, %11, %24, o9; madc.hi.cc.u32 o10, %11, %24, o10;\n"
        "madc.lo.cc.u32 o11, %13, %24, o11; madc.hi.cc.u32 o12, %13, %24, o12;\n"
        "madc.lo.cc.u32 o13, %15, %24, o13; madc.hi.cc.u32 o14, %15, %24, o14;\n"
        "addc.u32 e15, e15, 0;\n"
        // c d[7]
        "mad.lo.cc.u32 e8, %26, %40, e8; madc.hi.cc.u32 e9, %26, %40, e9;\n"
        "madc.lo.cc.u32 e10, %28, %40, e10; madc.hi.cc.u32 e11, %28, %40, e11;\n"
        "madc.lo.cc.u32 e12, %30, %40, e12; madc.hi.cc.u32 e13, %30, %40, e13;\n"
        "madc.lo.cc.u32 e14, %32, %40, e14; madc.hi.u32 e15, %32, %40, e15;\n"
        "mad.lo.cc.u32 o7, %25, %40, o7; madc.hi.cc.u32 o8, %25, %40, o8;\n"
        "madc.lo.cc.u32 o9, %27, %40, o9; madc.hi.cc.u32 o10, %27, %40, o10;\n"
        "madc.lo.cc.u32 o11, %29, %40, o11; madc.hi.cc.u32 o12, %29, %40, o12;\n"
        "madc.lo.cc.u32 o13, %31, %40, o13; madc.hi.cc.u32 o14, %31, %40, o14;\n"
        "addc.u32 e15, e15, 0;\n"
        // Add the q m that clears limb 7.
        "add.cc.u32 o7, e7, o7;\n"
        "mul.lo.u32 q0, o7, %8;\n"
        "madc.lo.cc.u32 e8, %42, q0, e8; madc.hi.cc.u32 e9, %42, q0, e9;\n"
        "madc.lo.cc.u32 e10, %44, q0, e10; madc.hi.cc.u32 e11, %44, q0, e11;\n"
        "madc.lo.cc.u32 e12, %46, q0, e12; madc.hi.cc.u32 e13, %46, q0, e13;\n"
        "madc.lo.cc.u32 e14, %48, q0, e14; madc.hi.u32 e15, %48, q0, e15;\n"
        "mad.lo.cc.u32 o7, %41, q0, o7; madc.hi.cc.u32 o8, %41, q0, o8;\n"
        "madc.lo.cc.u32 o9, %43, q0, o9; madc.hi.cc.u32 o10, %43, q0, o10;\n"
        "madc.lo.cc.u32 o11, %45, q0, o11; madc.hi.cc.u32 o12, %45, q0, o12;\n"
        "madc.lo.cc.u32 o13, %47, q0, o13; madc.hi.cc.u32 o14, %47, q0, o14;\n"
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
        : "r"(neg_inv), "r"(a.limb[0]), "r"(a.limb[1]), "r"(a.limb[2]),
          "r"(a.limb[3]), "r"(a.limb[4]), "r"(a.limb[5]), "r"(a.limb[6]),
          "r"(a.limb[7]), "r"(b.limb[0]), "r"(b.limb[1]), "r"(b.limb[2]),
          "r"(b.limb[3]), "r"(b.limb[4]), "r"(b.limb[5]), "r"(b.limb[6]),
          "r"(b.limb[7]), "r"(c.limb[0]), "r"(c.limb[1]), "r"(c.limb[2]),
          "r"(c.limb[3]), "r"(c.limb[4]), "r"(c.limb[5]), "r"(c.limb[6]),
          "r"(c.limb[7]), "r"(d.limb[0]), "r"(d.limb[1]), "r"(d.limb[2]),
          "r"(d.limb[3]), "r"(d.limb[4]), "r"(d.limb[5]), "r"(d.limb[6]),
          "r"(d.limb[7]), "r"(m.limb[0]), "r"(m.limb[1]), "r"(m.limb[2]),
          "r"(m.limb[3]), "r"(m.limb[4]), "r"(m.limb[5]), "r"(m.limb[6]),
          "r"(m.limb[7]));
    return r;
}

CLARITH_IMPL_OVERLOADED CLARITH_UINT clarith_impl_mad_word_shifted(
    CLARITH_UINT a, uint w, CLARITH_UINT c, CLARITH_UINT d, ulong *high) {
    CLARITH_UINT r;
    uint above, top;
    __asm__(
        "{\n"
        ".reg .u32 e0, e1, e2, e3, e4, e5, e6, e7, e8, o1, o2, o3, o4, o5, o6, o7;\n"
        ".reg .u32 o8, o9;\n"
        "mad.lo.cc.u32 o1, %12, %10, %27;\n"
        "madc.hi.cc.u32 o2, %12, %10, %28;\n"
        "madc.lo.cc.u32 o3, %14, %10, %29;\n"
        "madc.hi.cc.u32 o4, %14, %10, %30;\n"
        "madc.lo.cc.u32 o5, %16, %10, %31;\n"
        "madc.hi.cc.u32 o6, %16, %10, %32;\n"
        "madc.lo.cc.u32 o7, %18, %10, %33;\n"
        "madc.hi.cc.u32 o8, %18, %10, %34;\n"
        "addc.u32 o9, 0, 0;\n"
        "mad.lo.cc.u32 e0, %11, %10, %19;\n"
        "madc.hi.cc.u32 e1, %11, %10, %20;\n"
        "madc.lo.cc.u32 e2, %13, %10, %21;\n"
        "madc.hi.cc.u32 e3, %13, %10, %22;\n"
        "madc.lo.cc.u32 e4, %15, %10, %23;\n"
        "madc.hi.cc.u32 e5, %15, %10, %24;\n"
        "madc.lo.cc.u32 e6, %17, %10, %25;\n"
        "madc.hi.cc.u32 e7, %17, %10, %26;\n"
        "addc.u32 e8, 0, 0;\n"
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
        "addc.u32 %9, 0, o9;\n"
        "}\n"
        : "=&r"(r.limb[0]), "=&r"(r.limb[1]), "=&r"(r.limb[2]), "=&r"(r.limb[3]),
          "=&r"(r.limb[4]), "=&r"(r.limb[5]), "=&r"(r.limb[6]), "=&r"(r.limb[7]),
          "=&r"(above), "=&r"(top)
        : "r"(w), "r"(a.limb[0]), "r"(a.limb[1]), "r"(a.limb[2]),
          "r"(a.limb[3]), "r"(a.limb[4]), "r"(a.limb[5]), "r"(a.limb[6]),
          "r"(a.limb[7]), "r"(c.limb[0]), "r"(c.limb[1]), "r"(c.limb[2]),
          "r"(c.limb[3]), "r"(c.limb[4]), "r"(c.limb[5]), "r"(c.limb[6]),
          "r"(c.limb[7]), "r"(d.limb[0]), "r"(d.limb[1]), "r"(d.limb[2]),
          "r"(d.limb[3]), "r"(d.limb[4]), "r"(d.limb[5]), "r"(d.limb[6]),
          "r"(d.limb[7]));
    *high = upsample(top, above);
    return r;
}

CLARITH_IMPL_OVERLOADED CLARITH_UINT clarith_impl_sub_signed(
    CLARITH_UINT a, CLARITH_UINT b, CLARITH_UINT m) {
    CLARITH_UINT r;
    __asm__(
        "{\n"
        ".reg .pred p;\n"
        "sub.cc.u32 %0, %8, %16;\n"
        "subc.cc.u32 %1, %9, %17;\n"
        "subc.cc.u32 %2, %10, %18;\n"
        "subc.cc.u32 %3, %11, %19;\n"
        "subc.cc.u32 %4, %12, %20;\n"
        "subc.cc.u32 %5, %13, %21;\n"
        "subc.cc.u32 %6, %14, %22;\n"
        "subc.u32 %7, %15, %23;\n"
        "setp.lt.s32 p, %7, 0;\n"
        "@p add.cc.u32 %0, %0, %24;\n"
        "@p addc.cc.u32 %1, %1, %25;\n"
        "@p addc.cc.u32 %2, %2, %26;\n"
        "@p addc.cc.u32 %3, %3, %27;\n"
        "@p addc.cc.u32 %4, %4, %28;\n"
        "@p addc.cc.u32 %5, %5, %29;\n"
        "@p addc.cc.u32 %6, %6, %30;\n"
        "@p addc.u32 %7, %7, %31;\n"
        "}\n"
        : "=&r"(r.limb[0]), "=&r"(r.limb[1]), "=&r"(r.limb[2]), "=&r"(r.limb[3]),
          "=&r"(r.limb[4]), "=&r"(r.limb[5]), "=&r"(r.limb[6]), "=&r"(r.limb[7])
        : "r"(a.limb[0]), "r"(a.limb[1]), "r"(a.limb[2]), "r"(a.limb[3]),
          "r"(a.limb[4]), "r"(a.limb[5]), "r"(a.limb[6]), "r"(a.limb[7]),
          "r"(b.limb[0]), "r"(b.limb[1]), "r"(b.limb[2]), "r"(b.limb[3]),
          "r"(b.limb[4]), "r"(b.limb[5]), "r"(b.limb[6]), "r"(b.limb[7]),
          "r"(m.limb[0]), "r"(m.limb[1]), "r"(m.limb[2]), "r"(m.limb[3]),
          "r"(m.limb[4]), "r"(m.limb[5]), "r"(m.limb[6]), "r"(m.limb[7]));
    return r;
}

CLARITH_IMPL_PRODUCT CLARITH_WIDE clarith_impl_products_wide(
    CLARITH_UINT a, CLARITH_UINT b, CLARITH_UINT c, CLARITH_UINT d) {
    CLARITH_WIDE r;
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
        // c d[0]
        "mad.lo.cc.u32 o1, %33, %40, o1; madc.hi.cc.u32 o2, %33, %40, o2;\n"
        "madc.lo.cc.u32 o3, %35, %40, o3; madc.hi.cc.u32 o4, %35, %40, o4;\n"
        "madc.lo.cc.u32 o5, %37, %40, o5; madc.hi.cc.u32 o6, %37, %40, o6;\n"
        "madc.lo.cc.u32 o7, %39, %40, o7; madc.hi.u32 o8, %39, %40, o8;\n"
        "mad.lo.cc.u32 e0, %32, %40, e0; madc.hi.cc.u32 e1, %32, %40, e1;\n"
        "madc.lo.cc.u32 e2, %34, %40, e2; madc.hi.cc.u32 e3, %34, %40, e3;\n"
        "madc.lo.cc.u32 e4, %36, %40, e4; madc.hi.cc.u32 e5, %36, %40, e5;\n"
        "madc.lo.cc.u32 e6, %38, %40, e6; madc.hi.cc.u32 e7, %38, %40, e7;\n"
        "addc.u32 o8, o8, 0;\n"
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
        // c d[1]
        "mad.lo.cc.u32 e2, %33, %41, e2; madc.hi.cc.u32 e3, %33, %41, e3;\n"
        "madc.lo.cc.u32 e4, %35, %41, e4; madc.hi.cc.u32 e5, %35, %41, e5;\n"
        "madc.lo.cc.u32 e6, %37, %41, e6; madc.hi.cc.u32 e7, %37, %41, e7;\n"
        "madc.lo.cc.u32 e8, %39, %41, e8; madc.hi.u32 e9, %39, %41, e9;\n"
        "mad.lo.cc.u32 o1, %32, %41, o1; madc.hi.cc.u32 o2, %32, %41, o2;\n"
        "madc.lo.cc.u32 o3, %34, %41, o3; madc.hi.cc.u32 o4, %34, %41, o4;\n"
        "madc.lo.cc.u32 o5, %36, %41, o5; madc.hi.cc.u32 o6, %36, %41, o6;\n"
        "madc.lo.cc.u32 o7, %38, %41, o7; madc.hi.cc.u32 o8, %38, %41, o8;\n"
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
        // c d[2]
        "mad.lo.cc.u32 o3, %33, %42, o3; madc.hi.cc.u32 o4, %33, %42, o4;\n"
        "madc.lo.cc.u32 o5, %35, %42, o5; madc.hi.cc.u32 o6, %35, %42, o6;\n"
        "madc.lo.cc.u32 o7, %37, %42, o7; madc.hi.cc.u32 o8, %37, %42, o8;\n"
        "madc.lo.cc.u32 o9, %39, %42, o9; madc.hi.u32 o10, %39, %42, o10;\n"
        "mad.lo.cc.u32 e2, %32, %42, e2; madc.hi.cc.u32 e3, %32, %42, e3;\n"
        "madc.lo.cc.u32 e4, %34, %42, e4; madc.hi.cc.u32 e5, %34, %42, e5;\n"
        "madc.lo.cc.u32 e6, %36, %42, e6; madc.hi.cc.u32 e7, %36, %42, e7;\n"
        "madc.lo.cc.u32 e8, %38, %42, e8; madc.hi.cc.u32 e9, %38, %42, e9;\n"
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
        // c d[3]
        "mad.lo.cc.u32 e4, %33, %43, e4; madc.hi.cc.u32 e5, %33, %43, e5;\n"
        "madc.lo.cc.u32 e6, %35, %43, e6; madc.hi.cc.u32 e7, %35, %43, e7;\n"
        "madc.lo.cc.u32 e8, %37, %43, e8; madc.hi.cc.u32 e9, %37, %43, e9;\n"
        "madc.lo.cc.u32 e10, %39, %43, e10; madc.hi.u32 e11, %39, %43, e11;\n"
        "mad.lo.cc.u32 o3, %32, %43, o3; madc.hi.cc.u32 o4, %32, %43, o4;\n"
        "madc.lo.cc.u32 o5, %34, %43, o5; madc.hi.cc.u32 o6, %34, %43, o6;\n"
        "madc.lo.cc.u32 o7, %36, %43, o7; madc.hi.cc.u32 o8, %36, %43, o8;\n"
        "madc.lo.cc.u32 o9, %38, %43, o9; madc.hi.cc.u32 o10, %38, %43, o10;\n"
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
        // c d[4]
        "mad.lo.cc.u32 o5, %33, %44, o5; madc.hi.cc.u32 o6, %33, %44, o6;\n"
        "madc.lo.cc.u32 o7, %35, %44, o7; madc.hi.cc.u32 o8, %35, %44, o8;\n"
        "madc.lo.cc.u32 o9, %37, %44, o9; madc.hi.cc.u32 o10, %37, %44, o10;\n"
        "madc.lo.cc.u32 o11, %39, %44, o11; madc.hi.u32 o12, %39, %44, o12;\n"
        "mad.lo.cc.u32 e4, %32, %44, e4; madc.hi.cc.u32 e5, %32, %44, e5;\n"
        "madc.lo.cc.u32 e6, %34, %44, e6; madc.hi.cc.u32 e7, %34, %44, e7;\n"
        "madc.lo.cc.u32 e8, %36, %44, e8; madc.hi.cc.u32 e9, %36, %44, e9;\n"
        "madc.lo.cc.u32 e10, %38, %44, e10; madc.hi.cc.u32 e11, %38, %44, e11;\n"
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
        // c d[5]
        "mad.lo.cc.u32 e6, %33, %45, e6; madc.hi.cc.u32 e7, %33, %45, e7;\n"
        "madc.lo.cc.u32 e8, %35, %45, e8; madc.hi.cc.u32 e9, %35, %45, e9;\n"
        "madc.lo.cc.u32 e10, %37, %45, e10; madc.hi.cc.u32 e11, %37, %45, e11;\n"
        "madc.lo.cc.u32 e12, %39, %45, e12; madc.hi.u32 e13, %39, %45, e13;\n"
        "mad.lo.cc.u32 o5, %32, %45, o5; madc.hi.cc.u32 o6, %32, %45, o6;\n"
        "madc.lo.cc.u32 o7, %34, %45, o7; madc.hi.cc.u32 o8, %34, %45, o8;\n"
        "madc.lo.cc.u32 o9, %36, %45, o9; madc.hi.cc.u32 o10, %36, %45, o10;\n"
        "madc.lo.cc.u32 o11, %38, %45, o11; madc.hi.cc.u32 o12, %38, %45, o12;\n"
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
        // c d[6]
        "mad.lo.cc.u32 o7, %33, %46, o7; madc.hi.cc.u32 o8, %33, %46, o8;\n"
        "madc.lo.cc.u32 o9, %35, %46, o9; madc.hi.cc.u32 o10, %35, %46, o10;\n"
        "madc.lo.cc.u32 o11, %37, %46, o11; madc.hi.cc.u32 o12, %37, %46, o12;\n"
        "madc.lo.cc.u32 o13, %39, %46, o13; madc.hi.u32 o14, %39, %46, o14;\n"
        "mad.lo.cc.u32 e6, %32, %46, e6; madc.hi.cc.u32 e7, %32, %46, e7;\n"
        "madc.lo.cc.u32 e8, %34, %46, e8; madc.hi.cc.u32 e9, %34, %46, e9;\n"
        "madc.lo.cc.u32 e10, %36, %46, e10; madc.hi.cc.u32 e11, %36, %46, e11;\n"
        "madc.lo.cc.u32 e12, %38, %46, e12; madc.hi.cc.u32 e13, %38, %46, e13;\n"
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
        // c d[7]
        "mad.lo.cc.u32 e8, %33, %47, e8; madc.hi.cc.u32 e9, %33, %47, e9;\n"
        "madc.lo.cc.u32 e10, %35, %47, e10; madc.hi.cc.u32 e11, %35, %47, e11;\n"
        "madc.lo.cc.u32 e12, %37, %47, e12; madc.hi.cc.u32 e13, %37, %47, e13;\n"
        "madc.lo.cc.u32 e14, %39, %47, e14; madc.hi.u32 e15, %39, %47, e15;\n"
        "mad.lo.cc.u32 o7, %32, %47, o7; madc.hi.cc.u32 o8, %32, %47, o8;\n"
        "madc.lo.cc.u32 o9, %34, %47, o9; madc.hi.cc.u32 o10, %34, %47, o10;\n"
        "madc.lo.cc.u32 o11, %36, %47, o11; madc.hi.cc.u32 o12, %36, %47, o12;\n"
        "madc.lo.cc.u32 o13, %38, %47, o13; madc.hi.cc.u32 o14, %38, %47, o14;\n"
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
        : "r"(a.limb[0]), "r"(a.limb[1]), "r"(a.limb[2]), "r"(a.limb[3]),
          "r"(a.limb[4]), "r"(a.limb[5]), "r"(a.limb[6]), "r"(a.limb[7]),
          "r"(b.limb[0]), "r"(b.limb[1]), "r"(b.limb[2]), "r"(b.limb[3]),
          "r"(b.limb[4]), "r"(b.limb[5]), "r"(b.limb[6]), "r"(b.limb[7]),
          "r"(c.limb[0]), "r"(c.limb[1]), "r"(c.limb[2]), "r"(c.limb[3]),
          "r"(c.limb[4]), "r"(c.limb[5]), "r"(c.limb[6]), "r"(c.limb[7]),
          "r"(d.limb[0]), "r"(d.limb[1]), "r"(d.limb[2]), "r"(d.limb[3]),
          "r"(d.limb[4]), "r"(d.limb[5]), "r"(d.limb[6]), "r"(d.limb[7]));
    return r;
}
