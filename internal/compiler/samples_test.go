package compiler_test

import (
	"context"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/compose"
)

type values = []*ir.Value

// sampler builds a small function around one op. Its parameters are the square matrices x and y, and the index i.
type sampler struct {
	compose.Builder
	x, y, i *ir.Value
}

const side = 4

// sample returns a function that has an op of that kind, or nil if none has been written.
func sample(kind ir.Kind) *ir.Func {
	s := sampler{Builder: compose.On(ir.NewBuilder())}
	square := array.Of(array.Float32, side, side)
	s.x, s.y, s.i = s.Param(square), s.Param(square), s.Param(array.Of(array.Int32))
	if result := s.single(kind); result != nil {
		return s.Finish("main", result)
	}
	if results := s.several(kind); results != nil {
		return s.Finish("main", results...)
	}
	if kind.Elementwise() {
		return s.Finish("main", s.elementwise(kind))
	}
	return nil
}

func (s sampler) elementwise(kind ir.Kind) *ir.Value {
	args := values{s.x, s.y, s.x}[:kind.Arity()]
	return s.Apply(kind, ir.Each(args, func(x *ir.Value) *ir.Value {
		if x.DType.Is(kind.Accepts()) {
			return s.Div(s.Add(x, 3.5), 9) // which is between 0 and 1, where nearly every function is defined
		}
		return s.Convert(x, array.DTypes(kind.Accepts())[0])
	})...)
}

// length is from 1 to side - 1, and depends on data.
func (s sampler) length() *ir.Value { return s.Add(s.Do(ir.Rem, s.Abs(s.i), side-1), 1) }

// definite is symmetric and positive definite, and far from singular.
func (s sampler) definite() *ir.Value {
	diagonal := s.Band(s.Full(s.x.Type, 64), ir.EQ, 0)
	return s.Add(s.Add(s.x, s.Transpose(s.x, 1, 0)), diagonal)
}

func (s sampler) single(kind ir.Kind) *ir.Value {
	x, y, i := s.x, s.y, s.i
	switch kind {
	case ir.Constant:
		return s.Add(x, 2)
	case ir.Iota:
		return s.Add(x, s.Iota(x.Type, 1))
	case ir.Convert:
		return s.Convert(x, array.Float64)
	case ir.Bitcast:
		return s.Op(kind, ir.ElementType(array.Int32), x)
	case ir.Compare, ir.Select:
		return s.Where(s.Lt(x, y), x, y)
	case ir.ReducePrecision:
		return s.Op(kind, ir.Precision{ExponentBits: 5, MantissaBits: 1}, x)
	case ir.Polygamma, ir.Zeta:
		return s.Do(kind, 2, s.Add(s.Abs(x), 1))
	case ir.Broadcast:
		return s.BroadcastTo(x, []int{2, side, side})
	case ir.Reshape:
		return s.Reshape(x, x.Len())
	case ir.Transpose:
		return s.Transpose(x, 1, 0)
	case ir.Reverse:
		return s.Op(kind, ir.AxisList{0}, x)
	case ir.Slice:
		return s.SliceAxis(x, 1, 1, 3)
	case ir.Concat:
		return s.Concat(0, x, y)
	case ir.Pad:
		return s.PadAxis(x, 1, 1, 2, s.Scalar(x.DType, 0))
	case ir.DynamicSlice:
		return s.RowAt(x, i)
	case ir.DynamicUpdateSlice:
		return s.SetRowAt(x, i, s.Row(y, 0))
	case ir.Gather:
		return s.Take(x, 0, s.Convert(y, array.Int32))
	case ir.Scatter:
		return s.ScatterAt(ir.Add, x, y, values{s.Convert(s.Row(y, 0), array.Int32)})
	case ir.Reduce:
		return s.Reduce(ir.Add, x, 1)
	case ir.Cumulative:
		return s.Running(ir.Add, x, 1)
	case ir.ReduceWindow:
		return s.Slide(ir.Max, x, pairs)
	case ir.SelectAndScatter:
		scalars := ir.Repeat(array.Of(x.DType), 2)
		greater := s.Region(scalars, func(p values) values { return values{s.Ge(p[0], p[1])} })
		return s.Emit(kind, pairs, values{x, s.SliceAxis(y, 1, 0, side/2), s.Scalar(x.DType, 0)}, greater, s.Combiner(ir.Add, x.DType))[0]
	case ir.Dot:
		return s.MatMul(x, y)
	case ir.Conv:
		return s.Conv(s.Reshape(x, 1, 8, 2), s.Reshape(y, 2, 2, 4), compose.Sliding{})
	case ir.FFT:
		return s.Op(kind, ir.FFTSpec{Lengths: []int{side}}, s.Apply(ir.Complex, x, y))
	case ir.Cholesky:
		return s.Op(kind, ir.CholeskySpec{Lower: true}, s.definite())
	case ir.TriangularSolve:
		return s.SolveTriangular(s.definite(), y, true)
	case ir.Linalg:
		return s.Solve(s.definite(), y)
	case ir.Extent:
		return s.Op(kind, ir.Axis(0), x, s.length(), s.Reduce(ir.Add, y, 0, 1))
	case ir.Unpad:
		dense := s.Op(kind, nil, x, s.Scalar(array.Int32, 3), s.length())
		return s.Op(ir.Extent, ir.Axis(0), dense, s.Mul(s.length(), 3), s.Scalar(x.DType, 0))
	case ir.Repad:
		padded := s.Op(kind, ir.Shape{2, side}, s.Reshape(x, x.Len()), s.Scalar(array.Int32, 2), s.length())
		return s.Op(ir.Extent, ir.Axis(1), padded, s.length(), s.Scalar(x.DType, 0))
	case ir.Compact:
		all := s.Gt(s.Row(x, 0), -100) // What follows the last position is unspecified, so there must be nothing.
		return s.Op(kind, nil, all, s.Scalar(array.Int32, side))
	case ir.Barrier:
		return s.Apply(kind, x)
	default:
		return nil
	}
}

