package fuse

import (
	"cmp"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/kernel/live"
)

// Siblings are stored values of one shape that one nest computes together, so that what they share stays in registers.
// The two parts of a complex result are siblings, and so are the outputs of an FFT's butterfly.
//
// Each stored value starts with a nest of its own. The backward walk joins nests when it meets a value that
// they all need at the index which they store. The joint nest runs where the last of them would have.

// Part is what a nest stores: the result of a pointwise op, or one operand of a Concat.
type Part struct {
	Op      *ir.Op
	Operand int // of a Concat
}

// Value is the value whose elements the part holds.
func (p Part) Value() *ir.Value {
	if p.Op.Kind == ir.Concat {
		return p.Op.Args[p.Operand]
	}
	return p.Op.Results[0]
}

// mostSiblings bounds the arrays that one nest writes.
const mostSiblings = 64

// siblings is what decides which nests are joined.
type siblings struct {
	nests map[Part]*nest // of the parts that may have siblings
	// stretches counts, up to each op, those that no nest may be moved past: loops, branches, effects and updates in place.
	stretches  map[*ir.Op]int
	stretch    int    // that count so far
	firstUse   []int  // by value: the position of the first op that takes it, or 0
	followsSum []bool // by value: whether it comes from a reduction element by element
}

// Siblings lists, in program order, the parts that are stored by the same nest as one. It is nil for a part that is alone.
func (p *Placement) Siblings(part Part) []Part {
	if n := p.nests[part].joint(); n != nil && len(n.parts) > 1 {
		return n.parts
	}
	return nil
}

// hasSiblings reports whether any part of v has siblings.
func (p *Placement) hasSiblings(v *ir.Value) bool {
	return v.Op != nil && slices.ContainsFunc(ir.Axes(len(v.Op.Args)), func(i int) bool { return p.Siblings(Part{v.Op, i}) != nil })
}

// joint is the nest that n has become part of, or n itself.
func (n *nest) joint() *nest {
	for n != nil && n.joined != nil {
		n = n.joined
	}
	return n
}

// locate records, in program order, what decides whether op's nest may be joined with another.
func (p *Placement) locate(op *ir.Op) {
	if op.Kind.Has(ir.Control|ir.Effectful) || Targets(op) != nil {
		p.stretch++
	}
	p.stretches[op] = p.stretch
	for _, v := range op.Args {
		p.firstUse[v.ID] = cmp.Or(p.firstUse[v.ID], p.position[op])
	}
	switch {
	case op.Kind.Has(ir.Reduction):
		p.followsSum[op.Results[0].ID] = true
	case IsPointwise(op), op.Kind == ir.Reshape, op.Kind == ir.Transpose:
		p.followsSum[op.Results[0].ID] = slices.ContainsFunc(op.Args, func(v *ir.Value) bool { return p.followsSum[v.ID] })
	}
}

// rootDemand starts the nest that stores a part, and returns its demand for the part's value.
func (p *Placement) rootDemand(part Part) demand {
	d := p.moved(demand{nest: &nest{}, roomy: true})
	if p.mayHaveSiblings(part) {
		d.nest.parts, d.aligned = []Part{part}, []*nest{d.nest}
		p.nests[part] = d.nest
	}
	return d
}

// mayHaveSiblings leaves out a part that may be the epilogue of a sum, which gains more from that.
func (p *Placement) mayHaveSiblings(part Part) bool {
	switch op := part.Op; op.Kind {
	case ir.Concat:
		v, limits := part.Value(), p.Limits[op].Results
		isWhole := limits == nil || limits[op.Axis()] == live.Length{}
		return isWhole && op.Results[0].Len() > UnrolledElements && v.Len() > 0 && !p.followsSum[v.ID]
	default:
		return IsPointwise(op) && op.Results[0].Len() > 1 && !p.followsSum[op.Results[0].ID]
	}
}

// share returns the demand for op's result, after joining the nests that need it if that is possible and saves work.
func (p *Placement) share(op *ir.Op, d demand) demand {
	nests := distinctJoints(d.aligned)
	if nests == nil || d.repeated || op.Results[0].Len() != nests[0].parts[0].Value().Len() {
		return d
	}
	if len(nests) > 1 {
		// The pieces of Concats gain from sharing their loads too. Other parts are in a group with their neighbours anyway.
		saves := IsPointwise(op) && !p.inlines(op, d) || op.Kind == ir.Slice && !slices.ContainsFunc(nests, storesWholeValue)
		if !saves || !p.join(nests) {
			return d
		}
	}
	if d.several {
		d = p.moved(d)
		d.several = false
	}
	d.nest, d.aligned = nests[0], nests[:1]
	return d
}

func storesWholeValue(n *nest) bool {
	return slices.ContainsFunc(n.parts, func(part Part) bool { return part.Op.Kind != ir.Concat })
}

// distinctJoints lists the nests that some have become, once each.
func distinctJoints(nests []*nest) (joints []*nest) {
	for _, n := range nests {
		if !slices.Contains(joints, n.joint()) {
			joints = append(joints, n.joint())
		}
	}
	return joints
}

// join makes the other nests part of the first, and reports whether it could.
func (p *Placement) join(nests []*nest) bool {
	var parts []Part
	for _, n := range nests {
		if n.hasSum {
			return false
		}
		parts = append(parts, n.parts...)
	}
	slices.SortFunc(parts, func(x, y Part) int {
		return cmp.Or(p.position[x.Op]-p.position[y.Op], x.Operand-y.Operand)
	})
	last := parts[len(parts)-1]
	if len(parts) > mostSiblings || slices.ContainsFunc(parts, func(part Part) bool { return !p.canRunWith(part, last) }) {
		return false
	}
	for _, n := range nests[1:] {
		n.joined = nests[0]
	}
	nests[0].parts = parts
	return true
}

// canRunWith reports whether a part has the loops of a later one, and can wait for it.
func (p *Placement) canRunWith(part, later Part) bool {
	use := p.firstUse[part.Op.Results[0].ID]
	return slices.Equal(part.Value().Shape, later.Value().Shape) && slices.Equal(p.Limits[part.Op].Results, p.Limits[later.Op].Results) &&
		p.stretches[part.Op] == p.stretches[later.Op] && (use == 0 || use > p.position[later.Op])
}

// joinInterleaved joins the nests of a Concat whose operands alternate in memory, so that they write whole vectors.
func (p *Placement) joinInterleaved(op *ir.Op) {
	var nests []*nest
	for i, x := range op.Args {
		n := p.nests[Part{op, i}]
		if n == nil || array.Count(x.Shape[op.Axis():]) > 1 || x.Len() == 1 {
			return
		}
		nests = append(nests, n)
	}
	p.join(nests)
}
