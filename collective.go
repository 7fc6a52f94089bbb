package weft

import (
	"context"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/front/trace"
	"github.com/weft/weft/internal/front/tree"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/compose"
)

// Replica is what the function given to [Replicate] or [Shard] knows of the others, and means nothing
// outside it. Its collectives work within groups, by default one of all replicas. All members of a group
// must reach the same ones, in the same order, or the call fails. Sums are made in the order of the group.
//
// A nil *Replica is a lone one, so the same code also runs without replication.
type Replica struct {
	g       *trace.Graph
	inner   *trace.Replica
	groups  [][]int
	padded  bool
	lengths map[*trace.Value][][]int // by replica, the true shapes of an argument whose padding shows
}

// ID is the replica's position in the list of devices, an Int32 scalar.
func (r *Replica) ID() Tensor {
	if r == nil {
		return Scalar[int32](0)
	}
	return Tensor{r.inner.ID}
}

// GroupSize is the number of replicas that take part in a collective: all, unless r comes from [Replica.Within].
func (r *Replica) GroupSize() int {
	if r == nil {
		return 1
	}
	return len(r.groups[0])
}

func (r *Replica) count() int {
	if r == nil {
		return 1
	}
	return len(r.groups) * r.GroupSize()
}

// Within returns the same replica, with collectives that work within these groups of replica
// ids. They must be equal in size, and hold each replica once. [Devices.Groups] makes those of a mesh.
func (r *Replica) Within(groups [][]int) *Replica {
	defer trace.Blame("Within")
	if err := ir.CheckGroups(groups, r.count()); err != nil {
		invalid("%v", err)
	}
	if r == nil {
		return nil
	}
	within := *r
	within.groups = nil
	for _, group := range groups {
		within.groups = append(within.groups, slices.Clone(group))
	}
	return &within
}

// exchange emits a collective.
type exchange func(spec ir.CollectiveSpec, x node) node

// collective spells an op that exchanges data. A lone replica has only itself to do that with.
func (r *Replica) collective(name string, x Tensor, build func(b *ir.Builder, spec ir.CollectiveSpec, send exchange, x node) node) Tensor {
	if r == nil {
		return x.op(name, func(b builder, x node) node {
			return build(b.Builder, ir.CollectiveSpec{Groups: ir.OneGroup(1)}, b.Alone, x)
		})
	}
	defer trace.Blame(name)
	return Tensor{r.g.Collective(r.inner, x.v, func(b *ir.Builder, x node) node {
		return build(b, ir.CollectiveSpec{Groups: r.groups}, func(spec ir.CollectiveSpec, x node) node { return b.Op(ir.Collective, spec, x) }, x)
	})}
}

func (r *Replica) reduce(name string, monoid ir.Kind, class array.Class, x Tensor) Tensor {
	return r.collective(name, x, func(_ *ir.Builder, spec ir.CollectiveSpec, send exchange, x node) node {
		if !x.DType.Is(class) {
			invalid("does not apply to %v: Cast it", x.Type)
		}
		spec.Pattern, spec.Monoid = ir.AllReduce, monoid
		return send(spec, x)
	})
}

// Sum gives each replica the sum of x over its group.
func (r *Replica) Sum(x Tensor) Tensor { return r.reduce("Sum", ir.Add, array.Number, x) }

// Max gives each replica the elementwise maximum of x over its group.
func (r *Replica) Max(x Tensor) Tensor { return r.reduce("Max", ir.Max, array.Any&^array.Complex, x) }

// Min gives each replica the elementwise minimum of x over its group.
func (r *Replica) Min(x Tensor) Tensor { return r.reduce("Min", ir.Min, array.Any&^array.Complex, x) }

// Mean gives each replica the mean of the floats x over its group.
func (r *Replica) Mean(x Tensor) Tensor {
	defer trace.Blame("Mean")
	wide := x
	if x.v.Type().DType.IsHalf() { // The sum may not fit.
		wide = x.Cast(Float32)
	}
	return r.reduce("Mean", ir.Add, array.Inexact, wide).Div(r.GroupSize()).Cast(x.DType())
}

