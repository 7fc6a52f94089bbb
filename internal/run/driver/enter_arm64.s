#include "textflag.h"

// func enter(frame *uintptr)
// Generated code keeps the frame in R27. It leaves R18, R28, R29 and SP alone, and returns through R30.
TEXT ·enter(SB), NOSPLIT, $0-8
	MOVD frame+0(FP), R27
	MOVD 0(R27), R16 // abi.Resume
	CALL (R16)
	RET
