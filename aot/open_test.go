package aot_test

import (
	"encoding/binary"
	"path/filepath"
	"slices"
	"testing"

	"github.com/weft/weft"
	"github.com/weft/weft/aot"
	"github.com/weft/weft/internal/bridge"
	"github.com/weft/weft/internal/testing/aottest"
	"github.com/weft/weft/onnx"
	"github.com/weft/weft/tensorflow"
)

type named = map[string]tensor

func loadONNX(t *testing.T, name string, options ...weft.Option) *weft.Model {
	t.Helper()
	m, err := onnx.Load("testdata/"+name+".onnx", options...)
	check(t, err)
	return m
}

// buildOpen writes the programs whose shapes are not fixed, and beside them the interpreter's results at many lengths.
func buildOpen(t *testing.T, m aottest.Module, config aot.Config) {
	t.Helper()
	in := func(name string, dims ...aot.Dim) aot.Config {
		config.Dir, config.Dims = filepath.Join(m.Dir, name), dims
		return config
	}
	floats := func(shape ...int) named { return named{"x": weft.Zeros(weft.Float32, shape...)} }
	check(t, aot.Build(t.Context(), loadONNX(t, "encoder"), in("encoder", aot.Dim{Name: "batch", Min: 1, Max: 5}, aot.Dim{Name: "length", Min: 1, Max: 70}), floats(1, 1, 4)))
	var shapes [][]int
	for _, length := range []int{1, 2, 3, 17, 18, 19, 20, 21, 22, 33, 69, 70, 4} {
		shapes = append(shapes, []int{1, length, 4}, []int{2 + length%4, length, 4})
	}
	writeCases(t, m, "encoder", shapes, "mixed", "mean", "head")

	check(t, aot.Build(t.Context(), loadONNX(t, "positive"), in("positive", aot.Dim{Name: "n", Max: 100}), floats(0)))
	writeCases(t, m, "positive", [][]int{{0}, {1}, {2}, {25}, {26}, {100}, {99}, {3}}, "places", "values")
	check(t, aot.Build(t.Context(), loadONNX(t, "positive"), in("listed"), floats(3), floats(8)))

	check(t, aot.Build(t.Context(), loadONNX(t, "pinned"), in("pinned", aot.Dim{Name: "n", Min: 2, Max: 4}), floats(1, 2, 1)))
	writeCases(t, m, "pinned", [][]int{{1, 2, 1}, {1, 4, 1}, {1, 3, 1}}, "y")

	tally, err := tensorflow.Load("testdata/tally.pbtxt", tensorflow.WithFetches("places", "count"), tensorflow.WithInit("init"))
	check(t, err)
	check(t, aot.Build(t.Context(), tally, in("tally", aot.Dim{Name: "batch", Min: 2, Max: 4}), named{"flags": weft.Zeros(weft.Bool, 1)}))
}

// writeCases writes, for each shape, an argument and then its results. Each is its rank, its shape and its bytes, with their count.
func writeCases(t *testing.T, m aottest.Module, name string, shapes [][]int, results ...string) {
	t.Helper()
	oracle := loadONNX(t, name, weft.WithBackend(weft.Interpreter))
	var file []byte
	add := func(x tensor) {
		a, err := bridge.Array(x)
		check(t, err)
		for _, n := range slices.Concat([]int{a.Rank()}, a.Shape, []int{len(a.Data)}) {
			file = binary.LittleEndian.AppendUint32(file, uint32(n))
		}
		file = append(file, a.Data...)
	}
	for i, shape := range shapes {
		x := weft.NewKey(uint64(i)).Normal(weft.Float32, shape...)
		out, err := oracle.Call(t.Context(), named{"x": x})
		check(t, err)
		add(x)
		for _, result := range results {
			add(out[result])
		}
	}
	check(t, m.Write(name+".cases", file))
}

func TestRangesAreRefused(t *testing.T) {
	config := aot.Config{Dir: filepath.Join(t.TempDir(), "m")}
	pinned, in := loadONNX(t, "pinned"), named{"x": weft.Zeros(weft.Float32, 1, 2, 1)}
	for words, dims := range map[string][]aot.Dim{
		`no argument has an open dimension "m"`: {{Name: "m", Max: 9}},
		`no argument has an open dimension ""`:  {{Max: 9}},
		`"n" is given twice`:                    {{Name: "n", Max: 9}, {Name: "n", Max: 8}},
		"must rise":                             {{Name: "n", Min: 3, Max: 2}},
		"from 0 to":                             {{Name: "n", Min: -1, Max: 2}},
	} {
		config.Dims = dims
		refused(t, aot.Build(t.Context(), pinned, config, in), weft.ErrInvalid, words)
	}
	config.Dims = []aot.Dim{{Name: "n", Min: 1, Max: 300}}
	refused(t, aot.Build(t.Context(), pinned, config, in), weft.ErrLimit, `over 256 sizes, each with code of its own, since dimension "n" is pinned`)
	refused(t, aot.Build(t.Context(), pinned, config, in, in), weft.ErrInvalid, "other sizes")
}
