package codegen

import (
	"slices"
	"strings"

	"github.com/weft/weft/internal/base/arith"
	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/tuning"
	"github.com/weft/weft/internal/kernel/kir"
	"github.com/weft/weft/internal/kernel/plan"
	"github.com/weft/weft/internal/machine/mir"
	"github.com/weft/weft/internal/machine/vectorize"
	"github.com/weft/weft/internal/run/abi"
)

// An emitter emits one unit of a nest's work.
type emitter interface {
	emit(e *vectorize.Emitter, unit mir.Value)
	String() string
}

// task is how a step runs: each unit runs the emitters, one for each nest, or else all of each of the parts or of the inner tasks.
type task struct {
	*division
	step     *plan.Step
	analyses map[*plan.Nest]*vectorize.Analysis
	emitters []emitter
	group    *group // or nil
	parts    []*task
	inner    map[*plan.Step]*task // of a serial kernel
}

func newTask(step *plan.Step, analyses map[*plan.Nest]*vectorize.Analysis, image Image, cpu *tuning.Processor, threads int, packsWeights bool) *task {
	t, first := &task{step: step, analyses: analyses}, analyses[step.Nests[0]]
	if step.Serial != nil {
		t.division, t.inner = &division{units: 1, cost: 1}, map[*plan.Step]*task{}
		for s := range plan.All(step.Serial) {
			if s.Kind == plan.Run {
				t.inner[s] = newTask(s, analyses, image, cpu, 1, packsWeights)
			}
		}
	} else if step.Parts != nil {
		t.division = &division{units: step.Rows}
		for _, s := range step.Parts {
			part := newTask(s, analyses, image, cpu, 1, packsWeights)
			t.parts, t.cost = append(t.parts, part), t.cost+part.cost*float64(step.Rows)
		}
		t.live = liveParts(step)
	} else if len(step.Nests) > 1 {
		t.group = newGroup(step, analyses, cpu)
		t.division = &t.group.division
		for _, loops := range t.group.tilings {
			t.emitters = append(t.emitters, loops)
		}
	} else if first.Nest.Routine != nil {
		r := newRoutine(first.Nest)
		t.emitters, t.division = []emitter{r}, &r.division
	} else if p := matchProduct(step.Nests[0], first); p != nil {
		p.packsWeights = packsWeights && p.constantBytes > cpu.Rounding.NearOperand
		p.arrange(first, image, cpu, threads)
		t.emitters, t.division = []emitter{p}, &p.division
	} else {
		loops := newTiling(first)
		loops.interchange(first.Nest, cpu)
		t.emitters, t.division = []emitter{loops}, loops.divide(cpu, threads)
	}
	for _, part := range t.parts {
		t.scratchBytes = max(t.scratchBytes, part.scratchBytes)
	}
	return t
}

// liveParts counts the parts of a chain up to the last in which some nest has work. It is nil if that is the last of all.
func liveParts(chain *plan.Step) func(counter) count {
	if slices.ContainsFunc(chain.Nests, func(n *plan.Nest) bool { return !isCounted(n.Lead[0]) }) {
		return nil
	}
	return func(c counter) count {
		parts := c.fixed(1)
		for _, n := range chain.Nests {
			parts = c.greater(parts, c.leading(n.Lead))
		}
		return parts
	}
}

func (t *task) String() string {
	if t.step.Serial != nil {
		return t.describeSerial()
	}
	var names []string
	for _, s := range t.emitters {
		names = append(names, s.String())
	}
	for _, part := range t.parts {
		names = append(names, part.String())
	}
	return strings.Join(names, "; then ")
}

// frame gives a kernel's buffers their places.
type frame struct {
	*mir.Builder
	whole   *division // whose scratch memory grows
	buffers []*plan.Buffer
	args    []argument
	offsets map[*plan.Buffer]int // in scratch memory
	spare   map[int][]int        // by size: the offsets that buffers have given up
	held    map[*plan.Buffer]vectorize.Held
	recent  map[*plan.Buffer]vectorize.Recent
}

// argument returns the address that the kernel is given for a buffer, or for its panels.
func (f *frame) argument(a argument) mir.Value {
	return f.Word(abi.Args + indexIn(&f.args, a))
}

// addressOf returns the address that the kernel is given for b.
func (f *frame) addressOf(b *plan.Buffer) mir.Value {
	return f.argument(argument{buffer: slices.Index(f.buffers, b)})
}

// local returns the address of that many bytes of scratch memory for b.
func (f *frame) local(b *plan.Buffer, bytes int) mir.Value {
	switch _, found := f.offsets[b]; {
	case found:
	case b.Home == plan.PerUnit && len(f.spare[bytes]) > 0:
		f.offsets[b], f.spare[bytes] = f.spare[bytes][0], f.spare[bytes][1:]
	default:
		f.offsets[b] = scratchHeader + f.whole.scratchBytes
		f.whole.scratchBytes += arith.RoundUp(bytes, array.Alignment)
	}
	return f.Imm(mir.Add, f.Word(abi.Scratch), f.offsets[b])
}

