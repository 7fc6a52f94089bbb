package rules

import (
	"cmp"
	"math"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/forest"
)

// This file reads the two forms in which attributes hold a forest.

// The modes of a branch, as TreeEnsemble numbers them.
const (
	branchLEQ = iota
	branchLT
	branchGTE
	branchGT
	branchEQ
	branchNEQ
	branchMember
)

// branchModes names those that the older ops have.
var branchModes = []string{"BRANCH_LEQ", "BRANCH_LT", "BRANCH_GTE", "BRANCH_GT", "BRANCH_EQ", "BRANCH_NEQ"}

// branches holds the attributes that both forms have for each node.
type branches struct {
	features, yes, no, missing []int
	values                     []float64
}

func (n *node) branches(count int, values []float64) branches {
	n.hints("nodes_hitrates", "nodes_hitrates_as_tensor")
	b := branches{
		features: n.intsFor("nodes_featureids", count), yes: n.intsFor("nodes_truenodeids", count), no: n.intsFor("nodes_falsenodeids", count),
		missing: make([]int, count), values: values,
	}
	if len(n.int64s("nodes_missing_value_tracks_true")) > 0 {
		b.missing = n.intsFor("nodes_missing_value_tracks_true", count)
	}
	require(len(values) == count, "there are %d thresholds for %d nodes", len(values), count)
	return b
}

// intsFor is an attribute that must have so many integers.
func (n *node) intsFor(name string, count int) []int {
	list := n.ints(name)
	require(len(list) == count, "the attribute %s must hold %d values, not %d", name, count, len(list))
	return list
}

// branch is node i, given the positions of its children.
func (b branches) branch(i, mode, yes, no int) forest.Node {
	n := forest.Node{Test: forest.Among, Feature: b.features[i], Value: b.values[i], Yes: yes, No: no, Missing: b.missing[i] != 0}
	switch mode {
	case branchLEQ, branchGT:
		n.Test = forest.AtMost
	case branchLT, branchGTE:
		n.Test = forest.Below
	default:
		n.Set = b.values[i : i+1]
	}
	switch {
	case mode == branchNEQ: // NaN differs from everything.
		n.Yes, n.No, n.Missing = no, yes, false
	case (mode == branchGTE || mode == branchGT) && !math.IsNaN(n.Value): // With a NaN threshold, all comparisons fail alike.
		n.Yes, n.No, n.Missing = no, yes, !n.Missing
	}
	return n
}

// tensorFloats is an attribute that holds a tensor of numbers. It also gives the least float type that has them all.
func (n *node) tensorFloats(name string) ([]float64, array.DType) {
	t := n.tensor(name)
	require(t.Array != nil && !t.Element.Encoded() && t.Array.DType.Is(array.Integer|array.Float), "the attribute %s must hold numbers", name)
	values := make([]float64, t.Array.Len())
	for i := range values {
		values[i] = t.Array.Float(i)
	}
	if t.Array.DType == array.Float64 {
		return values, array.Float64
	}
	return values, array.Float32
}

// eitherFloats is a list of floats, which may be given as a tensor instead, for the sake of doubles.
func (n *node) eitherFloats(name string) ([]float64, array.DType) {
	list := n.floats(name)
	if !n.has(name + "_as_tensor") {
		return list, array.Float32
	}
	require(len(list) == 0, "the attributes %s and %[1]s_as_tensor are both given", name)
	return n.tensorFloats(name + "_as_tensor")
}

