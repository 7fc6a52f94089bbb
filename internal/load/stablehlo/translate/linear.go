package translate

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/compose"
	"github.com/weft/weft/internal/ir/mlir/syntax"
)

func init() {
	rules["stablehlo.einsum"] = single(2, einsum)
	rules["stablehlo.unary_einsum"] = single(1, einsum)
	rules["stablehlo.dot_general"] = single(variadic, func(s *site) *ir.Value {
		s.need(2)
		if len(s.args) > 2 {
			panic(s.op.Fault(fault.ErrUnsupported, "block scaling and structured sparsity are not supported"))
		}
		return s.product(ir.Dot, ir.DotSpec{
			LeftBatch: s.op.Ints("lhs_batching_dimensions"), RightBatch: s.op.Ints("rhs_batching_dimensions"),
			LeftContract: s.op.Ints("lhs_contracting_dimensions"), RightContract: s.op.Ints("rhs_contracting_dimensions"),
		}, s.args[0], s.args[1])
	})
	rules["stablehlo.dot"] = single(2, func(s *site) *ir.Value {
		return s.product(ir.Dot, ir.DotSpec{LeftContract: []int{s.args[0].Rank() - 1}, RightContract: []int{0}}, s.args[0], s.args[1])
	})
	rules["stablehlo.convolution"] = single(2, func(s *site) *ir.Value { return s.convolve(s.convSpec()) })
	primitive(ir.FFT, 1, func(s *site) ir.Attr {
		form := s.choice("fft_type", "FFT", "IFFT", "RFFT", "IRFFT")
		return ir.FFTSpec{Lengths: s.op.Ints("fft_length"), Inverse: form%2 == 1, Real: form >= 2}
	})
	primitive(ir.Cholesky, 1, func(s *site) ir.Attr { return ir.CholeskySpec{Lower: s.op.Flag("lower")} })
	primitive(ir.TriangularSolve, 2, func(s *site) ir.Attr {
		form := s.choice("transpose_a", "NO_TRANSPOSE", "TRANSPOSE", "ADJOINT")
		return ir.SolveSpec{
			Left: s.op.Flag("left_side"), Lower: s.op.Flag("lower"), UnitDiagonal: s.op.Flag("unit_diagonal"),
			Transpose: form > 0, Conjugate: form == 2,
		}
	})
	primitive(ir.Linalg, variadic, func(s *site) ir.Attr {
		return ir.LinalgSpec{
			Routine: ir.Routine(s.choice("routine", syntax.RoutineNames...)),
			Lower:   s.op.Flag("lower"), Vectors: s.op.Flag("vectors"), Full: s.op.Flag("full"),
		}
	})
}

// product emits a Dot or a Conv, whose operands and result may differ in element type.
func (s *site) product(kind ir.Kind, attr ir.Attr, x, y *ir.Value) *ir.Value {
	working := s.workingType(x, y)
	return s.Convert(s.Op(kind, attr, s.Convert(x, working), s.Convert(y, working)), s.declared(0).DType)
}

// workingType is the element type of the result, unless that would round a float operand.
func (s *site) workingType(operands ...*ir.Value) array.DType {
	working := s.declared(0).DType
	for _, x := range operands {
		if x.DType.Is(array.Inexact) && promotable(working, x.DType) && x.DType != working {
			working = widerThan(working, x.DType)
		}
	}
	return working
}

func einsum(s *site) *ir.Value {
	working := s.workingType(s.args...)
	operands := ir.Each(s.args, func(x *ir.Value) *ir.Value { return s.Convert(x, working) })
	return s.Convert(compose.On(s.Builder).Einsum(syntax.Get[string](s.op, "einsum_config"), operands), s.declared(0).DType)
}

// widerThan returns a type that holds both; the second is at least as wide as the first.
func widerThan(narrow, wide array.DType) array.DType {
	if narrow.Size() == wide.Size() {
		return array.Float32 // Neither half type holds the other.
	}
	return wide
}

func (s *site) convSpec() ir.ConvSpec {
	layout := func(operand, first, second string) []int {
		leading := []int{s.op.IntOr(operand+first+"_dimension", 0), s.op.IntOr(operand+second+"_dimension", 0)}
		return append(leading, s.op.Ints(operand+"spatial_dimensions")...)
	}
	spec := ir.ConvSpec{
		Input:         layout("input_", "batch", "feature"),
		Kernel:        layout("kernel_", "output_feature", "input_feature"),
		Output:        layout("output_", "batch", "feature"),
		FeatureGroups: s.op.IntOr("feature_group_count", 1),
		BatchGroups:   s.op.IntOr("batch_group_count", 1),
	}
	var size []int
	for _, axis := range spec.Kernel[2:] {
		size = append(size, s.args[1].Shape[s.axis(s.args[1], axis)])
	}
	spec.Window = s.window(size, "lhs_dilation", "rhs_dilation")
	return spec
}

func (s *site) convolve(spec ir.ConvSpec) *ir.Value {
	kernel, reversal := s.args[1], s.intsOr("window_reversal", len(spec.Size), 0)
	if len(reversal) != len(spec.Size) {
		s.op.Fail("window_reversal must have %d entries", len(spec.Size))
	}
	var axes []int
	for i, reversed := range reversal {
		if reversed != 0 {
			axes = append(axes, spec.Kernel[2+i])
		}
	}
	if len(axes) > 0 {
		kernel = s.Op(ir.Reverse, ir.AxisList(slices.Sorted(slices.Values(axes))), kernel)
	}
	return s.product(ir.Conv, spec, s.args[0], kernel)
}
