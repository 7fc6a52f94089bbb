package pjrt

import (
	"errors"
	"maps"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"weak"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/pjrt/internal/capi"
)

// client is a started plugin. It knows all that weft has made in it, which must be destroyed before it is.
type client struct {
	api      *capi.API
	handle   capi.Client
	platform string
	devices  []capi.Device
	resident atomic.Int64 // bytes

	mu      sync.Mutex
	users   int // who are within enter and leave
	closed  bool
	objects map[*object]bool
	ended   chan struct{} // closed when the client has been destroyed
}

func newClient(api *capi.API, settings map[string]any) (_ *client, err error) {
	c := &client{api: api, objects: map[*object]bool{}, ended: make(chan struct{})}
	if c.handle, err = api.NewClient(settings); err != nil {
		return nil, err
	}
	if c.platform, err = api.Platform(c.handle); err == nil {
		c.devices, err = api.Devices(c.handle)
	}
	if err == nil && len(c.devices) == 0 {
		err = fault.New(weft.ErrUnsupported, "it finds no device")
	}
	if err != nil {
		api.DestroyClient(c.handle)
		return nil, err
	}
	return c, nil
}

// enter keeps the client from being destroyed until leave. It fails after close.
func (c *client) enter() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed {
		return fault.New(weft.ErrInvalid, "the plugin is closed")
	}
	c.users++
	return nil
}

// enterUnlessEnded is enter for what remains possible after close. If it fails, the client has been destroyed.
func (c *client) enterUnlessEnded() bool {
	c.mu.Lock()
	alive := !c.closed || c.users > 0
	if alive {
		c.users++
	}
	c.mu.Unlock()
	if !alive {
		<-c.ended
	}
	return alive
}

func (c *client) leave() {
	c.mu.Lock()
	c.users--
	last := c.closed && c.users == 0
	c.mu.Unlock()
	if !last {
		return
	}
	for o := range c.objects { // No one else can enter now.
		o.destroy(!o.orphaned())
	}
	c.objects = nil
	c.api.DestroyClient(c.handle)
	close(c.ended)
}

func (c *client) close() {
	if c.enter() != nil {
		return
	}
	c.mu.Lock()
	c.closed = true
	c.mu.Unlock()
	c.leave()
}

// object is something in the plugin. It is destroyed when its owner and the calls that use it have
// let go, or else with the client. destroy is told whether the owner then still wants it.
type object struct {
	client   *client
	destroy  func(wanted bool)
	orphaned func() bool // whether the owner has been collected
	holders  atomic.Int32
	disowned atomic.Bool
	cleanup  runtime.Cleanup
}

// own registers an object, within enter and leave. destroy must not refer to the owner.
func own[Owner any](c *client, owner *Owner, destroy func(wanted bool)) *object {
	pointer := weak.Make(owner)
	o := &object{client: c, destroy: destroy, orphaned: func() bool { return pointer.Value() == nil }}
	o.holders.Store(1)
	o.cleanup = runtime.AddCleanup(owner, (*object).disown, o)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.objects[o] = true
	return o
}

// free is the owner's letting go. It may be repeated.
func (o *object) free() {
	o.cleanup.Stop()
	o.disown()
}

func (o *object) disown() {
	if !o.disowned.Swap(true) {
		o.release()
	}
}

// hold keeps the object until release, and reports whether it still exists.
func (o *object) hold() bool {
	for {
		if n := o.holders.Load(); n == 0 || o.holders.CompareAndSwap(n, n+1) {
			return n > 0
		}
	}
}

func (o *object) release() {
	c := o.client
	if o.holders.Add(-1) > 0 || !c.enterUnlessEnded() {
		return
	}
	defer c.leave()
	c.mu.Lock()
	delete(c.objects, o)
	c.mu.Unlock()
	o.destroy(false)
}

// retrying repeats work that ran out of device memory, if the garbage collector, which knows nothing
// of that memory, then finds some that was lost. It is for use within enter and leave.
func (c *client) retrying(work func() error) error {
	err := work()
	if !errors.Is(err, weft.ErrLimit) {
		return err
	}
	before := c.resident.Load()
	runtime.GC()
	c.mu.Lock()
	objects := slices.Collect(maps.Keys(c.objects))
	c.mu.Unlock()
	for _, o := range objects {
		if o.orphaned() {
			o.disown()
		}
	}
	if c.resident.Load() >= before {
		return err
	}
	return work()
}
