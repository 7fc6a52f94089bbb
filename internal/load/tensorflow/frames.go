package tensorflow

import (
	"slices"
	"strings"

	"github.com/weft/weft/internal/load/tensorflow/node"
	"github.com/weft/weft/internal/load/tensorflow/pb"
)

// frame is a TF1 loop. Each value of its state goes Enter, Merge, Switch and then either through
// the body and a NextIteration back to the Merge, or out by an Exit.
type frame struct {
	name     string
	parent   *frame
	children map[string]*frame
	members  []*vertex // in order
	entries  []*vertex // what its Enters take from the parent

	// The parameters of both are the Merges, and then the Enters of what does not change.
	test, trip *body
	merges     []*vertex
}

// structureLoops replaces each loop among vertices with one vertex, whose outputs its Exits pass on.
func (l *library) structureLoops(vertices []*vertex) {
	if !slices.ContainsFunc(vertices, func(v *vertex) bool { return v.is("Enter") }) {
		return
	}
	next := map[*vertex]edge{}
	for _, v := range vertices {
		if i := slices.IndexFunc(v.inputs, func(in edge) bool { return in.is("NextIteration") }); i >= 0 && v.is("Merge") {
			next[v] = v.inputs[i]
			v.inputs = slices.Delete(v.inputs, i, i+1)
		}
	}
	frames := findFrames(sorted(vertices))
	for _, f := range frames {
		f.structure(next)
	}
	l.untangle(vertices)
	for _, f := range frames {
		f.requireSingleEffects()
	}
}

// untangle drops the control dependencies that make a loop wait for its own results. They come about
// when a gradient is built under a dependency on the loss, and TensorFlow gets by because it
// overlaps the trips of the gradient's bookkeeping with those that it keeps books on.
func (l *library) untangle(vertices []*vertex) {
	for {
		_, cycle := trySorting(vertices)
		first := slices.IndexFunc(cycle, func(v *vertex) bool { return v.frame != nil })
		if first < 0 {
			return
		}
		l.spend(len(vertices) / 8)
		cycle = slices.Concat(cycle[first:], cycle[:first+1])
		at := 0
		for ; at+1 < len(cycle) && !slices.Contains(cycle[at].after, cycle[at+1]); at++ {
		}
		if at+1 == len(cycle) {
			return
		}
		cycle[at].after = slices.DeleteFunc(cycle[at].after, func(v *vertex) bool { return v == cycle[at+1] })
	}
}

// findFrames puts each vertex into the frame in which it runs.
func findFrames(order []*vertex) (frames []*frame) {
	root := &frame{children: map[string]*frame{}}
	outputsIn := map[*vertex]*frame{}
	for _, v := range order {
		f := root
		for i, needed := range v.needs() {
			if i == 0 {
				f = outputsIn[needed]
			} else if outputsIn[needed] != f {
				v.fail("its inputs are in different loops")
			}
		}
		if v.is("Enter") {
			var name string
			v.attempt(func() { name = v.Text("frame_name") })
			if f.children[name] == nil {
				f.children[name] = &frame{name: name, parent: f, children: map[string]*frame{}}
				frames = append(frames, f.children[name])
			}
			f = f.children[name]
			f.entries = append(f.entries, v.inputs[0].vertex)
		}
		f.members = append(f.members, v)
		if v.is("Exit") {
			f = f.parent
			if f == nil {
				v.fail("it is in no loop")
			}
		}
		outputsIn[v] = f
	}
	return frames
}

