package arm64

import (
	"fmt"
	"strings"
	"testing"

	"github.com/weft/weft/internal/base/isa"
	"github.com/weft/weft/internal/machine/mir"
	"github.com/weft/weft/internal/machine/regalloc"
)

// example is an instruction whose result is in register 9, and whose operands are in 1, 20 and 6.
type example struct {
	in   mir.Instr
	want string
}

func checkExamples(t *testing.T, examples []example) {
	t.Helper()
	for _, c := range examples {
		in := func(r int32) regalloc.Loc { return regalloc.Loc{Place: regalloc.Register, Class: c.in.Class, N: r} }
		e := encoder{Image: &Image{level: isa.NEON}}
		e.instruction(&c.in, &regalloc.Step{Dst: in(9), Args: [3]regalloc.Loc{in(1), in(20), in(6)}})
		if got := strings.Join(disassemble(t, e.code), "; "); got != c.want {
			t.Errorf("got %s, want %s", got, c.want)
		}
	}
}

var twoOperands = [3]mir.Value{1, 1}

func TestIntegerInstructions(t *testing.T) {
	pair := func(op mir.Op) mir.Instr { return mir.Instr{Op: op, Args: twoOperands} }
	checkExamples(t, []example{
		{mir.Instr{Op: mir.Add, Imm: -8192}, "sub x9, x1, #0x2, lsl #12"},
		{mir.Instr{Op: mir.Sub, Imm: 200}, "sub x9, x1, #0xc8"},
		{mir.Instr{Op: mir.And, Imm: -4}, "and x9, x1, #0xfffffffffffffffc"},
		{mir.Instr{Op: mir.Xor, Imm: 1}, "eor x9, x1, #0x1"},
		{mir.Instr{Op: mir.Shl, Imm: 5}, "lsl x9, x1, #5"},
		{mir.Instr{Op: mir.Shr, Imm: 63}, "lsr x9, x1, #63"},
		{mir.Instr{Op: mir.Sar, Imm: 5}, "asr x9, x1, #5"},
		{pair(mir.Add), "add x9, x1, x20"},
		{pair(mir.Sub), "sub x9, x1, x20"},
		{pair(mir.Mul), "mul x9, x1, x20"},
		{pair(mir.DivU), "udiv x9, x1, x20"},
		{pair(mir.And), "and x9, x1, x20"},
		{pair(mir.Or), "orr x9, x1, x20"},
		{pair(mir.Xor), "eor x9, x1, x20"},
		{pair(mir.Min), "cmp x1, x20; csel x9, x1, x20, lt"},
		{pair(mir.Max), "cmp x1, x20; csel x9, x1, x20, gt"},
		{pair(multiplyAdd), "madd x9, x1, x20, x6"},
		{mir.Instr{Op: addShifted, Imm: 2}, "add x9, x1, x20, lsl #2"},
		{mir.Instr{Op: mir.TrailingZeros}, "rbit x9, x1; clz x9, x9"},
		{mir.Instr{Op: mir.First}, "mov w9, v1.s[0]"},
		{mir.Instr{Op: mir.First, Lane: mir.I64}, "mov x9, v1.d[0]"},
		{mir.Instr{Op: mir.SignBits}, "ushr v31.4s, v1.4s, #31; usra v31.2d, v31.2d, #31; xtn v31.2s, v31.2d; fmov x9, d31; orr x9, x9, x9, lsr #30; and x9, x9, #0xf"},
	})
}

func TestMemoryInstructions(t *testing.T) {
	access := func(op mir.Op, size, count uint8, imm int64) mir.Instr {
		return mir.Instr{Op: op, Size: size, Count: count, Imm: imm}
	}
	checkExamples(t, []example{
		{mir.Instr{Op: mir.Load, Size: 2, Scale: 2, Args: twoOperands}, "ldrh w9, [x1,x20,lsl #1]"},
		{mir.Instr{Op: mir.VStore, Size: 4, Count: 4, Scale: 1, Args: twoOperands}, "str q6, [x1,x20]"},
		{access(mir.Prefetch, 0, 0, 0), "prfm pldl1keep, [x1]"},
		{access(mir.Prefetch, 0, 0, mir.FarAhead), "prfm pldl2keep, [x1]"},
		{access(mir.VLoadBlocks, 0, 0, 64), "ldr q9, [x1]"},
		{access(mir.VLoadSplat, 8, 0, 0), "ld1r {v9.2d}, [x1]"},
		{access(mir.VLoadSplat, 1, 0, 0), "ld1r {v9.16b}, [x1]"},
		{access(mir.VLoad, 1, 3, 0), "ldr h9, [x1]; add x16, x1, #0x2; ld1 {v9.b}[2], [x16]"},
		{access(mir.VStore, 4, 3, 0), "str d6, [x1]; add x16, x1, #0x8; st1 {v6.s}[2], [x16]"},
		{access(mir.VLoadEvery, 2, 3, 100), "ldr h9, [x1]; add x16, x1, #0x64; mov x17, #0x64; ld1 {v9.h}[1], [x16], x17; ld1 {v9.h}[2], [x16]; zip1 v9.8h, v9.8h, v9.8h"},
		{access(mir.VStoreEvery, 1, 2, -5), "str b6, [x1]; sub x16, x1, #0x5; st1 {v6.b}[4], [x16]"},
		{mir.Instr{Op: mir.VGather, Lane: mir.F64, Size: 8, Count: 2, Imm: 2}, "smov x16, v20.s[2]; ldr d9, [x1,x16,lsl #3]; smov x16, v20.s[3]; add x16, x1, x16, lsl #3; ld1 {v9.d}[1], [x16]"},
	})
}

