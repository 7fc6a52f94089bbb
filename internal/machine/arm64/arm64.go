// Package arm64 encodes machine IR for ARMv8.0 with NEON, and perhaps with the dot-product extension.
//
// The driver calls into the code with the frame's address in X27, and treats X0 to X17,
// X19 to X26, the flags and all vector registers as overwritten. The code never touches
// X18 (the platform's), X28 (Go's), X29, X30, SP or FPCR, whose default state it relies on.
package arm64

import (
	"github.com/weft/weft/internal/base/isa"
	"github.com/weft/weft/internal/machine/mir"
	"github.com/weft/weft/internal/machine/regalloc"
	"github.com/weft/weft/internal/run/abi"
)

// VectorBytes is the width of a vector register.
const VectorBytes = 16

// The registers that are not allocated.
const (
	temp    reg = 16 // for addresses and constants within one instruction of machine IR
	temp2   reg = 17
	fuel    reg = 26 // abi.Fuel, while a kernel runs
	frame   reg = 27
	zero    reg = 31
	scratch reg = 31 // a vector
)

var machine = regalloc.Machine{
	Registers: [2][]uint8{
		mir.Integer: {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 19, 20, 21, 22, 23, 24, 25},
		mir.Vector: {
			0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15,
			16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30,
		},
	},
	// An addend that lives on must be copied to the result, and may as well be loaded there.
	ReadsMemory:  func(op mir.Op) bool { return op == mir.VFMA },
	KeepsFactors: func(*mir.Instr) bool { return true },
}

// Image gathers a program's functions into one piece of position-independent code.
type Image struct {
	assembler
	level       isa.Level
	exit, pause int // offsets of what all functions share
}

// NewImage returns an Image that has no functions yet.
func NewImage(level isa.Level) *Image {
	im := &Image{level: level}
	im.code = make([]byte, 0, 1<<14)
	im.exit = im.here()
	im.request(abi.Done)
	im.writePause()
	return im
}

// VectorBytes is the width of a vector register.
func (*Image) VectorBytes() int { return VectorBytes }

// VectorRegisters is the number of vector registers that code may keep values in.
func (*Image) VectorRegisters() int { return len(machine.Registers[mir.Vector]) }

// MultiplyAdds describes four units with a latency of four cycles, as in Apple's cores and Neoverse V.
func (*Image) MultiplyAdds() (chains int, byLane bool) { return 16, true }

// Code is everything added so far.
func (im *Image) Code() []byte { return im.code }

// Exit is the offset of the code that returns to the driver with abi.Done.
func (im *Image) Exit() int { return im.exit }

// Add encodes f, whose spill slots may start at that offset of the frame. It returns
// the offset of its entry and the size of its frame. f ends by jumping to abi.Link.
func (im *Image) Add(f *mir.Func, spillBase int) (entry, frameBytes int) {
	adapt(f, im.level == isa.NEONDot)
	code := regalloc.Allocate(f, &machine, VectorBytes)
	im.align(VectorBytes)
	e := encoder{Image: im, Code: code, pool: im.here(), spillBase: (spillBase + VectorBytes - 1) &^ (VectorBytes - 1)}
	im.code = append(im.code, f.Pool...)
	im.align(64) // instructions and data do not share a cache line
	entry = im.here()
	if !e.function() {
		im.code, e.far = im.code[:entry], true
		e.function()
	}
	return entry, e.spillBase + code.SpillBytes
}

func word(slot int) place { return place{frame, 8 * slot} }

func (im *Image) request(request int) {
	im.constant(temp2, int64(request))
	im.access(storeInteger(8), temp2, word(abi.Request))
	im.emit(ret)
}

// leave runs away, having stored in a word of the frame the address at which to come back.
func (im *Image) leave(slot int, away func()) {
	site := im.here()
	im.emit(adr | uint32(temp2))
	im.access(storeInteger(8), temp2, word(slot))
	away()
	im.patch(site, im.label())
}

// yield returns to the driver, and goes on from here when it enters again.
func (im *Image) yield(request int) { im.leave(abi.Resume, func() { im.request(request) }) }

// resume jumps to the address in a word of the frame.
func (im *Image) resume(slot int) {
	im.access(loadInteger(8), temp, word(slot))
	im.op(br, 0, temp, 0)
}

// writePause writes the routine that polls with all registers kept, and goes on at the address in temp.
func (im *Image) writePause() {
	registers := func(integer, vector transfer) {
		integers := machine.Registers[mir.Integer]
		for i, r := range integers {
			im.access(integer, reg(r), word(abi.Saved+i))
		}
		for i, r := range machine.Registers[mir.Vector] {
			im.access(vector, reg(r), word(abi.Saved+(len(integers)+1)&^1).plus(i*VectorBytes))
		}
	}
	im.pause = im.label()
	im.access(storeInteger(8), temp, word(abi.Paused))
	registers(storeInteger(8), storeVector(VectorBytes))
	im.yield(abi.Poll)
	registers(loadInteger(8), loadVector(VectorBytes))
	im.access(loadInteger(8), fuel, word(abi.Fuel))
	im.resume(abi.Paused)
}
