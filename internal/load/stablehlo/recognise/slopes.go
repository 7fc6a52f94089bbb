package recognise

import (
	"math"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/compose"
	"github.com/weft/weft/internal/pass/autodiff"
)

type expr = compose.Expr

// A formula emits an elementwise function of operands of one type.
type formula func(x []expr) expr

// A slopes emits the derivative of a function in each of its operands. One that is left out or empty is 0.
type slopes func(at point) []expr

// point is where slopes are wanted. Its values have one shape, and at least 32 bits.
type point struct {
	x []expr
	y expr
	// again applies the function to its operands, each shifted by a number.
	again func(shift ...float64) expr
}

// widened adapts slopes to a call whose first n arguments are the operands, as the file has them. f is the function itself.
func (s slopes) widened(n int, f *ir.Func) compose.Slopes {
	return func(b compose.Builder, x []*ir.Value, y *ir.Value) []*ir.Value {
		at := point{y: b.Expr(b.Widen(y))}
		at.x = ir.Each(x[:n], func(v *ir.Value) expr { return b.Expr(b.BroadcastTo(b.Convert(v, at.y.DType), y.Shape)) })
		at.again = func(shift ...float64) expr {
			shifted := ir.Each(ir.Axes(n), func(i int) *ir.Value { return b.Add(x[i], shift[i]) })
			return b.Expr(b.Widen(b.Op(ir.Call, f, shifted...)))
		}
		var narrow []*ir.Value
		for i, slope := range s(at) {
			narrow = append(narrow, nil)
			if slope.Value != nil && x[i].DType.Is(array.Inexact) {
				narrow[i] = b.Convert(slope.Value, y.DType)
			}
		}
		return narrow
	}
}

// withSlopes emits y, which has been computed from the operands, with these slopes in place of its own.
func withSlopes(b compose.Builder, name string, y *ir.Value, s slopes, operands ...*ir.Value) *ir.Value {
	last := func(_ compose.Builder, x []*ir.Value) *ir.Value { return x[len(operands)] }
	return b.WithSlopes(name, last, s.widened(len(operands), nil), append(operands, b.StopGradient(y))...)
}

// partial emits the derivative of a formula in operand i. It is taken in forward mode, where a branch that is not chosen cannot spoil it.
func partial(f formula, x []expr, i int) expr {
	b, args := x[0].Builder, ir.Each(x, func(x expr) *ir.Value { return x.Value })
	primal := build("formula", args, func(b compose.Builder, x []*ir.Value) *ir.Value { return f(ir.Each(x, b.Expr)).Value })
	forward := autodiff.Forward(primal, ir.With(make([]bool, len(x)), i, true), 1)
	return b.Expr(inline(b.IR(), forward, append(args, x[i].Full(1).Value))[1])
}

func slopesOf(f formula) slopes {
	return func(at point) []expr { return []expr{partial(f, at.x, 0)} }
}

// unary makes slopes of the derivative of y = f(x).
func unary(slope func(x, y expr) expr) slopes {
	return func(at point) []expr { return []expr{slope(at.x[0], at.y)} }
}

func op(kind ir.Kind) formula { return func(x []expr) expr { return x[0].Apply(kind) } }

func reciprocal(x expr) expr { return x.Like(1).Div(x) }

// The elementary functions.

func logAddExpSlopes(scale float64) slopes {
	return func(at point) []expr {
		first, second := compose.LogAddExpSlopes(at.x[0], at.x[1], scale)
		return []expr{first, second}
	}
}

// xLogSlopes is for x·log(v) or x·log1p(v).
func xLogSlopes(log ir.Kind, isEntropy bool) slopes {
	return func(at point) []expr {
		x, v := at.x[0], at.x[1]
		switch {
		case log == ir.Log1p:
			return []expr{v.Log1p(), x.Div(v.Add(1))}
		case isEntropy: // x/x would be NaN at 0.
			return []expr{v.Log().Add(1)}
		default:
			return []expr{v.Log(), x.Div(v)}
		}
	}
}

func logit(x []expr) expr { return x[0].Div(x[0].SubtractFrom(1)).Log() }

func log1mexp(x []expr) expr { return x[0].Neg().Apply(ir.Expm1).Neg().Log() }

func ofPi(kind ir.Kind) formula {
	return func(x []expr) expr { return x[0].Do(ir.Rem, 2).Mul(math.Pi).Apply(kind) }
}

// sinc is sin(πx)/(πx). Near 0, where the derivatives of that quotient cancel, it is a Taylor series.
func sinc(x []expr) expr {
	isNear := x[0].Abs().Lt(0.25)
	square := x[0].Unless(isNear.Not(), 0).Mul(math.Pi).Square()
	series := x[0].Full(1)
	for k := 18.0; k > 0; k -= 2 {
		series = series.Mul(square).Div(k * (k + 1)).SubtractFrom(1)
	}
	far := x[0].Unless(isNear, 1)
	return ofPi(ir.Sin)([]expr{far}).Div(far.Mul(math.Pi)).Unless(isNear, series)
}

var (
	logitSlope    = unary(func(x, _ expr) expr { return reciprocal(x.Mul(x.SubtractFrom(1))) })
	log1mexpSlope = unary(func(x, _ expr) expr { return reciprocal(x.Apply(ir.Expm1)) })
	sinPiSlope    = unary(func(x, _ expr) expr { return ofPi(ir.Cos)([]expr{x}).Mul(math.Pi) })
	cosPiSlope    = unary(func(x, _ expr) expr { return ofPi(ir.Sin)([]expr{x}).Mul(-math.Pi) })
	tanPiSlope    = unary(func(_, y expr) expr { return y.Square().Add(1).Mul(math.Pi) })
	mantissaSlope = unary(func(x, y expr) expr {
		isOwn := x.Eq(0).Or(x.IsFinite().Not())
		return y.Div(x.Unless(isOwn, 1)).Unless(isOwn, 1)
	})
)

func ldexpSlopes(at point) []expr { return []expr{at.x[1].Like(2).Do(ir.Pow, at.x[1])} }
