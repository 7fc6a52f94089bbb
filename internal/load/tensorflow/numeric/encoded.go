package numeric

import (
	"slices"
	"strings"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/open"
	"github.com/weft/weft/internal/load/dataflow"
	"github.com/weft/weft/internal/load/tensorflow/node"
)

// To map over sparse or ragged tensors, or to stack them, TensorFlow encodes each as an element of a tensor of variants.
// Here such a tensor is a Tuple of the parts of its elements, which are padded with zeros to one size, and of their lengths.
// All of these start with the axes of the tensor of variants, so a list holds them as it does any Tuple.

// encoding is what all elements have in common. It is the Tag of the Tuple.
type encoding struct {
	sparse bool // An element is then three variants, along a last axis.
	full   bool // No part is padded.
	// These keep a sparse tensor's shape known across a loop.
	dims [array.MaxRank]extent
}

// extent is what is known of a length: nothing, a bound, or the length itself.
type extent struct {
	bounded, exact bool
	most           int
}

func extentOf(length open.Size) extent {
	if !length.IsConst() && !length.IsBounded() {
		return extent{}
	}
	return extent{true, length.IsConst(), length.Bound()}
}

// part is one of the tensors that make up each element. Its rows follow the axes of its Int32 length.
type part struct{ length, rows value }

// encoded is a tensor of variants. The parts of a sparse element are its indices, entries and shape,
// and those of a ragged one its splits and then its values.
type encoded struct {
	encoding
	parts []part
}

// IsEncoded reports whether v holds sparse or ragged tensors as variants.
func IsEncoded(v dataflow.Value) bool {
	tuple, _ := v.(dataflow.Tuple)
	_, ok := tuple.Tag.(encoding)
	return ok
}

func (s site) encodedIn(v dataflow.Value) (e encoded) {
	if !IsEncoded(v) {
		s.c.Unsupported("it takes only those variants that hold sparse or ragged tensors")
	}
	e.encoding = v.(dataflow.Tuple).Tag.(encoding)
	for pair := range slices.Chunk(dataflow.Tensors(v.(dataflow.Tuple).Items), 2) {
		axis := pair[0].Rank() // A loop or a branch leaves it open if the room differs by trip or by side.
		e.full = e.full && s.dim(pair[1], axis).IsConst()
		e.parts = append(e.parts, part{pair[0], s.withRoom(pair[1], axis, pair[1].Shape[axis])})
	}
	return e
}

func (e encoded) value() dataflow.Value {
	tuple := dataflow.Tuple{Tag: e.encoding}
	for _, p := range e.parts {
		tuple.Items = append(tuple.Items, p.length, p.rows)
	}
	return tuple
}

// each applies to all of e's tensors what concerns their first axes.
func (e encoded) each(f func(x value) value) encoded {
	return encoded{e.encoding, ir.Each(e.parts, func(p part) part { return part{f(p.length), f(p.rows)} })}
}

// batch is the shape in which e has its elements.
func (b calc) batch(e encoded) []open.Size { return b.dims(e.parts[0].length) }

// inLine gives e one axis.
func (b calc) inLine(e encoded) encoded {
	batch := b.batch(e)
	return e.each(func(x value) value {
		return b.Lengths().Reshape(x, slices.Replace(b.dims(x), 0, len(batch), open.Product(batch)))
	})
}

// encode makes one element of tensors.
func (b calc) encode(how encoding, tensors values) encoded {
	how.full = !b.AnyOpen(tensors...)
	return encoded{how, ir.Each(tensors, func(x value) part {
		require(x.Rank() > 0, "a part of a sparse or ragged tensor cannot be a scalar")
		b.Fix(x, ir.Axes(x.Rank())[1:]...)
		return part{b.Lengths().Scalar(array.Int32, b.dim(x, 0)), b.Lengths().Filled(x, b.Scalar(x.DType, 0))}
	})}
}

// runs makes a part of the rows of x from each of starts up to its end.
func (s site) runs(x, starts, ends value) part {
	const mostPadded = 1 << 22
	s.Fix(x, ir.Axes(x.Rank())[1:]...)
	lengths, room := s.Index32(s.Sub(ends, starts)), x.Shape[0]
	if starts.Len()*x.Len() > mostPadded && !s.Lengths().Assumes { // A cut costs less than room for all rows in each run.
		longest, powers := s.all(ir.Max, lengths), s.Do(ir.ShiftLeft, 1, s.iota(31))
		room = min(room, 1<<s.int(s.sum(s.Convert(s.Lt(powers, longest), array.Int32), 0)))
	}
	offsets := s.Iota(array.Of(starts.DType, room), 0)
	rows := s.TakeInRange(s.Lengths().Filled(x, s.Scalar(x.DType, 0)), 0, s.Add(s.ExpandDims(starts, 1), offsets))
	return part{lengths, s.Where(s.leadingLike(s.Lt(s.Index32(offsets), s.ExpandDims(lengths, 1)), rows), rows, s.Scalar(x.DType, 0))}
}

// endToEnd joins the rows of all elements of a part that has one axis. It also gives the element that each came from.
func (s site) endToEnd(p part, full bool) (rows, owners value) {
	shape := s.dims(p.rows)
	count := []open.Size{shape[0].Times(shape[1])}
	rows = s.Lengths().Reshape(p.rows, slices.Concat(count, shape[2:]))
	owners = s.Lengths().Reshape(s.Lengths().Iota(array.Int64, shape[:2], 0), count)
	if full {
		return rows, owners
	}
	live := s.c.Positions(s.Lt(s.Lengths().Iota(array.Int32, shape[:2], 1), s.ExpandDims(p.length, 1)))
	return s.TakeInRange(rows, 0, live), s.TakeInRange(owners, 0, live)
}

