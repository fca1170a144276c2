// 256-bit unsigned arithmetic for OpenCL C 1.2 and CUDA C++: inline PTX on NVIDIA, portable C
// elsewhere.
//
// Numbers are passed and returned by value, results wrap modulo 2^256, and every input has a
// defined result. Names that start with clarith_impl_ or CLARITH_IMPL_ are internal.
#ifndef CLARITH_U256_H
#define CLARITH_U256_H

#include "word/types.h"

#include "word/arithmetic.h"
#include "word/divide.h"
#include "word/divsteps.h"
#include "word/table.h"
#include "word/tensor_choice.h"

// An initialiser, from words in the order in which a number is printed.
#define CLARITH_U256(w7, w6, w5, w4, w3, w2, w1, w0) {w0, w1, w2, w3, w4, w5, w6, w7}

#define CLARITH_IMPL_LIMBS_OF_256(a) (a).limb

#define CLARITH_BITS 256
#include "uint/types.inc"
#if CLARITH_USES_PTX
#include "ptx/u256.inc"
#endif
#include "uint.inc"
#undef CLARITH_BITS

// Montgomery's context has a shorter name at this width.
typedef clarith_u256_mont clarith_mont;
#define clarith_mont_init clarith_u256_mont_init
#define clarith_mont_enter clarith_u256_mont_enter
#define clarith_mont_leave clarith_u256_mont_leave
#define clarith_mont_mul clarith_u256_mont_mul
#define clarith_mont_sqr clarith_u256_mont_sqr
#define clarith_mont_pow clarith_u256_mont_pow

#endif
