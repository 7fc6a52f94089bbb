package rules

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/compose"
	"github.com/weft/weft/internal/load/dataflow"
	"github.com/weft/weft/internal/run/text"
	"github.com/weft/weft/internal/run/text/onnxops"
)

func init() { define("TfIdfVectorizer", 1, tfIdf) }

// gramsOf splits the pool of a TfIdfVectorizer, and keeps the lengths that are asked for.
func gramsOf(n *node, columns []int64) (kept []onnxops.Grams) {
	ints, texts, starts := n.int64s("pool_int64s"), n.texts("pool_strings"), n.ints("ngram_counts")
	require(len(ints) == 0 || len(texts) == 0, "has both pool_int64s and pool_strings")
	shortest, longest, pool := n.count("min_gram_length", 0), n.count("max_gram_length", 0), len(ints)+len(texts)
	for i, start := range starts {
		length, end := i+1, append(slices.Clip(starts), pool)[i+1]
		count := (end - start) / length
		require(0 <= start && start <= end && end <= pool && (end-start)%length == 0 && count <= len(columns), "ngram_counts does not fit the pool")
		if count > 0 && length >= shortest && length <= longest {
			g := onnxops.Grams{Columns: array.From(columns[:count], count)}
			if len(texts) > 0 {
				g.Tokens = array.FromStrings(texts[start:end], count, length)
			} else {
				g.Tokens = array.From(ints[start:end], count, length)
			}
			kept = append(kept, g)
		}
		columns = columns[count:]
	}
	return kept
}

// occurrences gives, as [rows, grams], how often each gram is in each row of x, with a gap between its tokens.
func occurrences(c *dataflow.Context, g onnxops.Grams, x *ir.Value, gap int) *ir.Value {
	length := g.Tokens.Shape[1]
	places, tokens := x.Shape[1]-(length-1)*gap, c.Constant(g.Tokens)
	found := c.Scalar(array.Bool, 1)
	for i := range length {
		found = c.And(found, c.Eq(c.ExpandDims(c.SliceAxis(x, 1, i*gap, i*gap+places), 2), c.Item(tokens, 1, i)))
	}
	return c.Reduce(ir.Add, c.Convert(found, array.Float32), 1)
}

// countIntegers does in the program what op does for strings.
func countIntegers(c *dataflow.Context, op onnxops.CountGrams, x *ir.Value) *ir.Value {
	compose.Require(x.DType, array.Signed)
	c.Fix(x, 0, 1)
	x = c.Convert(x, array.Int64)
	y := zeros(c, array.Float32, op.Width, x.Shape[0])
	for _, g := range op.Grams {
		length := g.Tokens.Shape[1]
		for gap := 1; gap-1 <= op.MostSkips && (length-1)*gap < x.Shape[1] && (length > 1 || gap == 1); gap++ {
			y = c.ScatterAt(ir.Add, y, c.Transpose(occurrences(c, g, x, gap), 1, 0), []*ir.Value{c.Constant(g.Columns)})
		}
	}
	return c.Transpose(y, 1, 0)
}

func tfIdf(n *node) dataflow.Lowering {
	n.need("mode", "max_skip_count")
	mode, weights, columns := n.choice("mode", "TF", "IDF", "TFIDF"), n.floats("weights"), n.int64s("ngram_indexes")
	require(len(columns) > 0 && slices.Min(columns) >= 0 && slices.Max(columns) < array.MaxBytes, "ngram_indexes are missing or out of range")
	op := onnxops.CountGrams{Grams: gramsOf(n, columns), MostSkips: n.int("max_skip_count", 0), Width: int(slices.Max(columns)) + 1}
	var step *text.Step
	if len(n.texts("pool_strings")) > 0 {
		step = text.Must(op)
	}
	return func(c *dataflow.Context) {
		x := c.In(0)
		require(x.Rank() == 1 || x.Rank() == 2, "needs a vector or a matrix")
		require((x.DType == array.String) == (step != nil), "its pool does not hold %v", x.DType)
		if x.Rank() == 1 {
			x = c.ExpandDims(x, 0)
		}
		var y *ir.Value
		if step != nil {
			y = c.Step(step, []*ir.Value{x}, dataflow.Gives(array.Float32, c.Dim(x, 0), op.Width))[0]
		} else {
			y = countIntegers(c, op, x)
		}
		if mode == "IDF" {
			y = c.Min(y, 1)
		}
		if mode != "TF" && len(weights) > 0 {
			y = onto(c, ir.Mul, y, along(c, c.Constant(arrayOf(y.DType, weights)), y, 1))
		}
		if c.In(0).Rank() == 1 {
			y = c.Reshape(y, op.Width)
		}
		c.Return(y)
	}
}
