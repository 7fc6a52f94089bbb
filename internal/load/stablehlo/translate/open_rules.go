package translate

import (
	"bytes"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/mlir/syntax"
	"github.com/weft/weft/internal/ir/open"
)

// openRules lists the ops that follow open lengths, by the names of their rules. An op with nil has its usual rule for that.
// A fault in one of these is never seen, since the module is then translated again with fixed lengths.
var openRules = map[string]func(*site) []*ir.Value{}

func init() {
	for _, kind := range ir.Kinds() {
		if kind.Elementwise() {
			openRules[syntax.OpName(kind)], openRules["@mhlo."+kind.String()] = nil, nil
		}
	}
	for _, name := range slices.Concat(passingOn, []string{
		"func.call", "stablehlo.composite", "stablehlo.if", "stablehlo.case", "stablehlo.get_tuple_element", "sdy.sharding_group",
		"stablehlo.compare", "stablehlo.select", "stablehlo.clamp", "stablehlo.convert", "stablehlo.reduce_precision",
		"chlo.tan", "chlo.square", "chlo.conj", "chlo.mulhi", "chlo.is_inf", "chlo.is_pos_inf", "chlo.is_neg_inf", "chlo.constant_like",
		"stablehlo.transpose", "stablehlo.reverse", "stablehlo.concatenate", "stablehlo.pad", "stablehlo.broadcast",
		"stablehlo.dot_general", "stablehlo.dot", "stablehlo.convolution", "stablehlo.reduce", "stablehlo.reduce_window", "stablehlo.sort",
		"stablehlo.dynamic_update_slice", "stablehlo.scatter", "stablehlo.get_dimension_size", "@shape_assertion",
	}) {
		openRules[name] = nil
	}
	for name, emit := range map[string]func(*site) *ir.Value{
		"stablehlo.dynamic_reshape": func(s *site) *ir.Value { return s.lengths.Reshape(s.args[0], s.trueShape(s.args[1])) },
		"stablehlo.dynamic_iota": func(s *site) *ir.Value {
			return s.lengths.Iota(s.declared(0).DType, s.trueShape(s.args[0]), s.op.Int("iota_dimension"))
		},
		"stablehlo.bitcast_convert": func(s *site) *ir.Value {
			if s.args[0].DType == array.Bool || s.declared(0).DType == array.Bool {
				s.lengths.PinShapes(needsFixed, s.args...)
			}
			return bitcast(s)
		},
		"stablehlo.dynamic_slice": func(s *site) *ir.Value {
			s.need(1)
			return s.Op(ir.DynamicSlice, ir.Shape(s.windowOn(s.args[0], open.Consts(s.op.Ints("slice_sizes")...))), s.args...)
		},
		"stablehlo.gather":                   func(s *site) *ir.Value { return s.openGather(open.Consts(s.op.Ints("slice_sizes")...)) },
		"stablehlo.dynamic_gather":           func(s *site) *ir.Value { return s.openGather(s.trueShape(s.args[2])) },
		"stablehlo.dynamic_broadcast_in_dim": openBroadcast,
		"stablehlo.dynamic_pad":              openPad,
		"stablehlo.dynamic_conv":             openConv,
		"stablehlo.slice":                    openStaticSlice,
		"stablehlo.real_dynamic_slice":       openSlice,
	} {
		openRules[name] = single(variadic, emit).emit
	}
	openRules["stablehlo.while"] = openWhile
	openRules["@stablehlo.dynamic_reduce_window"] = openReduceWindow
	openRules["@stablehlo.dynamic_top_k"] = func(s *site) []*ir.Value {
		s.require(s.args[1].Len() == 1)
		return s.openTopK(s.trueShape(s.args[1])[0])
	}
	openRules["chlo.top_k"] = func(s *site) []*ir.Value {
		s.require(syntax.GetOr(s.settings(), "largest", true))
		return s.openTopK(open.Const(s.settings().Int("k")))
	}
	openRules["@mhlo.topk"] = openRules["chlo.top_k"]
}