// listedTrees reads the older form, in which a node is named by two numbers. The attributes of the votes start with a prefix.
func (n *node) listedTrees(prefix string, targets int) *ensemble {
	modes, e := n.texts("nodes_modes"), &ensemble{}
	trees, ids := n.intsFor("nodes_treeids", len(modes)), n.intsFor("nodes_nodeids", len(modes))
	find := nodeFinder(trees, ids)
	values, dtype := n.eitherFloats("nodes_values")
	b, isChild := n.branches(len(modes), values), make([]bool, len(modes))
	e.Nodes, e.Targets, e.thresholds = make([]forest.Node, len(modes)), targets, dtype
	for i, name := range modes {
		if name == "LEAF" {
			continue
		}
		mode, yes, no := slices.Index(branchModes, name), find(trees[i], b.yes[i]), find(trees[i], b.no[i])
		if mode < 0 {
			invalid("%q is no mode of a node", name)
		}
		e.Nodes[i], isChild[yes], isChild[no] = b.branch(i, mode, yes, no), true, true
	}
	rooted := map[int]bool{}
	for i, tree := range trees {
		if !isChild[i] && !rooted[tree] {
			e.Roots, rooted[tree] = append(e.Roots, i), true
		}
	}

	weights, dtype := n.eitherFloats(prefix + "_weights")
	voteTrees, voteIDs := n.intsFor(prefix+"_treeids", len(weights)), n.intsFor(prefix+"_nodeids", len(weights))
	for i, target := range n.intsFor(prefix+"_ids", len(weights)) {
		leaf := &e.Nodes[find(voteTrees[i], voteIDs[i])]
		leaf.Votes = append(leaf.Votes, forest.Vote{Target: target, Weight: weights[i]})
	}
	e.weights = dtype
	e.base, _ = n.eitherFloats("base_values")
	return e
}

// nodeFinder returns what gives the position of a node, given its tree and its number.
func nodeFinder(trees, ids []int) func(tree, id int) int {
	order := ir.Axes(len(trees))
	slices.SortFunc(order, func(i, j int) int { return cmp.Or(cmp.Compare(trees[i], trees[j]), cmp.Compare(ids[i], ids[j])) })
	byTree, first := map[int][]int{}, 0
	for k, i := range order {
		if k > first && ids[i] == ids[order[k-1]] {
			invalid("tree %d has two nodes %d", trees[i], ids[i])
		}
		if k+1 == len(order) || trees[order[k+1]] != trees[i] {
			byTree[trees[i]], first = order[first:k+1], k+1
		}
	}
	return func(tree, id int) int {
		nodes := byTree[tree]
		if id >= 0 && id < len(nodes) && ids[nodes[id]] == id { // Converters leave no gaps in the numbers.
			return nodes[id]
		}
		k, found := slices.BinarySearchFunc(nodes, id, func(i, id int) int { return cmp.Compare(ids[i], id) })
		if !found {
			invalid("tree %d has no node %d", tree, id)
		}
		return nodes[k]
	}
}

// linkedTrees reads the form of TreeEnsemble, which lists branches and leaves apart, and names them by position.
func (n *node) linkedTrees() *ensemble {
	modes, _ := n.tensorFloats("nodes_modes")
	values, thresholds := n.tensorFloats("nodes_splits")
	weights, dtype := n.tensorFloats("leaf_weights")
	var members []float64
	if n.has("membership_values") {
		members, _ = n.tensorFloats("membership_values")
	}
	e := &ensemble{thresholds: thresholds, weights: dtype}
	e.Targets, e.Roots = n.count("n_targets", 0), n.ints("tree_roots")
	position := func(i, isLeaf int) int {
		first, count, kind := 0, len(modes), "branch"
		if isLeaf != 0 {
			first, count, kind = len(modes), len(weights), "leaf"
		}
		if i < 0 || i >= count {
			invalid("there is no %s %d among %d", kind, i, count)
		}
		return first + i
	}
	for _, root := range e.Roots {
		position(root, 0)
	}

	b, yesLeaves, noLeaves := n.branches(len(modes), values), n.intsFor("nodes_trueleafs", len(modes)), n.intsFor("nodes_falseleafs", len(modes))
	for i, mode := range modes {
		if !(mode >= 0 && mode <= branchMember) {
			invalid("%v is no mode of a node", mode)
		}
		branch := b.branch(i, int(mode), position(b.yes[i], yesLeaves[i]), position(b.no[i], noLeaves[i]))
		if mode == branchMember {
			require(len(members) > 0, "membership_values has too few sets")
			end := slices.IndexFunc(members, math.IsNaN)
			if end < 0 {
				end = len(members)
			}
			branch.Set, members = members[:end], members[min(end+1, len(members)):]
		}
		e.Nodes = append(e.Nodes, branch)
	}
	require(len(members) == 0, "membership_values has too many sets")
	for i, target := range n.intsFor("leaf_targetids", len(weights)) {
		e.Nodes = append(e.Nodes, forest.Node{Votes: []forest.Vote{{Target: target, Weight: weights[i]}}})
	}
	return e
}
