package levels

import (
	"bytes"
	"slices"
	"testing"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/isa"
	"github.com/weft/weft/internal/compiler"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/machine/mir"
	"github.com/weft/weft/internal/testing/irtest"
	_ "github.com/weft/weft/internal/testing/verify"
)

func product(dtype array.DType) *ir.Func {
	b := ir.NewBuilder()
	x, y := b.Param(array.Of(dtype, 40, 64)), b.Param(array.Of(dtype, 64, 64))
	return b.Finish("main", b.Op(ir.Dot, ir.DotSpec{LeftContract: []int{1}, RightContract: []int{0}}, x, y))
}

func TestEveryLevelGetsTheCodeThatItWouldAlone(t *testing.T) {
	funcs := []*ir.Func{product(array.Float32), product(array.Int8), product(array.Uint8), product(array.Int16)}
	for seed := range uint64(5) {
		f, _ := irtest.Random(seed, irtest.Config{})
		funcs = append(funcs, f)
	}
	for i, f := range funcs {
		codes := map[isa.Level][]byte{}
		for level, program := range Generate(f, compiler.Options{Threads: 2}, isa.All(), nil) {
			codes[level] = program.Code
		}
		for _, level := range isa.All() {
			got, found := codes[level]
			if !found {
				got = codes[level.WithoutDots()]
			}
			if !bytes.Equal(got, compiler.Generate(f, compiler.Options{Level: level, Threads: 2}).Code) {
				t.Errorf("function %d has other code for %v", i, level)
			}
		}
	}
}

func TestFloatsAreCompiledOnceForEachKindOfVector(t *testing.T) {
	for _, c := range []struct{ asked, want []isa.Level }{
		{isa.All(), []isa.Level{isa.AVX2, isa.AVX512, isa.NEON}},
		{[]isa.Level{isa.AVX2, isa.AVX512VNNI, isa.NEONDot}, []isa.Level{isa.AVX2, isa.AVX512VNNI, isa.NEONDot}},
	} {
		var begun, got []isa.Level
		for level := range Generate(product(array.Float32), compiler.Options{Threads: 2}, c.asked, func(l isa.Level) { begun = append(begun, l) }) {
			got = append(got, level)
		}
		if !slices.Equal(got, c.want) || !slices.Equal(begun, c.want) {
			t.Errorf("of %v, %v were compiled and %v given, want %v", c.asked, begun, got, c.want)
		}
	}
}

func TestADotInAnyKernelIsFound(t *testing.T) {
	var finder dotFinder
	for _, op := range []mir.Op{mir.VDot, mir.VFMA} {
		finder.Passed("mir", &mir.Func{Instrs: []mir.Instr{{Op: op}}})
	}
	if !finder.found {
		t.Error("a later kernel hides it")
	}
}
