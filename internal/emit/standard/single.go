package standard

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/pass/batch"
)

// reduceSingles spells a Reduce of one element at a time as its combiner, applied elementwise.
// XLA would give the operands back, as if the initial values changed nothing.
func (e *exporter) reduceSingles(r *ir.Rewriter, op *ir.Op, args []*ir.Value) []*ir.Value {
	b, n, lanes := ir.NewBuilder(), len(op.Results), op.Results[0].Len()
	b.Pos = op.Pos
	params, inner := b.Params(ir.Types(args)), r.Onto(b, nil)
	rows := make([]*ir.Value, n)
	for i, x := range params[:n] {
		rows[i] = b.Reshape(x, lanes)
	}
	b.Open()
	b.Param(array.Of(array.Int32))
	combined := inner.Inline(op.Regions[0], slices.Concat(params[n:], b.Params(ir.Types(params[n:]))))
	results := slices.Clone(b.Emit(ir.ParallelFor, ir.Lanes(lanes), rows, b.Close(combined...)))
	for i, v := range results {
		results[i] = b.Reshape(v, op.Results[i].Shape...)
	}
	return r.Emit(ir.Call, e.lower(batch.Run(b.Finish("combine", results...), batch.Options{Treatment: batch.Mask})), args)
}
