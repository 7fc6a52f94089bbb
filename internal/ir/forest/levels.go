package forest

import (
	"slices"
	"sync"

	"github.com/weft/weft/internal/base/arith"
	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/compose"
	"github.com/weft/weft/internal/ir/open"
)

// A tree is deep if it has more steps than mostSteps, or if its levels would have more than mostSlots.
// So are all trees after the first mostSurveyed slots: trees may share nodes, and only the deep ones then share slots.
const (
	mostSteps    = 24
	mostSlots    = 4096
	mostSurveyed = 1 << 25
)

// vector is the most lanes in a register.
const vector = 16

// survey lists the levels of trees.
func (l *Layout) survey(roots []int) []tree {
	trees := make([]tree, len(roots))
	for i, root := range roots {
		t := tree{root: int32(root), levels: [][]int32{{int32(root)}}}
		for !t.isDeep() && slices.ContainsFunc(t.levels[len(t.levels)-1], l.isBranch) {
			below := l.below(t.levels[len(t.levels)-1], func(int, int) {})
			t.levels, t.slots = append(t.levels, below), t.slots+len(below)
			l.surveyed += len(below)
			if len(t.levels)-1 > mostSteps || t.slots > mostSlots || l.surveyed > mostSurveyed {
				t.levels = nil
			}
		}
		trees[i] = t
	}
	return trees
}

func (l *Layout) isBranch(node int32) bool { return !l.nodes[node].isLeaf }

// below gives the level that follows another, and calls link with each slot of that and the position of its first child.
// A leaf takes one slot in each later level. Slots that hold the same node share their children.
func (l *Layout) below(level []int32, link func(slot, child int)) []int32 {
	next := make([]int32, 0, 2*len(level))
	for slot, node := range level {
		if l.marks[node] == 0 {
			l.marks[node] = int32(len(next)) + 1
			if l.isBranch(node) {
				next = append(next, l.nodes[node].children[:]...)
			} else {
				next = append(next, node)
			}
		}
		link(slot, int(l.marks[node])-1)
	}
	for _, node := range level {
		l.marks[node] = 0
	}
	return next
}

// divide cuts a list of rounds, in which the large come first, into groups. All trees of a group are padded to the
// largest. A new group starts where that saves more than the price of a kernel, and leaves whole vectors of trees.
func divide(rounds [][]tree) (groups [][][]tree) {
	const (
		slotsPerStep = 256 // that cost as much as a step
		leastSaved   = 192 // steps
	)
	cost := func(round []tree) (most int) {
		for _, t := range round {
			most = max(most, len(t.levels)+t.slots/slotsPerStep)
		}
		return most
	}
	for len(rounds) > 0 {
		// Cutting at the best place, and then cutting the first part again, finds where the first group ends.
		end, stride := len(rounds), len(rounds[0])
		for {
			best, most := end, leastSaved
			for cut := 1; cut < end; cut++ {
				saved := (cost(rounds[0]) - cost(rounds[cut])) * (end - cut) * stride
				if saved > most && (cut%vector == 0 || saved > most+vector*cost(rounds[0])*stride) {
					best, most = cut, saved
				}
			}
			if best == end {
				break
			}
			end = best
		}
		groups, rounds = append(groups, rounds[:end]), rounds[end:]
	}
	return groups
}

// levels is a group of shallow trees. Each of its tables has a row for each tree.
type levels struct {
	*Layout
	steps  []step
	leaves *array.Array // a row of scores for each slot of the last level, tree by tree
	trees  int
}

// step leads from one level to the next.
type step struct {
	packing
	words, thresholds *array.Array
	anySet            bool
	// paired, unless nil, makes a table with each slot's word and threshold side by side.
	paired func() *array.Array
}

// read gives the words and the thresholds of slots. Lanes that run along the trees each read another row,
// and are bound by the cache lines that they touch. Lanes along a block of rows share a row, and permute it.
func (s step) read(b compose.Builder, at *ir.Value) (words, thresholds *ir.Value) {
	if s.paired == nil || at.Shape[2] > 1 {
		return lookUp(b, b.Constant(s.words), at), lookUp(b, b.Constant(s.thresholds), at)
	}
	table, first := b.Constant(s.paired()), b.Add(at, at)
	return lookUp(b, table, first), lookUp(b, table, b.Add(first, 1))
}

func (s step) pair() *array.Array {
	table := allocate(s.dtype, s.words.Shape[0], 2*s.words.Shape[1])
	for slot := range s.words.Len() {
		table.SetBits(2*slot, s.words.Bits(slot))
		table.SetBits(2*slot+1, s.thresholds.Bits(slot))
	}
	return table
}

func (l *Layout) newLevels(rounds [][]tree) *levels {
	trees := byTarget(rounds)
	depth := len(slices.MaxFunc(trees, func(p, q tree) int { return len(p.levels) - len(q.levels) }).levels)
	level := func(t tree, i int) []int32 { return t.levels[min(i, len(t.levels)-1)] }
	width := func(i int) (most int) {
		for _, t := range trees {
			most = max(most, len(level(t, i)))
		}
		if most > vector { // Then no load of a row straddles cache lines.
			return arith.RoundUp(most, vector)
		}
		return most
	}
	g := &levels{Layout: l, trees: len(trees)}
	for i := range depth - 1 {
		s, slots := step{packing: l.packingFor(width(i + 1))}, width(i)
		s.words, s.thresholds = allocate(s.dtype, len(trees), slots), allocate(l.integer, len(trees), slots)
		for row, t := range trees {
			nodes, ended := level(t, i), i >= len(t.levels)-1
			l.below(nodes, func(slot, child int) {
				if ended {
					child = slot
				}
				n := &l.nodes[nodes[slot]]
				s.words.SetBits(row*slots+slot, s.word(n.column, child))
				s.thresholds.SetBits(row*slots+slot, uint64(n.threshold))
				s.anySet = s.anySet || l.isSet(nodes[slot])
			})
		}
		if slots > vector && s.dtype == l.integer {
			s.paired = sync.OnceValue(s.pair)
		}
		g.steps = append(g.steps, s)
	}
	slots := width(depth - 1)
	leaves := ir.Repeat(l.blank(), len(trees)*slots)
	for row, t := range trees {
		copy(leaves[row*slots:], level(t, depth-1))
	}
	g.leaves = l.leafTable(leaves)
	return g
}

// blockFor is the number of rows in a block, whose columns lie side by side so that a node can test them all with plain loads.
func blockFor(rows int) int {
	const most = 4 * vector
	if rows <= vector/2 {
		return 1
	}
	return min(arith.RoundUp(rows, vector), most)
}

func (g *levels) score(b compose.Builder, x *ir.Value) *ir.Value {
	columns := g.of(b, x, blockFor(x.Shape[0]))
	at := b.Lengths().Splat(b.Scalar(array.Int32, 0), ir.With(b.Lengths().Dims(columns), 1, open.Const(g.trees)))
	for _, s := range g.steps {
		words, threshold := s.read(b, at)
		word := b.Expr(words)
		column := s.column(word)
		at = s.child(word, g.passes(b, column, b.TakeAlong(columns, 1, column), threshold, s.anySet))
	}
	leaves, slots := b.Constant(g.leaves), g.leaves.Shape[0]/g.trees
	if g.leafWidth() == 1 {
		return g.combine(b, x, lookUp(b, b.Reshape(leaves, g.trees, slots), at))
	}
	first := b.Mul(b.Iota(array.Of(array.Int32, g.trees, 1), 0), slots)
	return g.combine(b, x, b.Take(leaves, 0, b.Add(at, first)))
}
