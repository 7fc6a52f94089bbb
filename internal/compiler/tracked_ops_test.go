package compiler

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/compose"
	"github.com/weft/weft/internal/ir/open"
)

// trackedGenerator draws ops on small whole numbers. No draw depends on a dimension, so one seed gives
// the same program with a Tracker and without one. Without one it uses plain IR and Go's arithmetic, and is the oracle.
type trackedGenerator struct {
	compose.Builder
	*rand.Rand
	seed    uint64
	t       *open.Tracker
	pool    values
	offsets *ir.Value // a vector of integers that are data
	known   []int     // its elements, which only the oracle reads
	counts  bool      // lengths may come from data
	nested  bool      // within a region, whose results must have lengths from outside it
	history []string
}

const mostTrackedElements = 40000

func (g *trackedGenerator) isOracle() bool { return g.Interceptor == nil }

func (g *trackedGenerator) between(low, high int) int { return low + g.IntN(high-low+1) }

func (g *trackedGenerator) pick() *ir.Value {
	return g.pool[len(g.pool)-1-min(g.IntN(len(g.pool)), g.IntN(len(g.pool)))]
}

func (g *trackedGenerator) small(x *ir.Value) *ir.Value { return g.Do(ir.Rem, x, 5) }

// offset is an integer from data.
func (g *trackedGenerator) offset() open.Size {
	i := g.IntN(g.offsets.Len())
	if g.isOracle() {
		return open.Const(g.known[i])
	}
	return g.t.Sizes(g.offsets)[i]
}

// position is an integer of any kind and sign, near a length or near 0.
func (g *trackedGenerator) position(length open.Size) open.Size {
	switch g.IntN(7) {
	case 0:
		return length.Add(g.between(-3, 1))
	case 1:
		return g.t.Div(length, open.Const(g.between(2, 3)))
	case 2:
		return g.t.Dim(g.pool[g.IntN(trackedInputs)], 0).Add(-g.IntN(4))
	case 3:
		if g.counts {
			return g.offset()
		}
	}
	return open.Const([]int{0, 0, 1, 2, -1, -2, 5, 16, -16, 1 << 30}[g.IntN(10)])
}

// padded is Tracker.Pad.
func (g *trackedGenerator) padded(x *ir.Value, axis int, low, high open.Size, fill float64) *ir.Value {
	if g.isOracle() {
		return g.PadAxis(x, axis, low.Bound(), high.Bound(), g.Scalar(x.DType, fill))
	}
	return g.t.Pad(x, axis, low, high, g.Scalar(x.DType, fill))
}

// ranked adds axes to x or sums some away.
func (g *trackedGenerator) ranked(x *ir.Value, rank int) *ir.Value {
	if x.Rank() > rank {
		return g.small(g.Reduce(ir.Add, x, ir.Axes(x.Rank())[rank:]...))
	}
	return g.t.Reshape(x, slices.Concat(g.t.Dims(x), ir.Repeat(open.Const(1), rank-x.Rank())))
}

// shaped gives some value a shape, by cropping and padding it. A length of -1 takes any.
func (g *trackedGenerator) shaped(shape []open.Size) *ir.Value {
	x := g.ranked(g.pick(), len(shape))
	for axis, length := range shape {
		if !length.Is(-1) {
			x = g.padded(x, axis, open.Size{}, length.Minus(g.t.Dim(x, axis)), 1)
		}
	}
	return x
}

var anyLength = open.Const(-1)

// longer makes sure that an axis has at least so many elements.
func (g *trackedGenerator) longer(x *ir.Value, axis, n int) *ir.Value {
	return g.padded(x, axis, open.Const(n), open.Size{}, 2)
}

// indices gives integers that are mostly within a length, and at times outside it.
func (g *trackedGenerator) indices(x *ir.Value) *ir.Value {
	return g.Add(g.Mul(g.Convert(x, array.Int32), float64(g.between(1, 4))), 2)
}

func (g *trackedGenerator) slidingWindow(rank int, axes ...int) ir.Window {
	ones := func() []int { return ir.Repeat(1, rank) }
	w := ir.Window{Size: ones(), Stride: ones(), BaseDilation: ones(), Dilation: ones(), Low: make([]int, rank), High: make([]int, rank)}
	for _, i := range axes {
		w.Size[i], w.Stride[i], w.Dilation[i], w.BaseDilation[i] = g.between(1, 3), g.between(1, 3), g.between(1, 2), 1+g.IntN(5)/4
		w.Low[i], w.High[i] = g.IntN(3), g.IntN(3)
	}
	return w
}

