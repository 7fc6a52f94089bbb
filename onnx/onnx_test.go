package onnx_test

import (
	"fmt"
	"math"
	"slices"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/testing/expect"
)

type tensors = map[string]weft.Tensor

// embedding gives the sum of the squares of the rows of w that ids pick.
var embedding = model(13,
	input("ids", int64Type, -1), weight("w", float32Type, []int64{3, 2}, floats(4, 1, 2, 3, 4, 5, 6)),
	node("Gather", "rows", of("w", "ids")), node("ReduceSumSquare", "y", of("rows"), attribute("keepdims", integers(3, 0))), output("y"))

func TestServesManyLengthsAtOnce(t *testing.T) {
	m := must(load(embedding))
	want := []weft.Port{{Name: "ids", DType: weft.Int64, Shape: []int{-1}, DimNames: []string{"n"}}}
	if diff := cmp.Diff(want, m.Inputs()); diff != "" {
		t.Error(diff)
	}
	var callers sync.WaitGroup
	for n := range 24 {
		callers.Go(func() {
			out, err := m.Call(t.Context(), tensors{"ids": weft.From(slices.Repeat([]int64{1}, n%12))})
			if err != nil {
				t.Error(err)
				return
			}
			wantElements(t, weft.Data[float32](out["y"]), float32(25*(n%12)))
		})
	}
	callers.Wait()
	_, err := m.Call(t.Context(), tensors{"ids": weft.From([]int64{0, 30522})})
	wantError(t, err, weft.ErrAssertion, `"rows"`, "Gather", "30522")
}

func TestTransforms(t *testing.T) {
	m, ids := must(load(embedding)), weft.From([]int64{0, 0, 2, -1}, 2, 2)
	weights := must(m.Weights(tensors{"ids": weft.From([]int64{0})}))
	gradients := weft.Jit(func(g *weft.Graph, ids weft.Tensor) weft.Tensor {
		return weft.Vmap(g, ids, func(ids weft.Tensor) weft.Tensor {
			return weft.Grad(g, weights, func(w tensors) weft.Tensor { return m.ApplyWeights(g, w, tensors{"ids": ids})["y"] })["w"]
		})
	})
	wantElements(t, weft.Data[float32](must(gradients.Call(t.Context(), ids))), 4, 8, 0, 0, 0, 0, 0, 0, 0, 0, 20, 24)
}

// PyTorch, TensorFlow and JAX all give 0 as the derivative at 0.
func TestTheDerivativeOfRelu(t *testing.T) {
	m := must(load(model(21, input("x", float32Type, 3), node("Relu", "y", of("x")), output("y"))))
	defer m.Close()
	slopes := weft.Jit(func(g *weft.Graph, x weft.Tensor) weft.Tensor {
		return weft.Grad(g, x, func(x weft.Tensor) weft.Tensor { return m.Apply(g, tensors{"x": x})["y"].Sum() })
	})
	wantElements(t, weft.Data[float32](must(slopes.Call(t.Context(), weft.From([]float32{-1, 0, 1})))), 0, 0, 1)
}

func TestListsAllThatIsUnsupported(t *testing.T) {
	branch := field(6, node("ImageDecoder", "z", of("x")), output("z"))
	_, err := load(model(21, input("x", float32Type, 2),
		weight("scale", scaleType, nil, field(9, "\x01")), weight("nibble", int4Type, nil, field(9, "\x01")),
		node("Mystery", "a", of("x"), field(7, "com.example")),
		node("Pad", "b", of("a", "x"), attribute("mode", field(4, "spiral"))),
		node("Relu", "c", of("b"), attribute("leak", floats(2, 1))),
		node("Squeeze", "d", of("c"), attribute("axes", integers(8, 0))),
		node("Cast", "e", of("d"), attribute("to", integers(3, 17))),
		node("QuantizeLinear", "f", of("e", "x", "nibble")),
		node("Equal", "g", of("f", "scale")),
		node("If", "y", of("g"), attribute("then_branch", branch), attribute("else_branch", branch)),
		output("y")))
	wantError(t, err, weft.ErrUnsupported, `com.example.Mystery at "a"`, `Pad (mode "spiral")`, "Relu (attribute leak",
		"Squeeze (attribute axes in opset 21)", "float8e4m3fn", "int4", "float8e8m0", "ImageDecoder")

	identity := slices.Concat(input("x", float32Type), node("Identity", "y", of("x")), output("y"))
	must(load(model(13, identity, node("Mystery", "unused", of("x")))))
	_, err = load(model(99, identity))
	wantError(t, err, weft.ErrUnsupported, "opset 99")
	_, err = load(model(13, input("x", scaleType), output("x")))
	wantError(t, err, weft.ErrUnsupported, `input "x"`, "float8e8m0")
}

