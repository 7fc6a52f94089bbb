package plan

import (
	"cmp"
	"slices"
)

// leastSwap is the size from which a copy at the end of a loop's body is worth replacing.
const leastSwap = 1024

func (b *Buffer) root() *Buffer {
	for b.merged != nil {
		if b.merged.merged != nil {
			b.merged = b.merged.merged
		}
		b = b.merged
	}
	return b
}

// coalesce removes the copies whose two buffers can be one, those in the deepest loops and the largest first.
func coalesce(steps []*Step, buffers, outputs []*Buffer) []*Step {
	type candidate struct {
		to, from *Buffer
		depth    int
	}
	var copies []candidate
	walk(steps, 0, func(s *Step, depth int) {
		if s.Kind == Copy {
			copies = append(copies, candidate{s.Writes[0], s.Reads[0], depth})
		}
	})
	slices.SortStableFunc(copies, func(p, q candidate) int {
		return cmp.Or(cmp.Compare(q.depth, p.depth), cmp.Compare(q.to.Bytes, p.to.Bytes))
	})

	// Merging regardless of conflicts finds the families.
	in := &interference{
		family: slices.Repeat([]int{-1}, len(buffers)), conflicts: make([][]*Buffer, len(buffers)), exposed: map[*Step][]*Buffer{},
	}
	for _, c := range copies {
		if to, from := c.to.root(), c.from.root(); to != from {
			from.merged = to
		}
	}
	for _, c := range copies {
		in.family[c.to.id], in.family[c.from.id] = c.to.root().id, c.to.root().id
	}
	for _, b := range buffers {
		b.merged = nil
	}
	live := liveSet{}
	in.add(live, outputs...)
	in.block(steps, live, true)

	for _, c := range copies {
		in.merge(c.to.root(), c.from.root())
	}
	steps = rename(steps)
	markSwaps(steps)
	return steps
}

func (in *interference) merge(a, b *Buffer) {
	if b.Home != Arena {
		a, b = b, a
	}
	if a == b || a.Home == Input || b.Home != Arena {
		return
	}
	few, other := a, b
	if len(in.conflicts[b.id]) < len(in.conflicts[a.id]) {
		few, other = b, a
	}
	if slices.ContainsFunc(in.conflicts[few.id], func(c *Buffer) bool { return c.root() == other }) {
		return
	}
	b.merged = a
	in.conflicts[a.id] = append(in.conflicts[other.id], in.conflicts[few.id]...)
}

// rename puts merged buffers in the place of their parts, and drops the copies that then do nothing.
func rename(steps []*Step) []*Step {
	roots := func(buffers []*Buffer) {
		for i, b := range buffers {
			if b != nil {
				buffers[i] = b.root()
			}
		}
	}
	for _, s := range steps {
		roots(s.Reads)
		roots(s.Writes)
		for _, n := range s.Nests {
			roots(n.Memory)
		}
		for i, block := range s.Blocks {
			s.Blocks[i] = rename(block)
		}
	}
	return slices.DeleteFunc(steps, func(s *Step) bool { return s.Kind == Copy && s.Reads[0] == s.Writes[0] })
}

// markSwaps turns into a Swap each copy that ends a loop's body and is the last use of a temporary of that body.
func markSwaps(steps []*Step) {
	count := func(steps []*Step) map[*Buffer]int {
		uses := map[*Buffer]int{}
		walk(steps, 0, func(s *Step, _ int) {
			for _, b := range s.touched() {
				uses[b]++
			}
		})
		return uses
	}
	everywhere := count(steps)
	walk(steps, 0, func(loop *Step, _ int) {
		if loop.Kind != Loop {
			return
		}
		body := loop.Blocks[1]
		within, later := count(body), map[*Buffer]bool{}
		for i := len(body) - 1; i >= 0 && body[i].Kind == Copy; i-- {
			from := body[i].Reads[0]
			if from.Home == Arena && from.Bytes >= leastSwap && within[from] == everywhere[from] && !later[from] {
				body[i].Kind = Swap
			}
			later[from], later[body[i].Writes[0]] = true, true
		}
	})
}
