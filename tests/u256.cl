// The type u256 is eight uint limbs, least significant first, written as one number. A 512-bit
// result is two of them, low half first. Results wrap modulo 2^256, and a zero divisor or modulus
// gives 0. In names, p is the prime of secp256k1, 2^256 - 2^32 - 977.
//
// Many cases pin a branch that random operands would almost never take. Their operands reach it
// whether the library works in words of 32 bits or, as on a CPU, of 64.

/*!
[config]
name: 256-bit integers: every function of the library

## Addition and subtraction

[test]
name: add small values
kernel_name: add_u256
global_size: 2 0 0
arg_in:  1 buffer u256[2] 0 2
arg_in:  2 buffer u256[2] 0 3
arg_out: 0 buffer u256[2] 0 5

[test]
name: add full-width values
kernel_name: add_u256
arg_in:  1 buffer u256[1] 0x243f6a88_85a308d3_13198a2e_03707344_a4093822_299f31d0_082efa98_ec4e6c89
arg_in:  2 buffer u256[1] 0xb7e15162_8aed2a6a_bf715880_9cf4f3c7_62e7160f_38b4da56_a784d904_5190cfef
arg_out: 0 buffer u256[1] 0xdc20bbeb_1090333d_d28ae2ae_a065670c_06f04e31_62540c26_afb3d39d_3ddf3c78

[test]
name: add carry through seven limbs of all ones
kernel_name: add_u256
arg_in:  1 buffer u256[1] 0xffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff
arg_in:  2 buffer u256[1] 1
arg_out: 0 buffer u256[1] 0x1_00000000_00000000_00000000_00000000_00000000_00000000_00000000

[test]
name: add wraps to zero
kernel_name: add_u256
arg_in:  1 buffer u256[1] 0xffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff
arg_in:  2 buffer u256[1] 1
arg_out: 0 buffer u256[1] 0

[test]
name: add carry out of every limb
kernel_name: add_u256
arg_in:  1 buffer u256[1] 0xffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff
arg_in:  2 buffer u256[1] 0xffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff
arg_out: 0 buffer u256[1] 0xffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_fffffffe

[test]
name: add eight operands of every length
kernel_name: add_u256
global_size: 8 0 0
arg_in:  1 buffer u256[8] \
    0xa265b1f5 \
    0x98072e8c_35bf992d \
    0x9755d4c1_3a902931_cd447e35 \
    0x8712b8bc_076f3787_b9d179e0_6c0fd4f5 \
    0xb8b333a8_e5446dd4_552b82f6_be3edc0a_1ef2a4f1 \
    0xaa2ca1af_6a107b75_677f6cbd_cc22af58_be6521cc_3e2434e3 \
    0xab9c014e_a5ac06d8_64c2f2e3_9403560d_97dae38d_9d643c25_fbb230bb \
    0x9be3cecb_8c497c68_a8c24d42_44ef7feb_e8e5b461_7589a82b_5a702cfa_93ea5c4f
arg_in:  2 buffer u256[8] \
    0xc9e9c616_612e7696_a6cecc1b_78e51061_7311d8a3_c2ce6f44_7ed4d57b_1e2feb89 \
    0xb8b6d8fe_442e3d43_7204e52d_b2221a58_008a05a6_c4647159_c324c985 \
    0xf8130c42_37730edf_afbd67f9_619699cf_e1988ad9_f06c144a \
    0x4be03db0_dc2574bd_b94067ed_fe175330_a11d459a \
    0x7af027bc_08d6af57_da711448_96c8da19 \
    0xd92a4aa2_b410d93c_4efbc8d6 \
    0xd8f33418_f3d4e711 \
    0xd9ed17e3
arg_out: 0 buffer u256[8] \
    0xc9e9c616_612e7696_a6cecc1b_78e51061_7311d8a3_c2ce6f44_7ed4d57b_c0959d7e \
    0xb8b6d8fe_442e3d43_7204e52d_b2221a58_008a05a7_5c6b9fe5_f8e462b2 \
    0xf8130c42_37730edf_afbd67f9_f8ec6e91_1c28b40b_bdb0927f \
    0x4be03db1_63382d79_c0af9f75_b7e8cd11_0d2d1a8f \
    0xb8b333a9_60349590_5e02324e_98aff052_b5bb7f0a \
    0xaa2ca1af_6a107b75_677f6cbe_a54cf9fb_7275fb08_8d1ffdb9 \
    0xab9c014e_a5ac06d8_64c2f2e3_9403560d_97dae38e_7657703e_ef8717cc \
    0x9be3cecb_8c497c68_a8c24d42_44ef7feb_e8e5b461_7589a82b_5a702cfb_6dd77432

[test]
name: addc no carry in or out
kernel_name: addc_u256
arg_in:  2 buffer u256[1] 0x243f6a88_85a308d3_13198a2e_03707344_a4093822_299f31d0_082efa98_ec4e6c89
arg_in:  3 buffer u256[1] 0xb7e15162_8aed2a6a_bf715880_9cf4f3c7_62e7160f_38b4da56_a784d904_5190cfef
arg_in:  4 buffer u256[1] 0
arg_out: 0 buffer u256[1] 0xdc20bbeb_1090333d_d28ae2ae_a065670c_06f04e31_62540c26_afb3d39d_3ddf3c78
arg_out: 1 buffer uint[1] 0  # carry

[test]
name: addc carry in that passes through every limb
kernel_name: addc_u256
arg_in:  2 buffer u256[1] 0xffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff
arg_in:  3 buffer u256[1] 0
arg_in:  4 buffer u256[1] 1
arg_out: 0 buffer u256[1] 0
arg_out: 1 buffer uint[1] 1  # carry

[test]
name: addc carry out alone
kernel_name: addc_u256
arg_in:  2 buffer u256[1] 0x80000000_00000000_00000000_00000000_00000000_00000000_00000000_00000000
arg_in:  3 buffer u256[1] 0x80000000_00000000_00000000_00000000_00000000_00000000_00000000_00000000
arg_in:  4 buffer u256[1] 0
arg_out: 0 buffer u256[1] 0
arg_out: 1 buffer uint[1] 1  # carry

[test]
name: addc largest sum
kernel_name: addc_u256
arg_in:  2 buffer u256[1] 0xffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff
arg_in:  3 buffer u256[1] 0xffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff
arg_in:  4 buffer u256[1] 1
arg_out: 0 buffer u256[1] 0xffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff
arg_out: 1 buffer uint[1] 1  # carry

[test]
name: addc any non-zero carry counts as one
kernel_name: addc_u256
arg_in:  2 buffer u256[1] 2
arg_in:  3 buffer u256[1] 3
arg_in:  4 buffer u256[1] 0xffffffff
arg_out: 0 buffer u256[1] 6
arg_out: 1 buffer uint[1] 0  # carry

[test]
name: sub small values
kernel_name: sub_u256
global_size: 2 0 0
arg_in:  1 buffer u256[2] 5 7
arg_in:  2 buffer u256[2] 3 7
arg_out: 0 buffer u256[2] 2 0

[test]
name: sub full-width values
kernel_name: sub_u256
arg_in:  1 buffer u256[1] 0xb7e15162_8aed2a6a_bf715880_9cf4f3c7_62e7160f_38b4da56_a784d904_5190cfef
arg_in:  2 buffer u256[1] 0x243f6a88_85a308d3_13198a2e_03707344_a4093822_299f31d0_082efa98_ec4e6c89
arg_out: 0 buffer u256[1] 0x93a1e6da_054a2197_ac57ce52_99848082_bedddded_0f15a886_9f55de6b_65426366

# exploitagency/vanitygen-plus#205
[test]
name: sub borrow across a limb equal in both operands
kernel_name: sub_u256
arg_in:  1 buffer u256[1] 0x1_00000005_00000000
arg_in:  2 buffer u256[1] 0x5_00000001
arg_out: 0 buffer u256[1] 0xffffffff_ffffffff

[test]
name: sub borrow through seven limbs of zero
kernel_name: sub_u256
arg_in:  1 buffer u256[1] 0x1_00000000_00000000_00000000_00000000_00000000_00000000_00000000
arg_in:  2 buffer u256[1] 1
arg_out: 0 buffer u256[1] 0xffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff

[test]
name: sub wraps below zero
kernel_name: sub_u256
arg_in:  1 buffer u256[1] 0
arg_in:  2 buffer u256[1] 1
arg_out: 0 buffer u256[1] 0xffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff

[test]
name: sub eight operands of every length
kernel_name: sub_u256
global_size: 8 0 0
arg_in:  1 buffer u256[8] \
    0xd1020a15 \
    0xc16e2284_c10faa41 \
    0xf3b37f32_870266c4_4155d7ef \
    0xebc15385_57e54acc_62f5680c_4fdf8e1b \
    0xe5b675cd_0492c4f5_39b21c95_055455e8_f9bddea5 \
    0xb9235bc0_736a947a_843fdda7_b1eedaff_cc3d5506_a17a4341 \
    0x9391f9b9_dbc799b0_121b2800_4e6f5a94_0c250a03_e023033d_364e433f \
    0x8994940e_82458cc8_9f7a7daf_b43adc4f_c7af3626_f9495568_deb0e066_de26e655
arg_in:  2 buffer u256[8] \
    0x3ba33db_73f7ba8e_0445d656_de3a5db5_154ed512_12093d26_ac512b01_f18dd1ee \
    0x28dd37eb_2adf559a_11cbc288_4a5012dc_582c18c9_2f429ce5_9ff3078f \
    0x60cea63_1d3b993f_79490eab_7f1a355e_526eb523_b3df44a4 \
    0xd12982e4_6e80fa48_9b0bca16_f72f2bb8_3586fca7 \
    0xf9c08fef_fa1b1bf1_3879399b_d50e0097 \
    0xf7c882f4_202cc828_4c717095 \
    0xd3f21dcc_2be88b46 \
    0x4806aa81
arg_out: 0 buffer u256[8] \
    0xfc45cc24_8c084571_fbba29a9_21c5a24a_eab12aed_edf6c2d9_53aed4fe_df743827 \
    0xffffffff_d722c814_d520aa65_ee343d77_b5afed23_a7d3e737_922b859f_211ca2b2 \
    0xffffffff_ffffffff_f9f3159c_e2c466c0_86b6f155_749949d4_3493b1a0_8d76934b \
    0xffffffff_ffffffff_ffffffff_2ed67d1c_7d40593c_bcd980b5_6bc63c54_1a589174 \
    0xe5b675cc_0ad23505_3f9700a3_ccdb1c4d_24afde0e \
    0xb9235bc0_736a947a_843fdda6_ba26580b_ac108cde_5508d2ac \
    0x9391f9b9_dbc799b0_121b2800_4e6f5a94_0c250a03_0c30e571_0a65b7f9 \
    0x8994940e_82458cc8_9f7a7daf_b43adc4f_c7af3626_f9495568_deb0e066_96203bd4

[test]
name: subb no borrow in or out
kernel_name: subb_u256
arg_in:  2 buffer u256[1] 0xb7e15162_8aed2a6a_bf715880_9cf4f3c7_62e7160f_38b4da56_a784d904_5190cfef
arg_in:  3 buffer u256[1] 0x243f6a88_85a308d3_13198a2e_03707344_a4093822_299f31d0_082efa98_ec4e6c89
arg_in:  4 buffer u256[1] 0
arg_out: 0 buffer u256[1] 0x93a1e6da_054a2197_ac57ce52_99848082_bedddded_0f15a886_9f55de6b_65426366
arg_out: 1 buffer uint[1] 0  # borrow

[test]
name: subb borrow in that passes through equal operands
kernel_name: subb_u256
arg_in:  2 buffer u256[1] 0x243f6a88_85a308d3_13198a2e_03707344_a4093822_299f31d0_082efa98_ec4e6c89
arg_in:  3 buffer u256[1] 0x243f6a88_85a308d3_13198a2e_03707344_a4093822_299f31d0_082efa98_ec4e6c89
arg_in:  4 buffer u256[1] 1
arg_out: 0 buffer u256[1] 0xffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff
arg_out: 1 buffer uint[1] 1  # borrow

[test]
name: subb borrow out alone
kernel_name: subb_u256
arg_in:  2 buffer u256[1] 0x243f6a88_85a308d3_13198a2e_03707344_a4093822_299f31d0_082efa98_ec4e6c89
arg_in:  3 buffer u256[1] 0xb7e15162_8aed2a6a_bf715880_9cf4f3c7_62e7160f_38b4da56_a784d904_5190cfef
arg_in:  4 buffer u256[1] 0
arg_out: 0 buffer u256[1] 0x6c5e1925_fab5de68_53a831ad_667b7f7d_41222212_f0ea5779_60aa2194_9abd9c9a
arg_out: 1 buffer uint[1] 1  # borrow

[test]
name: subb largest borrow
kernel_name: subb_u256
arg_in:  2 buffer u256[1] 0
arg_in:  3 buffer u256[1] 0xffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff
arg_in:  4 buffer u256[1] 1
arg_out: 0 buffer u256[1] 0
arg_out: 1 buffer uint[1] 1  # borrow

[test]
name: subb any non-zero borrow counts as one
kernel_name: subb_u256
arg_in:  2 buffer u256[1] 5
arg_in:  3 buffer u256[1] 3
arg_in:  4 buffer u256[1] 0xffffffff
arg_out: 0 buffer u256[1] 1
arg_out: 1 buffer uint[1] 0  # borrow

[test]
name: neg zero and one
kernel_name: neg_u256
global_size: 2 0 0
arg_in:  1 buffer u256[2] 0 1
arg_out: 0 buffer u256[2] 0 0xffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff

[test]
name: neg 2^255 is its own negative
kernel_name: neg_u256
arg_in:  1 buffer u256[1] 0x80000000_00000000_00000000_00000000_00000000_00000000_00000000_00000000
arg_out: 0 buffer u256[1] 0x80000000_00000000_00000000_00000000_00000000_00000000_00000000_00000000

## Multiplication. The second output of mul_wide is from mulhi, and that of sqr_wide from sqr.

[test]
name: mul small values
kernel_name: mul_u256
global_size: 2 0 0
arg_in:  1 buffer u256[2] 0 6
arg_in:  2 buffer u256[2] 7 7
arg_out: 0 buffer u256[2] 0 42

[test]
name: mul full-width values
kernel_name: mul_u256
arg_in:  1 buffer u256[1] 0x243f6a88_85a308d3_13198a2e_03707344_a4093822_299f31d0_082efa98_ec4e6c89
arg_in:  2 buffer u256[1] 0xb7e15162_8aed2a6a_bf715880_9cf4f3c7_62e7160f_38b4da56_a784d904_5190cfef
arg_out: 0 buffer u256[1] 0xc1a69abc_5eab002e_2f07d87c_a074dad8_57a3a541_cbc3db82_7a252b70_6d0a1ae7

[test]
name: mul all ones squared
kernel_name: mul_u256
arg_in:  1 buffer u256[1] 0xffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff
arg_in:  2 buffer u256[1] 0xffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff
arg_out: 0 buffer u256[1] 1

[test]
name: mul wraps to zero
kernel_name: mul_u256
arg_in:  1 buffer u256[1] 0x1_00000000_00000000_00000000_00000000
arg_in:  2 buffer u256[1] 0x1_00000000_00000000_00000000_00000000
arg_out: 0 buffer u256[1] 0

# A well-known PTX gist never reads limb 6 of b, and gives 0.
[test]
name: mul one times 2^192
kernel_name: mul_u256
arg_in:  1 buffer u256[1] 1
arg_in:  2 buffer u256[1] 0x1_00000000_00000000_00000000_00000000_00000000_00000000
arg_out: 0 buffer u256[1] 0x1_00000000_00000000_00000000_00000000_00000000_00000000

[test]
name: mul reads every limb of both operands
kernel_name: mul_u256
global_size: 2 0 0
arg_in:  1 buffer u256[2] 1 0x8_00000007_00000006_00000005_00000004_00000003_00000002_00000001
arg_in:  2 buffer u256[2] 0x8_00000007_00000006_00000005_00000004_00000003_00000002_00000001 1
arg_out: 0 buffer u256[2] \
    0x8_00000007_00000006_00000005_00000004_00000003_00000002_00000001 \
    0x8_00000007_00000006_00000005_00000004_00000003_00000002_00000001

[test]
name: mul eight operands of every length
kernel_name: mul_u256
global_size: 8 0 0
arg_in:  1 buffer u256[8] \
    0x84a1bde5 \
    0xc43baac5_36891eeb \
    0xfc4a447e_c49872c6_7c081bb7 \
    0x8181e84d_99a74924_550d40dd_c2557035 \
    0x8d19821f_947810d8_22a608bf_7d2186d3_e323ce55 \
    0x94ed2049_90e32e82_39455353_8cdece75_921ebce6_139f7111 \
    0xe9dd6493_17788b95_03b96d91_aba018ea_9d19ee45_032b7328_4bb57b5d \
    0xe0d6c766_f6f62c28_e927db48_6f62e63a_1a5356b5_d85328b6_be773448_28b09a93
arg_in:  2 buffer u256[8] \
    0x6de2b33b_56cef8ec_2298bdb1_c85f0d46_903715c8_fcaf4a5a_cfa6cf3e_53e6d093 \
    0x88c9da8a_afe673f6_d6730839_e1e48557_ea190b2a_58068a9d_8c31406d \
    0x449c4ca2_3685156b_89c80c4d_e9367ed9_2aa3300b_2b711343 \
    0xb7115c02_f44d7e40_c78fec45_9a9e994c_f1a9a658 \
    0x60c73494_ed192da3_c82ad589_96605d95 \
    0xd3e89d32_0bb662a8_c979cb06 \
    0x3dcdb856_ae4ecf4b \
    0x2b087f8
arg_out: 0 buffer u256[8] \
    0xfb3173af_c34384a4_aecdf796_25911278_020d2bec_08e1294e_60ae2e67_6de81a7f \
    0xf83c1912_89a742e1_3abe3252_93148b74_d0ab4691_634101ef_dff014e0_ef17ea0f \
    0x5288181c_ba37820e_2eeb49e2_12c557e1_27fe3fbf_4669bbf4_49ed6240_08f4d5e5 \
    0x14148293_b15d78d3_b10cf68d_92961ee4_6af8028a_68888ef3_4f18ce03_2c1df038 \
    0x4215922d_10d06e66_d21bbd71_7534f2a3_765e4db1_3da63b0e_53d2bfa7_63abf879 \
    0x6f0443ce_2fd223da_5617d58e_e3af6dd0_15719ecb_cf059e7f_c1ab0a3e_ae6e2166 \
    0xe6478041_f5fda601_23b4a512_00f4fa70_734d094f_9c1d9ff7_5bb00668_b941573f \
    0xf7f02d91_bdb6f5b3_35eafab3_cb5e6c24_7c2b44ba_d627afd5_e1fa0dfb_f7a94368

[test]
name: mul_wide high half is zero
kernel_name: mul_wide_u256
arg_in:  2 buffer u256[1] 0xffffffff_ffffffff_ffffffff_ffffffff
arg_in:  3 buffer u256[1] 0x1_00000000_00000000_00000000_00000001
arg_out: 0 buffer u256[2] 0xffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff 0
arg_out: 1 buffer u256[1] 0

[test]
name: mul_wide full-width values
kernel_name: mul_wide_u256
arg_in:  2 buffer u256[1] 0x243f6a88_85a308d3_13198a2e_03707344_a4093822_299f31d0_082efa98_ec4e6c89
arg_in:  3 buffer u256[1] 0xb7e15162_8aed2a6a_bf715880_9cf4f3c7_62e7160f_38b4da56_a784d904_5190cfef
arg_out: 0 buffer u256[2] \
    0xc1a69abc_5eab002e_2f07d87c_a074dad8_57a3a541_cbc3db82_7a252b70_6d0a1ae7 \
    0x1a093c6a_3e2cbe4a_1fa4af38_a893bf39_7fc1bf9c_60d64243_8f09ca12_cf708cc2
arg_out: 1 buffer u256[1] 0x1a093c6a_3e2cbe4a_1fa4af38_a893bf39_7fc1bf9c_60d64243_8f09ca12_cf708cc2

[test]
name: mul_wide every column carries
kernel_name: mul_wide_u256
arg_in:  2 buffer u256[1] 0xffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff
arg_in:  3 buffer u256[1] 0xffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff
arg_out: 0 buffer u256[2] 1 0xffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_fffffffe
arg_out: 1 buffer u256[1] 0xffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_fffffffe

[test]
name: mul_wide top limbs alone
kernel_name: mul_wide_u256
arg_in:  2 buffer u256[1] 0x80000000_00000000_00000000_00000000_00000000_00000000_00000000_00000000
arg_in:  3 buffer u256[1] 0x80000000_00000000_00000000_00000000_00000000_00000000_00000000_00000000
arg_out: 0 buffer u256[2] 0 0x40000000_00000000_00000000_00000000_00000000_00000000_00000000_00000000
arg_out: 1 buffer u256[1] 0x40000000_00000000_00000000_00000000_00000000_00000000_00000000_00000000

[test]
name: mul_wide even limbs times odd limbs
kernel_name: mul_wide_u256
arg_in:  2 buffer u256[1] 0xffffffff_00000000_ffffffff_00000000_ffffffff_00000000_ffffffff
arg_in:  3 buffer u256[1] 0xffffffff_00000000_ffffffff_00000000_ffffffff_00000000_ffffffff_00000000
arg_out: 0 buffer u256[2] \
    0x6_fffffffa_00000004_fffffffc_00000002_fffffffe_00000001_00000000 \
    0xfffffffe_00000002_fffffffc_00000004_fffffffa_00000006_fffffff8
arg_out: 1 buffer u256[1] 0xfffffffe_00000002_fffffffc_00000004_fffffffa_00000006_fffffff8

[test]
name: sqr_wide full-width value
kernel_name: sqr_wide_u256
arg_in:  2 buffer u256[1] 0xb7e15162_8aed2a6a_bf715880_9cf4f3c7_62e7160f_38b4da56_a784d904_5190cfef
arg_out: 0 buffer u256[2] \
    0x66a43438_680d511c_12d9f22a_79f4a308_fe454284_8e5e1f8e_677ea2f7_d3c46121 \
    0x8413e8ab_0bb6c961_eb292618_66571f83_931d939c_59b5155b_00c41566_8ac6b18b
arg_out: 1 buffer u256[1] 0x66a43438_680d511c_12d9f22a_79f4a308_fe454284_8e5e1f8e_677ea2f7_d3c46121

[test]
name: sqr_wide doubling the cross products carries
kernel_name: sqr_wide_u256
arg_in:  2 buffer u256[1] 0xffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff
arg_out: 0 buffer u256[2] 1 0xffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_fffffffe
arg_out: 1 buffer u256[1] 1

[test]
name: sqr_wide alternate limbs
kernel_name: sqr_wide_u256
arg_in:  2 buffer u256[1] 0xffffffff_00000000_ffffffff_00000000_ffffffff_00000000_ffffffff
arg_out: 0 buffer u256[2] \
    0xfffffff8_00000006_fffffffa_00000004_fffffffc_00000002_fffffffe_00000001 \
    0xfffffffe_00000002_fffffffc_00000004_fffffffa_00000006
arg_out: 1 buffer u256[1] 0xfffffff8_00000006_fffffffa_00000004_fffffffc_00000002_fffffffe_00000001

[test]
name: sqr_wide 2^128 wraps to zero
kernel_name: sqr_wide_u256
arg_in:  2 buffer u256[1] 0x1_00000000_00000000_00000000_00000000
arg_out: 0 buffer u256[2] 0 1
arg_out: 1 buffer u256[1] 0

[test]
name: mul_word by zero and ten
kernel_name: mul_word_u256
global_size: 2 0 0
arg_in:  1 buffer u256[2] \
    0x243f6a88_85a308d3_13198a2e_03707344_a4093822_299f31d0_082efa98_ec4e6c89 \
    0x243f6a88_85a308d3_13198a2e_03707344_a4093822_299f31d0_082efa98_ec4e6c89
arg_in:  2 buffer u256[2] 0 10
arg_out: 0 buffer u256[4] \
    0 \
    0 \
    0x6a7a2955_385e583e_beff65cc_226480ae_685c3155_a037f220_51d5c9f9_3b103d5a \
    1

[test]
name: mul_word largest product
kernel_name: mul_word_u256
arg_in:  1 buffer u256[1] 0xffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff
arg_in:  2 buffer u256[1] 0xffffffff
arg_out: 0 buffer u256[2] \
    0xffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_00000001 \
    0xfffffffe

[test]
name: pow zero exponent
kernel_name: pow_u256
global_size: 2 0 0
arg_in:  1 buffer u256[2] 0 7
arg_in:  2 buffer u256[2] 0 0
arg_out: 0 buffer u256[2] 1 1

[test]
name: pow largest power of ten that fits
kernel_name: pow_u256
arg_in:  1 buffer u256[1] 10
arg_in:  2 buffer u256[1] 77
arg_out: 0 buffer u256[1] 0xdd15fe86_affad912_49ef0eb7_13f39ebe_aa987b6e_6fd2a000_00000000_00000000

[test]
name: pow of two either side of wrapping
kernel_name: pow_u256
global_size: 2 0 0
arg_in:  1 buffer u256[2] 2 2
arg_in:  2 buffer u256[2] 255 256
arg_out: 0 buffer u256[2] 0x80000000_00000000_00000000_00000000_00000000_00000000_00000000_00000000 0

[test]
name: pow full-width exponent
kernel_name: pow_u256
arg_in:  1 buffer u256[1] 0x243f6a88_85a308d3_13198a2e_03707344_a4093822_299f31d0_082efa98_ec4e6c89
arg_in:  2 buffer u256[1] 0xb7e15162_8aed2a6a_bf715880_9cf4f3c7_62e7160f_38b4da56_a784d904_5190cfef
arg_out: 0 buffer u256[1] 0x13898eec_6650d3b6_84bfe3e5_1b35ffd5_e8c6caed_0ff4b332_8bbeded7_0db99739

## Division. The second output is the remainder. div_wide takes the high half of its dividend first.

[test]
name: div small values
kernel_name: div_u256
global_size: 3 0 0
arg_in:  2 buffer u256[3] 47 3 0
arg_in:  3 buffer u256[3] 5 7 7
arg_out: 0 buffer u256[3] 9 0 0
arg_out: 1 buffer u256[3] 2 3 0

[test]
name: div by zero
kernel_name: div_u256
arg_in:  2 buffer u256[1] 0x243f6a88_85a308d3_13198a2e_03707344_a4093822_299f31d0_082efa98_ec4e6c89
arg_in:  3 buffer u256[1] 0
arg_out: 0 buffer u256[1] 0
arg_out: 1 buffer u256[1] 0

[test]
name: div by one
kernel_name: div_u256
arg_in:  2 buffer u256[1] 0xffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff
arg_in:  3 buffer u256[1] 1
arg_out: 0 buffer u256[1] 0xffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff
arg_out: 1 buffer u256[1] 0

[test]
name: div equal operands
kernel_name: div_u256
arg_in:  2 buffer u256[1] 0xb7e15162_8aed2a6a_bf715880_9cf4f3c7_62e7160f_38b4da56_a784d904_5190cfef
arg_in:  3 buffer u256[1] 0xb7e15162_8aed2a6a_bf715880_9cf4f3c7_62e7160f_38b4da56_a784d904_5190cfef
arg_out: 0 buffer u256[1] 1
arg_out: 1 buffer u256[1] 0

[test]
name: div divisor needs no normalising
kernel_name: div_u256
arg_in:  2 buffer u256[1] 0xffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff
arg_in:  3 buffer u256[1] 0xb7e15162_8aed2a6a_bf715880_9cf4f3c7_62e7160f_38b4da56_a784d904_5190cfef
arg_out: 0 buffer u256[1] 1
arg_out: 1 buffer u256[1] 0x481eae9d_7512d595_408ea77f_630b0c38_9d18e9f0_c74b25a9_587b26fb_ae6f3010

[test]
name: div by half the width
kernel_name: div_u256
arg_in:  2 buffer u256[1] 0xb7e15162_8aed2a6a_bf715880_9cf4f3c7_62e7160f_38b4da56_a784d904_5190cfef
arg_in:  3 buffer u256[1] 0x243f6a88_85a308d3_13198a2e_03707344
arg_out: 0 buffer u256[1] 0x5_12a7ef20_b6ec8f4e_e6347c4d_47194b7a
arg_out: 1 buffer u256[1] 0x19de855a_61212db5_cdf362ad_9e90f587

[test]
name: div largest remainder
kernel_name: div_u256
arg_in:  2 buffer u256[1] 0x1a093c6a_3e2cbe4a_1fa4af38_a893bf39_b3cf1a7d_1b6d5b26_91463ef4_539819a2
arg_in:  3 buffer u256[1] 0xb7e15162_8aed2a6a_bf715880_9cf4f3c7
arg_out: 0 buffer u256[1] 0x243f6a88_85a308d3_13198a2e_03707344
arg_out: 1 buffer u256[1] 0xb7e15162_8aed2a6a_bf715880_9cf4f3c6

# Verified-zkEVM/evm-asm#1387
[test]
name: div trial digit that overflows
kernel_name: div_u256
arg_in:  2 buffer u256[1] 0x80000002_00000000_00000000_00000000_00000000_00000000_00000000_00000000
arg_in:  3 buffer u256[1] 0x1_00000001_ffffffff_00000000_00000000_00000000_00000000
arg_out: 0 buffer u256[1] 0x80000000_fffffffe
arg_out: 1 buffer u256[1] 0x80000004_fffffffe_00000000_00000000_00000000_00000000

[test]
name: div reciprocal lowered once for low word
kernel_name: div_u256
arg_in:  2 buffer u256[1] 0xffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff
arg_in:  3 buffer u256[1] 0x1_ffffffff_ffffffff
arg_out: 0 buffer u256[1] 0x80000000_00000000_40000000_00000000_20000000_00000000
arg_out: 1 buffer u256[1] 0x1fffffff_ffffffff

[test]
name: div reciprocal lowered twice for low word
kernel_name: div_u256
arg_in:  2 buffer u256[1] 0xffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff
arg_in:  3 buffer u256[1] 0x2_7fffffff_ffffffff
arg_out: 0 buffer u256[1] 0x66666666_66666666_8f5c28f5_c28f5c29_0624dd2f_1a9fbe76
arg_out: 1 buffer u256[1] 0x2_0624dd2f_1a9fbe75

[test]
name: div reciprocal lowered once for product
kernel_name: div_u256
arg_in:  2 buffer u256[1] 0xffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff
arg_in:  3 buffer u256[1] 0x8_0000000c_00000007
arg_out: 0 buffer u256[1] 0x1fffffff_d0000000_2bffffff_e7ffffff_fd800000_18bfffff
arg_out: 1 buffer u256[1] 0x6_e880000b_52c00006

[test]
name: div reciprocal lowered twice for product
kernel_name: div_u256
arg_in:  2 buffer u256[1] 0xffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff
arg_in:  3 buffer u256[1] 0x2000_0000ffff_ffffffff
arg_out: 0 buffer u256[1] 0x7ffff_ffc00000_0200003f_effffc00_80002ffc_01fe001f
arg_out: 1 buffer u256[1] 0x1a02_7fe12ffc_01fe001e

[test]
name: div trial digit lowered
kernel_name: div_u256
arg_in:  2 buffer u256[1] 7
arg_in:  3 buffer u256[1] 3
arg_out: 0 buffer u256[1] 2
arg_out: 1 buffer u256[1] 1

[test]
name: div trial digit raised
kernel_name: div_u256
arg_in:  2 buffer u256[1] 0x40000_000ffffe_fffffffd
arg_in:  3 buffer u256[1] 0x80000002
arg_out: 0 buffer u256[1] 0x7ffff_fffffffe
arg_out: 1 buffer u256[1] 1

[test]
name: div trial digit lowered then raised
kernel_name: div_u256
arg_in:  2 buffer u256[1] 0xffffffff_ffffff80_00000000_00000000_00000000_00000000_001fffff_ffffffff
arg_in:  3 buffer u256[1] 68
arg_out: 0 buffer u256[1] 0x3c3c3c3_c3c3c3c1_e1e1e1e1_e1e1e1e1_e1e1e1e1_e1e1e1e1_e1e25a5a_5a5a5a5a
arg_out: 1 buffer u256[1] 23

[test]
name: div trial digit overflows on equal top words
kernel_name: div_u256
arg_in:  2 buffer u256[1] 0x1_ffffffff_fffffffe_00000000_00000002_ffffffff_fffffffe
arg_in:  3 buffer u256[1] 0x1_ffffffff_fffffffe_00000000_00000003
arg_out: 0 buffer u256[1] 0xffffffff_ffffffff
arg_out: 1 buffer u256[1] 0x1_ffffffff_fffffffe_00000000_00000001

[test]
name: div add-back
kernel_name: div_u256
arg_in:  2 buffer u256[1] 0x4_00000000_00000000_00000000_00000001
arg_in:  3 buffer u256[1] 0x2_00000000_00000000_00000000_00000001
arg_out: 0 buffer u256[1] 1
arg_out: 1 buffer u256[1] 0x2_00000000_00000000_00000000_00000000

[test]
name: div add-back to digit zero
kernel_name: div_u256
arg_in:  2 buffer u256[1] 0x4_00000000_00000000_00000000_00000001
arg_in:  3 buffer u256[1] 0x4_00000000_00000000_00000000_00000002
arg_out: 0 buffer u256[1] 0
arg_out: 1 buffer u256[1] 0x4_00000000_00000000_00000000_00000001

[test]
name: div add-back from largest digit
kernel_name: div_u256
arg_in:  2 buffer u256[1] 0x1_ffffffff_fffffffe_ffffffff_fffffffd_ffffffff_ffffffff
arg_in:  3 buffer u256[1] 0x2_00000000_00000000_ffffffff_ffffffff
arg_out: 0 buffer u256[1] 0xffffffff_fffffffe
arg_out: 1 buffer u256[1] 0x2_00000000_00000000_ffffffff_fffffffd

[test]
name: sdiv every sign pairing
kernel_name: sdiv_u256
global_size: 4 0 0
arg_in:  2 buffer u256[4] \
    47 \
    47 \
    0xffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffd1 \
    0xffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffd1
arg_in:  3 buffer u256[4] \
    5 \
    0xffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_fffffffb \
    5 \
    0xffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_fffffffb
arg_out: 0 buffer u256[4] \
    9 \
    0xffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_fffffff7 \
    0xffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_fffffff7 \
    9
arg_out: 1 buffer u256[4] \
    2 \
    2 \
    0xffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_fffffffe \
    0xffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_fffffffe

[test]
name: sdiv minimum by minus one wraps
kernel_name: sdiv_u256
arg_in:  2 buffer u256[1] 0x80000000_00000000_00000000_00000000_00000000_00000000_00000000_00000000
arg_in:  3 buffer u256[1] 0xffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff
arg_out: 0 buffer u256[1] 0x80000000_00000000_00000000_00000000_00000000_00000000_00000000_00000000
arg_out: 1 buffer u256[1] 0

[test]
name: sdiv by the minimum
kernel_name: sdiv_u256
arg_in:  2 buffer u256[1] 0x7fffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff
arg_in:  3 buffer u256[1] 0x80000000_00000000_00000000_00000000_00000000_00000000_00000000_00000000
arg_out: 0 buffer u256[1] 0
arg_out: 1 buffer u256[1] 0x7fffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff

[test]
name: sdiv by zero
kernel_name: sdiv_u256
arg_in:  2 buffer u256[1] 0xffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff
arg_in:  3 buffer u256[1] 0
arg_out: 0 buffer u256[1] 0
arg_out: 1 buffer u256[1] 0

[test]
name: div_word by ten
kernel_name: div_word_u256
arg_in:  2 buffer u256[1] 0xb7e15162_8aed2a6a_bf715880_9cf4f3c7_62e7160f_38b4da56_a784d904_5190cfef
arg_in:  3 buffer u256[1] 10
arg_out: 0 buffer u256[1] 0x126354f0_4117b771_1324ef40_0fb21860_bd171bce_52787c3b_dd8d48e6_d4f4e197
arg_out: 1 buffer u256[1] 9

[test]
name: div_word by zero
kernel_name: div_word_u256
arg_in:  2 buffer u256[1] 0x243f6a88_85a308d3_13198a2e_03707344_a4093822_299f31d0_082efa98_ec4e6c89
arg_in:  3 buffer u256[1] 0
arg_out: 0 buffer u256[1] 0
arg_out: 1 buffer u256[1] 0

[test]
name: div_word by one
kernel_name: div_word_u256
arg_in:  2 buffer u256[1] 0xffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff
arg_in:  3 buffer u256[1] 1
arg_out: 0 buffer u256[1] 0xffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff
arg_out: 1 buffer u256[1] 0

[test]
name: div_word by the largest word
kernel_name: div_word_u256
arg_in:  2 buffer u256[1] 0xffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_fffffffe
arg_in:  3 buffer u256[1] 0xffffffff
arg_out: 0 buffer u256[1] 0x1_00000001_00000001_00000001_00000001_00000001_00000001_00000000
arg_out: 1 buffer u256[1] 0xfffffffe

[test]
name: div_word exact multiple corrects the estimate
kernel_name: div_word_u256
arg_in:  2 buffer u256[1] 0x1fb77d37_74eea7b8_b0b658e8_430264dc_0f88111d_e46b4b96_07291b45_cec49ef7
arg_in:  3 buffer u256[1] 7
arg_out: 0 buffer u256[1] 0x487ed51_10b4611a_62633145_c06e0e68_94812704_4533e63a_0105df53_1d89cd91
arg_out: 1 buffer u256[1] 0

[test]
name: div_word word digit raised
kernel_name: div_word_u256
arg_in:  2 buffer u256[1] 0x20000_00000001
arg_in:  3 buffer u256[1] 0x200000
arg_out: 0 buffer u256[1] 0x10000000
arg_out: 1 buffer u256[1] 1

[test]
name: div_word word digit raised to exact
kernel_name: div_word_u256
arg_in:  2 buffer u256[1] 0xffbf802
arg_in:  3 buffer u256[1] 1023
arg_out: 0 buffer u256[1] 262142
arg_out: 1 buffer u256[1] 0

[test]
name: div_wide quotient fits 256 bits
kernel_name: div_wide_u256
arg_in:  2 buffer u256[1] 0x243f6a88_85a308d3_13198a2e_03707344_a4093822_299f31d0_082efa98_ec4e6c89
arg_in:  3 buffer u256[1] 0xb7e15162_8aed2a6a_bf715880_9cf4f3c7_62e7160f_38b4da56_a784d904_5190cfef
arg_in:  4 buffer u256[1] 0xffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_fffffffe_fffffc2f
arg_out: 0 buffer u256[2] 0x243f6a88_85a308d3_13198a2e_03707344_a4093822_299f31d0_082efa99_108dd79c 0
arg_out: 1 buffer u256[1] 0x9389ed3b_a13b6224_a75a2560_612614df_93b58240_1970efde_f35d12c8_7ee4aa4b

[test]
name: div_wide quotient needs both halves
kernel_name: div_wide_u256
arg_in:  2 buffer u256[1] 0xb7e15162_8aed2a6a_bf715880_9cf4f3c7_62e7160f_38b4da56_a784d904_5190cfef
arg_in:  3 buffer u256[1] 0x243f6a88_85a308d3_13198a2e_03707344_a4093822_299f31d0_082efa98_ec4e6c89
arg_in:  4 buffer u256[1] 0xf4243
arg_out: 0 buffer u256[2] \
    0xee61b447_a696bcc4_98aadefe_1c6c4f60_0f8a96ec_735dfb8b_7e4018ff_5f8abe43 \
    0xc0c_fcda6768_3731b304_d116cd02_503b8932_58bbd68c_7fa4d98d_6e0ac856
arg_out: 1 buffer u256[1] 285440

[test]
name: div_wide high half equal to the divisor
kernel_name: div_wide_u256
arg_in:  2 buffer u256[1] 0x243f6a88_85a308d3_13198a2e_03707344_a4093822_299f31d0_082efa98_ec4e6c89
arg_in:  3 buffer u256[1] 0
arg_in:  4 buffer u256[1] 0x243f6a88_85a308d3_13198a2e_03707344_a4093822_299f31d0_082efa98_ec4e6c89
arg_out: 0 buffer u256[2] 0 1
arg_out: 1 buffer u256[1] 0

[test]
name: div_wide top words equal to those of the divisor
kernel_name: div_wide_u256
arg_in:  2 buffer u256[1] 0xffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_fffffffe_fffffc2e
arg_in:  3 buffer u256[1] 0xffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff
arg_in:  4 buffer u256[1] 0xffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_fffffffe_fffffc2f
arg_out: 0 buffer u256[2] 0xffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff 0
arg_out: 1 buffer u256[1] 0xffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_fffffffe_fffffc2e

[test]
name: div_wide by one
kernel_name: div_wide_u256
arg_in:  2 buffer u256[1] 0xffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff
arg_in:  3 buffer u256[1] 0xffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff
arg_in:  4 buffer u256[1] 1
arg_out: 0 buffer u256[2] \
    0xffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff \
    0xffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff
arg_out: 1 buffer u256[1] 0

[test]
name: div_wide by zero
kernel_name: div_wide_u256
arg_in:  2 buffer u256[1] 0x243f6a88_85a308d3_13198a2e_03707344_a4093822_299f31d0_082efa98_ec4e6c89
arg_in:  3 buffer u256[1] 0xb7e15162_8aed2a6a_bf715880_9cf4f3c7_62e7160f_38b4da56_a784d904_5190cfef
arg_in:  4 buffer u256[1] 0
arg_out: 0 buffer u256[2] 0 0
arg_out: 1 buffer u256[1] 0

[test]
name: div_wide trial digit overflows on equal top words
kernel_name: div_wide_u256
arg_in:  2 buffer u256[1] 512
arg_in:  3 buffer u256[1] 0x1ff_ffffffff_ffffffff_ffffffff_fffffffe
arg_in:  4 buffer u256[1] 0x2_00000000_00000000_00000000_00000002
arg_out: 0 buffer u256[2] 0xff_ffffffff_ffffffff_ffffffff_ffffffff 0
arg_out: 1 buffer u256[1] 0x2_00000000_00000000_00000000_00000000

[test]
name: div_wide high half equals divisor
kernel_name: div_wide_u256
arg_in:  2 buffer u256[1] 49152
arg_in:  3 buffer u256[1] 0xbfffffff_ffffffff_ffffffff_fffe8001
arg_in:  4 buffer u256[1] 49152
arg_out: 0 buffer u256[2] 0xffff_ffffffff_ffffffff_fffffffe 1
arg_out: 1 buffer u256[1] 1

[test]
name: div_wide quotient above 256 bits
kernel_name: div_wide_u256
arg_in:  2 buffer u256[1] 10435
arg_in:  3 buffer u256[1] 4
arg_in:  4 buffer u256[1] 127
arg_out: 0 buffer u256[2] 0x2a54a952_a54a952a_54a952a5_4a952a54_a952a54a_952a54a9_52a54a95_2a54a952 82
arg_out: 1 buffer u256[1] 86

## Bits and comparison

[test]
name: bitwise full-width values
kernel_name: bitwise_u256
arg_in:  1 buffer u256[1] 0x243f6a88_85a308d3_13198a2e_03707344_a4093822_299f31d0_082efa98_ec4e6c89
arg_in:  2 buffer u256[1] 0xb7e15162_8aed2a6a_bf715880_9cf4f3c7_62e7160f_38b4da56_a784d904_5190cfef
arg_out: 0 buffer u256[4] \  # and, or, xor, not a
    0x24214000_80a10842_13110800_00707344_20011002_28941050_0004d800_40004c89 \
    0xb7ff7bea_8fef2afb_bf79daae_9ff4f3c7_e6ef3e2f_39bffbd6_afaefb9c_fddeefef \
    0x93de3bea_0f4e22b9_ac68d2ae_9f848083_c6ee2e2d_112beb86_afaa239c_bddea366 \
    0xdbc09577_7a5cf72c_ece675d1_fc8f8cbb_5bf6c7dd_d660ce2f_f7d10567_13b19376

[test]
name: bitwise zero with all ones
kernel_name: bitwise_u256
arg_in:  1 buffer u256[1] 0
arg_in:  2 buffer u256[1] 0xffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff
arg_out: 0 buffer u256[4] \  # and, or, xor, not a
    0 \
    0xffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff \
    0xffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff \
    0xffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff

[test]
name: shifts by zero
kernel_name: shifts_u256
arg_in:  1 buffer u256[1] 0xb7e15162_8aed2a6a_bf715880_9cf4f3c7_62e7160f_38b4da56_a784d904_5190cfef
arg_in:  2 buffer u256[1] 0
arg_out: 0 buffer u256[3] \  # shl, shr, sar
    0xb7e15162_8aed2a6a_bf715880_9cf4f3c7_62e7160f_38b4da56_a784d904_5190cfef \
    0xb7e15162_8aed2a6a_bf715880_9cf4f3c7_62e7160f_38b4da56_a784d904_5190cfef \
    0xb7e15162_8aed2a6a_bf715880_9cf4f3c7_62e7160f_38b4da56_a784d904_5190cfef

[test]
name: shifts by one bit
kernel_name: shifts_u256
arg_in:  1 buffer u256[1] 0xb7e15162_8aed2a6a_bf715880_9cf4f3c7_62e7160f_38b4da56_a784d904_5190cfef
arg_in:  2 buffer u256[1] 1
arg_out: 0 buffer u256[3] \  # shl, shr, sar
    0x6fc2a2c5_15da54d5_7ee2b101_39e9e78e_c5ce2c1e_7169b4ad_4f09b208_a3219fde \
    0x5bf0a8b1_45769535_5fb8ac40_4e7a79e3_b1738b07_9c5a6d2b_53c26c82_28c867f7 \
    0xdbf0a8b1_45769535_5fb8ac40_4e7a79e3_b1738b07_9c5a6d2b_53c26c82_28c867f7

[test]
name: shifts by one limb
kernel_name: shifts_u256
arg_in:  1 buffer u256[1] 0xb7e15162_8aed2a6a_bf715880_9cf4f3c7_62e7160f_38b4da56_a784d904_5190cfef
arg_in:  2 buffer u256[1] 32
arg_out: 0 buffer u256[3] \  # shl, shr, sar
    0x8aed2a6a_bf715880_9cf4f3c7_62e7160f_38b4da56_a784d904_5190cfef_00000000 \
    0xb7e15162_8aed2a6a_bf715880_9cf4f3c7_62e7160f_38b4da56_a784d904 \
    0xffffffff_b7e15162_8aed2a6a_bf715880_9cf4f3c7_62e7160f_38b4da56_a784d904

[test]
name: shifts by two limbs
kernel_name: shifts_u256
arg_in:  1 buffer u256[1] 0xb7e15162_8aed2a6a_bf715880_9cf4f3c7_62e7160f_38b4da56_a784d904_5190cfef
arg_in:  2 buffer u256[1] 64
arg_out: 0 buffer u256[3] \  # shl, shr, sar
    0xbf715880_9cf4f3c7_62e7160f_38b4da56_a784d904_5190cfef_00000000_00000000 \
    0xb7e15162_8aed2a6a_bf715880_9cf4f3c7_62e7160f_38b4da56 \
    0xffffffff_ffffffff_b7e15162_8aed2a6a_bf715880_9cf4f3c7_62e7160f_38b4da56

[test]
name: shifts across limbs
kernel_name: shifts_u256
arg_in:  1 buffer u256[1] 0xb7e15162_8aed2a6a_bf715880_9cf4f3c7_62e7160f_38b4da56_a784d904_5190cfef
arg_in:  2 buffer u256[1] 173
arg_out: 0 buffer u256[3] \  # shl, shr, sar
    0x9b4ad4f0_9b208a32_19fde000_00000000_00000000_00000000_00000000_00000000 \
    0x5bf0a_8b145769_5355fb8a \
    0xffffffff_ffffffff_ffffffff_ffffffff_ffffffff_fffdbf0a_8b145769_5355fb8a

[test]
name: shifts by 255
kernel_name: shifts_u256
arg_in:  1 buffer u256[1] 0xb7e15162_8aed2a6a_bf715880_9cf4f3c7_62e7160f_38b4da56_a784d904_5190cfef
arg_in:  2 buffer u256[1] 255
arg_out: 0 buffer u256[3] \  # shl, shr, sar
    0x80000000_00000000_00000000_00000000_00000000_00000000_00000000_00000000 \
    1 \
    0xffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff

[test]
name: shifts by 256
kernel_name: shifts_u256
arg_in:  1 buffer u256[1] 0xb7e15162_8aed2a6a_bf715880_9cf4f3c7_62e7160f_38b4da56_a784d904_5190cfef
arg_in:  2 buffer u256[1] 256
arg_out: 0 buffer u256[3] \  # shl, shr, sar
    0 \
    0 \
    0xffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff

[test]
name: shifts of a positive value
kernel_name: shifts_u256
arg_in:  1 buffer u256[1] 0x243f6a88_85a308d3_13198a2e_03707344_a4093822_299f31d0_082efa98_ec4e6c89
arg_in:  2 buffer u256[1] 100
arg_out: 0 buffer u256[3] \  # shl, shr, sar
    0x3707344a_40938222_99f31d00_82efa98e_c4e6c890_00000000_00000000_00000000 \
    0x243f6a8_885a308d_313198a2_e0370734_4a409382 \
    0x243f6a8_885a308d_313198a2_e0370734_4a409382

[test]
name: shifts count with only its second limb set
kernel_name: shifts_u256
arg_in:  1 buffer u256[1] 0xb7e15162_8aed2a6a_bf715880_9cf4f3c7_62e7160f_38b4da56_a784d904_5190cfef
arg_in:  2 buffer u256[1] 0x1_00000000
arg_out: 0 buffer u256[3] \  # shl, shr, sar
    0 \
    0 \
    0xffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff

# Reading only the low limbs of the count gives 1: alloy-rs/ruint#476.
[test]
name: shifts count of 2^64
kernel_name: shifts_u256
arg_in:  1 buffer u256[1] 1
arg_in:  2 buffer u256[1] 0x1_00000000_00000000
arg_out: 0 buffer u256[3] 0 0 0  # shl, shr, sar

[test]
name: shifts count with its top bit set
kernel_name: shifts_u256
arg_in:  1 buffer u256[1] 0xb7e15162_8aed2a6a_bf715880_9cf4f3c7_62e7160f_38b4da56_a784d904_5190cfef
arg_in:  2 buffer u256[1] 0x80000000_00000000_00000000_00000000_00000000_00000000_00000000_00000001
arg_out: 0 buffer u256[3] \  # shl, shr, sar
    0 \
    0 \
    0xffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff

[test]
name: counts zero and one
kernel_name: counts_u256
global_size: 2 0 0
arg_in:  2 buffer u256[2] 0 1
arg_out: 0 buffer uint[2] 256 255  # clz
arg_out: 1 buffer uint[2] 0 1  # popcount

[test]
name: counts all ones
kernel_name: counts_u256
arg_in:  2 buffer u256[1] 0xffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff
arg_out: 0 buffer uint[1] 0  # clz
arg_out: 1 buffer uint[1] 256  # popcount

[test]
name: counts either side of a limb boundary
kernel_name: counts_u256
global_size: 2 0 0
arg_in:  2 buffer u256[2] 0xffffffff_ffffffff_ffffffff 0x1_00000000_00000000_00000000
arg_out: 0 buffer uint[2] 160 159  # clz
arg_out: 1 buffer uint[2] 96 1  # popcount

[test]
name: counts full-width value
kernel_name: counts_u256
arg_in:  2 buffer u256[1] 0x243f6a88_85a308d3_13198a2e_03707344_a4093822_299f31d0_082efa98_ec4e6c89
arg_out: 0 buffer uint[1] 2  # clz
arg_out: 1 buffer uint[1] 107  # popcount

[test]
name: compare zeros
kernel_name: compare_u256
arg_in:  1 buffer u256[1] 0
arg_in:  2 buffer u256[1] 0
arg_out: 0 buffer int[4] 0 0 1 1  # cmp, scmp, eq, is_zero(a)

[test]
name: compare equal values
kernel_name: compare_u256
arg_in:  1 buffer u256[1] 0x243f6a88_85a308d3_13198a2e_03707344_a4093822_299f31d0_082efa98_ec4e6c89
arg_in:  2 buffer u256[1] 0x243f6a88_85a308d3_13198a2e_03707344_a4093822_299f31d0_082efa98_ec4e6c89
arg_out: 0 buffer int[4] 0 0 1 0  # cmp, scmp, eq, is_zero(a)

[test]
name: compare only the lowest limb differs
kernel_name: compare_u256
arg_in:  1 buffer u256[1] 0x243f6a88_85a308d3_13198a2e_03707344_a4093822_299f31d0_082efa98_ec4e6c89
arg_in:  2 buffer u256[1] 0x243f6a88_85a308d3_13198a2e_03707344_a4093822_299f31d0_082efa98_ec4e6c8a
arg_out: 0 buffer int[4] -1 -1 0 0  # cmp, scmp, eq, is_zero(a)

[test]
name: compare the top limb outweighs the rest
kernel_name: compare_u256
arg_in:  1 buffer u256[1] 0x1_00000000_00000000_00000000_00000000_00000000_00000000_00000000
arg_in:  2 buffer u256[1] 0xffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff
arg_out: 0 buffer int[4] 1 1 0 0  # cmp, scmp, eq, is_zero(a)

[test]
name: compare signed and unsigned orders disagree
kernel_name: compare_u256
arg_in:  1 buffer u256[1] 0x80000000_00000000_00000000_00000000_00000000_00000000_00000000_00000000
arg_in:  2 buffer u256[1] 0x7fffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff
arg_out: 0 buffer int[4] 1 -1 0 0  # cmp, scmp, eq, is_zero(a)

[test]
name: compare two negative values
kernel_name: compare_u256
arg_in:  1 buffer u256[1] 0xffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_fffffffe
arg_in:  2 buffer u256[1] 0xffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff
arg_out: 0 buffer int[4] -1 -1 0 0  # cmp, scmp, eq, is_zero(a)

## Modular arithmetic, for any operands and any modulus

[test]
name: addmod sum below and at the modulus
kernel_name: addmod_u256
global_size: 2 0 0
arg_in:  1 buffer u256[2] 2 3
arg_in:  2 buffer u256[2] 3 4
arg_in:  3 buffer u256[2] 7 7
arg_out: 0 buffer u256[2] 5 0

[test]
name: addmod sum passes 2^256
kernel_name: addmod_u256
arg_in:  1 buffer u256[1] 0xffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_fffffffe_fffffc2e
arg_in:  2 buffer u256[1] 0xffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_fffffffe_fffffc2e
arg_in:  3 buffer u256[1] 0xffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_fffffffe_fffffc2f
arg_out: 0 buffer u256[1] 0xffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_fffffffe_fffffc2d

[test]
name: addmod operands above the modulus
kernel_name: addmod_u256
arg_in:  1 buffer u256[1] 0x243f6a88_85a308d3_13198a2e_03707344_a4093822_299f31d0_082efa98_ec4e6c89
arg_in:  2 buffer u256[1] 0xb7e15162_8aed2a6a_bf715880_9cf4f3c7_62e7160f_38b4da56_a784d904_5190cfef
arg_in:  3 buffer u256[1] 1000
arg_out: 0 buffer u256[1] 456

[test]
name: addmod sum is 2^256 or more above the modulus
kernel_name: addmod_u256
arg_in:  1 buffer u256[1] 0xffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff
arg_in:  2 buffer u256[1] 0xffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff
arg_in:  3 buffer u256[1] 7
arg_out: 0 buffer u256[1] 2

[test]
name: addmod zero modulus
kernel_name: addmod_u256
arg_in:  1 buffer u256[1] 5
arg_in:  2 buffer u256[1] 7
arg_in:  3 buffer u256[1] 0
arg_out: 0 buffer u256[1] 0

[test]
name: submod no borrow
kernel_name: submod_u256
arg_in:  1 buffer u256[1] 5
arg_in:  2 buffer u256[1] 3
arg_in:  3 buffer u256[1] 7
arg_out: 0 buffer u256[1] 2

[test]
name: submod result is never negative
kernel_name: submod_u256
arg_in:  1 buffer u256[1] 0
arg_in:  2 buffer u256[1] 1
arg_in:  3 buffer u256[1] 0xffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_fffffffe_fffffc2f
arg_out: 0 buffer u256[1] 0xffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_fffffffe_fffffc2e

[test]
name: submod operands above the modulus
kernel_name: submod_u256
arg_in:  1 buffer u256[1] 0x243f6a88_85a308d3_13198a2e_03707344_a4093822_299f31d0_082efa98_ec4e6c89
arg_in:  2 buffer u256[1] 0xb7e15162_8aed2a6a_bf715880_9cf4f3c7_62e7160f_38b4da56_a784d904_5190cfef
arg_in:  3 buffer u256[1] 1000
arg_out: 0 buffer u256[1] 298

[test]
name: submod negative multiple of the modulus
kernel_name: submod_u256
arg_in:  1 buffer u256[1] 1
arg_in:  2 buffer u256[1] 15
arg_in:  3 buffer u256[1] 7
arg_out: 0 buffer u256[1] 0

[test]
name: submod zero modulus
kernel_name: submod_u256
arg_in:  1 buffer u256[1] 5
arg_in:  2 buffer u256[1] 7
arg_in:  3 buffer u256[1] 0
arg_out: 0 buffer u256[1] 0

[test]
name: mulmod full-width values
kernel_name: mulmod_u256
arg_in:  1 buffer u256[1] 0x243f6a88_85a308d3_13198a2e_03707344_a4093822_299f31d0_082efa98_ec4e6c89
arg_in:  2 buffer u256[1] 0xb7e15162_8aed2a6a_bf715880_9cf4f3c7_62e7160f_38b4da56_a784d904_5190cfef
arg_in:  3 buffer u256[1] 0xffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_fffffffe_fffffc2f
arg_out: 0 buffer u256[1] 0x5d12ea7d_c711e849_9b1c4ef1_7c1364e5_4ae62b52_ec80896a_47fb272d_76d45977

# The last step of a reduction lost a carry: decred/dcrd#3708.
[test]
name: mulmod tiny residue
kernel_name: mulmod_u256
arg_in:  1 buffer u256[1] 0xffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_fffffffe_fffefc2e
arg_in:  2 buffer u256[1] 0xffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_fffffffe_fffefc2e
arg_in:  3 buffer u256[1] 0xffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_fffffffe_fffffc2f
arg_out: 0 buffer u256[1] 0x1_00020001

[test]
name: mulmod residue just under the modulus
kernel_name: mulmod_u256
arg_in:  1 buffer u256[1] 0x243f6a88_85a308d3_13198a2e_03707344_a4093822_299f31d0_082efa98_ec4e6c89
arg_in:  2 buffer u256[1] 0xbb6b9380_a122b94e_176be42b_597ac507_aad12ee8_c9fea650_48bbce00_bc3085d3
arg_in:  3 buffer u256[1] 0xffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_fffffffe_fffffc2f
arg_out: 0 buffer u256[1] 0xffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_fffffffe_fffffc2e

[test]
name: mulmod even modulus
kernel_name: mulmod_u256
arg_in:  1 buffer u256[1] 0x243f6a88_85a308d3_13198a2e_03707344_a4093822_299f31d0_082efa98_ec4e6c89
arg_in:  2 buffer u256[1] 0xb7e15162_8aed2a6a_bf715880_9cf4f3c7_62e7160f_38b4da56_a784d904_5190cfef
arg_in:  3 buffer u256[1] 0x172_ebad6ddc_73c86d67_c5faa71c_245689c1_07950240_00000000_00000000
arg_out: 0 buffer u256[1] 0x82_cf689c0b_582b56c3_115c2e82_2f0c8906_15bfae82_7a252b70_6d0a1ae7

[test]
name: mulmod operands far above the modulus
kernel_name: mulmod_u256
arg_in:  1 buffer u256[1] 0xffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff
arg_in:  2 buffer u256[1] 0xffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff
arg_in:  3 buffer u256[1] 1000
arg_out: 0 buffer u256[1] 225

[test]
name: mulmod modulus of one
kernel_name: mulmod_u256
arg_in:  1 buffer u256[1] 0x243f6a88_85a308d3_13198a2e_03707344_a4093822_299f31d0_082efa98_ec4e6c89
arg_in:  2 buffer u256[1] 0xb7e15162_8aed2a6a_bf715880_9cf4f3c7_62e7160f_38b4da56_a784d904_5190cfef
arg_in:  3 buffer u256[1] 1
arg_out: 0 buffer u256[1] 0

# kkrt-labs/kakarot#694
[test]
name: mulmod zero modulus
kernel_name: mulmod_u256
arg_in:  1 buffer u256[1] 5
arg_in:  2 buffer u256[1] 7
arg_in:  3 buffer u256[1] 0
arg_out: 0 buffer u256[1] 0

[test]
name: powmod Fermat's little theorem
kernel_name: powmod_u256
arg_in:  1 buffer u256[1] 0x243f6a88_85a308d3_13198a2e_03707344_a4093822_299f31d0_082efa98_ec4e6c89
arg_in:  2 buffer u256[1] 0xffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_fffffffe_fffffc2e
arg_in:  3 buffer u256[1] 0xffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_fffffffe_fffffc2f
arg_out: 0 buffer u256[1] 1

[test]
name: powmod base above the modulus
kernel_name: powmod_u256
arg_in:  1 buffer u256[1] 0xffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff
arg_in:  2 buffer u256[1] 65537
arg_in:  3 buffer u256[1] 0x30644e72_e131a029_b85045b6_8181585d_97816a91_6871ca8d_3c208c16_d87cfd47
arg_out: 0 buffer u256[1] 0x2b6bd535_328e0447_71010084_743699c4_c7d8fd7f_515ea412_a8952c4c_945b9fed

[test]
name: powmod zero exponent
kernel_name: powmod_u256
global_size: 2 0 0
arg_in:  1 buffer u256[2] 0 5
arg_in:  2 buffer u256[2] 0 0
arg_in:  3 buffer u256[2] 7 8
arg_out: 0 buffer u256[2] 1 1

[test]
name: powmod modulus of one
kernel_name: powmod_u256
arg_in:  1 buffer u256[1] 5
arg_in:  2 buffer u256[1] 0
arg_in:  3 buffer u256[1] 1
arg_out: 0 buffer u256[1] 0

[test]
name: powmod zero modulus
kernel_name: powmod_u256
global_size: 2 0 0
arg_in:  1 buffer u256[2] 5 5
arg_in:  2 buffer u256[2] 3 0
arg_in:  3 buffer u256[2] 0 0
arg_out: 0 buffer u256[2] 0 0

[test]
name: powmod even modulus
kernel_name: powmod_u256
arg_in:  1 buffer u256[1] 0x243f6a88_85a308d3_13198a2e_03707344_a4093822_299f31d0_082efa98_ec4e6c89
arg_in:  2 buffer u256[1] 0x1_00000000_00000001
arg_in:  3 buffer u256[1] 0x172_ebad6ddc_73c86d67_c5faa71c_245689c1_07950240_00000000_00000000
arg_out: 0 buffer u256[1] 0x109_9305552c_99e4a774_78b666d5_6c31f94b_e42ac3b8_082efa98_ec4e6c89

[test]
name: powmod exponent of all ones
kernel_name: powmod_u256
arg_in:  1 buffer u256[1] 3
arg_in:  2 buffer u256[1] 0xffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff
arg_in:  3 buffer u256[1] 0xffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_fffffffd
arg_out: 0 buffer u256[1] 0x87dec9ca_e65b9885_876f8fe9_70c5715a_cde99763_1a456e5c_3e9f543e_24126281

[test]
name: powmod eight operands of every length
kernel_name: powmod_u256
global_size: 8 0 0
arg_in:  1 buffer u256[8] \
    0x98b8da9f \
    0x780b25d9_b02d3504 \
    0x93090287_a6ea2981_172a4012 \
    0x3ebebe3e_179030da_98910052_cebcc1ba \
    0x805db06a_19d6d73b_2778507c_dbeef77a_dcd69029 \
    0x8ba56d34_24452ecf_34ecf2ed_e4cd6075_20552f5f_4b2220a4 \
    0xae9c8563_107d72d5_c71c5cf1_40a980bd_3f4ed95a_aaf38c2f_dcb284f8 \
    0x42553a33_237475e1_20087497_97f2a702_23669676_947f8143_5add92d1_b11379a2
arg_in:  2 buffer u256[8] 1311 2710 2635 901 3185 3729 3946 4027
arg_in:  3 buffer u256[8] \
    0xc96fa759 \
    0x99f86c8d_f845aed9 \
    0x94d4954e_5c47577b_3f12d68f \
    0xd1158de5_2fd2f792_53c617eb_0a826695 \
    0xbaaad651_1227932f_de182747_8d1bc13a_449fd49b \
    0xa649c1b0_c6b5a1c6_2df810b9_2c599859_aa4da822_f3009a5c \
    0xe83b3ab1_ac153076_cdc98666_9f9f80d0_e730cb28_d22f02f3_50e9e079 \
    0xf40c1a65_89be4b4b_d9ee50e2_707c70b4_8a97b9d8_400e67ed_8c9cf440_6e1fb6ad
arg_out: 0 buffer u256[8] \
    0x222c0b85 \
    0x7008181f_1b63bd55 \
    0x4331d1d_9c238029_559f620f \
    0x9dcad0ec_97c09a3d_49f3d5e1_c618b119 \
    0x6620a4aa_78d0639b_af890a95_9a8c627f_7bae1a17 \
    0x41aea5b5_010f752a_b8f31707_b56242a5_83bd0a8f_e6201f64 \
    0x98d09457_e465f9a5_6d8e4e1f_e11bd3d6_6399643e_11bf24fd_d395573d \
    0xb628eeea_f57dc350_d9adccd8_b3881474_cb08688d_e86cb4aa_f126ed35_c14593d0

[test]
name: invmod small values
kernel_name: invmod_u256
global_size: 3 0 0
arg_in:  1 buffer u256[3] 3 1 6
arg_in:  2 buffer u256[3] 7 7 7
arg_out: 0 buffer u256[3] 5 1 6

[test]
name: invmod modulo p
kernel_name: invmod_u256
arg_in:  1 buffer u256[1] 0x243f6a88_85a308d3_13198a2e_03707344_a4093822_299f31d0_082efa98_ec4e6c89
arg_in:  2 buffer u256[1] 0xffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_fffffffe_fffffc2f
arg_out: 0 buffer u256[1] 0x44946c7f_5edd46b1_e8941bd4_a6853af8_552ed117_360159af_b74431fe_43cf765c

[test]
name: invmod operand above the modulus
kernel_name: invmod_u256
arg_in:  1 buffer u256[1] 0xffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff
arg_in:  2 buffer u256[1] 0x30644e72_e131a029_b85045b6_8181585d_97816a91_6871ca8d_3c208c16_d87cfd47
arg_out: 0 buffer u256[1] 0x3458cbb_5594bcd9_918edb20_c53c7fd0_ac12eb95_45b2bee2_639530f4_b1ea35ec

[test]
name: invmod of zero
kernel_name: invmod_u256
arg_in:  1 buffer u256[1] 0
arg_in:  2 buffer u256[1] 0xffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_fffffffe_fffffc2f
arg_out: 0 buffer u256[1] 0

[test]
name: invmod common odd factor
kernel_name: invmod_u256
global_size: 2 0 0
arg_in:  1 buffer u256[2] 21 21
arg_in:  2 buffer u256[2] 35 36
arg_out: 0 buffer u256[2] 0 0

[test]
name: invmod both even
kernel_name: invmod_u256
arg_in:  1 buffer u256[1] 6
arg_in:  2 buffer u256[1] 10
arg_out: 0 buffer u256[1] 0

[test]
name: invmod even modulus
kernel_name: invmod_u256
arg_in:  1 buffer u256[1] 0x243f6a88_85a308d3_13198a2e_03707344_a4093822_299f31d0_082efa98_ec4e6c89
arg_in:  2 buffer u256[1] 0x80000000_00000000_00000000_00000000_00000000_00000000_00000000_00000000
arg_out: 0 buffer u256[1] 0x43110053_df297004_c9e88003_2990a0f1_225f93ef_f1a62dbd_08b172a2_783cc9b9

[test]
name: invmod of one with an even modulus
kernel_name: invmod_u256
arg_in:  1 buffer u256[1] 1
arg_in:  2 buffer u256[1] 10
arg_out: 0 buffer u256[1] 1

[test]
name: invmod modulus of zero or one
kernel_name: invmod_u256
global_size: 3 0 0
arg_in:  1 buffer u256[3] 1 5 5
arg_in:  2 buffer u256[3] 0 0 1
arg_out: 0 buffer u256[3] 0 0 0

[test]
name: gcd with zero
kernel_name: gcd_u256
global_size: 3 0 0
arg_in:  1 buffer u256[3] 0 12 0
arg_in:  2 buffer u256[3] 0 0 12
arg_out: 0 buffer u256[3] 0 12 12

[test]
name: gcd common power of two
kernel_name: gcd_u256
arg_in:  1 buffer u256[1] 0x300_00000000_00000000_00000000_00000000_00000000_00000000
arg_in:  2 buffer u256[1] 0x48_00000000_00000000_00000000_00000000
arg_out: 0 buffer u256[1] 0x18_00000000_00000000_00000000_00000000

[test]
name: gcd large common factor
kernel_name: gcd_u256
arg_in:  1 buffer u256[1] 0x121fb544_42d18469_898cc517_01b839a1_dbc09577_7a5cf72c_ece675d1_fc8f8cbc
arg_in:  2 buffer u256[1] 0x121_fb54442d_18469898_cc51701b_5f5ab577_7a5cf72c_ece675d1_fc8f8cbc
arg_out: 0 buffer u256[1] 0x243f6a88_85a308d3_13198a2e_03707344

[test]
name: gcd equal operands
kernel_name: gcd_u256
arg_in:  1 buffer u256[1] 0xffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff
arg_in:  2 buffer u256[1] 0xffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff
arg_out: 0 buffer u256[1] 0xffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff

[test]
name: gcd neighbouring Fibonacci numbers
kernel_name: gcd_u256
arg_in:  1 buffer u256[1] 0xd12bf5c7_f45a49f5_4fdf4e79_a339eb28_e1cc7390_52cbfa4b_cc70eb22_d7c28187
arg_in:  2 buffer u256[1] 0x81467598_8eb70410_05ee9f43_55a59a00_629b7c01_23408b65_d25f59ec_1a328e62
arg_out: 0 buffer u256[1] 1

[test]
name: isqrt small values
kernel_name: isqrt_u256
global_size: 5 0 0
arg_in:  1 buffer u256[5] 0 1 3 4 99
arg_out: 0 buffer u256[5] 0 1 1 2 9

[test]
name: isqrt exact square
kernel_name: isqrt_u256
arg_in:  1 buffer u256[1] 0x521e5ac_011cf832_fb8d9083_f41ef8d4_7ebb7657_3f3f4325_14029088_a7662a10
arg_out: 0 buffer u256[1] 0x243f6a88_85a308d3_13198a2e_03707344

[test]
name: isqrt one below a square
kernel_name: isqrt_u256
arg_in:  1 buffer u256[1] 0x521e5ac_011cf832_fb8d9083_f41ef8d4_7ebb7657_3f3f4325_14029088_a7662a0f
arg_out: 0 buffer u256[1] 0x243f6a88_85a308d3_13198a2e_03707343

[test]
name: isqrt all ones takes the first step to 2^128
kernel_name: isqrt_u256
arg_in:  1 buffer u256[1] 0xffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff
arg_out: 0 buffer u256[1] 0xffffffff_ffffffff_ffffffff_ffffffff

[test]
name: isqrt odd number of bits
kernel_name: isqrt_u256
arg_in:  1 buffer u256[1] 0x40000000_00000000_00000000_00000000_00000000_00000000_00000000_00000000
arg_out: 0 buffer u256[1] 0x80000000_00000000_00000000_00000000

[test]
name: addmod carry needs division
kernel_name: addmod_u256
arg_in:  1 buffer u256[1] 0x18000000_3fffffff
arg_in:  2 buffer u256[1] 0xffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_fe000000_0000007f
arg_in:  3 buffer u256[1] 0x1_fffffffe
arg_out: 0 buffer u256[1] 0x1_5600007e

[test]
name: addmod carry cancelled by m
kernel_name: addmod_u256
arg_in:  1 buffer u256[1] 0xffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_fffffffe
arg_in:  2 buffer u256[1] 510
arg_in:  3 buffer u256[1] 0xfffffff8_00000000_00000000_00000000_00000000_00000000_00000000_00008001
arg_out: 0 buffer u256[1] 0x7_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffff81fb

[test]
name: addmod sum at least 2m
kernel_name: addmod_u256
arg_in:  1 buffer u256[1] 0
arg_in:  2 buffer u256[1] 1023
arg_in:  3 buffer u256[1] 1
arg_out: 0 buffer u256[1] 0

[test]
name: submod negative beyond m
kernel_name: submod_u256
arg_in:  1 buffer u256[1] 0
arg_in:  2 buffer u256[1] 0x80000000_00000000
arg_in:  3 buffer u256[1] 62
arg_out: 0 buffer u256[1] 54

[test]
name: gcd ends negative
kernel_name: gcd_u256
arg_in:  1 buffer u256[1] 0xfffffffe_00000000_80000001
arg_in:  2 buffer u256[1] 0xffffffff_fffffffc_80000002_00000002
arg_out: 0 buffer u256[1] 0xfffffffe_00000000_80000001

[test]
name: gcd common twos and first even
kernel_name: gcd_u256
arg_in:  1 buffer u256[1] 0xffffff_ffffffff_f0000000_00000000
arg_in:  2 buffer u256[1] 0x10000_000fffff_ffffffff_fec00000_00000000
arg_out: 0 buffer u256[1] 0xfffff_ffc00000_00000000

[test]
name: invmod inverse needs two additions
kernel_name: invmod_u256
arg_in:  1 buffer u256[1] 0x1fff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff
arg_in:  2 buffer u256[1] 0xffffffff_ffffffff_ffffffff_ffffffff
arg_out: 0 buffer u256[1] 0x80_00002000_00100000_04000001

[test]
name: invmod inverse below minus 2^256
kernel_name: invmod_u256
arg_in:  1 buffer u256[1] 0xffff0000_0007ffff_fff7ffff_ffc00000_00000000_09ffffff_f0000000_bfffffff
arg_in:  2 buffer u256[1] 0x10000_00010000
arg_out: 0 buffer u256[1] 0x400c_cf4effff

[test]
name: invmod inverse needs no addition
kernel_name: invmod_u256
arg_in:  1 buffer u256[1] 1
arg_in:  2 buffer u256[1] 0x8000000_00000000_00000000_00000001
arg_out: 0 buffer u256[1] 1

[test]
name: invmod no inverse with low limb of gcd one
kernel_name: invmod_u256
arg_in:  1 buffer u256[1] 0x1000000_00000050_00000000_0003ffff_ffffffff_bfffffff_fffff000
arg_in:  2 buffer u256[1] 0x40000_00000001
arg_out: 0 buffer u256[1] 0

[test]
name: invmod even modulus inverse
kernel_name: invmod_u256
arg_in:  1 buffer u256[1] 0x3ffffff_ffffffff_ffffffff_ffffffff
arg_in:  2 buffer u256[1] 0x3_ffffffff_ffffe000_00000000
arg_out: 0 buffer u256[1] 0x1_08210821_0840ffff_ffffffff

[test]
name: invmod even modulus inverse of one
kernel_name: invmod_u256
arg_in:  1 buffer u256[1] 1
arg_in:  2 buffer u256[1] 0x400000_00000000_00000000_00000000
arg_out: 0 buffer u256[1] 1

[test]
name: invmod even modulus no inverse
kernel_name: invmod_u256
arg_in:  1 buffer u256[1] 0x69773_9ece27ed
arg_in:  2 buffer u256[1] 0x3ffff_fc000000
arg_out: 0 buffer u256[1] 0

[test]
name: isqrt root estimate one too large
kernel_name: isqrt_u256
arg_in:  1 buffer u256[1] 0xffffffff_ffffffff_ffffffff_fffffffe_00000000_00000000_00000000_00000000
arg_out: 0 buffer u256[1] 0xffffffff_ffffffff_ffffffff_fffffffe

[test]
name: submod negative multiple of m
kernel_name: submod_u256
arg_in:  1 buffer u256[1] 5
arg_in:  2 buffer u256[1] 0x1_80000000_00000000_00000000_00000008
arg_in:  3 buffer u256[1] 0x80000000_00000000_00000000_00000001
arg_out: 0 buffer u256[1] 0

[test]
name: gcd long run of even steps
kernel_name: gcd_u256
arg_in:  1 buffer u256[1] 0xffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff
arg_in:  2 buffer u256[1] 0x80000000_00000000_00000000_00000000_00000000_00000000_00000000_00000000
arg_out: 0 buffer u256[1] 1

## Montgomery arithmetic, with R = 2^256 and an odd modulus

[test]
name: montmul modulus with spare bits
kernel_name: montmul_u256
arg_in:  1 buffer u256[1] 0x243f6a88_85a308d3_13198a2e_03707344_a4093822_299f31d0_082efa98_ec4e6c89
arg_in:  2 buffer u256[1] 0x26b46609_e75849ed_9680875d_1870eaae_9c62d65a_ff5f7aae_f32334bf_c819d81a
arg_in:  3 buffer u256[1] 0x30644e72_e131a029_b85045b6_8181585d_97816a91_6871ca8d_3c208c16_d87cfd47
arg_out: 0 buffer u256[1] 0x172f2f97_6c7f8789_4b9ea589_5b8f5051_8eeacb94_d2fdca0e_99bb8baa_06eda740

[test]
name: montmul modulus above 2^255
kernel_name: montmul_u256
arg_in:  1 buffer u256[1] 0x243f6a88_85a308d3_13198a2e_03707344_a4093822_299f31d0_082efa98_ec4e6c89
arg_in:  2 buffer u256[1] 0xb7e15162_8aed2a6a_bf715880_9cf4f3c7_62e7160f_38b4da56_a784d904_5190cfef
arg_in:  3 buffer u256[1] 0xffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_fffffffe_fffffc2f
arg_out: 0 buffer u256[1] 0xf1fa0a5_a55ed251_a8313ea6_b72c34b0_6c5e4f97_b6f86951_a27698dd_323e21e8

[test]
name: montmul sum passes 2^256 before the last subtraction
kernel_name: montmul_u256
arg_in:  1 buffer u256[1] 0xffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_fffffffe
arg_in:  2 buffer u256[1] 0xffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_fffffffe
arg_in:  3 buffer u256[1] 0xffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff
arg_out: 0 buffer u256[1] 1

[test]
name: montmul last subtraction without a carry
kernel_name: montmul_u256
arg_in:  1 buffer u256[1] 0x17d93834_c812fed7_cbc0981c_459f0390_76e099f9_44d50172_62279051_013bc6ba
arg_in:  2 buffer u256[1] 0x1d318893_6372099a_5627922c_c4c5475d_7b3e5daa_da2d6582_bfd64e7f_a2c63133
arg_in:  3 buffer u256[1] 0x30644e72_e131a029_b85045b6_8181585d_97816a91_6871ca8d_3c208c16_d87cfd47
arg_out: 0 buffer u256[1] 0x221eeff_3c0784d4_dd7db75d_e60b5b33_6f3f61b3_6b435c86_64a6da97_7d9a0012

[test]
name: montmul result equals the modulus before reduction
kernel_name: montmul_u256
arg_in:  1 buffer u256[1] 3
arg_in:  2 buffer u256[1] 5
arg_in:  3 buffer u256[1] 15
arg_out: 0 buffer u256[1] 0

[test]
name: montmul zero operand
kernel_name: montmul_u256
arg_in:  1 buffer u256[1] 0
arg_in:  2 buffer u256[1] 0x243f6a88_85a308d3_13198a2e_03707344_a4093822_299f31d0_082efa98_ec4e6c89
arg_in:  3 buffer u256[1] 0xffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_fffffffe_fffffc2f
arg_out: 0 buffer u256[1] 0

[test]
name: montmul modulus of one
kernel_name: montmul_u256
arg_in:  1 buffer u256[1] 0
arg_in:  2 buffer u256[1] 0
arg_in:  3 buffer u256[1] 1
arg_out: 0 buffer u256[1] 0

[test]
name: montmul eight operands of every length
kernel_name: montmul_u256
global_size: 8 0 0
arg_in:  1 buffer u256[8] \
    0x1dd39048 \
    0x69b48c0e_ff6b0446 \
    0x66e33812_f8b3e021_f3085db8 \
    0xb937a988_a65023ba_662d6088_1954f128 \
    0x1e5fa037_bdba19eb_abf100b0_d5bc9f74_6b6cd23a \
    0x1b17a754_7aac3fa2_da97a917_9b2a1bb0_1dbc77ac_64a11177 \
    0x7c68d11c_dc6da46e_564b7be9_9fa16a0c_c2793ab2_c9e901e1_36f1a8ec \
    0x686032b8_31ffdffe_419def82_2154e354_25f96729_69617062_3f10c021_b4cd8e8e
arg_in:  2 buffer u256[8] \
    0x7bd55800 \
    0x498afb13_8387a1e7 \
    0x17647fa2_6cd4d5b3_b7579183 \
    0x16d35266_00c458b4_d598c859_2ffbbd51 \
    0x2dd5ad98_475c61b1_af3ef55c_43ecf2b9_fec08e90 \
    0x3381d8ef_b3cfb710_e7c7999c_9d173f5b_62e8c79c_262d9d55 \
    0x58cd091b_a843a823_bab24193_fd2cf1a3_c1fd9e00_02311cea_1a54fec6 \
    0x7aeae92e_47a066e3_452959cf_69eeec3b_f2242639_261b5841_8265c978_9be629db
arg_in:  3 buffer u256[8] \
    0xcdb4255d \
    0xa08ad9ff_db9e49bf \
    0xfdcada54_d4620a8b_b728b7f9 \
    0xf3c151a4_c652fc97_7ad35305_27dccbb1 \
    0xadd763fa_8d86850e_bc098fd8_1a6956d4_ed10e6b9 \
    0xe7b33734_7f7a6583_820062ec_ae94e386_4b53d283_7281c9e5 \
    0xe9bd00a8_8b77bab0_cf696e8f_e51f0eba_a237b196_7e12f154_de724287 \
    0xc534d94e_4649dea5_820d311a_3a82eb36_19cb517b_d7a6965b_e7792a6f_c285df1b
arg_out: 0 buffer u256[8] \
    0x43467ab4 \
    0x78d8d28d_476d2772 \
    0x1a84aec8_95ac35e7_c9b8121f \
    0x2a04bd52_cace84aa_f4d8dd3a_9afd6d19 \
    0x462d8984_38f7e877_07a81f39_32201324_0fc9fbe7 \
    0x876dbea5_9dac6092_0fb20342_5f55b2a5_07afc773_45b7bdb8 \
    0x1100c2c7_0f260092_3bb35032_de7470a4_6ec9b058_a96b2b94_443e459d \
    0x5a512090_0aa9d360_ed6cb007_ad111ca3_946dcc4d_2582795e_500891f4_2a2c83c5

[test]
name: montsqr modulus with spare bits
kernel_name: montsqr_u256
arg_in:  1 buffer u256[1] 0x243f6a88_85a308d3_13198a2e_03707344_a4093822_299f31d0_082efa98_ec4e6c89
arg_in:  2 buffer u256[1] 0x30644e72_e131a029_b85045b6_8181585d_97816a91_6871ca8d_3c208c16_d87cfd47
arg_out: 0 buffer u256[1] 0x1794ad50_68a888d5_2dd5b01e_508a1eff_790da75d_2b5a5def_ad495417_4c54f32e

[test]
name: montsqr largest operand
kernel_name: montsqr_u256
arg_in:  1 buffer u256[1] 0xffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_fffffffe_fffffc2e
arg_in:  2 buffer u256[1] 0xffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_fffffffe_fffffc2f
arg_out: 0 buffer u256[1] 0xc9bd1905_15538399_9c46c2c2_95f2b761_bcb223fe_dc24a059_d838091d_0868192a

[test]
name: montsqr modulus of all ones
kernel_name: montsqr_u256
arg_in:  1 buffer u256[1] 0xffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_fffffffe
arg_in:  2 buffer u256[1] 0xffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff
arg_out: 0 buffer u256[1] 1

[test]
name: montsqr eight operands of every length
kernel_name: montsqr_u256
global_size: 8 0 0
arg_in:  1 buffer u256[8] \
    0x2d18be2f \
    0x2293c61e_b0aae07c \
    0xa2a0929b_16890d91_399b6c99 \
    0x53e0472c_6c198787_4ed01edf_e2608a62 \
    0x1f24df03_05eb8165_61184461_84b7d15b_b80100ca \
    0x8795a220_44f34f87_3fbb550a_512838d7_4ccbe4bf_1a6bf371 \
    0x1cb9eea1_f2dc18c6_f57dd6ab_52634c8a_e3608ec6_83e6a37a_0209da6c \
    0xdcef328_221468e5_8c93547a_4d7be03f_a1fa8df8_382a1bd2_e5f84260_4d149354
arg_in:  2 buffer u256[8] \
    0xd6a10d9b \
    0x8102a241_0ee3b911 \
    0xc1a7fb5f_b2c6fbd0_23deb6a9 \
    0xa8ef8120_914c95d1_80c5b52f_330c29c1 \
    0x99e43e94_44e20d0d_57508c39_dc791848_fc286e97 \
    0xffaff116_b994f614_178185b8_13cedb3b_58d51a05_0a807a91 \
    0xc60cd339_542da6d0_adfd295b_18074ae5_3df7b5a2_b0f92f03_a36cbfa7 \
    0xe4ce2877_ef13e695_8927b27d_6b314e0b_907f2360_79bffa46_87198e7a_b9b22163
arg_out: 0 buffer u256[8] \
    0xd52b554 \
    0x11a8b4ca_6e5066d2 \
    0x11fd434d_cf90f2b6_52c9b67b \
    0x6209385f_32104536_07317d8b_5d4b0f06 \
    0x96699886_cdee0465_54d8bab6_a8830d73_77cc7d18 \
    0xd5c607f8_2bfc8562_ac4f20a5_bfa7fc3f_3e61669c_eae2139c \
    0xc3a3253b_f789abcf_75542775_a977cbec_8170f61a_9e6fbf04_e40110e5 \
    0x65d342c0_e685dd80_b85004d2_e99d36cc_275aec96_ade7aa32_ad5bb86a_af49f600

[test]
name: context modulo p
kernel_name: context_u256
arg_in:  1 buffer u256[1] 0x243f6a88_85a308d3_13198a2e_03707344_a4093822_299f31d0_082efa98_ec4e6c89
arg_in:  2 buffer u256[1] 65537
arg_in:  3 buffer u256[1] 0xffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_fffffffe_fffffc2f
arg_out: 0 buffer u256[5] \  # a R, a / R, a b, a^2, a^b
    0xdba89bd9_164e37b9_e7e8ccdf_c4312118_30ce6c30_e0bc1588_4bd839c3_2d53d68b \
    0x39c1e172_b75203ba_e5a2cc8c_b0cae53f_4d1b8caf_5de54edc_d17d3914_4f8640ea \
    0x8ec7f02b_8e761bec_9d478d9e_76b5174d_dc2b61c1_5b6f39ff_02c80b26_5961c0f8 \
    0xf58f8ee9_d5387ab5_2cc0ba89_58ccc905_d10d9dc2_339afe61_f2793ecd_2887f52f \
    0x38fd884c_c7d17a39_5ac603ca_dfb50004_c7d7e65c_111a9145_29070970_0ce7abb1

[test]
name: context operand above the modulus
kernel_name: context_u256
arg_in:  1 buffer u256[1] 0xffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff
arg_in:  2 buffer u256[1] 3
arg_in:  3 buffer u256[1] 0x30644e72_e131a029_b85045b6_8181585d_97816a91_6871ca8d_3c208c16_d87cfd47
arg_out: 0 buffer u256[5] \  # a R, a / R, a b, a^2, a^b
    0x29327623_11e1f619_998cc146_13499228_42ef987a_46efc14b_5bf044e4_6678ea33 \
    0x1fd3901_874bd9ef_e8ec5be6_ca3cc583_ac61480c_65f8dc94_4e9c03cc_d7320311 \
    0x2a1f6744_ce179d8e_334bea4e_696bd284_1f6ac17a_e15521b9_7a17caa9_50ad28d4 \
    0x1b27fe61_77da16ea_331e1dd6_9ad04bfc_3876ad51_5128b60d_88930156_a0e9dc97 \
    0x62ea90c_ba16834b_937952a6_d400053d_c9261c9a_a33c8eef_163db730_57a46cd3

[test]
name: context tiny modulus
kernel_name: context_u256
arg_in:  1 buffer u256[1] 5
arg_in:  2 buffer u256[1] 0
arg_in:  3 buffer u256[1] 3
arg_out: 0 buffer u256[5] 2 2 0 1 1  # a R, a / R, a b, a^2, a^b

[test]
name: context modulus of one
kernel_name: context_u256
arg_in:  1 buffer u256[1] 5
arg_in:  2 buffer u256[1] 7
arg_in:  3 buffer u256[1] 1
arg_out: 0 buffer u256[5] 0 0 0 0 0  # a R, a / R, a b, a^2, a^b

[test]
name: montmul final subtraction after carry
kernel_name: montmul_u256
arg_in:  1 buffer u256[1] 0xefffffff_ffffffff_ffffffff_ffffffff_ffffe000_00000000_00000000_00000000
arg_in:  2 buffer u256[1] 0x1ffff_ffffffff_ffffffff_ffffffff_ff800000_00000000_00000000
arg_in:  3 buffer u256[1] 0xffffffff_ffffffff_ffffffff_ffffffff_ffffe000_00000000_00000000_00000001
arg_out: 0 buffer u256[1] 0x1dfef_ffffffff_ffffffff_ffffffff_ff87ffff_c0020000_00000000

[test]
name: montmul final subtraction without carry
kernel_name: montmul_u256
arg_in:  1 buffer u256[1] 0x3ffffff_ffffe000_00000000_0007ffff_ffffffff
arg_in:  2 buffer u256[1] 0x3f80000_00000000_00000000_0007ffff_ffffffff
arg_in:  3 buffer u256[1] 0x4000000_00000000_00000000_0007ffff_ffffffff
arg_out: 0 buffer u256[1] 1

[test]
name: montmul final subtraction leaves zero
kernel_name: montmul_u256
arg_in:  1 buffer u256[1] 0x3_00000000_00000000
arg_in:  2 buffer u256[1] 0x55555555_55555555_55555555_55555555_55555555_55555555_55555555_55555555
arg_in:  3 buffer u256[1] 0xffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff
arg_out: 0 buffer u256[1] 0

[test]
name: montmul final subtraction just not needed
kernel_name: montmul_u256
arg_in:  1 buffer u256[1] 0xffff_fffffffd_c0000000_010007fb
arg_in:  2 buffer u256[1] 0x40000000
arg_in:  3 buffer u256[1] 0xffff_ffffffff_c0000000_000007ff
arg_out: 0 buffer u256[1] 0xffff_ffffffff_c0000000_000007fe

## Bytes, one past an aligned address

[test]
name: load counting bytes
kernel_name: load_u256
arg_in:  1 buffer uchar[33] \
    0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31 32
arg_out: 0 buffer u256[2] \  # little-endian, big-endian
    0x201f1e1d_1c1b1a19_18171615_14131211_100f0e0d_0c0b0a09_08070605_04030201 \
    0x1020304_05060708_090a0b0c_0d0e0f10_11121314_15161718_191a1b1c_1d1e1f20

[test]
name: store counting bytes
kernel_name: store_u256
arg_in:  2 buffer u256[1] 0x201f1e1d_1c1b1a19_18171615_14131211_100f0e0d_0c0b0a09_08070605_04030201
arg_out: 0 buffer uchar[33] \  # little-endian
    0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31 32
arg_out: 1 buffer uchar[33] \  # big-endian
    0 32 31 30 29 28 27 26 25 24 23 22 21 20 19 18 17 16 15 14 13 12 11 10 9 8 7 6 5 4 3 2 1

[test]
name: load bytes with the top bit set
kernel_name: load_u256
arg_in:  1 buffer uchar[33] \
    0 0xb7 0xe1 0x51 0x62 0x8a 0xed 0x2a 0x6a 0xbf 0x71 0x58 0x80 0x9c 0xf4 0xf3 0xc7 0x62 0xe7 \
    0x16 0xf 0x38 0xb4 0xda 0x56 0xa7 0x84 0xd9 0x4 0x51 0x90 0xcf 0xef
arg_out: 0 buffer u256[2] \  # little-endian, big-endian
    0xefcf9051_04d984a7_56dab438_0f16e762_c7f3f49c_805871bf_6a2aed8a_6251e1b7 \
    0xb7e15162_8aed2a6a_bf715880_9cf4f3c7_62e7160f_38b4da56_a784d904_5190cfef

[test]
name: store bytes with the top bit set
kernel_name: store_u256
arg_in:  2 buffer u256[1] 0xefcf9051_04d984a7_56dab438_0f16e762_c7f3f49c_805871bf_6a2aed8a_6251e1b7
arg_out: 0 buffer uchar[33] \  # little-endian
    0 0xb7 0xe1 0x51 0x62 0x8a 0xed 0x2a 0x6a 0xbf 0x71 0x58 0x80 0x9c 0xf4 0xf3 0xc7 0x62 0xe7 \
    0x16 0xf 0x38 0xb4 0xda 0x56 0xa7 0x84 0xd9 0x4 0x51 0x90 0xcf 0xef
arg_out: 1 buffer uchar[33] \  # big-endian
    0 0xef 0xcf 0x90 0x51 0x4 0xd9 0x84 0xa7 0x56 0xda 0xb4 0x38 0xf 0x16 0xe7 0x62 0xc7 0xf3 \
    0xf4 0x9c 0x80 0x58 0x71 0xbf 0x6a 0x2a 0xed 0x8a 0x62 0x51 0xe1 0xb7

[test]
name: bytes reversed through constant private and local memory
kernel_name: reverse_bytes_u256
arg_in:  1 buffer uchar[32] \
    1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31 32
arg_out: 0 buffer u256[1] 0x1020304_05060708_090a0b0c_0d0e0f10_11121314_15161718_191a1b1c_1d1e1f20

[test]
name: from ulong and uint
kernel_name: widen_u256
arg_in:  1 ulong 0xfedcba9876543210
arg_out: 0 buffer u256[2] 0xfedcba98_76543210 0x76543210

## Results that overwrite an operand, and loops. Inline PTX whose outputs lack the early-clobber
## mark is right in a single call, and wrong here.

[test]
name: in place full-width values
kernel_name: in_place_u256
arg_in:  0 buffer u256[1] 0x243f6a88_85a308d3_13198a2e_03707344_a4093822_299f31d0_082efa98_ec4e6c89
arg_in:  1 buffer u256[1] 0xb7e15162_8aed2a6a_bf715880_9cf4f3c7_62e7160f_38b4da56_a784d904_5190cfef
arg_out: 0 buffer u256[1] 0xd6cce382_1bf3f33b_0504fbf8_f2f1cc36_b2ace8bd_9444c6d7_9fb8ae43_afbe7b04

[test]
name: in place all ones
kernel_name: in_place_u256
arg_in:  0 buffer u256[1] 0xffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff
arg_in:  1 buffer u256[1] 0xffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff
arg_out: 0 buffer u256[1] 100

[test]
name: loop of 100 multiply-adds
kernel_name: multiply_add_loop_u256
arg_in:  1 u256 0x243f6a88_85a308d3_13198a2e_03707344_a4093822_299f31d0_082efa98_ec4e6c89
arg_in:  2 u256 0xb7e15162_8aed2a6a_bf715880_9cf4f3c7_62e7160f_38b4da56_a784d904_5190cfef
arg_in:  3 int 100
arg_out: 0 buffer u256[1] 0

[test]
name: loop of 20 wide products
kernel_name: wide_product_loop_u256
arg_in:  1 u256 0x243f6a88_85a308d3_13198a2e_03707344_a4093822_299f31d0_082efa98_ec4e6c89
arg_in:  2 u256 0xb7e15162_8aed2a6a_bf715880_9cf4f3c7_62e7160f_38b4da56_a784d904_5190cfef
arg_in:  3 int 20
arg_out: 0 buffer u256[2] \
    0xb6d3fa13_dfa7e823_459a16e9_6b69b988_c0c15e58_b3ff705d_c1765352_8be8a7cb \
    0xd42433ee_18153712_be8be4bf_ecc9d841_be7d83f8_5dd69f67_82263bff_38199bf0

[test]
name: loop that carries through 1024 bits
kernel_name: long_sum_u256
arg_in:  1 buffer u256[4] \
    0xffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff \
    0xffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff \
    0xffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff \
    5
arg_in:  2 buffer u256[4] 1 0 0 7
arg_in:  3 int 4
arg_out: 0 buffer u256[4] 0 0 0 13

## rusticl 22 lets a routine that is not inlined change the structure that its caller passed by value.

[test]
name: long routines leave their operands alone
kernel_name: operands_survive
arg_in:  1 buffer u256[2] 36 10
arg_out: 0 buffer u256[7] 6 2 3656158440062976 5 0 36 10
!*/

