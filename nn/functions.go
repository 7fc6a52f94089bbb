package nn

import (
	"github.com/weft/weft"
)

// CrossEntropy is the mean negative log-probability of labels, integers of shape [...], under
// logits, [..., classes]. A label out of range fails the call with [weft.ErrAssertion].
func CrossEntropy(g *weft.Graph, logits, labels weft.Tensor) weft.Tensor {
	requireLabels("CrossEntropy", logits, labels)
	return logProbabilities(g, logits, labels).Mean().Neg()
}

// CrossEntropyIgnoring is [CrossEntropy] over the labels that differ from ignored, which may mark padding or
// a prompt. The logits of the others have no effect, even if they are not finite. If all are ignored, the loss is 0.
func CrossEntropyIgnoring(g *weft.Graph, logits, labels weft.Tensor, ignored int) weft.Tensor {
	requireLabels("CrossEntropyIgnoring", logits, labels)
	counts := labels.Cast(weft.Int64).Ne(ignored)
	rows := counts.ExpandDims(-1)
	each := weft.Where(rows, logProbabilities(g, weft.Where(rows, wide(logits), 0), weft.Where(counts, labels, 0)).Neg(), 0)
	return each.Sum().Div(counts.Cast(each.DType()).Sum().Maximum(1)).Cast(logits.DType())
}

func requireLabels(op string, logits, labels weft.Tensor) {
	require(logits.Rank() == labels.Rank()+1 && startsLike(logits, labels), op,
		"logits of shape %v need labels of that shape without its last axis, not %v", shapeOf(logits), shapeOf(labels))
}

// logProbabilities gives that of each label, as [..., 1].
func logProbabilities(g *weft.Graph, logits, labels weft.Tensor) weft.Tensor {
	return logits.LogSoftmax(-1).TakeAlong(-1, weft.CheckIndex(g, labels, logits.Dim(-1)).ExpandDims(-1))
}

// The losses do not broadcast: [n, 1] against [n] would compare every pair.
const unlike = "the shapes must be the same, not %v and %v"

// BinaryCrossEntropy is the mean cross-entropy of sigmoid(logits) against targets from 0 to 1.
func BinaryCrossEntropy(logits, targets weft.Tensor) weft.Tensor {
	require(sameShape(logits, targets), "BinaryCrossEntropy", unlike, shapeOf(logits), shapeOf(targets))
	return Softplus(logits.Neg()).Mul(targets).Add(Softplus(logits).Mul(weft.Sub(1, targets))).Mean()
}

// MeanSquaredError is the mean of (x − targets)².
func MeanSquaredError(x, targets weft.Tensor) weft.Tensor {
	require(sameShape(x, targets), "MeanSquaredError", unlike, shapeOf(x), shapeOf(targets))
	return wide(x.Sub(targets)).Square().Mean().Cast(x.DType())
}

// Huber is the mean of a loss that is half the squared error up to an error of delta, and then goes on straight.
func Huber(x, targets weft.Tensor, delta float64) weft.Tensor {
	require(sameShape(x, targets), "Huber", unlike, shapeOf(x), shapeOf(targets))
	require(delta > 0, "Huber", "delta is %v, but must be positive", delta)
	miss := wide(x.Sub(targets))
	return weft.Where(miss.Abs().Le(delta), miss.Square().Mul(0.5), miss.Abs().Sub(delta/2).Mul(delta)).Mean().Cast(x.DType())
}
