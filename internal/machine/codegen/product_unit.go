package codegen

import (
	"slices"

	"github.com/weft/weft/internal/base/arith"
	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/kernel/kir"
	"github.com/weft/weft/internal/machine/mir"
	"github.com/weft/weft/internal/machine/vectorize"
)

// productEmitter emits one unit of a product.
type productEmitter struct {
	*product
	*vectorize.Emitter
	matrix  mir.Value // the step of the outer variables
	columns vectorize.Range
	terms   []vectorize.Range // of each of the sum's variables
}

func (p *product) emit(e *vectorize.Emitter, unit mir.Value) {
	counts := []int{kir.Steps(p.outer), arith.CeilDiv(p.column.Steps(), p.blockColumns), arith.CeilDiv(kir.Steps(p.rows), p.blockRows)}
	if p.rowsFirst {
		slices.Reverse(counts)
	}
	at := digits(e.Builder, unit, counts)
	if p.rowsFirst {
		slices.Reverse(counts)
		slices.Reverse(at)
	}
	bindAll(e, p.outer, at[0])
	pe := productEmitter{product: p, Emitter: e, matrix: at[0], columns: vectorize.Range{From: e.Imm(mir.Mul, at[1], p.blockColumns), Length: p.blockColumns}}

	first := e.Imm(mir.Mul, at[2], p.blockRows)
	end := e.Imm(mir.Min, e.Imm(mir.Add, first, p.blockRows), kir.Steps(p.rows))
	if p.rowLimit != nil {
		end = e.Op(mir.Min, end, e.Imm(mir.Mul, e.Steps(p.rows[0]), kir.Steps(p.rows[1:])))
	}
	e.When(e.Test(first, mir.Less, end), func() {
		strips := mir.Span{From: first, To: end, Step: p.tileRows, Trips: p.blockRows / p.tileRows, NotEmpty: true}
		if p.isCut() {
			pe.sumInBlocks(strips)
		} else {
			pe.sumWhole(strips, e.Op(mir.Add, e.Imm(mir.Mul, at[0], counts[1]), at[1]))
		}
	})
}

// sumWhole finishes each strip of tiles at once. The thread's last unit may have packed the same block of columns.
func (p productEmitter) sumWhole(strips mir.Span, block mir.Value) {
	for _, v := range p.sum.Vars {
		p.terms = append(p.terms, p.All(v))
	}
	if p.packs {
		note, name := scratchAt(p.Emitter, -scratchHeader), p.Imm(mir.Add, block, 1)
		p.When(p.Test(p.Load(8, note), mir.NotEqual, name), func() {
			p.Store(8, note, name)
			p.pack()
		})
	}
	p.Each(strips, func(row mir.Value) {
		p.strip(row, strips.To, p.Int(0))
		p.finish(row, p.Op(mir.Min, p.Imm(mir.Add, row, p.tileRows), strips.To))
	})
}

func (p productEmitter) sumInBlocks(strips mir.Span) {
	p.Each(p.Count(p.tilesBytes(), p.VectorBytes), func(offset mir.Value) {
		at := scratchAt(p.Emitter, 0)
		at.Index, at.Scale = offset, 1
		p.Access(p.Whole(mir.VStore, p.Splat(p.size, 0)), at)
	})
	shape, counts := p.blockShape(), stepsOf(p.sum.Vars)
	for i := range counts {
		counts[i] = arith.CeilDiv(counts[i], shape[i])
	}
	p.Each(p.Count(array.Count(counts), 1), func(block mir.Value) {
		for i, position := range digits(p.Builder, block, counts) {
			p.terms = append(p.terms, vectorize.Range{From: p.Imm(mir.Mul, position, shape[i]), Length: shape[i]})
		}
		if p.packs {
			p.pack()
		}
		p.Each(strips, func(row mir.Value) { p.strip(row, strips.To, p.Op(mir.Sub, row, strips.From)) })
	})
	p.finish(strips.From, strips.To)
}

// overTerms nests loops over the block's steps of the sum's first few variables.
func (p productEmitter) overTerms(count int, init []mir.Value, body vectorize.Step) []mir.Value {
	if count == 0 {
		return body(init)
	}
	return p.overTerms(count-1, init, func(state []mir.Value) []mir.Value {
		return p.Over(p.sum.Vars[count-1], p.terms[count-1], state, body)
	})
}

func (p productEmitter) stridesOf(load *kir.Node) []int {
	strides := make([]int, len(p.sum.Vars))
	for i, v := range p.sum.Vars {
		strides[i] = load.Index.Scale(v) * p.Nest.Buffers[load.Buffer].Size
	}
	return strides
}

// advanced moves an address at the start of the block to the current steps of the sum's first few variables.
func (p productEmitter) advanced(base mir.Value, strides []int) mir.Value {
	for i, stride := range strides {
		base = p.Op(mir.Add, base, p.Imm(mir.Mul, p.terms[i].From, -stride))
	}
	for i, stride := range strides {
		base = p.Op(mir.Add, base, p.Imm(mir.Mul, p.Current(p.sum.Vars[i]), stride))
	}
	return base
}

// startOf is the address that a load has at the start of the block of terms, once bind has set other variables.
func (p productEmitter) startOf(load *kir.Node, bind func()) (at mir.Address) {
	p.Scope(func() {
		for i, v := range p.sum.Vars {
			p.Bind(v, p.terms[i].From)
		}
		bind()
		at = p.Address(load.Buffer, load.Index)
	})
	return mir.Address{Base: p.Pointer(at), Disp: at.Disp}
}

// finished is an address in the buffer of finished tiles.
func (p productEmitter) finished(row, column mir.Value) mir.Address {
	at := scratchAt(p.Emitter, 0)
	at.Base = p.Op(mir.Add, at.Base, p.Imm(mir.Mul, p.columns.From, -p.size))
	at.Index, at.Scale = column, p.size
	at.Base = p.Op(mir.Add, at.Base, p.Imm(mir.Mul, row, p.blockColumns*p.size))
	return at
}

// finish runs the rest of the nest over some rows of finished tiles.
func (p productEmitter) finish(first, end mir.Value) {
	p.Each(mir.Span{From: first, To: end, Step: 1, Trips: p.bufferRows(), NotEmpty: true}, func(row mir.Value) {
		bindAll(p.Emitter, p.rows, row)
		p.Across(p.column, p.columns, p.tileColumns, nil, vectorize.Stateless(func() {
			p.Supply(p.sum.Results[0], p.LoadWhole(p.sum.Term.Type, p.finished(p.Op(mir.Sub, row, first), p.Current(p.column))))
			p.Body()
		}))
	})
}
