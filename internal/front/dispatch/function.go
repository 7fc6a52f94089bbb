package dispatch

import (
	"context"

	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/compiler"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/open"
)

// Traceable is a function or a model whose result type need not be known.
type Traceable[In any] interface {
	// Trace returns the IR for arguments like in. Its parameters are the tensors of in and then the variables that
	// it uses. Its results are the tensors of the result and then the variables that it writes.
	Trace(in In) (*ir.Func, error)
	// Compile makes sure that there is a program for arguments like in.
	Compile(ctx context.Context, in In) (*Program, error)
}

// Callable is a function or a model.
type Callable[In, Out any] interface {
	Traceable[In]
	CallInto(ctx context.Context, in In, out *Out) error
	// Observed returns a copy with the same options, variables and packed weights, whose compilations are observed.
	// The caller must close it.
	Observed(observe func() compiler.Observer) Callable[In, Out]
	Close()
}

// Program is compiled code, which may be closed at any time, with the IR that it was made from.
type Program struct {
	*compiler.Executable
	Source *ir.Func
	// Dimensions lists the open dimensions of the arguments. It is nil for a piece.
	Dimensions []open.Dimension
}

// Observed implements Callable.
func (f *Func[In, Out]) Observed(observe func() compiler.Observer) Callable[In, Out] {
	config := f.config
	config.Observe = observe
	observed := New(f.body, config)
	observed.opening = f.opening
	return observed
}

// Refused stands in for a function that cannot be used. All its methods return the error.
type Refused[In any] struct{ Err error }

// Trace implements Traceable.
func (r Refused[In]) Trace(In) (*ir.Func, error) { return nil, r.Err }

// Compile implements Traceable.
func (r Refused[In]) Compile(context.Context, In) (*Program, error) { return nil, r.Err }

// Usable returns what a weft.Func or a weft.Model holds as an Inner, or else the reason why it cannot be used.
func Usable[Inner, In any](held Traceable[In], isModel bool) (Inner, error) {
	inner, ok := held.(Inner)
	switch refused, isRefused := held.(Refused[In]); {
	case isRefused:
		return inner, refused.Err
	case ok:
		return inner, nil
	case isModel:
		return inner, fault.New(fault.ErrInvalid, "the Model is nil or zero: get it from a loader, such as stablehlo.Load")
	default:
		return inner, fault.New(fault.ErrInvalid, "the Func is nil or zero: make it with Jit")
	}
}
