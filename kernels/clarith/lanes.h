// Eight 256-bit numbers at once, one in each lane of a vector: the fast path on a CPU.
//
// Each lane means exactly what the scalar function of the same name means.
#ifndef CLARITH_LANES_H
#define CLARITH_LANES_H

#include "u256.h"

#include "lanes/arithmetic.h"
#include "lanes/montgomery.h"
#include "lanes/types.h"

#endif
