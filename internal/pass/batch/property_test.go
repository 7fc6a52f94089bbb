package batch_test

import (
	"flag"
	"fmt"
	"testing"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/eval/interp"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/pass/batch"
	"github.com/weft/weft/internal/testing/irtest"
)

var seeds = flag.Uint64("seeds", 150, "random programs of each kind")

func isControl(op *ir.Op) bool { return op.Kind != ir.ParallelFor }

// treatments has each treatment forced, and mixes of them.
var treatments = map[string]batch.Options{
	"pack":  {Treatment: batch.Pack},
	"mask":  {Treatment: batch.Mask},
	"lanes": {Treatment: batch.Lanes, Light: isControl},
	"whole": {Light: func(op *ir.Op) bool { return !op.HasEffects() }},
	"innermost": {Light: func(op *ir.Op) bool {
		for _, r := range op.Regions {
			for inner := range r.All() {
				if inner.Kind == ir.While || inner.Kind == ir.Case || inner.Kind == ir.ParallelFor {
					return false
				}
			}
		}
		return true
	}},
}

func lower(f *ir.Func, options batch.Options) (lowered *ir.Func, err error) {
	defer fault.Catch(&err)
	lowered = batch.Run(f, options)
	for op := range lowered.Body.All() {
		packs := op.Kind == ir.Compact || op.Kind == ir.Extent
		if op.Kind == ir.ParallelFor && options.Light == nil || packs && options.Treatment == batch.Mask && count(f, op.Kind) == 0 {
			return nil, fmt.Errorf("the result has a %v", op.Kind)
		}
	}
	return lowered, ir.Verify(lowered)
}

func count(f *ir.Func, kind ir.Kind) (n int) {
	for op := range f.Body.All() {
		if op.Kind == kind {
			n++
		}
	}
	return n
}

func run(t *testing.T, f *ir.Func, inputs ...*array.Array) []*array.Array {
	t.Helper()
	results, err := interp.Run(t.Context(), f, inputs)
	if err != nil {
		t.Fatal(err)
	}
	return results
}

// check compares f's results, under each treatment, with want.
func check(t *testing.T, name string, f *ir.Func, inputs, want []*array.Array) {
	t.Helper()
	for treatment, options := range treatments {
		lowered, err := lower(f, options)
		var got []*array.Array
		if err == nil {
			got, err = interp.Run(t.Context(), lowered, inputs)
		}
		if err == nil {
			err = irtest.Compare(got, want)
		}
		if err != nil {
			t.Errorf("%s, %s: %v", name, treatment, err)
		}
	}
}

func TestLoweredMapsEqualTheSequentialLoop(t *testing.T) {
	const (
		plain   = irtest.All &^ irtest.Calls
		control = irtest.Loops | irtest.Branches
		updates = control | irtest.DynamicSlices | irtest.Gathers | irtest.Scatters
	)
	for name, cfg := range map[string]irtest.Config{
		"ops":           {Mapped: true, Families: plain &^ irtest.Control, Complex: true, MaxElements: 120},
		"all":           {Mapped: true, Families: plain, Ops: 5, MaxElements: 80},
		"updates":       {Mapped: true, Families: updates, Ops: 3, MaxElements: 150},
		"nested":        {Mapped: true, Families: control | irtest.Maps | irtest.DynamicSlices | irtest.Dots, Ops: 3, MaxElements: 30, Depth: 4},
		"across":        {Mapped: true, AcrossLanes: true, Families: updates | irtest.Arithmetic, Ops: 3, MaxElements: 40},
		"across nested": {Mapped: true, AcrossLanes: true, Families: control | irtest.Maps | irtest.Views, Ops: 3, MaxElements: 20, Depth: 4},
		"checks":        {Mapped: true, Checks: true, Families: updates | irtest.Maps, Ops: 3, MaxElements: 30},
		"within":        {Families: control | irtest.Maps | irtest.Views, Ops: 3, MaxElements: 30},
	} {
		t.Run(name, func(t *testing.T) {
			for seed := range *seeds {
				f, inputs := irtest.Random(seed, cfg)
				if check(t, fmt.Sprint("seed ", seed), f, inputs, run(t, f, inputs...)); t.Failed() {
					return
				}
			}
		})
	}
}
