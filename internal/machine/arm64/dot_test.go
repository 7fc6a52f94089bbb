package arm64

import (
	"encoding/binary"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft/internal/base/isa"
	"github.com/weft/weft/internal/machine/mir"
	"github.com/weft/weft/internal/machine/regalloc"
)

func dotOf(a, b, c mir.Value) mir.Instr {
	return mir.Instr{Op: mir.VDot, Class: mir.Vector, Imm: int64(isa.SignedBytes), Args: [3]mir.Value{a, b, c}}
}

func TestWideningDots(t *testing.T) {
	const sums = "smull v31.8h, v1.8b, v20.8b; sadalp v9.4s, v31.8h; smull2 v31.8h, v1.16b, v20.16b; sadalp v9.4s, v31.8h"
	checkExamples(t, []example{
		{dotOf(1, 1, 1), "mov v9.16b, v6.16b; " + sums},
		{dotOf(1, 1, 0), "movi v9.2d, #0x0; " + sums},
		{vector(splitPairs, mir.I32, 0), "rev32 v31.8h, v1.8h; uzp1 v9.8h, v1.8h, v31.8h"},
	})
}

// The disassembler lacks SDOT, so these words are what GNU's assembler makes of sdot v9.4s, v1.16b and each last operand.
func TestSDOT(t *testing.T) {
	for count, c := range []struct {
		last string
		want uint32
	}{{"v20.16b", 0x4E949429}, {"v20.4b[0]", 0x4F94E029}, {"v20.4b[1]", 0x4FB4E029}, {"v20.4b[2]", 0x4F94E829}, {"v20.4b[3]", 0x4FB4E829}} {
		at := func(r int32) regalloc.Loc { return regalloc.Loc{Place: regalloc.Register, Class: mir.Vector, N: r} }
		e, in := encoder{Image: &Image{level: isa.NEONDot}}, dotOf(1, 1, 1)
		in.Count = uint8(count)
		e.instruction(&in, &regalloc.Step{Dst: at(9), Args: [3]regalloc.Loc{at(1), at(20), at(9)}})
		if !slices.Equal(e.code, binary.LittleEndian.AppendUint32(nil, c.want)) {
			t.Errorf("%s: got % x, want %#x", c.last, e.code, c.want)
		}
	}
}

// A trip of the loop adds four steps to a tile of 5 rows by 4 vectors.
func TestTilesOfDotsStayInRegisters(t *testing.T) {
	const rows, columns, steps = 5, 4, 4
	const dots, factors = rows * columns * steps, (rows + columns) * steps
	for level, want := range map[isa.Level]map[string]int{
		isa.NEONDot: {"sdot": dots},
		isa.NEON:    {"smull": dots, "smull2": dots, "sadalp": 2 * dots, "rev32": factors, "uzp1": factors, "ld1r": rows * steps},
	} {
		b := mir.NewBuilder(VectorBytes)
		sums := b.For(b.Count(9, 1), slices.Repeat([]mir.Value{b.Splat(4, 0)}, rows*columns), func(trip mir.Value, state []mir.Value) []mir.Value {
			at, sums := mir.Address{Base: b.Op(mir.Add, b.Word(0), b.Imm(mir.Shl, trip, 10))}, slices.Clone(state)
			for step := range steps {
				var vectors [columns]mir.Value
				for j := range vectors {
					vectors[j] = b.Access(b.Whole(mir.VLoad, 0), at.Plus(128+VectorBytes*(step*columns+j)))
				}
				for i := range rows {
					x := b.Access(mir.Instr{Op: mir.VLoadSplat, Size: 4}, at.Plus(4*(i*steps+step)))
					for j, y := range vectors {
						sums[i*columns+j] = b.Emit(dotOf(x, y, sums[i*columns+j]))
					}
				}
			}
			return sums
		})
		for k, sum := range sums {
			b.Access(b.Whole(mir.VStore, sum), mir.Address{Base: b.Word(1), Disp: VectorBytes * k})
		}
		image := NewImage(level)
		entry, _ := image.Add(&b.Func, 0)
		var text []string
		for word := range slices.Chunk(image.code[entry:], 4) {
			if binary.LittleEndian.Uint32(word)&0xFFC0F400 == sdotLane {
				text = append(text, "sdot")
			} else {
				// A move of an integer is spelled apart from that of a vector.
				text = append(text, strings.Replace(disassemble(t, word)[0], "mov x", "movx ", 1))
			}
		}
		got := hottest([][]string{text}, slices.Sorted(maps.Keys(want))[0])
		for _, mnemonic := range []string{"sdot", "smull", "smull2", "sadalp", "rev32", "uzp1", "ld1r", "mov", "str", "stp"} {
			if got[mnemonic] != want[mnemonic] {
				t.Errorf("%v: the loop has %v, want %d %s", level, got, want[mnemonic], mnemonic)
			}
		}
	}
}
