package codegen

import (
	"math"
	"slices"

	"github.com/weft/weft/internal/base/arith"
	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/kernel/kir"
	"github.com/weft/weft/internal/run/panel"
)

// mostTileVectors is the most vectors of right that a tile holds at once.
const mostTileVectors = 4

// chooseTile picks the register tile that takes the fewest cycles over the whole product.
func (p *product) chooseTile(image Image, inPlace bool) {
	const mostRowAddresses = 8
	per, rows := image.VectorBytes()/p.size, kir.Steps(p.rows)
	vectors, best := arith.CeilDiv(p.column.Steps(), per), math.Inf(1)
	chains, byLane := image.MultiplyAdds()
	// A tile that unpacks right holds a word of it too, and a mask.
	perSum, perVector, spare, unpacking := 1, 1, 0, 0.0
	if p.hasSubtotal {
		perSum++
	}
	if p.unpacking > 0 && !p.unpacksBlocks() {
		perVector, spare, unpacking = 2, 1, float64(p.unpacking)/float64(p.mixed)
	} else if p.mixed > len(p.summands) {
		spare = 2
	}
	for width := 1; width <= min(vectors, mostTileVectors); width++ {
		if width < vectors && width*image.VectorBytes()%panel.RowBytes != 0 {
			continue
		}
		// Besides the sums, registers hold one vector of right for each column of the tile, and one of left.
		free := image.VectorRegisters() - spare - perVector*width
		height := (free - 1) / (perSum * width)
		if byLane { // or one for each row, with several of its terms
			height = free / (perSum*width + 1)
		}
		// With one vector there is a load for every multiply-add, and a subtotal leaves no slack for that.
		if height < 1 || p.hasSubtotal && width == 1 && vectors > 1 && height > 4 {
			continue
		}
		height = min(height, mostRowAddresses, rows)
		cycles := tiledCycles(height, vectors, height, width, chains, unpacking) / float64(height)
		if !p.openRows { // whose strips are evened out at run time
			height = arith.CeilDiv(rows, arith.CeilDiv(rows, height))
			cycles = tiledCycles(rows, vectors, height, width, chains, unpacking)
		}
		if cycles < best {
			best, p.tileRows, p.tileVectors = cycles, height, width
		}
	}
	if rows <= 2 && !p.packsWeights && inPlace && p.mixed == 1 && (p.isPlain() || p.constantBytes == 0) {
		p.tileRows, p.tileVectors = rows, min(vectors, chains/rows)
	}
	p.tileColumns = p.tileVectors * per
}

// tiledCycles estimates the cycles for one term, on a core that has that many multiply-adds under way and waits four for each.
// Each vector of right takes so many more instructions to unpack.
func tiledCycles(rows, vectors, height, width, chains int, unpacking float64) float64 {
	tile := func(h, w int) float64 {
		if h*w == 0 {
			return 0
		}
		return 4*max(float64(h*w)+unpacking*float64(w), float64(chains))/float64(chains) + float64(h)/16 + float64(w)/4 // right comes from further away than left
	}
	// A narrower last tile also makes the threads' blocks of columns unequal.
	strip := func(h int) float64 { return float64(vectors/width)*tile(h, width) + 1.25*tile(h, vectors%width) }
	return float64(rows/height)*strip(height) + strip(rows%height)
}

// unpacksBlocks reports whether so many rows share a narrow right operand that it is best unpacked once for each block.
func (p *product) unpacksBlocks() bool {
	const manyRows = 24
	return p.unpacking > 0 && kir.Typical(p.rows) > manyRows && 2*p.unpacking > p.mixed
}

// chooseReading decides whether right is packed, and when.
func (p *product) chooseReading(inPlace bool) {
	near, far := p.cpu.Rounding.NearOperand, p.cpu.Rounding.StreamedOperand
	rows, span := kir.Steps(p.rows), 0
	if inPlace {
		for _, v := range p.sum.Vars {
			span += v.Max * max(p.right.Index.Scale(v), -p.right.Index.Scale(v)) * p.rightSize
		}
	}
	if !inPlace || !p.isPlain() || (rows > 2 || p.packsWeights) && span > near {
		p.weights = p.layoutOfRight()
		if p.weights != nil && p.weights.PackedBytes() <= 2*p.constantBytes {
			p.packs = p.unpacksBlocks()
			return
		}
		p.weights = nil
	}
	// Packing pays if many tiles then read the block, and it would not have been close together anyway.
	mayBeFew := p.sparseRows && span <= far
	p.packs = !inPlace || p.unpacksBlocks() || rows > 2*p.tileRows && !mayBeFew && span > max(near, p.terms()*2*array.Alignment)
	p.streams = !p.packs && span > far && span > p.terms()*4*array.Alignment
}

