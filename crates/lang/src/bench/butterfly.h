// The step of a number-theoretic transform.
KERNEL void clarith_bench(GLOBAL const number *in, GLOBAL number *out, uint rounds) {
    F(t) x = input(in, 3, 0), y = input(in, 3, 1), w = input(in, 3, 2);
    // A one-word field's butterfly is so short that the loop's own instructions would count.
    const uint unrolled = FIELD(_BYTES) <= 8 ? 16 : 1;
    CLARITH_IMPL_ROLLED for (uint round = 0; round < rounds; round += unrolled) {
        CLARITH_IMPL_UNROLLED for (uint k = 0; k < unrolled; k++) {
            F(t) u = MUL(y, w);
            y = F(sub)(x, u);
            x = F(add)(x, u);
        }
    }
    output(out, 2, 0, x);
    output(out, 2, 1, y);
}
