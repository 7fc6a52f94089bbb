package main

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"

	"github.com/weft/weft"
	"github.com/weft/weft/examples/pretrained/internal/sentence"
	"github.com/weft/weft/nn"
)

// batchSize is the most pairs in a step. Each query is told from the other documents of its batch.
const batchSize = 16

// A pair is a tokenized query and the document that it should find.
type pair struct{ query, document []int }

// batchOf has the queries of some pairs, and then their documents.
func batchOf(pairs []pair) sentence.Batch {
	texts := make([][]int, 2*len(pairs))
	for i, p := range pairs {
		texts[i], texts[len(pairs)+i] = p.query, p.document
	}
	return sentence.Pad(texts)
}

// Run is the state of training. Its loss is that of the last batch, before the step on it.
type Run struct {
	Adapters adapters
	State    nn.State
	Loss     weft.Tensor
}

// A lesson is a run and the batch for its next step.
type lesson struct {
	Run
	Texts sentence.Batch
}

// train goes through the pairs some number of times, in a new order each time.
func (t tuner) train(ctx context.Context, start adapters, pairs []pair, epochs int, rate float64, log io.Writer) (adapters, error) {
	optimizer := nn.AdamW{Rate: rate}
	step := weft.Jit(func(g *weft.Graph, l lesson) Run {
		var grads adapters
		l.Loss, grads = t.gradient(g, l.Adapters, l.Texts)
		l.Adapters, l.State = nn.Update(optimizer, l.State, l.Adapters, grads)
		return l.Run
	})
	defer step.Close()
	run := Run{start, nn.Start(optimizer, start), weft.Scalar[float32](0)}
	pairs, random := slices.Clone(pairs), rand.New(rand.NewPCG(0, 0))
	for epoch := range epochs {
		random.Shuffle(len(pairs), func(i, j int) { pairs[i], pairs[j] = pairs[j], pairs[i] })
		var total float32
		for batch := range slices.Chunk(pairs, batchSize) {
			var err error
			if run, err = step.Call(ctx, lesson{run, batchOf(batch)}); err != nil {
				return nil, err
			}
			total += weft.Data[float32](run.Loss)[0] * float32(len(batch))
		}
		fmt.Fprintf(log, "epoch %d: loss %.4f\n", epoch+1, total/float32(len(pairs)))
	}
	return run.Adapters, nil
}
