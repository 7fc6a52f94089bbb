package panel

import (
	"fmt"
	"runtime"
	"sync"
	"weak"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/memory"
	"github.com/weft/weft/internal/base/store"
)

// Cache lets the programs of one function share packed weights and folded constants, for as long as any of
// them lives. An array must not change while it is here. The zero Cache is empty.
type Cache struct {
	// Uncollected puts them outside Go's heap where it can. The collector lets garbage
	// grow as large as the heap, so that there they would count twice.
	Uncollected bool

	mu      sync.Mutex
	entries map[key]weak.Pointer[Packed]
}

// Packed is the panels of one array, or a folded constant. If its Cache is Uncollected, Data is valid
// only while the Packed is reachable, and until Release.
type Packed struct {
	Data []byte

	cache         *Cache
	key           key
	arrays        [][]byte // held, so that the addresses in the key cannot come to mean others
	held          store.Held
	users         int // under the cache's lock
	mapped        bool
	unmap, forget runtime.Cleanup
}

// Source is a constant: the first of Arrays or, if Compute is not nil, what that makes of them.
type Source struct {
	Arrays [][]byte
	// Recipe is the same for two Sources only if they compute the same from their arrays.
	Recipe string
	// Compute writes so many Bytes.
	Compute func(result []byte)
	Bytes   int
}

type key struct{ recipe, arrays, layout string }

func keyOf(l *Layout, s Source) key {
	k := key{recipe: s.Recipe}
	for _, data := range s.Arrays {
		k.arrays += fmt.Sprintf("%p ", data)
	}
	if l != nil {
		k.layout = fmt.Sprint(l.Size, l.Start, joined(l.Stack), joined(l.Terms), l.Columns)
	}
	return k
}

// write fills result with the source in a layout, or as it is if that is nil.
// All else is given up as soon as it has been read, or the weights would be resident twice.
func (s Source) write(result []byte, l *Layout) {
	switch {
	case s.Compute == nil:
		l.packInto(result, s.Arrays[0])
		s.evict()
	case l == nil:
		s.Compute(result)
		s.evict()
	default:
		plain := memory.Map(s.Bytes)
		if plain == nil {
			plain = memory.Alloc(s.Bytes)
		} else {
			defer memory.Unmap(plain)
		}
		s.write(plain, nil)
		l.packInto(result, plain)
	}
}

func (s Source) evict() {
	for _, data := range s.Arrays {
		store.Evict(data)
	}
}

// Pack gives a source in panels, or as it is computed if l is nil. That is made at most once until all who asked for it have released it.
func (c *Cache) Pack(l *Layout, s Source) *Packed {
	k, size := keyOf(l, s), s.Bytes
	if l != nil {
		size = l.PackedBytes()
	}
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
	packed := &Packed{cache: c, key: k, arrays: s.Arrays, held: store.Hold(s.Arrays), users: 1}
	if c.Uncollected {
		packed.Data = memory.Map(size)
	}
	packed.mapped = packed.Data != nil
	if packed.mapped {
		packed.unmap = runtime.AddCleanup(packed, memory.Unmap, packed.Data)
	} else {
		packed.Data = array.Alloc(size)
	}
	s.write(packed.Data, l)
	c.entries[k] = weak.Make(packed)
	packed.forget = runtime.AddCleanup(packed, c.forget, k)
	return packed
}

// Release ends one use that Pack began. The last frees the panels at once, and not at some later collection.
func (p *Packed) Release() {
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
