package trace

import (
	"slices"
	"strings"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/open"
)

// This file says what Go code may know of a value with an open axis. Whatever gives a dimension as an int pins it.

// Bounds is v's Type, but with the bound for each open axis. It pins nothing, so no user may see those dimensions.
func (v *Value) Bounds() array.Type {
	v.requirePresent()
	return v.dense.Type
}

// Bounds lists the Bounds of values.
func Bounds(values []*Value) []array.Type { return ir.Each(values, (*Value).Bounds) }

// DType is v's element type.
func (v *Value) DType() array.DType { return v.Bounds().DType }

// Rank is v's number of axes.
func (v *Value) Rank() int { return v.Bounds().Rank() }

// IsOpen reports whether v has an open axis.
func (v *Value) IsOpen() bool { return v != nil && v.dims != nil }

// Dims is the true shape of v.
func (v *Value) Dims() []open.Size {
	if v.IsOpen() {
		return slices.Clone(v.dims)
	}
	return open.Consts(v.Bounds().Shape...)
}

// Dim is the length of an axis, which it pins for an op.
func (v *Value) Dim(op string, axis int) int {
	if v.IsOpen() {
		v.pin(op, needsFixed, v.dims[axis])
	}
	return v.Bounds().Shape[axis]
}

const needsFixed = "it needs a fixed length"

// Pin returns only if v has no open axis. Otherwise it ends the trace, and blames an op.
func (v *Value) Pin(op string) {
	if v.IsOpen() {
		v.pin(op, needsFixed, v.dims...)
	}
}

func pinAll(op string, values []*Value) {
	for _, v := range values {
		v.Pin(op)
	}
}

// pin is Tracker.Pin for some of the lengths of v, which is open.
func (v *Value) pin(op, reason string, sizes ...open.Size) {
	g := v.scope.graph
	if g.lengths == nil { // The trace is over.
		v.scope.requireOpen()
	}
	defer g.blaming(op)()
	g.lengths.Pin(reason, sizes...)
}

// TypeText spells v's type, with a ? for each open axis.
func (v *Value) TypeText() string {
	dims := ir.Each(v.Dims(), func(length open.Size) string {
		if length.IsConst() {
			return length.String()
		}
		return "?"
	})
	return v.DType().String() + "[" + strings.Join(dims, ",") + "]"
}

// SameLength reports whether axis i of x is as long as axis j of y. If both are open and it is, they stay open.
func SameLength(x *Value, i int, y *Value, j int) bool {
	p, q := x.Dims()[i], y.Dims()[j]
	if p.Same(q) {
		return true
	}
	if !p.IsConst() && !q.IsConst() && x.scope.graph == y.scope.graph && x.scope.graph.lengths != nil {
		if lengths := x.scope.graph.lengths; isTrue(lengths.Equal(p, q)) {
			lengths.Equate(p, q, "the lengths %v and %v differ")
			return true
		}
	}
	return x.Dim("", i) == y.Dim("", j)
}

func isTrue(holds, known bool) bool { return holds && known }

// SameType reports whether x and y have the same type, as SameLength does.
func SameType(x, y *Value) bool {
	if !x.IsOpen() && !y.IsOpen() {
		return x.Type().Equal(y.Type())
	}
	return x.DType() == y.DType() && x.Rank() == y.Rank() &&
		!slices.ContainsFunc(ir.Axes(x.Rank()), func(axis int) bool { return !SameLength(x, axis, y, axis) })
}

// trueType is a type whose dimensions may be open.
type trueType struct {
	dtype array.DType
	dims  []open.Size
}

func (v *Value) trueType() trueType { return trueType{v.DType(), v.Dims()} }

func (v *Value) rowType() trueType { return trueType{v.DType(), v.Dims()[1:]} }

func (t trueType) stacked(n open.Size) trueType {
	return trueType{t.dtype, slices.Concat([]open.Size{n}, t.dims)}
}

func (t trueType) bounds() array.Type { return array.Of(t.dtype, open.Bounds(t.dims)...) }

var trueIndex = trueType{dtype: array.Int32}

// openRegion is region for parameters that may be open.
func (g *Graph) openRegion(owner string, params []trueType, body Body) *ir.Region {
	return g.region(owner, ir.Each(params, trueType.bounds), func(p []*Value) []*Value {
		for i, t := range params {
			if !open.AllConst(t.dims) {
				g.lengths.Declare(p[i].node, t.dims)
				p[i].dims = t.dims
			}
		}
		return body(p)
	})
}

// admit lets an op take an open length. It pins one that is 0 or 1 in this call, as those decide what is empty
// and what broadcasts. Within an Outline it pins any, unless that is an OpenOutline.
func (g *Graph) admit(length open.Size) {
	switch {
	case length.IsConst():
	case g.outlining != "" && !g.lengths.Transformable:
		defer g.blaming(g.outlining)()
		g.lengths.Pin(needsFixed, length)
	case isTrue(g.lengths.Less(length, open.Const(2))):
		g.lengths.Pin("it leaves a length of 0 or 1", length)
	}
}

// fixed pins a length, and returns it.
func (g *Graph) fixed(op string, length open.Size) int {
	if !length.IsConst() {
		defer g.blaming(op)()
		g.lengths.Pin(needsFixed, length)
	}
	return length.Bound()
}

// fixIfOutlining pins lengths in an OpenOutline too, for an op whose derivative is not known to follow them.
func (g *Graph) fixIfOutlining(lengths ...open.Size) {
	if g.outlining == "" {
		return
	}
	for _, length := range lengths {
		g.fixed(g.outlining, length)
	}
}

// blaming names the op for any pin, until done is called. An empty name changes nothing.
func (g *Graph) blaming(op string) (done func()) {
	was := g.op
	if op != "" {
		g.op = op
	}
	return func() { g.op = was }
}
