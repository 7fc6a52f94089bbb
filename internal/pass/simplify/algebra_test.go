package simplify_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/testing/irtest"
	"github.com/weft/weft/internal/testing/passtest"
)

// The programs of irtest have no NaN, infinity or overflow, which is where identities go wrong. These do.

var awkward = []float64{
	0, math.Copysign(0, -1), 1, -1, 2, -2, 3, 0.5, 7, 100, 0x1p-14, 0x1p-24, 0x1p15, 0x1p127, 0x1p-149, 0x1p-1074,
	math.Inf(1), math.Inf(-1), math.NaN(),
}

func awkwardArray(dtype array.DType) *array.Array {
	a := array.New(array.Of(dtype, len(awkward)))
	for i, x := range awkward {
		a.SetFloat(i, x)
	}
	return a
}

func TestBinaryIdentities(t *testing.T) {
	for _, dtype := range array.DTypes(array.Any) {
		input := awkwardArray(dtype)
		for kind := ir.Add; kind <= ir.ShiftRightArithmetic; kind++ {
			if !dtype.Is(kind.Accepts()) {
				continue
			}
			f := build(func(b *ir.Builder, p values) values {
				x := p[0]
				results := values{b.Apply(kind, x, x)}
				for _, c := range awkward {
					y := b.Full(x.Type, c)
					results = append(results, b.Apply(kind, x, y), b.Apply(kind, y, x), b.Apply(kind, b.Apply(kind, x, y), y))
				}
				return results
			}, input.Type)
			passtest.Check(t, fmt.Sprint(kind, " of ", dtype), f, simplified, passtest.Identical, []*array.Array{input})
		}
	}
}

func TestChainsOfConversions(t *testing.T) {
	for _, from := range array.DTypes(array.Any) {
		input := awkwardArray(from)
		f := build(func(b *ir.Builder, p values) (results values) {
			for _, through := range array.DTypes(array.Any) {
				for _, to := range array.DTypes(array.Any) {
					results = append(results, b.Op(ir.Convert, ir.ElementType(to), b.Op(ir.Convert, ir.ElementType(through), p[0])))
				}
			}
			return results
		}, input.Type)
		passtest.Check(t, from.String(), f, simplified, passtest.Identical, []*array.Array{input})
	}
}

// TestIntervals computes on integers whose bounds are known, and often overflow.
func TestIntervals(t *testing.T) {
	kinds := []ir.Kind{ir.Add, ir.Sub, ir.Mul, ir.Div, ir.Rem, ir.Max, ir.Min, ir.And, ir.Or, ir.ShiftRightLogical}
	dtypes := array.DTypes(array.Integer)
	for seed := range passtest.Seeds(400) {
		random := rand.New(rand.NewPCG(seed, 0))
		typ := array.Of(dtypes[random.IntN(len(dtypes))], 150)
		f := build(func(b *ir.Builder, p values) values {
			pool := values{p[0], b.Iota(typ, 0), b.Apply(ir.And, p[0], b.Full(typ, 7))}
			pick := func() *ir.Value {
				if random.IntN(3) == 0 {
					return b.Full(typ, awkward[random.IntN(len(awkward))])
				}
				return pool[random.IntN(len(pool))]
			}
			for range 20 {
				var v *ir.Value
				switch random.IntN(8) {
				case 0, 1:
					v = b.Apply(ir.Select, b.Compare(ir.Direction(random.IntN(6)), pick(), pick()), pick(), pick())
				case 2:
					v = b.Convert(b.Convert(pick(), dtypes[random.IntN(len(dtypes))]), typ.DType)
				case 3:
					v = b.Apply(ir.Clamp, pick(), pick(), pick())
				default:
					v = b.Apply(kinds[random.IntN(len(kinds))], pick(), pick())
				}
				pool = append(pool, v)
			}
			return pool
		}, typ)
		passtest.Check(t, fmt.Sprint("seed ", seed), f, simplified, irtest.Compare, passtest.Inputs(f, 2)...)
	}
}

// TestCounters runs 8-bit loops near their limits, where some counters wrap before they end.
func TestCounters(t *testing.T) {
	ends := func(start, limit, step int8, direction ir.Direction) bool {
		for range 300 {
			if start > limit || start == limit && direction == ir.LT {
				return true
			}
			start += step
		}
		return false
	}
	counter := array.Of(array.Int8)
	for _, direction := range []ir.Direction{ir.LT, ir.LE} {
		for _, start := range []int8{-128, -3, 0, 5, 120, 127} {
			for _, limit := range []int8{-128, 0, 5, 6, 126, 127} {
				for _, step := range []int8{-1, 1, 3, 100} {
					if !ends(start, limit, step, direction) {
						continue
					}
					f := build(func(b *ir.Builder, p values) values {
						constant := func(x int8) *ir.Value { return b.Scalar(array.Int8, float64(x)) }
						return b.While(values{constant(start), constant(100), p[0]},
							func(s values) *ir.Value { return b.Compare(direction, s[0], constant(limit)) },
							func(s values) values {
								term := b.Apply(ir.Add, b.Apply(ir.Max, s[0], constant(start)), b.Apply(ir.Min, s[1], constant(110)))
								return values{b.Apply(ir.Add, s[0], constant(step)), b.Apply(ir.Add, constant(step), s[1]), b.Apply(ir.Sub, term, s[2])}
							})
					}, counter)
					passtest.Check(t, fmt.Sprint(start, direction, limit, " by ", step), f, simplified, irtest.Compare, passtest.Inputs(f, 1)...)
				}
			}
		}
	}
}
