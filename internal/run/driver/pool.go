package driver

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/weft/weft/internal/run/abi"
)

// Waking a thread costs more than many kernels, so a worker that has finished
// spins for a while in the hope of more. Then its goroutine ends: an idle process has none.
const (
	workerPatience = 200 * time.Microsecond
	callerPatience = 100 * time.Microsecond
	selfishSpin    = 10 * time.Microsecond
	keptScratch    = 4 << 20 // the most that a worker holds on to when it ends
)

// job is one Parallel request. Each thread starts on its own share of the units,
// so that it meets the same data from one kernel to the next, and then helps with the others.
type job struct {
	ctx     context.Context
	program *Program
	kernel  *abi.Kernel
	args    []uintptr
	shares  []share
	offered []*worker
	task    func() // in place of all these, for a Task

	failed   atomic.Bool
	helpers  atomic.Int32 // workers that have been offered the job and not finished it
	waiting  atomic.Bool  // the caller sleeps on finished
	finished chan struct{}
}

type share struct {
	next atomic.Int64
	end  int64
	_    [112]byte // a pair of cache lines to itself
}

// worker is a place for a goroutine that helps with jobs. Its mailbox holds a
// job on offer, idle or busy, or nil if there is no goroutine.
type worker struct {
	mailbox atomic.Pointer[job]
	_       [120]byte
	thread
	number int
	start  func()
}

var (
	idle, busy = new(job), new(job)
	sharing    atomic.Int32 // running calls that are large enough to have shared a kernel

	workers = sync.OnceValue(func() []*worker { return newWorkers(runtime.NumCPU() - 1) })
)

func newWorkers(n int) []*worker {
	all := make([]*worker, n)
	for i := range all {
		all[i] = &worker{number: i + 1}
		all[i].start = all[i].serve
	}
	return all
}

// share runs the kernel that the call's frame asks for, with any workers that are
// free. It never waits for one that has not started.
func (c *Call) share(ctx context.Context, p *Program, k *abi.Kernel) error {
	j, units := &c.job, int64(c.frame[abi.End])
	j.ctx, j.program, j.kernel, j.args = ctx, p, k, c.frame[p.Args:p.Args+k.Args]
	j.failed.Store(false)
	for i := range j.shares {
		j.shares[i].next.Store(units * int64(i) / int64(len(j.shares)))
		j.shares[i].end = units * int64(i+1) / int64(len(j.shares))
	}
	// Other callers have a use for the cores themselves.
	c.setSharing(true)
	wanted := min(p.Threads-1, max(p.Cores, p.Threads)-int(sharing.Load()), int(units)/k.Grain-1)
	for _, w := range workers() {
		if len(j.offered) < wanted && w.offer(j) {
			j.offered = append(j.offered, w)
		}
	}
	j.work(&c.thread, 0)
	for _, w := range j.offered {
		if w.mailbox.CompareAndSwap(j, idle) {
			j.helpers.Add(-1)
		}
	}
	j.wait()
	j.ctx, j.program, j.kernel, j.offered = nil, nil, nil, j.offered[:0]
	if j.failed.Load() {
		return ctx.Err()
	}
	return nil
}

func (c *Call) setSharing(now bool) {
	if now && !c.isSharing {
		sharing.Add(1)
	} else if !now && c.isSharing {
		sharing.Add(-1)
	}
	c.isSharing = now
}

func (w *worker) offer(j *job) bool {
	j.helpers.Add(1)
	if w.mailbox.CompareAndSwap(idle, j) {
		return true
	}
	if w.mailbox.CompareAndSwap(nil, j) {
		go w.start()
		return true
	}
	j.helpers.Add(-1)
	return false
}

// work claims and runs units until there are none.
func (j *job) work(t *thread, own int) {
	code, grain := j.program.Start, int64(j.kernel.Grain)
	for i := range j.shares {
		s := &j.shares[(own+i)%len(j.shares)]
		for s.next.Load() < s.end && !j.failed.Load() {
			end := s.next.Add(grain)
			if end-grain >= s.end {
				break
			}
			t.frame[abi.Begin], t.frame[abi.End] = uintptr(end-grain), uintptr(min(end, s.end))
			t.frame[abi.Resume], t.frame[abi.Link] = code+uintptr(j.kernel.Entry), code+uintptr(j.program.Exit)
			if t.run(j.ctx) != nil {
				j.failed.Store(true)
			}
		}
	}
}

func (j *job) wait() {
	if !spin(callerPatience, func() bool { return j.helpers.Load() == 0 }) {
		j.sleep()
	}
}

func (j *job) sleep() {
	j.waiting.Store(true)
	for j.helpers.Load() != 0 {
		<-j.finished
	}
	j.waiting.Store(false)
}

// spin reports whether done came true within patience.
func spin(patience time.Duration, done func() bool) bool {
	const betweenClocks = 2000
	var start time.Time
	for {
		for range betweenClocks {
			if done() {
				return true
			}
		}
		if start.IsZero() {
			start = time.Now()
		} else if waited := time.Since(start); waited > patience {
			return false
		} else if waited > selfishSpin {
			yieldProcessor() // the thread that this one waits for may be on the same core
		}
	}
}

func (w *worker) serve() {
	for {
		if !spin(workerPatience, func() bool { return w.mailbox.Load() != idle }) {
			if len(w.scratch) > keptScratch {
				w.scratch = nil
			}
			if w.mailbox.CompareAndSwap(idle, nil) {
				return
			}
		}
		if j := w.mailbox.Load(); j != idle && w.mailbox.CompareAndSwap(j, busy) {
			w.help(j)
		}
	}
}

func (w *worker) help(j *job) {
	if j.task != nil {
		w.perform(j)
		return
	}
	w.reserve(j.program.FrameBytes, j.kernel.ScratchBytes)
	copy(w.frame[j.program.Args:], j.args)
	clear(w.scratch[:8])
	j.work(&w.thread, w.number)
	w.mailbox.Store(idle)
	j.leave()
}

// leave is a helper's last use of the job.
func (j *job) leave() {
	if j.helpers.Add(-1) == 0 && j.waiting.Load() {
		select {
		case j.finished <- struct{}{}:
		default:
		}
	}
}
