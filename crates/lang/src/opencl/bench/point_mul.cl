// Any point times any scalar.
kernel void clarith_bench(global const number *in, global number *out, uint rounds) {
    curve_t point = curve_from_affine((curve_affine_t){input(in, 3, 0), input(in, 3, 1)});
    clarith_u256 k = TO_U256(in[get_global_id(0) * 3 + 2]);
    ROUNDS {
        point = curve_mul(point, k);
    }
    CLARITH_IMPL_UNROLLED for (int place = 0; place < 4; place++) {
        output(out, 4, place, ((F(t) *)&point)[place]);
    }
}
