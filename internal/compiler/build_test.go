package compiler

import (
	"math/rand/v2"
	"testing"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

type (
	values = []*ir.Value
	arrays = []*array.Array
)

// build makes the function of inputs that body describes.
func build(inputs arrays, body func(b *ir.Builder, p values) values) *ir.Func {
	b := ir.NewBuilder()
	params := make(values, len(inputs))
	for i, input := range inputs {
		params[i] = b.Param(input.Type)
	}
	return b.Finish("main", body(b, params)...)
}

// check compares the two back ends on one program.
func check(t *testing.T, name string, inputs arrays, body func(b *ir.Builder, p values) values) {
	t.Helper()
	needNative(t)
	if err := agree(t, build(inputs, body), inputs, Options{}); err != nil {
		t.Errorf("%s: %v", name, err)
	}
}

// filled is the array whose element i is at(i).
func filled(t array.Type, at func(i int) float64) *array.Array {
	a := array.New(t)
	for i := range a.Len() {
		a.SetFloat(i, at(i))
	}
	return a
}

// small is an array of whole numbers from -4 to 4, whose sums are exact in any order.
func small(seed uint64, dtype array.DType, shape ...int) *array.Array {
	r := rand.New(rand.NewPCG(seed, 1))
	return filled(array.Of(dtype, shape...), func(int) float64 { return float64(r.IntN(9) - 4) })
}

func int32Of(x int) *array.Array { return array.Scalar(array.Int32, float64(x)) }

// with applies a binary op to x and a number.
func with(b *ir.Builder, kind ir.Kind, x *ir.Value, y float64) *ir.Value {
	return b.Apply(kind, x, b.Full(x.Type, y))
}

func is(b *ir.Builder, x *ir.Value, direction ir.Direction, y float64) *ir.Value {
	return b.Compare(direction, x, b.Full(x.Type, y))
}

func matmul(b *ir.Builder, x, y *ir.Value) *ir.Value {
	return b.Op(ir.Dot, ir.DotSpec{LeftContract: []int{x.Rank() - 1}, RightContract: []int{0}}, x, y)
}

// rowAt is row i of a matrix, as a matrix.
func rowAt(b *ir.Builder, x, i *ir.Value) *ir.Value {
	return b.Op(ir.DynamicSlice, ir.Shape{1, x.Shape[1]}, x, i, b.Scalar(array.Int32, 0))
}

func setRow(b *ir.Builder, x, row, i *ir.Value) *ir.Value {
	return b.Op(ir.DynamicUpdateSlice, nil, x, row, i, b.Scalar(array.Int32, 0))
}

// alongRows reduces each row of a matrix, and repeats the result along it.
func alongRows(b *ir.Builder, monoid ir.Kind, x *ir.Value) *ir.Value {
	return b.Broadcast(b.Reduce(monoid, x, 1), x.Shape, []int{0})
}

// mapped runs body for each slice of xs.
func mapped(b *ir.Builder, xs values, body func(lane *ir.Value, x values) values) values {
	types := []array.Type{array.Of(array.Int32)}
	for _, x := range xs {
		types = append(types, array.Of(x.DType, x.Shape[1:]...))
	}
	return b.Emit(ir.ParallelFor, ir.Lanes(xs[0].Shape[0]), xs, b.Region(types, func(p values) values { return body(p[0], p[1:]) }))
}

func bytesOf(list arrays) [][]byte {
	data := make([][]byte, len(list))
	for i, a := range list {
		data[i] = a.Data
	}
	return data
}

// compiled returns f's native code, and memory for its results.
func compiled(t *testing.T, f *ir.Func, options Options) (*Executable, arrays) {
	t.Helper()
	needNative(t)
	e, err := Compile(f, options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(e.Close)
	results := make(arrays, len(e.Results))
	for i, result := range e.Results {
		results[i] = array.New(result)
	}
	return e, results
}
