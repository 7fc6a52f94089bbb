package codegen

import (
	"slices"

	"github.com/weft/weft/internal/kernel/kir"
	"github.com/weft/weft/internal/machine/mir"
	"github.com/weft/weft/internal/machine/vectorize"
)

// hasAllHeights reports whether open rows have a tile of each height, and not just the two lowest and the full one.
// Each is more code, and pays only where the last strips are a large part of the work.
func (p *product) hasAllHeights() bool {
	const manyRows = 256
	return kir.Fewest(p.rows...) < manyRows && !p.column.IsOpen()
}

// heights lists the heights of the tiles for open rows, the greatest first.
func (p *product) heights() (heights []int) {
	for height := p.tileRows; height > 0; height-- {
		if height == p.tileRows || height <= 2 || p.hasAllHeights() {
			heights = append(heights, height)
		}
	}
	return heights
}

// eachStrip runs body for each strip of a block, with its first row. The rows from end on are not the strip's.
func (p productEmitter) eachStrip(strips mir.Span, body func(row, end mir.Value)) {
	if !p.openRows {
		p.Each(strips, func(row mir.Value) { body(row, strips.To) })
		return
	}
	var next mir.Value
	p.Loop([]mir.Value{strips.From}, strips.Trips+p.tileRows, func(state []mir.Value) (mir.Cond, []mir.Value) {
		next = p.Op(mir.Add, state[0], p.heightFor(p.Op(mir.Sub, strips.To, state[0])))
		body(state[0], next)
		return p.Test(next, mir.Less, strips.To), nil
	}, func() []mir.Value { return []mir.Value{next} })
}

// heightFor is the height of the next strip, if so many open rows are left.
func (p productEmitter) heightFor(rows mir.Value) mir.Value {
	return p.If(p.Test(rows, mir.Less, p.Int(p.tileRows*p.tileRows)), func() []mir.Value {
		if !p.hasAllHeights() {
			return p.If(p.Test(rows, mir.Less, p.Int(p.tileRows)),
				func() []mir.Value { return []mir.Value{p.Imm(mir.Min, rows, 2)} }, func() []mir.Value { return []mir.Value{p.Int(p.tileRows)} })
		}
		// Low tiles wait for memory, so several that are nearly full beat one that is nearly empty.
		strips := counterOf(p.Emitter).cover(rows, p.tileRows*p.tileRows+1, p.tileRows).value
		return []mir.Value{p.Op(mir.DivU, p.Imm(mir.Add, p.Op(mir.Add, rows, strips), -1), strips)}
	}, func() []mir.Value { return []mir.Value{p.Int(p.tileRows)} })[0]
}

// strip computes the tiles of the block from a row on, short of end, for that row of the buffer of tiles.
func (p productEmitter) strip(row, end, bufferRow mir.Value) {
	ofSize := func(height, columns int) func() []mir.Value {
		return func() []mir.Value {
			left := operand{p.rowStarts(row, height), p.stridesOf(p.left)}
			if p.packsLeft {
				left = p.packLeft(left)
			}
			p.overColumns(columns, vectorize.Stateless(func() { p.tile(left, row, bufferRow) }))
			return nil
		}
	}
	if p.openRows {
		var among func(heights []int) []mir.Value
		among = func(heights []int) []mir.Value {
			if len(heights) == 1 {
				return ofSize(heights[0], p.tileColumns)()
			}
			isFirst := p.Test(p.Op(mir.Sub, end, row), mir.Equal, p.Int(heights[0]))
			return p.If(isFirst, ofSize(heights[0], p.tileColumns), func() []mir.Value { return among(heights[1:]) })
		}
		among(p.heights())
		return
	}
	whole := ofSize(p.tileRows, p.tileColumns)
	if p.sparseRows && !p.packs && p.tileRows > 4 && p.blockColumns%(2*p.tileColumns) == 0 {
		// The last lanes of a loop may run long alone, and a low tile must be wide to keep the processor busy.
		const low = 2
		full := whole
		whole = func() []mir.Value {
			return p.If(p.Test(p.Imm(mir.Add, row, low), mir.Less, end), full, ofSize(low, 2*p.tileColumns))
		}
	}
	if rest := kir.Steps(p.rows) % p.tileRows; rest > 0 {
		p.If(p.Test(row, mir.Less, p.Int(kir.Steps(p.rows)-rest)), whole, ofSize(rest, p.tileColumns))
	} else {
		whole()
	}
}

// operand is where a strip of left starts, row by row, and its stride for each of the sum's variables.
type operand struct {
	rows    []mir.Address
	strides []int
}

// rowStarts gives the addresses of some rows of left. If they are evenly spaced, they share a register.
func (p productEmitter) rowStarts(first mir.Value, height int) []mir.Address {
	starts := make([]mir.Address, height)
	for i := range starts {
		if i > 0 && len(p.rows) == 1 && isStrided(p.Analysis, p.left, p.rows[0]) {
			starts[i] = starts[0].Plus(i * p.left.Index.Scale(p.rows[0]) * p.size)
			continue
		}
		starts[i] = p.startOf(p.left, func() { p.bindRow(p.Imm(mir.Add, first, i)) })
	}
	return starts
}

// tile is a register tile being summed: the current lanes' columns of a strip.
type tile struct {
	productEmitter
	left  operand
	right source
	// shared means that the rows of left are at fixed distances, so that one register moves through them all.
	shared bool
}

