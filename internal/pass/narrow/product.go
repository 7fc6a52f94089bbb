package narrow

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

// product is a Dot, or a Conv with channels last.
type product struct {
	*narrower
	attr        ir.Attr
	result      array.Type
	left, right *ir.Value
}

type side int

const (
	leftSide side = iota
	rightSide
)

// narrow tries each of the package's cases in turn.
func (p product) narrow() *ir.Value {
	if x, y := p.quantised(p.left), p.quantised(p.right); x != nil && y != nil {
		if v := p.inIntegers(x, y); v != nil {
			return v
		}
		if v := p.inBlocks(x, y); v != nil {
			return v
		}
	}
	return p.decoding()
}

// swapped narrows a Dot whose weight is on the left.
func (p product) swapped(d ir.DotSpec) *ir.Value {
	axes, batch, left := ir.Axes(p.result.Rank()), len(d.LeftBatch), p.left.Rank()-len(d.LeftContract)
	order := slices.Concat(axes[:batch], axes[left:], axes[batch:left])
	p.attr = d.Swapped()
	p.left, p.right, p.result.Shape = p.right, p.left, ir.Pick(p.result.Shape, order)
	v := p.narrow()
	if v == nil {
		return nil
	}
	return p.Transpose(v, ir.Inverse(order)...)
}

// summed lists the axes of an operand that the sum runs along. Words are packed along the last of them.
func (p product) summed(s side) []int {
	d, isDot := p.attr.(ir.DotSpec)
	switch {
	case isDot && s == leftSide:
		return d.LeftContract
	case isDot:
		return d.RightContract
	case s == leftSide:
		return ir.Axes(p.left.Rank())[1:]
	}
	return ir.Axes(p.right.Rank() - 1)
}

func (p product) packedAxis(s side) int { return p.summed(s)[len(p.summed(s))-1] }

// length is that of the packed axis; in a Conv, of one group's part of it.
func (p product) length() int { return p.right.Shape[p.packedAxis(rightSide)] }

func (p product) terms() int { return array.Count(ir.Pick(p.right.Shape, p.summed(rightSide))) }

func (p product) groups() int {
	if c, isConv := p.attr.(ir.ConvSpec); isConv {
		return c.FeatureGroups
	}
	return 1
}

// isFixed reports whether v, which has an operand's shape, is constant along the sum.
func (p product) isFixed(v *ir.Value, s side) bool {
	runs := p.runsOf(v)
	return !slices.ContainsFunc(p.summed(s), func(axis int) bool { return runs[axis] < v.Shape[axis] })
}

// once drops the summed axes of a value that isFixed.
func (p product) once(v *ir.Value, s side) *ir.Value {
	for _, axis := range p.summed(s) {
		v = p.SliceAxis(v, axis, 0, 1)
	}
	return p.Reshape(v, ir.Pick(v.Shape, ir.OtherAxes(v.Rank(), p.summed(s)))...)
}

// spread broadcasts to the result a value that has the axes of an operand, but for the summed ones.
func (p product) spread(v *ir.Value, s side) *ir.Value {
	d, isDot := p.attr.(ir.DotSpec)
	if !isDot {
		return p.Broadcast(v, p.result.Shape, []int{int(s) * (p.result.Rank() - 1)})
	}
	leftFree, rightFree := d.FreeAxes(p.left.Rank(), p.right.Rank())
	own, places := slices.Concat(d.LeftBatch, leftFree), ir.Axes(p.result.Rank())
	if s == rightSide {
		own, places = slices.Concat(d.RightBatch, rightFree), slices.Delete(places, len(d.LeftBatch), len(own))
	}
	axes := ir.Each(slices.Sorted(slices.Values(own)), func(axis int) int { return places[slices.Index(own, axis)] })
	return p.Broadcast(v, p.result.Shape, axes)
}

// emit makes the product of operands that have an axis of words. term is given the words of an element of each.
func (p product) emit(x, y *ir.Value, term func(left, right []*ir.Value) *ir.Value) *ir.Value {
	kind := ir.WordConv
	if _, isDot := p.attr.(ir.DotSpec); isDot {
		kind = ir.WordDot
	}
	count := x.Shape[x.Rank()-1]
	region := p.Region(ir.WordsOf(x, y), func(words []*ir.Value) []*ir.Value {
		return []*ir.Value{term(words[:count:count], words[count:])}
	})
	return p.Emit(kind, p.attr, []*ir.Value{x, y}, region)[0]
}
