package codegen

import (
	"fmt"
	"slices"

	"github.com/weft/weft/internal/base/arith"
	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/tuning"
	"github.com/weft/weft/internal/kernel/kir"
	"github.com/weft/weft/internal/kernel/plan"
	"github.com/weft/weft/internal/machine/vectorize"
	"github.com/weft/weft/internal/run/panel"
)

// product runs a nest around a sum of left·right, where left is the same for a
// whole row of results and right for a whole column: a matrix product or a convolution.
//
// A unit is a block of rows by a block of columns. The right operand's block is
// packed into panels, once for all calls if it is a constant, and stays in the second-level
// cache. The left operand is read where it lies, so a convolution needs no copy of
// its windows. Tiles go to a small buffer, over which the rest of the nest runs as
// the epilogue. A sum too long for the cache is done in blocks, which add up there.
//
// Narrow weights stay narrow in their panels. With few rows the tiles unpack them in registers,
// and with many each block is unpacked once, into panels in scratch memory.
type product struct {
	division
	term
	sum         *kir.Control
	left, right *kir.Node // the first of lefts, and the first of rights or else of factors
	column      *kir.Atom
	rows, outer []*kir.Atom // the variables that only left depends on, and all others
	// If some of rows are open, only the live rows are numbered. Otherwise the first of them may be sparse.
	openRows, sparseRows bool

	size          int // of an element
	rightSize     int // of an element of right in memory
	constantBytes int // of the array that right reads, if that is a constant which nothing else in the nest reads
	cpu           *tuning.Processor
	packsWeights  bool // it reads that constant from panels, even with few rows

	tileRows, tileVectors, tileColumns int // the register tile
	blockRows, blockColumns            int
	// Open rows are shared evenly among at least wantedBlocks blocks, if each then has leastRows.
	wantedBlocks, leastRows int
	// A block of terms is one step of each of the sum's variables before cut, cutLength steps of that one, and all of the rest.
	cut, cutLength int

	weights   *panel.Layout // if right is a constant, which is packed at compile time
	packs     bool          // it packs the factors at run time; with neither, it reads right where it lies
	streams   bool          // reads a large right from end to end, a few of its rows at a time
	packsLeft bool          // copies each strip of left first, as its terms lie far apart
}

// matchProduct finds the parts of a product in a nest, or returns nil if it is none.
func matchProduct(n *plan.Nest, a *vectorize.Analysis) *product {
	sum := n.Product
	if sum == nil || len(n.Vars) == 0 || len(sum.Vars) == 0 || !n.Runs(sum) ||
		slices.ContainsFunc(sum.Vars, func(v *kir.Atom) bool { return v.Is(kir.Sparse) }) {
		return nil
	}
	last := len(n.Vars) - 1
	t, ok := splitTerm(sum.Term, a.On(n.Vars[last]))
	if !ok {
		return nil
	}
	p := &product{term: t, sum: sum, column: n.Vars[last], left: t.lefts[0], right: t.factors[0], size: sum.Term.Type.Bits() / 8}
	if p.rights != nil {
		p.right = p.rights[0]
	}
	hasOtherWidth := func(factor *kir.Node) bool { return factor.Type.Bits() != 8*p.size }
	if n.Buffers[p.left.Buffer].Size != p.size || slices.ContainsFunc(p.factors, hasOtherWidth) {
		return nil
	}
	if !isStrided(a, p.left, sum.Vars...) || !a.CanRunAlong(p.column) || p.column.Is(kir.Exact) {
		return nil
	}
	for _, v := range n.Vars[:last] {
		if slices.ContainsFunc(p.factors, a.On(v).Node) {
			p.outer = append(p.outer, v)
		} else {
			p.rows = append(p.rows, v)
		}
	}
	p.openRows = slices.ContainsFunc(p.rows, (*kir.Atom).IsOpen)
	p.sparseRows = !p.openRows && len(p.rows) > 0 && isCounted(p.rows[0])
	if p.rights != nil {
		p.rightSize = n.Buffers[p.right.Buffer].Size
		p.constantBytes = n.ConstantBytes(p.right.Buffer, len(p.rights))
	}
	return p
}

