package irtest

import (
	"math"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

// kindFor returns one of kinds that applies to dtype.
func (g *generator) kindFor(dtype array.DType, kinds ...ir.Kind) ir.Kind {
	return oneOf(g, slices.DeleteFunc(kinds, func(k ir.Kind) bool { return !dtype.Is(k.Accepts()) })...)
}

func (g *generator) unary() value {
	x := g.pick(anything)
	switch {
	case x.DType.Is(array.Complex):
		return x.with(g.Apply(oneOf(g, ir.Neg, ir.Real, ir.Imag), x.Value))
	case !x.exact():
		return x.with(g.Apply(oneOf(g, ir.Neg, ir.Abs, ir.IsFinite), x.Value))
	case x.DType.Is(array.Float) && g.chance(10):
		x = g.fit(x, span{bound: 64, fraction: 4})
		precision := ir.Precision{ExponentBits: 5, MantissaBits: g.between(1, 4)}
		return value{g.Op(ir.ReducePrecision, precision, x.Value), span{bound: math.Ldexp(1, int(math.Ceil(math.Log2(x.bound)))), fraction: x.fraction}}
	}
	kind := g.kindFor(x.DType, ir.Neg, ir.Abs, ir.Sign, ir.Not, ir.Popcount, ir.LeadingZeros, ir.Floor, ir.Ceil, ir.RoundEven, ir.RoundAway)
	x.bound = math.Ceil(x.bound)
	return x.with(g.Apply(kind, x.Value))
}

func (g *generator) binary() value {
	x := g.pick(anything)
	if !x.DType.Is(array.Inexact) {
		return g.integerBinary(x)
	}
	y := g.operand(x.Type, false)
	kind := oneOf(g, ir.Add, ir.Add, ir.Sub, ir.Mul, ir.Mul, ir.Max, ir.Min, ir.Rem, ir.Div, ir.Complex)
	isReal := x.DType.Is(array.Float)
	switch {
	case kind == ir.Complex && g.cfg.Complex && mayRound(x.DType) && x.exact() && y.exact(), (kind == ir.Max || kind == ir.Min) && isReal:
		s := g.admit(func() span { return x.join(y.span) }, &x, &y)
		return value{g.Apply(kind, x.Value, y.Value), s}
	case kind == ir.Rem && isReal && x.exact():
		return x.with(g.scalarOp(ir.Rem, x.Value, oneOf(g, 2.0, 3, -5)))
	case kind == ir.Div && isReal:
		s := g.admit(func() span { return x.times(span{bound: 1, fraction: 1}) }, &x)
		return value{g.scalarOp(ir.Div, x.Value, oneOf(g, 2.0, -2)), s}
	case kind == ir.Add || kind == ir.Sub:
		s := g.admit(func() span { return x.join(y.span).sum(2) }, &x, &y)
		return value{g.Apply(kind, x.Value, y.Value), s}
	}
	s := g.admitProducts(&x, &y, 1)
	return value{g.Apply(ir.Mul, x.Value, y.Value), s}
}

// admitProducts readies x and y for sums of n of their products.
func (g *generator) admitProducts(x, y *value, n int) span {
	if x.DType.Is(array.Complex) {
		n *= 4 // enough for the three-product method too
	}
	return g.admit(func() span { return x.times(y.span).sum(n) }, x, y)
}

func (g *generator) integerBinary(x value) value {
	kind := g.kindFor(x.DType, ir.Add, ir.Add, ir.Sub, ir.Mul, ir.Div, ir.Rem, ir.Pow, ir.Max, ir.Min, ir.And, ir.Or, ir.Xor,
		ir.ShiftLeft, ir.ShiftRightLogical, ir.ShiftRightArithmetic)
	y := g.operand(x.Type, true).Value
	switch {
	case kind == ir.Pow:
		y = g.scalarOp(ir.And, y, 7)
	case x.DType != array.Bool && g.chance(4):
		y = g.Full(x.Type, oneOf(g, -3.0, -1, 0, 1, 2, 3, 4, 7, 10, 31, 32))
	}
	return x.with(g.Apply(kind, x.Value, y))
}

// comparison compares an exact real x with another value.
func (g *generator) comparison(x value) *ir.Value {
	y := g.operand(x.Type, true)
	spec := ir.Comparison{Direction: ir.Direction(g.between(int(ir.EQ), int(ir.GE)))}
	if x.DType.Is(array.Float) && g.chance(6) {
		x, y, spec.TotalOrder = g.plainZeros(x), g.plainZeros(y), true
	}
	return g.Op(ir.Compare, spec, x.Value, y.Value)
}

func (g *generator) selection() value {
	if g.chance(4) {
		return value{Value: g.comparison(g.pick(exactReal))}
	}
	x := g.pick(anything)
	y := g.operand(x.Type, false)
	if x.DType.Is(realTypes) && g.chance(4) {
		z := g.operand(x.Type, false)
		s := g.admit(func() span { return x.join(y.span).join(z.span) }, &x, &y, &z)
		return value{g.Apply(ir.Clamp, y.Value, x.Value, z.Value), s}
	}
	s := g.admit(func() span { return x.join(y.span) }, &x, &y)
	pred := g.comparison(g.operand(array.Of(g.dtype(realTypes), x.Shape...), true))
	return value{g.Apply(ir.Select, pred, x.Value, y.Value), s}
}

func (g *generator) conversion() value {
	x := g.pick(anything)
	switch {
	case !x.exact():
		return g.convert(x, array.Float32)
	case !x.DType.Is(array.Integer|array.Float) || !g.chance(3):
		return g.convert(x, g.dtype(array.Any))
	}
	to := g.dtype(array.Integer)
	bits := g.Op(ir.Bitcast, ir.ElementType(narrowest(x.DType, to)), g.plainZeros(x).Value)
	if g.chance(2) {
		return x.with(g.Op(ir.Bitcast, ir.ElementType(x.DType), bits))
	}
	return value{Value: bits}
}

// narrowest returns to, or an unsigned type as wide as from if to is wider.
func narrowest(from, to array.DType) array.DType {
	for _, d := range array.DTypes(array.Unsigned) {
		if d.Size() == from.Size() && to.Size() > from.Size() {
			return d
		}
	}
	return to
}

// curve is a function on the interval of this centre and radius, with bounds on its slope and its magnitude there.
type curve struct {
	kind                         ir.Kind
	centre, radius, slope, bound float64
}

var curves = []curve{
	{ir.Sqrt, 4.25, 4, 1, 3}, {ir.Rsqrt, 4.5, 4, 2, 2}, {ir.Cbrt, 4.5, 4, 1, 3},
	{ir.Exp, 0, 2, 8, 8}, {ir.Exp, -4, 4, 1, 1}, {ir.Expm1, 0, 2, 8, 8},
	{ir.Log, 4.5, 4, 2, 3}, {ir.Log1p, 3.5, 4, 2, 3}, {ir.Logistic, 0, 8, 1, 1},
	{ir.Sin, 0, 8, 1, 1}, {ir.Cos, 0, 8, 1, 1}, {ir.Tan, 0, 1, 4, 2},
	{ir.Asin, 0, 0.75, 2, 1}, {ir.Acos, 0, 0.75, 2, 3}, {ir.Atan, 0, 8, 1, 2},
	{ir.Sinh, 0, 2, 4, 4}, {ir.Cosh, 0, 2, 4, 4}, {ir.Tanh, 0, 8, 1, 1}, {ir.Tanh, 0, 2, 1, 1},
	{ir.Asinh, 0, 8, 1, 3}, {ir.Acosh, 5.5, 4, 1, 3}, {ir.Atanh, 0, 0.75, 3, 1},
	{ir.Erf, 0, 4, 2, 1}, {ir.Erfc, 0, 4, 2, 2}, {ir.ErfInv, 0, 0.75, 2, 2},
	{ir.Lgamma, 3, 2, 2, 8}, {ir.Digamma, 3, 2, 2, 8}, {ir.BesselI1e, 0, 8, 1, 1},
}

// within maps x into an interval.
func (g *generator) within(x value, centre, radius float64) value {
	x = g.scaleDown(x, x.bound/radius)
	if centre != 0 {
		x.Value, x.bound = g.scalarOp(ir.Add, x.Value, centre), math.Abs(centre)+radius
		x.err += x.bound
	}
	return x
}

func (g *generator) transcendental() value {
	// ownError is what a function may be off by, in ε of its largest value.
	const ownError = 16
	x := g.pick(need{class: array.Float})
	if !mayRound(x.DType) {
		x = g.convert(x, array.Float32)
	}
	if !g.chance(4) {
		c := oneOf(g, curves...)
		x = g.within(x, c.centre, c.radius)
		return value{g.Apply(c.kind, x.Value), span{bound: c.bound, err: x.err*c.slope + ownError*c.bound}}
	}
	// With x in [-1, 1] and y in [1, 3], these three are at most 3 and have slopes below 4.
	x, y := g.within(x, 0, 1), g.within(g.operand(x.Type, false), 2, 1)
	s := span{bound: 3, err: 4*(x.err+y.err) + 3*ownError}
	if g.chance(4) {
		return value{g.Apply(ir.Pow, y.Value, x.Value), s}
	}
	return value{g.Apply(oneOf(g, ir.Div, ir.Div, ir.Atan2), x.Value, y.Value), s}
}

func (g *generator) randomBits() []value {
	spec := ir.RandomSpec{Philox: g.chance(2), Type: array.Of(oneOf(g, array.Uint32, array.Uint64), g.shape(g.between(0, 2), g.room)...)}
	results := g.Emit(ir.RandomBits, spec, []*ir.Value{g.operand(array.Of(array.Uint64, 2), true).Value})
	return []value{{Value: results[0]}, {Value: results[1]}}
}
