// A number-theoretic transform over BabyBear, in one block's shared memory.
//
//   clarith kernels export include --field babybear=babybear.p
//   nvcc -arch=native -I include ntt_babybear.cu -o ntt && ./ntt
//
// With the description below it is a suite too, so it also runs without a card:
//
//   clarith run ntt_babybear.cu --build-options '-I include'

/*!
[config]
name: An NTT over BabyBear

[test]
name: eight points
kernel_name: ntt
global_size: 4 0 0
local_size: 4 0 0
shared_bytes: 32
arg_in: 0 buffer uint[8] 3 1 4 1 5 9 2 6
arg_out: 0 buffer uint[8] 31 1738858868 1158681699 980435797 2013265918 1148227338 854584226 159009831
arg_in: 1 uint 3
!*/

#include <cstdio>

#include "babybear.h"

// Replaces a polynomial's 2^log_n coefficients with its values at the powers of the root of unity.
// A thread makes one butterfly of each stage.
__global__ void ntt(uint *numbers, uint log_n) {
    extern __shared__ babybear_t x[];
    for (uint i = threadIdx.x; i < 1u << log_n; i += blockDim.x) {
        x[__brev(i) >> (32 - log_n)] = babybear_from_uint(numbers[i]);
    }
    for (uint stage = 0; stage < log_n; stage++) {
        uint half = 1u << stage, offset = threadIdx.x % half, i = 2 * threadIdx.x - offset;
        babybear_t twiddle = babybear_pow_ulong(babybear_root_of_unity(stage + 1), offset);
        __syncthreads();
        babybear_t u = x[i + half] * twiddle;
        x[i + half] = x[i] - u;
        x[i] += u;
    }
    __syncthreads();
    for (uint i = threadIdx.x; i < 1u << log_n; i += blockDim.x) {
        numbers[i] = babybear_to_uint(x[i]);
    }
}

// Transforming twice multiplies by n, and reverses all but the first coefficient.
int main() {
    const uint log_n = 11, n = 1 << log_n;
    uint numbers[n], *on_card;
    for (uint i = 0; i < n; i++) numbers[i] = i;
    cudaMalloc(&on_card, sizeof numbers);
    cudaMemcpy(on_card, numbers, sizeof numbers, cudaMemcpyHostToDevice);
    for (int time = 0; time < 2; time++) ntt<<<1, n / 2, n * babybear_BYTES>>>(on_card, log_n);
    cudaError_t error = cudaMemcpy(numbers, on_card, sizeof numbers, cudaMemcpyDeviceToHost);

    bool is_right = error == cudaSuccess;
    for (uint i = 0; i < n; i++) is_right &= numbers[i] == (n - i) % n * n;
    puts(error != cudaSuccess ? cudaGetErrorString(error) : is_right ? "right" : "wrong");
    return !is_right;
}
