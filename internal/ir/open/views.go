package open

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

// This file has the ops that make or move elements at fixed places.

func init() {
	rules[ir.Broadcast], rules[ir.Transpose], rules[ir.Reverse] = (*Tracker).broadcast, (*Tracker).transpose, (*Tracker).reverse
	rules[ir.Slice], rules[ir.Pad], rules[ir.Concat] = (*Tracker).slice, (*Tracker).pad, (*Tracker).concat
}

func (t *Tracker) broadcast(op *ir.Op) []*ir.Value {
	spec := op.Attr.(ir.BroadcastSpec)
	shape := Consts(spec.Shape...)
	for from, length := range t.Dims(op.Args[0]) {
		if !length.IsConst() {
			shape[spec.Axes[from]] = length
		}
	}
	return t.emit(op, shape)
}

// Broadcast expands x to a true shape. axes holds the result's axis for each of x's, which has that one's length or the length 1.
func (t *Tracker) Broadcast(x *ir.Value, shape []Size, axes []int) *ir.Value {
	if !t.IsOpen(x) && AllConst(shape) {
		return t.made(t.b.Broadcast(x, Bounds(shape), axes), x)
	}
	defer t.Suspend()()
	for from, axis := range axes {
		x = t.stretched(x, from, shape[axis])
	}
	if slices.EqualFunc(t.Dims(x), shape, Size.Same) && slices.IsSorted(axes) {
		return x
	}
	return t.made(t.result(t.b.Op(ir.Broadcast, ir.BroadcastSpec{Shape: Bounds(shape), Axes: axes}, x), shape), x)
}

// made notes that x, unless it is its own source, has been given its true shape.
func (t *Tracker) made(x, source *ir.Value) *ir.Value {
	if x != source && len(t.shapes) > 0 {
		t.exact[x] = true
	}
	return x
}

// stretched gives an axis of x a length that it broadcasts to, unless it has the length 1.
func (t *Tracker) stretched(x *ir.Value, axis int, length Size) *ir.Value {
	own := t.Dim(x, axis)
	if own.Is(1) || own.Same(length) {
		return x
	}
	shape := ir.With(t.Dims(x), axis, length)
	if own.Is(length.Bound()) && t.isLoose(x, axis) {
		return t.Resize(x, shape)
	}
	single, known := t.Equal(own, Const(1))
	if known && !single {
		t.Equate(own, length, "a length of %v does not broadcast to %v")
		return t.Resize(x, shape)
	}
	have, want := t.value(own), t.value(length)
	repeats := t.b.Compare(ir.EQ, have, t.value(Const(1)))
	t.Check(t.b.Apply(ir.Or, repeats, t.b.Compare(ir.EQ, have, want)), "a length of %v does not broadcast to %v", have, want)
	return t.taken(x, axis, Size{}, t.Min(own.Add(-1), Const(1)), length)
}

// Common is the length to which two broadcast.
func (t *Tracker) Common(x, y Size) Size {
	if x.Same(y) || y.Is(1) {
		return x
	}
	if x.Is(1) {
		return y
	}
	candidates := []Size{x, y}
	if x.IsComputed() || y.IsConst() {
		slices.Reverse(candidates) // the better known first
	}
	for _, s := range candidates {
		if single, known := t.Equal(s, Const(1)); known && !single {
			return s
		}
	}
	// It is the greater one, unless one is 0.
	most := t.Max(x, y)
	return t.brief(t.Min(most, most.Times(t.Min(x, y))))
}

// Together broadcasts values to their common shape, with their last axes aligned.
func (t *Tracker) Together(values ...*ir.Value) []*ir.Value {
	rank := slices.Max(ir.Each(values, (*ir.Value).Rank))
	shape := ir.Repeat(Const(1), rank)
	for _, loose := range []bool{false, true} {
		for _, x := range values {
			for axis, length := range t.Dims(x) {
				common := &shape[rank-x.Rank()+axis]
				if t.isLoose(x, axis) == loose && (!loose || !length.Is(common.Bound())) {
					*common = t.Common(*common, length)
				}
			}
		}
	}
	return ir.Each(values, func(x *ir.Value) *ir.Value { return t.Broadcast(x, shape, ir.Axes(rank)[rank-x.Rank():]) })
}

// Splat repeats a scalar.
func (t *Tracker) Splat(scalar *ir.Value, shape []Size) *ir.Value {
	return t.Broadcast(scalar, shape, nil)
}

// Iota gives the elements their own positions along an axis.
func (t *Tracker) Iota(dtype array.DType, shape []Size, axis int) *ir.Value {
	defer t.Suspend()()
	return t.made(t.result(t.b.Iota(array.Of(dtype, Bounds(shape)...), axis), shape), nil)
}

func (t *Tracker) transpose(op *ir.Op) []*ir.Value {
	y := t.b.Op(op.Kind, op.Attr, op.Args...)
	return []*ir.Value{t.result(y, ir.Pick(t.Dims(op.Args[0]), op.Permutation()))}
}

