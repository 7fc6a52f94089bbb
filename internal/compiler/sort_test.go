package compiler

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

// awkwardRows has a row of each order that a sort may get wrong.
func awkwardRows(dtype array.DType, length int) *array.Array {
	r, special := rand.New(rand.NewPCG(1, 2)), edges(dtype)
	number := func(x int) uint64 { return array.Scalar(dtype, float64(x)).Bits(0) }
	patterns := []func(i int) uint64{
		func(int) uint64 { return 0 },
		func(int) uint64 { return 1<<64 - 1 },
		number,
		func(i int) uint64 { return number(length - i) },
		func(int) uint64 { return number(r.IntN(3)) },
		func(int) uint64 { return special[r.IntN(len(special))] },
		func(int) uint64 { return r.Uint64() },
	}
	a := array.New(array.Of(dtype, len(patterns), length))
	for i := range a.Len() {
		a.SetBits(i, patterns[i/length](i%length))
	}
	return a
}

// argsort sorts xs and their positions.
func argsort(b *ir.Builder, axis int, xs values, less func(p values) *ir.Value) values {
	xs = append(xs[:len(xs):len(xs)], b.Iota(array.Of(array.Int32, xs[0].Shape...), axis))
	var types []array.Type
	for _, x := range xs {
		types = append(types, array.Of(x.DType), array.Of(x.DType))
	}
	return b.Emit(ir.Sort, ir.Axis(axis), xs, b.Region(types, func(p values) values { return values{less(p)} }))
}

func TestSortAndTopKOfAwkwardRows(t *testing.T) {
	for _, dtype := range []array.DType{array.Int8, array.BFloat16, array.Uint32, array.Float32, array.Int64, array.Uint64, array.Float64} {
		for _, length := range []int{1, 2, 33, 64, 65, 301} {
			check(t, fmt.Sprint(dtype, length), arrays{awkwardRows(dtype, length)}, func(b *ir.Builder, p values) (results values) {
				for axis, direction := range []ir.Direction{ir.GT, ir.LT} {
					x := b.MoveAxis(p[0], 1, axis)
					results = append(results, argsort(b, axis, values{x}, func(p values) *ir.Value {
						return b.Op(ir.Compare, ir.Comparison{Direction: direction, TotalOrder: dtype.Is(array.Float)}, p[0], p[1])
					})...)
				}
				for _, k := range []int{1, max(length/8, 1), length} {
					results = append(results, b.Emit(ir.TopK, ir.TopKSpec{K: k}, p)...)
				}
				return results
			})
		}
	}
}

func TestTopKOfLongRows(t *testing.T) {
	check(t, "float32", arrays{awkwardRows(array.Float32, 20011)}, func(b *ir.Builder, p values) values { return b.Emit(ir.TopK, ir.TopKSpec{K: 50}, p) })
}

func TestSortWithAComparatorThatIsNoKey(t *testing.T) {
	for _, length := range []int{1, 2, 7, 64, 257} {
		inputs := arrays{small(1, array.Float64, 3, length), small(2, array.Int16, 3, length), array.Scalar(array.Bool, 1)}
		check(t, fmt.Sprint(length), inputs, func(b *ir.Builder, in values) values {
			byTwoKeys := argsort(b, 1, in[:2], func(p values) *ir.Value {
				return b.Apply(ir.Select, b.Compare(ir.EQ, p[0], p[1]), b.Compare(ir.GT, p[2], p[3]), b.Compare(ir.LT, p[0], p[1]))
			})
			byBranch := argsort(b, 1, in[:1], func(p values) *ir.Value {
				return b.If(in[2], func() values { return values{is(b, b.Apply(ir.Sub, p[0], p[1]), ir.GT, 0)} },
					func() values { return values{b.Compare(ir.LT, p[0], p[1])} })[0]
			})
			never := argsort(b, 1, in[:1], func(values) *ir.Value { return b.Scalar(array.Bool, 0) })
			return append(append(byTwoKeys, byBranch...), never...)
		})
	}
}

// The rows have runs that are in order, runs that are not, and NaNs, which this comparator cannot order.
func TestMergingRunsThatAreInOrder(t *testing.T) {
	for _, length := range []int{3, 65, 301} {
		check(t, fmt.Sprint(length), arrays{awkwardRows(array.Float32, length)}, func(b *ir.Builder, in values) values {
			return argsort(b, 1, values{in[0], in[0]}, func(p values) *ir.Value {
				return b.Apply(ir.Or, b.Compare(ir.LT, p[0], p[1]), b.Compare(ir.LT, p[2], p[3]))
			})
		})
	}
}
