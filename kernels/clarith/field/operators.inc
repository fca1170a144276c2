// Internal, for ../field.inc and ../extension.inc: an element's operators in C++.

CLARITH_IMPL_INLINE CLARITH_ELEMENT operator+(CLARITH_ELEMENT a, CLARITH_ELEMENT b) {
    return CLARITH_FIELD(add)(a, b);
}

CLARITH_IMPL_INLINE CLARITH_ELEMENT &operator+=(CLARITH_ELEMENT &a, CLARITH_ELEMENT b) {
    return a = a + b;
}

CLARITH_IMPL_INLINE CLARITH_ELEMENT operator-(CLARITH_ELEMENT a, CLARITH_ELEMENT b) {
    return CLARITH_FIELD(sub)(a, b);
}

CLARITH_IMPL_INLINE CLARITH_ELEMENT &operator-=(CLARITH_ELEMENT &a, CLARITH_ELEMENT b) {
    return a = a - b;
}

CLARITH_IMPL_INLINE CLARITH_ELEMENT operator*(CLARITH_ELEMENT a, CLARITH_ELEMENT b) {
    return CLARITH_FIELD(mul)(a, b);
}

CLARITH_IMPL_INLINE CLARITH_ELEMENT &operator*=(CLARITH_ELEMENT &a, CLARITH_ELEMENT b) {
    return a = a * b;
}

CLARITH_IMPL_INLINE CLARITH_ELEMENT operator/(CLARITH_ELEMENT a, CLARITH_ELEMENT b) {
    return a * CLARITH_FIELD(inv)(b);
}

CLARITH_IMPL_INLINE CLARITH_ELEMENT &operator/=(CLARITH_ELEMENT &a, CLARITH_ELEMENT b) {
    return a = a / b;
}

CLARITH_IMPL_INLINE CLARITH_ELEMENT operator-(CLARITH_ELEMENT a) {
    return CLARITH_FIELD(neg)(a);
}

CLARITH_IMPL_INLINE bool operator==(CLARITH_ELEMENT a, CLARITH_ELEMENT b) {
    return CLARITH_FIELD(eq)(a, b);
}

CLARITH_IMPL_INLINE bool operator!=(CLARITH_ELEMENT a, CLARITH_ELEMENT b) {
    return !(a == b);
}
