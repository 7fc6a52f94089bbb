// Package tpu lowers the ops of graphs that were written for TPUs: collectives, the partitioning
// of tensors among cores, and padded axes. The importer itself finds the clusters that they are in.
package tpu

import (
	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir/compose"
	"github.com/weft/weft/internal/load/dataflow"
	"github.com/weft/weft/internal/load/tensorflow/node"
)

// Rules returns the rule for each op.
func Rules() node.Table {
	return node.Table{
		"CrossReplicaSum": always(crossReplicaSum), "XlaAllReduce": allReduce, "XlaReduceScatter": reduceScatter,
		"AllToAll": allToAll, "CollectivePermute": always(permute),

		"CollectiveAssignGroupV2": always(assignGroup), "CollectiveReduceV2": keyedReduce, "CollectiveReduceScatterV2": keyedReduce,
		"CollectiveGatherV2": keyedMove, "CollectiveAllToAllV2": keyedMove,

		"TPUPartitionedOutput": partitionedOutput, "TPUPartitionedOutputV2": partitionedOutput,
		"XlaSplitND": splitND, "XlaConcatND": concatND,

		"XlaSetDynamicDimensionSize":    always(setLength),
		"XlaRemoveDynamicDimensionSize": always(first),
		"XlaSetBound":                   always(setBound),

		"XlaReplicaId": always(func(c *dataflow.Context) {
			id, _ := c.Replica()
			c.Return(id)
		}),
		"TPUOrdinalSelector": always(func(c *dataflow.Context) { c.Return(c.Vector(array.Int32, []int{0})) }),
	}
}

// always is the rule for an op that has no attribute to read.
func always(lower dataflow.Lowering) node.Rule {
	return func(*node.Node) dataflow.Lowering { return lower }
}

func first(c *dataflow.Context) { c.Return(c.In(0)) }

// setLength takes the padding off an axis, so that no later op sees it.
func setLength(c *dataflow.Context) {
	x := c.In(0)
	axis, length := compose.Axis(c.Int(c.In(1)), x.Rank()), c.Int(c.In(2))
	if length < 0 || length > x.Shape[axis] {
		c.Invalid("the length %d is not from 0 to the bound of axis %d, which is %d", length, axis, x.Shape[axis])
	}
	c.Return(c.SliceAxis(x, axis, 0, length))
}

// setBound gives an integer an upper bound, by which a size that is made of it needs no cut.
func setBound(c *dataflow.Context) {
	x, bound := c.In(0), c.Int(c.In(1))
	c.Check(c.Le(x, bound), "%v exceeds its bound of %d", x, bound)
	c.Return(c.Min(x, bound))
}
