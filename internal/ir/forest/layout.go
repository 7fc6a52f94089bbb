package forest

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/compose"
	"github.com/weft/weft/internal/ir/open"
)

// Layout is a forest in tables, for features and weights of given types. Any number of programs may share it.
type Layout struct {
	*splits
	forest  *Forest
	weights array.DType
	// stride is the number of trees in a round. If each tree votes for one target, a round has a tree for each target.
	// Otherwise it is one tree, whose leaves hold a score for each target.
	stride int
	groups []group

	// Only Lay uses these.
	marks    []int32 // by node: where its children are, or 0 outside a walk
	surveyed int     // slots
}

// A group is some rounds that are walked alike.
type group interface {
	// score emits the group's combined votes for each row of a matrix of features.
	score(b compose.Builder, x *ir.Value) *ir.Value
}

// tree is what the grouping knows of one.
type tree struct {
	root   int32
	levels [][]int32 // the nodes in the slots of each level, or nil if the tree is deep
	slots  int       // in all levels
}

func (t tree) isDeep() bool { return t.levels == nil }

// Lay lays out a forest that has passed Check. Both types are Float32 or Float64. Thresholds of any precision are compared exactly.
func (f *Forest) Lay(features, weights array.DType) *Layout {
	l := &Layout{splits: newSplits(f, features), forest: f, weights: weights}
	l.marks = make([]int32, len(l.nodes))
	var shallow, deep [][]tree // by position in a round
	for _, roots := range l.deal() {
		trees := l.survey(roots)
		slices.SortStableFunc(trees, func(p, q tree) int {
			return cmp.Or(cmp.Compare(len(q.levels), len(p.levels)), cmp.Compare(q.slots, p.slots))
		})
		first := len(trees)
		for first > 0 && trees[first-1].isDeep() {
			first--
		}
		shallow, deep = append(shallow, trees[:first]), append(deep, trees[first:])
	}
	l.stride = len(shallow)
	for _, rounds := range divide(l.rounds(shallow)) {
		l.groups = append(l.groups, l.newLevels(rounds))
	}
	if rounds := l.rounds(deep); len(rounds) > 0 {
		l.groups = append(l.groups, l.newDeep(rounds))
	}
	return l
}

// deal lists the trees of each target. It makes one list of all if some tree has several targets, or some target far more trees than the others.
func (l *Layout) deal() [][]int {
	f := l.forest
	if f.Targets == 1 || f.Targets > len(f.Roots) {
		return [][]int{f.Roots}
	}
	lists, seen := make([][]int, f.Targets), make([]int, len(f.Nodes))
	for i, root := range f.Roots {
		target := -1
		for stack := []int{root}; len(stack) > 0; {
			at := stack[len(stack)-1]
			stack = stack[:len(stack)-1]
			if seen[at] == i+1 {
				continue
			}
			seen[at] = i + 1
			if n := &f.Nodes[at]; n.Test != Leaf {
				stack = append(stack, n.Yes, n.No)
				continue
			}
			for _, vote := range f.Nodes[at].Votes {
				if target >= 0 && target != vote.Target {
					return [][]int{f.Roots}
				}
				target = vote.Target
			}
		}
		target = max(target, 0)
		lists[target] = append(lists[target], root)
		if len(lists[target]) > 2*len(f.Roots)/f.Targets {
			return [][]int{f.Roots}
		}
	}
	return lists
}

// rounds takes a tree from each list in turn, or a blank one from a list that has ended.
func (l *Layout) rounds(lists [][]tree) (rounds [][]tree) {
	for position, list := range lists {
		for i, t := range list {
			if i == len(rounds) {
				rounds = append(rounds, ir.Repeat(tree{root: l.blank(), levels: [][]int32{{l.blank()}}}, len(lists)))
			}
			rounds[i][position] = t
		}
	}
	return rounds
}

// Score emits the score of each target, for each row of a matrix of features.
// Scores are Float64, so that the order of a sum hardly shows in Float32, and classes with equal votes tie.
func (l *Layout) Score(b compose.Builder, x *ir.Value) *ir.Value {
	none := l.noVotes(b)
	total := b.Lengths().Splat(none, l.scoreDims(b, x))
	if x.Shape[0] > 0 {
		if x.Shape[1] == 0 { // All trees are leaves.
			x = b.PadTo(x, []int{x.Shape[0], 1})
		}
		for _, g := range l.groups {
			total = b.Apply(l.forest.Combine, total, g.score(b, x))
		}
	}
	if l.forest.Combine == ir.Add {
		return total
	}
	return b.Where(b.Eq(total, none), b.Scalar(array.Float64, 0), total)
}

