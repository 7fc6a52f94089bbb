package interp

import (
	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

// combiner folds element from of some inputs into element to of their totals.
type combiner func(to, from int)

func (f frame) combiner(r *ir.Region, totals, inputs []*array.Array) combiner {
	if monoid, ok := r.Monoid(); ok {
		return monoidCombiner(monoid, totals[0], inputs[0])
	}
	fn := f.scalarFunc(r)
	return func(to, from int) {
		for i := range totals {
			fn.set(i, totals[i], to)
			fn.set(len(totals)+i, inputs[i], from)
		}
		fn.call()
		for i, total := range totals {
			copyElement(total, to, fn.result(i), 0)
		}
	}
}

// monoidCombiner allows total to be of a wider type than x.
func monoidCombiner(monoid ir.Kind, total, x *array.Array) combiner {
	switch {
	case x.DType.Is(array.Float):
		op := binaryFloat[monoid]
		return func(to, from int) { total.SetFloat(to, op(total.Float(to), x.Float(from))) }
	case x.DType.Is(array.Complex):
		op := binaryComplex[monoid]
		return func(to, from int) { total.SetComplex(to, op(total.Complex(to), x.Complex(from))) }
	default:
		op := binaryInteger(monoid, x.DType)
		return func(to, from int) { total.SetBits(to, uint64(op(total.Int(to), x.Int(from)))) }
	}
}

// totalType is the type in which a monoid accumulates.
func totalType(monoid ir.Kind, dtype array.DType) array.DType {
	if monoid == ir.Add && dtype.Is(array.Inexact) {
		return widest(dtype)
	}
	return dtype
}

// fold runs a reduction whose order visit decides. Args are the inputs and their initial values.
func (f frame) fold(op *ir.Op, args []*array.Array, visit func(combiner)) []*array.Array {
	n := len(op.Results)
	totals := make([]*array.Array, n)
	for i, initial := range args[n:] {
		if monoid, ok := op.Regions[0].Monoid(); ok {
			initial = convert(initial, totalType(monoid, initial.DType))
		}
		totals[i] = broadcast(initial, op.Results[i].Shape, nil)
	}
	visit(f.combiner(op.Regions[0], totals, args[:n]))
	for i, total := range totals {
		totals[i] = convert(total, args[i].DType)
	}
	return totals
}

func (f frame) reduce(op *ir.Op, args []*array.Array) []*array.Array {
	shape := args[0].Shape
	strides, kept := make([]int, len(shape)), ir.OtherAxes(len(shape), op.Axes())
	for i, stride := range array.Strides(op.Results[0].Shape) {
		strides[kept[i]] = stride
	}
	return f.fold(op, args, func(combine combiner) {
		for from, index := range indices(shape) {
			combine(inner(index, strides), from)
			f.spend(1)
		}
	})
}

func cumulative(spec ir.CumulativeSpec, x *array.Array) *array.Array {
	totals := convert(x, totalType(spec.Monoid, x.DType)).Clone()
	combine := monoidCombiner(spec.Monoid, totals, totals)
	starts, step := lines(x, spec.Axis)
	first, n := 0, x.Shape[spec.Axis]
	if spec.Reverse {
		first, step = (n-1)*step, -step
	}
	for _, start := range starts {
		for i := 1; i < n; i++ {
			at := start + first + i*step
			combine(at, at-step)
		}
	}
	return convert(totals, x.DType)
}

// padding stands for the offset of an element that is not in the operand.
const padding = -1

// slider lists what a window covers.
type slider struct {
	ir.Window
	dims, strides []int // of the operand
	covered, next []int
}

func newSlider(w ir.Window, dims []int) *slider {
	return &slider{Window: w, dims: dims, strides: array.Strides(dims)}
}

// at returns, in row-major order, the offsets of the elements under the window
// at a position. The slice is valid until the next call.
func (s *slider) at(position []int) []int {
	s.covered = append(s.covered[:0], 0)
	for axis, p := range position {
		s.next = s.next[:0]
		spacing := s.BaseDilation[axis]
		for _, outer := range s.covered {
			for tap := range s.Size[axis] {
				offset, place := padding, p*s.Stride[axis]+tap*s.Dilation[axis]-s.Low[axis]
				if outer != padding && place >= 0 && place%spacing == 0 && place/spacing < s.dims[axis] {
					offset = outer + place/spacing*s.strides[axis]
				}
				s.next = append(s.next, offset)
			}
		}
		s.covered, s.next = s.next, s.covered
	}
	return s.covered
}

// within is like at, but leaves out padding, of which a window may declare any amount.
func (s *slider) within(position []int) []int {
	s.covered = append(s.covered[:0], 0)
	for axis, p := range position {
		s.next = s.next[:0]
		spacing, first := s.BaseDilation[axis], p*s.Stride[axis]-s.Low[axis]
		last := first + (s.Size[axis]-1)*s.Dilation[axis]
		for _, outer := range s.covered {
			for i := max(first/spacing, 0); i < s.dims[axis] && i*spacing <= last; i++ {
				if past := i*spacing - first; past >= 0 && past%s.Dilation[axis] == 0 {
					s.next = append(s.next, outer+i*s.strides[axis])
				}
			}
		}
		s.covered, s.next = s.next, s.covered
	}
	return s.covered
}

// reduceWindow skips padding, as XLA does, so that the initial value applies once.
func (f frame) reduceWindow(op *ir.Op, args []*array.Array) []*array.Array {
	w, x := op.Attr.(ir.Window), args[0]
	if monoid, ok := op.Regions[0].Monoid(); ok {
		if axis, reverse, ok := w.Running(x.Shape); ok {
			// Visiting each window would take quadratic time.
			running := cumulative(ir.CumulativeSpec{Monoid: monoid, Axis: axis, Reverse: reverse}, convert(x, totalType(monoid, x.DType)))
			combine := monoidCombiner(monoid, running, args[1])
			for i := range running.Len() {
				combine(i, 0)
			}
			return []*array.Array{convert(running, x.DType)}
		}
	}
	return f.fold(op, args, func(combine combiner) {
		s := newSlider(w, x.Shape)
		for to, position := range indices(op.Results[0].Shape) {
			covered := s.within(position)
			for _, from := range covered {
				combine(to, from)
			}
			f.spend(len(covered))
		}
	})
}

// selectAndScatter never selects padding, as in XLA.
func (f frame) selectAndScatter(op *ir.Op, x, source, initial *array.Array) *array.Array {
	out := broadcast(initial, x.Shape, nil)
	keeps := f.scalarFunc(op.Regions[0])
	combine := f.combiner(op.Regions[1], []*array.Array{out}, []*array.Array{source})
	s := newSlider(op.Attr.(ir.Window), x.Shape)
	for from, position := range indices(source.Shape) {
		selected, covered := padding, s.within(position)
		for _, candidate := range covered {
			if selected != padding {
				keeps.set(0, x, selected)
				keeps.set(1, x, candidate)
				if keeps.holds() {
					continue
				}
			}
			selected = candidate
		}
		if selected != padding {
			combine(selected, from)
		}
		f.spend(len(covered))
	}
	return out
}
