package open

import (
	"encoding/binary"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

// Result is the true type of one of a function's results.
type Result struct {
	DType array.DType
	Shape []Size
}

// Contract is what the caller of a function with open dimensions must know.
//
// Such a function takes each open argument as a vector, of which the caller passes only the live elements. After
// the arguments it takes an Int32 vector of the given symbols, if TakesSymbols is set. It gives each open result
// as a vector too, and after the results the Report, unless that is empty.
type Contract struct {
	Guards       Guards
	Pins         []Pin
	TakesSymbols bool
	Results      []Result
	Report       Report

	bounds []int64 // by given symbol; 0 for a constant
}

// Detour is that of the Guards, for a program that was found by Arguments.FirstKey. It compares the bounds first.
// That of a pinned symbol does not count: it may follow another length, and makes no difference to the program.
func (c *Contract) Detour(key []byte, a *Arguments) (_ []byte, failed bool) {
	if slices.EqualFunc(c.bounds, a.Bounds, func(own, other int64) bool { return own == 0 || own == other }) {
		return c.Guards.Detour(key, a.Values)
	}
	key = binary.AppendUvarint(key, uint64(len(c.Guards))) // which is no guard's number
	for i, own := range c.bounds {
		if own != 0 {
			key = binary.AppendVarint(key, a.Bounds[i])
		}
	}
	return key, true
}

// ParamType is the type of the parameter for an argument of a true shape. Tracker.Take gives the argument itself.
func ParamType(dtype array.DType, shape []Size) array.Type {
	if AllConst(shape) {
		return array.Of(dtype, Bounds(shape)...)
	}
	return array.Of(dtype, array.Count(Bounds(shape)))
}

// TakeSymbols adds the parameter for the given symbols, unless all are constants.
func (t *Tracker) TakeSymbols() {
	if !AllConst(ir.Each(ir.Axes(t.Len()), t.Symbol)) {
		t.given = t.b.Param(array.Of(array.Int32, t.Len()))
	}
}

// Take gives the argument for a parameter of its ParamType.
func (t *Tracker) Take(param *ir.Value, shape []Size) *ir.Value {
	if AllConst(shape) {
		return param
	}
	return t.Repad(param, shape)
}

// Return emits a function's results in the form that its caller takes, with the Report after them.
func (t *Tracker) Return(results []*ir.Value) ([]*ir.Value, *Contract) {
	c, tr := &Contract{TakesSymbols: t.given != nil}, &Transfer{t: t, KeepsGiven: true}
	results = slices.Clone(results)
	for i, x := range results {
		c.Results = append(c.Results, Result{x.DType, tr.Out(t.Dims(x))})
		if t.IsOpen(x) {
			results[i] = t.Unpad(x)
		}
	}
	var vector *ir.Value
	if c.Report, vector = tr.Report(); vector != nil {
		results = append(results, vector)
	}
	c.Guards, c.Pins, c.bounds = t.Guards(), t.Pins(), slices.Clone(t.bounds)
	for _, pin := range c.Pins {
		c.bounds[pin.Symbol] = 0
	}
	return results, c
}

// Room is the type of the memory that a call must pass for a result. It is the result's own, unless a length is computed.
func (r Result) Room(given []int64, shape []int) array.Type {
	for _, s := range r.Shape {
		if s.IsComputed() {
			shape = append(shape, s.Bound())
		} else {
			shape = append(shape, int(s.Eval(given, nil)))
		}
	}
	return array.Of(r.DType, shape...)
}

// IsComputed reports whether only the Report tells the result's shape.
func (r Result) IsComputed() bool { return slices.ContainsFunc(r.Shape, Size.IsComputed) }

// Trim gives the result that a call has left in its Room.
func (r Result) Trim(room *array.Array, given, report []int64) *array.Array {
	t := array.Of(r.DType, ir.Each(r.Shape, func(s Size) int { return int(max(s.Eval(given, report), 0)) })...)
	a := &array.Array{Type: t, Data: room.Data[:t.Bytes():t.Bytes()]}
	if 2*t.Bytes() < len(room.Data) { // or it would keep all of the room alive
		return a.Clone()
	}
	return a
}
