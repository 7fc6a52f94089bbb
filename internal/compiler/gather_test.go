package compiler

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/compose"
)

// positions has integers from a little below 0 to a little above n.
func positions(n int, shape ...int) *array.Array {
	r := rand.New(rand.NewPCG(uint64(n), 0))
	return filled(array.Of(array.Int32, shape...), func(int) float64 { return float64(r.IntN(n+4) - 2) })
}

// A gather that has few places to read loads them all. The arrays end at guard pages, so it must load no others.
func TestGathersFromFewPlaces(t *testing.T) {
	const lanes = 75
	numbered := func(shape ...int) *array.Array {
		return filled(array.Of(array.Float32, shape...), func(i int) float64 { return float64(i) })
	}
	for _, n := range []int{2, 3, 8, 9, 16, 17, 33, 100, 255, 256, 257} {
		inputs := arrays{positions(n, lanes), numbered(n), numbered(lanes, n), numbered(n, lanes), numbered(300, lanes), positions(300, n)}
		check(t, fmt.Sprint(n, " places"), inputs, func(builder *ir.Builder, p values) values {
			b, at := compose.On(builder), p[0]
			row, throughTable := b.ExpandDims(at, 0), b.ExpandDims(b.Take(p[5], 0, at), 0)
			return values{b.Take(p[1], 0, at), b.TakeAlong(p[2], 1, b.ExpandDims(at, 1)), b.TakeAlong(p[3], 0, row), b.TakeAlong(p[4], 0, throughTable)}
		})
	}
}
