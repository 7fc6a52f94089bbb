package decompose

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

// The loops of Eig have bounds that depend on the matrix, so under a map each of their accesses would be a gather.
// It takes the matrices of all lanes as one stack instead, where they share those bounds.

// findStackable gives the map of each Eig whose operand differs between lanes, and which all of them reach.
func findStackable(f *ir.Func) map[*ir.Op]*ir.Op {
	maps := map[*ir.Op]*ir.Op{}
	for around := range f.Body.All() {
		if around.Kind != ir.ParallelFor || around.Lanes() == 0 {
			continue
		}
		body, varying := around.Regions[0], map[*ir.Op]bool{}
		for _, op := range body.Ops {
			varying[op] = slices.ContainsFunc(op.Inputs(), func(v *ir.Value) bool { return varying[v.Op] || slices.Contains(body.Params, v) })
			if spec, _ := op.Attr.(ir.LinalgSpec); spec.Routine == ir.Eig && varying[op] {
				maps[op] = around
			}
		}
	}
	return maps
}

// linalgAcross lowers a routine of one operand for all lanes of the map around it, and gives each lane its own results.
func (l *lowering) linalgAcross(around, op *ir.Op, a number) []number {
	stacked := func(t array.Type) array.Type {
		return array.Of(t.DType, slices.Concat([]int{around.Lanes()}, t.Shape)...)
	}
	index, operands := l.lookup(around.Regions[0].Params[0]).re, parts([]number{a})
	params := ir.Each(append([]array.Type{array.Of(array.Bool)}, ir.Types(operands)...), stacked)
	stacks := l.Emit(ir.AcrossLanes, nil, append([]*ir.Value{index.Value}, operands...), l.Region(params, func(p []*ir.Value) []*ir.Value {
		whole := &ir.Op{Kind: op.Kind, Attr: op.Attr, Args: p[1:2]}
		whole.Results = ir.Each(op.Results, func(v *ir.Value) *ir.Value { return &ir.Value{Type: stacked(v.Type)} })
		return parts(l.linalg(whole, l.regroup(p[1:], []bool{a.isComplex()})))
	}))
	return l.regroup(ir.Each(stacks, func(stack *ir.Value) *ir.Value { return l.RowAt(stack, index.Value) }), ir.Each(op.Results, isComplex))
}
