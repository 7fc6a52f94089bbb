package open

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

// This file goes between Sizes and the small integer tensors that hold them, such as the shapes that a model computes.

const (
	mostElements = 2 * array.MaxRank // as in the pads of a tensor of the greatest rank
	mostSpelled  = 80                // characters in an expression that is kept as it is
	// vast stands for all greater constants, such as the end of a slice that means "to the end". No arithmetic is done on it.
	vast = 1 << 48
)

// value emits s as an Int64 scalar.
func (t *Tracker) value(s Size) *ir.Value {
	number := func(n int64) *ir.Value { return t.b.Constant(array.ScalarBits(array.Int64, uint64(n))) }
	sum := number(s.constant)
	for i, term := range s.terms {
		product := t.atomValue(term.atoms[0])
		for _, a := range term.atoms[1:] {
			product = t.b.Apply(ir.Mul, product, t.atomValue(a))
		}
		if term.factor != 1 {
			product = t.b.Apply(ir.Mul, product, number(term.factor))
		}
		if i > 0 || s.constant != 0 {
			product = t.b.Apply(ir.Add, product, sum)
		}
		sum = product
	}
	return sum
}

func (t *Tracker) atomValue(a *atom) *ir.Value {
	switch a.kind {
	case givenSymbol, computedSymbol:
		e := element{of: t.given, index: a.id}
		if a.kind == computedSymbol {
			e = t.computed[a.id]
		}
		x := t.b.Convert(t.b.Row(t.b.Reshape(e.of, e.of.Len()), e.index), array.Int64)
		if a.kind == givenSymbol {
			t.elements[x] = []Size{a.size()}
		}
		return x
	case least:
		return t.b.Apply(ir.Min, t.value(a.x), t.value(a.y))
	case greatest:
		return t.b.Apply(ir.Max, t.value(a.x), t.value(a.y))
	}
	x, y := t.value(a.x), t.value(a.y)
	if a.y.interval().low < 1 {
		y = t.b.Apply(ir.Max, y, t.b.Scalar(array.Int64, 1))
	}
	truncated := t.b.Apply(ir.Div, x, y)
	if a.x.interval().low >= 0 {
		return truncated
	}
	above := t.b.Compare(ir.GT, t.b.Apply(ir.Mul, truncated, y), x)
	return t.b.Apply(ir.Sub, truncated, t.b.Convert(above, array.Int64))
}

// length emits s as the Int32 scalar that Extent takes.
func (t *Tracker) length(s Size) *ir.Value {
	if s.IsConst() {
		return t.b.Scalar(array.Int32, float64(s.constant))
	}
	if s.IsComputed() { // A check that fails may come too late to keep a negative length from the back end.
		s = function(greatest, s, Size{})
	}
	return t.b.Convert(t.value(s), array.Int32)
}

func (t *Tracker) lengths(shape []Size) []*ir.Value { return ir.Each(shape, t.length) }

// Scalar emits s as a number of any type.
func (t *Tracker) Scalar(dtype array.DType, s Size) *ir.Value {
	return t.Tensor(array.Of(dtype), []Size{s})
}

// Vector emits sizes, as a model's op for a shape does.
func (t *Tracker) Vector(dtype array.DType, sizes []Size) *ir.Value {
	return t.Tensor(array.Of(dtype, len(sizes)), sizes)
}

// Tensor emits sizes as the elements of a tensor.
func (t *Tracker) Tensor(of array.Type, sizes []Size) *ir.Value {
	defer t.Suspend()()
	if AllConst(sizes) {
		return t.b.Constant(arrayOf(of, sizes))
	}
	x := t.b.Convert(t.b.Stack(ir.Each(sizes, t.value)), of.DType)
	x = t.b.Op(ir.Reshape, ir.Shape(of.Shape), x)
	t.elements[x] = sizes
	return x
}

func arrayOf(of array.Type, constants []Size) *array.Array {
	a := array.New(of)
	for i, s := range constants {
		if of.DType.Is(array.Integer) {
			a.SetBits(i, uint64(s.constant))
		} else {
			a.SetFloat(i, float64(s.constant))
		}
	}
	return a
}

// Literal gives the elements of an array of integers or bools.
func Literal(a *array.Array) []Size {
	sizes := make([]Size, a.Len())
	for i := range sizes {
		if n := a.Int(i); n < 0 && a.DType == array.Uint64 {
			sizes[i].constant = vast
		} else {
			sizes[i].constant = min(max(n, -vast), vast)
		}
	}
	return sizes
}

