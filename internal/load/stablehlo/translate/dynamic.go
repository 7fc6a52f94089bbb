package translate

import (
	"slices"
	"strconv"
	"strings"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/mlir/syntax"
)

// The ops here take as operands what their static forms have as attributes.
func init() {
	for name, r := range map[string]rule{
		"stablehlo.get_dimension_size": single(1, dimensionSize),
		"stablehlo.set_dimension_size": single(2, func(s *site) *ir.Value {
			return s.SliceAxis(s.args[0], s.axis(s.args[0], s.op.Int("dimension")), 0, s.knownScalar(s.args[1]))
		}),
		"stablehlo.dynamic_reshape": single(2, func(s *site) *ir.Value { return s.Reshape(s.args[0], s.known(s.args[1])...) }),
		"stablehlo.dynamic_broadcast_in_dim": single(2, func(s *site) *ir.Value {
			return s.Broadcast(s.args[0], s.known(s.args[1]), s.op.Ints("broadcast_dimensions"))
		}),
		"stablehlo.dynamic_iota": single(1, func(s *site) *ir.Value {
			return s.Iota(array.Of(s.declared(0).DType, s.known(s.args[0])...), s.op.Int("iota_dimension"))
		}),
		"stablehlo.dynamic_pad": single(5, func(s *site) *ir.Value {
			return s.Op(ir.Pad, ir.PadSpec{Low: s.known(s.args[2]), High: s.known(s.args[3]), Interior: s.known(s.args[4])}, s.args[:2]...)
		}),
		"stablehlo.dynamic_gather": single(3, func(s *site) *ir.Value {
			return s.Op(ir.Gather, ir.GatherSpec{Indexing: s.indexing(syntax.GatherNames), Sizes: s.known(s.args[2])}, s.args[:2]...)
		}),
		"stablehlo.dynamic_conv": single(3, func(s *site) *ir.Value {
			spec := s.convSpec()
			spec.Low, spec.High = s.splitPadding(s.known(s.args[2]))
			return s.convolve(spec)
		}),
		"stablehlo.real_dynamic_slice": single(4, dynamicSlice),
		"@shape_assertion":             {operands: variadic, emit: assertShape},
		"@stablehlo.dynamic_top_k": {operands: 2, emit: func(s *site) []*ir.Value {
			return s.Emit(ir.TopK, ir.TopKSpec{K: s.knownScalar(s.args[1])}, s.args[:1])
		}},
		// The results' shapes tell k, its last operand, which halving the count leaves out.
		"@stablehlo.dynamic_approx_top_k":  {operands: variadic, emit: sortAndCut, callee: "called_computations"},
		"@stablehlo.dynamic_reduce_window": {operands: variadic, emit: dynamicReduceWindow, callee: "called_computations"},
	} {
		rules[name] = dynamic(r)
	}
}

// takeShapeOperands removes the operands in which a custom call gives the shapes of its results.
// It does not read them if they are unneeded, as that would pin open lengths.
func (s *site) takeShapeOperands(unneeded bool) {
	positions := s.op.Ints("indices_of_shape_operands")
	for _, i := range positions {
		if i < 0 || i >= len(s.args) {
			s.op.Fail("there is no operand %d to give a shape", i)
		}
		if !unneeded {
			s.shapes = append(s.shapes, s.known(s.args[i]))
		}
	}
	s.args = ir.Pick(s.args, ir.OtherAxes(len(s.args), positions))
}

func dimensionSize(s *site) *ir.Value {
	axis := s.axis(s.args[0], s.op.Int("dimension"))
	if size := s.args[0].Shape[axis]; int(int32(size)) != size {
		panic(s.op.Fault(fault.ErrLimit, "the dimension %d does not fit in an int32", size))
	}
	return s.lengths.Scalar(array.Int32, s.lengths.Dim(s.args[0], axis))
}

// dynamicSlice handles known bounds, and also a known size at a start that varies.
func dynamicSlice(s *site) *ir.Value {
	x, start, limit, stride := s.args[0], s.args[1], s.args[2], s.known(s.args[3])
	if s.fold(start) != nil || !limit.Is(ir.Add) || !slices.Contains(limit.Op.Args, start) || array.Count(stride) != 1 {
		return s.Op(ir.Slice, ir.SliceSpec{Start: s.known(start), Limit: s.known(limit), Stride: stride}, x)
	}
	sizes, args := s.known(limit.Op.Args[1-slices.Index(limit.Op.Args, start)]), []*ir.Value{x}
	for axis := range sizes {
		args = append(args, s.Reshape(s.SliceAxis(start, s.axis(start, 0), axis, axis+1)))
	}
	return s.Op(ir.DynamicSlice, ir.Shape(sizes), args...)
}

// windowOperands is how many of its last operands give a dynamic_reduce_window its window.
const windowOperands = 5

func dynamicReduceWindow(s *site) []*ir.Value {
	s.need(windowOperands)
	n := len(s.args) - windowOperands
	given := s.args[n:]
	w := ir.Window{Size: s.known(given[0]), Stride: s.known(given[1]), BaseDilation: s.known(given[2]), Dilation: s.known(given[3])}
	w.Low, w.High = s.splitPadding(s.known(given[4]))
	s.args = s.args[:n]
	return s.reduction(ir.ReduceWindow, w, s.calleeRegion())
}

// assertShape checks one of JAX's assumptions about symbolic dimensions.
func assertShape(s *site) []*ir.Value {
	s.need(1)
	if s.knownScalar(s.args[0]) != 0 {
		return nil
	}
	var fields []string
	for i, v := range s.args[1:] {
		fields = append(fields, "{"+strconv.Itoa(i)+"}", strconv.Itoa(s.knownScalar(v)))
	}
	message := strings.NewReplacer(fields...).Replace(syntax.GetOr(s.op, "error_message", "a shape assertion failed"))
	panic(&fault.Error{Kind: fault.ErrInvalid, Pos: s.op.Pos, Op: "shape_assertion", Message: message})
}
