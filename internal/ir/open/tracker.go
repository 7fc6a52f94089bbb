package open

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/ir"
)

// Tracker follows the lengths of the values that a Builder makes.
//
// Code that knows nothing of lengths may go on using the Builder, if it uses a value's dimensions only to
// give the same axes to other values, as in b.Full(x.Type, 0). Code that computes with a dimension must take it
// from [Tracker.Dim], and pass it to the Tracker's own ops. Those emit plain IR when nothing is open.
type Tracker struct {
	*Table
	Front
	// Transformable says that the function may yet be differentiated. All padding is then kept at zero,
	// and so is that of each cotangent, since a derivative sums over axes that the function did not.
	Transformable bool
	// Assumes lets the Tracker guess where the caller cannot cut the program, and check the guess when it runs.
	// A window at a computed offset is taken to fit, and an unbounded length to be at most Capacity.
	Assumes  bool
	Capacity int
	// Guess, unless nil, also lets the Tracker guess at the bound of a length. It is told a Bool scalar that is false if the guess was wrong.
	Guess func(right *ir.Value)
	// Compared counts the comparisons of open lengths that the program has made. Their results look like constants.
	Compared int

	b        *ir.Builder
	given    *ir.Value               // an Int32 vector of the given symbols
	computed []element               // where each computed symbol is
	shapes   map[*ir.Value][]Size    // of the values that have an open axis
	exact    map[*ir.Value]bool      // the fills and iotas that were given true shapes, and so have no loose axis
	elements map[*ir.Value][]Size    // of small integer tensors that come from lengths
	derived  map[*ir.Value][]Size    // of others, as far as they have been asked for
	rooms    map[*ir.Value]*ir.Value // see Within
	first    int                     // the ID of the first value of the step under way
}

// element is one element of an integer tensor.
type element struct {
	of    *ir.Value
	index int
	interval
	abbreviates Size // if brief has made it
}

// Front is what a Tracker needs of the code that traces.
type Front interface {
	// Cause names the op that is being traced.
	Cause(reason string) Cause
	// Elements returns those of x if they do not depend on data, and otherwise nil. With cheap set, it pins nothing and need not try hard.
	Elements(x *ir.Value, cheap bool) *array.Array
	// Check makes a call fail unless a Bool scalar is true. Tensors among args take the verb %v.
	Check(ok *ir.Value, format string, args ...any)
	// Demand ends the trace, to have computed Sizes turned into given ones or, if exact, into constants.
	Demand(sizes []Size, exact bool, reason string)
}

// Track returns a Tracker that sees all that b emits from now on.
func Track(b *ir.Builder, table *Table, front Front) *Tracker {
	t := &Tracker{
		Table: table, Front: front, b: b,
		shapes: map[*ir.Value][]Size{}, exact: map[*ir.Value]bool{}, rooms: map[*ir.Value]*ir.Value{},
		elements: map[*ir.Value][]Size{}, derived: map[*ir.Value][]Size{},
	}
	b.Interceptor = t
	return t
}

// noSymbols is never changed, since only a symbol leads to a decision.
var noSymbols = new(Table)

// Of returns b's Tracker, or else one for which nothing is open.
func Of(b *ir.Builder) *Tracker {
	if t, tracked := b.Interceptor.(*Tracker); tracked {
		return t
	}
	return &Tracker{Table: noSymbols, b: b}
}

// Suspend hides the Builder's ops from the Tracker, until the function that it returns is called.
func (t *Tracker) Suspend() (resume func()) {
	was := t.b.Interceptor
	t.b.Interceptor = nil
	return func() { t.b.Interceptor = was }
}

// Given is the parameter that TakeSymbols has added, or nil.
func (t *Tracker) Given() *ir.Value { return t.given }

// Dims is the true shape of x.
func (t *Tracker) Dims(x *ir.Value) []Size {
	if shape := t.shapes[x]; shape != nil {
		return slices.Clone(shape)
	}
	return Consts(x.Shape...)
}

// Dim is the length of one axis of x.
func (t *Tracker) Dim(x *ir.Value, axis int) Size {
	if shape := t.shapes[x]; shape != nil {
		return shape[axis]
	}
	return Const(x.Shape[axis])
}

// IsOpen reports whether x has an open axis.
func (t *Tracker) IsOpen(x *ir.Value) bool { return t.shapes[x] != nil }

// IsComputed reports whether x has a length that only the running program knows.
func (t *Tracker) IsComputed(x *ir.Value) bool {
	return slices.ContainsFunc(t.shapes[x], Size.IsComputed)
}

