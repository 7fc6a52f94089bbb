package simplify

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

func init() {
	for _, kind := range ir.Kinds() {
		if kind.Elementwise() {
			rules[kind] = simplifyElementwise
		}
	}
	rules[ir.Bitcast] = simplifyBitcast
}

func simplifyElementwise(s *simplifier, kind ir.Kind, attr ir.Attr, args []*ir.Value) *ir.Value {
	var simpler *ir.Value
	switch {
	case kind == ir.Select:
		simpler = s.choose(args[0], args[1], args[2])
	case kind == ir.Convert:
		simpler = s.convert(args[0], array.DType(attr.(ir.ElementType)))
	case args[0].DType.Is(array.Complex): // Even x*1 is not x where a part is infinite.
	case kind == ir.Compare:
		simpler = s.compare(attr.(ir.Comparison), args[0], args[1])
	case len(args) == 1:
		simpler = s.unary(kind, args[0])
	case len(args) == 2:
		simpler = s.binary(kind, args[0], args[1])
	case kind == ir.Clamp && s.bounds(args[0]).atMost(s.bounds(args[1])) && s.bounds(args[1]).atMost(s.bounds(args[2])):
		simpler = args[1]
	}
	if simpler != nil {
		return simpler
	}
	return s.beforeBroadcast(kind, attr, args)
}

// beforeBroadcast computes an elementwise op without the axes that all its operands were only given by a view.
func (s *simplifier) beforeBroadcast(kind ir.Kind, attr ir.Attr, args []*ir.Value) *ir.Value {
	expands := func(v *ir.Value) bool {
		return v.Is(ir.Broadcast) || v.Is(ir.Iota) ||
			v.Is(ir.Reshape) && v.Op.Args[0].Rank() < v.Rank() && spreadAxes(ir.Reshape, ir.Shape(v.Shape), v.Op.Args[0]) != nil
	}
	if !all(args, expands) {
		return nil
	}
	shape := args[0].Shape
	var varying []int
	position := ir.Repeat(dropped, len(shape))
	for axis := range shape {
		if slices.ContainsFunc(args, func(v *ir.Value) bool { return variesAlong(v, axis) }) {
			position[axis], varying = len(varying), append(varying, axis)
		}
	}
	if len(varying) == len(shape) {
		return nil
	}
	smallShape, small := ir.Pick(shape, varying), make([]*ir.Value, len(args))
	for i, v := range args {
		small[i] = s.spread(v, smallShape, position)
	}
	return s.spread(s.op(kind, attr, small...), shape, varying)
}

func (s *simplifier) choose(pred, x, y *ir.Value) *ir.Value {
	switch {
	case x == y || isSplatOf(pred, 1):
		return x
	case isSplatOf(pred, 0):
		return y
	case pred.Is(ir.Not):
		return s.op(ir.Select, nil, pred.Op.Args[0], y, x)
	case x.Is(ir.Select) && x.Op.Args[0] == pred:
		return s.op(ir.Select, nil, pred, x.Op.Args[1], y)
	case y.Is(ir.Select) && y.Op.Args[0] == pred:
		return s.op(ir.Select, nil, pred, x, y.Op.Args[2])
	case x.DType == array.Bool && isSplatOf(x, 1) && isSplatOf(y, 0):
		return pred
	}
	return s.guardUpdates(pred, x, y)
}

func (s *simplifier) compare(c ir.Comparison, x, y *ir.Value) *ir.Value {
	if x != y || x.DType.Is(array.Float) && !c.TotalOrder {
		return nil
	}
	var holds int64
	if c.Direction == ir.EQ || c.Direction == ir.LE || c.Direction == ir.GE {
		holds = 1
	}
	return s.integers(array.Of(array.Bool, x.Shape...), holds)
}

func (s *simplifier) convert(x *ir.Value, to array.DType) *ir.Value {
	switch {
	case x.DType == to:
		return x
	case x.Is(ir.Convert) && s.keepsValue(x.Op.Args[0], x.DType):
		return s.op(ir.Convert, ir.ElementType(to), x.Op.Args[0])
	case saturates(x, to):
		return s.op(ir.Convert, ir.ElementType(to), x.Op.Args[0])
	case !x.DType.Is(array.Integer) || !to.Is(array.Integer) || x.Op == nil:
		return nil
	case x.Is(ir.Iota) && s.iotaFits(x) && s.bounds(x).fits(to):
		return s.op(ir.Iota, ir.IotaSpec{Type: array.Of(to, x.Shape...), Axis: x.Op.Attr.(ir.IotaSpec).Axis})
	case to.Size() < x.DType.Size() && s.of(x).virtual() && (x.Is(ir.Add) || x.Is(ir.Sub) || x.Is(ir.Mul)):
		// The low bits depend on low bits alone, and narrow lanes are faster.
		return s.op(x.Op.Kind, nil, s.op(ir.Convert, ir.ElementType(to), x.Op.Args[0]), s.op(ir.Convert, ir.ElementType(to), x.Op.Args[1]))
	}
	return nil
}

// saturates reports whether x is a float that is limited no further than its conversion to a narrow integer would limit it.
func saturates(x *ir.Value, to array.DType) bool {
	if !x.Is(ir.Min) && !x.Is(ir.Max) || !x.DType.Is(array.Float) || !to.Is(array.Integer) || to.Size() > 2 {
		return false
	}
	limit := x.Op.Args[1].Splat()
	least, most := to.Limits()
	return limit != nil && (x.Is(ir.Min) && limit.Float(0) >= float64(most) || x.Is(ir.Max) && limit.Float(0) <= float64(least))
}

// iotaFits reports whether the element type of an integer Iota holds all its indices.
func (s *simplifier) iotaFits(iota *ir.Value) bool { return s.bound(iota.Op).fits(iota.DType) }

// keepsValue reports whether converting x to dtype changes neither its value nor how it converts further.
func (s *simplifier) keepsValue(x *ir.Value, dtype array.DType) bool {
	switch {
	case x.DType == array.Bool:
		return true
	case x.DType.Is(array.Integer):
		return dtype.Is(array.Integer) && s.bounds(x).fits(dtype)
	default:
		return x.DType.Is(array.Float) && dtype.Is(array.Float) && dtype.Size() > x.DType.Size()
	}
}

func simplifyBitcast(s *simplifier, kind ir.Kind, attr ir.Attr, args []*ir.Value) *ir.Value {
	x, to := args[0], array.DType(attr.(ir.ElementType))
	switch {
	case x.DType == to:
		return x
	case x.Is(ir.Bitcast) && x.Op.Args[0].DType == to:
		return x.Op.Args[0]
	case x.DType.Size() == to.Size():
		return s.beforeBroadcast(kind, attr, args)
	}
	return nil
}