#include "clarith/u256.h"

kernel void add_u256(global clarith_u256 *r, global const clarith_u256 *a,
                     global const clarith_u256 *b) {
    size_t i = get_global_id(0);
    r[i] = clarith_u256_add(a[i], b[i]);
}

kernel void sub_u256(global clarith_u256 *r, global const clarith_u256 *a,
                     global const clarith_u256 *b) {
    size_t i = get_global_id(0);
    r[i] = clarith_u256_sub(a[i], b[i]);
}

kernel void neg_u256(global clarith_u256 *r, global const clarith_u256 *a) {
    size_t i = get_global_id(0);
    r[i] = clarith_u256_neg(a[i]);
}

kernel void addc_u256(global clarith_u256 *r, global uint *carry_out, global const clarith_u256 *a,
                      global const clarith_u256 *b, global const clarith_u256 *c) {
    size_t i = get_global_id(0);
    uint carry = c[i].limb[0];
    r[i] = clarith_u256_add_carry(a[i], b[i], &carry);
    carry_out[i] = carry;
}

kernel void subb_u256(global clarith_u256 *r, global uint *borrow_out, global const clarith_u256 *a,
                      global const clarith_u256 *b, global const clarith_u256 *c) {
    size_t i = get_global_id(0);
    uint borrow = c[i].limb[0];
    r[i] = clarith_u256_sub_borrow(a[i], b[i], &borrow);
    borrow_out[i] = borrow;
}

