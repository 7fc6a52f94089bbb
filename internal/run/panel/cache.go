package panel

import (
	"fmt"
	"runtime"
	"sync"
	"weak"

	"github.com/weft/weft/internal/base/memory"
)

// Cache lets the programs of one function share packed weights, for as long as any of
// them lives. An array must not change while it is here. The zero Cache is empty, and a nil one keeps nothing.
type Cache struct {
	// Uncollected puts them outside Go's heap where it can. The collector lets garbage
	// grow as large as the heap, so that there they would count twice.
	Uncollected bool

	mu      sync.Mutex
	entries map[key]weak.Pointer[Packed]
}

// Packed is the panels of one array. If its Cache is Uncollected, Data is valid
// only while the Packed is reachable, and until Release.
type Packed struct {
	Data []byte

	cache         *Cache
	key           key
	users         int // under the cache's lock
	mapped        bool
	unmap, forget runtime.Cleanup
}

// key holds on to the source, so that its address cannot come to mean another.
type key struct {
	source *byte
	layout string
}

// Pack is l.Pack(data), made at most once until all who asked for it have released it.
func (c *Cache) Pack(l *Layout, data []byte) *Packed {
	if c == nil {
		return &Packed{Data: l.Pack(data)}
	}
	k := key{&data[0], fmt.Sprint(l.Size, l.Start, joined(l.Stack), joined(l.Terms), l.Columns)}
	c.mu.Lock()
	defer c.mu.Unlock()
	if packed := c.entries[k].Value(); packed != nil {
		packed.users++
		return packed
	}
	if c.entries == nil {
		c.entries = map[key]weak.Pointer[Packed]{}
		if c.Uncollected {
			memory.Reclaim() // this model may replace one that was not closed
		}
	}
	packed := &Packed{cache: c, key: k, users: 1}
	if c.Uncollected {
		packed.Data = memory.Map(l.PackedBytes())
	}
	packed.mapped = packed.Data != nil
	if packed.mapped {
		packed.unmap = runtime.AddCleanup(packed, memory.Unmap, packed.Data)
		l.packInto(packed.Data, data)
	} else {
		packed.Data = l.Pack(data)
	}
	c.entries[k] = weak.Make(packed)
	packed.forget = runtime.AddCleanup(packed, c.forget, k)
	return packed
}

// Release ends one use that Pack began. The last frees the panels at once, and not at some later collection.
func (p *Packed) Release() {
	if p.cache == nil {
		return
	}
	p.cache.mu.Lock()
	defer p.cache.mu.Unlock()
	p.users--
	if p.users > 0 {
		return
	}
	delete(p.cache.entries, p.key)
	p.forget.Stop()
	if p.mapped {
		p.unmap.Stop()
		memory.Unmap(p.Data)
	}
	p.Data = nil
}

func (c *Cache) forget(k key) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.entries[k].Value() == nil {
		delete(c.entries, k)
	}
}
