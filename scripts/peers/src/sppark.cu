// The chains of `clarith bench` on one of sppark's fields. The build defines FIELD, its HEADER,
// and for a one-word field its WORD.
//
//   chains OPERATION ROUNDS
//
// Reads 32 tuples of three numbers, then the shared ones. Writes the rate, then the results.
#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>
#include <vector>

#include HEADER

#define ADD(a, b) ((a) + (b))
#define SUB(a, b) ((a) - (b))
#define MUL(a, b) ((a) * (b))
#define SQR(a) sqr(a)
#include "formulas.h"

constexpr int TUPLES = 32, ITEMS_PER_UNIT = 8192, WARM_UPS = 2, TIMED = 5, MOST_RESULTS = 4;

#ifdef WORD
constexpr int UNROLLED = 16;
#else
constexpr int UNROLLED = 4;
#endif

struct alignas(16) Number {
    uint32_t limb[LIMBS];
};

struct Operands {
    Number tuples[TUPLES][3], shared[2 * TERMS];
};

enum Operation { MULMOD, MONTMUL, MONTSQR, INVMOD, BUTTERFLIES, POINT_ADDS };

constexpr int results_of(Operation operation) {
    return operation == POINT_ADDS ? 4 : operation == BUTTERFLIES ? 2 : 1;
}

template <Operation operation, int results, int unrolled>
__global__ void chain(const Operands *in, Number *out, int rounds) {
#ifdef __CUDA_ARCH__
    using Element = FIELD;
    constexpr bool is_in_field = operation == MULMOD || operation == BUTTERFLIES || operation == POINT_ADDS;
    auto read = [](const Number &number) {
#ifdef WORD
        Element x = reinterpret_cast<const Element &>(number);
#else
        Element x(number.limb);
#endif
        if (is_in_field) x.to();
        return x;
    };
    __shared__ Number storage[2 * TERMS];
    Element *table = reinterpret_cast<Element *>(storage);
    if (operation == POINT_ADDS) {
        if (threadIdx.x < 2 * TERMS) table[threadIdx.x] = read(in->shared[threadIdx.x]);
        __syncthreads();
    }

    int i = blockIdx.x * blockDim.x + threadIdx.x;
    const Number *own = in->tuples[i % TUPLES];
    Element x = read(own[0]), y = read(own[1]), w = read(own[2]), zz = Element::one(), zzz = zz;
    [[maybe_unused]] Number counter = own[0], stride = in->shared[0];
#pragma unroll unrolled
    for (int round = 0; round < rounds; round++) {
        if (operation == MULMOD || operation == MONTMUL) {
            x *= y;
        } else if (operation == MONTSQR) {
            x.sqr();
        } else if (operation == BUTTERFLIES) {
            BUTTERFLY(x, y, w)
        } else if (operation == POINT_ADDS) {
            Element term_x = table[round % TERMS * 2], term_y = table[round % TERMS * 2 + 1];
            POINT_ADD(x, y, zz, zzz, term_x, term_y)
        } else {
#ifndef WORD
            x.to();
            x = x.reciprocal();
            x.from();
            uint64_t sum = 0;
            for (int k = 0; k < LIMBS; k++) {
                sum = (sum >> 32) + counter.limb[k] + stride.limb[k];
                x[k] ^= counter.limb[k] = (uint32_t)sum;
            }
#endif
        }
    }
    Element last[MOST_RESULTS] = {x, y, zz, zzz};
#pragma unroll
    for (int place = 0; place < results; place++) {
#ifdef WORD
        uint64_t word = (WORD)last[place];
        out[i * results + place] = {{(uint32_t)word, (uint32_t)(word >> 32)}};
#else
        if (is_in_field) last[place].from();
        for (int k = 0; k < LIMBS; k++) out[i * results + place].limb[k] = last[place][k];
#endif
    }
#endif
}

static void check(cudaError_t error) {
    if (error != cudaSuccess) {
        fprintf(stderr, "%s\n", cudaGetErrorString(error));
        exit(1);
    }
}

// The best of a rolled and an unrolled loop in three sizes of group, each by its median launch.
template <Operation operation> static void report(const Operands *in, Number *out, int items, int rounds) {
    constexpr int results = results_of(operation), unrolled = operation == INVMOD || operation == POINT_ADDS ? 1 : UNROLLED;
    cudaEvent_t start, end;
    check(cudaEventCreate(&start));
    check(cudaEventCreate(&end));
    float best = 1e9f, times[WARM_UPS + TIMED];
    for (auto kernel : {chain<operation, results, 1>, chain<operation, results, unrolled>}) {
        for (int group : {64, 128, 256}) {
            for (float &time : times) {
                check(cudaEventRecord(start));
                kernel<<<items / group, group>>>(in, out, rounds);
                check(cudaGetLastError());
                check(cudaEventRecord(end));
                check(cudaEventSynchronize(end));
                check(cudaEventElapsedTime(&time, start, end));
            }
            std::sort(times + WARM_UPS, times + WARM_UPS + TIMED);
            best = std::min(best, times[WARM_UPS + TIMED / 2]);
        }
    }
    double rate = 1e3 * items * rounds / best;
    std::vector<Number> numbers(TUPLES * results);
    check(cudaMemcpy(numbers.data(), out, numbers.size() * sizeof(Number), cudaMemcpyDeviceToHost));
    fwrite(&rate, sizeof rate, 1, stdout);
    fwrite(numbers.data(), sizeof(Number), numbers.size(), stdout);
}

int main(int count, char **arguments) {
    Operands operands = {}, *in;
    if (count != 3 || fread(&operands, 1, sizeof operands, stdin) < sizeof operands.tuples) return 2;
    int units;
    check(cudaDeviceGetAttribute(&units, cudaDevAttrMultiProcessorCount, 0));
    int items = units * ITEMS_PER_UNIT;

    Number *out;
    check(cudaMalloc(&in, sizeof operands));
    check(cudaMalloc(&out, items * MOST_RESULTS * sizeof(Number)));
    check(cudaMemcpy(in, &operands, sizeof operands, cudaMemcpyHostToDevice));
    const std::map<std::string, decltype(&report<MONTMUL>)> reports = {
        {"montmul", report<MONTMUL>},       {"montsqr", report<MONTSQR>},      {"invmod", report<INVMOD>},
        {"butterfly", report<BUTTERFLIES>}, {"point_add", report<POINT_ADDS>}, {"mulmod", report<MULMOD>},
    };
    reports.at(arguments[1])(in, out, items, atoi(arguments[2]));
}
