package standard

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/ir"
)

// Replicas is the number of devices that f's exported form runs on. Each runs all of it on the same
// inputs, and gives the same results. It raises a fault if f replicates over different devices.
func Replicas(f *ir.Func) int { return max(len(Devices(f)), 1) }

// Devices lists the device of each of those replicas, or nothing if f has no Replicate.
func Devices(f *ir.Func) []int {
	var first *ir.Op
	for op := range f.Body.WithCallees() {
		if spec, ok := op.Attr.(ir.ReplicateSpec); ok && first == nil {
			first = op
		} else if ok && !slices.Equal(spec.Devices, first.Attr.(ir.ReplicateSpec).Devices) {
			panic(op.Fault(fault.ErrUnsupported, "an exported program has one list of devices, but this is %v and that at %v is %v",
				spec.Devices, first.Pos, first.Attr.(ir.ReplicateSpec).Devices))
		}
	}
	if first == nil {
		return nil
	}
	return first.Attr.(ir.ReplicateSpec).Devices
}

// replicate has each device take its own rows and run the body. All then gather the results.
func replicate(r *ir.Rewriter, op *ir.Op, args []*ir.Value) []*ir.Value {
	n, id, body := op.Attr.(ir.ReplicateSpec).Replicas(), r.Convert(r.Op(ir.HostCall, replicaID), array.Int32), op.Regions[0]
	params := []*ir.Value{id}
	for _, x := range args {
		params = append(params, r.RowAt(x, id))
	}
	results := r.Inline(body, params)
	for i, agreed := range ir.Agreed(body) {
		if shape := op.Results[i].Shape; agreed {
			results[i] = r.Broadcast(results[i], shape, ir.Axes(len(shape))[1:])
		} else {
			results[i] = collective(r.Builder, ir.CollectiveSpec{Pattern: ir.AllGather, Groups: ir.OneGroup(n)}, results[i])
		}
	}
	return results
}

func collective(b *ir.Builder, spec ir.CollectiveSpec, x *ir.Value) *ir.Value {
	if spec.Pattern == ir.FromFirst { // XLA lacks it on some platforms
		return b.Row(collective(b, spec.As(ir.AllGather), x), 0)
	}
	return b.Op(ir.Collective, spec, x)
}

// replicaID is printed as stablehlo.replica_id, which the IR has as a parameter of Replicate's region.
var replicaID = &ir.Host{Role: ir.RoleReplicaID, Name: "replica_id", Results: []array.Type{array.Of(array.Uint32)}}
