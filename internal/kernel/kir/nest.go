package kir

import (
	"cmp"
	"slices"
)

// Nest is a loop nest. For each value of Vars it computes all that Stores need, and then stores.
type Nest struct {
	*Builder
	Vars []*Atom // from outer to inner
	// Lead holds variables that have values before the nest starts. See Peel.
	Lead   []*Atom
	Stores []Store
	// Loops run for the sake of their own stores.
	Loops []*Control
	// Product is a Reduce that sums products and suits the contraction generator, or nil.
	Product *Control
	// Routine, if not nil, runs for each value of Vars in place of Stores.
	Routine *Routine

	// Trace fills in the rest.
	Live     []*Node  // the nodes that the nest needs, by rising ID
	Used     []bool   // whether a node is among them, by ID
	Accesses []Access // its loads and stores
	indices  []*Index // all that it evaluates
}

// Access is a load or a store.
type Access struct {
	Buffer int
	Index  *Index
	Write  bool
}

// RoutineKind is an algorithm on a row.
type RoutineKind uint8

// The routines. Each writes I32 positions, and keeps equal elements in order.
const (
	SortByKey  RoutineKind = iota // Key is an unsigned integer at Var
	SortByTest                    // Key is whether the element at Var goes before the one at Other
	TopByKey                      // the Count greatest of Key, an unsigned I32 at Var, the greatest first
)

// Routine orders the positions of a row, and writes Count of them to Buffer from Start on.
type Routine struct {
	Kind       RoutineKind
	Var, Other *Atom
	Key        *Node
	Count      int
	Buffer     int
	Start      *Index
}

// Visit calls visit for the indices and the nodes that x is made of, x included.
func (x *Index) Visit(index func(*Index), data func(*Node)) {
	index(x)
	for _, t := range x.Terms {
		if t.Atom.Dividend != nil {
			t.Atom.Dividend.Visit(index, data)
		} else if t.Atom.Data != nil {
			data(t.Atom.Data)
		}
	}
}

func (s Store) inputs(visit func(*Node)) {
	s.Index.Visit(func(*Index) {}, visit)
	visit(s.Value)
	if s.When != nil {
		visit(s.When)
	}
}

// Inputs calls visit for what c needs whichever of its results are used.
func (c *Control) Inputs(visit func(*Node)) {
	for _, n := range []*Node{c.Cond, c.Term} {
		if n != nil {
			visit(n)
		}
	}
	for _, s := range c.Stores {
		s.inputs(visit)
	}
	for _, v := range c.Vars {
		if v.Limit != nil {
			visit(v.Limit.Length)
		}
	}
}

// Inputs calls visit for the nodes that n needs directly.
func (n *Node) Inputs(visit func(*Node)) {
	c := n.Control
	switch {
	case n.Index != nil:
		n.Index.Visit(func(*Index) {}, visit)
	case c == nil:
		for _, arg := range n.Operands() {
			visit(arg)
		}
	case c.Kind == Reduce:
		visit(c.Term)
		if n.Op == Result {
			c.Inputs(visit)
			visit(c.Init[0])
			visit(c.Next[0])
		}
	case n.Op == Param:
		visit(c.Init[n.Bits])
		visit(c.Next[n.Bits])
	case c.Kind == If:
		visit(c.Cond)
		visit(c.Next[n.Bits])
		visit(c.Else[n.Bits])
	default:
		c.Inputs(visit)
		visit(c.Params[n.Bits])
	}
}

// Runs reports whether the nest needs c.
func (n *Nest) Runs(c *Control) bool {
	return slices.Contains(n.Loops, c) || slices.ContainsFunc(c.Results, func(r *Node) bool { return n.Used[r.ID] })
}

// Trace finds what a finished nest needs.
func (n *Nest) Trace() {
	n.Used = make([]bool, len(n.Nodes))
	var work []*Node
	use := func(node *Node) {
		if !n.Used[node.ID] {
			n.Used[node.ID] = true
			work = append(work, node)
		}
	}
	(&Control{Stores: n.Stores, Vars: n.Vars}).Inputs(use)
	for _, c := range n.Loops {
		c.Inputs(use)
	}
	if n.Routine != nil {
		use(n.Routine.Key)
	}
	for len(work) > 0 {
		node := work[len(work)-1]
		work = work[:len(work)-1]
		node.Inputs(use)
	}
	n.list()
}

