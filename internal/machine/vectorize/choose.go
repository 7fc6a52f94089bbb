package vectorize

import (
	"math"
	"slices"

	"github.com/weft/weft/internal/base/arith"
	"github.com/weft/weft/internal/kernel/kir"
)

// Choice is a way to run loops.
type Choice struct {
	Var   *kir.Atom // the variable that lanes run along; nil for scalar code
	Lanes int
	// Cost is an estimate, in instructions, for one value of all the loops' variables.
	Cost float64
}

func (a *Analysis) opCost(n *kir.Node) float64 {
	switch n.Op {
	case kir.Const, kir.Param, kir.Result, kir.Bitcast:
		return 0
	case kir.Div, kir.DivU, kir.Sqrt:
		return a.costs.Divide
	default:
		return 1
	}
}

// accessCost is that of a load or a store of one register, or +Inf if its lanes' offsets would not fit.
func (a *Analysis) accessCost(x *kir.Index, d *kir.Dependence) float64 {
	stride, regular := d.Stride(x)
	far := max(stride, -stride) > math.MaxInt32/8
	x.Visit(func(part *kir.Index) {
		low, high := part.Range()
		far = far || !regular && max(high, high-low) > math.MaxInt32
	}, func(*kir.Node) {})
	switch {
	case far:
		return math.Inf(1)
	case !regular:
		return a.costs.Gather
	case stride == 0 || stride == 1:
		return a.costs.Contiguous
	default:
		return a.costs.Strided
	}
}

// cost is that of nodes for one step of v, when lanes run along it.
func (a *Analysis) cost(nodes []*kir.Node, stores []kir.Store, v *kir.Atom) float64 {
	d, per := a.On(v), a.vectorBytes/4
	registers := func(t kir.Type) float64 {
		if v != nil && t.Bits() == 64 && v.Steps() > per/2 {
			return 2
		}
		return 1
	}
	byLane := func(cost float64) float64 {
		if cost <= a.costs.Contiguous || v == nil {
			return cost
		}
		return cost * float64(min(per, arith.RoundUp(v.Steps(), 8))) / 8
	}
	total := a.costs.Loop
	for _, n := range nodes {
		cost := a.opCost(n)
		if n.Index != nil {
			cost = a.accessCost(n.Index, d)
			if n.Op == kir.IndexValue && cost == a.costs.Strided {
				cost = a.costs.Contiguous
			}
		}
		if s := a.shortcutFor(n, d); s != nil && !math.IsInf(cost, 1) {
			cost = min(s.cost(a), byLane(cost))
		} else if cost == a.costs.Strided && a.isTransposable(n, v) {
			cost = transposedCost * registers(n.Type)
		} else if d.Node(n) {
			cost = byLane(cost) * registers(n.Type)
		}
		total += cost * a.repeatsOf(n)
	}
	for i, s := range stores {
		stride, regular := d.Stride(s.Index)
		if v != nil && (!regular || stride == 0 || s.When != nil && d.Node(s.When)) {
			return math.Inf(1)
		}
		cost := a.accessCost(s.Index, d)
		switch {
		case a.partnerOf(stores, i, d) >= 0:
			cost = shuffleCost
		case cost == a.costs.Strided:
			cost = byLane(a.costs.StridedStore)
		}
		total += cost * registers(s.Value.Type) * a.repeats[s.Value.ID]
	}
	if v == nil {
		return total
	}
	return total * float64((v.Steps()+per-1)/per) / float64(v.Steps())
}

// repeatsOf is how often n runs. A load leaves the reductions that do not move it.
func (a *Analysis) repeatsOf(n *kir.Node) float64 {
	repeats := a.repeats[n.ID]
	if n.Op != kir.Load || repeats <= 1 {
		return repeats
	}
	for _, c := range a.Nest.Controls {
		if c.Kind == kir.Reduce && c.First <= n.ID && n.ID < c.End &&
			!slices.ContainsFunc(c.Vars, func(v *kir.Atom) bool { return a.On(v).Node(n) }) {
			repeats /= float64(kir.Steps(c.Vars))
		}
	}
	return repeats
}

