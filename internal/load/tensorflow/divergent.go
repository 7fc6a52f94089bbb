package tensorflow

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/weft/weft/internal/load/tensorflow/pb"
)

// For a branch or a loop that differs by row, tf.vectorized_map partitions the rows, which gives shapes that depend
// on data. But what it then does with a part, it does row by row. So a part may as well keep all its places, with one
// of its rows repeated in those of the others. This file finds such partitions, and divergent_rows.go lowers them.

// divergence is the partitions of a function that belong to one branch or loop.
type divergence struct {
	*library
	body       *body
	order      []*vertex
	scope      string // the start of its nodes' names, which those of a gradient do not share
	sides      edge   // the part that each row goes to
	partitions []*vertex
}

// keepRows gives static shapes to the vectorised branches and loops of a function, where it is sure of them.
func (l *library) keepRows(b *body, all []*vertex) {
	if !slices.ContainsFunc(all, isPartition) {
		return
	}
	order, _ := trySorting(b.roots())
	for _, first := range order {
		if !isPartition(first) || first.special != nil {
			continue
		}
		l.spend(len(order))
		d := &divergence{library: l, body: b, order: order, scope: path.Dir(first.GetName()) + "/", sides: first.inputs[1]}
		d.partitions = slices.DeleteFunc(slices.Clone(order), func(v *vertex) bool {
			return !isPartition(v) || v.inputs[1] != d.sides || v.outputs != first.outputs || !d.has(v, "")
		})
		found := d.asLoop()
		if found == nil {
			found = d.asBranch()
		}
		for v, convert := range found {
			v.special = convert
		}
		if found != nil {
			for _, v := range d.partitions {
				v.special = (*scope).partitionInPlace
			}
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

// has reports whether v's name is in the scope, and then starts with inner.
func (d *divergence) has(v *vertex, inner string) bool {
	return strings.HasPrefix(v.GetName(), d.scope+inner)
}

func (d *divergence) isPart(e edge) bool { return slices.Contains(d.partitions, e.vertex) }

// asLoop recognises the body of a loop, which stores the rows that are done and goes on with the others.
func (d *divergence) asLoop() map[*vertex]conversion {
	if !isCondition(d.sides.vertex) || len(d.partitions) == 0 || d.partitions[0].outputs != 2 {
		return nil
	}
	condition := d.sides.inputs[0]
	if !isCall(condition.vertex) || !d.has(condition.vertex, "while_cond/") {
		return nil
	}
	found, goesOn := map[*vertex]conversion{}, false
	for _, v := range d.order {
		switch {
		case v.role == parameter:
		case slices.Contains(v.inputs, d.sides) && !slices.Contains(d.partitions, v): // It partitions a list.
			return nil
		case v.is("TensorListPushBack") || !d.mayRepeatRows(v): // A gradient would count each copy of a row.
			return nil
		case v.is("TensorListScatterIntoExistingList") && d.isPart(v.inputs[2]) && v.inputs[2].output == 0:
			found[v] = (*scope).storeRows
		case (v.is("If") || v.is("StatelessIf")) && d.has(v, "while_body/"):
			goesOn = v.inputs[0].is("Any") && v.inputs[0].inputs[0] == condition
		}
	}
	if !goesOn || len(found) == 0 {
		return nil
	}
	return found
}

// asBranch recognises a call for each part, whose results are stitched together and have no other use.
func (d *divergence) asBranch() map[*vertex]conversion {
	if !strings.HasPrefix(path.Base(d.scope), "pfor") {
		return nil
	}
	found, sideOf := map[*vertex]conversion{}, map[edge]int{}
	for _, v := range d.partitions {
		for side := range v.outputs {
			sideOf[edge{v, side}] = side
		}
	}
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
		case !d.has(v, "") || holdsVariants(v) || !d.mayRepeatRows(v):
			return nil
		case v.is("DynamicStitch") && d.joinsAll(v, sideOf):
			found[v] = stitchInPlace(d.sides)
			continue
		case len(sides) > 1:
			return nil
		case isCall(v):
			found[v] = callIfTaken(d.sides, sides[0])
		case structural[v.GetOp()] == nil && ruleFor(v) != nil:
			found[v] = (*scope).unlessSkipped
		case !v.is("Identity"):
			return nil
		}
		for output := range v.outputs {
			sideOf[edge{v, output}] = sides[0]
		}
	}
	if slices.ContainsFunc(d.body.results, func(e edge) bool { _, depends := sideOf[e]; return depends }) {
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

// acrossRows matches the name of the call that pfor makes for a reduction over its iterations.
var acrossRows = regexp.MustCompile(`IdentityN[^/]*/pfor[^/]*/[^/]*Call`)

// mayRepeatRows reports whether nothing would show if v, with all that it calls, were given a row twice.
func (l *library) mayRepeatRows(v *vertex) bool {
	seen := map[string]bool{}
	for pending := []*pb.Node{{Name: v.GetName(), Op: v.GetOp(), Attr: v.GetAttr()}}; len(pending) > 0; pending = pending[1:] {
		op := pending[0].GetOp()
		if draws(op) || acrossRows.MatchString(pending[0].GetName()) ||
			hasEffect(op) && op != "Assert" && !strings.HasPrefix(op, "CheckNumerics") {
			return false
		}
		for _, name := range callees(pending[0]) {
			if !seen[name] {
				seen[name], pending = true, append(pending, l.functions[name].GetNodeDef()...)
			}
		}
		l.spend(1)
	}
	return true
}

func draws(op string) bool {
	return !strings.HasPrefix(op, "Stateless") &&
		slices.ContainsFunc([]string{"Random", "Multinomial", "TruncatedNormal"}, func(word string) bool { return strings.Contains(op, word) })
}
