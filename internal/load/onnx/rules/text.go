package rules

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/compose"
	"github.com/weft/weft/internal/load/dataflow"
)

func init() { define("TfIdfVectorizer", 1, tfIdf) }

// grams are the sequences of one length that are counted, and the column of each.
type grams struct{ tokens, columns *array.Array }

// gramsOf splits the pool of a TfIdfVectorizer, and keeps the lengths that are asked for.
func gramsOf(n *node, columns []int64) (kept []grams) {
	if n.has("pool_strings") {
		refuse("attribute pool_strings")
	}
	pool, starts := n.int64s("pool_int64s"), n.ints("ngram_counts")
	shortest, longest := n.count("min_gram_length", 0), n.count("max_gram_length", 0)
	for i, start := range starts {
		length, end := i+1, append(slices.Clip(starts), len(pool))[i+1]
		count := (end - start) / length
		require(0 <= start && start <= end && end <= len(pool) && (end-start)%length == 0 && count <= len(columns), "ngram_counts does not fit the pool")
		if count > 0 && length >= shortest && length <= longest {
			kept = append(kept, grams{array.From(pool[start:end], count, length), array.From(columns[:count], count)})
		}
		columns = columns[count:]
	}
	return kept
}

// count gives, as [rows, grams], how often each gram is in each row of x, with a gap between its tokens.
func (g grams) count(c *dataflow.Context, x *ir.Value, gap int) *ir.Value {
	length := g.tokens.Shape[1]
	places, tokens := x.Shape[1]-(length-1)*gap, c.Constant(g.tokens)
	found := c.Scalar(array.Bool, 1)
	for i := range length {
		found = c.And(found, c.Eq(c.ExpandDims(c.SliceAxis(x, 1, i*gap, i*gap+places), 2), c.Item(tokens, 1, i)))
	}
	return c.Reduce(ir.Add, c.Convert(found, array.Float32), 1)
}

func tfIdf(n *node) dataflow.Lowering {
	n.need("mode", "max_skip_count")
	mode, skips, weights := n.choice("mode", "TF", "IDF", "TFIDF"), n.int("max_skip_count", 0), n.floats("weights")
	columns := n.int64s("ngram_indexes")
	require(len(columns) > 0 && slices.Min(columns) >= 0 && slices.Max(columns) < array.MaxBytes, "ngram_indexes are missing or out of range")
	all, width := gramsOf(n, columns), int(slices.Max(columns))+1
	return func(c *dataflow.Context) {
		given := c.In(0)
		compose.Require(given.DType, array.Signed)
		require(given.Rank() == 1 || given.Rank() == 2, "needs a vector or a matrix")
		batch := given.Shape[:given.Rank()-1]
		x := c.Reshape(c.Convert(given, array.Int64), array.Count(batch), given.Shape[len(batch)])
		y := zeros(c, array.Float32, width, x.Shape[0])
		for _, g := range all {
			length := g.tokens.Shape[1]
			for gap := 1; gap-1 <= skips && (length-1)*gap < x.Shape[1] && (length > 1 || gap == 1); gap++ {
				y = c.ScatterAt(ir.Add, y, c.Transpose(g.count(c, x, gap), 1, 0), []*ir.Value{c.Constant(g.columns)})
			}
		}
		y = c.Transpose(y, 1, 0)
		if mode == "IDF" {
			y = c.Min(y, 1)
		}
		if mode != "TF" && len(weights) > 0 {
			y = onto(c, ir.Mul, y, along(c, c.Constant(arrayOf(y.DType, weights)), y, 1))
		}
		c.Return(c.Reshape(y, slices.Concat(batch, []int{width})...))
	}
}