// layoutOfRight describes right, if it is a load with a stride for each variable.
func (p *product) layoutOfRight() *panel.Layout {
	vars := slices.Concat(p.outer, p.sum.Vars, []*kir.Atom{p.column})
	if p.rightSize != p.size ||
		slices.ContainsFunc(p.right.Index.Terms, func(t kir.Term) bool { return t.Atom.Max > 0 && !slices.Contains(vars, t.Atom) }) {
		return nil
	}
	axes := make([]panel.Axis, len(vars))
	for i, v := range vars {
		axes[i] = panel.Axis{Steps: v.Steps(), Stride: p.right.Index.Scale(v)}
	}
	last := len(axes) - 1
	terms := append(axes[len(p.outer):last:last], panel.Axis{Steps: p.rightWords(), Stride: 1})
	return &panel.Layout{Size: p.size, Start: p.right.Index.Const, Stack: axes[:len(p.outer)], Terms: terms, Columns: axes[last]}
}

// chooseTerms cuts a sum that is streamed, or would leave room for few columns.
// It looks at shapes alone, as it decides the rounding.
func (p *product) chooseTerms() {
	cutTerms := max(p.cpu.Rounding.CutTerms/p.depth(), 1)
	if p.streams {
		cutTerms = p.cpu.Rounding.StreamedTerms
	}
	p.cutLength = p.sum.Vars[0].Steps()
	if p.terms() <= cutTerms || !p.streams && p.terms()*p.depth() <= p.cpu.Rounding.WholeSum {
		return
	}
	inner := 1
	for p.cut = len(p.sum.Vars) - 1; inner*p.sum.Vars[p.cut].Steps() <= cutTerms; p.cut-- {
		inner *= p.sum.Vars[p.cut].Steps()
	}
	steps := p.sum.Vars[p.cut].Steps()
	p.cutLength = arith.CeilDiv(steps, arith.CeilDiv(steps, cutTerms/inner))
	if inner == 1 {
		p.cutLength = min(arith.RoundUp(p.cutLength, p.unrolled()), steps)
	}
}

// fewRows is the most rows for which it would show if two threads packed the same block.
const fewRows = 512

func (p *product) chooseColumns(threads int) {
	rows, batches, panels := kir.Typical(p.rows), kir.Fewest(p.outer...), arith.CeilDiv(p.column.Steps(), p.tileColumns)
	blocks := arith.CeilDiv(panels, max(min(p.cpu.ProductBlock/p.size/p.blockTerms()/p.depth(), p.cpu.ProductColumns)/p.tileColumns, 1))
	if p.streams {
		blocks = min(max(arith.CeilDiv(rows*p.column.Steps()*p.size, p.cpu.StreamedSums), arith.CeilDiv(threads, batches)), panels)
	}
	if batches == 1 && rows <= fewRows && p.cost >= p.cpu.SharedWork && !p.sparseRows && panels >= 3*threads {
		blocks = arith.RoundUp(blocks, threads)
	}
	p.blockColumns = arith.CeilDiv(panels, blocks) * p.tileColumns
}

func (p *product) chooseRows(threads int) {
	rows, batches, columnBlocks := kir.Steps(p.rows), kir.Steps(p.outer), arith.CeilDiv(p.column.Steps(), p.blockColumns)
	want := min(max(p.cost/float64(threads*p.cpu.UnitsPerThread), p.cpu.ClaimedWork), 4*p.cpu.UnitWork)
	if p.sparseRows {
		want = min(want, p.cpu.SharedWork)
	}
	blocks := int(min(p.cost/float64(batches*columnBlocks)/want+1, float64(rows)))
	if p.isCut() && p.inPanels() || p.streams { // each unit reads all of its part of right
		blocks = min(blocks, max(arith.CeilDiv(threads, batches*columnBlocks), rows/fewRows))
	}
	if p.isCut() {
		blocks = max(blocks, arith.CeilDiv(rows*p.blockColumns*p.size, p.cpu.ProductBlock))
	}
	p.blockRows = arith.RoundUp(arith.CeilDiv(rows, blocks), p.tileRows)
	blocks = arith.CeilDiv(rows, p.blockRows)
	if p.openRows {
		units := threads * p.cpu.UnitsPerThread
		if p.isCut() && p.inPanels() || p.streams || threads == 1 {
			units = threads
		}
		p.wantedBlocks = min(arith.CeilDiv(units, kir.Fewest(p.outer...)*columnBlocks), arith.CeilDiv(rows, p.tileRows))
		rowCost := p.cost / float64(batches*columnBlocks*rows)
		p.leastRows = arith.RoundUp(int(min(p.cpu.SharedWork/2/rowCost, float64(rows)))+1, p.tileRows)
		blocks = max(blocks, p.wantedBlocks)
	}
	p.units = batches * columnBlocks * blocks
	if p.openRows || p.sparseRows || isCounted(p.column) || slices.ContainsFunc(p.outer, isCounted) {
		p.live = func(c counter) count { return c.product(p.counts(c)...) }
	}
}
