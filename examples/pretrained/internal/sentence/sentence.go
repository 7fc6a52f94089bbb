// Package sentence turns texts into vectors as sentence-transformers does: by the mean of a BERT-like model's results over the tokens.
package sentence

import (
	"context"
	"io"

	"github.com/weft/weft"
	"github.com/weft/weft/examples/pretrained/internal/hub"
	"github.com/weft/weft/examples/pretrained/internal/tokens"
)

const (
	// longestText is the number of tokens at which sentence-transformers cuts a text for MiniLM.
	longestText = 256
	// Texts are padded to a multiple of lengthStep, so that few shapes are compiled.
	lengthStep = 8
)

// Tokenize gives the ids of each text, with the tokenizer of a model on Hugging Face or in a folder.
func Tokenize(ctx context.Context, model string, texts []string, progress io.Writer) ([][]int, error) {
	path, err := hub.File(ctx, model, "tokenizer.json", progress)
	if err != nil {
		return nil, err
	}
	tokenizer, err := tokens.LoadBERT(path)
	if err != nil {
		return nil, err
	}
	ids := make([][]int, len(texts))
	for i, text := range texts {
		if ids[i], err = tokenizer.Encode(text, longestText); err != nil {
			return nil, err
		}
	}
	return ids, nil
}

// A Batch is token ids and a mask that is 0 on padding, both [texts, length].
type Batch struct{ IDs, Mask weft.Tensor }

// Pad makes a batch of tokenized texts.
func Pad(texts [][]int) Batch {
	length := 0
	for _, text := range texts {
		length = max(length, (len(text)+lengthStep-1)/lengthStep*lengthStep)
	}
	ids, mask := make([]int64, len(texts)*length), make([]int64, len(texts)*length)
	for row, text := range texts {
		for column, id := range text {
			ids[row*length+column], mask[row*length+column] = int64(id), 1
		}
	}
	return Batch{weft.From(ids, len(texts), length), weft.From(mask, len(texts), length)}
}

// Inputs gives the batch as the model takes it.
func (b Batch) Inputs() map[string]weft.Tensor {
	return map[string]weft.Tensor{"input_ids": b.IDs, "attention_mask": b.Mask, "token_type_ids": weft.ZerosLike(b.IDs)}
}

// An Encoder is a BERT-like model inside a trace: the Apply of a [weft.Model].
type Encoder func(g *weft.Graph, in map[string]weft.Tensor) map[string]weft.Tensor

// Embed gives a unit vector for each text.
func (encode Encoder) Embed(g *weft.Graph, b Batch) weft.Tensor {
	sum := weft.Where(b.Mask.Eq(1).ExpandDims(2), encode(g, b.Inputs())["last_hidden_state"], 0).Sum(1)
	return sum.Div(sum.Square().Sum(1).Sqrt().ExpandDims(1))
}