// A trackedOp is applied to a value of rank 1 to 3, and one of its axes.
type trackedOp struct {
	name string
	emit func(g *trackedGenerator, x *ir.Value, axis int) *ir.Value
}

func trackedOps() []trackedOp {
	type gen = trackedGenerator
	return []trackedOp{
		{"binary", (*gen).binary}, {"iota", (*gen).withIota}, {"broadcast", (*gen).broadcast}, {"together", (*gen).together},
		{"transpose", (*gen).transpose}, {"reverse", (*gen).reverse}, {"join axes", (*gen).joinAxes}, {"split axis", (*gen).splitAxis},
		{"range", (*gen).strided}, {"range", (*gen).strided}, {"pad", (*gen).pad}, {"pad by lengths", (*gen).padByLengths},
		{"concat", (*gen).concat}, {"tile", (*gen).tile}, {"compact", (*gen).compact}, {"bitcast", (*gen).bitcast},
		{"reduce", (*gen).reduce}, {"arg", (*gen).arg}, {"cumulative", (*gen).cumulative}, {"dot", (*gen).dot},
		{"pool", (*gen).pooled}, {"conv", (*gen).conv}, {"sort", (*gen).sort}, {"top", (*gen).top},
		{"window", (*gen).window}, {"update", (*gen).update}, {"take", (*gen).take}, {"take along", (*gen).takeAlong},
		{"scatter", (*gen).scatter}, {"loop", (*gen).loop}, {"branch", (*gen).branch}, {"lengths", (*gen).lengths},
	}
}

// draw applies a random op to x.
func (g *trackedGenerator) draw(x *ir.Value) *ir.Value {
	ops := trackedOps()
	op := ops[g.IntN(len(ops))]
	if len(g.history) == 0 { // so that a few seeds reach all ops
		op = ops[g.seed%uint64(len(ops))]
	}
	g.history = append(g.history, op.name)
	g.t.Step()
	y := op.emit(g, x, g.IntN(x.Rank()))
	if y.Len() > mostTrackedElements {
		fault.Raise(errUnfit, "a value is too large")
	}
	y = g.ranked(y, min(max(y.Rank(), 1), 3))
	if g.IntN(2) == 0 {
		return g.poisoned(y)
	}
	return y
}

// poisoned puts NaN in the padding of x.
func (g *trackedGenerator) poisoned(x *ir.Value) *ir.Value {
	if !g.t.IsOpen(x) {
		return x
	}
	return g.t.Resize(g.t.Filled(x, g.Scalar(x.DType, math.NaN())), g.t.Dims(x))
}

func (g *trackedGenerator) binary(x *ir.Value, _ int) *ir.Value {
	y := g.shaped(g.t.Dims(x))
	if g.IntN(4) == 0 {
		return g.Where(g.Lt(x, y), x, g.Neg(y))
	}
	return g.small(g.Apply([]ir.Kind{ir.Add, ir.Mul, ir.Max}[g.IntN(3)], x, y))
}

// withIota uses a dimension as code does that knows nothing of lengths.
func (g *trackedGenerator) withIota(x *ir.Value, axis int) *ir.Value {
	return g.small(g.Apply(ir.Add, x, g.Apply(ir.Add, g.Iota(x.Type, axis), g.Full(x.Type, 1))))
}

func (g *trackedGenerator) broadcast(x *ir.Value, axis int) *ir.Value {
	x = g.ranked(x, min(x.Rank(), 2))
	axis = min(axis, x.Rank())
	return g.t.Broadcast(x, slices.Insert(g.t.Dims(x), axis, g.t.Dim(g.pick(), 0)), ir.OtherAxes(x.Rank()+1, []int{axis}))
}

// together broadcasts an axis whose length is 1 or the other's, as data or the lengths have it.
func (g *trackedGenerator) together(x *ir.Value, axis int) *ir.Value {
	length := g.t.Dim(x, axis)
	whole := g.t.Clamp(g.position(length), open.Size{}, open.Const(1))
	own := g.t.Clamp(whole.Times(length.Add(-1)).Add(1), open.Size{}, g.t.Max(length, open.Const(1)))
	return g.small(g.Add(g.shaped(ir.With(g.t.Dims(x), axis, own)), x))
}

func (g *trackedGenerator) transpose(x *ir.Value, _ int) *ir.Value {
	return g.Transpose(x, g.Perm(x.Rank())...)
}

