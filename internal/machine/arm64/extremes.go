package arm64

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/weft/weft/internal/machine/mir"
)

// VMin and VMax of floats take two instructions, and the front end spends several of them on IEEE 754's
// minimum and maximum, which are one. These rewrites keep every result, but for which NaN it is.

func (a *adapter) findExtremes() {
	// From the last, so that an expression is matched before its parts are rewritten.
	for v := range slices.Backward(a.Instrs) {
		in := &a.Instrs[v]
		if in.Class != mir.Vector || !in.Lane.IsFloat() {
			continue
		}
		for _, order := range [2][2]int{{0, 1}, {1, 0}} {
			if op, args := a.extreme(in, in.Args[order[0]], in.Args[order[1]]); op != 0 {
				in.Op, in.Args = op, args
			}
		}
	}
}

// extreme gives the floatMin or floatMax that in equals, whose operands are p and q in some order, or else 0.
func (a *adapter) extreme(in *mir.Instr, p, q mir.Value) (mir.Op, [3]mir.Value) {
	l := in.Lane
	// operands gives those of v if it is that op, and otherwise absent values.
	operands := func(v mir.Value, op mir.Op) (x, y mir.Value) {
		if in := &a.Instrs[v]; in.Op == op && in.Lane == l {
			return in.Args[0], in.Args[1]
		}
		return 0, 0
	}
	isZero := func(v mir.Value, negative bool) bool {
		return a.allLanes(v, l, func(x float64) bool { return x == 0 && math.Signbit(x) == negative })
	}
	switch in.Op {
	case mir.VMin, mir.VMax:
		if !a.allLanes(in.Args[0], l, func(x float64) bool { return x != 0 && !math.IsNaN(x) }) {
			break
		}
		if in.Op == mir.VMin {
			return floatMin, in.Args
		}
		return floatMax, in.Args
	case mir.VOr: // min(x, y) | min(y, x)
		x, y := operands(p, mir.VMin)
		if first, second := operands(q, mir.VMin); x != 0 && first == y && second == x {
			return floatMin, [3]mir.Value{x, y}
		}
	case mir.VAdd: // max(0, x) + 0, or max(y, x) + min(0, max(-0, y))
		y, x := operands(p, mir.VMax)
		above, clamped := operands(q, mir.VMin)
		below, sign := operands(clamped, mir.VMax)
		if y != 0 && (q == y && isZero(y, false) || sign == y && isZero(above, false) && isZero(below, true)) {
			return floatMax, [3]mir.Value{x, y}
		}
	}
	return 0, in.Args
}

// allLanes reports whether v is a constant of floats that all pass a test.
func (a *adapter) allLanes(v mir.Value, l mir.Lane, test func(float64) bool) bool {
	in := &a.Instrs[v]
	if in.Op != mir.VConst {
		return false
	}
	for lane := range slices.Chunk(a.Pool[in.Imm:][:VectorBytes], l.Size()) {
		x := float64(math.Float32frombits(binary.LittleEndian.Uint32(lane)))
		if l == mir.F64 {
			x = math.Float64frombits(binary.LittleEndian.Uint64(lane))
		}
		if !test(x) {
			return false
		}
	}
	return true
}
