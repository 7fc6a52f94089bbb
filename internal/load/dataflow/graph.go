// Package dataflow turns the graph of an imported model, whose shapes are computed by its own
// ops, into IR with static shapes.
//
// An importer builds a [Graph] of nodes, each with a [Lowering] that emits IR. A lowering may ask
// for the elements of any value. If they follow from constants and shapes they are computed at
// once. Otherwise the program is cut there: [Model.Pieces] compiles and runs what has been emitted,
// and lowering goes on with the answer.
//
// Shapes need not be constants, though. The nodes that allow it are lowered with open lengths, as package open describes.
package dataflow

import (
	"math"
	"slices"
	"strings"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
)

// Lowering emits one node. It must be deterministic, because it is run again after a cut.
type Lowering func(c *Context)

// Node is one op of a model.
type Node struct {
	Name, Op string
	// Scope is the path of the module that the node came from, where the file holds that apart from the name.
	Scope   string
	Inputs  []Ref
	Outputs int
	// Lower is nil for an op that is not supported, and Refusal may then say why.
	Lower   Lowering
	Refusal string
	// Graphs lists the finished graphs that Lower may call.
	Graphs []*Graph
	// Flow says how the outputs follow from those.
	Flow Flow
	// Gradient, unless nil, is one more, for Context.Pull. It is no part of the model, so it may hold unsupported ops.
	Gradient *Graph
	// Open is the number of leading inputs that may have open axes. If it is not 0, Lower must keep to the rules of
	// an open.Tracker, and may take Sizes. Otherwise all lengths of the inputs are pinned before it runs.
	Open int
	// Effect keeps the node even if nothing uses its outputs.
	Effect bool
}

// AllOpen is the Open of a node that takes open axes in any input.
const AllOpen = math.MaxInt

// OpenByOp gives the Open of each op, from the names of the ops that have each value, with spaces between them.
func OpenByOp(names map[int]string) map[string]int {
	counts := map[string]int{}
	for inputs, ops := range names {
		for op := range strings.FieldsSeq(ops) {
			counts[op] = inputs
		}
	}
	return counts
}

// Ref names a value of a Graph. The zero Ref is an absent input.
type Ref struct {
	graph *Graph
	slot  int
}

// absent is the slot of the zero Ref.
const absent = -1

// Graph is a list of nodes in the order in which they run. After Return only Trim changes it.
type Graph struct {
	name     string
	statics  []Value // for each slot, its constant or nil
	params   []int
	captures []Ref
	captured map[Ref]int // the slot for each Ref of another graph
	nodes    []*node
	results  []int
	unused   []int // parameters that nothing reads
	effect   bool
	finished bool
}

// node is a Node with slots in place of Refs.
type node struct {
	Node
	pos    fault.Pos
	inputs []int
	uses   []int // the inputs, and what its graphs capture
	first  int   // the slot of its first output
	dead   []int // the slots that no later node reads
}

// NewGraph returns an empty graph.
func NewGraph(name string) *Graph { return &Graph{name: name, captured: map[Ref]int{}} }

// Nested returns an empty graph that may use the Refs of g and of the graphs around it.
func (g *Graph) Nested(name string) *Graph { return NewGraph(g.name + "/" + name) }

func (g *Graph) newSlot(static Value) Ref {
	g.statics = append(g.statics, static)
	return Ref{g, len(g.statics) - 1}
}

// Param adds a parameter.
func (g *Graph) Param() Ref {
	ref := g.newSlot(nil)
	g.params = append(g.params, ref.slot)
	return ref
}

// Const adds a tensor, which is never copied and must not change.
func (g *Graph) Const(a *array.Array) Ref { return g.newSlot(a) }

// Static adds a constant that holds no tensors, such as a *Variable.
func (g *Graph) Static(v Value) Ref { return g.newSlot(v) }

// slotOf finds ref in g, and captures it if it belongs to another graph.
func (g *Graph) slotOf(ref Ref) int {
	switch ref.graph {
	case nil:
		return absent
	case g:
		return ref.slot
	}
	slot, known := g.captured[ref]
	if !known {
		static := ref.graph.statics[ref.slot]
		slot = g.newSlot(static).slot
		g.captured[ref] = slot
		if static == nil {
			g.captures = append(g.captures, ref)
		}
	}
	return slot
}

func (g *Graph) slotsOf(refs []Ref) []int {
	slots := make([]int, len(refs))
	for i, ref := range refs {
		slots[i] = g.slotOf(ref)
	}
	return slots
}

// Add appends a node, and returns its outputs.
func (g *Graph) Add(n Node) []Ref {
	added := &node{Node: n, pos: fault.NodePos(n.Name), inputs: g.slotsOf(n.Inputs)}
	added.Inputs = nil
	for _, inner := range n.Graphs {
		if !inner.finished {
			fault.Raise(fault.ErrInternal, "internal error: node %q calls the unfinished graph %s", n.Name, inner.name)
		}
		added.Effect = added.Effect || inner.effect
	}
	g.findUses(added)
	added.first = len(g.statics)
	outputs := make([]Ref, n.Outputs)
	for i := range outputs {
		outputs[i] = g.newSlot(nil)
	}
	g.nodes = append(g.nodes, added)
	return outputs
}

func (g *Graph) findUses(n *node) {
	n.uses = slices.Clip(n.inputs)
	for _, inner := range n.Graphs {
		n.uses = append(n.uses, g.slotsOf(inner.captures)...)
	}
	if n.Gradient != nil {
		n.uses = append(n.uses, g.slotsOf(n.Gradient.captures)...)
	}
}

// Return finishes the graph, and drops the nodes that neither a result nor an effect needs.
func (g *Graph) Return(results ...Ref) {
	g.results, g.finished = g.slotsOf(results), true
	g.dropDead()
}

func (g *Graph) dropDead() {
	live := make([]bool, len(g.statics))
	for _, slot := range g.results {
		if slot != absent {
			live[slot] = true
		}
	}
	var kept []*node
	for _, n := range slices.Backward(g.nodes) {
		if n.Effect || slices.Contains(live[n.first:n.first+n.Outputs], true) {
			n.markUses(live)
			kept, g.effect = append(kept, n), g.effect || n.Effect
		}
	}
	slices.Reverse(kept)
	g.nodes = kept
	g.captures = slices.DeleteFunc(g.captures, func(ref Ref) bool { return !live[g.captured[ref]] })
	g.unused = slices.DeleteFunc(slices.Clone(g.params), func(slot int) bool { return live[slot] })
	for slot := range g.statics {
		if !live[slot] {
			g.statics[slot] = nil // it may be a large array
		}
	}
}

// Reads reports whether a finished graph reads its parameter i.
func (g *Graph) Reads(i int) bool { return !slices.Contains(g.unused, g.params[i]) }

// markUses takes the slots that are live after n to those that are live before it.
func (n *node) markUses(live []bool) {
	n.dead = nil
	for slot := n.first; slot < n.first+n.Outputs; slot++ {
		if !live[slot] {
			n.dead = append(n.dead, slot)
		}
	}
	for _, slot := range n.uses {
		if slot != absent && !live[slot] {
			live[slot], n.dead = true, append(n.dead, slot)
		}
	}
}

// walk visits the nodes of g and of the graphs that they call, each once.
func (g *Graph) walk(seen map[*Graph]bool, visit func(*node)) {
	if g == nil || seen[g] {
		return
	}
	seen[g] = true
	for _, n := range g.nodes {
		visit(n)
		for _, inner := range n.Graphs {
			inner.walk(seen, visit)
		}
	}
}
