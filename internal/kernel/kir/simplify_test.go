package kir

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

const trials = 12

// traced is a simplified node, with the values that it would have had in each trial if left alone.
type traced struct {
	*Node
	want [trials]uint64
}

// grower makes random expressions over two loop variables and some loads.
type grower struct {
	*Builder
	r      *rand.Rand
	leaves map[*Node][trials]uint64
	vars   [trials][2]int
	pool   [F64 + 1][]traced
}

func (g *grower) bits(t Type) uint64 {
	if t.IsFloat() {
		floats := []float64{0, 1, 2, 0.25, 3, 0x1p-127, math.Inf(1), math.NaN()}
		return t.encode(floats[g.r.IntN(len(floats))]) | t.signBit()*g.r.Uint64N(2)
	}
	ints := []uint64{0, 1, 2, 3, 7, 8, 16, 31, 32, 64, 255, 0xffff, 1 << 29, t.signBit(), t.signBit() - 1, g.r.Uint64()}
	x := ints[g.r.IntN(len(ints))]
	return pick(g.r.IntN(4) == 0, -x, x) & t.ones()
}

func newGrower(seed uint64) *grower {
	g := &grower{Builder: NewBuilder(), r: rand.New(rand.NewPCG(seed, 0)), leaves: map[*Node][trials]uint64{}}
	for k := range trials {
		g.vars[k] = [2]int{k % 3, k * 5 % 8}
	}
	for _, v := range []*Atom{g.Var(3), g.Var(8)} {
		g.leaf(g.Value(I32, g.Of(v)))
		g.leaf(g.Value(I64, g.Of(v)))
	}
	for _, e := range []Element{{Bool, 1, false}, {I32, 1, true}, {I32, 2, false}, {I32, 4, false}, {I64, 8, false}, {F32, 4, false}, {F64, 8, false}} {
		var values [trials]uint64
		for k := range values {
			values[k] = g.bits(e.Type) & (math.MaxUint64 >> (64 - 8*e.Size))
			if e.Signed {
				values[k] = uint64(uint32(int8(values[k])))
			}
		}
		n := g.Load(g.Buffer(e), g.At(0))
		g.leaves[n] = values
		g.leaf(n)
	}
	return g
}

func (g *grower) leaf(n *Node) traced {
	x := traced{Node: n}
	for k := range trials {
		x.want[k] = g.evaluate(n, k)
	}
	if n.Op != Const {
		g.pool[n.Type] = append(g.pool[n.Type], x)
	}
	return x
}

func (g *grower) evaluate(n *Node, trial int) uint64 {
	switch n.Op {
	case Const:
		return n.Bits
	case Load:
		return g.leaves[n][trial]
	case IndexValue:
		sum := n.Index.Const
		for _, term := range n.Index.Terms {
			sum += term.Scale * g.vars[trial][term.Atom.ID]
		}
		return uint64(sum) & n.Type.ones()
	}
	var args [3]uint64
	for i, arg := range n.Operands() {
		args[i] = g.evaluate(arg, trial)
	}
	return n.Compute(args[0], args[1], args[2])
}

func (g *grower) operand(t Type) traced {
	if g.r.IntN(3) == 0 {
		return g.leaf(g.Const(t, g.bits(t)))
	}
	return g.pool[t][g.r.IntN(len(g.pool[t]))]
}

// choose picks an op with the types of its result and operands.
func (g *grower) choose() (Op, Type, []Type) {
	t := Type(g.r.IntN(len(g.pool)))
	ops := []Op{And, Or, Xor, AndNot, Eq, Ne, Select}
	switch {
	case t.IsFloat():
		ops = append(ops, Add, Sub, Mul, Div, FMA, Neg, Neg, Min, Max, Lt, Le, Bitcast, Convert)
	case t != Bool:
		ops = append(ops, Add, Sub, Mul, Min, Max, MinU, MaxU, Shl, ShrU, ShrS, Lt, Le, Bitcast, Convert, Convert)
	}
	ops = append(ops, map[Type][]Op{I32: {ZeroExtend, FromHalf}, I64: {MulWide}, F32: {ToHalf}}[t]...)
	switch op := ops[g.r.IntN(len(ops))]; op {
	case Eq, Ne, Lt, Le:
		return op, Bool, []Type{t, t}
	case Select:
		return op, t, []Type{Bool, t, t}
	case FMA:
		return op, t, []Type{t, t, t}
	case Neg:
		return op, t, []Type{t}
	case Bitcast, FromHalf, ToHalf:
		return op, map[Type]Type{I32: F32, I64: F64, F32: I32, F64: I64}[t], []Type{t}
	case ZeroExtend:
		return op, I64, []Type{t}
	case Convert:
		return op, (t+Type(g.r.IntN(3)))%F64 + 1, []Type{t}
	default:
		return op, t, []Type{t, t}
	}
}

