package simplify

import (
	"math"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

// interval bounds the elements of an integer or Bool value, inclusively.
type interval struct{ low, high int64 }

// unbounded says nothing. It is also the interval of a Uint64 that may be 2⁶³ or more.
var unbounded = interval{math.MinInt64, math.MaxInt64}

func anyOf(dtype array.DType) interval {
	if dtype.Is(array.Inexact) || dtype == array.Uint64 {
		return unbounded
	}
	least, most := dtype.Limits()
	return interval{least, int64(most)}
}

// fits reports whether dtype holds every number of i.
func (i interval) fits(dtype array.DType) bool {
	least, most := dtype.Limits()
	return i != unbounded && i.low >= least && (i.high < 0 || uint64(i.high) <= most)
}

func (i interval) within(low, high int64) bool { return i.low >= low && i.high <= high }

func (i interval) union(j interval) interval { return interval{min(i.low, j.low), max(i.high, j.high)} }

// atMost reports whether no number of i is above any of j.
func (i interval) atMost(j interval) bool { return i != unbounded && j != unbounded && i.high <= j.low }

func (i interval) below(j interval) bool { return i.atMost(j) && i.high != j.low }

func (i interval) magnitude() float64 { return max(-float64(i.low), float64(i.high)) }

func (s *simplifier) bounds(v *ir.Value) interval { return s.of(v).bounds }

// bound gives the interval of op's result as if its type had no limits. It tells nothing unless it fits that type.
func (s *simplifier) bound(op *ir.Op) interval {
	args := op.Args
	if op.Kind.Has(ir.View) {
		return s.bounds(args[0])
	}
	switch op.Kind {
	case ir.Constant:
		return literalBounds(op.Literal())
	case ir.Iota:
		spec := op.Attr.(ir.IotaSpec)
		return interval{0, int64(spec.Type.Shape[spec.Axis]) - 1}
	case ir.Convert:
		return s.bounds(args[0])
	case ir.Select:
		return s.bounds(args[1]).union(s.bounds(args[2]))
	case ir.Concat, ir.Pad:
		bounds := s.bounds(args[0])
		for _, v := range args[1:] {
			bounds = bounds.union(s.bounds(v))
		}
		return bounds
	case ir.Clamp:
		return binaryBounds(ir.Min, binaryBounds(ir.Max, s.bounds(args[0]), s.bounds(args[1])), s.bounds(args[2]))
	case ir.Compare:
		return compareBounds(op.Attr.(ir.Comparison).Direction, s.bounds(args[0]), s.bounds(args[1]))
	}
	if op.Kind.Elementwise() && len(args) == 2 {
		return binaryBounds(op.Kind, s.bounds(args[0]), s.bounds(args[1]))
	}
	return unbounded
}

func literalBounds(a *array.Array) interval {
	if !isSmall(a) {
		return unbounded
	}
	bounds := interval{a.Int(0), a.Int(0)}
	for i := range a.Len() {
		bounds = bounds.union(interval{a.Int(i), a.Int(i)})
	}
	return bounds
}

func binaryBounds(kind ir.Kind, x, y interval) interval {
	const safe = 1 << 62
	natural := x.low >= 0 && y.low >= 0
	switch {
	case kind == ir.And && y.low >= 0:
		return interval{0, y.high}
	case kind == ir.And && x.low >= 0:
		return interval{0, x.high}
	case x == unbounded || y == unbounded:
		return unbounded
	case kind == ir.Max:
		return interval{max(x.low, y.low), max(x.high, y.high)}
	case kind == ir.Min:
		return interval{min(x.low, y.low), min(x.high, y.high)}
	case kind == ir.Add && x.magnitude()+y.magnitude() < safe:
		return interval{x.low + y.low, x.high + y.high}
	case kind == ir.Sub && x.magnitude()+y.magnitude() < safe:
		return interval{x.low - y.high, x.high - y.low}
	case kind == ir.Mul && x.magnitude()*y.magnitude() < safe:
		a, b, c, d := x.low*y.low, x.low*y.high, x.high*y.low, x.high*y.high
		return interval{min(a, b, c, d), max(a, b, c, d)}
	case kind == ir.Div && natural && y.low > 0:
		return interval{x.low / y.high, x.high / y.low}
	case kind == ir.Rem && natural && y.low > 0:
		return interval{0, min(x.high, y.high-1)}
	case kind == ir.ShiftRightLogical && natural:
		return interval{x.low >> y.high, x.high >> y.low}
	default:
		return unbounded
	}
}

func compareBounds(direction ir.Direction, x, y interval) interval {
	var always, never bool
	switch direction {
	case ir.LT:
		always, never = x.below(y), y.atMost(x)
	case ir.LE:
		always, never = x.atMost(y), y.below(x)
	case ir.GT:
		always, never = y.below(x), x.atMost(y)
	case ir.GE:
		always, never = y.atMost(x), x.below(y)
	case ir.EQ:
		never = x.below(y) || y.below(x)
	case ir.NE:
		always = x.below(y) || y.below(x)
	}
	switch {
	case always:
		return interval{1, 1}
	case never:
		return interval{0, 0}
	default:
		return interval{0, 1}
	}
}
