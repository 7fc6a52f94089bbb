package compiler

import (
	"fmt"
	"slices"
	"testing"

	"github.com/weft/weft/internal/base/isa"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/mlir/printer"
	"github.com/weft/weft/internal/testing/irtest"
)

func TestNarrowProductsAgreeWithInterpreter(t *testing.T) {
	needNative(t)
	best, _ := isa.Best()
	const programs = 300
	failures, narrowed := 0, 0
	for seed := *firstSeed; seed < *firstSeed+uint64(programs**scale) && failures < 5; seed++ {
		f, inputs := irtest.Narrow(seed)
		// Each level has its own way to multiply bytes. agree adds AVX2.
		options := Options{Level: best}
		if levels := isa.Of(best.Arch()); seed%3 == 0 && best != levels[0] {
			options.Level = levels[slices.Index(levels, best)-1]
		}
		prepared := prepare(f, options)
		if slices.ContainsFunc(prepared.Body.Ops, (*ir.Op).HasWords) {
			narrowed++
		}
		if err := agree(t, f, inputs, options); err != nil {
			t.Errorf("seed %d: %v", seed, err)
			failures++
		}
		if *only {
			fmt.Println(printer.Options{Brief: true}.Print(f), printer.Options{Brief: true}.Print(prepared))
			return
		}
	}
	if failures == 0 && narrowed < programs**scale/2 {
		t.Errorf("only %d of %d programs kept their operands narrow", narrowed, programs**scale)
	}
}
