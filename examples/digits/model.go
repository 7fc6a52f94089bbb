package main

import (
	"math"

	"github.com/weft/weft"
	"github.com/weft/weft/nn"
)

const batchSize = 32

// Net is two convolutions, a pooling and a dense layer.
type Net struct {
	First, Second nn.Conv
	Classify      nn.Dense
}

func newNet(key weft.Key) Net {
	window, same := []int{3, 3}, weft.Sliding{Same: true}
	return Net{
		First:    nn.NewConv(key.FoldIn(0), window, 1, 16, same),
		Second:   nn.NewConv(key.FoldIn(1), window, 16, 32, same),
		Classify: nn.NewDense(key.FoldIn(2), side/2*side/2*32, classes),
	}
}

func (n Net) features(images weft.Tensor) weft.Tensor {
	x := nn.ReLU(n.Second.Apply(nn.ReLU(n.First.Apply(images))))
	return x.MaxPool([]int{2}, weft.Sliding{}).Reshape(images.Dim(0), -1)
}

func (n Net) accuracy(d Digits) weft.Tensor {
	return n.Classify.Apply(n.features(d.Images)).ArgMax(-1).Eq(d.Labels).Cast(weft.Float32).Mean()
}

func (n Net) lossAndGrad(g *weft.Graph, key weft.Key, batch Digits) (weft.Tensor, Net) {
	return weft.ValueAndGrad(g, n, func(n Net) weft.Tensor {
		return nn.CrossEntropy(g, n.Classify.Apply(nn.Dropout(key, n.features(batch.Images), 0.3)), batch.Labels)
	})
}

// lossAndClippedGrad limits the norm of each example's gradient before it averages them.
func (n Net) lossAndClippedGrad(g *weft.Graph, key weft.Key, batch Digits, limit float64) (weft.Tensor, Net) {
	type result struct {
		Loss weft.Tensor
		Grad Net
	}
	each := weft.PFor(g, batch.size(), func(i weft.Tensor) result {
		loss, grad := n.lossAndGrad(g, key.FoldIn(i), batch.take(i.Reshape(1)))
		return result{loss, nn.ClipNorm(grad, limit)}
	})
	mean := weft.Map(each, func(x weft.Tensor) weft.Tensor { return x.Mean(0) })
	return mean.Loss, mean.Grad
}

// Run is all that training changes.
type Run struct {
	Net       Net
	Optimizer nn.State
	Key       weft.Key
	Loss      weft.Tensor // the mean over the last epoch
}

func newRun(key weft.Key) Run {
	net := newNet(key.FoldIn(0))
	return Run{net, nn.Start(nn.AdamW{}, net), key.FoldIn(1), weft.Scalar[float32](0)}
}

// epoch trains on shuffled batches. The rate falls along a cosine, to 0 after the last epoch.
func (s settings) epoch(g *weft.Graph, r Run, data Digits) Run {
	batches := data.size() / batchSize
	order := r.Key.FoldIn(0).Permutation(data.size()).Slice(0, 0, batches*batchSize).Reshape(batches, batchSize)
	r.Key = r.Key.FoldIn(1)
	r, losses := weft.Scan(g, r, order, func(r Run, rows weft.Tensor) (Run, weft.Tensor) {
		var key weft.Key
		var loss weft.Tensor
		var grad Net
		r.Key, key = r.Key.Split()
		if s.clip > 0 {
			loss, grad = r.Net.lossAndClippedGrad(g, key, data.take(rows), s.clip)
		} else {
			loss, grad = r.Net.lossAndGrad(g, key, data.take(rows))
		}
		rate := r.Optimizer.Steps.Cast(weft.Float32).Mul(math.Pi / float64(s.epochs*batches)).Cos().Add(1).Mul(0.005)
		r.Net, r.Optimizer = nn.Update(nn.AdamW{Rate: rate, WeightDecay: 0.01}, r.Optimizer, r.Net, grad)
		return r, loss
	})
	r.Loss = losses.Mean()
	return r
}
