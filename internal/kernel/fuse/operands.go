package fuse

import (
	"math/bits"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

// operands passes the demand for op's results on to its operands.
func (p *Placement) operands(op *ir.Op, d demand) {
	d.nest.hasSum = d.nest.hasSum || op.Kind.Has(ir.Reduction)
	switch {
	case IsCopy(op) && p.Stored(op.Results[0]), op.Kind == ir.InMemory:
		p.store(op.Args[0])
	case op.Kind == ir.Words:
		p.store(Reinterpreted(op))
	case IsPointwise(op):
		d.vectorAxis = 0
		p.demand(d, op.Args...)
	case op.Kind == ir.Extent:
		d.roomy = d.roomy && p.Limits == nil // a sum in a nest of its own stops at the length
		d.aligned = nil
		p.demand(d, op.Args[0])
		p.store(op.Args[1])
		p.demand(p.often(d), op.Args[2:]...)
	case IsView(op):
		p.viewOperands(op, d)
	case op.HasWords():
		p.wordOperands(op, d)
	case op.Kind.Has(ir.Reduction):
		p.reductionOperands(op, d)
	default:
		p.rootOperands(op, d)
	}
}

func (p *Placement) viewOperands(op *ir.Op, d demand) {
	x, v, inner := op.Args[0], op.Results[0], p.moved(d)
	inner.repeated = d.repeated || v.Len() > x.Len() || op.Kind == ir.Gather && !takesFewRows(op)
	inner.strays = d.strays || op.Kind == ir.Gather || v.Len() < x.Len()
	inner.roomy = d.roomy && keepsLastAxis(op)
	if op.Kind == ir.Reshape && onlySplits(x.Shape, v.Shape) && onlySplits(v.Shape, x.Shape) {
		inner.context = d.context // Axes of length 1 do not change the index.
	}
	if op.Kind == ir.Reshape && !onlySplits(x.Shape, v.Shape) {
		inner.doublings++
	}
	if op.Kind == ir.Reshape && d.tiled && !onlySplits(x.Shape, v.Shape) {
		p.store(x)
	}
	if op.Kind == ir.Reshape {
		inner.aligned = d.aligned
	}
	p.demand(inner, x)
	if op.Kind == ir.Extent {
		p.store(op.Args[1]) // where the schedule can read it
	}

	indices := p.often(d)
	if spec, ok := op.Attr.(ir.GatherSpec); ok {
		indices.repeated, indices.vectorAxis = d.repeated || array.Count(spec.Sizes) > 1, spec.VectorAxis+1
		if len(spec.WindowAxes) == 0 && spec.VectorAxis == op.Args[1].Rank() {
			indices.context = d.context // Each element needs the index at its own place, as if the op were pointwise.
		}
	}
	p.demand(indices, op.Args[1:]...)
}

// takesFewRows reports whether a Gather reads whole vectors, and so few that its operand is best computed
// only there. That is how a lookup in a quantised table decodes no other rows.
func takesFewRows(op *ir.Op) bool {
	const leastRow = 16
	x, v, spec := op.Args[0], op.Results[0], op.Attr.(ir.GatherSpec)
	return x.Rank() > 0 && spec.Sizes[x.Rank()-1] >= leastRow && slices.Contains(spec.WindowAxes, v.Rank()-1) && 2*v.Len() <= x.Len()
}

// keepsLastAxis reports whether a view visits all of its operand, and runs along its last axis.
func keepsLastAxis(op *ir.Op) bool {
	x, v := op.Args[0], op.Results[0]
	switch op.Kind {
	case ir.Transpose:
		return op.Permutation()[x.Rank()-1] == x.Rank()-1
	case ir.Broadcast:
		return slices.IsSorted(op.Attr.(ir.BroadcastSpec).Axes)
	default:
		return op.Kind == ir.Reshape && (onlySplits(x.Shape, v.Shape) || onlySplits(v.Shape, x.Shape))
	}
}

// onlySplits reports whether each axis of one shape is a run of whole axes of another.
func onlySplits(coarse, fine []int) bool {
	strides := append(array.Strides(fine), array.Count(fine))
	return !slices.ContainsFunc(array.Strides(coarse), func(stride int) bool { return !slices.Contains(strides, stride) })
}

func (p *Placement) reductionOperands(op *ir.Op, d demand) {
	inputs := op.Args[:len(op.Results)]
	if op.Kind == ir.Dot || op.Kind == ir.Conv {
		inputs = op.Args
	}
	p.demand(p.often(d), op.Args[len(inputs):]...)
	d.nest.hasProduct = d.nest.hasProduct || IsProduct(op)
	if terms := Terms(op); terms > 1 && terms <= UnrolledTerms {
		d.doublings += bits.Len(uint(terms - 1))
	}
	inner := p.moved(d)
	for i, x := range inputs {
		if op.Kind == ir.Dot || op.Kind == ir.Conv {
			inner = p.moved(d)
		}
		inner.roomy, inner.tiled = false, IsProduct(op)
		inner.repeated = op.Results[0].Len()*Terms(op) > x.Len() || inner.tiled
		inner.strays = inner.strays || op.Kind != ir.Reduce
		if inner.tiled && i == 1 && x.Is(ir.Convert) {
			inner.tiled = false // it is converted as it is packed
		}
		p.demand(inner, x)
	}
}

// wordOperands stores the operands of a WordDot or WordConv, unless they have plain strides as they are.
// The parts of a right operand that is joined are read as it is packed.
func (p *Placement) wordOperands(op *ir.Op, d demand) {
	d.nest.hasProduct = d.nest.hasProduct || IsProduct(op)
	for i, x := range op.Args {
		switch inner := p.often(d); {
		case x.Is(ir.Words):
			p.demand(inner, x)
		case x.Is(ir.Reshape) && onlySplits(x.Op.Args[0].Shape, x.Shape):
			p.demand(inner, x)
			p.store(x.Op.Args[0])
		case i == 1 && x.Is(ir.Concat):
			inner.repeated, inner.vectorAxis = false, x.Rank()
			p.demand(inner, x)
		default:
			p.store(x)
		}
	}
}

func (p *Placement) rootOperands(op *ir.Op, d demand) {
	switch op.Kind {
	case ir.Pad, ir.Concat, ir.DynamicUpdateSlice:
		p.pieceOperands(op, d)
	case ir.Scatter:
		n := len(op.Results)
		indices := p.often(d)
		indices.vectorAxis = op.Attr.(ir.ScatterSpec).VectorAxis + 1
		p.store(op.Args[:n]...)
		p.store(op.Results...)
		p.demand(indices, op.Args[n])
		p.demand(p.often(d), op.Args[n+1:]...)
	case ir.Unpad:
		_, d.roomy = denseOf(op, op.Args[0], op.Results[0]) // a tile's columns cannot end exactly
		p.demand(d, op.Args[0])
		p.store(op.Args[1:]...)
	case ir.Repad:
		p.store(op.Args...)
	case ir.Sort, ir.TopK:
		keys, last := p.often(d), op.Args[0].Rank()-1
		keys.repeated = op.Kind == ir.Sort && (!SortsByKey(op) || op.Args[0].Shape[last] <= RankedRow)
		p.demand(keys, op.Args...)
	default:
		for i, x := range op.Args {
			if p.IsSink(op, i) {
				p.store(x, op.Results[i])
			}
		}
		p.demand(p.often(d), op.Args...)
	}
}

// pieceOperands handles ops whose result is written part by part, each in a nest of its own.
func (p *Placement) pieceOperands(op *ir.Op, d demand) {
	v := op.Results[0]
	for i, x := range op.Args {
		isPiece := op.Kind == ir.Concat || op.Kind == ir.Pad && i == 0 || op.Kind == ir.DynamicUpdateSlice && i == 1
		switch {
		case !p.Stored(v) && d.vectorAxis == 0:
			p.demand(p.often(d), x)
		case !p.Stored(v), op.Kind != ir.DynamicUpdateSlice && v.Len() <= UnrolledElements:
			inner := p.moved(d)
			inner.roomy = false
			p.demand(inner, x)
		case isPiece:
			p.demand(p.rootDemand(Part{op, i}), x)
		case i == 0 && Targets(op) != nil:
			p.store(x)
		default:
			p.demand(p.often(demand{nest: &nest{}, several: true}), x)
		}
	}
	if op.Kind == ir.Concat && p.Stored(v) {
		p.joinInterleaved(op)
	}
}
