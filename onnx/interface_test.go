package onnx_test

import (
	"reflect"
	"slices"
	"testing"
	"testing/fstest"

	"github.com/weft/weft"
	"github.com/weft/weft/onnx"
)

func names(ports []weft.Port) (list []string) {
	for _, port := range ports {
		list = append(list, port.Name)
	}
	return list
}

func wantSame[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestMetadata(t *testing.T) {
	graph := model(17, field(2, "churn"), field(10, "Of the graph"), input("x", float32Type, 1), node("Neg", "y", of("x")), output("y"))
	m := must(load(slices.Concat(graph, texts(2, "skl2onnx"), texts(3, "1.20"), texts(4, "com.example"), integers(5, 7),
		field(14, field(1, "owner"), field(2, "büro")))))
	want := weft.Metadata{
		Name: "churn", Description: "Of the graph", Domain: "com.example", Version: 7,
		Producer: "skl2onnx", ProducerVersion: "1.20", Properties: map[string]string{"owner": "büro"},
	}
	clear(m.Metadata().Properties)
	wantSame(t, m.Metadata(), want)
	wantSame(t, must(load(slices.Concat(graph, texts(6, "Of the model")))).Metadata().Description, "Of the model")
}

func TestOnlySomeResults(t *testing.T) {
	sequence := field(11, field(1, "list"), field(2, field(4, []byte{})))
	files := fstest.MapFS{"m": {Data: model(17, input("x", float32Type, -1), input("i", int64Type, -1), sequence,
		node("Neg", "y", of("x")), node("Gather", "picked", of("x", "i")), node("Mystery", "odd", of("list")),
		output("odd"), output("picked"), output("y"))}}
	_, err := onnx.LoadFS(files, "m")
	wantError(t, err, weft.ErrUnsupported)
	_, err = onnx.LoadFS(files, "m", weft.WithResults("z"))
	wantError(t, err, weft.ErrInvalid, `no result "z"`, "picked")

	m, x := must(onnx.LoadFS(files, "m", weft.WithResults("y"))), weft.From([]float32{1, 2, 3}, 3)
	wantSame(t, names(m.Outputs()), of("y"))
	wantElements(t, result(t, m, map[string]weft.Tensor{"x": x}), -1, -2, -3)
	outOfRange := map[string]weft.Tensor{"x": x, "i": weft.From([]int64{0, 1, 9}, 3)}
	wantElements(t, result(t, m, outOfRange), -1, -2, -3)

	m = must(onnx.LoadFS(files, "m", weft.WithResults("y", "picked")))
	wantSame(t, names(m.Outputs()), of("y", "picked"))
	_, err = m.Call(t.Context(), outOfRange)
	wantError(t, err, weft.ErrAssertion, "index 9")
}

func TestOverridingInitializers(t *testing.T) {
	m := must(load(model(17, input("x", float32Type, 2), input("w", float32Type, 2), input("b", float32Type, -1),
		weight("w", float32Type, []int64{2}, floats(4, 2, 3)), weight("b", float32Type, []int64{1}, floats(4, 100)),
		weight("c", float32Type, []int64{1}, floats(4, 0)),
		node("Mul", "p", of("x", "w")), node("Sum", "y", of("p", "b", "c")), output("y"))))
	wantSame(t, names(m.Inputs()), of("x"))
	wantSame(t, names(m.Overridable()), of("w", "b"))
	type named = map[string]weft.Tensor
	x, other := weft.From([]float32{1, 10}, 2), weft.From([]float32{5, 7}, 2)
	wantElements(t, result(t, m, named{"x": x, "w": other}), 105, 170)
	wantElements(t, result(t, m, named{"x": x, "w": x}), 101, 200)
	wantElements(t, result(t, m, named{"x": x}), 102, 130)
	wantElements(t, result(t, m, named{"x": x, "b": other}), 7, 37)
	wantSame(t, m.Stats().Programs, 3)

	weights := must(m.Weights(named{"x": x, "b": other}))
	if weights["w"].IsZero() || !weights["b"].IsZero() {
		t.Errorf("with b given, the weights are %v", weights)
	}
	slope := weft.Jit(func(g *weft.Graph, w weft.Tensor) weft.Tensor {
		return weft.Grad(g, w, func(w weft.Tensor) weft.Tensor { return m.Apply(g, named{"x": x, "w": w})["y"].Sum() })
	})
	wantElements(t, weft.Data[float32](must(slope.Call(t.Context(), other))), 1, 10)

	_, err := m.Call(t.Context(), named{"x": x, "w": weft.From([]float32{1}, 1)})
	wantError(t, err, weft.ErrInvalid, `input "w" has the wrong shape`)
	_, err = m.Call(t.Context(), named{"x": x, "c": x})
	wantError(t, err, weft.ErrInvalid, `unknown input "c"`)
	m.Close()
	_, err = m.Call(t.Context(), named{"x": x, "w": x, "b": x})
	wantError(t, err, weft.ErrInvalid, "closed")
}

func TestARefusedResultCanBeLeftOut(t *testing.T) {
	sequence := field(12, field(1, "list"), field(2, field(4, []byte{})))
	files := fstest.MapFS{"m": {Data: model(17, input("x", float32Type, 2), node("Neg", "y", of("x")), node("SequenceConstruct", "list", of("x")), output("y"), sequence)}}
	_, err := onnx.LoadFS(files, "m")
	wantError(t, err, weft.ErrUnsupported, `"list" is a sequence`, "--fetch", "WithResults")
	m := must(onnx.LoadFS(files, "m", weft.WithResults("y")))
	wantElements(t, result(t, m, map[string]weft.Tensor{"x": weft.From([]float32{1, 2}, 2)}), -1, -2)
}
