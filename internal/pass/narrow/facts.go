package narrow

import (
	"math"
	"slices"

	"github.com/weft/weft/internal/base/arith"
	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

// This file finds the range of a value's elements, and the runs along which they repeat.

// interval bounds whole numbers, inclusively.
type interval struct{ low, high int }

// unknown is the interval of a value that may be large, or no whole number. It is small enough to be exact in float32.
var unknown = interval{-1 << 23, 1 << 23}

var (
	nibbles       = interval{0, 15}
	signedNibbles = interval{-8, 7}
	bytes         = interval{0, math.MaxUint8}
	signedBytes   = interval{math.MinInt8, math.MaxInt8}
)

func (i interval) within(j interval) bool { return i.low >= j.low && i.high <= j.high }

func (i interval) plus(j interval) interval { return interval{i.low + j.low, i.high + j.high} }

func (i interval) moved(by int) interval { return i.plus(interval{by, by}) }

func (i interval) negated() interval { return interval{-i.high, -i.low} }

func (i interval) union(j interval) interval { return interval{min(i.low, j.low), max(i.high, j.high)} }

func (i interval) width() int { return i.high - i.low }

func (i interval) magnitude() int { return max(-i.low, i.high) }

// dtype is the type of byte that holds i.
func (i interval) dtype() array.DType {
	if i.low < 0 {
		return array.Int8
	}
	return array.Uint8
}

// limitsOf gives the whole numbers that a type holds exactly, as far as they are known.
func limitsOf(dtype array.DType) interval {
	switch {
	case dtype.IsHalf():
		return interval{-256, 256}
	case dtype.Is(array.Float):
		return unknown
	}
	least, most := dtype.Limits()
	return interval{int(max(least, int64(unknown.low))), int(min(most, uint64(unknown.high)))}
}

// rangeOf bounds the elements of v.
func (n *narrower) rangeOf(v *ir.Value) interval {
	r, found := n.ranges[v]
	if found {
		return r
	}
	r = unknown
	if v.Op != nil && v.DType.Is(array.Integer|array.Float) {
		r = n.rangeOfResult(v.Op)
	}
	// What does not fit its type has wrapped or been rounded.
	if r != unknown && !r.within(limitsOf(v.DType)) {
		r = unknown
	}
	if r == unknown && v.DType.Is(array.Integer) && v.DType.Size() < 4 {
		r = limitsOf(v.DType)
	}
	n.ranges[v] = r
	return r
}

func (n *narrower) rangeOfResult(op *ir.Op) interval {
	switch {
	case op.Kind == ir.Constant:
		return rangeOfArray(op.Literal())
	case op.Kind == ir.Convert, op.Kind.Has(ir.View):
		return n.rangeOf(op.Args[0])
	case op.Kind == ir.And:
		for _, x := range op.Args {
			if mask := x.Splat(); mask != nil && rangeOfArray(mask).low >= 0 {
				return interval{0, rangeOfArray(mask).high}
			}
		}
		return unknown
	case !slices.Contains([]ir.Kind{ir.Add, ir.Sub, ir.Xor, ir.Pad, ir.Concat}, op.Kind):
		return unknown
	}
	ranges := ir.Each(op.Args, n.rangeOf)
	if slices.Contains(ranges, unknown) {
		return unknown
	}
	switch op.Kind {
	case ir.Add:
		return ranges[0].plus(ranges[1])
	case ir.Sub:
		return ranges[0].plus(ranges[1].negated())
	}
	all := ranges[0]
	for _, r := range ranges {
		all = all.union(r)
	}
	switch {
	case op.Kind != ir.Xor:
		return all
	case all.within(nibbles):
		return nibbles
	}
	return unknown
}

// rangeOfArray reads a constant. It gives up on a large one as soon as its range is too wide to gain by.
func rangeOfArray(a *array.Array) interval {
	switch {
	case a.Len() == 0:
		return unknown
	case a.DType == array.Int8:
		return rangeOfBytes(array.View[int8](a))
	case a.DType == array.Uint8:
		return rangeOfBytes(a.Data)
	}
	r := interval{unknown.high, unknown.low}
	for i := range a.Len() {
		x := a.Float(i)
		if x != math.Trunc(x) || math.Abs(x) >= float64(unknown.high) {
			return unknown
		}
		r = r.union(interval{int(x), int(x)})
		if r.width() > bytes.width() {
			return unknown
		}
	}
	return r
}

func rangeOfBytes[T int8 | uint8](all []T) interval {
	const chunk, sevenBits = 4096, 128
	low, high := int(all[0]), int(all[0])
	for part := range slices.Chunk(all, chunk) {
		if high-low > sevenBits {
			return unknown
		}
		for _, x := range part {
			low, high = min(low, int(x)), max(high, int(x))
		}
	}
	return interval{low, high}
}

// runsOf gives, for each axis of v, a divisor of its length such that v is constant within each run of so many positions.
func (n *narrower) runsOf(v *ir.Value) []int {
	if n.runs[v] == nil {
		n.runs[v] = n.findRuns(v)
	}
	return n.runs[v]
}

func (n *narrower) findRuns(v *ir.Value) []int {
	op := v.Op
	if op == nil || !op.Kind.Has(ir.StaticView) && !op.Kind.Elementwise() {
		return ir.Repeat(1, v.Rank())
	}
	x, runs := op.Args[0], slices.Clone(v.Shape)
	from := n.runsOf(x)
	switch op.Kind {
	case ir.Reverse:
		return from
	case ir.Transpose:
		return ir.Pick(from, op.Permutation())
	case ir.Reshape:
		return reshapedRuns(x.Shape, from, v.Shape)
	case ir.Broadcast:
		for i, axis := range op.Attr.(ir.BroadcastSpec).Axes {
			if x.Shape[i] > 1 {
				runs[axis] = from[i]
			}
		}
	case ir.Slice:
		spec := op.Attr.(ir.SliceSpec)
		for axis, run := range from {
			if run < x.Shape[axis] {
				runs[axis] = arith.GCD(runs[axis], arith.GCD(run, spec.Start[axis]))
			}
			if run < x.Shape[axis] && spec.Stride[axis] > 1 {
				runs[axis] = 1
			}
		}
	default:
		for _, arg := range op.Args {
			for axis, run := range n.runsOf(arg) {
				runs[axis] = arith.GCD(runs[axis], run)
			}
		}
	}
	return runs
}

// reshapedRuns carries runs from one shape to another.
func reshapedRuns(from, runs, to []int) []int {
	// Within a span, the flat index may move by multiples of low, short of the next multiple of high.
	var spans []interval
	for axis, stride := range slices.Backward(array.Strides(from)) {
		if last := len(spans) - 1; last >= 0 && spans[last].high == stride {
			spans[last].high *= runs[axis]
		} else {
			spans = append(spans, interval{stride, stride * runs[axis]})
		}
	}
	result := ir.Repeat(1, len(to))
	for axis, stride := range array.Strides(to) {
		for _, s := range spans {
			if stride%s.low == 0 && s.high%stride == 0 {
				result[axis] = max(result[axis], arith.GCD(s.high/stride, to[axis]))
			}
		}
	}
	return result
}
