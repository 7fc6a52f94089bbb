package plan

import (
	"cmp"
	"slices"

	"github.com/weft/weft/internal/base/array"
)

// lifetime is the first and last step, in the order of the code, that need a buffer's memory.
type lifetime struct {
	buffer      *Buffer
	first, last int
}

type lifetimes struct {
	of       []*lifetime // by buffer
	all      []*lifetime
	position int
}

func (l *lifetimes) touch(buffers []*Buffer) {
	for _, b := range buffers {
		if b.Home != Arena {
			continue
		}
		if l.of[b.id] == nil {
			l.of[b.id] = &lifetime{buffer: b, first: l.position}
			l.all = append(l.all, l.of[b.id])
		}
		l.of[b.id].last = l.position
	}
}

func (l *lifetimes) block(steps []*Step) {
	for _, s := range steps {
		l.position++
		if s.Kind != Loop {
			l.touch(s.touched())
			for _, block := range s.Blocks {
				l.block(block)
			}
			continue
		}
		// Either memory of a swapped pair may hold the loop's state.
		for _, inner := range s.Blocks[1] {
			if inner.Kind == Swap {
				l.touch(inner.touched())
			}
		}
		start := l.position
		l.block(s.Blocks[0])
		l.position++
		l.touch(s.Reads)
		l.block(s.Blocks[1])
		l.position++
		walk([]*Step{s}, 0, func(inner *Step, _ int) {
			for _, b := range inner.touched() {
				if life := l.of[b.id]; life != nil && life.first <= start {
					life.last = l.position
				}
			}
		})
	}
}

// gap is a free part of the arena.
type gap struct{ offset, bytes int }

// allocate gives offsets to the buffers in the arena, and returns its size.
func allocate(steps []*Step, buffers int) int {
	l := &lifetimes{of: make([]*lifetime, buffers)}
	l.block(steps)
	ending := slices.SortedStableFunc(slices.Values(l.all), func(p, q *lifetime) int { return cmp.Compare(p.last, q.last) })
	var gaps []gap // by offset
	size := 0
	for _, life := range l.all {
		for ; ending[0].last < life.first; ending = ending[1:] {
			gaps = release(gaps, gap{ending[0].buffer.Offset, footprint(ending[0].buffer)})
		}
		need, best := footprint(life.buffer), -1
		for i, g := range gaps {
			if g.bytes >= need && (best < 0 || g.bytes < gaps[best].bytes) {
				best = i
			}
		}
		if best < 0 { // grow the arena, from its last gap if that reaches the end
			if n := len(gaps); n == 0 || gaps[n-1].offset+gaps[n-1].bytes < size {
				gaps = append(gaps, gap{offset: size})
			}
			best = len(gaps) - 1
			gaps[best].bytes, size = need, gaps[best].offset+need
		}
		life.buffer.Offset = gaps[best].offset
		gaps[best] = (gap{gaps[best].offset + need, gaps[best].bytes - need})
		if gaps[best].bytes == 0 {
			gaps = slices.Delete(gaps, best, best+1)
		}
	}
	return size
}

// footprint rounds a buffer up to cache lines. A multiple of the page size gets some
// more, or streams through neighbouring buffers would contend for the same cache sets.
func footprint(b *Buffer) int {
	bytes := (max(b.Bytes, 1) + array.Alignment - 1) &^ (array.Alignment - 1)
	if bytes%4096 == 0 {
		bytes += 5 * array.Alignment
	}
	return bytes
}

func release(gaps []gap, freed gap) []gap {
	at, _ := slices.BinarySearchFunc(gaps, freed, func(p, q gap) int { return cmp.Compare(p.offset, q.offset) })
	gaps = slices.Insert(gaps, at, freed)
	for _, i := range [2]int{at, at - 1} {
		if i >= 0 && i+1 < len(gaps) && gaps[i].offset+gaps[i].bytes == gaps[i+1].offset {
			gaps[i].bytes += gaps[i+1].bytes
			gaps = slices.Delete(gaps, i+1, i+2)
		}
	}
	return gaps
}
