package simplify

import (
	"math"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

// facts is what is known of a new value.
type facts struct {
	scope  *scope
	level  int // the depth of the outermost scope that could hold it
	bounds interval
	// work counts the cheap ops that make an element from broadcasts, iotas and scalar constants.
	work uint8
	// noMinusZero says that no element is −0, so that adding +0 changes nothing.
	noMinusZero bool
	// shared says that it has several uses. This is a hint, on which no result depends.
	shared bool
	// lowRank, unless nil, has the terms of which it is the sum.
	lowRank *lowRank
}

// maxVirtualWork is about as many cheap ops as a load from memory costs.
const maxVirtualWork = 4

// virtual reports whether the value is better computed where it is used than stored.
func (f *facts) virtual() bool { return f.work <= maxVirtualWork }

// of returns the facts of v. The pointer is good until the next op is emitted.
func (s *simplifier) of(v *ir.Value) *facts { return &s.facts[v.ID] }

// define records values that have just been made in the current scope.
func (s *simplifier) define(values ...*ir.Value) {
	here := s.current()
	for _, v := range values {
		s.facts = append(s.facts, facts{scope: here, level: here.depth, bounds: anyOf(v.DType), work: maxVirtualWork + 1})
	}
}

// learn derives the facts of v from those of its operands.
func (s *simplifier) learn(v *ir.Value) {
	f := s.of(v)
	f.work = s.work(v.Op)
	switch {
	case v.DType.Is(array.Float):
		f.noMinusZero = s.lacksMinusZero(v.Op)
	case !v.DType.Is(array.Complex) && !isEmpty(v):
		if bounds := s.bound(v.Op); bounds.fits(v.DType) {
			f.bounds = bounds
		}
	}
}

func (s *simplifier) work(op *ir.Op) uint8 {
	if op.Kind.Has(ir.StaticView) && op.Kind != ir.Broadcast {
		return s.of(op.Args[0]).work
	}
	switch op.Kind {
	case ir.Constant, ir.Iota, ir.Broadcast:
		return 0
	case ir.Add, ir.Sub, ir.Mul, ir.And, ir.Or, ir.Not, ir.Compare, ir.Select, ir.Convert:
		work := uint8(1)
		for _, v := range op.Args {
			if v.Is(ir.Constant) && v.Rank() > 0 {
				return maxVirtualWork + 1
			}
			work += s.of(v).work
		}
		return min(work, maxVirtualWork+1)
	default:
		return maxVirtualWork + 1
	}
}

func (s *simplifier) lacksMinusZero(op *ir.Op) bool {
	lacks := func(v *ir.Value) bool { return s.of(v).noMinusZero }
	switch kind := op.Kind; {
	case kind == ir.Constant:
		a := op.Literal()
		return a.Len() == 1 && !isMinusZero(a)
	case kind == ir.Abs, kind == ir.Exp, kind == ir.Iota:
		return true
	case kind.Has(ir.StaticView):
		return lacks(op.Args[0])
	case kind == ir.Add: // A sum is −0 only if all its terms are.
		return slices.ContainsFunc(op.Args, lacks)
	case kind == ir.Scatter:
		return sums(op) && lacks(op.Args[0])
	case kind == ir.Reduce:
		return sums(op) && lacks(op.Args[1])
	default:
		return false
	}
}

func isMinusZero(a *array.Array) bool { return a.Float(0) == 0 && math.Signbit(a.Float(0)) }

// sums reports whether op's combiner is an addition.
func sums(op *ir.Op) bool {
	monoid, ok := op.Regions[0].Monoid()
	return ok && monoid == ir.Add
}
