// Package live makes the work of a padded program follow its run-time lengths.
//
// Such a program computes at the bounds, and says only here and there which elements count: in its Unpads and its Extents.
// A backward analysis, dead-code elimination for elements, finds the prefix of each axis of each value that anything needs.
// An Extent is then removed if nothing needs what lies past its length. That is so for the one on the operand of a sum,
// once the sum stops at that length, and for the one on the operand of a Pad, once the Pad writes the fill itself.
package live

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

// Length is an Int32 scalar that is not negative plus a constant, or 0 if that is less. Without the scalar it stands for a whole axis.
type Length struct {
	Of     *ir.Value
	Offset int
}

// Limits says where the loops of an op end. Each list is nil, or has an entry for each axis.
type Limits struct {
	// Results has the prefix of each axis of the results that is needed. The rest may hold anything.
	Results []Length
	// Terms has the number of terms that count, along each axis that a Reduce reduces, in ascending order,
	// or that a Dot contracts. The other terms hold garbage, and must be left out.
	Terms []Length
	// Piece has the lengths of a DynamicUpdateSlice's update or of a Pad's operand. Past them a Pad must write its fill.
	Piece []Length
	// Margin has, for each length of a Pad's Piece, the number of elements after it that need the fill.
	Margin []Length
	// State is like Results, for each value that a While carries.
	State [][]Length
}

// Scalars lists the values that l is made of.
func (l Limits) Scalars() (scalars []*ir.Value) {
	for _, length := range slices.Concat(l.Results, l.Terms, l.Piece, l.Margin, slices.Concat(l.State...)) {
		if length.Of != nil {
			scalars = append(scalars, length.Of)
		}
	}
	return scalars
}

// Trim returns a function that computes what f does if its ops keep to their limits. Each length is computed before the op that it limits.
// A function without open lengths is returned as it is.
func Trim(f *ir.Func) (*ir.Func, map[*ir.Op]Limits) {
	if !f.HasOpenLengths() {
		return f, nil
	}
	f = ir.Rewrite(f, nil) // a copy, whose ops can be moved
	reorder(f)
	t := &trimmer{analysis: analyse(f), users: f.Users(), limits: map[*ir.Op]Limits{}}
	return ir.Rewrite(f, t.rule), t.limits
}

type trimmer struct {
	*analysis
	*ir.Rewriter
	users   [][]*ir.Op
	limits  map[*ir.Op]Limits
	emitted []emitted // in the regions that are open
}

// emitted is a prefix that has been computed.
type emitted struct {
	prefix
	value *ir.Value
}

func (t *trimmer) rule(r *ir.Rewriter, op *ir.Op, args []*ir.Value) []*ir.Value {
	t.Rewriter = r
	found, analysed := t.ops[op]
	switch {
	case op.Kind == ir.While:
		state := ir.Each(op.Regions[1].Params, func(v *ir.Value) []Length { return t.emitAll(t.needs[v.ID]) })
		return t.limited(t.copyRegions(op, args), Limits{State: state})
	case !analysed:
		return t.copyRegions(op, args)
	case op.Kind == ir.Extent && t.isMoot(op):
		return args[:1]
	case t.movesNothing(op):
		return []*ir.Value{r.Op(ir.Reshape, ir.Shape(op.Results[0].Shape), args[0])}
	}
	l := Limits{Results: t.emitAll(found.results), Terms: t.emitAll(found.terms), Piece: t.emitAll(found.piece)}
	if op.Kind == ir.Pad && l.Piece != nil {
		t.addMargins(op, &l)
	}
	return t.limited(r.Copy(op, args), l)
}

// limited gives limits to the op that has those results.
func (t *trimmer) limited(results []*ir.Value, l Limits) []*ir.Value {
	if len(l.Scalars()) > 0 {
		t.limits[results[0].Op] = l
	}
	return results
}

// copyRegions copies an op, and forgets the lengths that each of its regions has computed.
func (t *trimmer) copyRegions(op *ir.Op, args []*ir.Value) []*ir.Value {
	outer := len(t.emitted)
	regions := ir.Each(op.Regions, func(old *ir.Region) *ir.Region {
		region := t.CopyRegion(old)
		t.emitted = t.emitted[:outer]
		return region
	})
	return t.Emit(op.Kind, op.Attr, args, regions...)
}

