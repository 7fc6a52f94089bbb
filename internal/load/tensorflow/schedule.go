package tensorflow

import (
	"container/heap"
	"slices"
)

// step is one vertex to run, or else a fork.
type step struct {
	*vertex
	fork *fork
}

// fork is a branch, made of the vertices that one choice guards.
type fork struct {
	choice
	sides  [][]step
	merges []*vertex
	// escapes lists what is used after the fork with no Merge, as by the gradient of a cond.
	escapes [][]edge
}

// scheduler orders a body. Of the vertices that are ready, the first in the file goes first:
// that is the order in which the program made them.
type scheduler struct {
	*body
	uses map[edge]int
	// forksWait says that the order cannot be seen, so a fork waits for all else that is ready.
	// A frozen graph may list what a branch needs after the start of that branch, which would split it in two.
	forksWait bool
}

func (b *body) schedule(l *library) []step {
	if b.guards != nil {
		return b.steps
	}
	order := sorted(b.roots())
	b.findGuards(order)
	order = slices.DeleteFunc(order, func(v *vertex) bool { return b.guards[v].isNever() })
	s := &scheduler{body: b, uses: map[edge]int{}}
	s.forksWait = len(b.guards) > 0 && !slices.ContainsFunc(order, func(v *vertex) bool { return !l.isRepeatable(v) })
	b.awaited = map[*vertex]bool{}
	for _, v := range append(slices.Clip(order), &vertex{role: passing, inputs: b.results, after: b.targets}) {
		for _, in := range v.inputs {
			s.uses[in]++
		}
		for _, needed := range v.after {
			b.awaited[needed] = true
		}
		if v.isSwitch() { // any later fork may test it again
			s.uses[choiceOf(v).selector]++
		}
		// TensorFlow writes a Switch where a branch first uses its value. Left there, it would split the branch into two forks.
		if v.isSwitch() && v.inputs[0] != v.inputs[1] {
			v.place = min(v.place, v.inputs[1].place)
		}
	}
	b.steps = s.arrange(order, 0)
	return b.steps
}

type readyHeap []*vertex

func (h readyHeap) Len() int           { return len(h) }
func (h readyHeap) Less(i, j int) bool { return h[i].place < h[j].place }
func (h readyHeap) Swap(i, j int)      { h[i], h[j] = h[j], h[i] }
func (h *readyHeap) Push(v any)        { *h = append(*h, v.(*vertex)) }

func (h *readyHeap) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}

// worklist hands out vertices once those that they need are done.
type worklist struct {
	waiting    map[*vertex]int
	dependents map[*vertex][]*vertex
	ready      readyHeap
	guarded    map[choice][]*vertex // the ready ones again, by their next choice
	taken      map[*vertex]bool
	choiceOf   func(*vertex) (choice, bool)
}

func newWorklist(vertices []*vertex, choiceOf func(*vertex) (choice, bool)) *worklist {
	w := &worklist{waiting: map[*vertex]int{}, dependents: map[*vertex][]*vertex{}, guarded: map[choice][]*vertex{}, taken: map[*vertex]bool{}, choiceOf: choiceOf}
	for _, v := range vertices { // which are in order
		count := 0
		for _, needed := range v.needs() {
			if _, among := w.waiting[needed]; among {
				count, w.dependents[needed] = count+1, append(w.dependents[needed], v)
			}
		}
		w.waiting[v] = count
		if count == 0 {
			w.offer(v)
		}
	}
	return w
}

func (w *worklist) offer(v *vertex) {
	heap.Push(&w.ready, v)
	if c, guarded := w.choiceOf(v); guarded {
		w.guarded[c] = append(w.guarded[c], v)
	}
}

func (w *worklist) finish(v *vertex) {
	for _, dependent := range w.dependents[v] {
		w.waiting[dependent]--
		if w.waiting[dependent] == 0 {
			w.offer(dependent)
		}
	}
}

// arrange orders vertices whose guards agree in their first depth conditions.
func (s *scheduler) arrange(vertices []*vertex, depth int) (steps []step) {
	w := newWorklist(vertices, func(v *vertex) (choice, bool) {
		if g := s.guards[v]; len(g) > depth {
			return g[depth].choice, true
		}
		return choice{}, false
	})
	var held readyHeap
	for len(w.ready)+len(held) > 0 {
		from := &w.ready
		if len(w.ready) == 0 {
			from = &held
		}
		v := heap.Pop(from).(*vertex)
		switch c, guarded := w.choiceOf(v); {
		case !guarded:
			steps = append(steps, step{vertex: v})
			w.finish(v)
		case w.taken[v]:
		case s.forksWait && from != &held:
			heap.Push(&held, v)
		default:
			steps = append(steps, step{fork: s.gather(w, c, depth)})
		}
	}
	return steps
}

// gather makes a fork of all that a choice guards and that needs nothing else first.
func (s *scheduler) gather(w *worklist, c choice, depth int) *fork {
	f := &fork{choice: c, sides: make([][]step, c.ways), escapes: make([][]edge, c.ways)}
	members := make([][]*vertex, c.ways)
	inside := map[edge]int{}
	for at := 0; at < len(w.guarded[c]); at++ {
		v := w.guarded[c][at]
		w.taken[v] = true
		for _, in := range v.inputs {
			inside[in]++
		}
		if side := s.guards[v][depth].side; side == everySide {
			f.merges = append(f.merges, v)
		} else {
			members[side] = append(members[side], v)
			w.finish(v)
		}
	}
	delete(w.guarded, c)
	for _, v := range f.merges {
		w.finish(v)
	}
	for side, vertices := range members {
		for _, v := range vertices {
			for output := range max(v.outputs, 1) {
				if e := (edge{v, output}); s.uses[e] > inside[e] {
					f.escapes[side] = append(f.escapes[side], e)
				}
			}
		}
		f.sides[side] = s.arrange(slices.Clip(vertices), depth+1)
	}
	return f
}
