// A scalar's public key, in plain affine coordinates. Its x is the next scalar.
KERNEL void clarith_bench(GLOBAL const number *in, GLOBAL const curve_affine_t *table, GLOBAL number *out, uint rounds) {
    size_t i = GLOBAL_ID;
    number x = in[i], y = x;
    ROUNDS {
        curve_affine_t key = curve_to_affine(curve_mul_table(table, TABLE_BITS, as_scalar(x)));
        x = F(store)(key.x);
        y = F(store)(key.y);
    }
    out[2 * i] = x;
    out[2 * i + 1] = y;
}
