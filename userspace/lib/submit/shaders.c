// SPDX-License-Identifier: MIT
/* Generated from shaders.s by tools/gen-shaders. Do not edit. */
#include "submit/shaders.h"

static const uint32_t gfx7_alu[] = {
	0x8f0c8810,             /* s_lshl_b32 s12, s16, 8 */
	0x34060082,             /* v_lshlrev_b32_e32 v3, 2, v0 */
	0x4a06060c,             /* v_add_i32_e32 v3, vcc, s12, v3 */
	0x4a020681,             /* v_add_i32_e32 v1, vcc, 1, v3 */
	0x7e040208,             /* v_mov_b32_e32 v2, s8 */
	0xbe8e0309,             /* s_mov_b32 s14, s9 */
	0x4a040501,             /* v_add_i32_e32 v2, vcc, v1, v2 */
	0x4a040501,             /* v_add_i32_e32 v2, vcc, v1, v2 */
	0x4a040501,             /* v_add_i32_e32 v2, vcc, v1, v2 */
	0x4a040501,             /* v_add_i32_e32 v2, vcc, v1, v2 */
	0x808e810e,             /* s_sub_u32 s14, s14, 1 */
	0xbf07800e,             /* s_cmp_lg_u32 s14, 0 */
	0xbf85fff9,             /* s_cbranch_scc1 .Ltmp0 */
	0xe0701000, 0x80010203, /* buffer_store_dword v2, v3, s[4:7], 0 offen */
	0xbf810000,             /* s_endpgm */
};

static const uint32_t gfx7_read[] = {
	0x8f0a9010,             /* s_lshl_b32 s10, s16, 16 */
	0x34020084,             /* v_lshlrev_b32_e32 v1, 4, v0 */
	0x4a02020a,             /* v_add_i32_e32 v1, vcc, s10, v1 */
	0x8f0c8810,             /* s_lshl_b32 s12, s16, 8 */
	0x34060082,             /* v_lshlrev_b32_e32 v3, 2, v0 */
	0x4a06060c,             /* v_add_i32_e32 v3, vcc, s12, v3 */
	0x7e040208,             /* v_mov_b32_e32 v2, s8 */
	0xbe8e0309,             /* s_mov_b32 s14, s9 */
	0xe0381000, 0x80000401, /* buffer_load_dwordx4 v[4:7], v1, s[0:3], 0 offen */
	0xbf8c0f70,             /* s_waitcnt vmcnt(0) */
	0x4a040504,             /* v_add_i32_e32 v2, vcc, v4, v2 */
	0x4a040505,             /* v_add_i32_e32 v2, vcc, v5, v2 */
	0x4a040506,             /* v_add_i32_e32 v2, vcc, v6, v2 */
	0x4a040507,             /* v_add_i32_e32 v2, vcc, v7, v2 */
	0x4a0202ff, 0x00000400, /* v_add_i32_e32 v1, vcc, 0x400, v1 */
	0x808e810e,             /* s_sub_u32 s14, s14, 1 */
	0xbf07800e,             /* s_cmp_lg_u32 s14, 0 */
	0xbf85fff4,             /* s_cbranch_scc1 .Ltmp1 */
	0x4a0202ff, 0xfffffc00, /* v_add_i32_e32 v1, vcc, 0xfffffc00, v1 */
	0xe0385000, 0x80400401, /* buffer_load_dwordx4 v[4:7], v1, s[0:3], 0 offen glc slc */
	0xbf8c0f70,             /* s_waitcnt vmcnt(0) */
	0x4a040504,             /* v_add_i32_e32 v2, vcc, v4, v2 */
	0x4a040505,             /* v_add_i32_e32 v2, vcc, v5, v2 */
	0x4a040506,             /* v_add_i32_e32 v2, vcc, v6, v2 */
	0x4a040507,             /* v_add_i32_e32 v2, vcc, v7, v2 */
	0xe0701000, 0x80010203, /* buffer_store_dword v2, v3, s[4:7], 0 offen */
	0xbf810000,             /* s_endpgm */
};

