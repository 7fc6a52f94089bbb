package target

import (
	"cmp"
	"context"
	"encoding/binary"
	"runtime"
	"testing"

	"github.com/weft/weft/internal/base/isa"
	"github.com/weft/weft/internal/machine/mir"
	"github.com/weft/weft/internal/run/abi"
	"github.com/weft/weft/internal/run/codemap"
	_ "github.com/weft/weft/internal/testing/verify"
)

// machine is a level, and whether to use its wide vectors if it has any.
type machine struct {
	level isa.Level
	wide  bool
}

// run runs a kernel that build writes, given the address of data. It skips the test if this processor cannot.
func (m machine) run(t *testing.T, size int, build func(b *mir.Builder, data mir.Value)) (data []byte, vectorBytes int) {
	t.Helper()
	if err := cmp.Or(codemap.Available(), m.level.Check()); err != nil {
		t.Skip(err)
	}
	target := New(m.level)
	image := target.Image
	if m.wide && target.Wide != nil {
		image = target.Wide
	}
	kernel, schedule := mir.NewBuilder(image.VectorBytes()), mir.NewBuilder(target.Image.VectorBytes())
	build(kernel, kernel.Load(8, mir.Address{Base: kernel.Word(abi.Table)}))
	entry, frameBytes := image.Add(&kernel.Func, 8*abi.Args)
	schedule.Emit(mir.Instr{Op: mir.Call, Imm: int64(entry)})
	schedule.Emit(mir.Instr{Op: mir.Yield, Imm: abi.Done})
	a := abi.Artifact{Exit: image.Exit()}
	a.Main, a.FrameBytes = target.Image.Add(&schedule.Func, frameBytes)
	a.Code = image.Code()

	p, err := codemap.Load(a, nil, func() codemap.Host { return nil }, 1)
	if err != nil {
		t.Fatal(err)
	}
	defer p.Close()
	data = make([]byte, size)
	if err := p.Run(context.Background(), nil, [][]byte{data}); err != nil {
		t.Fatal(err)
	}
	return data, image.VectorBytes()
}

// everyLevel runs a kernel without dot products on each kind of vector that this processor has.
func everyLevel(t *testing.T, size int, build func(b *mir.Builder, data mir.Value), check func(t *testing.T, data []byte, vectorBytes int)) {
	t.Helper()
	for _, level := range isa.Of(runtime.GOARCH) {
		if level.WithoutDots() != level {
			continue
		}
		t.Run(level.String(), func(t *testing.T) {
			data, vectorBytes := machine{level, true}.run(t, size, build)
			check(t, data, vectorBytes)
		})
	}
}

// The loop is longer than a conditional branch or a literal load spans on arm64, and it polls.
func TestLoopOfMoreThanAMegabyte(t *testing.T) {
	const steps, trips = 140_000, 5
	everyLevel(t, 64, func(b *mir.Builder, data mir.Value) {
		last := b.For(b.Count(trips, 1), []mir.Value{b.Splat(4, 1)}, func(i mir.Value, state []mir.Value) []mir.Value {
			return b.If(b.Test(i, mir.NotEqual, b.Int(0)), func() []mir.Value {
				x := state[0]
				for k := range steps {
					x = b.Emit(mir.Instr{Op: mir.VAdd + mir.Op(k%2)*(mir.VXor-mir.VAdd), Args: [3]mir.Value{x, b.Splat(4, uint64(k%101*7))}})
					x = b.Emit(mir.Instr{Op: mir.VMul, Args: [3]mir.Value{x, b.Splat(4, 3)}})
				}
				return []mir.Value{x}
			}, func() []mir.Value { return state })
		})
		b.Access(b.Whole(mir.VStore, last[0]), mir.Address{Base: data})
	}, func(t *testing.T, data []byte, vectorBytes int) {
		want := uint32(1)
		for range trips - 1 {
			for k := range uint32(steps) {
				want = 3 * [2]uint32{want + k%101*7, want ^ k%101*7}[k%2]
			}
		}
		if got := binary.LittleEndian.Uint32(data[vectorBytes-4:]); got != want {
			t.Errorf("got %d, want %d", got, want)
		}
	})
}

