// The constants below are as `clarith kernels export --modulus` writes them. The three moduli take
// the library's three routes: secp256k1.p and curve25519.p are just below 2^256 and 2^255, so their
// products are folded, and bn254.p uses Montgomery form, in doubles on the GPUs where that is
// faster.
//
// An `arithmetic` case gives a + b, a - b, a b and a^2, a `montgomery` case a b / 2^256 and a^2 /
// 2^256, a `powers` case a^b and 1 / a, and a `products` case a b, a^2 and a^b. Operands need not
// be reduced, except in `montgomery`; results always are.

/*!
[config]
name: 256-bit fields whose modulus is fixed at build time

## secp256k1.p: 2^256 - 2^32 - 977

[test]
name: secp256k1 arithmetic full-width values
kernel_name: arithmetic_secp256k1
arg_in:  1 buffer u256[1] 0x243f6a88_85a308d3_13198a2e_03707344_a4093822_299f31d0_082efa98_ec4e6c89
arg_in:  2 buffer u256[1] 0xb7e15162_8aed2a6a_bf715880_9cf4f3c7_62e7160f_38b4da56_a784d904_5190cfef
arg_out: 0 buffer u256[4] \
    0xdc20bbeb_1090333d_d28ae2ae_a065670c_06f04e31_62540c26_afb3d39d_3ddf3c78 \
    0x6c5e1925_fab5de68_53a831ad_667b7f7d_41222212_f0ea5779_60aa2193_9abd98c9 \
    0x5d12ea7d_c711e849_9b1c4ef1_7c1364e5_4ae62b52_ec80896a_47fb272d_76d45977 \
    0xf58f8ee9_d5387ab5_2cc0ba89_58ccc905_d10d9dc2_339afe61_f2793ecd_2887f52f

[test]
name: secp256k1 arithmetic largest residues
kernel_name: arithmetic_secp256k1
arg_in:  1 buffer u256[1] 0xffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_fffffffe_fffffc2e
arg_in:  2 buffer u256[1] 0xffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_fffffffe_fffffc2e
arg_out: 0 buffer u256[4] \
    0xffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_fffffffe_fffffc2d \
    0 \
    1 \
    1

[test]
name: secp256k1 arithmetic tiny residue
kernel_name: arithmetic_secp256k1
arg_in:  1 buffer u256[1] 0xffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_fffffffe_fffefc2e
arg_in:  2 buffer u256[1] 0xffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_fffffffe_fffefc2e
arg_out: 0 buffer u256[4] \
    0xffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_fffffffe_fffdfc2d \
    0 \
    0x1_00020001 \
    0x1_00020001

[test]
name: secp256k1 arithmetic residue just under the modulus
kernel_name: arithmetic_secp256k1
arg_in:  1 buffer u256[1] 0x243f6a88_85a308d3_13198a2e_03707344_a4093822_299f31d0_082efa98_ec4e6c89
arg_in:  2 buffer u256[1] 0xbb6b9380_a122b94e_176be42b_597ac507_aad12ee8_c9fea650_48bbce00_bc3085d3
arg_out: 0 buffer u256[4] \
    0xdfaafe09_26c5c221_2a856e59_5ceb384c_4eda670a_f39dd820_50eac899_a87ef25c \
    0x68d3d707_e4804f84_fbada602_a9f5ae3c_f9380939_5fa08b7f_bf732c97_301de2e5 \
    0xffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_fffffffe_fffffc2e \
    0xf58f8ee9_d5387ab5_2cc0ba89_58ccc905_d10d9dc2_339afe61_f2793ecd_2887f52f

[test]
name: secp256k1 arithmetic the modulus itself is zero
kernel_name: arithmetic_secp256k1
arg_in:  1 buffer u256[1] 0xffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_fffffffe_fffffc2f
arg_in:  2 buffer u256[1] 1
arg_out: 0 buffer u256[4] \
    1 \
    0xffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_fffffffe_fffffc2e \
    0 \
    0

[test]
name: secp256k1 arithmetic sum that carries twice
kernel_name: arithmetic_secp256k1
arg_in:  1 buffer u256[1] 0xffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff
arg_in:  2 buffer u256[1] 0xffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff
arg_out: 0 buffer u256[4] 0x2_000007a0 0 0x1_000007a0_000e8900 0x1_000007a0_000e8900

[test]
name: secp256k1 arithmetic difference that borrows twice
kernel_name: arithmetic_secp256k1
arg_in:  1 buffer u256[1] 0
arg_in:  2 buffer u256[1] 0xffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff
arg_out: 0 buffer u256[4] \
    0x1_000003d0 \
    0xffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_fffffffd_fffff85f \
    0 \
    0

[test]
name: secp256k1 arithmetic second fold carries
kernel_name: arithmetic_secp256k1
arg_in:  1 buffer u256[1] 0x7fffffff_ffffffff_00000000_00000000_ffffffff_ffffffff_00000000_00000001
arg_in:  2 buffer u256[1] 0x3df863d_b99979b6_2bd01bad_44b01e88_e7322003_cbfd58f4_0015f037_fc4bfbca
arg_out: 0 buffer u256[4] \
    0x83df863d_b99979b5_2bd01bad_44b01e89_e7322003_cbfd58f3_0015f037_fc4bfbcb \
    0x7c2079c2_46668648_d42fe452_bb4fe178_18cddffc_3402a70a_ffea0fc8_03b40437 \
    0x32_9edc44d4 \
    0x3ffffffe_fffffc2b_00000002_000007a4_fffffffc_fffff48b_400001ec_4003b279

[test]
name: secp256k1 arithmetic third fold carries out of 64 bits
kernel_name: arithmetic_secp256k1
arg_in:  1 buffer u256[1] 0xffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_fffffffd_fffffc2f
arg_in:  2 buffer u256[1] 0xffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_fffffffd_fffffc2f
arg_out: 0 buffer u256[4] \
    0xffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_fffffffc_fffffc2f \
    0 \
    0x1_00000000_00000000 \
    0x1_00000000_00000000

[test]
name: secp256k1 powers full-width exponent
kernel_name: powers_secp256k1
arg_in:  1 buffer u256[1] 0x243f6a88_85a308d3_13198a2e_03707344_a4093822_299f31d0_082efa98_ec4e6c89
arg_in:  2 buffer u256[1] 0xffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_fffffffe_fffffc2d
arg_out: 0 buffer u256[2] \
    0x44946c7f_5edd46b1_e8941bd4_a6853af8_552ed117_360159af_b74431fe_43cf765c \
    0x44946c7f_5edd46b1_e8941bd4_a6853af8_552ed117_360159af_b74431fe_43cf765c

[test]
name: secp256k1 powers of zero
kernel_name: powers_secp256k1
arg_in:  1 buffer u256[1] 0
arg_in:  2 buffer u256[1] 0
arg_out: 0 buffer u256[2] 1 0

[test]
name: secp256k1 montgomery largest residues
kernel_name: montgomery_secp256k1
arg_in:  1 buffer u256[1] 0xffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_fffffffe_fffffc2e
arg_in:  2 buffer u256[1] 0xffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_fffffffe_fffffc2d
arg_out: 0 buffer u256[2] \
    0x937a320a_2aa70733_388d8585_2be56ec3_796447fd_b84940b3_b070123b_10d03625 \
    0xc9bd1905_15538399_9c46c2c2_95f2b761_bcb223fe_dc24a059_d838091d_0868192a

## curve25519.p: 2^255 - 19

[test]
name: curve25519 arithmetic full-width values
kernel_name: arithmetic_curve25519
arg_in:  1 buffer u256[1] 0x243f6a88_85a308d3_13198a2e_03707344_a4093822_299f31d0_082efa98_ec4e6c89
arg_in:  2 buffer u256[1] 0x37e15162_8aed2a6a_bf715880_9cf4f3c7_62e7160f_38b4da56_a784d904_5190d002
arg_out: 0 buffer u256[4] \
    0x5c20bbeb_1090333d_d28ae2ae_a065670c_06f04e31_62540c26_afb3d39d_3ddf3c8b \
    0x6c5e1925_fab5de68_53a831ad_667b7f7d_41222212_f0ea5779_60aa2194_9abd9c74 \
    0x1f059281_994f3f2e_e179dae5_a6633d61_4e661678_2b91b189_b5992a3b_37bf005e \
    0x211d28ce_c4688730_8860adb4_3e02c1bd_8128811a_29ec6f26_5fb05c27_6cc8cbd1

[test]
name: curve25519 arithmetic largest residues
kernel_name: arithmetic_curve25519
arg_in:  1 buffer u256[1] 0x7fffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffec
arg_in:  2 buffer u256[1] 0x7fffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffec
arg_out: 0 buffer u256[4] \
    0x7fffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffeb \
    0 \
    1 \
    1

[test]
name: curve25519 arithmetic tiny residue
kernel_name: arithmetic_curve25519
arg_in:  1 buffer u256[1] 0x7fffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_fffeffec
arg_in:  2 buffer u256[1] 0x7fffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_fffeffec
arg_out: 0 buffer u256[4] \
    0x7fffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_fffdffeb \
    0 \
    0x1_00020001 \
    0x1_00020001

[test]
name: curve25519 arithmetic residue just under the modulus
kernel_name: arithmetic_curve25519
arg_in:  1 buffer u256[1] 0x243f6a88_85a308d3_13198a2e_03707344_a4093822_299f31d0_082efa98_ec4e6c89
arg_in:  2 buffer u256[1] 0x61615e54_39d58940_577c0443_4f54df02_cbe55d4d_00110f2f_e4b37fc9_46cfaee0
arg_out: 0 buffer u256[4] \
    0x5a0c8dc_bf789213_6a958e71_52c55247_6fee956f_29b040ff_ece27a62_331e1b7c \
    0x42de0c34_4bcd7f92_bb9d85ea_b41b9441_d823dad5_298e22a0_237b7acf_a57ebd96 \
    0x7fffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffec \
    0x211d28ce_c4688730_8860adb4_3e02c1bd_8128811a_29ec6f26_5fb05c27_6cc8cbd1

[test]
name: curve25519 arithmetic the modulus itself is zero
kernel_name: arithmetic_curve25519
arg_in:  1 buffer u256[1] 0x7fffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffed
arg_in:  2 buffer u256[1] 1
arg_out: 0 buffer u256[4] \
    1 \
    0x7fffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffec \
    0 \
    0

[test]
name: curve25519 arithmetic sum that carries twice
kernel_name: arithmetic_curve25519
arg_in:  1 buffer u256[1] 0xffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff
arg_in:  2 buffer u256[1] 0xffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff
arg_out: 0 buffer u256[4] 74 0 1369 1369

[test]
name: curve25519 arithmetic difference that borrows twice
kernel_name: arithmetic_curve25519
arg_in:  1 buffer u256[1] 0
arg_in:  2 buffer u256[1] 0xffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff
arg_out: 0 buffer u256[4] \
    37 \
    0x7fffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffc8 \
    0 \
    0

[test]
name: curve25519 arithmetic store that subtracts twice
kernel_name: arithmetic_curve25519
arg_in:  1 buffer u256[1] 0xffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff
arg_in:  2 buffer u256[1] 1
arg_out: 0 buffer u256[4] 38 36 37 1369

[test]
name: curve25519 arithmetic second fold carries
kernel_name: arithmetic_curve25519
arg_in:  1 buffer u256[1] 0xffffffff_ffffffff_ffffffff_ffffffff_80000000_00000001_ffffffff_ffffffff
arg_in:  2 buffer u256[1] 0x170b834c_6829097a_6184c237_3f16d30e_2f66fcf3_18380998_edfc17c4_9d79287a
arg_out: 0 buffer u256[4] \
    0x170b834c_6829097a_6184c237_3f16d30d_af66fcf3_1838099a_edfc17c4_9d79289f \
    0x68f47cb3_97d6f685_9e7b3dc8_c0e92cf1_5099030c_e7c7f669_1203e83b_6286d798 \
    104 \
    0x3fffffff_fffffffd_ffffffff_ffffffdf_00000000_00000094_00000000_00000559

## bn254.p: the 254-bit base field of BN254

[test]
name: bn254 arithmetic full-width values
kernel_name: arithmetic_bn254
arg_in:  1 buffer u256[1] 0x243f6a88_85a308d3_13198a2e_03707344_a4093822_299f31d0_082efa98_ec4e6c89
arg_in:  2 buffer u256[1] 0x26b46609_e75849ed_9680875d_1870eaae_9c62d65a_ff5f7aae_f32334bf_c819d81a
arg_out: 0 buffer u256[4] \
    0x1a8f821f_8bc9b296_f149cbd4_9a600595_a8eaa3eb_c08ce1f1_bf31a341_dbeb475c \
    0x2def52f1_7f7c5f0f_34e94887_6c80e0f3_9f27cc58_92b181ae_512c51ef_fcb191b6 \
    0x671c55d_84d40c30_d7dfd4ac_78a96f91_72375406_cfd64c32_d8a15572_94ff9004 \
    0x1f6a4876_8efd7720_90dcfc25_5294207d_a44a1153_094276f7_ab31ed4e_cd429e00

[test]
name: bn254 arithmetic largest residues
kernel_name: arithmetic_bn254
arg_in:  1 buffer u256[1] 0x30644e72_e131a029_b85045b6_8181585d_97816a91_6871ca8d_3c208c16_d87cfd46
arg_in:  2 buffer u256[1] 0x30644e72_e131a029_b85045b6_8181585d_97816a91_6871ca8d_3c208c16_d87cfd46
arg_out: 0 buffer u256[4] \
    0x30644e72_e131a029_b85045b6_8181585d_97816a91_6871ca8d_3c208c16_d87cfd45 \
    0 \
    1 \
    1

[test]
name: bn254 arithmetic tiny residue
kernel_name: arithmetic_bn254
arg_in:  1 buffer u256[1] 0x30644e72_e131a029_b85045b6_8181585d_97816a91_6871ca8d_3c208c16_d87bfd46
arg_in:  2 buffer u256[1] 0x30644e72_e131a029_b85045b6_8181585d_97816a91_6871ca8d_3c208c16_d87bfd46
arg_out: 0 buffer u256[4] \
    0x30644e72_e131a029_b85045b6_8181585d_97816a91_6871ca8d_3c208c16_d87afd45 \
    0 \
    0x1_00020001 \
    0x1_00020001

[test]
name: bn254 arithmetic residue just under the modulus
kernel_name: arithmetic_bn254
arg_in:  1 buffer u256[1] 0x243f6a88_85a308d3_13198a2e_03707344_a4093822_299f31d0_082efa98_ec4e6c89
arg_in:  2 buffer u256[1] 0x69a4589_05cedbeb_09a2f139_29b3b4ce_2c57695e_3877be9e_1d50a7b4_0d3a8a72
arg_out: 0 buffer u256[4] \
    0x2ad9b011_8b71e4be_1cbc7b67_2d242812_d060a180_6216f06e_257fa24c_f988f6fb \
    0x1da524ff_7fd42ce8_097698f4_d9bcbe76_77b1cec3_f1277331_eade52e4_df13e217 \
    0x30644e72_e131a029_b85045b6_8181585d_97816a91_6871ca8d_3c208c16_d87cfd46 \
    0x1f6a4876_8efd7720_90dcfc25_5294207d_a44a1153_094276f7_ab31ed4e_cd429e00

[test]
name: bn254 arithmetic the modulus itself is zero
kernel_name: arithmetic_bn254
arg_in:  1 buffer u256[1] 0x30644e72_e131a029_b85045b6_8181585d_97816a91_6871ca8d_3c208c16_d87cfd47
arg_in:  2 buffer u256[1] 1
arg_out: 0 buffer u256[4] \
    1 \
    0x30644e72_e131a029_b85045b6_8181585d_97816a91_6871ca8d_3c208c16_d87cfd46 \
    0 \
    0

[test]
name: bn254 arithmetic largest operands
kernel_name: arithmetic_bn254
arg_in:  1 buffer u256[1] 0xffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff
arg_in:  2 buffer u256[1] 0xffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff
arg_out: 0 buffer u256[4] \
    0x1c14ef83_340fbe5e_ccdd46de_f0f28c58_14f1d651_eb8e167b_a6ba871b_8b1e1b38 \
    0 \
    0x1b27fe61_77da16ea_331e1dd6_9ad04bfc_3876ad51_5128b60d_88930156_a0e9dc97 \
    0x1b27fe61_77da16ea_331e1dd6_9ad04bfc_3876ad51_5128b60d_88930156_a0e9dc97

[test]
name: bn254 arithmetic zero and the largest operand
kernel_name: arithmetic_bn254
arg_in:  1 buffer u256[1] 0
arg_in:  2 buffer u256[1] 0xffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff
arg_out: 0 buffer u256[4] \
    0xe0a77c1_9a07df2f_666ea36f_7879462c_0a78eb28_f5c70b3d_d35d438d_c58f0d9c \
    0x2259d6b1_4729c0fa_51e1a247_09081231_8d087f68_72aabf4f_68c34889_12edefab \
    0 \
    0

[test]
name: bn254 powers full-width exponent
kernel_name: powers_bn254
arg_in:  1 buffer u256[1] 0x243f6a88_85a308d3_13198a2e_03707344_a4093822_299f31d0_082efa98_ec4e6c89
arg_in:  2 buffer u256[1] 0x30644e72_e131a029_b85045b6_8181585d_97816a91_6871ca8d_3c208c16_d87cfd45
arg_out: 0 buffer u256[2] \
    0x29ca08e9_db62c43e_aead547d_57cda38f_6b2a0133_2ffa0bef_1ecfe462_cb4272d5 \
    0x29ca08e9_db62c43e_aead547d_57cda38f_6b2a0133_2ffa0bef_1ecfe462_cb4272d5

[test]
name: bn254 powers of zero
kernel_name: powers_bn254
arg_in:  1 buffer u256[1] 0
arg_in:  2 buffer u256[1] 0
arg_out: 0 buffer u256[2] 1 0

[test]
name: bn254 products full-width values
kernel_name: products_bn254
arg_in:  1 buffer u256[1] 0x243f6a88_85a308d3_13198a2e_03707344_a4093822_299f31d0_082efa98_ec4e6c89
arg_in:  2 buffer u256[1] 0xb7e15162_8aed2a6a_bf715880_9cf4f3c7_62e7160f_38b4da56_a784d904_5190cfef
arg_out: 0 buffer u256[3] \
    0x671c55d_84d40c30_d7dfd4ac_78a96f91_72375406_cfd64c32_d8a15572_94ff9004 \
    0x1f6a4876_8efd7720_90dcfc25_5294207d_a44a1153_094276f7_ab31ed4e_cd429e00 \
    0x128f06ed_532bc538_77c61885_a278a20a_f8d29dea_d2725c3d_404aa871_4f2374c0

[test]
name: bn254 products largest operand
kernel_name: products_bn254
arg_in:  1 buffer u256[1] 0xffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff
arg_in:  2 buffer u256[1] 2
arg_out: 0 buffer u256[3] \
    0x1c14ef83_340fbe5e_ccdd46de_f0f28c58_14f1d651_eb8e167b_a6ba871b_8b1e1b38 \
    0x1b27fe61_77da16ea_331e1dd6_9ad04bfc_3876ad51_5128b60d_88930156_a0e9dc97 \
    0x1b27fe61_77da16ea_331e1dd6_9ad04bfc_3876ad51_5128b60d_88930156_a0e9dc97

[test]
name: bn254 montgomery largest residues
kernel_name: montgomery_bn254
arg_in:  1 buffer u256[1] 0x30644e72_e131a029_b85045b6_8181585d_97816a91_6871ca8d_3c208c16_d87cfd46
arg_in:  2 buffer u256[1] 0x30644e72_e131a029_b85045b6_8181585d_97816a91_6871ca8d_3c208c16_d87cfd45
arg_out: 0 buffer u256[2] \
    0x2c69dc6f_d299ec49_e6778de8_ed07cd56_3ebeda78_9c801164_9ee8847d_2a18f727 \
    0x2e671571_59e5c639_cf63e9cf_b74492d9_eb202285_0278edf8_ed84884a_014afa37
!*/

