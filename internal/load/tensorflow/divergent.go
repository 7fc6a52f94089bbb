package tensorflow

import (
	"maps"
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/load/tensorflow/pb"
)

// For a branch or a loop that differs by row, tf.vectorized_map partitions the rows, which gives shapes that depend
// on data. But what it then does with a part, it does row by row. So a part may as well keep all its places, with one
// of its rows repeated in those of the others. This file finds such partitions, rows.go tests that their rows
// stay apart, and divergent_rows.go lowers them.

// divergence is the partitions of a function that belong to one branch or loop.
type divergence struct {
	*library
	body       *body
	order      []*vertex
	sides      edge // the part that each row goes to
	partitions []*vertex
}

// keepRows gives static shapes to the vectorised branches and loops of a function, where it is sure of them.
func (l *library) keepRows(b *body, all []*vertex) {
	if !l.standIns.counter || !slices.ContainsFunc(all, isPartition) {
		return
	}
	order, _ := trySorting(b.roots())
	for _, first := range order {
		if !isPartition(first) || first.special != nil {
			continue
		}
		l.spend(len(order))
		d := &divergence{library: l, body: b, order: order, sides: first.inputs[1]}
		d.partitions = slices.DeleteFunc(slices.Clone(order), func(v *vertex) bool {
			return !isPartition(v) || v.inputs[1] != d.sides || v.outputs != first.outputs
		})
		found := d.asLoop()
		if found == nil {
			found = d.asBranch()
		}
		if found == nil {
			continue
		}
		for v, convert := range found {
			v.special = convert
		}
		for _, v := range d.partitions {
			v.special = (*scope).partitionInPlace
		}
	}
}

func isPartition(v *vertex) bool {
	return v.is("DynamicPartition") && v.Def != nil && !holdsVariants(v)
}

func isCondition(v *vertex) bool {
	return v.is("Cast") && v.GetAttr()["SrcT"].GetType() == pb.DataType_DT_BOOL
}

func holdsVariants(v *vertex) bool { return v.GetAttr()["T"].GetType() == pb.DataType_DT_VARIANT }

func isCall(v *vertex) bool { return v.is("PartitionedCall") || v.is("StatefulPartitionedCall") }

func (d *divergence) isPart(e edge) bool { return slices.Contains(d.partitions, e.vertex) }

// parts gives each output of the partitions its side.
func (d *divergence) parts() map[edge]int {
	sideOf := map[edge]int{}
	for _, v := range d.partitions {
		for side := range v.outputs {
			sideOf[edge{v, side}] = side
		}
	}
	return sideOf
}

// keepsApart reports whether no op combines the rows of the parts, or those of more.
func (d *divergence) keepsApart(order []*vertex, more ...edge) bool {
	rows := map[edge]bool{}
	for _, e := range slices.AppendSeq(more, maps.Keys(d.parts())) {
		rows[e] = true
	}
	return !d.mixesRows(order, rows)
}

// asLoop recognises the body of a loop, which stores the rows that are done and goes on with the others.
func (d *divergence) asLoop() map[*vertex]conversion {
	if !isCondition(d.sides.vertex) || len(d.partitions) == 0 || d.partitions[0].outputs != 2 {
		return nil
	}
	condition := d.sides.inputs[0]
	if !isCall(condition.vertex) {
		return nil
	}
	found, goesOn := map[*vertex]conversion{}, false
	for _, v := range d.order {
		switch {
		case v.role == parameter:
		case slices.Contains(v.inputs, d.sides) && !slices.Contains(d.partitions, v): // It partitions a list.
			return nil
		case v.is("TensorListPushBack") || !d.isRepeatable(v): // A gradient would count each copy of a row.
			return nil
		case v.is("TensorListScatterIntoExistingList") && d.isPart(v.inputs[2]) && v.inputs[2].output == 0:
			found[v] = (*scope).storeRows
		case v.is("If") || v.is("StatelessIf"):
			goesOn = goesOn || v.inputs[0].is("Any") && v.inputs[0].inputs[0] == condition
		}
	}
	// From the second trip on, the state that is partitioned has repeated rows too.
	state := ir.Each(d.partitions, func(v *vertex) edge { return v.inputs[0] })
	if !goesOn || len(found) == 0 || !d.keepsApart(d.order, state...) {
		return nil
	}
	return found
}

// stackingOps are those with which pfor counts a part's rows, and repeats a result that is the same for all of them.
var stackingOps = []string{"Size", "Shape", "Pack", "Reshape", "OnesLike", "Fill", "ConcatV2", "ExpandDims", "Tile"}

// asBranch recognises a call for each part, on the rows that the part lists, whose results are stitched together and have no other use.
func (d *divergence) asBranch() map[*vertex]conversion {
	found, sideOf := map[*vertex]conversion{}, d.parts()
	hasSide := func(e edge) bool { _, depends := sideOf[e]; return depends }
	var within []*vertex // what lies between the partitions and the stitches
	for _, v := range d.order {
		var sides []int
		for _, in := range v.inputs {
			if side, depends := sideOf[in]; depends && !slices.Contains(sides, side) {
				sides = append(sides, side)
			}
		}
		switch {
		case sides == nil:
			continue
		case holdsVariants(v) || !d.isRepeatable(v):
			return nil
		case v.is("DynamicStitch") && d.joinsAll(v, sideOf):
			found[v] = stitchInPlace(d.sides)
			continue
		case len(sides) > 1:
			return nil
		case isCall(v):
			found[v] = callIfTaken(d.sides, sides[0])
		case v.is("GatherV2") && d.isPart(v.inputs[1]) && !hasSide(v.inputs[0]), slices.Contains(stackingOps, v.GetOp()):
			found[v] = (*scope).unlessSkipped
		case !v.is("Identity"):
			return nil
		}
		within = append(within, v)
		for output := range v.outputs {
			sideOf[edge{v, output}] = sides[0]
		}
	}
	if slices.ContainsFunc(d.body.results, hasSide) || !d.keepsApart(within) {
		return nil
	}
	return found
}

// joinsAll reports whether a stitch takes each part once, with what has been computed from that alone.
func (d *divergence) joinsAll(stitch *vertex, sideOf map[edge]int) bool {
	n, seen := d.partitions[0].outputs, map[int]bool{}
	if len(stitch.inputs) != 2*n {
		return false
	}
	for i, places := range stitch.inputs[:n] {
		if side, depends := sideOf[stitch.inputs[n+i]]; d.isPart(places) && depends && side == places.output {
			seen[side] = true
		}
	}
	return len(seen) == n
}
