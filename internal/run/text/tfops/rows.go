package tfops

import (
	"github.com/weft/weft/internal/base/array"
)

// Splits divide a flat list into rows: row i runs from element i to element i+1.
type Splits []int

// Array gives the splits of a ragged tensor.
func (s Splits) Array(dtype array.DType) *array.Array {
	a := array.New(array.Of(dtype, len(s)))
	for i, at := range s {
		a.SetBits(i, uint64(at))
	}
	return a
}

// Rows counts the rows.
func (s Splits) Rows() int { return len(s) - 1 }

// Width is the length of the longest row.
func (s Splits) Width() (width int) {
	for i := range s.Rows() {
		width = max(width, s[i+1]-s[i])
	}
	return width
}

// Sparse gives the indices and the values of a sparse tensor whose rows are divided by each of levels in turn.
// A vector follows for each level, whose length is the size of that axis: as a length, the program has a bound for it.
func Sparse(values *array.Array, levels ...Splits) []*array.Array {
	rank := len(levels) + 1
	indices := array.New(array.Of(array.Int64, values.Len(), rank))
	next, index := array.View[int64](indices), make([]int64, rank)
	var walk func(level, from, to int)
	walk = func(level, from, to int) {
		for at := from; at < to; at++ {
			index[level] = int64(at - from)
			if level == len(levels) {
				next = next[copy(next, index):]
			} else {
				walk(level+1, levels[level][at], levels[level][at+1])
			}
		}
	}
	walk(0, 0, levels[0].Rows())
	out := arrays{indices, values}
	for _, level := range levels {
		out = append(out, array.New(array.Of(array.Bool, level.Width())))
	}
	return out
}

// splitsOf checks the splits of a ragged tensor with n values.
func splitsOf(a *array.Array, n int) Splits {
	splits := make(Splits, a.Len())
	last := int64(0)
	for i := range splits {
		at := a.Int(i)
		require(last <= at && at <= int64(n), "the split %d is out of order, or past the %d values", at, n)
		splits[i], last = int(at), at
	}
	require(len(splits) > 0 && splits[0] == 0 && last == int64(n), "the splits must run from 0 to %d", n)
	return splits
}