// tile sums one register tile, and leaves it in the buffer of tiles.
func (p productEmitter) tile(left operand, row, bufferRow mir.Value) {
	column := p.Current(p.column)
	t := tile{
		productEmitter: p, left: left,
		shared: left.rows[0].Base == left.rows[len(left.rows)-1].Base && len(p.rows) <= 1,
	}
	if p.packs {
		t.right = p.packed()
	} else {
		t.right = p.given()
	}
	width := p.vectors()
	zeros := slices.Repeat([]mir.Value{p.Splat(p.size, 0)}, len(left.rows)*width)
	sums := p.overTerms(len(p.terms)-1, zeros, func(sums []mir.Value) []mir.Value { return t.innermost(sums, row) })
	for i, sum := range sums {
		at := p.finished(bufferRow, column).Plus(i/width*p.blockColumns*p.size + i%width*p.VectorBytes)
		if p.isCut() {
			sum = p.Vec(mir.VAdd, t.lane(), sum, p.Access(p.Whole(mir.VLoad, 0), at))
		}
		p.Access(p.Whole(mir.VStore, sum), at)
	}
}

func (t tile) lane() mir.Lane { return vectorize.LaneOf(t.sum.Term.Type) }

// innermost runs the sum's last variable. Its state is the sums, then where the left and the right operand have got to.
func (t tile) innermost(sums []mir.Value, row mir.Value) []mir.Value {
	last, origin := len(t.terms)-1, t.Int(0)
	if t.shared {
		origin = t.left.rows[0].Base
	}
	state := append(slices.Clip(sums), t.advanced(origin, t.left.strides[:last]), t.advanced(t.right.at.Base, t.right.strides[:last]))
	r, steps, unrolled := t.terms[last], t.sum.Vars[last].Steps(), t.unrolled()
	trip := func(term mir.Value, state []mir.Value) []mir.Value {
		t.prefetchNextBlock(row, t.Op(mir.Sub, term, r.From))
		t.prefetchNextWeights(row, state[len(state)-1])
		return t.add(state, unrolled)
	}
	if v := t.sum.Vars[last]; v.Limit != nil {
		end := t.End(v, r)
		trips, rest := t.WholeSteps(mir.Span{From: r.From, To: end, Step: unrolled, Trips: r.Length / unrolled})
		single := func(_ mir.Value, state []mir.Value) []mir.Value { return t.add(state, 1) }
		return t.For(mir.Span{From: rest, To: end, Step: 1, Trips: unrolled - 1}, t.For(trips, state, trip), single)[:len(sums)]
	}
	end, rest := t.Imm(mir.Add, r.From, r.Length), steps%unrolled
	trips := mir.Span{From: r.From, To: t.Imm(mir.Min, end, steps-rest), Step: unrolled, Trips: r.Length / unrolled}
	trips.NotEmpty = rest == 0 || (steps-rest)%r.Length != 0
	state = t.For(trips, state, trip)
	withRest := func() []mir.Value { return t.add(state, rest)[:len(sums)] }
	if rest == 0 || r.Length == steps {
		return withRest()
	}
	return t.If(t.Test(end, mir.Less, t.Int(steps)), func() []mir.Value { return state[:len(sums)] }, withRest)
}

// add adds that many terms to the sums.
func (t tile) add(state []mir.Value, count int) []mir.Value {
	state = slices.Clone(state)
	leftAt, rightAt := &state[len(state)-2], &state[len(state)-1]
	leftStride, rightStride := t.left.strides[len(t.terms)-1], t.right.strides[len(t.terms)-1]
	rows, per := slices.Collect(slices.Chunk(state[:len(state)-2], t.vectors())), t.VectorBytes/t.size
	for k := range count {
		// A tile of one row is too wide for all its vectors of right to be in registers at once.
		for first := 0; first < t.vectors(); first += mostTileVectors {
			right := mir.Address{Base: *rightAt, Disp: t.right.at.Disp + k*rightStride + first*per*t.rightSize}
			if t.inPanels() {
				right.Disp = t.right.at.Disp + k*rightStride + t.right.vectorOffset(first*t.VectorBytes)
			}
			t.WithLanes(min(t.Lanes()-first*per, mostTileVectors*per), func() {
				sums := make([]vectorize.Value, len(rows))
				for i, row := range rows {
					sums[i] = vectorize.Value{Regs: row[first:][:t.vectors()], Wide: t.size == 8}
				}
				t.addTerm(sums, *leftAt, k*leftStride, right)
				for i, row := range rows {
					copy(row[first:], sums[i].Regs)
				}
			})
		}
	}
	*leftAt, *rightAt = t.Imm(mir.Add, *leftAt, count*leftStride), t.Imm(mir.Add, *rightAt, count*rightStride)
	return state
}

// addTerm adds to sums the term whose left lies at an offset from leftAt, and whose right lies at an address.
func (t tile) addTerm(sums []vectorize.Value, leftAt mir.Value, offset int, right mir.Address) {
	loadLeft := func(n *kir.Node, row int) vectorize.Value {
		at := t.left.rows[row].Plus(offset + wordOf(n, t.lefts)*t.size)
		at.Index, at.Scale = leftAt, 1
		if t.shared {
			at.Base, at.Index = leftAt, 0
		}
		x := t.Access(mir.Instr{Op: mir.VLoadSplat, Lane: vectorize.LaneOf(n.Type), Size: uint8(t.size)}, at)
		return vectorize.Value{Regs: []mir.Value{x}, Wide: t.size == 8, Uniform: true}
	}
	loadRight := func(n *kir.Node) vectorize.Value { return t.load(t.right, n, right) }
	termEmitter{term: &t.term, Emitter: t.Emitter, rows: len(sums), loadLeft: loadLeft, loadRight: loadRight, inMemory: t.right.nodes}.add(sums)
}
