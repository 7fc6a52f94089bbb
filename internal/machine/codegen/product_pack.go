package codegen

import (
	"math/bits"
	"slices"

	"github.com/weft/weft/internal/base/arith"
	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/kernel/kir"
	"github.com/weft/weft/internal/machine/mir"
	"github.com/weft/weft/internal/machine/vectorize"
	"github.com/weft/weft/internal/run/panel"
)

// source is where the current lanes' columns of right lie, at the start of the block of terms.
type source struct {
	at      mir.Address
	strides []int       // for each of the sum's variables
	nodes   []*kir.Node // that lie there
	offsets []int       // of each of those
	// panelBytes is the distance from one panel to the next, or 0 if right lies as it was given.
	panelBytes int
}

// given is where rights lie before any packing at run time.
func (p productEmitter) given() source {
	s, wordBytes := source{nodes: p.rights}, p.rightSize
	if p.weights == nil {
		s.at, s.strides = p.startOf(p.right, func() {}), p.stridesOf(p.right)
	} else {
		wordBytes = panel.RowBytes
		s.panelBytes = panel.Bytes(p.product.terms() * p.rightWords())
		s.strides = byteStrides(stepsOf(p.sum.Vars), p.rightWords()*panel.RowBytes)
		base := p.Op(mir.Add, p.Base(p.right.Buffer), p.Imm(mir.Mul, p.matrix, p.weights.MatrixBytes()))
		for i, stride := range s.strides {
			base = p.Op(mir.Add, base, p.Imm(mir.Mul, p.terms[i].From, stride))
		}
		s.at.Base = p.Op(mir.Add, base, p.Imm(mir.Mul, p.Current(p.column), s.panelBytes*p.size/panel.RowBytes))
	}
	for _, n := range p.rights {
		s.offsets = append(s.offsets, wordOf(n, p.rights)*wordBytes)
	}
	return s
}

// packed is where pack leaves the factors.
func (p productEmitter) packed() source {
	s := source{
		at: scratchAt(p.Emitter, p.tilesBytes()), nodes: p.factors,
		strides: byteStrides(p.blockShape(), len(p.factors)*panel.RowBytes), panelBytes: panel.Bytes(p.blockTerms() * len(p.factors)),
	}
	column := p.Op(mir.Sub, p.Current(p.column), p.columns.From)
	s.at.Base = p.Op(mir.Add, s.at.Base, p.Imm(mir.Mul, column, s.panelBytes*p.size/panel.RowBytes))
	for i := range p.factors {
		s.offsets = append(s.offsets, i*panel.RowBytes)
	}
	return s
}

// vectorOffset is where the vector that is so many bytes into a tile's row lies in panels, from the first.
func (s source) vectorOffset(bytes int) int {
	return bytes/panel.RowBytes*s.panelBytes + bytes%panel.RowBytes
}

// vectors is the number of registers that the current lanes fill.
func (p productEmitter) vectors() int { return arith.CeilDiv(p.Lanes()*p.size, p.VectorBytes) }

// load reads one of a source's nodes, for the term that is at an address. A panel has room for whole vectors.
func (p productEmitter) load(s source, n *kir.Node, at mir.Address) vectorize.Value {
	at = at.Plus(s.offsets[slices.Index(s.nodes, n)])
	if s.panelBytes == 0 {
		return p.LoadAt(n, at)
	}
	v := vectorize.Value{Wide: p.size == 8}
	for j := range p.vectors() {
		v.Regs = append(v.Regs, p.Access(p.Whole(mir.VLoad, 0), at.Plus(s.vectorOffset(j*p.VectorBytes))))
	}
	return v
}

// current is the address of the current term in a source.
func (p productEmitter) current(s source) mir.Address {
	return mir.Address{Base: p.advanced(s.at.Base, s.strides), Disp: s.at.Disp}
}

func byteStrides(shape []int, size int) []int {
	strides := array.Strides(shape)
	for i := range strides {
		strides[i] *= size
	}
	return strides
}

// pack computes the factors for the block, and stores them in panels.
func (p productEmitter) pack() {
	strides := func(n *kir.Node) bool {
		return n.Op == kir.Load && !slices.Contains([]int{0, 1}, n.Index.Scale(p.column))
	}
	alongRows := p.weights == nil && !slices.ContainsFunc(expression(p.factors...), strides)
	copyVectors := vectorize.Stateless(func() {
		to := p.packed()
		at := p.current(to)
		if p.weights != nil {
			from := p.given()
			for _, n := range p.rights {
				p.Supply(n, p.load(from, n, p.current(from)))
			}
		} else if p.rights != nil && alongRows {
			p.prefetchRow()
		}
		for i, n := range p.factors {
			factor := p.Eval(n)
			for j := range p.vectors() {
				p.Access(p.Whole(mir.VStore, factor.Reg(j)), at.Plus(to.offsets[i]+to.vectorOffset(j*p.VectorBytes)))
			}
		}
	})
	if alongRows {
		p.overTerms(len(p.terms), nil, vectorize.Stateless(func() { p.overColumns(p.tileColumns, copyVectors) }))
	} else {
		p.overColumns(p.tileColumns, vectorize.Stateless(func() { p.overTerms(len(p.terms), nil, copyVectors) }))
	}
}