// decode undoes encode.
func (s site) decode(p part, full bool) value {
	if full {
		return p.rows
	}
	return s.Lengths().Slice(p.rows, 0, open.Size{}, s.longest(p.length, open.Const(p.rows.Shape[0])), 1)
}

// joined puts the elements of some tensors of variants in one line.
func (b calc) joined(all []encoded) encoded {
	all = ir.Each(all, b.inLine)
	sum := encoded{all[0].encoding, make([]part, len(all[0].parts))}
	for _, e := range all {
		require(e.sparse == sum.sparse && len(e.parts) == len(sum.parts), "the variants hold tensors of different kinds")
		sum.full = sum.full && e.full
		for axis, x := range e.dims {
			if y := sum.dims[axis]; x != y {
				sum.dims[axis] = extent{bounded: x.bounded && y.bounded, most: max(x.most, y.most)}
			}
		}
	}
	for i := range sum.parts {
		room := slices.Max(ir.Each(all, func(e encoded) int { return e.parts[i].rows.Shape[1] }))
		sum.parts[i].length = b.Concat(0, ir.Each(all, func(e encoded) value { return e.parts[i].length })...)
		sum.parts[i].rows = b.Concat(0, ir.Each(all, func(e encoded) value {
			rows := e.parts[i].rows
			sum.full = sum.full && rows.Shape[1] == room
			return b.withRoom(rows, 1, room)
		})...)
	}
	return sum
}

// StackEncoded stacks tensors of variants that have one shape, but whose elements may differ in theirs.
func StackEncoded(c *dataflow.Context, items []dataflow.Value) dataflow.Value {
	s := at(c)
	return s.moved(items, func(numbered values) values { return values{s.stack(0, numbered...)} })[0]
}

// AddEncoded sums two gradients of the same ragged tensors, which may be padded to different sizes.
func AddEncoded(c *dataflow.Context, first, second dataflow.Value) dataflow.Value {
	s := at(c)
	x, y := s.encodedIn(first), s.encodedIn(second)
	require(!x.sparse && !y.sparse && len(x.parts) == len(y.parts), "it cannot add containers of different kinds")
	for i, p := range x.parts {
		q, axis, combine := y.parts[i], p.length.Rank(), ir.Max // The splits are equal, or zeros.
		if i == len(x.parts)-1 {
			combine = ir.Add
		}
		require(q.length.Rank() == axis, "it cannot add tensors of variants of different ranks")
		room := max(p.rows.Shape[axis], q.rows.Shape[axis])
		x.full = x.full && y.full && p.rows.Shape[axis] == q.rows.Shape[axis]
		x.parts[i] = part{s.Max(p.length, q.length), s.Do(combine, s.withRoom(p.rows, axis, room), s.withRoom(q.rows, axis, room))}
	}
	return x.value()
}

func (b calc) withRoom(x value, axis, room int) value {
	if b.dim(x, axis).Is(room) {
		return x
	}
	return b.Lengths().Pad(x, axis, open.Size{}, open.Const(room).Minus(b.dim(x, axis)), b.Scalar(x.DType, 0))
}

// moved runs an op that only moves elements. The op gets their numbers in place of the variants, which are then fetched.
func (s site) moved(inputs []dataflow.Value, op func(in values) values) []dataflow.Value {
	in, all := s.numbered(inputs)
	pool := s.joined(all)
	return ir.Each(op(in), func(numbers value) dataflow.Value {
		if pool.sparse {
			if numbers.Rank() == 0 || !last(s.dims(numbers)).Is(sparseVariants) {
				s.c.Unsupported("it takes apart the three variants of a sparse tensor")
			}
			numbers = s.Item(numbers, numbers.Rank()-1, 0)
		}
		return pool.each(func(x value) value { return s.TakeInRange(x, 0, numbers) }).value()
	})
}

const sparseVariants = 3

// numbered replaces each tensor of variants with the numbers of its elements, counted through all of them.
func (s site) numbered(inputs []dataflow.Value) (in values, all []encoded) {
	var count open.Size
	for _, v := range inputs {
		if x, ok := v.(value); ok {
			in = append(in, x)
			continue
		}
		e := s.encodedIn(v)
		shape, lengths := s.batch(e), s.Lengths()
		numbers := lengths.Reshape(s.Add(lengths.Iota(array.Int32, []open.Size{open.Product(shape)}, 0), lengths.Scalar(array.Int32, count)), shape)
		if e.sparse {
			numbers = lengths.Broadcast(numbers, append(slices.Clip(shape), open.Const(sparseVariants)), ir.Axes(len(shape)))
		}
		in, all, count = append(in, numbers), append(all, e), count.Plus(open.Product(shape))
	}
	require(len(all) > 0, "needs a tensor of variants")
	return in, all
}

// OnEncoded gives the rule of an op for tensors of variants that hold sparse or ragged ones, or nil if it has none.
func OnEncoded(op string) node.Rule {
	measures := slices.Contains([]string{"Shape", "ShapeN", "Size", "Rank"}, op)
	if !measures && !slices.Contains(strings.Fields(moves), op) {
		return nil
	}
	return func(n *node.Node) dataflow.Lowering {
		lower := rules[op](n)
		return func(c *dataflow.Context) {
			s := at(c)
			if measures {
				in, _ := s.numbered(c.Values())
				c.Return(lower(s, in)...)
				return
			}
			c.ReturnValues(s.moved(c.Values(), func(in values) values { return lower(s, in) })...)
		}
	}
}

const moves = `Reshape ExpandDims Squeeze Transpose Tile BroadcastTo ReverseV2 Slice StridedSlice
	Gather GatherV2 GatherNd Pack Unpack Concat ConcatV2 Split SplitV`
