// The chains of `clarith bench` on sppark's BN254 base field.
//
//   chains OPERATION ROUNDS
//
// Reads 32 values of a, 32 of b and the counter's stride. Writes the rate, then the 32 results.
#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include <ff/alt_bn128.hpp>

constexpr int TUPLES = 32, GROUP = 256, ITEMS_PER_UNIT = 8192, WARM_UPS = 2, TIMED = 5;

struct alignas(16) Number {
    uint32_t limb[8];
};

struct Operands {
    Number a[TUPLES], b[TUPLES], stride;
};

enum Operation { MONTMUL, MONTSQR, INVMOD };

template <Operation operation, int unrolled>
__global__ void chain(const Operands *in, Number *out, int rounds) {
#ifdef __CUDA_ARCH__
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    alt_bn128::fp_mont x(in->a[i % TUPLES].limb), y(in->b[i % TUPLES].limb);
    Number counter = in->a[i % TUPLES], stride = in->stride;
#pragma unroll unrolled
    for (int round = 0; round < rounds; round++) {
        if (operation == MONTMUL) {
            x *= y;
        } else if (operation == MONTSQR) {
            x.sqr();
        } else {
            x.to();
            x = x.reciprocal();
            x.from();
            uint64_t sum = 0;
            for (int k = 0; k < 8; k++) {
                sum = (sum >> 32) + counter.limb[k] + stride.limb[k];
                x[k] ^= counter.limb[k] = (uint32_t)sum;
            }
        }
    }
    for (int k = 0; k < 8; k++) out[i].limb[k] = x[k];
#endif
}

static void check(cudaError_t error) {
    if (error != cudaSuccess) {
        fprintf(stderr, "%s\n", cudaGetErrorString(error));
        exit(1);
    }
}

// The better of a rolled and an unrolled loop, each by its median launch.
template <Operation operation> static float milliseconds(const Operands *in, Number *out, int items, int rounds) {
    cudaEvent_t start, end;
    check(cudaEventCreate(&start));
    check(cudaEventCreate(&end));
    float best = 1e9f, times[WARM_UPS + TIMED];
    for (auto kernel : {chain<operation, 1>, chain<operation, operation == INVMOD ? 1 : 4>}) {
        for (float &time : times) {
            check(cudaEventRecord(start));
            kernel<<<items / GROUP, GROUP>>>(in, out, rounds);
            check(cudaEventRecord(end));
            check(cudaEventSynchronize(end));
            check(cudaEventElapsedTime(&time, start, end));
        }
        std::sort(times + WARM_UPS, times + WARM_UPS + TIMED);
        best = std::min(best, times[WARM_UPS + TIMED / 2]);
    }
    return best;
}

int main(int count, char **arguments) {
    Operands operands, *in;
    if (count != 3 || fread(&operands, sizeof operands, 1, stdin) != 1) return 2;
    int units, rounds = atoi(arguments[2]);
    check(cudaDeviceGetAttribute(&units, cudaDevAttrMultiProcessorCount, 0));
    int items = units * ITEMS_PER_UNIT;

    Number results[TUPLES], *out;
    check(cudaMalloc(&in, sizeof operands));
    check(cudaMalloc(&out, items * sizeof(Number)));
    check(cudaMemcpy(in, &operands, sizeof operands, cudaMemcpyHostToDevice));
    auto time = !strcmp(arguments[1], "montmul")   ? milliseconds<MONTMUL>
                : !strcmp(arguments[1], "montsqr") ? milliseconds<MONTSQR>
                                                   : milliseconds<INVMOD>;
    double rate = 1e3 * items * rounds / time(in, out, items, rounds);
    check(cudaMemcpy(results, out, sizeof results, cudaMemcpyDeviceToHost));
    fwrite(&rate, sizeof rate, 1, stdout);
    fwrite(results, sizeof results, 1, stdout);
}