kernel void mul_u256(global clarith_u256 *r, global const clarith_u256 *a,
                     global const clarith_u256 *b) {
    size_t i = get_global_id(0);
    r[i] = clarith_u256_mul(a[i], b[i]);
}

kernel void mul_wide_u256(global clarith_u512 *r, global clarith_u256 *high,
                          global const clarith_u256 *a, global const clarith_u256 *b) {
    size_t i = get_global_id(0);
    r[i] = clarith_u256_mul_wide(a[i], b[i]);
    high[i] = clarith_u256_mulhi(a[i], b[i]);
}

kernel void sqr_wide_u256(global clarith_u512 *r, global clarith_u256 *low,
                          global const clarith_u256 *a) {
    size_t i = get_global_id(0);
    r[i] = clarith_u256_sqr_wide(a[i]);
    low[i] = clarith_u256_sqr(a[i]);
}

kernel void mul_word_u256(global clarith_u512 *r, global const clarith_u256 *a,
                          global const clarith_u256 *b) {
    size_t i = get_global_id(0);
    uint high;
    r[i].lo = clarith_u256_mul_word(a[i], b[i].limb[0], &high);
    r[i].hi = clarith_u256_from_uint(high);
}

kernel void pow_u256(global clarith_u256 *r, global const clarith_u256 *a,
                     global const clarith_u256 *b) {
    size_t i = get_global_id(0);
    r[i] = clarith_u256_pow(a[i], b[i]);
}

