package vectorize

import (
	"math/bits"
	"slices"

	"github.com/weft/weft/internal/base/arith"
	"github.com/weft/weft/internal/kernel/kir"
	"github.com/weft/weft/internal/machine/mir"
)

// A gather reads lane by lane. This file has two cheaper ways, for a load whose lanes have few places to read.
// Both read every such place, which is safe because an index from data is clamped to an axis of its array.

// A shortcut is a way to do without a gather.
type shortcut interface {
	// cost is that of one register.
	cost(a *Analysis) float64
	load(e *Emitter, n *kir.Node) Value
}

// shortcutFor returns the cheapest way to do a load whose lanes are not side by side, or nil if that is lane by lane.
func (a *Analysis) shortcutFor(n *kir.Node, d *kir.Dependence) (best shortcut) {
	if n.Op != kir.Load || n.Type == kir.Bool {
		return nil
	}
	if s := a.shuffleFor(n, d); s != nil || a.Nest.Buffers[n.Buffer].Size != 4 {
		return s
	}
	stride, data := a.varyingData(n, d)
	if data == nil {
		return nil
	}
	least := a.costs.Gather * float64(a.vectorBytes) / 32
	for _, s := range []shortcut{a.windowOf(stride, data), a.casesOf(stride, data, d)} {
		if s != nil && s.cost(a) < least {
			best, least = s, s.cost(a)
		}
	}
	return best
}

// varyingData splits what differs by lane in a load's index into a stride and terms from data.
// It gives no terms if there is anything else, or if not all of the array may be read.
func (a *Analysis) varyingData(n *kir.Node, d *kir.Dependence) (stride int, data []kir.Term) {
	if a.written[n.Buffer] || a.Nest.Buffers[n.Buffer].Partial {
		return 0, nil
	}
	for _, t := range n.Index.Terms {
		switch {
		case !d.Atom(t.Atom):
		case t.Scale < 0 || t.Atom.Dividend != nil:
			return 0, nil
		case t.Atom == d.Var:
			stride = t.Scale
		default:
			data = append(data, t)
		}
	}
	return stride, data
}

// window loads all that a register's lanes may read, and permutes it.
type window struct {
	stride int
	data   []kir.Term
	reach  int // the greatest sum of data
}

func (a *Analysis) windowOf(stride int, data []kir.Term) shortcut {
	const mostElements = 256
	w := window{stride: stride, data: data}
	_, w.reach = (&kir.Index{Terms: data}).Range()
	if mir.Permuted(a.vectorBytes) == 0 || stride > mostElements || w.elements(a.vectorBytes/4) > mostElements {
		return nil
	}
	return w
}

func (w window) elements(lanes int) int { return w.stride*(lanes-1) + w.reach + 1 }

func (w window) cost(a *Analysis) float64 {
	per := a.vectorBytes / 4
	elements := w.elements(per)
	cost := 3 * float64(arith.CeilDiv(elements, mir.Permuted(a.vectorBytes)*per))
	if w.stride != 0 { // Registers then share no loads.
		cost += float64(arith.CeilDiv(elements, per))
	}
	return cost
}

func (w window) load(e *Emitter, n *kir.Node) Value {
	at, per, sources := e.Address(n.Buffer, n.Index), e.perRegister(false), mir.Permuted(e.VectorBytes)
	offsets := e.laneOffsets(&kir.Index{Terms: w.data}, false)
	var table []mir.Value
	return e.build(false, func(i int) mir.Value {
		offset := offsets.Reg(i)
		if w.stride != 0 {
			offset, table = e.Vec(mir.VAdd, mir.I32, offset, e.laneSteps(w.stride, false).Regs[0]), nil
		}
		elements := w.elements(e.lanesIn(i, false))
		for first := len(table) * per; first < elements; first += per {
			in := mir.Instr{Op: mir.VLoad, Lane: LaneOf(n.Type), Size: 4, Count: uint8(min(per, elements-first))}
			table = append(table, e.Read(in, at.Plus(4*(i*per*w.stride+first))))
		}
		parts := slices.Collect(slices.Chunk(table, sources))
		return e.among(Value{Regs: []mir.Value{offset}}, bits.TrailingZeros(uint(per*sources)), len(parts), func(k int) []mir.Value {
			return []mir.Value{e.Vec(mir.VPermute, mir.I32, append([]mir.Value{offset}, parts[k]...)...)}
		})[0]
	})
}

