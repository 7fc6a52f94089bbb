package autodiff

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

func init() {
	rules[ir.DynamicSlice] = linear(func(s *site, ct *ir.Value) []*ir.Value {
		return one(s.Op(ir.DynamicUpdateSlice, nil, slices.Concat([]*ir.Value{s.like(s.x[0], 0), ct}, s.x[1:])...))
	})
	rules[ir.DynamicUpdateSlice] = linear(transposeUpdate)
	rules[ir.Gather] = linear(transposeGather)
	rules[ir.Scatter] = rule{jvp: scatterJVP, transpose: transposeScatter, expand: expandScatter}
	rules[ir.Sort].expand = func(*ir.Op) expansion { return sortByOrder }
	rules[ir.TopK].jvp = func(s *site) []*ir.Value { return one(s.takeAlong(s.dx[0], s.y[1], s.y[1].Rank()-1)) }
}

func transposeUpdate(s *site, ct *ir.Value) []*ir.Value {
	update, starts := s.x[1], s.x[2:]
	cts := make([]*ir.Value, 2)
	if s.active[1] { // The read comes first, so that the write can be in place.
		cts[1] = s.Op(ir.DynamicSlice, ir.Shape(update.Shape), prepend(ct, starts)...)
	}
	if s.active[0] {
		cts[0] = s.Op(ir.DynamicUpdateSlice, nil, slices.Concat([]*ir.Value{ct, s.like(update, 0)}, starts)...)
	}
	return cts
}

func (d deriver) scatterAdd(spec ir.ScatterSpec, target, indices, updates *ir.Value) *ir.Value {
	return d.Emit(ir.Scatter, spec, []*ir.Value{target, indices, updates}, d.Combiner(ir.Add, target.DType))[0]
}

func (d deriver) overwrite(spec ir.ScatterSpec, target, indices, updates *ir.Value) *ir.Value {
	return d.Emit(ir.Scatter, spec, []*ir.Value{target, indices, updates}, d.Overwriter(target.DType))[0]
}

// clamped moves each window inside an operand of this shape, as Gather does.
func (d deriver) clamped(spec ir.GatherSpec, indices *ir.Value, shape []int) *ir.Value {
	if indices.Len() == 0 {
		return indices
	}
	rooms := array.New(array.Of(indices.DType, len(spec.IndexedAxes)))
	for i, axis := range spec.IndexedAxes {
		rooms.SetFloat(i, float64(shape[axis]-spec.Sizes[axis]))
	}
	along := []int{spec.VectorAxis}
	if rooms.Len() == 1 {
		rooms.Shape, along = nil, nil
	}
	return d.Apply(ir.Clamp, d.like(indices, 0), indices, d.Broadcast(d.Constant(rooms), indices.Shape, along))
}

func transposeGather(s *site, ct *ir.Value) []*ir.Value {
	x, spec := s.x[0], s.op.Attr.(ir.GatherSpec)
	return one(s.scatterAdd(ir.ScatterSpec{Indexing: spec.Indexing}, s.like(x, 0), s.clamped(spec, s.x[1], x.Shape), ct))
}

// takeAlong picks from x along an axis, by indices that otherwise have x's shape.
func (d deriver) takeAlong(x, indices *ir.Value, axis int) *ir.Value {
	along, others := []int{axis}, ir.OtherAxes(x.Rank(), []int{axis})
	return d.Op(ir.Gather, ir.GatherSpec{
		Indexing: ir.Indexing{CollapsedAxes: along, IndexedAxes: along, OperandBatchAxes: others, IndexBatchAxes: others, VectorAxis: x.Rank()},
		Sizes:    ir.Repeat(1, x.Rank()),
	}, x, indices)
}

func sortByOrder(s *site) []*ir.Value {
	axis, shape := s.op.Axis(), s.x[0].Shape
	args := append(slices.Clone(s.x), s.Iota(array.Of(indexType(shape[axis]), shape...), axis))
	old := s.op.Regions[0]
	comparator := s.Region(append(ir.Types(old.Params), ir.Repeat(array.Of(indexType(shape[axis])), 2)...),
		func(p []*ir.Value) []*ir.Value { return s.source.Inline(old, p[:len(old.Params)]) })
	order := s.Emit(ir.Sort, ir.Axis(axis), args, comparator)[len(s.x)]
	return ir.Each(s.x, func(x *ir.Value) *ir.Value { return s.takeAlong(x, order, axis) })
}

// monoidOf is the op that a combiner consists of, or 0.
func monoidOf(op *ir.Op) ir.Kind {
	monoid, ok := op.Regions[0].Monoid()
	if !ok {
		return 0
	}
	return monoid
}

