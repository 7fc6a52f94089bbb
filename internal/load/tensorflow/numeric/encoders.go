package numeric

import (
	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/open"
	"github.com/weft/weft/internal/load/dataflow"
	"github.com/weft/weft/internal/load/tensorflow/node"
	"github.com/weft/weft/internal/load/tensorflow/pb"
)

// Encoders has the ops that turn sparse and ragged tensors into variants, and back. They follow open lengths.
func Encoders() node.Table {
	return node.Table{
		"SerializeSparse": serializing(func(s site, x sparse) encoded {
			return s.encode(encodingOf(x.shape), s.parts(x))
		}),
		"SerializeManySparse":           serializing(serializeRows),
		"DeserializeSparse":             deserialize,
		"RaggedTensorToVariant":         raggedToVariant,
		"RaggedTensorFromVariant":       raggedFromVariant,
		"RaggedTensorToVariantGradient": raggedToVariantGradient,
	}
}

func requireVariants(n *node.Node, attr string) {
	if n.Type(attr) != pb.DataType_DT_VARIANT {
		n.Refuse("%s %s", attr, n.Type(attr).Name())
	}
}

func encodingOf(shape []open.Size) encoding {
	how := encoding{sparse: true}
	require(len(shape) <= len(how.dims), "a sparse tensor may have %d axes, not %d", len(how.dims), len(shape))
	copy(how.dims[:], ir.Each(shape, extentOf))
	return how
}

func serializing(encode func(s site, x sparse) encoded) node.Rule {
	return func(n *node.Node) dataflow.Lowering {
		n.DType("T")
		requireVariants(n, "out_type")
		return func(c *dataflow.Context) { c.ReturnValues(encode(at(c), at(c).sparse(c.Ins())).value()) }
	}
}

// serializeRows makes an element of each position on the first axis.
func serializeRows(s site, x sparse) encoded {
	rank := len(x.shape)
	require(rank > 1, "the input must have rank 2 or more, not %d", rank)
	lengths, rows, height := s.Lengths(), s.Item(x.indices, 1, 0), s.c.Length(x.shape[0])
	s.sortedSegments(rows, lengths.Scalar(array.Int64, height))
	each := lengths.Iota(rows.DType, []open.Size{height}, 0)
	starts, ends := s.Search(ir.LT, rows, each), s.Search(ir.LE, rows, each)
	shapes := lengths.Broadcast(lengths.Vector(array.Int64, x.shape[1:]), []open.Size{height, open.Const(rank - 1)}, []int{1})
	return encoded{encodingOf(x.shape[1:]), []part{
		s.runs(s.SliceAxis(x.indices, 1, 1, rank), starts, ends), s.runs(x.entries, starts, ends), {s.FullLike(starts, float64(rank-1)), shapes},
	}}
}

// deserialize stacks sparse tensors. Each of their own dimensions becomes the greatest that any has.
func deserialize(n *node.Node) dataflow.Lowering {
	dtype := n.DType("dtype")
	requireVariants(n, "Tserialized")
	return func(c *dataflow.Context) {
		s := at(c)
		e := s.encodedIn(c.Value(0))
		require(e.sparse && e.parts[1].rows.DType == dtype, "the variants do not hold sparse tensors of %v", dtype)
		batch := s.batch(e)
		e = s.inLine(e)
		indices, owners := s.endToEnd(e.parts[0], e.full)
		entries, _ := s.endToEnd(e.parts[1], e.full)
		x := sparse{indices, s.conform(entries, s.dims(indices)[:1], "the entries"), batch}
		if len(batch) > 0 {
			x.indices = s.Concat(1, s.stack(1, s.UnravelIn(owners, batch)...), indices)
		}
		for axis, length := range s.unstack(s.Reduce(ir.Max, e.parts[2].rows, 0), 0) {
			switch known := e.dims[axis]; {
			case known.exact:
				x.shape = append(x.shape, open.Const(known.most))
			case known.bounded:
				x.shape = append(x.shape, s.longest(length, open.Const(known.most)))
			default:
				x.shape = append(x.shape, c.Size(length))
			}
		}
		c.Return(s.parts(x)...)
	}
}

func raggedToVariant(n *node.Node) dataflow.Lowering {
	n.DType("Tvalues")
	batched := n.Bool("batched_input")
	return func(c *dataflow.Context) {
		s, in := at(c), c.Ins()
		if batched {
			c.ReturnValues(s.encodeRows(in[:len(in)-1], last(in)).value())
		} else {
			c.ReturnValues(s.encode(encoding{}, in).value())
		}
	}
}

