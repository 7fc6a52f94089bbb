package tensorflow

import (
	"slices"
	"strings"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/open"
	"github.com/weft/weft/internal/load/dataflow"
	"github.com/weft/weft/internal/load/tensorflow/node"
	"github.com/weft/weft/internal/load/tensorflow/pb"
)

// pfor writes a branch as a call for each side, on the rows that take it:
//
//	places = partition(range(n), sides)
//	y = stitch(places, [side(gather(x, places[i])) for i, side in branches])

// vectorisedBranch is such a branch.
type vectorisedBranch struct {
	sides      edge // the part that each row goes to
	partitions []*vertex
	within     []*vertex // what lies between the partitions and the stitches, in order
	sideOf     map[edge]int
	stitches   []*vertex
}

// partitionsOfPfor tells pfor's partitions from a user's, whose code may work across the rows of a part.
// pfor counts the rows of a side with Reshape(Size(part)) even if nothing needs that, so this reads the nodes as they are in the file.
func (r *resolver) partitionsOfPfor() map[string]bool {
	operand := func(n *pb.Node, op string) *pb.Node {
		if n.GetOp() != op || len(n.GetInput()) == 0 {
			return nil
		}
		name, _, _ := strings.Cut(n.GetInput()[0], ":")
		if place, found := r.places[name]; found {
			return r.nodes[place]
		}
		return nil
	}
	sidesOf := func(n *pb.Node) string {
		if n.GetOp() != "DynamicPartition" || len(n.GetInput()) < 2 {
			return ""
		}
		return n.GetInput()[1]
	}
	counted, partitions := map[string]bool{}, map[string]bool{}
	for _, n := range r.nodes {
		counted[sidesOf(operand(operand(n, "Reshape"), "Size"))] = true
	}
	for _, n := range r.nodes {
		if sides := sidesOf(n); sides != "" && counted[sides] {
			partitions[n.GetName()] = true
		}
	}
	return partitions
}

// findBranches replaces each vectorised branch of a body with one vertex, whose outputs its stitches pass on.
func (l *library) findBranches(b *body) {
	if !l.rowwise {
		return
	}
	order, _ := trySorting(b.roots())
	tried := map[edge]bool{}
	for _, first := range order {
		if !first.byPfor || !isPartition(first) || tried[first.inputs[1]] {
			continue
		}
		tried[first.inputs[1]] = true
		current, _ := trySorting(b.roots())
		l.spend(len(current))
		if br := findBranch(b, current, first); br != nil && !l.mixesRows(br.within, br.parts()) {
			br.replace(b, current)
		}
	}
}

// stackingOps are those with which pfor counts a part's rows, and repeats a result that is the same for all of them.
var stackingOps = []string{"Identity", "Size", "Shape", "Pack", "Reshape", "Cast", "OnesLike", "Fill", "ConcatV2", "ExpandDims", "Tile"}

// findBranch recognises the branch that a partition belongs to. What is computed from the parts must have no use but in its stitches.
func findBranch(b *body, order []*vertex, first *vertex) *vectorisedBranch {
	br := &vectorisedBranch{sides: first.inputs[1], sideOf: map[edge]int{}}
	hasSide := func(e edge) bool { _, depends := br.sideOf[e]; return depends }
	for _, v := range order {
		var sides []int
		for _, in := range v.inputs {
			if hasSide(in) {
				sides = union(sides, []int{br.sideOf[in]})
			}
		}
		switch {
		case sides == nil && isPartition(v) && v.inputs[1] == br.sides && v.outputs == first.outputs:
			br.partitions = append(br.partitions, v)
			for side := range v.outputs {
				br.sideOf[edge{v, side}] = side
			}
		case sides == nil:
		case v.is("DynamicStitch") && !holdsVariants(v) && br.joinsAll(v):
			br.stitches = append(br.stitches, v)
		case len(sides) == 1 && (isCall(v) || slices.Contains(stackingOps, v.GetOp()) || v.is("GatherV2") && br.isPart(v.inputs[1]) && !hasSide(v.inputs[0])):
			br.within = append(br.within, v)
			for output := range v.outputs {
				br.sideOf[edge{v, output}] = sides[0]
			}
		default:
			return nil
		}
	}
	if len(br.stitches) == 0 || slices.ContainsFunc(b.results, hasSide) {
		return nil
	}
	return br
}

func (br *vectorisedBranch) isPart(e edge) bool { return slices.Contains(br.partitions, e.vertex) }

func (br *vectorisedBranch) parts() map[edge]bool {
	parts := map[edge]bool{}
	for e := range br.sideOf {
		parts[e] = br.isPart(e)
	}
	return parts
}

// places is the partition that says where the stitches put each row.
func (br *vectorisedBranch) places() *vertex { return br.stitches[0].inputs[0].vertex }

// joinsAll reports whether a stitch takes each part of one partition once, with what has been computed from that side alone.
func (br *vectorisedBranch) joinsAll(stitch *vertex) bool {
	partition := stitch.inputs[0].vertex
	n, seen := partition.outputs, map[int]bool{}
	if len(stitch.inputs) != 2*n || !br.isPart(stitch.inputs[0]) || len(br.stitches) > 0 && br.places() != partition {
		return false
	}
	for i, places := range stitch.inputs[:n] {
		if side, depends := br.sideOf[stitch.inputs[n+i]]; places.vertex == partition && depends && side == places.output {
			seen[side] = true
		}
	}
	return len(seen) == n
}

