// Selects one fault at one place. With no -D option, every function in this folder is correct.
//
//     -DMUTANT_SITE=ROW -DMUTANT_FAULT=SECOND -DMUTANT_I=2 -DMUTANT_J=4
//
// drops the second carry at AT(ROW, i, j), only where i == 2 and j == 4. A turn that is left out
// matches every turn. Loops over limbs are unrolled, so that the compiler removes a dropped carry,
// and the mutant looks as if its author had forgotten it.
#ifndef MUTANT_H
#define MUTANT_H

// clang-format off
enum site {
    NO_SITE,
    // Products and squares.
    ROW, ROW_SUM, ROW_HIGH, ROW_TOP, COLUMN, COLUMN_HIGH, DOUBLING, DIAGONAL, CHAIN, RIPPLE,
    // Reductions.
    REDUCE, REDUCE_SUM, REDUCE_TOP, ESTIMATE, DIFFERENCE, FOLD, FOLD_HIGH, FOLD_SHIFTED,
    SECOND_FOLD, THIRD_FOLD, COMPARE, FINAL, SECOND_FINAL,
    // Sums in a field.
    SUM, SUM_FINAL, SUBTRACT, ADD_BACK,
    // Inverses and divisions.
    DONE, HALVE, NEGATE, CAP, REFINE, QUOTIENT, TOO_HIGH, TOO_LOW,
    // The tests in point formulas.
    A_INFINITE, B_INFINITE, SAME_X, SAME_Y,
};

enum fault {
    DROP,       // The site's only carry is lost, or its correction is never made.
    FIRST,      // In `s = x + y; s += c`, the carry of the first sum is lost. Likewise for a borrow.
    SECOND,     // The carry of the second sum is lost.
    TIE,        // `<` becomes `<=`. In a sum, this is the test for the first carry.
    SECOND_TIE, // The same in the test for the second carry.
    SKIP,       // A comparison, or a test for zero, skips a limb.
    TOP,        // A test ignores the bit above the top limb.
    STALE,      // A PTX instruction lacks `.cc`, so the next one reads an older carry.
};
// clang-format on

#ifndef MUTANT_SITE
#define MUTANT_SITE (-1)
#endif
#ifndef MUTANT_FAULT
#define MUTANT_FAULT DROP
#endif
#ifndef MUTANT_I
#define MUTANT_I (-1)
#endif
#ifndef MUTANT_J
#define MUTANT_J (-1)
#endif

#define IS_TURN(turn, selected) ((selected) < 0 || (turn) == (selected))
// Whether this is the selected site, in the selected turn. The macros below take it as `here`.
#define AT(site, i, j) ((site) == MUTANT_SITE && IS_TURN(i, MUTANT_I) && IS_TURN(j, MUTANT_J))
#define MUTATED(here, fault) ((here) && (fault) == MUTANT_FAULT)
// `value`, or 0 in the mutant.
#define UNLESS(here, fault, value) (MUTATED(here, fault) ? 0 : (value))
// x < y, or x <= y in the mutant.
#define LESS(here, fault, x, y) (MUTATED(here, fault) ? (x) <= (y) : (x) < (y))

// An unrolled loop from `from` up to, but not including, `to`.
#define EACH(i, from, to) _Pragma("unroll") for (int i = (from); i < (to); i++)

// The words in a number of 256 bits.
#define N (256 / WORD_BITS)

#endif
