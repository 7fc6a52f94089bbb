package pjrt_test

import (
	"flag"
	"fmt"
	"testing"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/bridge"
	"github.com/weft/weft/internal/compiler"
	"github.com/weft/weft/internal/eval/interp"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/testing/irtest"
)

var programs = flag.Int("programs", 8, "how many random programs of each kind to run")

func TestRandomProgramsAgreeWithInterpreter(t *testing.T) {
	options := compiler.Options{Backend: compiler.PJRT, Device: must(bridge.Config(shared(t).OnDevice(0))).Device}
	for name, config := range map[string]irtest.Config{
		"all":     {},
		"complex": {Complex: true, Ops: 4},
		"large":   {MaxElements: 5000, Ops: 5, Depth: 1},
		"mapped":  {Mapped: true, AcrossLanes: true, Ops: 4},
	} {
		// In the program of seed 70, XLA would drop the initial values of a reduction.
		for _, seed := range append(ir.Axes(*programs), 70) {
			t.Run(fmt.Sprint(name, "/", seed), func(t *testing.T) {
				t.Parallel()
				f, inputs := irtest.Random(uint64(seed), config)
				e, err := compiler.Compile(f, options)
				if err != nil {
					t.Fatal(err)
				}
				defer e.Close()
				var got []*array.Array
				var params, results [][]byte
				for _, input := range inputs {
					params = append(params, input.Data)
				}
				for i, result := range e.Results {
					got = append(got, array.New(result))
					results = append(results, got[i].Data)
				}
				if err = e.Run(ctx, params, results); err == nil {
					err = irtest.Compare(got, must(interp.Run(ctx, f, inputs)))
				}
				if err != nil {
					t.Error(err)
				}
			})
		}
	}
}