#include "clarith/u256.h"
#ifdef CLARITH_BACKEND_LANES
#include "clarith/lanes.h"
#endif

#define CLARITH_FIELD(name) secp256k1_##name
#define CLARITH_FIELD_MODULUS \
    0xfffffc2fu, 0xfffffffeu, 0xffffffffu, 0xffffffffu, \
    0xffffffffu, 0xffffffffu, 0xffffffffu, 0xffffffffu
#define CLARITH_FIELD_R \
    0x000003d1u, 0x00000001u, 0x00000000u, 0x00000000u, \
    0x00000000u, 0x00000000u, 0x00000000u, 0x00000000u
#define CLARITH_FIELD_R2 \
    0x000e90a1u, 0x000007a2u, 0x00000001u, 0x00000000u, \
    0x00000000u, 0x00000000u, 0x00000000u, 0x00000000u
#define CLARITH_FIELD_NEG_INV 0xd838091dd2253531ul
#define CLARITH_FIELD_BITS 256
#define CLARITH_FIELD_FOLD 0x1000003d1ul
#define CLARITH_FIELD_WIDTH 256
#define CLARITH_FIELD_HEADROOM 1
#define CLARITH_FIELD_LANES_LESS \
    0xf44, 0x20, 0x0, 0x0, 0x0, \
    0x0, 0x0, 0x0, 0x1c000000
