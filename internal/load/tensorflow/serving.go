package tensorflow

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/open"
	"github.com/weft/weft/internal/load/dataflow"
)

// This file has the calls in which a server's model wraps its computation.

// partitionedCall leaves out the last input, which picks a TPU.
func (s *scope) partitionedCall(v *vertex, in []value) []value { return s.call(v, in[:len(in)-1]) }

// batchFunction makes a batch of one request. As in TensorFlow, copies of its first row fill it up to the next allowed size.
func (s *scope) batchFunction(v *vertex, in []value) []value {
	allowed, batched := v.Ints("allowed_batch_sizes"), len(v.List("Tin").GetType())
	if len(allowed) == 0 || batched == 0 {
		return s.call(v, in)
	}
	in = s.tensors(in)
	first := in[0]
	copy(in, s.add(v, dataflow.Node{Outputs: batched, Open: dataflow.AllOpen, Lower: func(c *dataflow.Context) {
		c.Return(ir.Each(c.Ins(), func(x *ir.Value) *ir.Value { return fillBatch(c, x, allowed) })...)
	}}, in[:batched]))
	out := s.call(v, in)
	for i, result := range out {
		out[i] = s.add(v, dataflow.Node{Outputs: 1, Open: dataflow.AllOpen, Lower: func(c *dataflow.Context) {
			y, rows := c.In(0), batchSize(c, c.In(1))
			c.Lengths().AtMost(rows, batchSize(c, y), "the batch has %v rows, but a result only %v")
			c.Return(c.Lengths().Slice(y, 0, open.Const(0), rows, 1))
		}}, []value{result, first})[0]
	}
	return out
}

func batchSize(c *dataflow.Context, x *ir.Value) open.Size {
	if x.Rank() == 0 {
		c.Invalid("a batch cannot be a scalar")
	}
	return c.Lengths().Dim(x, 0)
}

func fillBatch(c *dataflow.Context, x *ir.Value, allowed []int) *ir.Value {
	lengths, rows := c.Lengths(), batchSize(c, x)
	if rows.IsComputed() {
		lengths.Pin("it picks a size for the batch", rows)
	}
	at := slices.IndexFunc(allowed, func(size int) bool {
		tooSmall, _ := lengths.Less(open.Const(size), rows)
		return !tooSmall
	})
	if at < 0 || rows.Is(0) || rows.Is(allowed[at]) {
		return x
	}
	places := c.Iota(array.Of(array.Int32, allowed[at]), 0)
	return c.Take(x, 0, c.Where(c.Lt(places, lengths.Scalar(array.Int32, rows)), places, 0))
}
