// A launch of 2^20 threads of about 100 instructions each, for timing the simulator with all its checks.

/*!
[config]
[test]
kernel_name: k
global_size: 1048576 0 0
local_size: 256 0 0
arg_out: 0 buffer uint[1048576] simulated
arg_in: 1 buffer uint[1048576] random
!*/
__global__ void k(unsigned *out, const unsigned *in) {
    __shared__ unsigned s[256];
    unsigned t = threadIdx.x, i = blockIdx.x * 256 + t, x = in[i];
    s[t] = x;
    __syncthreads();
#pragma unroll
    for (int round = 1; round <= 17; round++) x = (x ^ x >> 15) * s[t ^ round];
    out[i] = x;
}
