// Internal, for tensor.inc: a warp's numbers times the field's matrix.
//
// A tensor core wants each number spread over a quad, so they go out and back through local memory.

#ifdef CLARITH_IMPL_CUDA
#define CLARITH_IMPL_PAIR(pair) pair,
static __device__ const ulong CLARITH_FIELD(impl_pairs)[] = {
    CLARITH_FIELD_MATRIX(CLARITH_IMPL_PAIR)};
#else
// In PTX, since OpenCL C 1.2 has only constant memory for it, which serves one address at a time.
#define CLARITH_IMPL_PAIR(pair) #pair ", "
#define CLARITH_IMPL_PAIRS CLARITH_IMPL_QUOTE(CLARITH_FIELD(impl_pairs))
CLARITH_IMPL_ASM(".global .u64 " CLARITH_IMPL_PAIRS "[] = {"
                 CLARITH_FIELD_MATRIX(CLARITH_IMPL_PAIR) "0};");
#endif

// The words of the matrix that this work-item holds.
typedef struct {
    uint word[CLARITH_IMPL_TILES * CLARITH_IMPL_ROWS];
} CLARITH_FIELD(impl_matrix_t);

CLARITH_IMPL_INLINE CLARITH_FIELD(impl_matrix_t) CLARITH_FIELD(impl_matrix)(void) {
#ifdef CLARITH_IMPL_CUDA
    ulong pairs = __cvta_generic_to_global(CLARITH_FIELD(impl_pairs));
#else
    ulong pairs;
    CLARITH_IMPL_ASM("mov.u64 %0, " CLARITH_IMPL_PAIRS ";" : "=l"(pairs));
#endif
    pairs += 8 * (clarith_impl_place_in_group() % 32);
    CLARITH_FIELD(impl_matrix_t) matrix;
    CLARITH_IMPL_UNROLLED for (int i = 0; i < CLARITH_IMPL_TILES * CLARITH_IMPL_ROWS; i += 2) {
        CLARITH_IMPL_ASM("ld.global.nc.v2.u32 {%0, %1}, [%2];"
                     : "=r"(matrix.word[i]), "=r"(matrix.word[i + 1])
                     : "l"(pairs + 32 * 4 * i));
    }
    return matrix;
}

CLARITH_IMPL_INLINE CLARITH_FIELD(impl_sums)
    CLARITH_FIELD(impl_times_matrix)(CLARITH_UINT x, CLARITH_FIELD(impl_matrix_t) matrix) {
    uint place = clarith_impl_place_in_group(), own_row = clarith_impl_scratch() + 16 * place;
    clarith_impl_gather_warp();
    clarith_impl_store_row(own_row, x.limb);
    clarith_impl_store_row(own_row + CLARITH_IMPL_PAGE, x.limb + 4);
    clarith_impl_warp_barrier();

    // Each half of the warp is one operand: its rows in the first page, then in the second.
    uint first_half = own_row + (place & 16) * (CLARITH_IMPL_TENSOR_ITEMS - 16), operands[2][4];
    clarith_impl_load_matrices(first_half, operands[0]);
    clarith_impl_load_matrices(first_half + 16 * 16, operands[1]);
#if CLARITH_IMPL_ROWS == 3
    uint last_rows[4];
    clarith_impl_warp_barrier();
    clarith_impl_store_row(own_row, x.limb + 8);
    clarith_impl_warp_barrier();
    clarith_impl_load_matrices(own_row, last_rows);
#endif

    uint half_limbs[CLARITH_IMPL_TILES][4];
    CLARITH_IMPL_UNROLLED for (int tile = 0; tile < CLARITH_IMPL_TILES; tile++) {
        const uint *constants = matrix.word + tile * CLARITH_IMPL_ROWS;
        CLARITH_IMPL_UNROLLED for (int side = 0; side < 2; side++) {
            uint columns[4];
            clarith_impl_multiply_32_bytes(columns, operands[side], constants);
#if CLARITH_IMPL_ROWS == 3
            clarith_impl_add_16_bytes(columns, last_rows + 2 * side, constants[2]);
#endif
            half_limbs[tile][2 * side] = columns[0] + (columns[1] << 8);
            half_limbs[tile][2 * side + 1] = columns[2] + (columns[3] << 8);
        }
    }

    // Four limbs at a time, so that two pages serve any width.
    CLARITH_FIELD(impl_sums) sums;
    CLARITH_IMPL_UNROLLED for (int row = 0; row < CLARITH_IMPL_ROWS; row++) {
        clarith_impl_warp_barrier();
        clarith_impl_store_matrices(own_row, half_limbs[2 * row]);
        clarith_impl_store_matrices(own_row + CLARITH_IMPL_PAGE, half_limbs[2 * row + 1]);
        clarith_impl_warp_barrier();
        clarith_impl_load_row(own_row, sums.low.limb + 4 * row);
        clarith_impl_load_row(own_row + CLARITH_IMPL_PAGE, sums.high.limb + 4 * row);
    }
    return sums;
}

#undef CLARITH_IMPL_PAIRS
#undef CLARITH_IMPL_PAIR