// function defines name, from x to y, as a chain of ops.
func function(name string, ops ...string) []byte {
	body, last := slices.Concat(field(1, name), field(4, "x"), field(9, integers(2, 13))), "x"
	for i, op := range ops {
		body, last = append(body, field(7, nodeBody(op, fmt.Sprint(i), of(last)))...), fmt.Sprint(i)
	}
	return field(25, body, field(5, last))
}

func TestRefusesInvalidGraphs(t *testing.T) {
	with := func(nodes ...[]byte) []byte {
		return model(13, input("x", float32Type), slices.Concat(nodes...), output("y"))
	}
	for want, data := range map[string][]byte{
		`nothing gives the value "z"`:   with(node("Neg", "y", of("z"))),
		"depends on itself":             with(node("Neg", "y", of("z")), node("Neg", "z", of("y"))),
		"two values":                    with(node("Neg", "y", of("x")), node("Abs", "y", of("x"))),
		`Concat "y": the attribute`:     with(node("Concat", "y", of("x"))),
		"alpha must hold floats":        with(node("Elu", "y", of("x"), attribute("alpha", integers(3, 1)))),
		"the function F calls itself":   slices.Concat(with(node("F", "y", of("x"))), function("F", "G"), function("G", "F")),
		"the graph has no outputs":      model(13, input("x", float32Type)),
		"names no opset for its domain": with(node("Gelu", "y", of("x"), field(7, "com.microsoft"))),
	} {
		_, err := load(data)
		wantError(t, err, weft.ErrInvalid, want)
	}
	doubling := slices.Concat(with(node("F40", "y", of("x"))), function("F0"))
	for i := range 40 {
		doubling = append(doubling, function(fmt.Sprint("F", i+1), fmt.Sprint("F", i), fmt.Sprint("F", i))...)
	}
	_, err := load(doubling)
	wantError(t, err, weft.ErrLimit, "functions")
}

func TestRandomOps(t *testing.T) {
	const n = 4096
	number := func(name string, x float32) []byte { return attribute(name, floats(2, x)) }
	shape := attribute("shape", integers(8, n))
	for _, c := range []struct {
		node         []byte
		mean, spread float64
		repeats      bool
	}{
		{node("RandomNormal", "r", nil, shape, number("mean", 3), number("scale", 2)), 3, 2, false},
		{node("RandomNormalLike", "r", of("x"), number("seed", 1)), 0, 1, true},
		{node("RandomUniform", "r", nil, shape, number("low", 2), number("high", 8), number("seed", 2)), 5, math.Sqrt(3), true},
		{node("RandomUniformLike", "r", of("x")), 0.5, math.Sqrt(1.0 / 12), false},
		{node("Bernoulli", "r", of("x")), 0.2, 0.4, false},
		{node("Multinomial", "r", of("logits"), attribute("sample_size", integers(3, n))), 0.8, 0.4, false},
		{node("Dropout", "r", of("x", "", "yes")), 0.2, 0.2, false},
	} {
		m := must(load(model(17, input("x", float32Type, n), c.node, output("y"),
			weight("logits", float32Type, []int64{1, 2}, floats(4, 0, float32(math.Log(4)))), weight("yes", 9, nil, integers(5, 1)),
			node("Cast", "y", of("r"), attribute("to", integers(3, float32Type))))))
		in := tensors{"x": weft.From(slices.Repeat([]float32{0.2}, n))}
		drawn := result(t, m, in)
		var mean, squares float64
		for _, x := range drawn {
			mean, squares = mean+float64(x)/n, squares+float64(x*x)/n
		}
		// The bound is more than six standard errors.
		if spread := math.Sqrt(squares - mean*mean); !expect.Near(mean, c.mean, c.spread/10) || !expect.Near(spread, c.spread, c.spread/10) {
			t.Errorf("%q: the mean and spread are %.3f and %.3f, want %.3f and %.3f", c.node, mean, spread, c.mean, c.spread)
		}
		if slices.Equal(drawn, result(t, m, in)) != c.repeats {
			t.Errorf("%q: that two calls draw the same must be %v", c.node, c.repeats)
		}
	}
}
