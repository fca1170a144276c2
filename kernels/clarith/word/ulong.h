// Internal: differences and products of 64-bit numbers, with their borrows and high halves.
#ifndef CLARITH_WORD_ULONG_H
#define CLARITH_WORD_ULONG_H

#include "types.h"

typedef struct {
    ulong lo, hi;
} clarith_impl_ulong_pair;

// a - b. The mask becomes all ones if that borrows, and otherwise zero.
CLARITH_IMPL_INLINE ulong clarith_impl_sub_ulongs(ulong a, ulong b, uint *mask) {
#if CLARITH_USES_PTX
    CLARITH_IMPL_ASM("sub.cc.u64 %0, %0, %2; subc.u32 %1, 0, 0;" : "+l"(a), "=r"(*mask) : "l"(b));
    return a;
#else
    *mask = a < b ? ~0u : 0;
    return a - b;
#endif
}

CLARITH_IMPL_INLINE clarith_impl_ulong_pair clarith_impl_mul_ulongs(ulong a, ulong b) {
    clarith_impl_ulong_pair t;
#if CLARITH_USES_PTX
    // From mul.lo and mul.hi, the assembler would form three of the four products twice.
    CLARITH_IMPL_ASM("{\n"
                     ".reg .u32 a0, a1, b0, b1, t0, t1, t2, t3, o1, o2;\n"
                     ".reg .u64 w;\n"
                     "mov.b64 {a0, a1}, %2; mov.b64 {b0, b1}, %3;\n"
                     "mul.wide.u32 w, a0, b0; mov.b64 {t0, t1}, w;\n"
                     "mul.wide.u32 w, a1, b1; mov.b64 {t2, t3}, w;\n"
                     "mul.wide.u32 w, a0, b1; mov.b64 {o1, o2}, w;\n"
                     "mad.lo.cc.u32 o1, a1, b0, o1; madc.hi.cc.u32 o2, a1, b0, o2;\n"
                     "addc.u32 t3, t3, 0;\n"
                     "add.cc.u32 t1, t1, o1; addc.cc.u32 t2, t2, o2; addc.u32 t3, t3, 0;\n"
                     "mov.b64 %0, {t0, t1}; mov.b64 %1, {t2, t3};\n"
                     "}"
                     : "=l"(t.lo), "=l"(t.hi)
                     : "l"(a), "l"(b));
#elif CLARITH_IMPL_WORD_BITS == 64
    clarith_impl_double_word product = (clarith_impl_double_word)a * b;
    t.lo = (ulong)product;
    t.hi = clarith_impl_high_word(product);
#else
    t.lo = a * b;
    t.hi = clarith_impl_mul_hi(a, b);
#endif
    return t;
}

#endif
