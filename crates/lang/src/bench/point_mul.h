// Any point times any scalar.
KERNEL void clarith_bench(GLOBAL const number *in, GLOBAL number *out, uint rounds) {
    curve_t point = curve_from_affine((curve_affine_t){input(in, 3, 0), input(in, 3, 1)});
    scalar k = as_scalar(in[GLOBAL_ID * 3 + 2]);
    ROUNDS {
        point = curve_mul(point, k);
    }
    CLARITH_IMPL_UNROLLED for (int place = 0; place < 4; place++) {
        output(out, 4, place, ((F(t) *)&point)[place]);
    }
}