func openBroadcast(s *site) *ir.Value {
	x, shape, axes := s.args[0], s.trueShape(s.args[1]), s.op.Ints("broadcast_dimensions")
	s.require(len(axes) == x.Rank() && !slices.ContainsFunc(axes, func(axis int) bool { return axis < 0 || axis >= len(shape) }))
	return s.lengths.Broadcast(x, shape, axes)
}

func openPad(s *site) *ir.Value {
	x, fill := s.args[0], s.args[1]
	low, high, interior := s.sizes(s.args[2]), s.sizes(s.args[3]), s.known(s.args[4])
	if open.AllConst(low) && open.AllConst(high) {
		return s.Op(ir.Pad, ir.PadSpec{Low: open.Bounds(low), High: open.Bounds(high), Interior: interior}, x, fill)
	}
	s.require(len(low) == x.Rank() && len(high) == x.Rank())
	x = s.Op(ir.Pad, ir.PadSpec{Low: make([]int, x.Rank()), High: make([]int, x.Rank()), Interior: interior}, x, fill)
	for axis := range x.Rank() {
		if !low[axis].Is(0) || !high[axis].Is(0) {
			x = s.lengths.Pad(x, axis, low[axis], high[axis], fill)
		}
	}
	return x
}

// slice takes the elements of an axis from start up to limit, which must be within it.
func (s *site) slice(x *ir.Value, axis int, start, limit open.Size, stride int) *ir.Value {
	s.require(stride > 0 && stride <= maxStride)
	for _, pair := range [][2]open.Size{{{}, start}, {start, limit}, {limit, s.lengths.Dim(x, axis)}} {
		s.lengths.AtMost(pair[0], pair[1], "the slice is out of range: %v is above %v")
	}
	return s.lengths.Slice(x, axis, start, s.lengths.CeilDiv(limit.Minus(start), stride), stride)
}

// maxStride keeps the arithmetic of a slice from overflowing.
const maxStride = 1 << 30

// clampedSlice takes count elements of an axis, from a start that is moved so that they fit.
func (s *site) clampedSlice(x *ir.Value, axis int, start, count open.Size) *ir.Value {
	length := s.lengths.Dim(x, axis)
	if count.Same(length) {
		return x
	}
	s.lengths.AtMost(open.Size{}, count, "a window must have at least %v elements, not %v")
	s.lengths.AtMost(count, length, "a window of %v does not fit in a length of %v")
	return s.lengths.Slice(x, axis, s.lengths.Clamp(start, open.Size{}, length.Minus(count)), count, 1)
}

func openStaticSlice(s *site) *ir.Value {
	x, start, limit, stride := s.args[0], s.op.Ints("start_indices"), s.op.Ints("limit_indices"), s.op.Ints("strides")
	if !s.lengths.IsOpen(x) {
		return s.Op(ir.Slice, ir.SliceSpec{Start: start, Limit: limit, Stride: stride}, x)
	}
	s.require(len(start) == x.Rank() && len(limit) == x.Rank() && len(stride) == x.Rank())
	for axis := range start {
		x = s.slice(x, axis, open.Const(start[axis]), open.Const(limit[axis]), stride[axis])
	}
	return x
}

func openSlice(s *site) *ir.Value {
	x, stride := s.args[0], s.known(s.args[3])
	if !s.lengths.HasSizes(s.args[1]) || !s.lengths.HasSizes(s.args[2]) {
		s.lengths.PinShapes(needsFixed, x)
		return dynamicSlice(s)
	}
	start, limit := s.lengths.Sizes(s.args[1]), s.lengths.Sizes(s.args[2])
	s.require(len(start) == x.Rank() && len(limit) == x.Rank() && len(stride) == x.Rank())
	varies := slices.ContainsFunc(start, open.Size.IsComputed)
	for axis := range start {
		count := limit[axis].Minus(start[axis])
		s.require(!count.IsComputed() && (!varies || stride[axis] == 1))
		if varies {
			x = s.clampedSlice(x, axis, start[axis], count)
		} else {
			x = s.slice(x, axis, start[axis], limit[axis], stride[axis])
		}
	}
	return x
}

