package main

import (
	"cmp"
	"context"
	"slices"

	"github.com/weft/weft"
	"github.com/weft/weft/examples/pretrained/internal/sentence"
)

// batchSize is the number of texts that go to the model at a time.
const batchSize = 32

// An embedder takes texts to unit vectors. It is safe for concurrent use.
type embedder struct {
	*weft.Func[sentence.Batch, weft.Tensor]
}

// newEmbedder compiles the model and the mean over its tokens into one program.
func newEmbedder(encode sentence.Encoder) embedder { return embedder{weft.Jit(encode.Embed)} }

// embed returns a vector for each of the tokenized texts.
func (e embedder) embed(ctx context.Context, texts [][]int) ([][]float32, error) {
	// Texts of like length go together, to waste little on padding.
	order := sortedBy(len(texts), func(i int) int { return -len(texts[i]) })
	vectors := make([][]float32, len(texts))
	for members := range slices.Chunk(order, batchSize) {
		var batch [][]int
		for _, i := range members {
			batch = append(batch, texts[i])
		}
		rows, err := e.Call(ctx, sentence.Pad(batch))
		if err != nil {
			return nil, err
		}
		for row, i := range members {
			vectors[i] = weft.Data[float32](rows)[row*rows.Dim(1):][:rows.Dim(1)]
		}
	}
	return vectors, nil
}

// rank returns the documents' indices, nearest to the query first, and each one's cosine with it.
func rank(documents [][]float32, query []float32) (order []int, cosines []float32) {
	cosines = make([]float32, len(documents))
	for i, document := range documents {
		for j, x := range document {
			cosines[i] += x * query[j]
		}
	}
	return sortedBy(len(documents), func(i int) float32 { return -cosines[i] }), cosines
}

// sortedBy returns the numbers below n in the order of their keys.
func sortedBy[K cmp.Ordered](n int, key func(int) K) []int {
	order := make([]int, n)
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(key(i), key(j)) })
	return order
}
