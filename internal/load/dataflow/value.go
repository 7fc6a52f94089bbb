package dataflow

import (
	"fmt"
	"strings"

	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/front/model"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/open"
)

// Value is what flows along an edge of a graph: nil for nothing, an *ir.Value, a *Variable,
// a Tuple, a Blank, or any comparable constant that holds no tensors.
type Value = any

// Tuple is a group of values, such as a sequence. Tag is a comparable constant. Items never change.
type Tuple struct {
	Tag   any
	Items []Value
}

// Blank stands for zeros of a type that is not known yet. In the state of a loop or
// the results of a branch it takes the type that the body or another branch gives.
type Blank struct{}

// Values converts tensors. A nil one is absent.
func Values(tensors []*ir.Value) []Value {
	values := make([]Value, len(tensors))
	for i, x := range tensors {
		if x != nil {
			values[i] = x
		}
	}
	return values
}

// Tensors converts values that must all be tensors.
func Tensors(values []Value) []*ir.Value {
	tensors := make([]*ir.Value, len(values))
	for i, v := range values {
		var ok bool
		if tensors[i], ok = v.(*ir.Value); !ok {
			fault.Raise(fault.ErrInvalid, "value %d is %s, where a tensor is needed", i, describe(v))
		}
	}
	return tensors
}

func describe(v Value) string {
	switch v := v.(type) {
	case nil:
		return "absent"
	case *ir.Value:
		return v.String()
	case *model.Variable:
		return fmt.Sprintf("the variable %q", v.Name)
	case Tuple:
		return "(" + describeAll(v.Items) + ")"
	case Blank:
		return "empty"
	default:
		return fmt.Sprintf("%.40v", v)
	}
}

func describeAll(values []Value) string {
	const most = 8
	var texts []string
	for _, v := range values[:min(len(values), most)] {
		texts = append(texts, describe(v))
	}
	if len(values) > most {
		texts = append(texts, "…")
	}
	return strings.Join(texts, ", ")
}

// mapLeaves applies f to all that is not a Tuple, in order.
func mapLeaves(values []Value, f func(Value) Value) []Value {
	mapped := make([]Value, len(values))
	for i, v := range values {
		if tuple, ok := v.(Tuple); ok {
			mapped[i] = Tuple{tuple.Tag, mapLeaves(tuple.Items, f)}
		} else {
			mapped[i] = f(v)
		}
	}
	return mapped
}

// tensorsIn lists the tensors among values, at any depth.
func tensorsIn(values []Value) (tensors []*ir.Value) {
	for _, v := range values {
		switch v := v.(type) {
		case *ir.Value:
			tensors = append(tensors, v)
		case Tuple:
			tensors = append(tensors, tensorsIn(v.Items)...)
		}
	}
	return tensors
}

// withTensors returns values with others in place of those that tensorsIn lists.
func withTensors(values []Value, tensors []*ir.Value) []Value {
	return mapLeaves(values, func(v Value) Value {
		if _, ok := v.(*ir.Value); ok {
			v, tensors = tensors[0], tensors[1:]
		}
		return v
	})
}

// difference describes the first place where two lists differ in more than the elements of tensors, or is "".
func difference(xs, ys []Value) string {
	if len(xs) != len(ys) {
		return fmt.Sprintf("%d values and %d", len(xs), len(ys))
	}
	for i, x := range xs {
		var alike bool
		switch x := x.(type) {
		case *ir.Value:
			y, ok := ys[i].(*ir.Value)
			alike = ok && x.Equal(y.Type)
		case Tuple:
			y, ok := ys[i].(Tuple)
			alike = ok && x.Tag == y.Tag && difference(x.Items, y.Items) == ""
		default:
			alike = x == ys[i]
		}
		if !alike {
			return describe(x) + " and " + describe(ys[i])
		}
	}
	return ""
}

// fillBlanks replaces each Blank with zeros like what stands in its place in like.
func fillBlanks(b *ir.Builder, values, like []Value) (_ []Value, filled bool) {
	if len(values) != len(like) {
		return values, false
	}
	result := make([]Value, len(values))
	for i, v := range values {
		result[i] = v
		tuple, isTuple := v.(Tuple)
		other, likeTuple := like[i].(Tuple)
		_, likeTensor := like[i].(*ir.Value)
		if isTuple && likeTuple {
			items, changed := fillBlanks(b, tuple.Items, other.Items)
			result[i], filled = Tuple{tuple.Tag, items}, filled || changed
		} else if isBlank(v) && (likeTuple || likeTensor) {
			result[i], filled = zerosLike(b, like[i]), true
		}
	}
	return result, filled
}

func zerosLike(b *ir.Builder, like Value) Value {
	return mapLeaves([]Value{like}, func(v Value) Value {
		if x, ok := v.(*ir.Value); ok {
			lengths := open.Of(b)
			if lengths.IsComputed(x) { // Such a length may belong to another region.
				lengths.PinShapes("it is the shape of an empty list's items", x)
			}
			return lengths.Splat(b.Scalar(x.DType, 0), lengths.Dims(x))
		}
		return v
	})[0]
}

func isBlank(v Value) bool {
	_, blank := v.(Blank)
	return blank
}
