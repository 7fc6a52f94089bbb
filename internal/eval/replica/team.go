package replica

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/run/driver"
)

// Body runs one replica. It must hand ctx to Site.Exchange, and end soon after ctx.Err is set.
type Body func(ctx context.Context, id int) error

// Team runs a Plan, one call at a time. Within a process it allocates nothing.
type Team struct {
	plan     *Plan
	body     Body
	members  []*member // those of this process
	tasks    []*driver.Task
	meetings [][]meeting // by partition and group
	crowded  bool        // there are more members than cores, so none may spin
	remote   *remote     // nil within one process

	failed   atomic.Bool
	sleepers atomic.Int32

	mu      sync.Mutex
	changed sync.Cond
	err     error // the first
	ended   int
}

// member is a running replica, and the context that it runs in.
type member struct {
	context.Context
	team *Team
	id   int

	// What it brings to the collective that it is at.
	site          *Site
	args, results []*array.Array

	// Guarded by the team's lock.
	ended     bool
	awaits    wait
	interrupt context.CancelFunc // of the host function that it is running
	_         [64]byte
}

type memberKey struct{}

// errAbandoned ends the other replicas once one has failed. The caller never sees it.
var errAbandoned = errors.New("another replica has failed")

func (m *member) Err() error {
	if m.team.failed.Load() {
		return errAbandoned
	}
	return m.Context.Err()
}

func (m *member) Value(key any) any {
	if key == (memberKey{}) {
		return m
	}
	return m.Context.Value(key)
}

// NewTeam returns a team whose replicas run body.
func (p *Plan) NewTeam(body Body) *Team {
	t := &Team{plan: p, body: body}
	t.changed.L = &t.mu
	for i, id := range p.Local() {
		m := &member{team: t, id: id}
		t.members = append(t.members, m)
		if i > 0 {
			t.tasks = append(t.tasks, driver.NewTask(m.run))
		}
	}
	t.crowded = len(t.members) > runtime.GOMAXPROCS(0)
	if p.network != nil {
		t.remote = &remote{Plan: p, id: t.members[0].id, votes: make([]uint64, p.Replicas())}
		return t
	}
	for _, partition := range p.partitions {
		t.meetings = append(t.meetings, make([]meeting, len(partition.groups)))
	}
	return t
}

// Run runs all replicas to their end. If one fails it stops the others, and returns that
// one's error. Otherwise, if other processes have replicas too, it calls share
// with the group of all, in the order of their replicas, to hand out the results.
func (t *Team) Run(ctx context.Context, share func(Group)) (err error) {
	if t.remote != nil {
		if err := t.remote.begin(ctx); err != nil {
			return err
		}
		defer func() { err = t.remote.end(ctx, t.err, share) }()
	}
	t.reset(ctx)
	for _, task := range t.tasks {
		task.Start(t.crowded)
	}
	defer func() { // also if a host function ends this goroutine
		for _, task := range t.tasks {
			task.Wait(t.crowded)
		}
		for _, m := range t.members {
			m.Context, m.args, m.results = nil, nil, nil
		}
		err = t.err
	}()
	t.members[0].run()
	return nil
}

func (t *Team) reset(ctx context.Context) {
	t.err, t.ended = nil, 0
	t.failed.Store(false)
	for _, m := range t.members {
		m.Context, m.ended = ctx, false
	}
	for _, meetings := range t.meetings {
		for i := range meetings {
			meetings[i].arrivals.Store(0)
		}
	}
}

var errExited = fault.New(fault.ErrInvalid, "a host function has ended its goroutine")

func (m *member) run() {
	var err error = errExited
	defer func() { m.end(err) }()
	defer fault.Catch(&err)
	err = m.team.body(m, m.id)
}

func (m *member) end(err error) {
	t := m.team
	t.mu.Lock()
	defer t.mu.Unlock()
	m.ended, t.ended = true, t.ended+1
	if err != nil && t.err == nil {
		t.fail(m.blamed(err))
	}
	t.changed.Broadcast()
}

// blamed names the replica in its own error. The caller's context ends all alike.
func (m *member) blamed(err error) error {
	if cause := m.Context.Err(); cause != nil && errors.Is(err, cause) {
		return cause
	}
	if m.team.remote != nil && m.team.remote.settled {
		return err
	}
	named := fault.Error{Kind: err, Message: err.Error()}
	if known, ok := err.(*fault.Error); ok { //nolint:errorlint // a wrapper's text must not be lost
		named = *known
	}
	named.Message += fmt.Sprintf(" (in replica %d)", m.id)
	return &named
}

// fail stops all replicas. The lock must be held.
func (t *Team) fail(err error) {
	if t.err != nil {
		return
	}
	t.err = err
	t.failed.Store(true)
	for _, m := range t.members {
		if m.interrupt != nil {
			m.interrupt()
		}
	}
	t.changed.Broadcast()
}

// Hosting calls a host function, which may block, for the program that runs in running. It
// passes on ctx, but under a replica that also ends when any other replica fails.
func Hosting(running, ctx context.Context, host func(context.Context) error) error {
	m, found := running.Value(memberKey{}).(*member)
	if !found {
		return host(ctx)
	}
	if ctx == context.Context(m) {
		ctx = m.Context
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	m.onFailure(cancel)
	defer m.onFailure(nil)
	if err := m.Err(); err != nil {
		return err
	}
	return host(ctx)
}

func (m *member) onFailure(interrupt context.CancelFunc) {
	m.team.mu.Lock()
	defer m.team.mu.Unlock()
	m.interrupt = interrupt
}

// Exchange runs the collective for the replica that was given ctx. It fills results, which overlap no operand.
func (s *Site) Exchange(ctx context.Context, args, results []*array.Array) error {
	m := ctx.Value(memberKey{}).(*member)
	if remote := m.team.remote; remote != nil {
		return remote.exchange(m.Context, s, args, results)
	}
	m.site, m.args, m.results = s, args, results
	return m.meet()
}