static const uint32_t gfx7_write[] = {
	0x8f0a9010,             /* s_lshl_b32 s10, s16, 16 */
	0x34020084,             /* v_lshlrev_b32_e32 v1, 4, v0 */
	0x4a02020a,             /* v_add_i32_e32 v1, vcc, s10, v1 */
	0xbe8e0309,             /* s_mov_b32 s14, s9 */
	0x4a080208,             /* v_add_i32_e32 v4, vcc, s8, v1 */
	0x4a0a0884,             /* v_add_i32_e32 v5, vcc, 4, v4 */
	0x4a0c0888,             /* v_add_i32_e32 v6, vcc, 8, v4 */
	0x4a0e088c,             /* v_add_i32_e32 v7, vcc, 12, v4 */
	0xe0781000, 0x80000401, /* buffer_store_dwordx4 v[4:7], v1, s[0:3], 0 offen */
	0x4a0202ff, 0x00000400, /* v_add_i32_e32 v1, vcc, 0x400, v1 */
	0x808e810e,             /* s_sub_u32 s14, s14, 1 */
	0xbf07800e,             /* s_cmp_lg_u32 s14, 0 */
	0xbf85fff5,             /* s_cbranch_scc1 .Ltmp2 */
	0xbf810000,             /* s_endpgm */
};

const struct aperf_shader aperf_gfx7_shaders[] = {
	[APERF_LOAD_ALU] = { gfx7_alu, sizeof(gfx7_alu) },
	[APERF_LOAD_READ] = { gfx7_read, sizeof(gfx7_read) },
	[APERF_LOAD_WRITE] = { gfx7_write, sizeof(gfx7_write) },
};

static const uint32_t gfx8_alu[] = {
	0x8e0c8810,             /* s_lshl_b32 s12, s16, 8 */
	0x24060082,             /* v_lshlrev_b32_e32 v3, 2, v0 */
	0x3206060c,             /* v_add_u32_e32 v3, vcc, s12, v3 */
	0x32020681,             /* v_add_u32_e32 v1, vcc, 1, v3 */
	0x7e040208,             /* v_mov_b32_e32 v2, s8 */
	0xbe8e0009,             /* s_mov_b32 s14, s9 */
	0x32040501,             /* v_add_u32_e32 v2, vcc, v1, v2 */
	0x32040501,             /* v_add_u32_e32 v2, vcc, v1, v2 */
	0x32040501,             /* v_add_u32_e32 v2, vcc, v1, v2 */
	0x32040501,             /* v_add_u32_e32 v2, vcc, v1, v2 */
	0x808e810e,             /* s_sub_u32 s14, s14, 1 */
	0xbf07800e,             /* s_cmp_lg_u32 s14, 0 */
	0xbf85fff9,             /* s_cbranch_scc1 .Ltmp0 */
	0xe0701000, 0x80010203, /* buffer_store_dword v2, v3, s[4:7], 0 offen */
	0xbf810000,             /* s_endpgm */
};

