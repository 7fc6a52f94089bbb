package compiler

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"slices"
	"testing"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/isa"
	"github.com/weft/weft/internal/base/tuning"
	"github.com/weft/weft/internal/eval/interp"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/mlir/printer"
	"github.com/weft/weft/internal/kernel/fuse"
	"github.com/weft/weft/internal/kernel/plan"
	"github.com/weft/weft/internal/pass"
	"github.com/weft/weft/internal/pass/batch"
	"github.com/weft/weft/internal/testing/irtest"
)

var (
	scale     = flag.Int("scale", 1, "multiplies the number of random programs")
	firstSeed = flag.Uint64("seed", 0, "the first seed of the random programs")
	only      = flag.Bool("only", false, "run just the first seed, and print its program")
)

func needNative(t testing.TB) {
	t.Helper()
	if err := NativeUnavailable(); err != nil {
		t.Skip(err)
	}
}

// runNative runs f with each array against a guard page, and checks that the inputs stay intact.
func runNative(t testing.TB, f *ir.Func, inputs []*array.Array, options Options) ([]*array.Array, error) {
	t.Helper()
	options.Backend = Native
	e, err := Compile(f, options)
	if err != nil {
		return nil, err
	}
	defer e.Close()
	var params, results [][]byte
	for _, input := range inputs {
		data, free := guarded(t, len(input.Data))
		defer free()
		copy(data, input.Data)
		params = append(params, data)
	}
	for _, result := range e.Results {
		data, free := guarded(t, result.Bytes())
		defer free()
		results = append(results, data)
	}
	// The second call meets memory that the first has used.
	for range 2 {
		for _, data := range results {
			for i := range data {
				data[i] = 0xA5
			}
		}
		if err := e.Run(context.Background(), params, results); err != nil {
			return nil, err
		}
	}
	for i, input := range inputs {
		if !slices.Equal(params[i], input.Data) {
			return nil, fmt.Errorf("input %d was modified", i)
		}
	}
	outputs := make([]*array.Array, len(results))
	for i, data := range results {
		outputs[i] = (&array.Array{Type: e.Results[i], Data: data}).Clone()
	}
	return outputs, nil
}

// agree compares native code, optimised, with the interpreter, unoptimised.
func agree(t testing.TB, f *ir.Func, inputs []*array.Array, options Options) error {
	t.Helper()
	want, err := interp.Run(context.Background(), f, inputs)
	if err != nil {
		t.Fatal(err)
	}
	ways := []Options{options}
	if best, _ := isa.Best(); best == isa.AVX512 || best == isa.AVX512VNNI {
		best = max(cmp.Or(options.Level, best), isa.AVX512)
		// Wide vectors would otherwise meet few small programs, and narrow ones few large.
		ways = append(ways, options, options)
		ways[1].Level, ways[2].Level, ways[2].allWide = isa.AVX2, best, true
	}
	for _, way := range ways {
		got, err := runNative(t, f, inputs, way)
		if err == nil {
			err = irtest.Compare(got, want)
		}
		if err != nil {
			return fmt.Errorf("%w (level %d, all wide: %t)", err, way.Level, way.allWide)
		}
	}
	return nil
}

func TestNativeAgreesWithInterpreter(t *testing.T) {
	needNative(t)
	const memory = irtest.Views | irtest.Joins | irtest.DynamicSlices | irtest.Arithmetic
	floats := []array.DType{array.Float32, array.Float32, array.Float64}
	for _, kind := range []struct {
		name      string
		count     int
		config    irtest.Config
		treatment batch.Treatment
	}{
		{"short", 600, irtest.Config{Ops: 2, Depth: 1}, batch.Auto},
		{"straight", 300, irtest.Config{Families: irtest.All &^ irtest.Control, Ops: 12}, batch.Auto},
		{"all", 250, irtest.Config{}, batch.Auto},
		{"complex", 60, irtest.Config{Complex: true}, batch.Auto},
		{"tiny", 150, irtest.Config{MaxElements: 12}, batch.Auto},
		{"buffers", 100, irtest.Config{Families: memory | irtest.Scatters | irtest.Loops | irtest.Branches, MaxElements: 2000}, batch.Auto},
		{"rows", 60, irtest.Config{Families: memory | irtest.Reductions | irtest.Cumulatives, MaxElements: 30000, Ops: 12, DTypes: floats}, batch.Auto},
		{"products", 100, irtest.Config{Families: irtest.Dots | irtest.Convs | irtest.Views, MaxElements: 20000, Ops: 4, DTypes: floats}, batch.Auto},
		{"large", 50, irtest.Config{MaxElements: 40000, Ops: 5, Depth: 1}, batch.Auto},
		{"lanes", 120, irtest.Config{Mapped: true, MaxElements: 150}, batch.Lanes},
		{"packed", 80, irtest.Config{Mapped: true, MaxElements: 1500}, batch.Pack},
		{"across", 60, irtest.Config{Mapped: true, AcrossLanes: true, Complex: true, Ops: 4, MaxElements: 100}, batch.Auto},
		{"checks", 40, irtest.Config{Mapped: true, Checks: true, AcrossLanes: true, Families: memory | irtest.Loops | irtest.Branches | irtest.Maps, Ops: 3, MaxElements: 40}, batch.Auto},
		{"masked", 40, irtest.Config{Mapped: true}, batch.Mask},
	} {
		t.Run(kind.name, func(t *testing.T) {
			failures := 0
			for seed := *firstSeed; seed < *firstSeed+uint64(kind.count**scale) && failures < 5; seed++ {
				f, inputs := irtest.Random(seed, kind.config)
				if *only {
					fmt.Println(printer.Print(prepare(f, Options{Treatment: kind.treatment})))
				}
				if err := agree(t, f, inputs, Options{Treatment: kind.treatment}); err != nil {
					t.Errorf("seed %d: %v", seed, err)
					failures++
				}
				if *only {
					break
				}
			}
		})
	}
}

// prepare runs the passes on tensor IR.
func prepare(f *ir.Func, options Options) *ir.Func {
	options.Level = cmp.Or(options.Level, isa.AVX2)
	return pass.Run(f, options.passes()...)
}

func planOf(f *ir.Func) *plan.Plan {
	return plan.Make(fuse.Place(prepare(f, Options{})), nil, tuning.For(isa.AVX2))
}
