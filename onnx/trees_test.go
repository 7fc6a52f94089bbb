package onnx_test

import (
	"maps"
	"math"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/weft/weft"
)

// settings holds the attributes of a node, by name.
type settings map[string][]byte

func (s settings) with(more settings) settings {
	s = maps.Clone(s)
	maps.Copy(s, more)
	maps.DeleteFunc(s, func(_ string, value []byte) bool { return value == nil })
	return s
}

// treeModel has one node, which takes rows of two features and gives y. A classifier gives its labels first.
func treeModel(op string, element int64, s settings) []byte {
	return treeModelAfter(nil, "x", op, element, s)
}

// treeModelAfter has other nodes first, which make the trees' features of x.
func treeModelAfter(nodes []byte, features, op string, element int64, s settings) []byte {
	parts, outputs := [][]byte{field(7, "ai.onnx.ml")}, output("y")
	for name, value := range s {
		parts = append(parts, attribute(name, value))
	}
	tree := node(op, "y", of(features), parts...)
	if op == "TreeEnsembleClassifier" {
		tree, outputs = node(op, "label", of(features), append(parts, field(2, "y"))...), append(outputs, output("label")...)
	}
	return append(model(21, input("x", element, -1, 2), nodes, tree, outputs), field(8, field(1, "ai.onnx.ml"), integers(2, 5))...)
}

// stump gives 10 if feature 1 is at most 1, and otherwise 20. Its nodes are out of order, and have gaps in their numbers.
var stump = settings{
	"nodes_treeids": integers(8, 3, 3, 3), "nodes_nodeids": integers(8, 7, 0, 2), "nodes_modes": texts(9, "LEAF", "BRANCH_LEQ", "LEAF"),
	"nodes_featureids": integers(8, 0, 1, 0), "nodes_values": floats(7, 0, 1, 0),
	"nodes_truenodeids": integers(8, 0, 7, 0), "nodes_falsenodeids": integers(8, 0, 2, 0),
}

var regressor = stump.with(settings{
	"n_targets": integers(3, 1), "target_treeids": integers(8, 3, 3), "target_nodeids": integers(8, 7, 2),
	"target_ids": integers(8, 0, 0), "target_weights": floats(7, 10, 20),
})

func floatList(xs ...float32) []byte {
	return field(5, tensorBody("", float32Type, []int64{int64(len(xs))}, floats(4, xs...)))
}

var missing = float32(math.NaN())

// linked has one tree that asks whether feature 1 is 0 or 2, and one that asks whether it is above 1.
var linked = settings{
	"n_targets": integers(3, 2), "tree_roots": integers(8, 0, 1), "nodes_featureids": integers(8, 1, 1),
	"nodes_modes":  field(5, tensorBody("", uint8Type, []int64{2}, field(9, "\x06\x03"))),
	"nodes_splits": floatList(0, 1), "membership_values": floatList(0, 2, missing),
	"nodes_truenodeids": integers(8, 0, 2), "nodes_trueleafs": integers(8, 1, 1),
	"nodes_falsenodeids": integers(8, 1, 3), "nodes_falseleafs": integers(8, 1, 1),
	"leaf_targetids": integers(8, 0, 0, 0, 1), "leaf_weights": floatList(1, 2, 4, 8),
}

// aroundOne has 0, 1, 2 and NaN as feature 1.
var aroundOne = tensors{"x": weft.From([]float32{9, 0, 9, 1, 9, 2, 9, missing}, 4, 2)}

func TestTheModesOfATreeNode(t *testing.T) {
	for mode, want := range map[string][]float32{
		"BRANCH_LEQ": {10, 10, 20, 20}, "BRANCH_LT": {10, 20, 20, 20}, "BRANCH_GTE": {20, 10, 10, 20},
		"BRANCH_GT": {20, 20, 10, 20}, "BRANCH_EQ": {20, 10, 20, 20}, "BRANCH_NEQ": {10, 20, 10, 10},
	} {
		s := regressor.with(settings{"nodes_modes": texts(9, "LEAF", mode, "LEAF")})
		wantElements(t, result(t, must(load(treeModel("TreeEnsembleRegressor", float32Type, s))), aroundOne), want...)
		s["nodes_missing_value_tracks_true"], want[3] = integers(8, 0, 1, 0), 10
		wantElements(t, result(t, must(load(treeModel("TreeEnsembleRegressor", float32Type, s))), aroundOne), want...)
	}
}

