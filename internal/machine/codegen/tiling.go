package codegen

import (
	"fmt"
	"math"
	"slices"

	"github.com/weft/weft/internal/base/arith"
	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/tuning"
	"github.com/weft/weft/internal/kernel/kir"
	"github.com/weft/weft/internal/machine/mir"
	"github.com/weft/weft/internal/machine/vectorize"
)

// tiling runs an ordinary nest. A unit is one tile of each variable.
type tiling struct {
	vectorize.Choice
	vars  []*kir.Atom
	tiles []int // by variable
	order []int // of the loops within a unit, from outer to inner
	// crossing is the variable along which loads that stride across lanes are contiguous, or -1.
	crossing int
	grouped  bool // its units are numbered as if it had no limits
}

func newTiling(a *vectorize.Analysis) *tiling {
	t := &tiling{Choice: a.Choose(), vars: a.Nest.Vars, tiles: stepsOf(a.Nest.Vars), crossing: -1}
	for i := range t.vars {
		t.order = append(t.order, i)
	}
	if t.Var == nil || slices.ContainsFunc(t.vars, func(v *kir.Atom) bool { return v.Ordered }) {
		return t
	}
	for _, access := range a.Nest.Accesses {
		stride := access.Index.Scale(t.Var) * a.Nest.Buffers[access.Buffer].Size
		along := slices.IndexFunc(t.vars, func(v *kir.Atom) bool { return access.Index.Scale(v) == 1 })
		if max(stride, -stride) >= array.Alignment && along >= 0 {
			// Run along the lines that the lanes touch before moving on, one line for each lane.
			t.crossing, t.Lanes = along, min(t.Lanes, 16)
			t.order = append(slices.Delete(t.order, along, along+1), along)
			break
		}
	}
	return t
}

func (t *tiling) String() string {
	if t.Var == nil {
		return fmt.Sprint("loops ", stepsOf(t.vars))
	}
	return fmt.Sprintf("loops %v with %d lanes along loop %d", stepsOf(t.vars), t.Lanes, slices.Index(t.vars, t.Var))
}

func (t *tiling) total() float64 { return t.Cost * float64(kir.Steps(t.vars)) }

// interchange makes the outermost loop the innermost if each of its steps would
// sweep the same large array, and the next loop's steps share only a small one.
func (t *tiling) interchange(n *kir.Nest, cpu *tuning.Processor) {
	swept := func(v *kir.Atom) (bytes int) {
		for _, a := range n.Accesses {
			if low, high := a.Index.Range(); a.Index.Scale(v) == 0 {
				bytes = max(bytes, (high-low)*n.Buffers[a.Buffer].Size)
			}
		}
		return bytes
	}
	if len(t.vars) == 2 && t.Var == nil && !t.vars[0].Ordered && swept(t.vars[0]) > cpu.SweptLarge && swept(t.vars[1]) <= cpu.SweptSmall {
		t.vars = []*kir.Atom{t.vars[1], t.vars[0]}
		t.tiles = stepsOf(t.vars)
	}
}

// divide cuts the outer variables until a unit is small enough to be shared out evenly.
func (t *tiling) divide(cpu *tuning.Processor, threads int) *division {
	const (
		crossingTile = 32
		leastRun     = 256 // elements, or threads would write to the same cache lines
	)
	d := &division{units: 1, cost: t.total()}
	if d.cost < cpu.SharedWork {
		return d
	}
	leastCost := d.cost * (float64(kir.Fewest(t.vars...)) / float64(kir.Steps(t.vars)))
	want := min(max(leastCost/float64(threads*cpu.UnitsPerThread), cpu.ClaimedWork), cpu.UnitWork)
	work := d.cost
	for i, v := range t.vars {
		least := 1
		switch {
		case v.Ordered || work <= want:
			continue
		case v == t.Var && slices.ContainsFunc(t.vars[:i], func(outer *kir.Atom) bool { return outer.Ordered }):
			least = arith.RoundUp(leastRun, t.Lanes)
		case v == t.Var:
			least = t.Lanes
		case i == t.crossing:
			least = crossingTile
		}
		count := int(min(work/want+1, float64(v.Steps())))
		t.tiles[i] = min(arith.RoundUp(arith.CeilDiv(v.Steps(), count), least), v.Steps())
		work *= float64(t.tiles[i]) / float64(v.Steps())
		d.units *= arith.CeilDiv(v.Steps(), t.tiles[i])
	}
	if slices.ContainsFunc(t.vars, isCounted) {
		d.live = func(c counter) count { return c.product(t.counts(c)...) }
	}
	return d
}

// counts gives the number of tiles of each variable.
func (t *tiling) counts(c counter) []count {
	counts := make([]count, len(t.vars))
	for i, v := range t.vars {
		if t.grouped {
			counts[i] = c.fixed(arith.CeilDiv(v.Steps(), t.tiles[i]))
		} else {
			counts[i] = c.tiles(v, t.tiles[i])
		}
	}
	return counts
}

func (t *tiling) emit(e *vectorize.Emitter, unit mir.Value) {
	c := counterOf(e)
	positions := c.split(unit, t.counts(c))
	var nest func(order []int)
	nest = func(order []int) {
		if len(order) == 0 {
			t.prefetchCrossed(e)
			e.Body()
			return
		}
		i, inner := order[0], vectorize.Stateless(func() { nest(order[1:]) })
		tile := vectorize.Range{From: e.Imm(mir.Mul, positions[i], t.tiles[i]), Length: t.tiles[i]}
		if t.vars[i] == t.Var {
			e.Across(t.Var, tile, t.Lanes, nil, inner)
		} else {
			e.Over(t.vars[i], tile, nil, inner)
		}
	}
	nest(t.order)
}

// prefetchCrossed asks ahead for the lines of a large array that the innermost loop jumps between, as in a transpose.
// The hardware does not foresee jumps from page to page.
func (t *tiling) prefetchCrossed(e *vectorize.Emitter) {
	const stepsAhead, leastJump, leastSpan = 8, 4 * array.Alignment, 256 << 10
	if t.crossing < 0 {
		return
	}
	isInner := func(term kir.Term) bool { return !slices.Contains(t.vars, term.Atom) }
	for _, a := range e.Nest.Accesses {
		size := e.Nest.Buffers[a.Buffer].Size
		jump := a.Index.Scale(t.vars[t.crossing]) * size
		low, high := a.Index.Range()
		if jump < leastJump || jump > math.MaxInt32/(2*stepsAhead) || (high-low)*size < leastSpan ||
			a.Index.Scale(t.Var) != 1 || slices.ContainsFunc(a.Index.Terms, isInner) {
			continue
		}
		e.Access(mir.Instr{Op: mir.Prefetch}, e.Address(a.Buffer, a.Index).Plus(stepsAhead*jump+e.Lanes()*size-1))
	}
}