// written reads from x, for each element of a Scatter's updates, the one that it goes to.
// That of a dropped window is fill.
func (s *site) written(x *ir.Value, fill float64) *ir.Value {
	n := len(s.op.Results)
	indices, updates := s.x[n], s.x[n+1]
	spec := ir.GatherSpec{Indexing: s.op.Attr.(ir.ScatterSpec).Indexing, Sizes: ir.Repeat(1, x.Rank())}
	for i, axis := range spec.SpannedAxes(x.Rank()) {
		spec.Sizes[axis] = updates.Shape[spec.WindowAxes[i]]
	}
	fits := s.Compare(ir.EQ, indices, s.clamped(spec, indices, x.Shape))
	if spec.VectorAxis < fits.Rank() {
		fits = s.Reduce(ir.And, fits, spec.VectorAxis)
	}
	fits = s.Broadcast(fits, updates.Shape, ir.OtherAxes(updates.Rank(), spec.WindowAxes))
	read := s.Op(ir.Gather, spec, x, indices)
	return s.Where(fits, read, s.like(read, fill))
}

func isLinearScatter(op *ir.Op) bool {
	return len(op.Results) == 1 && (monoidOf(op) == ir.Add || op.Regions[0].Overwrites())
}

func scatterJVP(s *site) []*ir.Value {
	if isLinearScatter(s.op) {
		return onTangents(s)
	}
	// Among the target and the updates, those that equal the extreme share it.
	x, indices, updates, y, spec := s.x[0], s.x[1], s.x[2], s.y[0], s.op.Attr.(ir.ScatterSpec)
	stays, wins := s.Compare(ir.EQ, x, y), s.Compare(ir.EQ, updates, s.written(y, 0))
	ties := s.scatterAdd(spec, s.Convert(stays, array.Int32), indices, s.Convert(wins, array.Int32))
	total := s.scatterAdd(spec, s.Where(stays, s.orZeros(s.dx[0], x), 0), indices, s.Where(wins, s.orZeros(s.dx[2], updates), 0))
	return one(s.Div(total, s.Convert(ties, x.DType)))
}

func transposeScatter(s *site, ct *ir.Value) []*ir.Value {
	if !isLinearScatter(s.op) {
		return nil
	}
	indices, updates, spec := s.x[1], s.x[2], s.op.Attr.(ir.ScatterSpec)
	overwrites := s.op.Regions[0].Overwrites()
	cts := []*ir.Value{ct, nil, nil}
	if s.active[2] {
		cts[2] = s.written(ct, 0)
		if overwrites && !spec.Unique { // Only the last update of an element counts.
			order := s.numbered(updates.Shape)
			last := s.overwrite(spec, s.Full(array.Of(order.DType, ct.Shape...), 0), indices, order)
			cts[2] = s.Where(s.Compare(ir.EQ, order, s.written(last, 0)), cts[2], 0)
		}
	}
	if s.active[0] && overwrites {
		cts[0] = s.overwrite(spec, ct, indices, s.like(updates, 0))
	}
	return cts
}

func expandScatter(op *ir.Op) expansion {
	switch spec, monoid := op.Attr.(ir.ScatterSpec), monoidOf(op); {
	case isLinearScatter(op) || monoid == ir.Max || monoid == ir.Min:
		return nil
	case monoid == ir.Mul && spec.Unique:
		return func(s *site) []*ir.Value {
			return one(s.Mul(s.x[0], s.overwrite(spec, s.like(s.x[0], 1), s.x[1], s.x[2])))
		}
	default:
		return scatterInTurn
	}
}

// scatterInTurn applies any combiner, to one element after another.
func scatterInTurn(s *site) []*ir.Value {
	n := len(s.op.Results)
	flat := func(x *ir.Value) *ir.Value { return s.Reshape(x, x.Len()) }
	places := flat(s.written(s.numbered(s.x[0].Shape), -1))
	if places.Len() == 0 {
		return s.x[:n]
	}
	updates := ir.Each(s.x[n+1:], flat)
	targets := s.For(places.Len(), ir.Each(s.x[:n], flat), func(i *ir.Value, targets []*ir.Value) []*ir.Value {
		place := s.rows(one(places), i)[0]
		old := s.rows(targets, place)
		return s.withRows(targets, place, s.If(s.Ge(place, 0),
			func() []*ir.Value { return s.source.Inline(s.op.Regions[0], slices.Concat(old, s.rows(updates, i))) },
			func() []*ir.Value { return old }))
	})
	return ir.Each(targets, func(x *ir.Value) *ir.Value { return s.Reshape(x, s.x[0].Shape...) })
}
