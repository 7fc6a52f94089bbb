package ir

import (
	"iter"
	"slices"

	"github.com/weft/weft/internal/base/array"
)

func init() { define(AcrossLanes, "across_lanes", variadic, variadic, inferAcrossLanes) }

// LargeInLane is the number of elements above which the lanes of a map should not each hold an array that they can share.
const LargeInLane = 256

func inferAcrossLanes(op *Op) []array.Type {
	if len(op.Regions) == 0 {
		op.require(len(op.Args) == 1, "sums one operand")
		op.requireClass(op.Args[0], array.Integer|array.Inexact)
		return Types(op.Args)
	}
	body := op.Regions[0]
	op.require(len(op.Regions) == 1 && len(op.Args) > 0 && op.Args[0].Equal(array.Of(array.Int32)) && len(body.Params) > 0,
		"needs the lane's index, and one region")
	lanes := body.Params[0].Len()
	params := one(array.Bool, []int{lanes})
	for _, x := range op.Args[1:] {
		params = append(params, array.Of(x.DType, slices.Concat([]int{lanes}, x.Shape)...))
	}
	op.requireTypes("the parameters of the region", body.Params, params)
	return Types(body.Results)
}

// Crossings yields the AcrossLanes ops in r and its callees that belong to a map around r.
func (r *Region) Crossings() iter.Seq[*Op] {
	return func(yield func(*Op) bool) { r.crossings(yield) }
}

func (r *Region) crossings(yield func(*Op) bool) bool {
	return !slices.ContainsFunc(r.Ops, func(op *Op) bool { return !op.crossings(yield) })
}

func (op *Op) crossings(yield func(*Op) bool) bool {
	switch op.Kind {
	case AcrossLanes:
		return yield(op)
	case Call:
		return op.Callee().Body.crossings(yield)
	case While, Case:
		return !slices.ContainsFunc(op.Regions, func(r *Region) bool { return !r.crossings(yield) })
	default:
		return true
	}
}

// CrossesLanes reports whether op's results depend on which other lanes of the map around it run it too.
func (op *Op) CrossesLanes() bool { return !op.crossings(func(*Op) bool { return false }) }

// CrossesLanes reports whether an op of r does.
func (r *Region) CrossesLanes() bool { return slices.ContainsFunc(r.Ops, (*Op).CrossesLanes) }

// LaneLimits lists the run-time bounds on a ParallelFor's lanes.
func (op *Op) LaneLimits() (limits []*Value) {
	for _, x := range op.Args {
		if x.Is(Extent) && x.Op.Axis() == 0 && len(x.Op.Args) == 2 {
			limits = append(limits, x.Op.Args[1])
		}
	}
	return limits
}

// InChunks emits what a ParallelFor over xs gives, as maps of at most chunk lanes that run
// in turn. body builds the region of such a map, whose lane 0 is the whole's lane first.
func (b *Builder) InChunks(lanes, chunk int, xs []*Value, body func(first *Value, lanes int) *Region) []*Value {
	return b.inChunks(lanes, nil, chunk, xs, body)
}

// InChunksUpTo is InChunks for only the first lanes: as many as an Int32 scalar says. xs have whole chunks, and there is one at least.
func (b *Builder) InChunksUpTo(length *Value, chunk int, xs []*Value, body func(first *Value, lanes int) *Region) []*Value {
	return b.inChunks(xs[0].Shape[0], length, chunk, xs, body)
}

func (b *Builder) inChunks(lanes int, length *Value, chunk int, xs []*Value, body func(first *Value, lanes int) *Region) []*Value {
	number := func(n int) *Value { return b.Scalar(array.Int32, float64(n)) }
	from := func(first, x *Value) []*Value { return slices.Concat([]*Value{first}, Repeat(number(0), x.Rank()-1)) }
	part := func(first *Value, n int) []*Value {
		rows := make([]*Value, len(xs))
		for i, x := range xs {
			rows[i] = b.Op(DynamicSlice, Shape(With(x.Shape, 0, n)), slices.Concat([]*Value{x}, from(first, x))...)
			if length != nil {
				rows[i] = b.Op(Extent, Axis(0), rows[i], b.Apply(Min, b.Apply(Sub, length, first), number(n)))
			}
		}
		return b.Emit(ParallelFor, Lanes(n), rows, body(first, n))
	}
	write := func(stack, rows, first *Value) *Value {
		return b.Op(DynamicUpdateSlice, nil, slices.Concat([]*Value{stack, rows}, from(first, stack))...)
	}
	whole := lanes - lanes%chunk
	trip := b.Region(one(array.Int32, nil), func(p []*Value) []*Value {
		next := []*Value{b.Apply(Add, p[0], number(chunk))}
		for _, rows := range part(p[0], chunk) { // only now is it known what the loop must carry
			next = append(next, write(b.Param(array.Of(rows.DType, With(rows.Shape, 0, lanes)...)), rows, p[0]))
		}
		return next
	})
	var state []*Value
	for _, p := range trip.Params {
		state = append(state, b.Full(p.Type, 0))
	}
	test := b.Region(Types(state), func(p []*Value) []*Value {
		if length != nil {
			return []*Value{b.Compare(LT, p[0], length)}
		}
		return []*Value{b.Compare(LT, p[0], number(whole))}
	})
	stacks := slices.Clone(b.Emit(While, nil, state, test, trip)[1:])
	if whole < lanes {
		for i, rows := range part(number(whole), lanes-whole) {
			stacks[i] = write(stacks[i], rows, number(whole))
		}
	}
	return stacks
}
