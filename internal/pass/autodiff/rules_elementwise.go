package autodiff

import (
	"math"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

// A slope emits the derivative of y = f(x).
type slope func(d deriver, x, y *ir.Value) *ir.Value

func init() {
	for kind, slope := range map[ir.Kind]slope{
		ir.Sqrt:      func(d deriver, _, y *ir.Value) *ir.Value { return d.Div(d.like(y, 0.5), y) },
		ir.Rsqrt:     func(d deriver, x, y *ir.Value) *ir.Value { return d.Mul(d.Div(y, x), -0.5) },
		ir.Cbrt:      func(d deriver, _, y *ir.Value) *ir.Value { return d.Div(d.like(y, 1.0/3), d.Mul(y, y)) },
		ir.Exp:       func(_ deriver, _, y *ir.Value) *ir.Value { return y },
		ir.Exp2:      func(d deriver, _, y *ir.Value) *ir.Value { return d.Mul(y, math.Ln2) },
		ir.Expm1:     func(d deriver, _, y *ir.Value) *ir.Value { return d.Add(y, 1) },
		ir.Logistic:  func(d deriver, _, y *ir.Value) *ir.Value { return d.Mul(y, d.Sub(1, y)) },
		ir.Sin:       func(d deriver, x, _ *ir.Value) *ir.Value { return d.Apply(ir.Cos, x) },
		ir.Cos:       func(d deriver, x, _ *ir.Value) *ir.Value { return d.Neg(d.Apply(ir.Sin, x)) },
		ir.Tan:       func(d deriver, _, y *ir.Value) *ir.Value { return d.Add(d.Mul(y, y), 1) },
		ir.Asin:      func(d deriver, x, _ *ir.Value) *ir.Value { return d.Apply(ir.Rsqrt, d.oneMinusSquare(x)) },
		ir.Acos:      func(d deriver, x, _ *ir.Value) *ir.Value { return d.Neg(d.Apply(ir.Rsqrt, d.oneMinusSquare(x))) },
		ir.Sinh:      func(d deriver, x, _ *ir.Value) *ir.Value { return d.Apply(ir.Cosh, x) },
		ir.Cosh:      func(d deriver, x, _ *ir.Value) *ir.Value { return d.Apply(ir.Sinh, x) },
		ir.Tanh:      func(d deriver, _, y *ir.Value) *ir.Value { return d.oneMinusSquare(y) },
		ir.Asinh:     func(d deriver, x, _ *ir.Value) *ir.Value { return d.Apply(ir.Rsqrt, d.Add(d.Mul(x, x), 1)) },
		ir.Acosh:     acoshSlope,
		ir.Erf:       func(d deriver, x, _ *ir.Value) *ir.Value { return d.Mul(d.gaussian(x), 2/math.SqrtPi) },
		ir.Erfc:      func(d deriver, x, _ *ir.Value) *ir.Value { return d.Mul(d.gaussian(x), -2/math.SqrtPi) },
		ir.ErfInv:    func(d deriver, _, y *ir.Value) *ir.Value { return d.Mul(d.Apply(ir.Exp, d.Mul(y, y)), math.SqrtPi/2) },
		ir.Lgamma:    func(d deriver, x, _ *ir.Value) *ir.Value { return d.Apply(ir.Digamma, x) },
		ir.Digamma:   func(d deriver, x, _ *ir.Value) *ir.Value { return d.Apply(ir.Polygamma, d.like(x, 1), x) },
		ir.BesselI1e: besselSlope,
	} {
		rules[kind].jvp = func(s *site) []*ir.Value { return one(s.Mul(s.dx[0], slope(s.deriver, s.x[0], s.y[0]))) }
	}
	for kind, reciprocal := range map[ir.Kind]slope{
		ir.Log:   func(_ deriver, x, _ *ir.Value) *ir.Value { return x },
		ir.Log2:  func(d deriver, x, _ *ir.Value) *ir.Value { return d.Mul(x, math.Ln2) },
		ir.Log1p: func(d deriver, x, _ *ir.Value) *ir.Value { return d.Add(x, 1) },
		ir.Atan:  func(d deriver, x, _ *ir.Value) *ir.Value { return d.Add(d.Mul(x, x), 1) },
		ir.Atanh: func(d deriver, x, _ *ir.Value) *ir.Value { return d.oneMinusSquare(x) },
	} {
		rules[kind].jvp = func(s *site) []*ir.Value { return one(s.Div(s.dx[0], reciprocal(s.deriver, s.x[0], s.y[0]))) }
	}
	for kind, term := range map[ir.Kind]func(s *site, operand int) *ir.Value{
		ir.Abs: absTerm, ir.Sign: signTerm, ir.Div: divTerm, ir.Rem: remTerm, ir.Pow: powTerm, ir.Max: extremeTerm, ir.Min: extremeTerm,
		ir.Atan2: atan2Term, ir.Zeta: zetaTerm, ir.Polygamma: polygammaTerm, ir.Clamp: clampTerm, ir.FMA: fmaTerm,
	} {
		rules[kind].jvp = func(s *site) []*ir.Value { return one(s.sumOfTerms(func(i int) *ir.Value { return term(s, i) })) }
	}
	rules[ir.Div].transpose = func(s *site, ct *ir.Value) []*ir.Value {
		if s.active[1] {
			return nil
		}
		return one(s.Div(ct, s.x[1]))
	}
	rules[ir.Mul] = bilinear(func(s *site, ct *ir.Value, operand int) *ir.Value { return s.Mul(ct, s.x[1-operand]) })
	rules[ir.Add] = rule{
		jvp:       func(s *site) []*ir.Value { return one(s.add(s.dx[0], s.dx[1])) },
		transpose: func(_ *site, ct *ir.Value) []*ir.Value { return []*ir.Value{ct, ct} },
	}
	rules[ir.Sub] = rule{
		jvp: func(s *site) []*ir.Value { return one(s.sub(s.dx[0], s.dx[1])) },
		transpose: func(s *site, ct *ir.Value) []*ir.Value {
			if !s.active[1] {
				return one(ct)
			}
			return []*ir.Value{ct, s.Neg(ct)}
		},
	}
	for _, kind := range []ir.Kind{ir.Neg, ir.ReducePrecision, ir.Reverse, ir.Barrier} {
		rules[kind] = linear(func(s *site, ct *ir.Value) []*ir.Value { return one(s.Op(kind, s.op.Attr, ct)) })
	}
	rules[ir.Convert] = linear(func(s *site, ct *ir.Value) []*ir.Value { return one(s.Convert(ct, s.x[0].DType)) })
	rules[ir.Real] = rules[ir.Convert]
	rules[ir.Imag] = linear(func(s *site, ct *ir.Value) []*ir.Value {
		if !isComplex(s.x[0]) {
			return one(nil)
		}
		return one(s.imaginary(s.Neg(ct)))
	})
	rules[ir.Complex] = linear(func(s *site, ct *ir.Value) []*ir.Value {
		return []*ir.Value{s.Apply(ir.Real, ct), s.Neg(s.Apply(ir.Imag, ct))}
	})
	rules[ir.Select] = linear(func(s *site, ct *ir.Value) []*ir.Value {
		zeros := s.like(ct, 0)
		return s.eachActive(func(i int) *ir.Value { return s.Apply(ir.Select, ir.With([]*ir.Value{s.x[0], zeros, zeros}, i, ct)...) })
	})
}

// oneMinusSquare keeps its accuracy near ±1.
func (d deriver) oneMinusSquare(x *ir.Value) *ir.Value { return d.Mul(d.Add(x, 1), d.Sub(1, x)) }

func (d deriver) gaussian(x *ir.Value) *ir.Value { return d.Apply(ir.Exp, d.Neg(d.Mul(x, x))) }

// acoshSlope takes two roots, since one would be on the wrong branch in the left half of the plane.
func acoshSlope(d deriver, x, _ *ir.Value) *ir.Value {
	return d.Mul(d.Apply(ir.Rsqrt, d.Add(x, -1)), d.Apply(ir.Rsqrt, d.Add(x, 1)))
}

// besselSlope has no i0e to call. Up to a limit it integrates exp(|x|(cos θ − 1))·cos θ·(cos θ − 1)
// by the midpoint rule, which is exact to rounding there, and then it uses the asymptotic series.
func besselSlope(d deriver, x, _ *ir.Value) *ir.Value {
	const limit, nodes, terms = 40, 32, 14
	wide := max(x.DType, array.Float32)
	a := d.Apply(ir.Abs, d.Convert(x, wide))
	isNear := d.Le(a, limit)
	near, far := d.Where(isNear, a, d.like(a, limit)), d.Where(isNear, d.like(a, limit), a)
	var integral, series *ir.Value
	for k := range nodes {
		c := math.Cos(math.Pi * (float64(k) + 0.5) / nodes)
		integral = d.add(integral, d.Mul(d.Apply(ir.Exp, d.Mul(near, c-1)), c*(c-1)/nodes))
	}
	term := d.Apply(ir.Rsqrt, d.Mul(far, 2*math.Pi))
	for k := 0.0; k < terms; k++ {
		term = d.Div(term, far)
		series = d.add(series, d.Mul(term, -(k+0.5)))
		term = d.Mul(term, ((2*k+1)*(2*k+1)-4)/(8*(k+1)))
	}
	return d.Convert(d.Where(isNear, integral, series), x.DType)
}

func absTerm(s *site, _ int) *ir.Value {
	x, dx := s.x[0], s.dx[0]
	if isComplex(x) {
		return s.realPart(s.Mul(dx, s.Div(s.Conj(x), s.Convert(s.nonzero(s.y[0]), x.DType))))
	}
	return s.Mul(dx, s.Where(s.Ge(x, 0), s.like(x, 1), s.like(x, -1)))
}

// signTerm is for complex numbers, whose sign turns with them.
func signTerm(s *site, _ int) *ir.Value {
	turn := s.Div(s.Apply(ir.Imag, s.Mul(s.dx[0], s.Conj(s.y[0]))), s.nonzero(s.Apply(ir.Abs, s.x[0])))
	return s.Mul(s.imaginary(turn), s.y[0])
}

func fmaTerm(s *site, operand int) *ir.Value {
	if operand == 2 {
		return s.dx[2]
	}
	return s.Mul(s.dx[operand], s.x[1-operand])
}

func divTerm(s *site, operand int) *ir.Value {
	if operand == 0 {
		return s.Div(s.dx[0], s.x[1])
	}
	return s.Mul(s.dx[1], s.Neg(s.Div(s.y[0], s.x[1])))
}

func remTerm(s *site, operand int) *ir.Value {
	if operand == 0 {
		return s.dx[0]
	}
	return s.Mul(s.dx[1], s.Apply(ir.RoundEven, s.Div(s.sub(s.y[0], s.x[0]), s.x[1])))
}

func powTerm(s *site, operand int) *ir.Value {
	base, exponent := s.x[0], s.x[1]
	if operand == 1 {
		return s.Mul(s.dx[1], s.Mul(s.Apply(ir.Log, s.nonzero(base)), s.y[0]))
	}
	if fill := exponent.Splat(); fill == nil || fill.Complex(0) == 0 { // x⁰ is flat at 0 too
		base = s.Where(s.Eq(exponent, 0), s.nonzero(base), base)
	}
	return s.Mul(s.dx[0], s.Mul(exponent, s.Apply(ir.Pow, base, s.Add(exponent, -1))))
}

func extremeTerm(s *site, operand int) *ir.Value {
	own, other := s.x[operand], s.x[1-operand]
	var wins *ir.Value
	switch {
	case isComplex(own):
		wins = s.Compare(ir.EQ, own, s.y[0])
	case s.op.Kind == ir.Max:
		wins = s.Compare(ir.GT, own, other)
	default:
		wins = s.Compare(ir.LT, own, other)
	}
	return s.Mul(s.dx[operand], s.Where(s.Compare(ir.EQ, own, other), s.like(own, 0.5), s.Where(wins, s.like(own, 1), 0)))
}

func atan2Term(s *site, operand int) *ir.Value {
	slope := s.Div(s.x[1-operand], s.add(s.Mul(s.x[0], s.x[0]), s.Mul(s.x[1], s.x[1])))
	if operand == 1 {
		slope = s.Neg(slope)
	}
	return s.Mul(s.dx[operand], slope)
}

func zetaTerm(s *site, operand int) *ir.Value {
	if operand == 0 {
		s.refuse("none is known in closed form for its exponent")
	}
	return s.Mul(s.dx[1], s.Neg(s.Mul(s.x[0], s.Apply(ir.Zeta, s.Add(s.x[0], 1), s.x[1]))))
}

func polygammaTerm(s *site, operand int) *ir.Value {
	if operand == 0 {
		s.refuse("its order is a whole number")
	}
	return s.Mul(s.dx[1], s.Apply(ir.Polygamma, s.Add(s.x[0], 1), s.x[1]))
}

// clampTerm gives nothing to any operand at a tie.
func clampTerm(s *site, operand int) *ir.Value {
	low, x, high := s.x[0], s.x[1], s.x[2]
	below := func(a, b *ir.Value) *ir.Value { return s.Compare(ir.LT, a, b) }
	switch operand {
	case 0:
		return s.Where(s.Apply(ir.And, below(x, low), below(low, high)), s.dx[0], 0)
	case 1:
		return s.Where(s.Apply(ir.And, below(low, x), below(x, high)), s.dx[1], 0)
	default:
		return s.Where(s.Apply(ir.Or, below(high, x), below(high, low)), s.dx[2], 0)
	}
}
