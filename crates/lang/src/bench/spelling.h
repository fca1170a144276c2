// The words in which a benchmark's kernel differs between the languages.
#include "clarith/compiler.h"

#ifdef CLARITH_IMPL_CUDA
#define KERNEL extern "C" __global__
#define GLOBAL
#define LOCAL __shared__
#define GLOBAL_ID ((size_t)blockIdx.x * blockDim.x + threadIdx.x)
#define LOCAL_ID threadIdx.x
#define LOCAL_SIZE blockDim.x
#define BARRIER __syncthreads()
#else
#define KERNEL kernel
#define GLOBAL global
#define LOCAL local
#define GLOBAL_ID get_global_id(0)
#define LOCAL_ID get_local_id(0)
#define LOCAL_SIZE get_local_size(0)
#define BARRIER barrier(CLK_LOCAL_MEM_FENCE)
#endif
