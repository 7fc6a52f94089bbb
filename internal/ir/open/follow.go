package open

import (
	"math"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

// This file evaluates ops on small integer tensors, with Sizes for their elements.

// follow computes an op's elements from those of its operands. It is nil if it cannot.
func (t *Tracker) follow(op *ir.Op, sizesOf func(*ir.Value) []Size) []Size {
	moves := op.Kind.Has(ir.StaticView) || op.Kind == ir.Concat || op.Kind == ir.Gather || op.Kind == ir.DynamicSlice
	if len(op.Results) != 1 || !t.HasSizes(op.Results[0]) || op.Results[0].Len() == 0 || !moves && !isArithmetic(op) ||
		slices.ContainsFunc(op.Args, func(x *ir.Value) bool { return !t.HasSizes(x) }) {
		return nil
	}
	args := ir.Each(op.Args, sizesOf)
	for i, sizes := range args {
		if len(sizes) != op.Args[i].Len() {
			return nil
		}
	}
	if moves {
		return moved(op, args)
	}
	if op.Kind == ir.Reduce {
		monoid, _ := op.Regions[0].Monoid()
		total, ok := args[1][0], true
		for i := 0; i < len(args[0]) && ok; i++ {
			total, ok = t.compute(&ir.Op{Kind: monoid, Results: op.Results}, []Size{total, args[0][i]})
		}
		if !ok {
			return nil
		}
		return []Size{total}
	}
	results := make([]Size, op.Results[0].Len())
	for i := range results {
		var ok bool
		results[i], ok = t.compute(op, ir.Each(args, func(sizes []Size) Size { return sizes[i] }))
		if !ok || len(results[i].String()) > 4*mostSpelled {
			return nil
		}
	}
	return results
}

func isArithmetic(op *ir.Op) bool {
	switch op.Kind {
	case ir.Add, ir.Sub, ir.Mul, ir.Div, ir.Rem, ir.Neg, ir.Abs, ir.Sign, ir.Min, ir.Max, ir.Clamp,
		ir.Compare, ir.Select, ir.Convert, ir.And, ir.Or, ir.Xor, ir.Not:
		return true
	case ir.Reduce:
		_, isMonoid := op.Regions[0].Monoid()
		return isMonoid && op.Results[0].Len() == 1
	default:
		return false
	}
}

// moved follows an op that only moves elements. It is nil if their places are not constants.
func moved(op *ir.Op, args [][]Size) []Size {
	y := op.Results[0]
	results, strides := make([]Size, y.Len()), array.Strides(y.Shape)
	from := sourceOf(op, args)
	if from == nil {
		return nil
	}
	for flat := range results {
		at := make([]int, y.Rank())
		for axis, stride := range strides {
			at[axis] = flat / stride % y.Shape[axis]
		}
		if op.Kind == ir.Reshape {
			results[flat] = args[0][flat]
			continue
		}
		operand, source := from(at)
		x, position := op.Args[operand], 0
		for axis, stride := range array.Strides(x.Shape) {
			position += stride * min(max(source[axis], 0), x.Shape[axis]-1)
		}
		results[flat] = args[operand][position]
	}
	return results
}

// sourceOf gives the map from a point of op's result to an operand and a point in that, which is yet to be clamped.
func sourceOf(op *ir.Op, args [][]Size) func(at []int) (operand int, source []int) {
	x := op.Args[0]
	switch spec := op.Attr.(type) {
	case ir.BroadcastSpec:
		return func(at []int) (int, []int) { return 0, ir.Pick(at, spec.Axes) }
	case ir.Permutation:
		return func(at []int) (int, []int) { return 0, ir.Pick(at, ir.Inverse(spec)) }
	case ir.AxisList:
		return func(at []int) (int, []int) {
			for _, axis := range spec {
				at[axis] = x.Shape[axis] - 1 - at[axis]
			}
			return 0, at
		}
	case ir.SliceSpec:
		return func(at []int) (int, []int) {
			for axis := range at {
				at[axis] = spec.Start[axis] + at[axis]*spec.Stride[axis]
			}
			return 0, at
		}
	case ir.Axis:
		return func(at []int) (operand int, _ []int) {
			for ; at[spec] >= op.Args[operand].Shape[spec]; operand++ {
				at[spec] -= op.Args[operand].Shape[spec]
			}
			return operand, at
		}
	}
	// What is left takes elements of a vector at the positions in its second operand.
	switch indices := args[len(args)-1]; {
	case op.Kind == ir.Reshape:
		return func(at []int) (int, []int) { return 0, at }
	case x.Rank() != 1 || len(args) != 2 || !AllConst(indices) || len(indices) != op.Results[0].Len() || op.Results[0].Rank() > 1:
		return nil
	case op.Kind == ir.Gather && len(op.Attr.(ir.GatherSpec).IndexedAxes) != 1:
		return nil
	default:
		return func(at []int) (int, []int) { return 0, []int{indices[slices.Concat(at, []int{0})[0]].Bound()} }
	}
}

// compute applies an elementwise op to Sizes, and reports whether it could.
func (t *Tracker) compute(op *ir.Op, x []Size) (_ Size, ok bool) {
	switch op.Kind {
	case ir.Select:
		if x[0].Is(1) || x[1].Same(x[2]) {
			return x[1], true
		}
		return x[2], x[0].Is(0)
	case ir.Min, ir.Max:
		if slices.ContainsFunc(x, isVast) && slices.ContainsFunc(x, func(s Size) bool { return s.IsComputed() && !s.IsBounded() }) {
			return Size{}, false
		}
		return t.function(map[ir.Kind]atomKind{ir.Min: least, ir.Max: greatest}[op.Kind], x[0], x[1]), true
	}
	if slices.ContainsFunc(x, isVast) {
		return x[0], op.Kind == ir.Convert && op.Results[0].DType == array.Int64
	}
	if op.Results[0].DType == array.Bool {
		holds, known := t.test(op, x)
		if holds {
			return Const(1), known
		}
		return Size{}, known
	}
	switch op.Kind {
	case ir.Convert:
		r := x[0].interval()
		return x[0], op.Results[0].DType == array.Int64 || op.Args[0].DType != array.Int64 || r.low >= math.MinInt32 && r.high <= math.MaxInt32
	case ir.Add:
		return x[0].Plus(x[1]), true
	case ir.Sub:
		return x[0].Minus(x[1]), true
	case ir.Mul:
		const mostTerms = 16
		r := x[0].interval().times(x[1].interval())
		return x[0].Times(x[1]), len(x[0].terms)*len(x[1].terms) <= mostTerms && (!AllConst(x) || math.Abs(r.low) < vast)
	case ir.Neg:
		return Size{}.Minus(x[0]), true
	case ir.Abs:
		return t.Max(x[0], Size{}.Minus(x[0])), true
	case ir.Sign:
		return t.Clamp(x[0], Const(-1), Const(1)), true
	case ir.Clamp:
		return t.Min(t.Max(x[1], x[0]), x[2]), true
	case ir.Div, ir.Rem: // They truncate: they round the magnitude down.
		negative, knowsSign := t.Less(x[0], Size{})
		positive, _ := t.Less(Size{}, x[1])
		if !knowsSign || !positive {
			return Size{}, false
		}
		sign := Const(1)
		if negative {
			sign = Const(-1)
		}
		truncated := t.Div(x[0].Times(sign), x[1]).Times(sign)
		if op.Kind == ir.Rem {
			return x[0].Minus(x[1].Times(truncated)), true
		}
		return truncated, true
	default:
		return Size{}, false
	}
}

// test is compute for an op that gives a Bool.
func (t *Tracker) test(op *ir.Op, x []Size) (holds, known bool) {
	switch op.Kind {
	case ir.Compare:
		if !AllConst(x) {
			t.Compared++
		}
		switch direction := op.Attr.(ir.Comparison).Direction; direction {
		case ir.EQ, ir.NE:
			holds, known = t.Equal(x[0], x[1])
			return holds == (direction == ir.EQ), known
		case ir.LT, ir.GE:
			holds, known = t.Less(x[0], x[1])
			return holds == (direction == ir.LT), known
		default:
			holds, known = t.Less(x[1], x[0])
			return holds == (direction == ir.GT), known
		}
	case ir.Convert:
		holds, known = t.Equal(x[0], Size{})
		return !holds, known
	case ir.Not:
		return x[0].Is(0), x[0].IsConst()
	case ir.And:
		return x[0].Is(1) && x[1].Is(1), AllConst(x)
	case ir.Or:
		return x[0].Is(1) || x[1].Is(1), AllConst(x)
	case ir.Xor:
		return !x[0].Same(x[1]), AllConst(x)
	default:
		return false, false
	}
}
