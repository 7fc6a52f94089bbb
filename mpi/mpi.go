// Package mpi runs the replicas of [weft.Replicate] and [weft.Shard] in the processes that mpirun
// or srun starts, one in each, on one machine or many.
//
//	world, err := mpi.Open()
//	if err != nil {
//		return err
//	}
//	defer world.Close()
//	step := weft.Jit(func(g *weft.Graph, x weft.Tensor) weft.Tensor {
//		return weft.Shard(g, world.Devices(), x, func(r *weft.Replica, part weft.Tensor) weft.Tensor { return r.Sum(part) })
//	})
//
// All ranks run the same program. They must make the same calls, in the same order and with the same
// arguments, and all get the whole result: the same bits as on [weft.CPUs]. If a replica fails, the call fails in all.
//
// The library, Open MPI or MPICH, is loaded at run time, without cgo.
package mpi

import (
	"context"
	"sync"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/bridge"
	"github.com/weft/weft/internal/eval/replica"
	"github.com/weft/weft/mpi/internal/libmpi"
)

// World is this process's part in an MPI job. It is safe for concurrent use, but calls that use it take turns.
type World struct{ network *network }

// process holds the one World for good, since the library may go on writing to its memory.
var process struct {
	sync.Mutex
	started bool
	world   *World
}

// Open joins the job, and waits until all ranks do. Without a launcher the job is this process alone.
// A process can do so only once. The environment variable WEFT_MPI_LIBRARY may name the library;
// otherwise Open looks for the one that belongs to the launcher.
func Open() (_ *World, err error) {
	defer fault.Catch(&err)
	process.Lock()
	defer process.Unlock()
	if process.started {
		return nil, fault.New(fault.ErrInvalid, "MPI can be opened only once in a process")
	}
	library := libmpi.Load()
	process.started = true
	process.world = &World{newNetwork(library, library.Start())}
	return process.world, nil
}

// Rank is this process's number in the job, and that of its device.
func (w *World) Rank() int { return w.network.Rank() }

// Devices lists the ranks. [weft.Devices.Pick] may change their order, but must keep them all.
func (w *World) Devices() weft.Devices { return bridge.Devices(w.network) }

// Close waits until all ranks have called it, and leaves the job. A rank that still runs replicas gets an
// error. If this one has lost touch with the others, Close says so at once, and the launcher ends them when it exits.
func (w *World) Close() error {
	n := w.network
	n.turn <- struct{}{}
	defer n.Release()
	if n.closed {
		return nil
	}
	n.closed = true
	if n.lost != nil {
		return n.lost
	}
	if err := replica.Leave(context.Background(), n); err != nil {
		return err
	}
	return n.library.Finish()
}
