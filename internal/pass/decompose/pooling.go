package decompose

import (
	"math"
	"slices"

	"github.com/weft/weft/internal/base/arith"
	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

const (
	// nothing is what a window selects if it covers only padding.
	nothing = -1
	// maxOverlap is the most windows that an element inspects before a Scatter is the better way.
	maxOverlap = 27
)

// selectAndScatter finds the place that each window selects. Then each element
// looks for its own place in the few windows that cover it, which fuses.
func (l *lowering) selectAndScatter(op *ir.Op, x, source, initial number) number {
	out := initial.expand(x.shape())
	if x.re.Len() == 0 || source.re.Len() == 0 {
		return out
	}
	placeType := array.Int32
	if x.re.Len() > math.MaxInt32 {
		placeType = array.Int64
	}
	places := l.Expr(l.Iota(array.Of(placeType, x.re.Len()), 0)).Reshape(x.shape()...)
	selected := l.selections(op, x, places, initial)

	w := op.Attr.(ir.Window)
	strides, overlap := slices.Clone(w.Stride), make([]int, len(w.Size))
	for axis, size := range w.Size {
		if source.shape()[axis] == 1 {
			strides[axis] = size
		}
		overlap[axis] = min(arith.CeilDiv(size, strides[axis]), maxOverlap+1)
	}
	monoid, ok := op.Regions[1].Monoid()
	if !ok || x.isComplex() || array.Count(overlap) > maxOverlap {
		return l.scatterAt(out, selected, source, op.Regions[1])
	}
	covering := func(perWindow tensor, fill any) []tensor {
		return coveringWindows(perWindow, x.shape(), strides, w.Low, overlap, fill)
	}
	total, updates := out.re, covering(source.re, 0)
	for i, choice := range covering(selected, nothing) {
		total = total.Unless(choice.Eq(places), total.Do(monoid, updates[i]))
	}
	return number{re: total}
}

// selections returns the place that each window selects.
func (l *lowering) selections(op *ir.Op, x number, places tensor, anyElement number) tensor {
	element, place := op.Regions[0].Params[0], array.Of(places.DType)
	l.Open()
	best, bestPlace := l.param(element), l.Expr(l.Param(place))
	next, nextPlace := l.param(element), l.Expr(l.Param(place))
	// The selector sees the earlier place first, so that ties end alike in whatever order a back end visits the window.
	selects := func(first, second number) tensor { return l.inline(op.Regions[0], []number{first, second})[0].re }
	keep := selects(best, next).Unless(nextPlace.Lt(bestPlace), selects(next, best).Not())
	keep = keep.And(bestPlace.Ge(0)).Or(nextPlace.Lt(0))
	combiner := l.Close(parts([]number{next.unless(keep, best), {re: nextPlace.Unless(keep, bestPlace)}})...)
	args := parts([]number{x, {re: places}, anyElement, {re: places.Like(nothing)}})
	results := l.Emit(ir.ReduceWindow, op.Attr, args, combiner)
	return l.Expr(results[len(results)-1])
}

// coveringWindows spreads a value of each window over the operand's shape. In the
// results together, each element meets every window that covers it, in row-major order.
func coveringWindows(perWindow tensor, shape, strides, low, overlap []int, fill any) []tensor {
	spread := []tensor{perWindow}
	for axis, stride := range strides {
		var shifted []tensor
		for _, x := range spread {
			x = repeat(x, axis, stride)
			for back := overlap[axis] - 1; back >= 0; back-- {
				shift := back*stride - low[axis]
				shifted = append(shifted, x.Pad(axis, shift, shape[axis]-shift-x.Shape[axis], fill))
			}
		}
		spread = shifted
	}
	return spread
}

// repeat makes n neighbours of each slice along an axis.
func repeat(x tensor, axis, n int) tensor {
	if n == 1 {
		return x
	}
	copies := x.Builder.Broadcast(x.Value, slices.Insert(slices.Clone(x.Shape), axis+1, n), ir.OtherAxes(x.Rank()+1, []int{axis + 1}))
	return x.Wrap(copies).Reshape(ir.With(x.Shape, axis, n*x.Shape[axis])...)
}

// scatterAt combines updates into target at row-major places, with a region of the source.
func (l *lowering) scatterAt(target number, places tensor, updates number, combiner *ir.Region) number {
	spec := ir.ScatterSpec{Indexing: ir.Indexing{CollapsedAxes: []int{0}, IndexedAxes: []int{0}, VectorAxis: places.Rank()}}
	results := l.Emit(ir.Scatter, spec, parts([]number{target.reshape(target.re.Len()), {re: places}, updates}), l.region(combiner))
	return l.regroup(results, []bool{target.isComplex()})[0].reshape(target.shape()...)
}
