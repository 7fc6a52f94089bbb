package plan

import (
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/kernel/live"
)

// copyNeeded copies a value for op. If the copy turns out to be real, it moves only the prefixes that are needed.
func (p *planner) copyNeeded(op *ir.Op, to, from *ir.Value, needed []live.Length) {
	before := len(p.steps)
	p.copy([]*Buffer{p.buffer(to)}, []*Buffer{p.buffer(from)})
	if needed == nil || len(p.steps) == before || to.Bytes() < leastSwap {
		return
	}
	step, n := p.steps[before], p.LimitedCopy(op, to, needed)
	lengths := p.buffersOf(n.Values[2:])
	step.limited = &Nest{Nest: n.Nest, Memory: append([]*Buffer{step.Writes[0], step.Reads[0]}, lengths...), Op: op}
	step.Reads = append(step.Reads, lengths...)
}

// limitCopies makes a kernel of each copy that is left and has limits.
func limitCopies(steps []*Step) {
	walk(steps, 0, func(s *Step, _ int) {
		if s.Kind != Copy || s.limited == nil {
			return
		}
		for i, b := range s.limited.Memory {
			s.limited.Memory[i] = b.root()
		}
		s.Kind, s.Op, s.Nests = Run, s.limited.Op, []*Nest{s.limited}
	})
}
