//! For each usual function of one `float`, the operands whose results are hardest to round.
//!
//! Their true results are within about 2^-27 ulp of the midpoint between two floats. A function that works in `double`
//! and then casts may round them twice, and is right on all but a few of the 2^32 operands, so no sample would find them.
//! They come from trying every `float`, and keeping up to six whose results in `long double` were nearest a midpoint.

/// The operands' bits. An odd or an even function has only positive ones.
#[rustfmt::skip]
pub fn hardest_to_round(function: &str) -> &'static [u32] {
    match function {
        "acos" => &[0x39826222, 0x328885a3, 0xbc406ccd, 0x3c8a2f9b, 0xba9d5f75, 0x3b7d281b],
        "acosh" => &[0x655890d3, 0x4bdd65a5, 0x4ce04ebe, 0x6628c860, 0x6eb1a8ec, 0x5e68984e],
        "asin" => &[0x3f083a1a, 0x3de5fa1e, 0x3d07959c],
        "asinh" => &[0x655890d3, 0x4ce04ebe, 0x4bdd65a5, 0x6628c860, 0x6eb1a8ec, 0x5e68984e],
        "atan" => &[0x3d8d6b23, 0x3ad637fa, 0x3b7c1bc9, 0x4c700518, 0x40357f1d, 0x4c700517],
        "atanh" => &[0x3a71e7a1, 0x39b89ba2, 0x3ad637eb],
        "cos" => &[0x6115cb11, 0x59443c0a, 0x5f18b878, 0x7a4b1a27, 0x5922aa80, 0x7908cd73],
        "cosh" => &[0x3a6f7750, 0x3d609528, 0x3a87c3b6],
        "erf" => &[0x3940ead6, 0x39c0057d, 0x358e9d2d, 0x36aea466],
        "exp" => &[0xc16912cd, 0xbbf0edf1, 0x377eff81, 0xbae0e25c, 0xb3000000, 0x39c6be5b],
        "exp10" => &[0xbac4c65c, 0x417d7f60, 0xb326c4e3, 0xbf230886, 0x35b1311f, 0xb25e5bd9],
        "exp2" => &[0xb52d1f9a, 0xbcf3a937, 0x3b429d37, 0xb8d3d026, 0xbaec2b40, 0x3a07857c],
        "expm1" => &[0x3dc252dd, 0x3a254e7a, 0x34ca62c1, 0xb675cbfc, 0x33b504f3, 0xbb7b3b6c],
        "log" => &[0x65d890d3, 0x4c5d65a5, 0x4d604ebe, 0x41178feb, 0x1f116ab8, 0x66a8c860],
        "log10" => &[0x610567e4, 0x62a6c1dd, 0x45bdedc8, 0x0efeee7a, 0x604df02c, 0x120b93dc],
        "log1p" => &[0x65d890d3, 0x3efd81ad, 0x3710001b, 0xb70fffe5, 0x55185f82, 0x41078feb],
        "log2" => &[0x3ea07ab9, 0x40207ab9, 0x00914a90, 0x01114a90, 0x01914a90, 0x02114a90],
        "sin" => &[0x73243f06, 0x46199998, 0x55cafb2a, 0x67a9242b, 0x4371ade3, 0x5f208d82],
        "sinh" => &[0x3a1285ff, 0x3b36aa1f, 0x3f7df258],
        "tan" => &[0x5ffd33a4, 0x5d5873ae, 0x408174dd, 0x7dae7426, 0x7714b423, 0x453c5846],
        _ => &[],
    }
}
