package replica

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/weft/weft/internal/base/arith"
	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/ir"
)

// Network is a set of processes, its ranks, that run the same program and one replica each.
// Its methods, and a Group's, raise faults.
type Network interface {
	ir.Platform
	// Rank is this process's.
	Rank() int
	// Acquire waits until no other call of this process uses the network. Release must follow, unless it fails.
	Acquire(ctx context.Context) error
	Release()
	// Vote gives all ranks each one's word. It is the only method that waits for ranks that may never
	// come. Some time after ctx ends it gives up, and then the network is of no more use.
	Vote(ctx context.Context, own uint64, all []uint64) error
	// Split divides the ranks into groups, and returns this one's. All ranks must call it together.
	Split(groups [][]int) Group
	// Everyone is the group of all ranks, in their order.
	Everyone() Group
}

// Group is some ranks in an order. All must call the same method together.
type Group interface {
	AllGather(own, all []byte)
	AllToAll(out, in []byte)
	Broadcast(data []byte, root int)
	// SendReceive leaves out what has the place -1.
	SendReceive(out []byte, to int, in []byte, from int)
}

// Before each collective, and at the end, all ranks vote with the key of the place where they
// are. So all learn together of a failure or a mismatch, and none waits for one that has left.
const (
	votedFailed = iota + 1
	votedLeaving
)

// remote is a team's part in a network.
type remote struct {
	*Plan
	id      int
	votes   []uint64 // by rank
	groups  []Group  // by partition
	settled bool     // all ranks know that this call has failed
	scratch [2][]byte
}

func (r *remote) begin(ctx context.Context) error {
	r.settled, r.groups = false, r.groups[:0]
	return r.network.Acquire(ctx)
}

// split divides the network after the first vote of a call. Ranks may be at different collectives, but all have just voted.
func (r *remote) split() {
	if len(r.groups) > 0 {
		return
	}
	for _, p := range r.partitions {
		r.groups = append(r.groups, r.network.Split(p.ranks))
	}
}

// end tells the other ranks how this replica has ended, and waits until theirs have.
func (r *remote) end(ctx context.Context, failure error, share func(Group)) (err error) {
	defer r.network.Release()
	defer fault.Catch(&err)
	switch {
	case r.settled:
		return failure
	case failure != nil:
		ended, cancel := context.WithCancel(ctx)
		cancel() // the others may be waiting for input that never comes
		if r.network.Vote(ended, votedFailed, r.votes) == nil {
			_ = firstFailure(r.network, r.votes, failure) // its own error says more
		}
		return failure
	}
	if err := r.agree(ctx, nil); err != nil {
		return err
	}
	share(r.groups[0])
	return nil
}

// agree votes until all of this replica's group are at s or, if that is nil, until all replicas have ended.
func (r *remote) agree(ctx context.Context, s *Site) (err error) {
	defer func() { r.settled = err != nil }()
	own := r.key
	if s != nil {
		own = s.key
	}
	for {
		if err := r.network.Vote(ctx, own, r.votes); err != nil {
			return err
		}
		unanimous := !slices.ContainsFunc(r.votes, func(vote uint64) bool { return vote != own })
		if !unanimous {
			if err := r.judge(); err != nil {
				return err
			}
		}
		r.split()
		if unanimous || s != nil && r.absent(s, r.id) < 0 {
			return nil
		}
	}
}

// absent is a member of id's group that is not at s, or -1.
func (r *remote) absent(s *Site, id int) int {
	for _, other := range s.peers(id) {
		if r.votes[r.devices[other]] != s.key {
			return other
		}
	}
	return -1
}

// judge says why the call cannot go on after a split vote, if it cannot. All ranks find the same.
func (r *remote) judge() error {
	if err := firstFailure(r.network, r.votes, nil); err != nil {
		return err
	}
	for rank, vote := range r.votes {
		if vote == votedLeaving {
			return &fault.Error{Kind: fault.ErrInvalid, Pos: r.pos, Message: fmt.Sprintf("rank %d has left without running its replica", rank)}
		}
		if vote != r.key && r.sites[vote] == nil {
			return &fault.Error{Kind: fault.ErrInvalid, Pos: r.pos, Message: fmt.Sprintf(
				"rank %d runs another program than rank %d, or has other shapes: all must make the same calls", rank, r.network.Rank())}
		}
	}
	var stuck error
	moves := false
	for id, rank := range r.devices {
		if s := r.sites[r.votes[rank]]; s == nil {
			continue
		} else if other := r.absent(s, id); other < 0 {
			moves = true
		} else if there := r.sites[r.votes[r.devices[other]]]; there == nil {
			return s.unmatched(id, other, hasEnded)
		} else if stuck == nil {
			stuck = s.unmatched(id, other, isAt(there))
		}
	}
	if moves {
		return nil
	}
	return stuck
}