// CanRunAlong reports whether lanes may run along v.
func (a *Analysis) CanRunAlong(v *kir.Atom) bool {
	return !math.IsInf(a.cost(a.Nest.Live, a.Nest.AllStores(), v), 1)
}

// Choose decides which of the nest's variables lanes should run along, if any.
func (a *Analysis) Choose() Choice {
	n := a.Nest
	stores := n.AllStores()
	best := Choice{Lanes: 1, Cost: a.cost(n.Live, stores, nil)}
	end := 0
	for _, c := range n.Controls {
		if c.Kind == kir.Reduce && c.First >= end && n.Runs(c) {
			best.Cost -= a.cost(a.inside(c), nil, nil) - a.chooseWithin(c).Cost
			end = c.End
		}
	}
	for i, v := range slices.Backward(n.Vars) {
		if v.Ordered && slices.ContainsFunc(n.Vars[i+1:], func(inner *kir.Atom) bool { return inner.Ordered }) {
			continue
		}
		if cost := a.cost(n.Live, stores, v); cost < best.Cost {
			best = Choice{Var: v, Cost: cost}
		}
	}
	if best.Var != nil {
		best.Lanes = a.LanesFor(n.Live, best.Var)
	}
	return best
}

// chooseWithin decides how a Reduce runs in scalar code. Its Cost is for the whole of it.
func (a *Analysis) chooseWithin(c *kir.Control) Choice {
	nodes := a.inside(c)
	best := Choice{Lanes: 1, Cost: a.cost(nodes, nil, nil)}
	for _, v := range slices.Backward(c.Vars) {
		if cost := a.cost(nodes, nil, v) + a.costs.Combine; cost < best.Cost {
			best = Choice{Var: v, Cost: cost}
		}
	}
	if best.Var != nil {
		// Independent totals hide the latency of the combiner.
		const longBody, shortLoop = 40, 64
		registers := 4 * a.narrowness()
		if len(nodes) > longBody || best.Var.Steps() < shortLoop {
			registers = 2
		}
		best.Lanes = registers * a.vectorBytes / a.widest(nodes, best.Var)
	}
	return best
}

// narrowness is 2 for vectors of 16 bytes, which come with twice the registers and units, and otherwise 1.
func (a *Analysis) narrowness() int { return max(32/a.vectorBytes, 1) }

// widest is the size of the widest lanes that differ along v.
func (a *Analysis) widest(nodes []*kir.Node, v *kir.Atom) int {
	d, balance := a.On(v), 0
	for _, n := range nodes {
		if d.Node(n) && n.Type != kir.Bool {
			balance += n.Type.Bits() - 40
		}
	}
	return laneSize(balance > 0)
}

// LanesFor is how many lanes to run along v at once: enough registers to hide
// latency, and few enough that loops keep their state in them.
func (a *Analysis) LanesFor(nodes []*kir.Node, v *kir.Atom) int {
	d, varying, carried := a.On(v), 0, 0
	for _, n := range nodes {
		if d.Node(n) {
			varying++
			if n.Op == kir.Param && n.Control.Kind != kir.Reduce {
				carried++
			}
		}
	}
	reduces := slices.ContainsFunc(nodes, func(n *kir.Node) bool { return n.Op == kir.Param && n.Control.Kind == kir.Reduce })
	// The more nodes differ between lanes, the fewer copies of them are needed to keep the core busy.
	const shortReduction, shortLoop, shortBody, longBody = 120, 200, 250, 500
	const stateRegisters = 12 // that a loop's state may take
	const fewStores = 4
	registers := 1
	switch {
	case a.hasWhile && varying <= shortLoop:
		registers = min(max(stateRegisters*a.narrowness()/(carried+1), 2), 3*a.narrowness())
	case reduces && varying <= shortReduction:
		registers = 8
	case len(a.Nest.Stores) > fewStores && a.Nest.Controls == nil: // Its results are independent work already, and fill the registers.
	case varying <= shortBody:
		registers = 4
	case varying <= longBody:
		registers = 2
	}
	return registers * a.vectorBytes / a.widest(nodes, v)
}
