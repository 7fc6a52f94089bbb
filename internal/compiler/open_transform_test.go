package compiler_test

import (
	"context"
	"slices"
	"testing"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/compiler"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/compose"
	"github.com/weft/weft/internal/pass/batch"
	"github.com/weft/weft/internal/testing/irtest"
)

// sumOfPositiveSquares picks the positive elements of a vector, whose number depends on data, and weighs each square by its place among them.
func sumOfPositiveSquares(n int) *ir.Func {
	b := compose.On(ir.NewBuilder())
	x := b.Param(array.Of(array.Float32, n))
	found := b.Emit(ir.Compact, nil, values{b.Gt(x, 0), b.Scalar(array.Int32, float64(n))})
	picked := b.Take(x, 0, found[0])
	terms := b.Mul(b.Square(picked), b.Add(b.Iota(x.Type, 0), 1))
	return b.Finish("main", b.Reduce(ir.Add, b.Op(ir.Extent, ir.Axis(0), terms, found[1], b.Scalar(x.DType, 0)), 0))
}

func TestLengthsFromDataAreMappedAndDifferentiated(t *testing.T) {
	const lanes, n = 7, 20
	xs, sums, slopes := make([]float32, lanes*n), make([]float32, lanes), make([]float32, lanes*n)
	for lane := range lanes {
		place := float32(0)
		for i := lane * n; i < (lane+1)*n; i++ {
			xs[i] = float32(i*5%6 + lane - 5) // none are positive in the first lane, and all in the last
			if xs[i] > 0 {
				place++
				sums[lane], slopes[i] = sums[lane]+place*xs[i]*xs[i], 2*place*xs[i]
			}
		}
	}
	f, mapped := sumOfPositiveSquares(n), func(f *ir.Func) *ir.Func { return irtest.Mapped(f, []bool{true}, lanes) }
	for name, c := range map[string]struct {
		f    *ir.Func
		want *array.Array
	}{
		"map":               {mapped(f), array.From(sums, lanes)},
		"map of a gradient": {mapped(pullback(f)), array.From(slopes, lanes, n)},
		"gradient of a map": {pullback(mapped(f)), array.From(slopes, lanes, n)},
	} {
		for _, options := range []compiler.Options{{Backend: compiler.Interpreter}, {}, {Treatment: batch.Mask}} {
			e, err := compiler.Compile(c.f, options)
			if err != nil {
				t.Fatalf("%s: %v", name, err)
			}
			defer e.Close()
			got := array.New(c.want.Type)
			err = e.Run(context.Background(), [][]byte{array.From(slices.Clone(xs), lanes, n).Data}, [][]byte{got.Data})
			if err == nil {
				err = irtest.Compare([]*array.Array{got}, []*array.Array{c.want})
			}
			if err != nil || len(e.Fallbacks()) > 0 {
				t.Errorf("%s, on %v: %v; fallbacks: %v", name, e.Backend(), err, e.Fallbacks())
			}
		}
	}
}
