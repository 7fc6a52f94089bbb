package forest

import (
	"slices"

	"github.com/weft/weft/internal/base/arith"
	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/compose"
)

// deep is the group of trees that a loop walks. Their slots are in one table, tree by tree and level by level.
type deep struct {
	*Layout
	packing
	slots  *array.Array // the word and the threshold of each, side by side so that they share a cache line
	leaves *array.Array // a row of scores for each leaf
	rows   *array.Array // by slot: its row of leaves
	roots  [][]int64    // the slots, round by round
	anySet bool
}

func (l *Layout) newDeep(rounds [][]tree) *deep {
	g := &deep{Layout: l}
	nodes, next := []int32{l.blank()}, 0
	for _, round := range rounds {
		var roots []int64
		for _, t := range round {
			roots, nodes = append(roots, int64(len(nodes))), append(nodes, t.root)
			for ; next < len(nodes); next++ {
				if node := nodes[next]; l.isBranch(node) && l.marks[node] == 0 {
					l.marks[node], nodes = int32(len(nodes)), append(nodes, l.nodes[node].children[:]...)
				}
			}
		}
		g.roots = append(g.roots, roots)
	}

	g.packing = l.packingFor(len(nodes))
	if l.integer == array.Int64 {
		g.dtype = array.Int64
	}
	g.slots, g.rows = allocate(g.dtype, len(nodes), 2), allocate(array.Int32, len(nodes))
	var leaves []int32
	for slot, node := range nodes {
		n, child := &l.nodes[node], int(l.marks[node])
		if n.isLeaf {
			g.rows.SetBits(slot, uint64(len(leaves)))
			child, leaves = slot, append(leaves, node)
		}
		g.slots.SetBits(2*slot, g.word(n.column, child))
		g.slots.SetBits(2*slot+1, uint64(n.threshold))
		g.anySet = g.anySet || l.isSet(node)
	}
	clear(l.marks)
	g.leaves = l.leafTable(leaves)
	return g
}

// score takes a block of trees at a time through all rows, so that their slots stay in the cache.
func (g *deep) score(b compose.Builder, x *ir.Value) *ir.Value {
	const (
		blockBytes = 512 << 10
		fewRows    = 32 // with fewer, no slot is read often enough to gain from the cache
	)
	columns := b.Squeeze(g.of(b, x, 1), 2)
	blocks := 1
	if columns.Shape[0] >= fewRows {
		blocks = min(arith.CeilDiv(g.slots.Bytes(), blockBytes), len(g.roots))
	}
	rounds := arith.CeilDiv(len(g.roots), blocks)
	blocks = arith.CeilDiv(len(g.roots), rounds)
	table := allocate(array.Int32, blocks, g.stride*rounds) // Slot 0 is blank.
	for i, round := range g.roots {
		for position, root := range round {
			table.SetBits((i/rounds*g.stride+position)*rounds+i%rounds, uint64(root))
		}
	}

	none := b.Lengths().Splat(g.noVotes(b), g.scoreDims(b, columns))
	return b.For(blocks, []*ir.Value{none}, func(block *ir.Value, total []*ir.Value) []*ir.Value {
		roots := b.At(b.Constant(table), []*ir.Value{block})
		rows := each(b, columns, func(row *ir.Value) *ir.Value {
			return each(b, roots, func(root *ir.Value) *ir.Value { return g.walk(b, row, root) })
		})
		leaves := b.Constant(g.leaves)
		if g.leafWidth() == 1 {
			leaves = b.Reshape(leaves, leaves.Len())
		}
		return []*ir.Value{b.Apply(g.forest.Combine, total[0], g.combine(b, x, b.Take(leaves, 0, b.ExpandDims(rows, 2))))}
	})[0]
}

// each maps a function over the first axis of x.
func each(b compose.Builder, x *ir.Value, f func(*ir.Value) *ir.Value) *ir.Value {
	params := []array.Type{array.Of(array.Int32), array.Of(x.DType, slices.Clone(x.Shape[1:])...)}
	body := b.Region(params, func(p []*ir.Value) []*ir.Value { return []*ir.Value{f(p[1])} })
	return b.Emit(ir.ParallelFor, ir.Lanes(x.Shape[0]), []*ir.Value{x}, body)[0]
}

// walk follows one tree for one row, and gives the row of its leaf.
func (g *deep) walk(b compose.Builder, row, root *ir.Value) *ir.Value {
	slots := b.Constant(g.slots)
	read := func(slot *ir.Value, part float64) *ir.Value {
		return b.At(slots, []*ir.Value{slot, b.Scalar(array.Int32, part)})
	}
	last := b.While([]*ir.Value{root, read(root, 0)},
		func(p []*ir.Value) *ir.Value { return b.Ne(g.child(b.Expr(p[1]), nil), p[0]) },
		func(p []*ir.Value) []*ir.Value {
			word, threshold := b.Expr(p[1]), b.Convert(read(p[0], 1), g.integer)
			column := g.column(word)
			next := g.child(word, g.passes(b, column, b.At(row, []*ir.Value{column}), threshold, g.anySet))
			return []*ir.Value{next, read(next, 0)}
		})
	return b.At(b.Constant(g.rows), last[:1])
}
