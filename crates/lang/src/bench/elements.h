// What the real kernels share. F(mul) is the product of one element, or of eight in lanes.
// A buffer holds `count` plain numbers for each tuple, one after another.
#define ROUNDS CLARITH_IMPL_ROLLED for (uint round = 0; round < rounds; round++)

#ifdef IN_WARPS
#define MUL F(warp_mul)
#define SQR F(warp_sqr)
#define MUL_SUB_MUL F(warp_mul_sub_mul)
#else
#define MUL F(mul)
#define SQR F(sqr)
#define MUL_SUB_MUL(a, b, c, d) F(sub)(MUL(a, b), MUL(c, d))
#endif

// The low 256 bits of a number.
CLARITH_IMPL_INLINE scalar as_scalar(number x) {
    return TO_SCALAR(x);
}

#ifndef CLARITH_BACKEND_LANES
#define F(name) FIELD(_##name)

CLARITH_IMPL_INLINE F(t) input(GLOBAL const number *numbers, int count, int place) {
    return F(load)(numbers[GLOBAL_ID * count + place]);
}

CLARITH_IMPL_INLINE void output(GLOBAL number *numbers, int count, int place, F(t) x) {
    numbers[GLOBAL_ID * count + place] = F(store)(x);
}

CLARITH_IMPL_INLINE F(t) everywhere(number x) {
    return F(load)(x);
}
#else
#define F(name) FIELD(_lanes_##name)

CLARITH_IMPL_FUNCTION F(t) input(GLOBAL const number *numbers, int count, int place) {
    number eight[CLARITH_LANES];
    for (int lane = 0; lane < CLARITH_LANES; lane++) {
        eight[lane] = numbers[(GLOBAL_ID * CLARITH_LANES + lane) * count + place];
    }
    return F(load)(clarith_lanes_load(eight));
}

CLARITH_IMPL_FUNCTION void output(GLOBAL number *numbers, int count, int place, F(t) x) {
    number eight[CLARITH_LANES];
    clarith_lanes_store(eight, F(store)(x));
    for (int lane = 0; lane < CLARITH_LANES; lane++) {
        numbers[(GLOBAL_ID * CLARITH_LANES + lane) * count + place] = eight[lane];
    }
}

CLARITH_IMPL_INLINE F(t) everywhere(number x) {
    return F(load)(clarith_lanes_splat(x));
}
#endif