static const uint32_t gfx8_read[] = {
	0x8e0a9010,             /* s_lshl_b32 s10, s16, 16 */
	0x24020084,             /* v_lshlrev_b32_e32 v1, 4, v0 */
	0x3202020a,             /* v_add_u32_e32 v1, vcc, s10, v1 */
	0x8e0c8810,             /* s_lshl_b32 s12, s16, 8 */
	0x24060082,             /* v_lshlrev_b32_e32 v3, 2, v0 */
	0x3206060c,             /* v_add_u32_e32 v3, vcc, s12, v3 */
	0x7e040208,             /* v_mov_b32_e32 v2, s8 */
	0xbe8e0009,             /* s_mov_b32 s14, s9 */
	0xe05c1000, 0x80000401, /* buffer_load_dwordx4 v[4:7], v1, s[0:3], 0 offen */
	0xbf8c0f70,             /* s_waitcnt vmcnt(0) */
	0x32040504,             /* v_add_u32_e32 v2, vcc, v4, v2 */
	0x32040505,             /* v_add_u32_e32 v2, vcc, v5, v2 */
	0x32040506,             /* v_add_u32_e32 v2, vcc, v6, v2 */
	0x32040507,             /* v_add_u32_e32 v2, vcc, v7, v2 */
	0x320202ff, 0x00000400, /* v_add_u32_e32 v1, vcc, 0x400, v1 */
	0x808e810e,             /* s_sub_u32 s14, s14, 1 */
	0xbf07800e,             /* s_cmp_lg_u32 s14, 0 */
	0xbf85fff4,             /* s_cbranch_scc1 .Ltmp1 */
	0x320202ff, 0xfffffc00, /* v_add_u32_e32 v1, vcc, 0xfffffc00, v1 */
	0xe05e5000, 0x80000401, /* buffer_load_dwordx4 v[4:7], v1, s[0:3], 0 offen glc slc */
	0xbf8c0f70,             /* s_waitcnt vmcnt(0) */
	0x32040504,             /* v_add_u32_e32 v2, vcc, v4, v2 */
	0x32040505,             /* v_add_u32_e32 v2, vcc, v5, v2 */
	0x32040506,             /* v_add_u32_e32 v2, vcc, v6, v2 */
	0x32040507,             /* v_add_u32_e32 v2, vcc, v7, v2 */
	0xe0701000, 0x80010203, /* buffer_store_dword v2, v3, s[4:7], 0 offen */
	0xbf810000,             /* s_endpgm */
};

static const uint32_t gfx8_write[] = {
	0x8e0a9010,             /* s_lshl_b32 s10, s16, 16 */
	0x24020084,             /* v_lshlrev_b32_e32 v1, 4, v0 */
	0x3202020a,             /* v_add_u32_e32 v1, vcc, s10, v1 */
	0xbe8e0009,             /* s_mov_b32 s14, s9 */
	0x32080208,             /* v_add_u32_e32 v4, vcc, s8, v1 */
	0x320a0884,             /* v_add_u32_e32 v5, vcc, 4, v4 */
	0x320c0888,             /* v_add_u32_e32 v6, vcc, 8, v4 */
	0x320e088c,             /* v_add_u32_e32 v7, vcc, 12, v4 */
	0xe07c1000, 0x80000401, /* buffer_store_dwordx4 v[4:7], v1, s[0:3], 0 offen */
	0x320202ff, 0x00000400, /* v_add_u32_e32 v1, vcc, 0x400, v1 */
	0x808e810e,             /* s_sub_u32 s14, s14, 1 */
	0xbf07800e,             /* s_cmp_lg_u32 s14, 0 */
	0xbf85fff5,             /* s_cbranch_scc1 .Ltmp2 */
	0xbf810000,             /* s_endpgm */
};

const struct aperf_shader aperf_gfx8_shaders[] = {
	[APERF_LOAD_ALU] = { gfx8_alu, sizeof(gfx8_alu) },
	[APERF_LOAD_READ] = { gfx8_read, sizeof(gfx8_read) },
	[APERF_LOAD_WRITE] = { gfx8_write, sizeof(gfx8_write) },
};

static const uint32_t gfx10_alu[] = {
	0x8f0c8710,             /* s_lshl_b32 s12, s16, 7 */
	0x34060082,             /* v_lshlrev_b32_e32 v3, 2, v0 */
	0x4a06060c,             /* v_add_nc_u32_e32 v3, s12, v3 */
	0x4a020681,             /* v_add_nc_u32_e32 v1, 1, v3 */
	0x7e040208,             /* v_mov_b32_e32 v2, s8 */
	0xbe8e0309,             /* s_mov_b32 s14, s9 */
	0x4a040501,             /* v_add_nc_u32_e32 v2, v1, v2 */
	0x4a040501,             /* v_add_nc_u32_e32 v2, v1, v2 */
	0x4a040501,             /* v_add_nc_u32_e32 v2, v1, v2 */
	0x4a040501,             /* v_add_nc_u32_e32 v2, v1, v2 */
	0x808e810e,             /* s_sub_u32 s14, s14, 1 */
	0xbf07800e,             /* s_cmp_lg_u32 s14, 0 */
	0xbf85fff9,             /* s_cbranch_scc1 .Ltmp0 */
	0xe0701000, 0x80010203, /* buffer_store_dword v2, v3, s[4:7], 0 offen */
	0xbf810000,             /* s_endpgm */
};

