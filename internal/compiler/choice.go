package compiler

import (
	"errors"
	"fmt"

	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/base/isa"
	"github.com/weft/weft/internal/run/codemap"
)

// NativeUnavailable returns the reason why this process has no native back end, or nil if it has.
func NativeUnavailable() error { return codemap.Available() }

// DefaultBackend is what Default stands for in this process, and why.
func DefaultBackend() (backend Backend, why string) {
	if cause := codemap.Available(); cause != nil {
		return Interpreter, cause.Error()
	}
	level, _ := isa.Chosen()
	why = fmt.Sprintf("%v code for %s", level, level.Arch())
	if best, _ := isa.Best(); level != best {
		why += ", as " + isa.Variable + " asks"
	}
	return Native, why
}

// resolve gives the back end on this processor that runs a program, when that one is asked for.
func resolve(asked Backend) (Backend, error) {
	if asked == Interpreter {
		return Interpreter, nil
	}
	switch cause := codemap.Available(); {
	case cause == nil:
		return Native, nil
	case errors.Is(cause, isa.ErrSetting): // a slip of the pen must not slow a program down unseen
		return 0, fault.New(fault.ErrInvalid, "%v", cause)
	case asked == Native:
		return 0, fault.New(fault.ErrUnsupported, "there is no native back end here: %v", cause)
	default:
		return Interpreter, nil
	}
}
