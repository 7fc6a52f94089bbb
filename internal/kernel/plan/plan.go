// Package plan turns a function into a schedule of kernels over buffers.
//
// At first each stored value has a buffer of its own, and copies join them: into
// and around loops, out of branches, and before each update in place. Buffers that
// a copy joins then become one wherever their contents never differ while both
// are needed. Last, products are chained, nests that can share rows are grouped, the small steps
// of loops are joined, and temporaries get places in an arena.
package plan

import (
	"iter"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/tuning"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/kernel/elementwise"
	"github.com/weft/weft/internal/kernel/fuse"
	"github.com/weft/weft/internal/kernel/kir"
	"github.com/weft/weft/internal/kernel/live"
	"github.com/weft/weft/internal/kernel/lower"
)

// Home is where a buffer lies.
type Home uint8

// The homes.
const (
	Arena     Home = iota // at Offset
	Input                 // at the address in table entry Offset; never written
	Output                // likewise, but written
	PerUnit               // only the rows that a unit of work needs, in its thread's scratch memory
	PerPart               // only what one part of a chain needs, there too
	Registers             // of the one serial kernel that uses it
)

// Buffer is a piece of memory.
type Buffer struct {
	Bytes  int
	Home   Home
	Offset int
	// Constant gives the contents of an Input that has no entry in the table yet. With no Func, they are its one argument.
	Constant *ir.Recipe

	id      int
	element kir.Element // of the first value in it
	merged  *Buffer     // the buffer that it has become part of
}

// IsLocal reports whether b exists only within one kernel.
func (b *Buffer) IsLocal() bool { return b.Home >= PerUnit }

// Nest is a loop nest over buffers.
type Nest struct {
	*kir.Nest
	// Memory holds the buffer that each of the nest's own is; nil for those that it does not need.
	Memory []*Buffer
	// Op is the op whose results it stores, or nil for a copy.
	Op *ir.Op

	dense []*Buffer // of which it touches only the live bytes
	// interchanged means that its loops follow the rows that it reads in its group, and not those that it writes.
	interchanged bool
	// spansStack means that one of its loops may run over both the stack and the rows of its group.
	spansStack bool
}

// ConstantBytes is the size of one of the nest's buffers if that is a constant, which it reads at no more than so many indices.
// Otherwise it is 0.
func (n *Nest) ConstantBytes(buffer, indices int) int {
	b, reads := n.Memory[buffer], 0
	for _, a := range n.Accesses {
		if n.Memory[a.Buffer] == b {
			reads++
		}
	}
	if b == nil || b.Constant == nil || reads > indices {
		return 0
	}
	return b.Bytes
}

// Kind is a kind of Step.
type Kind uint8

// The kinds of Step.
const (
	// Run runs Nests as one kernel. If there are several, the first variable of each
	// divides into Rows equal parts, and no part needs what another writes.
	// If Stack is over 1, that holds for a later variable, in each of the Stack steps of those before it.
	// A chain has Parts instead, which run in turn for each of the Rows values of their nests' Lead.
	// A serial kernel runs the steps in Serial, and lists all their nests.
	Run Kind = iota
	// Copy copies Reads[0] to Writes[0].
	Copy
	// Swap is a Copy at the end of a loop's body, done by trading the two addresses.
	Swap
	// Loop runs Blocks[0], and then Blocks[1] and itself again if the Bool in Reads[0] is true.
	Loop
	// Switch runs the block that the Bool or Int32 in Reads[0] picks, or else the last.
	Switch
	// Host calls Go with Reads and Writes.
	Host
)

// Step is a part of the schedule.
type Step struct {
	Kind          Kind
	Op            *ir.Op // that it comes from
	Reads, Writes []*Buffer
	Nests         []*Nest
	Rows, Stack   int
	Parts         []*Step
	Blocks        [][]*Step
	Serial        []*Step
	Cells         []Cell

	defines []*Buffer // those of Writes whose old contents do not matter
	limited *Nest     // of a Copy: the nest that copies all that is needed, or nil
}

// Plan is a whole program. Its table of addresses lists the parameters, the results, and then constants.
type Plan struct {
	Steps      []*Step
	Params     int // the number of parameters
	Arrays     int // the number of parameters and results
	ArenaBytes int
	// Stored reports whether a value is in memory, rather than computed within the nests that use it.
	Stored func(*ir.Value) bool
}

