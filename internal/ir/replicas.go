package ir

import (
	"fmt"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
)

// MaxReplicas bounds the replicas of a Replicate, each of which takes a goroutine and memory.
const MaxReplicas = 1 << 16

// Platform is what owns some devices. A back end knows its own by their type.
type Platform interface {
	// Len is the number of devices.
	Len() int
	String() string
}

// ReplicateSpec configures Replicate.
type ReplicateSpec struct {
	// Platform is nil for the devices of whichever back end runs the program: natively, this process's cores.
	Platform Platform
	// Devices holds the platform's number for the device of each replica.
	Devices []int
}

// Replicas is their number.
func (s ReplicateSpec) Replicas() int { return len(s.Devices) }

// Pattern is the way in which a Collective moves data within each group, of g replicas.
type Pattern uint8

// The patterns. Monoids apply from left to right, in the order of the group.
const (
	AllReduce     Pattern = iota // all get the operands combined
	AllGather                    // all get the operands, stacked on a new first axis
	ReduceScatter                // operands have g rows, and member i gets the rows i combined
	AllToAll                     // operands have g rows, and member i gets the rows i stacked
	FromFirst                    // all get the first member's operand
	Permute                      // each target gets its source's operand, and the others zeros
)

// String is the name of StableHLO's op.
func (p Pattern) String() string {
	return [...]string{"all_reduce", "all_gather", "reduce_scatter", "all_to_all", "collective_broadcast", "collective_permute"}[p]
}

// Combines reports whether the pattern has a monoid.
func (p Pattern) Combines() bool { return p == AllReduce || p == ReduceScatter }

// CollectiveSpec configures Collective.
type CollectiveSpec struct {
	Pattern Pattern
	Monoid  Kind
	// Groups are equal in size, and hold each replica once.
	Groups [][]int
	// Pairs are the sources and targets of a Permute, each within a group.
	Pairs [][2]int
}

// GroupSize is the number of replicas in each group.
func (s CollectiveSpec) GroupSize() int { return len(s.Groups[0]) }

// Replicas is the number in all groups together.
func (s CollectiveSpec) Replicas() int { return len(s.Groups) * s.GroupSize() }

// As returns another pattern on the same groups, which adds if it combines.
func (s CollectiveSpec) As(p Pattern) CollectiveSpec {
	if p.Combines() {
		return CollectiveSpec{Pattern: p, Monoid: Add, Groups: s.Groups}
	}
	return CollectiveSpec{Pattern: p, Groups: s.Groups}
}

// OneGroup is the group of all n replicas.
func OneGroup(n int) [][]int { return [][]int{Axes(n)} }

// CheckGroups says why groups do not divide n replicas, if they do not.
func CheckGroups(groups [][]int, n int) error {
	seen := make([]bool, n)
	for _, group := range groups {
		if len(group) != len(groups[0]) {
			return fmt.Errorf("the groups %v must be equal in size", groups)
		}
		for _, id := range group {
			switch {
			case id < 0 || id >= n:
				return fmt.Errorf("the groups %v name replica %d, but there are %d replicas", groups, id, n)
			case seen[id]:
				return fmt.Errorf("the groups %v name replica %d twice", groups, id)
			}
			seen[id] = true
		}
	}
	if missing := slices.Index(seen, false); missing >= 0 {
		return fmt.Errorf("the groups %v leave out replica %d", groups, missing)
	}
	return nil
}

func init() {
	define(Replicate, "replicate", variadic, 1, inferReplicate)
	define(Collective, "collective", 1, 0, inferCollective)
}

func inferReplicate(op *Op) []array.Type {
	n := op.Attr.(ReplicateSpec).Replicas()
	op.require(n > 0 && n <= MaxReplicas, "the number of replicas must be from 1 to 65536")
	for inner := range op.Regions[0].WithCallees() {
		if inner.Kind == Replicate {
			op.fail("replication cannot be nested, but its body replicates at %v", inner.Pos)
		}
		if spec, ok := inner.Attr.(CollectiveSpec); ok && spec.Replicas() != n {
			inner.fail("its groups hold %d replicas, but there are %d", spec.Replicas(), n)
		}
	}
	return inferRows(op, n)
}

func inferCollective(op *Op) []array.Type {
	spec, x := op.Attr.(CollectiveSpec), op.Args[0]
	op.require(len(spec.Groups) > 0 && spec.GroupSize() > 0, "needs a group of replicas")
	if err := CheckGroups(spec.Groups, spec.Replicas()); err != nil {
		op.fail("%v", err)
	}
	if spec.Pattern.Combines() {
		op.require(spec.Monoid.Has(Monoidal), "needs a monoid")
		op.requireClass(x, spec.Monoid.Accepts())
		op.require(spec.Monoid == Add || !x.DType.Is(array.Complex), "complex numbers can only be added")
	}
	if (spec.Pattern == ReduceScatter || spec.Pattern == AllToAll) && (x.Rank() == 0 || x.Shape[0] != spec.GroupSize()) {
		op.fail("the operand needs a row for each of the %d replicas of a group", spec.GroupSize())
	}
	switch spec.Pattern {
	case AllGather:
		return one(x.DType, slices.Concat([]int{spec.GroupSize()}, x.Shape))
	case ReduceScatter:
		return one(x.DType, x.Shape[1:])
	case Permute:
		op.requirePairs(spec)
	}
	return Types(op.Args)
}

