package tensorflow_test

import (
	"testing"

	"github.com/weft/weft"
	"github.com/weft/weft/tensorflow"
)

// mapped applies, to each of 1, 2, 3 and 2, a model that starts a variable of 4096 ones and then runs the node "update".
// Its nodes can use the example as "x", as the index "at", and as "all", which is like the variable.
func mapped(t *testing.T, update string) (v weft.Tensor, scratch int, err error) {
	t.Helper()
	const shape = "dim { size: 4096 }"
	text := node("v", "VariableV2", ofFloats, "shape=shape { "+shape+" }") + constant("ones", "dtype: DT_FLOAT tensor_shape { "+shape+" } float_val: 1") +
		node("start", "Assign", "v", "ones") + input("x") + node("all", "Mul", "x", "ones") + node("at", "Cast", "x", "DstT=type: DT_INT32") +
		update + node("y", "Neg", "x", "^update")
	model := must(loadText(text, tensorflow.WithFetches("y"), tensorflow.WithInit("start")))
	defer model.Close()
	f := weft.Jit(func(g *weft.Graph, xs weft.Tensor) weft.Tensor {
		return weft.Vmap(g, xs, func(x weft.Tensor) weft.Tensor { return model.Apply(g, named{"x": x})["y"] })
	})
	if _, err := f.Call(t.Context(), weft.From([]float32{1, 2, 3, 2})); err != nil {
		return v, 0, err
	}
	scratch = must(f.Compile(t.Context(), weft.Zeros(weft.Float32, 1000))).ScratchBytes()
	return model.Vars()["v"].Value().Take(0, weft.From([]int32{0, 1, 2, 3})), scratch, nil
}

func TestEachLaneAddsToAModelsVariable(t *testing.T) {
	branch := constant("two", "dtype: DT_FLOAT float_val: 2") + node("large", "GreaterEqual", "x", "two") + node("side", "Switch", "x", "large") +
		node("scatter", "ScatterAdd", "v", "at", "side:1") + node("done", "Identity", "side:1", "^scatter") + node("update", "Merge", "side", "done", "N=i: 2")
	for name, c := range map[string]struct {
		update string
		want   []float32
	}{
		"add":         {node("update", "AssignAdd", "v", "all"), []float32{9, 9, 9, 9}},
		"the same":    {node("update", "AssignSub", "v", "ones"), []float32{-3, -3, -3, -3}},
		"scatter":     {node("update", "ScatterSub", "v", "at", "x"), []float32{1, 0, -3, -2}},
		"in a branch": {branch, []float32{1, 1, 5, 4}},
	} {
		v, scratch, err := mapped(t, c.update)
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		wantClose(t, name, v, weft.From(c.want))
		if scratch > 100*4096*4 {
			t.Errorf("%s: 1000 lanes take %d bytes", name, scratch)
		}
	}
}

func TestLanesCannotDependOnTheOrderOfAModelsWrites(t *testing.T) {
	for _, update := range []string{
		node("update", "Assign", "v", "all"),
		node("update", "ScatterUpdate", "v", "at", "x"),
		node("scaled", "Mul", "v", "x") + node("update", "AssignAdd", "v", "scaled"),
	} {
		_, _, err := mapped(t, update)
		wantError(t, err, weft.ErrInvalid, `the variable "v"`)
	}
}
