// Package syntax is the tree that both MLIR readers, of text and of bytecode,
// produce. It knows nothing of what ops mean: they have the names and the
// attributes of StableHLO's generic form, whichever way they were spelled.
package syntax

import "github.com/weft/weft/internal/base/fault"

// Op is one operation. A module and a function are ops too.
type Op struct {
	Name     string
	Operands []*Value
	Results  []*Value
	// Attrs holds the fields of dimension numbers as attributes of their own.
	Attrs   Dict
	Regions []*Region
	Pos     fault.Pos
}

// Region is a single block, whose last op is its terminator.
type Region struct {
	Params []*Value
	Ops    []*Op
}

// Value is a region's parameter or an op's result. Uses share the pointer.
type Value struct{ Type *Type }

// NewValues returns a new value of each type.
func NewValues(types []*Type) []*Value {
	values := make([]*Value, len(types))
	for i, t := range types {
		values[i] = &Value{t}
	}
	return values
}

// Fault returns an error that names op and its place.
func (op *Op) Fault(kind error, format string, args ...any) *fault.Error {
	err := fault.New(kind, format, args...)
	err.Op, err.Pos = op.Name, op.Pos
	return err
}

// Fail raises a fault that says how op is malformed.
func (op *Op) Fail(format string, args ...any) { panic(op.Fault(fault.ErrInvalid, format, args...)) }

// Locate gives a reader's place to a fault that has none. It must be deferred.
func Locate(place func() fault.Pos) {
	if cause := recover(); cause != nil {
		if err, ok := cause.(*fault.Error); ok && err.Pos == (fault.Pos{}) {
			err.Pos = place()
		}
		panic(cause)
	}
}
