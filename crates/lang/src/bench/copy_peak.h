KERNEL void clarith_bench(GLOBAL const uint4 *from, GLOBAL uint4 *to, uint rounds) {
    to[GLOBAL_ID] = from[GLOBAL_ID];
}
