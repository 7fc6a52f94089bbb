package vectorize

import (
	"github.com/weft/weft/internal/kernel/kir"
	"github.com/weft/weft/internal/machine/mir"
)

// Held is a buffer that lives in registers. Each element, by its index, is repeated in one.
type Held map[int]mir.Value

// Hold makes the nest's loads and stores of a buffer use h. Their indices must be constant, and the stores in no loop or branch.
func (e *Emitter) Hold(buffer int, h Held) { e.held[buffer] = h }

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
