// The inner loop of a multi-scalar multiplication: a sum takes in an affine point from a table.
#define TERMS 16

KERNEL void clarith_bench(GLOBAL const number *in, GLOBAL const number *terms, GLOBAL number *out, uint rounds) {
    LOCAL F(t) table[2 * TERMS];
    for (size_t i = LOCAL_ID; i < 2 * TERMS; i += LOCAL_SIZE) {
        table[i] = everywhere(terms[i]);
    }
    BARRIER;

#ifdef OWN_FORMULA
    // madd-2008-s, as a user would write it. It has no special cases.
    F(t) x = input(in, 2, 0), y = input(in, 2, 1), zz = F(one)(), zzz = F(one)();
    ROUNDS {
        F(t) p = F(sub)(MUL(table[round % TERMS * 2], zz), x);
        F(t) r = F(sub)(MUL(table[round % TERMS * 2 + 1], zzz), y);
        F(t) pp = SQR(p), ppp = MUL(p, pp), q = MUL(x, pp);
        zz = MUL(zz, pp);
        zzz = MUL(zzz, ppp);
        x = F(sub)(F(sub)(SQR(r), ppp), F(add)(q, q));
        y = MUL_SUB_MUL(r, F(sub)(q, x), y, ppp);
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