static const uint32_t gfx10_read[] = {
	0x8f0a8f10,             /* s_lshl_b32 s10, s16, 15 */
	0x34020084,             /* v_lshlrev_b32_e32 v1, 4, v0 */
	0x4a02020a,             /* v_add_nc_u32_e32 v1, s10, v1 */
	0x8f0c8710,             /* s_lshl_b32 s12, s16, 7 */
	0x34060082,             /* v_lshlrev_b32_e32 v3, 2, v0 */
	0x4a06060c,             /* v_add_nc_u32_e32 v3, s12, v3 */
	0x7e040208,             /* v_mov_b32_e32 v2, s8 */
	0xbe8e0309,             /* s_mov_b32 s14, s9 */
	0xe0381000, 0x80000401, /* buffer_load_dwordx4 v[4:7], v1, s[0:3], 0 offen */
	0xbf8c3f70,             /* s_waitcnt vmcnt(0) */
	0x4a040504,             /* v_add_nc_u32_e32 v2, v4, v2 */
	0x4a040505,             /* v_add_nc_u32_e32 v2, v5, v2 */
	0x4a040506,             /* v_add_nc_u32_e32 v2, v6, v2 */
	0x4a040507,             /* v_add_nc_u32_e32 v2, v7, v2 */
	0x4a0202ff, 0x00000200, /* v_add_nc_u32_e32 v1, 0x200, v1 */
	0x808e810e,             /* s_sub_u32 s14, s14, 1 */
	0xbf07800e,             /* s_cmp_lg_u32 s14, 0 */
	0xbf85fff4,             /* s_cbranch_scc1 .Ltmp1 */
	0x4a0202ff, 0xfffffe00, /* v_add_nc_u32_e32 v1, 0xfffffe00, v1 */
	0xe038d000, 0x80000401, /* buffer_load_dwordx4 v[4:7], v1, s[0:3], 0 offen glc dlc */
	0xbf8c3f70,             /* s_waitcnt vmcnt(0) */
	0x4a040504,             /* v_add_nc_u32_e32 v2, v4, v2 */
	0x4a040505,             /* v_add_nc_u32_e32 v2, v5, v2 */
	0x4a040506,             /* v_add_nc_u32_e32 v2, v6, v2 */
	0x4a040507,             /* v_add_nc_u32_e32 v2, v7, v2 */
	0xe0701000, 0x80010203, /* buffer_store_dword v2, v3, s[4:7], 0 offen */
	0xbf810000,             /* s_endpgm */
};

static const uint32_t gfx10_write[] = {
	0x8f0a8f10,             /* s_lshl_b32 s10, s16, 15 */
	0x34020084,             /* v_lshlrev_b32_e32 v1, 4, v0 */
	0x4a02020a,             /* v_add_nc_u32_e32 v1, s10, v1 */
	0xbe8e0309,             /* s_mov_b32 s14, s9 */
	0x4a080208,             /* v_add_nc_u32_e32 v4, s8, v1 */
	0x4a0a0884,             /* v_add_nc_u32_e32 v5, 4, v4 */
	0x4a0c0888,             /* v_add_nc_u32_e32 v6, 8, v4 */
	0x4a0e088c,             /* v_add_nc_u32_e32 v7, 12, v4 */
	0xe0781000, 0x80000401, /* buffer_store_dwordx4 v[4:7], v1, s[0:3], 0 offen */
	0x4a0202ff, 0x00000200, /* v_add_nc_u32_e32 v1, 0x200, v1 */
	0x808e810e,             /* s_sub_u32 s14, s14, 1 */
	0xbf07800e,             /* s_cmp_lg_u32 s14, 0 */
	0xbf85fff5,             /* s_cbranch_scc1 .Ltmp2 */
	0xbf810000,             /* s_endpgm */
};

