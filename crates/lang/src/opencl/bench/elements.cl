// What the real kernels share. F(mul) is the product of one element, or of eight in lanes.
// A buffer holds `count` plain numbers for each tuple, one after another.
#define ROUNDS CLARITH_IMPL_ROLLED for (uint round = 0; round < rounds; round++)

#ifndef CLARITH_BACKEND_LANES
#define F(name) FIELD(_##name)

CLARITH_IMPL_INLINE F(t) input(global const number *numbers, int count, int place) {
    return F(load)(numbers[get_global_id(0) * count + place]);
}

CLARITH_IMPL_INLINE void output(global number *numbers, int count, int place, F(t) x) {
    numbers[get_global_id(0) * count + place] = F(store)(x);
}

CLARITH_IMPL_INLINE F(t) everywhere(number x) {
    return F(load)(x);
}
#else
#define F(name) FIELD(_lanes_##name)

CLARITH_IMPL_FUNCTION F(t) input(global const number *numbers, int count, int place) {
    number eight[CLARITH_LANES];
    for (int lane = 0; lane < CLARITH_LANES; lane++) {
        eight[lane] = numbers[(get_global_id(0) * CLARITH_LANES + lane) * count + place];
    }
    return F(load)(clarith_lanes_load(eight));
}

CLARITH_IMPL_FUNCTION void output(global number *numbers, int count, int place, F(t) x) {
    number eight[CLARITH_LANES];
    clarith_lanes_store(eight, F(store)(x));
    for (int lane = 0; lane < CLARITH_LANES; lane++) {
        numbers[(get_global_id(0) * CLARITH_LANES + lane) * count + place] = eight[lane];
    }
}

CLARITH_IMPL_INLINE F(t) everywhere(number x) {
    return F(load)(clarith_lanes_splat(x));
}
#endif
