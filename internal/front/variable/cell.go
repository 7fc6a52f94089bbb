// Package variable implements mutable state: its storage, the pass that turns
// reads and writes into parameters and results, and the transaction in which a
// call runs, so that one that fails changes nothing.
package variable

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/semaphore"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
)

// The weights with which a cell's lock is taken.
const (
	shared    = 1
	exclusive = math.MaxInt32
)

var lastID atomic.Uint64

// Cell is a variable's storage.
type Cell struct {
	id     uint64 // locks are taken in this order
	origin fault.Pos
	typ    atomic.Pointer[array.Type] // nil until the first write, then fixed
	formal bool                       // stands for an argument while tracing, and has no storage

	lock  *semaphore.Weighted
	hosts hosts
	data  []byte
	spare []byte // where a call computes the next value
	depth int    // of the map that it is private to, or 0

	residence atomic.Pointer[residence] // nil if no device has a copy
}

// New returns an uninitialised cell, which errors name by its origin.
func New(origin fault.Pos) *Cell {
	return &Cell{id: lastID.Add(1), origin: origin, lock: semaphore.NewWeighted(exclusive)}
}

// Holding returns a cell whose storage is a's own memory.
func Holding(a *array.Array) *Cell {
	c := New(fault.Pos{})
	c.data = a.Data
	c.typ.Store(new(a.Type))
	return c
}

// Held is the value in the cell's own memory, for an owner who knows that no call is using it.
func (c *Cell) Held() *array.Array { return &array.Array{Type: *c.Type(), Data: c.current()} }

// ID is a number that no other cell has.
func (c *Cell) ID() uint64 { return c.id }

// Type is the type of the value, or nil if there is none yet.
func (c *Cell) Type() *array.Type { return c.typ.Load() }

func (c *Cell) requireMade() {
	if c == nil || c.id == 0 {
		fault.Raise(fault.ErrInvalid, "the variable is nil or zero: make it with NewVar")
	}
}

func (c *Cell) requireStorage() {
	c.requireMade()
	if c.formal {
		fault.Raise(fault.ErrInvalid, "a variable that is an argument has no value while tracing, and none afterwards: use Read and Assign, within its function")
	}
}

func (c *Cell) uninitialized() *fault.Error {
	return fault.New(fault.ErrInvalid, "the variable made at %v is not initialised: write it before reading it", c.origin)
}

func (c *Cell) mismatch(held, given array.Type) *fault.Error {
	return fault.New(fault.ErrInvalid, "the variable made at %v holds %v, and cannot change to %v", c.origin, held, given)
}

// wait takes the lock for Go code, which has no context to give up by.
func (c *Cell) wait(weight int64) {
	if err := c.acquire(context.Background(), weight); err != nil {
		panic(err)
	}
}

// Set copies a into the cell.
func (c *Cell) Set(a *array.Array) {
	c.requireStorage()
	if a.DType == array.String {
		fault.Raise(fault.ErrUnsupported, "a variable cannot hold strings")
	}
	c.wait(exclusive)
	defer c.lock.Release(exclusive)
	if held := c.Type(); held == nil {
		c.data, c.spare = array.Alloc(a.Bytes()), nil // a failed call may have left memory of another size
		c.typ.Store(new(a.Type))
	} else if !held.Equal(a.Type) {
		panic(c.mismatch(*held, a.Type))
	}
	copy(c.data, a.Data)
	c.evict()
}

// Snapshot copies the values that the cells have at one moment.
func Snapshot(cells ...*Cell) []*array.Array {
	for _, c := range cells {
		c.requireStorage()
	}
	for _, c := range slices.Compact(slices.SortedFunc(slices.Values(cells), byID)) {
		c.wait(shared)
		defer c.lock.Release(shared)
	}
	values := make([]*array.Array, len(cells))
	for i, c := range cells {
		if c.Type() == nil {
			panic(c.uninitialized())
		}
		values[i] = (&array.Array{Type: *c.Type(), Data: c.current()}).Clone()
	}
	return values
}

func byID(a, b *Cell) int { return cmp.Compare(a.id, b.id) }
