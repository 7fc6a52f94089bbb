package target

import (
	"encoding/binary"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/weft/weft/internal/base/isa"
	"github.com/weft/weft/internal/machine/mir"
)

// everyDot runs a test for each form of dot product, at each level and width that has it.
func everyDot(t *testing.T, test func(t *testing.T, m machine, form isa.Dot)) {
	t.Helper()
	for _, level := range isa.Of(runtime.GOARCH) {
		for _, form := range []isa.Dot{isa.MixedBytes, isa.SignedBytes, isa.Shorts, isa.BytePairs} {
			if !level.HasDot(form) {
				continue
			}
			name := level.String() + "/" + form.String()
			t.Run(name, func(t *testing.T) { test(t, machine{level: level}, form) })
			if New(level).Wide != nil {
				t.Run(name+"/wide", func(t *testing.T) { test(t, machine{level, true}, form) })
			}
		}
	}
}

// dotOf is what a form gives in one lane.
func dotOf(form isa.Dot, a, b, c uint32) uint32 {
	if form == isa.Shorts {
		return c + uint32(int32(int16(a))*int32(int16(b))) + uint32(int32(int16(a>>16))*int32(int16(b>>16)))
	}
	var p [4]uint32
	for i := range p {
		x := int32(uint8(a >> (8 * i)))
		if form == isa.SignedBytes {
			x = int32(int8(x))
		}
		p[i] = uint32(x * int32(int8(b>>(8*i))))
	}
	if form == isa.BytePairs {
		return (c+p[0]+p[1])&0xFFFF | (c>>16+p[2]+p[3])<<16
	}
	return c + p[0] + p[1] + p[2] + p[3]
}

// extremeWords gives n words, of which most are made of the least and greatest bytes or halves.
// If small, their bytes are below 128, so that as a's they keep the sum of a pair of products within 16 bits.
func extremeWords(r *rand.Rand, n int, small bool) []uint32 {
	extremes := []uint32{0x80808080, 0x7F7F7F7F, 0xFFFFFFFF, 0x80008000, 0x7FFF7FFF, 0x7FFFFFFF, 0x80000000, 0x807FFF01}
	words := make([]uint32, n)
	for i := range words {
		words[i] = r.Uint32()
		if r.IntN(4) > 0 {
			words[i] = extremes[r.IntN(len(extremes))]
		}
		if small {
			words[i] &= 0x7F7F7F7F
		}
	}
	return words
}

func bytesOf(words []uint32) (data []byte) {
	for _, w := range words {
		data = binary.LittleEndian.AppendUint32(data, w)
	}
	return data
}

// An operand may be loaded, constant or the same as another, and may live on or not. All of that decides the registers.
func TestDotsOfExtremeOperands(t *testing.T) {
	const cases, lanes, room = 2000, 16, 4 * 64
	type example struct {
		words          [3][]uint32
		which          [3]int // of words, for each operand; 3 is an absent addend
		constant, kept int    // a bit for each of words
	}
	everyDot(t, func(t *testing.T, m machine, form isa.Dot) {
		t.Helper()
		r, examples := rand.New(rand.NewPCG(1, 2)), make([]example, cases)
		data, n := m.run(t, cases*room, func(b *mir.Builder, data mir.Value) {
			for k := range examples {
				e := &examples[k]
				*e = example{which: [3]int{r.IntN(3), r.IntN(3), r.IntN(4)}, constant: r.IntN(8), kept: r.IntN(8)}
				var x [4]mir.Value
				for i := range e.words {
					e.words[i] = extremeWords(r, lanes, form == isa.BytePairs && i == e.which[0])
					x[i] = b.VConst(4, func(lane int) uint64 { return uint64(e.words[i][lane]) })
					if e.constant>>i&1 == 0 {
						x[i] = b.Access(b.Whole(mir.VLoad, 0), mir.Address{Base: b.Table(bytesOf(e.words[i]))})
					}
				}
				x[3] = b.VecImm(mir.VDot, mir.I32, int(form), x[e.which[0]], x[e.which[1]], x[e.which[2]])
				for i, v := range slices.Backward(x[:]) {
					if (e.kept|8)>>i&1 != 0 {
						b.Access(b.Whole(mir.VStore, v), mir.Address{Base: data, Disp: k*room + i*64})
					}
				}
			}
		})
		for k, e := range examples {
			for lane := range n / 4 {
				x := [4]uint32{e.words[0][lane], e.words[1][lane], e.words[2][lane]}
				x[3] = dotOf(form, x[e.which[0]], x[e.which[1]], x[e.which[2]])
				for i, want := range x {
					if got := binary.LittleEndian.Uint32(data[k*room+i*64+4*lane:]); (e.kept|8)>>i&1 != 0 && got != want {
						t.Fatalf("operands %v of %x, constant %03b, kept %03b: value %d is %#x, want %#x", e.which, x[:3], e.constant, e.kept, i, got, want)
					}
				}
			}
		}
	})
}

