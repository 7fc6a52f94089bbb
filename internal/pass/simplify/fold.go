package simplify

import (
	"bytes"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/eval/interp"
	"github.com/weft/weft/internal/ir"
)

const (
	// maxSmall is the most elements in a constant that is read. Larger ones are weights.
	maxSmall = 256
	// maxExpanded is the most elements that folding makes out of fewer.
	maxExpanded = 48
)

func init() {
	rules[ir.Constant] = func(s *simplifier, _ ir.Kind, attr ir.Attr, _ []*ir.Value) *ir.Value {
		a := attr.(ir.Literal).Array
		size := a.DType.Size()
		if a.Rank() == 0 || a.Len() == 0 || !isSmall(a) || !bytes.Equal(a.Data[size:], a.Data[:len(a.Data)-size]) {
			return nil
		}
		return s.splat(s.constant(&array.Array{Type: array.Of(a.DType), Data: a.Data[:size:size]}), a.Shape)
	}
}

func isSmall(a *array.Array) bool { return a.Len() <= maxSmall }

// constant emits a; if its elements are all the same, as a view of a scalar.
func (s *simplifier) constant(a *array.Array) *ir.Value {
	return s.op(ir.Constant, ir.Literal{Array: a})
}

// integers emits an array of integers or Bools whose elements are all x.
func (s *simplifier) integers(t array.Type, x int64) *ir.Value {
	return s.splat(s.constant(array.ScalarBits(t.DType, uint64(x))), t.Shape)
}

func (s *simplifier) zeros(t array.Type) *ir.Value {
	return s.splat(s.constant(array.New(array.Of(t.DType))), t.Shape)
}

// fold returns the one result of op as a constant, or nil if that is unknown or over budget.
func (s *simplifier) fold(op *ir.Op) *ir.Value {
	result := op.Results[0]
	if !foldable(op.Kind) || result.Splat() != nil {
		return nil
	}
	if bounds := s.of(result).bounds; bounds.low == bounds.high {
		return s.integers(result.Type, bounds.low)
	}
	budget := maxExpanded
	for _, v := range op.Args {
		switch {
		case !isKnown(v):
			return nil
		case v.Is(ir.Constant) && isSmall(v.Literal()):
			budget = max(budget, v.Len())
		}
	}
	// A small slice of a weight reads no more than it gives.
	tooLarge := func(v *ir.Value) bool { return v.Len() > budget && (op.Kind != ir.Slice || !v.Is(ir.Constant)) }
	if result.Len() > budget || slices.ContainsFunc(op.Args, tooLarge) || !op.Speculable() || len(op.Captures()) > 0 {
		return nil
	}
	return s.constant(evaluate(op))
}

// foldable lists the ops whose work is bounded by the sizes of their operands and result.
func foldable(kind ir.Kind) bool {
	switch kind {
	case ir.Bitcast, ir.Reshape, ir.Transpose, ir.Reverse, ir.Slice, ir.Pad, ir.Concat,
		ir.DynamicSlice, ir.DynamicUpdateSlice, ir.Gather, ir.Scatter, ir.Reduce, ir.Cumulative, ir.Dot:
		return true
	default:
		return kind.Elementwise()
	}
}

func isKnown(v *ir.Value) bool {
	if v.Is(ir.Broadcast) || v.Is(ir.Reshape) {
		v = v.Op.Args[0]
	}
	return v.Is(ir.Constant) || v.Is(ir.Iota)
}

func evaluate(op *ir.Op) *array.Array {
	if op.Kind == ir.Constant {
		return op.Literal()
	}
	args := make([]*array.Array, len(op.Args))
	for i, v := range op.Args {
		args[i] = evaluate(v.Op)
	}
	return interp.Eval(op, args)[0]
}

// integerOf returns the element of an integer or Bool splat. A Uint64 of 2⁶³ or more wraps.
func integerOf(v *ir.Value) (int64, bool) {
	if a := v.Splat(); a != nil && !a.DType.Is(array.Inexact) {
		return a.Int(0), true
	}
	return 0, false
}

// isSplatOf reports whether v repeats x, which is a number of any real type. The sign of a zero is ignored.
func isSplatOf(v *ir.Value, x float64) bool {
	a := v.Splat()
	return a != nil && !a.DType.Is(array.Complex) && a.Float(0) == x
}
