// 256-bit unsigned arithmetic for OpenCL C 1.2: inline PTX on NVIDIA, portable C elsewhere.
//
// Numbers are passed and returned by value, results wrap modulo 2^256, and every input has a
// defined result. Names that start with clarith_impl_ or CLARITH_IMPL_ are internal.
#ifndef CLARITH_U256_H
#define CLARITH_U256_H

#include "u256/types.h"

#include "u256/add.h"
#include "u256/bits.h"
#include "u256/compare.h"
#include "u256/div.h"
#include "u256/gcd.h"
#include "u256/memory.h"
#include "u256/modular.h"
#include "u256/montgomery.h"
#include "u256/mul.h"
#include "u256/pow.h"
#include "u256/sqrt.h"

#endif
