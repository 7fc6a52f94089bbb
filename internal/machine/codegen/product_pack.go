package codegen

import (
	"math/bits"

	"github.com/weft/weft/internal/base/arith"
	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/kernel/kir"
	"github.com/weft/weft/internal/machine/mir"
	"github.com/weft/weft/internal/machine/vectorize"
	"github.com/weft/weft/internal/run/panel"
)

// panel is the address, at the start of the block of terms, of the panel that starts with a column.
func (p productEmitter) panel(column mir.Value) mir.Address {
	columnBytes := p.panelBytes() * p.size / panel.RowBytes
	if p.weights == nil {
		at := scratchAt(p.Emitter, p.tilesBytes())
		at.Base = p.Op(mir.Add, at.Base, p.Imm(mir.Mul, p.Op(mir.Sub, column, p.columns.From), columnBytes))
		return at
	}
	base := p.Op(mir.Add, p.Base(p.right.Buffer), p.Imm(mir.Mul, p.matrix, p.weights.MatrixBytes()))
	for i, stride := range p.panelStrides() {
		base = p.Op(mir.Add, base, p.Imm(mir.Mul, p.terms[i].From, stride))
	}
	return mir.Address{Base: p.Op(mir.Add, base, p.Imm(mir.Mul, column, columnBytes))}
}

// vectorOffset is where vector j of a tile's row of right lies, from the first.
func (p productEmitter) vectorOffset(j int) int {
	offset := j * p.VectorBytes
	if !p.inPanels() {
		return offset
	}
	return offset/panel.RowBytes*p.panelBytes() + offset%panel.RowBytes
}

// panelStrides gives the bytes in a panel from one step of each of the sum's variables to the next.
func (p productEmitter) panelStrides() []int { return byteStrides(p.panelShape(), panel.RowBytes) }

func byteStrides(shape []int, size int) []int {
	strides := array.Strides(shape)
	for i := range strides {
		strides[i] *= size
	}
	return strides
}

func (p productEmitter) pack() {
	const rowsAhead = 16 // hardware does not foresee jumps from row to row
	isLoad := p.right.Op == kir.Load
	alongRows := !isLoad || p.right.Index.Scale(p.column) == 1
	copyVectors := vectorize.Stateless(func() {
		at := p.panel(p.Current(p.column))
		at.Base = p.advanced(at.Base, p.panelStrides())
		if isLoad && alongRows {
			ahead := rowsAhead * p.stridesOf(p.right)[len(p.sum.Vars)-1]
			for line := 0; line < p.Lanes()*p.size; line += array.Alignment {
				p.Access(mir.Instr{Op: mir.Prefetch}, p.Address(p.right.Buffer, p.right.Index).Plus(ahead+line))
			}
		}
		right := p.Eval(p.right)
		for j := range arith.CeilDiv(p.Lanes()*p.size, p.VectorBytes) {
			p.Access(p.Whole(mir.VStore, right.Reg(j)), at.Plus(p.vectorOffset(j)))
		}
	})
	overColumns := func(body vectorize.Step) { p.Across(p.column, p.columns, p.tileColumns, nil, body) }
	if alongRows {
		p.overTerms(len(p.terms), nil, vectorize.Stateless(func() { overColumns(copyVectors) }))
	} else {
		overColumns(vectorize.Stateless(func() { p.overTerms(len(p.terms), nil, copyVectors) }))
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
	last, strips := len(p.sum.Vars)-1, arith.CeilDiv(kir.Steps(p.rows), p.tileRows)
	if !p.packs || p.right.Op != kir.Load || p.right.Index.Scale(p.column) != 1 || p.cut != last ||
		strips < unrolledTerms || strips > mostStrips || kir.Steps(p.sum.Vars)*p.column.Steps()*p.size < p.cpu.PrefetchOperand {
		return
	}
	stride, shift := p.stridesOf(p.right)[last], bits.Len(uint(strips))-1
	ahead := p.blockColumns * p.size
	if p.isCut() {
		ahead = p.cutLength * stride
	}
	share := p.Imm(mir.Min, p.Quotient(row, p.tileRows, kir.Steps(p.rows)), 1<<shift-1)
	at := p.startOf(p.right, func() {}).Plus(ahead)
	at.Base = p.Op(mir.Add, at.Base, p.Imm(mir.Mul, p.Imm(mir.Shr, p.Imm(mir.Mul, share, p.cutLength), shift), stride))
	at.Index, at.Scale = p.Imm(mir.Shr, term, shift), stride
	for line := 0; line < p.Lanes()*p.size; line += array.Alignment {
		p.Access(mir.Instr{Op: mir.Prefetch, Imm: mir.FarAhead}, at.Plus(line))
	}
}

// prefetchNextWeights prefetches the matching panel of the next block, which lies in memory or a distant cache.
// The prefetches are spread over the strips of rows.
func (t tile) prefetchNextWeights(row, right mir.Value) {
	const mostStrips = 64
	strips := arith.CeilDiv(kir.Steps(t.rows), t.tileRows)
	if t.weights == nil || t.weights.PackedBytes() < t.cpu.PrefetchWeights || strips > mostStrips {
		return
	}
	ahead := t.packedBytes(t.blockColumns)
	if t.isCut() {
		ahead = t.blockTerms() * panel.RowBytes
	}
	// With more strips than a trip has terms, the strips take turns at the lines of a trip.
	sharers := min(strips, unrolledTerms)
	turn := t.Quotient(row, t.tileRows, kir.Steps(t.rows))
	lines := arith.CeilDiv(unrolledTerms, sharers)
	offset := t.Imm(mir.Mul, t.Imm(mir.And, turn, unrolledTerms-1), lines*panel.RowBytes)
	for line := range lines {
		for j := 0; j < t.width; j += panel.RowBytes / t.VectorBytes {
			at := mir.Address{Base: right, Index: offset, Scale: 1, Disp: ahead + line*panel.RowBytes + t.vectorOffset(j)}
			t.Access(mir.Instr{Op: mir.Prefetch, Imm: mir.FarAhead}, at)
		}
	}
}
