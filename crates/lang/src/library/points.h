// The library's points, to and from arrays of plain limbs. `number` is a coordinate's type, and `scalar` a scalar's.

CLARITH_IMPL_FUNCTION curve_field_t coordinate_in(const uint *limbs, int place) {
    number x;
    for (int i = 0; i < sizeof x / 4; i++) {
        ((uint *)&x)[i] = limbs[place * sizeof x / 4 + i];
    }
    return curve_field_load(x);
}

CLARITH_IMPL_FUNCTION void write_coordinate(uint *limbs, int place, curve_field_t coordinate) {
    number x = curve_field_store(coordinate);
    for (int i = 0; i < sizeof x / 4; i++) {
        limbs[place * sizeof x / 4 + i] = ((uint *)&x)[i];
    }
}

CLARITH_IMPL_FUNCTION scalar scalar_in(const uint *limbs) {
    scalar k;
    for (int i = 0; i < sizeof k / 4; i++) {
        ((uint *)&k)[i] = limbs[i];
    }
    return k;
}

CLARITH_IMPL_FUNCTION curve_affine_t affine_in(const uint *limbs) {
    return (curve_affine_t){coordinate_in(limbs, 0), coordinate_in(limbs, 1)};
}

CLARITH_IMPL_FUNCTION void write_affine(uint *limbs, curve_affine_t a) {
    write_coordinate(limbs, 0, a.x);
    write_coordinate(limbs, 1, a.y);
}

#ifdef ALL_AFFINE
#define point_in(limbs) curve_from_affine(affine_in(limbs))
#define write_point(limbs, a) write_affine(limbs, curve_to_affine(a))
#else
CLARITH_IMPL_FUNCTION curve_t point_in(const uint *limbs) {
    return (curve_t){coordinate_in(limbs, 0), coordinate_in(limbs, 1), coordinate_in(limbs, 2), coordinate_in(limbs, 3)};
}

CLARITH_IMPL_FUNCTION void write_point(uint *limbs, curve_t a) {
    for (int place = 0; place < 4; place++) {
        write_coordinate(limbs, place, ((curve_field_t *)&a)[place]);
    }
}
#endif

// As a number of 384 bits or the next multiple of 64, with the first byte highest.
CLARITH_IMPL_FUNCTION void write_bytes(uint *limbs, curve_compressed_t c) {
    for (int i = 0; i < 12 || i < (curve_COMPRESSED_BYTES + 7) / 8 * 2; i++) {
        limbs[i] = 0;
    }
    for (int i = 0; i < curve_COMPRESSED_BYTES; i++) {
        limbs[i / 4] |= (uint)c.byte[curve_COMPRESSED_BYTES - 1 - i] << (i % 4 * 8);
    }
}
