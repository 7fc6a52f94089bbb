package plan

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/weft/weft/internal/kernel/kir"
)

// Verify checks the plan and its loop nests. No step may write to an input or reach outside a buffer,
// and no temporary may be overwritten by another in the arena while it is still to be read.
func (p *Plan) Verify() (err error) {
	walk(p.Steps, 0, func(s *Step, _ int) {
		if err == nil {
			err = p.verifyStep(s)
		}
	})
	if err != nil {
		return err
	}
	return make(residents).run(p.Steps, true)
}

func (p *Plan) verifyStep(s *Step) error {
	if slices.ContainsFunc(s.Writes, func(b *Buffer) bool { return b.Home == Input }) {
		return fmt.Errorf("%s writes to an input", s.title())
	}
	if (s.Kind == Copy || s.Kind == Swap) && s.Reads[0].Bytes != s.Writes[0].Bytes {
		return fmt.Errorf("a copy goes from %d bytes to %d", s.Reads[0].Bytes, s.Writes[0].Bytes)
	}
	for _, b := range s.touched() {
		if b.Home == Arena && (b.Offset < 0 || b.Offset+b.Bytes > p.ArenaBytes) {
			return fmt.Errorf("a buffer of %d bytes at %d is outside the arena of %d", b.Bytes, b.Offset, p.ArenaBytes)
		}
	}
	for _, n := range s.Nests {
		if err := cmp.Or(n.Verify(), n.verifyAccesses(s)); err != nil {
			return fmt.Errorf("in the nest of a %v: %w", n.name(), err)
		}
	}
	return nil
}

func (n *Nest) verifyAccesses(s *Step) error {
	for _, a := range n.Accesses {
		b, element := n.Memory[a.Buffer], n.Buffers[a.Buffer]
		length := len(element.Table)
		switch {
		case element.Table != nil:
		case a.Write && !slices.Contains(s.Writes, b), !a.Write && !slices.Contains(s.Reads, b):
			return fmt.Errorf("its step does not list buffer %d", a.Buffer)
		default:
			length = b.Bytes / element.Size
		}
		if low, high, known := n.reach(a.Index); known && !n.IsExact() && (low < 0 || high >= length) {
			return fmt.Errorf("it reaches elements %d to %d of buffer %d, which has %d", low, high, a.Buffer, length)
		}
	}
	return nil
}

// reach bounds an index, unless it has a quotient, whose range is only an estimate.
func (n *Nest) reach(x *kir.Index) (low, high int, known bool) {
	low, high = x.Const, x.Const
	for _, t := range x.Terms {
		most := t.Atom.Max
		if t.Atom.Dividend != nil {
			return 0, 0, false
		}
		if t.Atom.Data != nil {
			_, bound := n.Bounds(t.Atom.Data)
			most = min(most, int(bound))
		}
		low, high = low+min(t.Scale*most, 0), high+max(t.Scale*most, 0)
	}
	return low, high, true
}

// residents follows the arena through the schedule. It is true for a buffer whose contents are intact,
// false for one that another has since overwritten, and has no entry for one that has not been written.
type residents map[*Buffer]bool

// run goes twice round a loop if repeat is set, to see what one trip does to the next.
func (r residents) run(steps []*Step, repeat bool) error {
	for _, s := range steps {
		var err error
		switch s.Kind {
		case Loop:
			test := &Step{Kind: Host, Reads: s.Reads}
			trip := slices.Concat(s.Blocks[0], []*Step{test}, s.Blocks[1])
			if repeat { // Inner loops repeat on one of the two trips, so that the time does not double with each level.
				err = r.run(trip, false)
			}
			err = cmp.Or(err, r.run(trip, repeat), r.run(trip[:len(s.Blocks[0])+1], false))
		case Switch:
			err = cmp.Or(r.read(s.Reads), r.branch(s.Blocks, repeat))
		default:
			r.write(s.Writes)
			err = r.read(s.Reads)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// branch keeps a buffer intact only if every block does.
func (r residents) branch(blocks [][]*Step, repeat bool) error {
	before := maps.Clone(r)
	clear(r)
	for _, block := range blocks {
		after := maps.Clone(before)
		if err := after.run(block, repeat); err != nil {
			return err
		}
		for b, intact := range after {
			soFar, seen := r[b]
			r[b] = intact && (soFar || !seen)
		}
	}
	return nil
}

func (r residents) write(buffers []*Buffer) {
	for _, b := range buffers {
		if b.Home != Arena {
			continue
		}
		for other, intact := range r {
			if intact && max(b.Offset, other.Offset) < min(b.Offset+b.Bytes, other.Offset+other.Bytes) {
				r[other] = false
			}
		}
		r[b] = true
	}
}

func (r residents) read(buffers []*Buffer) error {
	for _, b := range buffers {
		if intact, written := r[b]; written && !intact {
			return fmt.Errorf("the %d bytes at %d of the arena are overwritten before they are read", b.Bytes, b.Offset)
		}
	}
	return nil
}