// windowOn gives the Tracker a window, each of whose sizes is a constant or the whole of its axis.
func (s *site) windowOn(x *ir.Value, sizes []open.Size) []int {
	s.require(len(sizes) == x.Rank())
	for axis, length := range s.lengths.Dims(x) {
		if size := sizes[axis]; !size.Same(length) {
			s.lengths.Pin("the size of its window depends on the length", size)
			s.lengths.AtMost(size, length, "a window of %v does not fit in a length of %v")
			if size.Is(x.Shape[axis]) { // It would pass for the whole axis.
				s.lengths.Pin("its window is as long as the bound", length)
			}
		}
	}
	return open.Bounds(sizes)
}

// openGather cuts the operand down to any window that is open, if there is only one place for that. JAX slices so.
func (s *site) openGather(sizes []open.Size) *ir.Value {
	x, indices, ix := s.args[0], s.args[1], s.indexing(syntax.GatherNames)
	s.require(len(sizes) == x.Rank())
	for axis, size := range sizes {
		switch component := slices.Index(ix.IndexedAxes, axis); {
		case size.IsConst():
		case component < 0:
			x = s.clampedSlice(x, axis, open.Size{}, size)
		case indices.Len() == len(ix.IndexedAxes) && s.lengths.HasSizes(indices):
			x = s.clampedSlice(x, axis, s.lengths.Sizes(indices)[component], size)
		}
	}
	return s.Op(ir.Gather, ir.GatherSpec{Indexing: ix, Sizes: s.windowOn(x, sizes)}, x, indices)
}

func (s *site) openTopK(k open.Size) []*ir.Value {
	x, last := s.args[0], s.args[0].Rank()-1
	s.require(last >= 0)
	s.lengths.AtMost(k, s.lengths.Dim(x, last), "k is %v, but the axis has %v elements")
	return ir.Each(s.Emit(ir.TopK, ir.TopKSpec{K: min(k.Bound(), x.Shape[last])}, s.args[:1]), func(y *ir.Value) *ir.Value {
		return s.lengths.Slice(y, last, open.Size{}, k, 1)
	})
}

// openWhile lets its regions read the state that no trip changes from outside, where its elements may be known.
func openWhile(s *site) []*ir.Value {
	unchanged := s.unchangedState()
	outside := func(state []*ir.Value) []*ir.Value {
		state = slices.Clone(state)
		for _, i := range unchanged {
			if s.lengths.HasSizes(s.args[i]) {
				state[i] = s.args[i]
			} else {
				s.invariant[state[i]] = s.args[i]
			}
		}
		return state
	}
	regions := ir.Each(s.op.Regions, func(r *syntax.Region) *ir.Region {
		return s.Region(ir.Types(s.args), func(state []*ir.Value) []*ir.Value {
			s.lengths.Carry(state, s.args)
			return s.inline(s.op, r, outside(state))
		})
	})
	return outside(s.Emit(ir.While, nil, s.args, regions...))
}

// padding gives the padding of a window. One that is less than the window's reach has few values, each with a program of its own.
func (s *site) padding(v *ir.Value, w ir.Window) (low, high []int) {
	pairs := s.sizes(v)
	s.require(len(pairs) == 2*len(w.Size) && len(w.Dilation) == len(w.Size))
	decided := make([]int, len(pairs))
	for i, size := range pairs {
		const reason = "its padding depends on the length"
		reach := w.Size[i/2] * w.Dilation[i/2]
		negative, _ := s.lengths.Less(size, open.Size{})
		if small, _ := s.lengths.Less(size, open.Const(reach)); negative || !small {
			s.lengths.Pin(reason, size)
		}
		decided[i] = s.lengths.Decide(reason, size)
	}
	return s.splitPadding(decided)
}

