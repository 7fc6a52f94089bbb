package variable

import (
	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
)

// Local returns a cell with no storage, for code that the caller outlines and so gives a value itself.
func (r *Recorder) Local(t array.Type, origin fault.Pos) *Cell {
	c := &Cell{id: lastID.Add(1), origin: origin, formal: true}
	c.typ.Store(&t)
	r.add(c, Slot{Captured: c})
	return c
}

// Origin is where the variable was made.
func (c *Cell) Origin() fault.Pos { return c.origin }
