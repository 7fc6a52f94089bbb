package regalloc

import (
	"container/heap"

	"github.com/weft/weft/internal/machine/mir"
)

// tenancy is a slot and the last position at which its value needs it.
type tenancy struct{ offset, end int32 }

// tenancies is a heap, with the one that ends first on top.
type tenancies []tenancy

func (t tenancies) Len() int           { return len(t) }
func (t tenancies) Less(i, j int) bool { return t[i].end < t[j].end }
func (t tenancies) Swap(i, j int)      { t[i], t[j] = t[j], t[i] }
func (t *tenancies) Push(x any)        { *t = append(*t, x.(tenancy)) }
func (t *tenancies) Pop() any          { panic("regalloc: a slot is never given up") }

// assignSlots gives offsets to the values that were spilled, sharing them between
// values that are never live together, and returns the finished steps.
func (a *allocator) assignSlots(vectorBytes int) (steps []Step, spillBytes int) {
	offsets := make([]int32, len(a.Instrs))
	var held tenancies
	for _, v := range a.defined {
		if !a.spilled[v] {
			continue
		}
		if len(held) > 0 && held[0].end < a.firstWrite(v) {
			offsets[v], held[0].end = held[0].offset, a.end[v]
			heap.Fix(&held, 0)
		} else {
			offsets[v] = int32(len(held) * vectorBytes)
			heap.Push(&held, tenancy{offsets[v], a.end[v]})
		}
	}
	resolve := func(l *Loc) {
		if l.Place == Slot {
			l.N = offsets[l.N]
		}
	}
	steps = a.steps[:0]
	for _, s := range a.steps {
		if s.Kind == spillIfNeeded {
			if !a.spilled[s.Dst.N] {
				continue
			}
			s.Kind = Move
		}
		resolve(&s.Dst)
		for i := range s.Args {
			resolve(&s.Args[i])
		}
		steps = append(steps, s)
	}
	return steps, len(held) * vectorBytes
}

// firstWrite is the earliest position at which v's slot may be written: for what
// a loop or branch defines, that is on the way in.
func (a *allocator) firstWrite(v mir.Value) int32 {
	if c := a.Instrs[v].Control; c != nil {
		return a.spans[c].start
	}
	return a.def[v]
}
