package mir

import (
	"encoding/binary"
	"math"
	"math/bits"
)

// Builder makes a Func. It shares equal pure instructions, and places each
// outside all loops that do not change its operands.
type Builder struct {
	Func

	current   *Block
	loadFloor int // loads stay at this depth or below it
	shared    map[Instr]Value
	pooled    map[string]int64
}

// NewBuilder starts a function.
func NewBuilder(vectorBytes int) *Builder {
	body := &Block{open: true}
	return &Builder{
		Func:    Func{VectorBytes: vectorBytes, Instrs: make([]Instr, 1, 256), Blocks: make([]*Block, 1, 256), Body: body},
		current: body,
		shared:  make(map[Instr]Value, 64), pooled: map[string]int64{},
	}
}

func (b *Builder) define(in Instr, block *Block) Value {
	if in.Op >= VConst && in.Op < Store {
		in.Class = Vector
	}
	b.Instrs, b.Blocks = append(b.Instrs, in), append(b.Blocks, block)
	return Value(len(b.Instrs) - 1)
}

func (b *Builder) place(in Instr, block *Block) Value {
	v := b.define(in, block)
	block.Code = append(block.Code, v)
	block.cost++
	return v
}

// Emit adds an instruction at the current place.
func (b *Builder) Emit(in Instr) Value { return b.place(in, b.current) }

// outermost is the block in which in should go, no shallower than floor.
func (b *Builder) outermost(in *Instr, floor int) *Block {
	for _, arg := range in.Args {
		if block := b.Blocks[arg]; block != nil {
			floor = max(floor, block.depth)
		}
	}
	block := b.current
	for block.inLoop && block.depth > floor {
		block = block.parent
	}
	return block
}

// Pure adds an instruction whose result depends on its operands alone.
func (b *Builder) Pure(in Instr) Value {
	if v := b.shared[in]; v != 0 && (in.Op.IsFloating() || b.Blocks[v].open) {
		return v
	}
	var v Value
	if in.Op.IsFloating() {
		v = b.define(in, nil)
	} else {
		v = b.place(in, b.outermost(&in, 0))
	}
	b.shared[in] = v
	return v
}

// Fence keeps the loads that body makes from rising above this place, so that they see earlier stores.
func (b *Builder) Fence(body func()) {
	outer := b.loadFloor
	b.loadFloor = b.current.depth
	body()
	b.loadFloor = outer
}

// Address is Base + Index·Scale + Disp. Index may be absent.
type Address struct {
	Base, Index Value
	Scale, Disp int
}

// Plus returns the address that many bytes on.
func (a Address) Plus(bytes int) Address {
	a.Disp += bytes
	return a
}

func (b *Builder) at(in Instr, a Address) Instr {
	if a.Index != 0 && (a.Scale > 8 || a.Scale <= 0 || bits.OnesCount(uint(a.Scale)) != 1) {
		a.Index, a.Scale = b.Imm(Mul, a.Index, a.Scale), 1
	}
	// The encoder may add a little to a displacement.
	if a.Disp > math.MaxInt32/2 || a.Disp < math.MinInt32/2 {
		a.Base, a.Disp = b.Imm(Add, a.Base, a.Disp), 0
	}
	in.Args[0], in.Disp = a.Base, int32(a.Disp)
	if a.Index != 0 {
		in.Args[1], in.Scale = a.Index, uint8(a.Scale)
	}
	return in
}

// Read adds a load from memory that nothing has written since the innermost Fence.
func (b *Builder) Read(in Instr, a Address) Value {
	in = b.at(in, a)
	return b.place(in, b.outermost(&in, b.loadFloor))
}

// Here is the block that is being built.
func (b *Builder) Here() *Block { return b.current }

// Access adds a load or store that stays where it is.
func (b *Builder) Access(in Instr, a Address) Value { return b.Emit(b.at(in, a)) }

// Load reads an unsigned integer, here.
func (b *Builder) Load(size int, a Address) Value {
	return b.Access(Instr{Op: Load, Size: uint8(size)}, a)
}

// Store writes the low bytes of an integer.
func (b *Builder) Store(size int, a Address, x Value) {
	b.Access(Instr{Op: Store, Size: uint8(size), Args: [3]Value{2: x}}, a)
}

// Whole is a VLoad, or a VStore of x, of a full vector.
func (b *Builder) Whole(op Op, x Value) Instr {
	return Instr{Op: op, Size: 4, Count: uint8(b.VectorBytes / 4), Args: [3]Value{2: x}}
}

// Int is an integer constant.
func (b *Builder) Int(x int) Value { return b.Pure(Instr{Op: Int, Imm: int64(x)}) }

// Word is a word of the frame.
func (b *Builder) Word(slot int) Value { return b.Pure(Instr{Op: Word, Imm: int64(slot)}) }

