// Internal: how a power reads and writes its table.
#ifndef CLARITH_WORD_TABLE_H
#define CLARITH_WORD_TABLE_H

#include "types.h"

// CLARITH_IMPL_AT(index, place) runs the statement after it with place equal to index.
#if CLARITH_IMPL_WORD_BITS == 64 || defined(CLARITH_IMPL_OCLGRIND)
#define CLARITH_IMPL_WINDOW_BITS 4
#define CLARITH_IMPL_AT(index, place) for (uint place = index, once = 1; once; once = 0)
#else
// On a GPU, a table in memory makes a power as slow as the memory. So it is small, and every place
// is a constant, which keeps it in registers. Oclgrind gets this form wrong.
#define CLARITH_IMPL_WINDOW_BITS 3
#define CLARITH_IMPL_AT(index, place)                                                          \
    CLARITH_IMPL_UNROLLED for (uint place = 0; place < 1 << CLARITH_IMPL_WINDOW_BITS; place++) \
        if (place == (index))
#endif

#endif