func (op *Op) requirePairs(spec CollectiveSpec) {
	n := spec.Replicas()
	groupOf, used := make([]int, n), make([][2]bool, n)
	for i, group := range spec.Groups {
		for _, id := range group {
			groupOf[id] = i
		}
	}
	for _, pair := range spec.Pairs {
		for end, id := range pair {
			if id < 0 || id >= n {
				op.fail("the pair %v names replica %d, but there are %d replicas", pair, id, n)
			}
			if used[id][end] {
				op.fail("replica %d is the %s of two pairs", id, [...]string{"source", "target"}[end])
			}
			used[id][end] = true
		}
		op.require(groupOf[pair[0]] == groupOf[pair[1]], "a pair must be within one group")
	}
}

// JoinShards is JoinAxis, but leaves scalars stacked.
func (b *Builder) JoinShards(x *Value, axis int) *Value {
	if x.Rank() == 1 {
		return x
	}
	return b.JoinAxis(x, axis)
}

// MeshGroups lists the groups of a row-major mesh whose members differ only along axes.
func MeshGroups(shape, axes []int) [][]int {
	ids, strides := []int{0}, array.Strides(shape)
	for _, axis := range slices.Concat(OtherAxes(len(shape), axes), axes) {
		var finer []int
		for _, id := range ids {
			for i := range shape[axis] {
				finer = append(finer, id+i*strides[axis])
			}
		}
		ids = finer
	}
	return slices.Collect(slices.Chunk(ids, array.Count(Pick(shape, axes))))
}

// Unreplicated emits a Collective that no Replicate encloses. It raises a fault unless that is for one replica.
func (b *Builder) Unreplicated(op *Op, x *Value) *Value {
	spec := op.Attr.(CollectiveSpec)
	if n := spec.Replicas(); n > 1 {
		panic(op.Fault(fault.ErrInvalid, "this is the code of one of %d replicas: run it with --shard and --replicas %[1]d, or Apply it within Replicate or Shard", n))
	}
	return b.Alone(spec, x)
}

// Alone emits what a collective gives in a group of one.
func (b *Builder) Alone(spec CollectiveSpec, x *Value) *Value {
	switch {
	case spec.Pattern == AllGather:
		return b.Reshape(x, slices.Concat([]int{1}, x.Shape)...)
	case spec.Pattern == ReduceScatter:
		return b.Row(x, 0)
	case spec.Pattern == Permute && len(spec.Pairs) == 0:
		return b.Full(x.Type, 0)
	default:
		return x
	}
}

// Received lists by replica the results of a collective whose operands are the rows of sent.
// Replicas of a group that get the same result get the same value.
func (b *Builder) Received(spec CollectiveSpec, sent *Value) []*Value {
	all := make([]*Value, spec.Replicas())
	for _, group := range spec.Groups {
		var rows []*Value
		for _, id := range group {
			rows = append(rows, b.Row(sent, id))
		}
		var whole *Value
		switch {
		case spec.Pattern.Combines():
			whole = rows[0]
			for _, row := range rows[1:] {
				whole = b.Apply(spec.Monoid, whole, row)
			}
		case spec.Pattern == AllGather:
			whole = b.Stack(rows)
		case spec.Pattern == AllToAll:
			whole = b.MoveAxis(b.Stack(rows), 1, 0)
		case spec.Pattern == FromFirst:
			whole = rows[0]
		default:
			whole = b.Full(rows[0].Type, 0)
		}
		for i, id := range group {
			all[id] = whole
			if spec.Pattern == ReduceScatter || spec.Pattern == AllToAll {
				all[id] = b.Row(whole, i)
			}
		}
	}
	for _, pair := range spec.Pairs {
		all[pair[1]] = b.Row(sent, pair[0])
	}
	return all
}

// Largest gives, for each position, the least shape that holds that type of all the lists.
func Largest(lists [][]array.Type) [][]int {
	shapes := make([][]int, len(lists[0]))
	for k := range shapes {
		shapes[k] = make([]int, lists[0][k].Rank())
		for _, types := range lists {
			for axis, dim := range types[k].Shape {
				shapes[k][axis] = max(shapes[k][axis], dim)
			}
		}
	}
	return shapes
}