// AllGather gives each replica the x of all in its group, joined along an axis. Scalars are stacked.
func (r *Replica) AllGather(x Tensor, axis int) Tensor {
	return r.collective("AllGather", x, func(b *ir.Builder, spec ir.CollectiveSpec, send exchange, x node) node {
		axis := axisOf("the operand", array.Of(x.DType, atLeastVector(x.Shape)...), axis)
		return b.JoinShards(send(spec.As(ir.AllGather), x), axis)
	})
}

// ReduceScatter cuts the sum of x over the group along an axis, and gives each member its part.
func (r *Replica) ReduceScatter(x Tensor, axis int) Tensor {
	return r.collective("ReduceScatter", x, func(b *ir.Builder, spec ir.CollectiveSpec, send exchange, x node) node {
		if !x.DType.Is(array.Number) {
			invalid("does not apply to %v: Cast it", x.Type)
		}
		return send(spec.As(ir.ReduceScatter), cutEvenly(b, "the operand", x, axis, spec.GroupSize()))
	})
}

// AllToAll cuts x along one axis into a part for each member of the group. Each joins the parts that it gets along another.
func (r *Replica) AllToAll(x Tensor, splitAxis, joinAxis int) Tensor {
	return r.collective("AllToAll", x, func(b *ir.Builder, spec ir.CollectiveSpec, send exchange, x node) node {
		return b.JoinAxis(send(spec.As(ir.AllToAll), cutEvenly(b, "the operand", x, splitAxis, spec.GroupSize())), axisOf("the operand", x.Type, joinAxis))
	})
}

// Permute sends x from the first of each pair to the second, which are positions in the group. No
// replica may send or receive twice, and one that receives nothing gets zeros.
func (r *Replica) Permute(x Tensor, pairs [][2]int) Tensor {
	return r.collective("Permute", x, func(_ *ir.Builder, spec ir.CollectiveSpec, send exchange, x node) node {
		spec = spec.As(ir.Permute)
		for i, pair := range pairs {
			for end, role := range []string{"source", "target"} {
				requirePosition(role, pair[end], spec)
				if slices.ContainsFunc(pairs[:i], func(other [2]int) bool { return other[end] == pair[end] }) {
					invalid("replica %d is the %s of two pairs", pair[end], role)
				}
			}
			for _, group := range spec.Groups {
				spec.Pairs = append(spec.Pairs, [2]int{group[pair[0]], group[pair[1]]})
			}
		}
		return send(spec, x)
	})
}

// Broadcast gives each replica the x of the one at position root in its group.
func (r *Replica) Broadcast(x Tensor, root int) Tensor {
	return r.collective("Broadcast", x, func(_ *ir.Builder, spec ir.CollectiveSpec, send exchange, x node) node {
		requirePosition("root", root, spec)
		turned := ir.CollectiveSpec{Pattern: ir.FromFirst}
		for _, group := range spec.Groups {
			turned.Groups = append(turned.Groups, slices.Concat(group[root:], group[:root]))
		}
		return send(turned, x)
	})
}

func requirePosition(role string, position int, spec ir.CollectiveSpec) {
	if position < 0 || position >= spec.GroupSize() {
		invalid("the %s is %d, but a group has %d replicas", role, position, spec.GroupSize())
	}
}

// Length is the length that an axis of x had before it was padded, as an Int32 scalar. It
// differs from the dimension only for a tensor of the argument, under [Padding.Visible].
func (r *Replica) Length(x Tensor, axis int) Tensor {
	defer trace.Blame("Length")
	t := x.v.Type()
	axis = axisOf("the tensor", t, axis)
	compose.RequireCount(array.Int32, t.Shape[axis])
	if r == nil || r.lengths == nil {
		return Scalar(int32(t.Shape[axis]))
	}
	if r.lengths[x.v] == nil {
		invalid("only the tensors of the replica's argument have a known length")
	}
	var lengths []int
	for _, shape := range r.lengths[x.v] {
		lengths = append(lengths, shape[axis])
	}
	return r.own(lengths)
}

