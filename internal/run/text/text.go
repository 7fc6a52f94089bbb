// Package text runs the ops of a program that are written in Go, which are mostly those on strings.
//
// Within a program a string is a handle into the [Table] of the call, so compiled code can move strings as it does numbers.
// An op that reads or makes strings is a [Step], which the program reaches by a host [Call].
// A step is described by data, so that a package built ahead of time can hold it. The kernels are in the folders below.
package text

import (
	"reflect"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
)

// Op is a struct with the attributes and constants of an op, in exported fields: integers, booleans, strings, and slices, structs
// and pointers of those. Floats go in an array. Built packages store the fields, so they are never renamed, and the zero value of
// a new one keeps the old meaning.
type Op interface {
	// Kernel does what need not be done in each call, such as building a map.
	Kernel() (Kernel, error)
}

// Elementwise is an Op that a map may run once for all of its lanes, even those that hold garbage.
type Elementwise interface {
	// IsElementwise reports whether each element of a result follows from the same element of the inputs, and none can fail.
	IsElementwise() bool
}

// Kernel computes an op on dense arrays, whose strings are spelled out. It is pure and safe for concurrent use,
// and neither modifies nor keeps its inputs.
type Kernel func(in []*array.Array) ([]*array.Array, error)

var (
	types = map[string]reflect.Type{}
	names = map[reflect.Type]string{}
)

// Register gives an op the name by which built packages know it. It is for init functions.
func Register[T Op](name string) {
	if types[name] != nil {
		panic("text: two ops are named " + name)
	}
	types[name], names[reflect.TypeFor[T]()] = reflect.TypeFor[T](), name
}

// Registered returns the type of the op with that name, or nil.
func Registered(name string) reflect.Type { return types[name] }

// Step is an op that is ready to run.
type Step struct {
	Op     Op
	kernel Kernel
}

// Prepare makes the kernel of an op.
func Prepare(op Op) (_ *Step, err error) {
	defer fault.Catch(&err)
	if names[reflect.TypeOf(op)] == "" {
		return nil, fault.New(fault.ErrInternal, "internal error: the op %T is not registered", op)
	}
	kernel, err := op.Kernel()
	if err != nil {
		return nil, err
	}
	return &Step{op, kernel}, nil
}

// Must is Prepare that raises its error as a fault.
func Must(op Op) *Step {
	step, err := Prepare(op)
	if err != nil {
		panic(asFault(err))
	}
	return step
}

// Name is the registered name of the step's op.
func (s *Step) Name() string { return names[reflect.TypeOf(s.Op)] }

// Run runs the kernel, and returns any fault that it raises.
func (s *Step) Run(in []*array.Array) (_ []*array.Array, err error) {
	defer fault.Catch(&err)
	return s.kernel(in)
}

// Constant gives an array of strings. They cannot be constants of a program, since each call has its own handles.
type Constant struct{ Value *array.Array }

func init() { Register[Constant]("Constant") }

// Kernel implements Op.
func (c Constant) Kernel() (Kernel, error) {
	results := []*array.Array{c.Value}
	return func([]*array.Array) ([]*array.Array, error) { return results, nil }, nil
}