func (g *trackedGenerator) reverse(x *ir.Value, axis int) *ir.Value {
	return g.Op(ir.Reverse, ir.AxisList(ir.Axes(x.Rank())[axis:]), x)
}

func (g *trackedGenerator) joinAxes(x *ir.Value, axis int) *ir.Value {
	switch dims := g.t.Dims(x); g.IntN(3) {
	case 0:
		return g.Reshape(x, slices.Concat(x.Shape[:axis], []int{array.Count(x.Shape[axis:])})...)
	case 1:
		return g.t.Reshape(x, []open.Size{open.Product(dims[:axis]), open.Product(dims[axis:])})
	default:
		slices.Reverse(dims)
		return g.t.Reshape(x, dims)
	}
}

func (g *trackedGenerator) splitAxis(x *ir.Value, axis int) *ir.Value {
	n, length := g.between(2, 3), g.t.Dim(x, axis)
	parts := []open.Size{g.t.CeilDiv(length, n), open.Const(n)}
	x = g.padded(x, axis, open.Size{}, open.Product(parts).Minus(length), 3)
	if g.IntN(2) == 0 {
		slices.Reverse(parts)
	}
	return g.t.Reshape(x, slices.Replace(g.t.Dims(x), axis, axis+1, parts...))
}

// picked takes some positions of a static axis.
func (g *trackedGenerator) picked(x *ir.Value, axis int, positions []int) *ir.Value {
	return g.Take(x, axis, g.Constant(filled(array.Of(array.Int32, len(positions)), func(i int) float64 { return float64(positions[i]) })))
}

func (g *trackedGenerator) strided(x *ir.Value, axis int) *ir.Value {
	length, step := g.t.Dim(x, axis), []int{1, 1, 1, 2, 3, -1, -2, 40}[g.IntN(8)]
	start, end := g.position(length), g.position(length)
	switch g.IntN(4) {
	case 0:
		end = start.Add(step * g.between(1, 4))
	case 1, 2:
		end = open.Const(step << 20)
	}
	if !g.isOracle() {
		return g.t.Range(x, axis, start, end, step)
	}
	resolve := func(i int) int {
		if i < 0 {
			i += x.Shape[axis]
		}
		if step < 0 {
			return min(max(i, -1), x.Shape[axis]-1)
		}
		return min(max(i, 0), x.Shape[axis])
	}
	var positions []int
	for i := resolve(start.Bound()); (resolve(end.Bound())-i)*step > 0; i += step {
		positions = append(positions, i)
	}
	return g.picked(x, axis, positions)
}

func (g *trackedGenerator) pad(x *ir.Value, axis int) *ir.Value {
	on := func(n int) []int { return ir.With(make([]int, x.Rank()), axis, n) }
	return g.Op(ir.Pad, ir.PadSpec{Low: on(g.between(-1, 3)), High: on(g.between(-1, 3)), Interior: on(g.IntN(4) / 3)}, x, g.Scalar(x.DType, 3))
}

func (g *trackedGenerator) padByLengths(x *ir.Value, axis int) *ir.Value {
	width := func() open.Size { return g.t.Clamp(g.position(g.t.Dim(x, axis)), open.Const(-1), open.Const(9)) }
	low, high := width(), width()
	if g.IntN(3) == 0 {
		high = open.Const(3).Minus(low)
	}
	return g.padded(x, axis, low, high, -2)
}

func (g *trackedGenerator) concat(x *ir.Value, axis int) *ir.Value {
	parts := values{x}
	for range g.between(1, 2) {
		parts = slices.Insert(parts, g.IntN(len(parts)+1), g.shaped(ir.With(g.t.Dims(x), axis, anyLength)))
	}
	return g.Concat(axis, parts...)
}

func (g *trackedGenerator) tile(x *ir.Value, axis int) *ir.Value {
	return g.TileBy(x, axis, g.t.Clamp(g.position(g.t.Dim(x, axis)), open.Const(1), open.Const(3)))
}

// compact keeps those positions i of an axis for which (i+k)² leaves a small remainder, where k is data.
func (g *trackedGenerator) compact(x *ir.Value, axis int) *ir.Value {
	k, modulus, length := g.offset(), g.between(2, 7), g.t.Dim(x, axis)
	if !g.counts {
		return x
	}
	if g.isOracle() {
		return g.picked(x, axis, slices.DeleteFunc(ir.Axes(x.Shape[axis]), func(i int) bool { return (i+k.Bound())*(i+k.Bound())%modulus > 1 }))
	}
	mask := g.Le(g.Do(ir.Rem, g.Square(g.Add(g.t.Iota(array.Int32, []open.Size{length}, 0), g.t.Scalar(array.Int32, k))), float64(modulus)), 1)
	operands := values{g.t.Hinted(mask), g.t.Scalar(array.Int32, length)}
	resume := g.t.Suspend()
	found := g.Emit(ir.Compact, nil, operands)
	resume()
	return g.TakeInRange(x, axis, g.t.Resize(found[0], []open.Size{g.t.Count(found[1], mask.Len())}))
}

