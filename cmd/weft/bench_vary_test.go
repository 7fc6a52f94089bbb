package main

import (
	"encoding/json"
	"slices"
	"testing"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/front/model"
)

// decoderPorts are like those of a decoder, whose mask is longer than its past.
var decoderPorts = []model.Port{
	{Name: "past", Type: array.Of(array.Int32, 2, array.Open, 2), Dims: []string{"", "seen", ""}},
	{Name: "mask", Type: array.Of(array.Int32, array.Open, array.Open)},
	{Name: "offsets", Type: array.Of(array.Int32, 8)},
}

func decoderInputs() *inputs {
	return &inputs{arrays: []*array.Array{
		array.From([]int32{1, 2, 3, 4, 5, 6, 7, 8}, 2, 2, 2),
		array.From([]int32{9, 7, 8}, 1, 3),
		array.From([]int32{0, 2, 3, 5, 8, 13, 21, 34}, 8),
	}}
}

// draws returns the inputs of some calls.
func draws(t *testing.T, f varyFlags, calls int, dims ...string) (all [][]*array.Array) {
	t.Helper()
	for _, d := range dims {
		check(t, f.addDim(d))
	}
	v, err := f.variation(decoderPorts, decoderInputs())
	check(t, err)
	for range calls {
		arrays, err := v.next()
		check(t, err)
		all = append(all, arrays)
	}
	return all
}

func TestVaryCutsAndRepeats(t *testing.T) {
	pasts := [][]int32{{}, {1, 2, 5, 6}, {1, 2, 3, 4, 5, 6, 7, 8}, {1, 2, 3, 4, 1, 2, 5, 6, 7, 8, 5, 6}}
	met := map[int]bool{}
	for _, arrays := range draws(t, varyFlags{}, 40, "seen=0..3", "mask:1=seen+1", "batch=2") {
		seen := arrays[0].Shape[1]
		met[seen] = true
		if got := array.View[int32](arrays[0]); !slices.Equal(got, pasts[seen]) {
			t.Errorf("got the past %v, want %v", got, pasts[seen])
		}
		wantEqual(t, arrays[1], array.From(slices.Repeat([]int32{9, 7, 8, 9}[:seen+1], 2), 2, seen+1))
		wantEqual(t, arrays[2], decoderInputs().arrays[2])
	}
	wantEqual(t, len(met), len(pasts))
}

func TestFreshDataIsSeededAndValid(t *testing.T) {
	f, given := varyFlags{fresh: []string{"past", "offsets"}}, decoderInputs().arrays
	all := draws(t, f, 20)
	wantEqual(t, draws(t, f, 20), all)
	f.seed = 1
	for i, other := range []*array.Array{all[1][0], draws(t, f, 1)[0][0], given[0]} {
		if slices.Equal(other.Data, all[0][0].Data) {
			t.Errorf("array %d is the same as the first that was drawn", i)
		}
	}
	for _, arrays := range all {
		wantEqual(t, arrays[1], given[1])
		for _, i := range []int{0, 2} {
			if slices.ContainsFunc(array.View[int32](arrays[i]), func(x int32) bool { return !slices.Contains(array.View[int32](given[i]), x) }) {
				t.Errorf("%v has an element that was not given", array.View[int32](arrays[i]))
			}
		}
		if offsets := array.View[int32](arrays[2]); !slices.IsSorted(offsets) || offsets[0] != 0 || offsets[7] != 34 {
			t.Errorf("the offsets are %v", offsets)
		}
	}
}

// copying is a model that takes a vector of any length.
func copying(t *testing.T, length int) []string {
	t.Helper()
	path := save(t, "m.mlir", "func.func @main(%x: tensor<?xf32>) -> tensor<?xf32> { return %x : tensor<?xf32> }")
	return []string{"bench", path, "--input", "arg0=" + saveArray(t, array.New(array.Of(array.Float32, length))), "--time", "1ns"}
}

func TestBenchCountsCompilations(t *testing.T) {
	bench := func(more ...string) (r report) {
		check(t, json.Unmarshal([]byte(command(t.Context(), append(copying(t, 1), append(more, "--json")...)...).Stdout), &r))
		return r
	}
	// Lengths of 1 and 5000 never share a program.
	timed, warm, fresh := bench("--vary", "batch=5000"), bench("--vary", "arg0:0=5000", "--calls", "2"), bench("--fresh", "arg0")
	wantEqual(t, []int{timed.Compilations, timed.TimedCompilations}, []int{2, 1})
	wantEqual(t, []int{warm.Compilations, warm.TimedCompilations, int(warm.TimedCompile)}, []int{2, 0, 0})
	wantEqual(t, []int{fresh.Compilations, fresh.TimedCompilations}, []int{1, 0})
	if timed.TimedCompile > timed.Compile || timed.TimedCompile > timed.Slowest || timed.Mean > timed.Slowest {
		t.Errorf("a part is larger than its whole: %+v", timed)
	}
}

func TestVaryRefuses(t *testing.T) {
	for words, more := range map[string][]string{
		`"n" is none of the open dimensions, which are batch`: {"--vary", "n=1..2"},
		"--fresh: ":                  {"--fresh", "x"},
		"cannot be used with --vmap": {"--vary", "batch=1..2", "--shard", "arg0", "--replicas", "1"},
	} {
		wantRefusal(t, words, append(copying(t, 2), more...)...)
	}
	wantRefusal(t, "no elements to repeat", append(copying(t, 0), "--vary", "batch=1..2")...)
	wantRefusal(t, "no open dimension", "bench", axpy, "--inputs", axpyInputs(t, nil), "--vary", "batch=1..2")
	for _, text := range []string{"", "n", "=1..2", "n=", "n=2..1", "n=-1..2", "n=m", "n=m+1", "n=a+", "n=1..99999999999", "a=1..2"} {
		if f := (varyFlags{dims: []varied{{name: "a"}}}); f.addDim(text) == nil {
			t.Errorf("%q was taken", text)
		}
	}
}
