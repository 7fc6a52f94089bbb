package translate

import (
	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/mlir/syntax"
)

func init() {
	rules["stablehlo.reduce"] = rule{operands: variadic, regions: 1, emit: func(s *site) []*ir.Value {
		return s.reduction(ir.Reduce, ir.AxisList(s.op.Ints("dimensions")), s.scalarRegion(0))
	}}
	rules["stablehlo.reduce_window"] = rule{operands: variadic, regions: 1, emit: func(s *site) []*ir.Value {
		return s.reduction(ir.ReduceWindow, s.window(s.op.Ints("window_dimensions"), "base_dilations", "window_dilations"), s.scalarRegion(0))
	}}
	rules["stablehlo.select_and_scatter"] = rule{operands: 3, regions: 2, emit: selectAndScatter}
	rules["stablehlo.sort"] = rule{operands: variadic, regions: 1, emit: sort}
	rules["chlo.top_k"] = rule{operands: 1, emit: topK, unwraps: true}
	rules["@mhlo.topk"] = rule{operands: 1, emit: topK}
	rules["@ApproxTopK"] = rule{operands: variadic, emit: sortAndCut, callee: "called_computations"}
	primitive(ir.Cumulative, 1, func(s *site) ir.Attr {
		monoid := []ir.Kind{ir.Add, ir.Mul, ir.Max, ir.Min}[s.choice("monoid", "add", "multiply", "maximum", "minimum")]
		return ir.CumulativeSpec{Monoid: monoid, Axis: s.op.Int("dimension"), Reverse: s.op.Flag("reverse")}
	})
}

// promote widens values to the types in which a combiner computes. Any other
// mismatch is left for the builder to report.
func (s *site) promote(values []*ir.Value, combiner *ir.Region) {
	for i, v := range values[:min(len(values), len(combiner.Params))] {
		if to := combiner.Params[i].DType; promotable(v.DType, to) {
			values[i] = s.Convert(v, to)
		}
	}
}

func promotable(from, to array.DType) bool {
	for _, class := range []array.Class{array.Integer, array.Float, array.Complex} {
		if from.Is(class) && to.Is(class) {
			return from.Size() <= to.Size()
		}
	}
	return false
}

func (s *site) reduction(kind ir.Kind, attr ir.Attr, combiner *ir.Region) []*ir.Value {
	n := len(s.args) / 2
	s.promote(s.args[:n], combiner)
	s.promote(s.args[n:], combiner)
	s.requireRepeatable(kind, combiner)
	return s.Emit(kind, attr, s.args, combiner)
}

// window reads the attributes of a sliding window, whose dilations go by two sets of names.
func (s *site) window(size []int, baseDilation, dilation string) ir.Window {
	n := len(size)
	w := ir.Window{
		Size:         size,
		Stride:       s.intsOr("window_strides", n, 1),
		BaseDilation: s.intsOr(baseDilation, n, 1),
		Dilation:     s.intsOr(dilation, n, 1),
	}
	w.Low, w.High = s.splitPadding(s.intsOr("padding", 2*n, 0))
	return w
}

func (s *site) splitPadding(pairs []int) (low, high []int) {
	if len(pairs)%2 != 0 {
		s.op.Fail("the padding %v must consist of pairs", pairs)
	}
	for i := 0; i < len(pairs); i += 2 {
		low, high = append(low, pairs[i]), append(high, pairs[i+1])
	}
	return low, high
}

func selectAndScatter(s *site) []*ir.Value {
	narrow, combiner := s.args[0].DType, s.scalarRegion(1)
	for i := range s.args {
		s.promote(s.args[i:i+1], combiner)
	}
	selector := s.Region(ir.Repeat(array.Of(s.args[0].DType), 2), func(p []*ir.Value) []*ir.Value {
		return s.inline(s.op, s.op.Regions[0], []*ir.Value{s.Convert(p[0], narrow), s.Convert(p[1], narrow)})
	})
	window := s.window(s.intsOr("window_dimensions", s.args[0].Rank(), 1), "base_dilations", "window_dilations")
	return s.Emit(ir.SelectAndScatter, window, s.args, selector, combiner)
}

func sort(s *site) []*ir.Value {
	s.need(1)
	axis := s.op.IntOr("dimension", -1)
	if axis < 0 {
		axis += s.args[0].Rank()
	}
	return s.Emit(ir.Sort, ir.Axis(axis), s.args, s.scalarRegion(0))
}

func topK(s *site) []*ir.Value {
	if !syntax.GetOr(s.settings(), "largest", true) {
		panic(s.op.Fault(fault.ErrUnsupported, "only the largest elements can be taken"))
	}
	return s.Emit(ir.TopK, ir.TopKSpec{K: s.settings().Int("k")}, s.args)
}

// sortAndCut answers an approximate top-k exactly. The operands end with initial values, which it has no use for.
func sortAndCut(s *site) []*ir.Value {
	s.need(2)
	axis := s.settings().Int("reduction_dim")
	var best []*ir.Value
	for i, sorted := range s.Emit(ir.Sort, ir.Axis(axis), s.args[:len(s.args)/2], s.calleeRegion()) {
		best = append(best, s.Slice(sorted, make([]int, sorted.Rank()), s.shape(i)))
	}
	return best
}

// calleeRegion makes a region of the function of scalars that a custom call names.
func (s *site) calleeRegion() *ir.Region {
	callee := s.module.callee(s.op)
	return s.Region(s.scalarParams(callee.Regions[0]), func(p []*ir.Value) []*ir.Value { return s.inlineFunction(s.op, callee, p) })
}
