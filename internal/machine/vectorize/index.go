package vectorize

import (
	"cmp"
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/weft/weft/internal/kernel/kir"
	"github.com/weft/weft/internal/machine/mir"
)

// scaled is a term of an index that is in an integer register.
type scaled struct {
	value mir.Value
	scale int
}

// uniformTerms evaluates the terms of x that are the same in all lanes, and that of
// the lanes' own variable in the first lane. Those that change least often come
// first, so that partial sums leave the inner loops.
func (e *Emitter) uniformTerms(x *kir.Index) (terms []scaled, constant int) {
	constant = x.Const
	for _, t := range x.Terms {
		if t.Atom.Max == 0 || t.Atom != e.across.Var && e.across.Atom(t.Atom) {
			continue
		}
		value := e.atom(t.Atom)
		if in := &e.Instrs[value]; in.Op == mir.Add && in.Args[1] == 0 {
			value, constant = in.Args[0], constant+int(in.Imm)*t.Scale
		}
		if known, ok := e.Known(value); ok {
			constant += known * t.Scale
		} else {
			terms = append(terms, scaled{value, t.Scale})
		}
	}
	slices.SortStableFunc(terms, func(p, q scaled) int { return cmp.Compare(e.Depth(p.value), e.Depth(q.value)) })
	return terms, constant
}

func (e *Emitter) atom(a *kir.Atom) mir.Value {
	switch {
	case a.Data != nil:
		return e.dataAtom(a)
	case a.Dividend != nil:
		_, most := a.Dividend.Range()
		return e.Quotient(e.uniformSum(a.Dividend), a.Divisor, most)
	case e.atoms[a.ID] == 0:
		panic("vectorize: a variable is used outside its loop")
	}
	return e.atoms[a.ID]
}

func (e *Emitter) uniformSum(x *kir.Index) mir.Value {
	terms, constant := e.uniformTerms(x)
	sum := e.Int(constant)
	for _, t := range terms {
		sum = e.Op(mir.Add, sum, e.Imm(mir.Mul, t.value, t.scale))
	}
	return sum
}

// laneOffsets is what each lane adds to x's uniform sum.
func (e *Emitter) laneOffsets(x *kir.Index, wide bool) Value {
	var sum Value
	add := func(v Value) {
		if sum.Regs != nil {
			v = e.apply(mir.VAdd, intLane(wide), sum, v)
		}
		sum = v
	}
	for _, t := range x.Terms {
		switch {
		case t.Atom == e.across.Var:
			add(e.laneSteps(t.Scale, wide))
		case e.across.Atom(t.Atom) && wide:
			add(e.convert(e.varyingTerm(t), mir.I32, mir.I64))
		case e.across.Atom(t.Atom):
			add(e.varyingTerm(t))
		}
	}
	return sum
}

// laneSteps is 0, stride, 2·stride…
func (e *Emitter) laneSteps(stride int, wide bool) Value {
	return e.build(wide, func(i int) mir.Value {
		return e.VConst(laneSize(wide), func(lane int) uint64 { return uint64((i*e.perRegister(wide) + lane) * stride) })
	})
}

func (e *Emitter) varyingTerm(t kir.Term) Value {
	var v Value
	if t.Atom.Data != nil {
		v = e.Eval(t.Atom.Data)
	} else {
		v = e.quotient(e.indexValue(t.Atom.Dividend, false), t.Atom.Divisor)
	}
	if t.Scale == 1 {
		return v
	}
	if t.Scale > 0 && t.Scale&(t.Scale-1) == 0 {
		return e.applyImm(mir.VShl, mir.I32, bits.TrailingZeros(uint(t.Scale)), v)
	}
	return e.apply(mir.VMul, mir.I32, v, e.constant(false, uint64(t.Scale)))
}

// Repeat is an integer in all lanes.
func (e *Emitter) Repeat(x mir.Value, wide bool) Value {
	if known, ok := e.Known(x); ok {
		return e.constant(wide, uint64(known))
	}
	return uniform(e.Vec(mir.VSplat, intLane(wide), x), wide)
}

func (e *Emitter) indexValue(x *kir.Index, wide bool) Value {
	first := e.Repeat(e.uniformSum(x), wide)
	if !e.across.Index(x) {
		return first
	}
	return e.apply(mir.VAdd, intLane(wide), first, e.laneOffsets(x, wide))
}

// Address is that of an element, but for terms that differ by lane.
func (e *Emitter) Address(buffer int, x *kir.Index) mir.Address {
	size := e.Nest.Buffers[buffer].Size
	terms, constant := e.uniformTerms(x)
	a := mir.Address{Base: e.Base(buffer), Disp: constant * size}
	for _, t := range terms {
		a.Base, a.Index, a.Scale = e.Pointer(a), t.value, t.scale*size
	}
	return a
}

// Pointer adds up an address, but for its displacement.
func (e *Emitter) Pointer(a mir.Address) mir.Value {
	if a.Index == 0 {
		return a.Base
	}
	return e.Op(mir.Add, a.Base, e.Imm(mir.Mul, a.Index, a.Scale))
}

// Base is the address of a buffer.
func (e *Emitter) Base(buffer int) mir.Value {
	b := &e.Nest.Buffers[buffer]
	if b.Table == nil {
		return e.bases[buffer]
	}
	var data []byte
	for _, entry := range b.Table {
		data = binary.LittleEndian.AppendUint64(data, entry)[:len(data)+b.Size]
	}
	return e.Table(data)
}

// isBound reports whether x is made of variables that have values, or are among others.
func (e *Emitter) isBound(x *kir.Index, others ...*kir.Atom) bool {
	return !slices.ContainsFunc(x.Terms, func(t kir.Term) bool {
		return t.Atom.Max > 0 && e.atoms[t.Atom.ID] == 0 && !slices.Contains(others, t.Atom)
	})
}