func (t *Tracker) reverse(op *ir.Op) []*ir.Value {
	x, shape := op.Args[0], t.Dims(op.Args[0])
	var fixed []int
	for _, axis := range op.Axes() {
		if length := shape[axis]; length.IsConst() {
			fixed = append(fixed, axis)
		} else {
			x = t.taken(x, axis, length.Add(-1), Const(-1), length)
		}
	}
	return []*ir.Value{t.result(t.b.Op(ir.Reverse, ir.AxisList(fixed), x), shape)}
}

// slice keeps the open axes that it takes whole. Of any other slice, nothing says whether its ends were meant as fixed.
func (t *Tracker) slice(op *ir.Op) []*ir.Value {
	x, spec := op.Args[0], op.Attr.(ir.SliceSpec)
	y := t.b.Op(op.Kind, spec, x)
	shape := Consts(y.Shape...)
	for axis, length := range t.Dims(x) {
		if y.Shape[axis] != x.Shape[axis] {
			t.Pin("it slices that axis", length)
		} else {
			shape[axis] = length
		}
	}
	return []*ir.Value{t.result(y, shape)}
}

// Slice takes count elements along an axis, from start on and step apart. They must all be within x.
func (t *Tracker) Slice(x *ir.Value, axis int, start, count Size, step int) *ir.Value {
	shape := ir.With(t.Dims(x), axis, count)
	if start.Is(0) && step == 1 {
		return t.Resize(x, shape)
	}
	if t.IsOpen(x) || !start.IsConst() || !count.IsConst() { // A plain slice of a shape must be seen, to be a shape too.
		defer t.Suspend()()
	}
	bound := x.Shape[axis]
	switch r := start.interval(); {
	case count.Is(0) || bound == 0:
		return t.result(t.b.Full(array.Of(x.DType, Bounds(shape)...), 0), shape)
	case start.IsConst() && step > 0:
		first := min(start.Bound(), bound)
		return t.result(t.b.Op(ir.Slice, ir.SliceSpec{
			Start:  ir.With(make([]int, x.Rank()), axis, first),
			Limit:  ir.With(x.Shape, axis, min(first+(count.Bound()-1)*min(step, bound)+1, bound)),
			Stride: ir.With(ir.Repeat(1, x.Rank()), axis, step),
		}, x), shape)
	case start.IsConst() && count.IsConst():
		reversed := t.result(t.b.Op(ir.Reverse, ir.AxisList{axis}, t.fit(x, ir.With(x.Shape, axis, start.Bound()+1))), ir.With(shape, axis, start.Add(1)))
		return t.Slice(reversed, axis, Size{}, count, -step)
	case step == 1 && count.Bound() <= bound && (count.IsConst() || r.high+float64(count.Bound()) <= float64(bound)):
		starts := t.lengths(ir.With(make([]Size, x.Rank()), axis, start))
		window := ir.Shape(ir.With(x.Shape, axis, count.Bound()))
		return t.result(t.b.Op(ir.DynamicSlice, window, slices.Concat([]*ir.Value{t.hinted(x)}, starts)...), shape)
	default:
		return t.taken(x, axis, start, Const(step), count)
	}
}

// taken is Slice by a Gather, which moves each position into x on its own.
func (t *Tracker) taken(x *ir.Value, axis int, start, step, count Size) *ir.Value {
	at := t.b.Iota(array.Of(array.Int32, count.Bound()), 0)
	spread := func(s Size) *ir.Value { return t.b.Splat(t.b.Convert(t.value(s), array.Int32), at.Shape) }
	at = t.b.Apply(ir.Add, t.b.Apply(ir.Mul, at, spread(step)), spread(start))
	return t.result(t.b.Op(ir.Gather, ir.GatherSpec{Sizes: ir.With(x.Shape, axis, 1), Indexing: ir.Indexing{
		WindowAxes: ir.OtherAxes(x.Rank(), []int{axis}), CollapsedAxes: []int{axis}, IndexedAxes: []int{axis}, VectorAxis: 1,
	}}, t.hinted(x), at), ir.With(t.Dims(x), axis, count))
}

// Position is where one end of a Range with a positive step lies on an axis of some length.
func (t *Tracker) Position(end, length Size) Size {
	return t.brief(t.Clamp(t.FromEnd(end.withinReach(), length), Size{}, length))
}

