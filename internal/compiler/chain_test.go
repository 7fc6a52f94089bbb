package compiler

import (
	"fmt"
	"testing"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

// attention mixes p[2] by the scores of p[0] against p[1], all [batch, position, head, feature].
// Its weights are whole numbers, so that any order of summation gives the same.
func attention(b *ir.Builder, p values, causal bool) (mixed, weights *ir.Value) {
	scores := b.Op(ir.Dot, ir.DotSpec{LeftBatch: []int{0, 2}, RightBatch: []int{0, 2}, LeftContract: []int{3}, RightContract: []int{3}}, p[0], p[1])
	if causal {
		positions := array.Of(array.Int32, scores.Shape...)
		scores = b.Apply(ir.Select, b.Compare(ir.GE, b.Iota(positions, 2), b.Iota(positions, 3)), scores, b.Full(scores.Type, -99))
	}
	spread := func(x *ir.Value) *ir.Value { return b.Broadcast(x, scores.Shape, []int{0, 1, 2}) }
	weights = with(b, ir.Max, b.Apply(ir.Sub, scores, spread(b.Reduce(ir.Max, scores, 3))), -20)
	weights = b.Apply(ir.Add, weights, spread(with(b, ir.Rem, b.Reduce(ir.Add, weights, 3), 5)))
	mixed = b.Op(ir.Dot, ir.DotSpec{LeftBatch: []int{0, 1}, RightBatch: []int{0, 2}, LeftContract: []int{3}, RightContract: []int{1}}, weights, p[2])
	return b.Transpose(mixed, 0, 2, 1, 3), weights
}

func attentionInputs(batch, queries, keys, heads, features int) arrays {
	return arrays{
		small(1, array.Float32, batch, queries, heads, features),
		small(2, array.Float32, batch, keys, heads, features),
		small(3, array.Float32, batch, keys, heads, features),
	}
}

func TestChainedProducts(t *testing.T) {
	for i, s := range [][5]int{{1, 19, 19, 12, 16}, {5, 17, 23, 3, 11}, {2, 128, 70, 2, 9}, {1, 260, 33, 1, 10}, {18, 12, 40, 2, 20}, {3, 131, 31, 2, 12}} {
		inputs := attentionInputs(s[0], s[1], s[2], s[3], s[4])
		check(t, fmt.Sprint(s), inputs, func(b *ir.Builder, p values) values {
			mixed, _ := attention(b, p, i%2 == 0)
			return values{mixed}
		})
		check(t, fmt.Sprint(s, " with its weights"), inputs, func(b *ir.Builder, p values) values {
			mixed, weights := attention(b, p, i%2 == 1)
			return values{mixed, weights}
		})
	}
	check(t, "in a loop", attentionInputs(2, 20, 20, 4, 10), func(b *ir.Builder, p values) values {
		return b.For(2, p, func(_ *ir.Value, s values) values {
			mixed, _ := attention(b, s, true)
			return values{with(b, ir.Rem, mixed, 3), s[0], s[1]}
		})
	})
	check(t, "two layers", arrays{small(1, array.Float32, 512, 20)}, func(b *ir.Builder, p values) values {
		hidden := with(b, ir.Max, matmul(b, p[0], b.Constant(small(2, array.Float32, 20, 230))), 0)
		return values{b.Apply(ir.Add, p[0], matmul(b, hidden, b.Constant(small(3, array.Float32, 230, 20))))}
	})
	check(t, "rows that need all others", arrays{small(1, array.Float32, 256, 10)}, func(b *ir.Builder, p values) values {
		gram := matmul(b, p[0], b.Transpose(with(b, ir.Add, p[0], 1), 1, 0))
		return values{matmul(b, b.Apply(ir.Add, gram, b.Transpose(gram, 1, 0)), p[0])}
	})
}

func TestAttentionDoesNotStoreItsScores(t *testing.T) {
	const heads, length = 4, 2048
	f := build(attentionInputs(1, length, length, heads, 32), func(b *ir.Builder, p values) values {
		mixed, _ := attention(b, p, true)
		return values{mixed}
	})
	if e, _ := compiled(t, f, Options{}); e.ScratchBytes() > heads*length*length*4/16 {
		t.Errorf("a call needs %d bytes of scratch memory, for scores of %d", e.ScratchBytes(), heads*length*length*4)
	}
}
