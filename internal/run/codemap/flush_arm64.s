//go:build unix && !darwin

#include "textflag.h"

// func flushInstructions(code []byte)
// The code starts a page. CTR_EL0 gives the logarithms of the shortest cache lines, in words.
TEXT ·flushInstructions(SB), NOSPLIT, $0-24
	MOVD code_base+0(FP), R0
	MOVD code_len+8(FP), R1
	ADD  R0, R1
	MRS  CTR_EL0, R2
	MOVD $4, R3

	UBFX $16, R2, $4, R4
	LSL  R4, R3, R4
	MOVD R0, R5

clean:
	DC   CVAU, R5
	ADD  R4, R5
	CMP  R1, R5
	BLO  clean
	DSB  $11 // ISH

	AND  $15, R2, R4
	LSL  R4, R3, R4

invalidate:
	WORD $0xD50B7520 // IC IVAU, R0
	ADD  R4, R0
	CMP  R1, R0
	BLO  invalidate
	DSB  $11
	ISB  $15
	RET
