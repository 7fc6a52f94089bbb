package compiler

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/isa"
	"github.com/weft/weft/internal/base/tuning"
	"github.com/weft/weft/internal/testing/irtest"
	"github.com/weft/weft/internal/testing/passtest"
)

// scaled returns a table with every number multiplied, except those that decide rounding.
func scaled(p tuning.Processor, factor float64) *tuning.Processor {
	for _, n := range []*int{
		&p.L1, &p.L2, &p.ProductBlock, &p.ProductColumns, &p.StreamedSums, &p.GroupBuffer, &p.GroupRow, &p.SweptSmall, &p.SweptLarge,
		&p.PrefetchWeights, &p.PrefetchOperand, &p.PrefetchColumns, &p.UnitsPerThread,
	} {
		*n = int(float64(*n) * factor)
	}
	for _, work := range []*float64{&p.SharedWork, &p.ClaimedWork, &p.UnitWork} {
		*work *= factor
	}
	return &p
}

func TestTuningForSpeedChangesNoResult(t *testing.T) {
	needNative(t)
	level, _ := isa.Best()
	changed := 0
	for seed := range uint64(60 * *scale) {
		families := []irtest.Family{irtest.Dots | irtest.Convs, irtest.Reductions | irtest.Arithmetic}[seed%2] | irtest.Views
		f, inputs := irtest.Random(seed, irtest.Config{Families: families, MaxElements: 60000, Ops: 4, DTypes: []array.DType{array.Float32}})
		roughen(inputs, seed)
		usual := Options{Level: level, Threads: 2}
		want, err := runNative(t, f, inputs, usual)
		if err != nil {
			t.Fatal(err)
		}
		for _, factor := range []float64{0.25, 4} {
			tuned := usual
			tuned.cpu = scaled(*tuning.For(level), factor)
			got, err := runNative(t, f, inputs, tuned)
			if err == nil {
				err = passtest.Identical(got, want)
			}
			if err != nil {
				t.Errorf("seed %d, with the table times %v: %v", seed, factor, err)
			}
			if !bytes.Equal(Generate(f, tuned).Code, Generate(f, usual).Code) {
				changed++
			}
		}
	}
	if changed == 0 {
		t.Error("the table changed no program's code")
	}
}

// roughen gives floats so many digits that the order of a sum shows.
func roughen(inputs []*array.Array, seed uint64) {
	random := rand.New(rand.NewPCG(seed, 0))
	for _, a := range inputs {
		if a.DType.Is(array.Float) {
			for i := range a.Len() {
				a.SetFloat(i, random.NormFloat64())
			}
		}
	}
}
