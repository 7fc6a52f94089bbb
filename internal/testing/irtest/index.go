package irtest

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

// window returns the sizes of a box that fits in shape, and in the room.
func (g *generator) window(shape []int) []int {
	sizes, room := make([]int, len(shape)), g.room
	for _, axis := range g.rand.Perm(len(shape)) {
		n := min(shape[axis], max(room, 1))
		sizes[axis] = oneOf(g, n, min(n, 1), min(n, g.dim(n)))
		room /= max(sizes[axis], 1)
	}
	return sizes
}

func (g *generator) starts(shape, sizes []int) []*ir.Value {
	starts, dtype := make([]*ir.Value, len(shape)), g.indexType()
	for axis := range starts {
		if slack := shape[axis] - sizes[axis]; g.chance(5) || slack == 0 && !g.chance(4) {
			starts[axis] = g.Scalar(dtype, float64(g.between(0, slack)))
		} else {
			starts[axis] = g.indices(dtype, nil, slack)
		}
	}
	return starts
}

func (g *generator) dynamicSlice() value {
	x := g.pick(need{class: array.Any, minRank: 1, large: true})
	sizes := g.window(x.Shape)
	return x.with(g.Op(ir.DynamicSlice, ir.Shape(sizes), append([]*ir.Value{x.Value}, g.starts(x.Shape, sizes)...)...))
}

// update returns a value within x's span.
func (g *generator) update(x value, shape []int) *ir.Value {
	return g.fit(g.operand(array.Of(x.DType, shape...), x.exact()), x.span).Value
}

// dynamicUpdate keeps x's type and span.
func (g *generator) dynamicUpdate(x value) value {
	sizes := g.window(x.Shape)
	args := append([]*ir.Value{x.Value, g.update(x, sizes)}, g.starts(x.Shape, sizes)...)
	return x.with(g.Op(ir.DynamicUpdateSlice, nil, args...))
}

// indexing returns dimension numbers and indices for an operand of this shape, and the shape of the windows.
func (g *generator) indexing(shape []int) (spec ir.GatherSpec, indices *ir.Value, windows []int) {
	spec.Sizes = g.window(shape)
	limit := 0
	for axis, n := range shape {
		switch {
		case n > 0 && n <= g.room && g.chance(6):
			spec.Sizes[axis], spec.OperandBatchAxes = 1, append(spec.OperandBatchAxes, axis)
			continue
		case n > 0 && g.chance(2):
			spec.Sizes[axis], spec.CollapsedAxes = 1, append(spec.CollapsedAxes, axis)
		case g.chance(2):
			continue
		}
		spec.IndexedAxes = slices.Insert(spec.IndexedAxes, g.between(0, len(spec.IndexedAxes)), axis)
		limit = max(limit, n-spec.Sizes[axis])
	}

	batch := ir.Pick(shape, spec.OperandBatchAxes)
	list := slices.Concat(batch, g.shape(oneOf(g, 0, 1, 1, 1, 2), g.room/max(array.Count(spec.Sizes)*array.Count(batch), 1)))
	order := g.rand.Perm(len(list))
	list = ir.Pick(list, order)
	spec.VectorAxis = oneOf(g, len(list), g.between(0, len(list)))
	for _, axis := range ir.Inverse(order)[:len(batch)] {
		if axis >= spec.VectorAxis {
			axis++
		}
		spec.IndexBatchAxes = append(spec.IndexBatchAxes, axis)
	}
	indexShape := list
	if len(spec.IndexedAxes) != 1 || spec.VectorAxis < len(list) || g.chance(2) {
		indexShape = slices.Insert(slices.Clone(list), spec.VectorAxis, len(spec.IndexedAxes))
	}

	sizes := ir.Pick(spec.Sizes, spec.SpannedAxes(len(shape)))
	rank := len(list) + len(sizes)
	spec.WindowAxes = oneOf(g, ir.Axes(rank)[len(list):], slices.Sorted(slices.Values(g.rand.Perm(rank)[:len(sizes)])))
	windows = slices.Clone(list)
	for i, axis := range spec.WindowAxes {
		windows = slices.Insert(windows, axis, sizes[i])
	}
	return spec, g.indices(g.indexType(), indexShape, limit), windows
}

func (g *generator) gather() value {
	x := g.pick(need{class: array.Any, minRank: 1, large: true})
	spec, indices, _ := g.indexing(x.Shape)
	return x.with(g.Op(ir.Gather, spec, x.Value, indices))
}

// scatter updates x, which is its first result. With carried, that keeps x's type and span.
func (g *generator) scatter(x value, carried bool) []value {
	gather, indices, windows := g.indexing(x.Shape)
	count := array.Count(ir.Pick(indices.Shape, gather.ListAxes(indices.Rank())))
	spec := ir.ScatterSpec{Indexing: gather.Indexing, Unique: count <= 1 && g.chance(2)}
	emit := func(combiner *ir.Region, updates *ir.Value) *ir.Value {
		return g.Emit(ir.Scatter, spec, []*ir.Value{x.Value, indices, updates}, combiner)[0]
	}
	switch choice := g.rand.IntN(8); {
	case choice < 3 && (!x.DType.Is(array.Inexact) || !carried && (x.exact() || count <= maxInexactTerms)):
		updates := g.operand(array.Of(x.DType, windows...), x.exact())
		s := g.admit(func() span { return x.join(updates.span).sum(count + 1) }, &x, &updates)
		return []value{{emit(g.Combiner(ir.Add, x.DType), updates.Value), s}}
	case choice == 3 && x.DType.Is(realTypes):
		return []value{x.with(emit(g.Combiner(oneOf(g, ir.Max, ir.Min), x.DType), g.update(x, windows)))}
	case choice == 4 && !carried:
		y := g.operand(array.Of(g.dtype(array.Integer), x.Shape...), true)
		scalars := []array.Type{{DType: x.DType}, {DType: y.DType}}
		combiner := g.Region(slices.Concat(scalars, scalars), func(p []*ir.Value) []*ir.Value {
			return []*ir.Value{p[2], g.Apply(ir.Sub, p[3], p[1])}
		})
		results := g.Emit(ir.Scatter, spec, []*ir.Value{x.Value, y.Value, indices, g.update(x, windows), g.update(y, windows)}, combiner)
		return []value{x.with(results[0]), y.with(results[1])}
	default:
		return []value{x.with(emit(g.Overwriter(x.DType), g.update(x, windows)))}
	}
}
