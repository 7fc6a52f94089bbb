package mpi

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/eval/replica"
	"github.com/weft/weft/internal/run/driver"
	"github.com/weft/weft/mpi/internal/libmpi"
)

const (
	// A rank that waits for the others polls without pause at first. A sleep lasts a millisecond or more.
	eagerness = 20 * time.Millisecond
	// grace is how long it still waits when it has failed, or its context has ended.
	grace = 3 * time.Second
)

// network is the replica.Network of all ranks.
type network struct {
	library *libmpi.Library
	all     *libmpi.Comm
	ballot  *libmpi.Ballot

	turn   chan struct{} // guards the rest, and the library
	splits []split
	closed bool
	lost   error // why a ballot was left unfinished
}

type split struct {
	groups [][]int
	own    *libmpi.Comm
}

func newNetwork(library *libmpi.Library, all *libmpi.Comm) *network {
	return &network{library: library, all: all, ballot: all.NewBallot(), turn: make(chan struct{}, 1)}
}

func (n *network) Len() int                { return n.all.Size }
func (n *network) Rank() int               { return n.all.Rank }
func (n *network) String() string          { return fmt.Sprintf("%d MPI ranks", n.all.Size) }
func (n *network) Everyone() replica.Group { return n.all }
func (n *network) Release()                { <-n.turn }

func (n *network) Acquire(ctx context.Context) error {
	select {
	case n.turn <- struct{}{}:
	case <-ctx.Done():
		return ctx.Err()
	}
	err := n.lost
	if n.closed {
		err = fault.New(fault.ErrInvalid, "the MPI world has been closed")
	}
	if err != nil {
		n.Release()
	}
	return err
}

func (n *network) Vote(ctx context.Context, own uint64, all []uint64) error {
	if n.lost != nil {
		return n.lost
	}
	n.lost = errLost // unless it gets to the end
	var ended time.Time
	start := time.Now()
	for n.ballot.Cast(own); !n.ballot.Done(); {
		if time.Since(start) < eagerness {
			driver.Yield() // ranks may share a core
			continue
		}
		if ended.IsZero() && ctx.Err() != nil {
			ended = time.Now()
		}
		if !ended.IsZero() && time.Since(ended) > grace {
			return ctx.Err()
		}
		time.Sleep(time.Millisecond)
	}
	n.lost = nil
	copy(all, n.ballot.All)
	return nil
}

var errLost = fault.New(fault.ErrInvalid, "this rank has given up waiting for the others, so the MPI job cannot go on: exit, and start it again")

func (n *network) Split(groups [][]int) replica.Group {
	for _, known := range n.splits {
		if slices.EqualFunc(known.groups, groups, slices.Equal) {
			return known.own
		}
	}
	colour := slices.IndexFunc(groups, func(group []int) bool { return slices.Contains(group, n.Rank()) })
	own := n.all.Split(colour, slices.Index(groups[colour], n.Rank()))
	n.splits = append(n.splits, split{groups, own})
	return own
}
