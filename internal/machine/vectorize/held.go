package vectorize

import (
	"github.com/weft/weft/internal/kernel/kir"
	"github.com/weft/weft/internal/machine/mir"
)

// Held is a buffer that lives in registers. Each element, by its index, is repeated in one.
type Held map[int]mir.Value

// Hold makes the nest's loads and stores of a buffer use h. Their indices must be constant, and the stores in no loop or branch.
func (e *Emitter) Hold(buffer int, h Held) { e.held[buffer] = h }

// Recent lists the latest stores to a buffer, if they were whole registers at fixed places.
// A later nest in the same block takes their values from the registers, and does not wait for memory.
type Recent map[place]mir.Value

type place struct {
	block              *mir.Block
	base               mir.Value
	start, size, count int
}

// Forward makes the nest keep r up to date for a buffer, and use it.
func (e *Emitter) Forward(buffer int, r Recent) { e.recent[buffer] = r }

// placeOf is where register i of consecutive lanes lies, if the address has no index.
func (e *Emitter) placeOf(at mir.Address, size, i int) place {
	return place{e.Here(), at.Base, at.Disp + i*e.VectorBytes, size, e.lanesIn(i, size == 8)}
}

// noteStore records the store of v to a buffer.
func (e *Emitter) noteStore(s kir.Store, at mir.Address, stride int, v Value) {
	r, size := e.recent[s.Buffer], e.Nest.Buffers[s.Buffer].Size
	if r == nil {
		return
	}
	clear(r)
	if s.When == nil && stride == 1 && size >= 4 && at.Index == 0 {
		for i := range e.registers(v.Wide) {
			r[e.placeOf(at, size, i)] = v.Reg(i)
		}
	}
}

// LoadScalar reads an element as a Held has it.
func LoadScalar(b *mir.Builder, element kir.Element, at mir.Address) mir.Value {
	e := &Emitter{Builder: b, lanes: 1}
	v := uniform(e.Access(mir.Instr{Op: mir.VLoadSplat, Lane: LaneOf(element.Type), Size: uint8(element.Size), Count: 1}, at), element.Size == 8)
	if element.Size < 4 {
		v = e.extend(v, element, false)
	}
	return v.Regs[0]
}

// StoreScalar undoes LoadScalar.
func StoreScalar(b *mir.Builder, element kir.Element, at mir.Address, x mir.Value) {
	e := &Emitter{Builder: b, lanes: 1}
	e.store(element, at, 0, uniform(x, element.Size == 8))
}
