package plan

import (
	"slices"

	"github.com/weft/weft/internal/kernel/kir"
	"github.com/weft/weft/internal/kernel/lower"
)

// A call costs more than a small kernel's work, and its scalars pass through memory. So neighbouring small steps
// within a loop become one serial kernel, and so does a whole loop or branch of them. Buffers have been merged by then,
// so the steps only have to run in their order.

// Bounds on a serial kernel. They are no tuning numbers, since its nests share one vector width, which decides the order of a sum.
const (
	smallWork   = 1 << 14 // scalar operations in one step, which are too few to share between threads
	serialNodes = 1 << 13 // in all its nests, which bounds the time to allocate registers
)

// serialise makes the serial kernels, and decides what they hold in registers.
func serialise(steps []*Step) []*Step {
	steps = joinSmall(steps, false)
	users := countUsers(steps)
	walk(steps, 0, func(s *Step, _ int) {
		if s.Serial != nil {
			s.hold(users)
		}
	})
	return steps
}

func joinSmall(steps []*Step, inLoop bool) (joined []*Step) {
	var run []*Step
	total := 0
	flush := func() {
		if gainsFromJoining(run) {
			run = []*Step{newSerial(run)}
		}
		joined, run, total = append(joined, run...), nil, 0
	}
	for _, s := range steps {
		nodes, small := s.weigh()
		if !small || !inLoop && s.Kind != Loop {
			flush()
			for i, block := range s.Blocks {
				s.Blocks[i] = joinSmall(block, inLoop || s.Kind == Loop)
			}
			joined = append(joined, s)
			continue
		}
		if total+nodes > serialNodes || !inLoop {
			flush()
		}
		run, total = append(run, s), total+nodes
	}
	flush()
	return joined
}

// gainsFromJoining reports whether steps would call kernels more than once.
func gainsFromJoining(steps []*Step) bool {
	calls := 0
	walk(steps, 0, func(s *Step, depth int) {
		if s.Kind == Run {
			calls += 1 + depth
		}
	})
	return calls > 1
}

// weigh counts the nodes of s and of the steps inside it, and reports whether they may all be in one serial kernel.
func (s *Step) weigh() (nodes int, small bool) {
	small = true
	walk([]*Step{s}, 0, func(inner *Step, _ int) {
		nodes++
		for _, n := range inner.Nests {
			nodes += len(n.Live)
		}
		small = small && inner.isSmall()
	})
	return nodes, small && nodes <= serialNodes
}

func (s *Step) isSmall() bool {
	switch s.Kind {
	case Swap, Host:
		return false
	case Copy:
		return s.Writes[0].Bytes <= smallWork
	}
	work := 0.0
	for _, n := range s.Nests {
		if n.Product != nil || n.Routine != nil {
			return false
		}
		if len(n.Vars) > 0 { // Otherwise one thread runs it in any case.
			work += n.work()
		}
	}
	return s.Parts == nil && work <= smallWork
}

// work estimates the scalar operations of a nest.
func (n *Nest) work() (total float64) {
	repeats := n.Repeats()
	for _, node := range n.Live {
		if node.Op != kir.Const {
			total += repeats[node.ID]
		}
	}
	return (total + 1) * float64(kir.Steps(n.Vars))
}

func newSerial(steps []*Step) *Step {
	serial := &Step{Kind: Run, Serial: steps}
	walk(steps, 0, func(s *Step, _ int) {
		if serial.Op == nil {
			serial.Op = s.Op
		}
		if s.Kind == Copy {
			to, from := s.Writes[0], s.Reads[0]
			nest := lower.CopyNest(to.Bytes)
			if element := from.element; element.Size > 0 && to.Bytes <= unrolledCopy*element.Size {
				nest = lower.ElementCopy(element, to.Bytes/element.Size)
			}
			s.Kind, s.Nests = Run, []*Nest{{Nest: nest, Memory: []*Buffer{to, from}}}
		}
		serial.add(s)
	})
	return serial
}

// unrolledCopy is the most elements that are copied one by one, so that they may stay in registers.
const unrolledCopy = 2

// Cell is an element of a buffer that a serial kernel holds in a register.
// It is loaded when the kernel starts and stored when it ends, unless the buffer's home is Registers.
type Cell struct {
	*Buffer
	kir.Element
	Index int
}

// hold finds the cells of a serial kernel: the elements of those buffers that it touches only as scalars at fixed places.
func (s *Step) hold(users map[*Buffer]int) {
	inMemory, elements := map[*Buffer]bool{}, map[*Buffer]kir.Element{}
	for _, n := range s.Nests {
		for _, a := range n.Accesses {
			b, element := n.Memory[a.Buffer], n.Buffers[a.Buffer].Element
			if b == nil {
				continue
			}
			if _, seen := elements[b]; !seen {
				elements[b] = element
			}
			if !n.mayHold(a) || element.Size != elements[b].Size {
				inMemory[b] = true
			} else if cell := (Cell{b, elements[b], a.Index.Const}); !slices.Contains(s.Cells, cell) {
				s.Cells = append(s.Cells, cell)
			}
		}
	}
	s.Cells = slices.DeleteFunc(s.Cells, func(c Cell) bool { return inMemory[c.Buffer] })
	for _, c := range s.Cells {
		if c.Home == Arena && users[c.Buffer] == 1 {
			c.Home = Registers
		}
	}
}

// mayHold reports whether an access could go to a register.
func (n *Nest) mayHold(a kir.Access) bool {
	buffer := n.Buffers[a.Buffer]
	if !a.Index.IsConst() || buffer.Partial || buffer.Size < 4 && buffer.Type != kir.Bool {
		return false
	}
	if !a.Write { // Lengths are read from memory, where units are counted too.
		return !slices.ContainsFunc(n.Atoms, func(v *kir.Atom) bool {
			return v.Limit != nil && v.Limit.Length.Op == kir.Load && v.Limit.Length.Buffer == a.Buffer
		})
	}
	return len(n.Vars) == 0 && len(n.Loops) == 0 && !slices.ContainsFunc(n.Stores, func(s kir.Store) bool { return s.When != nil })
}
