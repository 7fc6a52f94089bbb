package onnx_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/weft/weft"
)

func TestLayersFindWeights(t *testing.T) {
	named := func(name string) []byte { return field(3, name) }
	scopes := field(9, field(1, "pkg.torch.onnx.name_scopes"), field(2, "['', 'head', 'head.dense', 'linear']"))
	matrix := func(name string) []byte { return weight(name, float32Type, []int64{2, 2}, floats(4, 1, 2, 3, 4)) }
	branch := func(name string, nodes ...[]byte) []byte {
		return attribute(name, field(6, append(nodes, output("r"))...))
	}
	m := must(load(model(17,
		input("ids", int64Type, -1), matrix("table"), matrix("val_7"), matrix("val_8"), matrix("unused"),
		weight("bias", float32Type, []int64{2}, floats(4, 1, 2)),
		node("Gather", "a", of("table", "ids"), named("/embed/Gather")),
		node("Identity", "alias", of("val_7")),
		node("Gemm", "b", of("a", "alias", "bias"), named("node_Gemm_3"), scopes, attribute("transB", integers(3, 1))),
		node("Transpose", "tied", of("table")),
		node("MatMul", "c", of("b", "tied")),
		input("flag", 9),
		node("If", "y", of("flag"), branch("then_branch", node("MatMul", "r", of("c", "val_8"), named("inner"))), branch("else_branch", node("Neg", "r", of("c")))),
		output("y"))))
	want := []weft.Layer{
		{Name: "/embed/Gather", Op: "Gather", Weights: of("table")},
		{Name: "head.dense/node_Gemm_3", Op: "Gemm", Weights: of("val_7", "bias")},
		{Name: "c", Op: "MatMul", Weights: of("table")},
		{Name: "inner", Op: "MatMul", Weights: of("val_8")},
	}
	if diff := cmp.Diff(want, must(m.Layers(tensors{"ids": weft.From([]int64{0, 1}), "flag": weft.Scalar(true)}))); diff != "" {
		t.Error(diff)
	}
	_, err := m.Layers(nil)
	wantError(t, err, weft.ErrInvalid, "missing input")
}