func vector(op mir.Op, l mir.Lane, imm int64) mir.Instr {
	return mir.Instr{Op: op, Class: mir.Vector, Lane: l, Imm: imm}
}

func TestVectorArithmetic(t *testing.T) {
	byLane := func(in mir.Instr, lane uint8) mir.Instr { in.Count = lane + 1; return in }
	byVector := func(in mir.Instr) mir.Instr { in.Args = twoOperands; return in }
	examples := []example{
		{vector(mir.VSplat, mir.I64, 0), "dup v9.2d, x1"},
		{vector(mir.VFMA, mir.F32, 0), "mov v9.16b, v6.16b; fmla v9.4s, v1.4s, v20.4s"},
		{vector(mir.VFMA, mir.F64, mir.NegateAddend|mir.NegateProduct), "fneg v9.2d, v6.2d; fmls v9.2d, v1.2d, v20.2d"},
		{byLane(vector(mir.VFMA, mir.F32, 0), 1), "mov v9.16b, v6.16b; fmla v9.4s, v1.4s, v20.s[1]"},
		{byLane(vector(mir.VFMA, mir.F64, mir.NegateProduct), 1), "mov v9.16b, v6.16b; fmls v9.2d, v1.2d, v20.d[1]"},
		{byLane(vector(mir.VMul, mir.F32, 0), 2), "fmul v9.4s, v1.4s, v20.s[2]"},
		{vector(mir.VSqrt, mir.F64, 0), "fsqrt v9.2d, v1.2d"},
		{vector(mir.VRound, mir.F32, mir.ToNearestEven), "frintn v9.4s, v1.4s"},
		{vector(mir.VRound, mir.F64, mir.Down), "frintm v9.2d, v1.2d"},
		{vector(mir.VRound, mir.F32, mir.Up), "frintp v9.4s, v1.4s"},
		{vector(mir.VRound, mir.F64, mir.TowardZero), "frintz v9.2d, v1.2d"},
		{vector(mir.VAnd, mir.F32, 0), "and v9.16b, v1.16b, v20.16b"},
		{vector(mir.VOr, mir.I64, 0), "orr v9.16b, v1.16b, v20.16b"},
		{vector(mir.VXor, mir.F64, 0), "eor v9.16b, v1.16b, v20.16b"},
		{vector(mir.VAndNot, mir.I32, 0), "bic v9.16b, v1.16b, v20.16b"},
		{vector(mir.VLt, mir.I64, 0), "cmgt v9.2d, v20.2d, v1.2d"},
		{vector(mir.VLe, mir.F32, 0), "fcmge v9.4s, v20.4s, v1.4s"},
		{vector(mir.VNe, mir.F64, 0), "fcmeq v9.2d, v1.2d, v20.2d; mvn v9.16b, v9.16b"},
		{vector(mir.VMin, mir.F32, 0), "fcmgt v9.4s, v20.4s, v1.4s; bsl v9.16b, v1.16b, v20.16b"},
		{vector(mir.VMax, mir.F64, 0), "fcmgt v9.2d, v1.2d, v20.2d; bsl v9.16b, v1.16b, v20.16b"},
		{vector(mir.VSelect, mir.I32, 0), "mov v9.16b, v1.16b; bsl v9.16b, v20.16b, v6.16b"},
		{vector(mir.VShl, mir.I64, 63), "shl v9.2d, v1.2d, #63"},
		{vector(mir.VShr, mir.I32, 1), "ushr v9.4s, v1.4s, #1"},
		{vector(mir.VShr, mir.I32, 32), "movi v9.2d, #0x0"},
		{vector(mir.VSar, mir.I32, 64), "sshr v9.4s, v1.4s, #32"},
		{byVector(vector(mir.VShl, mir.I64, 0)), "uqshl v31.2d, v20.2d, #57; ushr v31.2d, v31.2d, #57; ushl v9.2d, v1.2d, v31.2d"},
		{byVector(vector(mir.VSar, mir.I32, 0)), "uqshl v31.4s, v20.4s, #25; ushr v31.4s, v31.4s, #25; neg v31.4s, v31.4s; sshl v9.4s, v1.4s, v31.4s"},
		{vector(rotateLeft, mir.I32, 13), "shl v9.4s, v1.4s, #13; sri v9.4s, v1.4s, #19"},
		{vector(mir.VMulWide, mir.I64, 0), "xtn v31.2s, v1.2d; xtn v9.2s, v20.2d; umull v9.2d, v31.2s, v9.2s"},
		{vector(mir.VDiv, mir.I64, 0), "mov x16, v1.d[0]; mov x17, v20.d[0]; sdiv x16, x16, x17; mov v9.d[0], x16; mov x16, v1.d[1]; mov x17, v20.d[1]; sdiv x16, x16, x17; mov v9.d[1], x16"},
	}
	for op, names := range map[mir.Op][4]string{
		mir.VAdd: {"add", "add", "fadd", "fadd"}, mir.VSub: {"sub", "sub", "fsub", "fsub"},
		mir.VMul: {"mul", "", "fmul", "fmul"}, mir.VDiv: {"", "", "fdiv", "fdiv"},
		mir.VMin: {"smin"}, mir.VMax: {"smax"}, mir.VMinU: {"umin"}, mir.VMaxU: {"umax"},
		floatMin: {"", "", "fmin", "fmin"}, floatMax: {"", "", "fmax", "fmax"},
		mir.VEq: {"cmeq", "cmeq", "fcmeq", "fcmeq"}, mir.VZip: {"zip1", "zip1", "zip1", "zip1"},
	} {
		for l, name := range names {
			if name != "" {
				examples = append(examples, example{vector(op, mir.Lane(l), 0), fmt.Sprintf("%s v9.%[2]s, v1.%[2]s, v20.%[2]s", name, []string{"4s", "2d"}[l%2])})
			}
		}
	}
	checkExamples(t, examples)
}

