package vectorize

import (
	"github.com/weft/weft/internal/kernel/kir"
	"github.com/weft/weft/internal/machine/mir"
)

func (e *Emitter) load(n *kir.Node) Value {
	element, lane, wide := e.Nest.Buffers[n.Buffer].Element, LaneOf(n.Type), n.Type.Bits() == 64
	if h := e.held[n.Buffer]; h != nil {
		return uniform(h[n.Index.Const], wide)
	}
	fetch := e.Read
	if e.written[n.Buffer] {
		fetch = e.Access
	}
	at := e.Address(n.Buffer, n.Index)
	stride, regular := e.across.Stride(n.Index)
	instr := func(op mir.Op, i, imm int) mir.Instr {
		return mir.Instr{Op: op, Lane: lane, Size: uint8(element.Size), Count: uint8(e.lanesIn(i, wide)), Imm: int64(imm)}
	}
	step := stride * element.Size * e.perRegister(wide)

	if s := e.shortcutFor(n, e.across); s != nil && !e.isGuarding() {
		return e.cleared(n.Type, s.load(e, n))
	}
	var v Value
	switch {
	case !regular || stride != 0 && e.isGuarding():
		offsets, base := e.laneOffsets(n.Index, false), e.Pointer(at)
		if e.isGuarding() {
			offsets = e.apply(mir.VAnd, mir.I32, offsets, e.live)
		}
		v = e.build(wide, func(i int) mir.Value {
			first, perOffsets := i*e.perRegister(wide), e.perRegister(false)
			return fetch(instr(mir.VGather, i, first%perOffsets),
				mir.Address{Base: base, Index: offsets.Reg(first / perOffsets), Scale: element.Size, Disp: at.Disp})
		})
	case stride == 0:
		v = uniform(fetch(instr(mir.VLoadSplat, 0, 0), at), wide)
	case stride == 1:
		v = e.build(wide, func(i int) mir.Value {
			if r := e.recent[n.Buffer][e.placeOf(at, element.Size, i)]; r != 0 && at.Index == 0 {
				return r
			}
			return fetch(instr(mir.VLoad, i, 0), at.Plus(i*step))
		})
	default:
		v = e.build(wide, func(i int) mir.Value { return fetch(instr(mir.VLoadEvery, i, stride*element.Size), at.Plus(i*step)) })
	}
	if element.Size < 4 {
		v = e.extend(v, element, regular && stride == 1 && !e.isGuarding())
	}
	return e.cleared(n.Type, v)
}

// extend makes lanes of narrow elements, which are packed at the front or else repeated in each lane.
func (e *Emitter) extend(v Value, element kir.Element, packed bool) Value {
	shift, signed := mir.VShr, int64(0)
	if element.Signed {
		shift, signed = mir.VSar, 1
	}
	if packed {
		v = e.build(false, func(i int) mir.Value {
			return e.Pure(mir.Instr{Op: mir.VExtend, Size: uint8(element.Size), Imm: signed, Args: [3]mir.Value{v.Regs[i]}})
		})
	} else {
		v = e.applyImm(shift, mir.I32, 32-8*element.Size, v)
	}
	if element.Type == kir.Bool {
		v = e.apply(mir.VLt, mir.I32, e.constant(false, 0), v)
	}
	return v
}

// LoadAt is a load whose lanes lie side by side from an address on.
func (e *Emitter) LoadAt(n *kir.Node, at mir.Address) Value {
	element, wide := e.Nest.Buffers[n.Buffer].Element, n.Type.Bits() == 64
	v := e.build(wide, func(i int) mir.Value {
		in := mir.Instr{Op: mir.VLoad, Size: uint8(element.Size), Count: uint8(e.lanesIn(i, wide))}
		return e.Access(in, at.Plus(i*element.Size*e.perRegister(wide)))
	})
	if element.Size < 4 {
		v = e.extend(v, element, true)
	}
	return e.cleared(n.Type, v)
}

// LoadWhole reads whole registers of consecutive lanes, from memory that has room for them.
func (e *Emitter) LoadWhole(t kir.Type, at mir.Address) Value {
	return e.build(t.Bits() == 64, func(i int) mir.Value { return e.Access(e.Whole(mir.VLoad, 0), at.Plus(i*e.VectorBytes)) })
}

// StoreWhole writes the registers of v, to memory that has room for them.
func (e *Emitter) StoreWhole(v Value, at mir.Address) {
	for i := range e.registers(v.Wide) {
		e.Access(e.Whole(mir.VStore, v.Reg(i)), at.Plus(i*e.VectorBytes))
	}
}

// stores computes all values and addresses before it writes any.
func (e *Emitter) stores(stores []kir.Store) {
	values, addresses := make([]Value, len(stores)), make([]mir.Address, len(stores))
	for i, s := range stores {
		values[i], addresses[i] = e.Eval(s.Value), e.Address(s.Buffer, s.Index)
		if s.When != nil {
			e.Eval(s.When)
		}
	}
	for i, s := range stores {
		stride, _ := e.across.Stride(s.Index)
		e.noteStore(s, addresses[i], stride, values[i])
		write := func() { e.store(e.Nest.Buffers[s.Buffer].Element, addresses[i], stride, values[i]) }
		switch partner := e.partnerOf(stores, i, e.across); {
		case e.held[s.Buffer] != nil:
			e.held[s.Buffer][s.Index.Const] = values[i].Regs[0]
		case partner >= 0:
			if s.Index.Const%2 == 0 {
				e.storeInTurn(addresses[i], values[i], values[partner])
			}
		case s.When == nil || e.equals[s.When] == always:
			write()
		default:
			e.When(e.Any(e.Eval(s.When)), write)
		}
	}
}

func (e *Emitter) store(element kir.Element, at mir.Address, stride int, v Value) {
	if element.Type == kir.Bool {
		v = e.applyImm(mir.VShr, mir.I32, 31, e.resize(v, false))
	}
	for i := range e.registers(v.Wide) {
		in := mir.Instr{Op: mir.VStore, Lane: intLane(v.Wide), Size: uint8(element.Size), Count: uint8(e.lanesIn(i, v.Wide))}
		in.Args[2] = v.Reg(i)
		switch {
		case in.Count == 1:
		case stride != 1:
			in.Op, in.Imm = mir.VStoreEvery, int64(stride*element.Size)
		case element.Size < 4:
			in.Args[2] = e.Pure(mir.Instr{Op: mir.VPack, Size: in.Size, Args: [3]mir.Value{v.Reg(i)}})
		}
		e.Access(in, at.Plus(i*stride*element.Size*e.perRegister(v.Wide)))
	}
}
