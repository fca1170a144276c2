// Internal, for tensor.inc: what matrix.inc gives, for emulated PTX, which has no warps.

#define CLARITH_IMPL_PAIR(pair) pair,
static __constant ulong CLARITH_FIELD(impl_pairs)[] = {CLARITH_FIELD_MATRIX(CLARITH_IMPL_PAIR)};
#undef CLARITH_IMPL_PAIR

typedef __constant ulong *CLARITH_FIELD(impl_matrix_t);

CLARITH_IMPL_INLINE CLARITH_FIELD(impl_matrix_t) CLARITH_FIELD(impl_matrix)(void) {
    return CLARITH_FIELD(impl_pairs);
}

// Some products take the other path, so that it is tested too. Asking for the work-item's number
// would make PoCL inline every caller, and compile for minutes.
#define CLARITH_IMPL_CAN_USE_MATRIX(product) (popcount((product).lo.limb[1]) % 4 != 3)

CLARITH_IMPL_FUNCTION uint CLARITH_FIELD(impl_column)(const CLARITH_UINT *x,
                                                      CLARITH_FIELD(impl_matrix_t) matrix, int tile,
                                                      int column) {
    uint sum = 0;
    CLARITH_IMPL_ROLLED for (int i = 0; i < CLARITH_IMPL_LIMBS; i++) {
        int word = tile * CLARITH_IMPL_ROWS + i / 4, holder = 4 * column + i % 4;
        uint constants = (uint)(matrix[word / 2 * 32 + holder] >> word % 2 * 32);
        uint4 products = convert_uint4(as_uchar4(x->limb[i])) * convert_uint4(as_uchar4(constants));
        sum += products.x + products.y + products.z + products.w;
    }
    return sum;
}

CLARITH_IMPL_FUNCTION CLARITH_FIELD(impl_sums)
    CLARITH_FIELD(impl_times_matrix)(CLARITH_UINT x, CLARITH_FIELD(impl_matrix_t) matrix) {
    CLARITH_FIELD(impl_sums) sums = {{{0}}, {{0}}};
    CLARITH_IMPL_ROLLED for (int tile = 0; tile < CLARITH_IMPL_TILES; tile++) {
        uint *limbs = (tile % 2 == 0 ? sums.low.limb : sums.high.limb) + tile / 2 * 4;
        CLARITH_IMPL_ROLLED for (int column = 0; column < 8; column++) {
            uint sum = CLARITH_FIELD(impl_column)(&x, matrix, tile, column);
            limbs[column / 2] += sum << column % 2 * 8;
        }
    }
    return sums;
}
