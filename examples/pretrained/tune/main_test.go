package main

import (
	"encoding/binary"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/weft/weft"
	"github.com/weft/weft/examples/pretrained/internal/sentence"
	"github.com/weft/weft/onnx"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// The tiny model gives tanh(table[ids]·w1)·w2. Only w1 is in a layer that gets an adapter.
const words, width = 12, 6

type tiny map[string][]float32

func (m tiny) file() []byte {
	field := func(number protowire.Number, parts ...[]byte) []byte {
		return protowire.AppendBytes(protowire.AppendTag(nil, number, protowire.BytesType), slices.Concat(parts...))
	}
	text := func(number protowire.Number, s string) []byte { return field(number, []byte(s)) }
	integer := func(number protowire.Number, x int) []byte {
		return protowire.AppendVarint(protowire.AppendTag(nil, number, protowire.VarintType), uint64(x))
	}
	node := func(name, op, output string, inputs ...string) []byte {
		body := slices.Concat(text(3, name), text(4, op), text(2, output))
		for _, input := range inputs {
			body = append(body, text(1, input)...)
		}
		return field(1, body)
	}
	graph := slices.Concat(node("/embed/Gather", "Gather", "x", "table", "input_ids"), node("/query/MatMul", "MatMul", "q", "x", "w1"),
		node("/Tanh", "Tanh", "h", "q"), node("/dense/MatMul", "MatMul", "last_hidden_state", "h", "w2"), field(12, text(1, "last_hidden_state")))
	for _, name := range []string{"input_ids", "attention_mask", "token_type_ids"} {
		graph = append(graph, field(11, text(1, name), field(2, field(1, integer(1, 7))))...)
	}
	for name, w := range m {
		elements := field(9, must(binary.Append(nil, binary.LittleEndian, w)))
		graph = append(graph, field(5, text(8, name), integer(1, len(w)/width), integer(1, width), integer(2, 1), elements)...)
	}
	return slices.Concat(field(7, graph), field(8, integer(2, 17)))
}

func times(x []float64, w []float32) []float64 {
	y := make([]float64, len(w)/len(x))
	for i, weight := range w {
		y[i%len(y)] += x[i/len(y)] * float64(weight)
	}
	return y
}

// embed is the model with an adapter, in plain Go.
func (m tiny) embed(text []int, a, b []float32) []float64 {
	sum, length := make([]float64, width), 0.0
	for _, id := range text {
		x := times([]float64{1}, m["table"][id*width:][:width])
		hidden, update := times(x, m["w1"]), times(times(x, a), b)
		for j := range hidden {
			hidden[j] = math.Tanh(hidden[j] + update[j])
		}
		for j, y := range times(hidden, m["w2"]) {
			sum[j] += y
		}
	}
	for _, x := range sum {
		length = math.Hypot(length, x)
	}
	for j := range sum {
		sum[j] /= length
	}
	return sum
}

func (m tiny) loss(pairs []pair, a, b []float32) (loss float64) {
	for i, p := range pairs {
		total := 0.0
		for j, other := range pairs {
			logit, document := 0.0, m.embed(other.document, a, b)
			for k, x := range m.embed(p.query, a, b) {
				logit += sharpness * x * document[k]
			}
			total += math.Exp(logit)
			if i == j {
				loss -= logit
			}
		}
		loss += math.Log(total)
	}
	return loss / float64(len(pairs))
}

type gradient struct {
	Loss  weft.Tensor
	Grads adapters
}

func gradientOf(t *testing.T, tuned tuner, a adapters, texts sentence.Batch) gradient {
	return must(weft.Jit(func(g *weft.Graph, a adapters) (out gradient) {
		out.Loss, out.Grads = tuned.gradient(g, a, texts)
		return out
	}).Call(t.Context(), a))
}

func TestTuningMatchesPlainGo(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	matrix := func(rows int) (w []float32) {
		for range rows * width {
			w = append(w, float32(r.NormFloat64()/2))
		}
		return w
	}
	m := tiny{"table": matrix(words), "w1": matrix(width), "w2": matrix(width)}
	pairs := []pair{{[]int{1, 2}, []int{3}}, {[]int{4}, []int{5, 6, 7}}, {[]int{8, 1}, []int{9, 10}}, {[]int{11}, []int{2}}}
	s := defaults()
	s.model, s.out, s.rank, s.rate = t.TempDir(), t.TempDir(), 2, 0.02
	if err := os.WriteFile(filepath.Join(s.model, "model.onnx"), m.file(), 0o600); err != nil {
		t.Fatal(err)
	}
	tuned, trained, err := tune(t.Context(), s, pairs, io.Discard)
	if err != nil || len(trained) != 1 {
		t.Fatalf("got %d adapters and the error %v", len(trained), err)
	}
	a, b := slices.Clone(weft.Data[float32](trained["w1"].A)), slices.Clone(weft.Data[float32](trained["w1"].B))
	near := func(what string, got float32, want, tolerance float64) {
		t.Helper()
		if !(math.Abs(float64(got)-want) <= tolerance) {
			t.Errorf("%s is %v, want %v", what, got, want)
		}
	}
	if before, after := m.loss(pairs, a, make([]float32, len(b))), m.loss(pairs, a, b); !(after < before/2) {
		t.Errorf("the loss went from %v to %v", before, after)
	}

	got := gradientOf(t, tuned, trained, batchOf(pairs))
	near("the loss", weft.Data[float32](got.Loss)[0], m.loss(pairs, a, b), 1e-4)
	for i, grads := range []weft.Tensor{got.Grads["w1"].A, got.Grads["w1"].B} {
		factor := [][]float32{a, b}[i]
		for j, x := range slices.Clone(factor) {
			at := func(x float32) float64 { factor[j] = x; return m.loss(pairs, a, b) }
			high, low := x+1e-4, x-1e-4
			near("a gradient", weft.Data[float32](grads)[j], (at(high)-at(low))/float64(high-low), 1e-3)
			factor[j] = x
		}
	}

	saved := must(onnx.Load(filepath.Join(s.out, "model.onnx")))
	vector := must(weft.Jit(sentence.Encoder(saved.Apply).Embed).Call(t.Context(), sentence.Pad([][]int{{3, 1, 4}})))
	for j, want := range m.embed([]int{3, 1, 4}, a, b) {
		near("an element from the saved model", weft.Data[float32](vector)[j], want, 1e-5)
	}

	s.layers = regexp.MustCompile("embed")
	if _, _, err := tune(t.Context(), s, pairs, io.Discard); err == nil || !strings.Contains(err.Error(), "matches embed") {
		t.Errorf("with no layer to tune, got the error %v", err)
	}
}

func TestSplitPairs(t *testing.T) {
	if texts, err := splitPairs("a\tb\r\n\nc d\te\n"); err != nil || !slices.Equal(texts, []string{"a", "b", "c d", "e"}) {
		t.Errorf("got %q, %v", texts, err)
	}
	for text, want := range map[string]string{"a\tb\nc\n": "line 2", "a\tb": "two pairs"} {
		if _, err := splitPairs(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives the error %v", text, err)
		}
	}
}
