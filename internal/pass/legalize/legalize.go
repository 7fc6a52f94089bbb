// Package legalize puts a function in the form that the native back end takes.
// In every region:
//
//   - Dot, Conv, Cumulative, and Reduce and ReduceWindow with Add or Mul do not
//     compute in 16-bit floats.
//   - Conv has channels last (ir.ConvSpec.ChannelsLast) and one batch group.
//     Neither it nor ReduceWindow has padding or base dilation.
//   - A Reduce with a monoid has at most tuning.MaxReduceTerms terms for each result,
//     and a Dot of floats at most tuning.MaxDotTerms.
//   - There is no Barrier.
//   - JAX's argmax and argmin are Reduces with monoids.
//   - Sort runs along the last axis. Its last operand is an Int32 Iota along it, and
//     only its last result is used. If its comparator compared keys, its operands
//     are a Uint32 or Uint64 key and the Iota, and it compares the keys with LT.
//   - TopK takes a Uint32 key, with 1 ≤ k ≤ 256 and 8k ≤ n, and only its indices are used.
//
// Package simplify keeps all of this true.
package legalize

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/tuning"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/pass"
)

// Pass puts a function in the back end's form, but for its barriers. The function must have been simplified and decomposed.
var Pass = pass.Pass{Name: "legalize", Run: legalize, Removes: isIllegal}

// Last holds the passes that come after the last simplification, which would merge what a barrier keeps apart and undo a layout.
var Last = []pass.Pass{
	{Name: "barriers", Run: withoutBarriers, Removes: func(op *ir.Op) bool { return op.Kind == ir.Barrier }},
	{Name: "layout", Run: func(f *ir.Func) *ir.Func { return separateResults(transposePoints(f)) }},
}

func legalize(f *ir.Func) *ir.Func {
	for op := range f.Body.All() {
		if needsWork(op) {
			l := &lowering{restored: map[*ir.Value]bool{}, isOpen: f.HasOpenLengths()}
			return ir.Rewrite(f, l.rule)
		}
	}
	return f
}

func withoutBarriers(f *ir.Func) *ir.Func {
	if !slices.ContainsFunc(f.Body.Ops, func(op *ir.Op) bool { return op.Contains(ir.Barrier) }) {
		return f
	}
	return ir.Rewrite(f, func(r *ir.Rewriter, op *ir.Op, args []*ir.Value) []*ir.Value {
		if op.Kind == ir.Barrier {
			return args
		}
		return r.Copy(op, args)
	})
}

func needsWork(op *ir.Op) bool {
	switch op.Kind {
	case ir.Dot:
		x := op.Args[0]
		return isHalf(x) || x.DType.Is(array.Float) && termsOf(x, op.Attr.(ir.DotSpec).LeftContract) > tuning.MaxDotTerms
	case ir.Conv:
		c := op.Attr.(ir.ConvSpec)
		return isHalf(op.Args[0]) || isEmpty(op.Args[1]) || !c.ChannelsLast() || c.BatchGroups > 1 || isPadded(c.Window)
	case ir.Reduce:
		return len(op.Results) == 2 || isHalf(op.Args[0]) || termsOf(op.Args[0], op.Axes()) > tuning.MaxReduceTerms
	case ir.ReduceWindow:
		return isHalf(op.Args[0]) || isPadded(op.Attr.(ir.Window))
	case ir.Scatter:
		return copiesFor(op) > 1
	case ir.Cumulative:
		return isHalf(op.Args[0])
	default:
		return op.Kind == ir.Sort || op.Kind == ir.TopK
	}
}

type lowering struct {
	*ir.Rewriter
	// restored holds the Transposes that take a Conv's result, or what is made
	// from it, back from channels last.
	restored map[*ir.Value]bool
	isOpen   bool // the function has run-time lengths
}

func (l *lowering) rule(r *ir.Rewriter, op *ir.Op, args []*ir.Value) []*ir.Value {
	l.Rewriter = r
	if len(op.Results) == 0 || isEmpty(op.Results[0]) {
		return l.Copy(op, args) // opt replaces it
	}
	if results := l.sink(op, args); results != nil {
		return results
	}
	return l.lower(op, args)
}

// lower takes shapes from args alone, since sink gives it ops whose axes it has permuted.
func (l *lowering) lower(op *ir.Op, args []*ir.Value) []*ir.Value {
	switch op.Kind {
	case ir.Dot:
		product := l.dot(op.Attr.(ir.DotSpec), l.widen(args[0]), l.widen(args[1]), tuning.MaxDotTerms)
		return []*ir.Value{l.Convert(product, args[0].DType)}
	case ir.Cumulative:
		return []*ir.Value{l.Convert(l.Op(op.Kind, op.Attr, l.widen(args[0])), args[0].DType)}
	case ir.Conv:
		return []*ir.Value{l.conv(op, args[0], args[1])}
	case ir.Reduce:
		return l.reduce(op, args)
	case ir.ReduceWindow:
		return l.reduceWindow(op, args)
	case ir.Scatter:
		return l.scatter(op, args)
	case ir.Sort:
		return l.sort(op, args)
	case ir.TopK:
		return l.topK(args[0], op.Attr.(ir.TopKSpec).K)
	default:
		return l.Copy(op, args)
	}
}

func (l *lowering) widen(x *ir.Value) *ir.Value {
	if isHalf(x) {
		return l.Convert(x, array.Float32)
	}
	return x
}

// widenFor widens the operand of a monoid that rounds.
func (l *lowering) widenFor(monoid ir.Kind, x *ir.Value) *ir.Value {
	if monoid == ir.Add || monoid == ir.Mul {
		return l.widen(x)
	}
	return x
}

// neutral emits a scalar that can join a reduction from initial any number of times without changing it.
func (l *lowering) neutral(monoid ir.Kind, initial *ir.Value) *ir.Value {
	dtype := initial.DType
	if monoid == ir.Add && dtype.Is(array.Float) && !initial.IsIdentity(monoid) {
		return l.Constant(array.ScalarBits(dtype, signBit(dtype))) // +0 would lose a sum of −0
	}
	return l.Constant(ir.Identity(monoid, dtype))
}

func signBit(dtype array.DType) uint64 { return 1 << (8*dtype.Size() - 1) }

func isHalf(v *ir.Value) bool { return v.DType.IsHalf() }

func isEmpty(v *ir.Value) bool { return v.Len() == 0 }

func termsOf(x *ir.Value, axes []int) int { return array.Count(ir.Pick(x.Shape, axes)) }