// prefetchRow asks for a row of right that will soon be packed. Hardware does not foresee jumps from row to row.
func (p productEmitter) prefetchRow() {
	const rowsAhead = 16
	ahead := rowsAhead * p.stridesOf(p.right)[len(p.sum.Vars)-1]
	for line := 0; line < p.Lanes()*p.rightSize; line += array.Alignment {
		p.Access(mir.Instr{Op: mir.Prefetch}, p.Address(p.right.Buffer, p.right.Index).Plus(ahead+line))
	}
}

// packLeft copies a strip whose rows lie side by side. Each store spills over into the place of the next.
func (p productEmitter) packLeft(from operand) operand {
	start, per := scratchAt(p.Emitter, p.leftOffset()), p.VectorBytes/p.size
	to := operand{strides: byteStrides(p.blockShape(), p.tileRows*p.size)}
	for i := range from.rows {
		to.rows = append(to.rows, start.Plus(i*p.size))
	}
	p.overTerms(len(p.terms), nil, vectorize.Stateless(func() {
		source := mir.Address{Base: p.advanced(from.rows[0].Base, from.strides), Disp: from.rows[0].Disp}
		target := mir.Address{Base: p.advanced(start.Base, to.strides), Disp: start.Disp}
		for i := 0; i < len(from.rows); i += per {
			part := p.Access(mir.Instr{Op: mir.VLoad, Size: uint8(p.size), Count: uint8(min(per, len(from.rows)-i))}, source.Plus(i*p.size))
			p.Access(p.Whole(mir.VStore, part), target.Plus(i*p.size))
		}
	}))
	return to
}

// prefetchNextBlock asks for a line of what will be packed next, which with few
// rows would be a large part of the time. Each strip asks for a share of the terms.
func (p productEmitter) prefetchNextBlock(row, term mir.Value) {
	const mostStrips = 128
	last, strips := len(p.sum.Vars)-1, arith.CeilDiv(kir.Typical(p.rows), p.tileRows)
	if !p.packs || p.weights != nil || p.rights == nil || p.right.Index.Scale(p.column) != 1 || p.cut != last ||
		strips < unrolledTerms || strips > mostStrips || kir.Steps(p.sum.Vars)*p.column.Steps()*p.rightSize < p.cpu.PrefetchOperand {
		return
	}
	stride, shift := p.stridesOf(p.right)[last], bits.Len(uint(strips))-1
	ahead := p.blockColumns * p.rightSize
	if p.isCut() {
		ahead = p.cutLength * stride
	}
	share := p.Imm(mir.Min, p.Quotient(row, p.tileRows, kir.Steps(p.rows)), 1<<shift-1)
	at := p.startOf(p.right, func() {}).Plus(ahead)
	at.Base = p.Op(mir.Add, at.Base, p.Imm(mir.Mul, p.Imm(mir.Shr, p.Imm(mir.Mul, share, p.cutLength), shift), stride))
	at.Index, at.Scale = p.Imm(mir.Shr, term, shift), stride
	for line := 0; line < p.Lanes()*p.rightSize; line += array.Alignment {
		p.Access(mir.Instr{Op: mir.Prefetch, Imm: mir.FarAhead}, at.Plus(line))
	}
}

// prefetchNextWeights prefetches the matching panel of the next block, which lies in memory or a distant cache.
// The prefetches are spread over the strips of rows.
func (t tile) prefetchNextWeights(row, right mir.Value) {
	const mostStrips = 64
	strips := arith.CeilDiv(kir.Typical(t.rows), t.tileRows)
	if t.weights == nil || t.packs || t.weights.PackedBytes() < t.cpu.PrefetchWeights || strips > mostStrips {
		return
	}
	ahead := t.panelsBytes(t.product.terms() * t.depth())
	if t.isCut() {
		ahead = t.blockTerms() * t.depth() * panel.RowBytes
	}
	level := int64(mir.FarAhead)
	if strips == 1 && !t.isPlain() {
		// Each line is read once and memory sets the pace, so a line is best asked for just in time.
		ahead, level = t.cpu.PrefetchDistance, 0
	}
	// With more strips than a trip has lines, the strips take turns at them.
	const turns = 4
	lines := arith.CeilDiv(t.unrolled()*t.depth(), min(strips, turns))
	turn := t.Quotient(row, t.tileRows, kir.Steps(t.rows))
	offset := t.Imm(mir.Mul, t.Imm(mir.And, turn, turns-1), lines*panel.RowBytes)
	for line := range lines {
		for j := 0; j < t.vectors()*t.VectorBytes; j += panel.RowBytes {
			at := mir.Address{Base: right, Index: offset, Scale: 1, Disp: ahead + line*panel.RowBytes + t.right.vectorOffset(j)}
			t.Access(mir.Instr{Op: mir.Prefetch, Imm: level}, at)
		}
	}
}
