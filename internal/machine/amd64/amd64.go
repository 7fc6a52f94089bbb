// Package amd64 encodes machine IR for x86-64 with AVX2, FMA, F16C and BMI1, or with AVX-512 and perhaps its VNNI.
//
// The driver calls into the code with the frame's address in R15, and treats
// every other register as overwritten.
package amd64

import (
	"github.com/weft/weft/internal/base/isa"
	"github.com/weft/weft/internal/machine/mir"
	"github.com/weft/weft/internal/machine/regalloc"
	"github.com/weft/weft/internal/run/abi"
)

// VectorBytes is the width of a vector register.
const VectorBytes = 32

var machine = regalloc.Machine{
	Registers: [2][]uint8{
		mir.Integer: {1, 3, 6, 7, 2, 8, 9, 10, 11, 14, 12, 13, 5},
		mir.Vector:  {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14},
	},
	ReadsMemory:  func(op mir.Op) bool { return op >= mir.VAdd && op <= mir.VSelect },
	KeepsFactors: mayAccumulate,
}

// Image gathers a program's functions into one piece of position-independent code.
type Image struct {
	assembler
	level isa.Level
	// Offsets of what all functions share.
	exit, pause, laneMasks, packBytes int
}

// NewImage returns an Image that has no functions yet.
func NewImage(level isa.Level) *Image {
	im := &Image{level: level}
	im.code = make([]byte, 0, 1<<14)
	im.writeTables()
	im.writeExit()
	im.pause = im.writePause(&machine, VectorBytes, im.vex)
	return im
}

// VectorBytes is the width of a vector register.
func (*Image) VectorBytes() int { return VectorBytes }

// VectorRegisters is the number of vector registers that code may keep values in.
func (*Image) VectorRegisters() int { return len(machine.Registers[mir.Vector]) }

// MultiplyAdds describes two units with a latency of four cycles.
func (*Image) MultiplyAdds() (chains int, byLane bool) { return 8, false }

// Code is everything added so far.
func (im *Image) Code() []byte { return im.code }

// Exit is the offset of the code that returns to the driver with abi.Done.
func (im *Image) Exit() int { return im.exit }

// Add encodes f, whose spill slots may start at that offset of the frame. It returns
// the offset of its entry and the size of its frame. f ends by jumping to abi.Link.
func (im *Image) Add(f *mir.Func, spillBase int) (entry, frameBytes int) {
	e := &encoder{Image: im, Code: regalloc.Allocate(f, &machine, VectorBytes), pause: im.pause}
	e.vectors = e
	return e.add(spillBase, VectorBytes)
}

func word(slot int) operand { return mem(frame, 8*slot) }

func here(offset int) operand { return operand{mode: relative, disp: int32(offset)} }

func (im *Image) writeTables() {
	// The mask of the first n bytes starts n bytes before the middle.
	for i := range 2 * VectorBytes {
		im.bytes(byte(i/VectorBytes - 1))
	}
	im.laneMasks = VectorBytes
	// Shuffles that pack the low byte, and the low two bytes, of each lane in each half.
	im.packBytes = len(im.code)
	for size := 1; size <= 2; size++ {
		for i := range VectorBytes {
			im.bytes(byte(i%(4*size)/size*4 + i%size))
		}
	}
}

func (im *Image) request(request int) {
	im.op(8, 0xC7, 0, word(abi.Request))
	im.int32(request)
	im.bytes(ret)
}

func (im *Image) writeExit() {
	im.exit = len(im.code)
	im.request(abi.Done)
}

// yield returns to the driver, and goes on from here when it enters again.
func (im *Image) yield(request int) {
	im.op(8, lea, rax, here(0))
	site := len(im.code) - 4
	im.op(8, movStore, rax, word(abi.Resume))
	im.request(request)
	im.patch(site, len(im.code))
}

// writePause writes the routine that polls with all registers kept, and goes on at the address in RAX.
func (im *Image) writePause(m *regalloc.Machine, vectorBytes int, encode func(vexOp, uint8, uint8, operand, ...byte)) (entry int) {
	transfer := func(integer uint16, vector vexOp) {
		for i, r := range m.Registers[mir.Integer] {
			im.op(8, integer, r, word(abi.Saved+i))
		}
		for i, r := range m.Registers[mir.Vector] {
			encode(vector, r, 0, word(abi.Saved+16).plus(i*vectorBytes))
		}
	}
	entry = len(im.code)
	im.op(8, movStore, rax, word(abi.Paused))
	transfer(movStore, vmovupsStore)
	im.yield(abi.Poll)
	transfer(movLoad, vmovupsLoad)
	im.op(4, indirectJump, 4, word(abi.Paused))
	return entry
}
