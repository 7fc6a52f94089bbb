package codegen

import (
	"slices"

	"github.com/weft/weft/internal/kernel/kir"
	"github.com/weft/weft/internal/machine/mir"
	"github.com/weft/weft/internal/machine/vectorize"
	"github.com/weft/weft/internal/run/panel"
)

// productEmitter emits one unit of a product.
type productEmitter struct {
	*product
	*vectorize.Emitter
	matrix    mir.Value // the step of the outer variables
	columns   vectorize.Range
	rowCounts []count           // the steps of each of rows
	terms     []vectorize.Range // of each of the sum's variables
}

// liveRows is the number of rows within the limits.
func (p *product) liveRows(c counter) mir.Value {
	rows := c.Int(1)
	for i, v := range p.rows {
		if isCounted(v) && (p.openRows || i == 0) {
			rows = c.Op(mir.Mul, rows, c.steps(v))
		} else {
			rows = c.Imm(mir.Mul, rows, v.Steps())
		}
	}
	return rows
}

// counts gives the number of matrices, of blocks of columns, and of blocks of rows.
func (p *product) counts(c counter) []count {
	live, rows := p.liveRows(c), kir.Steps(p.rows)
	blocks := c.cover(live, rows, p.blockRows)
	if p.wantedBlocks > 1 {
		blocks = c.greater(blocks, count{value: c.Imm(mir.Min, c.cover(live, rows, p.leastRows).value, p.wantedBlocks), most: p.wantedBlocks})
	}
	return []count{c.product(c.each(p.outer)...), c.tiles(p.column, p.blockColumns), blocks}
}

// rowsOf gives the first row of a block, and the one after its last.
func (p *product) rowsOf(c counter, block mir.Value, blocks count) (first, end mir.Value) {
	live := p.liveRows(c)
	if !p.openRows {
		first = c.Imm(mir.Mul, block, p.blockRows)
		return first, c.Op(mir.Min, c.Imm(mir.Add, first, p.blockRows), live)
	}
	// The strips are dealt out evenly. If there are tiles for it, the last few each lack a row.
	strips, low := c.cover(live, kir.Steps(p.rows), p.tileRows).value, p.tileRows-1
	start := func(block mir.Value) mir.Value {
		strip := c.Op(mir.DivU, c.Op(mir.Mul, block, strips), blocks.value)
		row := c.Imm(mir.Mul, strip, p.tileRows)
		if !p.hasAllHeights() {
			return row
		}
		fromEnd := c.Op(mir.Sub, live, c.Imm(mir.Mul, c.Op(mir.Sub, strips, strip), low))
		return c.Op(mir.Min, row, c.Op(mir.Max, fromEnd, c.Imm(mir.Mul, strip, low)))
	}
	return start(block), c.Op(mir.Min, start(c.Imm(mir.Add, block, 1)), live)
}

func (p *product) emit(e *vectorize.Emitter, unit mir.Value) {
	c := counterOf(e)
	counts := p.counts(c)
	at := c.split(unit, counts)
	matrix := at[0]
	if outer := bindCounted(e, p.outer, c.each(p.outer), matrix); slices.ContainsFunc(p.outer, isCounted) {
		matrix = join(e.Builder, outer, stepsOf(p.outer))
	}
	pe := productEmitter{product: p, Emitter: e, matrix: matrix, columns: vectorize.Range{From: e.Imm(mir.Mul, at[1], p.blockColumns), Length: p.blockColumns}}
	if p.openRows {
		pe.rowCounts = c.inverted(c.each(p.rows))
	}
	first, end := p.rowsOf(c, at[2], counts[2])
	for _, v := range p.outer {
		if v.IsOpen() { // there is always one unit, even if there is no matrix
			end = e.Op(mir.Mul, end, e.Imm(mir.Min, e.Steps(v), 1))
		}
	}
	e.When(e.Test(first, mir.Less, end), func() {
		strips := mir.Span{From: first, To: end, Step: p.tileRows, Trips: p.blockRows / p.tileRows, NotEmpty: true}
		if p.isCut() {
			pe.sumInBlocks(strips)
		} else {
			pe.sumWhole(strips, e.Op(mir.Add, e.Imm(mir.Mul, at[0], counts[1].most), at[1]))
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
	p.eachStrip(strips, func(row, end mir.Value) {
		p.strip(row, end, p.Int(0))
		p.finish(row, p.Op(mir.Min, p.Imm(mir.Add, row, p.tileRows), end))
	})
}

func (p productEmitter) sumInBlocks(strips mir.Span) {
	tiles := p.Count(p.tilesBytes(), p.VectorBytes)
	if p.openRows {
		tiles.To, tiles.NotEmpty = p.Imm(mir.Mul, p.Op(mir.Sub, strips.To, strips.From), p.blockColumns*p.size), true
	}
	p.Each(tiles, func(offset mir.Value) {
		at := scratchAt(p.Emitter, 0)
		at.Index, at.Scale = offset, 1
		p.Access(p.Whole(mir.VStore, p.Splat(p.size, 0)), at)
	})
	c, shape := counterOf(p.Emitter), p.blockShape()
	counts := make([]count, len(shape))
	for i, v := range p.sum.Vars {
		counts[i] = c.tiles(v, shape[i])
	}
	blocks := c.product(counts...)
	p.Each(mir.Span{From: p.Int(0), To: blocks.value, Step: 1, Trips: blocks.most, NotEmpty: true}, func(block mir.Value) {
		for i, position := range c.split(block, counts) {
			p.terms = append(p.terms, vectorize.Range{From: p.Imm(mir.Mul, position, shape[i]), Length: shape[i]})
		}
		if p.packs {
			p.pack()
		}
		p.eachStrip(strips, func(row, end mir.Value) { p.strip(row, end, p.Op(mir.Sub, row, strips.From)) })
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
		p.bindRow(row)
		p.overColumns(p.tileColumns, vectorize.Stateless(func() {
			p.Supply(p.sum.Results[0], p.LoadWhole(p.sum.Term.Type, p.finished(p.Op(mir.Sub, row, first), p.Current(p.column))))
			p.Body()
		}))
	})
}

// bindRow gives the variables of the rows their values in a row.
func (p productEmitter) bindRow(row mir.Value) {
	if p.openRows {
		bindCounted(p.Emitter, p.rows, p.rowCounts, row)
	} else {
		bindAll(p.Emitter, p.rows, row)
	}
}

// overColumns runs across the block's columns, that many at a time. It nears a limit panel by panel.
func (p productEmitter) overColumns(columns int, body vectorize.Step) {
	p.AcrossBy(p.column, p.columns, columns, panel.RowBytes/p.size, nil, body)
}