// tile is the loop of a product. Each trip reads tileSteps words for each row from left, and as many vectors for each column from right.
type tile struct {
	form                 isa.Dot
	rows, columns, trips int
}

const tileSteps = 4

func (p tile) sums(b *mir.Builder, left, right mir.Value) []mir.Value {
	zeros := slices.Repeat([]mir.Value{b.Splat(4, 0)}, p.rows*p.columns)
	return b.For(b.Count(p.trips, 1), zeros, func(trip mir.Value, state []mir.Value) []mir.Value {
		sums := slices.Clone(state)
		lefts := mir.Address{Base: b.Op(mir.Add, left, b.Imm(mir.Mul, trip, 4*tileSteps*p.rows))}
		rights := mir.Address{Base: b.Op(mir.Add, right, b.Imm(mir.Mul, trip, 64*tileSteps*p.columns))}
		for step := range tileSteps {
			vectors := make([]mir.Value, p.columns)
			for j := range vectors {
				vectors[j] = b.Access(b.Whole(mir.VLoad, 0), rights.Plus(64*(step*p.columns+j)))
			}
			for i := range p.rows {
				x := b.Access(mir.Instr{Op: mir.VLoadSplat, Size: 4}, lefts.Plus(4*(i*tileSteps+step)))
				for j, y := range vectors {
					sum := &sums[i*p.columns+j]
					*sum = b.Emit(mir.Instr{Op: mir.VDot, Imm: int64(p.form), Args: [3]mir.Value{x, y, *sum}})
				}
			}
		}
		return sums
	})
}

// The largest tile fits in no machine's registers.
func TestTilesOfDots(t *testing.T) {
	everyDot(t, func(t *testing.T, m machine, form isa.Dot) {
		t.Helper()
		for _, p := range []tile{{form, 1, 1, 9}, {form, 6, 2, 9}, {form, 6, 4, 9}, {form, 9, 5, 9}} {
			r := rand.New(rand.NewPCG(3, 4))
			left := extremeWords(r, p.trips*p.rows*tileSteps, form == isa.BytePairs)
			right := extremeWords(r, p.trips*tileSteps*p.columns*16, false)
			data, n := m.run(t, p.rows*p.columns*64, func(b *mir.Builder, data mir.Value) {
				for k, sum := range p.sums(b, b.Table(bytesOf(left)), b.Table(bytesOf(right))) {
					b.Access(b.Whole(mir.VStore, sum), mir.Address{Base: data, Disp: 64 * k})
				}
			})
			for k := range p.rows * p.columns {
				for lane := range n / 4 {
					var want uint32
					for s := range p.trips * tileSteps {
						x := left[(s/tileSteps*p.rows+k/p.columns)*tileSteps+s%tileSteps]
						want = dotOf(form, x, right[(s*p.columns+k%p.columns)*16+lane], want)
					}
					if got := binary.LittleEndian.Uint32(data[64*k+4*lane:]); got != want {
						t.Fatalf("%+v: lane %d of sum %d is %#x, want %#x", p, lane, k, got, want)
					}
				}
			}
		}
	})
}
