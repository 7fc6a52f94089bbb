package rules

import (
	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/load/dataflow"
)

func init() {
	defineML("LinearRegressor", 1, linearRegressor)
	defineML("LinearClassifier", 1, linearClassifier)
}

// linearModel has the coefficients of each of its scores in a row, and an intercept for each or one for all.
type linearModel struct{ coefficients, intercepts *array.Array }

func newLinearModel(coefficients, intercepts []float64) linearModel {
	return linearModel{arrayOf(array.Float32, coefficients), arrayOf(array.Float32, intercepts)}
}

// scores gives a column for each row of coefficients.
func (m linearModel) scores(c *dataflow.Context) *ir.Value {
	x := realFeatures(c, examples(c))
	y := dot(c, x, 1, featureRows(c, "coefficients", m.coefficients, x), 1)
	if m.intercepts.Len() == 0 {
		return y
	}
	require(m.intercepts.Len() == 1 || m.intercepts.Len() == y.Shape[1], "has %d intercepts for %d scores", m.intercepts.Len(), y.Shape[1])
	return c.Add(y, c.Convert(c.Constant(m.intercepts), y.DType))
}

// featureRows emits a list as a matrix with a column for each feature of x, in the element type of x.
func featureRows(c *dataflow.Context, what string, list *array.Array, x *ir.Value) *ir.Value {
	features := x.Shape[1]
	require(features > 0 && list.Len() > 0 && list.Len()%features == 0, "its %s, of %d numbers, do not fit %d features", what, list.Len(), features)
	return c.Convert(c.Reshape(c.Constant(list), list.Len()/features, features), x.DType)
}

// requireScores checks the number of columns that a model's attributes have given for its input's features.
func requireScores(c *dataflow.Context, scores *ir.Value, want int) *ir.Value {
	features := c.In(0).Shape[c.In(0).Rank()-1]
	require(scores.Shape[1] == want, "takes %d features, not %d", features*scores.Shape[1]/want, features)
	return scores
}

func linearRegressor(n *node) dataflow.Lowering {
	m, targets := newLinearModel(n.floats("coefficients"), n.floats("intercepts")), n.count("targets", 1)
	finish := transforms[n.postTransform()]
	return func(c *dataflow.Context) {
		c.Return(c.Convert(finish(c, requireScores(c, m.scores(c), targets)), array.Float32))
	}
}

func linearClassifier(n *node) dataflow.Lowering {
	n.hints("multi_class") // it tells how the model was trained
	m, labels := newLinearModel(n.floats("coefficients"), n.floats("intercepts")), n.classLabels("classlabels_ints")
	finish, classes := transforms[n.postTransform()], len(labels.Text)
	return n.classifier(labels, func(c *dataflow.Context) (class, scores *ir.Value) {
		scores = m.scores(c)
		if classes == 2 && scores.Shape[1] == 1 && m.intercepts.Len() < 2 {
			scores = bothSides(c, scores)
		}
		return c.Arg(ir.Max, requireScores(c, scores, classes), 1), finish(c, scores)
	})
}

// bothSides turns the one score of a model of two classes into one for each.
func bothSides(c *dataflow.Context, score *ir.Value) *ir.Value {
	return c.Join(1, []*ir.Value{c.Neg(score), score}, false)
}
