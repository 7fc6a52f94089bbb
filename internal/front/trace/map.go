package trace

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/eval/lockstep"
	"github.com/weft/weft/internal/front/variable"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/open"
	"github.com/weft/weft/internal/pass/batch"
)

// mapping is one use of Map.
type mapping struct {
	owner    string
	n, chunk int       // n is the bound, if the count is open
	count    open.Size // of the lanes
	body     func(index *Value, rows []*Value) []*Value
	crossed  bool     // its own code has combined its lanes
	form     any      // of the results that they last got
	streams  []stream // that its lanes draw from
}

// lane is the code of a map: for one lane in an eager graph, and otherwise for all of a chunk.
type lane struct {
	*mapping
	index     *Value // in the map
	row       *Value // in the chunk
	rows      int    // of the chunk
	step      *lockstep.Lane
	counters  map[*variable.Cell]*variable.Cell // of the draws from each stream
	combining bool                              // the present code runs once for all lanes
}

// Map runs body for each of count lanes, on the lane's index and its row of each of xs,
// and stacks the results. An x with a single row gives it to every lane. At most
// chunk lanes run at once, unless that is 0.
func (g *Graph) Map(owner string, count open.Size, chunk int, xs []*Value, body func(lane *Value, rows []*Value) []*Value) (stacks []*Value) {
	n := count.Bound()
	requireCount(n)
	if !count.IsConst() {
		g.requireOwn(xs)
		g.admit(count)
		g.fixIfOutlining(count)
	}
	if chunk == 0 || chunk > n || !count.IsConst() && !isTrue(g.lengths.Less(open.Const(chunk), count)) {
		chunk = n
	}
	repeated := make([]*Value, len(xs))
	var mapped []int
	for i, x := range xs {
		if !x.Dims()[0].Is(1) || n == 1 {
			mapped = append(mapped, i)
		} else {
			repeated[i] = rowsAt(owner, xs[i:i+1], index(0))[0]
		}
	}
	m := &mapping{owner: owner, n: n, count: count, chunk: chunk, body: func(index *Value, own []*Value) []*Value {
		rows := slices.Clone(repeated)
		for i, position := range mapped {
			rows[position] = own[i]
		}
		return body(index, rows)
	}}
	xs = ir.Pick(xs, mapped)
	if g.depth() == 0 {
		g.uses = map[*variable.Cell]use{}
	}
	params := slices.Concat([]trueType{trueIndex}, ir.Each(xs, (*Value).rowType))
	var draws []*Value
	switch {
	case !g.eager() && chunk == n:
		stacks = g.emit(ir.ParallelFor, ir.Lanes(n), xs, g.laneRegion(m, params, nil, n))
	case !g.eager():
		g.builder.Pos = Caller()
		stacks = g.wrap(open.Of(g.builder).InChunks(count, chunk, g.lift(xs), func(first *ir.Value, rows int) *ir.Region {
			return g.laneRegion(m, params, first, rows)
		}))
	case n == 0:
		stacks = noRows(g.resultTypes(owner, ir.Each(params, trueType.bounds), func(p []*Value) []*Value { return g.inLane(&lane{mapping: m, index: p[0], row: p[0]}, p[1:]) }))
	default:
		stacks, draws = g.mapEagerly(m, xs)
	}
	if !g.eager() {
		own := len(stacks) - len(m.streams)
		stacks, draws = stacks[:own], stacks[own:]
	}
	for i, counts := range draws {
		g.advanceIfDrawn(m.streams[i], counts)
	}
	return stacks
}

func (g *Graph) inLane(l *lane, rows []*Value) []*Value {
	outer, width := g.lanes, g.width
	g.lanes, g.width = append(slices.Clip(outer), l), max(width, 1)*float64(l.rows)
	defer func() { g.lanes, g.width = outer, width }()
	return l.body(l.index, rows)
}

// laneRegion traces the region of a chunk that starts at lane first, or of the whole map if that is nil.
func (g *Graph) laneRegion(m *mapping, params []trueType, first *ir.Value, rows int) *ir.Region {
	pos := Caller()
	r := g.openRegion(m.owner, params, func(p []*Value) []*Value {
		l := &lane{mapping: m, index: p[0], row: p[0], rows: rows}
		if first != nil {
			l.index = g.wrap([]*ir.Value{g.builder.Apply(ir.Add, first, p[0].node)})[0]
		}
		results := g.inLane(l, p[1:])
		return slices.Concat(results, g.drawsOf(l))
	})
	g.builder.Pos = pos
	if m.crossed || g.anyOverwritten() {
		g.requireInvariants(r)
	}
	return r
}

// requireInvariants refuses a value that differs between the lanes of a map where all must agree.
func (g *Graph) requireInvariants(body *ir.Region) {
	varies := batch.Varying(body, g.Vars.IsRead)
	for op := range body.All() {
		if g.Vars.IsOverwrite(op) && varies(op.Args) {
			panic(&fault.Error{Kind: fault.ErrInvalid, Pos: op.Pos, Op: "Assign", Message: "the value differs between lanes, " +
				"so the variable would depend on their order: use AssignAdd, or return the values and assign outside the map"})
		}
	}
	for op := range body.Crossings() {
		if varies(op.Captures()) {
			panic(&fault.Error{Kind: fault.ErrInvalid, Pos: op.Pos, Message: "the function given to AcrossLanes or CustomVmap runs once, " +
				"but captures a tensor that differs between lanes: pass it as an argument"})
		}
	}
}

// mapEagerly runs the lanes one after another, but for those that wait to be combined with others.
// It also counts their draws from each stream.
func (g *Graph) mapEagerly(m *mapping, xs []*Value) (results, draws []*Value) {
	outer := *g
	outer.applying = slices.Clip(outer.applying)
	defer func() { *g = outer }()
	var stacks []*array.Array
	for first := 0; first < m.n; first += m.chunk {
		rows := min(m.chunk, m.n-first)
		lockstep.Run(rows, func(step *lockstep.Lane) {
			*g = outer
			g.poll()
			i := first + step.Index
			l := &lane{mapping: m, index: index(i), row: index(step.Index), rows: rows, step: step}
			stacks = withRow(stacks, m.n, i, g.inLane(l, rowsAt(m.owner, xs, l.index)))
			for j, count := range g.drawsOf(l) {
				if j == len(draws) {
					draws = append(draws, count)
				} else {
					draws[j] = plus(draws[j], count)
				}
			}
		})
	}
	return concretes(stacks), draws
}

// Lanes lists the index of the present lane in each enclosing map, outermost first.
func (g *Graph) Lanes() (indices []*Value) {
	g.eager()
	for _, l := range g.lanes {
		if !l.combining {
			indices = append(indices, l.index)
		}
	}
	return indices
}

// innermost is the lane whose code this is, or nil.
func (g *Graph) innermost() *lane {
	g.eager()
	if len(g.lanes) == 0 || g.lanes[len(g.lanes)-1].combining {
		return nil
	}
	return g.lanes[len(g.lanes)-1]
}

// step is where the innermost lane of an eager graph is among the others, or nil.
func (g *Graph) step() *lockstep.Lane {
	if l := g.innermost(); l != nil {
		return l.step
	}
	return nil
}

// depth is the number of enclosing maps.
func (g *Graph) depth() int {
	g.eager()
	return len(g.lanes)
}
