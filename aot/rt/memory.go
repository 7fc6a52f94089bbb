package rt

import (
	"runtime"
	"slices"
	"unsafe"

	"github.com/weft/weft/internal/base/memory"
	"github.com/weft/weft/internal/run/driver"
	"github.com/weft/weft/internal/run/manifest"
)

// buffers are aligned parts of one block.
type buffers struct {
	block []byte
	parts [][]byte
}

// grow makes each part at least so long. If one is not, it replaces them all, by zeros.
func (b *buffers) grow(sizes []int) error {
	if b.block != nil && slices.EqualFunc(b.parts, sizes, func(part []byte, size int) bool { return len(part) >= size }) {
		return nil
	}
	for i, part := range b.parts {
		sizes[i] = max(sizes[i], len(part))
	}
	total := memory.Alignment // so that an empty part at the end has an address within the block
	for _, size := range sizes {
		total += padded(size)
	}
	if err := memory.Check(total); err != nil {
		return err
	}
	*b = buffers{block: memory.Alloc(total)}
	rest := b.block
	for _, size := range sizes {
		b.parts, rest = append(b.parts, rest[:size]), rest[padded(size):]
	}
	return nil
}

func padded(size int) int { return (size + memory.Alignment - 1) &^ (memory.Alignment - 1) }

func (b *buffers) holds(address unsafe.Pointer) bool {
	return uintptr(address)-uintptr(addressOf(b.block)) < uintptr(len(b.block))
}

// largest gives the most bytes that each port takes in the programs from first up to end.
func largest(ports []manifest.Port, first, end int) (sizes []int) {
	for _, p := range ports {
		sizes = append(sizes, slices.Max(p.Bytes[first:end]))
	}
	return sizes
}

// allocate makes the buffers that never move, and gives the variables their first values.
func (x *Instance) allocate() error {
	m := x.program.manifest
	x.lengths, x.trial, x.reserved = make([]int32, len(m.Dims)), make([]int32, len(m.Dims)), make([]bool, m.Sizes)
	x.resultBytes, x.shapes = make([]int, len(m.Results)), make([][]int, len(m.Results))
	x.inferredFrom = make([]int, len(m.Args))
	reported := 0
	for _, l := range m.Layouts {
		reported = max(reported, l.Reported)
	}
	x.report = make([]int64, reported)
	if m.Layouts != nil {
		for i, shape := range m.Layouts[0].Results {
			x.shapes[i] = make([]int, len(shape))
		}
	}
	if !x.program.isOpen() {
		if err := x.own.grow(largest(m.Args, 0, m.Sizes)); err != nil {
			return err
		}
	}
	sizes := make([]int, 2*len(m.Vars))
	for i, v := range m.Vars {
		if sizes[i] = v.Bytes; v.Update == manifest.Swapped {
			sizes[len(m.Vars)+i] = v.Bytes
		}
	}
	if err := x.state.grow(sizes); err != nil {
		return err
	}
	x.vars, x.spares = x.state.parts[:len(m.Vars)], x.state.parts[len(m.Vars):]
	for i, v := range m.Vars {
		if v.Initial != manifest.Zeros {
			copy(x.vars[i], x.program.weights[v.Initial:])
		}
	}
	return nil
}

// prepare readies every program to run. Those for open dimensions differ too much in their memory, and get it when they first run.
func (x *Instance) prepare(threads int) error {
	p, cores := x.program, runtime.GOMAXPROCS(0)
	if threads == 0 || threads > cores {
		threads = cores
	}
	var services, logBytes int
	for _, c := range p.codes {
		start := uintptr(unsafe.Pointer(p.text)) + uintptr(c.Offset)
		x.drivers = append(x.drivers, driver.Program{Artifact: c.Artifact, Start: start, Args: c.Args, Threads: threads, Cores: cores})
		services, logBytes = max(services, len(c.Services)), max(logBytes, c.LogBytes)
	}
	x.most.Threads, x.log, x.saved = threads, memory.Alloc(logBytes), make([]*manifest.Service, 0, services)
	if p.isOpen() {
		return nil
	}
	return x.reserve(0, len(p.codes))
}

// reserve makes the memory enough for the programs from first up to end too.
func (x *Instance) reserve(first, end int) error {
	p, m := x.program, x.program.manifest
	most, constants := x.most, 0
	for _, c := range p.codes[first:end] {
		most.FrameBytes, most.ScratchBytes = max(most.FrameBytes, c.FrameBytes), max(most.ScratchBytes, c.ScratchBytes)
		most.ArenaBytes = max(most.ArenaBytes, c.ArenaBytes)
	}
	if x.call == nil || most.FrameBytes > x.most.FrameBytes || most.ScratchBytes > x.most.ScratchBytes || most.ArenaBytes > x.most.ArenaBytes {
		for _, c := range p.codes {
			constants = max(constants, len(c.Constants))
		}
		const lengthsAndReport = 2
		call, err := most.NewCall(len(m.Args)+len(m.Results)+lengthsAndReport+2*len(m.Vars)+constants, x.serve)
		if err != nil {
			return p.fail(ErrLimit, err.Error())
		}
		x.call, x.most, x.index = call, most, -1
	}
	if err := x.copies.grow(largest(m.Args, first, end)); err != nil {
		return p.fail(ErrLimit, err.Error())
	}
	if err := x.results.grow(largest(m.Results, first, end)); err != nil {
		return p.fail(ErrLimit, err.Error())
	}
	for index := first; index < end; index++ {
		x.reserved[index] = true
	}
	return nil
}

// ownBytes is Own for bytes.
func (x *Instance) ownBytes(arg, size int) []byte {
	if x == nil || x.state.block == nil {
		return nil
	}
	p := x.program
	index := p.locate(size, x.trial)
	if index < 0 {
		return nil
	}
	// All buffers grow at the first that is asked for, so that none is left behind in the old block.
	enough := x.own.block != nil
	for i, part := range x.own.parts {
		enough = enough && len(part) >= p.manifest.Args[i].Bytes[index]
	}
	if old := x.own.parts; !enough {
		if x.own.grow(largest(p.manifest.Args, index, index+1)) != nil {
			return nil
		}
		for i, part := range old {
			copy(x.own.parts[i], part)
		}
	}
	return x.own.parts[arg][:p.argBytes(arg, index, x.trial)]
}
