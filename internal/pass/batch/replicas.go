package batch

import (
	"context"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/ir"
)

// replicate moves the lanes inside the replicas, each of which runs its part of all of them.
func (l *lowering) replicate(op *ir.Op, args []*val) []*val {
	operands := ir.Each(args, func(x *val) *ir.Value {
		if x.stacked() {
			return l.MoveAxis(l.defined(l.rows(x)), 1, 0)
		}
		return x.data
	})
	l.Open()
	params := []*val{invariant(l.Param(array.Of(array.Int32)))}
	for i, x := range operands {
		if param := l.Param(array.Of(x.DType, x.Shape[1:]...)); args[i].stacked() {
			params = append(params, l.bare(param))
		} else {
			params = append(params, invariant(param))
		}
	}
	body := l.Close(ir.Each(l.rowsOf(l.region(op.Regions[0], params)), l.defined)...)
	return ir.Each(l.Emit(ir.Replicate, op.Attr, operands, body), func(stack *ir.Value) *val { return l.bare(l.MoveAxis(stack, 0, 1)) })
}

// defined gives the dead rows of x a value, as it is about to leave the code that knows to skip them.
func (l *lowering) defined(x *ir.Value) *ir.Value {
	if l.frame.count == nil {
		return x
	}
	return l.zeroDead(x)
}

// collective exchanges all lanes at once: each meets the same lane of the other replicas.
func (l *lowering) collective(op *ir.Op, args []*val) *val {
	spec, x := op.Attr.(ir.CollectiveSpec), l.defined(l.rows(args[0]))
	if l.frame.count != nil {
		l.requireSameLanes(op, spec)
	}
	if spec.Pattern == ir.ReduceScatter || spec.Pattern == ir.AllToAll {
		x = l.MoveAxis(x, 0, 1)
	}
	x = l.Op(ir.Collective, spec, x)
	if spec.Pattern == ir.AllGather || spec.Pattern == ir.AllToAll {
		x = l.MoveAxis(x, 1, 0)
	}
	return l.bare(x)
}

// requireSameLanes fails the call unless the replicas of a group have packed the same lanes.
func (l *lowering) requireSameLanes(op *ir.Op, spec ir.CollectiveSpec) {
	root := l.frame
	for root.parent != nil && root.columns == nil {
		root = root.parent
	}
	lanes := l.dropDead(l.pathOrRows(root))
	all := l.Op(ir.Collective, spec.As(ir.AllGather), lanes)
	same := l.Reduce(ir.And, l.Compare(ir.EQ, all, l.Broadcast(lanes, all.Shape, []int{1})), 0, 1)
	refusal := op.Fault(fault.ErrInvalid, "other lanes of a map reach this collective than in the other replicas of its group")
	fail := &ir.Host{Name: spec.Pattern.String(), Role: ir.RoleCheck, Run: func(context.Context, []*array.Array, []*array.Array) error { return refusal }}
	l.If(same, func() []*ir.Value { return nil }, func() []*ir.Value { return l.Emit(ir.HostCall, fail, nil) })
}
