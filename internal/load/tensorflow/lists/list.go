// Package lists lowers TensorFlow's containers: TensorLists, TensorArrays, stacks and optionals.
//
// A list is a run-time length and a buffer with a row for each element, so that a loop that fills
// or empties one keeps its types. A list that outgrows its buffer gets one twice as large, at the
// price of a cut. Only one whose elements differ in shape holds them apart.
//
// The number of rows is never open: a list of an open length has room for its bound. The axes of an element may be open.
package lists

import (
	"math/bits"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/open"
	"github.com/weft/weft/internal/load/dataflow"
	"github.com/weft/weft/internal/load/tensorflow/pb"
)

const (
	leastCapacity = 16
	// mostReserved is the largest limit on a list's length that is allocated before it is needed.
	mostReserved = 1 << 14
	// mostApart bounds the length of a list whose elements are held apart.
	mostApart = 1 << 16
)

// kind is what is fixed about a list. It is the Tag of its Tuple.
type kind struct {
	dtype    pb.DataType
	declared partialShape
	capacity int  // of the buffer that the first element brings about
	pushed   bool // it began empty, and has only been pushed on and popped
	limit    int  // on the length of such a list, unless it is negative
	guessed  bool // the limit is not the model's own
	apart    bool
	nested   bool // each element is a list, which is held as the tensor of its items
}

// list is a list that a node is working on. Rows past the length are zeros, as are those never set.
type list struct {
	kind
	c      *dataflow.Context
	length *ir.Value        // an Int32 scalar
	rows   dataflow.Value   // see rows.go
	items  []dataflow.Value // in place of both, if apart
	wanted int              // rows, for a buffer that this node makes
}

func newList(c *dataflow.Context, dtype pb.DataType, declared partialShape, length open.Size) *list {
	if !length.IsConst() {
		c.Lengths().AtMost(open.Size{}, length, "a list cannot have fewer than %v elements, and this has %v")
		length = c.Length(length)
	}
	if length.Bound() < 0 || length.Bound() > 1<<31-1 {
		c.Invalid("a list cannot have %v elements", length)
	}
	k := kind{dtype: dtype.Base(), declared: declared, capacity: length.Bound()}
	return &list{kind: k, c: c, length: c.Lengths().Scalar(array.Int32, length), rows: dataflow.Blank{}}
}

// newStack makes a list to push at most limit elements on, or any number if that is negative.
func newStack(c *dataflow.Context, dtype pb.DataType, declared partialShape, limit int) *list {
	l := newList(c, dtype, declared, open.Size{})
	l.pushed = true
	if limit < 0 && c.StackDepth() > 0 {
		l.guessed, l.capacity, l.limit = true, c.StackDepth(), c.StackDepth()
		return l
	}
	if limit > 0 {
		l.capacity = min(limit, mostReserved)
	}
	l.limit = limit
	return l
}

func isList(v dataflow.Value) bool {
	tuple, _ := v.(dataflow.Tuple)
	_, ok := tuple.Tag.(kind)
	return ok
}

func listIn(c *dataflow.Context, v dataflow.Value) *list {
	if !isList(v) {
		c.Unsupported("it needs one list, not a tensor or a batch of lists")
	}
	tuple := v.(dataflow.Tuple)
	l := &list{kind: tuple.Tag.(kind), c: c}
	if l.apart {
		l.items, l.length = slices.Clone(tuple.Items), c.Integer(array.Int32, int64(len(tuple.Items)))
	} else {
		l.length, l.rows = tuple.Items[0].(*ir.Value), tuple.Items[1]
	}
	return l
}

func (l *list) value() dataflow.Value {
	if l.apart {
		return dataflow.Tuple{Tag: l.kind, Items: l.items}
	}
	return dataflow.Tuple{Tag: l.kind, Items: []dataflow.Value{l.length, l.rows}}
}

func (l *list) number(n int) *ir.Value { return l.c.Integer(array.Int32, int64(n)) }