// AnyOpen reports whether any of xs has an open axis.
func (t *Tracker) AnyOpen(xs ...*ir.Value) bool {
	return len(t.shapes) > 0 && slices.ContainsFunc(xs, t.IsOpen)
}

// Declare gives a true shape to a value that has its bounds already, such as a region's parameter.
func (t *Tracker) Declare(x *ir.Value, shape []Size) {
	if !slices.Equal(x.Shape, Bounds(shape)) {
		fault.Raise(fault.ErrInternal, "internal error: %v does not have the bounds of %v", x.Type, shape)
	}
	if !AllConst(shape) {
		t.shapes[x] = shape
	}
}

// Carry implements ir.Interceptor.
func (t *Tracker) Carry(params, state []*ir.Value) {
	for i, x := range state {
		if t.IsOpen(x) {
			t.Declare(params[i], t.shapes[x])
		}
	}
}

// roomyBytes is the size from which a value with a computed length is worth a cut, after which its bound is tight.
const roomyBytes = 64 << 20

// result gives a new value a true shape, whose live elements it has in place, and the bounds of that shape.
func (t *Tracker) result(x *ir.Value, shape []Size) *ir.Value {
	if !slices.ContainsFunc(shape, Size.IsComputed) {
		if slices.ContainsFunc(shape, func(s Size) bool { return !s.IsBounded() }) {
			t.Pin("its result would be too long", shape...)
		}
	} else if slices.ContainsFunc(shape, func(s Size) bool { return !s.IsBounded() }) || x.Bytes() > roomyBytes && !t.Transformable && t.Guess == nil {
		t.Demand(computedAtoms(shape), false, "the bound on the size of its result is too large")
	}
	x = t.fit(x, Bounds(shape))
	if t.Transformable && x.DType.Is(array.Inexact) {
		x = t.masked(x, shape, ir.Axes(x.Rank()), t.b.Scalar(x.DType, 0))
	}
	t.Declare(x, shape)
	return x
}

// fit cuts or pads the ends of x's axes.
func (t *Tracker) fit(x *ir.Value, bounds []int) *ir.Value {
	if slices.Equal(x.Shape, bounds) {
		return x
	}
	common := slices.Clone(bounds)
	for axis, dim := range x.Shape {
		common[axis] = min(common[axis], dim)
	}
	return t.b.PadTo(t.b.Slice(x, make([]int, x.Rank()), common), bounds)
}

// Resize takes the first elements along each axis of x. Where the shape is longer than x, they are undefined.
func (t *Tracker) Resize(x *ir.Value, shape []Size) *ir.Value {
	if slices.EqualFunc(t.Dims(x), shape, Size.Same) {
		return x
	}
	if !t.IsOpen(x) && AllConst(shape) {
		return t.fit(x, Bounds(shape))
	}
	defer t.Suspend()()
	y := t.result(t.b.Op(ir.Reshape, ir.Shape(x.Shape), x), shape) // a value has one shape, so this must be another
	t.house(y, t.rooms[x])
	return y
}

// masked fills the padding of those of the axes that are open. Without a fill it tells the back end that nothing reads the padding.
func (t *Tracker) masked(x *ir.Value, shape []Size, axes []int, fill ...*ir.Value) *ir.Value {
	for _, axis := range axes {
		if !shape[axis].IsConst() {
			x = t.b.Op(ir.Extent, ir.Axis(axis), slices.Concat([]*ir.Value{x, t.length(shape[axis])}, fill)...)
		}
	}
	return x
}

// hinted tells the back end how much of an operand is live, where its user does not show that.
func (t *Tracker) hinted(x *ir.Value) *ir.Value {
	if t.Transformable {
		return x
	}
	return t.masked(x, t.Dims(x), ir.Axes(x.Rank()))
}

// Hinted is x for a use that ignores its padding, and that the Tracker does not see.
func (t *Tracker) Hinted(x *ir.Value) *ir.Value {
	defer t.Suspend()()
	return t.hinted(x)
}

// Filled is x as a static value of its bounds, with a scalar in its padding.
func (t *Tracker) Filled(x, fill *ir.Value) *ir.Value {
	defer t.Suspend()()
	return t.masked(x, t.Dims(x), ir.Axes(x.Rank()), fill)
}

// Pin returns only if all of sizes are constants. Otherwise it ends the trace, so that they are constants in the next.
func (t *Tracker) Pin(reason string, sizes ...Size) {
	if AllConst(sizes) {
		return
	}
	if atoms := computedAtoms(sizes); len(atoms) > 0 {
		t.Demand(atoms, true, reason)
	}
	t.pin(t.Cause(reason), sizes...)
	retrace()
}

