package main

import (
	"errors"
	"math"
	"regexp"

	"github.com/weft/weft"
	"github.com/weft/weft/examples/pretrained/internal/sentence"
	"github.com/weft/weft/nn"
)

// sharpness scales the cosines to logits, as in sentence-transformers' MultipleNegativesRankingLoss.
const sharpness = 20

// An adapter adds A·B to a weight. B starts at zero, so training starts from the model as it is.
type adapter struct{ A, B weft.Tensor }

// adapters has an adapter for some weights, by their names in the model.
type adapters map[string]adapter

// A tuner holds a model, whose own weights never change.
type tuner struct {
	model  *weft.Model
	frozen map[string]weft.Tensor // the weights that have adapters
}

// newTuner gives an adapter to each matrix product whose layer has a name that matches. like is any batch.
func newTuner(model *weft.Model, like sentence.Batch, names *regexp.Regexp, rank int, key weft.Key) (tuner, adapters, error) {
	layers, err := model.Layers(like.Inputs())
	if err != nil {
		return tuner{}, nil, err
	}
	weights, err := model.Weights(like.Inputs())
	if err != nil {
		return tuner{}, nil, err
	}
	t, start := tuner{model, map[string]weft.Tensor{}}, adapters{}
	for i, layer := range layers {
		name := layer.Weights[0]
		if w := weights[name]; layer.Op == "MatMul" && w.Rank() == 2 && names.MatchString(layer.Name) {
			a := key.FoldIn(i).Normal(w.DType(), w.Dim(0), rank).Div(math.Sqrt(float64(w.Dim(0))))
			t.frozen[name], start[name] = w, adapter{a, weft.Zeros(w.DType(), rank, w.Dim(1))}
		}
	}
	if len(start) == 0 {
		return tuner{}, nil, errors.New("no MatMul with a float weight has a name that matches " + names.String())
	}
	return t, start, nil
}

// weights adds the adapters to their weights. In a compiled step the sums are never formed. Outside one they are.
func (t tuner) weights(a adapters) map[string]weft.Tensor {
	weights := map[string]weft.Tensor{}
	for name, w := range t.frozen {
		weights[name] = w.AddLowRank(a[name].A, a[name].B)
	}
	return weights
}

func (t tuner) encoder(a adapters) sentence.Encoder {
	return func(g *weft.Graph, in map[string]weft.Tensor) map[string]weft.Tensor {
		return t.model.ApplyWeights(g, t.weights(a), in)
	}
}

// gradient takes a batch of n queries and then their n documents. The loss is low if each query is nearest to its own.
func (t tuner) gradient(g *weft.Graph, a adapters, texts sentence.Batch) (loss weft.Tensor, grads adapters) {
	return weft.ValueAndGrad(g, a, func(a adapters) weft.Tensor {
		vectors, n := t.encoder(a).Embed(g, texts), texts.IDs.Dim(0)/2
		cosines := vectors.Slice(0, 0, n).MatMul(vectors.Slice(0, n, 2*n).Transpose())
		return nn.CrossEntropy(g, cosines.Mul(sharpness), weft.Iota(weft.Int32, n))
	})
}