#define CLARITH_FIELD_LANES_MORE \
    0x1fffd235, 0x1fffff9f, 0x1fffffff, 0x1fffffff, 0x1fffffff, \
    0x1fffffff, 0x1fffffff, 0x1fffffff, 0xbffffff
#include "clarith/field.inc"

#define CLARITH_FIELD(name) curve25519_##name
#define CLARITH_FIELD_MODULUS \
    0xffffffedu, 0xffffffffu, 0xffffffffu, 0xffffffffu, \
    0xffffffffu, 0xffffffffu, 0xffffffffu, 0x7fffffffu
#define CLARITH_FIELD_R \
    0x00000026u, 0x00000000u, 0x00000000u, 0x00000000u, \
    0x00000000u, 0x00000000u, 0x00000000u, 0x00000000u
#define CLARITH_FIELD_R2 \
    0x000005a4u, 0x00000000u, 0x00000000u, 0x00000000u, \
    0x00000000u, 0x00000000u, 0x00000000u, 0x00000000u
#define CLARITH_FIELD_NEG_INV 0x86bca1af286bca1bul
#define CLARITH_FIELD_BITS 255
#define CLARITH_FIELD_FOLD 0x13ul
#define CLARITH_FIELD_WIDTH 256
#define CLARITH_FIELD_HEADROOM 2
#define CLARITH_FIELD_LANES_LESS \
    0x98, 0x0, 0x0, 0x0, 0x0, \
    0x0, 0x0, 0x0, 0x1c000000
