// The inner loop of a multi-scalar multiplication: a sum takes in an affine point from a table.
#define TERMS 16

kernel void clarith_bench(global const number *in, global const number *terms, global number *out, uint rounds) {
    local F(t) table[2 * TERMS];
    for (size_t i = get_local_id(0); i < 2 * TERMS; i += get_local_size(0)) {
        table[i] = everywhere(terms[i]);
    }
    barrier(CLK_LOCAL_MEM_FENCE);

#ifdef OWN_FORMULA
    // madd-2008-s, as a user would write it. It has no special cases.
    F(t) x = input(in, 2, 0), y = input(in, 2, 1), zz = F(one)(), zzz = F(one)();
    ROUNDS {
        F(t) p = F(sub)(F(mul)(table[round % TERMS * 2], zz), x);
        F(t) r = F(sub)(F(mul)(table[round % TERMS * 2 + 1], zzz), y);
        F(t) pp = F(sqr)(p), ppp = F(mul)(p, pp), q = F(mul)(x, pp);
        zz = F(mul)(zz, pp);
        zzz = F(mul)(zzz, ppp);
        x = F(sub)(F(sub)(F(sqr)(r), ppp), F(add)(q, q));
        y = F(sub)(F(mul)(r, F(sub)(q, x)), F(mul)(y, ppp));
    }
    output(out, 4, 0, x);
    output(out, 4, 1, y);
    output(out, 4, 2, zz);
    output(out, 4, 3, zzz);
#else
    curve_t sum = curve_from_affine((curve_affine_t){input(in, 2, 0), input(in, 2, 1)});
    ROUNDS {
        sum = curve_add_affine(sum, (curve_affine_t){table[round % TERMS * 2], table[round % TERMS * 2 + 1]});
    }
    CLARITH_IMPL_UNROLLED for (int place = 0; place < 4; place++) {
        output(out, 4, place, ((F(t) *)&sum)[place]);
    }
#endif
}
