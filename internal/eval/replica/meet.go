package replica

import (
	"sync/atomic"
	"time"

	"github.com/weft/weft/internal/base/arith"
	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/run/driver"
)

// patience is how long a replica spins for the others before it sleeps.
const patience = 200 * time.Microsecond

// meeting is where the members of a group wait for each other, twice in each collective:
// until all operands are there, and until nobody uses another's memory any more.
type meeting struct {
	// arrivals counts up through a call. It has the bit calledOff once a member has given up waiting.
	arrivals atomic.Uint64
	_        [120]byte // a pair of cache lines to itself
}

const calledOff = 1 << 63

// wait lasts until a meeting has had so many arrivals.
type wait struct {
	*meeting
	target uint64
}

func (w wait) over() bool { return w.arrivals.Load()&^calledOff >= w.target }

// giveUp reports whether the wait is not over, and makes sure that the others then give up too.
func (w wait) giveUp() bool {
	for {
		seen := w.arrivals.Load()
		if seen&calledOff == 0 && seen >= w.target {
			return false
		}
		if w.arrivals.CompareAndSwap(seen, seen|calledOff) {
			return true
		}
	}
}

func (t *Team) arrive(at *meeting, size int) wait {
	n := uint64(size)
	count := at.arrivals.Add(1) &^ calledOff
	w := wait{at, (count + n - 1) / n * n}
	if count == w.target && t.sleepers.Load() > 0 {
		t.mu.Lock()
		t.changed.Broadcast()
		t.mu.Unlock()
	}
	return w
}

// meet runs the collective that m is at, with the others of its group.
func (m *member) meet() error {
	t, s := m.team, m.site
	peers, at := s.peers(m.id), &t.meetings[s.index][s.group[m.id]]
	w := t.arrive(at, len(peers))
	m.await(w, true)
	if w.giveUp() {
		return errAbandoned
	}
	var err error
	for _, id := range peers {
		if other := t.members[id].site; other != s {
			err = s.unmatched(m.id, id, isAt(other))
		}
	}
	if err == nil {
		for i := range m.args {
			m.transfer(peers, i)
		}
	}
	// Nothing can keep the others from this, and to leave sooner would free memory that they use.
	m.await(t.arrive(at, len(peers)), false)
	if err != nil {
		t.mu.Lock()
		t.fail(err)
		t.mu.Unlock()
	}
	return err
}

// await returns when w is over or, if it is mortal, when the team has failed.
func (m *member) await(w wait, mortal bool) {
	t := m.team
	done := func() bool { return w.over() || mortal && t.failed.Load() }
	if done() || !t.crowded && driver.Spin(patience, done) {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	m.awaits = w
	for t.sleepers.Add(1); !done(); {
		if err := m.stuck(); mortal && err != nil && !w.over() {
			t.fail(err)
		} else {
			t.changed.Wait()
		}
	}
	t.sleepers.Add(-1)
	m.awaits = wait{}
}

// stuck says why the others of m's group can never come, if that is so. The lock must be held.
func (m *member) stuck() error {
	t, s := m.team, m.site
	absent := m
	for _, id := range s.peers(m.id) {
		if other := t.members[id]; other.ended {
			return s.unmatched(m.id, id, hasEnded)
		} else if other.awaits.meeting != m.awaits.meeting {
			absent = other
		}
	}
	if int(t.sleepers.Load())+t.ended < len(t.members) {
		return nil
	}
	for _, other := range t.members {
		if !other.ended && other.awaits.over() {
			return nil // it has yet to wake
		}
	}
	return s.unmatched(m.id, absent.id, isAt(absent.site))
}

// sharedBytes is the size from which the members divide a sum, rather than each doing all of it.
const sharedBytes = 4 << 10

// transfer does m's part of the collective on operand i.
func (m *member) transfer(peers []int, i int) {
	all, s, n := m.team.members, m.site, len(peers)
	place, out := s.place[m.id], m.results[i].Data
	operand := func(j int) []byte { return all[peers[j]].args[i].Data }
	switch dtype := m.args[i].DType; {
	case s.Pattern == ir.AllReduce && len(out) >= sharedBytes:
		size := arith.RoundUp(len(out), n*array.Alignment) / n
		for from, end := place*size, min((place+1)*size, len(out)); from < end; from += blockBytes {
			block := out[from:min(from+blockBytes, end)]
			fold(s.Monoid, dtype, block, n, func(j int) []byte { return operand(j)[from:] })
			for _, id := range peers {
				if id != m.id {
					copy(all[id].results[i].Data[from:], block)
				}
			}
		}
	case s.Pattern == ir.AllReduce:
		fold(s.Monoid, dtype, out, n, operand)
	case s.Pattern == ir.ReduceScatter:
		fold(s.Monoid, dtype, out, n, func(j int) []byte { return row(operand(j), place, n) })
	case s.Pattern == ir.AllGather:
		for j := range n {
			copy(row(out, j, n), operand(j))
		}
	case s.Pattern == ir.AllToAll:
		for j := range n {
			copy(row(out, j, n), row(operand(j), place, n))
		}
	case s.Pattern == ir.FromFirst:
		copy(out, operand(0))
	case s.source[m.id] >= 0:
		copy(out, operand(s.source[m.id]))
	default:
		clear(out)
	}
}

// row is part i of data's n equal parts.
func row(data []byte, i, n int) []byte {
	size := len(data) / n
	return data[i*size : (i+1)*size]
}
