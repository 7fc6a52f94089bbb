package kir

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"
)

func TestFloat32FMARoundsOnce(t *testing.T) {
	r, twice := rand.New(rand.NewPCG(1, 0)), 0
	for range 20_000 {
		// Short factors make ties, which a tiny addend must break.
		x, y := float64(r.IntN(1<<14)-1<<13), float64(r.IntN(1<<13)+1)
		z := math.Ldexp(float64(r.IntN(200)-100), -r.IntN(60))
		exact := new(big.Float).SetPrec(200).SetFloat64(x * y)
		want, _ := exact.Add(exact, big.NewFloat(z)).Float32()
		b := NewBuilder()
		if got := b.Apply(FMA, b.Float(F32, x), b.Float(F32, y), b.Float(F32, z)).Float(); got != float64(want) {
			t.Fatalf("%v·%v + %v is %v, want %v", x, y, z, got, want)
		}
		if float32(x*y+z) != want {
			twice++
		}
	}
	if twice == 0 {
		t.Error("no case tells one rounding from two")
	}
}

func TestFoldingFollowsTheDefinitions(t *testing.T) {
	b := NewBuilder()
	i32 := func(x int64) *Node { return b.Int(I32, x) }
	i64 := func(x int64) *Node { return b.Int(I64, x) }
	f32 := func(x float64) *Node { return b.Float(F32, x) }
	nan, minusZero := f32(math.NaN()), b.Const(F32, 1<<31)
	for i, c := range [][2]*Node{
		{b.Apply(Add, i32(math.MaxInt32), i32(1)), i32(math.MinInt32)},
		{b.Apply(Div, i64(-7), i64(2)), i64(-3)},
		{b.Apply(DivU, i64(-1), i64(2)), i64(math.MaxInt64)},
		{b.Apply(MulWide, i64(-1), i64(1<<32+2)), i64(1<<33 - 2)},
		{b.Apply(Shl, i32(1), i32(32)), i32(0)},
		{b.Apply(ShrU, i32(-1), i32(-1)), i32(0)},
		{b.Apply(ShrS, i32(-5), i32(99)), i32(-1)},
		{b.Apply(MinU, i32(-1), i32(1)), i32(1)},
		{b.Apply(Min, i32(-1), i32(1)), i32(-1)},
		{b.Apply(Min, nan, f32(1)), f32(1)},
		{b.Apply(Max, f32(1), nan), nan},
		{b.Apply(Max, f32(0), minusZero), minusZero},
		{b.Apply(Ne, nan, nan), b.Bool(true)},
		{b.Apply(Eq, f32(0), minusZero), b.Bool(true)},
		{b.Apply(RoundEven, f32(-0.5)), minusZero},
		{b.Cast(Convert, I64, i32(-1)), i64(-1)},
		{b.Cast(ZeroExtend, I64, i32(-1)), i64(math.MaxUint32)},
		{b.Cast(Convert, I32, f32(-2.75)), i32(-2)},
		{b.Cast(Convert, F32, i64(1<<60+1<<36+1)), f32(1<<60 + 1<<37)},
		{b.Cast(Convert, F32, i64(0x7cce5d2a3485)), f32(0x7cce5d000000)},
		{b.Cast(Convert, F32, i32(-3)), f32(-3)},
		{b.Cast(ToHalf, I32, f32(65520)), i32(0x7c00)},
		{b.Cast(FromHalf, F32, i32(0x18001)), f32(-0x1p-24)},
	} {
		if c[0] != c[1] {
			t.Errorf("case %d is %v %#x, want %v %#x", i, c[0].Type, c[0].Bits, c[1].Type, c[1].Bits)
		}
	}
}
