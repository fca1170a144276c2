// A scalar's public key, in plain affine coordinates. Its x is the next scalar.
kernel void clarith_bench(global const number *in, global const curve_affine_t *table, global number *out, uint rounds) {
    size_t i = get_global_id(0);
    number x = in[i], y = x;
    ROUNDS {
        curve_affine_t key = curve_to_affine(curve_mul_table(table, TABLE_BITS, TO_U256(x)));
        x = F(store)(key.x);
        y = F(store)(key.y);
    }
    out[2 * i] = x;
    out[2 * i + 1] = y;
}
