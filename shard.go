package weft

import (
	"cmp"
	"maps"
	"math/bits"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/front/trace"
	"github.com/weft/weft/internal/front/tree"
	"github.com/weft/weft/internal/ir"
)

// Shard cuts each tensor of x along its first axis into equal parts, runs fn on them as [Replicate]
// does, and joins the results along their first axes. Scalar results are stacked.
//
// It takes [WithAxis] or [WithAxes], [WithResultAxis] or [WithResultAxes], [WithFirstShard] and [WithPadding].
func Shard[X, Y any](g *Graph, devices Devices, x X, fn func(r *Replica, part X) Y, options ...Option) Y {
	defer trace.Blame("Shard")
	s, n := shardingOf(options, true), devices.spec().Replicas()
	if s.padding != nil {
		return joinUneven(s, replicate(g, "Shard", devices, cutInto(s, x, n), s.padding, fn))
	}
	in, out := &arguments[X]{Shape: tree.ShapeOf(x)}, alike[Y]{}
	for k, leaf := range tensorLeaves(x) {
		in.stacks = append(in.stacks, leaf.Tensor.op("Shard", func(b builder, x node) node {
			return cutEvenly(b.Builder, nameOf(leaf), x, s.axes.at(k, len(in.Tensors)), n)
		}).v)
	}
	s.axes.require(len(in.Tensors))
	stacks := in.run(g, "Shard", devices, func(r *Replica, rows []*trace.Value, call func([]*trace.Value) X) []*trace.Value {
		return out.add(fn(r, call(rows)))
	})
	return joined(s, out.With(out.Tensors), func(k int) Tensor { return Tensor{trace.Row(stacks[k], 0)} }, func(k, axis int) Tensor {
		return Tensor{stacks[k]}.op("Shard", func(b builder, stack node) node { return b.JoinShards(stack, axis) })
	})
}

// Shards returns the n parts that [Shard] would cut x into, such as for the channels of [Infeed].
// It takes [WithAxis] or [WithAxes] and, for lengths that do not divide, [WithPadding], but pads nothing.
func Shards[X any](x X, n int, options ...Option) []X {
	defer trace.Blame("Shards")
	s := shardingOf(options, true)
	for _, o := range options {
		o.require(!slices.Contains([]string{"WithResultAxis", "WithResultAxes", "WithFirstShard"}, o.common().Name))
	}
	return cutInto(s, x, CPUs(n).spec().Replicas())
}

func tensorLeaves[T any](t T) []Leaf {
	return slices.DeleteFunc(Leaves(t), func(leaf Leaf) bool { return leaf.Var != nil })
}

// cutInto gives the first parts one row more, where a length does not divide.
func cutInto[X any](s sharding, x X, n int) []X {
	shape, leaves, parts := tree.ShapeOf(x), tensorLeaves(x), make([]X, n)
	s.axes.require(len(leaves))
	for id := range parts {
		tensors := make([]*trace.Value, len(leaves))
		for k, leaf := range leaves {
			tensors[k] = leaf.Tensor.op("Shard", func(b builder, x node) node {
				if s.padding == nil {
					requireDivisible(nameOf(leaf), x.Type, s.axes.at(k, len(leaves)), n)
				}
				axis := axisOf(nameOf(leaf), x.Type, s.axes.at(k, len(leaves)))
				start := func(id int) int { return id*(x.Shape[axis]/n) + min(id, x.Shape[axis]%n) }
				return b.SliceAxis(x, axis, start(id), start(id+1))
			}).v
		}
		parts[id] = shape.With(tensors)
	}
	return parts
}

// joined returns a tree like one replica's result, with each tensor from the first shard or from all.
func joined[Y any](s sharding, like Y, first func(k int) Tensor, all func(k, axis int) Tensor) Y {
	leaves := tensorLeaves(like)
	s.resultAxes.require(len(leaves))
	s.first.require(len(leaves))
	k := -1
	return MapLeaves(like, func(leaf Leaf) Tensor {
		k++
		if s.first.at(k, len(leaves)) {
			return first(k)
		}
		t := leaf.Tensor.v.Type()
		return all(k, axisOf("the result "+leaf.Path, array.Of(t.DType, atLeastVector(t.Shape)...), s.resultAxes.at(k, len(leaves))))
	})
}

func joinUneven[Y any](s sharding, ys []Y) Y {
	parts := make([][]Tensor, len(tensorLeaves(ys[0])))
	for _, y := range ys {
		Zip(ys[0], y, func(x, _ Tensor) Tensor { return x }) // their constants must agree
		for k, leaf := range tensorLeaves(y) {
			parts[k] = append(parts[k], leaf.Tensor)
		}
	}
	return joined(s, ys[0], func(k int) Tensor { return parts[k][0] }, func(k, axis int) Tensor {
		if parts[k][0].v.Type().Rank() == 0 {
			return Stack(0, parts[k]...)
		}
		return Concat(axis, parts[k]...)
	})
}