kernel void div_u256(global clarith_u256 *r, global clarith_u256 *remainder,
                     global const clarith_u256 *a, global const clarith_u256 *b) {
    size_t i = get_global_id(0);
    r[i] = clarith_u256_div(a[i], b[i]);
    remainder[i] = clarith_u256_mod(a[i], b[i]);
}

kernel void sdiv_u256(global clarith_u256 *r, global clarith_u256 *remainder,
                      global const clarith_u256 *a, global const clarith_u256 *b) {
    size_t i = get_global_id(0);
    r[i] = clarith_u256_sdiv(a[i], b[i]);
    remainder[i] = clarith_u256_smod(a[i], b[i]);
}

kernel void div_word_u256(global clarith_u256 *r, global clarith_u256 *remainder,
                          global const clarith_u256 *a, global const clarith_u256 *b) {
    size_t i = get_global_id(0);
    uint rest;
    r[i] = clarith_u256_div_word(a[i], b[i].limb[0], &rest);
    remainder[i] = clarith_u256_from_uint(rest);
}

kernel void div_wide_u256(global clarith_u512 *r, global clarith_u256 *remainder,
                          global const clarith_u256 *high, global const clarith_u256 *low,
                          global const clarith_u256 *divisor) {
    size_t i = get_global_id(0);
    clarith_u512 dividend = {low[i], high[i]};
    clarith_u256 rest;
    r[i] = clarith_u256_divrem_wide(dividend, divisor[i], &rest);
    remainder[i] = rest;
}

