package rules

import (
	"slices"
	"sync"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/compose"
	"github.com/weft/weft/internal/ir/forest"
	"github.com/weft/weft/internal/load/dataflow"
)

func init() {
	defineML("TreeEnsembleRegressor", 1, treeRegressor)
	defineML("TreeEnsembleClassifier", 1, treeClassifier)
	defineML("TreeEnsemble", 1, treeEnsemble)
}

// ensemble is a forest, and what is done with its sums before any transform.
type ensemble struct {
	forest.Forest
	thresholds, weights array.DType // Float32 or Float64
	averages            bool
	base                []float64 // none, one for all targets, or one for each
}

// aggregates has the values of the attribute aggregate_function, in the order in which TreeEnsemble numbers them.
var aggregates = []string{"AVERAGE", "SUM", "MIN", "MAX"}

func (e *ensemble) aggregate(name string) {
	e.averages = name == "AVERAGE"
	e.Combine = [...]ir.Kind{ir.Add, ir.Add, ir.Min, ir.Max}[slices.Index(aggregates, name)]
}

// scorer checks an ensemble, and returns what emits its Float64 scores.
func (n *node) scorer(e *ensemble) func(*dataflow.Context) *ir.Value {
	require(len(e.base) <= 1 || len(e.base) == e.Targets, "there are %d base values for %d targets", len(e.base), e.Targets)
	features := e.Check()
	requireFeatures := func(given int64) {
		require(given >= int64(features), "a node tests feature %d, but the input has %d features", features-1, given)
	}
	if len(n.Dims) > 0 {
		if dims := n.Dims[0]; len(dims) > 0 && dims[len(dims)-1].Size > 0 {
			requireFeatures(dims[len(dims)-1].Size)
		}
	}
	layouts := map[array.DType]func() *forest.Layout{}
	for _, dtype := range []array.DType{array.Float32, array.Float64} {
		layouts[dtype] = sync.OnceValue(func() *forest.Layout { return e.Lay(dtype, e.weights) })
	}
	return func(c *dataflow.Context) *ir.Value {
		x := c.Widen(examples(c))
		requireFeatures(int64(x.Shape[1]))
		if x.DType.Is(array.Integer) {
			x = c.Convert(x, e.thresholds)
		}
		scores := layouts[x.DType]().Score(compose.On(c.IR()), x)
		if e.averages {
			scores = c.Div(scores, max(len(e.Roots), 1))
		}
		if len(e.base) > 0 {
			scores = c.Add(scores, c.Constant(array.From(e.base, len(e.base))))
		}
		return scores
	}
}

func treeRegressor(n *node) dataflow.Lowering {
	e := n.listedTrees("target", n.count("n_targets", 1))
	if e.Targets == 1 { // skl2onnx repeats a leaf's number for each class, and relies on ONNX Runtime to count only the first.
		for i, node := range e.Nodes {
			e.Nodes[i].Votes = node.Votes[:min(len(node.Votes), 1)]
		}
	}
	e.aggregate(n.choice("aggregate_function", "SUM", "AVERAGE", "MIN", "MAX"))
	score, post := n.scorer(e), transforms[n.postTransform()]
	return func(c *dataflow.Context) { c.Return(post(c, c.Convert(score(c), array.Float32))) }
}

// treeClassifier follows the converters where there are two classes and the leaves vote for only one. The sum is then
// the second class's score, whichever they name. It is a probability if no weight is negative and no transform makes one of it,
// as in scikit-learn's forests. Otherwise it is a margin, and the first class has its negation.
func treeClassifier(n *node) dataflow.Lowering {
	labels, transform := n.classLabels("classlabels_int64s"), n.postTransform()
	e := n.listedTrees("class", len(labels.Text))
	e.aggregate("SUM")
	ids := n.ints("class_ids")
	binary := e.Targets == 2 && len(ids) > 0 && slices.Min(ids) == slices.Max(ids) && (ids[0] == 0 || ids[0] == 1)
	isProbability := transform == "NONE" || transform == "PROBIT"
	if binary {
		for i := range e.Nodes {
			for k, vote := range e.Nodes[i].Votes {
				e.Nodes[i].Votes[k].Target, isProbability = 0, isProbability && vote.Weight >= 0
			}
		}
		e.Targets = 1
		if len(e.base) == 2 {
			e.base = e.base[ids[0]:][:1]
		}
	}
	score, post := n.scorer(e), transforms[transform]
	return n.classifier(labels, func(c *dataflow.Context) (class, scores *ir.Value) {
		scores = c.Convert(score(c), array.Float32)
		if !binary {
			return c.Arg(ir.Max, scores, 1), post(c, scores)
		}
		first := c.Apply(ir.Neg, scores)
		if isProbability {
			first = c.Add(first, 1)
		}
		return c.Squeeze(c.Gt(scores, first), 1), post(c, c.Concat(1, first, scores))
	})
}

func treeEnsemble(n *node) dataflow.Lowering {
	e := n.linkedTrees()
	e.aggregate(aggregates[n.option("aggregate_function", 1, 0, 2, 3)])
	score, post := n.scorer(e), transforms[postTransforms[n.option("post_transform", 0, 1, 2, 3, 4)]]
	return func(c *dataflow.Context) {
		x := c.In(0)
		compose.Require(x.DType, array.Float)
		c.Return(c.Convert(post(c, c.Convert(score(c), c.Widen(x).DType)), x.DType))
	}
}
