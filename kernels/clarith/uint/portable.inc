// Internal: the carry chains of ../uint.inc in plain OpenCL C, a word at a time.

CLARITH_IMPL_OVERLOADED CLARITH_UINT clarith_impl_add_carry(CLARITH_UINT a, CLARITH_UINT b, uint in,
                                                            uint *carry) {
    clarith_impl_word c = in != 0;
    CLARITH_IMPL_EACH_WORD(i) {
        CLARITH_IMPL_WORD(a, i) =
            clarith_impl_mac(CLARITH_IMPL_WORD(a, i), 1, CLARITH_IMPL_WORD(b, i), &c);
    }
    *carry = (uint)c;
    return a;
}

CLARITH_IMPL_OVERLOADED CLARITH_UINT clarith_impl_sub_borrow(CLARITH_UINT a, CLARITH_UINT b,
                                                             uint in, uint *borrow) {
    bool c = in != 0;
    CLARITH_IMPL_EACH_WORD(i) {
        clarith_impl_word x = CLARITH_IMPL_WORD(a, i), y = CLARITH_IMPL_WORD(b, i);
        CLARITH_IMPL_WORD(a, i) = x - y - c;
        c = (x < y) | (x - y < c);
    }
    *borrow = c;
    return a;
}

CLARITH_IMPL_OVERLOADED CLARITH_UINT clarith_impl_add(CLARITH_UINT a, CLARITH_UINT b, uint *carry) {
    return clarith_impl_add_carry(a, b, 0, carry);
}

CLARITH_IMPL_OVERLOADED CLARITH_UINT clarith_impl_sub(CLARITH_UINT a, CLARITH_UINT b,
                                                      uint *borrow) {
    return clarith_impl_sub_borrow(a, b, 0, borrow);
}

CLARITH_IMPL_OVERLOADED CLARITH_UINT clarith_impl_mad_word(CLARITH_UINT a, clarith_impl_word w,
                                                           CLARITH_UINT c,
                                                           clarith_impl_word *high) {
    clarith_impl_word carry = 0;
    CLARITH_IMPL_EACH_WORD(i) {
        CLARITH_IMPL_WORD(c, i) =
            clarith_impl_mac(CLARITH_IMPL_WORD(a, i), w, CLARITH_IMPL_WORD(c, i), &carry);
    }
    *high = carry;
    return c;
}

// Schoolbook multiplication. Each row uses up a word of b, which makes room for one of the low
// half. So no word is indexed by the row, and a rolled loop keeps them all in registers.
CLARITH_IMPL_PRODUCT CLARITH_WIDE clarith_impl_mul_wide(CLARITH_UINT a, CLARITH_UINT b) {
    CLARITH_UINT sum = CLARITH_U(from_uint)(0);
    CLARITH_IMPL_EACH_ROW(i) {
        clarith_impl_word high;
        sum = clarith_impl_mad_word(a, CLARITH_IMPL_WORD(b, 0), sum, &high);
        b = clarith_impl_push_high(b, CLARITH_IMPL_WORD(sum, 0));
        sum = clarith_impl_push_high(sum, high);
    }
    return CLARITH_IMPL_LITERAL(CLARITH_WIDE){b, sum};
}

// The same rows, cut short. The last product of each needs no high word, which is cheaper.
CLARITH_IMPL_OVERLOADED CLARITH_UINT clarith_impl_mul(CLARITH_UINT a, CLARITH_UINT b) {
#if CLARITH_IMPL_WORDS > CLARITH_IMPL_MOST_UNROLLED_ROWS
    return clarith_impl_mul_wide(a, b).lo;
#else
    CLARITH_UINT r = CLARITH_U(from_uint)(0);
    CLARITH_IMPL_EACH_WORD(i) {
        clarith_impl_word y = CLARITH_IMPL_WORD(b, i), carry = 0;
        CLARITH_IMPL_EACH_WORD(j) {
            if (i + j < CLARITH_IMPL_WORDS - 1) {
                CLARITH_IMPL_WORD(r, i + j) = clarith_impl_mac(CLARITH_IMPL_WORD(a, j), y,
                                                               CLARITH_IMPL_WORD(r, i + j), &carry);
            }
        }
        CLARITH_IMPL_TOP_WORD(r) += CLARITH_IMPL_WORD(a, CLARITH_IMPL_WORDS - 1 - i) * y + carry;
    }
    return r;
#endif
}

// Here the sums would cost more than they save.
CLARITH_IMPL_OVERLOADED CLARITH_WIDE clarith_impl_mul_by_halves(CLARITH_UINT a, CLARITH_UINT b) {
    return clarith_impl_mul_wide(a, b);
}

// The compiler finds that a[i] a[j] and a[j] a[i] are the same product.
CLARITH_IMPL_OVERLOADED CLARITH_WIDE clarith_impl_sqr_wide(CLARITH_UINT a) {
    return clarith_impl_mul_wide(a, a);
}

CLARITH_IMPL_OVERLOADED CLARITH_UINT clarith_impl_sqr(CLARITH_UINT a) {
    return clarith_impl_mul(a, a);
}

// Each step adds the multiple of m that clears the low word, and drops that word.
CLARITH_IMPL_PRODUCT CLARITH_UINT clarith_impl_redc(CLARITH_UINT a, CLARITH_UINT m,
                                                    clarith_impl_word neg_inv) {
    CLARITH_IMPL_EACH_ROW(i) {
        clarith_impl_word high;
        a = clarith_impl_mad_word(m, CLARITH_IMPL_WORD(a, 0) * neg_inv, a, &high);
        a = clarith_impl_push_high(a, high);
    }
    return a;
}
