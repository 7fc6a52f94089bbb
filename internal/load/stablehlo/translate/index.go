package translate

import (
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/mlir/syntax"
)

func init() {
	primitive(ir.DynamicSlice, variadic, func(s *site) ir.Attr { return ir.Shape(s.op.Ints("slice_sizes")) })
	primitive(ir.DynamicUpdateSlice, variadic, func(*site) ir.Attr { return nil })
	primitive(ir.Compact, 2, func(*site) ir.Attr { return nil })
	primitive(ir.Gather, 2, func(s *site) ir.Attr {
		return ir.GatherSpec{Indexing: s.indexing(syntax.GatherNames), Sizes: s.op.Ints("slice_sizes")}
	})
	rules["stablehlo.scatter"] = rule{operands: variadic, regions: 1, emit: scatter}
	rules["stablehlo.torch_index_select"] = single(2, indexSelect)
}

func (s *site) indexing(names syntax.IndexingNames) ir.Indexing {
	return ir.Indexing{
		WindowAxes:       s.op.Ints(names.Window),
		CollapsedAxes:    s.op.Ints(names.Collapsed),
		OperandBatchAxes: s.op.Ints(names.OperandBatch),
		IndexBatchAxes:   s.op.Ints(names.IndexBatch),
		IndexedAxes:      s.op.Ints(names.Indexed),
		VectorAxis:       s.op.IntOr("index_vector_dim", 0),
	}
}

func scatter(s *site) []*ir.Value {
	s.need(3)
	n, combiner := len(s.args)/2, s.scalarRegion(0)
	s.promote(s.args[:n], combiner)
	s.promote(s.args[n+1:], combiner)
	return s.Emit(ir.Scatter, ir.ScatterSpec{Indexing: s.indexing(syntax.ScatterNames), Unique: s.op.Flag("unique_indices")}, s.args, combiner)
}

// indexSelect replaces one axis of the operand with those of the index, but for the leading ones that they share.
func indexSelect(s *site) *ir.Value {
	x, index := s.args[0], s.args[1]
	axis, batch := s.op.Int("dim"), s.op.Int("batch_dims")
	if axis < 0 {
		axis += x.Rank()
	}
	if batch < 0 {
		batch += index.Rank()
	}
	s.axis(x, axis)
	if batch < 0 || batch > min(axis, index.Rank()) {
		s.op.Fail("batch_dims is out of range")
	}
	result := ir.Axes(x.Rank() - 1 + index.Rank() - batch)
	sizes := slices.Concat(ir.Repeat(1, batch), x.Shape[batch:])
	return s.Op(ir.Gather, ir.GatherSpec{Sizes: ir.With(sizes, axis, 1), Indexing: ir.Indexing{
		WindowAxes:       slices.Concat(result[batch:axis], result[axis+index.Rank()-batch:]),
		CollapsedAxes:    []int{axis},
		OperandBatchAxes: ir.Axes(batch),
		IndexBatchAxes:   ir.Axes(batch),
		IndexedAxes:      []int{axis},
		VectorAxis:       index.Rank(),
	}}, x, index)
}
