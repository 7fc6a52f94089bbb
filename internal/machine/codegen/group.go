package codegen

import (
	"slices"

	"github.com/weft/weft/internal/base/arith"
	"github.com/weft/weft/internal/base/tuning"
	"github.com/weft/weft/internal/kernel/kir"
	"github.com/weft/weft/internal/kernel/plan"
	"github.com/weft/weft/internal/machine/mir"
	"github.com/weft/weft/internal/machine/vectorize"
)

// group runs several nests row by row. A unit gives each the same rows, within one step of the stack.
type group struct {
	division
	step    *plan.Step
	tilings []*tiling
	loops   []int // by nest: the place of the variable that runs over rows
	rows    int   // in a unit
}

func newGroup(step *plan.Step, analyses map[*plan.Nest]*vectorize.Analysis, cpu *tuning.Processor) *group {
	g, limited := &group{step: step}, false
	for _, n := range step.Nests {
		t, loop := newTiling(analyses[n]), n.RowLoop(step.Stack)
		g.tilings, g.loops, g.cost = append(g.tilings, t), append(g.loops, loop), g.cost+t.total()
		t.grouped, limited = true, limited || slices.ContainsFunc(t.vars[:loop+1], isCounted)
	}
	g.chooseRows(cpu)
	for i, t := range g.tilings {
		loop := g.loops[i]
		copy(t.tiles, slices.Repeat([]int{1}, loop))
		t.tiles[loop] = g.rows * g.perRow(i)
		for t.Var == t.vars[loop] && !g.hasTails(i) && t.tiles[loop] < t.Var.Steps() && t.tiles[loop]%t.Lanes != 0 {
			t.Lanes--
		}
		if slices.Contains(t.vars[:loop], t.Var) {
			t.Lanes = 1
		}
	}
	g.units = step.Stack * arith.CeilDiv(step.Rows, g.rows)
	if limited {
		g.live = func(c counter) count { return c.product(g.counts(c)...) }
	}
	return g
}

func (g *group) chooseRows(cpu *tuning.Processor) {
	step := g.step
	all, rowBytes, multiple := step.Stack*step.Rows, 1, 1
	for _, b := range step.Writes {
		rowBytes = max(rowBytes, b.Bytes/all)
	}
	for i, t := range g.tilings {
		if t.Var == t.vars[g.loops[i]] && !g.hasTails(i) && t.total() > g.cost/50 {
			for multiple*g.perRow(i)%t.Lanes != 0 && multiple < 64 {
				multiple *= 2
			}
		}
	}
	rows := cpu.GroupBuffer / rowBytes
	if g.cost >= cpu.SharedWork {
		stack := g.tilings[0].vars[:g.loops[0]]
		rows = min(rows, kir.Fewest(stack...)*step.Rows/16, int(cpu.UnitWork*float64(all)/g.cost))
	}
	g.rows = min(max(rows/multiple, 1)*multiple, step.Rows)
	for i, t := range g.tilings {
		// A loop that runs over the stack too has no short tile at the end of each of its steps. Nor has one with tails.
		for (kir.Steps(t.vars[:g.loops[i]]) < step.Stack || g.hasTails(i)) && step.Rows%g.rows != 0 {
			g.rows--
		}
	}
}

// perRow is the number of steps that nest i's loop over the rows takes in each.
func (g *group) perRow(i int) int { return g.step.Nests[i].RowSteps(g.step.Stack) / g.step.Rows }

// hasTails reports whether nest i runs its lanes through rows so long that each unit is best ended by a part of a vector.
// Otherwise a unit takes as many rows as fill whole vectors, which here would be too many for the cache and for the threads.
func (g *group) hasTails(i int) bool {
	const longRow = 512
	t, perRow := g.tilings[i], g.perRow(i)
	return t.Var == t.vars[g.loops[i]] && t.Var.Limit == nil && perRow >= longRow && perRow%t.Lanes != 0
}

// counts gives the steps of the stack, and the units in each, in which some nest has work.
func (g *group) counts(c counter) []count {
	stack, units := c.fixed(1), c.fixed(1)
	for i, t := range g.tilings {
		loop := g.loops[i]
		stack, units = c.greater(stack, c.leading(t.vars[:loop])), c.greater(units, c.tiles(t.vars[loop], t.tiles[loop]))
	}
	return []count{stack, units}
}

// locate gives the number that a unit would have if there were no limits.
func (g *group) locate(c counter, unit mir.Value) mir.Value {
	if g.live == nil || g.step.Stack == 1 {
		return unit
	}
	return join(c.Builder, c.split(unit, g.counts(c)), []int{g.step.Stack, g.units / g.step.Stack})
}

// offset is minus the bytes of the rows that lie before those of a unit, which has been located.
func (g *group) offset(b *mir.Builder, unit mir.Value, rowBytes int) mir.Value {
	if g.step.Stack == 1 {
		return b.Imm(mir.Mul, unit, -g.rows*rowBytes)
	}
	at := digits(b, unit, []int{g.step.Stack, g.units / g.step.Stack})
	return b.Op(mir.Add, b.Imm(mir.Mul, at[0], -g.step.Rows*rowBytes), b.Imm(mir.Mul, at[1], -g.rows*rowBytes))
}
