package arm64

import "github.com/weft/weft/internal/machine/mir"

// NEON multiplies by one lane of a register as fast as by a whole one. So a VLoadSplat that is
// only ever a factor need not repeat its element, and those of neighbouring elements become one
// load. In a product's tile, that is one load of each row for four terms.

// inLane is where the element of such a load has gone.
type inLane struct {
	vector mir.Value
	lane   uint8
}

func (a *adapter) multiplyByLanes() {
	// asFactor counts the uses of each VLoadSplat that could take a lane, which one factor of each product can.
	asFactor := map[mir.Value]int32{}
	for i := range a.Instrs {
		if k := a.splatFactor(&a.Instrs[i]); k >= 0 {
			asFactor[a.Instrs[i].Args[k]]++
		}
	}
	chosen, blocks := map[mir.Value]inLane{}, map[*mir.Block]bool{}
	for v, count := range asFactor {
		if count == a.uses[v] {
			chosen[v], blocks[a.Blocks[v]] = inLane{vector: v}, true
		}
	}
	for i := range a.Instrs {
		in := &a.Instrs[i]
		if k := a.splatFactor(in); k == 0 && chosen[in.Args[0]].vector != 0 {
			in.Args[0], in.Args[1], in.Count = in.Args[1], in.Args[0], 1
		} else if k == 1 && chosen[in.Args[1]].vector != 0 {
			in.Count = 1
		}
	}
	for v := range chosen {
		a.Instrs[v].Op, a.Instrs[v].Count = mir.VLoad, 1
	}
	for b := range blocks {
		a.mergeLoads(b.Code, chosen)
	}
	for i := range a.Instrs {
		if in := &a.Instrs[i]; a.isProduct(in) && factorLane(in) >= 0 {
			at := chosen[in.Args[1]]
			in.Args[1], in.Count = at.vector, at.lane+1
		}
	}
}

func (a *adapter) isProduct(in *mir.Instr) bool {
	return (in.Op == mir.VFMA || in.Op == mir.VMul) && in.Lane.IsFloat() || in.Op == mir.VDot && a.hasSDOT
}

// splatFactor is the number of the first factor of in that is a VLoadSplat of one lane, or -1.
func (a *adapter) splatFactor(in *mir.Instr) int {
	if a.isProduct(in) {
		for k, v := range in.Args[:2] {
			if load := &a.Instrs[v]; load.Op == mir.VLoadSplat && int(load.Size) == in.Lane.Size() {
				return k
			}
		}
	}
	return -1
}

// mergeLoads widens each chosen load whose neighbours in memory are loaded later, with no store
// between, to a whole vector. It reads no byte that was not read before. The later loads fall unused.
func (a *adapter) mergeLoads(code []mir.Value, chosen map[mir.Value]inLane) {
	type element struct {
		origin
		disp, size, stores int
	}
	var loads []mir.Value
	elements, waiting, stores := map[mir.Value]element{}, map[element]mir.Value{}, 0
	for _, v := range code {
		if in := &a.Instrs[v]; mayWrite(in) {
			stores++
		} else if chosen[v].vector != 0 {
			elements[v] = element{originOf(in), int(in.Disp), int(in.Size), stores}
			loads, waiting[elements[v]] = append(loads, v), v
		}
	}
	for _, v := range loads {
		first := elements[v]
		if chosen[v].vector != v {
			continue
		}
		delete(waiting, first)
		var later []element
		for at := first; len(later) < VectorBytes/first.size-1; later = append(later, at) {
			at.disp += at.size
			if waiting[at] == 0 {
				break
			}
		}
		if len(later) < VectorBytes/first.size-1 {
			continue
		}
		a.Instrs[v].Count = uint8(len(later) + 1)
		for i, at := range later {
			chosen[waiting[at]] = inLane{v, uint8(i + 1)}
			delete(waiting, at)
		}
	}
}
