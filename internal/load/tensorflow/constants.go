package tensorflow

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/load/dataflow"
	"github.com/weft/weft/internal/load/tensorflow/pb"
)

func (s *scope) constant(a *array.Array) value {
	return value{ref: s.root.Const(a), graph: s.root, fixed: true, literal: a}
}

func (s *scope) literal(v *vertex, _ []value) []value {
	tensor := v.Tensor("value")
	if v.literal == nil {
		_, v.literal = tensor.Decode()
	}
	t, stored := pb.TypeOf(tensor.GetDtype(), tensor.GetTensorShape()), s.constant(v.literal)
	if v.literal.Len() == t.Len() {
		s.names[v.literal] = v.GetName()
		return []value{stored}
	}
	out := s.add(v, dataflow.Node{Outputs: 1, Lower: func(c *dataflow.Context) { c.Return(repeatLast(c, c.In(0), t)) }}, []value{stored})
	out[0].fixed = true
	return out
}

// repeatLast fills t with the elements of a vector, and then with its last.
func repeatLast(c *dataflow.Context, stored *ir.Value, t array.Type) *ir.Value {
	n := stored.Len()
	last := c.Reshape(c.SliceAxis(stored, 0, n-1, n))
	if n == 1 {
		return c.Splat(last, t.Shape)
	}
	return c.Reshape(c.Concat(0, stored, c.Splat(last, []int{t.Len() - n})), t.Shape...)
}

// fakeParam is a result that a branch must give, but that nothing reads if it ran.
func (s *scope) fakeParam(*vertex, []value) []value { return []value{s.static(dataflow.Blank{})} }

// placeholder is reached only by one that is not fed.
func (s *scope) placeholder(v *vertex, _ []value) []value {
	v.Refuse("it is needed, but is not fed")
	return nil
}

func union[T comparable](xs, ys []T) []T {
	for _, y := range ys {
		if !slices.Contains(xs, y) {
			xs = append(slices.Clip(xs), y)
		}
	}
	return xs
}
