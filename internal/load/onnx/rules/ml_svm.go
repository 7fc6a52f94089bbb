package rules

import (
	"math"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/load/dataflow"
)

func init() {
	defineML("SVMRegressor", 1, svmRegressor)
	defineML("SVMClassifier", 1, svmClassifier)
	defineFused("CDist", 2, pairwiseDistances)
}

// squaredDistances compares each row of x with each of y. Expanding the square would be faster, but loses the digits of near points.
func squaredDistances(c *dataflow.Context, x, y *ir.Value) *ir.Value {
	return c.Reduce(ir.Add, c.Square(c.Sub(c.ExpandDims(x, 2), c.Transpose(y, 1, 0))), 1)
}

func pairwiseDistances(n *node) dataflow.Lowering {
	metric := n.choice("metric", "sqeuclidean", "euclidean")
	return func(c *dataflow.Context) {
		x, y := ranked(c, 0, 2), ranked(c, 1, 2)
		distances := squaredDistances(c, x, sized(c, y, "input 1", c.Dim(y, 0), c.Dim(x, 1)))
		if metric == "euclidean" {
			distances = c.Sqrt(distances)
		}
		c.Return(distances)
	}
}

// svmKernel reads the kernel and so many support vectors. The function gives its value for each example and vector.
// That is in Float64, since the terms of a decision function are often far larger than their sum.
func svmKernel(n *node, count int) func(c *dataflow.Context) *ir.Value {
	kind, params := n.choice("kernel_type", "LINEAR", "POLY", "RBF", "SIGMOID"), n.floats("kernel_params")
	if len(params) == 0 {
		params = make([]float64, 3)
	}
	require(len(params) == 3, "kernel_params must hold gamma, coef0 and the degree")
	gamma, coef0, degree := params[0], params[1], params[2]
	stored := arrayOf(array.Float32, n.floats("support_vectors"))
	return func(c *dataflow.Context) *ir.Value {
		x := realFeatures(c, examples(c))
		vectors := featureRows(c, "support vectors", stored, x)
		if kind == "RBF" {
			return c.Convert(c.Exp(c.Scale(requireScores(c, squaredDistances(c, x, vectors), count), -gamma)), array.Float64)
		}
		k := c.Convert(requireScores(c, dot(c, x, 1, vectors, 1), count), array.Float64)
		switch kind {
		case "POLY":
			return power(c, affine(c, k, gamma, coef0), degree)
		case "SIGMOID":
			return c.Apply(ir.Tanh, affine(c, k, gamma, coef0))
		}
		return k
	}
}

func svmRegressor(n *node) dataflow.Lowering {
	count, oneClass, finish := n.int("n_supports", 0), n.flag("one_class", false), transforms[n.postTransform()]
	coefficients, rho, kernel := n.floats("coefficients"), only(n, "rho", n.floats("rho"), 0), svmKernel(n, count)
	require(count == 0 || count == len(coefficients), "has %d coefficients for %d support vectors", len(coefficients), count)
	decide := newLinearModel(coefficients, []float64{rho}).scores
	if count > 0 {
		weights := array.From(coefficients, count, 1)
		decide = func(c *dataflow.Context) *ir.Value { return c.Add(dot(c, kernel(c), 1, c.Constant(weights), 0), rho) }
	}
	return func(c *dataflow.Context) {
		y := requireScores(c, decide(c), 1)
		if oneClass {
			y = c.Where(c.Gt(y, 0), c.FullLike(y, 1), -1)
		}
		c.Return(c.Convert(finish(c, y), array.Float32))
	}
}

// svmClassifier follows libsvm: each pair of classes has a decision function, which votes for the first if it is positive.
// With no support vectors it is a linear model, with a score for each class.
func svmClassifier(n *node) dataflow.Lowering {
	labels, finish := n.classLabels("classlabels_ints"), transforms[n.postTransform()]
	counts, coefficients, rho := n.ints("vectors_per_class"), n.floats("coefficients"), n.floats("rho")
	slopes, offsets := arrayOf(array.Float64, n.floats("prob_a")), arrayOf(array.Float64, n.floats("prob_b"))
	classes, total := len(labels.Text), 0
	for _, count := range counts {
		require(count >= 0 && count <= len(coefficients), "vectors_per_class is out of range")
		total += count
	}
	kernel := svmKernel(n, total)
	require(len(rho) > 0, "the attribute rho is missing")
	if total == 0 {
		m := newLinearModel(coefficients, rho[:1])
		return n.classifier(labels, func(c *dataflow.Context) (class, scores *ir.Value) {
			scores = requireScores(c, m.scores(c), classes)
			return c.Arg(ir.Max, scores, 1), finish(c, scores)
		})
	}
	require(classes > 1 && classes <= math.MaxInt16 && len(counts) == classes, "has vectors for %d classes, and %d labels", len(counts), classes)
	pairs := classes * (classes - 1) / 2
	require(len(coefficients) == (classes-1)*total && len(rho) == pairs, "its coefficients or rho do not fit %d classes and %d vectors", classes, total)
	require(slopes.Len() == offsets.Len() && (slopes.Len() == 0 || slopes.Len() == pairs), "prob_a and prob_b must have a number for each pair of classes")
	weights, intercepts, contest := array.From(coefficients, classes-1, total), array.From(rho, pairs), newContest(classes)
	return n.classifier(labels, func(c *dataflow.Context) (class, scores *ir.Value) {
		scores = c.Add(contest.decisions(c, kernel(c), c.Constant(weights), counts), c.Constant(intercepts))
		first := c.Convert(c.Gt(scores, 0), array.Int32)
		votes := c.Reduce(ir.Add, contest.table(c, first), 2)
		if slopes.Len() > 0 {
			const least = 1e-7
			chances := c.Apply(ir.Logistic, c.Neg(c.Add(c.Mul(scores, c.Constant(slopes)), c.Constant(offsets))))
			scores = couple(c, contest.table(c, c.Clamp(chances, least, 1-least)))
		} else if classes == 2 {
			scores = bothSides(c, scores)
		}
		return c.Arg(ir.Max, votes, 1), finish(c, scores)
	})
}

