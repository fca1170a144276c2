// The step of a number-theoretic transform.
kernel void clarith_bench(global const number *in, global number *out, uint rounds) {
    F(t) x = input(in, 3, 0), y = input(in, 3, 1), w = input(in, 3, 2);
    ROUNDS {
        F(t) u = F(mul)(y, w);
        y = F(sub)(x, u);
        x = F(add)(x, u);
    }
    output(out, 2, 0, x);
    output(out, 2, 1, y);
}
