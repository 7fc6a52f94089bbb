package dataflow

// Flow says how a node's outputs follow from its graphs, so that Trim can look through it.
type Flow uint8

const (
	// Opaque is the Flow of a node whose every output needs all its inputs and all results of its graphs.
	Opaque Flow = iota
	// Branching says that output i is result i of one of the graphs.
	Branching
	// Looping says that there are two graphs, a test and a trip, and that input i, output i,
	// parameter i of each graph and result i of the trip are one part of the loop's state.
	Looping
)

// Trim drops the results of branches, and the state of loops, that neither a result of g nor an effect needs.
// Their lowerings then get absent values in those places. Return cannot do this, since a graph
// is finished before its uses are known. Only one node may call each graph of a branch or a loop.
func (g *Graph) Trim() {
	m := &marker{needed: map[Ref]bool{}, entered: map[*Graph]*entered{}, running: map[*node]bool{}}
	m.enter(g, nil, nil)
	m.need(g, g.results...)
	for len(m.pending) > 0 {
		ref := m.pending[len(m.pending)-1]
		m.pending = m.pending[:len(m.pending)-1]
		m.follow(ref)
	}
	m.sweep(g)
}

// marker finds the values that are needed, by a worklist across all graphs.
type marker struct {
	needed  map[Ref]bool
	pending []Ref
	entered map[*Graph]*entered
	running map[*node]bool
}

// entered is a graph that may run, with the source of each of its slots.
type entered struct {
	caller   *node
	outer    *Graph // which holds the caller
	makers   map[int]*node
	captures map[int]Ref
	params   map[int]int // the position of each
	swept    bool
}

func (m *marker) need(g *Graph, slots ...int) {
	for _, slot := range slots {
		if ref := (Ref{g, slot}); slot != absent && !m.needed[ref] {
			m.needed[ref], m.pending = true, append(m.pending, ref)
		}
	}
}

func (m *marker) enter(g, outer *Graph, caller *node) {
	if m.entered[g] != nil {
		return
	}
	e := &entered{caller: caller, outer: outer, makers: map[int]*node{}, captures: map[int]Ref{}, params: map[int]int{}}
	m.entered[g] = e
	for i, slot := range g.params {
		e.params[slot] = i
	}
	for _, ref := range g.captures {
		e.captures[g.captured[ref]] = ref
	}
	for _, n := range g.nodes {
		for i := range n.Outputs {
			e.makers[n.first+i] = n
		}
		if n.Effect {
			m.run(g, n)
		}
	}
}

// run marks what a node needs whichever of its outputs are used.
func (m *marker) run(g *Graph, n *node) {
	if m.running[n] {
		return
	}
	m.running[n] = true
	if n.Flow != Looping {
		m.need(g, n.inputs...)
	}
	if n.Gradient != nil {
		m.need(g, g.slotsOf(n.Gradient.captures)...)
	}
	for i, inner := range n.Graphs {
		m.enter(inner, g, n)
		if n.Flow == Opaque || n.Flow == Looping && i == 0 {
			m.need(inner, inner.results...)
		}
	}
}

// follow marks what a value is computed from.
func (m *marker) follow(ref Ref) {
	g, e := ref.graph, m.entered[ref.graph]
	if source, captured := e.captures[ref.slot]; captured {
		m.need(e.outer, e.outer.slotOf(source))
	} else if i, isParam := e.params[ref.slot]; isParam && e.caller != nil && e.caller.Flow == Looping {
		m.need(e.outer, e.caller.first+i)
	} else if n := e.makers[ref.slot]; n != nil {
		m.run(g, n)
		i := ref.slot - n.first
		if n.Flow == Looping {
			m.need(g, n.inputs[i])
		}
		for _, inner := range n.givers() {
			m.need(inner, inner.results[i])
		}
	}
}

// givers lists the graphs whose results correspond to the node's outputs.
func (n *node) givers() []*Graph {
	switch n.Flow {
	case Branching:
		return n.Graphs
	case Looping:
		return n.Graphs[1:]
	default:
		return nil
	}
}

// sweep cuts the edges that are not needed, and finishes the graphs again from the inside out.
func (m *marker) sweep(g *Graph) {
	if m.entered[g].swept {
		return
	}
	m.entered[g].swept = true
	for _, n := range g.nodes {
		if !m.running[n] {
			continue
		}
		for i := range n.Outputs {
			if m.needed[Ref{g, n.first + i}] {
				continue
			}
			if n.Flow == Looping {
				n.inputs[i] = absent
			}
			for _, inner := range n.givers() {
				inner.results[i] = absent
			}
		}
		for _, inner := range n.Graphs {
			m.sweep(inner)
		}
		g.findUses(n)
	}
	g.dropDead()
}
