package legalize_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/pass"
	"github.com/weft/weft/internal/pass/legalize"
	"github.com/weft/weft/internal/testing/irtest"
	"github.com/weft/weft/internal/testing/passtest"
)

func TestRandomPrograms(t *testing.T) {
	for name, cfg := range map[string]irtest.Config{
		"all":      {MaxElements: 60},
		"networks": {Ops: 12, MaxElements: 100, Families: irtest.Convs | irtest.Windows | irtest.Joins | irtest.Reductions | irtest.Arithmetic},
		"sorts":    {Ops: 4, MaxElements: 100, Families: irtest.Sorts | irtest.Loops},
	} {
		t.Run(name, func(t *testing.T) {
			for seed := range passtest.Seeds(200) {
				f, inputs := irtest.Random(seed, cfg)
				passtest.Check(t, fmt.Sprint("seed ", seed), f, keyed, irtest.Compare, inputs)
			}
		})
	}
}

func TestGolden(t *testing.T) { passtest.Golden(t, lowered) }

// TestLongSums draws shapes that have, and lack, fitting divisors, with the summed axes in any order.
func TestLongSums(t *testing.T) {
	long := [][]int{{6145}, {8192}, {8209}, {12289}, {3, 4099}, {4099, 3}, {97, 101}, {9, 1031}, {2, 70, 64}, {1, 5, 1, 2000}, {1543, 7}}
	for seed := range passtest.Seeds(3 * uint64(len(long))) {
		random := rand.New(rand.NewPCG(seed, 0))
		dims := long[seed%uint64(len(long))]
		b := ir.NewBuilder()
		operand := func() (x *ir.Value, batch, summed []int) {
			shape := append([]int{2, 1 + random.IntN(2)}, dims...)
			place := random.Perm(len(shape))
			return b.Param(array.Of(array.Float32, ir.Pick(shape, ir.Inverse(place))...)), place[:1], place[2:]
		}
		var d ir.DotSpec
		var x, y *ir.Value
		x, d.LeftBatch, d.LeftContract = operand()
		y, d.RightBatch, d.RightContract = operand()
		initial := b.Param(array.Of(array.Float32))
		sum := b.Emit(ir.Reduce, ir.AxisList(d.LeftContract), []*ir.Value{x, initial}, b.Combiner(ir.Add, x.DType))[0]
		f := b.Finish("main", b.Op(ir.Dot, d, x, y), sum, b.Reduce(ir.Max, y, ir.Axes(y.Rank())...))
		passtest.Check(t, fmt.Sprint("seed ", seed), f, lowered, passtest.Identical, passtest.Inputs(f, 1)...)
	}
}

func TestLongSumOfMinusZeros(t *testing.T) {
	b := ir.NewBuilder()
	zero := b.Param(array.Of(array.Float32))
	f := b.Finish("main", b.Emit(ir.Reduce, ir.AxisList{0}, []*ir.Value{b.Splat(zero, []int{8209}), zero}, b.Combiner(ir.Add, zero.DType))...)
	passtest.Check(t, "−0", f, lowered, passtest.Identical, []*array.Array{array.ScalarBits(array.Float32, 1<<31)})
}

func TestHugeSumTakesSeveralStages(t *testing.T) {
	b := ir.NewBuilder()
	g, err := lowered(b.Finish("main", b.Reduce(ir.Add, b.Param(array.Of(array.Int8, 1<<30+3)), 0)))
	if err != nil || count(g, ir.Reduce) < 3 {
		t.Errorf("got %d stages and %v", count(g, ir.Reduce), err)
	}
}

func TestLongDotWithLargeResult(t *testing.T) {
	b := ir.NewBuilder()
	x, y := b.Param(array.Of(array.Float32, 130, 6150)), b.Param(array.Of(array.Float32, 6150, 130))
	f := b.Finish("main", b.Op(ir.Dot, ir.DotSpec{LeftContract: []int{1}, RightContract: []int{0}}, x, y))
	g := passtest.Check(t, "chain", f, lowered, passtest.Identical, passtest.Inputs(f, 1)...)
	if count(g, ir.Dot) != 2 || count(g, ir.Add) != 1 || count(g, ir.Reduce) != 0 {
		t.Error("want the sum of two Dots")
	}
}

// TestKeys sorts and selects every type, in total order, with NaNs of both signs and the limits of integers.
func TestKeys(t *testing.T) {
	for _, dtype := range array.DTypes(array.Any &^ array.Complex) {
		b := ir.NewBuilder()
		x := b.Param(array.Of(dtype, 24))
		results := append(b.Emit(ir.TopK, ir.TopKSpec{K: 3}, []*ir.Value{x}), b.Emit(ir.TopK, ir.TopKSpec{K: 24}, []*ir.Value{x})...)
		sort := func(order ir.Comparison, x *ir.Value) {
			less := b.Region(ir.Repeat(array.Of(dtype), 2), func(p []*ir.Value) []*ir.Value { return b.Emit(ir.Compare, order, p) })
			results = append(results, b.Emit(ir.Sort, ir.Axis(0), []*ir.Value{x}, less)...)
		}
		for _, direction := range []ir.Direction{ir.LT, ir.GT} {
			sort(ir.Comparison{Direction: direction, TotalOrder: dtype.Is(array.Float)}, x)
			// The usual order has no place for NaN, and keeps the two zeros in theirs.
			sort(ir.Comparison{Direction: direction}, b.Apply(ir.Select, b.Compare(ir.EQ, x, x), x, b.Full(x.Type, 0)))
		}
		f := b.Finish("main", results...)
		passtest.Check(t, dtype.String(), f, keyed, passtest.Identical, passtest.Inputs(f, 12)...)
	}
}

func TestNothingToDo(t *testing.T) {
	b := ir.NewBuilder()
	x := b.Param(array.Of(array.Float32, 8, 8))
	f := b.Finish("main", b.Reduce(ir.Add, b.Op(ir.Dot, ir.DotSpec{LeftContract: []int{1}, RightContract: []int{0}}, x, x), 0))
	if pass.Run(pass.Run(f, legalize.Pass), legalize.Last...) != f {
		t.Error("Run made a new function")
	}
}

func count(f *ir.Func, kind ir.Kind) (n int) {
	for op := range f.Body.All() {
		if op.Kind == kind {
			n++
		}
	}
	return n
}
