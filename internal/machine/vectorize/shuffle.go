package vectorize

import (
	"math"
	"slices"

	"github.com/weft/weft/internal/kernel/kir"
	"github.com/weft/weft/internal/machine/mir"
)

// Lanes that run backwards through memory, or over every other element, move whole vectors and shuffle them.
// That is how the parts of complex numbers are separated and joined.

// shuffleCost is that of one register of 32-bit lanes that is loaded or stored so.
const shuffleCost = 4

// shuffled is a load with a stride of -1, 2 or -2.
type shuffled struct{ stride, size int }

// shuffleFor returns the shortcut for a load with a short stride, or nil.
func (a *Analysis) shuffleFor(n *kir.Node, d *kir.Dependence) shortcut {
	stride, regular := d.Stride(n.Index)
	size := a.Nest.Buffers[n.Buffer].Size
	if !regular || stride != -1 && stride != 2 && stride != -2 || size < 4 || a.written[n.Buffer] || mir.Permuted(a.vectorBytes) == 0 {
		return nil
	}
	return shuffled{stride, size}
}

func (s shuffled) cost(*Analysis) float64 { return shuffleCost * float64(s.size/4) }

// load reads nothing before the lowest lane's element or after the highest's, so two vectors may overlap.
func (s shuffled) load(e *Emitter, n *kir.Node) Value {
	wide := s.size == 8
	at, per := e.Address(n.Buffer, n.Index), e.perRegister(wide)
	return e.build(wide, func(i int) mir.Value {
		last := e.lanesIn(i, wide) - 1
		low, high := min(0, s.stride*last), max(0, s.stride*last)
		count := min(high-low+1, per)
		read := func(first int) mir.Value {
			in := mir.Instr{Op: mir.VLoad, Lane: LaneOf(n.Type), Size: uint8(s.size), Count: uint8(count)}
			return e.Read(in, at.Plus(s.size*(i*per*s.stride+first)))
		}
		second := high + 1 - count
		return e.shuffle(read(low), read(second), s.size, func(lane int) int {
			element := s.stride * min(lane, last)
			if element < low+count {
				return element - low
			}
			return per + element - second
		})
	})
}

// shuffle gives each lane of size bytes the lane that from numbers, among those of x and then those of y.
func (e *Emitter) shuffle(x, y mir.Value, size int, from func(lane int) int) mir.Value {
	words, per := size/4, e.perRegister(false)
	word := func(i int) int { return from(i/words)*words + i%words }
	places := e.VConst(4, func(i int) uint64 { return uint64(word(i)) })
	switch {
	case x == y:
		return e.Vec(mir.VPermute, mir.I32, places, x)
	case mir.Permuted(e.VectorBytes) > 1:
		return e.Vec(mir.VPermute, mir.I32, places, x, y)
	}
	inSecond := e.VConst(4, func(i int) uint64 { return uint64(word(i)/per) * math.MaxUint32 })
	return e.Vec(mir.VSelect, mir.I32, inSecond, e.Vec(mir.VPermute, mir.I32, places, y), e.Vec(mir.VPermute, mir.I32, places, x))
}

// partnerOf returns the place of the store whose elements lie between those of store i, or -1.
func (a *Analysis) partnerOf(stores []kir.Store, i int, d *kir.Dependence) int {
	s := stores[i]
	if stride, regular := d.Stride(s.Index); !regular || stride != 2 || s.When != nil || a.Nest.Buffers[s.Buffer].Size < 4 {
		return -1
	}
	return slices.IndexFunc(stores, func(t kir.Store) bool {
		return t.Buffer == s.Buffer && t.When == nil && t.Index.Const == s.Index.Const^1 && slices.Equal(t.Index.Terms, s.Index.Terms)
	})
}

// storeInTurn writes the lanes of x and of y alternately.
func (e *Emitter) storeInTurn(at mir.Address, x, y Value) {
	size, per := laneSize(x.Wide), e.perRegister(x.Wide)
	for i := range e.registers(x.Wide) {
		for half := 0; half*per < 2*e.lanesIn(i, x.Wide); half++ {
			in := mir.Instr{Op: mir.VStore, Lane: intLane(x.Wide), Size: uint8(size), Count: uint8(min(2*e.lanesIn(i, x.Wide)-half*per, per))}
			if mir.Permuted(e.VectorBytes) == 0 {
				in.Args[2] = e.VecImm(mir.VZip, in.Lane, half, x.Reg(i), y.Reg(i))
			} else {
				in.Args[2] = e.shuffle(x.Reg(i), y.Reg(i), size, func(lane int) int { return lane%2*per + (half*per+lane)/2 })
			}
			e.Access(in, at.Plus((2*i+half)*e.VectorBytes))
		}
	}
}
