// Package pass runs every pipeline of the compiler, one named stage after another.
//
// A Runner does the same around each stage, whether it makes tensor IR, kernel IR or machine IR.
// It names the stage in an internal error, verifies the result if that is asked for, and shows it to whoever is looking.
// The passes on tensor IR are in the folders below this one.
package pass

import (
	"errors"
	"fmt"
	"strings"

	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/ir"
)

// Form is a program as some stage leaves it.
type Form interface {
	fmt.Stringer
	// Verify reports the first rule of the representation that the program breaks.
	Verify() error
}

// Runner runs stages. The zero Runner is ready to use.
type Runner struct {
	// Observe, unless nil, is given the result of each stage. Later stages may modify any Form but a Tensor.
	Observe func(stage string, form Form)
}

// Stage runs one stage, and returns its result. Like the stage, it reports errors by raising faults.
func Stage[F Form](r Runner, name string, run func() F) F {
	form := verified(name, run)
	dump(name, form)
	if r.Observe != nil {
		r.Observe(name, form)
	}
	return form
}

func verified[F Form](name string, run func() F) (form F) {
	Guard(name, func() {
		form = run()
		if !verifying.Load() {
			return
		}
		if err := form.Verify(); err != nil {
			fault.Raise(fault.ErrInternal, "its result is not valid: %v", err)
		}
	})
	return form
}

const internalError = "internal error in the stage "

// Guard runs code, and puts the stage's name on any fault in it that is a bug in weft.
// Refusals, such as that of an unsupported op, pass through unchanged.
func Guard(name string, code func()) {
	var err error
	func() {
		defer fault.Catch(&err)
		code()
	}()
	failed, ok := errors.AsType[*fault.Error](err)
	if !ok {
		return
	}
	// A stage is given a valid program, so an op whose operands do not fit is of its own making.
	isBug := errors.Is(failed, fault.ErrInternal) || ir.IsIllTyped(failed)
	if isBug && !strings.HasPrefix(failed.Message, internalError) {
		cause := strings.TrimPrefix(failed.Message, "internal error: ")
		failed = &fault.Error{Kind: fault.ErrInternal, Pos: failed.Pos, Op: failed.Op, Message: internalError + name + ": " + cause}
	}
	panic(failed)
}
