package amd64

import (
	"fmt"
	"strings"
	"testing"

	"golang.org/x/arch/x86/x86asm"

	"github.com/weft/weft/internal/machine/mir"
	"github.com/weft/weft/internal/machine/regalloc"
)

func TestEveryWideRegisterAndDisplacement(t *testing.T) {
	for r := range uint8(32) {
		v, rm := (r*7+3)%32, (r*11+18)%32
		for _, disp := range []int{64, 127 * 64, 128 * 64, -128 * 64, -129 * 64, 4, 100} {
			var a assembler
			a.evex(binaryOps[mir.VAdd].opcodes[mir.F32], r, v, reg(rm))
			a.evex(vmovupsLoad, r, 0, operand{mode: indirect, base: r % 16, index: 8 + v%8, scale: 2, disp: int32(disp)})
			code := decode(t, a.code)
			if got, want := x86asm.IntelSyntax(code[0], 0, nil), fmt.Sprintf("vaddps zmm%d, zmm%d, zmm%d", r, v, rm); got != want {
				t.Fatalf("got %s, want %s", got, want)
			}
			got, _ := code[1].Args[1].(x86asm.Mem)
			got.Disp = int64(int32(got.Disp))
			if want := (x86asm.Mem{Base: x86asm.RAX + x86asm.Reg(r%16), Index: x86asm.R8 + x86asm.Reg(v%8), Scale: 2, Disp: int64(disp)}); got != want {
				t.Fatalf("got %+v, want %+v", got, want)
			}
		}
	}
}

// Each instruction has its result in register 25, and its operands in 1, 10 and 22. The disassembler puts a last mask register in braces.
func TestWideInstructions(t *testing.T) {
	vector := func(op mir.Op, from, lane mir.Lane, imm int64) mir.Instr {
		return mir.Instr{Op: op, Class: mir.Vector, From: from, Lane: lane, Imm: imm, Size: 2, Args: [3]mir.Value{1, 1}}
	}
	in := func(r int32) regalloc.Loc { return regalloc.Loc{Place: regalloc.Register, N: r} }
	for want, instr := range map[string]mir.Instr{
		"vaddpd zmm25, zmm1, zmm10":                                 vector(mir.VAdd, 0, mir.F64, 0),
		"vpsubq zmm25, zmm1, zmm10":                                 vector(mir.VSub, 0, mir.I64, 0),
		"vmovups zmm25, zmm22; vfmadd231ps zmm25, zmm1, zmm10":      vector(mir.VFMA, 0, mir.F32, 0),
		"vcmppd k1, zmm1, zmm10, 0x11; vpmovm2q zmm25 {k1}":         vector(mir.VLt, 0, mir.F64, 0),
		"vmovups zmm25, zmm1; vpternlogd zmm25, zmm10, zmm22, 0xca": vector(mir.VSelect, 0, mir.I32, 0),
		"vrndscaleps zmm25, zmm1, 0x9":                              vector(mir.VRound, 0, mir.F32, mir.Down),
		"vcvtqq2ps ymm25, zmm1":                                     vector(mir.VConvert, mir.I64, mir.F32, 0),
		"vcvttpd2qq zmm25, zmm1":                                    vector(mir.VConvert, mir.F64, mir.I64, 0),
		"vpmovqd ymm25, zmm1":                                       vector(mir.VConvert, mir.I64, mir.I32, 0),
		"vpmovdw ymm25, zmm1":                                       vector(mir.VPack, 0, mir.I32, 0),
		"vshuff64x2 zmm25, zmm1, zmm1, 0x4e":                        vector(mir.VSwap, 0, mir.I32, 32),
		"vbroadcastsd zmm25, qword ptr [rcx+0x10]":                  {Op: mir.VLoadSplat, Size: 8, Disp: 16},
		"vmovups ymmword ptr [rcx+0x20], ymm22":                     {Op: mir.VStore, Size: 4, Count: 8, Disp: 32},
	} {
		e := &encoder{Image: &Image{}}
		e.vectors = wideEncoder{encoder: e}
		e.instruction(&instr, &regalloc.Step{Dst: in(25), Args: [3]regalloc.Loc{in(1), in(10), in(22)}})
		var got []string
		for _, decoded := range decode(t, e.code) {
			got = append(got, x86asm.IntelSyntax(decoded, 0, nil))
		}
		if text := strings.Join(got, "; "); text != want {
			t.Errorf("got %s, want %s", text, want)
		}
	}
}
