package tpu

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/base/limit"
	"github.com/weft/weft/internal/front/model"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/load/dataflow"
	"github.com/weft/weft/internal/load/tensorflow/node"
)

// A replica may have several cores, among which XLA would partition its work. That changes no value,
// so a replica here works on whole tensors. Only the ops that take or give the cores' tiles remain.

// tiling is how a tensor is cut into equal tiles, which are listed in row-major order.
type tiling struct {
	tiles   int
	counts  []int // of the tiles along each leading axis; none if each tile is a copy of the whole
	padding []int // at the end of each axis of the whole, before it is cut
}

func newTiling(tiles int, counts, padding []int) *tiling {
	product := 1
	for _, count := range counts {
		product = min(product*min(max(count, 0), limit.Nodes+1), limit.Nodes+1)
	}
	if tiles < 1 || len(counts) > 0 && product != tiles {
		fault.Raise(fault.ErrInvalid, "the counts %v do not make %d tiles", counts, tiles)
	}
	if len(padding) > 0 && (len(padding) != len(counts) || slices.Min(padding) < 0) {
		fault.Raise(fault.ErrInvalid, "the paddings %v must be one for each of %d axes, and not negative", padding, len(counts))
	}
	return &tiling{tiles, counts, padding}
}

// partitioning reads the tiling of a TPUPartitionedInput or a TPUPartitionedOutput.
func partitioning(n *node.Node, tiles int) *tiling {
	if n.Defines("partition_dims") {
		return newTiling(tiles, n.Ints("partition_dims"), nil)
	}
	axis := n.Int("partition_dim")
	if axis < -1 || axis >= array.MaxRank {
		fault.Raise(fault.ErrInvalid, "partition_dim cannot be %d", axis)
	}
	if axis == -1 {
		return newTiling(tiles, nil, nil)
	}
	return newTiling(tiles, append(ir.Repeat(1, axis), tiles), nil)
}

// paddedBy gives the shape of x with its padding added, or taken away if sign is -1.
func (t *tiling) paddedBy(c *dataflow.Context, x *ir.Value, sign int) []int {
	if len(t.counts) > x.Rank() {
		c.Invalid("%v cannot be tiled along %d axes", x.Type, len(t.counts))
	}
	shape := slices.Clone(x.Shape)
	for axis, padding := range t.padding {
		if shape[axis] += sign * padding; shape[axis] < 0 {
			c.Invalid("axis %d of %v cannot have a padding of %d", axis, x.Type, padding)
		}
	}
	return shape
}

func (t *tiling) split(c *dataflow.Context, x *ir.Value) []*ir.Value {
	if len(t.counts) == 0 {
		return ir.Repeat(x, t.tiles)
	}
	shape := t.paddedBy(c, x, 1)
	tiles := []*ir.Value{c.PadTo(x, shape)}
	for axis, count := range t.counts {
		if shape[axis]%count != 0 {
			c.Invalid("axis %d, of length %d, cannot be cut into %d equal tiles", axis, shape[axis], count)
		}
		var finer []*ir.Value
		length := shape[axis] / count
		for _, tile := range tiles {
			for i := range count {
				finer = append(finer, c.SliceAxis(tile, axis, i*length, (i+1)*length))
			}
		}
		tiles = finer
	}
	return tiles
}

func (t *tiling) join(c *dataflow.Context, tiles []*ir.Value) *ir.Value {
	for _, tile := range tiles {
		if !tile.Equal(tiles[0].Type) || tile.Rank() < len(t.counts) {
			c.Invalid("its tiles must have one type, of at least %d axes, but are %v and %v", len(t.counts), tiles[0].Type, tile.Type)
		}
	}
	for axis, count := range slices.Backward(t.counts) {
		tiles = ir.Each(slices.Collect(slices.Chunk(tiles, count)), func(row []*ir.Value) *ir.Value { return c.Concat(axis, row...) })
	}
	return c.Slice(tiles[0], make([]int, tiles[0].Rank()), t.paddedBy(c, tiles[0], -1))
}

// PartitionedInput is the rule for TPUPartitionedInput. Of several variables it makes a handle for Read and Write.
func PartitionedInput(n *node.Node) dataflow.Lowering {
	tiles := n.NumInputs()
	if n.Defines("is_packed") && n.Bool("is_packed") && len(n.Ints("partition_dims")) > 0 {
		n.Refuse("a packed tensor whose cores hold different tiles, of which a file has only one")
	}
	t := partitioning(n, tiles)
	return func(c *dataflow.Context) {
		v, isVariable := c.Value(0).(*model.Variable)
		switch {
		case !isVariable:
			c.Return(t.join(c, c.Ins()))
		case len(t.counts) == 0 && !slices.ContainsFunc(c.Values(), func(other dataflow.Value) bool { return other != dataflow.Value(v) }):
			c.ReturnValues(v)
		default:
			c.ReturnValues(dataflow.Tuple{Tag: t, Items: c.Values()})
		}
	}
}

// tilesOf gives the variables behind a handle: one, or those of a TPUPartitionedInput.
func tilesOf(c *dataflow.Context, handle dataflow.Value) (*tiling, []*model.Variable) {
	tuple, _ := handle.(dataflow.Tuple)
	t, tiled := tuple.Tag.(*tiling)
	if !tiled {
		t, tuple.Items = &tiling{tiles: 1}, []dataflow.Value{handle}
	}
	return t, ir.Each(tuple.Items, func(item dataflow.Value) *model.Variable {
		v, isVariable := item.(*model.Variable)
		if !isVariable {
			c.Unsupported("its replicas or cores have resources of their own that are not variables")
		}
		return v
	})
}

// Read gives the whole value of a variable that may be partitioned.
func Read(c *dataflow.Context, handle dataflow.Value) *ir.Value {
	t, variables := tilesOf(c, handle)
	return t.join(c, ir.Each(variables, c.Read))
}

// Write undoes Read.
func Write(c *dataflow.Context, handle dataflow.Value, x *ir.Value) {
	t, variables := tilesOf(c, handle)
	for i, tile := range slices.Backward(t.split(c, x)) {
		c.Write(variables[i], tile)
	}
}

func partitionedOutput(n *node.Node) dataflow.Lowering {
	t := partitioning(n, n.NumOutputs())
	return func(c *dataflow.Context) { c.Return(t.split(c, c.In(0))...) }
}

// Splitter reads the attributes of XlaSplitND, or of its form for variables.
func Splitter(n *node.Node) func(*dataflow.Context, *ir.Value) []*ir.Value {
	return newTiling(n.Int("N"), n.Ints("num_splits"), n.Ints("paddings")).split
}

// Joiner reads the attributes of XlaConcatND, or of its form for variables.
func Joiner(n *node.Node) func(*dataflow.Context, []*ir.Value) *ir.Value {
	return newTiling(n.Int("N"), n.Ints("num_concats"), n.Ints("paddings")).join
}

func splitND(n *node.Node) dataflow.Lowering {
	split := Splitter(n)
	return func(c *dataflow.Context) { c.Return(split(c, c.In(0))...) }
}

func concatND(n *node.Node) dataflow.Lowering {
	join := Joiner(n)
	return func(c *dataflow.Context) { c.Return(join(c, c.Ins())) }
}