const struct aperf_shader aperf_gfx10_shaders[] = {
	[APERF_LOAD_ALU] = { gfx10_alu, sizeof(gfx10_alu) },
	[APERF_LOAD_READ] = { gfx10_read, sizeof(gfx10_read) },
	[APERF_LOAD_WRITE] = { gfx10_write, sizeof(gfx10_write) },
};

static const uint32_t gfx11_alu[] = {
	0x840c8710,             /* s_lshl_b32 s12, s16, 7 */
	0x30060082,             /* v_lshlrev_b32_e32 v3, 2, v0 */
	0x4a06060c,             /* v_add_nc_u32_e32 v3, s12, v3 */
	0x4a020681,             /* v_add_nc_u32_e32 v1, 1, v3 */
	0x7e040208,             /* v_mov_b32_e32 v2, s8 */
	0xbe8e0009,             /* s_mov_b32 s14, s9 */
	0x4a040501,             /* v_add_nc_u32_e32 v2, v1, v2 */
	0x4a040501,             /* v_add_nc_u32_e32 v2, v1, v2 */
	0x4a040501,             /* v_add_nc_u32_e32 v2, v1, v2 */
	0x4a040501,             /* v_add_nc_u32_e32 v2, v1, v2 */
	0x808e810e,             /* s_sub_u32 s14, s14, 1 */
	0xbf07800e,             /* s_cmp_lg_u32 s14, 0 */
	0xbfa2fff9,             /* s_cbranch_scc1 .Ltmp0 */
	0xe0680000, 0x80410203, /* buffer_store_b32 v2, v3, s[4:7], 0 offen */
	0xbfb00000,             /* s_endpgm */
};

static const uint32_t gfx11_read[] = {
	0x840a8f10,             /* s_lshl_b32 s10, s16, 15 */
	0x30020084,             /* v_lshlrev_b32_e32 v1, 4, v0 */
	0x4a02020a,             /* v_add_nc_u32_e32 v1, s10, v1 */
	0x840c8710,             /* s_lshl_b32 s12, s16, 7 */
	0x30060082,             /* v_lshlrev_b32_e32 v3, 2, v0 */
	0x4a06060c,             /* v_add_nc_u32_e32 v3, s12, v3 */
	0x7e040208,             /* v_mov_b32_e32 v2, s8 */
	0xbe8e0009,             /* s_mov_b32 s14, s9 */
	0xe05c0000, 0x80400401, /* buffer_load_b128 v[4:7], v1, s[0:3], 0 offen */
	0xbf8903f7,             /* s_waitcnt vmcnt(0) */
	0x4a040504,             /* v_add_nc_u32_e32 v2, v4, v2 */
	0x4a040505,             /* v_add_nc_u32_e32 v2, v5, v2 */
	0x4a040506,             /* v_add_nc_u32_e32 v2, v6, v2 */
	0x4a040507,             /* v_add_nc_u32_e32 v2, v7, v2 */
	0x4a0202ff, 0x00000200, /* v_add_nc_u32_e32 v1, 0x200, v1 */
	0x808e810e,             /* s_sub_u32 s14, s14, 1 */
	0xbf07800e,             /* s_cmp_lg_u32 s14, 0 */
	0xbfa2fff4,             /* s_cbranch_scc1 .Ltmp1 */
	0x4a0202ff, 0xfffffe00, /* v_add_nc_u32_e32 v1, 0xfffffe00, v1 */
	0xe05c4000, 0x80400401, /* buffer_load_b128 v[4:7], v1, s[0:3], 0 offen glc */
	0xbf8903f7,             /* s_waitcnt vmcnt(0) */
	0x4a040504,             /* v_add_nc_u32_e32 v2, v4, v2 */
	0x4a040505,             /* v_add_nc_u32_e32 v2, v5, v2 */
	0x4a040506,             /* v_add_nc_u32_e32 v2, v6, v2 */
	0x4a040507,             /* v_add_nc_u32_e32 v2, v7, v2 */
	0xe0680000, 0x80410203, /* buffer_store_b32 v2, v3, s[4:7], 0 offen */
	0xbfb00000,             /* s_endpgm */
};

