// Package lockstep runs the lanes of a map one after another, and lets those
// that reach the same point of the program meet there.
//
// A lane runs until it ends or must wait for others. When all wait, those at the
// earliest place meet: no other lane can still get there. Only one lane runs at
// a time, and coroutines begin only once a lane has waited.
package lockstep

import (
	"iter"
	"slices"

	"github.com/weft/weft/internal/base/array"
)

// Lane is one lane of a running map.
type Lane struct {
	Index int

	group *group
	// place orders the points of a run. For the map and each loop or branch around the
	// point, it has the branch taken and the meetings, loops and branches passed in it.
	place   []int
	yield   func(struct{}) bool // nil for a lane on Run's own goroutine
	resume  func() (struct{}, bool)
	combine Combine
	values  []*array.Array // what it brings to a meeting, and then what it takes away
}

// Combine gets a Bool for each lane that says whether it is present, and each value
// stacked, with zeros for the absent lanes. All that are present share its results.
type Combine func(present *array.Array, stacks []*array.Array) []*array.Array

type group struct {
	size, begun    int
	body           func(*Lane)
	ready, waiting []*Lane
	stops          []func()
}

// abandoned unwinds a waiting lane after another has panicked.
type abandoned struct{}

// Run calls body for n lanes.
func Run(n int, body func(*Lane)) {
	g := &group{size: n, body: body}
	defer func() {
		for _, stop := range g.stops {
			stop()
		}
	}()
	for g.begun < n {
		body(g.begin())
	}
	g.runOthers()
}

func (g *group) begin() *Lane {
	g.begun++
	return &Lane{Index: g.begun - 1, group: g, place: []int{0}}
}

// runOthers runs coroutines until all have ended, or it is the turn of the lane that has none.
func (g *group) runOthers() {
	for {
		switch {
		case len(g.ready) > 0:
			lane := g.ready[0]
			g.ready = g.ready[1:]
			if lane.yield == nil {
				return
			}
			lane.resume()
		case g.begun < g.size:
			g.spawn(g.begin())
		case len(g.waiting) > 0:
			g.meet()
		default:
			return
		}
	}
}

func (g *group) spawn(lane *Lane) {
	resume, stop := iter.Pull(func(yield func(struct{}) bool) {
		defer func() {
			if cause := recover(); cause != nil && cause != (abandoned{}) {
				panic(cause)
			}
		}()
		lane.yield = yield
		g.body(lane)
	})
	lane.resume, g.stops = resume, append(g.stops, stop)
	resume()
}

// meet serves the lanes that wait at the earliest place.
func (g *group) meet() {
	first := slices.MinFunc(g.waiting, func(a, b *Lane) int { return slices.Compare(a.place, b.place) })
	g.waiting = slices.DeleteFunc(g.waiting, func(lane *Lane) bool {
		here := slices.Equal(lane.place, first.place)
		if here {
			g.ready = append(g.ready, lane)
		}
		return here
	})
	slices.SortFunc(g.ready, func(a, b *Lane) int { return a.Index - b.Index })

	present, stacks := array.New(array.Of(array.Bool, g.size)), make([]*array.Array, len(first.values))
	for i, x := range first.values {
		stacks[i] = array.New(array.Of(x.DType, slices.Concat([]int{g.size}, x.Shape)...))
	}
	for _, lane := range g.ready {
		present.SetBits(lane.Index, 1)
		for i, x := range lane.values {
			copy(stacks[i].Data[lane.Index*len(x.Data):], x.Data)
		}
	}
	results := first.combine(present, stacks)
	for _, lane := range g.ready {
		lane.values = results
	}
}

// Meet waits for all lanes that get to this point, and has one of them combine their values.
func (l *Lane) Meet(values []*array.Array, combine Combine) []*array.Array {
	l.values, l.combine, l.group.waiting = values, combine, append(l.group.waiting, l)
	if l.yield == nil {
		l.group.runOthers()
	} else if !l.yield(struct{}{}) {
		panic(abandoned{})
	}
	l.place[len(l.place)-1]++
	return l.values
}

// Enter notes that the lane begins a branch, or with 0 a loop. A nil Lane notes nothing.
func (l *Lane) Enter(branch int) *Lane {
	if l != nil {
		l.place = append(l.place, branch, 0)
	}
	return l
}

// Leave notes the end of what Enter began.
func (l *Lane) Leave() {
	if l != nil {
		l.place = l.place[:len(l.place)-2]
		l.place[len(l.place)-1]++
	}
}
