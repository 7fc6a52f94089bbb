package offload

import (
	"context"
	"log/slog"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/ir"
)

// place returns the devices that run f. If it replicates on no platform in particular, and on devices that
// the target lacks, its replicas become the lanes of a map on one device. It leaves no Replicate for one device.
func place(f *ir.Func, target Target) (*ir.Func, []int) {
	var first, homeless *ir.Op
	for op := range f.Body.All() {
		spec, ok := op.Attr.(ir.ReplicateSpec)
		switch {
		case !ok:
		case spec.Platform != nil && spec.Platform != target.Platform:
			panic(op.Fault(fault.ErrUnsupported, "its devices are those of %v, but the function is compiled for another: %v", spec.Platform, target.Platform))
		case slices.Max(spec.Devices) >= target.Platform.Len():
			homeless = op
		case first == nil:
			first = op
		case !slices.Equal(spec.Devices, devicesOf(first)):
			panic(op.Fault(fault.ErrUnsupported, "it runs on the devices %v, and the one at %v on %v: on a plugin, a function has one list of devices", spec.Devices, first.Pos, devicesOf(first)))
		}
	}
	devices := []int{target.Device}
	if first != nil {
		devices = devicesOf(first)
	}
	if homeless != nil {
		slog.Warn("weft: there are too few devices for these replicas, which run as a vectorised map instead",
			"at", homeless.Pos.String(), "replicas", len(devicesOf(homeless)), "devices", target.Platform.Len())
	} else if first == nil || len(devices) > 1 {
		return f, devices
	}
	var lane *ir.Value // of the replica that is being folded
	return ir.Rewrite(f, func(r *ir.Rewriter, op *ir.Op, args []*ir.Value) []*ir.Value {
		switch {
		case op.Kind == ir.Collective && lane != nil:
			return []*ir.Value{acrossLanes(r.Builder, op.Attr.(ir.CollectiveSpec), lane, args[0])}
		case op.Kind != ir.Replicate || len(devices) > 1 && slices.Equal(devicesOf(op), devices):
			return r.Copy(op, args)
		}
		body := op.Regions[0]
		return r.Emit(ir.ParallelFor, ir.Lanes(len(devicesOf(op))), args, r.Region(ir.Types(body.Params), func(p []*ir.Value) []*ir.Value {
			lane = p[0]
			defer func() { lane = nil }()
			return r.Inline(body, p)
		}))
	}), devices
}

func devicesOf(replicate *ir.Op) []int { return replicate.Attr.(ir.ReplicateSpec).Devices }

// acrossLanes is a collective among lanes: it computes every lane's result at once, and each takes its own.
func acrossLanes(b *ir.Builder, spec ir.CollectiveSpec, lane, x *ir.Value) *ir.Value {
	n := spec.Replicas()
	stacked := []array.Type{array.Of(array.Bool, n), array.Of(x.DType, slices.Concat([]int{n}, x.Shape)...)}
	all := b.Emit(ir.AcrossLanes, nil, []*ir.Value{lane, x}, b.Region(stacked, func(p []*ir.Value) []*ir.Value {
		matched := b.Scalar(array.Bool, 1)
		for _, group := range spec.Groups {
			for _, member := range group[1:] {
				matched = b.Apply(ir.And, matched, b.Compare(ir.EQ, b.Row(p[0], member), b.Row(p[0], group[0])))
			}
		}
		return []*ir.Value{b.Stack(b.Received(spec, p[1])), matched}
	}))
	refusal := &fault.Error{Kind: fault.ErrInvalid, Pos: b.Pos, Op: spec.Pattern.String(), Message: unmatched}
	refuse := &ir.Host{Name: refusal.Op, Role: ir.RoleCheck, Run: func(context.Context, []*array.Array, []*array.Array) error { return refusal }}
	b.If(all[1], func() []*ir.Value { return nil }, func() []*ir.Value { return b.Emit(ir.HostCall, refuse, nil) })
	return b.RowAt(all[0], lane)
}
