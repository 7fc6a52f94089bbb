package decompose

import (
	"slices"

	"github.com/weft/weft/internal/base/arith"
	"github.com/weft/weft/internal/ir"
)

// tiling divides the matrices of a group. A reflector changes its rows only right of the bulge, and its columns only above it.
// Loops over tiles keep to those parts, and are small enough for all of the iteration to become one kernel.
type tiling struct {
	rows, columns int
	basisColumns  int // A basis changes from end to end, so its tiles are wide.
	vector        int // the columns that fill a SIMD register
}

func tilingFor(n, lanes int) tiling {
	const rows, columns, basisColumns = 16, 32, 160 // of a single matrix
	vector := max(vectorWidth/lanes, 1)
	tiles := arith.CeilDiv(n*lanes, basisColumns)
	return tiling{rows / vectorWidth * vector, columns / vectorWidth * vector, arith.RoundUp(arith.CeilDiv(n, tiles), vector), vector}
}

// padded rounds a length up to whole tiles, or to whole vectors if it is too short to be divided.
func (t tiling) padded(length, tile int) int {
	if length <= 2*tile {
		return arith.RoundUp(length, t.vector)
	}
	return arith.RoundUp(length, tile)
}

// swept chases one bulge through each matrix.
func (it iteration) swept() iteration {
	i, reach := it.coupled.Iota(down), it.reach()
	high := it.high.Unless(it.sweeps.Ge(mostSweeps), 0)
	low := i.Add(1).Unless(it.coupled.Or(i.Ge(high)), 0).ReduceKeeping(ir.Max, down).Unless(high.Eq(0), i.Shape[down])
	first, last := low.ReduceKeeping(ir.Min, lane).Reshape(), high.ReduceKeeping(ir.Max, lane).Reshape()
	start := it.shiftedColumn(low)
	end := it.whileAny([]number{{re: first}, it.h, it.basis}, func(state []number) tensor { return state[0].re.Lt(last) }, func(state []number) []number {
		k, h, basis := state[0].re, state[1], state[2]
		before := k.Sub(1).Max(0)
		x := h.window(down, k, reach).at(across, before).unless(k.Eq(low), start)
		r := x.re.Iota(down)
		p := reflectorOf(x.masked(k.Lt(low).Or(k.Ge(high)).Or(r.Add(k).Gt(high)), 0))

		h = it.byTiles(h, across, it.tiles.columns, before, last, func(h number, column tensor, width int) number {
			return h.rewriteTile(k, column, reach, width, p.reflectRows)
		})
		h = h.rewriteTile(k, before, reach, 1, func(bulge number) number { return bulge.masked(r.Gt(0).And(k.Gt(0)), 0) })
		h = it.byTiles(h, down, it.tiles.rows, first, k.Add(reach).Min(last), func(h number, row tensor, height int) number {
			return h.rewriteTile(row, k, height, reach, p.reflectColumns)
		})
		basis = it.byTiles(basis, across, it.tiles.basisColumns, it.index(0), it.index(i.Shape[down]-1), func(basis number, column tensor, width int) number {
			return basis.rewriteTile(k, column, reach, width, p.reflectRows)
		})
		return []number{{re: k.Add(1)}, h, basis}
	})
	it.h, it.basis = end[1], end[2]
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

// byTiles updates z in tiles that cover an axis from first to last. A short axis is one tile.
func (it iteration) byTiles(z number, axis, tile int, first, last tensor, update func(z number, start tensor, size int) number) number {
	if length := z.shape()[axis]; length <= 2*tile+it.tiles.vector {
		return update(z, it.index(0), length)
	}
	return it.whileAny([]number{{re: first.Sub(first.Do(ir.Rem, tile))}, z}, func(state []number) tensor { return last.Ge(state[0].re) }, func(state []number) []number {
		return []number{{re: state[0].re.Add(tile)}, update(state[1], state[0].re, tile)}
	})[1]
}

// rewriteTile applies f to the tile of each matrix whose corner is at a row and a column.
func (z number) rewriteTile(row, column tensor, rows, columns int, f func(number) number) number {
	starts := ir.With(z.starts(down, row), across, column.Value)
	tile := z.each(func(x tensor) tensor {
		return x.Wrap(x.Builder.Op(ir.DynamicSlice, ir.Shape{rows, columns, x.Shape[lane]}, slices.Concat([]*ir.Value{x.Value}, starts)...))
	})
	return z.zip(f(tile), func(x, y tensor) tensor {
		return x.Wrap(x.Builder.Op(ir.DynamicUpdateSlice, nil, slices.Concat([]*ir.Value{x.Value, y.Value}, starts)...))
	})
}

// smallReflector is the Hermitian matrix I + w·vᴴ, for columns of two or three entries.
type smallReflector struct{ v, w number }

// reflectorOf makes x zero below its head. It is the identity if x vanishes.
func reflectorOf(x number) smallReflector {
	head, length := x.slice(down, 0, 1), x.squaredAbs().ReduceKeeping(ir.Add, down).Sqrt()
	size, phase := head.re.Abs(), number{re: onSideOf(head.re.Like(1), head.re)}
	if x.isComplex() {
		size = head.squaredAbs().Sqrt()
		size = size.Unless(size.Lt(vanishing), 0)
		phase = head.over(size).unless(size.Eq(0), head.scalar(1))
	}
	v := x.unless(x.re.Iota(down).Eq(0), phase.times(length.Add(size)))
	return smallReflector{v, v.times(length.Like(-1).Div(length.Mul(length.Add(size))).Unless(length.Lt(vanishing), 0))}
}

func (p smallReflector) reflectRows(rows number) number {
	return rows.add(p.w.mul(p.v.conj().mul(rows).sum(down)))
}

// reflectColumns forms the matrix, so that no sum runs along a SIMD register.
func (p smallReflector) reflectColumns(columns number) number {
	matrix := p.w.mul(p.v.conj().transpose(across, down, lane))
	matrix.re = matrix.re.Add(matrix.re.Iota(down).Eq(matrix.re.Iota(across)).Convert(matrix.re.DType))
	sum := columns.slice(across, 0, 1).mul(matrix.slice(down, 0, 1))
	for i := 1; i < matrix.shape()[down]; i++ {
		sum = sum.add(columns.slice(across, i, i+1).mul(matrix.slice(down, i, i+1)))
	}
	return sum
}
