package irtest

import (
	"math"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

const (
	maxError    = 512 // in ε, for any value in scope
	maxFraction = 8   // binary places of an exact value
)

// span is what is known of a float's elements, or of a complex one's parts.
// Integers and Bools are always exact, and their spans mean nothing.
type span struct {
	bound    float64 // on the magnitude
	fraction int     // if exact, elements are multiples of 2^-fraction
	err      float64 // bounds the absolute error, in ε; 0 means exact
}

type value struct {
	*ir.Value
	span
}

var (
	inputSpan = span{bound: 4, fraction: 1}
	unitSpan  = span{bound: 1}
)

func handles(values []value) []*ir.Value {
	list := make([]*ir.Value, len(values))
	for i, v := range values {
		list[i] = v.Value
	}
	return list
}

func (s span) join(t span) span {
	return span{max(s.bound, t.bound), max(s.fraction, t.fraction), max(s.err, t.err)}
}

// sum is the span of a sum of n terms, in any order.
func (s span) sum(n int) span {
	terms := float64(max(n, 1))
	if s.err > 0 {
		s.err = terms * (s.err + terms*s.bound)
	}
	s.bound *= terms
	return s
}

func (s span) times(t span) span {
	p := span{s.bound * t.bound, s.fraction + t.fraction, s.err*t.bound + t.err*s.bound}
	if p.err > 0 {
		p.err += p.bound
	}
	return p
}

// fits reports whether dtype holds all of an exact span, with bits to spare where Compare needs them.
func (s span) fits(dtype array.DType) bool {
	if s.err > 0 || !dtype.Is(array.Inexact) {
		return true
	}
	bits := map[array.DType]int{array.BFloat16: 8, array.Float16: 11, array.Float32: 20, array.Float64: 40}[dtype.Real()]
	return s.fraction <= maxFraction && s.bound <= math.Ldexp(1, bits-s.fraction)
}

func (v value) with(handle *ir.Value) value { return value{handle, v.span} }

func (v value) exact() bool { return v.err == 0 || !v.DType.Is(array.Inexact) }

// mayRound reports whether values of this type are allowed to be inexact.
func mayRound(dtype array.DType) bool { return dtype == array.Float32 || dtype == array.Float64 }

// scalarOp applies a binary op to x and a number.
func (g *generator) scalarOp(kind ir.Kind, x *ir.Value, y float64) *ir.Value {
	return g.Apply(kind, x, g.Full(x.Type, y))
}

// scaleDown multiplies x by the power of two that divides it by ratio or more.
func (g *generator) scaleDown(x value, ratio float64) value {
	if ratio <= 1 {
		return x
	}
	shift := int(math.Ceil(math.Log2(ratio)))
	scale := math.Ldexp(1, -shift)
	return value{g.scalarOp(ir.Mul, x.Value, scale), span{x.bound * scale, x.fraction + shift, x.err * scale}}
}

// settle keeps an inexact value's error within Compare's tolerance.
func (g *generator) settle(x value) value {
	if !x.DType.Is(array.Inexact) {
		return value{Value: x.Value}
	}
	x.bound = max(x.bound, 1)
	if x.exact() {
		return x
	}
	return g.scaleDown(x, max(x.err/maxError, x.bound/64))
}

// fit brings x within a span, which must be inexact if x is. It emits nothing if x is within it.
func (g *generator) fit(x value, s span) value {
	switch {
	case !x.DType.Is(array.Inexact):
		return x
	case s.err > 0:
		return value{g.scaleDown(x, max(x.err/s.err, x.bound/s.bound)).Value, s}
	case x.bound <= s.bound && x.fraction <= s.fraction:
		return x
	case x.DType.Is(array.Complex):
		re, im := g.fit(x.with(g.Apply(ir.Real, x.Value)), s), g.fit(x.with(g.Apply(ir.Imag, x.Value)), s)
		return re.with(g.Apply(ir.Complex, re.Value, im.Value))
	}
	if x.fraction > s.fraction {
		x = value{g.Apply(ir.Floor, x.Value), span{bound: math.Ceil(x.bound)}}
	}
	if x.bound <= s.bound {
		return x
	}
	// Wrapping around keeps more of x than clamping would.
	modulus := math.Ldexp(1, math.Ilogb(s.bound))
	if modulus == 1 {
		return value{g.Apply(ir.Sign, x.Value), unitSpan}
	}
	whole := g.scalarOp(ir.Mul, g.Apply(ir.RoundEven, g.scalarOp(ir.Mul, x.Value, 0.5/modulus)), 2*modulus)
	return value{g.Apply(ir.Sub, x.Value, whole), span{bound: modulus, fraction: x.fraction}}
}

// convert changes x's element type. An inexact x may only become a Float32.
func (g *generator) convert(x value, dtype array.DType) value {
	switch {
	case x.DType == dtype:
		return x
	case x.DType.Is(array.Complex) && !dtype.Is(array.Complex):
		return g.convert(x.with(g.Apply(oneOf(g, ir.Real, ir.Imag), x.Value)), dtype)
	case !x.exact():
		x.err += x.bound
	case !dtype.Is(array.Inexact):
		x.span = span{}
	case x.DType == array.Bool:
		x.span = unitSpan
	case x.DType.Is(array.Integer):
		x = value{g.scalarOp(ir.Rem, x.Value, 7), span{bound: 6}}
	case !x.fits(dtype):
		x = g.fit(x, inputSpan)
	}
	return x.with(g.Convert(x.Value, dtype))
}

// admit narrows exact operands of one type, or else widens that type, until it
// holds the span that result gives for them.
func (g *generator) admit(result func() span, operands ...*value) span {
	for _, narrow := range []span{inputSpan, {bound: 2}, unitSpan} {
		if result().fits(operands[0].DType) {
			return result()
		}
		for _, x := range operands {
			*x = g.fit(*x, narrow)
		}
	}
	for _, wider := range []array.DType{array.Float32, array.Float64} {
		if dtype := operands[0].DType; !result().fits(dtype) {
			if dtype.Is(array.Complex) {
				wider = array.Complex128
			}
			for _, x := range operands {
				*x = g.convert(*x, wider)
			}
		}
	}
	return result()
}

// plainZeros makes x's zeros positive, for an op that tells the two apart.
func (g *generator) plainZeros(x value) value {
	if !x.DType.Is(array.Float) {
		return x
	}
	zero := g.Full(x.Type, 0)
	return x.with(g.Apply(ir.Select, g.Compare(ir.EQ, x.Value, zero), zero, x.Value))
}
