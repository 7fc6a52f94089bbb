package translate

import (
	"slices"
	"strings"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/mlir/syntax"
)

func init() {
	rules["stablehlo.einsum"] = single(2, einsum)
	rules["stablehlo.unary_einsum"] = single(1, einsum)
}

// A label names an axis: a letter or, below zero, a place in the ellipsis counted from its end.
type label = rune

// term is a tensor with a label for each axis.
type term struct {
	*ir.Value
	labels []label
}

func einsum(s *site) *ir.Value {
	config := strings.ReplaceAll(syntax.Get[string](s.op, "einsum_config"), " ", "")
	inputs, output, explicit := strings.Cut(config, "->")
	spellings := strings.Split(inputs, ",")
	if !explicit || len(spellings) != len(s.args) {
		s.op.Fail("%q must label %d operands and a result", config, len(s.args))
	}
	wanted := s.labels(output, s.declared(0).Rank())
	x := term{s.args[0], s.labels(spellings[0], s.args[0].Rank())}
	if len(s.args) == 2 {
		y := term{s.args[1], s.labels(spellings[1], s.args[1].Rank())}
		x = s.contract(s.keepOnly(x, slices.Concat(wanted, y.labels)), s.keepOnly(y, slices.Concat(wanted, x.labels)), wanted)
	}
	x = s.keepOnly(x, wanted)
	return s.Convert(s.Transpose(x.Value, x.axes(wanted)...), s.declared(0).DType)
}

func (s *site) labels(spelling string, rank int) []label {
	before, after, elided := strings.Cut(spelling, "...")
	labels, rest := []label(before), []label(after)
	for n := rank - len(labels) - len(rest); elided && n > 0; n-- {
		labels = append(labels, label(-n))
	}
	if labels = append(labels, rest...); len(labels) != rank {
		s.op.Fail("%q does not label %d axes", spelling, rank)
	}
	return labels
}

// axes finds each of labels in x.
func (x term) axes(labels []label) []int {
	axes := make([]int, len(labels))
	for i, l := range labels {
		axes[i] = slices.Index(x.labels, l)
	}
	return axes
}

// keepOnly takes the diagonal where a label repeats, and sums over the labels that are not kept.
func (s *site) keepOnly(x term, kept []label) term {
	var summed []int
	for axis, l := range x.labels {
		first := slices.Index(x.labels, l)
		if first < axis {
			if x.Shape[first] != x.Shape[axis] {
				s.op.Fail("a label names both a dimension of %d and one of %d", x.Shape[first], x.Shape[axis])
			}
			x.Value = s.Apply(ir.Select, s.compareIndices(ir.EQ, x.Shape, first, axis), x.Value, s.like(x.Value, 0))
		}
		if first < axis || !slices.Contains(kept, l) {
			summed = append(summed, axis)
		}
	}
	if summed == nil {
		return x
	}
	return term{s.Reduce(ir.Add, x.Value, summed...), ir.Pick(x.labels, ir.OtherAxes(x.Rank(), summed))}
}

// compareIndices compares each element's indices along two axes.
func (s *site) compareIndices(direction ir.Direction, shape []int, first, second int) *ir.Value {
	t := array.Of(array.Int32, shape...)
	return s.Compare(direction, s.Iota(t, first), s.Iota(t, second))
}

func (s *site) contract(x, y term, wanted []label) term {
	var batch, summed []label
	for _, l := range x.labels {
		switch {
		case !slices.Contains(y.labels, l):
		case slices.Contains(wanted, l):
			batch = append(batch, l)
		default:
			summed = append(summed, l)
		}
	}
	spec := ir.DotSpec{LeftBatch: x.axes(batch), RightBatch: y.axes(batch), LeftContract: x.axes(summed), RightContract: y.axes(summed)}
	left, right := spec.FreeAxes(x.Rank(), y.Rank())
	return term{s.product(ir.Dot, spec, x.Value, y.Value), slices.Concat(batch, ir.Pick(x.labels, left), ir.Pick(y.labels, right))}
}