// isMoot reports whether an Extent has nothing more to say.
func (t *trimmer) isMoot(op *ir.Op) bool {
	v := op.Results[0]
	needed := t.needs[v.ID][op.Axis()]
	if len(op.Args) == 3 {
		return needed.isWithin(op.Args[1])
	}
	// One without a fill stops the lanes of a map, and the lowering hands it on to what is computed from it.
	if slices.ContainsFunc(t.users[v.ID], func(user *ir.Op) bool { return user != nil && user.Kind == ir.ParallelFor }) {
		return false
	}
	return needed != nil || slices.ContainsFunc(t.users[v.ID], func(user *ir.Op) bool {
		return user == nil || user.Kind == ir.While || slices.Contains([]ir.Kind{ir.DynamicSlice, ir.DynamicUpdateSlice, ir.Gather}, user.Kind) && user.Args[0] == v
	})
}

// movesNothing reports whether op is an Unpad or a Repad with no padding among the live elements, and a vector that is not the caller's.
func (t *trimmer) movesNothing(op *ir.Op) bool {
	padded, vector := op.Results[0], op.Results[0]
	switch {
	case op.Kind == ir.Unpad && !slices.Contains(t.users[vector.ID], nil):
		padded = op.Args[0]
	case op.Kind == ir.Repad && op.Args[0].Is(ir.Unpad):
		vector = op.Args[0]
	default:
		return false
	}
	first := slices.IndexFunc(padded.Shape, func(dim int) bool { return dim > 1 })
	for axis, length := range op.Args[1:] {
		if literal := length.Literal(); axis > first && (literal == nil || literal.Int(0) != int64(padded.Shape[axis])) {
			return false
		}
	}
	return padded.Len() == vector.Len()
}

func (t *trimmer) integer(x int) *ir.Value { return t.Scalar(array.Int32, float64(x)) }

func (t *trimmer) emitAll(prefixes []prefix) []Length {
	if !slices.ContainsFunc(prefixes, func(p prefix) bool { return p != nil }) {
		return nil
	}
	return ir.Each(prefixes, t.emit)
}

// emit computes the length of a prefix.
func (t *trimmer) emit(p prefix) Length {
	switch {
	case p == nil:
		return Length{}
	case len(p) == 1 && p[0].scale == 1 && p[0].divisor == 1:
		return Length{t.Lookup(p[0].of), p[0].offset}
	}
	if i := slices.IndexFunc(t.emitted, func(e emitted) bool { return slices.Equal(e.prefix, p) }); i >= 0 {
		return Length{Of: t.emitted[i].value}
	}
	most := t.integer(0)
	for _, l := range p {
		scaled := t.Apply(ir.Add, t.Apply(ir.Mul, t.Lookup(l.of), t.integer(l.scale)), t.integer(l.offset))
		if l.divisor > 1 {
			scaled = t.Apply(ir.Div, scaled, t.integer(l.divisor))
		}
		most = t.Apply(ir.Max, most, scaled)
	}
	t.emitted = append(t.emitted, emitted{p, most})
	return Length{Of: most}
}

// value computes a length.
func (t *trimmer) value(l Length) *ir.Value {
	if l.Offset == 0 {
		return l.Of
	}
	return t.Apply(ir.Max, t.Apply(ir.Add, l.Of, t.integer(l.Offset)), t.integer(0))
}

// addMargins computes the Margin of a Pad's other limits, and leaves no offset in its Piece.
func (t *trimmer) addMargins(pad *ir.Op, l *Limits) {
	l.Margin = make([]Length, len(l.Piece))
	for axis, length := range l.Piece {
		if length.Of == nil {
			continue
		}
		end := t.integer(pad.Results[0].Shape[axis])
		if l.Results != nil && l.Results[axis].Of != nil {
			end = t.Apply(ir.Min, end, t.value(l.Results[axis]))
		}
		l.Piece[axis] = Length{Of: t.value(length)}
		own := t.Apply(ir.Min, l.Piece[axis].Of, t.integer(pad.Args[0].Shape[axis]))
		start := t.Apply(ir.Add, own, t.integer(pad.Attr.(ir.PadSpec).Low[axis]))
		l.Margin[axis].Of = t.Apply(ir.Max, t.Apply(ir.Sub, end, start), t.integer(0))
	}
}
