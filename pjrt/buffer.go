package pjrt

import (
	"runtime"
	"slices"
	"sync"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/pjrt/internal/capi"
)

// buffer is an array that stays in a plugin between calls: a variable's value or a constant.
type buffer struct {
	*copies
	object *object
	plugin *Plugin // which lives as long as its buffers
}

// copies is the array on each of the devices that have needed it.
type copies struct {
	client *client
	array.Type

	mu       sync.Mutex
	byDevice []capi.Buffer
	unique   bool   // a device computed the array, and it has not been downloaded
	rescued  []byte // such an array, after the client has ended
	lost     error  // or why not
}

// adopt takes over the copies of an array on some devices. It is for use within enter and leave.
func (p *Plugin) adopt(t array.Type, devices []int, handles []capi.Buffer, computed bool) *buffer {
	c := &copies{client: p.client, Type: t, byDevice: make([]capi.Buffer, len(p.devices)), unique: computed}
	for i, d := range devices {
		c.byDevice[d] = handles[i]
	}
	p.resident.Add(int64(len(devices) * t.Bytes()))
	b := &buffer{copies: c, plugin: p}
	b.object = own(p.client, b, c.destroy)
	return b
}

func (p *Plugin) upload(device int, t array.Type, data []byte) (*buffer, error) {
	if err := p.enter(); err != nil {
		return nil, err
	}
	defer p.leave()
	var handle capi.Buffer
	err := p.retrying(func() (err error) {
		handle, err = p.api.Upload(p.handle, p.devices[device], t, data)
		return err
	})
	if err != nil {
		return nil, p.explain(err, "could not take an array of type "+t.String())
	}
	return p.adopt(t, []int{device}, []capi.Buffer{handle}, false), nil
}

// any returns one of the copies. The lock is held.
func (c *copies) any() capi.Buffer {
	return c.byDevice[slices.IndexFunc(c.byDevice, func(b capi.Buffer) bool { return b != 0 })]
}

// on returns the copy on a device, which it makes from another if need be. The object is held.
func (c *copies) on(device int) (capi.Buffer, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.byDevice[device] == 0 {
		made, err := c.client.api.Copy(c.any(), c.client.devices[device])
		if err != nil {
			return 0, err
		}
		c.byDevice[device] = made
		c.client.resident.Add(int64(c.Bytes()))
	}
	return c.byDevice[device], nil
}

func (c *copies) download(data []byte) error {
	defer runtime.KeepAlive(data)
	done, err := c.client.api.Download(c.any(), c.Rank(), data)
	if err != nil {
		return err
	}
	return c.client.api.Await(done)
}

func (c *copies) destroy(wanted bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if wanted && c.unique {
		c.rescued = make([]byte, c.Bytes())
		c.lost = c.download(c.rescued)
	}
	for d, handle := range c.byDevice {
		if handle != 0 {
			c.client.api.DestroyBuffer(handle)
			c.client.resident.Add(-int64(c.Bytes()))
			c.byDevice[d] = 0
		}
	}
}

// Download implements device.Buffer. It works once for a result, even after the plugin has been closed.
func (b *buffer) Download(data []byte) error {
	defer runtime.KeepAlive(b)
	alive := b.client.enterUnlessEnded()
	if alive {
		defer b.client.leave()
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	switch {
	case alive:
		err := b.download(data)
		b.unique = b.unique && err != nil
		return err
	case b.rescued == nil:
		return fault.New(weft.ErrInvalid, "the plugin is closed")
	default:
		copy(data, b.rescued)
		return b.lost
	}
}

// Free implements device.Buffer.
func (b *buffer) Free() { b.object.free() }
