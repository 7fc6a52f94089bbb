package trace

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/front/variable"
	"github.com/weft/weft/internal/ir"
)

// use is what the lanes of a map do to a variable. Any two together would depend on their order.
type use string

const (
	read        use = "reads"
	added       use = "adds to"
	overwritten use = "assigns"
)

// note records a use of c, and reports whether lanes share it.
func (g *Graph) note(c *variable.Cell, u use) (shared bool) {
	if g.depth() == 0 || c.Private() {
		return false
	}
	if u != read {
		g.requireLanesApart()
	}
	if earlier, found := g.uses[c]; found && earlier != u {
		fault.Raise(fault.ErrInvalid, "a map %s and %s one variable, so the outcome would depend on the order of its lanes: "+
			"Read before or after the map, and update within it by AssignAdd alone", earlier, u)
	}
	g.uses[c] = u
	return true
}

func (g *Graph) requireLanesApart() {
	if slices.ContainsFunc(g.lanes, func(l *lane) bool { return l.combining }) {
		fault.Raise(fault.ErrUnsupported, "a function that runs once for all lanes cannot change a variable or a Generator: return the value, or pass a Key")
	}
}

func (g *Graph) anyOverwritten() bool {
	for _, u := range g.uses {
		if u == overwritten {
			return true
		}
	}
	return false
}

// Read returns the value that a variable has at this point of the program.
func (g *Graph) Read(c *variable.Cell) *Value {
	g.note(c, read)
	if g.eager() {
		return Concrete(variable.Snapshot(c)[0])
	}
	return g.wrap([]*ir.Value{g.Vars.Read(g.builder, c)})[0]
}

// Write gives a variable a value from this point of the program on.
func (g *Graph) Write(c *variable.Cell, x *Value) {
	g.write(c, x)
	g.noteAssign(c, false)
}

func (g *Graph) write(c *variable.Cell, x *Value) {
	x.Pin("Assign")
	shared := g.note(c, overwritten)
	if g.eager() {
		c.Set(x.Array())
		return
	}
	g.builder.Pos = Caller()
	if shared {
		g.Vars.Overwrite(g.builder, c, g.lift([]*Value{x})[0])
	} else {
		g.Vars.Write(g.builder, c, g.lift([]*Value{x})[0])
	}
}

// Update gives a variable the value that add returns for it, which is its argument plus something else.
// Under a map that argument is the lane's own sum so far, and the lanes' sums are added up.
func (g *Graph) Update(c *variable.Cell, add func(sum *Value) *Value) {
	g.update(c, add)
	g.noteAdd(c, add)
}

// Add is Update for adding x, which has the variable's type.
func (g *Graph) Add(c *variable.Cell, x *Value) {
	g.Update(c, func(sum *Value) *Value { return plus(sum, x) })
}

func (g *Graph) update(c *variable.Cell, add func(sum *Value) *Value) {
	g.note(c, added)
	if g.eager() {
		c.Set(add(Concrete(variable.Snapshot(c)[0])).Array())
		return
	}
	sum := add(g.wrap([]*ir.Value{g.Vars.Read(g.builder, c)})[0])
	sum.Pin("AssignAdd")
	g.Vars.Write(g.builder, c, g.lift([]*Value{sum})[0])
}

// isSummed reports whether the present code is a lane's, and adds to c.
func (g *Graph) isSummed(c *variable.Cell) bool { return g.depth() > 0 && g.uses[c] == added }

func plus(x, y *Value) *Value {
	return Apply("AssignAdd", []*Value{x, y}, func(b *ir.Builder, args []*ir.Value) []*ir.Value { return b.Emit(ir.Add, nil, args) })[0]
}

// stream is a variable that random keys come from, and what moves it on by one.
type stream struct {
	state *variable.Cell
	next  func()
}

// Draw returns what tells this draw from a stream apart from all others that the
// enclosing maps make from its present state: for each map, the lane and the number of
// its draws so far. A whole map in which some lane draws counts as one draw of the code
// around it, so next is called after the outermost. Replicas that share the stream add their id.
func (g *Graph) Draw(state *variable.Cell, next func()) (path []*Value) {
	g.requireLanesApart()
	s := stream{state, next}
	for depth, l := range g.lanes {
		if l.counters[state] == nil {
			if l.counters == nil {
				l.counters = map[*variable.Cell]*variable.Cell{}
			}
			l.counters[state] = variable.NewPrivate(array.Scalar(array.Int32, 0), depth+1)
		}
		if !slices.ContainsFunc(l.streams, func(s stream) bool { return s.state == state }) {
			l.streams = append(l.streams, s)
		}
		path = append(path, l.index, g.Read(l.counters[state]))
	}
	g.advance(s)
	if g.replica.shares(state) {
		path = append(path, g.replica.ID)
	}
	return path
}

// advance counts one draw from a stream.
func (g *Graph) advance(s stream) {
	if l := g.innermost(); l != nil {
		g.Update(l.counters[s.state], func(count *Value) *Value { return plus(count, index(1)) })
	} else {
		s.next()
	}
}

// drawsOf counts the draws of a lane that has ended, from each of its map's streams.
func (g *Graph) drawsOf(l *lane) []*Value {
	counts := ir.Repeat(index(0), len(l.streams))
	for i, s := range l.streams {
		if counter := l.counters[s.state]; counter != nil {
			counts[i] = g.Read(counter)
		}
	}
	return counts
}

// advanceIfDrawn is advance unless all counts are 0. A draw that no lane reaches must
// not count, since an eager graph never sees it.
func (g *Graph) advanceIfDrawn(s stream, counts *Value) {
	drawn := ApplyOpen("Next", []*Value{counts}, func(b *ir.Builder, x []*ir.Value) []*ir.Value {
		most := b.Reduce(ir.Max, x[0], ir.Axes(x[0].Rank())...)
		return []*ir.Value{b.Compare(ir.GT, most, b.Scalar(array.Int32, 0))}
	})[0]
	g.If("Next", drawn, func([]*Value) []*Value { g.advance(s); return nil }, func([]*Value) []*Value { return nil })
}
