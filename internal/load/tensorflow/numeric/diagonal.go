package numeric

import (
	"slices"
	"strings"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir/compose"
	"github.com/weft/weft/internal/load/tensorflow/node"
)

func init() {
	plain("Diag", func(s site, in values) value {
		x, n := s.flat(in[0]), in[0].Len()
		return s.Reshape(s.Where(s.Eq(s.Diagonals(n, n), 0), x, 0), slices.Concat(in[0].Shape, in[0].Shape)...)
	})
	plain("DiagPart", func(s site, in values) value {
		half := in[0].Shape[:in[0].Rank()/2]
		requireShape(in[0], slices.Concat(half, half), "the input")
		n := array.Count(half)
		return s.Reshape(s.diagonal(s.Reshape(in[0], n, n)), half...)
	})
	plain("MatrixBandPart", func(s site, in values) value {
		x := in[0]
		rows, columns := matrixSize(x)
		lower, upper, offsets := s.Index32(s.scalar(in[1])), s.Index32(s.scalar(in[2])), s.Diagonals(rows, columns)
		kept := s.And(s.Or(s.Lt(lower, 0), s.Le(s.Neg(offsets), lower)), s.Or(s.Lt(upper, 0), s.Le(offsets, upper)))
		return s.Where(kept, x, 0)
	})
	banded("MatrixDiag MatrixDiagV2 MatrixDiagV3", 1, func(s site, b band, in values) value {
		packed, fill := b.listed(s.calc, in[0]), s.Scalar(in[0].DType, 0)
		rows, columns := -1, -1
		if len(in) > 1 {
			rows, columns, fill = s.int(in[2]), s.int(in[3]), s.scalar(in[4])
		}
		leastRows, leastColumns := last(packed.Shape)-min(b.high, 0), last(packed.Shape)+max(b.low, 0)
		switch {
		case rows == -1 && columns == -1:
			rows, columns = max(leastRows, leastColumns), max(leastRows, leastColumns)
		case rows == -1:
			rows = leastRows
		case columns == -1:
			columns = leastColumns
		}
		return b.unpack(s.calc, packed, s.Splat(fill, slices.Concat(packed.Shape[:packed.Rank()-2], []int{rows, columns})))
	})
	banded("MatrixSetDiag MatrixSetDiagV2 MatrixSetDiagV3", 2, func(s site, b band, in values) value {
		return b.unpack(s.calc, b.listed(s.calc, in[1]), in[0])
	})
	banded("MatrixDiagPart MatrixDiagPartV2 MatrixDiagPartV3", 1, func(s site, b band, in values) value {
		x := in[0]
		if b.low == 0 && b.high == 0 {
			return s.diagonal(x)
		}
		rows, columns := matrixSize(x)
		shape := []int{b.high - b.low + 1, b.longest(rows, columns)}
		d := s.Sub(b.high, s.positions(shape, 0))
		along := s.Sub(s.positions(shape, 1), b.indent(s.calc, d, rows, columns))
		row, column := s.Sub(along, s.Min(d, 0)), s.Add(along, s.Max(d, 0))
		packed := s.Where(s.And(s.within(row, rows), s.within(column, columns)), s.elements(x, row, column), s.scalar(in[2]))
		if b.low == b.high {
			return s.Squeeze(packed, -2)
		}
		return packed
	})
}

func matrixSize(x value) (rows, columns int) {
	requireMatrices(x)
	return x.Shape[x.Rank()-2], last(x.Shape)
}

// elements picks the same places from each matrix.
func (b calc) elements(x, row, column value) value {
	rows, columns := matrixSize(x)
	axis := x.Rank() - 2
	return b.TakeInRange(b.Reshape(x, append(slices.Clone(x.Shape[:axis]), rows*columns)...), axis, b.Add(b.Mul(row, columns), column))
}

func (b calc) diagonal(x value) value {
	rows, columns := matrixSize(x)
	steps := b.iota(min(rows, columns))
	return b.elements(x, steps, steps)
}

func (b calc) eye(like value) value {
	return b.BroadcastTo(b.Convert(b.Eq(b.Diagonals(matrixSize(like)), 0), like.DType), like.Shape)
}

// A band is the diagonals from low to high. Packed, they are rows from the highest down,
// and those shorter than the longest are aligned to the left or to the right.
type band struct {
	low, high              int
	rightAbove, rightBelow bool
}

// banded defines ops whose later versions take the band as an input.
func banded(names string, input int, lower func(s site, b band, in values) value) {
	define(names, func(n *node.Node) single {
		var aligned band
		if n.Defines("align") {
			above, below, _ := strings.Cut(n.Choice("align", "LEFT_RIGHT", "RIGHT_LEFT", "LEFT_LEFT", "RIGHT_RIGHT"), "_")
			aligned = band{rightAbove: above == "RIGHT", rightBelow: below == "RIGHT"}
		}
		return func(s site, in values) value {
			b := aligned
			if input < len(in) {
				k := s.ints(in[input])
				require(len(k) == 1 || len(k) == 2 && k[0] <= k[1], "%v is no range of diagonals", k)
				b.low, b.high = k[0], last(k)
			}
			return lower(s, b, in)
		}
	})
}

func (b band) longest(rows, columns int) int {
	require((b.low > -rows || b.low == 0) && (b.high < columns || b.high == 0), "the diagonals %d to %d are not in a matrix of %d by %d", b.low, b.high, rows, columns)
	return min(rows+min(b.high, 0), columns-max(b.low, 0))
}

// indent is where each of the diagonals d starts in its packed row.
func (b band) indent(c calc, d value, rows, columns int) value {
	room := c.Sub(b.longest(rows, columns), c.Min(c.Add(c.Min(d, 0), rows), c.Sub(columns, c.Max(d, 0))))
	right := c.Or(c.And(c.Ge(d, 0), c.Constant(compose.Number(b.rightAbove, array.Bool))), c.And(c.Le(d, 0), c.Constant(compose.Number(b.rightBelow, array.Bool))))
	return c.Where(right, room, 0)
}

// listed gives a lone diagonal the axis that counts several.
func (b band) listed(c calc, packed value) value {
	require(packed.Rank() > 0, "a diagonal cannot be a scalar")
	if b.low == b.high {
		packed = c.ExpandDims(packed, -2)
	}
	requireMatrices(packed)
	return packed
}

// unpack writes the band into matrices.
func (b band) unpack(c calc, packed, into value) value {
	rows, columns := matrixSize(into)
	requireShape(packed, slices.Concat(into.Shape[:into.Rank()-2], []int{b.high - b.low + 1, b.longest(rows, columns)}), "the diagonals")
	d := c.Diagonals(rows, columns)
	if b.low == 0 && b.high == 0 && rows == columns {
		return c.Where(c.Eq(d, 0), packed, into)
	}
	along := c.Add(c.Min(c.positions(d.Shape, 0), c.positions(d.Shape, 1)), b.indent(c, d, rows, columns))
	return c.Where(c.And(c.Ge(d, b.low), c.Le(d, b.high)), c.elements(packed, c.Sub(b.high, d), along), into)
}