kernel void bitwise_u256(global clarith_u256 *r, global const clarith_u256 *a,
                         global const clarith_u256 *b) {
    r[0] = clarith_u256_and(*a, *b);
    r[1] = clarith_u256_or(*a, *b);
    r[2] = clarith_u256_xor(*a, *b);
    r[3] = clarith_u256_not(*a);
}

// These call the forms that take a uint count, such as clarith_u256_shl_bits.
kernel void shifts_u256(global clarith_u256 *r, global const clarith_u256 *a,
                        global const clarith_u256 *count) {
    r[0] = clarith_u256_shl(*a, *count);
    r[1] = clarith_u256_shr(*a, *count);
    r[2] = clarith_u256_sar(*a, *count);
}

kernel void counts_u256(global uint *zeros, global uint *ones, global const clarith_u256 *a) {
    size_t i = get_global_id(0);
    zeros[i] = clarith_u256_clz(a[i]);
    ones[i] = clarith_u256_popcount(a[i]);
}

kernel void compare_u256(global int *r, global const clarith_u256 *a,
                         global const clarith_u256 *b) {
    r[0] = clarith_u256_cmp(*a, *b);
    r[1] = clarith_u256_scmp(*a, *b);
    r[2] = clarith_u256_eq(*a, *b);
    r[3] = clarith_u256_is_zero(*a);
}

