package codegen

import (
	"fmt"
	"slices"

	"github.com/weft/weft/internal/kernel/kir"
	"github.com/weft/weft/internal/kernel/plan"
	"github.com/weft/weft/internal/machine/mir"
	"github.com/weft/weft/internal/machine/vectorize"
)

// serial emits a serial kernel: its steps in order, on one thread, with the loops and branches around them.
// Cells become SSA values, which each loop or branch that writes them carries.
type serial struct {
	*frame
	*task
}

func (t *task) describeSerial() string {
	return fmt.Sprintf("%d nests in turn, with %d scalars in registers", len(t.step.Nests), len(t.step.Cells))
}

func (s serial) run() {
	for _, b := range s.step.Writes {
		s.recent[b] = vectorize.Recent{}
	}
	for _, c := range s.step.Cells {
		if s.held[c.Buffer] == nil {
			s.held[c.Buffer] = vectorize.Held{}
		}
		s.held[c.Buffer][c.Index] = s.Splat(4, 0)
		if c.Home != plan.Registers {
			s.held[c.Buffer][c.Index] = vectorize.LoadScalar(s.Builder, c.Element, s.address(c))
		}
	}
	s.block(s.step.Serial)
	for _, c := range s.written(s.step.Serial) {
		if c.Home != plan.Registers {
			vectorize.StoreScalar(s.Builder, c.Element, s.address(c), s.held[c.Buffer][c.Index])
		}
	}
}

func (s serial) address(c plan.Cell) mir.Address {
	return mir.Address{Base: s.addressOf(c.Buffer), Disp: c.Index * c.Size}
}

// written lists the cells that steps may change.
func (s serial) written(steps []*plan.Step) []plan.Cell {
	writes := map[*plan.Buffer]bool{}
	for step := range plan.All(steps) {
		for _, b := range step.Writes {
			writes[b] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(s.step.Cells), func(c plan.Cell) bool { return !writes[c.Buffer] })
}

func (s serial) values(cells []plan.Cell) []mir.Value {
	values := make([]mir.Value, len(cells))
	for i, c := range cells {
		values[i] = s.held[c.Buffer][c.Index]
	}
	return values
}

func (s serial) assign(cells []plan.Cell, values []mir.Value) {
	for i, c := range cells {
		s.held[c.Buffer][c.Index] = values[i]
	}
}

func (s serial) block(steps []*plan.Step) {
	for _, step := range steps {
		switch step.Kind {
		case plan.Loop:
			s.loop(step)
		case plan.Switch:
			s.branch(step, 0)
		default:
			s.inner[step].emitAll(s.frame, 0)
		}
	}
}

func (s serial) loop(step *plan.Step) {
	cells := s.written([]*plan.Step{step})
	s.assign(cells, s.Loop(s.values(cells), mir.Unbounded, func(state []mir.Value) (mir.Cond, []mir.Value) {
		s.assign(cells, state)
		s.block(step.Blocks[0])
		return s.picks(step.Reads[0], 0).Not(), s.values(cells)
	}, func() []mir.Value {
		s.block(step.Blocks[1])
		return s.values(cells)
	}))
}

// branch picks among the blocks from first on.
func (s serial) branch(step *plan.Step, first int) {
	if first == len(step.Blocks)-1 {
		s.block(step.Blocks[first])
		return
	}
	cells := s.written(slices.Concat(step.Blocks[first:]...))
	before := s.values(cells)
	side := func(emit func()) func() []mir.Value {
		return func() []mir.Value {
			s.assign(cells, before)
			emit()
			return s.values(cells)
		}
	}
	taken, others := func() { s.block(step.Blocks[first]) }, func() { s.branch(step, first+1) }
	s.assign(cells, s.If(s.picks(step.Reads[0], first), side(taken), side(others)))
}

// picks tests whether a selector, which is a Bool or an Int32, is i.
func (s serial) picks(selector *plan.Buffer, i int) mir.Cond {
	x, held := s.held[selector][0]
	switch {
	case !held:
		return s.Test(s.Load(selector.Bytes, mir.Address{Base: s.addressOf(selector)}), mir.Equal, s.Int(i))
	case selector.Bytes == 1:
		return mir.Cond{Relation: mir.None, A: x, B: x}
	}
	return s.Test(s.Vec(mir.First, vectorize.LaneOf(kir.I32), x), mir.Equal, s.Int(i))
}