// encodeRows makes an element of each row of a ragged tensor.
func (s site) encodeRows(nested values, flat value) (e encoded) {
	require(flat.Rank() > 0, "the values cannot be a scalar")
	if len(nested) == 0 {
		require(flat.Rank() > 1, "the rows of the values cannot be scalars")
		s.Fix(flat, ir.Axes(flat.Rank())[1:]...)
		return encoded{encoding{full: true}, []part{{s.filled(array.Int32, float64(flat.Shape[1]), s.dim(flat, 0)), flat}}}
	}
	starts, lengths := s.rowsIn(nested[0])
	ends := s.Add(starts, lengths)
	for _, splits := range nested[1:] {
		s.rowsIn(splits)
		own := s.runs(splits, starts, s.Add(ends, 1))
		starts, ends = s.gather(splits, starts, 0, 0), s.gather(splits, ends, 0, 0)
		e.parts = append(e.parts, part{own.length, s.Max(s.Sub(own.rows, s.ExpandDims(starts, 1)), 0)})
	}
	s.c.Check(s.And(s.Ge(starts, 0), s.Le(ends, s.limit(s.dim(flat, 0), ends))), "the rows need more than the %v values", s.limit(s.dim(flat, 0), ends))
	e.parts = append(e.parts, s.runs(flat, starts, ends))
	return e
}

func raggedFromVariant(n *node.Node) dataflow.Lowering {
	dtype, splitType, own, all := n.DType("Tvalues"), n.DType("Tsplits"), n.Int("input_ragged_rank"), n.Int("output_ragged_rank")
	return func(c *dataflow.Context) {
		s := at(c)
		e := s.encodedIn(c.Value(0))
		batch, inner := s.batch(e), e.parts[:len(e.parts)-1]
		require(!e.sparse && last(e.parts).rows.DType == dtype, "the variants do not hold ragged tensors of %v", dtype)
		require(own < 0 || own == len(inner), "the variants hold tensors of ragged rank %d, not %d", len(inner), own)
		var out values
		switch {
		case len(batch) == 0:
			out = ir.Each(e.parts, func(p part) value { return s.decode(p, e.full) })
		case all == 0 && len(inner) == 0 && len(batch) == 1: // Dense elements of one shape make a dense tensor.
			p := e.parts[0]
			length := s.longest(p.length, open.Const(p.rows.Shape[1]))
			c.Check(s.Eq(p.length, s.limit(length, p.length)), "the elements have the lengths %v, and so make no dense tensor", p.length)
			out = values{s.Lengths().Slice(p.rows, 1, open.Size{}, length, 1)}
		default:
			out = s.stackRagged(s.inLine(e), batch)
		}
		require(len(out) == all+1, "the result has the ragged rank %d, not %d", len(out)-1, all)
		c.Return(append(s.convertAll(splitType, out[:all]...), out[all])...)
	}
}

// stackRagged gives the splits and values of a ragged tensor whose first axes are batch.
func (s site) stackRagged(e encoded, batch []open.Size) (out values) {
	for axis := 1; axis < len(batch); axis++ {
		starts := s.Lengths().Iota(array.Int64, []open.Size{open.Product(batch[:axis]).Add(1)}, 0)
		out = append(out, s.Mul(starts, s.limit(batch[axis], starts)))
	}
	heights := s.Convert(e.parts[0].length, array.Int64)
	if len(e.parts) > 1 {
		heights = s.Sub(heights, 1)
	}
	out = append(out, s.splitsOf(heights))
	for _, splits := range e.parts[:len(e.parts)-1] {
		room := splits.rows.Shape[1]
		require(room > 0, "the splits cannot be empty")
		steps := s.Sub(s.SliceAxis(splits.rows, 1, 1, room), s.SliceAxis(splits.rows, 1, 0, room-1))
		lengths, _ := s.endToEnd(part{s.Sub(splits.length, 1), steps}, e.full)
		out = append(out, s.splitsOf(lengths))
	}
	flat, _ := s.endToEnd(last(e.parts), e.full)
	return append(out, flat)
}

// raggedToVariantGradient reads no lengths that it can do without, since those of a gradient may have been zeroed.
func raggedToVariantGradient(n *node.Node) dataflow.Lowering {
	dtype := n.DType("Tvalues")
	return func(c *dataflow.Context) {
		s := at(c)
		shape := s.shape(c.In(2))
		if _, zero := c.Value(0).(dataflow.Blank); zero {
			c.Return(s.filled(dtype, 0, shape...))
			return
		}
		e := s.encodedIn(c.Value(0))
		require(!e.sparse && len(shape) > 0, "needs the gradient of a ragged tensor")
		flat, places := last(e.parts), s.Lengths().Iota(c.In(1).DType, shape[:1], 0)
		var gradient value
		switch {
		case len(s.batch(e)) == 0:
			gradient = s.TakeInRange(flat.rows, 0, places)
		case c.In(1).Rank() == 0:
			gradient = flat.rows
		case len(e.parts) == 1:
			rows := s.Convert(s.rowsOfValues(c.In(1), shape[0]), places.DType)
			gradient = s.At(flat.rows, values{rows, s.Sub(places, s.TakeInRange(c.In(1), 0, rows))})
		default:
			gradient, _ = s.endToEnd(flat, e.full)
		}
		c.Return(s.conform(gradient, shape, "the gradient"))
	}
}