func TestConversionsAndShuffles(t *testing.T) {
	convert := func(from, to mir.Lane) mir.Instr {
		return mir.Instr{Op: mir.VConvert, Class: mir.Vector, From: from, Lane: to}
	}
	ofSize := func(in mir.Instr, size uint8) mir.Instr { in.Size = size; return in }
	upper := func(in mir.Instr) mir.Instr { in.Count = 1; return in }
	checkExamples(t, []example{
		{convert(mir.I32, mir.I64), "sxtl v9.2d, v1.2s"},
		{convert(mir.I32, mir.F32), "scvtf v9.4s, v1.4s"},
		{upper(convert(mir.I32, mir.F64)), "sxtl2 v9.2d, v1.4s; scvtf v9.2d, v9.2d"},
		{convert(mir.I64, mir.I32), "xtn v9.2s, v1.2d"},
		{convert(mir.I64, mir.F32), "mov x16, v1.d[0]; mov x17, v1.d[1]; scvtf s9, x16; scvtf s31, x17; mov v9.s[1], v31.s[0]"},
		{convert(mir.I64, mir.F64), "scvtf v9.2d, v1.2d"},
		{convert(mir.F32, mir.I32), "fcvtzs v9.4s, v1.4s"},
		{convert(mir.F32, mir.I64), "fcvtl v9.2d, v1.2s; fcvtzs v9.2d, v9.2d"},
		{upper(convert(mir.F32, mir.F64)), "fcvtl2 v9.2d, v1.4s"},
		{convert(mir.F64, mir.I32), "fcvtzs v9.2d, v1.2d; xtn v9.2s, v9.2d"},
		{convert(mir.F64, mir.I64), "fcvtzs v9.2d, v1.2d"},
		{convert(mir.F64, mir.F32), "fcvtn v9.2s, v1.2d"},
		{ofSize(vector(mir.VExtend, mir.I32, 1), 1), "sxtl v9.8h, v1.8b; sxtl v9.4s, v9.4h"},
		{upper(ofSize(vector(mir.VExtend, mir.I64, 0), 4)), "uxtl2 v9.2d, v1.4s"},
		{ofSize(vector(mir.VPack, mir.I32, 0), 1), "xtn v9.4h, v1.4s; xtn v9.8b, v9.8h"},
		{vector(mir.VFromHalf, mir.I32, 0), "fcvtl v9.4s, v1.4h"},
		{vector(mir.VToHalf, mir.I32, 0), "fcvtn v9.4h, v1.4s"},
		{vector(mir.VHigh, mir.I32, 0), "ext v9.16b, v1.16b, v1.16b, #8"},
		{vector(mir.VJoin, mir.I32, 0), "zip1 v9.2d, v1.2d, v20.2d"},
		{vector(lowWords, mir.I32, 0), "uzp1 v9.4s, v1.4s, v20.4s"},
		{vector(mir.VZip, mir.F32, 1), "zip2 v9.4s, v1.4s, v20.4s"},
		{vector(mir.VSwap, mir.I32, 4), "rev64 v9.4s, v1.4s"},
	})
}
