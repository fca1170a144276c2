// Point formulas. Products are Montgomery's under -DMONTGOMERY, and folded otherwise.
// A fault in a field operation is there in every call of that operation.
#include "field.h"

typedef struct {
    word limb[N];
} element;

typedef struct {
    element x, y;
} affine;

typedef struct {
    element x, y, z;
} jacobian;

typedef struct {
    element x, y, z, t;
} extended;

static element plus(element x, element y) {
    add_mod(x.limb, x.limb, y.limb);
    return x;
}

static element minus(element x, element y) {
    sub_mod(x.limb, x.limb, y.limb, 0);
    return x;
}

static element times(element x, element y) {
#ifdef MONTGOMERY
    mul_montgomery(x.limb, x.limb, y.limb);
#else
    word product[2 * N];
    mul_rows(product, x.limb, y.limb, ROW);
    reduce_fold(x.limb, product);
#endif
    return x;
}

static element twice(element x) {
    return plus(x, x);
}

static element square(element x) {
    return times(x, x);
}

INLINE bool vanishes(element x, int site, int i) {
    return UNLESS(AT(site, i, 0), DROP, is_zero(x.limb, N, site, i));
}

// 2a on a curve y^2 = x^3 + b.
jacobian double_jacobian(jacobian a) {
    if (vanishes(a.z, A_INFINITE, 1)) return (jacobian){a.x, a.y, {{0}}};
    element xx = square(a.x), slope = plus(twice(xx), xx);
    element yy2 = twice(square(a.y)), s = twice(times(a.x, yy2));
    element x = minus(square(slope), twice(s));
    element y = minus(times(slope, minus(s, x)), twice(square(yy2)));
    return (jacobian){x, y, twice(times(a.y, a.z))};
}

// The sum of a and another finite point. Scaled to the same z, they are (u1, s1) and (u2, s2).
static jacobian add_scaled(jacobian a, element u1, element s1, element u2, element s2, element z) {
    element run = minus(u2, u1), rise = minus(s2, s1);
    if (vanishes(run, SAME_X, 0)) {
        return vanishes(rise, SAME_Y, 0) ? double_jacobian(a) : (jacobian){a.x, a.y, {{0}}};
    }
    element run2 = square(run), run3 = times(run2, run), v = times(u1, run2);
    element x = minus(minus(square(rise), run3), twice(v));
    element y = minus(times(rise, minus(v, x)), times(s1, run3));
    return (jacobian){x, y, times(z, run)};
}

jacobian add_jacobian(jacobian a, jacobian b) {
    if (vanishes(a.z, A_INFINITE, 0)) return b;
    if (vanishes(b.z, B_INFINITE, 0)) return a;
    element azz = square(a.z), bzz = square(b.z);
    element u1 = times(a.x, bzz), s1 = times(a.y, times(bzz, b.z));
    element u2 = times(b.x, azz), s2 = times(b.y, times(azz, a.z));
    return add_scaled(a, u1, s1, u2, s2, times(a.z, b.z));
}

#ifdef MONTGOMERY_ONE
// No finite point has y = 0, since the curve's order is odd.
jacobian add_mixed(jacobian a, affine b) {
    if (vanishes(b.y, B_INFINITE, 0)) return a;
    if (vanishes(a.z, A_INFINITE, 0)) return (jacobian){b.x, b.y, {MONTGOMERY_ONE}};
    element zz = square(a.z);
    return add_scaled(a, a.x, a.y, times(b.x, zz), times(b.y, times(zz, a.z)), a.z);
}
#endif

#ifdef TWICE_D
// Hisil, Wong, Carter and Dawson's addition on -x^2 + y^2 = 1 + d x^2 y^2. It has no special cases.
extended add_extended(extended a, extended b) {
    element low = times(minus(a.y, a.x), minus(b.y, b.x));
    element high = times(plus(a.y, a.x), plus(b.y, b.x));
    element tt = times(times(a.t, b.t), (element){TWICE_D}), zz = twice(times(a.z, b.z));
    element e = minus(high, low), f = minus(zz, tt), g = plus(zz, tt), h = plus(high, low);
    return (extended){times(e, f), times(g, h), times(f, g), times(e, h)};
}
#endif
