package decompose

import (
	"github.com/weft/weft/internal/base/arith"
	"github.com/weft/weft/internal/ir"
)

// Francis's implicitly shifted QR algorithm, as in LAPACK's lahqr. A sweep makes a bulge below the diagonal of a
// Hessenberg matrix, at the top of its last unreduced block, and chases it to the bottom with small reflectors.
// A real matrix takes two shifts at a time, and keeps blocks of two rows. A complex one takes one shift.
//
// The matrices of a group are on the last axis, so that each has a SIMD lane whether rows or columns are reflected.
// They share the step of a sweep, and a matrix whose block lies elsewhere is reflected by the identity.
const (
	down = iota
	across
	lane
)

const (
	epsilon = 0x1p-52
	// vectorWidth is the number of float64 in a usual SIMD register.
	vectorWidth = 4
	// A block that has not split after some sweeps gets an exceptional shift, then a weaker test, and then is given up.
	exceptionalEvery, lenientAfter, mostSweeps = 10, 30, 300
)

// blockDiagonal is what the iteration finds of a Schur form: its diagonal, and the entries above and below that.
// Each is a row, with the place of the diagonal entry to its left or above it. Only a block of two rows is not 0 below.
type blockDiagonal struct{ on, above, below number }

// francis iterates on Hessenberg matrices in float64, whose largest entries are near 1.
// It applies each reflector to the rows of basis too, unless that has no columns.
func (l *lowering) francis(h, basis number) (blocks blockDiagonal, rotated number, failed tensor) {
	batch, n := h.shape()[batchAxis], h.rows()
	lanes := lanesFor(batch, n)
	groups := arith.CeilDiv(batch, lanes)
	h, basis = h.grow(batchAxis, groups*lanes), basis.grow(batchAxis, groups*lanes)
	end := l.byPanels(groups*lanes, lanes, []number{h.blank(n, 3), basis}, func(first tensor, state []number) []number {
		group := func(z number) number {
			return z.window(batchAxis, first, lanes).transpose(rowAxis, columnAxis, batchAxis)
		}
		bands, rotated := l.iterate(group(h), group(basis))
		return []number{
			state[0].put(batchAxis, first, bands.transpose(lane, down, across)),
			state[1].put(batchAxis, first, rotated.transpose(lane, down, across)),
		}
	})
	bands := end[0].slice(batchAxis, 0, batch).transposed()
	blocks = blockDiagonal{bands.slice(rowAxis, 0, 1), bands.slice(rowAxis, 1, 2), bands.slice(rowAxis, 2, 3)}
	unsplit := blocks.below.isZero().Not()
	if !h.isComplex() {
		unsplit = unsplit.And(unsplit.Pad(columnAxis, 1, -1, 0))
	}
	return blocks, end[1].slice(batchAxis, 0, batch), unsplit.ReduceKeeping(ir.Or, columnAxis)
}

// lanesFor is the number of matrices in a group, which should fill SIMD registers and yet stay in the cache.
func lanesFor(batch, n int) int {
	const mostLanes, cachedElements, mostRows = 32, 1 << 11, 128
	if batch < vectorWidth-1 || n > mostRows {
		return 1
	}
	return arith.RoundUp(min(batch, mostLanes, max(cachedElements/(n*n), 1)), vectorWidth)
}

// iteration is the state of a group.
type iteration struct {
	*lowering
	tiles    tiling
	h, basis number // with spare rows and columns, for a reflector at the last row
	coupled  tensor // whether each entry below the diagonal still counts; one that does not is never read again
	high     tensor // the last row of the last unreduced block, or 0
	sweeps   tensor // counts from 1 since high changed
}

// reach is the number of rows that a reflector acts on.
func (it iteration) reach() int {
	if it.h.isComplex() {
		return 2
	}
	return 3
}

func (it iteration) state() []number {
	return []number{it.h, it.basis, {re: it.coupled}, {re: it.high}, {re: it.sweeps}}
}

func (it iteration) with(state []number) iteration {
	return iteration{it.lowering, it.tiles, state[0], state[1], state[2].re, state[3].re, state[4].re}
}

// iterate gives the three columns of a blockDiagonal, and the basis. The rest of the Schur form is not kept up.
func (l *lowering) iterate(h, basis number) (bands, rotated number) {
	n, lanes := h.shape()[down], h.shape()[lane]
	tiles := tilingFor(n, lanes)
	// The rows of h have one vector more than whole tiles, which spreads a column over the sets of the cache.
	it := iteration{
		lowering: l,
		tiles:    tiles,
		h:        h.grow(down, tiles.padded(n+1, tiles.rows)).grow(across, tiles.padded(n+1, tiles.columns)+tiles.vector),
		basis:    basis.grow(down, n+1).grow(across, tiles.padded(basis.shape()[across], tiles.basisColumns)),
		coupled:  expand(l.index(1), []int{n, 1, lanes}).Eq(1),
		high:     expand(l.index(0), []int{1, 1, lanes}),
	}
	it.sweeps = it.high
	it = it.deflated()
	if n >= it.reach() {
		it = it.with(l.whileAny(it.state(), func(state []number) tensor {
			it := it.with(state)
			return it.high.Gt(0).And(it.sweeps.Lt(mostSweeps))
		}, func(state []number) []number { return it.with(state).swept().deflated().state() }))
	}
	bands = it.band(0, 0).concat(across, it.band(0, 1)).concat(across, it.band(1, 0).masked(it.coupled.Not(), 0))
	return bands, it.basis.slice(down, 0, n).slice(across, 0, basis.shape()[across])
}

// band is a column of the entries that run down and right from one.
func (it iteration) band(row, column int) number {
	size, width, lanes := it.coupled.Shape[down], it.h.shape()[across], it.h.shape()[lane]
	start := row*width + column
	return it.h.reshape(it.h.shape()[down]*width, 1, lanes).each(func(x tensor) tensor {
		return x.Wrap(it.Strided(x.Value, down, start, start+(size-1)*(width+1)+1, width+1))
	})
}

// entry takes one entry from each matrix.
func (it iteration) entry(row, column tensor) number {
	width := it.h.shape()[across]
	return it.h.reshape(it.h.shape()[down]*width, 1, it.h.shape()[lane]).each(func(x tensor) tensor {
		return x.Wrap(it.TakeAlong(x.Value, down, row.Mul(width).Add(column).Value))
	})
}

// deflated splits the matrices where an entry below the diagonal is negligible, by the test of Ahues and Tisseur.
func (it iteration) deflated() iteration {
	first, second, above, below := it.band(0, 0), it.band(1, 1), it.band(0, 1).size1(), it.band(1, 0).size1()
	small := below.Gt(first.size1().Add(second.size1()).Mul(epsilon)).Not()
	harmless := below.Mul(above).Gt(second.size1().Mul(first.sub(second).size1()).Mul(epsilon)).Not()
	floor := below.Like(vanishing).Unless(it.sweeps.Gt(lenientAfter), epsilon)
	it.coupled = it.coupled.And(small.And(harmless).Not()).And(below.Gt(floor))
	unreduced := it.coupled
	if it.reach() == 3 {
		unreduced = unreduced.And(unreduced.Pad(down, 1, -1, 0))
	}
	high := unreduced.Iota(down).Add(1).Unless(unreduced.Not(), 0).ReduceKeeping(ir.Max, down)
	it.high, it.sweeps = high, it.sweeps.Unless(high.Eq(it.high).Not(), 0).Add(1)
	return it
}
