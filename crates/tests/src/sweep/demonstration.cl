// WRONG ON PURPOSE. A failure says nothing of your device.
#include "clarith/u256.h"

// Limb 4 forgets that adding the carry can itself carry.
void demo_add(uint *r, const uint *a, const uint *b) {
    uint carry = 0;
    for (int i = 0; i < 8; i++) {
        uint sum = a[i] + b[i];
        r[i] = sum + carry;
        carry = sum < a[i] || (i != 4 && r[i] < sum);
    }
}

// This one is right, since no square leaves 5 over 7.
// The search cannot prove that, and lists the goal as missed.
uint demo_mean(uint a, uint b) {
    if (a % 7 * (a % 7) % 7 == 5) return 0;
    return (a >> 1) + (b >> 1) + (a & b & 1);
}

// The textbook's formula cancels near zero,
// and is infinity over infinity for a large x.
float demo_tanh(float x) {
    float e = exp(2 * x);
    return (e - 1) / (e + 1);
}

// The chord through two affine points. It forgets that equal points have a tangent instead.
void demo_point_add(clarith_u256 *r, const clarith_u256 *a, const clarith_u256 *b, clarith_u256 p) {
    bool a_is_infinite = clarith_u256_is_zero(a[1]), b_is_infinite = clarith_u256_is_zero(b[1]);
    if (a_is_infinite || b_is_infinite) {
        r[0] = a_is_infinite ? b[0] : a[0];
        r[1] = a_is_infinite ? b[1] : a[1];
        return;
    }
    if (clarith_u256_eq(a[0], b[0])) {
        r[0] = r[1] = clarith_u256_from_uint(0);
        return;
    }
    clarith_u256 rise = clarith_u256_submod(b[1], a[1], p), run = clarith_u256_submod(b[0], a[0], p);
    clarith_u256 slope = clarith_u256_mulmod(rise, clarith_u256_invmod(run, p), p);
    clarith_u256 x = clarith_u256_submod(clarith_u256_mulmod(slope, slope, p), clarith_u256_addmod(a[0], b[0], p), p);
    r[1] = clarith_u256_submod(clarith_u256_mulmod(slope, clarith_u256_submod(a[0], x, p), p), a[1], p);
    r[0] = x;
}