// among gives, in each lane, option number selector>>shift of count. It is a tree of selects, with a mask for each bit.
func (e *Emitter) among(selector Value, shift, count int, option func(k int) []mir.Value) []mir.Value {
	var pick func(first, count int) []mir.Value
	pick = func(first, count int) []mir.Value {
		if count == 1 {
			return option(first)
		}
		bit := bits.Len(uint(count-1)) - 1
		low, high := pick(first, 1<<bit), pick(first+1<<bit, count-1<<bit)
		chosen := make([]mir.Value, len(low))
		for i := range chosen {
			mask := e.VecImm(mir.VSar, mir.I32, 31, e.VecImm(mir.VShl, mir.I32, 31-shift-bit, selector.Reg(i)))
			chosen[i] = e.Vec(mir.VSelect, mir.I32, mask, high[i], low[i])
		}
		return chosen
	}
	return pick(0, count)
}

// cases does a plain load for each value that a small integer may have, and selects among them.
// That integer is the index's one term from data, or else the position of that term in a table which all lanes share.
type cases struct {
	selector *kir.Atom
	term     kir.Term
}

func (a *Analysis) casesOf(stride int, data []kir.Term, d *kir.Dependence) shortcut {
	if stride != 1 || len(data) != 1 {
		return nil
	}
	c := cases{selector: data[0].Atom, term: data[0]}
	source := c.selector.Data
	for a.isScalarStep(source) {
		source = source.Args[0]
	}
	if source.Op == kir.Load && a.Nest.Buffers[source.Buffer].Size == 4 {
		if stride, inner := a.varyingData(source, d); stride == 0 && len(inner) == 1 && inner[0].Atom.Max < c.selector.Max {
			c.selector = inner[0].Atom
		}
	}
	return c
}

// isScalarStep reports whether n unpacks or clamps an index, in a way that cases.scalar knows. Its result is not negative.
func (a *Analysis) isScalarStep(n *kir.Node) bool {
	if n.Type != kir.I32 || n.Args[1] == nil || n.Args[1].Op != kir.Const || n.Args[1].Int() < 0 {
		return false
	}
	low, _ := a.Nest.Bounds(n.Args[0])
	return n.Op == kir.ShrU || n.Op == kir.And || n.Op == kir.Max || n.Op == kir.Min && low >= 0
}

func (c cases) cost(*Analysis) float64 { return 2.5 * float64(c.selector.Steps()) }

func (c cases) load(e *Emitter, n *kir.Node) Value {
	at := e.Address(n.Buffer, n.Index)
	base := e.Pointer(at)
	return Value{Regs: e.among(e.Eval(c.selector.Data), 0, c.selector.Steps(), func(k int) []mir.Value {
		row := mir.Address{Base: base, Disp: at.Disp + 4*k*c.term.Scale}
		if c.selector != c.term.Atom {
			row = mir.Address{Base: base, Index: c.scalar(e, c.term.Atom.Data, k), Scale: 4 * c.term.Scale, Disp: at.Disp}
		}
		return e.build(false, func(i int) mir.Value {
			return e.Read(mir.Instr{Op: mir.VLoad, Lane: LaneOf(n.Type), Size: 4, Count: uint8(e.lanesIn(i, false))}, row.Plus(i*e.VectorBytes))
		}).Regs
	})}
}

// scalar computes, in an integer register, the 32 bits that n has where the selector is k.
func (c cases) scalar(e *Emitter, n *kir.Node, k int) mir.Value {
	if n.Op == kir.Load {
		return e.Read(mir.Instr{Op: mir.Load, Size: 4}, e.Address(n.Buffer, n.Index).Plus(4*k*n.Index.Scale(c.selector)))
	}
	x, y := c.scalar(e, n.Args[0], k), int(n.Args[1].Int())
	switch n.Op {
	case kir.ShrU:
		return e.Imm(mir.Shr, x, y)
	case kir.And:
		return e.Imm(mir.And, x, y)
	case kir.Min:
		return e.Imm(mir.Min, x, y)
	}
	return e.Imm(mir.Max, e.Imm(mir.Sar, e.Imm(mir.Shl, x, 32), 32), y)
}