func TestTreesAggregate(t *testing.T) {
	for function, want := range [][]float32{{0.5, 4, 1, 4, 2.5, 0, 1, 4}, {1, 8, 2, 8, 5, 0, 2, 8}, {1, 8, 2, 8, 1, 0, 2, 8}, {1, 8, 2, 8, 4, 0, 2, 8}} {
		s := linked.with(settings{"aggregate_function": integers(3, int64(function))})
		wantElements(t, result(t, must(load(treeModel("TreeEnsemble", float32Type, s))), aroundOne), want...)
	}
}

func TestTreesTakeIntegers(t *testing.T) {
	m := must(load(treeModel("TreeEnsembleRegressor", int64Type, regressor.with(settings{"base_values": floats(7, 0.5)}))))
	wantElements(t, result(t, m, tensors{"x": weft.From([]int64{0, 1, 0, 1 << 40}, 2, 2)}), 10.5, 20.5)
}

func TestTreesWithVotesForOneOfTwoClasses(t *testing.T) {
	for _, c := range []struct {
		transform       string
		weights, scores []float32
	}{
		{"NONE", []float32{0.5, 0.75}, []float32{0.5, 0.5, 0.25, 0.75}},
		{"NONE", []float32{-1, 0.25}, []float32{1, -1, -0.25, 0.25}},
		{"LOGISTIC", []float32{0, 0.25}, []float32{0.5, 0.5, 0.4378235, 0.5621765}},
	} {
		m := must(load(treeModel("TreeEnsembleClassifier", float32Type, stump.with(settings{
			"classlabels_int64s": integers(8, 5, 6), "class_treeids": integers(8, 3, 3), "class_nodeids": integers(8, 7, 2),
			"class_ids": integers(8, 0, 0), "class_weights": floats(7, c.weights...), "post_transform": field(4, c.transform),
		}))))
		out := must(m.Call(t.Context(), tensors{"x": weft.From([]float32{0, 0, 0, 2}, 2, 2)}))
		labels, scores := weft.Data[int64](out["label"]), weft.Data[float32](out["y"])
		if !slices.Equal(labels, []int64{5, 6}) || !cmp.Equal(scores, c.scores, cmpopts.EquateApprox(1e-6, 0)) {
			t.Errorf("%s of %v gives %v and %v, want [5 6] and %v", c.transform, c.weights, labels, scores, c.scores)
		}
	}
}

// chain is a tree whose node i gives i if feature 1 is at most i, and otherwise leads to the next.
func chain(depth int64) settings {
	s := linked.with(settings{"n_targets": integers(3, 1), "tree_roots": integers(8, 0), "membership_values": nil})
	var counts []int64
	var values []float32
	for i := range depth + 1 {
		counts, values = append(counts, i), append(values, float32(i))
	}
	ones, zeros := slices.Repeat([]int64{1}, int(depth)), make([]int64, depth+1)
	return s.with(settings{
		"nodes_modes":      field(5, tensorBody("", uint8Type, []int64{depth}, field(9, make([]byte, depth)))),
		"nodes_featureids": integers(8, ones...), "nodes_splits": floatList(values[:depth]...),
		"nodes_truenodeids": integers(8, counts[:depth]...), "nodes_trueleafs": integers(8, ones...),
		"nodes_falsenodeids": integers(8, counts[1:]...), "nodes_falseleafs": append(integers(8, zeros[2:]...), integers(8, 1)...),
		"leaf_targetids": integers(8, zeros...), "leaf_weights": floatList(values...),
	})
}

