package amd64

import (
	"github.com/weft/weft/internal/base/isa"
	"github.com/weft/weft/internal/machine/mir"
)

const (
	vpmaddwd   = p66 | map0F | 0xF5
	vpmaddubsw = p66 | map0F38 | 0x04
	vpaddw     = p66 | map0F | 0xFD
	vpaddd     = p66 | map0F | 0xFE
	vpdpbusd   = p66 | map0F38 | 0x50
	vpdpwssd   = p66 | map0F38 | 0x52
)

// mayAccumulate reports whether in is a VDot that VNNI would do, with an instruction that overwrites only its addend.
func mayAccumulate(in *mir.Instr) bool {
	form := isa.Dot(in.Imm)
	return in.Op == mir.VDot && (form == isa.MixedBytes || form == isa.Shorts && in.Args[2] != 0)
}

// dotWidth holds what a VDot's code takes from the width of vectors.
type dotWidth struct {
	encode  func(op vexOp, r, v uint8, rm operand, imm ...byte)
	length  vexOp // of VNNI's instructions, which are EVEX at both widths
	scratch uint8
}

// dot encodes a VDot. One of args may be in memory.
func (e *encoder) dot(in *mir.Instr, dst uint8, args [3]operand, w dotWidth) {
	form, a, b, c := isa.Dot(in.Imm), args[0], args[1], args[2]
	if !e.level.HasDot(form) {
		panic("amd64: no instruction for this form of dot product")
	}
	if a.mode != direct && form == isa.Shorts {
		a, b = b, a
	} else if a.mode != direct {
		e.vectors.loadVector(w.scratch, a)
		a = reg(w.scratch)
	}

	if e.level == isa.AVX512VNNI && mayAccumulate(in) {
		if in.Args[2] == 0 {
			w.encode(vpxor|short, dst, dst, reg(dst))
		} else {
			e.vectors.loadVector(dst, c)
		}
		e.evex([...]vexOp{isa.MixedBytes: vpdpbusd, isa.Shorts: vpdpwssd}[form]|w.length, dst, a.base, b)
		return
	}
	multiply, add := vpmaddwd, vpaddd
	if form == isa.BytePairs {
		multiply, add = vpmaddubsw, vpaddw
	}
	if in.Args[2] == 0 {
		w.encode(multiply, dst, a.base, b)
		return
	}
	w.encode(multiply, w.scratch, a.base, b)
	w.encode(add, dst, w.scratch, c)
}
