package open

import (
	"slices"

	"github.com/weft/weft/internal/base/arith"
	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

func init() { rules[ir.Reshape] = (*Tracker).reshape }

// group is a run of axes that a reshape turns into another run. Axes of length 1 are in no group.
type group struct{ from, to []int }

// groups divides two shapes of as many elements into the shortest groups.
func groups(from, to []Size) (found []group) {
	long := func(shape []Size) []int {
		return slices.DeleteFunc(ir.Axes(len(shape)), func(axis int) bool { return shape[axis].Is(1) })
	}
	left, right := long(from), long(to)
	for len(left)+len(right) > 0 {
		i, j := shortestGroup(ir.Pick(from, left), ir.Pick(to, right))
		found, left, right = append(found, group{left[:i], right[:j]}), left[i:], right[j:]
	}
	return found
}

func shortestGroup(from, to []Size) (i, j int) {
	for i := range from {
		product := Product(from[:i+1])
		for j := range to {
			if product.Same(Product(to[:j+1])) {
				return i + 1, j + 1
			}
		}
	}
	return len(from), len(to)
}

// reshape works out the true shape that a Reshape to bounds means. An open axis may be kept, or be joined with others.
// If it is split, the bounds do not tell which part is the open one.
func (t *Tracker) reshape(op *ir.Op) []*ir.Value {
	x, shape := op.Args[0], Consts(op.Attr.(ir.Shape)...)
	from := t.Dims(x)
	if array.Count(op.Attr.(ir.Shape)) != x.Len() {
		t.pinOperands(op)
	}
	for _, g := range groups(Consts(x.Shape...), shape) {
		joined := ir.Pick(from, g.from)
		if x.Len() == 0 && (len(g.from) != 1 || len(g.to) != 1 || !shape[g.to[0]].Is(x.Shape[g.from[0]])) {
			t.pinOperands(op) // The products of empty shapes do not tell which axes belong together.
		}
		if AllConst(joined) {
			continue
		}
		if len(g.to) > 1 {
			t.Pin("it splits that axis", joined...)
		}
		shape[g.to[0]] = Product(joined)
	}
	return []*ir.Value{t.reshaped(x, shape)}
}

// Reshape gives the elements of x another true shape.
func (t *Tracker) Reshape(x *ir.Value, shape []Size) *ir.Value {
	if !t.IsOpen(x) && AllConst(shape) {
		return t.b.Reshape(x, Bounds(shape)...)
	}
	if slices.EqualFunc(t.Dims(x), shape, Size.Same) {
		return x
	}
	t.Equate(Product(t.Dims(x)), Product(shape), "%v elements do not fill a shape of %v")
	defer t.Suspend()()
	return t.reshaped(x, shape)
}

// reshaped moves nothing if only the first axis of each group is open. Otherwise padding lies among the elements, and they are copied.
func (t *Tracker) reshaped(x *ir.Value, shape []Size) *ir.Value {
	from := t.Dims(x)
	before, after := slices.Clone(x.Shape), Bounds(shape)
	for _, g := range groups(from, shape) {
		if len(g.from) == 0 || len(g.to) == 0 || x.Len() == 0 || array.Count(after) == 0 ||
			!AllConst(ir.Pick(from, g.from[1:])) || !AllConst(ir.Pick(shape, g.to[1:])) {
			return t.Repad(t.Unpad(x), shape)
		}
		inner := array.Count(ir.Pick(before, g.from[1:]))
		before[g.from[0]] = arith.CeilDiv(array.Count(ir.Pick(after, g.to)), inner)
		if array.Count(ir.Pick(before, g.from)) != array.Count(ir.Pick(after, g.to)) {
			return t.Repad(t.Unpad(x), shape)
		}
	}
	return t.result(t.b.Op(ir.Reshape, ir.Shape(after), t.fit(x, before)), shape)
}

// Unpad gives a static vector that starts with the elements of x, as a caller keeps them.
func (t *Tracker) Unpad(x *ir.Value) *ir.Value {
	defer t.Suspend()()
	return t.b.Op(ir.Unpad, nil, slices.Concat([]*ir.Value{x}, t.lengths(t.Dims(x)))...)
}

// Repad undoes Unpad.
func (t *Tracker) Repad(dense *ir.Value, shape []Size) *ir.Value {
	defer t.Suspend()()
	if of := array.Of(dense.DType, Bounds(shape)...); of.Len() == 0 || dense.Len() == 0 {
		return t.result(t.b.Full(of, 0), shape)
	}
	return t.result(t.b.Op(ir.Repad, ir.Shape(Bounds(shape)), slices.Concat([]*ir.Value{dense}, t.lengths(shape))...), shape)
}

// Infer replaces a -1 in a shape with what the other dimensions leave of the elements of x.
func (t *Tracker) Infer(x *ir.Value, shape []Size) []Size {
	at := slices.IndexFunc(shape, func(s Size) bool { return s.Is(-1) })
	if at < 0 {
		return shape
	}
	from, others := t.Dims(x), slices.Delete(slices.Clone(shape), at, at+1)
	others = slices.DeleteFunc(others, func(s Size) bool {
		i := slices.IndexFunc(from, s.Same)
		if i >= 0 {
			from = slices.Delete(from, i, i+1)
		}
		return i >= 0
	})
	return ir.With(shape, at, t.Div(Product(from), Product(others)))
}
