package legalize

import (
	"math"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/ir"
)

// Selecting beats sorting where k is at most maxTopK, and n is at least minTopKRatio times k.
const (
	maxTopK      = 256
	minTopKRatio = 8
)

func (l *lowering) sort(op *ir.Op, args []*ir.Value) []*ir.Value {
	axis, last := op.Axis(), args[0].Rank()-1
	operands := make([]*ir.Value, len(args))
	for i, x := range args {
		if isIotaAlong(x, axis) {
			operands[i] = l.Iota(l.MoveAxis(x, axis, last).Type, last)
		} else {
			operands[i] = l.MoveAxis(x, axis, last)
		}
	}
	var order *ir.Value
	c := readComparator(op.Regions[0])
	if keys := c.keys(c.Results[0]); keys != nil && !op.HasEffects() {
		order = l.orderByKeys(c, keys, operands)
	} else {
		order = l.orderByComparator(c.Region, operands)
	}
	for i, x := range operands {
		operands[i] = l.MoveAxis(l.take(x, order), last, axis)
	}
	return operands
}

// orderByKeys sorts stably by each key, from the least significant up.
func (l *lowering) orderByKeys(c *comparator, keys []sortKey, operands []*ir.Value) *ir.Value {
	var order *ir.Value
	done := map[*ir.Value]*ir.Value{}
	for _, k := range slices.Backward(keys) {
		key := l.unsignedKey(l.evaluate(c, k.value, operands, done), k.totalOrder)
		if k.descending {
			key = l.Apply(ir.Not, key)
		}
		if order == nil {
			order = l.argsort(key)
		} else {
			order = l.take(order, l.argsort(l.take(key, order)))
		}
	}
	return order
}

func (l *lowering) argsort(key *ir.Value) *ir.Value {
	return l.permutation([]*ir.Value{key, l.positions(key)}, func(p []*ir.Value) []*ir.Value {
		return []*ir.Value{l.Compare(ir.LT, p[0], p[1])}
	})
}

func (l *lowering) orderByComparator(old *ir.Region, operands []*ir.Value) *ir.Value {
	if x := operands[len(operands)-1]; x.DType != array.Int32 || !isIotaAlong(x, x.Rank()-1) {
		operands = slices.Concat(operands, []*ir.Value{l.positions(x)})
	}
	return l.permutation(operands, func(p []*ir.Value) []*ir.Value { return l.Inline(old, p[:len(old.Params)]) })
}

// permutation sorts along the last axis, and returns what becomes of the last operand.
func (l *lowering) permutation(operands []*ir.Value, less func([]*ir.Value) []*ir.Value) *ir.Value {
	var pairs []array.Type
	for _, x := range operands {
		pairs = append(pairs, array.Of(x.DType), array.Of(x.DType))
	}
	return l.Emit(ir.Sort, ir.Axis(operands[0].Rank()-1), slices.Clone(operands), l.Region(pairs, less))[len(operands)-1]
}

// positions numbers the last axis of x.
func (l *lowering) positions(x *ir.Value) *ir.Value {
	last := x.Rank() - 1
	if n := x.Shape[last]; n > math.MaxInt32 {
		err := fault.New(fault.ErrLimit, "cannot sort %d elements in a row; the limit is %d", n, math.MaxInt32)
		err.Pos = l.Pos
		panic(err)
	}
	return l.Iota(array.Of(array.Int32, x.Shape...), last)
}

// take picks from each row of x, along the last axis, the positions in the same row of indices.
func (l *lowering) take(x, indices *ir.Value) *ir.Value {
	last := x.Rank() - 1
	if isIotaAlong(x, last) {
		return l.Convert(indices, x.DType)
	}
	rows, along := ir.Axes(last), []int{last}
	ix := ir.Indexing{CollapsedAxes: along, IndexedAxes: along, OperandBatchAxes: rows, IndexBatchAxes: rows, VectorAxis: x.Rank()}
	return l.Op(ir.Gather, ir.GatherSpec{Indexing: ix, Sizes: ir.Repeat(1, x.Rank())}, x, indices)
}

func (l *lowering) topK(x *ir.Value, k int) []*ir.Value {
	key, last := l.unsignedKey(x, true), x.Rank()-1
	var indices *ir.Value
	if key.DType == array.Uint32 && k <= maxTopK && k*minTopKRatio <= x.Shape[last] {
		indices = l.Emit(ir.TopK, ir.TopKSpec{K: k}, []*ir.Value{key})[1]
	} else {
		indices = l.SliceAxis(l.argsort(l.Apply(ir.Not, key)), last, 0, k)
	}
	return []*ir.Value{l.take(x, indices), indices}
}
