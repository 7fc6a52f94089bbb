package rules

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/limit"
	"github.com/weft/weft/internal/front/model"
	"github.com/weft/weft/internal/load/dataflow"
)

// Maps stand only at the edges of a model. There a matrix takes their place, with a row for each map and a column for
// each key, and its port lists the keys. So these ops have little left to do.

func init() {
	defineML("ZipMap", 1, zipMap)
	defineML("DictVectorizer", 1, dictVectorizer)
	defineML("CastMap", 1, castMap)
}

// Maps describes a matrix that stands for maps.
type Maps struct {
	// Keys has none if the columns are the values of any keys, in ascending order.
	Keys model.Labels
	// Settled is false for an input that no op has read yet. The first to read it decides its keys.
	Settled bool
}

func zipMap(n *node) dataflow.Lowering {
	keys := n.classLabels("classlabels_int64s")
	n.maps = &Maps{Keys: keys, Settled: true}
	return func(c *dataflow.Context) {
		x := examples(c)
		require(x.DType == array.Float32 && x.Shape[1] == len(keys.Text), "needs float32 scores for %d labels, not %v", len(keys.Text), x.Type)
		c.Return(x)
	}
}

// takesMaps settles the keys of input 0.
func (n *node) takesMaps(keys model.Labels) {
	if len(n.Maps) == 0 || n.Maps[0] == nil {
		refuse("a map that is not an input of the model")
	}
	given := n.Maps[0]
	if given.Settled && !slices.Equal(given.Keys.Text, keys.Text) {
		refuse("a map from which another op takes other keys")
	}
	*given = Maps{Keys: keys, Settled: true}
}

func dictVectorizer(n *node) dataflow.Lowering {
	n.takesMaps(n.labels("int64_vocabulary", "string_vocabulary"))
	return func(c *dataflow.Context) { c.Return(c.In(0)) }
}

func castMap(n *node) dataflow.Lowering {
	target, width := n.choice("cast_to", "TO_FLOAT", "TO_INT64", "TO_STRING"), n.count("max_map", 1)
	dtype := map[string]array.DType{"TO_FLOAT": array.Float32, "TO_INT64": array.Int64, "TO_STRING": array.String}[target]
	var keys model.Labels
	if n.choice("map_form", "DENSE", "SPARSE") == "SPARSE" {
		if width > limit.Nodes {
			refuse("max_map %d, which is more than %d", width, limit.Nodes)
		}
		keys = model.IntLabels(countUp(width))
	}
	n.takesMaps(keys)
	return func(c *dataflow.Context) { c.Return(castTo(c, c.In(0), dtype)) }
}

// countUp lists 0, 1, … n-1.
func countUp(n int) []int64 {
	list := make([]int64, n)
	for i := range list {
		list[i] = int64(i)
	}
	return list
}