func (g *trackedGenerator) bitcast(x *ir.Value, _ int) *ir.Value {
	bytes := g.Op(ir.Bitcast, ir.ElementType(array.Int8), g.Convert(x, array.Int16))
	return g.Convert(g.Op(ir.Bitcast, ir.ElementType(array.Int16), g.Op(ir.Reverse, ir.AxisList{0}, bytes)), x.DType)
}

func (g *trackedGenerator) reduce(x *ir.Value, axis int) *ir.Value {
	axes := ir.Axes(x.Rank())[axis:g.between(axis+1, x.Rank())]
	return g.small(g.Clamp(g.Reduce([]ir.Kind{ir.Add, ir.Max, ir.Min}[g.IntN(3)], x, axes...), -1e6, 1e6))
}

func (g *trackedGenerator) arg(x *ir.Value, axis int) *ir.Value {
	return g.small(g.Convert(g.Arg([]ir.Kind{ir.Max, ir.Min}[g.IntN(2)], g.longer(x, axis, 1), axis), x.DType))
}

func (g *trackedGenerator) cumulative(x *ir.Value, axis int) *ir.Value {
	monoid := []ir.Kind{ir.Add, ir.Max}[g.IntN(2)]
	if monoid == ir.Max { // How equal elements share its derivative depends on the tree of the scan, and so on the bound.
		x = g.Convert(g.Convert(x, array.Int32), x.DType)
	}
	return g.small(g.Op(ir.Cumulative, ir.CumulativeSpec{Monoid: monoid, Axis: axis, Reverse: g.IntN(2) == 0}, x))
}

func (g *trackedGenerator) dot(x *ir.Value, axis int) *ir.Value {
	spec, shape := ir.DotSpec{LeftContract: []int{axis}, RightContract: []int{g.IntN(2)}}, []open.Size{anyLength, anyLength}
	shape[spec.RightContract[0]] = g.t.Dim(x, axis)
	if other := g.IntN(x.Rank()); other != axis {
		shape = append(shape, g.t.Dim(x, other))
		if g.IntN(2) == 0 {
			spec.LeftBatch, spec.RightBatch = []int{other}, []int{2}
		} else {
			spec.LeftContract, spec.RightContract = append(spec.LeftContract, other), append(spec.RightContract, 2)
		}
	}
	return g.small(g.Op(ir.Dot, spec, x, g.shaped(shape)))
}

func (g *trackedGenerator) pooled(x *ir.Value, axis int) *ir.Value {
	monoid, w := []ir.Kind{ir.Add, ir.Max}[g.IntN(2)], g.slidingWindow(x.Rank(), axis, g.IntN(x.Rank()))
	return g.small(g.Max(g.Slide(monoid, x, w), -1e6))
}

func (g *trackedGenerator) conv(x *ir.Value, axis int) *ir.Value {
	x = g.ranked(x, 3)
	channels, w, order := g.between(1, 4), g.slidingWindow(1, 0), []int{(axis + 1) % 3, (axis + 2) % 3, axis}
	x = g.padded(x, order[1], open.Size{}, open.Const(channels).Minus(g.t.Dim(x, order[1])), 1)
	kernel := g.shaped(open.Consts(g.between(1, 9), channels, w.Size[0]))
	return g.small(g.Op(ir.Conv, ir.ConvSpec{Window: w, Input: order, Kernel: ir.Axes(3), Output: g.Perm(3), FeatureGroups: 1, BatchGroups: 1}, x, kernel))
}

func (g *trackedGenerator) sort(x *ir.Value, axis int) *ir.Value {
	return g.Sort(axis, x, g.shaped(g.t.Dims(x)))[g.IntN(2)]
}

func (g *trackedGenerator) top(x *ir.Value, _ int) *ir.Value {
	length := g.t.Dim(x, x.Rank()-1)
	k := g.t.Clamp(g.position(length), open.Size{}, length)
	return g.small(g.Convert(g.Top(g.Add(g.Abs(x), -9), k), x.DType))
}