// pairs is the window of two neighbours in a row.
var pairs = ir.Window{
	Size: []int{1, 2}, Stride: []int{1, 2}, Low: []int{0, 0}, High: []int{0, 0}, Dilation: []int{1, 1}, BaseDilation: []int{1, 1},
}

func (s sampler) several(kind ir.Kind) values {
	x, y := s.x, s.y
	indexAndRow := []array.Type{s.i.Type, array.Of(x.DType, side)}
	switch kind {
	case ir.Sort:
		return s.Sort(1, x, y)
	case ir.TopK:
		return s.Emit(kind, ir.TopKSpec{K: 2}, values{x})
	case ir.RandomBits:
		state := s.Convert(s.Splat(s.Abs(s.i), []int{2}), array.Uint64)
		return s.Emit(kind, ir.RandomSpec{Type: array.Of(array.Uint32, side)}, values{state})
	case ir.While:
		more := func(state values) *ir.Value { return s.Lt(state[0], 4) }
		return s.While(values{s.i, x}, more, func(state values) values { return values{s.Add(state[0], 1), s.Sub(y, state[1])} })
	case ir.Case:
		return s.If(s.Gt(s.i, 0), func() values { return values{s.Mul(x, y)} }, func() values { return values{y} })
	case ir.Call:
		return s.Emit(kind, sample(ir.Mul), values{x, y, s.i})
	case ir.ParallelFor:
		return s.Emit(kind, ir.Lanes(side), values{x}, s.Region(indexAndRow, func(p values) values { return values{s.Square(p[1])} }))
	case ir.AcrossLanes:
		return s.Emit(ir.ParallelFor, ir.Lanes(side), values{x}, s.Region(indexAndRow, func(p values) values { return s.Emit(kind, nil, p[1:]) }))
	case ir.Replicate, ir.Collective:
		sum := ir.CollectiveSpec{Monoid: ir.Add, Groups: ir.OneGroup(side)}
		body := s.Region(indexAndRow, func(p values) values { return s.Emit(ir.Collective, sum, p[1:]) })
		return s.Emit(ir.Replicate, ir.ReplicateSpec{Devices: ir.Axes(side)}, values{x}, body)
	case ir.HostCall:
		return s.Emit(kind, &ir.Host{Name: "copy", Results: []array.Type{x.Type}, Run: func(_ context.Context, args, results []*array.Array) error {
			copy(results[0].Data, args[0].Data)
			return nil
		}}, values{x})
	default:
		return nil
	}
}