func (n *Nest) list() {
	n.Live, n.Accesses, n.indices = nil, nil, nil
	note := func(x *Index) { x.Visit(func(x *Index) { n.indices = append(n.indices, x) }, func(*Node) {}) }
	for _, node := range n.Nodes {
		if n.Used[node.ID] {
			n.Live = append(n.Live, node)
			switch node.Op {
			case Load:
				n.Accesses = append(n.Accesses, Access{Buffer: node.Buffer, Index: node.Index})
			case IndexValue:
				note(node.Index)
			}
		}
	}
	for _, s := range n.AllStores() {
		n.Accesses = append(n.Accesses, Access{s.Buffer, s.Index, true})
	}
	if r := n.Routine; r != nil {
		n.Accesses = append(n.Accesses, Access{r.Buffer, r.Start, true})
	}
	for _, a := range n.Accesses {
		note(a.Index)
	}
}

// AllStores lists the nest's stores and those of its Loops.
func (n *Nest) AllStores() []Store {
	stores := slices.Clip(n.Stores)
	for _, c := range n.Loops {
		stores = append(stores, c.Stores...)
	}
	return stores
}

// Repeats estimates, by ID, how often the loops and branches around each node run it.
func (n *Nest) Repeats() []float64 {
	const guessedTrips = 64 // of a While
	repeats := slices.Repeat([]float64{1}, len(n.Nodes))
	for _, c := range n.Controls {
		trips := float64(Steps(c.Vars))
		switch c.Kind {
		case While:
			trips = guessedTrips
		case If:
			trips = 0.5
		}
		for id := c.First; id < c.End; id++ {
			repeats[id] *= trips
		}
	}
	return repeats
}

// Quotients lists the quotients that the nest evaluates.
func (n *Nest) Quotients() []*Atom {
	var quotients []*Atom
	for _, x := range n.indices {
		for _, t := range x.Terms {
			if t.Atom.Dividend != nil && !slices.Contains(quotients, t.Atom) {
				quotients = append(quotients, t.Atom)
			}
		}
	}
	return quotients
}

// Collapse joins neighbouring loops that every index steps through as one, and
// drops loops of one step. A Reduce's loops are first put in the order of memory. Nothing may be built afterwards.
func (n *Nest) Collapse() {
	n.Vars = n.collapse(n.Vars)
	for _, c := range n.Controls {
		if c.Kind == Reduce {
			slices.SortStableFunc(c.Vars, func(p, q *Atom) int { return cmp.Compare(n.reach(q), n.reach(p)) })
		}
		c.Vars = n.collapse(c.Vars)
	}
}

// reach is how far a step of v moves the nest's accesses, in all.
func (n *Nest) reach(v *Atom) int {
	total := 0
	for _, a := range n.Accesses {
		total += max(a.Index.Scale(v), -a.Index.Scale(v))
	}
	return total
}

func (n *Nest) collapse(vars []*Atom) []*Atom {
	var kept []*Atom
	for _, inner := range vars {
		if inner.Max == 0 && !inner.Is(Exact) {
			continue
		}
		if last := len(kept) - 1; last >= 0 && n.joinable(kept[last], inner) {
			inner.Limit = kept[last].Limit.Then(Map{Scale: inner.Steps(), Divisor: 1})
			inner.Max, kept[last].Max = kept[last].Steps()*inner.Steps()-1, 0
			kept = kept[:last]
		}
		kept = append(kept, inner)
	}
	return kept
}

func (n *Nest) joinable(outer, inner *Atom) bool {
	return !outer.Is(Sparse) && outer.Max > 0 && inner.Limit == nil && outer.Ordered == inner.Ordered &&
		!slices.ContainsFunc(n.indices, func(x *Index) bool { return x.Scale(outer) != x.Scale(inner)*inner.Steps() })
}
