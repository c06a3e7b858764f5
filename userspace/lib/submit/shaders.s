// SPDX-License-Identifier: MIT
// The loads' programs, for every generation. tools/gen-shaders makes shaders.c of them.
//
// A workgroup is one wave, of 64 lanes or on RDNA of 32. It gets:
//
//	s[0:3]	the data buffer
//	s[4:7]	the output buffer, with a word for each lane
//	s8	the seed
//	s9	how many steps to take, from 1 to 64
//	s16	its number, which gfx12 puts in ttmp9
//	v0	the lane's number
//
// A step moves 16 bytes for each lane, and each wave has 64 steps of the data to itself.
//
// Addresses are wholly in VGPRs, as gfx7 does not clamp a scalar offset. The scalar ALU
// writes no pair of SGPRs that a vector instruction has read, which gfx10 and gfx12
// would make it wait for.

	.set	gfx, .amdgcn.gfx_generation_number
	.if gfx >= 10
	.set	log_lanes, 5
	.else
	.set	log_lanes, 6
	.endif
	.set	step_bytes, 16 << log_lanes

	.macro	add to, a, b
	.if gfx == 7
	v_add_i32 \to, vcc, \a, \b
	.elseif gfx == 8
	v_add_u32 \to, vcc, \a, \b
	.elseif gfx == 9
	v_add_co_u32 \to, vcc, \a, \b
	.else
	v_add_nc_u32 \to, \a, \b
	.endif
	.endm

	.macro	buffer operation, data, offset, descriptor, policy:vararg
	.if gfx >= 12
	buffer_\operation \data, \offset, \descriptor, null offen \policy
	.else
	buffer_\operation \data, \offset, \descriptor, 0 offen \policy
	.endif
	.endm

	// \to = (wave << \wave_shift) + (lane << \lane_shift)
	.macro	offset to, scratch, wave_shift, lane_shift
	.if gfx >= 12
	s_lshl_b32 \scratch, ttmp9, \wave_shift
	.else
	s_lshl_b32 \scratch, s16, \wave_shift
	.endif
	v_lshlrev_b32 \to, \lane_shift, v0
	add	\to, \scratch, \to
	.endm

	.macro	data_offset
	offset	v1, s10, (log_lanes + 10), 4
	.endm

	.macro	output_offset
	offset	v3, s12, (log_lanes + 2), 2
	.endm

	.macro	first_step
	s_mov_b32 s14, s9
	.endm

	.macro	next_step start
	s_sub_u32 s14, s14, 1
	s_cmp_lg_u32 s14, 0
	s_cbranch_scc1 \start
	.endm

	.macro	load_and_sum policy:vararg
	buffer	load_dwordx4, v[4:7], v1, s[0:3], \policy
	.if gfx >= 12
	s_wait_loadcnt 0
	.else
	s_waitcnt vmcnt(0)
	.endif
	.irp	word, v4, v5, v6, v7
	add	v2, \word, v2
	.endr
	.endm

	.macro	end_with_sum
	buffer	store_dword, v2, v3, s[4:7]
	s_endpgm
	.endm

// The seed, plus the lane's offset + 1, four times in each step.
	.section .text.alu, "ax"
	output_offset
	add	v1, 1, v3
	v_mov_b32 v2, s8
	first_step
1:	.rept	4
	add	v2, v1, v2
	.endr
	next_step 1b
	end_with_sum

// The seed, plus every word. The last step is read again, past the nearer caches, to hit in L2.
	.section .text.read, "ax"
	data_offset
	output_offset
	v_mov_b32 v2, s8
	first_step
1:	load_and_sum
	add	v1, step_bytes, v1
	next_step 1b
	add	v1, -step_bytes, v1
	.if gfx >= 12
	load_and_sum scope:SCOPE_DEV
	.elseif gfx == 11
	load_and_sum glc
	.elseif gfx == 10
	load_and_sum glc dlc
	.elseif gfx == 9 && .amdgcn.gfx_generation_minor >= 4
	load_and_sum sc0 nt
	.else
	load_and_sum glc slc
	.endif
	end_with_sum

// Each word becomes the seed plus its offset. A wide store reads its data for two more
// instructions, and four follow before that changes.
	.section .text.write, "ax"
	data_offset
	first_step
1:	add	v4, s8, v1
	add	v5, 4, v4
	add	v6, 8, v4
	add	v7, 12, v4
	buffer	store_dwordx4, v[4:7], v1, s[0:3]
	add	v1, step_bytes, v1
	next_step 1b
	s_endpgm
