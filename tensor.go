package weft

import (
	"cmp"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/front/trace"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/compose"
)

// Tensor is an array of any rank. It is either concrete, and holds data, or traced,
// and stands for a value of a program. An op on concrete operands gives a concrete
// result at once; an op with a traced operand is recorded. No op modifies a tensor.
//
// Negative axes count from the last. The zero Tensor is absent.
type Tensor struct{ v *trace.Value }

// Operand is a Tensor, or a Go number or bool, which takes the dtype of the tensors
// beside it and must fit it. Tensors must agree in dtype, and their shapes broadcast
// as in NumPy.
type Operand = any

// From returns a tensor of the given dimensions, in row-major order; without any, a
// vector. It borrows data, which must not change while the tensor is in use.
func From[T Element](data []T, dims ...int) Tensor {
	defer trace.Blame("From")
	return shaped(array.From(data, len(data)), dims)
}

// shaped returns a vector as a tensor of the given dimensions, if there are any.
func shaped(a *array.Array, dims []int) Tensor {
	count := a.Len()
	if len(dims) > 0 {
		a.Shape = slices.Clone(dims)
	}
	if err := a.Check(); err != nil {
		panic(err)
	}
	if a.Len() != count {
		invalid("%d elements do not fill the shape %v", count, a.Shape)
	}
	return Tensor{trace.Concrete(a)}
}

// Scalar returns a tensor of rank 0.
func Scalar[T Element](x T) Tensor { return Tensor{trace.Concrete(array.From([]T{x}))} }

// Data returns the elements of a concrete tensor in row-major order. The slice is a
// view: do not modify it. T must be the tensor's dtype.
func Data[T Element](t Tensor) []T {
	defer trace.Blame("Data")
	a := t.v.Array()
	if a.DType == array.String {
		invalid("the tensor holds strings: read it with Strings")
	}
	if want := array.DTypeOf[T](); a.DType != want {
		invalid("the tensor holds %v, not %v: convert it with Cast", a.DType, want)
	}
	return array.View[T](a)
}

// Item returns the only element of a concrete tensor.
func Item[T Element](t Tensor) T {
	defer trace.Blame("Item")
	if typ := t.v.Type(); typ.Len() != 1 {
		invalid("the tensor is %v, not a single element: use Data", typ)
	}
	return Data[T](t)[0]
}

// IsZero reports whether t is the zero Tensor, which is absent.
func (t Tensor) IsZero() bool { return t.v == nil }

// typ is t's type. It pins any open axis.
func (t Tensor) typ(op string) array.Type {
	defer trace.Blame(op)
	t.v.Pin(op)
	return t.v.Type()
}

func (t Tensor) dtype(op string) array.DType {
	defer trace.Blame(op)
	return t.v.DType()
}

// DType is the type of the elements.
func (t Tensor) DType() DType { return DType(t.dtype("DType")) }

// Shape returns the dimensions, in a new slice.
func (t Tensor) Shape() []int { return slices.Clone(t.typ("Shape").Shape) }

// Rank is the number of axes.
func (t Tensor) Rank() int {
	defer trace.Blame("Rank")
	return t.v.Rank()
}

// Size is the number of elements.
func (t Tensor) Size() int { return t.typ("Size").Len() }

// Dim is the length of an axis. It pins one that is open, as Shape and Size pin all; see [WithOpenAxis].
func (t Tensor) Dim(axis int) int {
	defer trace.Blame("Dim")
	return t.v.Dim("Dim", compose.Axis(axis, t.v.Rank()))
}

// Clone returns a tensor with its own copy of the elements. Use it to keep a result
// that [Func.CallInto] would overwrite, or to let go of the slice given to [From].
func (t Tensor) Clone() Tensor {
	defer trace.Blame("Clone")
	if t.v.Traced() {
		return t
	}
	return Tensor{trace.Concrete(t.v.Array().Clone())}
}

// Short names for spelling ops.
type (
	builder = compose.Builder
	node    = *ir.Value
)

// applyAll runs or records an op with any number of results. Like apply and op, it pins any open axis of the operands.
func applyAll(name string, operands []*trace.Value, build func(b builder, args []node) []node) []Tensor {
	return tensorsOf(trace.Apply(name, operands, func(b *ir.Builder, args []node) []node { return build(builder{Builder: b}, args) }))
}

func apply(name string, operands []*trace.Value, build func(b builder, args []node) node) Tensor {
	return applyAll(name, operands, func(b builder, args []node) []node { return []node{build(b, args)} })[0]
}

// decode is applyOpen for an op that widens a weight, which a program should keep narrow even if it is captured.
func decode(name string, operands []*trace.Value, build func(b builder, args []node) node) Tensor {
	return Tensor{trace.Decode(name, operands, func(b *ir.Builder, args []node) []node { return []node{build(builder{Builder: b}, args)} })}
}

// op runs or records an op whose one operand is t.
func (t Tensor) op(name string, build func(b builder, x node) node) Tensor {
	return apply(name, valuesOf(t), func(b builder, args []node) node { return build(b, args[0]) })
}

func valuesOf(tensors ...Tensor) []*trace.Value {
	values := make([]*trace.Value, len(tensors))
	for i, t := range tensors {
		values[i] = t.v
	}
	return values
}

func tensorsOf(values []*trace.Value) []Tensor {
	tensors := make([]Tensor, len(values))
	for i, v := range values {
		tensors[i] = Tensor{v}
	}
	return tensors
}

// valueOf returns an operand that is a tensor as it is, and a Go number as a scalar of dtype.
func valueOf(op string, x Operand, dtype DType) *trace.Value {
	defer trace.Blame(op)
	if t, isTensor := x.(Tensor); isTensor {
		return t.v
	}
	return trace.Concrete(compose.Number(x, dtype.checked()))
}

// agreeing returns operands as tensors of one dtype.
func agreeing(op string, operands ...Operand) []*trace.Value {
	defer trace.Blame(op)
	var first *trace.Value
	for _, x := range operands {
		t, isTensor := x.(Tensor)
		if !isTensor {
			continue
		}
		if first = cmp.Or(first, t.v); t.v.DType() != first.DType() {
			invalid("dtypes differ: convert one operand with Cast (operands: %v, %v)", first.Type(), t.v.Type())
		}
	}
	if first == nil {
		invalid("Go numbers alone have no dtype: make one a tensor with Scalar")
	}
	values := make([]*trace.Value, len(operands))
	for i, x := range operands {
		values[i] = valueOf(op, x, DType(first.DType()))
	}
	return values
}
