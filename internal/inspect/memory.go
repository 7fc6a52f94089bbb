package inspect

import (
	"maps"
	"unsafe"

	"github.com/weft/weft/internal/ir"
)

// Memory is what programs are planned to hold, in bytes, beyond their inputs, results and variables.
type Memory struct {
	// Constants are the model's weights and what has been folded from them. Packed are their copies in the order that products read.
	Constants int `json:"constants"`
	Packed    int `json:"packed_weights"`
	Code      int `json:"code"`
	// Temporaries and CallScratch are held by each running call, and WorkerScratch by all the threads that help it.
	Temporaries   int `json:"temporaries"`
	CallScratch   int `json:"call_scratch"`
	WorkerScratch int `json:"worker_scratch"`
}

// Total is the sum for one running call.
func (m Memory) Total() int {
	return m.Constants + m.Packed + m.Code + m.Temporaries + m.CallScratch + m.WorkerScratch
}

// blocks holds the sizes of arrays by their addresses, so that one that is shared counts once.
type blocks map[uintptr]int

func (b blocks) add(data []byte) {
	start := uintptr(unsafe.Pointer(unsafe.SliceData(data)))
	b[start] = max(b[start], len(data))
}

// MemoryOf is the memory of programs that run one after another on that many threads.
func MemoryOf(programs []*Program, threads int) (m Memory) {
	constants, packed := blocks{}, blocks{}
	for _, p := range programs {
		maps.Copy(packed, p.packed)
		maps.Copy(constants, p.constants)
		for op := range p.Source.Body.WithCallees() {
			if op.Kind == ir.Constant {
				constants.add(op.Literal().Data)
			}
		}
		code := p.Code
		m.Code += len(code.Code)
		m.Temporaries, m.CallScratch = max(m.Temporaries, code.ArenaBytes), max(m.CallScratch, code.ScratchBytes+code.FrameBytes)
		for _, k := range p.Kernels {
			if k.Kernel >= 0 && k.Units > 1 {
				m.WorkerScratch = max(m.WorkerScratch, (threads-1)*(code.Kernels[k.Kernel].ScratchBytes+code.FrameBytes))
			}
		}
	}
	for first, bytes := range packed {
		m.Packed += bytes
		delete(constants, first)
	}
	for _, bytes := range constants {
		m.Constants += bytes
	}
	return m
}