func (l *Layout) noVotes(b compose.Builder) *ir.Value {
	return b.Constant(ir.Identity(l.forest.Combine, array.Float64))
}

func (l *Layout) scoreDims(b compose.Builder, x *ir.Value) []open.Size {
	return []open.Size{b.Lengths().Dim(x, 0), open.Const(l.forest.Targets)}
}

// leafWidth is the number of scores in a leaf.
func (l *Layout) leafWidth() int { return l.forest.Targets / l.stride }

// setLeaf writes the scores of a node to a row of a table.
func (l *Layout) setLeaf(table *array.Array, row int, node int32, none float64) {
	width := l.leafWidth()
	for i := range width {
		table.SetFloat(row*width+i, none)
	}
	if node == l.blank() {
		return
	}
	for _, vote := range l.forest.Nodes[node].Votes {
		at := row*width + vote.Target%width
		switch old := table.Float(at); l.forest.Combine {
		case ir.Min:
			table.SetFloat(at, min(old, vote.Weight))
		case ir.Max:
			table.SetFloat(at, max(old, vote.Weight))
		default:
			table.SetFloat(at, old+vote.Weight)
		}
	}
}

// leafTable has a row of scores for each of some nodes.
func (l *Layout) leafTable(nodes []int32) *array.Array {
	table, none := allocate(l.weights, len(nodes), l.leafWidth()), ir.Identity(l.forest.Combine, l.weights).Float(0)
	for row, node := range nodes {
		l.setLeaf(table, row, node, none)
	}
	return table
}

// combine joins the votes of some rounds into a row of scores for each row of x. The votes' axes are the block,
// the tree in the order of byTarget, the row in the block, and the target if a leaf has several.
func (l *Layout) combine(b compose.Builder, x, votes *ir.Value) *ir.Value {
	lengths := b.Lengths()
	blocks, block := lengths.Dim(votes, 0), votes.Shape[2]
	votes = b.Convert(votes, array.Float64)
	if votes.Rank() == 3 {
		votes = b.ReshapeDims(votes, append([]open.Size{blocks}, open.Consts(l.stride, votes.Shape[1]/l.stride, block)...))
		votes = b.Transpose(b.Reduce(l.forest.Combine, votes, 2), 0, 2, 1)
	} else {
		votes = b.Reduce(l.forest.Combine, votes, 1)
	}
	scores := b.ReshapeDims(votes, []open.Size{open.Product([]open.Size{blocks, open.Const(block)}), open.Const(l.forest.Targets)})
	return lengths.Resize(scores, l.scoreDims(b, x))
}

// byTarget lists the first trees of all rounds, then the second ones, and so on.
func byTarget(rounds [][]tree) (trees []tree) {
	for position := range rounds[0] {
		for _, round := range rounds {
			trees = append(trees, round[position])
		}
	}
	return trees
}

// packing is the form of a slot's word: the position of the first child, and above that the column.
type packing struct {
	dtype array.DType
	shift int
}

// packingFor makes room for that many positions.
func (l *Layout) packingFor(positions int) packing {
	p := packing{array.Int32, bits.Len(uint(positions - 1))}
	if p.shift+bits.Len(uint(len(l.features))) > 32 {
		p.dtype = array.Int64
	}
	return p
}

func (p packing) word(column int32, child int) uint64 { return uint64(column)<<p.shift | uint64(child) }

func (p packing) column(word compose.Expr) *ir.Value {
	return word.ShiftRight(p.shift).Convert(array.Int32).Value
}

// child is the position of the first child, or of the second where passes holds. A nil passes holds nowhere.
func (p packing) child(word compose.Expr, passes *ir.Value) *ir.Value {
	word = word.Convert(array.Int32)
	if passes != nil {
		word = word.Add(word.Wrap(passes).Convert(array.Int32))
	}
	return word.And(1<<p.shift - 1).Value
}
