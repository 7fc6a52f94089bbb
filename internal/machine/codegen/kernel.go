package codegen

import (
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/kernel/kir"
	"github.com/weft/weft/internal/kernel/plan"
	"github.com/weft/weft/internal/machine/mir"
	"github.com/weft/weft/internal/machine/vectorize"
	"github.com/weft/weft/internal/pass"
	"github.com/weft/weft/internal/run/abi"
	"github.com/weft/weft/internal/run/panel"
)

// scratchHeader is the part of scratch memory that holds a kernel's note of what is in the rest.
const scratchHeader = array.Alignment

// kernel is a compiled step.
type kernel struct {
	division
	id     int
	alone  int // the most units to run without other threads
	args   []argument
	nests  []*plan.Nest // that it was compiled from, whose variables live counts
	method string       // only if the target observes
}

// argument is one of a step's buffers, numbered in order of first mention. With a layout, it is that constant's panels.
type argument struct {
	buffer int
	layout *panel.Layout
}

// division is how a step's work falls into units.
type division struct {
	units int
	cost  float64 // of them all
	// live, if not nil, counts the units that have work. Otherwise all have.
	live         func(c counter) count
	scratchBytes int
	remembers    bool // it keeps a note in the scratch header
}

// kernel returns the code for a step, and the buffers to pass it. Steps of one structure share it.
func (g *generator) kernel(step *plan.Step) (*kernel, []*plan.Buffer) {
	var buffers []*plan.Buffer
	number := func(x int) { g.key = binary.AppendVarint(g.key, int64(x)) }
	g.key = g.key[:0]
	number(len(step.Parts))
	number(len(step.Serial))
	for s := range plan.All(slices.Concat([]*plan.Step{step}, step.Parts, step.Serial)) {
		number(s.Rows)
		number(s.Stack)
		number(len(s.Nests))
		number(int(s.Kind))
		number(len(s.Blocks))
		for _, block := range s.Blocks {
			number(len(block))
			number(indexIn(&buffers, s.Reads[0]))
			number(s.Reads[0].Bytes)
		}
	}
	for _, n := range step.Nests {
		g.key = n.AppendKey(g.key)
		for _, b := range n.Memory {
			number(indexIn(&buffers, b))
			switch {
			case b == nil:
				number(-1)
			case b.IsLocal() || b.Constant != nil && n.Product != nil:
				number(int(b.Home))
				number(b.Bytes)
			default:
				number(-2)
			}
		}
	}
	k := g.kernels[string(g.key)]
	if k == nil {
		k = g.compile(step, buffers)
		g.kernels[string(g.key)] = k
	}
	args := make([]*plan.Buffer, len(k.args))
	for i, a := range k.args {
		args[i] = buffers[a.buffer]
		if a.layout != nil {
			args[i] = &plan.Buffer{Bytes: a.layout.PackedBytes(), Home: plan.Input, Constant: args[i].Constant}
			g.layouts[args[i]] = a.layout
		}
	}
	return k, args
}

func indexIn[T comparable](list *[]T, x T) int {
	if i := slices.Index(*list, x); i >= 0 {
		return i
	}
	*list = append(*list, x)
	return len(*list) - 1
}

func (g *generator) compile(step *plan.Step, buffers []*plan.Buffer) *kernel {
	var image Image
	var t *task
	var f *frame
	code := pass.Stage(g.Runner, Stage, func() *mir.Func {
		var analyses map[*plan.Nest]*vectorize.Analysis
		image, analyses = g.chooseWidth(step)
		t = newTask(step, analyses, image, g.CPU, g.Threads, g.PacksWeights)
		f = t.function(image, buffers)
		f.Name = fmt.Sprint("kernel", len(g.Kernels))
		return &f.Func
	})
	d := t.division
	entry, frameBytes := encode(image, code, 8*(abi.Args+len(f.args)))
	d.scratchBytes += scratchHeader
	g.FrameBytes, g.ScratchBytes = max(g.FrameBytes, frameBytes), max(g.ScratchBytes, d.scratchBytes)
	unitsIn := func(work float64) int { return int(min(max(work*float64(d.units)/d.cost, 1), float64(d.units))) }
	g.Kernels = append(g.Kernels, abi.Kernel{Entry: entry, Args: len(f.args), Grain: unitsIn(g.CPU.ClaimedWork), ScratchBytes: d.scratchBytes})
	g.Ends = append(g.Ends, len(image.Code()))
	k := &kernel{division: *d, id: len(g.Kernels) - 1, alone: unitsIn(g.CPU.SharedWork), args: f.args, nests: step.Nests}
	if g.Observe != nil {
		k.method = fmt.Sprintf("%d-bit vectors: %v", 8*image.VectorBytes(), t)
	}
	return k
}

// chooseWidth picks the image for a step, and analyses its nests for that.
func (g *generator) chooseWidth(step *plan.Step) (Image, map[*plan.Nest]*vectorize.Analysis) {
	narrow, wide := map[*plan.Nest]*vectorize.Analysis{}, map[*plan.Nest]*vectorize.Analysis{}
	for _, n := range step.Nests {
		narrow[n] = vectorize.Analyse(n.Nest, g.Image.VectorBytes(), g.CPU)
	}
	if g.Wide == nil || step.Nests[0].Routine != nil {
		return g.Image, narrow
	}
	for n, a := range narrow {
		wide[n] = a.WithWidth(g.Wide.VectorBytes())
	}
	if w := work(step, narrow); w < g.CPU.Rounding.WideWork || work(step, wide) > g.CPU.Rounding.WideShare*w {
		return g.Image, narrow
	}
	return g.Wide, wide
}

// scratchAt is an address in the part of scratch memory that a lone nest has to itself.
func scratchAt(e *vectorize.Emitter, offset int) mir.Address {
	return mir.Address{Base: e.Word(abi.Scratch), Disp: scratchHeader + offset}
}

// digits splits a number below the product of radices, the last changing fastest.
func digits(b *mir.Builder, number mir.Value, radices []int) []mir.Value {
	values, most := make([]mir.Value, len(radices)), array.Count(radices)-1
	for i, radix := range slices.Backward(radices) {
		if radix == 1 {
			values[i] = b.Int(0)
			continue
		}
		above := b.Quotient(number, radix, most)
		values[i], number, most = b.Op(mir.Sub, number, b.Imm(mir.Mul, above, radix)), above, most/radix
	}
	return values
}

func stepsOf(vars []*kir.Atom) []int {
	steps := make([]int, len(vars))
	for i, v := range vars {
		steps[i] = v.Steps()
	}
	return steps
}

// bindAll gives vars the values that a number counts.
func bindAll(e *vectorize.Emitter, vars []*kir.Atom, number mir.Value) {
	for i, value := range digits(e.Builder, number, stepsOf(vars)) {
		e.Bind(vars[i], value)
	}
}
