package plan

import (
	"maps"
	"slices"

	"github.com/weft/weft/internal/kernel/kir"
)

// interference finds the pairs of buffers that cannot be one: those of which one
// is written while the other's contents are still needed. Only buffers of one
// family, which copies connect, are ever compared.
type interference struct {
	family    []int // by buffer; -1 if no copy touches it
	conflicts [][]*Buffer
	exposed   map[*Step][]*Buffer // what each loop needs on entry
}

// liveSet holds the buffers whose contents are needed, by family. Its lists are never changed in place.
type liveSet map[int][]*Buffer

func (in *interference) add(live liveSet, buffers ...*Buffer) {
	for _, b := range buffers {
		if f := in.family[b.id]; f >= 0 {
			live[f] = including(slices.Clip(live[f]), b)
		}
	}
}

func (in *interference) remove(live liveSet, b *Buffer) {
	f := in.family[b.id]
	live[f] = slices.DeleteFunc(slices.Clone(live[f]), func(other *Buffer) bool { return other == b })
	if len(live[f]) == 0 {
		delete(live, f)
	}
}

func (in *interference) conflict(a, b *Buffer) {
	if a != b && in.family[a.id] >= 0 && in.family[a.id] == in.family[b.id] {
		in.conflicts[a.id], in.conflicts[b.id] = append(in.conflicts[a.id], b), append(in.conflicts[b.id], a)
	}
}

// take moves out of live the families that s touches at any depth. The others
// pass s unchanged, so its cost does not depend on how many of them there are.
func (in *interference) take(live liveSet, s *Step) liveSet {
	part := liveSet{}
	walk([]*Step{s}, 0, func(inner *Step, _ int) {
		for _, b := range inner.touched() {
			if f := in.family[b.id]; live[f] != nil {
				part[f] = live[f]
				delete(live, f)
			}
		}
	})
	return part
}

// block turns what is live after steps into what is live before them, and if record is set notes conflicts.
func (in *interference) block(steps []*Step, live liveSet, record bool) {
	for _, s := range slices.Backward(steps) {
		switch s.Kind {
		case Loop:
			part := in.take(live, s)
			in.loop(s, part, record)
			maps.Copy(live, part)
		case Switch:
			after := in.take(live, s)
			for _, block := range s.Blocks {
				branch := maps.Clone(after)
				in.block(block, branch, record)
				for _, buffers := range branch {
					in.add(live, buffers...)
				}
			}
			in.add(live, s.Reads...)
		default:
			if record {
				in.record(s, live)
			}
			for _, b := range s.defines {
				in.remove(live, b)
			}
			in.add(live, s.Reads...)
			for _, b := range s.Writes {
				if !slices.Contains(s.defines, b) {
					in.add(live, b)
				}
			}
		}
	}
}

// loop takes all that is live after a loop, or is read in it before being written, as live at its top.
func (in *interference) loop(s *Step, live liveSet, record bool) {
	cond, body := s.Blocks[0], s.Blocks[1]
	if _, known := in.exposed[s]; !known {
		needed := liveSet{}
		in.block(body, needed, false)
		in.add(needed, s.Reads...)
		in.block(cond, needed, false)
		in.exposed[s] = slices.Concat(slices.Collect(maps.Values(needed))...)
	}
	in.add(live, in.exposed[s]...)
	if record {
		inside := maps.Clone(live)
		in.block(body, inside, true)
		for _, buffers := range live {
			in.add(inside, buffers...)
		}
		in.add(inside, s.Reads...)
		in.block(cond, inside, true)
	}
}

func (in *interference) record(s *Step, live liveSet) {
	for _, written := range s.Writes {
		for _, other := range live[in.family[written.id]] {
			if s.Kind != Copy || other != s.Reads[0] {
				in.conflict(written, other)
			}
		}
		for _, other := range s.Writes {
			in.conflict(written, other)
		}
		for _, read := range s.Reads {
			if s.Kind == Host || s.Kind == Run && in.family[read.id] == in.family[written.id] && !s.Nests[0].mayOverwrite(read, written) {
				in.conflict(written, read)
			}
		}
	}
}

// mayOverwrite reports whether the nest reads each element of one buffer, if at
// all, just before it writes the same element of another.
func (n *Nest) mayOverwrite(read, written *Buffer) bool {
	if n.Routine != nil || len(n.Loops) > 0 || slices.ContainsFunc(n.Vars, func(v *kir.Atom) bool { return v.Ordered }) {
		return false
	}
	if len(n.Vars) == 0 {
		return true
	}
	stores := 0
	for _, s := range n.Stores {
		if n.Memory[s.Buffer] != written {
			continue
		}
		for _, t := range s.Index.Terms {
			if !t.Atom.IsVar() {
				return false
			}
		}
		for _, a := range n.Accesses {
			if n.Memory[a.Buffer] == read && (a.Index != s.Index || n.Buffers[a.Buffer].Size != n.Buffers[s.Buffer].Size) {
				return false
			}
		}
		stores++
	}
	return stores == 1
}
