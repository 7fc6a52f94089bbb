package codemap

import (
	"os"
	"sync"
	"sync/atomic"

	"github.com/weft/weft/internal/base/isa"
)

// pages is executable memory.
type pages struct {
	start   uintptr
	bytes   []byte
	once    sync.Once
	counted int64 // in codeBytes
}

var codeBytes atomic.Int64

// CodeBytes is the size of the executable pages that programs hold.
func CodeBytes() int { return int(codeBytes.Load()) }

func (p *pages) count() {
	page := os.Getpagesize()
	p.counted = int64((len(p.bytes) + page - 1) / page * page)
	codeBytes.Add(p.counted)
}

func (p *pages) free() {
	p.once.Do(func() {
		unmap(p.bytes)
		codeBytes.Add(-p.counted)
	})
}

// Available returns the reason why generated code cannot run in this process, or nil.
var Available = sync.OnceValue(func() error {
	if _, err := isa.Chosen(); err != nil {
		return err
	}
	probe, err := mapCode([]byte{0})
	if err == nil {
		probe.free()
	}
	return err
})
