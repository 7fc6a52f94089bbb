package kir

import (
	"fmt"
	"math"
	"slices"

	"github.com/weft/weft/internal/base/isa"
)

// Builder makes the expressions of one loop nest. Equal expressions are one node.
type Builder struct {
	Nodes    []*Node
	Buffers  []Buffer
	Atoms    []*Atom
	Indices  []*Index
	Controls []*Control

	nodes   map[Node]*Node
	indices map[uint64][]*Index
}

// NewBuilder returns an empty Builder.
func NewBuilder() *Builder {
	return &Builder{nodes: map[Node]*Node{}, indices: map[uint64][]*Index{}}
}

func (b *Builder) intern(key Node) *Node {
	n := b.nodes[key]
	if n == nil {
		n = new(key)
		n.ID = len(b.Nodes)
		b.Nodes = append(b.Nodes, n)
		b.nodes[key] = n
	}
	return n
}

// Const is the scalar with the low bits of bits.
func (b *Builder) Const(t Type, bits uint64) *Node {
	return b.intern(Node{Op: Const, Type: t, Bits: bits & (math.MaxUint64 >> (64 - t.Bits()))})
}

// Int is an integer constant.
func (b *Builder) Int(t Type, x int64) *Node { return b.Const(t, uint64(x)) }

// Float is a float constant, rounded to t.
func (b *Builder) Float(t Type, x float64) *Node {
	if t == F32 {
		return b.Const(t, uint64(math.Float32bits(float32(x))))
	}
	return b.Const(t, math.Float64bits(x))
}

// Bool is a Bool constant.
func (b *Builder) Bool(x bool) *Node {
	if x {
		return b.Const(Bool, 1)
	}
	return b.Const(Bool, 0)
}

// Apply is an op whose operands decide its type.
func (b *Builder) Apply(op Op, args ...*Node) *Node {
	data := args
	if op == Select {
		data = args[1:]
	}
	t := data[0].Type
	if slices.ContainsFunc(data, func(n *Node) bool { return n.Type != t }) || op == Select && args[0].Type != Bool {
		panic(fmt.Sprintf("kir: the operands of op %d disagree in type", op))
	}
	if op >= Eq && op <= Le {
		t = Bool
	}
	return b.node(op, t, args...)
}

// Cast is Bitcast, Convert, ZeroExtend, FromHalf or ToHalf, to type t.
func (b *Builder) Cast(op Op, t Type, x *Node) *Node {
	if x.Type == t {
		return x
	}
	return b.node(op, t, x)
}

// Dot is a LaneDot.
func (b *Builder) Dot(form isa.Dot, x, y, addend *Node) *Node {
	return b.intern(Node{Op: LaneDot, Type: I32, Bits: uint64(form), Args: [3]*Node{x, y, addend}})
}

// Not negates a Bool, or flips the bits of another type.
func (b *Builder) Not(x *Node) *Node { return b.Apply(Xor, x, b.Const(x.Type, math.MaxUint64)) }

func (b *Builder) node(op Op, t Type, args ...*Node) *Node {
	key := Node{Op: op, Type: t}
	copy(key.Args[:], args)
	if simpler := b.simplify(&key); simpler != nil {
		return simpler
	}
	return b.intern(key)
}

// Buffer declares an array.
func (b *Builder) Buffer(e Element) int {
	b.Buffers = append(b.Buffers, Buffer{Element: e})
	return len(b.Buffers) - 1
}

// Load reads an element. The index must be in range wherever the variables are,
// even in a branch that is not taken.
func (b *Builder) Load(buffer int, at *Index) *Node {
	if table := b.Buffers[buffer].Table; table != nil && at.IsConst() {
		return b.Const(b.Buffers[buffer].Type, table[at.Const])
	}
	return b.intern(Node{Op: Load, Type: b.Buffers[buffer].Type, Buffer: buffer, Index: at})
}

// Lookup is entry i, an I32 that is clamped, of a table of the bits of scalars
// of type t. It works lane by lane, so it suits rare paths.
func (b *Builder) Lookup(t Type, table []uint64, i *Node) *Node {
	buffer := slices.IndexFunc(b.Buffers, func(old Buffer) bool { return old.Type == t && slices.Equal(old.Table, table) })
	if buffer < 0 {
		buffer = b.Buffer(Element{Type: t, Size: t.Bits() / 8})
		b.Buffers[buffer].Table = table
	}
	return b.Load(buffer, b.Clamped(i, len(table)-1))
}
