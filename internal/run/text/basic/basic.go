// Package basic has the ops on strings that every kind of model has.
package basic

import (
	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/run/text"
)

func init() {
	text.Register[Equal]("Equal")
	text.Register[Concat]("Concat")
	text.Register[Lookup]("Lookup")
}

// Equal compares two arrays of strings of one shape, element by element.
type Equal struct{}

// IsElementwise implements text.Elementwise.
func (Equal) IsElementwise() bool { return true }

// Kernel implements text.Op.
func (Equal) Kernel() (text.Kernel, error) {
	return func(in []*array.Array) ([]*array.Array, error) {
		equal := make([]bool, in[0].Len())
		for i, s := range in[0].Strings {
			equal[i] = s == in[1].Strings[i]
		}
		return []*array.Array{array.From(equal, in[0].Shape...)}, nil
	}, nil
}

// Concat joins arrays of strings of one shape, element by element.
type Concat struct{ Separator string }

// IsElementwise implements text.Elementwise.
func (Concat) IsElementwise() bool { return true }

// Kernel implements text.Op.
func (c Concat) Kernel() (text.Kernel, error) {
	return func(in []*array.Array) ([]*array.Array, error) {
		joined := in[0].Clone()
		for _, a := range in[1:] {
			for i, s := range a.Strings {
				joined.Strings[i] += c.Separator + s
			}
		}
		return []*array.Array{joined}, nil
	}, nil
}

// Lookup maps each element of an array by a table. Of two equal keys, the last counts.
type Lookup struct {
	Keys    *array.Array // strings or integers
	Values  *array.Array // of any type, one for each key
	Default *array.Array // one element. If it is nil, a second input gives it.
	Strict  bool         // an unknown key is an error
}

// IsElementwise implements text.Elementwise.
func (l Lookup) IsElementwise() bool { return l.Default != nil && !l.Strict }

// Kernel implements text.Op.
func (l Lookup) Kernel() (text.Kernel, error) {
	switch {
	case !l.Keys.DType.Is(array.Text | array.Integer):
		return nil, fault.New(fault.ErrUnsupported, "the keys of a table are %v, but must be strings or integers", l.Keys.DType)
	case l.Keys.Len() != l.Values.Len():
		return nil, fault.New(fault.ErrInvalid, "a table has %d keys but %d values", l.Keys.Len(), l.Values.Len())
	case l.Keys.DType == array.String:
		return lookUp(l, func(a *array.Array, i int) string { return a.Strings[i] }), nil
	default:
		return lookUp(l, (*array.Array).Int), nil
	}
}

func lookUp[Key comparable](l Lookup, key func(*array.Array, int) Key) text.Kernel {
	places := make(map[Key]int, l.Keys.Len())
	for i := range l.Keys.Len() {
		places[key(l.Keys, i)] = i
	}
	return func(in []*array.Array) ([]*array.Array, error) {
		x, otherwise := in[0], l.Default
		if otherwise == nil {
			otherwise = in[1]
		}
		if x.DType.Is(array.Text) != l.Keys.DType.Is(array.Text) || otherwise.DType != l.Values.DType || otherwise.Len() != 1 {
			return nil, fault.New(fault.ErrInvalid, "a table from %v to %v cannot look up %v with a default of %v",
				l.Keys.DType, l.Values.DType, x.Type, otherwise.Type)
		}
		y := array.NewSpelled(array.Of(l.Values.DType, x.Shape...))
		for i := range x.Len() {
			if at, found := places[key(x, i)]; found {
				y.CopyElement(i, l.Values, at)
			} else if l.Strict {
				return nil, fault.New(fault.ErrInvalid, "%#.40v is not among the categories", key(x, i))
			} else {
				y.CopyElement(i, otherwise, 0)
			}
		}
		return []*array.Array{y}, nil
	}
}