func TestSimplifyingKeepsValues(t *testing.T) {
	for seed := range uint64(600) {
		g := newGrower(seed)
		for range 150 {
			op, result, types := g.choose()
			plain, args := Node{Op: op, Type: result}, [3]traced{}
			for i, operand := range types {
				args[i] = g.operand(operand)
				plain.Args[i] = args[i].Node
			}
			x, unspecified := traced{Node: g.node(op, result, plain.Operands()...)}, false
			for k := range trials {
				x.want[k] = plain.Compute(args[0].want[k], args[1].want[k], args[2].want[k])
				got := g.evaluate(x.Node, k)
				switch {
				case x.Type != result:
					t.Fatalf("seed %d: op %d on %v gives %v", seed, op, types, x.Type)
				case got == x.want[k]:
				case result.IsFloat() && math.IsNaN(result.decode(got)) && math.IsNaN(result.decode(x.want[k])),
					op == Convert && types[0].IsFloat() && x.want[k] == result.signBit() && !result.IsFloat():
					unspecified = true
				default:
					t.Fatalf("seed %d: op %d on %v %#x %#x gives %#x, want %#x", seed, op, types, args[0].want[k], args[1].want[k], got, x.want[k])
				}
			}
			if !unspecified && x.Op != Const {
				g.pool[result] = append(g.pool[result], x)
			}
		}
	}
}

func TestSimplifyingFindsTheCheaperNode(t *testing.T) {
	b := NewBuilder()
	load := func(t Type) *Node { return b.Load(b.Buffer(Element{Type: t, Size: 4}), b.At(0)) }
	x, y, f := load(I32), load(I32), load(F32)
	row, column := b.Of(b.Var(1024)), b.Of(b.Var(1024))
	counter := b.Apply(Add, b.Apply(Mul, b.Int(I64, 1024), b.Value(I64, row)), b.Value(I64, column))
	lane, zero := b.Value(I32, row), b.Int(I32, 0)
	for name, c := range map[string][2]*Node{
		"operand order":   {b.Apply(Add, y, x), b.Apply(Add, x, y)},
		"power of two":    {b.Apply(Mul, b.Int(I32, 8), x), b.Apply(Shl, x, b.Int(I32, 3))},
		"not equal":       {b.Not(b.Apply(Eq, x, y)), b.Apply(Ne, x, y)},
		"two nots":        {b.Not(b.Not(x)), x},
		"two negations":   {b.Apply(Neg, b.Apply(Neg, f)), f},
		"two bitcasts":    {b.Cast(Bitcast, F32, b.Cast(Bitcast, I32, f)), f},
		"widen, narrow":   {b.Cast(Convert, I32, b.Cast(ZeroExtend, I64, x)), x},
		"halving":         {b.Apply(Div, f, b.Float(F32, 2)), b.Apply(Mul, f, b.Float(F32, 0.5))},
		"counter's low":   {b.Cast(Convert, I32, counter), b.Value(I32, b.Plus(column, 1024, row))},
		"counter's high":  {b.Cast(Convert, I32, b.Apply(ShrU, counter, b.Int(I64, 32))), zero},
		"counter's row":   {b.Apply(ShrU, counter, b.Int(I64, 10)), b.Value(I64, row)},
		"negative index":  {b.Apply(Select, b.Apply(Lt, lane, zero), b.Apply(Add, lane, b.Int(I32, 1024)), lane), lane},
		"clamped in vain": {b.Apply(Min, b.Apply(Max, lane, zero), b.Int(I32, 1023)), lane},
	} {
		if c[0] != c[1] {
			t.Errorf("%s: got %+v, want %+v", name, *c[0], *c[1])
		}
	}
	if slices.Contains([]*Node{b.Apply(Add, f, b.Float(F32, 0)), b.Apply(Sub, f, b.Const(F32, 1<<31))}, f) {
		t.Error("adding +0 is dropped, though it changes -0")
	}
}
