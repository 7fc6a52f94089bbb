package decompose

import (
	"slices"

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
	const vector, mostLanes, cachedElements = 4, 32, 1 << 14
	if batch < vector-1 {
		return 1
	}
	return arith.RoundUp(min(batch, mostLanes, max(cachedElements/(n*n), 1)), vector)
}

// iteration is the state of a group.
type iteration struct {
	*lowering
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
	return iteration{it.lowering, state[0], state[1], state[2].re, state[3].re, state[4].re}
}

// iterate gives the three columns of a blockDiagonal, and the basis. The rows that have converged
// are at the end, and are dropped in stages. The rest of the Schur form is not kept up.
func (l *lowering) iterate(h, basis number) (bands, rotated number) {
	n, lanes := h.shape()[down], h.shape()[lane]
	it := iteration{
		lowering: l, h: h.grow(down, n+2).grow(across, n+vectorWidth), basis: basis.grow(down, n+2),
		coupled: expand(l.index(1), []int{n, 1, lanes}).Eq(1), high: expand(l.index(0), []int{1, 1, lanes}),
	}
	it.sweeps = it.high
	it = it.deflated()
	var finished []number
	for size := n; size > 0; {
		next := nextStage(size)
		if size >= it.reach() {
			it = it.with(l.whileAny(it.state(), func(state []number) tensor {
				it := it.with(state)
				return it.high.Ge(max(next, 1)).And(it.sweeps.Lt(mostSweeps))
			}, func(state []number) []number { return it.with(state).swept().deflated().state() }))
		}
		bands := it.band(0, 0).concat(across, it.band(0, 1)).concat(across, it.band(1, 0).masked(it.coupled.Not(), 0))
		finished = append(finished, bands.from(down, next))
		it.h, it.coupled = it.h.slice(down, 0, next+2).slice(across, 0, next+vectorWidth), it.coupled.Slice(down, 0, next)
		size = next
	}
	for i, part := range slices.Backward(finished) {
		if i == len(finished)-1 {
			bands = part
		} else {
			bands = bands.concat(down, part)
		}
	}
	return bands, it.basis.slice(down, 0, n)
}

// vectorWidth is the number of columns that are rewritten together, which fill a SIMD register.
const vectorWidth = 4

// nextStage is the number of rows that are left when a stage ends.
func nextStage(size int) int {
	if size <= 32 {
		return 0
	}
	return size * 2 / 3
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

// size1 is the sum of the magnitudes of z's parts, which is cheaper than its own magnitude.
func (z number) size1() tensor { return z.each(tensor.Abs).join(ir.Add) }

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

// shiftedColumn is the first column of (h - s)(h - s̄), or of h - s, within the block that starts at row low.
// The shift s is the eigenvalue of the last two rows that is nearer the corner, or is off the corner to break a cycle.
func (it iteration) shiftedColumn(low tensor) number {
	end := func(up, left int) number { return it.entry(it.high.Sub(up), it.high.Sub(left)) }
	top := func(row, column int) number { return it.entry(low.Add(row), low.Add(column)) }
	_, shift := blockValues(end(1, 1), end(1, 0), end(0, 1), end(0, 0))
	kick := end(0, 1).size1()
	if it.reach() == 3 {
		kick = kick.Add(end(1, 2).size1())
	}
	shift = shift.unless(it.sweeps.Do(ir.Rem, exceptionalEvery).Eq(0), end(0, 0).add(number{kick.Mul(0.75), kick.Mul(0.6614)}))
	if it.reach() == 2 {
		return top(0, 0).sub(shift).concat(down, top(1, 0))
	}
	// The division keeps the products from underflowing.
	head, imaginary := top(0, 0).re.Sub(shift.re), shift.im
	size := head.Abs().Add(imaginary.Abs()).Add(top(1, 0).size1())
	below := top(1, 0).re.Div(size)
	return number{re: it.Expr(it.Concat(down,
		head.Mul(head.Div(size)).Add(imaginary.Mul(imaginary.Div(size))).Add(top(0, 1).re.Mul(below)).Value,
		below.Mul(head.Add(top(1, 1).re.Sub(shift.re))).Value,
		below.Mul(top(2, 1).re).Value))}
}

// swept chases one bulge through each matrix.
func (it iteration) swept() iteration {
	i := it.coupled.Iota(down)
	high := it.high.Unless(it.sweeps.Ge(mostSweeps), 0)
	low := i.Add(1).Unless(it.coupled.Or(i.Ge(high)), 0).ReduceKeeping(ir.Max, down).Unless(high.Eq(0), i.Shape[down])
	first, limit := low.ReduceKeeping(ir.Min, lane).Reshape(), high.ReduceKeeping(ir.Max, lane).Reshape()
	start := it.shiftedColumn(low)
	end := it.whileAny([]number{{re: first}, it.h, it.basis}, func(state []number) tensor { return state[0].re.Lt(limit) }, func(state []number) []number {
		k, h, basis := state[0].re, state[1], state[2]
		x := h.window(down, k, it.reach()).at(across, k.Sub(1)).unless(k.Eq(low), start)
		r := x.re.Iota(down)
		p := reflectorOf(x.masked(k.Lt(low).Or(k.Ge(high)).Or(r.Add(k).Gt(high)), 0))

		rows := p.timesRows(h.window(down, k, it.reach()))
		h = h.put(down, k, rows.masked(r.Gt(0).And(h.re.Iota(across).Lt(k)), 0))
		h = h.put(across, k, p.timesColumns(h.window(across, k, vectorWidth)))
		return []number{{re: k.Add(1)}, h, basis.put(down, k, p.timesRows(basis.window(down, k, it.reach())))}
	})
	it.h, it.basis = end[1], end[2]
	return it
}

// smallReflector is a Hermitian reflector as a matrix, with columns of zeros up to vectorWidth.
type smallReflector struct{ number }

// reflectorOf makes x zero below its head. It is the identity if x vanishes.
func reflectorOf(x number) smallReflector {
	head, square := x.slice(down, 0, 1), x.squaredAbs().ReduceKeeping(ir.Add, down)
	length, size := square.Sqrt(), head.squaredAbs().Sqrt()
	phase := head.over(size).unless(size.Lt(vanishing), head.scalar(1))
	if !x.isComplex() {
		size, phase = head.abs(), number{re: onSideOf(head.re.Like(1), head.re)}
	}
	v := x.unless(x.re.Iota(down).Eq(0), phase.times(length.Add(size)))
	scale := length.Like(-1).Div(length.Mul(length.Add(size))).Unless(length.Lt(vanishing), 0)
	p := v.mul(v.conj().transpose(across, down, lane).grow(across, vectorWidth)).times(scale)
	p.re = p.re.Add(p.re.Iota(down).Eq(p.re.Iota(across)).Convert(p.re.DType))
	return smallReflector{p}
}

// timesRows multiplies rows by p from the left.
func (p smallReflector) timesRows(rows number) number {
	sum := p.slice(across, 0, 1).mul(rows.slice(down, 0, 1))
	for i := 1; i < p.shape()[down]; i++ {
		sum = sum.add(p.slice(across, i, i+1).mul(rows.slice(down, i, i+1)))
	}
	return sum
}

// timesColumns multiplies the first of vectorWidth columns by p from the right.
func (p smallReflector) timesColumns(columns number) number {
	sum := columns.masked(columns.re.Iota(across).Lt(p.shape()[down]), 0)
	for i := range p.shape()[down] {
		sum = sum.add(columns.slice(across, i, i+1).mul(p.slice(down, i, i+1)))
	}
	return sum
}
