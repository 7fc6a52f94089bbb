package driver

import (
	"github.com/weft/weft/internal/base/memory"
	"github.com/weft/weft/internal/run/abi"
)

// LentBytes is the size of the memory that Lend takes: the arena, and then scratch memory.
func (p *Program) LentBytes() int { return p.scratchOffset() + p.ScratchBytes }

func (p *Program) scratchOffset() int {
	return (p.ArenaBytes + memory.Alignment - 1) &^ (memory.Alignment - 1)
}

// NewBareCall is NewCall for a Call that is lent its memory before each run.
func (p *Program) NewBareCall(arrays int, host Host) (*Call, error) {
	if err := memory.Check(p.LentBytes()); err != nil {
		return nil, err
	}
	bare := *p
	bare.ArenaBytes, bare.ScratchBytes = 0, 0
	c, err := bare.NewCall(arrays, host)
	if err == nil {
		c.Program = p
	}
	return c, err
}

// Lend has the next run work in aligned memory, whose contents do not matter. The caller keeps it alive.
func (c *Call) Lend(lent []byte) {
	c.frame[abi.Arena] = addressOf(lent)
	c.frame[abi.Scratch] = addressOf(lent) + uintptr(c.Program.scratchOffset())
}
