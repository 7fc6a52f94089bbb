package tensorflow_test

import (
	"fmt"
	"io/fs"
	"testing"

	"github.com/weft/weft"
	"github.com/weft/weft/tensorflow"
)

// eachModel runs a test on the models in one folder of what testdata/make_lengths.py wrote.
func eachModel(t *testing.T, folder string, test func(t *testing.T, model *weft.Model, want named)) {
	files := must(fs.Sub(openArchive(t, "testdata/lengths.zip"), folder))
	for _, entry := range must(fs.ReadDir(files, ".")) {
		t.Run(entry.Name(), func(t *testing.T) {
			t.Parallel()
			model := must(tensorflow.LoadFS(files, entry.Name()+"/model"))
			defer model.Close()
			test(t, model, tensorsIn(files, entry.Name()+"/expected.npz"))
		})
	}
}

func TestOneProgramServesManyLengths(t *testing.T) {
	eachModel(t, "open", func(t *testing.T, model *weft.Model, want named) {
		backend := must(model.Compile(t.Context(), named{"x": want["x0"]})).Backend()
		for i := range len(want) / 2 {
			x := want[fmt.Sprint("x", i)]
			wantClose(t, fmt.Sprint("the result for ", x.Shape()), must(model.Call(t.Context(), named{"x": x}))["y"], want[fmt.Sprint("y", i)])
			programs := 1
			if x.Dim(1) > 16 { // It is past the first bound.
				programs = 2
			}
			if got := model.Stats().Programs; got != programs && backend == weft.Native {
				t.Fatalf("there are %d programs after the shape %v, want %d", got, x.Shape(), programs)
			}
		}
	})
}

func TestSizesFromDataCanBeMappedAndDifferentiated(t *testing.T) {
	eachModel(t, "fixed", func(t *testing.T, model *weft.Model, want named) {
		both := weft.Jit(func(g *weft.Graph, xs weft.Tensor) [3]weft.Tensor {
			return [...]weft.Tensor{
				weft.Vmap(g, xs, func(x weft.Tensor) weft.Tensor { return model.Apply(g, named{"x": x})["y"] }),
				weft.Vmap(g, xs, func(x weft.Tensor) weft.Tensor { return gradientOf(model)(g, x) }),
				gradientOf(model)(g, xs.At(1)),
			}
		})
		got := must(both.Call(t.Context(), want["x"]))
		wantClose(t, "the results", got[0], want["y"])
		wantClose(t, "the gradients", got[1], want["gradient"])
		wantClose(t, "one gradient", got[2], want["gradient"].At(1))
		for i := range want["x"].Dim(0) {
			wantClose(t, "a call", must(model.Call(t.Context(), named{"x": want["x"].At(i)}))["y"], want["y"].At(i))
		}
	})
}

// A window that reaches past the end is shorter, as in TensorFlow. Where the result needs a fixed shape, that is an error.
func TestWindowPastTheEnd(t *testing.T) {
	const ints = "=type: DT_INT32"
	vector := func(name string, n int) string {
		return node(name, "Const", "dtype"+ints, fmt.Sprintf("value=tensor { dtype: DT_INT32 tensor_shape { dim { size: 1 } } int_val: %d }", n))
	}
	model := must(loadText(input("x")+node("i", "Placeholder", "dtype"+ints)+vector("one", 1)+vector("three", 3)+
		node("end", "AddV2", "i", "three", "T"+ints)+node("y", "StridedSlice", "x", "i", "end", "one", floats, "Index"+ints), tensorflow.WithFetches("y")))
	defer model.Close()
	from := func(i int32) named {
		return named{"x": weft.From([]float32{0, 1, 2, 3, 4}, 5), "i": weft.From([]int32{i}, 1)}
	}
	for i, want := range map[int32][]float32{1: {1, 2, 3}, 3: {3, 4}, 9: {}, -4: {1, 2, 3}, -2: {}, -7: {0}} {
		wantClose(t, fmt.Sprint("the window at ", i), must(model.Call(t.Context(), from(i)))["y"], weft.From(want, len(want)))
	}
	applied := weft.Jit(model.Apply)
	wantClose(t, "the applied window", must(applied.Call(t.Context(), from(2)))["y"], weft.From([]float32{2, 3, 4}, 3))
	_, err := applied.Call(t.Context(), from(3))
	wantError(t, err, weft.ErrAssertion, "reaches past an end")
}

func TestMessagesShowNoPadding(t *testing.T) {
	text := input("x") + node("mean", "L2Loss", "x", floats) + node("ok", "IsNan", "mean", floats) +
		node("assert", "Assert", "ok", "x", "T"+oneFloat) + node("y", "Identity", "x", "^assert")
	_, err := run(t, text, named{"x": weft.From([]float32{1, 2, 3}, 3)}, tensorflow.WithFetches("y"))
	wantError(t, err, weft.ErrAssertion, "[1 2 3]")
}