// Make plans the function that has been placed so.
func Make(placement *fuse.Placement, aliases []ir.Alias, cpu *tuning.Processor) *Plan {
	f := placement.Func
	p := &planner{Lowerer: lower.New(placement), of: make([]*Buffer, f.NumValues), begun: make([]bool, f.NumValues)}
	for i, v := range f.Body.Params {
		p.of[v.ID] = p.newBuffer(v, Input, i)
	}
	outputs := make([]*Buffer, len(f.Body.Results))
	for i, v := range f.Body.Results {
		outputs[i] = p.newBuffer(v, Output, len(f.Body.Params)+i)
	}
	for _, a := range aliases {
		p.of[f.Body.Params[a.Param].ID] = outputs[a.Result]
	}
	_, short := f.Short(aliases)
	for i, v := range f.Body.Results {
		if short[i] { // it has no room for a copy of the whole
			p.of[v.ID] = outputs[i]
		}
	}
	steps := p.block(f.Body, outputs, len(aliases) > 0)
	steps = coalesce(steps, p.buffers, outputs)
	limitCopies(steps)
	steps = group(chain(steps, countUsers(steps), cpu), cpu)
	shrink(steps, Arena)
	steps = serialise(steps)
	return &Plan{
		Steps: steps, Params: len(f.Body.Params), Arrays: len(f.Body.Params) + len(f.Body.Results),
		ArenaBytes: allocate(steps, len(p.buffers)), Stored: p.Stored,
	}
}

type planner struct {
	*lower.Lowerer
	of      []*Buffer // by value
	begun   []bool    // by value: whether a piece of a Concat has been written, as a later op's nest may write another
	buffers []*Buffer
	steps   []*Step
}

func (p *planner) newBuffer(v *ir.Value, home Home, offset int) *Buffer {
	b := &Buffer{Bytes: v.Bytes(), Home: home, Offset: offset, id: len(p.buffers), element: elementwise.ElementOf(v.DType)}
	p.buffers = append(p.buffers, b)
	return b
}

func (p *planner) buffer(v *ir.Value) *Buffer {
	switch {
	case p.of[v.ID] != nil:
	case v.Is(ir.Constant):
		p.of[v.ID] = p.newBuffer(v, Input, 0)
		p.of[v.ID].Constant = &ir.Recipe{Args: []*array.Array{v.Literal()}}
	case v.Is(ir.Folded):
		p.of[v.ID] = p.newBuffer(v, Input, 0)
		p.of[v.ID].Constant = v.Op.Attr.(*ir.Recipe)
	default:
		p.of[v.ID] = p.newBuffer(v, Arena, 0)
	}
	return p.of[v.ID]
}

func (p *planner) buffersOf(values []*ir.Value) []*Buffer {
	buffers := make([]*Buffer, len(values))
	for i, v := range values {
		buffers[i] = p.buffer(v)
	}
	return buffers
}

func (p *planner) copy(to, from []*Buffer) {
	for i := range to {
		if to[i].Bytes > 0 && to[i] != from[i] {
			p.steps = append(p.steps, &Step{Kind: Copy, Reads: []*Buffer{from[i]}, Writes: []*Buffer{to[i]}, defines: []*Buffer{to[i]}})
		}
	}
}

// block plans a region that leaves its results in targets. If the results may
// be among the targets, they go through further buffers, to move all at once.
func (p *planner) block(r *ir.Region, targets []*Buffer, mayOverlap bool) []*Step {
	outer := p.steps
	p.steps = nil
	for _, op := range r.Ops {
		p.op(op)
	}
	results := p.buffersOf(r.Results)
	if mayOverlap {
		between := make([]*Buffer, len(results))
		for i, b := range results {
			between[i] = b
			if b != targets[i] || !r.Results[i].Is(ir.Unpad) {
				between[i] = p.newBuffer(r.Results[i], Arena, 0)
			}
		}
		p.copy(between, results)
		results = between
	}
	p.copy(targets, results)
	steps := p.steps
	p.steps = outer
	return steps
}