// withinReach keeps arithmetic on a constant from overflowing.
func (s Size) withinReach() Size { return Size{min(max(s.constant, -vast), vast), s.terms} }

func isVast(s Size) bool { return max(s.constant, -s.constant) >= vast }

// Spelled returns the elements of x if it is made of lengths, and otherwise nil.
func (t *Tracker) Spelled(x *ir.Value) []Size { return t.elements[x] }

// Derived returns the elements of x if Sizes has worked them out from data, and otherwise nil.
func (t *Tracker) Derived(x *ir.Value) []Size { return t.derived[x] }

// Derive says what Sizes is to give for x.
func (t *Tracker) Derive(x *ir.Value, sizes []Size) { t.derived[x] = sizes }

// HasSizes reports whether Sizes takes x.
func (t *Tracker) HasSizes(x *ir.Value) bool {
	return x.Len() <= mostElements && (x.DType == array.Int32 || x.DType == array.Int64 || x.DType == array.Bool) && !t.IsOpen(x)
}

// Sizes gives the elements of a small static tensor of integers. Each one that comes from data
// by more than arithmetic becomes a computed symbol. So i and i+4 are known to be 4 apart.
func (t *Tracker) Sizes(x *ir.Value) []Size {
	if sizes := t.atHand(x); sizes != nil || x.Len() == 0 {
		return sizes
	}
	if t.derived[x] == nil && x.Op != nil {
		t.derived[x] = t.follow(x.Op, t.Sizes)
	}
	if t.derived[x] != nil {
		return t.derived[x]
	}
	if a := t.Elements(x, false); a != nil {
		return Literal(a)
	}
	r := unbounded
	if x.DType == array.Bool {
		r = interval{0, 1}
	}
	for i := range x.Len() {
		t.derived[x] = append(t.derived[x], t.newSymbol(element{of: x, index: i, interval: r}))
	}
	return t.derived[x]
}

// atHand is Sizes for constants and for what is made of lengths, and nil for anything else.
func (t *Tracker) atHand(x *ir.Value) []Size {
	if sizes := t.elements[x]; sizes != nil {
		return sizes
	}
	if a := t.Elements(x, true); a != nil {
		return Literal(a)
	}
	return nil
}

func (t *Tracker) newSymbol(e element) Size {
	t.computed = append(t.computed, e)
	return t.resolved(symbol(computedSymbol, len(t.computed)-1, e.interval))
}

// brief computes a long expression once, and gives a symbol for it. Lengths that are made of lengths would otherwise grow exponentially.
func (t *Tracker) brief(s Size) Size {
	if !s.IsComputed() || len(s.String()) <= mostSpelled {
		return s
	}
	defer t.Suspend()()
	return t.newSymbol(element{of: t.value(s), interval: s.interval(), abbreviates: s})
}

// Count makes a computed symbol of an integer scalar that is from 0 to most.
func (t *Tracker) Count(x *ir.Value, most int) Size {
	if t.elements[x] == nil {
		t.elements[x] = []Size{t.newSymbol(element{of: x, interval: interval{0, float64(most)}})}
	}
	return t.elements[x][0]
}

// holdsExactly reports whether a type of number has room for all digits of some sizes.
func holdsExactly(dtype array.DType, sizes []Size) bool {
	const exactInFloat32 = 1 << 24
	return sizes != nil && dtype.Is(array.Signed|array.Float) && dtype.Size() >= 4 && !slices.ContainsFunc(sizes, func(s Size) bool {
		r := s.interval()
		return max(-r.low, r.high) > exactInFloat32
	})
}

// Whole gives the one element of x, of any type, if it is made of lengths and is sure not to have been rounded.
func (t *Tracker) Whole(x *ir.Value) (_ Size, ok bool) {
	if sizes := t.elements[x]; len(sizes) == 1 && holdsExactly(x.DType, sizes) {
		return sizes[0], true
	}
	return Size{}, false
}

// noted follows an op on lengths. It returns a constant in place of a result that has turned out to be one.
func (t *Tracker) noted(x *ir.Value) *ir.Value {
	sizes := t.follow(x.Op, t.atHand)
	if source := x.Op.Args[0]; (x.Is(ir.Convert) || x.Is(ir.Reshape)) && holdsExactly(x.DType, t.elements[source]) && holdsExactly(source.DType, t.elements[source]) {
		sizes = t.elements[source] // Models pass lengths through floats, too.
	}
	switch {
	case sizes == nil:
	case AllConst(sizes) && !slices.ContainsFunc(sizes, isVast):
		return t.b.Constant(arrayOf(x.Type, sizes))
	default:
		t.elements[x] = sizes
	}
	return x
}