static const uint32_t gfx11_write[] = {
	0x840a8f10,             /* s_lshl_b32 s10, s16, 15 */
	0x30020084,             /* v_lshlrev_b32_e32 v1, 4, v0 */
	0x4a02020a,             /* v_add_nc_u32_e32 v1, s10, v1 */
	0xbe8e0009,             /* s_mov_b32 s14, s9 */
	0x4a080208,             /* v_add_nc_u32_e32 v4, s8, v1 */
	0x4a0a0884,             /* v_add_nc_u32_e32 v5, 4, v4 */
	0x4a0c0888,             /* v_add_nc_u32_e32 v6, 8, v4 */
	0x4a0e088c,             /* v_add_nc_u32_e32 v7, 12, v4 */
	0xe0740000, 0x80400401, /* buffer_store_b128 v[4:7], v1, s[0:3], 0 offen */
	0x4a0202ff, 0x00000200, /* v_add_nc_u32_e32 v1, 0x200, v1 */
	0x808e810e,             /* s_sub_u32 s14, s14, 1 */
	0xbf07800e,             /* s_cmp_lg_u32 s14, 0 */
	0xbfa2fff5,             /* s_cbranch_scc1 .Ltmp2 */
	0xbfb00000,             /* s_endpgm */
};

const struct aperf_shader aperf_gfx11_shaders[] = {
	[APERF_LOAD_ALU] = { gfx11_alu, sizeof(gfx11_alu) },
	[APERF_LOAD_READ] = { gfx11_read, sizeof(gfx11_read) },
	[APERF_LOAD_WRITE] = { gfx11_write, sizeof(gfx11_write) },
};

static const uint32_t gfx12_alu[] = {
	0x840c8775,             /* s_lshl_b32 s12, ttmp9, 7 */
	0x30060082,             /* v_lshlrev_b32_e32 v3, 2, v0 */
	0x4a06060c,             /* v_add_nc_u32_e32 v3, s12, v3 */
	0x4a020681,             /* v_add_nc_u32_e32 v1, 1, v3 */
	0x7e040208,             /* v_mov_b32_e32 v2, s8 */
	0xbe8e0009,             /* s_mov_b32 s14, s9 */
	0x4a040501,             /* v_add_nc_u32_e32 v2, v1, v2 */
	0x4a040501,             /* v_add_nc_u32_e32 v2, v1, v2 */
	0x4a040501,             /* v_add_nc_u32_e32 v2, v1, v2 */
	0x4a040501,             /* v_add_nc_u32_e32 v2, v1, v2 */
	0x808e810e,             /* s_sub_co_u32 s14, s14, 1 */
	0xbf07800e,             /* s_cmp_lg_u32 s14, 0 */
	0xbfa2fff9,             /* s_cbranch_scc1 .Ltmp0 */
	0xc406807c, 0x40800802, 0x00000003, /* buffer_store_b32 v2, v3, s[4:7], null offen */
	0xbfb00000,             /* s_endpgm */
};

