package open

import (
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/weft/weft/internal/base/array"
)

// Axes says which axes of an argument are open.
type Axes struct {
	// Names has a name for each open axis, and "" for any other. Axes of one name and one length share a symbol.
	Names []string
	// FromEnd is like Names, but starts with the last axis.
	FromEnd []string
	// Any opens every axis that Names does not cover, each with a symbol of its own.
	Any bool
	// Of names the argument, for those symbols.
	Of string
}

// Unnamed is the name of an axis that has none of its own.
func Unnamed(argument string, axis int) string { return fmt.Sprintf("%s[%d]", argument, axis) }

// Arguments finds the given symbols of a call. Its memory can be used again, after Reset.
type Arguments struct {
	// Values and Bounds are by symbol. Key works out the Bounds.
	Values, Bounds []int64
	Names          []string

	types   []array.Type
	symbols []int // for each axis of each argument in turn; -1 if it is static
	vector  []byte
}

// Reset forgets all arguments.
func (a *Arguments) Reset() {
	clear(a.types)
	a.Values, a.Bounds, a.Names, a.types, a.symbols = a.Values[:0], a.Bounds[:0], a.Names[:0], a.types[:0], a.symbols[:0]
}

// Add takes the next argument.
func (a *Arguments) Add(t array.Type, axes Axes) {
	a.types = append(a.types, t)
	for axis, dim := range t.Shape {
		switch back := t.Rank() - 1 - axis; {
		case axis < len(axes.Names) && axes.Names[axis] != "":
			a.symbols = append(a.symbols, a.symbol(axes.Names[axis], int64(dim)))
		case back < len(axes.FromEnd) && axes.FromEnd[back] != "":
			a.symbols = append(a.symbols, a.symbol(axes.FromEnd[back], int64(dim)))
		case axis >= len(axes.Names) && axes.Any:
			a.symbols = append(a.symbols, a.symbol(Unnamed(axes.Of, axis), int64(dim)))
		default:
			a.symbols = append(a.symbols, -1)
		}
	}
}

func (a *Arguments) symbol(name string, value int64) int {
	for i := range a.Values {
		if a.Values[i] == value && a.Names[i] == name {
			return i
		}
	}
	a.Values, a.Names = append(a.Values, value), append(a.Names, name)
	return len(a.Values) - 1
}

// Key appends what the calls that may share a program have in common.
func (a *Arguments) Key(key []byte) []byte {
	key = a.FirstKey(key)
	return AppendKey(key, a.Values, a.Bounds)
}

// FirstKey is Key without the bounds, which Contract.Detour adds as far as they matter.
func (a *Arguments) FirstKey(key []byte) []byte {
	symbols := a.symbols
	for _, t := range a.types {
		key = append(key, byte(t.DType), byte(t.Rank()))
		for axis, dim := range t.Shape {
			if symbols[axis] >= 0 {
				dim = -1 - symbols[axis]
			}
			key = binary.AppendVarint(key, int64(dim))
		}
		symbols = symbols[t.Rank():]
	}
	a.Bounds = AppendBounds(a.Bounds[:0], a.Values)
	for i, value := range a.Values {
		if a.Bounds[i] != 0 {
			value = -1
		}
		key = binary.AppendVarint(key, value)
	}
	return key
}

// Shapes gives the true shape of each argument, in the symbols of a table for this call.
func (a *Arguments) Shapes(table *Table) [][]Size {
	shapes, symbols := make([][]Size, len(a.types)), a.symbols
	for i, t := range a.types {
		shapes[i] = Consts(t.Shape...)
		for axis, id := range symbols[:t.Rank()] {
			if id >= 0 {
				shapes[i][axis] = table.Symbol(id)
			}
		}
		symbols = symbols[t.Rank():]
	}
	return shapes
}

// Vector gives the bytes of the parameter for the given symbols. They last until its next call.
func (a *Arguments) Vector() []byte {
	a.vector = slices.Grow(a.vector[:0], 4*len(a.Values))
	for _, value := range a.Values {
		a.vector = binary.NativeEndian.AppendUint32(a.vector, uint32(value))
	}
	return a.vector
}

// Dimension says what has become of an open dimension of a call's arguments.
type Dimension struct {
	Name string
	// Length is that in the call, and Bound the greatest that its program may serve. Bound is 0 for a length that is always static.
	Length, Bound int
	// Pinned, unless nil, says why the program serves that length alone.
	Pinned *Cause
}

// Dimensions describes the symbols, of which a trace has pinned some.
func (a *Arguments) Dimensions(pins []Pin) []Dimension {
	dimensions := make([]Dimension, len(a.Values))
	for i, value := range a.Values {
		dimensions[i] = Dimension{Name: a.Names[i], Length: int(value), Bound: int(a.Bounds[i])}
	}
	for _, pin := range pins {
		dimensions[pin.Symbol].Pinned = &pin.Cause
	}
	return dimensions
}