// arrange plans the product for a target.
func (p *product) arrange(a *vectorize.Analysis, image Image, cpu *tuning.Processor, threads int) {
	p.cpu = cpu
	inPlace := p.rights != nil && !p.column.Is(kir.Guarded) && isStrided(a, p.right, append(slices.Clip(p.sum.Vars), p.column)...) && p.right.Index.Scale(p.column) == 1 &&
		(p.rightSize == p.size || p.rightSize < 4 && p.size == 4)
	p.cost = p.work(image.VectorBytes())
	if !p.isPlain() {
		// With few rows, narrow weights take longer to fetch than to multiply, and a second thread doubles the bandwidth.
		const workPerLine = 16
		p.cost = max(p.cost, float64(p.constantBytes/array.Alignment*workPerLine))
	}
	p.chooseTile(image, inPlace)
	p.chooseReading(inPlace)
	p.chooseTerms()
	p.chooseColumns(threads)
	p.chooseRows(threads)

	termStride := p.left.Index.Scale(p.sum.Vars[len(p.sum.Vars)-1]) * p.size
	p.packsLeft = len(p.lefts) == 1 && len(p.rows) == 1 && isStrided(a, p.left, p.rows[0]) && p.left.Index.Scale(p.rows[0]) == 1 &&
		termStride >= 8*array.Alignment && p.blockColumns >= 4*p.tileColumns
	p.remembers, p.scratchBytes = p.packs && !p.isCut(), p.leftOffset()
	if p.packsLeft {
		p.scratchBytes += p.blockTerms()*p.tileRows*p.size + array.Alignment
	}
}

func (p *product) String() string {
	reading := "read in place"
	switch {
	case p.weights != nil && p.packs:
		reading = "packed beforehand and unpacked by blocks"
	case p.weights != nil:
		reading = "packed beforehand"
	case p.packs:
		reading = "packed"
	case p.streams:
		reading = "streamed"
	}
	return fmt.Sprintf("product %d×%d×%d×%d in tiles of %d×%d and blocks of %d×%d×%d, %s", kir.Steps(p.outer), kir.Steps(p.rows), p.terms(), p.column.Steps(),
		p.tileRows, p.tileColumns, p.blockRows, p.blockTerms(), p.blockColumns, reading)
}

// isStrided reports whether n is a load that moves evenly with each of vars.
func isStrided(a *vectorize.Analysis, n *kir.Node, vars ...*kir.Atom) bool {
	return n.Op == kir.Load && !slices.ContainsFunc(vars, func(v *kir.Atom) bool {
		_, regular := a.On(v).Stride(n.Index)
		return !regular
	})
}

func (p *product) terms() int { return kir.Steps(p.sum.Vars) }

// work is the number of instructions that the product takes with vectors of that width.
func (p *product) work(vectorBytes int) float64 {
	vectors := kir.Steps(p.outer) * kir.Steps(p.rows) * arith.CeilDiv(p.column.Steps()*p.size, vectorBytes)
	return 2*float64(vectors)*float64(p.terms()*p.mixed+2) + float64(vectors/kir.Steps(p.rows))*float64(p.terms()*p.unpacking)
}

// unrolledTerms is the number of short terms in one trip of the innermost loop.
const unrolledTerms = 4

// blockShape is the number of steps of each of the sum's variables in a block of terms.
func (p *product) blockShape() []int {
	shape := stepsOf(p.sum.Vars)
	for i := range p.cut {
		shape[i] = 1
	}
	shape[p.cut] = p.cutLength
	return shape
}

func (p *product) blockTerms() int { return array.Count(p.blockShape()) }

func (p *product) isCut() bool { return p.blockTerms() < p.terms() }

// bufferRows is the height of the buffer of tiles.
func (p *product) bufferRows() int {
	if p.isCut() {
		return p.blockRows
	}
	return p.tileRows
}

// tilesBytes is the size of that buffer, which starts the scratch memory.
func (p *product) tilesBytes() int {
	return arith.RoundUp(p.bufferRows()*p.blockColumns*p.size, array.Alignment)
}

// inPanels reports whether tiles read right from panels.
func (p *product) inPanels() bool { return p.packs || p.weights != nil }

// depth is the number of rows that each term has in the panels which tiles read.
func (p *product) depth() int {
	if p.packs {
		return len(p.factors)
	}
	return p.rightWords()
}

// rightWords is the number of elements from the first of rights to the last.
func (p *product) rightWords() int { return wordOf(p.rights[len(p.rights)-1], p.rights) + 1 }

// panelsBytes is the size of the panels for a block of columns, if each has that many rows.
func (p *product) panelsBytes(rows int) int {
	return arith.CeilDiv(p.blockColumns*p.size, panel.RowBytes) * panel.Bytes(rows)
}

// leftOffset is where a packed strip of left lies in scratch memory: after the tiles and the panels.
func (p *product) leftOffset() int {
	if !p.packs {
		return p.tilesBytes()
	}
	return p.tilesBytes() + p.panelsBytes(p.blockTerms()*len(p.factors))
}