// contest lists the pairs of classes in libsvm's order: (0,1), (0,2), … (1,2), ….
type contest struct {
	classes int
	pairs   [][2]int
}

func newContest(classes int) contest {
	t := contest{classes: classes}
	for i := range classes {
		for j := i + 1; j < classes; j++ {
			t.pairs = append(t.pairs, [2]int{i, j})
		}
	}
	return t
}

// decisions sums, for each pair, over the support vectors of its two classes. A vector has a row of weights for each other class.
func (t contest) decisions(c *dataflow.Context, kernel, weights *ir.Value, counts []int) *ir.Value {
	var sums []*ir.Value
	start, others := 0, t.classes-1
	for _, count := range counts {
		sums = append(sums, dot(c, c.SliceAxis(kernel, 1, start, start+count), 1, c.SliceAxis(weights, 1, start, start+count), 1))
		start += count
	}
	all := c.Join(1, sums, false)
	ofFirst := ir.Each(t.pairs, func(p [2]int) int { return p[0]*others + p[1] - 1 })
	ofSecond := ir.Each(t.pairs, func(p [2]int) int { return p[1]*others + p[0] })
	return c.Add(c.Pick(all, 1, ofFirst), c.Pick(all, 1, ofSecond))
}

// table takes the share of each pair that goes to its first class, and gives at [example, i, j] the share of i against j.
// The diagonal is zero.
func (t contest) table(c *dataflow.Context, first *ir.Value) *ir.Value {
	places := slices.Repeat([]int{2 * len(t.pairs)}, t.classes*t.classes)
	for k, p := range t.pairs {
		places[p[0]*t.classes+p[1]], places[p[1]*t.classes+p[0]] = k, len(t.pairs)+k
	}
	shares := c.PadAxis(c.Join(1, []*ir.Value{first, c.Sub(1, first)}, false), 1, 0, 1, c.Scalar(first.DType, 0))
	return c.Take(shares, 1, c.Reshape(c.Vector(array.Int32, places), t.classes, t.classes))
}

// couple turns a table of pairwise probabilities r into one for each class, by the second method of Wu, Lin and Weng (2004):
// coordinate descent on pᵀQp. It stops where libsvm does, which is early enough to show in the third digit.
func couple(c *dataflow.Context, r *ir.Value) *ir.Value {
	const mostSweeps, tolerance = 100, 0.005
	classes, against := r.Shape[1], c.Transpose(r, 0, 2, 1)
	diagonal := c.Reduce(ir.Add, c.Square(against), 2)
	q := c.Where(c.CompareRowWithColumn(ir.EQ, []int{classes, classes}), c.ExpandDims(diagonal, 2), c.Neg(c.Mul(against, r)))
	// excess is Qp − pᵀQp, which is zero at the optimum.
	excess := func(p, qp *ir.Value) *ir.Value {
		return c.Sub(qp, c.Expr(c.Mul(p, qp)).ReduceKeeping(ir.Add, 1))
	}
	product := func(p *ir.Value) *ir.Value { return c.Reduce(ir.Add, c.Mul(q, c.ExpandDims(p, 1)), 2) }
	unsettled := func(p *ir.Value) *ir.Value {
		return c.Ge(c.Expr(c.Abs(excess(p, product(p)))).ReduceKeeping(ir.Max, 1), tolerance/float64(classes))
	}
	sweep := func(p *ir.Value) *ir.Value {
		return c.For(classes, []*ir.Value{p, product(p)}, func(i *ir.Value, state []*ir.Value) []*ir.Value {
			p, qp := state[0], state[1]
			step := c.ExpandDims(c.Neg(c.Div(c.Take(excess(p, qp), 1, i), c.Take(diagonal, 1, i))), 1)
			moved := func(x, direction *ir.Value) *ir.Value { return c.Div(c.Add(x, c.Mul(step, direction)), c.Add(step, 1)) }
			return []*ir.Value{moved(p, c.OneHot(i, p.DType, classes)), moved(qp, c.Take(q, 1, i))}
		})[0]
	}
	start := c.Where(c.Ne(diagonal, diagonal), diagonal, 1/float64(classes)) // a NaN stays one
	return c.While([]*ir.Value{c.Scalar(array.Int32, 0), start, unsettled(start)},
		func(state []*ir.Value) *ir.Value {
			return c.And(c.Lt(state[0], mostSweeps), c.Reduce(ir.Or, state[2], 0, 1))
		},
		func(state []*ir.Value) []*ir.Value {
			p := c.Where(state[2], sweep(state[1]), state[1])
			return []*ir.Value{c.Add(state[0], 1), p, unsettled(p)}
		})[1]
}
