package lists

import (
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/open"
	"github.com/weft/weft/internal/load/dataflow"
	"github.com/weft/weft/internal/load/tensorflow/numeric"
	"github.com/weft/weft/internal/load/tensorflow/pb"
)

// A tensor of variants that hold sparse or ragged tensors has the form of a list's rows.
// So it moves into and out of a list as its tensors would, one by one.

// partOf is the list of one of the tensors in l's elements, whose rows are Blank or x.
func (l *list) partOf(rows dataflow.Value, like *ir.Value) *list {
	part := *l
	part.dtype, part.declared, part.rows = pb.DataTypeOf(like.DType), "", rows
	return &part
}

// takeOut applies take, which makes a tensor of a list's elements, to a list of tensors or of encoded ones.
func (l *list) takeOut(take func(l *list) *ir.Value) dataflow.Value {
	if l.dtype != pb.DataType_DT_VARIANT {
		return take(l)
	}
	rows := l.rows
	if l.apart && len(l.items) > 0 {
		rows = numeric.StackEncoded(l.c, l.items)
	}
	if _, blank := rows.(dataflow.Blank); blank {
		return rows
	}
	if !numeric.IsEncoded(rows) {
		l.c.Unsupported("it makes a tensor of lists")
	}
	return mapTensors(rows, func(x *ir.Value) *ir.Value {
		part := l.partOf(x, x)
		part.apart = false
		return take(part)
	})
}

// putIn applies put, which sets elements to the rows of a tensor, to a tensor or to encoded ones.
func (l *list) putIn(v dataflow.Value, put func(l *list, x *ir.Value)) {
	if !numeric.IsEncoded(v) {
		put(l, dataflow.Tensors([]dataflow.Value{v})[0])
		return
	}
	if _, blank := l.rows.(dataflow.Blank); !blank {
		l.c.Unsupported("it adds sparse or ragged tensors to a list that has some already")
	}
	l.rows = mapTensors(v, func(x *ir.Value) *ir.Value {
		part := l.partOf(l.rows, x)
		put(part, x)
		return part.rows.(*ir.Value)
	})
}

// fromRows is fromTensor, for encoded tensors too.
func fromRows(c *dataflow.Context, dtype pb.DataType) *list {
	if !numeric.IsEncoded(c.Value(0)) {
		return fromTensor(c, dtype)
	}
	shape := c.Dims(firstTensor(c.Value(0)))
	if len(shape) == 0 {
		c.Invalid("a single sparse or ragged tensor has no rows to make a list of")
	}
	l := newList(c, dtype, "", shape[0])
	l.rows = mapTensors(c.Value(0), func(x *ir.Value) *ir.Value {
		return c.Lengths().Pad(x, 0, open.Size{}, open.Const(l.capacity).Minus(shape[0]), c.Scalar(x.DType, 0))
	})
	return l
}