// SetWord writes a word of the frame.
func (b *Builder) SetWord(slot int, x Value) {
	b.Emit(Instr{Op: SetWord, Imm: int64(slot), Args: [3]Value{x}})
}

// Depth is the number of loops and branches around v's definition.
func (b *Builder) Depth(v Value) int {
	if block := b.Blocks[v]; block != nil {
		return block.depth
	}
	return 0
}

// Known returns v's value if it is an integer constant.
func (b *Builder) Known(v Value) (int, bool) { return int(b.Instrs[v].Imm), b.Instrs[v].Op == Int }

// Op is an integer op on two values.
func (b *Builder) Op(op Op, x, y Value) Value {
	if c, ok := b.Known(y); ok {
		return b.Imm(op, x, c)
	}
	if c, ok := b.Known(x); ok && op != Sub && op != DivU {
		return b.Imm(op, y, c)
	}
	return b.Pure(Instr{Op: op, Args: [3]Value{x, y}})
}

// Imm is an integer op on a value and a constant.
func (b *Builder) Imm(op Op, x Value, c int) Value {
	k, known := b.Known(x)
	switch {
	case c == 0 && (op == Add || op == Sub || op == Shl || op == Shr), c == 1 && (op == Mul || op == DivU):
		return x
	case known && op == Add:
		return b.Int(k + c)
	case known && op == Sub:
		return b.Int(k - c)
	case known && op == Mul, c == 0 && op == Mul:
		return b.Int(k * c)
	case known && op == And:
		return b.Int(k & c)
	case known && op == Max:
		return b.Int(max(k, c))
	case known && op == Min:
		return b.Int(min(k, c))
	case known && op == DivU:
		return b.Int(k / c)
	case c > 0 && bits.OnesCount(uint(c)) == 1 && op == Mul:
		return b.Imm(Shl, x, bits.TrailingZeros(uint(c)))
	case c > 0 && bits.OnesCount(uint(c)) == 1 && op == DivU:
		return b.Imm(Shr, x, bits.TrailingZeros(uint(c)))
	case c != int(int32(c)) || op == Min || op == Max || op == DivU:
		return b.Pure(Instr{Op: op, Args: [3]Value{x, b.Int(c)}})
	}
	return b.Pure(Instr{Op: op, Args: [3]Value{x}, Imm: int64(c)})
}

// Quotient is x/d, for an x from 0 to most.
func (b *Builder) Quotient(x Value, d, most int) Value {
	if most < d {
		return b.Int(0)
	}
	if _, known := b.Known(x); known || most > math.MaxInt32 || d&(d-1) == 0 {
		return b.Imm(DivU, x, d)
	}
	// With 2^shift above most·d, the rounded-up reciprocal errs by less than 1/d.
	shift := bits.Len(uint(most)) + bits.Len(uint(d))
	return b.Imm(Shr, b.Imm(Mul, x, int(uint64(1)<<shift/uint64(d)+1)), shift)
}

// Test compares two integers.
func (b *Builder) Test(x Value, r Relation, y Value) Cond {
	if c, ok := b.Known(y); ok && c == int(int32(c)) {
		return Cond{Relation: r, A: x, Imm: int32(c)}
	}
	return Cond{Relation: r, A: x, B: y}
}

// Vec is a vector op.
func (b *Builder) Vec(op Op, lane Lane, args ...Value) Value { return b.VecImm(op, lane, 0, args...) }

// VecImm is a vector op with an immediate.
func (b *Builder) VecImm(op Op, lane Lane, imm int, args ...Value) Value {
	in := Instr{Op: op, Lane: lane, Imm: int64(imm)}
	copy(in.Args[:], args)
	return b.Pure(in)
}

// VConst is the vector whose lanes, of size bytes, are lane(0), lane(1)…
func (b *Builder) VConst(size int, lane func(i int) uint64) Value {
	var room [64 + 8]byte
	for i := 0; i*size < b.VectorBytes; i++ {
		binary.LittleEndian.PutUint64(room[i*size:], lane(i))
	}
	return b.Pure(Instr{Op: VConst, Imm: b.intern(room[:b.VectorBytes])})
}

// Splat is the vector with the same bits in each lane of size bytes.
func (b *Builder) Splat(size int, lane uint64) Value {
	return b.VConst(size, func(int) uint64 { return lane })
}

// Table is the address of constant bytes.
func (b *Builder) Table(data []byte) Value {
	return b.Pure(Instr{Op: PoolAddress, Imm: b.intern(data)})
}

func (b *Builder) intern(data []byte) int64 {
	offset, found := b.pooled[string(data)]
	if !found {
		offset = int64(len(b.Pool))
		b.pooled[string(data)] = offset
		b.Pool = append(b.Pool, data...)
		b.Pool = append(b.Pool, make([]byte, -len(b.Pool)&(b.VectorBytes-1))...)
	}
	return offset
}
