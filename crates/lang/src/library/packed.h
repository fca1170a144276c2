// An extension's elements, to and from numbers that have a word for each coefficient.
#define LIMBS_PER_WORD (field_field_BYTES / 4)

CLARITH_IMPL_FUNCTION field_t field_load(packed number) {
    field_t x;
    for (int i = 0; i < field_DEGREE; i++) {
        const uint *limbs = (uint *)&number + i * LIMBS_PER_WORD;
        x.coefficient[i] = field_field_from_ulong(clarith_impl_upsample(LIMBS_PER_WORD == 2 ? limbs[1] : 0u, limbs[0]));
    }
    return x;
}

CLARITH_IMPL_FUNCTION packed field_store(field_t x) {
    packed number = {0};
    for (int i = 0; i < field_DEGREE * LIMBS_PER_WORD; i++) {
        ((uint *)&number)[i] = (uint)(field_field_to_ulong(x.coefficient[i / LIMBS_PER_WORD]) >> i % LIMBS_PER_WORD * 32);
    }
    return number;
}
