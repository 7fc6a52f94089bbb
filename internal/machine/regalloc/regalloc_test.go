package regalloc

import (
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/weft/weft/internal/machine/mir"
)

// writer makes random functions, in which every value reaches a store only through registers and slots.
type writer struct {
	*mir.Builder
	random *rand.Rand
}

// pools holds the values in scope, by class.
type pools [2][]mir.Value

func (w writer) pick(p pools, classes ...mir.Class) (picked []mir.Value) {
	for _, class := range classes {
		picked = append(picked, p[class][w.random.IntN(len(p[class]))])
	}
	return picked
}

func (w writer) adding(p pools, values ...mir.Value) pools {
	for _, v := range values {
		class := w.Instrs[v].Class
		p[class] = append(slices.Clip(p[class]), v)
	}
	return p
}

func (w writer) cond(p pools) mir.Cond {
	operands := w.pick(p, mir.Integer, mir.Integer)
	return mir.Cond{Relation: mir.Less, A: operands[0], B: operands[1]}
}

func (w writer) block(p pools, depth int) pools {
	const integer, vector = mir.Integer, mir.Vector
	for range w.random.IntN(14) {
		op := func(op mir.Op, classes ...mir.Class) {
			in := mir.Instr{Op: op}
			copy(in.Args[:], w.pick(p, classes...))
			if v := w.Emit(in); op.HasResult() {
				p = w.adding(p, v)
			}
		}
		classes := make([]mir.Class, w.random.IntN(20))
		for i := range classes {
			classes[i] = mir.Class(w.random.IntN(2))
		}
		switch choice := w.random.IntN(10 + 3*min(depth, 1)); choice {
		case 0, 1:
			op(mir.Sub, integer, integer)
		case 2, 3:
			op(mir.VFMA, vector, vector, vector)
		case 4:
			op(mir.VSplat, integer)
		case 5:
			op(mir.First, vector)
		case 6, 7:
			op(mir.VStore, integer, integer, vector)
		case 8:
			p = w.adding(p, w.Int(w.random.IntN(9)), w.Splat(4, w.random.Uint64N(9)))
		case 9:
			if w.random.IntN(3) == 0 {
				op(mir.Call)
			}
		case 10:
			side := func() []mir.Value { return w.pick(w.block(p, depth-1), classes...) }
			p = w.adding(p, w.If(w.cond(p), side, side)...)
		default:
			p = w.adding(p, w.loop(p, classes, depth-1)...)
		}
	}
	return p
}

func (w writer) loop(p pools, classes []mir.Class, depth int) []mir.Value {
	var counter mir.Value
	return w.Loop(append(w.pick(p, classes...), w.Int(0)), mir.Unbounded, func(state []mir.Value) (mir.Cond, []mir.Value) {
		counter, p = state[len(classes)], w.block(w.adding(p, state...), depth-w.random.IntN(2))
		return w.Test(counter, mir.Less, w.Int(w.random.IntN(3))), w.pick(p, classes...)
	}, func() []mir.Value {
		return append(w.pick(w.block(p, max(depth, 0)), classes...), w.Imm(mir.Add, counter, 1))
	})
}

// machineState runs instructions on words that stand for whole registers, and notes their effects.
type machineState struct{ effects []int64 }

func (m *machineState) execute(in *mir.Instr, args [3]int64) int64 {
	if in.Op == mir.Add {
		return args[0] + in.Imm
	}
	hash := int64(in.Op)
	if in.Op.IsFloating() {
		hash = in.Imm
	}
	for i, arg := range args {
		if in.Args[i] != 0 {
			hash = (hash^hash>>29)*0x5851f42d4c957f2d + arg
		}
	}
	if in.Op.HasEffect() {
		m.effects = append(m.effects, hash)
	}
	return hash
}

func holds(c mir.Cond, a, b int64) bool {
	if c.B == 0 {
		b = int64(c.Imm)
	}
	return (a < b) == (c.Relation == mir.Less)
}

