package compose

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/open"
)

// indices converts index tensors to one type.
func (b Builder) indices(x *ir.Value, given []*ir.Value) []*ir.Value {
	if len(given) > x.Rank() {
		fail("%d indices are too many for rank %d", len(given), x.Rank())
	}
	converted := make([]*ir.Value, len(given))
	for i, index := range given {
		if !index.DType.Is(array.Integer) {
			fail("an index must be an integer, not %v", index.DType)
		}
		converted[i] = index
		if slices.ContainsFunc(given, func(other *ir.Value) bool { return other.DType != index.DType }) {
			converted[i] = b.Index32(index)
		}
	}
	return converted
}

// starts completes indices for the first axes of x with zeros.
func (b Builder) starts(x *ir.Value, given []*ir.Value) []*ir.Value {
	given, dtype := b.indices(x, given), array.Int32
	if len(given) > 0 {
		dtype = given[0].DType
	}
	return slices.Concat(given, ir.Repeat(b.Scalar(dtype, 0), x.Rank()-len(given)))
}

// Window takes a box whose corner is clamped into x. Axes past the sizes are taken whole.
func (b Builder) Window(x *ir.Value, sizes []int, corner []*ir.Value) *ir.Value {
	sizes = slices.Concat(sizes, x.Shape[min(len(sizes), x.Rank()):])
	return b.Op(ir.DynamicSlice, ir.Shape(sizes), slices.Concat([]*ir.Value{x}, b.starts(x, corner))...)
}

// SetWindow replaces a box whose corner is clamped into x.
func (b Builder) SetWindow(x, update *ir.Value, corner []*ir.Value) *ir.Value {
	return b.Op(ir.DynamicUpdateSlice, nil, slices.Concat([]*ir.Value{x, update}, b.starts(x, corner))...)
}

// leading describes indexing the first axes of x, and stacks the indices for it.
func (b Builder) leading(x *ir.Value, indices []*ir.Value) (ir.Indexing, *ir.Value) {
	if len(indices) == 0 {
		fail("needs an index")
	}
	stacked := b.Join(-1, b.Together(b.indices(x, indices)...), true)
	k, listed := len(indices), stacked.Rank()-1
	return ir.Indexing{WindowAxes: span(listed, x.Rank()-k), CollapsedAxes: ir.Axes(k), IndexedAxes: ir.Axes(k), VectorAxis: listed}, stacked
}

// At indexes the first axes of x with tensors that broadcast together.
func (b Builder) At(x *ir.Value, indices []*ir.Value) *ir.Value {
	ones := ir.Repeat(1, len(indices))
	if !slices.ContainsFunc(indices, func(index *ir.Value) bool { return index.Rank() > 0 }) {
		row := b.Window(x, ones, indices)
		return b.Reshape(row, x.Shape[len(indices):]...)
	}
	indexing, stacked := b.leading(x, indices)
	return b.Op(ir.Gather, ir.GatherSpec{Indexing: indexing, Sizes: slices.Concat(ones, x.Shape[len(indices):])}, x, stacked)
}

// ScatterAt combines values into what At would take, by a monoid or, if that is zero, by replacing.
func (b Builder) ScatterAt(monoid ir.Kind, x, values *ir.Value, indices []*ir.Value) *ir.Value {
	indexing, stacked := b.leading(x, indices)
	lengths := b.Lengths()
	values = b.broadcastTo(values, slices.Concat(lengths.Dims(stacked)[:indexing.VectorAxis], lengths.Dims(x)[len(indices):]))
	combiner := b.Overwriter(x.DType)
	if monoid != 0 {
		Require(x.DType, array.Number)
		combiner = b.Combiner(monoid, x.DType)
	}
	spec := ir.ScatterSpec{Indexing: indexing, Unique: stacked.Len() == len(indices)}
	return b.Emit(ir.Scatter, spec, []*ir.Value{x, stacked, values}, combiner)[0]
}

// ScatterAny is ScatterAt that also accepts empty operands, and bools, whose sum is their or.
func (b Builder) ScatterAny(monoid ir.Kind, x, values *ir.Value, indices []*ir.Value) *ir.Value {
	switch {
	case x.Len() == 0 || slices.ContainsFunc(indices, func(index *ir.Value) bool { return index.Len() == 0 }):
		return x
	case monoid == 0 || x.DType != array.Bool:
		return b.ScatterAt(monoid, x, values, indices)
	case monoid == ir.Add:
		monoid = ir.Max
	}
	return b.Convert(b.ScatterAt(monoid, b.Convert(x, array.Uint8), b.Convert(values, array.Uint8), indices), array.Bool)
}

