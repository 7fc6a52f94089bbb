package amd64

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"golang.org/x/arch/x86/x86asm"

	"github.com/weft/weft/internal/machine/mir"
	"github.com/weft/weft/internal/machine/regalloc"
)

func decode(t *testing.T, code []byte) (instructions []x86asm.Inst) {
	t.Helper()
	for len(code) > 0 {
		in, err := x86asm.Decode(code, 64)
		if err != nil || in.Op == 0 {
			t.Fatalf("% x is no instruction: %v", code, err)
		}
		instructions, code = append(instructions, in), code[in.Len:]
	}
	return instructions
}

func TestEveryAddressingMode(t *testing.T) {
	for base := range uint8(16) {
		for index := range uint8(16) {
			for i, disp := range []int32{0, 127, -128, 128, -129, math.MaxInt32, math.MinInt32} {
				at, r := mem(base, int(disp)), (base+index+uint8(i))%16
				want := x86asm.Mem{Base: x86asm.RAX + x86asm.Reg(base), Disp: int64(disp)}
				if index != rsp { // which stands for no index
					at.index, at.scale = index, 1<<(i%4)
					want.Index, want.Scale = x86asm.RAX+x86asm.Reg(index), at.scale
				}
				var a assembler
				a.op(8, movLoad, r, at)
				a.vex(vmovupsLoad, r, 0, at)
				for k, in := range decode(t, a.code) {
					got, _ := in.Args[1].(x86asm.Mem)
					if got.Disp = int64(int32(got.Disp)); got.Index == 0 {
						got.Scale = 0
					}
					if got != want || in.Args[0] != []x86asm.Reg{x86asm.RAX, x86asm.Y0}[k]+x86asm.Reg(r) {
						t.Fatalf("register %d and %+v: got %v", r, at, in)
					}
				}
			}
		}
	}
}

func TestPaddingIsNoOps(t *testing.T) {
	for used := 1; used < 32; used++ {
		a := assembler{make([]byte, used)}
		a.align(32)
		for _, in := range decode(t, a.code[used:]) {
			if in.Op != x86asm.NOP || len(a.code) != 32 {
				t.Fatalf("after %d bytes: %v, up to %d", used, in, len(a.code))
			}
		}
	}
}

