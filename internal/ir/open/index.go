package open

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

// This file has the ops whose positions come from data. A window that is as long as an open axis's bound stands for the whole axis.

func init() {
	rules[ir.DynamicSlice], rules[ir.DynamicUpdateSlice] = (*Tracker).dynamicSlice, (*Tracker).dynamicUpdateSlice
	rules[ir.Gather], rules[ir.Scatter] = (*Tracker).gather, (*Tracker).scatter
}

// clampStarts keeps windows within the lengths of x, as the IR keeps them within the bounds.
func (t *Tracker) clampStarts(x *ir.Value, window []Size, starts []*ir.Value) {
	for axis, length := range t.Dims(x) {
		if !length.IsConst() && !length.Same(window[axis]) {
			t.AtMost(window[axis], length, "a window of %v does not fit in a length of %v")
			starts[axis] = t.atMost(starts[axis], t.value(length.Minus(window[axis])))
		}
	}
}

// atMost limits integers to Int64s of their shape.
func (t *Tracker) atMost(x, most *ir.Value) *ir.Value {
	if x.DType.Size() < 4 || x.DType.Is(array.Unsigned) { // The limit may not fit the type.
		_, greatest := x.DType.Limits()
		most = t.b.Apply(ir.Min, t.b.Apply(ir.Max, most, t.b.Full(most.Type, 0)), t.b.Full(most.Type, float64(min(greatest, vast))))
	}
	return t.b.Apply(ir.Min, x, t.b.Convert(most, x.DType))
}

// window is the true shape of a window on x.
func (t *Tracker) window(x *ir.Value, sizes []int) []Size {
	shape := Consts(sizes...)
	for axis, size := range sizes {
		if size == x.Shape[axis] {
			shape[axis] = t.Dim(x, axis)
		}
	}
	return shape
}

func (t *Tracker) dynamicSlice(op *ir.Op) []*ir.Value {
	x := op.Args[0]
	shape := t.window(x, op.Attr.(ir.Shape))
	t.clampStarts(x, shape, op.Args[1:])
	op.Args[0] = t.hinted(x)
	return t.emit(op, shape)
}

func (t *Tracker) dynamicUpdateSlice(op *ir.Op) []*ir.Value {
	for axis := range op.Args[0].Rank() {
		if x, update := op.Args[0], op.Args[1]; x.Shape[axis] == update.Shape[axis] || !t.Dim(update, axis).IsConst() {
			t.matchWhole(op.Args, Axis{0, axis}, Axis{1, axis})
		}
	}
	t.clampStarts(op.Args[0], t.Dims(op.Args[1]), op.Args[2:])
	return t.emit(op, t.Dims(op.Args[0]))
}

// matchWhole is Match for a window that may or may not span its axis. It pins both unless it is sure that the window does.
func (t *Tracker) matchWhole(values []*ir.Value, whole, window Axis) {
	x, y := t.Dim(values[whole.Of], whole.Axis), t.Dim(values[window.Of], window.Axis)
	if equal, _ := t.Equal(x, y); !equal && !t.isLoose(values[whole.Of], whole.Axis) && !t.isLoose(values[window.Of], window.Axis) {
		t.Pin("it updates a part of that axis", x, y)
	}
	t.Match(values, whole, window)
}

// matchIndices relates the operand of a Gather or a Scatter to its indices.
func (t *Tracker) matchIndices(ix ir.Indexing, args []*ir.Value, indices int) {
	if ix.VectorAxis < args[indices].Rank() {
		t.PinAxes("it counts the components of an index", args[indices], ix.VectorAxis)
	}
	for i, axis := range ix.OperandBatchAxes {
		t.Match(args, Axis{0, axis}, Axis{indices, ix.IndexBatchAxes[i]})
	}
}

func (t *Tracker) gather(op *ir.Op) []*ir.Value {
	spec := op.Attr.(ir.GatherSpec)
	t.matchIndices(spec.Indexing, op.Args, 1)
	x, indices := op.Args[0], op.Args[1]
	window, listed := t.window(x, spec.Sizes), ir.Pick(t.Dims(indices), spec.ListAxes(indices.Rank()))
	last := ir.Each(spec.IndexedAxes, func(axis int) Size { return t.Dim(x, axis).Minus(window[axis]) })
	if !AllConst(last) {
		most := t.b.Stack(ir.Each(last, t.value))
		if spec.VectorAxis < indices.Rank() {
			most = t.b.Broadcast(most, indices.Shape, []int{spec.VectorAxis})
		} else {
			most = t.b.Splat(t.b.Reshape(most), indices.Shape)
		}
		indices = t.atMost(indices, most)
	}
	shape := make([]Size, len(listed)+len(spec.WindowAxes))
	for i, axis := range spec.SpannedAxes(x.Rank()) {
		shape[spec.WindowAxes[i]] = window[axis]
	}
	for i, axis := range ir.OtherAxes(len(shape), spec.WindowAxes) {
		shape[axis] = listed[i]
	}
	op.Args = []*ir.Value{t.hinted(x), indices}
	return t.emit(op, shape)
}

// scatter drops the updates in the padding, by negative indices. One that lands in the padding of a target does no harm.
func (t *Tracker) scatter(op *ir.Op) []*ir.Value {
	ix, n := op.Attr.(ir.ScatterSpec).Indexing, len(op.Args)/2
	if n > 1 || !op.Args[1].DType.Is(array.Signed) || len(ix.IndexedAxes) == 0 {
		t.pinOperands(op)
	}
	const target, indices, updates = 0, 1, 2
	args := op.Args
	t.matchIndices(ix, args, indices)
	listed := ix.ListAxes(args[indices].Rank())
	for i, axis := range ir.OtherAxes(args[updates].Rank(), ix.WindowAxes) {
		t.Match(args, Axis{indices, listed[i]}, Axis{updates, axis})
	}
	for i, axis := range ix.SpannedAxes(args[target].Rank()) {
		window := ix.WindowAxes[i]
		if slices.Contains(ix.IndexedAxes, axis) && args[updates].Shape[window] > 1 {
			t.Pin("it updates a part of that axis", t.Dim(args[target], axis), t.Dim(args[updates], window))
		} else if args[updates].Shape[window] > 1 {
			t.matchWhole(args, Axis{target, axis}, Axis{updates, window})
		}
	}
	shape, room := t.Dims(args[target]), t.rooms[args[target]]
	args[target], args[updates] = t.hinted(args[target]), t.hinted(args[updates])
	args[indices] = t.masked(args[indices], t.Dims(args[indices]), listed, t.b.Scalar(args[indices].DType, -1))
	if room != nil && slices.Equal(room.Shape, args[target].Shape) {
		return []*ir.Value{t.Within(t.b.Emit(op.Kind, op.Attr, ir.With(args, target, room), op.Regions...)[0], shape)}
	}
	return t.emit(op, shape)
}
