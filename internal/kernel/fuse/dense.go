package fuse

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/kernel/live"
)

// Dense says that a stored value has no memory of its own. Its live elements lie densely in a vector, and the others nowhere.
// So a large input is read where the caller has it, and a cache that is updated and returned is built where the caller wants it.
type Dense struct {
	Vector  *ir.Value
	Lengths []*ir.Value // for each axis; nil if it is whole
}

// leastDenseRow is the fewest elements after the last open axis of a Dense value. Each such row costs some arithmetic on lengths.
const leastDenseRow = 32

// denseOf gives the form that an Unpad or a Repad copies a padded value to or from, if that is worth using in its place.
func denseOf(op *ir.Op, padded, vector *ir.Value) (d Dense, ok bool) {
	d, row := Dense{vector, slices.Clone(op.Args[1:])}, padded.Len()
	for axis, length := range d.Lengths {
		literal := length.Literal()
		switch {
		case literal == nil:
			row = array.Count(padded.Shape[axis+1:])
		case literal.Int(0) == int64(padded.Shape[axis]):
			d.Lengths[axis] = nil
		default:
			return d, false
		}
	}
	return d, row >= leastDenseRow && padded.Len() > 0 && vector.Len() >= padded.Len()
}

// placeDense finds the values that are Dense, once it is known which are stored.
func (p *Placement) placeDense() {
	users := p.Func.Users()
	for i, op := range p.Func.Body.Ops {
		switch op.Kind {
		case ir.Repad:
			v := op.Results[0]
			if d, ok := denseOf(op, v, op.Args[0]); ok && p.Uses(d.Vector) == 1 && !p.demands[v.ID].repeated && p.areReadByElement(v, users) {
				p.Dense[v] = d
			}
		case ir.Unpad:
			if slices.Equal(users[op.Results[0].ID], []*ir.Op{nil}) && !p.hasSiblings(op.Args[0]) && p.areReadByElement(op.Args[0], users) && p.tilesKeepToLimits(op.Args[0], users) {
				p.buildInResult(op, p.Func.Body.Ops[:i])
			}
		}
	}
}

// areReadByElement reports whether v's elements are asked for one by one, and its memory is never taken as a whole.
func (p *Placement) areReadByElement(v *ir.Value, users [][]*ir.Op) bool {
	return !slices.ContainsFunc(users[v.ID], func(user *ir.Op) bool {
		switch {
		case user == nil || user.Kind.Has(ir.Control|ir.Effectful) || user.Kind == ir.Words || user.Kind == ir.Repad:
			return true
		case IsCopy(user):
			return p.Stored(user.Results[0]) || slices.ContainsFunc(users[user.Results[0].ID], func(next *ir.Op) bool { return next != nil && next.Kind == ir.Words })
		default:
			return slices.Contains(Targets(user), v)
		}
	})
}

// tilesKeepToLimits reports whether each product that reads v in tiles runs one loop along each of its open axes.
// Otherwise the product would have to test each index, and could not be tiled.
func (p *Placement) tilesKeepToLimits(v *ir.Value, users [][]*ir.Op) bool {
	return !slices.ContainsFunc(users[v.ID], func(user *ir.Op) bool {
		y, limits := user.Results[0], p.Limits[user].Results
		if p.Stored(y) || !p.demands[y.ID].tiled {
			return IsProduct(user) && user.Kind != ir.Dot
		}
		keeps := IsPointwise(user) || user.Kind == ir.Broadcast || user.Kind == ir.Transpose
		switch user.Kind {
		case ir.Slice:
			keeps = array.Count(user.Attr.(ir.SliceSpec).Stride) == 1
		case ir.Reshape:
			keeps = limits != nil && !slices.ContainsFunc(ir.Runs(v.Shape, y.Shape), func(run ir.Run) bool {
				return len(run.From)+len(run.To) > 2 && limits[run.To[0]].Of != nil
			})
		}
		return !keeps || !p.tilesKeepToLimits(y, users)
	})
}

// buildInResult makes an Unpad's operand Dense if it is updated in place, along with what it starts as. before lists the ops before the Unpad.
func (p *Placement) buildInResult(unpad *ir.Op, before []*ir.Op) {
	x := unpad.Args[0]
	d, ok := denseOf(unpad, x, unpad.Results[0])
	isJust := func(needed live.Length, length *ir.Value) bool { return needed == live.Length{Of: length} }
	if _, taken := p.Dense[x]; !ok || taken || x.Op == nil || Targets(x.Op) == nil || !slices.EqualFunc(p.Limits[x.Op].Results, d.Lengths, isJust) {
		return // something may need more of it than is returned
	}
	versions := []*ir.Value{x}
	for len(Targets(x.Op)) == 1 {
		if x = x.Op.Args[0]; x.Op == nil || p.Uses(x) > 1 {
			return
		}
		versions = append(versions, x)
	}
	if !x.Op.Kind.Elementwise() && !slices.Contains([]ir.Kind{ir.Pad, ir.Concat, ir.Extent, ir.Repad}, x.Op.Kind) {
		return
	}
	isLength := func(op *ir.Op) bool {
		return slices.ContainsFunc(op.Results, func(v *ir.Value) bool { return slices.Contains(d.Lengths, v) })
	}
	if slices.ContainsFunc(before[slices.Index(before, x.Op):], isLength) {
		return
	}
	for _, v := range versions {
		p.Dense[v] = d
	}
}

// IsFree reports whether op is an Unpad or a Repad that has nothing to copy, since its padded value is Dense in its vector.
func (p *Placement) IsFree(op *ir.Op) bool {
	switch op.Kind {
	case ir.Unpad:
		return p.Dense[op.Args[0]].Vector == op.Results[0]
	case ir.Repad:
		return p.Dense[op.Results[0]].Vector == op.Args[0]
	default:
		return false
	}
}
