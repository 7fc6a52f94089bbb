package translate

import (
	"math/bits"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/mlir/syntax"
)

// primitive defines the rule of an op that the IR has as it is, given its attribute.
func primitive(kind ir.Kind, operands int, attr func(s *site) ir.Attr) {
	rules[syntax.OpName(kind)] = rule{operands: operands, emit: func(s *site) []*ir.Value { return s.Emit(kind, attr(s), s.args) }}
}

func init() {
	for _, name := range []string{"stablehlo.constant", "chlo.constant", "arith.constant"} {
		rules[name] = single(0, constant)
	}
	primitive(ir.Iota, 0, func(s *site) ir.Attr {
		return ir.IotaSpec{Type: array.Of(s.declared(0).DType, s.shape(0)...), Axis: s.op.Int("iota_dimension")}
	})
	rules["stablehlo.bitcast_convert"] = single(1, bitcast)
	primitive(ir.Broadcast, 1, func(s *site) ir.Attr {
		return ir.BroadcastSpec{Shape: s.shape(0), Axes: s.op.Ints("broadcast_dimensions")}
	})
	primitive(ir.Reshape, 1, func(s *site) ir.Attr { return ir.Shape(s.shape(0)) })
	primitive(ir.Transpose, 1, func(s *site) ir.Attr { return ir.Permutation(s.op.Ints("permutation")) })
	primitive(ir.Reverse, 1, func(s *site) ir.Attr { return ir.AxisList(s.op.Ints("dimensions")) })
	primitive(ir.Concat, variadic, func(s *site) ir.Attr { return ir.Axis(s.op.Int("dimension")) })
	primitive(ir.Extent, variadic, func(s *site) ir.Attr { return ir.Axis(s.op.Int("dimension")) })
	primitive(ir.Unpad, variadic, func(*site) ir.Attr { return nil })
	primitive(ir.Repad, variadic, func(s *site) ir.Attr { return ir.Shape(s.shape(0)) })
	primitive(ir.Slice, 1, func(s *site) ir.Attr {
		return ir.SliceSpec{Start: s.op.Ints("start_indices"), Limit: s.op.Ints("limit_indices"), Stride: s.op.Ints("strides")}
	})
	primitive(ir.Pad, 2, func(s *site) ir.Attr {
		return ir.PadSpec{Low: s.op.Ints("edge_padding_low"), High: s.op.Ints("edge_padding_high"), Interior: s.op.Ints("interior_padding")}
	})
	rules["stablehlo.broadcast"] = single(1, func(s *site) *ir.Value {
		x, sizes := s.args[0], s.op.Ints("broadcast_sizes")
		return s.Broadcast(x, slices.Concat(sizes, x.Shape), ir.Axes(len(sizes) + x.Rank())[len(sizes):])
	})
}

// constant keeps a splat small, whatever shape it declares.
func constant(s *site) *ir.Value {
	value := syntax.Get[*syntax.Dense](s.op, "value")
	if value.Data == nil {
		s.op.Fail("the value has the type %v", value.Type)
	}
	t := value.Type.Array()
	switch {
	case t.Len() == 0:
		return s.Constant(array.New(t))
	case value.Data.Len() == t.Len():
		return s.Constant(&array.Array{Type: t, Data: value.Data.Data})
	default:
		return s.Op(ir.Broadcast, ir.BroadcastSpec{Shape: t.Shape, Stored: true}, s.Constant(value.Data))
	}
}

// bitcast takes a Bool to be one bit, with the lowest bit of a number first.
func bitcast(s *site) *ir.Value {
	x, to := s.args[0], s.declared(0).DType
	if (x.DType == array.Bool) == (to == array.Bool) || x.DType.Is(array.Complex) || to.Is(array.Complex) {
		return s.Op(ir.Bitcast, ir.ElementType(to), x)
	}
	size := max(x.DType.Size(), to.Size())
	word := array.DTypes(array.Unsigned)[bits.TrailingZeros(uint(size))]
	if to == array.Bool {
		spread := s.Broadcast(s.Op(ir.Bitcast, ir.ElementType(word), x), slices.Concat(x.Shape, []int{8 * size}), ir.Axes(x.Rank()))
		shifted := s.Apply(ir.ShiftRightLogical, spread, s.Iota(spread.Type, x.Rank()))
		return s.Convert(s.Apply(ir.And, shifted, s.like(shifted, 1)), to)
	}
	last := x.Rank() - 1
	if last < 0 || x.Shape[last] != 8*size {
		s.op.Fail("the last axis of %v must fill one %v", x.Type, to)
	}
	ones := s.Convert(x, word)
	return s.Op(ir.Bitcast, ir.ElementType(to), s.Reduce(ir.Or, s.Apply(ir.ShiftLeft, ones, s.Iota(ones.Type, last)), last))
}