// function writes the kernel, which runs the units that its caller asks for.
func (t *task) function(image Image, buffers []*plan.Buffer) *frame {
	f := &frame{
		Builder: mir.NewBuilder(image.VectorBytes()), whole: t.division, buffers: buffers,
		offsets: map[*plan.Buffer]int{}, spare: map[int][]int{},
		held: map[*plan.Buffer]vectorize.Held{}, recent: map[*plan.Buffer]vectorize.Recent{},
	}
	units := mir.Span{From: f.Word(abi.Begin), To: f.Word(abi.End), Step: 1, Trips: t.units, NotEmpty: true}
	if t.units == 1 {
		units = f.Count(1, 1)
	}
	f.Each(units, func(unit mir.Value) {
		t.emit(f, unit, 0)
		f.Charge()
	})
	return f
}

// emitAll writes a loop over all units of a task that is a part of another.
func (t *task) emitAll(f *frame, lead mir.Value) {
	if t.remembers {
		f.Store(8, mir.Address{Base: f.Word(abi.Scratch)}, f.Int(0))
	}
	units := f.Count(t.units, 1)
	if t.live != nil && t.units > 1 {
		units.To, units.NotEmpty = t.live(t.counter(f, lead)).value, true
	}
	f.Each(units, func(unit mir.Value) { t.emit(f, unit, lead) })
}

// emit writes one unit. lead is the unit of the chain that the task is a part of, if it is.
func (t *task) emit(f *frame, unit, lead mir.Value) {
	if t.step.Serial != nil {
		serial{f, t}.run()
	}
	for _, part := range t.parts {
		part.emitAll(f, unit)
	}
	if t.group != nil {
		unit = t.group.locate(t.counter(f, lead), unit)
	}
	for i, s := range t.emitters {
		n := t.step.Nests[i]
		bases := make([]mir.Value, len(n.Memory))
		for k, b := range n.Memory {
			switch p, isProduct := s.(*product); {
			case b == nil, f.held[b] != nil:
			case b.Home == plan.PerUnit: // it is addressed as if the earlier units' rows lay before it
				rowBytes := b.Bytes / (t.step.Stack * t.step.Rows)
				bases[k] = f.Op(mir.Add, f.local(b, rowBytes*t.group.rows), t.group.offset(f.Builder, unit, rowBytes))
			case b.Home == plan.PerPart:
				bases[k] = f.local(b, b.Bytes)
			case isProduct && p.weights != nil && k == p.right.Buffer:
				bases[k] = f.argument(argument{slices.Index(f.buffers, b), p.weights})
			default:
				bases[k] = f.addressOf(b)
			}
		}
		f.Fence(func() {
			e := vectorize.New(f.Builder, t.analyses[n], bases)
			for k, b := range n.Memory {
				e.Hold(k, f.held[b])
				e.Forward(k, f.recent[b])
			}
			bindAll(e, n.Lead, lead)
			whenLive(e, n.Lead, func() { s.emit(e, unit) })
		})
		t.release(f, i)
	}
}

// release lets later nests of a group reuse the scratch memory that nest i was the last to need, so that less of it fills the cache.
func (t *task) release(f *frame, i int) {
	memory := t.step.Nests[i].Memory
	for k, b := range memory {
		needs := func(n *plan.Nest) bool { return slices.Contains(n.Memory, b) }
		if b != nil && b.Home == plan.PerUnit && slices.Index(memory, b) == k && !slices.ContainsFunc(t.step.Nests[i+1:], needs) {
			bytes := b.Bytes / (t.step.Stack * t.step.Rows) * t.group.rows
			f.spare[bytes] = append(f.spare[bytes], f.offsets[b])
		}
	}
}

// whenLive runs body if each of vars is within its limit.
func whenLive(e *vectorize.Emitter, vars []*kir.Atom, body func()) {
	switch {
	case len(vars) == 0:
		body()
	case vars[0].Limit == nil:
		whenLive(e, vars[1:], body)
	default:
		e.When(e.Test(e.Current(vars[0]), mir.Less, e.Steps(vars[0])), func() { whenLive(e, vars[1:], body) })
	}
}

// counter returns a counter for the task's nests, in a unit of their chain if they have one.
func (t *task) counter(f *frame, lead mir.Value) counter {
	return counterOver(f.Builder, t.step.Nests, func(nest, buffer int) mir.Value {
		return f.addressOf(t.step.Nests[nest].Memory[buffer])
	}, lead)
}

// work estimates the instructions that a step's nests take.
func work(step *plan.Step, analyses map[*plan.Nest]*vectorize.Analysis) (total float64) {
	for _, n := range step.Nests {
		a, parts := analyses[n], float64(kir.Steps(n.Lead))
		if p := matchProduct(n, a); p != nil {
			total += parts * p.work(a.Width())
		} else {
			total += parts * a.Choose().Cost * float64(kir.Steps(n.Vars))
		}
	}
	return total
}