func (f *frame) structure(next map[*vertex]edge) {
	loop := &vertex{Node: node.New(&pb.Node{Name: f.name, Op: "While"}), place: f.members[0].place, frame: f}
	f.test, f.trip = &body{}, &body{}
	var constants, exits []*vertex
	enter := func(v *vertex) {
		loop.inputs, loop.after, loop.place = append(loop.inputs, v.inputs[0]), append(loop.after, v.after...), min(loop.place, v.place)
	}
	for _, v := range f.members {
		switch _, looped := next[v]; {
		case looped:
			if len(v.inputs) != 1 || !v.inputs[0].is("Enter") {
				v.fail("a loop's Merge must join an Enter and a NextIteration")
			}
			enter(v.inputs[0].vertex)
			f.merges, f.trip.results = append(f.merges, v), append(f.trip.results, next[v])
		case v.is("Enter") && v.GetAttr()["is_constant"].GetB():
			constants = append(constants, v)
		case v.is("LoopCond"):
			f.test.results = append(f.test.results, edge{v, 0})
		case v.is("Exit"):
			exits = append(exits, v)
		}
	}
	if len(f.test.results) != 1 {
		loop.fail("a loop needs one LoopCond, and what is fetched uses %d: only what leaves a loop can be fetched", len(f.test.results))
	}
	computedOn := f.computedOn()
	for _, v := range constants {
		if !computedOn[v] { // This is how a control dependency enters a loop.
			nothing := &vertex{Node: node.New(&pb.Node{Name: v.GetName(), Op: "FakeParam"}), place: v.place, outputs: 1}
			v.inputs, v.after = []edge{{nothing, 0}}, append(v.after, v.inputs[0].vertex)
		}
		enter(v)
	}
	params := slices.Concat(f.merges, constants)
	f.test.params, f.trip.params, loop.outputs = params, params, len(params)
	f.cutEdges(loop, exits)
}

// computedOn marks the members whose values are used by more than an Identity that only orders.
func (f *frame) computedOn() map[*vertex]bool {
	used := map[*vertex]bool{}
	for _, child := range f.children {
		for _, v := range child.entries {
			used[v] = true
		}
	}
	for _, v := range slices.Backward(f.members) {
		for _, in := range v.inputs {
			used[in.vertex] = used[in.vertex] || used[v] || !v.is("Identity")
		}
	}
	return used
}

// cutEdges leaves the condition and the body with no way in but their parameters.
func (f *frame) cutEdges(loop *vertex, exits []*vertex) {
	test := f.test.results[0]
	positions := map[edge]int{}
	for i, v := range f.test.params {
		positions[edge{v, 0}] = i
	}
	for _, v := range exits {
		out := v.inputs[0]
		if !out.is("Switch") || out.output != 0 || out.inputs[1] != test {
			v.fail("it must take the false side of a Switch on its loop's condition")
		}
		position, found := positions[out.inputs[0]]
		if !found {
			v.fail("what leaves a loop must be its state")
		}
		v.role, v.inputs, v.after = passing, []edge{{loop, position}}, nil
	}
	for _, v := range f.members {
		if v.is("Switch") && v.inputs[1] == test {
			v.role, v.inputs = passing, v.inputs[:1]
		} else if v.is("NextIteration") || v.is("LoopCond") {
			v.role = passing
		}
	}
	for _, v := range f.merges {
		f.test.targets = append(f.test.targets, v.after...)
	}
	for _, v := range f.test.params {
		v.role, v.inputs, v.after = parameter, nil, nil
	}
}

// requireSingleEffects refuses what would go wrong because the body computes anew what it needs of the condition.
func (f *frame) requireSingleEffects() {
	repeats := func(v *vertex) bool {
		return hasEffect(v.GetOp()) || strings.Contains(v.GetOp(), "Random") && !strings.HasPrefix(v.GetOp(), "Stateless")
	}
	if !slices.ContainsFunc(f.members, repeats) {
		return
	}
	inTest := map[*vertex]bool{}
	for _, v := range sorted(f.test.roots()) {
		inTest[v] = true
	}
	for _, v := range sorted(f.trip.roots()) {
		if inTest[v] && repeats(v) {
			v.fail("weft does not support a loop whose body uses this effect of its condition")
		}
	}
}