func (p *planner) op(op *ir.Op) {
	step := &Step{Op: op}
	switch {
	case op.Kind == ir.HostCall:
		step.Kind, step.Reads, step.Writes, step.defines = Host, p.buffersOf(op.Args), p.buffersOf(op.Results), p.buffersOf(op.Results)
	case !p.Scheduled(op):
		p.nests(op)
		return
	case op.Kind == ir.While:
		cond, body, state := op.Regions[0], op.Regions[1], p.buffersOf(op.Results)
		limits := p.Limits[op].State
		for i, x := range op.Args {
			var needed []live.Length
			if limits != nil {
				needed = limits[i]
			}
			p.copyNeeded(op, op.Results[i], x, needed)
		}
		for i, b := range state {
			p.of[cond.Params[i].ID], p.of[body.Params[i].ID] = b, b
		}
		step.Kind, step.Blocks = Loop, [][]*Step{p.block(cond, nil, false), p.block(body, state, true)}
		step.Reads = p.buffersOf(cond.Results)
	default:
		step.Kind, step.Reads = Switch, p.buffersOf(op.Args)
		for _, r := range op.Regions {
			step.Blocks = append(step.Blocks, p.block(r, p.buffersOf(op.Results), false))
		}
	}
	p.steps = append(p.steps, step)
}

func (p *planner) nests(op *ir.Op) {
	copies, nests := p.Op(op)
	var defined []*Buffer
	for _, c := range copies {
		p.copyNeeded(op, c.To, c.From, p.Limits[op].Results)
		defined = append(defined, p.buffer(c.To))
	}
	for _, n := range nests {
		nest := &Nest{Nest: n.Nest, Memory: make([]*Buffer, len(n.Values)), Op: op, dense: p.buffersOf(n.Dense)}
		step := &Step{Kind: Run, Op: op, Nests: []*Nest{nest}}
		for _, a := range n.Accesses {
			if n.Values[a.Buffer] == nil {
				continue
			}
			v := n.Values[a.Buffer]
			b := p.buffer(v)
			nest.Memory[a.Buffer] = b
			switch {
			case !a.Write:
				step.Reads = including(step.Reads, b)
			case !slices.Contains(defined, b) && !p.begun[v.ID]:
				p.begun[v.ID] = v.Is(ir.Concat)
				defined, step.defines = append(defined, b), append(step.defines, b)
				fallthrough
			default:
				step.Writes = including(step.Writes, b)
			}
		}
		p.steps = append(p.steps, step)
	}
}

func including(list []*Buffer, b *Buffer) []*Buffer {
	if slices.Contains(list, b) {
		return list
	}
	return append(list, b)
}

// walk calls visit for each step at any depth, before those inside it, with the number of loops around it.
func walk(steps []*Step, depth int, visit func(s *Step, depth int)) {
	for _, s := range steps {
		visit(s, depth)
		inner := depth
		if s.Kind == Loop {
			inner++
		}
		for _, block := range s.Blocks {
			walk(block, inner, visit)
		}
	}
}

// All yields steps, and those in their blocks at any depth.
func All(steps []*Step) iter.Seq[*Step] {
	var all []*Step
	walk(steps, 0, func(s *Step, _ int) { all = append(all, s) })
	return slices.Values(all)
}

// touched lists what s itself reads or writes.
func (s *Step) touched() []*Buffer { return slices.Concat(s.Reads, s.Writes) }

// distinct is touched without repeats.
func (s *Step) distinct() (buffers []*Buffer) {
	for _, b := range s.touched() {
		buffers = including(buffers, b)
	}
	return buffers
}

// add makes the work of next a part of s.
func (s *Step) add(next *Step) {
	s.Nests = slices.Concat(s.Nests, next.Nests)
	for _, b := range next.Reads {
		s.Reads = including(s.Reads, b)
	}
	for _, b := range next.Writes {
		s.Writes = including(s.Writes, b)
	}
}

// countUsers counts the steps that touch each buffer.
func countUsers(steps []*Step) map[*Buffer]int {
	users := map[*Buffer]int{}
	walk(steps, 0, func(s *Step, _ int) {
		for _, b := range s.distinct() {
			users[b]++
		}
	})
	return users
}