// effectsOfSource runs a function before allocation.
func effectsOfSource(f *mir.Func) []int64 {
	var m machineState
	values := make([]int64, len(f.Instrs))
	for v := range f.Instrs {
		if f.Instrs[v].Op.IsFloating() {
			values[v] = m.execute(&f.Instrs[v], [3]int64{})
		}
	}
	assign := func(to, from []mir.Value) {
		old := make([]int64, len(from))
		for i, v := range from {
			old[i] = values[v]
		}
		for i, v := range to {
			values[v] = old[i]
		}
	}
	var run func(b *mir.Block)
	run = func(b *mir.Block) {
		for _, v := range b.Code {
			in := &f.Instrs[v]
			switch c := in.Control; in.Op {
			case mir.If:
				side := c.Blocks[1]
				if holds(c.Cond, values[c.Cond.A], values[c.Cond.B]) {
					side = c.Blocks[0]
				}
				run(side)
				assign(c.Results, side.Yields)
			case mir.Loop:
				assign(c.Params, c.Init)
				for run(c.Blocks[0]); holds(c.Cond, values[c.Cond.A], values[c.Cond.B]); run(c.Blocks[0]) {
					run(c.Blocks[1])
					assign(c.Params, c.Blocks[1].Yields)
				}
				assign(c.Results, c.Blocks[0].Yields)
			default:
				values[v] = m.execute(in, [3]int64{values[in.Args[0]], values[in.Args[1]], values[in.Args[2]]})
			}
		}
	}
	run(f.Body)
	return m.effects
}

// effectsOfCode runs a function after allocation. Reading a place that holds nothing fails the test.
func effectsOfCode(t *testing.T, code *Code) []int64 {
	var m machineState
	places, labels := map[Loc]int64{}, make([]int, code.Labels)
	place := func(l Loc) Loc {
		if l.Place != Register {
			l.Class = 0 // the classes share memory
		}
		return l
	}
	for i, s := range code.Steps {
		if s.Kind == Label || s.Kind == Top {
			labels[s.Label] = i
		}
	}
	for at, budget := 0, 1<<22; at < len(code.Steps) && budget > 0; at, budget = at+1, budget-1 {
		s := code.Steps[at]
		var args [3]int64
		for i, l := range s.Args {
			var found bool
			if args[i], found = places[place(l)]; l.Place == Home {
				args[i] = m.execute(&code.Instrs[l.N], [3]int64{})
			} else if !found && l.Place != Nowhere {
				t.Errorf("step %d reads %+v, which holds nothing", at, l)
				return nil
			}
		}
		switch {
		case s.Kind == Move:
			places[place(s.Dst)] = args[0]
		case s.Kind == Jump, s.Kind == Branch && holds(s.Cond, args[0], args[1]):
			at = labels[s.Label]
		case s.Kind == Exec:
			places[s.Dst] = m.execute(&code.Instrs[s.Instr], args)
			if code.Instrs[s.Instr].Op == mir.Call {
				maps.DeleteFunc(places, func(l Loc, _ int64) bool { return l.Place != Slot })
			}
		}
	}
	return m.effects
}

func TestAllocatedCodeHasTheEffectsOfItsSource(t *testing.T) {
	registers := []uint8{1, 3, 6, 7, 2, 8, 9, 10, 11, 14, 12, 13, 5}
	for seed := range uint64(1500) {
		w := writer{mir.NewBuilder(32), rand.New(rand.NewPCG(seed, 0))}
		last := w.block(pools{{w.Word(20), w.Word(21)}, {w.Splat(4, 1)}}, 1+int(seed%3))
		for range 6 {
			w.Emit(mir.Instr{Op: mir.VStore, Args: [3]mir.Value(w.pick(last, mir.Integer, mir.Integer, mir.Vector))})
		}
		want := effectsOfSource(&w.Func)
		few := registers[:4+w.random.IntN(10)]
		m := &Machine{Registers: [2][]uint8{few, few}, ReadsMemory: func(op mir.Op) bool { return op == mir.VFMA && seed%2 == 0 }}
		if got := effectsOfCode(t, Allocate(&w.Func, m, 32)); !slices.Equal(got, want) {
			t.Fatalf("seed %d, %d registers: the effects differ", seed, len(few))
		}
	}
}