func openConv(s *site) *ir.Value {
	spec := s.convSpec()
	spec.Low, spec.High = s.padding(s.args[2], spec.Window)
	return s.convolve(spec)
}

func openReduceWindow(s *site) []*ir.Value {
	s.need(windowOperands + 2)
	n := len(s.args) - windowOperands
	given, combiner := s.args[n:], s.calleeRegion()
	w := ir.Window{Stride: s.known(given[1]), BaseDilation: s.known(given[2]), Dilation: s.known(given[3])}
	s.args = s.args[:n]
	if spec, ok := s.running(w, s.sizes(given[0]), s.sizes(given[4]), combiner); ok {
		return s.Emit(ir.Cumulative, spec, s.args[:1])
	}
	w.Size = s.known(given[0])
	w.Low, w.High = s.padding(given[4], w)
	return s.reduction(ir.ReduceWindow, w, combiner)
}

// running recognises a window that gives running results: it spans one open axis, which is padded at one end by its length less 1.
func (s *site) running(w ir.Window, size, pairs []open.Size, combiner *ir.Region) (spec ir.CumulativeSpec, ok bool) {
	x, ones := s.args[0], ir.Repeat(1, s.args[0].Rank())
	spec.Monoid, ok = combiner.Monoid()
	spec.Axis = slices.IndexFunc(size, func(length open.Size) bool { return !length.IsConst() })
	if !ok || spec.Axis < 0 || len(s.args) != 2 || len(size) != x.Rank() || combiner.Params[0].DType != x.DType ||
		!slices.Contains([]ir.Kind{ir.Add, ir.Mul, ir.Max, ir.Min}, spec.Monoid) || !s.isNeutral(s.args[1], spec.Monoid) ||
		!slices.Equal(w.Stride, ones) || !slices.Equal(w.BaseDilation, ones) || !slices.Equal(w.Dilation, ones) {
		return spec, false
	}
	length := s.lengths.Dim(x, spec.Axis)
	padded := func(end int) bool {
		return slices.EqualFunc(pairs, ir.With(make([]open.Size, 2*x.Rank()), 2*spec.Axis+end, length.Add(-1)), open.Size.Same)
	}
	spec.Reverse = padded(1)
	return spec, slices.EqualFunc(size, ir.With(open.Consts(ones...), spec.Axis, length), open.Size.Same) && (spec.Reverse || padded(0))
}

// isNeutral reports whether v is a monoid's identity. Either zero serves for a sum.
func (s *site) isNeutral(v *ir.Value, monoid ir.Kind) bool {
	a := s.fold(v)
	return a != nil && v.Rank() == 0 &&
		(bytes.Equal(a.Data, ir.Identity(monoid, v.DType).Data) || monoid == ir.Add && bytes.Equal(a.Data, make([]byte, len(a.Data))))
}

// requireRepeatable pins the inputs of a reduction whose initial values must be applied only once, as the Tracker may fill padding with them.
func (s *site) requireRepeatable(kind ir.Kind, combiner *ir.Region) {
	n := len(s.args) / 2
	inputs, initial := s.args[:n], s.args[n:]
	if _, isMonoid := combiner.Monoid(); !s.lengths.AnyOpen(inputs...) || isMonoid && kind == ir.Reduce {
		return
	}
	twice := slices.Concat(initial, initial)
	s.require(len(combiner.Results) == len(initial) && slices.EqualFunc(ir.Types(twice), ir.Types(combiner.Params), array.Type.Equal))
	captures := (&ir.Op{Regions: []*ir.Region{combiner}}).Captures()
	w := ir.NewRewriter(s.Builder, &ir.Func{NumValues: s.NumValues()}, nil)
	w.Bind(captures, captures)
	for i, y := range w.Inline(combiner, twice) {
		if once, again := s.fold(initial[i]), s.fold(y); once == nil || again == nil || !bytes.Equal(once.Data, again.Data) {
			s.lengths.PinShapes("its initial value is not neutral", inputs...)
		}
	}
}
