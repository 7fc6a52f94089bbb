package autodiff

import (
	"slices"

	"github.com/weft/weft/internal/ir"
)

// cotangents holds what the backward pass has so far added up for each value of a function.
type cotangents struct {
	deriver
	active marks
	sums   []*ir.Value // by ID
	// The terms for the parameters that a region captured go through deferral first.
	deferral *deferral
}

func (c *cotangents) addAll(values, terms []*ir.Value) {
	for i, term := range terms {
		v := values[i]
		if term == nil || !c.active[v.ID] {
			continue
		}
		if c.deferral != nil && v.Op == nil && v.Index >= c.deferral.firstCapture {
			term = c.deferral.remainder(v.Index, term)
			if term != nil && term.Is(ir.Pad) && c.sums[v.ID] != nil {
				term = c.padAsUpdate(term)
			}
		}
		c.sums[v.ID] = c.accumulate(c.sums[v.ID], term)
	}
}

// take returns v's sum and starts it anew.
func (c *cotangents) take(v *ir.Value) *ir.Value {
	sum := c.sums[v.ID]
	c.sums[v.ID] = nil
	return sum
}

// accumulate adds term to sum. A term that is zero but for a few elements updates
// just those, so that reading a row on each trip of a loop costs a row in reverse too.
func (d deriver) accumulate(sum, term *ir.Value) *ir.Value {
	switch {
	case sum == nil || term == nil || !isSparse(term):
		return d.add(sum, term)
	case term.IsZeros():
		return sum
	}
	op := term.Op
	switch op.Kind {
	case ir.Reshape:
		return d.Reshape(d.accumulate(d.Reshape(sum, op.Args[0].Shape...), op.Args[0]), sum.Shape...)
	case ir.Scatter:
		return d.scatterAdd(op.Attr.(ir.ScatterSpec), d.accumulate(sum, op.Args[0]), op.Args[1], op.Args[2])
	default:
		update, starts := op.Args[1], op.Args[2:]
		if d.lanes > 0 && sum.Len() > ir.LargeInLane && update.Len() < sum.Len() { // Lanes can share the target of a Scatter.
			ix, indices := d.Boxes(sum.Shape, update.Shape, starts)
			return d.scatterAdd(ir.ScatterSpec{Indexing: ix, Unique: true}, sum, d.Reshape(indices, indices.Len()), update)
		}
		old := d.Op(ir.DynamicSlice, ir.Shape(update.Shape), prepend(sum, starts)...)
		return d.Op(ir.DynamicUpdateSlice, nil, slices.Concat([]*ir.Value{sum, d.add(old, update)}, starts)...)
	}
}

// isSparse reports whether v is zeros, with updates added.
func isSparse(v *ir.Value) bool {
	for v.Is(ir.Reshape) || isScatterAdd(v) {
		v = v.Op.Args[0]
	}
	return v.IsZeros() || isUpdateOfZeros(v)
}

func isScatterAdd(v *ir.Value) bool { return v.Is(ir.Scatter) && monoidOf(v.Op) == ir.Add }

func isUpdateOfZeros(v *ir.Value) bool { return v.Is(ir.DynamicUpdateSlice) && v.Op.Args[0].IsZeros() }

// padAsUpdate spells a small part that is padded with zeros as an update of zeros.
func (d deriver) padAsUpdate(padded *ir.Value) *ir.Value {
	part, spec := padded.Op.Args[0], padded.Op.Attr.(ir.PadSpec)
	if !padded.Op.Args[1].IsZeros() || part.Len() > padded.Len()/8 ||
		slices.Max(spec.Interior) > 0 || slices.Min(spec.Low) < 0 || slices.Min(spec.High) < 0 {
		return padded
	}
	starts := ir.Each(spec.Low, func(low int) *ir.Value { return d.Scalar(indexType(padded.Len()), float64(low)) })
	return d.Op(ir.DynamicUpdateSlice, nil, slices.Concat([]*ir.Value{d.like(padded, 0), part}, starts)...)
}