func (g *trackedGenerator) corner(rank, axis int) values {
	return ir.With(ir.Repeat(g.Scalar(array.Int64, 0), rank), axis, g.Row(g.offsets, g.IntN(g.offsets.Len())))
}

func (g *trackedGenerator) window(x *ir.Value, axis int) *ir.Value {
	n := g.between(1, 3)
	x = g.longer(x, axis, n)
	return g.Op(ir.DynamicSlice, ir.Shape(ir.With(x.Shape, axis, n)), append(values{x}, g.corner(x.Rank(), axis)...)...)
}

func (g *trackedGenerator) update(x *ir.Value, axis int) *ir.Value {
	n := g.between(1, 3)
	x = g.longer(x, axis, n)
	return g.Op(ir.DynamicUpdateSlice, nil, append(values{x, g.shaped(ir.With(g.t.Dims(x), axis, open.Const(n)))}, g.corner(x.Rank(), axis)...)...)
}

func (g *trackedGenerator) take(x *ir.Value, axis int) *ir.Value {
	return g.Take(g.longer(x, axis, 1), axis, g.indices(g.ranked(g.pick(), 1)))
}

func (g *trackedGenerator) takeAlong(x *ir.Value, axis int) *ir.Value {
	return g.TakeAlong(g.longer(x, axis, 1), axis, g.indices(g.shaped(ir.With(g.t.Dims(x), axis, anyLength))))
}

func (g *trackedGenerator) scatter(x *ir.Value, axis int) *ir.Value {
	listed := g.ranked(g.pick(), 1)
	at := ir.Each(ir.Axes(axis+1), func(int) *ir.Value { return g.indices(g.shaped(g.t.Dims(listed))) })
	updates := g.shaped(slices.Concat(g.t.Dims(listed), g.t.Dims(x)[axis+1:]))
	return g.small(g.ScatterAt([]ir.Kind{ir.Add, ir.Max}[g.IntN(2)], x, updates, at))
}

// inner draws an op within a region, and gives its result the shape of x.
func (g *trackedGenerator) inner(x *ir.Value) *ir.Value {
	pool, nested := g.pool, g.nested
	defer func() { g.pool, g.nested = pool, nested }()
	g.pool, g.nested = append(slices.Clip(pool), x), true
	if !nested {
		g.pool = append(g.pool, g.draw(x))
	}
	return g.small(g.Add(x, g.shaped(g.t.Dims(x))))
}

func (g *trackedGenerator) loop(x *ir.Value, axis int) *ir.Value {
	trips := g.t.Clamp(g.t.Dim(x, axis), open.Const(1), open.Const(g.between(1, 4)))
	return g.Trips(trips, values{x}, func(_ *ir.Value, state values) values { return values{g.inner(state[0])} })[0]
}

// branch keeps the ops that may fail out of its arms, since the oracle would refuse those of an arm that is not taken.
func (g *trackedGenerator) branch(x *ir.Value, _ int) *ir.Value {
	nested := g.nested
	defer func() { g.nested = nested }()
	g.nested = true
	arm := func() values { return values{g.inner(x)} }
	return g.If(g.Lt(g.Row(g.offsets, 0), 2), arm, arm)[0]
}

// lengths computes with a shape in IR, as models do, and uses the result both as data and as a length.
func (g *trackedGenerator) lengths(x *ir.Value, axis int) *ir.Value {
	number := func() *ir.Value { return g.Row(g.t.Vector(array.Int64, g.t.Dims(x)), g.IntN(x.Rank())) }
	n := number()
	for range 3 {
		switch k := float64(g.between(2, 5)); g.IntN(6) {
		case 0:
			n = g.Div(g.Sub(n, number()), k)
		case 1:
			n = g.Do(ir.Rem, g.Add(n, k), k+1)
		case 2:
			n = g.Where(g.Test(ir.Direction(g.IntN(6)), n, number()), g.Neg(n), g.Add(n, k))
		case 3:
			n = g.Abs(g.Sub(n, k*k))
		case 4:
			n = g.Min(g.Mul(n, number()), 40)
		default:
			n = g.Convert(g.Convert(g.Max(n, k), array.Int32), array.Int64)
		}
	}
	var size open.Size
	if g.isOracle() {
		size = open.Const(int(evaluated(n).Int(0)))
	} else {
		size = g.t.Sizes(n)[0]
	}
	x = g.small(g.Add(x, g.Convert(n, x.DType)))
	return g.padded(x, axis, open.Size{}, g.t.Clamp(size, open.Size{}, open.Const(6)), 1)
}
