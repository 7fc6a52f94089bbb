// Package lru is a bounded cache of values that are costly to make and must be
// closed. Concurrent misses of one key share the work.
package lru

import (
	"container/list"
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/base/goroutine"
)

// Closer is a value that holds resources.
type Closer interface{ Close() }

// Stats counts what a Cache has done, and how many values it holds.
type Stats struct{ Hits, Misses, Evictions, Size int }

// Made is the number of values that have been made, until the cache is closed.
func (s Stats) Made() int { return s.Size + s.Evictions }

// Plus adds the counts of another cache.
func (s Stats) Plus(t Stats) Stats {
	return Stats{s.Hits + t.Hits, s.Misses + t.Misses, s.Evictions + t.Evictions, s.Size + t.Size}
}

// Cache holds the values that were used last. It is safe for concurrent use.
type Cache[V Closer] struct {
	capacity int
	latest   atomic.Pointer[Entry[V]] // the front of recent
	hits     atomic.Int64
	building atomic.Int64 // nanoseconds

	mu      sync.Mutex
	entries map[string]*Entry[V] // nil once closed
	recent  list.List            // of the entries that are made, the latest first
	stats   Stats
}

// Entry is a value on loan, which stays open until Release.
type Entry[V Closer] struct {
	Value V

	key     string
	holders atomic.Int32  // borrowers, and the cache itself
	place   *list.Element // nil until the value is made
	maker   string        // the goroutine that makes it
	ready   chan struct{} // closed when that has ended
	err     error
}

// New returns a cache of at most capacity values.
func New[V Closer](capacity int) *Cache[V] {
	return &Cache[V]{capacity: capacity, entries: map[string]*Entry[V]{}}
}

// Release ends the loan.
func (e *Entry[V]) Release() {
	if e.holders.Add(-1) == 0 {
		e.Value.Close()
	}
}

// Get lends the value for key, which build makes if there is none. Errors are not kept.
func (c *Cache[V]) Get(ctx context.Context, key []byte, build func() (V, error)) (*Entry[V], error) {
	return c.get(ctx, key, build, true)
}

// Find is Get for values that may not suit all who come with their key. If one does not, detour gives the next key to try.
// Each caller has the error of its own build.
func (c *Cache[V]) Find(ctx context.Context, key []byte, build func() (V, error), detour func(V, []byte) ([]byte, bool)) (*Entry[V], error) {
	for {
		e, err := c.get(ctx, key, build, false)
		if err != nil {
			return nil, err
		}
		var unsuited bool
		if key, unsuited = detour(e.Value, key); !unsuited {
			return e, nil
		}
		c.hits.Add(-1)
		e.Release()
	}
}

func (c *Cache[V]) get(ctx context.Context, key []byte, build func() (V, error), sharesErrors bool) (*Entry[V], error) {
	for {
		c.mu.Lock()
		e := c.entries[string(key)]
		switch {
		case c.entries == nil:
			c.mu.Unlock()
			return nil, fault.New(fault.ErrInvalid, "the function is closed")
		case e == nil:
			e = &Entry[V]{key: string(key), maker: goroutine.ID(), ready: make(chan struct{})}
			c.entries[e.key] = e
			c.stats.Misses++
			c.mu.Unlock()
			return c.fill(e, build)
		case e.place != nil:
			c.recent.MoveToFront(e.place)
			c.latest.Store(e)
			c.hits.Add(1)
			e.holders.Add(1)
			c.mu.Unlock()
			return e, nil
		}
		c.mu.Unlock()
		if err := e.wait(ctx); err != nil {
			return nil, err
		}
		if sharesErrors && e.err != nil {
			return nil, e.err
		}
	}
}

// Latest returns the entry that was used last, or nil. It is not on loan until Retake.
func (c *Cache[V]) Latest() *Entry[V] { return c.latest.Load() }

// Retake lends an entry from Latest, without the lock. It may fail; Get then serves.
func (c *Cache[V]) Retake(e *Entry[V]) bool {
	if holders := e.holders.Load(); holders == 0 || !e.holders.CompareAndSwap(holders, holders+1) {
		return false
	}
	c.hits.Add(1)
	return true
}

func (e *Entry[V]) wait(ctx context.Context) error {
	if e.maker == goroutine.ID() {
		return fault.New(fault.ErrInvalid, "the function calls itself while it is traced: recursion cannot be compiled, so use While")
	}
	select {
	case <-e.ready:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (c *Cache[V]) fill(e *Entry[V], build func() (V, error)) (*Entry[V], error) {
	made := false
	defer func() { c.settle(e, made) }() // even if build ends the goroutine
	start := time.Now()
	e.Value, e.err = build()
	c.building.Add(int64(time.Since(start)))
	if e.err != nil {
		return nil, e.err
	}
	made = true
	e.holders.Store(1)
	return e, nil
}

// settle files a new entry or forgets a failed one, and wakes those who wait for it.
func (c *Cache[V]) settle(e *Entry[V], made bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	close(e.ready)
	if !made || c.entries == nil {
		delete(c.entries, e.key)
		return
	}
	e.holders.Add(1)
	e.place = c.recent.PushFront(e)
	c.latest.Store(e)
	if c.recent.Len() > c.capacity {
		c.stats.Evictions++
		c.dropOldest()
	}
}

func (c *Cache[V]) dropOldest() {
	oldest := c.recent.Remove(c.recent.Back()).(*Entry[V])
	delete(c.entries, oldest.key)
	c.latest.CompareAndSwap(oldest, nil)
	oldest.Release()
}

// Stats returns the counters.
func (c *Cache[V]) Stats() Stats {
	c.mu.Lock()
	defer c.mu.Unlock()
	stats := c.stats
	stats.Hits, stats.Size = int(c.hits.Load()), c.recent.Len()
	return stats
}

// BuildTime is the time that has gone into making values.
func (c *Cache[V]) BuildTime() time.Duration { return time.Duration(c.building.Load()) }

// Close closes each value as soon as it is off loan. Get fails from then on.
func (c *Cache[V]) Close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for c.recent.Len() > 0 {
		c.dropOldest()
	}
	c.entries = nil
}
