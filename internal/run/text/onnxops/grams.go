package onnxops

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/run/text"
)

func init() { text.Register[CountGrams]("onnx.CountGrams") }

// Grams are sequences of tokens, all of one length.
type Grams struct {
	Tokens  *array.Array // with a row for each
	Columns *array.Array // of Int64, where each is counted
}

// CountGrams is the part of a TfIdfVectorizer that reads strings.
// It counts, as Float32, how often each gram is in each row of a matrix.
type CountGrams struct {
	Grams     []Grams
	MostSkips int // between the tokens of a gram, which are evenly spaced
	Width     int
}

// trie holds grams. Its nodes are numbered from 1, and each stands for the tokens on the path to it from the root, 0.
type trie struct {
	tokens  map[string]int32 // from 1
	edges   map[[2]int32]int32
	columns []int // by node, or -1 if it is only the start of a gram
	depth   int
}

func (t *trie) add(gram []string, column int) {
	node := int32(0)
	for _, token := range gram {
		if t.tokens[token] == 0 {
			t.tokens[token] = int32(len(t.tokens) + 1)
		}
		edge := [2]int32{node, t.tokens[token]}
		if t.edges[edge] == 0 {
			t.edges[edge], t.columns = int32(len(t.columns)), append(t.columns, -1)
		}
		node = t.edges[edge]
	}
	t.columns[node], t.depth = column, max(t.depth, len(gram))
}

// count adds the grams whose tokens stand gap apart. Single tokens count only for a gap of 1.
func (t *trie) count(counts []float32, tokens []int32, gap int) {
	for start := range tokens {
		node := int32(0)
		for at := start; at < len(tokens) && tokens[at] != 0; at += gap {
			if node = t.edges[[2]int32{node, tokens[at]}]; node == 0 {
				break
			}
			if column := t.columns[node]; column >= 0 && (at > start || gap == 1) {
				counts[column]++
			}
		}
	}
}

// Kernel implements text.Op.
func (c CountGrams) Kernel() (text.Kernel, error) {
	t := &trie{tokens: map[string]int32{}, edges: map[[2]int32]int32{}, columns: []int{-1}}
	for _, g := range c.Grams {
		for i, gram := range slices.Collect(slices.Chunk(g.Tokens.Strings, g.Tokens.Shape[1])) {
			t.add(gram, int(g.Columns.Int(i)))
		}
	}
	return func(in []*array.Array) ([]*array.Array, error) {
		rows, length := in[0].Shape[0], in[0].Shape[1]
		counts, tokens := array.New(array.Of(array.Float32, rows, c.Width)), make([]int32, length)
		for row := range rows {
			for i, token := range in[0].Strings[row*length:][:length] {
				tokens[i] = t.tokens[token]
			}
			for gap := 1; gap == 1 || t.depth > 1 && gap-1 <= c.MostSkips && gap < length; gap++ {
				t.count(array.View[float32](counts)[row*c.Width:], tokens, gap)
			}
		}
		return []*array.Array{counts}, nil
	}, nil
}