func TestTreesTakeAnyBatchAndMap(t *testing.T) {
	for _, depth := range []int{6, 50} {
		m := must(load(treeModel("TreeEnsemble", float32Type, chain(int64(depth)))))
		mapped := weft.Jit(func(g *weft.Graph, x weft.Tensor) weft.Tensor {
			return weft.Vmap(g, x, func(rows weft.Tensor) weft.Tensor { return m.Apply(g, tensors{"x": rows})["y"] })
		}, weft.OnFallback(func(cause error) error { return cause }))
		for _, rows := range []int{0, 1, 2, 20, 70, 100, 120, 600} {
			x, want := make([]float32, 2*rows), make([]float32, rows)
			for i := range rows {
				x[2*i+1], want[i] = float32(i%60), float32(min(i%60, depth))
			}
			wantElements(t, result(t, m, tensors{"x": weft.From(x, rows, 2)}), want...)
			if rows == 100 {
				wantElements(t, weft.Data[float32](must(mapped.Call(t.Context(), weft.From(x, 100, 1, 2)))), want...)
				wantElements(t, weft.Data[float32](must(mapped.Call(t.Context(), weft.From(x, 5, 20, 2)))), want...)
			}
		}
		before := m.Stats().Misses
		result(t, m, tensors{"x": weft.From(make([]float32, 2*777), 777, 2)})
		if m.Stats().Misses != before {
			t.Errorf("depth %d: 777 rows need another program than 600", depth)
		}
	}
}

func TestRefusesMalformedTrees(t *testing.T) {
	for words, damage := range map[string]settings{
		"cycle":                    {"nodes_truenodeids": integers(8, 0, 0, 0)},
		"tree 3 has no node 1":     {"nodes_falsenodeids": integers(8, 0, 1, 0)},
		"tree 4 has no node 2":     {"target_treeids": integers(8, 3, 4)},
		"two nodes 2":              {"nodes_nodeids": integers(8, 2, 0, 2)},
		"feature -1":               {"nodes_featureids": integers(8, 0, -1, 0)},
		"the input has 2 features": {"nodes_featureids": integers(8, 0, 2, 0)},
		"target 1":                 {"target_ids": integers(8, 0, 1)},
		"2 thresholds for 3 nodes": {"nodes_values": floats(7, 0, 1)},
		"target_ids must hold 2":   {"target_ids": integers(8, 0)},
		"2 base values":            {"base_values": floats(7, 0, 1)},
		`"BRANCH" is no mode`:      {"nodes_modes": texts(9, "LEAF", "BRANCH", "LEAF")},
	} {
		_, err := load(treeModel("TreeEnsembleRegressor", float32Type, regressor.with(damage)))
		wantError(t, err, weft.ErrInvalid, words)
	}
	for words, damage := range map[string]settings{
		"cycle":        {"nodes_truenodeids": integers(8, 1, 0), "nodes_trueleafs": integers(8, 0, 0)},
		"no leaf 4":    {"nodes_truenodeids": integers(8, 0, 4)},
		"no branch 2":  {"tree_roots": integers(8, 2)},
		"too few sets": {"membership_values": nil},
	} {
		_, err := load(treeModel("TreeEnsemble", float32Type, linked.with(damage)))
		wantError(t, err, weft.ErrInvalid, words)
	}
}

func TestADeclaredWidthIsFollowedToTheTrees(t *testing.T) {
	scaler := node("Scaler", "z", of("x"), field(7, "ai.onnx.ml"), attribute("offset", floats(7, 0)), attribute("scale", floats(7, 1)))
	joined := append(node("Identity", "w", of("x")), node("Concat", "z", of("x", "w"), attribute("axis", integers(3, 1)))...)
	for _, c := range []struct {
		nodes []byte
		width int64
	}{
		{node("Cast", "z", of("x"), attribute("to", integers(3, float32Type))), 2},
		{scaler, 2},
		{joined, 4},
	} {
		reading := func(feature int64) error {
			_, err := load(treeModelAfter(c.nodes, "z", "TreeEnsembleRegressor", float32Type, regressor.with(settings{"nodes_featureids": integers(8, 0, feature, 0)})))
			return err
		}
		if err := reading(c.width - 1); err != nil {
			t.Error(err)
		}
		wantError(t, reading(c.width), weft.ErrInvalid, "a node tests feature")
	}
}