// Each instruction has its result in register 9, and its operands in 1, 10 and 6.
func TestInstructions(t *testing.T) {
	vector := func(op mir.Op, lane mir.Lane, imm int64) mir.Instr {
		return mir.Instr{Op: op, Class: mir.Vector, Lane: lane, Imm: imm, Args: [3]mir.Value{1, 1}}
	}
	memory := func(op mir.Op, size, count uint8) mir.Instr { return mir.Instr{Op: op, Size: size, Count: count} }
	convert := func(from, to mir.Lane) mir.Instr {
		return mir.Instr{Op: mir.VConvert, Class: mir.Vector, From: from, Lane: to}
	}
	type example struct {
		in   mir.Instr
		want string
	}
	examples := []example{
		{mir.Instr{Op: mir.Sub, Imm: 200}, "mov r9, rcx; sub r9, 0xc8"},
		{mir.Instr{Op: mir.Mul, Imm: 3}, "imul r9, rcx, 0x3"},
		{mir.Instr{Op: mir.Sar, Imm: 5}, "mov r9, rcx; sar r9, 0x5"},
		{mir.Instr{Op: mir.Min, Args: [3]mir.Value{1, 1}}, "mov r9, rcx; cmp r9, r10; cmovnle r9, r10"},
		{mir.Instr{Op: mir.TrailingZeros}, "tzcnt r9, rcx"},
		{memory(mir.Load, 2, 0), "movzx r9d, word ptr [rcx]"},
		{memory(mir.Store, 1, 0), "mov byte ptr [rcx], sil"},
		{memory(mir.VLoadSplat, 8, 0), "vbroadcastsd ymm9, qword ptr [rcx]"},
		{memory(mir.VLoad, 1, 3), "vpxor xmm9, xmm9, xmm9; vpinsrw xmm9, xmm9, word ptr [rcx], 0x0; vpinsrb xmm9, xmm9, byte ptr [rcx+0x2], 0x2"},
		{memory(mir.VStore, 4, 3), "vmovq qword ptr [rcx], xmm6; vpextrd dword ptr [rcx+0x8], xmm6, 0x2"},
		{vector(mir.VFMA, mir.F32, 0), "vmovaps ymm9, ymm6; vfmadd231ps ymm9, ymm1, ymm10"},
		{vector(mir.VFMA, mir.F64, mir.NegateAddend), "vmovaps ymm9, ymm6; vfmsub231pd ymm9, ymm1, ymm10"},
		{vector(mir.VFMA, mir.F32, mir.NegateProduct), "vmovaps ymm9, ymm6; vfnmadd231ps ymm9, ymm1, ymm10"},
		{vector(mir.VRound, mir.F64, mir.Down), "vroundpd ymm9, ymm1, 0x9"},
		{vector(mir.VAndNot, mir.I32, 0), "vpandn ymm9, ymm10, ymm1"},
		{vector(mir.VLt, mir.I64, 0), "vpcmpgtq ymm9, ymm10, ymm1"},
		{vector(mir.VSelect, mir.I32, 0), "vblendvps ymm9, ymm6, ymm10, ymm1"},
		{vector(mir.VJoin, mir.I32, 0), "vinsertf128 ymm9, ymm1, xmm10, 0x1"},
		{convert(mir.I32, mir.I64), "vpmovsxdq ymm9, xmm1"},
		{convert(mir.I32, mir.F64), "vcvtdq2pd ymm9, xmm1"},
		{convert(mir.F32, mir.I32), "vcvttps2dq ymm9, ymm1"},
		{convert(mir.F64, mir.F32), "vcvtpd2ps xmm9, ymm1"},
	}
	for op, names := range map[mir.Op][4]string{
		mir.VAdd: {"vpaddd", "vpaddq", "vaddps", "vaddpd"}, mir.VSub: {"vpsubd", "vpsubq", "vsubps", "vsubpd"},
		mir.VMul: {"vpmulld", "", "vmulps", "vmulpd"}, mir.VDiv: {"", "", "vdivps", "vdivpd"}, mir.VMulWide: {"", "vpmuludq"},
		mir.VMin: {"vpminsd", "", "vminps", "vminpd"}, mir.VMax: {"vpmaxsd", "", "vmaxps", "vmaxpd"},
		mir.VMinU: {"vpminud"}, mir.VMaxU: {"vpmaxud"}, mir.VEq: {"vpcmpeqd", "vpcmpeqq"},
		mir.VAnd: {"vpand", "vpand", "vandps", "vandpd"}, mir.VOr: {"vpor", "vpor", "vorps", "vorpd"},
		mir.VXor: {"vpxor", "vpxor", "vxorps", "vxorpd"},
		mir.VShl: {"vpsllvd", "vpsllvq"}, mir.VShr: {"vpsrlvd", "vpsrlvq"}, mir.VSar: {"vpsravd"},
	} {
		for lane, name := range names {
			if name != "" {
				examples = append(examples, example{vector(op, mir.Lane(lane), 0), fmt.Sprint(name, " ymm9, ymm1, ymm10")})
			}
		}
	}
	in := func(r int32) regalloc.Loc { return regalloc.Loc{Place: regalloc.Register, N: r} }
	for _, c := range examples {
		e := &encoder{Image: &Image{}}
		e.vectors = e
		e.instruction(&c.in, &regalloc.Step{Dst: in(9), Args: [3]regalloc.Loc{in(1), in(10), in(6)}})
		var got []string
		for _, decoded := range decode(t, e.code) {
			got = append(got, x86asm.IntelSyntax(decoded, 0, nil))
		}
		if text := strings.Join(got, "; "); text != c.want {
			t.Errorf("got %s, want %s", text, c.want)
		}
	}
}
