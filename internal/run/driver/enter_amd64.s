#include "textflag.h"

// func enter(frame *uintptr)
// Generated code keeps the frame in R15 and may overwrite every register but SP.
// The wrapper that Go puts around this function restores R14 and X15.
TEXT ·enter(SB), NOSPLIT, $8-8
	MOVQ BP, 0(SP)
	MOVQ frame+0(FP), R15
	MOVQ 0(R15), AX // abi.Resume
	CALL AX
	VZEROUPPER
	MOVQ 0(SP), BP
	RET