#define CLARITH_FIELD_LANES_MORE \
    0x1ffffe39, 0x1fffffff, 0x1fffffff, 0x1fffffff, 0x1fffffff, \
    0x1fffffff, 0x1fffffff, 0x1fffffff, 0xbffffff
#include "clarith/field.inc"

#define CLARITH_FIELD(name) bn254_##name
#define CLARITH_FIELD_MODULUS \
    0xd87cfd47u, 0x3c208c16u, 0x6871ca8du, 0x97816a91u, \
    0x8181585du, 0xb85045b6u, 0xe131a029u, 0x30644e72u
#define CLARITH_FIELD_R \
    0xc58f0d9du, 0xd35d438du, 0xf5c70b3du, 0x0a78eb28u, \
    0x7879462cu, 0x666ea36fu, 0x9a07df2fu, 0x0e0a77c1u
#define CLARITH_FIELD_R2 \
    0x538afa89u, 0xf32cfc5bu, 0xd44501fbu, 0xb5e71911u, \
    0x0a417ff6u, 0x47ab1effu, 0xcab8351fu, 0x06d89f71u
#define CLARITH_FIELD_NEG_INV 0x87d20782e4866389ul
#define CLARITH_FIELD_BITS 254
#define CLARITH_FIELD_FOLD 0x0ul
#define CLARITH_FIELD_WIDTH 256
#define CLARITH_FIELD_HEADROOM 5
#define CLARITH_FIELD_LANES_LESS \
    0x1dbf392d, 0xaa41101, 0xa989a84, 0x48424dd, 0x1c052926, \
    0x403b031, 0x124f85a9, 0x1270ddbb, 0x1c07c590