// Take replaces an axis of x with the axes of indices.
func (b Builder) Take(x *ir.Value, axis int, indices *ir.Value) *ir.Value {
	axis = Axis(axis, x.Rank())
	if x.Shape[axis] == 0 && indices.Len() == 0 { // No window fits, and none is needed.
		return b.noneTaken(x, axis, indices)
	}
	return b.Op(ir.Gather, ir.GatherSpec{Sizes: ir.With(x.Shape, axis, 1), Indexing: ir.Indexing{
		WindowAxes:    ir.OtherAxes(x.Rank()-1+indices.Rank(), span(axis, indices.Rank())),
		CollapsedAxes: []int{axis}, IndexedAxes: []int{axis}, VectorAxis: indices.Rank(),
	}}, x, indices)
}

// TakeInRange is Take for indices that are checked elsewhere, so that it also accepts an empty x.
func (b Builder) TakeInRange(x *ir.Value, axis int, indices *ir.Value) *ir.Value {
	if x.Len() == 0 || indices.Len() == 0 {
		return b.noneTaken(x, axis, indices)
	}
	return b.Take(x, axis, indices)
}

// noneTaken is zeros of the type that Take gives.
func (b Builder) noneTaken(x *ir.Value, axis int, indices *ir.Value) *ir.Value {
	lengths := b.Lengths()
	return lengths.Splat(b.Scalar(x.DType, 0), slices.Replace(lengths.Dims(x), axis, axis+1, lengths.Dims(indices)...))
}

// TakeAlong picks along an axis, separately at each position on the other axes.
func (b Builder) TakeAlong(x *ir.Value, axis int, indices *ir.Value) *ir.Value {
	axis = Axis(axis, x.Rank())
	if indices.Rank() != x.Rank() {
		fail("the indices must have the tensor's rank: add axes with ExpandDims")
	}
	dims := b.Lengths().Dims(x)
	shape := b.commonDims(ir.With(dims, axis, open.Const(1)), b.Lengths().Dims(indices))
	x, indices = b.broadcastTo(x, ir.With(shape, axis, dims[axis])), b.broadcastTo(indices, shape)
	others, sizes := ir.OtherAxes(x.Rank(), []int{axis}), make([]int, x.Rank())
	for i, dim := range x.Shape {
		sizes[i] = min(dim, 1)
	}
	return b.Op(ir.Gather, ir.GatherSpec{Sizes: sizes, Indexing: ir.Indexing{
		CollapsedAxes: []int{axis}, IndexedAxes: []int{axis}, OperandBatchAxes: others, IndexBatchAxes: others, VectorAxis: x.Rank(),
	}}, x, indices)
}

// SegmentSum adds up the rows of x that have the same id.
func (b Builder) SegmentSum(x, ids *ir.Value, segments int) *ir.Value {
	if ids.Rank() > x.Rank() || !slices.Equal(ids.Shape, x.Shape[:ids.Rank()]) {
		fail("needs one id for each row")
	}
	wide := b.Widen(x)
	sums := b.Full(array.Of(wide.DType, slices.Concat([]int{segments}, x.Shape[ids.Rank():])...), 0)
	return b.Convert(b.ScatterAt(ir.Add, sums, wide, []*ir.Value{ids}), x.DType)
}

// OneHot adds a last axis of length n, which is 1 at each index and 0 elsewhere.
func (b Builder) OneHot(indices *ir.Value, dtype array.DType, n int) *ir.Value {
	return b.Convert(b.Eq(b.ExpandDims(b.Index32(indices), -1), b.Iota(array.Of(array.Int32, n), 0)), dtype)
}

// Unravel splits flat positions in a shape into one for each axis.
func (b Builder) Unravel(flat *ir.Value, shape []int) []*ir.Value {
	return b.UnravelIn(flat, open.Consts(shape...))
}

// UnravelIn is Unravel for a true shape.
func (b Builder) UnravelIn(flat *ir.Value, shape []open.Size) []*ir.Value {
	lengths, positions := b.Lengths(), make([]*ir.Value, len(shape))
	divisor := func(s open.Size) *ir.Value { return lengths.Scalar(flat.DType, lengths.Max(s, open.Const(1))) }
	for axis, length := range shape {
		positions[axis] = b.Do(ir.Rem, b.Div(flat, divisor(open.Product(shape[axis+1:]))), divisor(length))
	}
	return positions
}