// kinds are the causes that keep their identity between processes.
var kinds = []error{fault.ErrInvalid, fault.ErrUnsupported, fault.ErrAssertion, fault.ErrLimit, fault.ErrInternal, context.Canceled, context.DeadlineExceeded}

// firstFailure has the lowest rank that voted so tell all others why it failed. own is this one's error, if it has any.
func firstFailure(network Network, votes []uint64, own error) error {
	rank := slices.Index(votes, votedFailed)
	if rank < 0 {
		return nil
	}
	report := make([]byte, 1<<10)
	if own != nil {
		report[0] = byte(max(slices.IndexFunc(kinds, func(kind error) bool { return errors.Is(own, kind) }), 0))
		copy(report[1:], own.Error())
	}
	network.Everyone().Broadcast(report, rank)
	return fault.New(kinds[int(report[0])%len(kinds)], "rank %d has failed: %s", rank, bytes.TrimRight(report[1:], "\x00"))
}

// Leave waits until all ranks call it. Those that run replicas meanwhile get an error.
func Leave(ctx context.Context, network Network) (err error) {
	defer fault.Catch(&err)
	votes := make([]uint64, network.Len())
	for slices.ContainsFunc(votes, func(vote uint64) bool { return vote != votedLeaving }) {
		if err := network.Vote(ctx, votedLeaving, votes); err != nil {
			return err
		}
		_ = firstFailure(network, votes, nil) // it is that rank's to report
	}
	return nil
}

func (r *remote) exchange(ctx context.Context, s *Site, args, results []*array.Array) error {
	if err := r.agree(ctx, s); err != nil {
		return err
	}
	group, n, in, out := r.groups[s.index], s.GroupSize(), args[0].Data, results[0].Data
	switch s.Pattern {
	case ir.AllReduce:
		r.allReduce(group, s, args, results)
	case ir.ReduceScatter:
		terms := r.buffer(0, len(in))
		group.AllToAll(in, terms)
		fold(s.Monoid, args[0].DType, out, n, func(j int) []byte { return row(terms, j, n) })
	case ir.AllGather:
		group.AllGather(in, out)
	case ir.AllToAll:
		group.AllToAll(in, out)
	case ir.FromFirst:
		copy(out, in)
		group.Broadcast(out, 0)
	case ir.Permute:
		clear(out)
		group.SendReceive(in, s.target[r.id], out, s.source[r.id])
	}
	return nil
}

// gatheredBytes is the most that a rank fetches to do a whole sum itself, which saves a second exchange.
const gatheredBytes = 16 << 10

// allReduce only has the network move bytes, since the order of its own sums is not fixed.
// For a large sum each rank fetches one part of all terms, adds those, and hands out the result.
func (r *remote) allReduce(group Group, s *Site, args, results []*array.Array) {
	n, dtype, size := s.GroupSize(), args[0].DType, 0
	for _, x := range args {
		size += len(x.Data)
	}
	small := size <= gatheredBytes/n
	if !small {
		size = arith.RoundUp(size, n*dtype.Size())
	}
	own, sum := args[0].Data, results[0].Data
	packed := len(own) != size || len(args) > 1
	if packed {
		own = r.buffer(1, size)
		rest := own
		for _, x := range args {
			rest = rest[copy(rest, x.Data):]
		}
		sum = own
	}
	if small {
		terms := r.buffer(0, n*size)
		group.AllGather(own, terms)
		fold(s.Monoid, dtype, sum, n, func(j int) []byte { return row(terms, j, n) })
	} else {
		terms := r.buffer(0, size)
		group.AllToAll(own, terms)
		fold(s.Monoid, dtype, row(terms, 0, n), n, func(j int) []byte { return row(terms, j, n) })
		group.AllGather(row(terms, 0, n), sum)
	}
	for i := 0; packed && i < len(results); i++ {
		sum = sum[copy(results[i].Data, sum):]
	}
}

func (r *remote) buffer(i, size int) []byte {
	if len(r.scratch[i]) < size {
		r.scratch[i] = array.Alloc(size)
	}
	return r.scratch[i][:size]
}
