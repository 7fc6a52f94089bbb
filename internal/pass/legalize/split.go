package legalize

import (
	"slices"

	"github.com/weft/weft/internal/base/arith"
	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/tuning"
	"github.com/weft/weft/internal/ir"
)

// cut says where blocks begin in dims, whose product is above tuning.MaxBlock. A block
// has rows indices of dims[at] and all of the later ones. Rows divides dims[at] if any fitting number does.
func cut(dims []int) (at, rows int) {
	at, inner := len(dims)-1, 1
	for inner*dims[at] <= tuning.MaxBlock {
		inner *= dims[at]
		at--
	}
	if inner >= tuning.MinBlock {
		return at, 1
	}
	rows = tuning.MaxBlock / inner
	for _, multiple := range []int{16, 1} { // Whole vectors are best.
		for d := rows - rows%multiple; d*inner >= tuning.MinBlock; d -= multiple {
			if dims[at]%d == 0 {
				return at, d
			}
		}
	}
	return at, rows
}

// blocked reshapes an axis of x into two, the second of length rows, and renumbers the lists to match.
// The axis itself keeps its number, which is now that of the first.
func (l *lowering) blocked(x *ir.Value, axis, rows int, lists ...*[]int) *ir.Value {
	for _, list := range lists {
		*list = slices.Clone(*list)
		for i, other := range *list {
			if other > axis {
				(*list)[i]++
			}
		}
	}
	return l.Reshape(x, slices.Insert(ir.With(x.Shape, axis, x.Shape[axis]/rows), axis+1, rows)...)
}

func (l *lowering) reduce(op *ir.Op, args []*ir.Value) []*ir.Value {
	if monoid, ok := op.Regions[0].Monoid(); ok {
		total := l.fold(monoid, l.widenFor(monoid, args[0]), l.widenFor(monoid, args[1]), op.Axes())
		return []*ir.Value{l.Convert(total, args[0].DType)}
	}
	if results := l.argExtreme(op, args); results != nil {
		return results
	}
	if combiner := op.Regions[0]; termsOf(args[0], op.Axes()) > tuning.MaxReduceTerms && addsFloats(combiner) && isElementwise(combiner) {
		return l.pairwise(op, args)
	}
	return l.Copy(op, args)
}

// Sum emits a sum in the back end's form, for a pass that comes after Pass.
func Sum(r *ir.Rewriter, x *ir.Value, axes []int) *ir.Value {
	return (&lowering{Rewriter: r}).fold(ir.Add, x, r.Scalar(x.DType, 0), slices.Sorted(slices.Values(axes)))
}

// fold emits a Reduce with a monoid, in stages if it is long.
func (l *lowering) fold(monoid ir.Kind, x, initial *ir.Value, axes []int) *ir.Value {
	if termsOf(x, axes) <= tuning.MaxReduceTerms {
		return l.Emit(ir.Reduce, ir.AxisList(axes), []*ir.Value{x, initial}, l.Combiner(monoid, x.DType))[0]
	}
	axes = slices.Sorted(slices.Values(axes))
	if axis, ok := l.openAxis(x, axes); ok {
		return l.foldSlices(monoid, x, initial, axes, axis)
	}
	at, rows := cut(ir.Pick(x.Shape, axes))
	axis, neutral := axes[at], l.neutral(monoid, initial)
	if n := x.Shape[axis]; n%rows != 0 {
		whole, rest := l.SliceAxis(x, axis, 0, n-n%rows), l.SliceAxis(x, axis, n-n%rows, n)
		return l.Apply(monoid, l.fold(monoid, whole, initial, axes), l.fold(monoid, rest, neutral, axes))
	}
	outer, inner := axes[:at+1], axes[at+1:]
	if rows > 1 {
		x = l.blocked(x, axis, rows, &inner)
		inner = slices.Insert(inner, 0, axis+1)
	}
	return l.fold(monoid, l.fold(monoid, x, neutral, inner), initial, outer)
}

