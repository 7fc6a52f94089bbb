package translate

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

func init() {
	primitive(ir.RandomBits, 1, func(s *site) ir.Attr { return s.randomSpec(s.shape(1)) })
	rules["@stablehlo.dynamic_rng_bit_generator"] = dynamic(rule{operands: 2, emit: func(s *site) []*ir.Value {
		return s.Emit(ir.RandomBits, s.randomSpec(s.known(s.args[1])), s.args[:1])
	}})
	rules["stablehlo.rng"] = dynamic(single(3, draw))
}

// randomSpec takes DEFAULT to be Philox, as XLA does on a CPU.
func (s *site) randomSpec(shape []int) ir.RandomSpec {
	philox := s.choice("rng_algorithm", "THREE_FRY", "PHILOX", "DEFAULT") > 0
	return ir.RandomSpec{Philox: philox, Type: array.Of(s.declared(1).DType, shape...)}
}

// freshState is the hidden state of stablehlo.rng, which must differ each time that the op runs.
var freshState = &ir.Host{
	Name:    "stablehlo.rng",
	Role:    ir.RoleDraw,
	Results: []array.Type{array.Of(array.Uint64, 2)},
	Run: func(_ context.Context, _, results []*array.Array) error {
		for i := range results[0].Len() {
			results[0].SetBits(i, rand.Uint64())
		}
		return nil
	},
}

// draw gives uniform numbers from a up to b, or normal ones of mean a and deviation b.
func draw(s *site) *ir.Value {
	dtype, shape := s.args[0].DType, s.known(s.args[2])
	normal := s.choice("rng_distribution", "UNIFORM", "NORMAL") == 1
	if dtype.Is(array.Complex) || normal && !dtype.Is(array.Float) {
		s.op.Fail("cannot draw %v from this distribution", dtype)
	}
	spec := ir.RandomSpec{Type: array.Of(array.Uint64, shape...)}
	bits := s.Emit(ir.RandomBits, spec, slices.Clone(s.Emit(ir.HostCall, freshState, nil)))[1]
	bounds := func(working array.DType) (a, b *ir.Value) {
		return s.Splat(s.Convert(s.args[0], working), shape), s.Splat(s.Convert(s.args[1], working), shape)
	}
	if !dtype.Is(array.Float) {
		a, b := bounds(array.Uint64)
		return s.Convert(s.Apply(ir.Add, a, s.Apply(ir.Rem, bits, s.Apply(ir.Sub, b, a))), dtype)
	}
	a, b := bounds(array.Float64)
	// An odd multiple of 2⁻⁵³ is strictly between 0 and 1.
	odd := s.Apply(ir.Or, s.Apply(ir.ShiftRightLogical, bits, s.like(bits, 11)), s.like(bits, 1))
	unit := s.Apply(ir.Mul, s.Convert(odd, array.Float64), s.like(a, 0x1p-53))
	if normal {
		centred := s.Apply(ir.Sub, s.Apply(ir.Add, unit, unit), s.like(a, 1))
		standard := s.Apply(ir.Mul, s.Apply(ir.ErfInv, centred), s.like(a, math.Sqrt2))
		return s.Convert(s.Apply(ir.Add, a, s.Apply(ir.Mul, b, standard)), dtype)
	}
	x := s.Convert(s.Apply(ir.Add, a, s.Apply(ir.Mul, s.Apply(ir.Sub, b, a), unit)), dtype)
	// Rounding may reach b, which is excluded.
	low, high := bounds(dtype)
	return s.Apply(ir.Select, s.Compare(ir.LT, x, high), x, low)
}
