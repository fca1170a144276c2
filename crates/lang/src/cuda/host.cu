#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static inline void clarith_check(cudaError_t error) {
    if (error != cudaSuccess) {
        printf("%s\n", cudaGetErrorString(error));
        exit(2);
    }
}

static inline void *clarith_upload(const void *bytes, size_t size) {
    void *buffer;
    clarith_check(cudaMalloc(&buffer, size));
    clarith_check(cudaMemcpy(buffer, bytes, size, cudaMemcpyHostToDevice));
    return buffer;
}

// Counts the wrong words of a buffer. Each is a Number, and may be `steps` values away from the right one,
// or `distance` and a `share` of the right one's size.
template <class Number, class Word, size_t count>
int clarith_compare(int argument, void *buffer, const Word (&expected)[count], Word steps, double distance, double share) {
    static Word actual[count];
    clarith_check(cudaMemcpy(actual, buffer, sizeof actual, cudaMemcpyDeviceToHost));
    int wrong = 0;
    for (size_t at = 0; at < count; at++) {
        Number got, wanted;
        memcpy(&got, &actual[at], sizeof got);
        memcpy(&wanted, &expected[at], sizeof wanted);
        double bound = distance + share * (wanted > 0 ? (double)wanted : -(double)wanted);
        bool is_near = (Word)(actual[at] - expected[at]) <= steps || (Word)(expected[at] - actual[at]) <= steps ||
                       (got != got && wanted != wanted) || (bound > 0 && got - wanted <= bound && wanted - got <= bound);
        if (!is_near && wrong++ < 16) {
            printf("argument %d, word %zu: got %#llx, expected %#llx\n", argument, at, (unsigned long long)actual[at],
                   (unsigned long long)expected[at]);
        }
    }
    return wrong;
}

// If the device's code needs other headers when nvcc compiles it for the host, build the two apart:
//     nvcc -arch=native -cubin FILE.cu -o device.cubin && nvcc -DCLARITH_CUBIN FILE.cu
#ifdef CLARITH_CUBIN
static const void *clarith_load(const char *name) {
    cudaLibrary_t library;
    cudaKernel_t kernel;
    clarith_check(cudaLibraryLoadFromFile(&library, "device.cubin", 0, 0, 0, 0, 0, 0));
    clarith_check(cudaLibraryGetKernel(&kernel, library, name));
    return kernel;
}
#endif
