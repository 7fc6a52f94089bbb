// Package forest spells an ensemble of decision trees in IR: gathers, comparisons and a reduction over the trees.
//
// The features first become integer keys (keys.go), so that every test on a number is "key > threshold", missing values
// included. Trees are then stored as slots. A slot holds a threshold, and a word with the column to test and the first
// of two neighbouring slots to go to. A leaf's slot never passes its test, and leads to the same leaf again.
//
// Shallow trees have a small table for each level, and take a fixed number of steps with no branch (levels.go).
// The compiler fuses those steps into one kernel, and runs its lanes along the trees or along the rows.
// Deep trees share one table, and are walked by a loop that ends at each leaf (deep.go).
package forest

import (
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/ir"
)

// Test is what a node asks of a feature.
type Test uint8

// The tests. Their negations are had by swapping the children.
const (
	Leaf   Test = iota // none
	AtMost             // x ≤ Value
	Below              // x < Value
	Among              // x is one of Set
)

// Node is a branch or a leaf.
type Node struct {
	Test    Test
	Missing bool // whether NaN passes the test
	Feature int
	Value   float64
	Set     []float64
	Yes, No int // positions in Forest.Nodes
	Votes   []Vote
}

// Vote is what a leaf gives to one target.
type Vote struct {
	Target int
	Weight float64
}

// Forest is a list of trees. A node may have several parents.
type Forest struct {
	Nodes   []Node
	Roots   []int
	Targets int
	// Combine is the monoid that joins the votes for a target: Add, Min or Max. A target that gets no vote scores 0.
	Combine ir.Kind
}

func invalid(format string, args ...any) { fault.Raise(fault.ErrInvalid, format, args...) }

// Check raises a fault if the forest is malformed. It returns how many features a row must have.
func (f *Forest) Check() (features int) {
	for _, root := range f.Roots {
		if root < 0 || root >= len(f.Nodes) {
			invalid("a tree's root is node %d, but there are %d nodes", root, len(f.Nodes))
		}
	}
	for i := range f.Nodes {
		n := &f.Nodes[i]
		for _, vote := range n.Votes {
			if vote.Target < 0 || vote.Target >= f.Targets {
				invalid("a leaf votes for target %d, but there are %d targets", vote.Target, f.Targets)
			}
		}
		if n.Test == Leaf {
			continue
		}
		if min(n.Yes, n.No) < 0 || max(n.Yes, n.No) >= len(f.Nodes) {
			invalid("node %d has the children %d and %d, but there are %d nodes", i, n.Yes, n.No, len(f.Nodes))
		}
		if n.Feature < 0 || n.Feature >= mostFeatures {
			invalid("node %d tests feature %d, which is out of range", i, n.Feature)
		}
		features = max(features, n.Feature+1)
	}
	f.requireAcyclic()
	return features
}

const mostFeatures = 1<<31 - 1

// requireAcyclic removes nodes that have no parent left, as Kahn's algorithm does. Only a cycle keeps any from going.
func (f *Forest) requireAcyclic() {
	parents := make([]int32, len(f.Nodes))
	for i := range f.Nodes {
		if n := &f.Nodes[i]; n.Test != Leaf {
			parents[n.Yes]++
			parents[n.No]++
		}
	}
	free := make([]int, 0, len(f.Nodes))
	for i, count := range parents {
		if count == 0 {
			free = append(free, i)
		}
	}
	for next := 0; next < len(free); next++ {
		n := &f.Nodes[free[next]]
		if n.Test == Leaf {
			continue
		}
		for _, child := range [2]int{n.Yes, n.No} {
			if parents[child]--; parents[child] == 0 {
				free = append(free, child)
			}
		}
	}
	if len(free) < len(f.Nodes) {
		invalid("a tree has a cycle: a node is its own descendant")
	}
}
