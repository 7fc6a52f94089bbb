package arm64

import (
	"math/bits"

	"github.com/weft/weft/internal/machine/mir"
)

func isAccess(op mir.Op) bool {
	switch op {
	case mir.Load, mir.VLoad, mir.VLoadSplat, mir.VLoadEvery, mir.VGather, mir.VLoadBlocks,
		mir.Store, mir.VStore, mir.VStoreEvery, mir.Prefetch:
		return true
	default:
		return false
	}
}

// transferOf gives the one plain load or store that makes an access, if there is one.
func transferOf(in *mir.Instr) (t transfer, ok bool) {
	switch n := int(in.Size) * int(in.Count); in.Op {
	case mir.Load:
		return loadInteger(int(in.Size)), true
	case mir.Store:
		return storeInteger(int(in.Size)), true
	case mir.Prefetch:
		return prefetch, true
	case mir.VLoadBlocks:
		return loadVector(VectorBytes), true
	case mir.VLoad:
		return loadVector(n), n&(n-1) == 0
	case mir.VStore:
		return storeVector(n), n&(n-1) == 0
	default:
		return transfer{}, false
	}
}

// memory loads or stores r, with an address that adapt has left.
func (e *encoder) memory(in *mir.Instr, r, base, index reg) {
	at, size, count := place{base, int(in.Disp)}, int(in.Size), int(in.Count)
	if in.Op == mir.Prefetch {
		r = reg(2 * in.Imm) // the level of the cache
	}
	switch t, plain := transferOf(in); {
	case plain && in.Args[1] != 0:
		e.accessIndexed(t, r, base, index, int(in.Scale))
	case plain:
		e.access(t, r, at)
	case in.Op == mir.VLoad:
		e.pieces(loadVector, ld1, r, at, size*count)
	case in.Op == mir.VStore:
		e.pieces(storeVector, st1, r, at, size*count)
	case in.Op == mir.VLoadSplat:
		e.op(ld1r|log2(size)<<10, r, e.pointer(at), 0)
	case in.Op == mir.VLoadEvery:
		e.access(loadVector(size), r, at)
		e.laterLanes(ld1, in, r, at, 1)
		e.spread(r, r, size, in.Lane.Size())
	case in.Op == mir.VStoreEvery:
		e.access(storeVector(size), r, at)
		e.laterLanes(st1, in, r, at, in.Lane.Size()/size)
	default:
		e.gather(in, r, base, index)
	}
}

// pieces loads or stores the first n bytes of r, the largest piece first.
func (e *encoder) pieces(first func(size int) transfer, later uint32, r reg, at place, n int) {
	for offset := 0; offset < n; {
		size := 1 << (bits.Len(uint(n-offset)) - 1)
		if offset == 0 {
			e.access(first(size), r, at)
		} else {
			e.op(later|inMemory(size, offset/size), r, e.pointer(at.plus(offset)), 0)
		}
		offset += size
	}
}

// laterLanes loads or stores all but the first element of a strided access. In r they lie that many elements apart.
func (e *encoder) laterLanes(opcode uint32, in *mir.Instr, r reg, at place, apart int) {
	count, stride := int(in.Count), int(in.Imm)
	if count > 1 {
		e.add(temp, at.base, at.disp+stride)
	}
	if count > 2 {
		e.constant(temp2, in.Imm)
	}
	for i := 1; i < count; i++ {
		if instruction := opcode | inMemory(int(in.Size), i*apart); i < count-1 {
			e.op(instruction|postIndexed, r, temp, temp2)
		} else {
			e.op(instruction, r, temp, 0)
		}
	}
}

// spread repeats each of the packed elements of src over a lane of dst.
func (e *encoder) spread(dst, src reg, size, laneSize int) {
	for ; size < laneSize; size *= 2 {
		e.op(zip1|sized(size), dst, src, src)
		src = dst
	}
	e.copyVector(dst, src)
}

func (e *encoder) gather(in *mir.Instr, dst, base, indices reg) {
	size, packed := int(in.Size), dst
	if dst == indices {
		packed = scratch
	}
	for i := range int(in.Count) {
		e.op(smov|lane(4, i+int(in.Imm)), temp, indices, 0)
		if i == 0 {
			e.accessIndexed(loadVector(size), packed, base, temp, size)
			continue
		}
		e.op(addReg|log2(size)<<10, temp, base, temp)
		e.op(ld1|inMemory(size, i), packed, temp, 0)
	}
	e.spread(dst, packed, size, in.Lane.Size())
}
