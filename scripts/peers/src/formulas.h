// The butterfly and the point addition of `clarith bench`, for a peer's field in CUDA or OpenCL C.
// It defines Element, ADD, SUB, MUL and SQR first.

#define BUTTERFLY(x, y, w)     \
    {                          \
        Element u = MUL(y, w); \
        y = SUB(x, u);         \
        x = ADD(x, u);         \
    }

#define POINT_ADD(x, y, zz, zzz, term_x, term_y)                            \
    {                                                                       \
        Element p = SUB(MUL(term_x, zz), x), r = SUB(MUL(term_y, zzz), y);  \
        Element pp = SQR(p), ppp = MUL(p, pp), q = MUL(x, pp);              \
        zz = MUL(zz, pp);                                                   \
        zzz = MUL(zzz, ppp);                                                \
        x = SUB(SUB(SQR(r), ppp), ADD(q, q));                               \
        y = SUB(MUL(r, SUB(q, x)), MUL(y, ppp));                            \
    }

#define TERMS 16
