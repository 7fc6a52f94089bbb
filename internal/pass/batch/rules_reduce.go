package batch

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

func (l *lowering) cumulative(op *ir.Op, args []*val) *val {
	spec := op.Attr.(ir.CumulativeSpec)
	spec.Axis++
	return l.bare(l.Op(ir.Cumulative, spec, l.rows(args[0])))
}

func (l *lowering) reduce(op *ir.Op, args []*val) []*val {
	return ir.Each(l.fold(op, ir.AxisList(ir.ShiftAxes(op.Axes())), args), l.local)
}

func (l *lowering) reduceWindow(op *ir.Op, args []*val) []*val {
	return l.bareAll(l.fold(op, batchWindow(op.Attr.(ir.Window)), args))
}

func batchWindow(w ir.Window) ir.Window {
	return ir.Window{
		Size: prepend(1, w.Size), Stride: prepend(1, w.Stride), Low: prepend(0, w.Low), High: prepend(0, w.High),
		BaseDilation: prepend(1, w.BaseDilation), Dilation: prepend(1, w.Dilation),
	}
}

// fold emits a Reduce or ReduceWindow.
func (l *lowering) fold(op *ir.Op, attr ir.Attr, args []*val) []*ir.Value {
	inputs, inits := l.rowsOf(args[:len(op.Results)]), args[len(op.Results):]
	combiner, shape := op.Regions[0], op.Results[0].Shape
	if !slices.ContainsFunc(inits, (*val).stacked) {
		return l.Emit(op.Kind, attr, slices.Concat(inputs, dataOf(inits)), l.CopyRegion(combiner))
	}
	if monoid, ok := plainMonoid(combiner); ok {
		identity := l.Constant(ir.Identity(monoid, inputs[0].DType))
		folded := l.Emit(op.Kind, attr, []*ir.Value{inputs[0], identity}, l.CopyRegion(combiner))[0]
		return []*ir.Value{l.Apply(monoid, l.spread(inits[0], shape), folded)}
	}
	// With no identity to start from, start from a value that is flagged as absent.
	present := func(shape []int) *ir.Value { return l.Full(array.Of(array.Bool, shape...), 1) }
	absent := zeros(l.Builder, append(ir.Types(combiner.Results), array.Of(array.Bool)))
	folded := l.Emit(op.Kind, attr, slices.Concat(inputs, []*ir.Value{present(inputs[0].Shape)}, absent), l.flagged(combiner))
	pairs := append(ir.Each(inits, func(init *val) *ir.Value { return l.spread(init, shape) }), present(folded[0].Shape))
	for i, first := range pairs {
		pairs[i] = l.Concat(0, l.Reshape(first, prepend(1, first.Shape)...), l.Reshape(folded[i], prepend(1, first.Shape)...))
	}
	results := l.Emit(ir.Reduce, ir.AxisList{0}, slices.Concat(pairs, absent), l.flagged(combiner))
	return ir.Each(results[:len(inits)], l.live)
}

// plainMonoid reports the op that a combiner consists of, if it has an identity.
func plainMonoid(combiner *ir.Region) (ir.Kind, bool) {
	monoid, ok := combiner.Monoid()
	return monoid, ok && (monoid == ir.Add || !combiner.Params[0].DType.Is(array.Complex))
}

// flagged extends a combiner's operands and results with a Bool that says whether they are present.
func (l *lowering) flagged(combiner *ir.Region) *ir.Region {
	n := len(combiner.Results)
	side := append(ir.Types(combiner.Results), array.Of(array.Bool))
	return l.Region(slices.Concat(side, side), func(p []*ir.Value) []*ir.Value {
		left, right := p[:n+1], p[n+1:]
		results := l.Inline(combiner, slices.Concat(left[:n], right[:n]))
		for i, both := range results {
			results[i] = l.Apply(ir.Select, left[n], l.Apply(ir.Select, right[n], both, left[i]), right[i])
		}
		return append(results, l.Apply(ir.Or, left[n], right[n]))
	})
}

func (l *lowering) selectAndScatter(op *ir.Op, args []*val) []*val {
	emit := func(init *ir.Value) *ir.Value {
		return l.Emit(op.Kind, batchWindow(op.Attr.(ir.Window)), append(l.rowsOf(args[:2]), init), l.copyRegions(op)...)[0]
	}
	init := args[2]
	if !init.stacked() {
		return []*val{l.bare(emit(init.data))}
	}
	monoid, ok := plainMonoid(op.Regions[1])
	if !ok {
		return looped("its initial value differs between lanes, and its combiner has no known identity")(l, op, args)
	}
	scattered := emit(l.Constant(ir.Identity(monoid, init.data.DType)))
	return []*val{l.bare(l.Apply(monoid, l.spread(init, op.Results[0].Shape), scattered))}
}
