package simplify

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

func init() {
	rules[ir.DynamicSlice] = func(s *simplifier, _ ir.Kind, attr ir.Attr, args []*ir.Value) *ir.Value {
		return s.dynamicSlice(args[0], attr.(ir.Shape), args[1:])
	}
	rules[ir.DynamicUpdateSlice] = simplifyUpdate
	rules[ir.Gather] = simplifyGather
}

// constantStart returns where a window starts once clamped, if that is known. Room is the greatest start that fits.
func (s *simplifier) constantStart(start *ir.Value, room int) (int, bool) {
	bounds := s.bounds(start)
	low, high := min(max(bounds.low, 0), int64(room)), min(max(bounds.high, 0), int64(room))
	return int(low), low == high
}

func (s *simplifier) dynamicSlice(x *ir.Value, sizes []int, starts []*ir.Value) *ir.Value {
	if x.Is(ir.DynamicUpdateSlice) && slices.Equal(x.Op.Args[1].Shape, sizes) && slices.Equal(x.Op.Args[2:], starts) {
		return x.Op.Args[1]
	}
	fixed, static := make([]int, len(sizes)), true
	for axis, size := range sizes {
		if variesAlong(x, axis) {
			start, known := s.constantStart(starts[axis], x.Shape[axis]-size)
			fixed[axis], static = start, static && known
		}
	}
	if static {
		return s.slice(x, denseBox(fixed, sizes))
	}
	if x.Is(ir.Iota) && x.DType.Is(array.Integer) && s.iotaFits(x) {
		axis := x.Op.Attr.(ir.IotaSpec).Axis
		if s.bounds(starts[axis]).within(0, int64(x.Shape[axis]-sizes[axis])) {
			offset := s.splat(s.op(ir.Convert, ir.ElementType(x.DType), starts[axis]), sizes)
			return s.op(ir.Add, nil, offset, s.op(ir.Iota, ir.IotaSpec{Type: offset.Type, Axis: axis}))
		}
	}
	return s.keep(ir.DynamicSlice, ir.Shape(sizes), slices.Concat([]*ir.Value{x}, starts)...)
}

func simplifyUpdate(s *simplifier, _ ir.Kind, _ ir.Attr, args []*ir.Value) *ir.Value {
	x, update, starts := args[0], args[1], args[2:]
	switch {
	case isEmpty(update), update.Is(ir.DynamicSlice) && update.Op.Args[0] == x && slices.Equal(update.Op.Args[1:], starts):
		return x
	case update.Equal(x.Type):
		return update
	case x.Is(ir.DynamicUpdateSlice) && !s.of(x).shared && x.Op.Args[1].Equal(update.Type) && slices.Equal(x.Op.Args[2:], starts):
		return s.op(ir.DynamicUpdateSlice, nil, ir.With(args, 0, x.Op.Args[0])...)
	}
	return nil
}

// onlyWindow returns the start on each axis of the operand, if the indices list one window, and otherwise nil.
func (s *simplifier) onlyWindow(ix ir.Indexing, indices *ir.Value, rank int) []*ir.Value {
	if !allAre(ir.Pick(indices.Shape, ix.ListAxes(indices.Rank())), 1) {
		return nil
	}
	starts := ir.Repeat(s.zeros(array.Of(indices.DType)), rank)
	for component, axis := range ix.IndexedAxes {
		at := make([]int, indices.Rank())
		if component > 0 {
			at[ix.VectorAxis] = component
		}
		starts[axis] = s.reshape(s.slice(indices, denseBox(at, ir.Repeat(1, len(at)))), nil)
	}
	return starts
}

func simplifyGather(s *simplifier, _ ir.Kind, attr ir.Attr, args []*ir.Value) *ir.Value {
	x, indices, spec := args[0], args[1], attr.(ir.GatherSpec)
	if sum := s.distributedGather(spec, x, indices); sum != nil {
		return sum
	}
	starts := s.onlyWindow(spec.Indexing, indices, x.Rank())
	if starts == nil {
		return nil
	}
	shape := ir.Repeat(1, len(spec.ListAxes(indices.Rank()))+len(spec.WindowAxes))
	for i, axis := range spec.SpannedAxes(x.Rank()) {
		shape[spec.WindowAxes[i]] = spec.Sizes[axis]
	}
	return s.reshape(s.dynamicSlice(x, spec.Sizes, starts), shape)
}

// scatter returns nil unless it can do without the Scatter.
func (s *simplifier) scatter(spec ir.ScatterSpec, args []*ir.Value, combiner *ir.Region) []*ir.Value {
	n := len(args) / 2
	x, update := args[0], args[n+1]
	if isEmpty(update) {
		return args[:n]
	}
	monoid, isMonoid := combiner.Monoid()
	if n > 1 || !isMonoid && !combiner.Overwrites() {
		return nil
	}
	if monoid == ir.Add && (s.current().inMap || s.keepsDerivatives) && x.Len() > ir.LargeInLane {
		return nil // As a Scatter, it may turn out that all lanes of a map can add to one array.
	}
	starts := s.onlyWindow(spec.Indexing, args[1], x.Rank())
	if starts == nil {
		return nil
	}
	sizes := ir.Repeat(1, x.Rank())
	for i, axis := range spec.SpannedAxes(x.Rank()) {
		sizes[axis] = update.Shape[spec.WindowAxes[i]]
	}
	// Scatter drops a window that is out of range, where DynamicUpdateSlice would move it.
	fits := s.windowFits(x.Shape, sizes, starts)
	switch {
	case isSplatOf(fits, 0):
		return args[:1]
	case s.undefined && !isSplatOf(fits, 1):
		return nil // A dropped update may be undefined, which a Select would pass on.
	}
	old := s.dynamicSlice(x, sizes, starts)
	update = s.reshape(update, sizes)
	if isMonoid {
		update = s.op(monoid, nil, old, update)
	}
	update = s.op(ir.Select, nil, s.splat(fits, sizes), update, old)
	return []*ir.Value{s.op(ir.DynamicUpdateSlice, nil, slices.Concat([]*ir.Value{x, update}, starts)...)}
}

// windowFits emits whether a window lies inside an array of this shape.
func (s *simplifier) windowFits(shape, sizes []int, starts []*ir.Value) *ir.Value {
	fits := s.integers(array.Of(array.Bool), 1)
	require := func(start *ir.Value, direction ir.Direction, limit int64) {
		fits = s.op(ir.And, nil, fits, s.op(ir.Compare, ir.Comparison{Direction: direction}, start, s.integers(start.Type, limit)))
	}
	for axis, start := range starts {
		if start.DType.Is(array.Signed) {
			require(start, ir.GE, 0)
		}
		if room := int64(shape[axis] - sizes[axis]); s.bounds(start).high > room {
			require(start, ir.LE, room)
		}
	}
	return fits
}

// addToScatter turns x + (a sum scattered into zeros) into a sum scattered into x.
func (s *simplifier) addToScatter(x, scattered *ir.Value) *ir.Value {
	op, facts := scattered.Op, s.of(scattered)
	// In 16 bits, small updates that would have added up vanish beside x.
	if x.DType.IsHalf() || facts.shared || facts.scope != s.current() || !sums(op) || !isSplatOf(op.Args[0], 0) {
		return nil
	}
	target := s.op(ir.Add, nil, x, op.Args[0]) // This turns −0 into +0, and goes where there is none.
	s.open(scalarScope)
	params := s.params(op.Regions[0])
	combiner := s.close([]*ir.Value{s.op(ir.Add, nil, params...)})
	return s.emit(ir.Scatter, op.Attr, ir.With(op.Args, 0, target), combiner)[0]
}
