package arm64

import (
	"slices"

	"github.com/weft/weft/internal/machine/mir"
)

// An address of machine IR has an index and a 32-bit displacement. An instruction takes
// either an index or a short displacement, so the rest is added up first, for neighbours to share.

// origin is an address without its displacement.
type origin struct {
	base, index mir.Value
	scale       uint8
}

func originOf(in *mir.Instr) origin {
	if in.Op == mir.VGather {
		return origin{base: in.Args[0]}
	}
	return origin{in.Args[0], in.Args[1], in.Scale}
}

// anchor is a value that holds an origin plus disp.
type anchor struct {
	value mir.Value
	disp  int
}

// scope is a block that is being rewritten.
type scope struct {
	block   *mir.Block
	indexed map[origin]int // how many of its accesses have each origin with an index
	whole   map[spot]bool  // where it loads or stores whole vectors
	anchors map[origin][]anchor
	split   map[mir.Value]mir.Value // what splitPairs has made of each factor
}

type spot struct {
	origin
	disp int
}

func (a *adapter) newScope(b *mir.Block) *scope {
	s := &scope{b, map[origin]int{}, map[spot]bool{}, map[origin][]anchor{}, map[mir.Value]mir.Value{}}
	for _, v := range b.Code {
		in := &a.Instrs[v]
		if isAccess(in.Op) && in.Args[1] != 0 {
			s.indexed[originOf(in)]++
		}
		if isWhole(in) {
			s.whole[spot{originOf(in), int(in.Disp)}] = true
		}
	}
	return s
}

// reaches reports whether an access takes a displacement at little or no cost.
func reaches(in *mir.Instr, disp int) bool {
	if t, plain := transferOf(in); plain {
		return t.reaches(disp)
	}
	return disp == 0 || in.Op != mir.VGather && fits(disp, 12)
}

func (a *adapter) address(in *mir.Instr) {
	from, disp := originOf(in), int(in.Disp)
	s := a.open[len(a.open)-1]
	if t, plain := transferOf(in); plain && disp == 0 && s.indexed[from] == 1 && (from.scale == 1 || int(from.scale) == t.size) {
		return
	}
	acceptable := func(distance int) bool { return reaches(in, distance) }
	// Two pairs repay the addition that brings them within the shorter reach of LDP and STP.
	if isWhole(in) && s.whole[spot{from, disp + VectorBytes}] && s.whole[spot{from, disp + 3*VectorBytes}] {
		acceptable = func(distance int) bool { return pairReaches(distance, VectorBytes) }
	}
	at := a.anchor(from, disp, acceptable)
	in.Args[0], in.Disp = at.value, int32(disp-at.disp)
	if in.Op != mir.VGather {
		in.Args[1], in.Scale = 0, 0
	}
}

// anchor finds or makes one from which the distance to an address is acceptable, as 0 must be.
func (a *adapter) anchor(from origin, disp int, acceptable func(distance int) bool) anchor {
	const recent = 16 // older ones have probably left their registers
	s := a.outermost(from)
	for _, at := range slices.Backward(s.anchors[from][max(len(s.anchors[from])-recent, 0):]) {
		if acceptable(disp - at.disp) {
			return at
		}
	}
	if from.index == 0 && acceptable(disp) {
		return anchor{from.base, 0}
	}
	sum := mir.Instr{Op: mir.Add, Args: [3]mir.Value{from.base}, Imm: int64(disp)}
	if from.index != 0 {
		start := a.anchor(origin{base: from.base}, disp, acceptable)
		sum = mir.Instr{Op: addShifted, Args: [3]mir.Value{start.value, from.index}, Imm: int64(log2(int(from.scale)))}
		disp = start.disp
	}
	a.detachConstant(&sum)
	at := anchor{a.define(sum, s.block), disp}
	s.anchors[from] = append(s.anchors[from], at)
	return at
}

// outermost is the scope outside all the loops that do not change an origin.
func (a *adapter) outermost(from origin) *scope {
	for _, s := range slices.Backward(a.open) {
		owner := s.block.Owner
		within := func(v mir.Value) bool { return a.Blocks[v] != nil && a.Blocks[v].Owner == owner }
		if owner != nil && (a.Instrs[owner.Self].Op != mir.Loop || within(from.base) || within(from.index)) {
			return s
		}
	}
	return a.open[0]
}

func isWhole(in *mir.Instr) bool {
	return (in.Op == mir.VLoad || in.Op == mir.VStore) && int(in.Size)*int(in.Count) == VectorBytes
}

func isWholeLoad(in *mir.Instr) bool { return in.Op == mir.VLoad && isWhole(in) && in.Args[1] == 0 }

// mayWrite reports whether a load might see other data after in than before.
func mayWrite(in *mir.Instr) bool {
	return in.Control != nil || in.Op.HasEffect() && in.Op != mir.Prefetch
}

// pairLoads moves the last instruction, if it loads a vector, up to a load of
// the one before it in memory, so that the assembler makes one LDP of the two.
func (a *adapter) pairLoads(code []mir.Value) {
	const window = 3
	last := len(code) - 1
	v := code[last]
	follows := func(second, first mir.Value) bool {
		p, q := &a.Instrs[first], &a.Instrs[second]
		return isWholeLoad(p) && isWholeLoad(q) && p.Args[0] == q.Args[0] && p.Disp+VectorBytes == q.Disp
	}
	for i := last - 1; i >= max(last-window, 0) && !mayWrite(&a.Instrs[code[i]]); i-- {
		if follows(v, code[i]) {
			if i == 0 || !follows(code[i], code[i-1]) {
				copy(code[i+2:], code[i+1:last])
				code[i+1] = v
			}
			return
		}
	}
}
