package autodiff

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

func init() {
	rules[ir.ReduceWindow] = rule{jvp: windowJVP, transpose: transposeWindow, expand: expandFold(windowInTurn)}
	rules[ir.SelectAndScatter] = rule{jvp: selectAndScatterJVP, transpose: transposeSelectAndScatter}
}

// reversed returns the window that slides over a result, of these dimensions, and gives the operand's.
func reversed(w ir.Window, operand, result []int) ir.Window {
	back := ir.Window{Size: w.Size, Stride: w.BaseDilation, BaseDilation: w.Stride, Dilation: w.Dilation}
	for i, size := range w.Size {
		back.Low = append(back.Low, dilated(size, w.Dilation[i])-1-w.Low[i])
		back.High = append(back.High, dilated(operand[i], w.BaseDilation[i])-dilated(result[i], w.Stride[i])+w.Low[i])
	}
	return back
}

// beats says whether the earlier of two elements is picked.
type beats func(earlier, later *ir.Value) *ir.Value

func (s *site) firstExtreme(earlier, later *ir.Value) *ir.Value {
	if monoidOf(s.op) == ir.Max {
		return s.Compare(ir.GE, earlier, later)
	}
	return s.Compare(ir.LE, earlier, later)
}

// atPicks gives for each window the element of values that is where the window picks one of x.
func (d deriver) atPicks(values, x *ir.Value, w ir.Window, pick beats) *ir.Value {
	places := d.numbered(x.Shape)
	pair := []array.Type{array.Of(x.DType), array.Of(places.DType)}
	combiner := d.Region(slices.Concat(pair, pair), func(p []*ir.Value) []*ir.Value {
		keep := d.Where(d.Compare(ir.LT, p[1], p[3]), pick(p[0], p[2]), d.Apply(ir.Not, pick(p[2], p[0])))
		keep = d.Apply(ir.Or, d.Lt(p[3], 0), d.Apply(ir.And, keep, d.Ge(p[1], 0)))
		return []*ir.Value{d.Where(keep, p[0], p[2]), d.Where(keep, p[1], p[3])}
	})
	picks := d.Emit(ir.ReduceWindow, w, []*ir.Value{x, places, d.Scalar(x.DType, 0), d.Scalar(places.DType, -1)}, combiner)[1]
	spec := ir.GatherSpec{Indexing: ir.Indexing{CollapsedAxes: []int{0}, IndexedAxes: []int{0}, VectorAxis: picks.Rank()}, Sizes: []int{1}}
	return d.Where(d.Ge(picks, 0), d.Op(ir.Gather, spec, d.Reshape(values, values.Len()), picks), 0)
}

func windowJVP(s *site) []*ir.Value {
	if monoidOf(s.op) == ir.Add {
		return onTangents(s)
	}
	return one(s.atPicks(s.dx[0], s.x[0], s.op.Attr.(ir.Window), s.firstExtreme))
}

func transposeWindow(s *site, ct *ir.Value) []*ir.Value {
	x, w, zero := s.x[0], s.op.Attr.(ir.Window), s.Scalar(ct.DType, 0)
	switch {
	case monoidOf(s.op) == ir.Add:
		return s.eachActive(func(operand int) *ir.Value {
			if operand == 1 {
				return s.sum(ct, ir.Axes(ct.Rank())...)
			}
			return s.Emit(ir.ReduceWindow, reversed(w, x.Shape, ct.Shape), []*ir.Value{ct, zero}, s.Combiner(ir.Add, ct.DType))[0]
		})
	case array.Count(w.Dilation) > 1 || array.Count(w.BaseDilation) > 1:
		return nil
	}
	selector := s.Region(ir.Repeat(zero.Type, 2), func(p []*ir.Value) []*ir.Value { return one(s.firstExtreme(p[0], p[1])) })
	return s.Emit(ir.SelectAndScatter, w, []*ir.Value{x, ct, zero}, selector, s.Combiner(ir.Add, ct.DType))
}

// windowInTurn applies any combiner, to one place of all the windows after another.
func windowInTurn(s *site) []*ir.Value {
	n, shape, w := len(s.op.Results), s.op.Results[0].Shape, s.op.Attr.(ir.Window)
	padding := ir.PadSpec{Low: w.Low, High: w.High, Interior: ir.Each(w.BaseDilation, func(step int) int { return step - 1 })}
	padded := one(s.Op(ir.Pad, padding, s.Full(array.Of(array.Bool, s.x[0].Shape...), 1), s.Scalar(array.Bool, 0)))
	for i, x := range s.x[:n] {
		padded = append(padded, s.Op(ir.Pad, padding, x, s.x[n+i]))
	}
	box := ir.SliceSpec{Start: make([]int, len(shape)), Stride: w.Stride}
	for axis, length := range shape {
		box.Limit = append(box.Limit, dilated(length, w.Stride[axis]))
	}
	initial := ir.Each(s.x[n:], func(x *ir.Value) *ir.Value { return s.Splat(x, shape) })
	return s.For(array.Count(w.Size), initial, func(place *ir.Value, before []*ir.Value) []*ir.Value {
		var starts []*ir.Value
		for axis, stride := range array.Strides(w.Size) {
			offset := s.Apply(ir.Rem, s.Div(place, s.index(stride)), s.index(w.Size[axis]))
			starts = append(starts, s.Mul(offset, float64(w.Dilation[axis])))
		}
		terms := ir.Each(padded, func(x *ir.Value) *ir.Value {
			return s.Op(ir.Slice, box, s.Op(ir.DynamicSlice, ir.Shape(box.Limit), prepend(x, starts)...))
		})
		after := s.combined(before, terms[1:])
		for i := range after {
			after[i] = s.Where(terms[0], after[i], before[i])
		}
		return after
	})
}

func (s *site) requireScatteredSum() {
	if monoid, _ := s.op.Regions[1].Monoid(); monoid != ir.Add {
		s.refuse("only one that adds has a rule")
	}
}

// selectAndScatterJVP leaves out the first operand, which only says where the others go.
func selectAndScatterJVP(s *site) []*ir.Value {
	if s.dx[1] == nil && s.dx[2] == nil {
		return nil
	}
	s.requireScatteredSum()
	return one(s.again(s.x[0], s.orZeros(s.dx[1], s.x[1]), s.orZeros(s.dx[2], s.x[2])))
}

func transposeSelectAndScatter(s *site, ct *ir.Value) []*ir.Value {
	s.requireScatteredSum()
	return s.eachActive(func(operand int) *ir.Value {
		switch operand {
		case 1:
			return s.atPicks(ct, s.x[0], s.op.Attr.(ir.Window), func(earlier, later *ir.Value) *ir.Value {
				return s.source.Inline(s.op.Regions[0], []*ir.Value{earlier, later})[0]
			})
		case 2:
			return s.sum(ct, ir.Axes(ct.Rank())...)
		default:
			return nil
		}
	})
}
