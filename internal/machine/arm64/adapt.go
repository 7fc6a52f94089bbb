package arm64

import "github.com/weft/weft/internal/machine/mir"

// Ops that only adapt makes. They are numbered past those of mir, and so have a result and no effect.
const (
	addShifted  mir.Op = iota + 1<<7 // a + b<<Imm
	multiplyAdd                      // a·b + c
	floatMin                         // NaN if either is, and -0 is below 0
	floatMax                         //
	rotateLeft                       // each lane, by Imm
	lowWords                         // the low halves of the 64-bit lanes of a, then of b
	splitPairs                       // the low halves of the 32-bit lanes of a, then their high halves
)

// factorLane is the lane of its second factor by which a VFMA, VMul or VDot multiplies all lanes
// of its first, or -1. Like halfOf, it reads a field that mir leaves unused in these ops.
func factorLane(in *mir.Instr) int { return int(in.Count) - 1 }

// halfOf is upperHalf if a VConvert or VExtend that widens reads that half of its operand.
func halfOf(in *mir.Instr) uint32 { return uint32(in.Count) * upperHalf }

// adapter rewrites a function to suit the instruction set. It runs before registers are
// allocated, so that the addresses and constants that it splits off are shared and leave loops.
type adapter struct {
	*mir.Func
	hasSDOT  bool
	uses     []int32 // by value, as the function was given
	integers map[int64]mir.Value
	open     []*scope // the blocks being rewritten, the outermost first
}

func adapt(f *mir.Func, hasSDOT bool) {
	a := &adapter{Func: f, hasSDOT: hasSDOT, uses: countUses(f), integers: map[int64]mir.Value{}}
	a.findExtremes()
	a.multiplyByLanes()
	a.block(f.Body)
}

func countUses(f *mir.Func) []int32 {
	uses := make([]int32, len(f.Instrs))
	count := func(values ...mir.Value) {
		for _, v := range values {
			uses[v]++
		}
	}
	for i := range f.Instrs {
		in := &f.Instrs[i]
		count(in.Args[:]...)
		if c := in.Control; in.Op == mir.If || in.Op == mir.Loop {
			count(c.Cond.A, c.Cond.B)
			count(c.Init...)
			count(c.Blocks[0].Yields...)
			count(c.Blocks[1].Yields...)
		}
	}
	return uses
}

// define makes a value, at the end of a block unless that is nil.
func (a *adapter) define(in mir.Instr, b *mir.Block) mir.Value {
	v := mir.Value(len(a.Instrs))
	a.Instrs, a.Blocks, a.uses = append(a.Instrs, in), append(a.Blocks, b), append(a.uses, 0)
	if b != nil {
		b.Code = append(b.Code, v)
	}
	return v
}

func (a *adapter) integer(x int64) mir.Value {
	if a.integers[x] == 0 {
		a.integers[x] = a.define(mir.Instr{Op: mir.Int, Imm: x}, nil)
	}
	return a.integers[x]
}

func (a *adapter) block(b *mir.Block) {
	code, s := b.Code, a.newScope(b)
	b.Code, a.open = make([]mir.Value, 0, len(code)+len(code)/8), append(a.open, s)
	for _, v := range code {
		in := a.Instrs[v]
		switch c := in.Control; {
		case c != nil:
			if c.Cond.B == 0 && !isImmediate(int(c.Cond.Imm)) {
				c.Cond.B = a.integer(int64(c.Cond.Imm))
			}
			a.block(c.Blocks[0])
			a.block(c.Blocks[1])
		case isAccess(in.Op):
			a.address(&in)
		case in.Op == mir.VDot && !a.hasSDOT:
			a.splitFactors(&in, s)
		case in.Class == mir.Vector:
			a.combineVectors(&in)
		default:
			a.combineIntegers(&in, b)
		}
		a.Instrs[v], b.Code = in, append(b.Code, v)
		a.pairLoads(b.Code)
	}
	a.open = a.open[:len(a.open)-1]
}

// detachConstant moves a constant that no instruction can hold into a register.
func (a *adapter) detachConstant(in *mir.Instr) {
	if in.Op >= mir.Add && in.Op <= mir.DivU && in.Args[1] == 0 && !takesConstant(in.Op, in.Imm) {
		in.Args[1], in.Imm = a.integer(in.Imm), 0
	}
}

func (a *adapter) combineIntegers(in *mir.Instr, b *mir.Block) {
	a.detachConstant(in)
	if in.Op != mir.Add || in.Args[1] == 0 {
		return
	}
	for i, v := range in.Args[:2] {
		switch term, other := &a.Instrs[v], in.Args[1-i]; {
		case a.Blocks[v] != b:
		case term.Op == mir.Shl && (a.uses[v] == 1 || term.Imm <= cheapShift):
			*in = mir.Instr{Op: addShifted, Args: [3]mir.Value{other, term.Args[0]}, Imm: term.Imm & 63}
			return
		case term.Op == mir.Mul && a.uses[v] == 1:
			*in = mir.Instr{Op: multiplyAdd, Args: [3]mir.Value{term.Args[0], term.Args[1], other}}
			return
		}
	}
}

// cheapShift is the longest that adds no time to an addition.
const cheapShift = 4

func (a *adapter) combineVectors(in *mir.Instr) {
	x, y := &a.Instrs[in.Args[0]], &a.Instrs[in.Args[1]]
	narrows := func(in *mir.Instr) bool { return in.Op == mir.VConvert && in.From == mir.I64 && in.Lane == mir.I32 }
	switch {
	case x.Op == mir.VHigh && (in.Op == mir.VExtend && in.Size == 4 || in.Op == mir.VConvert && in.From.Size() < in.Lane.Size()):
		in.Args[0], in.Count = x.Args[0], 1
	case in.Op == mir.VFMA && a.Instrs[in.Args[2]].Op == mir.VConst:
		// The addend is overwritten, and to load it anew spares a register and a turn of a vector unit.
		in.Args[2], in.Disp = 0, int32(a.Instrs[in.Args[2]].Imm)
	case in.Op == mir.VJoin && narrows(x) && narrows(y):
		in.Op, in.Args = lowWords, [3]mir.Value{x.Args[0], y.Args[0]}
	case in.Op == mir.VOr && isRotation(x, y):
		in.Op, in.Lane, in.Args, in.Imm = rotateLeft, x.Lane, x.Args, x.Imm
	case in.Op == mir.VOr && isRotation(y, x):
		in.Op, in.Lane, in.Args, in.Imm = rotateLeft, y.Lane, y.Args, y.Imm
	}
}

func isRotation(up, down *mir.Instr) bool {
	return up.Op == mir.VShl && down.Op == mir.VShr && up.Args == down.Args && up.Args[1] == 0 &&
		up.Lane == down.Lane && up.Imm > 0 && down.Imm > 0 && int(up.Imm+down.Imm) == 8*up.Lane.Size()
}