static const uint32_t gfx12_read[] = {
	0x840a8f75,             /* s_lshl_b32 s10, ttmp9, 15 */
	0x30020084,             /* v_lshlrev_b32_e32 v1, 4, v0 */
	0x4a02020a,             /* v_add_nc_u32_e32 v1, s10, v1 */
	0x840c8775,             /* s_lshl_b32 s12, ttmp9, 7 */
	0x30060082,             /* v_lshlrev_b32_e32 v3, 2, v0 */
	0x4a06060c,             /* v_add_nc_u32_e32 v3, s12, v3 */
	0x7e040208,             /* v_mov_b32_e32 v2, s8 */
	0xbe8e0009,             /* s_mov_b32 s14, s9 */
	0xc405c07c, 0x40800004, 0x00000001, /* buffer_load_b128 v[4:7], v1, s[0:3], null offen */
	0xbfc00000,             /* s_wait_loadcnt 0x0 */
	0x4a040504,             /* v_add_nc_u32_e32 v2, v4, v2 */
	0x4a040505,             /* v_add_nc_u32_e32 v2, v5, v2 */
	0x4a040506,             /* v_add_nc_u32_e32 v2, v6, v2 */
	0x4a040507,             /* v_add_nc_u32_e32 v2, v7, v2 */
	0x4a0202ff, 0x00000200, /* v_add_nc_u32_e32 v1, 0x200, v1 */
	0x808e810e,             /* s_sub_co_u32 s14, s14, 1 */
	0xbf07800e,             /* s_cmp_lg_u32 s14, 0 */
	0xbfa2fff3,             /* s_cbranch_scc1 .Ltmp1 */
	0x4a0202ff, 0xfffffe00, /* v_add_nc_u32_e32 v1, 0xfffffe00, v1 */
	0xc405c07c, 0x40880004, 0x00000001, /* buffer_load_b128 v[4:7], v1, s[0:3], null offen scope:SCOPE_DEV */
	0xbfc00000,             /* s_wait_loadcnt 0x0 */
	0x4a040504,             /* v_add_nc_u32_e32 v2, v4, v2 */
	0x4a040505,             /* v_add_nc_u32_e32 v2, v5, v2 */
	0x4a040506,             /* v_add_nc_u32_e32 v2, v6, v2 */
	0x4a040507,             /* v_add_nc_u32_e32 v2, v7, v2 */
	0xc406807c, 0x40800802, 0x00000003, /* buffer_store_b32 v2, v3, s[4:7], null offen */
	0xbfb00000,             /* s_endpgm */
};

static const uint32_t gfx12_write[] = {
	0x840a8f75,             /* s_lshl_b32 s10, ttmp9, 15 */
	0x30020084,             /* v_lshlrev_b32_e32 v1, 4, v0 */
	0x4a02020a,             /* v_add_nc_u32_e32 v1, s10, v1 */
	0xbe8e0009,             /* s_mov_b32 s14, s9 */
	0x4a080208,             /* v_add_nc_u32_e32 v4, s8, v1 */
	0x4a0a0884,             /* v_add_nc_u32_e32 v5, 4, v4 */
	0x4a0c0888,             /* v_add_nc_u32_e32 v6, 8, v4 */
	0x4a0e088c,             /* v_add_nc_u32_e32 v7, 12, v4 */
	0xc407407c, 0x40800004, 0x00000001, /* buffer_store_b128 v[4:7], v1, s[0:3], null offen */
	0x4a0202ff, 0x00000200, /* v_add_nc_u32_e32 v1, 0x200, v1 */
	0x808e810e,             /* s_sub_co_u32 s14, s14, 1 */
	0xbf07800e,             /* s_cmp_lg_u32 s14, 0 */
	0xbfa2fff4,             /* s_cbranch_scc1 .Ltmp2 */
	0xbfb00000,             /* s_endpgm */
};

const struct aperf_shader aperf_gfx12_shaders[] = {
	[APERF_LOAD_ALU] = { gfx12_alu, sizeof(gfx12_alu) },
	[APERF_LOAD_READ] = { gfx12_read, sizeof(gfx12_read) },
	[APERF_LOAD_WRITE] = { gfx12_write, sizeof(gfx12_write) },
};
