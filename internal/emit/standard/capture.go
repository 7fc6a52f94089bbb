package standard

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/ir"
)

// closeRegions rids combiners and comparators of outer values, which XLA lets
// only loops and branches use. Constants are copied in, and scalars become further operands.
func closeRegions(r *ir.Rewriter, op *ir.Op, args []*ir.Value) []*ir.Value {
	if op.Kind.Has(ir.Control) {
		return r.Copy(op, args)
	}
	captures := op.Captures()
	if len(captures) == 0 {
		return r.Copy(op, args)
	}
	c := closure{Rewriter: r}
	for _, v := range captures {
		switch {
		case v.Is(ir.Constant):
			c.constants = append(c.constants, v)
		case v.Rank() == 0 && op.Kind != ir.SelectAndScatter:
			c.scalars = append(c.scalars, v)
		default:
			panic(op.Fault(fault.ErrUnsupported, "its region uses an outer value of type %v, which XLA does not allow", v.Type))
		}
	}
	outer, scalars := r.LookupAll(captures), r.LookupAll(c.scalars)
	var regions []*ir.Region
	for _, old := range op.Regions {
		regions = append(regions, c.region(old, op.Kind == ir.Sort))
		r.Bind(captures, outer)
	}
	spread := func(like *ir.Value) []*ir.Value {
		arrays := make([]*ir.Value, len(scalars))
		for i, scalar := range scalars {
			arrays[i] = r.Splat(scalar, like.Shape)
		}
		return arrays
	}
	switch n := len(op.Results); op.Kind {
	case ir.Sort:
		args = slices.Concat(args, spread(args[0]))
	case ir.Scatter:
		args = slices.Concat(args[:n], spread(args[0]), args[n:], spread(args[n+1]))
	case ir.Reduce, ir.ReduceWindow:
		args = slices.Concat(args[:n], spread(args[0]), args[n:], scalars)
	}
	return r.Emit(op.Kind, op.Attr, args, regions...)[:len(op.Results)]
}

// closure holds the outer values of the source that an op's regions use.
type closure struct {
	*ir.Rewriter
	constants, scalars []*ir.Value
}

// region copies a combiner, or a comparator, with a pair of parameters for each scalar.
func (c closure) region(old *ir.Region, isComparator bool) *ir.Region {
	c.Open()
	var params, scalars []*ir.Value
	if types := ir.Types(old.Params); isComparator {
		params = c.Params(types)
		for _, v := range c.scalars {
			scalars = append(scalars, c.Params([]array.Type{v.Type, v.Type})[0])
		}
	} else {
		for half := range slices.Chunk(types, len(types)/2) {
			params = append(params, c.Params(half)...)
			scalars = c.Params(ir.Types(c.scalars))
		}
	}
	c.Bind(c.scalars, scalars)
	for _, v := range c.constants {
		c.Visit(v.Op)
	}
	results := c.Inline(old, params)
	if !isComparator {
		results = append(results, scalars...)
	}
	return c.Close(results...)
}
