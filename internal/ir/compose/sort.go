package compose

import (
	"math"
	"math/bits"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/open"
)

// Sort sorts keys along an axis, stably and with NaN last, and reorders others alike.
func (b Builder) Sort(axis int, keys *ir.Value, others ...*ir.Value) []*ir.Value {
	Require(keys.DType, array.Any&^array.Complex)
	args := slices.Concat([]*ir.Value{keys}, others)
	var params []array.Type
	for _, x := range args {
		params = append(params, array.Of(x.DType), array.Of(x.DType))
	}
	less := b.Region(params, func(p []*ir.Value) []*ir.Value {
		comparison := ir.Comparison{Direction: ir.LT, TotalOrder: keys.DType.Is(array.Float)}
		return []*ir.Value{b.Op(ir.Compare, comparison, b.sortKey(p[0]), b.sortKey(p[1]))}
	})
	return b.Emit(ir.Sort, ir.Axis(Axis(axis, keys.Rank())), args, less)
}

// sortKey makes both zeros equal in the total order, and all NaNs.
func (b Builder) sortKey(x *ir.Value) *ir.Value {
	if !x.DType.Is(array.Float) {
		return x
	}
	zero := b.Scalar(x.DType, 0)
	unsigned := b.Where(b.Eq(x, zero), zero, x)
	return b.Where(b.Ne(x, x), b.Scalar(x.DType, math.NaN()), unsigned)
}

// ArgSort gives the positions that sort x.
func (b Builder) ArgSort(x *ir.Value, axis int) *ir.Value {
	return b.Sort(axis, x, b.positions(x, Axis(axis, x.Rank())))[1]
}

// Top gives the positions of the k greatest elements along the last axis, the greatest first.
func (b Builder) Top(x *ir.Value, k open.Size) *ir.Value {
	lengths, last := b.Lengths(), x.Rank()-1
	if k.IsConst() && !b.AnyOpen(x) {
		return b.Emit(ir.TopK, ir.TopKSpec{K: k.Bound()}, []*ir.Value{x})[1]
	}
	length := lengths.Dim(x, last)
	lengths.AtMost(open.Size{}, k, "k must be at least %v, not %v")
	lengths.AtMost(k, length, "k is %v, but the axis has %v elements")
	if !k.IsConst() {
		k = lengths.Clamp(k, open.Size{}, length)
	}
	top := b.Emit(ir.TopK, ir.TopKSpec{K: min(k.Bound(), x.Shape[last])}, []*ir.Value{x})[1]
	return lengths.Slice(top, last, open.Size{}, k, 1)
}

// SortRows gives the stable lexicographic order of a matrix's rows.
func (b Builder) SortRows(x *ir.Value) *ir.Value {
	order := b.Lengths().Iota(array.Int32, b.Lengths().Dims(x)[:1], 0)
	if x.Len() == 0 {
		return order
	}
	columns := b.Op(ir.Reverse, ir.AxisList{0}, b.Transpose(x, 1, 0))
	return b.For(x.Shape[1], []*ir.Value{order}, func(i *ir.Value, order []*ir.Value) []*ir.Value {
		return b.Sort(0, b.Take(b.RowAt(columns, i), 0, order[0]), order[0])[1:]
	})[0]
}

// Search counts in Int32, by bisection along the last axis, the sorted elements that stand in a relation to each key.
func (b Builder) Search(passes ir.Direction, sorted, keys *ir.Value) *ir.Value {
	return b.bisect(sorted, keys, func(elements, keys *ir.Value) *ir.Value { return b.Test(passes, elements, keys) })
}

// SearchSorted is Search, for LT or LE, in the order of Sort. The leading axes of sorted are those of keys, which may have any further ones.
func (b Builder) SearchSorted(passes ir.Direction, sorted, keys *ir.Value) *ir.Value {
	Require(sorted.DType, array.Boolean|array.Integer|array.Float)
	if sorted.Rank() == 0 || sorted.Rank() > 1 && sorted.Rank() != keys.Rank() {
		fail("needs a sorted vector, or sorted rows and keys of the same rank")
	}
	last := sorted.Rank() - 1
	if last > 0 {
		rows := b.Lengths().Dims(sorted)
		keys = b.broadcastTo(keys, b.commonDims(ir.With(rows, last, open.Const(1)), b.Lengths().Dims(keys)))
	}
	return b.bisect(sorted, keys, func(elements, keys *ir.Value) *ir.Value {
		if passes == ir.LE {
			return b.Or(b.Le(elements, keys), b.Ne(keys, keys))
		}
		return b.And(b.Not(b.Ge(elements, keys)), b.Eq(elements, elements))
	})
}

// bisect counts, for each key, the elements that pass. They must come before those that do not.
func (b Builder) bisect(sorted, keys *ir.Value, passes func(elements, keys *ir.Value) *ir.Value) *ir.Value {
	lengths, last := b.Lengths(), sorted.Rank()-1
	take := b.TakeAlong
	if sorted.Rank() != keys.Rank() {
		take = b.Take
	}
	n, count := sorted.Shape[last], lengths.Splat(b.Scalar(array.Int32, 0), lengths.Dims(keys))
	if sorted.Len() == 0 || keys.Len() == 0 {
		return count
	}
	RequireCount(array.Int32, n)
	length := lengths.Scalar(array.Int32, lengths.Dim(sorted, last))
	for step := 1 << (bits.Len(uint(n)) - 1); step > 0; step /= 2 {
		next := b.Add(count, step)
		count = b.Where(b.And(b.Le(next, length), passes(take(sorted, -1, b.Sub(next, 1)), keys)), next, count)
	}
	return count
}
