// Internal: whether fields reduce their products on tensor cores.
//
//   CLARITH_IMPL_TENSOR_ITEMS      how many work-items of a group have scratch memory for that, or
//                                  0 if the code for it is left out
//   CLARITH_IMPL_HAS_TENSOR_CORES  an expression that the compiler folds to true or false
//
// They are used unasked only on Hopper, the one architecture where they are known to be faster.
#ifndef CLARITH_WORD_TENSOR_CHOICE_H
#define CLARITH_WORD_TENSOR_CHOICE_H

#include "types.h"

// Where a product is reduced, in a field that uses tensor cores.
typedef enum {
    CLARITH_IMPL_CHECKED,    // on them if the warp turns out to be whole, and else in limbs
    CLARITH_IMPL_WHOLE_WARP, // on them, since the caller knows that it is
    CLARITH_IMPL_IN_LIMBS,
} clarith_impl_route;

#if !CLARITH_USES_PTX
#define CLARITH_IMPL_TENSOR_ITEMS 0

#elif defined(CLARITH_TENSOR_GROUP)
#if CLARITH_TENSOR_GROUP % 32 != 0 || CLARITH_TENSOR_GROUP < 0 || CLARITH_TENSOR_GROUP > 1024
#error "CLARITH_TENSOR_GROUP must be a multiple of 32, from 0 to 1024"
#endif
#define CLARITH_IMPL_TENSOR_ITEMS CLARITH_TENSOR_GROUP
#define CLARITH_IMPL_HAS_TENSOR_CORES 1

#elif defined(CLARITH_IMPL_CUDA)
#define CLARITH_IMPL_TENSOR_ITEMS 256
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ == 900
#define CLARITH_IMPL_HAS_TENSOR_CORES 1
#else
#define CLARITH_IMPL_HAS_TENSOR_CORES 0
#endif

#elif defined(__NV_CL_C_VERSION) && !defined(CLARITH_IMPL_SIMULATED) && defined(__has_builtin)
// OpenCL has no macro for the architecture. NVIDIA's compiler answers this call as it does for its
// own math library, and drops the branch that is not taken, even without optimisation.
#if __has_builtin(__nvvm_reflect)
#define CLARITH_IMPL_TENSOR_ITEMS 256
#define CLARITH_IMPL_HAS_TENSOR_CORES (__nvvm_reflect("__CUDA_ARCH") == 900)
#endif
#endif

#ifndef CLARITH_IMPL_TENSOR_ITEMS
#define CLARITH_IMPL_TENSOR_ITEMS 0
#endif

#endif
