package translate

import (
	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

func init() { rules["@cpu_csr_sparse_dense_ffi"] = single(4, sparseProduct) }

// sparseProduct multiplies a matrix in compressed rows by a dense matrix or vector.
func sparseProduct(s *site) *ir.Value {
	entries, starts, columns, dense := s.args[0], s.args[1], s.args[2], s.args[3]
	if entries.Rank() != 1 || starts.Rank() != 1 || starts.Len() == 0 || columns.Rank() != 1 || dense.Rank() == 0 {
		s.op.Fail("needs entries, row starts, columns and a dense operand, not %s", spell(ir.Types(s.args)))
	}
	rows := starts.Len() - 1
	result := array.Of(dense.DType, ir.With(dense.Shape, 0, rows)...)
	if dense.Len() == 0 {
		return s.Full(result, 0)
	}
	byRow := func(rank int) ir.Indexing {
		return ir.Indexing{WindowAxes: ir.Axes(rank)[1:], CollapsedAxes: []int{0}, IndexedAxes: []int{0}, VectorAxis: 1}
	}
	total := func(t array.Type, places, terms *ir.Value) *ir.Value {
		spec := ir.ScatterSpec{Indexing: byRow(t.Rank())}
		return s.Emit(ir.Scatter, spec, []*ir.Value{s.Full(t, 0), places, terms}, s.Combiner(ir.Add, t.DType))[0]
	}
	// An entry's row is the number of rows that end before it. Spare entries lie past the last, and are dropped.
	ends := s.SliceAxis(starts, 0, 1, rows+1)
	row := s.Op(ir.Cumulative, ir.CumulativeSpec{Monoid: ir.Add}, total(array.Of(ends.DType, entries.Len()), ends, s.like(ends, 1)))
	factors := s.Op(ir.Gather, ir.GatherSpec{Indexing: byRow(dense.Rank()), Sizes: ir.With(dense.Shape, 0, 1)}, dense, columns)
	return total(result, row, s.Apply(ir.Mul, factors, s.Broadcast(entries, factors.Shape, []int{0})))
}