// openAxis finds an axis among those reduced that has a run-time length, and that a few slices would cut into blocks.
func (l *lowering) openAxis(x *ir.Value, axes []int) (axis int, ok bool) {
	terms := termsOf(x, axes)
	if !l.isOpen || terms > tuning.MaxChainedBlocks*tuning.MaxBlock {
		return 0, false
	}
	for ; x.Is(ir.Extent); x = x.Op.Args[0] {
		if axis := x.Op.Axis(); slices.Contains(axes, axis) && terms/x.Shape[axis] <= tuning.MinBlock {
			return axis, true
		}
	}
	return 0, false
}

// foldSlices reduces slices of an axis one by one. Each stops at the run-time length, as stacked blocks would not.
func (l *lowering) foldSlices(monoid ir.Kind, x, initial *ir.Value, axes []int, axis int) *ir.Value {
	n := x.Shape[axis]
	length := tuning.MaxReduceTerms / (termsOf(x, axes) / n)
	total := l.fold(monoid, l.SliceAxis(x, axis, 0, length), initial, axes)
	for start := length; start < n; start += length {
		part := l.fold(monoid, l.SliceAxis(x, axis, start, min(start+length, n)), l.neutral(monoid, initial), axes)
		total = l.Apply(monoid, total, part)
	}
	return total
}

// dot emits a Dot, in blocks if it has floats and more than limit terms.
func (l *lowering) dot(d ir.DotSpec, x, y *ir.Value, limit int) *ir.Value {
	terms := termsOf(x, d.LeftContract)
	if terms <= limit || !x.DType.Is(array.Float) {
		return l.Op(ir.Dot, d, x, y)
	}
	order := ir.Axes(len(d.LeftContract))
	slices.SortFunc(order, func(i, j int) int { return d.LeftContract[i] - d.LeftContract[j] })
	d.LeftContract, d.RightContract = ir.Pick(d.LeftContract, order), ir.Pick(d.RightContract, order)
	dims := ir.Pick(x.Shape, d.LeftContract)

	_, right := d.FreeAxes(x.Rank(), y.Rank())
	// A slice stops at a run-time length, where stacked blocks need masked copies of the operands.
	if (l.isOpen || x.Len()/terms*termsOf(y, right) > tuning.MaxStackedResult) && terms <= tuning.MaxChainedBlocks*tuning.MaxBlock {
		at := slices.IndexFunc(dims, func(dim int) bool { return dim > 1 })
		blocks := arith.CeilDiv(dims[at], max(tuning.MaxBlock/(terms/dims[at]), 1))
		return l.chain(d, x, y, at, arith.CeilDiv(dims[at], blocks))
	}
	at, rows := cut(dims)
	if n := dims[at]; n%rows != 0 {
		return l.chain(d, x, y, at, n-n%rows)
	}
	return l.stack(d, x, y, at, rows)
}

// chain adds up the Dots of slices, of the given length, of contracting axis number at.
func (l *lowering) chain(d ir.DotSpec, x, y *ir.Value, at, length int) *ir.Value {
	left, right := d.LeftContract[at], d.RightContract[at]
	var total *ir.Value
	for start := 0; start < x.Shape[left]; start += length {
		limit := min(start+length, x.Shape[left])
		part := l.dot(d, l.SliceAxis(x, left, start, limit), l.SliceAxis(y, right, start, limit), tuning.MaxBlock)
		if total != nil {
			part = l.Apply(ir.Add, total, part)
		}
		total = part
	}
	return total
}

// stack makes the blocks further batch axes of one Dot, and sums over those.
func (l *lowering) stack(d ir.DotSpec, x, y *ir.Value, at, rows int) *ir.Value {
	side := func(v *ir.Value, batch, contract []int) (*ir.Value, []int, []int) {
		if axis := contract[at]; rows > 1 {
			v = l.blocked(v, axis, rows, &batch, &contract)
			contract = slices.Insert(contract, at+1, axis+1)
		}
		return v, slices.Concat(batch, contract[:at+1]), contract[at+1:]
	}
	first := len(d.LeftBatch)
	x, d.LeftBatch, d.LeftContract = side(x, d.LeftBatch, d.LeftContract)
	y, d.RightBatch, d.RightContract = side(y, d.RightBatch, d.RightContract)
	return l.fold(ir.Add, l.Op(ir.Dot, d, x, y), l.Scalar(x.DType, 0), ir.Axes(len(d.LeftBatch))[first:])
}
