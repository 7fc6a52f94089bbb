package aot

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/emit/standard"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/pass"
	"github.com/weft/weft/internal/pass/simplify"
)

// mostExchanging bounds replicas that have collectives, whose code grows with the square of their number.
const mostExchanging = 64

// apart is the failure of replicas that do not move in step, as lanes must to exchange values.
var apart = &ir.Host{Name: "collective", Role: ir.RoleCheck, Message: func([]string) string {
	return "in code compiled ahead of time, all replicas must reach it through the same branches and on the same trip"
}}

// asLanes turns replicas into the lanes of a map. A driver runs one schedule, and shares its kernels among the cores.
func asLanes(f *ir.Func) *ir.Func {
	for op := range f.Body.WithCallees() {
		if op.Kind == ir.Replicate {
			return pass.Run(f, simplify.Pass,
				pass.Pass{Name: "hoist-collectives", Run: standard.HoistCollectives},
				pass.Pass{Name: "replica-lanes", Run: func(f *ir.Func) *ir.Func { return ir.Rewrite(f, new(lanes).rule) }})
		}
	}
	return f
}

type lanes struct {
	id *ir.Value // of the replica; nil within a map of its own
}

func (l *lanes) rule(w *ir.Rewriter, op *ir.Op, args []*ir.Value) []*ir.Value {
	switch spec := op.Attr.(type) {
	case ir.ReplicateSpec:
		if spec.Platform != nil {
			panic(op.Fault(fault.ErrUnsupported, "cannot be compiled ahead of time: its devices are %v, and not this process's cores", spec.Platform))
		}
		return w.Emit(ir.ParallelFor, ir.Lanes(spec.Replicas()), args, w.Region(ir.Types(op.Regions[0].Params), func(params []*ir.Value) []*ir.Value {
			l.id = params[0]
			return w.Inline(op.Regions[0], params)
		}))
	case ir.CollectiveSpec:
		if l.id == nil || spec.Replicas() > mostExchanging {
			panic(op.Fault(fault.ErrUnsupported, "cannot be compiled ahead of time within a map, or among over %d replicas", mostExchanging))
		}
		return []*ir.Value{exchange(w.Builder, spec, l.id, args[0])}
	}
	if op.Kind == ir.ParallelFor {
		outer := l.id
		l.id = nil
		defer func() { l.id = outer }()
	}
	return w.Copy(op, args)
}

// exchange computes once what every replica receives, and gives each its own.
func exchange(b *ir.Builder, spec ir.CollectiveSpec, id, x *ir.Value) *ir.Value {
	n := spec.Replicas()
	params := []array.Type{array.Of(array.Bool, n), array.Of(x.DType, slices.Concat([]int{n}, x.Shape)...)}
	isShared := false
	results := b.Emit(ir.AcrossLanes, nil, []*ir.Value{id, x}, b.Region(params, func(p []*ir.Value) []*ir.Value {
		present, all := b.Reduce(ir.And, p[0], 0), b.Received(spec, p[1])
		isShared = len(slices.Compact(slices.Clone(all))) == 1
		if isShared {
			return []*ir.Value{present, all[0]}
		}
		return []*ir.Value{present, b.Stack(all)}
	}))
	b.If(results[0], func() []*ir.Value { return nil }, func() []*ir.Value { return b.Emit(ir.HostCall, apart, nil) })
	if isShared {
		return results[1]
	}
	return b.RowAt(results[1], id)
}