// own gives each replica its entry of a table.
func (r *Replica) own(table []int) Tensor {
	narrow := make([]int32, len(table))
	for i, x := range table {
		narrow[i] = int32(x)
	}
	return r.ID().op("Replicate", func(b builder, id node) node {
		return b.Reshape(b.Op(ir.DynamicSlice, ir.Shape{1}, b.Constant(array.From(narrow, len(narrow))), id))
	})
}

// Infeed takes the next value from the replica's channel, feeds[id], when the program gets here. It must be
// a tree like like, whose elements are not read. If the channel is closed, the call fails.
func Infeed[T any, C ~chan T | ~<-chan T](g *Graph, r *Replica, feeds []C, like T) T {
	defer trace.Blame("Infeed")
	if r != nil && r.padded {
		invalid("replicas whose arguments are padded can have no infeed, as its shapes are fixed")
	}
	shape, feedOf := tree.ShapeOf(like), channelsOf(r, feeds)
	return shape.With(g.graph().Host("Infeed", valuesOf(r.ID()), trace.Types(shape.Tensors),
		func(ctx context.Context, id []*trace.Value) ([]*trace.Value, error) {
			select {
			case next, open := <-feedOf(id[0]):
				if !open {
					return nil, fault.New(ErrInvalid, "the channel is closed")
				}
				return shape.Match(next, "the channel must carry what was announced", "as announced", "as received"), nil
			case <-ctx.Done():
				return nil, ctx.Err()
			}
		}))
}

// Outfeed sends a concrete copy of x to the replica's channel, feeds[id], when the program gets here. It waits for room.
func Outfeed[T any, C ~chan T | ~chan<- T](g *Graph, r *Replica, feeds []C, x T) {
	defer trace.Blame("Outfeed")
	shape, feedOf := tree.ShapeOf(x), channelsOf(r, feeds)
	g.graph().Host("Outfeed", slices.Concat(valuesOf(r.ID()), shape.Tensors), nil,
		func(ctx context.Context, args []*trace.Value) ([]*trace.Value, error) {
			select {
			case feedOf(args[0]) <- shape.With(args[1:]):
				return nil, nil
			case <-ctx.Done():
				return nil, ctx.Err()
			}
		})
}

// channelsOf returns what finds the channel of a running replica. Those of other processes may be nil.
func channelsOf[C comparable](r *Replica, feeds []C) func(id *trace.Value) C {
	if len(feeds) != r.count() {
		invalid("there are %d channels, but each of the %d replicas needs one", len(feeds), r.count())
	}
	feeds = slices.Clone(feeds)
	return func(id *trace.Value) (none C) {
		feed := feeds[id.Array().Int(0)]
		if feed == none {
			invalid("the channel is nil")
		}
		return feed
	}
}

// axisOf resolves an axis that may count from the end.
func axisOf(what string, t array.Type, axis int) int {
	if axis >= t.Rank() || axis < -t.Rank() {
		invalid("%s is %v, and has no axis %d", what, t, axis)
	}
	return (axis + t.Rank()) % t.Rank()
}

// atLeastVector is the shape by whose axes shards of this shape are joined.
func atLeastVector(shape []int) []int {
	if len(shape) == 0 {
		return []int{1}
	}
	return shape
}

func cutEvenly(b *ir.Builder, what string, x node, axis, n int) node {
	requireDivisible(what, x.Type, axis, n)
	return b.CutAxis(x, axisOf(what, x.Type, axis), n)
}

func requireDivisible(what string, t array.Type, axis, n int) {
	if length := t.Shape[axisOf(what, t, axis)]; length%n != 0 {
		invalid("%s is %v, and its length %d on axis %d does not divide among %d replicas", what, t, length, axis, n)
	}
}
