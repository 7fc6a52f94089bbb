package onnx_test

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/weft/weft"
	"github.com/weft/weft/onnx"
)

// This file has decoders of one layer, in the forms that exporters write. Each takes x, and gives y.

const heads, headSize = 2, 64

// namedInput has a number or a name for each dimension.
func namedInput(name string, element int64, dims ...any) []byte {
	var shape []byte
	for _, dim := range dims {
		if text, isOpen := dim.(string); isOpen {
			shape = append(shape, field(1, field(2, text))...)
		} else {
			shape = append(shape, field(1, integers(1, int64(dim.(int))))...)
		}
	}
	return field(11, field(1, name), field(2, field(1, integers(1, element), field(2, shape))))
}

func setting(name string, xs ...int64) []byte {
	if len(xs) == 1 {
		return attribute(name, integers(3, xs...))
	}
	return attribute(name, integers(8, xs...))
}

func vector(name string, xs ...int64) []byte {
	return weight(name, int64Type, []int64{int64(len(xs))}, integers(7, xs...))
}

// decoder completes a graph that has q, k and v to start from, and gives attended and the presents.
// Its last step fails unless the input pick is 0.
func decoder(size any, parts ...[]byte) []byte {
	graph := model(23,
		namedInput("x", float32Type, "batch", "new", heads*headSize), namedInput("pick", int64Type),
		namedInput("past_key_values.0.key", float32Type, "batch", heads, "past", size),
		namedInput("past_key_values.0.value", float32Type, "batch", heads, "past", size),
		node("Sin", "q", of("x")), node("Cos", "k", of("x")), node("Tanh", "v", of("x")),
		slices.Concat(parts...),
		node("ReduceMax", "top", of("attended"), setting("keepdims", 0)), node("IsNaN", "broken", of("top")),
		node("Cast", "offset", of("broken"), setting("to", int64Type)), node("Add", "late", of("pick", "offset")),
		ones("unit", 1), node("Gather", "factor", of("unit", "late")), node("Mul", "y", of("attended", "factor")),
		output("y"), output("present.0.key"), output("present.0.value"))
	return append(graph, field(8, field(1, "com.microsoft"), integers(2, 1))...)
}

var (
	pasts    = of("past_key_values.0.key", "past_key_values.0.value")
	presents = texts(2, "present.0.key", "present.0.value")

	// grouped takes a mask of all positions, and leaves the size of a head open, as ONNX Runtime's model builder does.
	grouped = decoder("size",
		namedInput("mask", int64Type, "batch", "all"), vector("one", 1),
		node("ReduceSum", "count", of("mask", "one")), node("Sub", "last", of("count", "one")), node("Cast", "ends", of("last"), setting("to", int32Type)),
		node("Shape", "length", of("mask"), setting("start", 1)), node("Cast", "total", of("length"), setting("to", int32Type)),
		node("GroupQueryAttention", "attended", slices.Concat(of("q", "k", "v"), pasts, of("ends", "total")),
			presents, field(7, "com.microsoft"), setting("num_heads", heads), setting("kv_num_heads", heads)))

	standard = decoder(headSize, node("Attention", "attended", slices.Concat(of("q", "k", "v", ""), pasts),
		presents, setting("q_num_heads", heads), setting("kv_num_heads", heads), setting("is_causal", 1)))

	spelled = spelledWith(node("Concat", "present.0.key", of(pasts[0], "k4"), setting("axis", 2)))
)

// spelledWith has attention in plain ops, as PyTorch exports it. The parts make present.0.key from the new keys, k4.
func spelledWith(parts ...[]byte) []byte {
	split := func(name string) []byte {
		return slices.Concat(node("Reshape", name+"3", of(name, "split")), node("Transpose", name+"4", of(name+"3"), setting("perm", 0, 2, 1, 3)))
	}
	return decoder(headSize, vector("split", 0, 0, heads, headSize), split("q"), split("k"), split("v"), slices.Concat(parts...),
		node("Concat", "present.0.value", of(pasts[1], "v4"), setting("axis", -2)),
		node("Transpose", "keys", of("present.0.key"), setting("perm", 0, 1, 3, 2)), node("MatMul", "scores", of("q4", "keys")),
		node("Softmax", "shares", of("scores")), node("MatMul", "attended", of("shares", "present.0.value")))
}

var decoders = map[string][]byte{"GroupQueryAttention": grouped, "Attention": standard, "Concat": spelled}

func loadWith(t testing.TB, data []byte, options ...weft.Option) *weft.Model {
	m := must(onnx.LoadFS(fstest.MapFS{"m.onnx": {Data: data}}, "m.onnx", options...))
	t.Cleanup(m.Close)
	return m
}

// speaker makes up the inputs of a conversation.
type speaker struct {
	*rand.Rand
	masked bool
	short  []int // for each batch entry, how many positions of its prompt are padding
	said   int
}

func speakerFor(m *weft.Model, seed uint64, short ...int) *speaker {
	masked := slices.ContainsFunc(m.Inputs(), func(p weft.Port) bool { return p.Name == "mask" })
	return &speaker{Rand: rand.New(rand.NewPCG(seed, 0)), masked: masked, short: short}
}

func (s *speaker) noise(shape ...int) weft.Tensor {
	count := 1
	for _, dim := range shape {
		count *= dim
	}
	xs := make([]float32, count)
	for i := range xs {
		xs[i] = s.Float32()*4 - 2
	}
	return weft.From(xs, shape...)
}

// say gives the inputs for so many more positions.
func (s *speaker) say(n int) tensors {
	s.said += n
	in := tensors{"x": s.noise(len(s.short), n, heads*headSize), "pick": weft.Scalar[int64](0)}
	if s.masked {
		var mask []int64
		for _, short := range s.short {
			mask = slices.Concat(mask, slices.Repeat([]int64{1}, s.said-short), make([]int64, short))
		}
		in["mask"] = weft.From(mask, len(s.short), s.said)
	}
	return in
}

// past makes up a state, as if so many positions had been said.
func (s *speaker) past(n int) tensors {
	s.said = n
	return tensors{pasts[0]: s.noise(len(s.short), heads, n, headSize), pasts[1]: s.noise(len(s.short), heads, n, headSize)}
}

// plainStep calls a model with a past, which it replaces with the present. It returns the other results.
func plainStep(t testing.TB, m *weft.Model, past, in tensors) tensors {
	all := maps.Clone(in)
	maps.Copy(all, past)
	out := must(m.Call(t.Context(), all))
	for name := range past {
		present := strings.Replace(name, "past_key_values", "present", 1)
		past[name] = out[present]
		delete(out, present)
	}
	return out
}

func wantTensors(t testing.TB, got, want tensors, tolerance float64) {
	t.Helper()
	if len(got) != len(want) {
		t.Errorf("got %v, want %v", slices.Sorted(maps.Keys(got)), slices.Sorted(maps.Keys(want)))
		return
	}
	for name, x := range want {
		near := func(p, q float32) bool { return math.Abs(float64(p-q)) <= tolerance }
		if !slices.Equal(got[name].Shape(), x.Shape()) || !slices.EqualFunc(weft.Data[float32](got[name]), weft.Data[float32](x), near) {
			t.Errorf("%s, of shape %v, differs from the one wanted, of shape %v", name, got[name].Shape(), x.Shape())
		}
	}
}
