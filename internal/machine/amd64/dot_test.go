package amd64

import (
	"slices"
	"strings"
	"testing"

	"golang.org/x/arch/x86/x86asm"

	"github.com/weft/weft/internal/base/isa"
	"github.com/weft/weft/internal/machine/mir"
	"github.com/weft/weft/internal/machine/regalloc"
)

// Each instruction has its result in register 9.
func TestDots(t *testing.T) {
	const spilled, absent = -1, -2
	for _, c := range []struct {
		level isa.Level
		wide  bool
		form  isa.Dot
		args  [3]int32
		want  string
	}{
		{isa.AVX2, false, isa.Shorts, [3]int32{spilled, 10, absent}, "vpmaddwd ymm9, ymm10, ymmword ptr [r15+0x40]"},
		{isa.AVX2, false, isa.Shorts, [3]int32{1, 10, spilled}, "vpmaddwd ymm15, ymm1, ymm10; vpaddd ymm9, ymm15, ymmword ptr [r15+0x40]"},
		{isa.AVX2, false, isa.BytePairs, [3]int32{spilled, 10, absent}, "vmovups ymm15, ymmword ptr [r15+0x40]; vpmaddubsw ymm9, ymm15, ymm10"},
		{isa.AVX512, true, isa.Shorts, [3]int32{1, 20, 9}, "vpmaddwd zmm31, zmm1, zmm20; vpaddd zmm9, zmm31, zmm9"},
		{isa.AVX512VNNI, true, isa.BytePairs, [3]int32{1, 20, 6}, "vpmaddubsw zmm31, zmm1, zmm20; vpaddw zmm9, zmm31, zmm6"},
		{isa.AVX512VNNI, true, isa.Shorts, [3]int32{1, 20, absent}, "vpmaddwd zmm9, zmm1, zmm20"},
		{isa.AVX512VNNI, true, isa.Shorts, [3]int32{1, 20, 6}, "vmovups zmm9, zmm6; vpdpwssd zmm9, zmm1, zmm20"},
		{isa.AVX512VNNI, true, isa.MixedBytes, [3]int32{1, spilled, 9}, "vpdpbusd zmm9, zmm1, zmmword ptr [r15+0x40]"},
		{isa.AVX512VNNI, false, isa.MixedBytes, [3]int32{1, spilled, 9}, "vpdpbusd ymm9, ymm1, ymmword ptr [r15+0x40]"},
		{isa.AVX512VNNI, false, isa.MixedBytes, [3]int32{1, 10, absent}, "vpxor xmm9, xmm9, xmm9; vpdpbusd ymm9, ymm1, ymm10"},
	} {
		in, step := mir.Instr{Op: mir.VDot, Class: mir.Vector, Imm: int64(c.form)}, regalloc.Step{Dst: regalloc.Loc{Place: regalloc.Register, N: 9}}
		for i, r := range c.args {
			if r == spilled {
				in.Args[i], step.Args[i] = 1, regalloc.Loc{Place: regalloc.Slot, N: 64}
			} else if r != absent {
				in.Args[i], step.Args[i] = 1, regalloc.Loc{Place: regalloc.Register, N: r}
			}
		}
		e := &encoder{Image: &Image{level: c.level}}
		e.vectors = e
		if c.wide {
			e.vectors = wideEncoder{encoder: e}
		}
		e.instruction(&in, &step)
		var got []string
		for _, decoded := range decode(t, e.code) {
			got = append(got, x86asm.IntelSyntax(decoded, 0, nil))
		}
		if text := strings.Join(got, "; "); text != c.want {
			t.Errorf("got %s, want %s", text, c.want)
		}
	}
}

func TestTwentyFourSumsOfDotsStayInPlace(t *testing.T) {
	const rows, columns, steps = 6, 4, 2
	for _, form := range []isa.Dot{isa.MixedBytes, isa.Shorts, isa.BytePairs} {
		b := mir.NewBuilder(wideBytes)
		sums := b.For(b.Count(9, 1), slices.Repeat([]mir.Value{b.Splat(4, 0)}, rows*columns), func(trip mir.Value, state []mir.Value) []mir.Value {
			at, sums := mir.Address{Base: b.Word(0), Index: trip, Scale: 8}, slices.Clone(state)
			for range steps {
				var vectors [columns]mir.Value
				for j := range vectors {
					vectors[j] = b.Access(b.Whole(mir.VLoad, 0), at.Plus(wideBytes*j))
				}
				for i := range rows {
					x := b.Access(mir.Instr{Op: mir.VLoadSplat, Size: 4}, at.Plus(4*i))
					for j, y := range vectors {
						sums[i*columns+j] = b.Emit(mir.Instr{Op: mir.VDot, Imm: int64(form), Args: [3]mir.Value{x, y, sums[i*columns+j]}})
					}
				}
			}
			return sums
		})
		for k, sum := range sums {
			b.Access(b.Whole(mir.VStore, sum), mir.Address{Base: b.Word(1), Disp: wideBytes * k})
		}
		code, dots := regalloc.Allocate(&b.Func, &wideMachine, wideBytes), 0
		for _, s := range code.Steps {
			if s.Kind == regalloc.Move && s.Dst.Class == mir.Vector && dots > 0 {
				t.Fatalf("%v: a vector moves from %v to %v", form, s.Args[0], s.Dst)
			}
			if s.Kind == regalloc.Exec && code.Instrs[s.Instr].Op == mir.VDot && s.Dst == s.Args[2] {
				dots++
			}
		}
		if dots != rows*columns*steps {
			t.Errorf("%v: %d sums are in place, want %d", form, dots, rows*columns*steps)
		}
	}
}
