package batch

import (
	"math"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

func (l *lowering) dynamicSlice(op *ir.Op, args []*val) *val {
	return l.window(args[0], args[1:], op.Attr.(ir.Shape))
}

// window reads a box of x in each lane.
func (l *lowering) window(x *val, starts []*val, sizes []int) *val {
	free := freeAxes(x.shape(), sizes)
	switch {
	case len(free) == 0:
		return l.buffer(x, true)
	case x.stacked() && !l.remote(x) && l.frame.count == nil && !slices.ContainsFunc(starts, (*val).stacked):
		return l.local(l.Op(ir.DynamicSlice, ir.Shape(prepend(l.frame.size, sizes)), prepend(x.data, l.fromRowZero(starts))...))
	}
	if view := l.ownPart(x, starts, sizes); view != nil {
		return view
	}
	spec := ir.GatherSpec{Indexing: ir.Indexing{WindowAxes: ir.Axes(len(sizes)), IndexedAxes: free}, Sizes: sizes}
	return l.gathered(x, l.indexVector(ir.Pick(starts, free)), spec)
}

// freeAxes lists the axes along which a box can move. On the others, any start is clamped to 0.
func freeAxes(shape, sizes []int) []int {
	return slices.DeleteFunc(ir.Axes(len(shape)), func(axis int) bool { return sizes[axis] == shape[axis] })
}

// fromRowZero returns invariant starts, after one for the lane axis.
func (l *lowering) fromRowZero(starts []*val) []*ir.Value {
	return prepend(l.Scalar(starts[0].data.DType, 0), dataOf(starts))
}

// ownPart returns, as a view, the box of an invariant x that each lane picks by its own index, or else nil.
func (l *lowering) ownPart(x *val, starts []*val, sizes []int) *val {
	free := freeAxes(x.shape(), sizes)
	moving := slices.DeleteFunc(slices.Clone(free), func(axis int) bool { return !starts[axis].stacked() })
	if x.stacked() || len(moving) != 1 {
		return nil
	}
	axis := moving[0]
	home := starts[axis].rowsOf
	// Cutting a box for the lanes of an outer frame could cost more than the live ones read.
	if home == nil || sizes[axis] != 1 || x.shape()[axis] < home.size || home != l.frame && len(free) > 1 {
		return nil
	}
	part := l.SliceAxis(x.data, axis, 0, home.size)
	if len(free) > 1 {
		fixed := ir.Each(starts, func(start *val) *ir.Value {
			if start.stacked() {
				return l.Scalar(start.data.DType, 0)
			}
			return start.data
		})
		part = l.Op(ir.DynamicSlice, ir.Shape(ir.With(sizes, axis, home.size)), prepend(part, fixed)...)
	}
	return &val{data: l.Reshape(l.MoveAxis(part, axis, 0), prepend(home.size, sizes)...), home: home}
}

// indexVector joins each lane's scalars.
func (l *lowering) indexVector(starts []*val) *val {
	parts := ir.Each(starts, func(start *val) *ir.Value { return l.Reshape(l.rows(start), l.frame.size, 1) })
	return l.bare(joinIndices(l.Builder, 1, parts...))
}

// joinIndices concatenates integers of any types, in a signed type that keeps the out-of-range ones so.
func joinIndices(b *ir.Builder, axis int, parts ...*ir.Value) *ir.Value {
	dtype := array.Int32
	if slices.ContainsFunc(parts, func(x *ir.Value) bool { return x.DType == array.Uint32 || x.DType.Size() == 8 }) {
		dtype = array.Int64
	}
	return b.Concat(axis, ir.Each(parts, func(x *ir.Value) *ir.Value {
		if x.DType == array.Uint64 {
			x = b.Apply(ir.Min, x, b.Splat(b.Constant(array.ScalarBits(array.Uint64, math.MaxInt64)), x.Shape))
		}
		return b.Convert(x, dtype)
	})...)
}

// pastRows gives the operand a first axis, whose part the caller then states.
func pastRows(ix ir.Indexing) ir.Indexing {
	ix.CollapsedAxes, ix.OperandBatchAxes, ix.IndexedAxes = ir.ShiftAxes(ix.CollapsedAxes), ir.ShiftAxes(ix.OperandBatchAxes), ir.ShiftAxes(ix.IndexedAxes)
	return ix
}

// spanningRows makes each window span all rows of the operand, for invariant indices.
func spanningRows(ix ir.Indexing) ir.Indexing {
	ix = pastRows(ix)
	ix.WindowAxes = prepend(0, ir.ShiftAxes(ix.WindowAxes))
	return ix
}

// matchingRows pairs the rows of the operand with those of the indices.
func matchingRows(ix ir.Indexing) ir.Indexing {
	ix = pastRows(ix.Listed())
	ix.OperandBatchAxes, ix.IndexBatchAxes = prepend(0, ix.OperandBatchAxes), prepend(0, ix.IndexBatchAxes)
	return ix
}

// addressingRows gives the operand a first axis, which a new first component of
// each index picks from. The axes of ids are the first ones of the indices.
func addressingRows(b *ir.Builder, ix ir.Indexing, ids, indices *ir.Value) (ir.Indexing, *ir.Value) {
	if ix.VectorAxis == indices.Rank() {
		indices = b.Reshape(indices, append(slices.Clone(indices.Shape), 1)...)
	}
	ids = b.Broadcast(ids, ir.With(indices.Shape, ix.VectorAxis, 1), ir.Axes(ids.Rank()))
	ix = pastRows(ix)
	ix.CollapsedAxes, ix.IndexedAxes = prepend(0, ix.CollapsedAxes), prepend(0, ix.IndexedAxes)
	return ix, joinIndices(b, ix.VectorAxis, ids, indices)
}

func (l *lowering) gather(op *ir.Op, args []*val) *val {
	x, indices, spec := args[0], args[1], op.Attr.(ir.GatherSpec)
	if indices.rowsOf != nil && len(spec.IndexedAxes) == 1 && len(spec.OperandBatchAxes) == 0 && op.Results[0].Len() > 0 {
		starts := ir.With(ir.Repeat(invariant(l.Scalar(array.Int32, 0)), len(spec.Sizes)), spec.IndexedAxes[0], indices)
		if view := l.ownPart(x, starts, spec.Sizes); view != nil {
			return l.reshaped(view, op.Results[0].Shape)
		}
	}
	return l.gathered(x, indices, spec)
}

func (l *lowering) gathered(x, indices *val, spec ir.GatherSpec) *val {
	var list *ir.Value
	switch {
	case !x.stacked():
		spec.Indexing, list = spec.Listed(), l.rows(indices)
	case l.remote(x):
		spec.Indexing, list = addressingRows(l.Builder, spec.Listed(), l.path(l.frame, x.home), l.rows(indices))
		spec.Sizes, list = prepend(1, spec.Sizes), l.live(list)
	case indices.stacked() || l.frame.count != nil:
		spec.Indexing, spec.Sizes, list = matchingRows(spec.Indexing), prepend(1, spec.Sizes), l.rows(l.buffer(indices, false))
	default:
		spec.Indexing, spec.Sizes, list = spanningRows(spec.Indexing), prepend(l.frame.size, spec.Sizes), indices.data
	}
	return l.local(l.Op(ir.Gather, spec, x.data, list))
}

// overwritesRows reports whether an update of target may write in all its rows, dead ones too.
func (l *lowering) overwritesRows(target *val) bool {
	return target.home == l.frame && l.frame.count == nil
}

func (l *lowering) dynamicUpdateSlice(op *ir.Op, args []*val) *val {
	x, update, starts := l.buffer(args[0], l.inPlace[op.Results[0]]), args[1], args[2:]
	sizes := update.shape()
	free := freeAxes(x.shape(), sizes)
	switch {
	case array.Count(sizes) == 0:
		return x
	case len(free) == 0:
		return x.updated(l.store(x, update))
	case l.overwritesRows(x) && !slices.ContainsFunc(starts, (*val).stacked):
		return x.updated(l.Op(op.Kind, nil, append([]*ir.Value{x.data, l.rows(update)}, l.fromRowZero(starts)...)...))
	}
	// A Scatter drops a box that is out of range, where this op moves it.
	clamped := ir.Each(free, func(axis int) *val {
		start := starts[axis].data
		if starts[axis].stacked() {
			start = l.rows(starts[axis])
		}
		start = joinIndices(l.Builder, 0, l.Reshape(start, start.Len()))
		start = l.Apply(ir.Clamp, l.Full(start.Type, 0), start, l.Full(start.Type, float64(x.shape()[axis]-sizes[axis])))
		if starts[axis].stacked() {
			return l.local(start)
		}
		return invariant(l.Reshape(start))
	})
	spec := ir.ScatterSpec{Indexing: ir.Indexing{WindowAxes: ir.Axes(len(sizes)), IndexedAxes: free}, Unique: true}
	return l.scattered([]*val{x}, l.indexVector(clamped), []*val{update}, spec, l.Overwriter(x.data.DType))[0]
}

func (l *lowering) scatter(op *ir.Op, args []*val) []*val {
	n := len(op.Results)
	inPlace := true
	for i, target := range args[:n] {
		inPlace = inPlace && l.inPlace[op.Results[i]] && target.home == args[0].home
	}
	targets := ir.Each(args[:n], func(target *val) *val { return l.buffer(target, inPlace) })
	return l.scattered(targets, args[n], args[n+1:], op.Attr.(ir.ScatterSpec), l.CopyRegion(op.Regions[0]))
}

// scattered updates targets, which all lie in one frame.
func (l *lowering) scattered(targets []*val, indices *val, updates []*val, spec ir.ScatterSpec, combiner *ir.Region) []*val {
	var list *ir.Value
	switch {
	case !l.overwritesRows(targets[0]):
		spec.Indexing, list = addressingRows(l.Builder, spec.Listed(), l.pathOrRows(targets[0].home), l.rows(indices))
		list = l.dropDead(list)
	case indices.stacked():
		spec.Indexing, list = matchingRows(spec.Indexing), l.rows(indices)
	default:
		spec.Indexing, list = spanningRows(spec.Indexing), indices.data
	}
	return updated(targets, l.Emit(ir.Scatter, spec, slices.Concat(dataOf(targets), []*ir.Value{list}, l.rowsOf(updates)), combiner))
}

// updated returns the versions of buffers that data holds.
func updated(buffers []*val, data []*ir.Value) []*val {
	versions := make([]*val, len(buffers))
	for i, buffer := range buffers {
		versions[i] = buffer.updated(data[i])
	}
	return versions
}
