package tensorflow

import (
	"slices"

	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/base/limit"
	"github.com/weft/weft/internal/ir"
)

// TF1 has no branches: a Switch gives its value on one of its outputs, all that uses another
// is dead and does not run, and a Merge gives whichever of its inputs is alive.

// choice is what a Switch tests. A Bool selector has two ways, of which false is the first.
type choice struct {
	selector edge
	ways     int
}

// condition says that a choice goes one way.
type condition struct {
	choice
	side int
}

// everySide is the side of the last condition of a Merge.
const everySide = -1

// switchN is the Switch with any number of ways that freezing makes of a Case.
const switchN = "_SwitchN"

func (v *vertex) isSwitch() bool { return v.is("Switch") || v.is(switchN) && len(v.inputs) == 2 }

// guard lists, outermost first, the conditions under which a vertex is alive. It never changes.
type guard []condition

// never is the guard of a vertex that cannot be alive, since it needs two sides of one choice.
var never = guard{{side: everySide - 1}}

func (g guard) isNever() bool { return len(g) == 1 && g[0] == never[0] }

func (g guard) and(c condition) guard {
	switch side, _ := g.without(c.choice); {
	case g.isNever() || side == c.side && side != everySide:
		return g
	case c == never[0] || side != everySide:
		return never
	case len(g) >= limit.GraphDepth:
		fault.Raise(fault.ErrLimit, "the graph's conditions nest more than %d deep", limit.GraphDepth)
	}
	return append(slices.Clip(g), c)
}

func (g guard) join(other guard) guard {
	if len(g) < len(other) {
		g, other = other, g
	}
	if slices.Equal(g[:len(other)], other) {
		return g
	}
	for _, c := range other {
		if !slices.Contains(g, c) {
			g = g.and(c)
		}
	}
	return g
}

// choiceOf finds what a Switch tests, behind the nodes that only hand it on.
func choiceOf(v *vertex) choice {
	e := v.inputs[1]
	for e.is("Identity") || e.isSwitch() {
		e = e.inputs[0]
	}
	return choice{e, v.outputs}
}

// guardOf gives the conditions under which an edge is alive.
func (b *body) guardOf(e edge) guard {
	if !e.isSwitch() {
		return b.guardAfter(e.vertex)
	}
	switch c := (condition{choiceOf(e.vertex), e.output}); {
	case c == b.assumed:
		return b.guards[e.vertex]
	case c.choice == b.assumed.choice:
		return never
	default:
		return b.guards[e.vertex].and(c)
	}
}

// guardAfter gives the conditions under which a vertex has run.
func (b *body) guardAfter(v *vertex) guard {
	g := b.guards[v]
	if len(g) > 0 && g[len(g)-1].side == everySide {
		return g[:len(g)-1]
	}
	return g
}

func (b *body) findGuards(order []*vertex) {
	b.guards, b.alive, b.sole = map[*vertex]guard{}, map[*vertex][]int{}, map[*vertex]int{}
	for _, v := range order {
		var g guard
		switch {
		case v.is("ControlTrigger"): // which runs after the dead too
		case v.is("Merge"):
			g = b.mergedGuard(v)
		default:
			for _, in := range v.inputs {
				g = g.join(b.guardOf(in))
			}
			for _, needed := range v.after {
				g = g.join(b.guardAfter(needed))
			}
		}
		if len(g) > 0 {
			b.guards[v] = g
		}
	}
}

// mergedGuard is the guard of a Merge of which at most one input can be alive,
// or whose inputs differ only in the side of one choice. For any other it is nil.
func (b *body) mergedGuard(merge *vertex) guard {
	possible := slices.DeleteFunc(ir.Axes(len(merge.inputs)), func(i int) bool { return b.guardOf(merge.inputs[i]).isNever() })
	switch len(possible) {
	case 0:
		return never
	case 1:
		b.sole[merge] = possible[0]
		g := b.guardOf(merge.inputs[possible[0]])
		for _, needed := range merge.after {
			if waits := b.guardAfter(needed); !waits.isNever() { // A Merge also runs after the dead.
				g = g.join(waits)
			}
		}
		return g
	}
	within := func(g, other guard) bool {
		return !slices.ContainsFunc(g, func(c condition) bool { return !slices.Contains(other, c) })
	}
	first, second := b.guardOf(merge.inputs[0]), b.guardOf(merge.inputs[1])
	var deciding choice
	for _, c := range first {
		if side, _ := second.without(c.choice); side != everySide && side != c.side {
			deciding = c.choice
		}
	}
	if deciding.ways != len(merge.inputs) {
		return nil
	}
	_, shared := first.without(deciding)
	inputs := ir.Repeat(-1, deciding.ways)
	for i, in := range merge.inputs {
		side, rest := b.guardOf(in).without(deciding)
		if side == everySide || inputs[side] >= 0 || !within(shared, rest) || !within(rest, shared) {
			return nil
		}
		inputs[side] = i
	}
	b.alive[merge] = inputs
	return shared.and(condition{deciding, everySide})
}

// without takes out the condition on a choice, and tells its side, or everySide if there is none.
func (g guard) without(c choice) (side int, rest guard) {
	for i, held := range g {
		if held.choice == c {
			return held.side, slices.Concat(g[:i], g[i+1:])
		}
	}
	return everySide, g
}
