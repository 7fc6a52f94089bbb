package tpu

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/compose"
	"github.com/weft/weft/internal/load/dataflow"
	"github.com/weft/weft/internal/load/tensorflow/node"
)

// rows reads a matrix of replica ids.
func rows(c *dataflow.Context, ids *ir.Value) [][]int {
	if ids.Len() == 0 {
		return nil
	}
	if ids.Rank() != 2 {
		c.Invalid("the replica ids must be a matrix, not %v", ids.Type)
	}
	return slices.Collect(slices.Chunk(c.Ints(ids), ids.Shape[1]))
}

// everyone is a collective among all replicas.
func everyone(c *dataflow.Context) ir.CollectiveSpec {
	_, count := c.Replica()
	return ir.CollectiveSpec{Groups: ir.OneGroup(count)}
}

// within is a collective in the groups that the rows of a matrix list, or among all replicas if that is empty.
func within(c *dataflow.Context, assignment *ir.Value) ir.CollectiveSpec {
	if groups := rows(c, assignment); groups != nil {
		return ir.CollectiveSpec{Groups: groups}
	}
	return everyone(c)
}

// parts cuts an axis of x into a row for each member of a group.
func parts(c *dataflow.Context, spec ir.CollectiveSpec, x *ir.Value, axis int) *ir.Value {
	axis = compose.Axis(axis, x.Rank())
	if x.Shape[axis]%spec.GroupSize() != 0 {
		c.Invalid("axis %d of %v cannot be divided among the %d replicas of a group", axis, x.Type, spec.GroupSize())
	}
	return c.CutAxis(x, axis, spec.GroupSize())
}

// reduction is how a collective combines its operands.
type reduction struct {
	monoid ir.Kind
	mean   bool
}

func reductionOf(n *node.Node, attr string) reduction {
	name := n.Choice(attr, "Add", "Mean", "Mul", "Min", "Max")
	return reduction{map[string]ir.Kind{"Add": ir.Add, "Mean": ir.Add, "Mul": ir.Mul, "Min": ir.Min, "Max": ir.Max}[name], name == "Mean"}
}

func (r reduction) emit(c *dataflow.Context, spec ir.CollectiveSpec, p ir.Pattern, x *ir.Value) *ir.Value {
	spec.Pattern, spec.Monoid = p, r.monoid
	if x = c.Exchange(spec, x); r.mean {
		return c.Div(x, spec.GroupSize())
	}
	return x
}

func crossReplicaSum(c *dataflow.Context) {
	c.Return(c.Exchange(within(c, c.In(1)).As(ir.AllReduce), c.In(0)))
}

func allReduce(n *node.Node) dataflow.Lowering {
	r := reductionOf(n, "reduce_op")
	n.Choice("mode", "CrossReplica", "CrossReplicaAndPartition") // The importer refuses the second if a replica has several cores.
	return func(c *dataflow.Context) { c.Return(r.emit(c, within(c, c.In(1)), ir.AllReduce, c.In(0))) }
}

func reduceScatter(n *node.Node) dataflow.Lowering {
	r := reductionOf(n, "reduce_op")
	return func(c *dataflow.Context) {
		spec := within(c, c.In(1))
		c.Return(r.emit(c, spec, ir.ReduceScatter, parts(c, spec, c.In(0), c.Int(c.In(2)))))
	}
}

func allToAll(n *node.Node) dataflow.Lowering {
	split, join, count := n.Int("split_dimension"), n.Int("concat_dimension"), n.Int("split_count")
	return func(c *dataflow.Context) {
		x, spec := c.In(0), within(c, c.In(1)).As(ir.AllToAll)
		if count != spec.GroupSize() {
			c.Invalid("split_count is %d, but a group has %d replicas", count, spec.GroupSize())
		}
		c.Return(c.JoinAxis(c.Exchange(spec, parts(c, spec, x, split)), compose.Axis(join, x.Rank())))
	}
}

func permute(c *dataflow.Context) {
	spec := everyone(c).As(ir.Permute)
	for _, pair := range rows(c, c.In(1)) {
		if len(pair) != 2 || slices.Min(pair) < 0 || slices.Max(pair) >= spec.Replicas() {
			c.Invalid("%v is no pair of a source and a target among %d replicas", pair, spec.Replicas())
		}
		spec.Pairs = append(spec.Pairs, [2]int(pair))
	}
	c.Return(c.Exchange(spec, c.In(0)))
}

// The ops named Collective…V2 give their group as a size and a key. Within a cluster that
// is all replicas, unless CollectiveAssignGroupV2 has made the key from a matrix of groups.

// groupKey is the Tag of a Tuple that holds such a matrix.
type groupKey struct{}

func assignGroup(c *dataflow.Context) {
	assignment := c.In(0)
	c.ReturnValues(c.Integer(array.Int32, int64(within(c, assignment).GroupSize())), dataflow.Tuple{Tag: groupKey{}, Items: []dataflow.Value{assignment}})
}

// keyed gives the groups of such an op.
func keyed(c *dataflow.Context) ir.CollectiveSpec {
	spec := everyone(c)
	if key, assigned := c.Value(2).(dataflow.Tuple); assigned && key.Tag == (groupKey{}) {
		spec = within(c, dataflow.Tensors(key.Items)[0])
	}
	if size := c.Int(c.In(1)); size != spec.GroupSize() {
		c.Unsupported("its group has %d members, but %d replicas run it: only the replicas of one TPU cluster can meet", size, spec.GroupSize())
	}
	return spec
}

func ignoreTransport(n *node.Node) {
	n.Ignore("communication_hint", "timeout_seconds", "is_stateless", "max_subdivs_per_device")
}

func keyedReduce(n *node.Node) dataflow.Lowering {
	ignoreTransport(n)
	r, scatters := reductionOf(n, "merge_op"), n.GetOp() == "CollectiveReduceScatterV2"
	r.mean = n.Choice("final_op", "Id", "Div") == "Div"
	return func(c *dataflow.Context) {
		if spec := keyed(c); scatters {
			c.Return(r.emit(c, spec, ir.ReduceScatter, parts(c, spec, c.In(0), 0)))
		} else {
			c.Return(r.emit(c, spec, ir.AllReduce, c.In(0)))
		}
	}
}

func keyedMove(n *node.Node) dataflow.Lowering {
	ignoreTransport(n)
	gathers := n.GetOp() == "CollectiveGatherV2"
	return func(c *dataflow.Context) {
		x, spec := c.In(0), keyed(c)
		axis := compose.Axis(0, x.Rank())
		if gathers {
			c.Return(c.JoinAxis(c.Exchange(spec.As(ir.AllGather), x), axis))
		} else {
			c.Return(c.JoinAxis(c.Exchange(spec.As(ir.AllToAll), parts(c, spec, x, axis)), axis))
		}
	}
}