// Range takes the elements of an axis from start up to end, step apart, as Python's slices do.
// Negative positions count from the end, and all are clamped.
func (t *Tracker) Range(x *ir.Value, axis int, start, end Size, step int) *ir.Value {
	length, low, high := t.Dim(x, axis), Size{}, t.Dim(x, axis)
	start, end = start.withinReach(), end.withinReach()
	step = max(min(step, x.Shape[axis]+1), -x.Shape[axis]-1)
	if step < 0 {
		low, high = Const(-1), length.Add(-1)
	}
	first, last := t.brief(t.Clamp(t.FromEnd(start, length), low, high)), t.brief(t.Clamp(t.FromEnd(end, length), low, high))
	span, asked, stride := last.Minus(first), end.Minus(start), step
	if step < 0 {
		span, asked, stride = first.Minus(last), start.Minus(end), -step
	}
	span = t.Min(t.Max(span, Size{}), length)
	// Positions a fixed distance apart span no more than that, whichever of them count from the end.
	if span.IsComputed() && asked.IsConst() && asked.constant >= 0 {
		span = t.Min(span, asked)
		if t.Assumes && start.IsComputed() && asked.constant <= int64(x.Shape[axis]) {
			t.Equate(span, asked, "the slice has %v elements, as it reaches past an end, but must have %v in a program that is not cut")
			span = asked
		}
	}
	return t.Slice(x, axis, first, t.brief(t.CeilDiv(span, stride)), step)
}

func (t *Tracker) pad(op *ir.Op) []*ir.Value {
	x, spec, shape := op.Args[0], op.Attr.(ir.PadSpec), t.Dims(op.Args[0])
	var filled []int
	for axis, length := range shape {
		if spec.High[axis] > 0 {
			filled = append(filled, axis)
		}
		if spec.Interior[axis] > 0 {
			length = t.Max(length.Times(Const(spec.Interior[axis]+1)).Add(-spec.Interior[axis]), Size{})
		}
		length = length.Add(spec.Low[axis] + spec.High[axis])
		t.AtMost(Size{}, length, "padding must leave at least %v elements, not %v")
		shape[axis] = length
	}
	op.Args[0] = t.masked(x, t.Dims(x), filled, op.Args[1])
	return t.emit(op, shape)
}

// Pad adds so many copies of a scalar at each end of an axis, or takes elements away.
func (t *Tracker) Pad(x *ir.Value, axis int, low, high Size, fill *ir.Value) *ir.Value {
	none := make([]int, x.Rank())
	if low.IsConst() && high.IsConst() {
		return t.b.Op(ir.Pad, ir.PadSpec{Low: ir.With(none, axis, low.Bound()), High: ir.With(none, axis, high.Bound()), Interior: none}, x, fill)
	}
	own := t.Dim(x, axis)
	length := own.Plus(low).Plus(high)
	t.AtMost(Size{}, length, "padding must leave at least %v elements, not %v")
	shape := ir.With(t.Dims(x), axis, t.Length("the size of its result depends on the padding", length))
	if x.Len() == 0 {
		return t.Splat(fill, shape)
	}
	defer t.Suspend()()
	if low.IsConst() {
		// The fill goes on from the length to the bound.
		ends := ir.PadSpec{Low: ir.With(none, axis, low.Bound()), High: ir.With(none, axis, shape[axis].Bound()-low.Bound()-x.Shape[axis]), Interior: none}
		return t.result(t.b.Op(ir.Pad, ends, t.masked(x, t.Dims(x), []int{axis}, fill), fill), shape)
	}
	y := t.taken(x, axis, Size{}.Minus(low), Const(1), shape[axis])
	at := t.b.Iota(array.Of(array.Int64, y.Shape...), axis)
	from := func(s Size) *ir.Value { return t.b.Compare(ir.GE, at, t.b.Splat(t.value(s), y.Shape)) }
	inside := t.b.Apply(ir.And, from(low), t.b.Apply(ir.Not, from(low.Plus(own))))
	return t.result(t.b.Apply(ir.Select, inside, y, t.b.Splat(fill, y.Shape)), shape)
}

// concat writes each operand that follows an open one at a run-time offset.
func (t *Tracker) concat(op *ir.Op) []*ir.Value {
	axis := op.Axis()
	shape := t.matchAll(op.Args, axis)
	if y := t.appended(op.Args, axis); y != nil {
		return []*ir.Value{y}
	}
	lengths := ir.Each(op.Args, func(x *ir.Value) Size { return t.Dim(x, axis) })
	joined := slices.IndexFunc(lengths, func(s Size) bool { return !s.IsConst() }) + 1
	if joined == 0 {
		joined = len(lengths)
	}
	total, room := Size{}, 0
	for i, length := range lengths {
		total, room = total.Plus(length), room+op.Args[i].Shape[axis]
	}
	y := t.b.Op(ir.Concat, op.Attr, op.Args[:joined]...)
	if joined < len(lengths) {
		y = t.fit(t.b.Concat(axis, slices.Concat(op.Args[:joined-1], []*ir.Value{t.hinted(op.Args[joined-1])})...), ir.With(y.Shape, axis, room))
	}
	var offset Size
	for i, x := range op.Args {
		if i >= joined && x.Len() > 0 {
			starts := t.lengths(ir.With(make([]Size, x.Rank()), axis, offset))
			y = t.b.Op(ir.DynamicUpdateSlice, nil, slices.Concat([]*ir.Value{y, t.hinted(x)}, starts)...)
		}
		offset = offset.Plus(lengths[i])
	}
	return []*ir.Value{t.result(y, ir.With(shape, axis, total))}
}
