package open

import (
	"math"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

// This file has the ops that combine or compare the elements along an axis, and so must not see its padding.

func init() {
	rules[ir.Reduce], rules[ir.Cumulative], rules[ir.Dot] = (*Tracker).reduce, (*Tracker).cumulative, (*Tracker).dot
	rules[ir.ReduceWindow], rules[ir.Conv] = (*Tracker).reduceWindow, (*Tracker).conv
	rules[ir.Sort], rules[ir.TopK] = (*Tracker).sort, (*Tracker).topK
}

// neutral masks the inputs of a reduction with what changes nothing. A combiner that is no monoid has its initial values for that.
func (t *Tracker) neutral(op *ir.Op, shape []Size, axes []int) {
	n := len(op.Args) / 2
	for i, x := range op.Args[:n] {
		fill := op.Args[n+i]
		if monoid, ok := op.Regions[0].Monoid(); ok {
			fill = t.b.Constant(ir.Identity(monoid, x.DType))
		}
		op.Args[i] = t.masked(x, shape, axes, fill)
	}
}

func (t *Tracker) reduce(op *ir.Op) []*ir.Value {
	shape := t.matchAll(op.Args[:len(op.Args)/2], -1)
	t.neutral(op, shape, op.Axes())
	return t.emit(op, ir.Pick(shape, ir.OtherAxes(len(shape), op.Axes())))
}

func (t *Tracker) cumulative(op *ir.Op) []*ir.Value {
	x, spec, shape := op.Args[0], op.Attr.(ir.CumulativeSpec), t.Dims(op.Args[0])
	if spec.Reverse {
		op.Args[0] = t.masked(x, shape, []int{spec.Axis}, t.b.Constant(ir.Identity(spec.Monoid, x.DType)))
	}
	return t.emit(op, shape)
}

// dot masks both operands, as zero times the other's padding could be NaN.
func (t *Tracker) dot(op *ir.Op) []*ir.Value {
	d := op.Attr.(ir.DotSpec)
	right := slices.Concat(d.RightBatch, d.RightContract)
	for i, left := range slices.Concat(d.LeftBatch, d.LeftContract) {
		t.Match(op.Args, Axis{0, left}, Axis{1, right[i]})
	}
	x, y, zero := t.Dims(op.Args[0]), t.Dims(op.Args[1]), t.b.Scalar(op.Args[0].DType, 0)
	op.Args = []*ir.Value{t.masked(op.Args[0], x, d.LeftContract, zero), t.masked(op.Args[1], y, d.RightContract, zero)}
	leftFree, rightFree := d.FreeAxes(len(x), len(y))
	return t.emit(op, slices.Concat(ir.Pick(x, d.LeftBatch), ir.Pick(x, leftFree), ir.Pick(y, rightFree)))
}

// positions counts the places of a window along each of dims, and lists those of axes along which it may reach past the length.
func (t *Tracker) positions(w ir.Window, dims []Size, axes []int) (counts []Size, reached []int) {
	for i, length := range dims {
		if w.BaseDilation[i] > 1 {
			length = t.Max(length.Times(Const(w.BaseDilation[i])).Add(1-w.BaseDilation[i]), Size{})
		}
		room := length.Add(w.Low[i] + w.High[i] - (w.Size[i]-1)*w.Dilation[i] - 1)
		counts = append(counts, t.Max(t.Div(room, Const(w.Stride[i])).Add(1), Size{}))
		if w.High[i] > 0 {
			reached = append(reached, axes[i])
		}
	}
	return counts, reached
}

func (t *Tracker) reduceWindow(op *ir.Op) []*ir.Value {
	shape := t.matchAll(op.Args[:len(op.Args)/2], -1)
	counts, reached := t.positions(op.Attr.(ir.Window), shape, ir.Axes(len(shape)))
	t.neutral(op, shape, reached)
	return t.emit(op, counts)
}

func (t *Tracker) conv(op *ir.Op) []*ir.Value {
	x, kernel, c := op.Args[0], op.Args[1], op.Attr.(ir.ConvSpec)
	t.PinShapes("it is a dimension of a convolution's kernel", kernel)
	t.PinAxes("it counts a convolution's channels", x, c.Input[1])
	shape := t.Dims(x)
	batch := shape[c.Input[0]]
	if c.BatchGroups > 1 {
		t.Pin("a convolution divides it into groups", batch)
		batch = divide(batch, Const(c.BatchGroups))
	}
	counts, reached := t.positions(c.Window, ir.Pick(shape, c.Input[2:]), c.Input[2:])
	op.Args[0] = t.masked(x, shape, reached, t.b.Scalar(x.DType, 0))
	return t.emit(op, ir.Pick(slices.Concat([]Size{batch, Const(kernel.Shape[c.Kernel[0]])}, counts), ir.Inverse(c.Output)))
}

// sort keeps the padding last, by a further operand that marks the live elements.
func (t *Tracker) sort(op *ir.Op) []*ir.Value {
	shape, n, old := t.matchAll(op.Args, -1), len(op.Args), op.Regions[0]
	if shape[op.Axis()].IsConst() {
		return t.emit(op, shape)
	}
	for i, x := range op.Args {
		op.Args[i] = t.masked(x, shape, []int{op.Axis()}, t.b.Scalar(x.DType, 0))
	}
	live := t.masked(t.b.Full(array.Of(array.Bool, op.Args[0].Shape...), 1), shape, []int{op.Axis()}, t.b.Scalar(array.Bool, 0))
	flag := array.Of(array.Bool)
	source, captures := &ir.Func{NumValues: t.b.NumValues()}, op.Captures()
	op.Regions = []*ir.Region{t.b.Region(append(ir.Types(old.Params), flag, flag), func(p []*ir.Value) []*ir.Value {
		w := ir.NewRewriter(t.b, source, nil)
		w.Bind(captures, captures)
		before := t.b.Apply(ir.Or, w.Inline(old, p[:2*n])[0], t.b.Apply(ir.Not, p[2*n+1]))
		return []*ir.Value{t.b.Apply(ir.And, p[2*n], before)}
	})}
	op.Args = append(op.Args, live)
	return t.emit(op, shape)[:n]
}

// topK fills the padding with the least of the total order, which loses a tie to any live element.
// The caller must see to it that k, or as much of the result as it keeps, is within the length.
func (t *Tracker) topK(op *ir.Op) []*ir.Value {
	x, shape := op.Args[0], t.Dims(op.Args[0])
	last, fill := x.Rank()-1, ir.Identity(ir.Max, x.DType)
	if x.DType.Is(array.Float) {
		fill = array.ScalarBits(x.DType, math.MaxUint64)
	}
	op.Args[0] = t.masked(x, shape, []int{last}, t.b.Constant(fill))
	return t.emit(op, ir.With(shape, last, Const(op.Attr.(ir.TopKSpec).K)))
}