kernel void addmod_u256(global clarith_u256 *r, global const clarith_u256 *a,
                        global const clarith_u256 *b, global const clarith_u256 *m) {
    size_t i = get_global_id(0);
    r[i] = clarith_u256_addmod(a[i], b[i], m[i]);
}

kernel void submod_u256(global clarith_u256 *r, global const clarith_u256 *a,
                        global const clarith_u256 *b, global const clarith_u256 *m) {
    size_t i = get_global_id(0);
    r[i] = clarith_u256_submod(a[i], b[i], m[i]);
}

kernel void mulmod_u256(global clarith_u256 *r, global const clarith_u256 *a,
                        global const clarith_u256 *b, global const clarith_u256 *m) {
    size_t i = get_global_id(0);
    r[i] = clarith_u256_mulmod(a[i], b[i], m[i]);
}

kernel void powmod_u256(global clarith_u256 *r, global const clarith_u256 *a,
                        global const clarith_u256 *b, global const clarith_u256 *m) {
    size_t i = get_global_id(0);
    r[i] = clarith_u256_powmod(a[i], b[i], m[i]);
}

kernel void invmod_u256(global clarith_u256 *r, global const clarith_u256 *a,
                        global const clarith_u256 *m) {
    size_t i = get_global_id(0);
    r[i] = clarith_u256_invmod(a[i], m[i]);
}

