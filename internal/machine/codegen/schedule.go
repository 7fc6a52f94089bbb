package codegen

import (
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/kernel/lower"
	"github.com/weft/weft/internal/kernel/plan"
	"github.com/weft/weft/internal/machine/mir"
	"github.com/weft/weft/internal/run/abi"
)

// scheduler writes the function that runs a plan's steps.
type scheduler struct {
	*generator
	*mir.Builder
	moved  map[*plan.Buffer]mir.Value // the addresses of buffers that the loops around swap
	arrays int                        // the entries of the table before the constants
}

// address is worked out anew at each use, which costs less than keeping it across calls.
func (s *scheduler) address(b *plan.Buffer) mir.Value {
	if at, found := s.moved[b]; found {
		return at
	}
	if b.Home == plan.Arena {
		return s.Emit(mir.Instr{Op: mir.Add, Args: [3]mir.Value{s.Word(abi.Arena), s.Int(b.Offset)}})
	}
	entry := b.Offset
	if b.Constant != nil {
		entry = s.arrays + s.constant(b.Constant, s.layouts[b])
	}
	return s.Load(8, mir.Address{Base: s.Word(abi.Table), Disp: 8 * entry})
}

func (s *scheduler) read(b *plan.Buffer) mir.Value {
	return s.Load(b.Bytes, mir.Address{Base: s.address(b)})
}

func (s *scheduler) pass(buffers []*plan.Buffer) {
	for i, b := range buffers {
		s.SetWord(abi.Args+i, s.address(b))
	}
	s.FrameBytes = max(s.FrameBytes, 8*(abi.Args+len(buffers)))
}

func (s *scheduler) request(request, subject int) {
	s.SetWord(abi.Subject, s.Int(subject))
	s.Emit(mir.Instr{Op: mir.Yield, Imm: int64(request)})
}

func (s *scheduler) block(steps []*plan.Step) {
	for _, step := range steps {
		switch step.Kind {
		case plan.Run:
			s.run(step, step)
		case plan.Copy:
			s.copy(step, step.Writes[0], step.Reads[0])
		case plan.Swap:
			to, from := step.Writes[0], step.Reads[0]
			s.moved[to], s.moved[from] = s.moved[from], s.moved[to]
		case plan.Loop:
			s.loop(step)
		case plan.Switch:
			s.branch(s.read(step.Reads[0]), step.Blocks, 0)
		default:
			s.observed(Launch{Step: step, Origin: step, Kernel: -1}, func() {
				s.pass(slices.Concat(step.Reads, step.Writes))
				s.callHost(step.Op)
			})
		}
	}
}

func (s *scheduler) copy(origin *plan.Step, to, from *plan.Buffer) {
	if to.Bytes <= 8 && to.Bytes&(to.Bytes-1) == 0 {
		s.Store(to.Bytes, mir.Address{Base: s.address(to)}, s.read(from))
		return
	}
	s.run(origin, &plan.Step{Reads: []*plan.Buffer{from}, Writes: []*plan.Buffer{to}, Nests: []*plan.Nest{{Nest: lower.CopyNest(to.Bytes), Memory: []*plan.Buffer{to, from}}}})
}

func (s *scheduler) run(origin, step *plan.Step) {
	k, args := s.kernel(step)
	s.observed(Launch{step, origin, k.id, k.units, k.method}, func() { s.launch(step, k, args) })
}

// observed emits a launch between the calls that the observer asks for.
func (s *scheduler) observed(l Launch, emit func()) {
	var before, after *ir.Host
	if s.Observe != nil {
		before, after = s.Observe(l)
	}
	if before != nil {
		s.callHost(&ir.Op{Kind: ir.HostCall, Attr: before})
	}
	emit()
	if after != nil {
		s.callHost(&ir.Op{Kind: ir.HostCall, Attr: after})
	}
}

func (s *scheduler) launch(step *plan.Step, k *kernel, args []*plan.Buffer) {
	s.pass(args)
	if k.remembers {
		s.Store(8, mir.Address{Base: s.Word(abi.Scratch)}, s.Int(0))
	}
	units := s.Int(k.units)
	if k.live != nil && k.units > 1 {
		address := func(nest, buffer int) mir.Value { return s.address(step.Nests[nest].Memory[buffer]) }
		units = k.live(counterOver(s.Builder, k.nests, address, 0)).value
	}
	if k.units > 1 {
		s.SetWord(abi.Begin, s.Int(0))
		s.SetWord(abi.End, units)
	}
	call := func() []mir.Value {
		s.Emit(mir.Instr{Op: mir.Call, Imm: int64(s.Kernels[k.id].Entry)})
		return nil
	}
	share := func() []mir.Value {
		s.request(abi.Parallel, k.id)
		return nil
	}
	switch {
	case k.units <= k.alone:
		call()
	case k.live == nil:
		share()
	default:
		s.If(s.Test(units, mir.Less, s.Int(k.alone+1)), call, share)
	}
}

func (s *scheduler) callHost(op *ir.Op) {
	s.request(abi.Host, len(s.Hosts))
	s.Hosts = append(s.Hosts, op)
}

func (s *scheduler) branch(selector mir.Value, blocks [][]*plan.Step, first int) []mir.Value {
	taken := func() []mir.Value {
		s.block(blocks[first])
		return nil
	}
	if first == len(blocks)-1 {
		return taken()
	}
	return s.If(s.Test(selector, mir.Equal, s.Int(first)), taken, func() []mir.Value { return s.branch(selector, blocks, first+1) })
}

// loop carries the addresses of the buffers that its body swaps. Afterwards the
// state goes back to where the rest of the schedule expects it.
func (s *scheduler) loop(step *plan.Step) {
	var swapped []*plan.Buffer // in pairs, the state first
	var homes []mir.Value
	for _, inner := range step.Blocks[1] {
		if inner.Kind == plan.Swap {
			swapped = append(swapped, inner.Writes[0], inner.Reads[0])
			homes = append(homes, s.address(inner.Writes[0]), s.address(inner.Reads[0]))
		}
	}
	place := func(addresses []mir.Value) {
		for i, b := range swapped {
			s.moved[b] = addresses[i]
		}
	}
	wasMoved := make([]bool, len(swapped))
	for i, b := range swapped {
		_, wasMoved[i] = s.moved[b]
	}
	last := s.Loop(homes, mir.Unbounded, func(addresses []mir.Value) (mir.Cond, []mir.Value) {
		place(addresses)
		s.block(step.Blocks[0])
		return s.Test(s.read(step.Reads[0]), mir.NotEqual, s.Int(0)), addresses
	}, func() (next []mir.Value) {
		s.block(step.Blocks[1])
		for _, b := range swapped {
			next = append(next, s.moved[b])
		}
		return next
	})
	for i := 0; i < len(swapped); i += 2 {
		state, other := swapped[i], swapped[i+1]
		s.moved[state], s.moved[other] = homes[i], last[i]
		s.When(s.Test(last[i], mir.NotEqual, homes[i]), func() { s.copy(step, state, other) })
	}
	place(homes)
	for i, b := range swapped {
		if !wasMoved[i] {
			delete(s.moved, b)
		}
	}
}