#define CLARITH_FIELD_LANES_MORE \
    0x6c2547a, 0x13ccfa, 0x363073, 0x12739168, 0xbf0848d, \
    0x13f4ef6a, 0x9116f04, 0x8ad66cd, 0xbe8af4e
#define CLARITH_FIELD_DIGITS \
    154029749239111.0, 612489067865988.0, 1694766016103850.0, 22935798733632.0, 851317936231194.0, \
    324664056633514.0, 96566577995231.0, 1117491690367775.0, 134030102137171.0, 215951800464420.0, \
    571208714576777.0
#define CLARITH_FIELD_ZERO_DIGITS \
    308059498478222l, 1224978135731976l, 1137732218522452l, 45871597467265l, 1702635872462388l
#include "clarith/field.inc"

#define ARITHMETIC(F)                                                                \
    kernel void arithmetic_##F(global clarith_u256 *r, global const clarith_u256 *a, \
                               global const clarith_u256 *b) {                       \
        F##_t x = F##_load(*a), y = F##_load(*b);                                    \
        r[0] = F##_store(F##_add(x, y));                                             \
        r[1] = F##_store(F##_sub(x, y));                                             \
        r[2] = F##_store(F##_mul(x, y));                                             \
        r[3] = F##_store(F##_sqr(x));                                                \
    }

