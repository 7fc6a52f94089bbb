package model

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/base/lru"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/open"
)

// Cut is a place where a program must run before the rest of it can be compiled, since a shape depends on data.
type Cut struct{ Node, Op, Cause string }

func (c Cut) String() string { return fmt.Sprintf("node %q (%s): %s", c.Node, c.Op, c.Cause) }

// NeedsCut is the kind of the error for a model that cannot be one function. It is a fault.ErrUnsupported.
type NeedsCut struct{ Cut }

func (n *NeedsCut) Error() string { return n.String() }
func (n *NeedsCut) Unwrap() error { return fault.ErrUnsupported }

// IsCut reports whether err says that a model needs a cut.
func IsCut(err error) bool {
	_, needed := errors.AsType[*NeedsCut](err)
	return needed
}

// Executable is a compiled function, which takes and gives the bytes of dense arrays.
type Executable interface {
	Run(ctx context.Context, params, results [][]byte) error
	Close()
}

// Compiler compiles a function. An importer is given one, and so need not know the back ends or their options.
type Compiler func(*ir.Func) (Executable, error)

// Pieces runs a model piece by piece, from one cut to the next. A piece is compiled when it is first reached
// with its types and the values that decide its shapes. Pieces is safe for concurrent use.
type Pieces interface {
	// Run computes the model's results, which share memory with nothing, from inputs that suit its ports.
	// The variables change only if it succeeds.
	Run(ctx context.Context, inputs []*array.Array) ([]*array.Array, error)
	// Prepare compiles the first piece for inputs of these types. The result may be closed at any time.
	Prepare(ctx context.Context, inputs []array.Type) (Executable, error)
	// Cuts lists the places at which calls so far have been cut.
	Cuts() []Cut
	// Dimensions lists the open dimensions of the inputs, as the first piece to be compiled has them, with the pins of all pieces.
	Dimensions() []open.Dimension
	// BuildTime is the time that has gone into lowering and compiling pieces.
	BuildTime() time.Duration
	Stats() lru.Stats
	Close()
}