kernel void gcd_u256(global clarith_u256 *r, global const clarith_u256 *a,
                     global const clarith_u256 *b) {
    size_t i = get_global_id(0);
    r[i] = clarith_u256_gcd(a[i], b[i]);
}

kernel void isqrt_u256(global clarith_u256 *r, global const clarith_u256 *a) {
    size_t i = get_global_id(0);
    r[i] = clarith_u256_isqrt(a[i]);
}

kernel void montmul_u256(global clarith_u256 *r, global const clarith_u256 *a,
                         global const clarith_u256 *b, global const clarith_u256 *m) {
    size_t i = get_global_id(0);
    r[i] = clarith_u256_montmul(a[i], b[i], m[i]);
}

kernel void montsqr_u256(global clarith_u256 *r, global const clarith_u256 *a,
                         global const clarith_u256 *m) {
    size_t i = get_global_id(0);
    r[i] = clarith_u256_montsqr(a[i], m[i]);
}

// A context holds what is worth computing once for a modulus.
kernel void context_u256(global clarith_u256 *r, global const clarith_u256 *a,
                         global const clarith_u256 *b, global const clarith_u256 *m) {
    clarith_mont mont = clarith_mont_init(*m);
    clarith_u256 x = clarith_mont_enter(*a, &mont), y = clarith_mont_enter(*b, &mont);
    r[0] = x;
    r[1] = clarith_mont_leave(*a, &mont);
    r[2] = clarith_mont_leave(clarith_mont_mul(x, y, &mont), &mont);
    r[3] = clarith_mont_leave(clarith_mont_sqr(x, &mont), &mont);
    r[4] = clarith_mont_leave(clarith_mont_pow(x, *b, &mont), &mont);
}

