package elementwise_test

import (
	"math"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/eval/interp"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/kernel/elementwise"
	"github.com/weft/weft/internal/kernel/kir"
)

// operation is an op with its attribute.
type operation struct {
	kind ir.Kind
	attr ir.Attr
}

// interpret gives the interpreter's result.
func (o operation) interpret(args ...*array.Array) *array.Array {
	b := ir.NewBuilder()
	params := make([]*ir.Value, len(args))
	for i, arg := range args {
		params[i] = b.Param(arg.Type)
	}
	b.Emit(o.kind, o.attr, params)
	return interp.Eval(b.Current().Ops[0], args)[0]
}

// lower gives the result of a kernel, of dtype out. Arguments of rank 0 are its constants.
// It panics if a register holds anything but the register form of the element stored from it.
func (o operation) lower(out array.DType, args ...*array.Array) *array.Array {
	b := kir.NewBuilder()
	m := machine{b: b, inputs: map[int]*array.Array{}}
	nodes, count := make([]*kir.Node, len(args)), 1
	for i, arg := range args {
		if arg.Rank() == 0 {
			nodes[i] = elementwise.Constant(b, arg, 0)
			continue
		}
		buffer := b.Buffer(elementwise.ElementOf(arg.DType))
		m.inputs[buffer], count = arg, arg.Len()
		nodes[i] = elementwise.Decode(b, arg.DType, b.Load(buffer, b.At(0)))
	}
	register := elementwise.Apply(b, o.kind, o.attr, args[len(args)-1].DType, nodes...)
	stored := elementwise.Encode(b, out, register)
	if register.Type != elementwise.TypeOf(out) || stored.Type != elementwise.ElementOf(out).Type {
		panic("the result has the wrong type")
	}
	m.values, m.known = make([]uint64, len(b.Nodes)), make([]bool, len(b.Nodes))
	result := array.New(array.Of(out, count))
	for m.element = range count {
		clear(m.known)
		result.SetBits(m.element, m.value(stored))
		if m.value(register) != registerForm(result, m.element) && !math.IsNaN(result.Float(m.element)) {
			panic("the result is not in register form")
		}
	}
	return result
}

func registerForm(a *array.Array, i int) uint64 {
	switch {
	case a.DType.Size() >= 4:
		return a.Bits(i)
	case a.DType.Is(array.Float):
		return uint64(math.Float32bits(float32(a.Float(i))))
	}
	return uint64(uint32(a.Int(i)))
}

// machine evaluates kernel IR for one element of its inputs.
type machine struct {
	b       *kir.Builder
	inputs  map[int]*array.Array
	element int
	values  []uint64
	known   []bool
}

func (m *machine) value(n *kir.Node) uint64 {
	if m.known[n.ID] {
		return m.values[n.ID]
	}
	switch n.Op {
	case kir.Const:
		return n.Bits
	case kir.Result:
		m.set(n.Control.Results, m.run(n.Control))
		return m.values[n.ID]
	case kir.Load:
		m.values[n.ID] = m.load(n)
	default:
		var args [3]uint64
		for i, arg := range n.Operands() {
			args[i] = m.value(arg)
		}
		m.values[n.ID] = n.Compute(args[0], args[1], args[2])
	}
	m.known[n.ID] = true
	return m.values[n.ID]
}

func (m *machine) load(n *kir.Node) uint64 {
	if table := m.b.Buffers[n.Buffer].Table; table != nil {
		return table[m.value(n.Index.Terms[0].Atom.Data)]
	}
	a := m.inputs[n.Buffer]
	if a.DType.Is(array.Signed) {
		return registerForm(a, m.element)
	}
	return a.Bits(m.element)
}

func (m *machine) run(c *kir.Control) []uint64 {
	if c.Kind == kir.If {
		if m.value(c.Cond) != 0 {
			return m.all(c.Next)
		}
		return m.all(c.Else)
	}
	for state := m.all(c.Init); ; state = m.all(c.Next) {
		clear(m.known[c.First:c.End])
		if m.set(c.Params, state); m.value(c.Cond) == 0 {
			return state
		}
	}
}

func (m *machine) all(nodes []*kir.Node) []uint64 {
	values := make([]uint64, len(nodes))
	for i, n := range nodes {
		values[i] = m.value(n)
	}
	return values
}

func (m *machine) set(nodes []*kir.Node, values []uint64) {
	for i, n := range nodes {
		m.values[n.ID], m.known[n.ID] = values[i], true
	}
}
