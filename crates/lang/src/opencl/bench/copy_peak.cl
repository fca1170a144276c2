kernel void clarith_bench(global const uint4 *from, global uint4 *to, uint rounds) {
    to[get_global_id(0)] = from[get_global_id(0)];
}
