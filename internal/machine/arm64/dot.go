package arm64

import (
	"github.com/weft/weft/internal/base/isa"
	"github.com/weft/weft/internal/machine/mir"
	"github.com/weft/weft/internal/machine/regalloc"
)

// Without SDOT, a VDot multiplies eight bytes at a time into 16 bits, and adds neighbouring products into
// 32 bits. No two are added in 16 bits, where -128·-128 twice would overflow. For the sums to land in
// the right lanes, each factor first goes through splitPairs, which all of its uses in a block share.

func (a *adapter) splitFactors(in *mir.Instr, s *scope) {
	for i, v := range in.Args[:2] {
		if s.split[v] == 0 {
			s.split[v] = a.define(mir.Instr{Op: splitPairs, Class: mir.Vector, Args: [3]mir.Value{v}}, s.block)
		}
		in.Args[i] = s.split[v]
	}
}

// dot relies on regalloc.Machine.KeepsFactors.
func (e *encoder) dot(in *mir.Instr, dst reg, args [3]regalloc.Loc) {
	if !e.level.HasDot(isa.Dot(in.Imm)) {
		panic("arm64: no instruction for this form of dot product")
	}
	if in.Args[2] == 0 {
		e.op(moviZeros, dst, 0, 0)
	} else {
		e.fetch(dst, args[2])
	}
	switch a, b := reg(args[0].N), reg(args[1].N); {
	case e.level != isa.NEONDot:
		for _, half := range [...]uint32{0, upperHalf} {
			e.op(smull|half, scratch, a, b)
			e.op(sadalp|sized(2), dst, scratch, 0)
		}
	case factorLane(in) >= 0:
		e.op(sdotLane|byLane(in), dst, a, b)
	default:
		e.op(sdot, dst, a, b)
	}
}