#define POWERS(F)                                                                \
    kernel void powers_##F(global clarith_u256 *r, global const clarith_u256 *a, \
                           global const clarith_u256 *b) {                       \
        F##_t x = F##_load(*a);                                                  \
        r[0] = F##_store(F##_pow(x, *b));                                        \
        r[1] = F##_store(F##_inv(x));                                            \
    }

#define MONTGOMERY(F)                                                                \
    kernel void montgomery_##F(global clarith_u256 *r, global const clarith_u256 *a, \
                               global const clarith_u256 *b) {                       \
        r[0] = F##_montmul(*a, *b);                                                  \
        r[1] = F##_montsqr(*a);                                                      \
    }

ARITHMETIC(secp256k1)
ARITHMETIC(curve25519)
ARITHMETIC(bn254)
POWERS(secp256k1)
POWERS(bn254)
MONTGOMERY(secp256k1)
MONTGOMERY(bn254)

kernel void products_bn254(global clarith_u256 *r, global const clarith_u256 *a,
                           global const clarith_u256 *b) {
    bn254_t x = bn254_load(*a);
    r[0] = bn254_store(bn254_mul(x, bn254_load(*b)));
    r[1] = bn254_store(bn254_sqr(x));
    r[2] = bn254_store(bn254_pow(x, *b));
}

// `--backend lanes` launches this in place of the kernel above, and skips the other cases.
#ifdef CLARITH_BACKEND_LANES
static clarith_u256 last_lane(bn254_lanes_t x) {
    clarith_u256 eight[CLARITH_LANES];
    clarith_lanes_store(eight, bn254_lanes_store(x));
    return eight[CLARITH_LANES - 1];
}

kernel void products_bn254_lanes(global clarith_u256 *r, global const clarith_u256 *a,
                                 global const clarith_u256 *b) {
    clarith_lanes y = clarith_lanes_splat(*b);
    bn254_lanes_t x = bn254_lanes_load(clarith_lanes_splat(*a));
    r[0] = last_lane(bn254_lanes_mul(x, bn254_lanes_load(y)));
    r[1] = last_lane(bn254_lanes_sqr(x));
    r[2] = last_lane(bn254_lanes_pow(x, y));
}
#endif