// replace puts one vertex in place of the branch, unless that would have to wait for itself.
func (br *vectorisedBranch) replace(b *body, order []*vertex) {
	members := slices.Concat(br.partitions, br.within, br.stitches)
	isMember := func(v *vertex) bool { return slices.Contains(members, v) }
	first := br.stitches[0]
	whole := &vertex{Node: node.New(&pb.Node{Name: first.GetName(), Op: "Case"}), place: first.place, outputs: len(br.stitches), special: br.build, holds: br.within}
	for _, v := range members {
		whole.inputs = union(whole.inputs, slices.DeleteFunc(slices.Clone(v.inputs), func(e edge) bool { _, inside := br.sideOf[e]; return inside }))
		whole.after = union(whole.after, slices.DeleteFunc(slices.Clone(v.after), isMember))
	}
	if slices.ContainsFunc(sorted(whole.needs()), isMember) {
		return
	}
	awaitWhole := func(awaited []*vertex) {
		for i, v := range awaited {
			if isMember(v) {
				awaited[i] = whole
			}
		}
	}
	awaitWhole(b.targets)
	for _, v := range order {
		awaitWhole(v.after)
	}
	for i, stitch := range br.stitches {
		original := *stitch
		br.stitches[i] = &original
		stitch.role, stitch.inputs, stitch.after = passing, []edge{{whole, i}}, nil
	}
}

func (br *vectorisedBranch) build(s *scope, v *vertex, _ []value) []value {
	return s.preferMap(v, func(s *scope) []value { return br.asMap(s, v) }, func(s *scope) []value {
		s.performAll(slices.Concat(br.partitions, br.within, br.stitches))
		return ir.Each(br.stitches, func(stitch *vertex) value { return s.value(edge{stitch, 0}) })
	})
}

func (s *scope) performAll(vertices []*vertex) {
	s.perform(ir.Each(vertices, func(v *vertex) step { return step{vertex: v} }))
}

// asMap builds the branch for each row alone. Each part is then that row, and so is each gather by its place.
func (br *vectorisedBranch) asMap(s *scope, v *vertex) []value {
	places, ways := br.places(), br.places().outputs
	gathers := slices.DeleteFunc(slices.Clone(br.within), func(v *vertex) bool { return !v.is("GatherV2") || v.inputs[1].vertex != places })
	sides := s.compute(v, func(c *dataflow.Context) {
		sides := c.In(0)
		if !c.IsRange(c.In(1)) || sides.Rank() != 1 {
			c.Unsupported("its rows are not stitched in order")
		}
		if !isCondition(br.sides.vertex) || ways < 2 {
			c.Check(c.And(c.Ge(sides, 0), c.Lt(sides, ways)), "the partition %v is not in [0, %d)", sides, ways)
		}
		c.Return(sides)
	}, s.value(br.sides), s.value(places.inputs[0]))
	rows := []value{sides}
	for _, partition := range br.partitions {
		rows = append(rows, s.value(partition.inputs[0]))
	}
	for _, gather := range gathers {
		rows = append(rows, s.compute(gather, allRows(gather), s.value(gather.inputs[0]), s.value(gather.inputs[2]), sides))
	}
	return s.mapRows(v, s.tensors(rows), func(s *scope, row []value) []value {
		known := slices.Concat(br.partitions, gathers)
		for i, v := range known {
			for output := range v.outputs {
				s.values[edge{v, output}] = row[1+i]
			}
		}
		return s.branch(v, row[0], nil, ir.Each(ir.Axes(ways), func(side int) part {
			return func(g *dataflow.Graph, _ []value) []value { return br.side(s.within(g), side, known) }
		})...)
	})
}

// allRows lowers a GatherV2 of all rows in order, from its tensor, its axis and a vector that is as long as its indices.
func allRows(gather *vertex) dataflow.Lowering {
	batched := gather.GetAttr()["batch_dims"].GetI() != 0
	return func(c *dataflow.Context) {
		if batched || c.Int(c.In(1)) != 0 || c.In(0).Rank() == 0 {
			c.Unsupported("it gathers no rows")
		}
		pair := []*ir.Value{c.In(0), c.In(2)}
		c.Lengths().Match(pair, open.Axis{Of: 0}, open.Axis{Of: 1})
		c.Return(pair[0])
	}
}

// side builds one side, but for the vertices whose values are known, and gives what it hands to each stitch.
func (br *vectorisedBranch) side(s *scope, side int, known []*vertex) []value {
	s.performAll(slices.DeleteFunc(slices.Clone(br.within), func(v *vertex) bool {
		return slices.Contains(known, v) || !slices.ContainsFunc(v.inputs, func(e edge) bool { own, has := br.sideOf[e]; return has && own == side })
	}))
	return ir.Each(br.stitches, func(stitch *vertex) value {
		n := len(stitch.inputs) / 2
		return s.value(stitch.inputs[n+slices.Index(stitch.inputs[:n], edge{br.places(), side})])
	})
}
