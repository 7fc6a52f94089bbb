package weft

import (
	"fmt"
	"slices"

	"github.com/weft/weft/internal/front/opaque"
	"github.com/weft/weft/internal/front/trace"
	"github.com/weft/weft/internal/ir"
)

// Devices lists where the replicas of [Replicate] or [Shard] run: replica i on entry i. It comes
// from [CPUs], or from the packages mpi and pjrt. A traced function captures it.
type Devices struct {
	box[ir.Platform] // nil for this process's cores
	count            int
	picked           []int // nil for 0 to count-1
}

// CPUs returns n devices in this process, which share out its cores. There may be more of them than cores.
func CPUs(n int) Devices { return Devices{count: n} }

func (d Devices) platform() ir.Platform { return opaque.Contents(d.box) }

// Len is the number of devices, and so of replicas.
func (d Devices) Len() int { return d.count }

// IDs lists the number that each device has in the list that it first came from, such as its MPI rank.
func (d Devices) IDs() []int {
	if d.picked != nil {
		return slices.Clone(d.picked)
	}
	return ir.Axes(min(max(d.count, 0), ir.MaxReplicas))
}

// Pick returns the list of d's entries at these positions, in this order.
func (d Devices) Pick(positions ...int) Devices {
	defer trace.Blame("Pick")
	ids := d.IDs()
	for i, position := range positions {
		if position < 0 || position >= len(ids) {
			invalid("there is no device %d among %v", position, d)
		}
		if slices.Contains(positions[:i], position) {
			invalid("device %d is picked twice, but can run only one replica", position)
		}
	}
	return Devices{d.box, len(positions), ir.Pick(ids, positions)}
}

// Groups lays the replicas out, in row-major order, as a mesh of this shape. It returns
// the groups, for [Replica.Within], whose members differ only along the given axes.
func (d Devices) Groups(shape []int, axes ...int) [][]int {
	defer trace.Blame("Groups")
	size := 1
	for _, dim := range shape {
		if dim <= 0 || dim > d.count/size {
			invalid("a mesh of shape %v needs positive dimensions whose product is the number of devices, %d", shape, d.count)
		}
		size *= dim
	}
	if size != d.count {
		invalid("a mesh of shape %v has %d places, but there are %d devices", shape, size, d.count)
	}
	for i, axis := range axes {
		if axis < 0 || axis >= len(shape) || slices.Contains(axes[:i], axis) {
			invalid("the axes %v must be distinct and within rank %d", axes, len(shape))
		}
	}
	return ir.MeshGroups(shape, axes)
}

func (d Devices) String() string {
	all := fmt.Sprintf("%d CPUs", d.count)
	if d.platform() != nil {
		all = d.platform().String()
	}
	if d.picked != nil && d.platform() != nil {
		return fmt.Sprintf("%v of %s", d.picked, all)
	}
	return all
}

func (d Devices) spec() ir.ReplicateSpec {
	if d.count <= 0 || d.count > ir.MaxReplicas {
		invalid("the number of devices is %d, but must be from 1 to %d", d.count, ir.MaxReplicas)
	}
	return ir.ReplicateSpec{Platform: d.platform(), Devices: d.IDs()}
}