// All registers are full across polls, and the other values lie beyond the reach of a short offset in the frame.
func TestThousandsOfValuesOutliveALoopThatPolls(t *testing.T) {
	const values, trips, room = 3000, 400, 64 + 8
	everyLevel(t, values*room, func(b *mir.Builder, data mir.Value) {
		var init []mir.Value
		for k := range values {
			init = append(init, b.Splat(8, uint64(k)), b.Int(k))
		}
		last := b.For(b.Count(trips, 1), init, func(i mir.Value, state []mir.Value) (next []mir.Value) {
			for k := range values {
				next = append(next, b.Vec(mir.VAdd, mir.I64, state[2*k], b.Vec(mir.VSplat, mir.I64, i)), b.Op(mir.Sub, state[2*k+1], i))
			}
			return next
		})
		for k := range values {
			b.Store(8, mir.Address{Base: data, Disp: k * room}, last[2*k+1])
			b.Access(b.Whole(mir.VStore, last[2*k]), mir.Address{Base: data, Disp: k*room + 8})
		}
	}, func(t *testing.T, data []byte, vectorBytes int) {
		const sum = trips * (trips - 1) / 2
		for k := range values {
			integer, lane := int64(binary.LittleEndian.Uint64(data[k*room:])), int64(binary.LittleEndian.Uint64(data[k*room+vectorBytes:]))
			if integer != int64(k-sum) || lane != int64(k+sum) {
				t.Fatalf("value %d: got %d and %d, want %d and %d", k, integer, lane, k-sum, k+sum)
			}
		}
	})
}

// The operands of a multiply-add may be one value, and may live on or not, which decides the register of its result.
func TestMultiplyAddsOfSharedOperands(t *testing.T) {
	const cases, room = 27 * 4 * 8, 4 * 64
	operands := func(c int) (which [3]int, flags, kept int) {
		return [3]int{c % 3, c / 3 % 3, c / 9 % 3}, c / 27 % 4, c / 27 / 4
	}
	numbers := [3]int{2, 5, 11}
	everyLevel(t, cases*room, func(b *mir.Builder, data mir.Value) {
		for c := range cases {
			which, flags, kept := operands(c)
			var x [3]mir.Value
			for i, n := range numbers {
				x[i] = b.Emit(mir.Instr{Op: mir.VConvert, From: mir.I32, Lane: mir.F32, Args: [3]mir.Value{b.Splat(4, uint64(n))}})
			}
			for i, v := range append([]mir.Value{b.VecImm(mir.VFMA, mir.F32, flags, x[which[0]], x[which[1]], x[which[2]])}, x[:]...) {
				if (2*kept+1)>>i&1 != 0 {
					whole := b.Emit(mir.Instr{Op: mir.VConvert, From: mir.F32, Lane: mir.I32, Args: [3]mir.Value{v}})
					b.Access(b.Whole(mir.VStore, whole), mir.Address{Base: data, Disp: c*room + i*64})
				}
			}
		}
	}, func(t *testing.T, data []byte, _ int) {
		for c := range cases {
			which, flags, kept := operands(c)
			product, addend := numbers[which[0]]*numbers[which[1]], numbers[which[2]]
			if flags&mir.NegateProduct != 0 {
				product = -product
			}
			if flags&mir.NegateAddend != 0 {
				addend = -addend
			}
			for i, want := range append([]int{product + addend}, numbers[:]...) {
				if got := int(int32(binary.LittleEndian.Uint32(data[c*room+i*64:]))); (2*kept+1)>>i&1 != 0 && got != want {
					t.Errorf("operands %v, flags %d, kept %03b: value %d is %d, want %d", which, flags, kept, i, got, want)
				}
			}
		}
	})
}