// sharding holds the options of Shard and Replicate.
type sharding struct {
	axes, resultAxes perTensor[int]
	first            perTensor[bool]
	padding          *Padding
}

// perTensor is a setting for all tensors of a tree, or a list with one for each.
type perTensor[T any] struct {
	all    T
	each   []T
	listBy string // the option that gave the list, if one did
}

func (p perTensor[T]) require(tensors int) {
	if p.listBy != "" && len(p.each) != tensors {
		invalid("%s has %d entries, but needs one for each of the %d tensors", p.listBy, len(p.each), tensors)
	}
}

func (p perTensor[T]) at(k, tensors int) T {
	p.require(tensors)
	if p.listBy != "" {
		return p.each[k]
	}
	return p.all
}

func shardingOf(options []Option, cuts bool) (s sharding) {
	for _, o := range options {
		o.require(o.sharding != nil && (cuts || o.common().Name == "WithPadding"))
		o.sharding(&s)
	}
	return s
}

// WithAxes has [Shard] cut each tensor of its argument along its own axis. They are in the order of [Leaves].
func WithAxes(axes ...int) Option {
	list := perTensor[int]{each: slices.Clone(axes), listBy: "WithAxes"}
	return Option{box: named(list.listBy, true), sharding: func(s *sharding) { s.axes = list }}
}

// WithResultAxes has [Shard] join each tensor of its result along its own axis. They are in the order of [Leaves].
func WithResultAxes(axes ...int) Option {
	list := perTensor[int]{each: slices.Clone(axes), listBy: "WithResultAxes"}
	return Option{box: named(list.listBy, true), sharding: func(s *sharding) { s.resultAxes = list }}
}

// WithFirstShard has [Shard] return the first replica's result, rather than join all: for every
// tensor or, given a flag for each in the order of [Leaves], for those that are marked.
func WithFirstShard(marked ...bool) Option {
	list := perTensor[bool]{all: len(marked) == 0 || marked[0]}
	if len(marked) > 1 {
		list.each, list.listBy = slices.Clone(marked), "WithFirstShard"
	}
	return Option{box: named("WithFirstShard", true), sharding: func(s *sharding) { s.first = list }}
}

// Padding says how tensors that differ in shape between replicas are brought to one.
type Padding struct {
	// Bounds gives, by a [Leaf]'s path, the shape to pad to. A dimension of -1, like all of a
	// tensor that is not listed, is padded to that of the largest replica.
	Bounds map[string][]int
	// PowerOfTwo rounds such a dimension up to a power of two, at least 2, if it differs between replicas.
	PowerOfTwo bool
	// Visible has the function see the padded tensors, with zeros at the end of each axis, and mask them
	// itself by [Replica.Length]. Otherwise it sees the true shapes, and is traced once for each set of them.
	Visible bool
}

// WithPadding lets the arguments of [Replicate] differ in shape, and [Shard] cut lengths
// that do not divide, of which the first replicas then get one row more.
func WithPadding(p Padding) Option {
	p.Bounds = maps.Clone(p.Bounds)
	return Option{box: named("WithPadding", true), sharding: func(s *sharding) { s.padding = &p }}
}

// shapes gives the shape that each tensor is padded to, from its type in each replica.
func (p *Padding) shapes(leaves []Leaf, types [][]array.Type) [][]int {
	for _, path := range slices.Sorted(maps.Keys(p.Bounds)) {
		if !slices.ContainsFunc(leaves, func(leaf Leaf) bool { return leaf.Path == path }) {
			invalid("there is a bound for %q, but the argument has no such tensor", path)
		}
	}
	shapes := ir.Largest(types)
	for k, shape := range shapes {
		bound, bounded := p.Bounds[leaves[k].Path]
		if !bounded {
			bound = ir.Repeat(-1, len(shape))
		}
		if len(bound) != len(shape) || slices.ContainsFunc(bound, func(dim int) bool { return dim < -1 }) {
			invalid("%s is %v, so its bound %v needs %d dimensions, each -1 or a length", nameOf(leaves[k]), types[0][k], bound, len(shape))
		}
		for axis, largest := range shape {
			switch id := slices.IndexFunc(types, func(t []array.Type) bool { return t[k].Shape[axis] == largest }); {
			case bound[axis] >= largest:
				shape[axis] = bound[axis]
			case bound[axis] >= 0:
				invalid("%s is %v in replica %d, which exceeds its bound %v", nameOf(leaves[k]), types[id][k], id, bound)
			case p.PowerOfTwo && slices.ContainsFunc(types, func(t []array.Type) bool { return t[k].Shape[axis] != largest }):
				shape[axis] = 1 << cmp.Or(bits.Len(uint(largest-1)), 1)
			}
		}
	}
	return shapes
}