// indices converts what indexes the list, and fails unless it is in range.
func (l *list) indices(x *ir.Value) *ir.Value {
	c := l.c
	x = c.Index32(x)
	inside := c.And(c.Ge(x, l.number(0)), c.Lt(x, l.length))
	c.Check(inside, "index %v is out of range for a list of %v elements", x, l.length)
	return x
}

// position is a checked index that is needed now.
func (l *list) position(i int) int {
	if i < 0 || i >= len(l.items) {
		l.c.Invalid("index %d is out of range for a list of %d elements", i, len(l.items))
	}
	return i
}

// room is the number of rows that the buffer has, or will have.
func (l *list) room() int {
	if x := firstTensor(l.rows); x != nil {
		return x.Shape[0]
	}
	if l.pushed && l.limit >= 0 && l.limit <= l.capacity {
		return l.capacity
	}
	if length := l.c.Lengths().Spelled(l.length); length != nil && length[0].Bound() <= l.capacity {
		return max(l.capacity, l.wanted)
	}
	return max(l.capacity, l.wanted, l.c.Int(l.length))
}

// accommodate makes room for n elements.
func (l *list) accommodate(n *ir.Value) {
	c := l.c
	if c.Bool(c.Le(n, l.number(l.room()))) {
		return
	}
	l.wanted = max(1<<bits.Len(uint(c.Int(n)-1)), leastCapacity)
	l.rows = mapTensors(l.rows, func(x *ir.Value) *ir.Value { return padRows(c, x, l.wanted) })
}

// get gives an element, which is Blank if the list has never held one.
func (l *list) get(index *ir.Value) dataflow.Value {
	if l.apart {
		return l.items[l.position(l.c.Int(index))]
	}
	item := rowOf(l.c, l.rows, l.indices(index))
	if l.nested {
		return listOf(l.c, l.dtype, "", item.(*ir.Value)).value()
	}
	return item
}

func (l *list) set(index *ir.Value, item dataflow.Value) {
	l.admit(item)
	if l.apart {
		l.items[l.position(l.c.Int(index))] = item
	} else {
		l.rows = withRow(l.c, l.rows, l.room(), l.indices(index), item)
	}
}

// admit checks an element, and changes the list to a form that can hold it.
func (l *list) admit(item dataflow.Value) {
	if x, ok := item.(*ir.Value); ok && len(l.declared.dims()) == x.Rank() {
		l.c.Fix(x, slices.DeleteFunc(ir.Axes(x.Rank()), func(axis int) bool { return l.declared.dims()[axis] < 0 })...)
	}
	if x, ok := item.(*ir.Value); ok && (!l.dtype.Supported() || x.DType != l.dtype.DType() || !l.declared.fits(x.Shape)) {
		l.c.Invalid("the list holds %s%s, not %v", l.dtype.Name(), l.declared, x.Type)
	}
	l.spell()
	if !l.apart && !holds(l.c, l.rows, item) {
		l.separate()
	}
}

// spell gives a buffer to a list that has held one constant so far.
func (l *list) spell() {
	l.pushed = false
	if isRepeated(l.rows) {
		x := rowOf(l.c, l.rows, nil).(*ir.Value)
		l.rows = l.c.BroadcastTo(x, slices.Concat([]int{l.room()}, x.Shape))
		l.clearFrom(l.length)
	}
}

func (l *list) clearFrom(n *ir.Value) {
	c := l.c
	l.rows = mapTensors(l.rows, func(x *ir.Value) *ir.Value {
		return c.Apply(ir.Select, c.Lt(c.Lengths().Iota(array.Int32, c.Dims(x), 0), n), x, c.FullLike(x, 0))
	})
}

// separate makes the list hold its elements apart.
func (l *list) separate() {
	if l.apart {
		return
	}
	l.items = make([]dataflow.Value, l.countApart(l.length))
	for i := range l.items {
		l.items[i] = rowOf(l.c, l.rows, l.number(i))
	}
	l.apart, l.rows = true, nil
}

func (l *list) countApart(length *ir.Value) int {
	n := l.c.Int(length)
	if n < 0 || n > mostApart {
		l.c.Unsupported("a list whose elements differ in shape may have %d of them, not %d", mostApart, n)
	}
	return n
}