kernel void load_u256(global clarith_u256 *r, global const uchar *bytes) {
    r[0] = clarith_u256_load_le(bytes + 1);
    r[1] = clarith_u256_load_be(bytes + 1);
}

kernel void store_u256(global uchar *little, global uchar *big, global const clarith_u256 *a) {
    little[0] = big[0] = 0;
    clarith_u256_store_le(little + 1, *a);
    clarith_u256_store_be(big + 1, *a);
}

kernel void reverse_bytes_u256(global clarith_u256 *r, constant uchar *bytes) {
    local uchar shared[32];
    uchar own[32];
    clarith_u256_store_be(own, clarith_u256_load_le(bytes));
    clarith_u256_store_le(shared, clarith_u256_load_be(own));
    *r = clarith_u256_load_be(shared);
}

kernel void widen_u256(global clarith_u256 *r, ulong a) {
    r[0] = clarith_u256_from_ulong(a);
    r[1] = clarith_u256_from_uint((uint)a);
}

kernel void in_place_u256(global clarith_u256 *x, global const clarith_u256 *b) {
    *x = clarith_u256_add(*x, *b);
    *x = clarith_u256_mul(*x, *x);
    *x = clarith_u256_sub(*b, *x);
    *x = clarith_u256_mul(*x, *b);
    *x = clarith_u256_add(*x, *x);
    *x = clarith_u256_sqr(*x);
}

kernel void multiply_add_loop_u256(global clarith_u256 *r, clarith_u256 x, clarith_u256 factor,
                                   int rounds) {
    for (int k = 0; k < rounds; k++) {
        x = clarith_u256_add(clarith_u256_mul(x, factor), x);
    }
    *r = x;
}

kernel void wide_product_loop_u256(global clarith_u512 *r, clarith_u256 a, clarith_u256 b,
                                   int rounds) {
    clarith_u512 x = {a, b};
    for (int k = 0; k < rounds; k++) {
        x = clarith_u256_mul_wide(x.lo, x.hi);
        // Keeps both halves from dwindling to zero.
        x.lo.limb[0] |= 1;
        x.hi.limb[7] |= 0x80000000;
    }
    *r = x;
}

kernel void long_sum_u256(global clarith_u256 *r, global const clarith_u256 *a,
                          global const clarith_u256 *b, int parts) {
    uint carry = 0;
    for (int k = 0; k < parts; k++) {
        r[k] = clarith_u256_add_carry(a[k], b[k], &carry);
    }
}

// `--backend lanes` launches these in place of the kernels above, and skips the other cases.
#ifdef CLARITH_BACKEND_LANES
#include "clarith/lanes.h"

// The group of eight operands that this work-item's belongs to. The last one fills a short group.
static clarith_lanes group_of(global const clarith_u256 *operands) {
    clarith_u256 eight[CLARITH_LANES];
    size_t first = get_global_id(0) / CLARITH_LANES * CLARITH_LANES;
    for (size_t lane = 0; lane < CLARITH_LANES; lane++) {
        eight[lane] = operands[min(first + lane, get_global_size(0) - 1)];
    }
    return clarith_lanes_load(eight);
}

static clarith_u256 own_lane(clarith_lanes results) {
    clarith_u256 eight[CLARITH_LANES];
    clarith_lanes_store(eight, results);
    return eight[get_global_id(0) % CLARITH_LANES];
}

kernel void add_u256_lanes(global clarith_u256 *r, global const clarith_u256 *a,
                           global const clarith_u256 *b) {
    size_t i = get_global_id(0);
    r[i] = own_lane(clarith_lanes_add(group_of(a), group_of(b)));
}

kernel void sub_u256_lanes(global clarith_u256 *r, global const clarith_u256 *a,
                           global const clarith_u256 *b) {
    size_t i = get_global_id(0);
    r[i] = own_lane(clarith_lanes_sub(group_of(a), group_of(b)));
}

kernel void mul_u256_lanes(global clarith_u256 *r, global const clarith_u256 *a,
                           global const clarith_u256 *b) {
    size_t i = get_global_id(0);
    r[i] = own_lane(clarith_lanes_mul(group_of(a), group_of(b)));
}

kernel void montmul_u256_lanes(global clarith_u256 *r, global const clarith_u256 *a,
                               global const clarith_u256 *b, global const clarith_u256 *m) {
    size_t i = get_global_id(0);
    r[i] = own_lane(clarith_lanes_montmul(group_of(a), group_of(b), group_of(m)));
}

kernel void montsqr_u256_lanes(global clarith_u256 *r, global const clarith_u256 *a,
                               global const clarith_u256 *m) {
    size_t i = get_global_id(0);
    r[i] = own_lane(clarith_lanes_montsqr(group_of(a), group_of(m)));
}

kernel void powmod_u256_lanes(global clarith_u256 *r, global const clarith_u256 *a,
                              global const clarith_u256 *b, global const clarith_u256 *m) {
    size_t i = get_global_id(0);
    r[i] = own_lane(clarith_lanes_powmod(group_of(a), group_of(b), group_of(m)));
}

#endif

kernel void operands_survive(global clarith_u256 *r, global const clarith_u256 *operands) {
    clarith_u256 a = operands[0], b = operands[1];
    uint remainder;
    r[0] = clarith_u256_isqrt(a);
    r[1] = clarith_u256_gcd(a, b);
    r[2] = clarith_u256_pow(a, b);
    r[3] = clarith_u256_div_word(a, 7, &remainder);
    r[4] = clarith_u256_invmod(a, b);
    r[5] = a;
    r[6] = b;
}
