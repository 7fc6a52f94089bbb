package batch

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/pass/decompose"
)

// A rule emits op for all live lanes of the current frame. Some operand or
// capture of op is stacked, or op has effects.
type rule func(l *lowering, op *ir.Op, args []*val) []*val

// rules has an entry for each kind of op with operands. It is filled by init, as rules refer to it.
var rules map[ir.Kind]rule

func init() {
	rules = map[ir.Kind]rule{
		ir.Bitcast:            single((*lowering).elementwise),
		ir.Barrier:            single((*lowering).elementwise),
		ir.Broadcast:          single((*lowering).broadcast),
		ir.Reshape:            single((*lowering).reshape),
		ir.Transpose:          single((*lowering).transpose),
		ir.Reverse:            single((*lowering).reverse),
		ir.Slice:              single((*lowering).slice),
		ir.Pad:                single((*lowering).pad),
		ir.Concat:             (*lowering).alongAxis,
		ir.DynamicSlice:       single((*lowering).dynamicSlice),
		ir.DynamicUpdateSlice: single((*lowering).dynamicUpdateSlice),
		ir.Gather:             single((*lowering).gather),
		ir.Scatter:            (*lowering).scatter,
		ir.Reduce:             (*lowering).reduce,
		ir.ReduceWindow:       (*lowering).reduceWindow,
		ir.SelectAndScatter:   (*lowering).selectAndScatter,
		ir.Cumulative:         single((*lowering).cumulative),
		ir.Sort:               (*lowering).alongAxis,
		ir.TopK:               (*lowering).onLastAxes,
		ir.Dot:                single((*lowering).dot),
		ir.Conv:               single((*lowering).conv),
		ir.FFT:                (*lowering).onLastAxes,
		ir.Cholesky:           (*lowering).onLastAxes,
		ir.TriangularSolve:    (*lowering).triangularSolve,
		ir.Linalg:             (*lowering).onLastAxes,
		ir.RandomBits:         (*lowering).decomposed,
		ir.While:              (*lowering).loop,
		ir.Case:               (*lowering).branch,
		ir.Call:               (*lowering).call,
		ir.ParallelFor:        (*lowering).nestedMap,
		ir.Extent:             single((*lowering).extent),
		ir.Compact:            (*lowering).compact,
		ir.Unpad:              (*lowering).regathered,
		ir.Repad:              (*lowering).regathered,
		ir.HostCall:           (*lowering).hostCall,
		ir.AcrossLanes:        (*lowering).across,
		ir.Replicate:          (*lowering).replicate,
		ir.Collective:         single((*lowering).collective),
	}
	for _, kind := range ir.Kinds() {
		if kind.Elementwise() {
			rules[kind] = single((*lowering).elementwise)
		}
	}
}

func single(emit func(*lowering, *ir.Op, []*val) *val) rule {
	return func(l *lowering, op *ir.Op, args []*val) []*val { return []*val{emit(l, op, args)} }
}

func (l *lowering) ruleFor(op *ir.Op) rule {
	switch {
	case !op.Kind.Has(ir.Control) && slices.ContainsFunc(op.Results, l.isSummed):
		return single((*lowering).sum)
	case len(op.Regions) == 0 || op.Kind.Has(ir.Control) || op.Kind == ir.AcrossLanes:
	case len(l.stackedCaptures(op)) > 0:
		return looped("its region uses a value that differs between lanes")
	case op.HasEffects() || !l.frame.full() && !op.Speculable():
		return looped("its region holds a loop or an effect")
	}
	return rules[op.Kind]
}

func (l *lowering) elementwise(op *ir.Op, args []*val) *val {
	result := l.local(l.Op(op.Kind, op.Attr, l.rowsOf(args)...))
	switch {
	case op.Kind == ir.Convert && result.data.DType.Is(array.Integer) && result.data.DType.Size() >= 4:
		result.rowsOf = args[0].rowsOf
	case op.Kind == ir.Select && testsNegative(op.Args[0], op.Args[2]):
		result.rowsOf = args[2].rowsOf // how NumPy's indices wrap around
	}
	return result
}

// testsNegative reports whether pred is x < 0.
func testsNegative(pred, x *ir.Value) bool {
	if !pred.Is(ir.Compare) || pred.Op.Attr.(ir.Comparison).Direction != ir.LT || pred.Op.Args[0] != x {
		return false
	}
	bound := pred.Op.Args[1].Splat()
	return bound != nil && bound.Float(0) == 0
}

// onLastAxes batches an op that already treats its leading axes as a batch.
func (l *lowering) onLastAxes(op *ir.Op, args []*val) []*val {
	return l.bareAll(l.Emit(op.Kind, op.Attr, l.rowsOf(args)))
}

// alongAxis batches an op whose attribute is an axis.
func (l *lowering) alongAxis(op *ir.Op, args []*val) []*val {
	return l.bareAll(l.Emit(op.Kind, ir.Axis(op.Axis()+1), l.rowsOf(args), l.copyRegions(op)...))
}

func (l *lowering) call(op *ir.Op, args []*val) []*val { return l.apply(op.Callee(), args) }

func (l *lowering) hostCall(op *ir.Op, args []*val) []*val {
	host := *op.Host()
	if host.Role == ir.RoleStep {
		if all := host.Step.Stacked(l.frame.size); all != nil {
			stacked := ir.StepHost(all)
			stacked.Results = ir.Each(host.Results, l.stackedType) // which may be handles by now
			return l.bareAll(l.Emit(ir.HostCall, stacked, l.rowsOf(args)))
		}
	}
	if host.Role != ir.RoleDraw {
		return looped("it calls Go")(l, op, args)
	}
	host.Results = ir.Each(host.Results, l.stackedType)
	return l.bareAll(l.Emit(ir.HostCall, &host, nil))
}

// decomposed batches the simpler ops that op stands for.
func (l *lowering) decomposed(op *ir.Op, args []*val) []*val {
	b := ir.NewBuilder()
	b.Pos = op.Pos
	whole := b.Finish(op.Kind.String(), b.Emit(op.Kind, op.Attr, b.Params(ir.Types(op.Args)))...)
	parts := decompose.Run(whole)
	if slices.ContainsFunc(parts.Body.Ops, func(part *ir.Op) bool { return part.Contains(op.Kind) }) {
		return looped("it has no rule")(l, op, args)
	}
	return l.apply(parts, args)
}