// PinAxes is Pin for some axes of x.
func (t *Tracker) PinAxes(reason string, x *ir.Value, axes ...int) {
	if t.IsOpen(x) {
		t.Pin(reason, ir.Pick(t.shapes[x], axes)...)
	}
}

// PinShapes is Pin for all axes of xs.
func (t *Tracker) PinShapes(reason string, xs ...*ir.Value) {
	var sizes []Size
	for _, x := range xs {
		sizes = append(sizes, t.shapes[x]...)
	}
	t.Pin(reason, sizes...)
}

// Decide gives the value of a Size that has few, such as a remainder. It keeps given symbols open, and guards the answer.
func (t *Tracker) Decide(reason string, s Size) int {
	if s.IsComputed() {
		t.Pin(reason, s)
	}
	value := Size{constant: s.Eval(t.values, nil)}
	if !s.IsConst() {
		t.guard(Guard{Size: s.Minus(value), Zero: true})
	}
	return value.Bound()
}

// computedAtoms lists the atoms of sizes that depend on computed symbols.
func computedAtoms(sizes []Size) (atoms []Size) {
	for _, s := range sizes {
		s.mapped(func(a *atom) Size {
			if own := a.size(); own.IsComputed() && !slices.ContainsFunc(atoms, own.Same) {
				atoms = append(atoms, own)
			}
			return Size{}
		})
	}
	return atoms
}

// Earlier returns a function that lists the computed symbols that sizes are made of, and that exist already now.
// They outlast a region that is traced after this call.
func (t *Tracker) Earlier() func(sizes []Size) []Size {
	made := len(t.computed)
	var earlier func(sizes []Size) []Size
	earlier = func(sizes []Size) (symbols []Size) {
		for _, s := range sizes {
			s.has(func(a *atom) bool {
				if a.kind == computedSymbol && a.id < made {
					symbols = append(symbols, a.size())
				} else if a.kind == computedSymbol {
					symbols = append(symbols, earlier([]Size{t.computed[a.id].abbreviates})...)
				}
				return false
			})
		}
		return symbols
	}
	return earlier
}

// Length is s as the length of a new axis, which is 0 where s is negative. It ends the trace if s has no bound.
func (t *Tracker) Length(reason string, s Size) Size {
	s = t.Max(s, Size{})
	switch {
	case s.IsBounded():
		return s
	case !s.IsComputed():
		t.Pin(reason, s)
	}
	return t.Capped(reason, s, t.Capacity)
}

// Capped is a computed Size with a bound of at most room. If that takes a guess, and there is no way to check one, it ends the trace.
func (t *Tracker) Capped(reason string, s Size, room int) Size {
	switch most := Const(room); {
	case below(s, most.Add(1)):
	case t.Assumes:
		t.AtMost(s, most, "a length from data is %v, but a program that is not cut has room for %v")
	case t.Guess != nil:
		defer t.Suspend()()
		t.Guess(t.b.Compare(ir.LE, t.value(s), t.value(most)))
	default:
		t.Demand(computedAtoms([]Size{s}), false, reason)
	}
	return t.Min(s, Const(room))
}

// AtMost requires x ≤ y. The message has a %v for each.
func (t *Tracker) AtMost(x, y Size, message string) {
	switch greater, known := t.Less(y, x); {
	case !known:
		t.check(ir.LE, x, y, message)
	case greater:
		t.fail(x, y, message)
	}
}

// Equate requires x = y. The message has a %v for each.
func (t *Tracker) Equate(x, y Size, message string) {
	switch gap := x.Minus(y); {
	case gap.Is(0):
	case gap.IsComputed():
		t.check(ir.EQ, x, y, message)
	case gap.Eval(t.values, nil) != 0:
		t.fail(x, y, message)
	default:
		t.equate(gap, t.Cause("it needs the length to equal a fixed one"))
	}
}

// Conform is Equate for each axis of x and a shape of its rank. It returns x with the very Sizes of that shape.
func (t *Tracker) Conform(x *ir.Value, shape []Size, message string) *ir.Value {
	for axis, length := range shape {
		t.Equate(t.Dim(x, axis), length, message)
	}
	return t.Resize(x, shape)
}

func (t *Tracker) check(relation ir.Direction, x, y Size, message string) {
	defer t.Suspend()()
	p, q := t.value(x), t.value(y)
	t.Check(t.b.Compare(relation, p, q), message, p, q)
}

// fail refuses lengths that do not fit. Open ones are pinned first, so that the message has the caller's shapes in it.
func (t *Tracker) fail(x, y Size, message string) {
	t.Pin("its operands do not fit", x, y)
	fault.Raise(fault.ErrInvalid, message, x, y)
}
