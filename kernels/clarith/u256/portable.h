// Internal: the carry chains of chains.h in plain OpenCL C, a word at a time.
#ifndef CLARITH_U256_PORTABLE_H
#define CLARITH_U256_PORTABLE_H

#include "types.h"

// a b + c + carry, which always fits two words. The high one replaces the carry.
CLARITH_IMPL_INLINE clarith_impl_word clarith_impl_mac(clarith_impl_word a, clarith_impl_word b,
                                                       clarith_impl_word c,
                                                       clarith_impl_word *carry) {
    // With a cast in place of the join, x + x becomes llvm.fshl, which Oclgrind cannot run.
    clarith_impl_double_word sum =
        (clarith_impl_double_word)a * b + c + clarith_impl_join(0, *carry);
    *carry = clarith_impl_high_word(sum);
    return (clarith_impl_word)sum;
}

CLARITH_IMPL_INLINE clarith_u256 clarith_impl_add_carry(clarith_u256 a, clarith_u256 b, uint in,
                                                        uint *carry) {
    clarith_impl_word c = in != 0;
    CLARITH_IMPL_EACH_WORD(i) {
        CLARITH_IMPL_WORD(a, i) =
            clarith_impl_mac(CLARITH_IMPL_WORD(a, i), 1, CLARITH_IMPL_WORD(b, i), &c);
    }
    *carry = (uint)c;
    return a;
}

CLARITH_IMPL_INLINE clarith_u256 clarith_impl_sub_borrow(clarith_u256 a, clarith_u256 b, uint in,
                                                         uint *borrow) {
    bool c = in != 0;
    CLARITH_IMPL_EACH_WORD(i) {
        clarith_impl_word x = CLARITH_IMPL_WORD(a, i), y = CLARITH_IMPL_WORD(b, i);
        CLARITH_IMPL_WORD(a, i) = x - y - c;
        c = (x < y) | (x - y < c);
    }
    *borrow = c;
    return a;
}

CLARITH_IMPL_INLINE clarith_u256 clarith_impl_add(clarith_u256 a, clarith_u256 b, uint *carry) {
    return clarith_impl_add_carry(a, b, 0, carry);
}

CLARITH_IMPL_INLINE clarith_u256 clarith_impl_sub(clarith_u256 a, clarith_u256 b, uint *borrow) {
    return clarith_impl_sub_borrow(a, b, 0, borrow);
}

CLARITH_IMPL_INLINE clarith_u256 clarith_impl_mad_word(clarith_u256 a, clarith_impl_word w,
                                                       clarith_u256 c, clarith_impl_word *high) {
    clarith_impl_word carry = 0;
    CLARITH_IMPL_EACH_WORD(i) {
        CLARITH_IMPL_WORD(c, i) =
            clarith_impl_mac(CLARITH_IMPL_WORD(a, i), w, CLARITH_IMPL_WORD(c, i), &carry);
    }
    *high = carry;
    return c;
}

// Schoolbook multiplication. Each row finishes one word of the low half.
CLARITH_IMPL_INLINE clarith_u512 clarith_impl_mul_wide(clarith_u256 a, clarith_u256 b) {
    clarith_u512 r;
    r.hi = clarith_u256_from_uint(0);
    CLARITH_IMPL_EACH_WORD(i) {
        clarith_impl_word high;
        r.hi = clarith_impl_mad_word(a, CLARITH_IMPL_WORD(b, i), r.hi, &high);
        CLARITH_IMPL_WORD(r.lo, i) = CLARITH_IMPL_WORD(r.hi, 0);
        r.hi = clarith_impl_push_high(r.hi, high);
    }
    return r;
}

// The same rows, cut short. The last product of each needs no high word, which is cheaper.
CLARITH_IMPL_INLINE clarith_u256 clarith_impl_mul(clarith_u256 a, clarith_u256 b) {
    clarith_u256 r = clarith_u256_from_uint(0);
    CLARITH_IMPL_EACH_WORD(i) {
        clarith_impl_word y = CLARITH_IMPL_WORD(b, i), carry = 0;
        CLARITH_IMPL_EACH_WORD(j) {
            if (i + j < CLARITH_IMPL_WORDS - 1) {
                CLARITH_IMPL_WORD(r, i + j) =
                    clarith_impl_mac(CLARITH_IMPL_WORD(a, j), y, CLARITH_IMPL_WORD(r, i + j), &carry);
            }
        }
        CLARITH_IMPL_TOP_WORD(r) += CLARITH_IMPL_WORD(a, CLARITH_IMPL_WORDS - 1 - i) * y + carry;
    }
    return r;
}

// The compiler finds that a[i] a[j] and a[j] a[i] are the same product.
CLARITH_IMPL_INLINE clarith_u512 clarith_impl_sqr_wide(clarith_u256 a) {
    return clarith_impl_mul_wide(a, a);
}

CLARITH_IMPL_INLINE clarith_u256 clarith_impl_sqr(clarith_u256 a) {
    return clarith_impl_mul(a, a);
}

// Each step adds the multiple of m that clears the low word, and drops that word.
CLARITH_IMPL_INLINE clarith_u256 clarith_impl_redc(clarith_u256 a, clarith_u256 m,
                                                   clarith_impl_word neg_inv) {
    CLARITH_IMPL_EACH_WORD(i) {
        clarith_impl_word high;
        a = clarith_impl_mad_word(m, CLARITH_IMPL_WORD(a, 0) * neg_inv, a, &high);
        a = clarith_impl_push_high(a, high);
    }
    return a;
}

#endif
