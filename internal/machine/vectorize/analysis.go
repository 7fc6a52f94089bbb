package vectorize

import (
	"slices"
	"sort"

	"github.com/weft/weft/internal/base/tuning"
	"github.com/weft/weft/internal/kernel/kir"
)

// Analysis holds facts about a nest, for choosing how to run it and for emitting it.
type Analysis struct {
	Nest *kir.Nest

	vectorBytes int
	cpu         *tuning.Processor
	costs       *tuning.Costs
	dependences map[*kir.Atom]*kir.Dependence
	written     []bool    // by buffer
	repeats     []float64 // by node ID: how often the loops around it run it
	wideMasks   bool      // most comparisons are of 64-bit values
	hasWhile    bool
}

// Analyse studies a traced nest, for registers of that many bytes.
func Analyse(n *kir.Nest, vectorBytes int, cpu *tuning.Processor) *Analysis {
	a := &Analysis{
		Nest: n, vectorBytes: vectorBytes, cpu: cpu, costs: &cpu.Rounding.Costs,
		dependences: map[*kir.Atom]*kir.Dependence{},
		written:     make([]bool, len(n.Buffers)), repeats: n.Repeats(),
	}
	for _, access := range n.Accesses {
		a.written[access.Buffer] = a.written[access.Buffer] || access.Write
	}
	balance := 0
	for _, node := range n.Live {
		if node.Op >= kir.Eq && node.Op <= kir.Le {
			balance += node.Args[0].Type.Bits() - 48
		}
	}
	a.wideMasks = balance > 0
	a.hasWhile = slices.ContainsFunc(n.Controls, func(c *kir.Control) bool { return c.Kind == kir.While })
	return a
}

// WithWidth returns the analysis for registers of another width.
func (a *Analysis) WithWidth(vectorBytes int) *Analysis {
	other := *a
	other.vectorBytes = vectorBytes
	return &other
}

// Width is the number of bytes in a register.
func (a *Analysis) Width() int { return a.vectorBytes }

// On tells what depends on v.
func (a *Analysis) On(v *kir.Atom) *kir.Dependence {
	if a.dependences[v] == nil {
		a.dependences[v] = a.Nest.DependenceOn(v)
	}
	return a.dependences[v]
}

// inside lists the live nodes that were made within c.
func (a *Analysis) inside(c *kir.Control) []*kir.Node {
	live := a.Nest.Live
	from := func(id int) int { return sort.Search(len(live), func(i int) bool { return live[i].ID >= id }) }
	return live[from(c.First):from(c.End)]
}

// captures lists the older nodes that c needs, perhaps more than once.
func (a *Analysis) captures(c *kir.Control) []*kir.Node {
	var older []*kir.Node
	note := func(n *kir.Node) {
		if n.ID < c.First && n.Op != kir.Const {
			older = append(older, n)
		}
	}
	c.Inputs(note)
	for _, n := range slices.Concat(a.inside(c), c.Results) {
		if a.Nest.Used[n.ID] {
			n.Inputs(note)
		}
	}
	return older
}

// gathers reports whether c loads from addresses that are irregular across lanes.
func (a *Analysis) gathers(c *kir.Control, across *kir.Dependence) bool {
	return slices.ContainsFunc(a.inside(c), func(n *kir.Node) bool {
		if n.Op != kir.Load || a.Nest.Buffers[n.Buffer].Table != nil {
			return false
		}
		_, regular := across.Stride(n.Index)
		return !regular
	})
}

// isCheap reports whether a side of an If is safe to run in any case, and costs less than a test and a jump.
func (a *Analysis) isCheap(c *kir.Control, side []*kir.Node) bool {
	budget := 8
	seen := map[*kir.Node]bool{}
	var visit func(n *kir.Node)
	visit = func(n *kir.Node) {
		if n.ID < c.First || n.Op == kir.Const || seen[n] || budget < 0 {
			return
		}
		seen[n] = true
		budget -= int(a.opCost(n))
		if n.Op == kir.Result || n.Op == kir.Load {
			budget = -1
		}
		n.Inputs(visit)
	}
	for _, n := range side {
		visit(n)
	}
	return budget >= 0
}