// extend makes the list at least n long.
func (l *list) extend(n *ir.Value) {
	l.spell()
	length := l.c.Apply(ir.Max, l.length, n)
	if !l.apart {
		l.accommodate(length)
		l.length = length
		return
	}
	l.length = length
	for missing := l.countApart(length) - len(l.items); missing > 0; missing-- {
		l.items = append(l.items, dataflow.Blank{})
	}
}

func (l *list) resize(n *ir.Value) {
	l.c.Check(l.c.Ge(n, l.number(0)), "a list cannot have %v elements", n)
	l.extend(n)
	if l.apart {
		l.items = l.items[:l.countApart(n)]
	} else {
		l.clearFrom(n)
	}
	l.length = n
}

// push appends an element. If it is fixed, it is worth trying whether all are the same constant.
func (l *list) push(item dataflow.Value, fixed bool) {
	c, at, pushed := l.c, l.length, l.pushed
	if l.limit >= 0 && pushed {
		message := "the list is full, with %v elements"
		if l.guessed {
			message = "a program that is not cut has room for %v elements in a list with no limit, such as the gradient of a loop without maximum_iterations keeps"
		}
		c.Check(c.Lt(at, l.number(min(l.limit, 1<<31-1))), message, at)
	}
	longer := c.Add(at, 1)
	if x, ok := item.(*ir.Value); ok && fixed && pushed && !l.apart {
		if same, ok := repeatedOf(c, x); ok && (l.rows == dataflow.Value(dataflow.Blank{}) || isRepeated(l.rows) && l.rows.(dataflow.Tuple).Tag == same.Tag) {
			l.rows, l.length = same, longer
			return
		}
	}
	l.admit(item)
	l.pushed = pushed
	if l.apart {
		l.items = append(l.items, item)
		return
	}
	if !pushed || l.limit < 0 || l.limit > l.capacity {
		l.accommodate(longer)
	}
	l.rows, l.length = withRow(c, l.rows, l.room(), at, item), longer
}

func (l *list) pop() dataflow.Value {
	c := l.c
	last := c.Sub(l.length, 1)
	if l.apart {
		item := l.get(last)
		l.items = l.items[:len(l.items)-1]
		return item
	}
	c.Check(c.Ge(last, l.number(0)), "the list is empty")
	item := rowOf(c, l.rows, last)
	l.length = last
	if firstTensor(l.rows) != nil {
		l.rows = withRow(c, l.rows, l.room(), last, dataflow.Blank{})
	}
	return item
}

// element makes zeros of a Blank element. hint is the shape that the node itself states.
func (l *list) element(item dataflow.Value, hint func() partialShape) dataflow.Value {
	if _, blank := item.(dataflow.Blank); !blank || !l.dtype.Supported() {
		return item
	}
	shape, known := l.declared.with(hint()).full()
	for _, other := range l.items {
		if x, ok := other.(*ir.Value); ok && !known {
			return l.c.FullLike(x, 0)
		}
	}
	if !known {
		l.c.Invalid("it reads an element that was never set, and whose shape is not known")
	}
	return l.c.Full(array.Of(l.dtype.DType(), shape...), 0)
}

// buffer gives a tensor whose first rows are the elements, which must have one shape.
func (l *list) buffer(hint func() partialShape) *ir.Value {
	l.spell()
	if l.apart && len(l.items) > 0 {
		return l.c.Join(0, l.elements(hint), true)
	}
	if x, ok := l.rows.(*ir.Value); ok {
		return x
	}
	zero := dataflow.Tensors([]dataflow.Value{l.element(dataflow.Blank{}, hint)})[0]
	return zeroRows(l.c, l.room(), zero)
}

func (l *list) elements(hint func() partialShape) []*ir.Value {
	items := make([]dataflow.Value, len(l.items))
	for i, item := range l.items {
		items[i] = l.element(item, hint)
	}
	return dataflow.Tensors(items)
}
